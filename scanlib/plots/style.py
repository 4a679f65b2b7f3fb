"""The one colour-blind-safe style of every figure."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours.
OURS, PAPER, FRESH, OTHER, GREY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#555555"
SERIES = (OURS, "o"), (PAPER, "s"), (OTHER, "^"), (GREY, "D"), (FRESH, "*")
WIDTH, NARROW = 7.5, 4.6  # inches. The text of a narrow figure can be read on a phone


@contextmanager
def grid_of_axes(
    columns: int,
    height: float = 3.5,
    ratios: Sequence[float] | None = None,
    share: bool | Literal["row"] = True,
    lines: int = 1,
) -> Iterator[tuple[Figure, list[Axes]]]:
    """Axes in the book's style, made without pyplot and so without global state."""
    style = {"axes.grid": True, "axes.grid.axis": "y", "grid.color": "#e6e6e6"}
    with sns.axes_style("ticks", style), sns.plotting_context("paper", font_scale=1.1):
        figure = Figure((WIDTH, height), dpi=130, layout="constrained", facecolor="white")
        axes = figure.subplots(lines, columns, sharey=share, squeeze=False, width_ratios=ratios)
        for ax in axes.flat:
            ax.spines[["top", "right"]].set_visible(False)
            ax.grid(False, axis="x")
        yield figure, list(axes.flat)


def legend(figure: Figure, axes: Sequence[Axes]) -> None:
    """One legend above all the panels, with each label once."""
    entries: dict[str, Any] = {}
    for ax in axes:
        handles, labels = ax.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    figure.legend(
        [*entries.values()], [*entries], loc="outside upper center", ncols=5, frameon=False
    )
