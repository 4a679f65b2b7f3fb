"""From the finished runs of each cell to the leaderboard's tables."""

import math

import pandas as pd

from scanbook import tables
from scanbook.studies.leaderboard.experiments import CELLS, CONTENDERS, published
from scanlib.runs.store import Store

COLUMNS = ["method", "split", "runs", "mean", "sem", "published", "given"]
FITTED = 95  # percent of the training lines. Below it, a low test score says little


def runs_in(store: Store) -> pd.DataFrame:
    """A row for each finished run, in percent. Episodes have no training accuracy."""
    return pd.DataFrame(
        {"method": method, "split": split, "seed": run.seed, "status": record.status}
        | {x: 100 * record.metrics.get(f"{x}_accuracy", math.nan) for x in ("train", "test")}
        | {"seconds": record.metrics["cpu_seconds"]}
        | tables.origin(record)
        for (method, split), runs in CELLS.items()
        for run, record in store.results(runs)
    )


def answers(store: Store, method: str, *splits: str) -> pd.DataFrame:
    """A row for what each of a method's runs answered to each test command of these splits."""
    return pd.DataFrame(
        {"command": line.command, "target": line.actions, "answer": answer.actions}
        for split in splits
        for result in store.results(CELLS[method, split])
        for line, answer in tables.answers(result)
    )


def unfitted(fit: float) -> str:
    return f"it fits only {fit:.1f}% of its training lines" if fit < FITTED else ""


def cells(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each cell that has a run."""
    rows = []
    for (method, split), each in runs.groupby(["method", "split"], sort=False):
        contender, figure, fit = CONTENDERS[method], published(method, split), each.train.mean()
        notes = "; ".join(filter(None, [contender.note, unfitted(fit)]))
        given = f"{contender.given} ({notes})" if notes else contender.given
        theirs = figure.mean if figure else math.nan
        rows.append([method, split, len(each), each.test.mean(), each.test.sem(), theirs, given])
    return pd.DataFrame(rows, columns=COLUMNS)
