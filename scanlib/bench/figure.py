"""The picture of a table from `compare`."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scanlib.bench import style
from scanlib.statistics import decimals

MARKS = {"Ours": (style.FRESH, "o"), "Run by scanlib": (style.OURS, "s")}
MARKS |= {"Published": (style.PAPER, "D")}
ACROSS = 3  # panels on a line


def intervals(rows: Sequence[Mapping[str, Any]]) -> Figure:
    """A panel for each split, side by side, and a line through them all for each model."""
    splits = [*dict.fromkeys(row["split"] for row in rows)]
    groups = [*dict.fromkeys(row["group"] for row in rows)]
    models = [*dict.fromkeys((row["group"], row["model"]) for row in rows)]
    models.sort(key=lambda model: groups.index(model[0]))
    noted = {(row["group"], row["model"]) for row in rows if row["note"]}
    labels = [textwrap.fill(x[1] + " *" * (x in noted), 26) for x in models]
    columns, lines = min(ACROSS, len(splits)), math.ceil(len(splits) / ACROSS)
    pitch = 0.08 + 0.15 * max(label.count("\n") + 1 for label in labels)
    height = 0.4 + lines * (0.8 + pitch * len(models))

    with style.grid_of_axes(columns, height, lines=lines) as (figure, axes):
        figure.set_figwidth(style.WIDTH + 1.1 * (columns - 1))
        for ax, split in zip(axes, splits, strict=False):
            for row in (row for row in rows if row["split"] == split):
                _draw(ax, models.index((row["group"], row["model"])), row)
            ax.set_title(textwrap.fill(split, 24), parse_math=False)
            ax.set(xlim=(-5, 105), xticks=[0, 50, 100], ylim=(len(models) - 0.4, -0.6))
            ax.set_yticks(range(len(models)), labels, parse_math=False)
            ax.set_xlabel("Test accuracy (%)")
            style.across(ax)
        for ax in axes[len(splits) :]:
            ax.set_visible(False)
        key = "Dots are runs, and lines are 95% intervals. A * has a note in the table."
        seen = {x["split"]: x["seen_in_training"] for x in rows if x.get("seen_in_training")}
        leaks = [f"In {name}, {n:,} test commands are in training." for name, n in seen.items()]
        if any(", structural " in row["note"] for row in rows):
            key += " COGS's score is mostly its lexical cases: the notes have the structural ones."
        style.footnote(figure, " ".join([key, *leaks]))
        style.legend(figure, axes)
    return figure


def _draw(ax: Axes, place: int, row: Mapping[str, Any]) -> None:
    mark, mean = MARKS.get(row["group"], (style.GREY, "o")), row["mean"]
    about = {"label": row["group"], "mean": mean, "interval": (row["low"], row["high"])}
    style.dots_and_mean(ax, place, row["accuracies"], mark, width=0.5, sideways=True, **about)
    ax.text(108, place, f"{mean:.{decimals(mean)}f}", va="center", color=mark[0], size=style.SMALL)
