"""The leaderboard's rows, the runs of each cell, and the published figures that we can score."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from scanbook.claims import Number, count
from scanbook.studies.entry import Entry, Figure
from scanbook.studies.meta import experiments as meta
from scanbook.studies.rules.runs import RULE_LEARNERS
from scanbook.studies.scan import entries, literature
from scanbook.studies.scan import experiments as scan
from scanlib.methods import LISTED, METHODS
from scanlib.runs.sweep import run_for

CHAPTER = "exp14_leaderboard"

SPLITS = {
    "addprim_jump": "add-jump",
    "template_around_right": "around right",
    "length": "length",
    "length_cutoff26": "cutoff 26",
    "mcd1": "MCD1",
    "mcd2": "MCD2",
    "mcd3": "MCD3",
}
TEMPLATES = {
    "template_jump_around_right": "jump around right",
    "template_right": "right",
    "template_opposite_right": "opposite right",
    "template_around_right": "around right",
}


class Contender(NamedTuple):
    """Every mark and note about a row, in the map and in the text, comes from here."""

    label: str
    given: str = "nothing"  # beyond the split's training pairs
    published_as: str = ""
    reduced: str = ""  # how ours falls short of the published one
    shaped: str = ""  # what our own test scores had a say in
    chosen: str = ""  # what its authors chose by theirs

    @property
    def tuned(self) -> str:
        return self.shaped or self.chosen

    @property
    def note(self) -> str:
        return "; ".join(filter(None, [self.reduced, self.tuned]))


def _method(name: str, *about: str, chosen: str = "") -> dict[str, Contender]:
    marks = {"reduced": LISTED[name].reduced, "shaped": LISTED[name].shaped, "chosen": chosen}
    return {name: Contender(*about)._replace(**marks)}


_SEARCH = "the paper seems to have chosen it by test scores"
OF_THE_PAPER = {
    name: Contender(f"the paper's best {where}", published_as=name, chosen=_SEARCH)
    for name, where in [("overall-best", "overall"), ("top-jump", "on add-jump")]
}
CONTENDERS: dict[str, Contender] = {
    **OF_THE_PAPER,
    **_method(
        "cnn",
        "convolutions",
        "nothing",
        "CNN, as chosen for add-jump",
        chosen="its authors chose its settings by add-jump's test",
    ),
    **_method("transformer", "knows positions"),
    **_method("relative-transformer", "knows distances"),
    **_method("syntactic-attention", "meaning apart from place", "nothing", "Syntactic Attention"),
    **_method("lexicon", "has a table of words", "a rule for word pairs", "Lexicon, simple rule"),
    "geca": Contender(
        "makes more examples",
        "a rule for new pairs",
        "GECA",
        "a smaller network, top-jump; it finds no new pair on length",
    ),
    "meta-seq2seq": Contender(
        "told the verbs; sees all SCAN",
        "word classes, and except on length all of SCAN's commands",
        "Meta seq2seq",
        "smaller",
        "its learning rate was raised after a weak run on around right",
    ),
    **_method("nqg", "finds rules", "the form of rules", "NQG"),
    **_method("rules", "finds rules (ours)", "the form of rules"),
}
# The map also shows a row of the study of pretrained models.
ROWS = CONTENDERS | {
    "t5": Contender(
        "small; pretrained on English",
        "pretraining",
        reduced="T5-Small, which writes only pieces of its training answers",
        shaped="after a pilot's test scores, its actions are spelled as unrelated words",
    )
}


def _cell(method: str, split: str) -> Sequence[Any]:
    """Five seeds where a run takes under three minutes, and else three."""
    if method in METHODS:
        seeds = 5 if method in RULE_LEARNERS else 1 if split == "simple" else 3
        return [run_for(split, method, seed=n) for n in range(seeds)]
    if method == "meta-seq2seq":  # which has only three cells
        own, every = (
            meta.METHODS[f"Meta seq2seq, {x}"] for x in ("own training set", "all of SCAN")
        )
        return (own | every).get(split, [])
    if split == "simple":
        return []
    if method == "geca":  # which finds no new pair on a split by length
        return _cell("top-jump", split) if split.startswith("length") else meta.with_geca(split)
    if method == "overall-best" and split not in ("addprim_jump", "length"):
        return scan.condition(split, method)[:3]
    return scan.condition(split, method)


CELLS = {
    (method, split): _cell(method, split) for method in CONTENDERS for split in [*SPLITS, "simple"]
}
CELLS |= {("overall-best", split): _cell("overall-best", split) for split in TEMPLATES}
EXPERIMENTS = {CHAPTER: [*dict.fromkeys(run for runs in CELLS.values() for run in runs)]}


def _entry(method: str, split: str) -> Entry:
    given, note = CONTENDERS[method].given, CONTENDERS[method].note
    told = "" if method in METHODS or given == "nothing" else f"given {given}"
    return Entry(split, method, CELLS[method, split], "; ".join(filter(None, [told, note])))


ENTRIES = [_entry(method, split) for method, split in CELLS]


def published(method: str, split: str) -> Figure | None:
    name = CONTENDERS.get(method, Contender("")).published_as
    figures = (*entries.FIGURES, *literature.FIGURES)
    return next((x for x in figures if (x.model, x.split) == (name, split)), None)


def _claims() -> Iterator[Number]:
    for (method, split), runs in CELLS.items():
        if method in METHODS and (figure := published(method, split)):
            note, pilot = CONTENDERS[method].note, bool(CONTENDERS[method].shaped)
            claim = f"{method} on {SPLITS[split]}" + (f" ({note})" if note else "")
            sem = figure.sem and round(figure.sem, 1)
            yield Number(
                CHAPTER, claim, figure.citation, figure.mean, runs, count, sem, pilot=pilot
            )


CLAIMS = list(_claims())
