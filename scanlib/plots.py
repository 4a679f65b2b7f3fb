"""The book's figures, in one colour-blind-safe style. Each takes tables and returns a figure."""

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from scanlib.statistics import bootstrap_interval, mean_and_sem

# Okabe and Ito's colours.
OURS, PAPER, FRESH, OTHER, GREY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#555555"
SERIES = (OURS, "o"), (PAPER, "s"), (OTHER, "^"), (GREY, "D"), (FRESH, "*")
WIDTH = 7.5  # inches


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


def learning_curves(curves: pd.DataFrame, by: str, hue: str, xlabel: str = "Trials") -> Figure:
    """One line for each run and value of `hue`, in a panel for each value of `by`."""
    styles = zip((OURS, PAPER, FRESH, OTHER), ("-", "--", ":", "-."), strict=True)
    style_of = dict(zip(curves[hue].unique(), styles, strict=False))
    with _panels(curves, by, xlabel, "Accuracy on a sample (%)") as (figure, panels):
        for ax, panel in panels:
            for (name, _), run in panel.groupby([hue, "seed"], sort=False):
                colour, dashes = style_of[name]
                ax.plot(
                    run.trial, run.accuracy, dashes, color=colour, lw=1.3, alpha=0.8, label=name
                )
            ax.set_xlim(0, None)
            ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
            ax.locator_params(axis="x", nbins=4)
    return figure


def one_curve(points: pd.DataFrame, xlabel: str) -> Figure:
    """A record's curve: its loss and its accuracies, against the first column.

    A column named "…_accuracy" runs from 0 to 1, and any other is in percent already.
    """
    points = points.set_index(points.columns[0])
    loss, scores = points.filter(["loss"]), points.drop(columns="loss", errors="ignore")
    for name in scores.filter(like="_accuracy"):
        scores[name.removesuffix("_accuracy")] = 100 * scores.pop(name)
    panels = [table for table in (loss, scores) if not table.empty]
    with grid_of_axes(len(panels), height=2.9, share=False) as (figure, axes):
        for table, ax in zip(panels, axes, strict=True):
            if table is loss:
                ax.plot(loss, color=GREY, lw=1.3)
                ax.set(ylabel="Training loss", ylim=(0, None))
            else:
                for name, (colour, marker) in zip(table, SERIES, strict=False):
                    label = name.replace("_vars", ", in VARS")
                    ax.plot(table[name], color=colour, marker=marker, ms=3, lw=1.3, label=label)
                ax.set(ylabel="Accuracy (%)", ylim=(-4, 104))
                legend(figure, [ax])
            ax.set(xlabel=xlabel, xlim=(0, None))
            ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
            ax.locator_params(axis="x", nbins=4, integer=True)
    return figure


def dots_with_means(
    table: pd.DataFrame, by: str, x: str, y: str, hue: str, xlabel: str, ylabel: str
) -> Figure:
    """Every row as a faint dot, and each group's mean with its 95% bootstrap interval."""
    hues = list(table[hue].unique())
    room = 0.8 / len(hues)
    with _panels(table, by, xlabel, ylabel, height=2.8) as (figure, panels):
        for ax, panel in panels:
            groups = list(panel[x].unique())
            for (group, name), rows in panel.groupby([x, hue], sort=False):
                (colour, marker), values = SERIES[hues.index(name)], rows[y].to_numpy()
                place = groups.index(group) - 0.4 + room * (hues.index(name) + 0.5)
                spread = place + np.linspace(-0.35, 0.35, len(values)) * room
                faint = min(0.6, 2 / len(rows) ** 0.5)
                ax.plot(spread, values, ".", color=colour, ms=3, alpha=faint)
                ax.vlines(place, *bootstrap_interval(values), color=colour, linewidth=1.5)
                ax.plot(place, values.mean(), marker, color=colour, mec="black", ms=6, label=name)
            ax.set_xticks(range(len(groups)), [str(group) for group in groups])
            ax.set_xlim(-0.5, len(groups) - 0.5)
    return figure


def scatters(
    table: pd.DataFrame, by: str, x: str, y: str, hue: str, xlabel: str, ylabel: str
) -> Figure:
    """One percentage against another, for every row."""
    hues = list(table[hue].unique())
    with _panels(table, by, xlabel, ylabel) as (figure, panels):
        for ax, panel in panels:
            for name, rows in panel.groupby(hue, sort=False):
                colour, marker = SERIES[hues.index(name)]
                ax.plot(rows[x], rows[y], marker, mec=colour, mfc="none", ms=6, label=name)
            ax.set_xlim(-5, 105)
    return figure


def heat_maps(
    maps: Mapping[str, pd.DataFrame], label: str, most: float, height: float = 0
) -> Figure:
    """Tables of numbers from 0 to `most`. The axes are named by each table's index and columns."""
    height = height or 1.1 + 5 / len(maps) ** 0.9  # which keeps the maps about square
    with grid_of_axes(len(maps), height, share=False) as (figure, axes):
        for (title, table), ax in zip(maps.items(), axes, strict=True):
            bar = {"cbar": ax is axes[-1], "cbar_kws": {"label": label}}
            cells = {"annot": table.size < 30, "fmt": ".0f", "xticklabels": 1, "yticklabels": 1}
            sns.heatmap(table, vmin=0, vmax=most, cmap="Blues", ax=ax, **bar, **cells)
            ax.set_title(title)
            ax.tick_params(rotation=0)
    return figure


@contextmanager
def _panels(
    table: pd.DataFrame, by: str, xlabel: str, ylabel: str, height: float = 2.4
) -> Iterator[tuple[Figure, list[tuple[Axes, pd.DataFrame]]]]:
    """A panel of percentages for each value of `by`, up to three to a line, each with its rows."""
    groups = list(table.groupby(by, sort=False))
    lines = math.ceil(len(groups) / 3)
    columns = math.ceil(len(groups) / lines)
    with grid_of_axes(columns, 0.7 + height * lines, lines=lines) as (figure, axes):
        for ax, (title, _) in zip(axes, groups, strict=False):
            ax.set(title=title, ylim=(-4, 104))
        for ax in axes[len(groups) :]:
            ax.set_visible(False)
        for ax in axes[len(groups) - columns : len(groups)]:
            ax.set_xlabel(xlabel)
        for ax in axes[::columns]:
            ax.set_ylabel(ylabel)
        yield figure, [(ax, rows) for ax, (_, rows) in zip(axes, groups, strict=False)]
        legend(figure, axes)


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
