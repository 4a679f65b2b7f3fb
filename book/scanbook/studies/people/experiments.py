"""Our learners on miniSCAN, and the published figures for people, against our own count."""

from collections.abc import Iterator
from functools import partial

from scanbook.claims import Conclusion, Finding, Number, count, on_means
from scanbook.studies.entry import Entry
from scanbook.studies.mlc.runs import compact
from scanbook.studies.people import counts
from scanbook.studies.people.likeness import likeness
from scanlib.methods import LISTED
from scanlib.runs.sweep import run_for

CHAPTER, SOURCE = "exp19_people", "Lake & Baroni (2023)"

_NAMES = "overall-best", "top-jump", "transformer", "lexicon", "nqg", "rules"
LEARNERS = {x: [run_for("miniscan", x, seed=seed) for seed in range(5)] for x in _NAMES}
MLC, PUBLISHED_MLC = compact(), 92.9
LIKENESS = likeness(MLC)
EXPERIMENTS = {CHAPTER: [*(run for runs in LEARNERS.values() for run in runs), MLC, LIKENESS]}
WITH_WEIGHTS = [[MLC]]
ENTRIES = [
    Entry("miniscan", name, runs, LISTED[name].caveat if name in LISTED else "")
    for name, runs in LEARNERS.items()
]


def _agrees(published: float, ours: float) -> Finding:
    return round(ours, 1) == published, [ours]


def _claims() -> Iterator[Conclusion]:
    """These are counts of the authors' own files, so they must agree to the last digit."""
    found = counts.stored()
    figures = [("People get {}% of miniSCAN's queries right", 80.7, counts.mean_of_queries(found))]
    for kind, published in ("one-to-one", 24.4), ("iconic", 23.3):
        some, every = counts.errors(found, kind)
        figures.append((f"{{}}% of their errors are {kind}", published, 100 * some / every))
    for bias, published in zip(counts.GUESSES, (18, 23, 27), strict=True):
        text = f"With no examples, {{}} of 29 people keep to {bias}"
        figures.append((text, published, found["guesses"][bias]))
    for text, published, ours in figures:
        yield Conclusion(
            CHAPTER, text.format(published), SOURCE, [], partial(_agrees, published, ours)
        )


CLAIMS: list[Number | Conclusion] = [
    *_claims(),
    Number(CHAPTER, "MLC on miniSCAN (ours is compact)", SOURCE, PUBLISHED_MLC, [MLC], count),
    Conclusion(
        CHAPTER,
        "A compact MLC gets people's 80% on miniSCAN",
        "Our own aim",
        [[MLC]],
        on_means(lambda score: score >= 80),
        pilot=True,
    ),
]
