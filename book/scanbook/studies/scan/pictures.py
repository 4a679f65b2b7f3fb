"""The SCAN chapters' own pictures: attention maps, projections and the architecture search."""

import textwrap
from collections.abc import Mapping

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scanlib.bench.style import (
    FRESH,
    GREY,
    OTHER,
    OURS,
    PAPER,
    SERIES,
    SMALL,
    dots_and_mean,
    grid_of_axes,
    legend,
)
from scanlib.grammar import PAPER_SPELLING
from scanlib.network import Network


def short(actions: str) -> str:
    """Actions in the paper's spelling."""
    return " ".join(PAPER_SPELLING.get(action, action) for action in actions.split())


def attention_map(network: Network, command: str) -> pd.DataFrame:
    emitted = [*short(network.predict(command)).split(), "EOS"]
    return pd.DataFrame(network.attention(command).numpy(), emitted, [*command.split(), "EOS"])


def attention_maps(maps: Mapping[str, pd.DataFrame]) -> Figure:
    """Heat maps with a row for each action emitted, and a column for each word."""
    height = 0.7 + len(maps) * (1 + 0.17 * min(32, max(len(weights) for weights in maps.values())))
    with grid_of_axes(1, height, share=False, lines=len(maps)) as (figure, axes):
        for (title, weights), ax in zip(maps.items(), axes, strict=True):
            sns.heatmap(weights, vmin=0, vmax=1, cmap="Blues", yticklabels=True, cbar=False, ax=ax)
            ax.set(title=textwrap.fill(title, 44), ylabel="Action emitted")
            ax.tick_params(axis="y", rotation=0)
            ax.tick_params(axis="x", rotation=0 if weights.shape[1] < 7 else 45)
        axes[-1].set_xlabel("Word of the command")
        figure.colorbar(axes[0].collections[0], ax=axes, label="Attention", aspect=40)
    return figure


def projections(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Commands in two dimensions (columns x, y, verb, frame). A line joins each frame's verbs."""
    styles = {"walk": (OURS, "o"), "look": (FRESH, "s"), "run": (OTHER, "^"), "jump": (PAPER, "D")}
    with grid_of_axes(1, 0.5 + 2.6 * len(panels), share=False, lines=len(panels)) as (figure, axes):
        for (title, points), ax in zip(panels.items(), axes, strict=True):
            centres = points[points["verb"] != "jump"].groupby("frame")[["x", "y"]].mean()
            for n, (frame, x, y) in enumerate(centres.sort_values("y").itertuples()):
                for point in points[points["frame"] == frame].itertuples():
                    ax.plot([x, point.x], [y, point.y], color=GREY, linewidth=0.7)
                # Each name stands in the margin, where it can cover nothing.
                leader = {
                    "arrowstyle": "-",
                    "ls": ":",
                    "lw": 0.5,
                    "color": GREY,
                    "relpos": (0, 0.5),
                }
                text, place = "_ alone" if frame == "_" else frame, (1.02, (n + 0.5) / len(centres))
                ax.annotate(
                    text,
                    (x, y),
                    place,
                    textcoords=ax.transAxes,
                    arrowprops=leader,
                    va="center",
                    size=SMALL,
                )
            for verb, same in points.groupby("verb", sort=False):
                colour, marker = styles[verb]
                ax.plot(same["x"], same["y"], marker, color=colour, ms=5, alpha=0.8, label=verb)
            ax.set(
                title=title.replace("\n", ": "), xlabel="First component", ylabel="Second component"
            )
            ax.margins(0.1)
            ax.locator_params(nbins=4)
            ax.grid(False)
        legend(figure, axes)
    return figure


def effects(search: pd.DataFrame) -> Figure:
    """A line of panels for each split, and a column for each choice. Dots are architectures.

    SRNs are only in the first column, since their failures would swamp the other choices.
    """
    factors, splits = ["cell", "layers", "hidden", "dropout"], search.groupby("split", sort=False)
    with grid_of_axes(4, 0.7 + 1.6 * len(splits), share="row", lines=len(splits)) as (figure, axes):
        panels = iter(axes)
        for split, runs in splits:
            for factor, ax in zip(factors, panels, strict=False):
                _effect(ax, runs if factor == "cell" else runs[runs.cell != "srn"], factor)
                if factor == "cell":
                    ax.set_ylabel(f"{split}\ntest accuracy (%)", size=SMALL)
        for ax, label in zip(axes[-4:], ["Cell", "Layers", "Units", "Dropout"], strict=True):
            ax.set_xlabel(label)
        figure.align_xlabels()
        legend(figure, axes)
    return figure


def fall_back(again: pd.DataFrame) -> Figure:
    """A panel for each split: its winners' scores in the search, beside their fresh runs."""
    splits = again.groupby("split", sort=False)
    with grid_of_axes(2, 0.5 + len(splits), share=False, lines=len(splits) // 2) as (figure, axes):
        for (split, winners), ax in zip(splits, axes, strict=True):
            for place, (_, runs) in enumerate(winners.groupby("model", sort=False)):
                searched, mean = runs.searched.iloc[0], runs.test.mean()
                ax.vlines(place, searched, mean, color=GREY, linewidth=0.8)
                ax.plot(place, searched, "^", color=OTHER, mec="black", label="in the search")
                dots_and_mean(ax, place, runs.test, SERIES[0], width=0.6, label="fresh seeds")
            ax.set_xticks(range(3), ["1st", "2nd", "3rd"])
            ax.set(title=split, xlim=(-0.5, 2.5))
        for ax in axes[::2]:
            ax.set_ylabel("Test accuracy (%)")
        legend(figure, axes)
    return figure


def _effect(ax: Axes, runs: pd.DataFrame, factor: str) -> None:
    values = list(runs[factor].unique())
    for side, label in enumerate(["no attention", "attention"]):
        groups = runs[runs.attention == side].groupby(factor).test
        for n, value in enumerate(values):
            place, scores = n + 0.36 * (side - 0.5), groups.get_group(value)
            dots_and_mean(ax, place, scores, SERIES[side], width=0.25, label=label, size=4)
    ax.set_xticks(range(len(values)), [x.upper() if factor == "cell" else f"{x:g}" for x in values])
    ax.tick_params(axis="x", rotation=90)
