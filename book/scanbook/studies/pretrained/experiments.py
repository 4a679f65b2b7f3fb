"""The leaderboard's rows that are given pretraining, and what the chapter predicts of them."""

from typing import Any

from scanbook.claims import Conclusion, on_means
from scanbook.studies.beyond import experiments as beyond
from scanbook.studies.entry import Entry
from scanbook.studies.leaderboard.analysis import cell
from scanbook.studies.pretrained.hybrid import hybrid
from scanbook.studies.pretrained.runs import ON_ADD_JUMP, ON_GEOQUERY, ON_SCAN
from scanbook.studies.rules.runs import RULE_LEARNERS
from scanlib.runs.store import Store

CHAPTER = "exp18_pretrained"

BOARD = {("t5", "addprim_jump"): ON_ADD_JUMP["unrelated words"]}
BOARD |= {("t5", run.split_name): [run] for run in ON_SCAN + ON_GEOQUERY}
BOARD |= {
    (f"{first} + t5", run.split_name): [hybrid(run, first)]
    for first in RULE_LEARNERS
    for run in ON_GEOQUERY
}
RUNS = [run for runs in [*ON_ADD_JUMP.values(), *BOARD.values()] for run in runs]

# The chapter has those of the runs that are finished.
SPELLINGS = {f"add-jump, {x}": ON_ADD_JUMP[x][:1] for x in ("own words", "unrelated words")}
CONDITIONS = SPELLINGS | {"random split, unrelated words": BOARD["t5", "simple"]}
SPLITS = ["geoquery_standard"]
IN_ENGLISH = {
    (method, split): (beyond.CELLS | BOARD)[method, split]
    for method in ("transformer", "nqg", "rules", "t5", "nqg + t5", "rules + t5")
    for split in SPLITS
}
EXPERIMENTS = {
    CHAPTER: [run for runs in [*CONDITIONS.values(), *IN_ENGLISH.values()] for run in runs]
}


def _given(method: str) -> str:
    return "pretraining" if method == "t5" else "pretraining, and the form of rules"


def _note_on(method: str, split: str) -> str:
    note = "T5-Small, which writes only pieces of its training answers"
    if method != "t5":
        first = method.removesuffix(" + t5")
        return "; ".join(
            filter(None, [f"t5 answers where {first} abstains", beyond.note_on(first, split)])
        )
    return note if split.startswith("geoquery") else f"{note}; actions spelled as unrelated words"


ENTRIES = [
    Entry(split, method, runs, f"given {_given(method)}; {_note_on(method, split)}")
    for (method, split), runs in BOARD.items()
]
ENTRIES += [
    Entry("addprim_jump", f"t5, {name}", ON_ADD_JUMP[name], f"{note}; it can copy its verb", True)
    for name, note in [
        ("SCAN's names", "given pretraining; T5-Small"),
        ("own words", "given pretraining; T5-Small"),
        ("own words, not pretrained", "T5-Small"),
    ]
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
        "With unrelated words for actions, T5-Small loses over half of its score on add-jump "
        "(one run each)",
        "Our own prediction",
        [*SPELLINGS.values()],
        on_means(lambda own, unrelated: unrelated < own / 2),
        pilot=True,
        wording="{} with the commands' own words, and {} with others",
    )
]
