"""A score in detail: accuracy with its interval, where it is lost, and how."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import InitVar, dataclass
from typing import Any, NamedTuple

import pandas as pd

from scanlib import grammar
from scanlib.errors import ScanlibError
from scanlib.statistics import wilson_interval

Breakdown = dict[Any, dict[str, Any]]  # for each group: correct, total, accuracy
BREAKDOWNS = ("by_action_length", "by_command_length", "by_construction")
EXAMPLES = 2  # of each kind of error, in a notebook


class Item(NamedTuple):
    command: str
    target: str
    prediction: str
    error: str | None


@dataclass(frozen=True)
class Score:
    """How many of a test's lines are `correct`, of its `total`, and that `accuracy`, from 0 to 1.

    `interval` is the accuracy's 95% interval. `by_action_length`, `by_command_length` and
    `by_construction` are dictionaries with the same counts for each group. A command counts under
    each construction that it has. `errors` counts each kind of error.
    """

    correct: int
    total: int
    accuracy: float
    interval: tuple[float, float]  # Wilson's, 95%, over test commands and not over seeds
    by_action_length: Breakdown
    by_command_length: Breakdown
    by_construction: Breakdown  # empty for commands that are not SCAN's
    errors: dict[str, int]
    subset_of: int | None = None  # the size of the whole test, if only a part was scored
    _rows: InitVar[Sequence[Item]] = ()  # no field, so that `asdict` gives only the summary

    def __post_init__(self, _rows: Sequence[Item]) -> None:
        vars(self)["_rows"] = _rows

    @property
    def items(self) -> pd.DataFrame:
        """A DataFrame of each test line's `command`, `target`, `prediction`, and any `error`."""
        return pd.DataFrame(vars(self)["_rows"], columns=Item._fields, dtype=object)

    def __str__(self) -> str:
        lines = [self._headline()]
        for title, groups in self._breakdowns().items():
            row = "  {:<16}{accuracy:>8.1%}{correct:>9,} of {total:,}"
            lines += ["", title, *(row.format(group, **each) for group, each in groups.items())]
        if self.errors:
            lines += ["", "Errors", *(f"  {x:<16}{n:>8,}" for x, n in self.errors.items())]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        parts = [f"<p><strong>{self._headline()}</strong></p>"]
        if self.errors:
            wrong = self.items.dropna(subset="error")
            wrong["count"] = wrong.error.map(self.errors)
            shortest = wrong.sort_values("target", key=lambda x: x.str.len(), kind="stable")
            shown = shortest.groupby("error").head(EXAMPLES)
            shown = shown.sort_values(["count", "error"], ascending=False, kind="stable")
            table = _html(shown[["error", "count", *Item._fields[:3]]])
            parts.append(f"<p>Each kind of error, with its shortest examples:</p>{table}")
        for title, groups in self._breakdowns().items():
            rows = [
                (x, f"{y['accuracy']:.1%}", y["correct"], y["total"]) for x, y in groups.items()
            ]
            table = _html(pd.DataFrame(rows, columns=["", "accuracy", "correct", "total"]))
            parts.append(f"<details><summary>{title}</summary>{table}</details>")
        # These classes stop a page from reading the $ in someone's text as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    def _headline(self) -> str:
        low, high = self.interval
        part = f", on a subset of the {self.subset_of:,} test commands" if self.subset_of else ""
        return (
            f"Accuracy {self.accuracy:.2%}: {self.correct:,} of {self.total:,} "
            f"(95% interval {low:.2%} to {high:.2%}){part}"
        )

    def _breakdowns(self) -> dict[str, Breakdown]:
        return {x.replace("_", " ").capitalize(): y for x in BREAKDOWNS if (y := vars(self)[x])}


def summarise(items: Sequence[Item], is_scan: bool, whole: int) -> Score:
    """The score of these items, from a test of `whole` lines."""

    def by(groups_of: Callable[[Item], Iterable[Any]]) -> Breakdown:
        groups = defaultdict(list)
        for item in items:
            for group in groups_of(item):
                groups[group].append(item)
        return {group: _counts(groups[group]) for group in sorted(groups)}

    counts = _counts(items)
    return Score(
        **counts,
        interval=wilson_interval(counts["correct"], counts["total"]),
        by_action_length=by(lambda item: [len(item.target.split())]),
        by_command_length=by(lambda item: [len(item.command.split())]),
        by_construction=by(lambda item: _constructions(item.command) if is_scan else ()),
        errors=dict(Counter(item.error for item in items if item.error).most_common()),
        subset_of=whole if len(items) < whole else None,
        _rows=items,
    )


def _counts(items: Sequence[Item]) -> dict[str, Any]:
    correct = sum(item.error is None for item in items)
    return {"correct": correct, "total": len(items), "accuracy": correct / len(items)}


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


def _html(table: pd.DataFrame) -> str:
    return str(table.to_html(index=False, border=0, escape=True))
