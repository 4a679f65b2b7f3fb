"""One learner of rules on one of the study's tasks. Only its answers are kept."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

from scanbook.shortening import sample_of
from scanbook.studies.rules.english import BENCHMARKS, PROBES, QUOTED
from scanbook.studies.rules.tasks import load_task
from scanbook.studies.translation import runs as translation
from scanbook.study import Outputs, Trained, study
from scanlib.errors import at_least, check_choice
from scanlib.methods import LISTED, METHODS
from scanlib.methods.grammar_learner import GrammarLearner
from scanlib.runs.records import OnProgress
from scanlib.runs.run import Data
from scanlib.scoring import Prediction, count_answers, tally
from scanlib.splits import Split, load_split

TRANSLATION = "tatoeba"
RULE_LEARNERS = ("nqg", "rules")


@dataclass(frozen=True)
class Attempt:
    SHORT: ClassVar[dict[str, Any]] = {"sampled": True}

    task: str
    method: str = "rules"
    seed: int = 0
    sampled: bool = False  # only a few lines of each part, for tests

    def __post_init__(self) -> None:
        check_choice("method", self.method, RULE_LEARNERS)
        at_least(self, seed=0)

    def __str__(self) -> str:
        return f"{self.method}, {self.task}, seed {self.seed}"

    def load_split(self) -> Split:
        if self.task == TRANSLATION:  # the very lines of the network with this seed
            split = translation.translation(seed=self.seed).load_split()
        elif self.task in BENCHMARKS:
            split = load_split(self.task)
        else:
            split = load_task(self.task, self.seed)
        return sample_of(split) if self.sampled else split


def train(given: Attempt, on_progress: OnProgress) -> Trained:
    split, learner = given.load_split(), replace(METHODS[given.method], random_state=given.seed)
    assert isinstance(learner, GrammarLearner)
    learner.fit(*zip(*split.train, strict=True))
    answers = learner.predict([line.command for line in split.test])
    outputs = {"answers": answers, "rules": len(learner.grammar())}
    if probes := PROBES.get(given.task):
        outputs["quoted"] = learner.grammar()[:QUOTED]
        outputs["probes"] = learner.predict([command for command, _ in probes])
    return outputs, []


def measure(given: Attempt, outputs: Outputs) -> dict[str, Any]:
    split, answers = given.load_split(), outputs["answers"]
    right = [x == line.actions for x, line in zip(answers, split.test, strict=True)]
    metrics = tally("test", sum(right), len(answers))
    if given.task in BENCHMARKS:  # with COGS's two kinds of case, and the lines that training lacks
        metrics |= count_answers(dict(enumerate(right)), split)
    metrics |= {"answered": sum(map(bool, answers)), "rules": outputs["rules"]}
    if given.task == TRANSLATION:
        found = translation.measure(split, [Prediction(x or "") for x in answers])
        metrics |= {name: found[name] for name in ("bleu", "unseen_bleu", "unseen_total")}
    return metrics


def _data(given: Attempt) -> Data:
    return Data(given.task, lambda seed: given.load_split(), derived=True)


def _revision(given: Attempt) -> int:
    return LISTED[given.method].revision


attempt = study("rule_attempt", Attempt, train, measure, data=_data, seconds=5, revision=_revision)
