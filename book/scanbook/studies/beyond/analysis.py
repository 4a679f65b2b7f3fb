"""The leaderboard's cells in English, each with the parts that its one number would hide."""

import math

import pandas as pd

from scanbook import tables
from scanbook.claims import accuracies
from scanbook.studies.beyond.experiments import BOARD, SPLITS, note_on
from scanbook.studies.leaderboard.analysis import COLUMNS
from scanbook.studies.leaderboard.experiments import CONTENDERS, Contender, published
from scanlib.bench import listing
from scanlib.bench.rows import overlap_in
from scanlib.runs.records import Record
from scanlib.runs.store import Store
from scanlib.statistics import mean_and_sem


def parts_in_words(records: list[Record]) -> str:
    parts = [listing.kinds_in_words(records)]
    if found := overlap_in([record.metrics for record in records]):
        seen, total = found["seen_in_training"], records[0].metrics["test_total"]
        parts.append(listing.overlap_in_words(seen, total, found["unseen_accuracy"] / 100))
    return "; ".join(filter(None, parts))


def cells(store: Store) -> pd.DataFrame:
    """A row for each cell that has a run, as for the splits of SCAN."""
    rows = []
    for (method, split), runs in BOARD.items():
        if results := store.results(runs):
            notes = note_on(method, split), parts_in_words([x.record for x in results])
            given = CONTENDERS.get(method, Contender("")).given
            given += f" ({'; '.join(filter(None, notes))})" if any(notes) else ""
            theirs = figure.mean if (figure := published(method, split)) else math.nan
            ours = mean_and_sem(accuracies(results))
            rows.append([method, split, len(results), *ours, theirs, given])
    return pd.DataFrame(rows, columns=COLUMNS)


def on_geoquery(store: Store) -> pd.DataFrame:
    """A row for each run, in percent. `unseen` is of the questions that training lacks."""
    return pd.DataFrame(
        {"method": method, "split": split, "seed": run.seed, "status": record.status}
        | {"test": 100 * record.metrics["test_accuracy"]}
        | {"unseen": 100 * record.metrics.get("unseen_accuracy", record.metrics["test_accuracy"])}
        | {"reached": 100 * record.metrics.get("reached", math.nan) / record.metrics["test_total"]}
        | tables.origin(record)
        for (method, split), runs in BOARD.items()
        if split in SPLITS
        for run, record in store.results(runs)
    )


def table(runs: pd.DataFrame) -> pd.DataFrame:
    """Each method's mean, and in brackets that on unseen questions where there are others."""
    rows = []
    for split, name in SPLITS.items():
        means = runs[runs.split == split].groupby("method", sort=False)[["test", "unseen"]].mean()
        row = {"Split": name}
        for method, (test, unseen) in means.iterrows():
            row[f"`{method}`"] = f"{test:.1f}" + (f" ({unseen:.1f})" if unseen != test else "")
        rows.append(row | {"NQG, published": str(x.mean) if (x := published("nqg", split)) else ""})
    return pd.DataFrame(rows)
