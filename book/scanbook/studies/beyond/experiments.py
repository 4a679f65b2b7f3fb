"""The leaderboard's methods in English. Does their rank on SCAN predict their rank there?"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from scanbook.claims import (
    Conclusion,
    Finding,
    Number,
    accuracies,
    beats,
    count,
    mean_accuracy,
    side,
)
from scanbook.statistics import bootstrap_interval
from scanbook.studies.beyond import cogs, settings
from scanbook.studies.beyond.runs import LOOK_UP, answering
from scanbook.studies.entry import Entry
from scanbook.studies.leaderboard import experiments as leaderboard
from scanbook.studies.rules.experiments import IN_ENGLISH
from scanbook.studies.rules.runs import RULE_LEARNERS
from scanbook.studies.scan import literature
from scanlib.methods import LISTED
from scanlib.runs.run import Run
from scanlib.runs.store import Result
from scanlib.runs.sweep import run_for

CHAPTER = "exp17_beyond_scan"

SPLITS = {f"geoquery_{x.lower()}": x for x in ("standard", "template", "length", "TMCD")}
SEEDS = range(3)
NETWORKS = ["overall-best", *settings.CHOSEN]
RANKED = [*NETWORKS, *RULE_LEARNERS]
METHODS = [LOOK_UP, *RANKED]


def _cell(method: str, split: str) -> Sequence[Run]:
    if method in settings.CHOSEN:
        return [settings.shorter(split, method, settings.CHOSEN[method], seed) for seed in SEEDS]
    if method == "overall-best":
        return [run_for(split, method, seed=seed) for seed in SEEDS]
    return IN_ENGLISH[split] if method == "rules" else [answering(split, method, n) for n in SEEDS]


CELLS = {(method, split): _cell(method, split) for method in METHODS for split in SPLITS}
BOARD = CELLS | cogs.CELLS
ON_SCAN = {(x, split): leaderboard.CELLS[x, split] for x in RANKED for split in leaderboard.SPLITS}


def _with_follow_ups(*groups: Sequence[Run]) -> list[Run]:
    runs = [run for group in groups for run in group]
    return runs + [cogs.FAMILIAR[run] for run in runs if run in cogs.FAMILIAR]


_TRIED = [run for runs in settings.TRIED.values() for run in runs.values()]
EXPERIMENTS = {
    leaderboard.CHAPTER: _with_follow_ups(*BOARD.values()),
    CHAPTER: _with_follow_ups(*(BOARD | ON_SCAN).values(), _TRIED),
}


def note_on(method: str, split: str) -> str:
    if split in cogs.FORMS:
        return cogs.NOTES.get(method, "")
    if method == LOOK_UP:
        return "answers a question only if training has it"
    if method == "nqg":
        return f"{LISTED[method].reduced}; a pilot's test errors led to its check of answers"
    if method in settings.CHOSEN:
        length = f"{settings.in_words(method, settings.CHOSEN[method])}, by held-out lines"
        return "; ".join(filter(None, [LISTED[method].reduced, length]))
    developed = method == "rules" and split != "geoquery_standard"
    return "developed on questions that this split tests" if developed else ""


ENTRIES = [Entry(split, x, runs, note_on(x, split)) for (x, split), runs in BOARD.items()]


def concurrence(first: ArrayLike, second: ArrayLike) -> float:
    """Kendall's tau-b: 1 if two lists of scores rank their methods alike, and −1 if in reverse."""
    from scipy.stats import kendalltau  # slow to import

    return float(kendalltau(first, second).statistic)


def concurrence_with_interval(first: Sequence[float], second: Sequence[float]) -> list[float]:
    """With its 95% interval, from resampling whole methods."""
    return [concurrence(first, second), *bootstrap_interval(first, second, statistic=concurrence)]


def _predicts_poorly(*cells: Sequence[Result]) -> Finding:
    """From each method's cells on SCAN and then on GeoQuery."""
    means = np.reshape([*map(mean_accuracy, cells)], (len(RANKED), -1))
    scan, geoquery = (x.mean(1) for x in np.split(means, [len(leaderboard.SPLITS)], axis=1))
    tau, low, high = concurrence_with_interval(scan, geoquery)
    return side(-high, -low, -0.7), [tau, low, high]


def _claims() -> Iterator[Number | Conclusion]:
    # Written before any network was tested on GeoQuery.
    yield Conclusion(
        CHAPTER,
        "A method's rank on SCAN predicts its rank on GeoQuery only loosely: tau is under 0.7",
        "Our own prediction",
        [runs for x in RANKED for (name, _), runs in (ON_SCAN | CELLS).items() if name == x],
        _predicts_poorly,
        wording="{}, with a 95% interval from {} to {}",
    )
    for (method, split), runs in CELLS.items():
        if figure := leaderboard.published(method, split):
            claim = f"{method} on GeoQuery, {SPLITS[split]} ({note_on(method, split)})"
            pilot = method == "nqg"
            yield Number(CHAPTER, claim, figure.citation, figure.mean, runs, count, pilot=pilot)


def _fail_structural(*cells: Sequence[Result]) -> Finding:
    return (best := max(mean_accuracy(x, "structural") for x in cells)) < 10, [best]


def _claims_on_cogs() -> Iterator[Number | Conclusion]:
    # Written before any network was tested on COGS.
    predicted = partial(Conclusion, CHAPTER, source="Our own prediction")
    yield predicted(
        "No compact network gets 10% of COGS's structural cases, in either form",
        conditions=[*cogs.NETWORKS.values()],
        test=_fail_structural,
        wording="the best gets {}",
    )
    lexicon, lstm = (cogs.NETWORKS[x, cogs.ORIGINAL] for x in ("lexicon", "lstm"))
    yield predicted(
        "On COGS's lexical cases, lexicon is over 10 points ahead of the LSTM (both compact)",
        conditions=[lexicon, lstm],
        test=partial(beats, values=partial(accuracies, part="lexical")),
    )
    theirs = literature.ON_COGS["Lexicon, simple rule"]
    for part, figure in ("lexical", theirs.lexical), ("structural", theirs.structural):
        claim = f"lexicon on COGS's {part} cases ({cogs.NOTES['lexicon']})"
        yield Number(CHAPTER, claim, theirs.citation, figure, lexicon, partial(count, part=part))


CLAIMS = [*_claims(), *_claims_on_cogs()]
