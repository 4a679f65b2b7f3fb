"""Each method's settings for GeoQuery, and the runs on held-out training lines that chose them."""

from dataclasses import replace

from scanlib.methods import METHODS
from scanlib.methods.method import Method
from scanlib.runs.run import Data, Run
from scanlib.runs.sweep import run_for
from scanlib.splits import Split, load_split, set_aside

NETWORKS = ("cnn", "transformer", "relative-transformer", "syntactic-attention", "lexicon")
SIXTHS = (1, 2, 4)  # of a network's training on SCAN, which has thirty times as many lines


def _held_out(seed: int) -> Split:
    return Split("geoquery_held_out", *set_aside(load_split("geoquery_standard").train, 0.25, seed))


HELD_OUT = Data("geoquery_held_out", _held_out, base="geoquery_standard", derived=True)


def shorter(name: str, sixths: int) -> Method:
    """A network with its settings for SCAN, but for the length of its training."""
    method, length = METHODS[name], "trials" if name == "cnn" else "updates"
    return replace(method, **{length: method.get_params()[length] * sixths // 6})


TRIED: dict[tuple[str, int], Run] = {
    (name, sixths): run_for(HELD_OUT, shorter(name, sixths))
    for name in NETWORKS
    for sixths in SIXTHS
}
