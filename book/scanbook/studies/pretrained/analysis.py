"""From the runs of T5 and of the chat models to the chapter's tables."""

import pandas as pd

from scanbook import tables
from scanbook.studies.beyond.experiments import SPLITS as NAMES
from scanbook.studies.leaderboard.analysis import runs_in
from scanbook.studies.pretrained.experiments import CONDITIONS, IN_ENGLISH, SPLITS
from scanbook.studies.pretrained.prompting import PROMPTED
from scanbook.studies.scan.literature import FIGURES
from scanlib.grammar import VERBS
from scanlib.runs.store import Result, Store

PUBLISHED = {(x.model, x.split): x.mean for x in FIGURES if "T5" in x.model}


def on_scan(store: Store) -> pd.DataFrame:
    """A row for each run."""
    cells = {(name, runs[0].split_name): runs for name, runs in CONDITIONS.items()}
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


def in_english(store: Store) -> pd.DataFrame:
    """Each method's mean on each of GeoQuery's splits."""
    means = runs_in(store, IN_ENGLISH).groupby(["method", "split"], sort=False).test.mean()
    return means.unstack(sort=False)[[*SPLITS]]


def beside_published(means: pd.DataFrame) -> pd.DataFrame:
    """That as text, with the published T5's rows below it in italics."""
    rows = [[f"`{name}`", *map("{:.0f}".format, each)] for name, each in means.iterrows()]
    for name in "T5-Base", "NQG-T5-Base":
        rows.append([f"*{name}*", *(f"*{PUBLISHED[name, x]:.0f}*" for x in SPLITS)])
    return pd.DataFrame(
        rows, columns=["Method", *(f"Right on the {NAMES[x]} split (%)" for x in SPLITS)]
    )


def left_to_t5(store: Store, first: str) -> pd.Series:
    """Over the splits: the questions, those that `first` abstains on, and T5's right ones."""
    runs = [run for split in SPLITS for run in IN_ENGLISH[f"{first} + t5", split]]
    metrics = pd.DataFrame(record.metrics for _, record in store.results(runs))
    return metrics[["test_total", "left_total", "left_correct"]].sum()


def chats(store: Store) -> pd.DataFrame:
    """Counts of replies, by the model's size, the split, and whether that is renamed."""
    metrics = {key: x.record.metrics for key, run in PROMPTED.items() for x in store.results([run])}
    counts = {key: (x["test_correct"], x["cut_off"]) for key, x in metrics.items()}
    return pd.DataFrame(counts, index=["right", "cut_off"]).T
