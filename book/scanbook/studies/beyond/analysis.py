"""From the runs in English to their tables, with the parts that one number would hide."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import pandas as pd

from scanbook.claims import count, mean_accuracy
from scanbook.studies.beyond import cogs, settings
from scanbook.studies.beyond.cases import CASES
from scanbook.studies.beyond.experiments import BOARD, CELLS, METHODS, RANKED, SPLITS, note_on
from scanbook.studies.beyond.questions import KINDS
from scanbook.studies.leaderboard import analysis as leaderboard
from scanbook.studies.leaderboard.analysis import FITTED
from scanbook.studies.leaderboard.experiments import published
from scanbook.studies.scan.literature import ON_COGS
from scanlib.runs.run import Run
from scanlib.runs.store import Store


def cells(store: Store) -> list[dict[str, Any]]:
    """The leaderboard's rows in English."""
    return [
        leaderboard.cell(method, split, results, note_on(method, split), fit_in_words(store, runs))
        for (method, split), runs in BOARD.items()
        if (results := store.results(runs))
    ]


def fit_in_words(store: Store, runs: Sequence[Run]) -> str:
    """For a network on COGS, whether it learned enough for its test to mean anything."""
    if not (results := store.results(cogs.FAMILIAR[x] for x in runs if x in cogs.FAMILIAR)):
        return ""
    familiar, exposure = (mean_accuracy(results, x) for x in ("familiar", "exposure"))
    fit = f"{familiar:.1f}% in distribution" + ", so it does not fit" * (familiar < cogs.FITTED)
    return f"{fit}; it learned {exposure:.0f}% of the sentences that teach the tested words"


def on_geoquery(store: Store) -> pd.DataFrame:
    """A row for each run. `unseen` is its score on the questions that training lacks."""
    return leaderboard.runs_in(store, CELLS, ["train", "test", "unseen"])


def on_cogs(store: Store) -> pd.DataFrame:
    """A row for each run. A network's has the two scores of its follow-up as well."""
    runs = leaderboard.runs_in(store, cogs.CELLS, ["train", "test", "lexical", "structural"])
    follow_ups = {
        result.record.id: follow_up.record
        for run in cogs.FAMILIAR
        for result in store.results([run])
        for follow_up in store.results([cogs.FAMILIAR[run]])
    }
    for part in "familiar", "exposure":
        runs[part] = runs.id.map({x: leaderboard.percent(y, part) for x, y in follow_ups.items()})
    return runs


def cogs_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Each cell's means. A dagger marks a network that fails the in-distribution test."""
    rows = []
    for (method, form), each in runs.groupby(["method", "split"], sort=False):
        name = (
            method + ", variable-free" * (form == cogs.VARIABLE_FREE) + ", 1 run" * (len(each) == 1)
        )
        name += "†" * bool(each.familiar.mean() < cogs.FITTED)
        rows.append([name, f"{each.lexical.mean():.0f}", f"{each.structural.mean():.0f}"])
    return pd.DataFrame(rows, columns=["Method", "Lexical", "Structural"])


def beside_published(runs: pd.DataFrame) -> pd.DataFrame:
    """That table for the original form's networks, and then the published ones."""
    ours = cogs_table(runs[(runs.split == cogs.ORIGINAL) & (runs.method != "rules")])
    theirs = [
        [f"*{name}*", f"*{x.lexical:.0f}*", f"*{x.structural:.0f}*"] for name, x in ON_COGS.items()
    ]
    return pd.concat([ours, pd.DataFrame(theirs, columns=ours.columns)])


def by_case(counts: list[dict[str, Any]]) -> pd.DataFrame:
    """From `cases.counted`: the percentage right, with a row for each case."""
    rows = pd.DataFrame(counts).set_index(["case", "method", "split"])
    wide = (100 * rows.right / rows.total).unstack(["method", "split"])
    return wide.loc[[*CASES], [*cogs.CELLS]]


def geoquery_table(runs: pd.DataFrame) -> pd.DataFrame:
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


def passed_over(store: Store) -> list[float]:
    """For each split, the percentage of questions where `nqg` passes over the right parse."""
    each = (store.results(CELLS["nqg", split]) for split in SPLITS)
    return [
        fmean(100 * x.record.metrics["reached"] / count(x).total - float(count(x)) for x in results)
        for results in each
    ]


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
