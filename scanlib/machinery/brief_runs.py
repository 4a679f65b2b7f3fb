"""What the later studies' runs share: a time estimate, and a file of raw outputs."""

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
from typing import Any

from scanlib.storage.files import write_atomically
from scanlib.storage.records import Draft, Record

OUTPUTS = "outputs.json.xz"

Trained = tuple[dict[str, Any], list[dict[str, Any]]]  # the networks' outputs, and a curve


def execute_briefly(
    folder: Path, train: Callable[[], Trained], measure: Callable[[Any], dict[str, Any]]
) -> Draft:
    """A run that is too short to need checkpoints. Its metrics follow from its stored outputs."""
    from scanlib.machinery.processor import one_thread

    started, cpu_started = time.perf_counter(), time.process_time()
    with one_thread():
        outputs, curve = train()
    write_atomically(folder / OUTPUTS, lzma.compress(json.dumps(outputs).encode()))
    metrics = measure(outputs) | {"cpu_seconds": round(time.process_time() - cpu_started, 2)}
    finite = [point for point in curve if math.isfinite(point.get("loss", 0))]
    status = "finished" if finite == curve else "diverged"
    return Draft(status, time.perf_counter() - started, metrics, finite, [OUTPUTS])


def read_outputs(record: Record) -> Any:
    return json.loads(lzma.decompress(record.file(OUTPUTS).read_bytes()))


def estimate_by_starting(run: Any) -> float:
    """Seconds for the whole run, from the progress that it reports in its first moments.

    The run is then abandoned, by an exception from its progress callback.
    """
    return _estimate(replace(run, seed=0))


class _Enough(Exception):
    pass


@cache
def _estimate(run: Any) -> float:
    reports: list[tuple[float, float]] = []

    def on_progress(share: float) -> None:
        reports.append((time.perf_counter(), share))
        if reports[-1][0] > reports[0][0] + 0.3:
            raise _Enough

    with tempfile.TemporaryDirectory() as folder, suppress(_Enough):
        return float(run.execute(Path(folder), on_progress).seconds)
    (start, first), (stop, last) = reports[0], reports[-1]
    return (stop - start) / (last - first)
