"""The runs of T5-Small. Their rate and length were chosen by how well short runs fit training."""

from scanbook.studies.beyond.experiments import SPLITS as GEOQUERY
from scanbook.study import changed_method
from scanlib.grammar import DIRECTIONS, VERBS
from scanlib.runs.run import Run

OWN_WORDS = {action: word for word, action in (VERBS | DIRECTIONS).items()}
COLOURS = ["red", "green", "blue", "yellow", "black", "white"]  # each is one piece to T5
SEEDS = range(3)


def unrelated(seed: int) -> dict[str, str]:
    """Each seed gives the actions other colours."""
    return {x: COLOURS[(n + seed) % len(COLOURS)] for n, x in enumerate(sorted(OWN_WORDS))}


def _t5(split: str, seed: int = 0, **changed: object) -> Run:
    return changed_method(split, "t5", seed, drop_unused_outputs=True, **changed)


ON_ADD_JUMP = {
    "unrelated words": [_t5("addprim_jump", n, spelling=unrelated(n)) for n in SEEDS],
    "own words": [_t5("addprim_jump", n, spelling=OWN_WORDS) for n in SEEDS],
    "own words, not pretrained": [
        _t5("addprim_jump", n, spelling=OWN_WORDS, pretrained=False, updates=1600) for n in SEEDS
    ],
    "SCAN's names": [_t5("addprim_jump")],
}
ON_SCAN = [
    _t5(split, spelling=unrelated(0))
    for split in ("simple", "length", "template_around_right", "mcd1")
]
ON_GEOQUERY = [_t5(split, updates=600, dropout=True) for split in GEOQUERY]
