"""The pictures of the prose pages: parse trees, paths, and the overviews of results."""

import textwrap
from pathlib import Path

import diagrams
import matplotlib
import numpy as np
import pandas as pd
from explorer_data import MOVES
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch

from scanbook import plots
from scanbook.studies.leaderboard.pictures import heat_map, runs_on_the_map
from scanbook.studies.scan import analysis, experiments, numbers, paper, pictures
from scanbook.studies.translation import experiments as translation
from scanbook.studies.translation.analysis import scores
from scanbook.tables import traced
from scanlib import grammar
from scanlib.runs.store import Store

FOLDER = Path(__file__).parents[1] / "figures"
NUMBERS = Path(__file__).parents[1] / "numbers"

# A word, or a constituent: its kind, its meaning, and its parts.
Tree = str | tuple[str, str, list["Tree"]]

OVERVIEW = {
    "Random\ncommands": ("random_p80", "overall-best"),
    "Longer\nsequences": ("length", "overall-best"),
    'New\n"turn left"': ("addprim_turn_left", "overall-best"),
    'New\n"jump"': ("addprim_jump", "overall-best"),
    '"jump" with\n8 examples': (experiments.composed_split(8), "top-jump"),
}


def draw_all(store: Store) -> None:
    FOLDER.mkdir(exist_ok=True)
    for diagram in diagrams.ALL:
        save_vector(diagram(), diagram.__name__)
    draw_overview(store)
    draw_verdicts(store)
    save_vector(heat_map(runs_on_the_map(store)), "leaderboard")
    with plots.grid_of_axes(1, height=2.9) as (figure, (ax,)):
        draw_tree(ax, tree_of(grammar.parse("jump twice after walk opposite left")), [])
        ax.axis("off")
        ax.margins(0.12)
    save_vector(figure, "parse")
    commands = ["walk and jump twice", "run around left", "look after walk opposite right"]
    with plots.grid_of_axes(3, height=2) as (figure, axes):
        for ax, command in zip(axes, commands, strict=True):
            draw_path(ax, command)
    save_vector(figure, "paths")


def draw_overview(store: Store) -> None:
    results = {name: store.results(experiments.condition(*x)) for name, x in OVERVIEW.items()}
    tables = [traced(analysis.accuracies, x).assign(test_set=name) for name, x in results.items()]
    reported = {name: paper.REPORTED[each] for name, each in OVERVIEW.items()}
    name, probes = 'New "daxy"\nin French', traced(scores, store.results(translation.WITH_DAXY))
    tables.append(probes.assign(test_set=name, test=100 * probes["daxy, lenient"] / 8))
    reported[name] = 100 * translation.PAPER_DAXY[1000] / 8, None
    runs = pd.concat(tables)
    panel = plots.Panel(runs, "test_set", title="What is held out", paper=reported)
    save_vector(plots.against_paper(panel), "overview")
    shown = runs[["test_set", "model", "seed", "test", "id", "commit"]]
    shown = shown.replace({"test_set": {"\n": " "}}, regex=True)
    shown.to_csv(NUMBERS / "overview.csv", index=False, lineterminator="\n")


def draw_verdicts(store: Store) -> None:
    colours = {"matches": "#00664b", "differs": "#b23c00"}
    tables = []
    with plots.grid_of_axes(1, height=5) as (figure, (ax,)):
        for place, claim in enumerate(numbers.HEADLINES):
            runs = traced(analysis.accuracies, store.results(claim.runs))
            tables.append(runs.assign(paper=claim.paper, verdict=claim.score(store).verdict))
            beside = place + np.linspace(0.12, 0.38, len(runs))
            ax.plot(runs.test, beside, "o", color=plots.OURS, ms=3.5, alpha=0.7, label="one run")
            ax.plot(claim.paper, place + 0.52, "^", color=plots.PAPER, ms=7, label="the paper")
            verdict = tables[-1].verdict[0]
            ax.text(-2, place - 0.08, claim.claim)
            style = {"color": colours.get(verdict, plots.GREY), "weight": "bold"}
            ax.text(102, place - 0.08, verdict, ha="right", **style)
        ax.set(xlabel="Test accuracy (%)", xlim=(-3, 103), ylim=(len(tables) - 0.3, -0.4))
        ax.set_yticks(np.arange(len(tables)) - 0.36, [""] * len(tables))
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)
        plots.legend(figure, [ax])
    save_vector(figure, "verdicts")
    columns = ["split", "model", "seed", "test", "paper", "verdict", "id", "commit"]
    pd.concat(tables)[columns].to_csv(NUMBERS / "verdicts.csv", index=False, lineterminator="\n")


def save_vector(figure: Figure, name: str) -> None:
    with matplotlib.rc_context({"svg.hashsalt": name}):  # the same bytes every time
        figure.savefig(FOLDER / f"{name}.svg", metadata={"Date": None, "Creator": None})


def tree_of(command: grammar.Command) -> Tree:
    def clause(x: grammar.Clause) -> Tree:
        bare = grammar.Clause(x.verb, x.manner, x.direction)
        phrase: Tree = "phrase", bare.actions, [*str(bare).split()]
        return "clause", x.actions, [phrase, *filter(None, [x.repeat])]

    first, *second = map(clause, command.clauses)
    return "command", command.actions, [first, *filter(None, [command.conjunction]), *second]


def draw_tree(ax: Axes, tree: Tree, words: list[str]) -> tuple[float, float]:
    """Draw a tree over the next free places in `words`. Returns the position of its root."""
    box = {"facecolor": "white", "edgecolor": "none", "pad": 2}
    if isinstance(tree, str):
        words.append(tree)
        ax.text(len(words), 0, tree, ha="center", va="center", size=10, weight="bold", bbox=box)
        return len(words), 0
    kind, actions, parts = tree
    below = [draw_tree(ax, part, words) for part in parts]
    x, y = (below[0][0] + below[-1][0]) / 2, 1 + max(height for _, height in below)
    for part_x, part_y in below:
        ax.plot([x, part_x], [y, part_y], color=plots.GREY, linewidth=0.8)
    label = f"{kind}\n{textwrap.fill(pictures.short(actions), 30)}"
    ax.text(x, y, label, ha="center", va="center", size=9, color=plots.OURS, bbox=box)
    return x, y


def draw_path(ax: Axes, command: str) -> None:
    place, heading = 0j, 1j
    for action in grammar.interpret(command).split():
        heading *= 1j ** MOVES[action].turn
        start, place = place, place + MOVES[action].step * heading
        style = {"color": plots.OURS, "linewidth": 2, "fill": False}
        if action == "I_LOOK":
            ax.add_patch(Circle((place.real, place.imag), 0.4, **style))
        elif place != start:
            bend = f"arc3,rad={-0.5 * (action == 'I_JUMP')}"
            ends = (start.real, start.imag), (place.real, place.imag)
            line = {"arrowstyle": "-", "connectionstyle": bend, "shrinkA": 0, "shrinkB": 0}
            ax.add_patch(FancyArrowPatch(*ends, **line, **style))
    arrow = {1j: "^", -1j: "v", 1: ">", -1: "<"}[complex(round(heading.real), round(heading.imag))]
    ax.plot(0, 0, "o", color="black", ms=5)
    ax.plot(place.real, place.imag, arrow, color="black", ms=10)
    cells = range(-3, 4)
    ax.set(title=textwrap.fill(command, 15), aspect="equal", xticks=cells, yticks=cells)
    ax.set(xlim=(-3.5, 3.5), ylim=(-3.5, 3.5))
    ax.grid(True, axis="both")
    ax.tick_params(length=0, labelleft=False, labelbottom=False)
    ax.spines[:].set_visible(False)
