"""Other people's data: from the folder that SCANLIB_DATA names, or downloaded once and cached."""

import hashlib
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import platformdirs

from scanlib.errors import DownloadFailed, ScanlibError
from scanlib.reading.table import warn
from scanlib.storage.files import write_atomically

TIMEOUT = 4  # seconds of silence
WAITS = (1, 2, 4, 15, 60)  # seconds before each further request to a busy host
LONGEST_WAIT = 120

HOST = "https://raw.githubusercontent.com"
_SCAN = "brendenlake/SCAN/c4b756cbc010d75c912f16c42c8f15dc6b7e6c8f"
# A third party's text copy of Keysers et al.'s splits. As sets, it equals the index files in
# facebookresearch/CompGenRep_MLRC2022 at 2a92a63, which are a copy of Google's.
_MCD = "SegwangKim/SCAN/9da9c8af84509a66e10dfbdfefb3d1e83f3d0bea"


class Official(NamedTuple):
    commit: str
    folder: str
    train_sha256: str
    test_sha256: str
    digest: str  # of the split, so that its runs can be found without the files


OFFICIAL_SPLITS = {
    "simple": Official(
        _SCAN,
        "simple_split",
        "941bb8a088c5f53ceff12fde902dc008933cf0c4203cc672c47b5f79d73262dd",
        "1fe1c8f5a19d0dc40e41bab94278f45f66f3dc415a978bd29855a23440610fc6",
        "efa03e3ec2625e37f1cc3b8954f0f4eccc0efc58236437289761a29b3b581c3b",
    ),
    "mcd1": Official(
        _MCD,
        "mcd_split",
        "ed923d807d0d5892b58728f57872e935029368c03fc21b6748b41b7e1e20edfe",
        "3f447ddb0154f72ea8149d33ff18e3ccd16f639842d86936eb73d214e2b18deb",
        "7f6ac620a5441121d0eee29b118df6a7ccce9604a07a1c9af0eebcfc22024ae1",
    ),
    "mcd2": Official(
        _MCD,
        "mcd_split",
        "7e771bd0f8abe0867ededffba39136ead7a73259149952af65d66c106e2b2602",
        "d11596d89367d6e827659a1e69abc377dd67cbf5622f7c949807b4d4120ccfed",
        "3d4139ad8482a7e007d9af0ae236e30b3ec2447b5c652bae2bd2b4a9b258b59b",
    ),
    "mcd3": Official(
        _MCD,
        "mcd_split",
        "06975756776dd2916c25db0f80d06cc4678a708fd72adbfc18384b2bdc9301cb",
        "329c37df660295c7cc2725e838dbe3ac22f4ce2d7d7804135c94a82bb4dbf956",
        "69a5f3dc1e28a5c3b44c49705c6a7a974dedbbaef66dacf268a909e00c261a2c",
    ),
}


@dataclass(frozen=True)
class Download:
    name: str  # the path below the data folder
    url: str
    sha256: str

    def fetch(self) -> Path:
        """The file on this machine, checked against its checksum."""
        folder = os.environ.get("SCANLIB_DATA") or platformdirs.user_cache_dir("scanlib")
        path = Path(folder).expanduser() / self.name
        if path.exists():
            # Git on Windows may have changed the line ends of a cloned text file.
            content = path.read_bytes()
            copies = (content, content.replace(b"\r\n", b"\n"))
            if self.sha256 not in (hashlib.sha256(copy).hexdigest() for copy in copies):
                raise ScanlibError(
                    f"{path} is damaged, or is not the expected file: its SHA-256 should be "
                    f"{self.sha256}. Move it away, and it will be downloaded from {self.url}."
                )
            return path
        try:
            content = _get(self.url)
            if hashlib.sha256(content).hexdigest() != self.sha256:
                raise DownloadFailed("what arrived has the wrong checksum")
            write_atomically(path, content)
        except ScanlibError as error:
            raise DownloadFailed(
                f"Could not download {self.url} ({error}). Files that did arrive are kept. Try "
                f"again later, or get that file some other way and save it as {path}, or set "
                f"SCANLIB_DATA to a folder that holds {self.name}."
            ) from error
        return path


def _get(url: str) -> bytes:
    """Waits for a busy host. A lost connection is tried again at once, so offline fails fast."""
    import requests  # slow to import, and rarely needed

    waits, chances = iter(WAITS), 4
    while True:
        try:
            response = requests.get(url, timeout=TIMEOUT)
        except OSError as error:
            chances -= 2 if isinstance(error, requests.Timeout) else 1
            if chances > 0:
                continue
            raise DownloadFailed(type(error).__name__) from error
        if response.ok:
            return bytes(response.content)
        status = f"HTTP {response.status_code} {response.reason}"
        asked = response.headers.get("Retry-After", "")
        busy = response.status_code in (408, 429, 500, 502, 503, 504) or asked
        if not busy or (wait := next(waits, None)) is None:
            raise DownloadFailed(status)
        wait = int(asked) if asked.isdecimal() else wait
        if wait > LONGEST_WAIT:
            raise DownloadFailed(f"{status}; the host asks for a wait of {wait:,} s")
        if wait > TIMEOUT:
            warn(f"{url} answers {status}. Trying again in {wait} s.")
        time.sleep(wait)


def official_split(name: str) -> list[Path]:
    """The training file and the test file of a split that no rule defines."""
    commit, folder, *checksums, _ = OFFICIAL_SPLITS[name]
    paths = [f"{folder}/tasks_{part}_{name}.txt" for part in ("train", "test")]
    return [
        Download(f"SCAN/{path}", f"{HOST}/{commit}/{path}", sha256).fetch()
        for path, sha256 in zip(paths, checksums, strict=True)
    ]
