"""One call from a model to a table of results, beside the book's and the paper's."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from scanlib.errors import ScanlibError
from scanlib.machinery.runs import Model, Run
from scanlib.machinery.sweep import run_all
from scanlib.settings import Protocol
from scanlib.splits import Split, digest_of
from scanlib.statistics import mean_and_sem
from scanlib.storage.records import Record
from scanlib.storage.store import Store
from scanlib.studies.scan import experiments, paper


def compare(
    model: Model,
    splits: str | Split | Iterable[str | Split],
    seeds: Iterable[int] = range(5),
    *,
    protocol: Protocol | None = None,
    jobs: int | None = None,
    out: str | Path | None = None,
) -> pd.DataFrame:
    """Train the model on each split from each seed, and tabulate test accuracy in percent.

    The columns are split, model, source ("yours", "scanlib" or "paper"), runs, mean, sem and note.
    """
    splits = [splits] if isinstance(splits, str | Split) else list(splits)
    if not isinstance(seeds, Iterable) or not (seeds := list(dict.fromkeys(seeds))) or not splits:
        raise ScanlibError("Give at least one split, and a list of seeds such as range(5).")
    protocol = protocol or Protocol()
    runs = [Run(split, model, seed=seed, protocol=protocol) for split in splits for seed in seeds]
    records = run_all(runs, out=out, jobs=jobs)

    rows = []
    for n in range(0, len(runs), len(seeds)):
        run, name = runs[n], runs[n].split_name
        rows.append(_row(run, "yours", records[n : n + len(seeds)]))
        # The paper drew its random split once, and `simple` is that draw.
        counterpart = "random_p80" if name == "simple" else name
        reported = paper.reported_on(counterpart)
        if reported and isinstance(run.split, Split) and run.split.digest != digest_of(name, 0):
            continue  # other lines under a known name, or a draw that is not the first
        for preset, (mean, sem) in reported.items():
            ours = experiments.condition(counterpart, preset)
            if published := Store.published().results(ours):
                rows.append(_row(ours[0], "scanlib", [result.record for result in published]))
            charted = "measured from a chart" if sem is not None else ""
            rows.append((name, preset, "paper", 5, mean, sem, charted))
    columns = ["split", "model", "source", "runs", "mean", "sem", "note"]
    return pd.DataFrame(rows, columns=columns).astype({"sem": float})


def _row(run: Run, source: str, records: list[Record]) -> tuple[Any, ...]:
    mean, sem = mean_and_sem([100 * record.metrics["test_accuracy"] for record in records])
    notes = [run.protocol.label] if run.protocol.departures else []
    if diverged := sum(record.status == "diverged" for record in records):
        notes.append(f"{diverged} diverged")
    return run.split_name, str(run.model), source, len(records), mean, sem, "; ".join(notes)
