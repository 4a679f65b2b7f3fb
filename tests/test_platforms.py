"""`make` says why it cannot install, where it cannot."""

import runpy
from pathlib import Path

import pytest

obstacle = runpy.run_path(str(Path(__file__).parents[1] / ".ci" / "check_platform.py"))["obstacle"]


@pytest.mark.parametrize(
    ("python", "macos", "processor", "cause", "without_pins"),
    [
        ((3, 10), "", "x86_64", "3.11 or later", False),
        ((3, 15), "", "x86_64", "3.11 to 3.14", True),
        ((3, 12), "13.6", "arm64", "macOS 14", True),
        ((3, 12), "15.1", "x86_64", "Intel", False),
    ],
)
def test_the_obstacle_is_named(python, macos, processor, cause, without_pins):
    assert cause in obstacle(python, macos, processor, pinned=True)
    assert (obstacle(python, macos, processor, pinned=False) == "") == without_pins


def test_supported_machines_pass():
    assert obstacle((3, 11), "", "x86_64", True) == obstacle((3, 14), "14.0", "arm64", True) == ""
