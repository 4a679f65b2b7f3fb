"""A learner of rules answers what it can, and a fine-tuned T5 takes what it abstains on."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from scanbook.studies.beyond.runs import FOR_TREES
from scanbook.studies.rules.runs import RULE_LEARNERS
from scanbook.study import Outputs, follow_up
from scanlib.errors import check_choice
from scanlib.methods import METHODS
from scanlib.runs.learners import method_of
from scanlib.runs.run import Run
from scanlib.scoring import count_answers
from scanlib.splits import Split


@dataclass(frozen=True)
class Hybrid:
    of: Run  # of t5, on GeoQuery
    first: str = "rules"

    def __post_init__(self) -> None:
        check_choice("first", self.first, RULE_LEARNERS)

    def __str__(self) -> str:
        return f"{self.first} before {self.of}"

    @property
    def seed(self) -> int:
        return self.of.seed

    def load_split(self) -> Split:
        return self.of.load_split()


def look(given: Hybrid, weights: Path) -> Outputs:
    split = given.load_split()
    commands = [line.command for line in split.test]
    first = FOR_TREES if given.first == "nqg" else METHODS[given.first]
    first = replace(first, random_state=given.seed).fit(*zip(*split.train, strict=True))
    answers = first.predict(commands)
    left = [n for n, answer in enumerate(answers) if not answer]
    taken = method_of(given.of).load(weights).predict([commands[n] for n in left])
    for n, answer in zip(left, taken, strict=True):
        answers[n] = answer
    return {"answers": answers, "left": left}


def measure(given: Hybrid, outputs: Outputs) -> dict[str, Any]:
    split, left = given.load_split(), outputs["left"]
    right = [x == line.actions for x, line in zip(outputs["answers"], split.test, strict=True)]
    taken = {"left_total": len(left), "left_correct": sum(right[n] for n in left)}
    return count_answers(dict(enumerate(right)), split) | taken


hybrid = follow_up("hybrid", Hybrid, look, measure)
