"""Means over runs, and how far apart two of them may lie by chance."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

PAPER_RUNS = 5


def mean_and_sem(values: Sequence[float]) -> tuple[float, float]:
    """The mean and its standard error. Whichever there are too few values for is NaN."""
    n = len(values)
    mean = float(np.mean(values)) if n else math.nan
    return mean, float(np.std(values, ddof=1)) / math.sqrt(n) if n > 1 else math.nan


def decimals(percent: float) -> int:
    """Enough of them, up to four, that a score does not round to 0 or to 100."""
    least = 2 if percent < 2 else 1
    return next((n for n in range(least, 5) if 0 < round(percent, n) < 100), least)


def plus_minus(values: Sequence[float]) -> str:
    """Mean ± SEM as the book prints it: with two decimals near zero, and one elsewhere."""
    mean, sem = mean_and_sem(values)
    if math.isnan(mean):
        return "–"
    digits = 2 if abs(mean) < 2 else 1
    return f"{mean:.{digits}f}" + ("" if math.isnan(sem) else f" ± {sem:.{digits}f}")


def summary(runs: pd.DataFrame, by: list[str], columns: list[str]) -> pd.DataFrame:
    """Mean ± SEM over the runs of each group, as text."""
    groups = runs.groupby(by, sort=False)
    table = groups[columns].agg(lambda values: plus_minus(list(values)))
    diverged = groups["status"].agg(lambda each: int((each == "diverged").sum()))
    table["runs"] = groups.size()
    return (table.assign(diverged=diverged) if diverged.any() else table).reset_index()


def margin(values: Sequence[float], paper_sem: float | None, floor: float) -> float:
    """max(floor, t₀.₉₇₅ · √(s²/n + SEM²)). A paper that gives no SEM is lent our s/√5."""
    n, s = len(values), float(np.std(values, ddof=1))
    theirs = s / math.sqrt(PAPER_RUNS) if paper_sem is None else paper_sem
    return max(floor, float(special.stdtrit(n - 1, 0.975)) * math.sqrt(s**2 / n + theirs**2))


def mean_interval(values: ArrayLike) -> tuple[float, float]:
    """Student's 95% interval for a mean."""
    each = np.asarray(values, dtype=float)
    mean, sem = mean_and_sem(list(each))
    half = float(special.stdtrit(len(each) - 1, 0.975)) * sem
    return mean - half, mean + half


def difference_interval(first: ArrayLike, second: ArrayLike) -> tuple[float, float]:
    """Welch's 95% interval for the first mean less the second."""
    groups = [np.asarray(values, dtype=float) for values in (first, second)]
    (a, sem_a), (b, sem_b) = (mean_and_sem(list(values)) for values in groups)
    if (variance := sem_a**2 + sem_b**2) == 0 or math.isnan(variance):
        return a - b - variance, a - b + variance
    freedom = variance**2 / (sem_a**4 / (len(groups[0]) - 1) + sem_b**4 / (len(groups[1]) - 1))
    half = float(special.stdtrit(freedom, 0.975)) * math.sqrt(variance)
    return a - b - half, a - b + half


def bootstrap_interval(*columns: Sequence[float], statistic: Any = np.mean) -> tuple[float, float]:
    """A 95% percentile interval, from 2,000 resamplings of the rows. It is the same every time."""
    data = [np.asarray(column) for column in columns]
    draws = np.random.RandomState(0).randint(len(data[0]), size=(2000, len(data[0])))
    values = [statistic(*(column[rows] for column in data)) for rows in draws]
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return float(low), float(high)


def wilson_interval(correct: int, total: int) -> tuple[float, float]:
    """A 95% interval for a proportion, which stays sensible at 0 and at 1."""
    from scipy.stats import binomtest  # slow to import

    low, high = binomtest(correct, total).proportion_ci(method="wilson")
    return float(low), float(high)
