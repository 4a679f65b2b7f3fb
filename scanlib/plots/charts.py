"""Learning curves, dot plots, scatter plots and heat maps."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from scanlib.plots.style import FRESH, GREY, OTHER, OURS, PAPER, SERIES, grid_of_axes, legend
from scanlib.statistics import bootstrap_interval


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
