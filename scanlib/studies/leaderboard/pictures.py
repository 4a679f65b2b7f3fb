"""The leaderboard as a heat map, and some of its rows seed by seed."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from scanlib import plots
from scanlib.machinery.progress import duration
from scanlib.studies.leaderboard.experiments import CONTENDERS, SPLITS, published


def heat_map(runs: pd.DataFrame) -> Figure:
    """A row for each method among these runs, with what it is given and what a run costs."""
    runs = runs[runs.split.isin([*SPLITS])]
    methods = list(runs.method.unique())
    means, counts = (
        runs.pivot_table("test", "method", "split", how).reindex(index=methods, columns=[*SPLITS])
        for how in ("mean", "count")
    )
    labels = means.map("{:.0f}".format) + counts.map(lambda n: f"\n{n:.0f} run" if n == 1 else "")
    with plots.grid_of_axes(1, height=0.9 + 0.47 * len(methods)) as (figure, (ax,)):
        figure.set_figwidth(plots.NARROW + 0.5)
        style = {"cmap": "Blues", "cbar": False, "linewidths": 1.5, "annot_kws": {"size": 9.5}}
        sns.heatmap(means, vmin=-12, vmax=100, annot=labels, fmt="", ax=ax, **style)
        for row, column in np.argwhere(means.isna().to_numpy()):
            ax.text(column + 0.5, row + 0.5, "·", ha="center", va="center", color=plots.GREY)
        for row, method in enumerate(methods):
            cost = duration(runs[runs.method == method].seconds.median())
            about = f"{CONTENDERS[method].given}; {cost}" if method in CONTENDERS else cost
            mark = "*" if method in CONTENDERS and CONTENDERS[method].note else ""
            ax.text(-0.1, row + 0.42, method + mark, ha="right", weight="bold", parse_math=False)
            ax.text(-0.1, row + 0.8, about, ha="right", size=8.5, color=plots.GREY)
        names = [x.replace(" ", "\n").replace("-", "-\n") for x in SPLITS.values()]
        ax.set_xticks(np.arange(len(names)) + 0.5, names, rotation=0, size=8.5)
        ax.set(yticks=[], xlabel="", ylabel="")
        ax.grid(False)
        ax.tick_params(length=0, labeltop=True, labelbottom=False)
    return figure


def seeds(runs: pd.DataFrame) -> Figure:
    """A line for each cell, with every run, and the published figure if there is one."""
    cells = list(runs[runs.split.isin([*SPLITS])].groupby(["method", "split"], sort=False))
    with plots.grid_of_axes(1, height=1 + 0.24 * len(cells)) as (figure, (ax,)):
        figure.set_figwidth(plots.NARROW + 0.5)
        for place, ((method, split), each) in enumerate(cells):
            beside = place + np.linspace(-0.25, 0.25, len(each) + 2)[1:-1]
            if theirs := published(method, split):
                ax.plot(
                    theirs.mean, place, "D", mec=plots.PAPER, mfc="none", ms=8, label="published"
                )
            ax.plot(each.test, beside, "o", color=plots.OURS, ms=3.5, label="one run of ours")
        ax.set_yticks(range(len(cells)), [f"{x}, {SPLITS[y]}" for (x, y), _ in cells])
        ax.set(xlabel="Test accuracy (%)", xlim=(-4, 104), ylim=(len(cells) - 0.4, -0.6))
        plots.legend(figure, [ax])
    return figure
