"""The leaderboard's methods on GeoQuery. Does their rank on SCAN predict their rank there?"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from scanbook.claims import Conclusion, Finding, Number, count, mean_accuracy, side
from scanbook.statistics import bootstrap_interval
from scanbook.studies.beyond import settings
from scanbook.studies.beyond.runs import LOOK_UP, answering
from scanbook.studies.entry import Entry
from scanbook.studies.leaderboard import experiments as leaderboard
from scanbook.studies.rules import english
from scanbook.studies.rules.experiments import IN_ENGLISH
from scanlib.methods import LISTED
from scanlib.runs.run import Run
from scanlib.runs.store import Result
from scanlib.runs.sweep import run_for

SPLITS = {f"geoquery_{x.lower()}": x for x in ("standard", "template", "length", "TMCD")}
SEEDS = range(3)
SIXTHS = dict(zip(settings.ON_SCAN, (4, 4, 2, 4, 2), strict=True))  # by `settings.choice`
ON_THE_BOARD = [LOOK_UP, "nqg", "rules"]
METHODS = [*ON_THE_BOARD, "overall-best", *SIXTHS]


def _cell(method: str, split: str) -> Sequence[Run]:
    if method in SIXTHS:
        return [settings.shorter(split, method, SIXTHS[method], seed) for seed in SEEDS]
    if method == "overall-best":
        return [run_for(split, method, seed=seed) for seed in SEEDS]
    return IN_ENGLISH[split] if method == "rules" else [answering(split, method, n) for n in SEEDS]


CELLS = {(method, split): _cell(method, split) for method in METHODS for split in SPLITS}
CELLS |= {("rules", x): IN_ENGLISH[x] for x in (english.COGS_AS_PUBLISHED, english.COGS)}
BOARD = {cell: runs for cell, runs in CELLS.items() if cell[0] in ON_THE_BOARD}
EXPERIMENTS = {leaderboard.CHAPTER: [run for runs in BOARD.values() for run in runs]}
ON_GEOQUERY = [run for cell, runs in CELLS.items() if cell not in BOARD for run in runs]
ON_GEOQUERY += [run for runs in settings.TRIED.values() for run in runs.values()]


def note_on(method: str, split: str) -> str:
    if method == LOOK_UP:
        return "answers a question only if training has it"
    if method == "nqg":
        return f"{LISTED[method].reduced}; a pilot's test errors led to its check of answers"
    developed = split in SPLITS and split != "geoquery_standard"
    return "developed on questions that this split tests" if developed else ""


def _claims() -> Iterator[Number]:
    for split, name in SPLITS.items():
        figure, claim = leaderboard.published("nqg", split), f"nqg on GeoQuery, {name}"
        assert figure
        claim += f" ({note_on('nqg', split)})"
        runs = CELLS["nqg", split]
        yield Number(
            leaderboard.CHAPTER, claim, figure.citation, figure.mean, runs, count, pilot=True
        )


ENTRIES = [Entry(split, x, runs, note_on(x, split)) for (x, split), runs in BOARD.items()]
CLAIMS = list(_claims())

RANKED = [method for method in METHODS if method != LOOK_UP]
ON_SCAN = {x: [leaderboard.CELLS[x, split] for split in leaderboard.SPLITS] for x in RANKED}


def concurrence(first: ArrayLike, second: ArrayLike) -> float:
    """Kendall's tau-b: 1 if two lists of scores rank their methods alike, and −1 if in reverse."""
    ahead, also = (np.sign(np.subtract.outer(x, x)) for x in (first, second))
    untied = np.abs(ahead).sum() * np.abs(also).sum()
    return float((ahead * also).sum() / np.sqrt(untied)) if untied else np.nan


def _predicts_poorly(*cells: Sequence[Result]) -> Finding:
    """From each method's cells on SCAN and then on GeoQuery. The interval resamples methods."""
    means = np.reshape([*map(mean_accuracy, cells)], (len(RANKED), -1))
    scan, geoquery = (x.mean(1) for x in np.split(means, [len(leaderboard.SPLITS)], axis=1))
    low, high = bootstrap_interval(scan, geoquery, statistic=concurrence)
    return side(-high, -low, -0.7), [concurrence(scan, geoquery), low, high]


# Written before any network was tested on GeoQuery. It is scored once they all have been.
PREDICTION = Conclusion(
    leaderboard.CHAPTER,
    "A method's rank on SCAN predicts its rank on GeoQuery only loosely: tau is under 0.7",
    "Our own prediction",
    [runs for x in RANKED for runs in (*ON_SCAN[x], *(CELLS[x, split] for split in SPLITS))],
    _predicts_poorly,
    wording="{}, with a 95% interval from {} to {}",
)
