"""People and learners, query by query."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from scanbook import plots, tables
from scanbook.studies.mlc.runs import by_decoding
from scanbook.studies.people import biases
from scanbook.studies.people.experiments import LEARNERS
from scanlib import miniscan
from scanlib.runs.predictions import read_predictions
from scanlib.runs.records import PREDICTIONS, Record
from scanlib.runs.store import Store


def answers_in(store: Store) -> pd.DataFrame:
    """A row for each answer of each run."""
    return pd.DataFrame(
        {"learner": name, "seed": result.run.seed, "command": line.command}
        | {"answer": given.actions, "right": given.matches(line.actions)}
        | {"train": 100 * result.record.metrics["train_accuracy"]}
        | tables.origin(result.record)
        for name, runs in LEARNERS.items()
        for result in store.results(runs)
        for line, given in tables.answers(result)
    )


def answers_of_mlc(record: Record, decoding: str = "test") -> pd.DataFrame:
    """A row for each answer under each naming, with its kind if it is wrong."""
    return pd.DataFrame(
        {"learner": "compact MLC", "command": command, "answer": answer}
        | {"right": (right := answer == miniscan.interpret(command))}
        | {"one_to_one": not right and biases.is_one_to_one(command, answer)}
        | {"iconic": not right and biases.is_iconic(command, answer)}
        | tables.origin(record)
        for command, answer in by_decoding(read_predictions(record.file(PREDICTIONS)))[decoding]
    )


def by_query(people: pd.Series, answers: pd.DataFrame) -> Figure:
    """`people` has the percentage that was right for each command."""
    shares = 100 * answers.groupby(["command", "learner"], sort=False).right.mean().unstack()
    shares = pd.concat([people.rename("people"), shares], axis=1).loc[people.index]
    shares.loc["mean"] = shares.mean()
    with plots.grid_of_axes(1, height=4.4) as (figure, (ax,)):
        style = {"cmap": "Blues", "cbar": False, "linewidths": 1.5, "fmt": ".0f"}
        sns.heatmap(shares, vmin=-12, vmax=100, annot=True, ax=ax, **style)
        ax.set_xticks(ax.get_xticks(), shares.columns, rotation=90)
        ax.set(xlabel="", ylabel="")
        ax.grid(False)
        ax.tick_params(length=0, labeltop=True, labelbottom=False)
    return figure
