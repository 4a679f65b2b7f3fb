"""Test accuracies that later papers report, in percent, each with where it was read.

Their protocols differ, and several were tuned on the test set, so small gaps mean nothing.
"""

import math
from typing import NamedTuple

from scanbook.studies.entry import Figure

SHAW, SPANSUB = "as quoted by Shaw et al. (2021)", "as quoted by Li, Wei & Lian (2023)"
CHOSEN = "chosen on this test set"
PRETRAINED, CLASSES = "pretrained on other text", "given the classes of words"


def _means(model: str, citation: str, note: str = "", **means: float) -> list[Figure]:
    return [Figure(split, model, mean, None, None, citation, note) for split, mean in means.items()]


def _with_spread(
    model: str, citation: str, runs: int, note: str = "", **values: tuple[float, float]
) -> list[Figure]:
    """From each split's mean and standard deviation."""
    return [
        Figure(split, model, mean, deviation / math.sqrt(runs), runs, citation, note)
        for split, (mean, deviation) in values.items()
    ]


def _on_geoquery(model: str, note: str, *means: float) -> list[Figure]:
    splits = (f"geoquery_{x}" for x in ("standard", "template", "length", "tmcd"))
    return _means(model, "Shaw et al. (2021)", note, **dict(zip(splits, means, strict=True)))


class OnCOGS(NamedTuple):
    """The two kinds of case are means that we took of the authors' figures for each case."""

    citation: str
    mean: float
    lexical: float
    structural: float

    def figure(self, model: str) -> Figure:
        note = f"lexical {self.lexical}%, structural {self.structural}%"
        return Figure("cogs", model, self.mean, None, None, self.citation, note)


_NOTEBOOK = "Akyürek & Andreas (2021), from their analysis notebook"
_LOGS = "Wu, Manning & Potts (2023), from their logs"
ON_COGS = {
    "LSTM": OnCOGS(_NOTEBOOK, 51.0, 59.2, 1.4),
    "Transformer": OnCOGS(_LOGS, 81.4, 94.5, 2.9),
    "Lexicon, simple rule": OnCOGS(_NOTEBOOK, 82.1, 95.7, 0.4),
}

FIGURES = [
    *(scores.figure(model) for model, scores in ON_COGS.items()),
    *_means(
        "overall-best",
        "Loula, Baroni & Lake (2018), as quoted by Dessì & Baroni (2019)",
        template_around_right=2.5,
    ),
    *_means(
        "LSTM with attention",
        "Li, Wei & Lian (2023)",
        addprim_jump=1.3,
        template_around_right=10.2,
        mcd1=8.9,
        mcd2=11.9,
        mcd3=6.0,
    ),
    *_with_spread(
        "CNN, as chosen for around right",
        "Dessì & Baroni (2019)",
        5,
        CHOSEN,
        template_around_right=(56.7, 10.2),
    ),
    *_with_spread(
        "CNN, as chosen for add-jump", "Dessì & Baroni (2019)", 5, CHOSEN, addprim_jump=(69.2, 8.2)
    ),
    *_means(
        "CNN, as chosen for add-jump",
        "Dessì & Baroni (2019), from their result files",
        template_around_right=8.7,
    ),
    *_means(
        "Syntactic Attention",
        "Russin et al. (2019), from a third party's notes on Lake (2019)",
        addprim_jump=78.4,
    ),
    *_means(
        "Syntactic Attention", f"Russin et al. (2019), {SHAW}", addprim_turn_left=99.9, length=15.2
    ),
    *_means("CGPS", f"Li et al. (2019), {SHAW}", addprim_turn_left=99.7, length=20.3),
    *_means(
        "CGPS",
        f"Li et al. (2019) and later reruns, {SPANSUB}",
        addprim_jump=98.8,
        template_around_right=83.2,
        mcd1=1.2,
        mcd2=1.7,
        mcd3=0.6,
    ),
    *_with_spread(
        "Lexicon, simple rule",
        _NOTEBOOK,
        10,
        addprim_jump=(91.7, 17.1),
        template_around_right=(94.9, 1.3),
    ),
    *_means(
        "Lexicon, simple rule", "A rerun by Li, Wei & Lian (2023)", mcd1=12.5, mcd2=19.3, mcd3=11.6
    ),
    *_with_spread(
        "GECA",
        "Andreas (2020), from its run logs",
        10,
        addprim_jump=(86.7, 5.5),
        template_around_right=(82.1, 11.2),
    ),
    *_means("Meta seq2seq", "Lake (2019), from its poster", CLASSES, addprim_jump=99.95),
    *_means(
        "Meta seq2seq",
        "Lake (2019), from a third party's notes",
        CLASSES,
        template_around_right=99.96,
        length=16.64,
    ),
    *_means(
        "LANE", f"Liu et al. (2020), {SHAW}", "given a curriculum", addprim_jump=100, length=100
    ),
    *_means("NQG", "Shaw et al. (2021)", addprim_jump=100, addprim_turn_left=100, length=100),
    *_means(
        "NQG",
        "Shaw et al. (2021)",
        "one figure for the three MCD splits",
        mcd1=100,
        mcd2=100,
        mcd3=100,
    ),
    *_means(
        "T5-Base",
        f"Furrer et al. (2020), {SHAW}",
        PRETRAINED,
        addprim_jump=99.5,
        addprim_turn_left=62.0,
        length=14.4,
    ),
    *_means(
        "T5-11B",
        f"Furrer et al. (2020), {SPANSUB}",
        PRETRAINED,
        addprim_jump=98.3,
        template_around_right=49.2,
        mcd1=7.9,
        mcd2=2.4,
        mcd3=16.2,
    ),
    *_on_geoquery("Syntactic Attention", "", 77.5, 70.6, 23.6, 0.0),
    *_on_geoquery("CGPS", "", 62.1, 32.8, 9.3, 32.3),
    *_on_geoquery("NQG", "", 76.8, 61.9, 37.4, 41.1),
    *_on_geoquery("T5-Base", PRETRAINED, 92.9, 87.0, 39.1, 54.3),
    *_on_geoquery("NQG-T5-Base", PRETRAINED, 92.9, 88.8, 52.2, 56.6),
]
