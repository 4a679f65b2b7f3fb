"""Has a network learned COGS at all? Two scores say so, on lines that need nothing new.

The in-distribution test is drawn like training. An *exposure* line is the one training sentence
that has a word of a lexical case.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from scanbook.shortening import SAMPLE
from scanbook.study import Outputs, follow_up
from scanlib.data.benchmarks import BENCHMARKS, cogs_lines
from scanlib.data.downloads import Download
from scanlib.pairs import Pair
from scanlib.runs.learners import METHOD, method_of
from scanlib.runs.run import Run
from scanlib.scoring import tally

CHECKSUMS = {  # of test.tsv, which lies beside train.tsv
    "cogs": "68f8e51e9f6d9cd22d64efe68dd21d7ea5ba327e9a2359481030161aea757035",
    "cogs_variable_free": "b312353b6f40fcd870dc2c75b70da8ea25bf32134884e9da2c9c98306e17b9d1",
}


@dataclass(frozen=True)
class Familiar:
    SHORT: ClassVar[dict[str, Any]] = {"sampled": True}

    of: Run
    sampled: bool = False  # only a few lines, for tests

    def __str__(self) -> str:
        return f"the in-distribution test of {self.of}"

    @property
    def seed(self) -> int:
        return self.of.seed

    def lines(self) -> dict[str, list[Pair]]:
        train = BENCHMARKS[self.of.split_name].files[0]
        name, url = (x.replace("train.tsv", "test.tsv") for x in (train.name, train.url))
        test, _ = cogs_lines(Download(name, url, CHECKSUMS[self.of.split_name]).fetch())
        labelled = zip(*cogs_lines(train.fetch()), strict=True)
        return {
            "familiar": test[:SAMPLE] if self.sampled else test,
            "exposure": [line for line, label in labelled if label.startswith("exposure")],
        }


def look(given: Familiar, weights: Path) -> Outputs:
    from scanlib.network import Network

    def answers(commands: list[str]) -> list[str | None]:
        if given.of.kind == METHOD:
            return method_of(given.of).load(weights).predict(commands)
        return [x.actions if x.ended else None for x in Network.load(weights).predict_all(commands)]

    return {part: answers([x.command for x in lines]) for part, lines in given.lines().items()}


def measure(given: Familiar, outputs: Outputs) -> dict[str, Any]:
    counts: dict[str, Any] = {}
    for part, lines in given.lines().items():
        right = [x == line.actions for x, line in zip(outputs[part], lines, strict=True)]
        counts |= tally(part, sum(right), len(right))
    return counts


familiar = follow_up("familiar", Familiar, look, measure)
