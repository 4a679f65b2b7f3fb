"""The book's main figure: every run as a dot, on a bar, beside the paper's value."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scanlib.plots.style import FRESH, OURS, PAPER, grid_of_axes, legend
from scanlib.statistics import mean_and_sem


@dataclass(frozen=True)
class Panel:
    """A value `y` for each run, grouped by column `x`, and the paper's (mean, SEM) by group."""

    runs: pd.DataFrame
    x: str
    xlabel: str = ""
    title: str = ""
    y: str = "test"
    paper: Mapping[Any, tuple[float, float | None]] = field(default_factory=dict)
    fresh: pd.DataFrame | None = None
    source: str = "the paper"  # of the values in `paper`

    @property
    def groups(self) -> list[Any]:
        yours = [] if self.fresh is None else self.fresh.get(self.x, [])
        distinct = list(dict.fromkeys([*self.runs.get(self.x, []), *self.paper, *yours]))
        return distinct if any(isinstance(x, str) for x in distinct) else sorted(distinct)

    @property
    def scale(self) -> tuple[float, float]:
        """From zero to just above the highest mark."""
        yours = [] if self.fresh is None else self.fresh.get(self.y, [])
        top = max([*self.runs[self.y], *yours, *(mean for mean, _ in self.paper.values())]) or 1
        return -0.03 * top, 1.12 * top


def against_paper(
    *panels: Panel,
    ylabel: str = "Test accuracy (%)",
    ylim: tuple[float, float] | None = (-3, 112),
    min_width: float = 0,
) -> Figure:
    """Every run as a dot, on a bar of their mean ± SEM, with the paper's value beside it.

    With no `ylim`, each panel has its own scale.
    """
    ratios = [max(len(panel.groups), min_width) + 0.5 for panel in panels]
    with grid_of_axes(len(panels), ratios=ratios, share=bool(ylim)) as (figure, axes):
        for panel, ax in zip(panels, axes, strict=True):
            scale = ylim or panel.scale
            for place, group in enumerate(panel.groups):
                _draw_group(ax, panel, place, group, scale)
            ax.set_xticks(range(len(panel.groups)), [_tick(group) for group in panel.groups])
            ax.set(xlabel=panel.xlabel, title=panel.title, ylim=scale)
            ax.set_xlim(-0.6, len(panel.groups) - 0.4)
        axes[0].set_ylabel(ylabel)
        legend(figure, axes)
    return figure


def with_your_run(panels: Sequence[Panel], yours: pd.DataFrame) -> list[Panel]:
    """The panels with one more run in those where it belongs, or else in a panel of its own.

    It belongs where it has a place on the x axis, and where its split and its model are those that
    the panel's runs share.
    """
    run = yours.iloc[0]

    def belongs(panel: Panel) -> bool:
        others = panel.runs.filter({"split", "model"} - {panel.x})
        shared = [name for name in others if others[name].nunique() == 1]
        return pd.notna(run.get(panel.x)) and all(others[x].iloc[0] == run[x] for x in shared)

    if any(map(belongs, panels)):
        return [replace(panel, fresh=yours) if belongs(panel) else panel for panel in panels]
    title = textwrap.fill(run["split"].replace("_", " "), 16)
    return [*panels, Panel(yours[:0], "model", title=title, y=panels[0].y, fresh=yours)]


def lacks_your_run(figure: Figure) -> bool:
    """Whether a figure of `against_paper` has published runs and no others."""
    marks = {line.get_label() for ax in figure.axes for line in ax.lines}
    return "one run" in marks and "your run" not in marks


def _tick(group: object) -> str:
    """A long name, such as that of an architecture which is no preset, is broken at hyphens."""
    text = str(group)
    return text if " " in text else textwrap.fill(text, 14, break_long_words=False)


def _draw_group(ax: Axes, panel: Panel, place: int, group: Any, ylim: tuple[float, float]) -> None:
    runs = panel.runs[panel.runs[panel.x] == group] if len(panel.runs) else panel.runs
    runs = runs.dropna(subset=panel.y) if len(runs) else runs  # a diverged run has no cosine
    ours = place - 0.12 if panel.paper else place
    if len(runs):
        values = runs[panel.y].to_numpy()
        mean, sem = mean_and_sem(values)
        ax.bar(ours, mean, 0.48, color=OURS, alpha=0.22, linewidth=0, label="mean ± SEM")
        ax.errorbar(ours, mean, sem, color=OURS, capsize=3, linewidth=1)
        spread = ours + (np.arange(len(values)) - (len(values) - 1) / 2) * 0.4 / len(values)
        diverged = (runs["status"] == "diverged").to_numpy()
        for chosen, marker, label in (~diverged, "o", "one run"), (diverged, "x", "diverged"):
            if chosen.any():
                ax.plot(spread[chosen], values[chosen], marker, color=OURS, ms=3.5, label=label)
        above = max(*values, 0) + 0.025 * (ylim[1] - ylim[0])
        text = f"{mean:.2f}" if 0 < abs(mean) < 2 else f"{mean:.1f}"
        ax.text(ours, above, text, ha="center", color=OURS, fontsize=8.5)
    if group in panel.paper:
        reported, error = panel.paper[group]
        style: dict[str, Any] = {"color": PAPER, "ms": 5, "capsize": 2, "linewidth": 1}
        ax.errorbar(place + 0.28, reported, error, fmt="D", label=panel.source, **style)
    if panel.fresh is not None and len(panel.fresh):
        for value in panel.fresh[panel.fresh[panel.x] == group][panel.y]:
            ax.plot(ours, value, "*", color=FRESH, ms=15, mec="black", label="your run", zorder=5)
