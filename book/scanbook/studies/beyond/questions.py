"""Which kinds of GeoQuery question the published runs get right, and a few questions to quote."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from scanbook.studies.beyond.experiments import CELLS, NETWORKS, RANKED
from scanbook.studies.beyond.runs import answers_of
from scanlib.pairs import Pair
from scanlib.runs.store import Store
from scanlib.splits import Split

KINDS = REPEAT, UNKNOWN, REWORDED, NEW = "Repeat", "Unknown word", "Reworded", "New query"


def counted(store: Store) -> dict[str, Any]:
    """For each method and kind, over all splits and seeds, the answers given and those right."""
    answers = pd.DataFrame(_answers(store))
    counts = answers.groupby(["method", "kind"], sort=False).right.agg(right="sum", total="size")
    quoted = _quoted(answers[answers.split == "geoquery_template"])
    return {"counts": counts.reset_index().to_dict("records"), "quoted": quoted}


def kinds_in(split: Split) -> dict[Pair, str]:
    """Each test line has the first of `KINDS` that fits it."""
    questions, queries = map(set, zip(*split.train, strict=True))
    words = {word for question in questions for word in question.split()}

    def kind_of(line: Pair) -> str:
        if line.command in questions:
            return REPEAT
        if not words.issuperset(line.command.split()):
            return UNKNOWN
        return REWORDED if line.actions in queries else NEW

    return {line: kind_of(line) for line in split.test}


def _answers(store: Store) -> Iterator[dict[str, Any]]:
    for (method, name), runs in CELLS.items():
        for result in store.results(runs) if method in RANKED else []:
            split, answers = answers_of(result)
            kinds = kinds_in(split)
            for line, answer in zip(split.test, answers, strict=True):
                about = {"method": method, "split": name, "kind": kinds[line], **line._asdict()}
                yield about | {"answer": answer or "", "right": answer == line.actions}


def _quoted(answers: pd.DataFrame) -> list[dict[str, Any]]:
    """The shortest question that is best for both families, for each alone, and for neither."""
    answers = answers.assign(by_rules=~answers.method.isin(NETWORKS))
    shares = answers.groupby(["command", "actions", "by_rules"]).right.mean().unstack().dropna()
    shares = shares.loc[sorted(shares.index, key=lambda line: (len(line[0].split()), line))]
    quoted = []
    for signs in [1, 1], [1, -1], [-1, 1], [-1, -1]:
        question, query = shares.dot(signs).idxmax()
        own = answers[(answers.command == question) & (answers.actions == query)]
        wrong = own.answer[~own.right & (own.answer != "")].mode()
        networks, rules = shares.loc[question, query]
        found = {"question": question, "query": query, "wrong": next(iter(wrong), "")}
        quoted.append(found | {"networks": round(100 * networks), "rules": round(100 * rules)})
    return quoted
