"""Two learners whose runs keep only their answers, since what they learn quotes the corpus."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from scanbook import tables
from scanbook.shortening import sample_of
from scanbook.study import OUTPUTS, Outputs, Trained, read_outputs, study
from scanlib.errors import at_least, check_choice
from scanlib.methods.nqg import NQG
from scanlib.runs.records import OnProgress
from scanlib.runs.run import Data
from scanlib.runs.store import Result
from scanlib.scoring import count_answers
from scanlib.splits import Split, load_split

LOOK_UP = "look-up"
# Its authors' settings for GeoQuery.
FOR_TREES = NQG(
    kept=1000,
    token_cost=8,
    repeated_slots=False,
    identity_rules=True,
    brackets="( )",
    wordless_rules=True,
    valid_answers=True,
)


@dataclass(frozen=True)
class Answering:
    SHORT: ClassVar[dict[str, Any]] = {"sampled": True}

    split: str
    method: str
    seed: int = 0
    sampled: bool = False  # only a few lines of each part, for tests

    def __post_init__(self) -> None:
        check_choice("method", self.method, (LOOK_UP, "nqg"))
        at_least(self, seed=0)

    def __str__(self) -> str:
        return f"{self.split}, {self.method}, seed {self.seed}"

    def load_split(self) -> Split:
        split = load_split(self.split)
        return sample_of(split) if self.sampled else split


def train(given: Answering, on_progress: OnProgress) -> Trained:
    split = given.load_split()
    commands = [line.command for line in split.test]
    if given.method == LOOK_UP:  # a question with several answers gets its commonest
        known = dict(line for line, _ in reversed(Counter(split.train).most_common()))
        return {"answers": [*map(known.get, commands)]}, []
    learner = replace(FOR_TREES, random_state=given.seed).fit(*zip(*split.train, strict=True))
    reached = [learner.derives(*line) for line in split.test]
    return {"answers": learner.predict(commands), "reached": reached}, []


def measure(given: Answering, outputs: Outputs) -> dict[str, Any]:
    split, answers = given.load_split(), outputs["answers"]
    right = [x == line.actions for x, line in zip(answers, split.test, strict=True)]
    metrics = count_answers(dict(enumerate(right)), split) | {"answered": sum(map(bool, answers))}
    return metrics | {"reached": sum(outputs.get("reached", right))}


answering = study(
    "answering", Answering, train, measure, data=lambda x: Data.of(x.split), seconds=60
)


def answers_of(result: Result) -> tuple[Split, list[str | None]]:
    """Of any run in English. None for an abstention, or for an answer that never ended."""
    run, record = result
    if OUTPUTS in record.files:
        return run.settings.load_split(), read_outputs(record)["answers"]
    return run.load_split(), [x.actions if x.ended else None for _, x in tables.answers(result)]
