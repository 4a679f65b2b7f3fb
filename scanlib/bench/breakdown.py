"""Score anyone's predictions: accuracy with its interval, where it is lost, and how."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

from scanlib import grammar
from scanlib.errors import ScanlibError
from scanlib.pairs import Pair
from scanlib.reading import slips
from scanlib.reading.answers import read_answers
from scanlib.reading.data import given_pairs, read_pairs
from scanlib.reading.downloads import OFFICIAL_SPLITS
from scanlib.reading.key import Key
from scanlib.reading.text import as_path
from scanlib.scoring import error_kind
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
    test: str | Path | Iterable[Any] | None = None,
    seed: int = 0,
    column: str | int | None = None,
) -> Score:
    """Score predictions against a split's test lines, or against a `test` file or pairs.

    The predictions are a file, strings in the order of the test lines, or else, in any order,
    (command, prediction) pairs, a mapping, a DataFrame or a Series indexed by command. `column`
    names their column, or counts it from 1. The seed draws a seeded split that is given by name.
    """
    if (split is None) == (test is None):
        raise ScanlibError("Give either a split or a test file to score against.")
    if isinstance(column, bool) or not isinstance(column, str | Integral | None):
        raise ScanlibError(f"column must be a name or a number, not {column!r}.")
    test_file = as_path("test", test) if isinstance(test, str | os.PathLike) else None
    key, train = _key(split, test_file or test, seed)
    lines, scan = key.lines, key.scan

    answers = read_answers(predictions, key, None if column is None else str(column))
    tidied = [each._replace(actions=key.answer(each.actions)) for each in answers.predictions]
    errors = [error_kind(each, line.actions) for each, line in zip(tidied, lines, strict=True)]
    right = [error is None for error in errors]

    slips.of_wording(answers, tidied, key, (line.actions for line in train))
    slips.of_order(answers, tidied, key, sum(right))
    if isinstance(split, str) and split not in OFFICIAL_SPLITS:
        slips.of_our_order(answers, split)
    if all(right):
        slips.of_perfection(answers, test_file)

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


def _key(split: Any, test: Any, seed: int) -> tuple[Key, Sequence[Pair]]:
    """The test, and any training lines."""
    if isinstance(test, Path):
        return Key(*read_pairs(test, training=False, tell=True)), ()
    if test is not None and not isinstance(test, Split):
        if not (lines := given_pairs("the test lines", test, training=False)):
            raise ScanlibError("There are no test lines.")
        return Key(lines), ()
    if isinstance(split, os.PathLike) or (isinstance(split, str) and "." in split):
        raise ScanlibError(f"No split is called {str(split)!r}. Give a file as --test, or test=.")
    found = test or (split if isinstance(split, Split) else load_split(split, seed))
    return Key(found.test), found.train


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
