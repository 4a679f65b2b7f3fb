"""Say why scanlib cannot be installed here, before pip spends minutes in finding out.

With an argument, the pinned versions are wanted. Old Pythons must be able to run this file.
"""

import platform
import sys

OTHER_PYTHON = "Name another, as in `make PYTHON=python3.13`, after removing any .venv."
UNPINNED = "`make PINS=` installs other versions, which are untried."


def obstacle(python: tuple, macos: str, processor: str, pinned: bool) -> str:
    if python < (3, 11):
        return f"scanlib needs Python 3.11 or later. {OTHER_PYTHON}"
    if macos and processor != "arm64":
        return "Numba has no build for a Mac with an Intel processor, or for a Python made for one."
    if pinned and python >= (3, 15):
        return f"The pinned packages are built for Python 3.11 to 3.14. {OTHER_PYTHON} {UNPINNED}"
    if pinned and macos and int(macos.split(".")[0]) < 14:
        return f"The pinned PyTorch needs macOS 14 or later. {UNPINNED}"
    return ""


if __name__ == "__main__":
    pinned = len(sys.argv) > 1
    sys.exit(obstacle(sys.version_info[:2], platform.mac_ver()[0], platform.machine(), pinned) or 0)
