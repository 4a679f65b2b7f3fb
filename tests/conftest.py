import os
import shutil
import subprocess
from pathlib import Path

import pytest
import torch
from hypothesis import settings

from scanbook.studies.structure.runs import Learning
from scanbook.studies.translation.corpus import load_corpus
from scanlib.splits import Split, load_split

torch.set_num_threads(1)  # on tensors this small, further threads only wait for each other
settings.register_profile("scanlib", deadline=None, derandomize=True)
settings.load_profile("scanlib")


@pytest.fixture(autouse=True)
def full_length_runs(monkeypatch):
    monkeypatch.delenv("SCANLIB_MAX_STEPS", raising=False)


@pytest.fixture(scope="session")
def official():
    """The folder of official SCAN files."""
    folder = Path(os.environ.get("SCANLIB_DATA", "no data folder")) / "SCAN"
    if not (folder / "tasks.txt").is_file():
        pytest.skip("needs the official SCAN files under SCANLIB_DATA")
    return folder


@pytest.fixture(scope="session")
def tatoeba():
    if not (Path(os.environ.get("SCANLIB_DATA", "no data folder")) / "fra-eng.zip").is_file():
        pytest.skip("needs fra-eng.zip under SCANLIB_DATA")
    return load_corpus("tatoeba")


@pytest.fixture(scope="session")
def real_languages():
    if not (Path(os.environ.get("SCANLIB_DATA", "no data folder")) / "easy2deeplearn").is_dir():
        pytest.skip("needs easy2deeplearn/ under SCANLIB_DATA")


@pytest.fixture(scope="session")
def language_model():
    hub = pytest.importorskip("huggingface_hub")
    try:
        hub.hf_hub_download(Learning.language_model, "config.json")
    except OSError:
        pytest.skip("needs the language model from Hugging Face")
    return Learning.language_model


@pytest.fixture(scope="session")
def tiny():
    """A split small enough to train on and evaluate in a moment."""
    split = load_split("random_p1")
    return Split("tiny", split.train[::4], split.test[::700])


@pytest.fixture
def clone(tmp_path):
    """A copy of the repository's files, with nothing that git ignores."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    root = Path(__file__).parents[1]
    if not (root / ".git").exists():
        pytest.skip("needs a git checkout")
    for name in subprocess.check_output(listing, cwd=root, text=True).split("\0"):
        if (root / name).is_file():
            (tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, tmp_path / "clone" / name)
    return tmp_path / "clone"


@pytest.fixture(scope="session")
def benchmarks():
    """The folder of the files of COGS and GeoQuery."""
    folder = Path(os.environ.get("SCANLIB_DATA", "no data folder")) / "benchmarks"
    if not (folder / "COGS").is_dir():
        pytest.skip("needs benchmarks/ under SCANLIB_DATA")
    return folder


@pytest.fixture(scope="session")
def people():
    if not (Path(os.environ.get("SCANLIB_DATA", "no data folder")) / "people").is_dir():
        pytest.skip("needs people/ under SCANLIB_DATA")
