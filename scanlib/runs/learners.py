"""Runs that leave their answers: of one of `METHODS`, of a user's learner, or from elsewhere."""

import hashlib
import json
import reprlib
import time
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from scanlib.data.key import Key
from scanlib.data.pairing import Answers, pair
from scanlib.errors import ScanlibError
from scanlib.interfaces import Learner
from scanlib.methods import LISTED, METHODS
from scanlib.methods.method import Fitted, Method
from scanlib.methods.prompted import Prompted
from scanlib.runs import own_code
from scanlib.runs.parameters import as_json, parameters_of, unique
from scanlib.runs.predictions import read_predictions, write_predictions
from scanlib.runs.records import CHECKPOINT, PREDICTIONS, Draft, OnProgress, Record
from scanlib.runs.run import Data, Kind, Run, Specification
from scanlib.scoring import Prediction, count_answers, tally
from scanlib.splits import Lines, Split, stated_longest


@dataclass(frozen=True)
class Learning:
    """The settings of such a run."""

    parameters: str = "{}"  # JSON. A method's has only those that differ from its own
    code: str | None = None  # a user's class if she gave it a version, and else a mark of the call
    version: str | float | None = None
    subset: tuple[int, ...] | None = None  # the rows of the sorted test, if not all are answered
    # The user's learner, or the outside predictions with their metrics.
    given: Any = field(default=None, compare=False, repr=False)


def learner_run(data: Data, learner: str | Learner, seed: int) -> Run:
    if isinstance(learner, str):
        return Run(METHOD, data, learner, Learning(), seed=seed, revision=LISTED[learner].revision)
    kind = type(learner)
    # A user's subclass of a method is a learner of her own.
    if isinstance(learner, Method) and kind.__module__.startswith("scanlib.methods."):
        extra = {x for x in vars(learner) if x[0] != "_"} - {*learner.get_params(), "diverged"}
        if extra:
            raise ScanlibError(f"{learner.name} has no setting {min(extra)!r}.")
        return replace(learner_run(data, learner.name, seed), settings=_changes(learner))

    given = parameters_of(learner) | own_code.set_afterwards(learner)
    given = {name: x for name, x in given.items() if name not in ("random_state", "version")}
    if drawn := [x for x, y in given.items() if {"state_dict", "shuffle"} & {*dir(y)}]:
        warnings.warn(
            f"{kind.__name__}.{drawn[0]} is a network or a random generator that exists already, "
            "so every seed starts from the same one. To have it seeded, make it in fit.",
            stacklevel=2,
        )
    version = own_code.version_of(learner)
    code = unique() if version is None else f"{kind.__module__}.{kind.__qualname__}"
    settings = Learning(as_json(given), code, version, given=learner)
    return Run(LEARNER, data, kind.__name__, settings, seed=seed)


def method_of(run: Run) -> Method:
    """The unfitted method of such a run."""
    return replace(METHODS[run.model], **json.loads(run.settings.parameters), random_state=run.seed)


def requests_of(run: Run) -> list[int]:
    """The rows of the sorted test that a server is asked for. Every seed has the same sample."""
    if run.kind != METHOD or run.model != Prompted.name:
        return []
    rows, sample = range(len(run.load_split().test)), method_of(run).get_params()["sample"]
    return sorted(sorted(rows, key=lambda n: hashlib.sha256(b"%d" % n).digest())[:sample])


def _subset(run: Run) -> list[int]:
    """The rows that a run answers, if they are not all."""
    if asked := requests_of(run):
        return asked if len(asked) < len(run.load_split().test) else []
    return [*(run.settings.subset or ())]


def _changes(method: Method) -> Learning:
    usual = METHODS[method.name].get_params() | {"random_state": method.random_state}
    changed = {name: x for name, x in method.get_params().items() if x != usual[name]}
    return Learning(as_json(changed), None if method.is_pinned else unique())


def _label(run: Run) -> str:
    part = ", subset" if run.settings.subset else ""
    return f"{run.split_name}{part}, {run.model}, seed {run.seed}"


def _specify(run: Run, defaults: bool) -> Specification:
    assert run.data
    settings, parameters = run.settings, json.loads(run.settings.parameters)
    if defaults and run.kind == METHOD:
        parameters = method_of(run).get_params()
        del parameters["random_state"]
    model = {"name": run.model, "settings": parameters, "code": settings.code}
    if settings.version is not None:
        model["version"] = settings.version
    given = {"data": run.data.specification(run.seed), "model": model, "seed": run.seed}
    return given | {"subset": subset} if (subset := _subset(run)) else given


def _reopen(record: Record) -> Run:
    given = record.specification
    model, seed, subset = given["model"], given["seed"], tuple(given.get("subset", ())) or None
    data = Data.recorded(given["data"], seed)
    if record.kind == METHOD.name:
        run = learner_run(data, replace(METHODS[model["name"]], **model["settings"]), seed)
        return replace(run, settings=replace(run.settings, code=model["code"]))
    settings = Learning(as_json(model["settings"]), model["code"], model.get("version"), subset)
    kind = LEARNER if record.kind == LEARNER.name else OUTSIDE
    return Run(kind, data, model["name"], settings, seed=seed)


def _fit_method(run: Run, folder: Path, on_progress: OnProgress) -> Draft:
    split, method = run.load_split(), method_of(run)
    method.stated_longest = stated_longest(split)
    with own_code.seeded(run.seed):
        fitted = method.fit_in_run(*_sides(split.train), folder / CHECKPOINT, on_progress)
        draft = _test(method, fitted, split, folder, requests_of(run))
    method.save(folder / method.file)
    draft.metrics.update(method.usage())
    if caveat := LISTED[run.model].caveat:
        draft.metrics["caveat"] = caveat if method.has_caveat else ""
    return draft._replace(files=[method.file, *draft.files])


def _fit_learner(run: Run, folder: Path, on_progress: OnProgress) -> Draft:
    if (given := run.settings.given) is None:
        raise ScanlibError("This run's learner is someone's own, and not part of scanlib.")
    split, started, cpu_started = run.load_split(), time.perf_counter(), time.process_time()
    with own_code.seeded(run.seed), own_code.state_restored(given):
        learner = own_code.fresh_copy(given, run.seed)
        learner.fit(*_sides(split.train))
        seconds = time.perf_counter() - started
        fitted = Fitted([], seconds, seconds, time.process_time() - cpu_started)
        return _test(learner, fitted, split, folder)


def _estimate(run: Run) -> float:
    return _seconds(replace(run, seed=0))


@lru_cache(maxsize=256)
def _seconds(run: Run) -> float:
    return method_of(run).estimate(*_sides(run.load_split().train))


def _keep_outside(run: Run, folder: Path, on_progress: OnProgress) -> Draft:
    if run.settings.given is None:
        raise ScanlibError("These predictions were made outside scanlib.")
    predictions, metrics = run.settings.given
    write_predictions(folder / PREDICTIONS, predictions)
    return Draft("finished", 0.0, metrics, [], [PREDICTIONS], {})


def _sides(lines: Lines) -> tuple[list[str], list[str]]:
    return [line.command for line in lines], [line.actions for line in lines]


def _test(
    learner: Learner, fitted: Fitted, split: Split, folder: Path, paid: Sequence[int] = ()
) -> Draft:
    """Store its answers to the test, and score those and its answers to its training lines.

    One whose answers are `paid` for is asked only those rows of the test.
    """
    started, cpu_started = time.perf_counter(), time.process_time()
    predictions = _ask(learner, [split.test[n] for n in paid] or split.test)
    write_predictions(folder / PREDICTIONS, predictions)
    metrics = ({} if paid else _count_training(learner, split)) | _count(predictions, split, paid)
    if len(predictions) < len(split.test):
        metrics["subset_of"] = len(split.test)
    metrics["train_seconds"] = round(fitted.train_seconds, 2)
    metrics["cpu_seconds"] = round(fitted.cpu_seconds + time.process_time() - cpu_started, 2)
    status = "diverged" if isinstance(learner, Method) and learner.diverged else "finished"
    seconds = fitted.seconds + time.perf_counter() - started
    return Draft(status, seconds, metrics, fitted.curve, [PREDICTIONS], {})


def _count_training(learner: Learner, split: Split) -> dict[str, Any]:
    repeats = Counter(split.train)
    right = Key([*repeats]).are_right(_ask(learner, [*repeats]), range(len(repeats)))
    by_line = sum(n for n, good in zip(repeats.values(), right, strict=True) if good)
    return tally("train", by_line, len(split.train))


def _recount(run: Run, record: Record) -> dict[str, Any]:
    predictions = read_predictions(record.file(PREDICTIONS))
    return _count(predictions, run.load_split(), _subset(run))


def _count(
    predictions: list[Prediction], split: Split, subset: Sequence[int] | None = None
) -> dict[str, Any]:
    """As `scanlib.score` would judge each."""
    rows, key = subset or range(len(split.test)), Key(split.test)
    right = dict(zip(rows, key.are_right(predictions, rows), strict=True))
    answered = sum(bool(key.answer(each.actions)) for each in predictions)
    return count_answers(right, split) | {"answered": answered}


def _ask(learner: Learner, lines: Lines) -> list[Prediction]:
    """Its answer to each line. It gives them in a list, or else under their commands."""
    name, commands = f"{type(learner).__name__}.predict", [line.command for line in lines]
    given: Any = learner.predict(asked := commands.copy())
    if asked != commands:
        raise ScanlibError(
            f"{name} changed the list that it was given, so the order of its answers is not known. "
            "Have it work on a copy, and answer in the order of the original."
        )
    expected = f"{name} must return a string, or None, for each command"
    if (
        not isinstance(given, Iterable)
        or isinstance(given, str | Set)
        or getattr(given, "ndim", 1) > 1
    ):
        raise ScanlibError(f"{expected}, in a list. It returned {reprlib.repr(given)}.")
    labels, answers = None, list(given)
    if hasattr(given, "items"):  # a mapping or a Series
        labels, answers = [x for x, _ in given.items()], [x for _, x in given.items()]
    for answer in answers:
        if not (isinstance(answer, str | None) or answer != answer):  # pandas makes None a NaN
            raise ScanlibError(f"{expected}. One of its answers is {reprlib.repr(answer)}.")
    predictions = [Prediction(" ".join(x.split()) if isinstance(x, str) else "") for x in answers]

    if labels is None or labels == [*range(len(labels))]:
        labels = None
    elif not all(isinstance(label, str) for label in labels):
        raise ScanlibError(f"{expected}, in a list or under its command, not under {labels[0]!r}.")
    elif isinstance(given, Mapping):  # which has a repeated command only once
        repeated = [x for x in (Counter(commands) - Counter(labels)).elements() if x in given]
        predictions += [predictions[labels.index(command)] for command in repeated]
        labels += repeated
    paired, _ = pair(Answers(f"what {name} returned", predictions, labels), Key(lines))
    return [*paired.values()]


LEARNER = Kind(
    "learner",
    label=_label,
    specify=_specify,
    reopen=_reopen,
    execute=_fit_learner,
    estimate=lambda run: 1.0,  # nothing is known of it beforehand
    recount=_recount,
)
OUTSIDE = replace(LEARNER, name="outside", execute=_keep_outside)
METHOD = replace(LEARNER, name="method", execute=_fit_method, estimate=_estimate)
