"""A folder of finished runs, one subfolder each. Several processes may share it.

A run works in `.partial/<id>` while it holds `.locks/<id>`. Its record is written last, and then
one rename makes it a finished run.
"""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from filelock import FileLock

from scanlib.storage import files
from scanlib.storage.provenance import provenance
from scanlib.storage.records import RECORD, Record, Runnable, identity, write_record

PROGRESS = "progress"

AnyRun = TypeVar("AnyRun", bound=Runnable)


class Result(NamedTuple, Generic[AnyRun]):
    run: AnyRun
    record: Record


class Store:
    """Finished runs in a folder: by default `results/local`."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = Path(folder).expanduser().resolve() if folder else files.local_folder()

    @classmethod
    def published(cls) -> "Store":
        """The runs behind the book."""
        return cls(files.published_folder())

    def records(self) -> list[Record]:
        """Every finished run here."""
        return [Record.read(path.parent) for path in sorted(self.folder.glob(f"[!.]*/{RECORD}"))]

    def find(self, run: Runnable) -> Record | None:
        """The record of this run, if it has finished here."""
        folders = self._folders(identity(run))
        return Record.read(folders[0]) if folders else None

    def results(self, runs: Iterable[AnyRun]) -> list[Result[AnyRun]]:
        """Those of the runs that have finished here, each with its record."""
        return [Result(run, record) for run in runs if (record := self.find(run))]

    def check_writable(self) -> None:
        with files.writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=self.folder, buffering=0) as probe:
                probe.write(b"probe")

    def find_or_train(self, run: Runnable, force: bool = False) -> Record:
        """Do a run, or wait for the process that is doing it. An old record stays until then."""

        def fill(work: Path) -> None:
            provenance()  # noted now, since the checkout may move on during the run
            if not (work / RECORD).exists():  # else only the rename was cut short
                write_record(work, run, run.execute(work, lambda done: _report(work, done)))

        with self._lock(identity(run)):
            found = None if force else self.find(run)
            return found or self._build(identity(run), _name(run), fill)

    def receive(self, run: Runnable, contents: Mapping[str, bytes]) -> Record:
        """Keep a run that finished somewhere else, given its files."""

        def fill(work: Path) -> None:
            for name in sorted(contents, key=lambda name: name == RECORD):
                files.write_atomically(work / Path(name).name, contents[name])

        with self._lock(identity(run)):
            return self._build(identity(run), _name(run), fill)

    def progress(self, run: Runnable) -> float:
        """The share of an unfinished run that is done, whichever process is doing it."""
        try:
            return float((self._work(identity(run)) / PROGRESS).read_text(encoding="utf-8"))
        except (OSError, ValueError):
            return 0.0

    def _build(self, run_id: str, name: str, fill: Callable[[Path], None]) -> Record:
        work, final = self._work(run_id), self.folder / f"{name}-{run_id}"
        with files.writing(work):
            work.mkdir(parents=True, exist_ok=True)
        fill(work)
        keep = {RECORD, *Record.read(work).files}
        replaced = work.with_suffix(".replaced")
        with files.writing(final):
            for path in work.iterdir():
                if path.name not in keep:
                    path.unlink()
            for old in self._folders(run_id):
                shutil.rmtree(replaced, ignore_errors=True)
                old.rename(replaced)
            work.rename(final)
        shutil.rmtree(replaced, ignore_errors=True)
        return Record.read(final)

    def _lock(self, run_id: str) -> FileLock:
        path = self.folder / ".locks" / run_id
        with files.writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        return FileLock(path)

    def _work(self, run_id: str) -> Path:
        return self.folder / ".partial" / run_id

    def _folders(self, run_id: str) -> list[Path]:
        return sorted(self.folder.glob(f"*-{run_id}"))


def contents_of(record: Record, leave_out: Iterable[str] = ()) -> dict[str, bytes]:
    """A run's files, as `Store.receive` takes them."""
    paths = [record.file(name) for name in record.files if name not in leave_out]
    return {path.name: path.read_bytes() for path in [*paths, record.folder / RECORD]}


def _name(run: Runnable) -> str:
    return re.sub(r"[^A-Za-z0-9_.]+", "-", str(run)).strip("-.")[:80]


def _report(work: Path, done: float) -> None:
    with suppress(OSError):  # a progress bar is no reason to fail
        (work / PROGRESS).write_text(f"{done:.4f}", encoding="utf-8")
