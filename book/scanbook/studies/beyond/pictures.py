"""Each method's score on SCAN against its score on GeoQuery."""

import pandas as pd
from matplotlib.figure import Figure

from scanbook import plots
from scanbook.studies.beyond.experiments import NETWORKS
from scanbook.studies.beyond.runs import LOOK_UP

GAP = 2.4  # points between two labels


def against_scan(means: pd.DataFrame) -> Figure:
    """The labels stand in one column, since the networks lie close together."""
    ranked, floor = means.drop(LOOK_UP).sort_values("GeoQuery"), means.GeoQuery[LOOK_UP]
    with plots.grid_of_axes(1, height=3.9) as (figure, (ax,)):
        ax.axhline(floor, color=plots.GREY, linestyle="--", linewidth=1)
        ax.text(102, floor + 0.7, "looking the question up", ha="right", size=plots.SMALL)
        height = floor
        for method, (scan, geoquery) in ranked[["SCAN", "GeoQuery"]].iterrows():
            is_network = method in NETWORKS
            colour, marker = plots.SERIES[0 if is_network else 1]
            family = "networks" if is_network else "learners of rules"
            ax.plot(scan, geoquery, marker, color=colour, mec="black", ms=7, label=family)
            height = max(geoquery, height + GAP)
            line = {"arrowstyle": "-", "color": plots.GREY, "linewidth": 0.5, "relpos": (0, 0.5)}
            place = {"xytext": (45, height), "va": "center", "size": plots.SMALL}
            ax.annotate(str(method), (scan, geoquery), arrowprops=line, **place)
        ax.set(xlim=(0, 104), ylim=(floor - 3, height + 3))
        ax.set(xlabel="Accuracy on SCAN (%)", ylabel="Accuracy on GeoQuery (%)")
        plots.legend(figure, [ax])
    return figure
