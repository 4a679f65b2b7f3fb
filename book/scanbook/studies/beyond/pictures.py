"""Each method's score on SCAN against its score on GeoQuery."""

import pandas as pd
from matplotlib.figure import Figure

from scanbook import plots
from scanbook.studies.beyond.experiments import NETWORKS, RANKED
from scanbook.studies.beyond.runs import LOOK_UP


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
