"""From the runs of T5 and of the chat models to the chapter's tables."""

import pandas as pd

from scanbook import tables
from scanbook.studies.beyond.experiments import SPLITS as GEOQUERY
from scanbook.studies.leaderboard.analysis import runs_in
from scanbook.studies.leaderboard.experiments import SPLITS
from scanbook.studies.pretrained.experiments import IN_ENGLISH
from scanbook.studies.pretrained.prompting import PROMPTED
from scanbook.studies.pretrained.runs import ON_ADD_JUMP
from scanbook.studies.scan.literature import FIGURES
from scanlib.grammar import VERBS
from scanlib.runs.store import Result, Store

NAMES = {"simple": "random"} | SPLITS | GEOQUERY


def on_add_jump(store: Store) -> pd.DataFrame:
    """A row for each run."""
    cells = {(name, "addprim_jump"): runs for name, runs in ON_ADD_JUMP.items()}
    return runs_in(store, cells).rename(columns={"method": "condition"})


def mistakes(result: Result) -> pd.DataFrame:
    """A run's wrong answers, shortest first, and whether each is right but for its verbs."""

    def frame(actions: str) -> list[str]:
        return ["verb" if x in VERBS.values() else x for x in actions.split()]

    wrong = [
        (line.command, line.actions, answer.actions, frame(answer.actions) == frame(line.actions))
        for line, answer in tables.answers(result)
        if not answer.matches(line.actions)
    ]
    wrong.sort(key=lambda row: (len(row[0].split()), row[0]))
    return pd.DataFrame(wrong, columns=["command", "target", "answer", "only verbs"])


def means_of(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each method, and a column for each split."""
    means = runs.groupby(["method", "split"]).test.mean().unstack()
    return means.loc[runs.method.unique(), [x for x in NAMES if x in means]]


def beside_published(means: pd.DataFrame, *models: str) -> pd.DataFrame:
    """That as text, with these models' published figures below it in italics."""
    rows = [[f"`{name}`", *map("{:.0f}".format, each)] for name, each in means.iterrows()]
    for model in models:
        theirs = {x.split: f"*{x.mean:g}*" for x in FIGURES if x.model == model}
        rows.append([f"*{model}*", *(theirs.get(split, "") for split in means)])
    return pd.DataFrame(rows, columns=["Method", *(NAMES[split] for split in means)])


def left_to_t5(store: Store, first: str) -> float:
    """The share of GeoQuery's test questions that `first` abstains on, over the four splits."""
    runs = [run for split in GEOQUERY for run in IN_ENGLISH[f"{first} + t5", split]]
    counts = pd.DataFrame(record.metrics for _, record in store.results(runs))
    return float(counts.left_total.sum() / counts.test_total.sum())


def chats(store: Store) -> pd.DataFrame:
    """A row for each run of a chat model, with its counts of replies."""
    return pd.DataFrame(
        {"Model": size, "Split": NAMES[split], "Words": "made-up" if is_renamed else "SCAN's"}
        | {"Right": record.metrics["test_correct"], "Cut off": record.metrics["cut_off"]}
        for (size, split, is_renamed), run in PROMPTED.items()
        for _, record in store.results([run])
    )
