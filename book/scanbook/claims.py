"""What a paper claims, as data, and the rules that score each claim against runs."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from scanbook import statistics
from scanbook.tables import plus_minus
from scanlib.errors import ScanlibError
from scanlib.runs.run import Run
from scanlib.runs.store import Result, Store
from scanlib.statistics import mean_and_sem

NEAR_ZERO = 2.0  # percent. Below it the floor is halved, and raw counts are shown
TOO_WIDE = 10.0  # points of margin, beyond which agreement says little
RELATIONS = {"above": operator.gt, "at least": operator.ge, "under": operator.lt}

# Whether a conclusion holds, or None if the runs cannot say; and the figures that it rests on.
Finding = tuple[bool | None, list[float]]


class Count(NamedTuple):
    correct: int
    total: int

    def __float__(self) -> float:
        return 100 * self.correct / self.total if self.total else math.nan


def count(result: Result, part: str = "test") -> Count:
    """Correct and total for "test", "train" (by line), "distinct" (by command), "oracle" …"""
    metrics = result.record.metrics
    total = f"{part}_total" if f"{part}_total" in metrics else "test_total"
    return Count(metrics[f"{part}_correct"], metrics[total])


def accuracies(results: Sequence[Result], part: str = "test") -> list[float]:
    return [float(count(result, part)) for result in results]


def mean_accuracy(results: Sequence[Result], part: str = "test") -> float:
    return fmean(accuracies(results, part))


def on_means(holds: Callable[..., bool]) -> Callable[..., Finding]:
    """A conclusion's test, from a predicate over each condition's mean test accuracy."""

    def test(*conditions: Sequence[Result]) -> Finding:
        means = [mean_accuracy(results) for results in conditions]
        return holds(*means), means

    return test


def side(low: float, high: float, bound: float = 0) -> bool | None:
    """Whether an interval lies above the bound. None if it lies on both sides."""
    return True if low > bound else False if high <= bound else None


def exceeds(first: ArrayLike, second: ArrayLike, by: float = 0) -> bool | None:
    """Whether the first group's mean is more than `by` above the second's, with 95% confidence."""
    return side(*statistics.difference_interval(first, second), by)


def all_of(*parts: bool | None) -> bool | None:
    """One part that fails settles it. Otherwise one that is open leaves the whole open."""
    if any(part is not None and not part for part in parts):
        return False
    return None if None in parts else True


def beats(
    first: Sequence[Result],
    second: Sequence[Result],
    values: Callable[[Any], Sequence[float]] = accuracies,
) -> Finding:
    """A conclusion's test: whether the first condition is 10 points ahead, and the two means."""
    ahead, behind = values(first), values(second)
    return exceeds(ahead, behind, by=10), [fmean(ahead), fmean(behind)]


def median_run(results: Sequence[Result], key: Callable[..., Any] = count) -> Result:
    """The run in the middle, by default by test accuracy. Ties go by seed."""
    if not results:
        raise ScanlibError("There are no finished runs to take the median of.")
    ordered = sorted(results, key=lambda x: (key(x), x.record.specification["seed"]))
    return ordered[len(results) // 2]


@dataclass(frozen=True)
class Row:
    """A line of the scorecard. Numbers are in the paper's units."""

    experiment: str
    claim: str
    paper: float | None
    ours: float | None
    runs: int
    verdict: str  # matches, differs, inconclusive, holds, fails, no verdict or not run
    source: str
    unit: str = ""
    paper_sem: float | None = None
    sem: float | None = None
    margin: float | None = None
    relation: str | None = None
    evidence: str = ""
    diverged: int = 0
    pilot: bool = False  # a pilot run or a test score shaped it, so the totals leave it out
    cause: str = ""  # of a difference: what our experiments showed, or else ruled out


@dataclass(frozen=True)
class Number:
    """A published figure: a mean over runs, a bound on such a mean, or one run's value."""

    experiment: str
    claim: str
    source: str
    paper: float
    runs: Sequence[Run]
    measure: Callable[[Any], Count | float]  # of one Result
    sem: float | None = None
    unit: str = "%"
    relation: str | None = None  # for a bound, how our mean should stand to it
    single: Callable[[list[Any]], Any] | None = None  # what to measure, if the paper had one run
    pilot: bool = False

    @property
    def floor(self) -> float:
        return 0.5 if self.paper < NEAR_ZERO else 1.0

    def score(self, store: Store) -> Row:
        results = store.results(self.runs)
        diverged = _diverged(results)
        if self.single:
            results = [self.single(results)] if len(results) == len(self.runs) else []
        measured = [self.measure(result) for result in results]
        values = [float(x) for x in measured if not math.isnan(x)]  # a diverged run has no cosine
        mean, sem = mean_and_sem(values)
        margin = None
        if len(values) < 3:
            verdict = "no verdict" if values else "not run"
        elif self.relation:
            verdict = "holds" if RELATIONS[self.relation](mean, self.paper) else "fails"
        else:
            margin = statistics.margin(values, self.sem, self.floor)
            within = "inconclusive" if margin > TOO_WIDE else "matches"
            verdict = within if abs(mean - self.paper) <= margin else "differs"
        counts = [each for each in measured if isinstance(each, Count)]
        evidence = ""
        if counts and min(mean, self.paper) < NEAR_ZERO:
            right = [each.correct for each in counts]
            listed = f"{min(right)} to {max(right)}" if len(right) > 5 else str(right)[1:-1]
            evidence = f"{listed} of {counts[0].total:,}"
        return Row(
            self.experiment,
            self.claim,
            self.paper,
            ours=mean if values else None,
            runs=len(values),
            verdict=verdict,
            source=self.source,
            unit=self.unit,
            paper_sem=self.sem,
            sem=sem if len(values) > 1 else None,
            margin=margin,
            relation=self.relation,
            evidence=evidence,
            diverged=diverged,
            pilot=self.pilot,
        )


@dataclass(frozen=True)
class Conclusion:
    """Something that a paper concludes, as a predicate over the results of some conditions."""

    experiment: str
    claim: str
    source: str
    conditions: Sequence[Sequence[Run]]
    test: Callable[..., Finding]  # of each condition's results
    pilot: bool = False
    wording: str = ""  # with a {} for each figure, where the claim does not make them plain

    def score(self, store: Store) -> Row:
        groups = [store.results(runs) for runs in self.conditions]
        results = [result for group in groups for result in group]
        verdict, evidence = "not run", ""
        if len(results) == sum(len(runs) for runs in self.conditions):
            holds, figures = self.test(*groups)
            verdict = "inconclusive" if holds is None else "holds" if holds else "fails"
            shown = [str(x) if isinstance(x, int) else plus_minus([x]) for x in figures]
            evidence = self.wording.format(*shown) or "; ".join(shown)
        return Row(
            self.experiment,
            self.claim,
            paper=None,
            ours=None,
            runs=len({result.run for result in results}),
            verdict=verdict,
            source=self.source,
            evidence=evidence,
            diverged=_diverged(results),
            pilot=self.pilot,
        )


@dataclass(frozen=True)
class Cause:
    """Why some claims differ or fail, and the verdict on each guess that this account rests on."""

    claims: Sequence[str]
    text: str
    guesses: Sequence[tuple[Number | Conclusion, str]]

    def evidence(self, store: Store) -> list[Row] | None:
        """The guesses, scored. None if these runs do not give the verdicts that the text needs."""
        rows = [guess.score(store) for guess, _ in self.guesses]
        return rows if [row.verdict for row in rows] == [x for _, x in self.guesses] else None


def _diverged(results: Sequence[Result]) -> int:
    return sum(result.record.status == "diverged" for result in results)
