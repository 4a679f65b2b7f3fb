"""From the finished runs of each cell to the leaderboard's tables."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import pandas as pd

from scanbook import tables
from scanbook.claims import accuracies
from scanbook.studies.leaderboard.experiments import CELLS, CONTENDERS, Contender, published
from scanlib.bench import listing
from scanlib.bench.rows import overlap_in
from scanlib.runs.records import Record
from scanlib.runs.run import Run
from scanlib.runs.store import Result, Store
from scanlib.statistics import mean_and_sem

Cells = Mapping[tuple[str, str], Sequence[Run]]  # by method and split

FITTED = 95  # percent of the training lines. Below it, a low test score says little


def runs_in(
    store: Store,
    cells: Cells = CELLS,
    parts: Sequence[str] = ("train", "test"),
) -> pd.DataFrame:
    """A row for each finished run, with its percentage right of each part."""
    return pd.DataFrame(
        {"method": method, "split": split, "seed": run.seed, "status": record.status}
        | {part: percent(record, part) for part in parts}
        | {"seconds": record.metrics["cpu_seconds"]}
        | tables.origin(record)
        for (method, split), runs in cells.items()
        for run, record in store.results(runs)
    )


def percent(record: Record, part: str) -> float:
    """NaN if it has no such score. Episodes, for one, have no training accuracy."""
    share = record.metrics.get(f"{part}_accuracy")
    return math.nan if share is None else 100 * float(share)


def answers(store: Store, method: str, *splits: str) -> pd.DataFrame:
    """A row for what each of a method's runs answered to each test command of these splits."""
    return pd.DataFrame(
        {"command": line.command, "target": line.actions, "answer": answer.actions}
        for split in splits
        for result in store.results(CELLS[method, split])
        for line, answer in tables.answers(result)
    )


def parts_in_words(records: list[Record]) -> str:
    """What the mean of these runs would hide."""
    fit = fmean(percent(record, "train") for record in records)
    parts = [f"it fits only {fit:.1f}% of its training lines" if fit < FITTED else ""]
    parts.append(listing.kinds_in_words(records))
    if found := overlap_in([record.metrics for record in records]):
        seen, total = found["seen_in_training"], records[0].metrics["test_total"]
        parts.append(listing.overlap_in_words(seen, total, found["unseen_accuracy"] / 100))
    return "; ".join(filter(None, parts))


def cell(
    method: str, split: str, results: Sequence[Result], *notes: str, given: str = ""
) -> dict[str, Any]:
    """A row of `scanlib.leaderboard`."""
    given, figure = given or CONTENDERS.get(method, Contender("")).given, published(method, split)
    said = "; ".join(filter(None, [*notes, parts_in_words([x.record for x in results])]))
    mean, sem = mean_and_sem(accuracies(results))
    row = {"method": method, "split": split, "runs": len(results), "mean": mean, "sem": sem}
    row["published"] = float(figure.mean) if figure else math.nan
    return row | {"given": f"{given} ({said})" if said else given}


def cells(store: Store) -> list[dict[str, Any]]:
    return [
        cell(method, split, results, CONTENDERS[method].note)
        for (method, split), runs in CELLS.items()
        if (results := store.results(runs))
    ]
