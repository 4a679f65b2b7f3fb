"""How a study makes a kind of run: from a frozen dataclass of settings, and functions of those.

The settings have a `seed`, and their `str` names the run. Their fields are its specification.
"""

import json
import lzma
import math
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from scanlib.files import write_atomically
from scanlib.runs.learners import Learning
from scanlib.runs.parameters import as_json
from scanlib.runs.records import WEIGHTS, Draft, OnProgress, Record, describe
from scanlib.runs.run import Data, Kind, Run, Specification
from scanlib.runs.store import Result, Store
from scanlib.runs.sweep import run_all, run_for

OUTPUTS = "outputs.json.xz"

P = ParamSpec("P")
S = TypeVar("S")
Outputs = dict[str, Any]
Trained = tuple[Outputs, list[dict[str, Any]]]  # the networks' outputs, and a curve


def study(
    name: str,
    settings: Callable[P, S],
    train: Callable[[S, OnProgress], Trained],
    measure: Callable[[S, Outputs], dict[str, Any]],
    **more: Any,
) -> Callable[P, Run]:
    """Runs that are too short to need checkpoints, and whose metrics follow from their outputs.

    Returns a function that makes such a run, from the arguments that the settings take.
    """

    def execute(given: S, folder: Path, on_progress: OnProgress) -> Draft:
        return _keep(folder, given, lambda: train(given, on_progress), measure)

    return kind_of_run(name, settings, execute, lambda x, y: measure(x, read_outputs(y)), **more)


def follow_up(
    name: str,
    settings: Callable[P, S],
    look: Callable[[S, Path], Outputs],
    measure: Callable[[S, Outputs], dict[str, Any]],
    **more: Any,
) -> Callable[P, Run]:
    """New measurements of the weights of the run `settings.of`, which is trained if need be."""

    def execute(given: Any, folder: Path, on_progress: OnProgress) -> Draft:
        source = Store.working_in(folder).find_or_train(given.of)
        draft = _keep(folder, given, lambda: (look(given, source.weights), []), measure)
        return draft._replace(provenance={"weights": source.files[WEIGHTS]})

    more |= {"specify": lambda x: {"of": x.of.id, "seed": x.seed}, "seconds": 30}
    return kind_of_run(name, settings, execute, lambda x, y: measure(x, read_outputs(y)), **more)


def kind_of_run(
    name: str,
    settings: Callable[P, S],
    execute: Callable[[S, Path, OnProgress], Draft],
    recount: Callable[[S, Record], dict[str, Any]],
    *,
    check_weights: Callable[[S, Record], list[str] | None] = lambda given, record: None,
    specify: Callable[[S], Specification] = lambda given: {},  # beside its fields
    data: Callable[[S], Data | None] = lambda given: None,  # lines that its settings only name
    seconds: float | None = None,  # that a run takes. By default they are found by starting it
    revision: int | Callable[[S], int] = 1,
) -> Callable[P, Run]:
    """The same for a study that writes its own files."""

    def make(*values: P.args, **named: P.kwargs) -> Run:
        given: Any = settings(*values, **named)
        number = revision(given) if callable(revision) else revision
        return Run(kind, data(given), settings=given, seed=given.seed, revision=number)

    def reopen(record: Record) -> Run | None:
        given = {key: x for key, x in record.specification.items() if key != "data"}
        return None if "of" in given else make(**given)  # type: ignore[call-arg]

    kind = Kind(
        name,
        label=lambda run: str(run.settings),
        specify=lambda run, defaults: describe(run.settings, defaults) | specify(run.settings),
        reopen=reopen,
        execute=lambda run, folder, on_progress: execute(run.settings, folder, on_progress),
        estimate=lambda run: seconds or _by_starting(execute, replace(run.settings, seed=0)),
        recount=lambda run, record: recount(run.settings, record),
        check_weights=lambda run, record: check_weights(run.settings, record),
    )
    return make


def changed_method(data: str | Data, name: str, seed: int, **changes: object) -> Run:
    """A method's run with settings other than its own. To declare it so loads no PyTorch."""
    return replace(run_for(data, name, seed=seed), settings=Learning(as_json(changes)))


def perform(run: Run, out: str | Path | None = None) -> Result:
    """Do one run now, even if it was done before."""
    return Result(run, run_all([run], out=out, force=True)[0])


def read_outputs(record: Record) -> Any:
    return json.loads(lzma.decompress(record.file(OUTPUTS).read_bytes()))


def _keep(
    folder: Path,
    given: S,
    work: Callable[[], Trained],
    measure: Callable[[S, Outputs], dict[str, Any]],
) -> Draft:
    from scanlib.trainers.processor import one_thread

    started, cpu_started = time.perf_counter(), time.process_time()
    with one_thread():
        outputs, curve = work()
    write_atomically(folder / OUTPUTS, lzma.compress(json.dumps(outputs).encode()))
    metrics = measure(given, outputs)
    metrics["cpu_seconds"] = round(time.process_time() - cpu_started, 2)
    finite = [point for point in curve if math.isfinite(point.get("loss", 0))]
    status = "finished" if finite == curve else "diverged"
    return Draft(status, time.perf_counter() - started, metrics, finite, [OUTPUTS], {})


class _Enough(Exception):
    pass


@cache
def _by_starting(execute: Callable[[Any, Path, OnProgress], Draft], given: Any) -> float:
    """Seconds for the whole run, from its progress in its first moments. It is then abandoned."""
    reports: list[tuple[float, float]] = []

    def on_progress(share: float) -> None:
        reports.append((time.perf_counter(), share))
        if reports[-1][0] > reports[0][0] + 0.3:
            raise _Enough

    with tempfile.TemporaryDirectory() as folder, suppress(_Enough):
        return execute(given, Path(folder), on_progress).seconds
    (start, first), (stop, last) = reports[0], reports[-1]
    return (stop - start) / (last - first)
