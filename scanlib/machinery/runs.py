"""The specification of a seq2seq run: which data, which model, which protocol, which seed."""

import uuid
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

from scanlib import splits
from scanlib.errors import ScanlibError, at_least, check_choice
from scanlib.scoring import count_test, read_predictions
from scanlib.settings import Architecture, Protocol, preset
from scanlib.splits import Recipe, Split, shuffled
from scanlib.storage.records import PREDICTIONS, Draft, OnProgress, Record, describe

ENGINES = ("compiled", "torch")
SAMPLE = 60  # lines from each part of the split, in a shortened run


@dataclass(frozen=True)
class OwnModel:
    """A model of your own: `build(words, actions)` makes it for vocabularies of those sizes.

    scanlib cannot tell when your code changes. So its runs are reused, and resumed, only if you
    give both a name and a version, and you raise the version with each change.
    """

    build: Callable[[int, int], Any] = field(compare=False)
    name: str | None = None
    version: str | int | None = None

    def __post_init__(self) -> None:
        if not callable(self.build) or (hasattr(self.build, "state_dict") and not self._is_class):
            raise ScanlibError(
                "Give a function or class that builds the model, build(words, actions), and not "
                f"a {type(self.build).__name__} object: every run needs fresh weights."
            )

    def __str__(self) -> str:
        return self.name or str(getattr(self.build, "__name__", "model"))

    @property
    def _is_class(self) -> bool:
        return isinstance(self.build, type)


Model = str | Architecture | OwnModel | Callable[[int, int], Any]


@dataclass(frozen=True)
class Run:
    """One network, trained on one split from one seed.

    The split is a name or a `Split`. The model is a preset's name, an `Architecture` or an
    `OwnModel`. The seed also draws a seeded split that is given by name.
    """

    kind: ClassVar[str] = "seq2seq"
    revision: ClassVar[int] = 1

    split: str | Split | Recipe
    model: Model = "overall-best"
    _: KW_ONLY
    seed: int = 0
    protocol: Protocol = Protocol()  # noqa: RUF009
    engine: str | None = None  # "compiled" wherever that trainer can do the run, else "torch"
    _once: str | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.split, Split | Recipe):
            splits.check_name(self.split)
        if not isinstance(self.protocol, Protocol):
            raise ScanlibError(f"protocol must be a Protocol, not {self.protocol!r}.")
        model = preset(self.model) if isinstance(self.model, str) else self.model
        if not isinstance(model, Architecture | OwnModel):
            model = OwnModel(model)
        needs_torch = isinstance(model, OwnModel) or self.protocol.needs_torch
        engine = self.engine or ("torch" if needs_torch else "compiled")
        check_choice("engine", engine, ENGINES)
        if needs_torch and engine != "torch":
            raise ScanlibError(
                "Your own model, batches, a validation share or a device need engine 'torch'."
            )
        if isinstance(model, OwnModel) and (model.name is None or model.version is None):
            object.__setattr__(self, "_once", uuid.uuid4().hex)
        object.__setattr__(self, "model", model)
        object.__setattr__(self, "engine", engine)
        at_least(self, seed=0)

    def __str__(self) -> str:
        engine = ["torch"] if self.engine == "torch" else []
        words = [self.split_name, str(self.model), f"seed {self.seed}"]
        return ", ".join(words + self.protocol.departures + engine)

    @property
    def split_name(self) -> str:
        return self.split if isinstance(self.split, str) else self.split.name

    def load_split(self) -> Split:
        """The run's lines in sorted order, which is also the order of its predictions."""
        split = self.split
        if isinstance(split, str):
            split = splits.load_split(split, self.seed)
        elif isinstance(split, Recipe):
            split = split.load(self.seed)
        train, test = tuple(sorted(split.train)), tuple(sorted(split.test))
        return (
            split if (train, test) == (split.train, split.test) else Split(split.name, train, test)
        )

    def shortened(self, steps: int) -> "Run":
        split = self.load_split()
        train = split.train[:: len(split.train) // SAMPLE + 1]
        sample = Split(split.name, train, shuffled(split.test, "sample")[:SAMPLE])
        return replace(self, split=sample, protocol=self.protocol.shortened(steps))

    def specification(self, defaults: bool = True) -> dict[str, Any]:
        split = self.split.base if isinstance(self.split, Recipe) else self.split
        digest = splits.digest_of(split, self.seed) if isinstance(split, str) else split.digest
        return specify(self, {"name": self.split_name, "digest": digest}, defaults)

    def recount(self, record: Record) -> dict[str, Any]:
        split, metrics = self.load_split(), record.metrics
        predictions = read_predictions(record.file(PREDICTIONS))
        counts = count_test(predictions, [line.actions for line in split.test])
        if not self.protocol.validation:
            counts["train_total"] = len(split.train)
            counts["distinct_total"] = len({line.command for line in split.train})
        for part in ("train", "distinct"):
            counts[f"{part}_accuracy"] = metrics[f"{part}_correct"] / metrics[f"{part}_total"]
        return counts

    # PyTorch loads only when something is trained: finding a published run needs none of it.

    def estimate(self) -> float:
        from scanlib.machinery.estimates import estimate_seconds

        return estimate_seconds(self)

    def execute(self, folder: Path, on_progress: OnProgress) -> Draft:
        from scanlib.experiment import execute

        return execute(self, folder, on_progress)


def specify(run: Any, data: dict[str, Any], defaults: bool) -> dict[str, Any]:
    """The specification of a run that has a model, a protocol, a seed and an engine."""
    model = describe(run.model, defaults)
    if isinstance(run.model, OwnModel):
        model = {"name": str(run.model), "version": run.model.version, "once": run._once}
    protocol = describe(run.protocol, defaults)
    return dict(data=data, model=model, protocol=protocol, seed=run.seed, engine=run.engine)
