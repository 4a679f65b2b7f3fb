"""The leaderboard's rows that are given pretraining, and what the chapter predicts of them."""

from typing import Any

from scanbook.claims import Conclusion, on_means
from scanbook.studies.beyond import experiments as beyond
from scanbook.studies.entry import Entry
from scanbook.studies.leaderboard import experiments as leaderboard
from scanbook.studies.leaderboard.analysis import cell
from scanbook.studies.pretrained.hybrid import hybrid
from scanbook.studies.pretrained.runs import ON_ADD_JUMP, ON_GEOQUERY, ON_SCAN
from scanbook.studies.rules.runs import RULE_LEARNERS
from scanlib.runs.store import Store

CHAPTER = "exp18_pretrained"
SMALL_T5 = leaderboard.ROWS["t5"].reduced

ON_THE_MAP = {("t5", "addprim_jump"): ON_ADD_JUMP["unrelated words"]}
ON_THE_MAP |= {("t5", run.split_name): [run] for run in ON_SCAN}
BOARD = ON_THE_MAP | {("t5", run.split_name): [run] for run in ON_GEOQUERY}
BOARD |= {
    (f"{first} + t5", run.split_name): [hybrid(run, first)]
    for first in RULE_LEARNERS
    for run in ON_GEOQUERY
}

# The chapter's two tables, with the rows of other studies that T5's stand beside.
ON_SPLITS = {
    (method, split): (leaderboard.CELLS | BOARD)[method, split]
    for method in ("transformer", "t5")
    for _, split in ON_THE_MAP
}
IN_ENGLISH = {
    (method, split): (beyond.CELLS | BOARD)[method, split]
    for method in ("transformer", "t5", "nqg", "nqg + t5", "rules", "rules + t5")
    for split in beyond.SPLITS
}
_GROUPS = [*ON_ADD_JUMP.values(), *ON_SPLITS.values(), *IN_ENGLISH.values()]
EXPERIMENTS = {CHAPTER: [*dict.fromkeys(run for runs in _GROUPS for run in runs)]}


def _given(method: str) -> str:
    return "pretraining" if method == "t5" else "pretraining, and the form of rules"


def _note_on(method: str, split: str) -> str:
    if method == "t5":
        return SMALL_T5 if split in beyond.SPLITS else leaderboard.ROWS[method].note
    first = method.removesuffix(" + t5")
    notes = [f"T5-Small answers where {first} abstains", beyond.note_on(first, split)]
    return "; ".join(filter(None, notes))


_VARIANTS = {
    "SCAN's names": f"given pretraining; {SMALL_T5}",
    "own words": f"given pretraining; {SMALL_T5}; it can copy its verb",
    "own words, not pretrained": f"{SMALL_T5}; it can copy its verb",
}
ENTRIES = [
    Entry(split, method, runs, f"given {_given(method)}; {_note_on(method, split)}")
    for (method, split), runs in BOARD.items()
]
ENTRIES += [
    Entry("addprim_jump", f"t5, {name}", ON_ADD_JUMP[name], note, is_variant=True)
    for name, note in _VARIANTS.items()
]


def cells(store: Store) -> list[dict[str, Any]]:
    return [
        cell(method, split, results, _note_on(method, split), given=_given(method))
        for (method, split), runs in BOARD.items()
        if (results := store.results(runs))
    ]


# Written after a pilot, and before these runs.
CLAIMS = [
    Conclusion(
        CHAPTER,
        "With unrelated words for actions, T5-Small loses over half of its score on add-jump",
        "Our own prediction",
        [ON_ADD_JUMP["own words"], ON_ADD_JUMP["unrelated words"]],
        on_means(lambda own, unrelated: unrelated < own / 2),
        pilot=True,
        wording="{} with the commands' own words, and {} with others",
    )
]
