"""Score anyone's predictions: accuracy with its interval, where it is lost, and how."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scanlib import grammar
from scanlib.errors import ScanlibError
from scanlib.pairs import Pair, is_scan, official_actions
from scanlib.reading import answers
from scanlib.reading.data import read_answers, read_pairs
from scanlib.scoring import Prediction, error_kind
from scanlib.splits import Split, load_split
from scanlib.statistics import wilson_interval

Breakdown = dict[Any, dict[str, Any]]  # for each group: correct, total, accuracy


@dataclass(frozen=True)
class Score:
    """Accuracies run from 0 to 1. A command counts under each construction that it has."""

    correct: int
    total: int
    accuracy: float
    interval: tuple[float, float]  # Wilson's, 95%, over test commands and not over seeds
    by_action_length: Breakdown
    by_command_length: Breakdown
    by_construction: Breakdown  # empty for commands that are not SCAN's
    errors: dict[str, int]

    def __str__(self) -> str:
        low, high = self.interval
        lines = [
            f"Accuracy {self.accuracy:.2%}: {self.correct:,} of {self.total:,} "
            f"(95% interval {low:.2%} to {high:.2%})"
        ]
        for title in ("by_action_length", "by_command_length", "by_construction"):
            if groups := getattr(self, title):
                lines += ["", title.replace("_", " ").capitalize()]
                row = "  {:<16}{accuracy:>8.1%}{correct:>9,} of {total:,}"
                lines += [row.format(group, **counts) for group, counts in groups.items()]
        if self.errors:
            lines += ["", "Errors", *(f"  {x:<16}{n:>8,}" for x, n in self.errors.items())]
        return "\n".join(lines)


def score(
    predictions: str | Path | Iterable[Any] | Mapping[str, str],
    split: str | Split | None = None,
    *,
    test: str | Path | None = None,
    seed: int = 0,
) -> Score:
    """Score predictions against a split's test lines, or against a `test` file.

    The predictions are a file, strings in the order of the test lines, or (command, prediction)
    pairs or a mapping, in any order. The seed draws a seeded split that is given by name.
    """
    if test is not None and split is None:
        lines: Sequence[Pair] = read_pairs(test)
    elif split is not None and test is None:
        lines = (split if isinstance(split, Split) else load_split(split, seed)).test
    else:
        raise ScanlibError("Give either a split or a test file to score against.")

    name = "the predictions"
    if isinstance(predictions, str | Path):
        name = str(predictions)
        predictions = read_answers(predictions, [line.command for line in lines])
    given: list[Any] = [*(predictions.items() if isinstance(predictions, Mapping) else predictions)]
    scan = is_scan(lines)
    in_order = all(isinstance(each, str | Prediction) for each in given)
    if in_order:
        answers.check_count(name, given, lines)
    else:
        given = answers.in_test_order(name, given, lines, scan)

    respell = official_actions if scan else str
    vocabulary = {word for line in lines for word in line.actions.split()}
    targets = [respell(line.actions) for line in lines]
    tidied = []
    for answer in given:
        answer = Prediction(answer) if isinstance(answer, str) else answer
        actions = answers.without_markers(answer.actions, vocabulary)
        tidied.append(answer._replace(actions=respell(actions)))
    errors = [error_kind(each, target) for each, target in zip(tidied, targets, strict=True)]
    right = [error is None for error in errors]
    answers.warn_if_foreign(name, tidied, targets)
    if in_order:
        answers.warn_if_shuffled(name, tidied, targets, sum(right))

    def by(groups_of: Callable[[Pair], Iterable[Any]]) -> Breakdown:
        groups = defaultdict(list)
        for line, correct in zip(lines, right, strict=True):
            for group in groups_of(line):
                groups[group].append(correct)
        return {group: _counts(groups[group]) for group in sorted(groups)}

    return Score(
        **_counts(right),
        interval=wilson_interval(sum(right), len(right)),
        by_action_length=by(lambda line: [len(line.actions.split())]),
        by_command_length=by(lambda line: [len(line.command.split())]),
        by_construction=by(lambda line: _constructions(line.command) if scan else ()),
        errors=dict(Counter(filter(None, errors)).most_common()),
    )


def _counts(right: Sequence[bool]) -> dict[str, Any]:
    return {"correct": sum(right), "total": len(right), "accuracy": sum(right) / len(right)}


def _constructions(command: str) -> set[str]:
    try:
        parsed = grammar.parse(command)
    except ScanlibError:
        return set()
    found = {parsed.conjunction or "one clause"}
    for clause in parsed.clauses:
        found |= {clause.manner or ("direction" if clause.direction else "bare verb")}
        found |= {clause.repeat} if clause.repeat else set()
    return found
