"""Do whichever runs are missing: in this process, on several cores, or on a Dask cluster."""

import os
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib
import psutil
from joblib.externals.loky.process_executor import BrokenProcessPool
from tqdm import tqdm

from scanlib.errors import RunsFailed, ScanlibError, reason, whole_number
from scanlib.records import Record, Runnable, identity
from scanlib.runs import Model, Run
from scanlib.settings import Protocol
from scanlib.splits import Split
from scanlib.store import Store

Attempt = tuple[int, Record | Exception]  # a run's place in the list, and how it went


def train(
    split: str | Split,
    model: Model = "overall-best",
    *,
    seed: int = 0,
    protocol: Protocol | None = None,
    engine: str | None = None,
    out: str | Path | None = None,
    force: bool = False,
) -> Record:
    """Train and evaluate one network, unless `out` has that run already and `force` is off."""
    run = Run(split, model, seed=seed, protocol=protocol or Protocol(), engine=engine)
    try:
        return run_all([run], out=out, force=force)[0]
    except RunsFailed as failed:
        raise failed.failures[0][1] from failed.failures[0][1].__cause__


def run_all(
    runs: Sequence[Runnable],
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> list[Record]:
    """The records of these runs, after doing those that `out` lacks, longest first.

    `jobs` defaults to every core. A run that fails does not stop the others: `RunsFailed` is
    raised at the end.
    """
    jobs, store = job_count(jobs), Store(out)
    runs = [with_usable_engine(run) for run in runs]
    distinct = list({identity(run): run for run in runs}.values())
    results: dict[str, Record | Exception] = {}
    for run in [] if force else distinct:
        try:
            if record := store.find(run):
                results[record.id] = record
        except ScanlibError as error:
            results[identity(run)] = error
    if reused := sum(isinstance(result, Record) for result in results.values()):
        _say(f"Reusing {reused} of {len(distinct)} runs, finished earlier in {store.folder}.")

    if missing := [run for run in distinct if identity(run) not in results]:
        store.check_writable()
        # A run that cannot be estimated will fail in the same way, and be reported then.
        seconds = _longest_first(missing)[0] if len(missing) > 1 else {missing[0]: 1.0}
        missing = list(seconds)
        if scheduler:
            from scanlib.cluster import run_on_cluster

            outcomes = run_on_cluster(missing, store, scheduler)
        else:
            outcomes = _run_here(missing, store, min(jobs, len(missing)), force)
        with _progress(seconds, store) as finished, closing(outcomes):  # type: ignore[type-var]
            for n, result in outcomes:
                results[identity(missing[n])] = result
                finished.append(missing[n])
                if isinstance(result, Exception) and len(missing) > 1:
                    _say(f"Failed: {missing[n]}: {reason(result)}")
                elif isinstance(result, Record) and result.status != "finished":
                    _say(f"Diverged, and recorded as such: {missing[n]}")

    failures = [(x, e) for x in distinct if isinstance(e := results[identity(x)], Exception)]
    if failures:
        raise RunsFailed(failures, len(distinct))
    return [result.record for result in store.results(runs)]


def plan(runs: Sequence[Runnable], store: Store) -> dict[Runnable, float]:
    """The runs that the store lacks, longest first, with the seconds that each should take."""
    missing = [x for x in map(with_usable_engine, runs) if store.find(x) is None]
    seconds, failures = _longest_first(missing)
    if failures:
        message = f"The estimate leaves out {len(failures)} runs, which cannot start"
        warnings.warn(f"{message}: {reason(failures[0])}", stacklevel=2)
    return seconds


def forecast(seconds: Sequence[float], jobs: int | None) -> str:
    jobs, total = min(job_count(jobs), max(len(seconds), 1)), sum(seconds)
    elapsed = max([total / jobs, *seconds])
    hours = f" ({total / 3600:,.1f} core-hours)" if total > 3600 else ""
    cores = f" with {jobs} jobs{hours}" if jobs > 1 else ""
    return f"Expect about {duration(elapsed)} on this machine{cores}."


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.{int(seconds < 0.95)}f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"


def _longest_first(runs: Sequence[Runnable]) -> tuple[dict[Runnable, float], list[Exception]]:
    seconds, failures = dict.fromkeys(runs, 1.0), []
    for run in runs:
        try:
            seconds[run] = run.estimate()
        except Exception as error:
            failures.append(error)
    return dict(sorted(seconds.items(), key=lambda each: -each[1])), failures


def job_count(jobs: int | None) -> int:
    return int(joblib.cpu_count()) if jobs is None else whole_number("jobs", jobs, least=1)


def with_usable_engine(run: Any) -> Any:
    """The run itself, or its twin on the PyTorch trainer where Numba cannot load."""
    from scanlib.training import can_compile

    if getattr(run, "engine", None) == "compiled" and not can_compile():
        return replace(run, engine="torch")
    return run


def _run_here(runs: Sequence[Runnable], store: Store, jobs: int, force: bool) -> Iterator[Attempt]:
    if jobs == 1:
        yield from (_attempt(n, run, store, force) for n, run in enumerate(runs))
        return
    waiting = dict(enumerate(runs))
    crashes = 0
    while waiting:
        workers = joblib.parallel_config(
            "loky", inner_max_num_threads=1, initializer=_follow, initargs=(os.getpid(),)
        )
        tasks = [joblib.delayed(_attempt)(n, run, store, force) for n, run in waiting.items()]
        try:
            with workers:
                parallel = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1)
                for n, result in parallel(tasks):
                    del waiting[n]
                    yield n, result
        except BrokenProcessPool:
            # One dead worker takes the pool down. The runs resume from their checkpoints.
            crashes += 1
            if crashes == 3:
                break
    for n, run in waiting.items():  # alone now, so that the run that kills workers is found out
        try:
            with workers:
                yield from joblib.Parallel(2)([joblib.delayed(_attempt)(n, run, store, force)])
        except BrokenProcessPool:
            yield n, ScanlibError("its process was killed, perhaps for lack of memory.")


def _attempt(n: int, run: Runnable, store: Store, force: bool) -> Attempt:
    try:
        return n, store.execute(run, force)
    except Exception as error:
        return n, error


def _follow(parent: int) -> None:
    """Make this worker exit as soon as its parent is gone, even after kill -9."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _progress(seconds: dict[Runnable, float], store: Store) -> Iterator[list[Runnable]]:
    """A bar on stderr, weighted by each run's expected time. Add to the list as runs finish."""
    finished: list[Runnable] = []
    stop = threading.Event()
    # In a log or a notebook every redrawing stays, so there are fewer of them.
    pause = 0.5 if sys.stderr.isatty() else 10
    layout = "{desc} {percentage:3.0f}%|{bar:20}| {elapsed} so far, {remaining} left"
    total = sum(seconds.values())

    def done() -> float:
        over = set(finished)
        return sum(time * (1 if x in over else store.progress(x)) for x, time in seconds.items())

    def redraw() -> None:
        bar.n = min(total, max(bar.n, done()))
        bar.set_description_str(f"{len(finished)}/{len(seconds)} runs")

    def watch() -> None:
        while not stop.wait(pause):
            redraw()

    description = f"0/{len(seconds)} runs"
    with tqdm(total=total, initial=done(), desc=description, bar_format=layout) as bar:
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield finished
            redraw()
        finally:
            stop.set()
            watcher.join()


def _say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)
