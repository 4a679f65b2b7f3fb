"""What a finished run leaves behind: a small JSON record, beside the files that it names."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, Self

from scanlib.errors import ScanlibError
from scanlib.storage.files import sha256, write_atomically
from scanlib.storage.provenance import provenance

FORMAT = 1
RECORD, PREDICTIONS, WEIGHTS = "record.json", "predictions.tsv.xz", "weights.safetensors"
CHECKPOINT = "checkpoint.safetensors"

OnProgress = Callable[[float], None]  # told the share of a run that is done


class Draft(NamedTuple):
    status: str  # "finished" or "diverged"
    seconds: float
    metrics: dict[str, Any]
    curve: list[dict[str, Any]]
    files: list[str]  # those to keep, of what the run wrote
    target: str | None = None  # what the trainer was compiled for


class Runnable(Protocol):
    """All that the rest of the package knows about a kind of run."""

    kind: ClassVar[str]
    revision: ClassVar[int]  # raised whenever the same specification would give other results

    def specification(self, defaults: bool = True) -> dict[str, Any]:
        """The run as JSON, with or without the fields that are at their defaults."""

    def estimate(self) -> float:
        """Roughly how many seconds it takes on one core of this machine."""

    def execute(self, folder: Path, on_progress: OnProgress) -> Draft:
        """Run into the folder, from its checkpoint if it has one, and report the share done."""

    def shortened(self, steps: int) -> Self:
        """The same run cut to so many updates and to a sample of its data, for tests."""

    def recount(self, record: "Record") -> dict[str, Any]:
        """Those of a record's metrics that follow from its stored outputs, worked out again."""


def identity(run: Runnable) -> str:
    """The run's hash. Defaults are left out, so that a new option does not rename old runs."""
    text = json.dumps([run.kind, run.revision, run.specification(defaults=False)], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def describe(settings: Any, defaults: bool) -> dict[str, Any]:
    """A flat dataclass as JSON, less the fields that do not count toward its equality."""
    values = ((field, getattr(settings, field.name)) for field in fields(settings) if field.compare)
    return {field.name: value for field, value in values if defaults or value != field.default}


@dataclass(frozen=True, repr=False)
class Record:
    """A finished run, as read from its folder."""

    folder: Path
    id: str
    kind: str
    revision: int
    specification: dict[str, Any]
    status: str
    seconds: float
    metrics: dict[str, Any]
    curve: list[dict[str, Any]]
    files: dict[str, str]  # the SHA-256 of each, whether or not it is still here
    provenance: dict[str, Any]

    def __repr__(self) -> str:
        return f"Record({self.folder.name!r}, {self.status})"

    def file(self, name: str) -> Path:
        """The path of one of the run's files, once it is known to be intact."""
        path = self.folder / name
        if name not in self.files or not path.is_file():
            raise ScanlibError(f"{path} was not kept. Train this run again to get it.")
        if sha256(path) != self.files[name]:
            raise ScanlibError(f"{path} is damaged: its checksum is not the one in its record.")
        return path

    @property
    def weights(self) -> Path:
        """The weights file, for `Network.load`."""
        return self.file(WEIGHTS)

    @classmethod
    def read(cls, folder: str | Path) -> "Record":
        """The record in a run's folder."""
        path = Path(folder) / RECORD
        advice = "Move its folder away to train that run again."
        try:
            content = json.loads(path.read_text(encoding="utf-8"))
        except (OSError, ValueError) as error:
            raise ScanlibError(f"Cannot read the record {path} ({error}). {advice}") from error
        check_format(path, content, FORMAT)
        expected = {"specification": dict, "metrics": dict, "curve": list, "files": dict}
        names = [field.name for field in fields(cls)[1:]]
        for name in names:
            if name not in content or not isinstance(content[name], expected.get(name, object)):
                raise ScanlibError(f"The record {path} has no valid {name!r}. {advice}")
        if any(Path(name).name != name for name in content["files"]):
            raise ScanlibError(f"The record {path} names a file outside its folder. {advice}")
        return cls(path.parent, **{name: content[name] for name in names})


def write_record(folder: Path, run: Runnable, outcome: Draft) -> None:
    content = {
        "format": FORMAT,
        "id": identity(run),
        "kind": run.kind,
        "revision": run.revision,
        "specification": run.specification(),
        "status": outcome.status,
        "seconds": round(outcome.seconds, 2),
        "metrics": outcome.metrics,
        "curve": outcome.curve,
        "files": {name: sha256(folder / name) for name in outcome.files},
        "provenance": provenance() | {"target": outcome.target},
    }
    lines = (f' "{key}": {json.dumps(value, allow_nan=False)}' for key, value in content.items())
    write_atomically(folder / RECORD, ("{\n" + ",\n".join(lines) + "\n}\n").encode())


def check_format(path: Path, content: object, newest: int) -> None:
    version = content.get("format") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise ScanlibError(f"{path} has no format version, so scanlib did not write it.")
    if version > newest:
        raise ScanlibError(
            f"{path} is in format {version}, and this scanlib reads up to format {newest}. "
            "Upgrade scanlib to open it."
        )
