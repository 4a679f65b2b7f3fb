"""The leaderboard as a heat map, and some of its rows seed by seed."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from scanbook import plots
from scanbook.studies.leaderboard.analysis import FITTED, runs_in
from scanbook.studies.leaderboard.experiments import (
    CELLS,
    OF_THE_PAPER,
    ROWS,
    SPLITS,
    Contender,
    published,
)
from scanbook.studies.pretrained.experiments import ON_THE_MAP
from scanlib.runs.store import Store

_MARKS = ["* Smaller or trained less than its authors'.", "‡ Test scores shaped it.", "· No run."]
_MARKS += [f"† Under {FITTED}% right on its own training lines."]
KEY = "  ".join(mark.replace(" ", "\N{NO-BREAK SPACE}") for mark in _MARKS)


def runs_on_the_map(store: Store) -> pd.DataFrame:
    return runs_in(store, CELLS | ON_THE_MAP)


def heat_map(runs: pd.DataFrame) -> Figure:
    """A row for each method among these runs, with a plain label and its marks."""
    runs = runs[runs.split.isin([*SPLITS])]
    methods = list(runs.method.unique())
    cells = runs.groupby(["method", "split"])
    means, counts, fits = (
        each.unstack().reindex(index=methods, columns=[*SPLITS])
        for each in (cells.test.mean(), cells.size(), cells.train.mean())
    )
    labels = (
        means.map("{:.0f}".format)
        + fits.map(lambda fit: "†" if fit < FITTED else "")
        + counts.map(lambda n: "\n1 run" if n == 1 else "")
    )
    with plots.grid_of_axes(1, height=1.6 + 0.44 * len(methods)) as (figure, (ax,)):
        style = {
            "cmap": "Blues",
            "cbar": False,
            "linewidths": 1.5,
            "annot_kws": {"size": plots.SMALL},
        }
        sns.heatmap(means, vmin=-12, vmax=100, annot=labels, fmt="", ax=ax, **style)
        for row, column in np.argwhere(means.isna().to_numpy()):
            ax.text(column + 0.5, row + 0.5, "·", ha="center", va="center", color=plots.GREY)
        for row, method in enumerate(methods):
            about = ROWS.get(method, Contender(""))
            name = method + "*" * bool(about.reduced) + "‡" * bool(about.tuned)
            colour = plots.PAPER if method in OF_THE_PAPER else plots.GREY
            ax.text(-0.1, row + 0.42, name, ha="right", weight="bold", parse_math=False)
            ax.text(-0.1, row + 0.8, about.label, ha="right", size=plots.SMALL, color=colour)
        ax.set_xticks(np.arange(len(SPLITS)) + 0.5, [*SPLITS.values()], rotation=90)
        plots.footnote(figure, KEY)
        ax.set(yticks=[], xlabel="", ylabel="")
        ax.grid(False)
        ax.tick_params(length=0, labeltop=True, labelbottom=False)
    return figure


def seeds(runs: pd.DataFrame, splits: dict[str, str]) -> Figure:
    """A panel for each method, with every run on each split, and any published figure."""
    panels = []
    for method, each in runs.groupby("method", sort=False):
        theirs = {name: published(method, split) for split, name in splits.items()}
        figures = {name: (x.mean, x.sem) for name, x in theirs.items() if x}
        shown = each.assign(split=each.split.replace(splits))
        panels.append(plots.Panel(shown, "split", title=method, paper=figures, source="published"))
    return plots.against_paper(*panels)
