"""Each method's score on SCAN against its score on GeoQuery, and COGS case by case."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from scanbook import plots
from scanbook.studies.beyond.cases import CASES
from scanbook.studies.beyond.cogs import ORIGINAL
from scanbook.studies.beyond.experiments import NETWORKS, RANKED
from scanbook.studies.beyond.runs import LOOK_UP
from scanlib.scoring import STRUCTURAL


def against_scan(means: pd.DataFrame) -> Figure:
    with plots.grid_of_axes(1, height=3.9) as (figure, (ax,)):
        floor = means.GeoQuery[LOOK_UP]
        ax.axhline(floor, color=plots.GREY, linestyle="--", linewidth=1)
        ax.text(102, floor + 0.8, "only repeating what training says", ha="right", size=plots.SMALL)
        for method in RANKED:
            point, is_network = (means.SCAN[method], means.GeoQuery[method]), method in NETWORKS
            colour, marker = plots.SERIES[0 if is_network else 1]
            family = "networks" if is_network else "learners of rules"
            ax.plot(*point, marker, color=colour, mec="black", ms=7, label=family)
            shift, side = (6, "left") if is_network else (-6, "right")
            label = ax.annotate(method, point, (shift, 0), textcoords="offset points")
            label.set(horizontalalignment=side, verticalalignment="center", size=plots.SMALL)
        ax.set(xlim=(0, 104), xlabel="Accuracy on SCAN (%)", ylabel="Accuracy on GeoQuery (%)")
        ax.grid(False)
        plots.legend(figure, [ax])
    return figure


def cases(scores: pd.DataFrame) -> Figure:
    """From `analysis.by_case`. Lines part the two forms, and the two kinds of case."""
    names, original = [method for method, _ in scores], sum(x == ORIGINAL for _, x in scores)
    with plots.grid_of_axes(1, height=6.2) as (figure, (ax,)):
        style = {"cmap": "Blues", "cbar": False, "annot_kws": {"size": plots.SMALL}}
        shown = scores.rename(index=CASES).set_axis(names, axis=1)
        sns.heatmap(shown, vmin=-12, vmax=100, annot=True, fmt=".0f", linewidths=1, ax=ax, **style)
        ax.axhline(len(CASES) - len(STRUCTURAL), color="black", linewidth=1.5)
        ax.axvline(original, color="black", linewidth=1.5)
        for place, form in (
            (original / 2, "original"),
            ((original + len(names)) / 2, "variable-\nfree"),
        ):
            ax.text(place, len(CASES) + 0.3, form, ha="center", va="top", size=plots.SMALL)
        ax.tick_params(length=0, labeltop=True, labelbottom=False, labelsize=plots.SMALL)
        ax.tick_params("x", rotation=90)
        ax.set(xlabel="", ylabel="")
        ax.grid(False)
    return figure
