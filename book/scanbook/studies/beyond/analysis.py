"""From the runs in English to their tables, with the parts that one number would hide."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import pandas as pd

from scanbook import tables
from scanbook.claims import accuracies, count
from scanbook.studies.beyond import settings
from scanbook.studies.beyond.experiments import BOARD, CELLS, METHODS, RANKED, SPLITS, note_on
from scanbook.studies.beyond.questions import KINDS
from scanbook.studies.leaderboard.analysis import COLUMNS, FITTED, unfitted
from scanbook.studies.leaderboard.experiments import CONTENDERS, Contender, published
from scanlib.bench import listing
from scanlib.bench.rows import overlap_in
from scanlib.runs.records import Record
from scanlib.runs.run import Run
from scanlib.runs.store import Store
from scanlib.statistics import mean_and_sem


def parts_in_words(records: list[Record]) -> str:
    """What the mean of these runs would hide."""
    fit = fmean(_percent(record, "train") for record in records)
    parts = [unfitted(fit), listing.kinds_in_words(records)]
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


def runs_in(store: Store, cells: Mapping[tuple[str, str], Sequence[Run]] = CELLS) -> pd.DataFrame:
    """A row for each run, in percent. `unseen` is of the questions that training lacks."""
    return pd.DataFrame(
        {"method": method, "split": split, "seed": run.seed, "status": record.status}
        | {part: _percent(record, part) for part in ("train", "test", "unseen")}
        | {"reached": 100 * record.metrics.get("reached", math.nan) / record.metrics["test_total"]}
        | tables.origin(record)
        for (method, split), runs in cells.items()
        for run, record in store.results(runs)
    )


def _percent(record: Record, part: str) -> float:
    share = record.metrics.get(f"{part}_accuracy")
    return math.nan if share is None else 100 * float(share)


def table(runs: pd.DataFrame) -> pd.DataFrame:
    """Each method's means, and in brackets those on unseen questions where there are others."""
    means = runs.groupby(["method", "split"], sort=False)[["train", "test", "unseen"]].mean()
    text = means.test.map("{:.0f}".format) + means.train.map(lambda fit: "†" * (fit < FITTED))
    text += means.unseen.map(" ({:.0f})".format, na_action="ignore").fillna("")
    wide = text.unstack().loc[METHODS, [*SPLITS]].rename(index="`{}`".format, columns=SPLITS)
    return wide.reset_index(names="Method")


def on_both(runs: pd.DataFrame) -> pd.DataFrame:
    """Each method's mean over the splits of SCAN, and that over those of GeoQuery."""
    cells = runs.groupby(["method", "split"]).test.mean().unstack()
    scan, geoquery = cells.drop(columns=[*SPLITS]), cells[[*SPLITS]]
    return pd.DataFrame({"SCAN": scan.mean(axis=1), "GeoQuery": geoquery.mean(axis=1)})


def short_of_published(runs: pd.DataFrame, method: str) -> pd.Series:
    """On each split, the authors' figure less the mean of ours."""
    theirs = {x: figure.mean for x in SPLITS if (figure := published(method, x))}
    return pd.Series(theirs) - runs[runs.method == method].groupby("split").test.mean()


def lengths_tried(store: Store) -> pd.DataFrame:
    """For each network and length of training, its scores on training and held-out lines."""
    rows = []
    for name, runs in settings.TRIED.items():
        for sixths, result in zip(runs, store.results(runs.values()), strict=True):
            length, bold = settings.in_words(name, sixths), sixths == settings.CHOSEN[name]
            scores = (f"{float(count(result, part)):.0f}" for part in ("train", "test"))
            rows.append([f"`{name}`", f"**{length}**" if bold else length, *scores])
    return pd.DataFrame(rows, columns=["Network", "Trained for", "Training", "Held out"])


def by_kind(counts: list[dict[str, Any]]) -> pd.DataFrame:
    """From `questions.counted`: each method's percentage right on each kind of question."""
    rows = pd.DataFrame(counts).set_index(["method", "kind"])
    return (100 * rows.right / rows.total).unstack().reindex(index=RANKED, columns=KINDS[::-1])
