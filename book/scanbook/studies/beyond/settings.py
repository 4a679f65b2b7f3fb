"""Each method's settings for GeoQuery, and the runs on held-out training lines that chose them."""

from scanbook.claims import count
from scanbook.studies.leaderboard.analysis import FITTED
from scanbook.study import changed_method
from scanlib.runs.run import Data, Run
from scanlib.runs.store import Store
from scanlib.splits import Split, load_split, set_aside

ON_SCAN = {  # how long each network trains there
    "cnn": ("trials", 100_000),
    "transformer": ("updates", 3000),
    "relative-transformer": ("updates", 3000),
    "syntactic-attention": ("updates", 4000),
    "lexicon": ("updates", 3000),
}
SIXTHS = (1, 2, 4)  # of a network's training on SCAN, which has thirty times as many lines
CHOSEN = dict(zip(ON_SCAN, (4, 4, 2, 4, 2), strict=True))  # as `choice` has them


def _held_out(seed: int) -> Split:
    return Split("geoquery_held_out", *set_aside(load_split("geoquery_standard").train, 0.25, seed))


HELD_OUT = Data("geoquery_held_out", _held_out, base="geoquery_standard", derived=True)


def _length(name: str, sixths: int) -> tuple[str, int]:
    unit, usual = ON_SCAN[name]
    return unit, usual * sixths // 6


def shorter(data: str | Data, name: str, sixths: int, seed: int = 0) -> Run:
    """A network with its settings for SCAN, but for the length of its training."""
    unit, length = _length(name, sixths)
    return changed_method(data, name, seed, **{unit: length})


def in_words(name: str, sixths: int) -> str:
    unit, length = _length(name, sixths)
    return f"{length:,} {unit}"


TRIED = {name: {n: shorter(HELD_OUT, name, n) for n in SIXTHS} for name in ON_SCAN}


def choice(store: Store, name: str) -> int:
    """The shortest training that fits, and is within 3 points of the best on the held-out lines."""
    found = dict(zip(SIXTHS, store.results(TRIED[name].values()), strict=True))
    best = max(float(count(x)) for x in found.values())
    fitting = (n for n, x in found.items() if float(count(x, "train")) >= FITTED)
    return next((n for n in fitting if float(count(found[n])) >= best - 3), max(SIXTHS))
