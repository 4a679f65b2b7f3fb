"""The runs of each lever, and our predictions, which were written before any of them was made."""

import hashlib
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from scanbook.claims import Conclusion, Finding, accuracies, all_of, beats, exceeds, side
from scanbook.statistics import mean_interval
from scanbook.studies.leaderboard import experiments as leaderboard
from scanbook.studies.levers import data
from scanbook.studies.levers.analysis import Lever, actions_right, parses_right, symbols_right
from scanbook.studies.levers.runs import parsing
from scanbook.studies.meta import experiments as meta
from scanlib.runs.run import Data, Run
from scanlib.runs.store import Result
from scanlib.runs.sweep import run_for
from scanlib.settings import Protocol
from scanlib.splits import Split

CHAPTER, PREDICTION = "exp16_levers", "Our prediction"
SEEDS = range(10)
STRETCH = 4000  # trials that are sorted into blocks: about one for each training line

Results = Sequence[Result]


def _runs(name: str, make: Callable[[int], data.Parts], **protocol: Any) -> list[Run]:
    of_the_name = hashlib.sha256(name.encode()).hexdigest()
    split = Data(name, lambda seed: Split(name, *make(seed)), of_the_name, derived=True)
    return [run_for(split, "top-jump", seed=n, protocol=Protocol(**protocol)) for n in SEEDS]


ALIGNED, MISALIGNED = (
    _runs(f"{x}_cells", partial(data.table, x)) for x in ("aligned", "misaligned")
)
BLOCKED = _runs("aligned_cells", partial(data.table, "aligned"), sort_trials=STRETCH)
IRREGULAR = {n: _runs(f"irregular_p{n}", partial(data.irregular, n)) for n in (0, 10, 25, 50, 75)}
WITH_PARSE, WITH_BLANKS = (
    _runs(f"addprim_jump+{x}", partial(data.longer_targets, x)) for x in ("parse", "blanks")
)
# 17, 167 and 1,673 labels are 0.1%, 1% and 10% of the training commands.
PARSERS = {n: [parsing(n, seed=seed) for seed in SEEDS] for n in (0, 2, 17, 167, 1673)}

_ALL: list[Sequence[Any]] = [ALIGNED, MISALIGNED, BLOCKED, *IRREGULAR.values()]
RUNS = [run for runs in (*_ALL, WITH_PARSE, WITH_BLANKS, *PARSERS.values()) for run in runs]


def _on_add_jump(name: str, told: str, method: str, control: str = "Plain") -> Lever:
    pulled, left = (meta.METHODS[x][meta.JUMP] for x in (method, control))
    return Lever(name, "add-jump", told, pulled, left)


def _wiring(method: str, told: str) -> Lever:
    """A network of the leaderboard."""
    runs = leaderboard.CELLS[method, meta.JUMP]
    name = f"{method}, reduced" if leaderboard.CONTENDERS[method].reduced else method
    return Lever(name, "add-jump", told, runs, meta.METHODS["Plain"][meta.JUMP])


LEVERS = {
    "Other training for top-jump": [
        Lever("Aligned cells", "new cells", "how single parts change", ALIGNED, MISALIGNED),
        Lever("Blocks", "new cells", "which lines are alike", BLOCKED, ALIGNED),
        Lever("Regularity", "new clauses", "no exceptions", IRREGULAR[0], IRREGULAR[75]),
        Lever("The parse", "add-jump", "every parse", WITH_PARSE, WITH_BLANKS, actions_right),
        _on_add_jump("Swapped words", "the verbs and their actions", "Swapped words"),
        _on_add_jump("GECA", "how to guess alike words", "GECA"),
    ],
    "Other training for other networks": [
        _on_add_jump(
            "Episodes, compact",
            "the verbs and their actions",
            "Meta seq2seq, own training set",
            "Meta seq2seq's network, no episodes",
        ),
        Lever("Labels", "new parses", "1% of the parses", PARSERS[167], PARSERS[0], symbols_right),
    ],
    "Other wiring, against top-jump": [
        _wiring("cnn", "settings chosen on this test"),
        _wiring("syntactic-attention", "that meaning ignores order"),
        _wiring("lexicon", "that words keep their actions"),
    ],
}
_BESIDE = [run for group in LEVERS.values() for x in group for run in (*x.pulled, *x.control)]
EXPERIMENTS = {CHAPTER: [*dict.fromkeys([*RUNS, *_BESIDE])]}


def _gains_little(lever: Results, control: Results, values: Any = accuracies) -> Finding:
    """Whether the lever adds under 5 points."""
    pulled, left = values(lever), values(control)
    return exceeds(left, pulled, by=-5), [fmean(pulled), fmean(left)]


def _above(bound: float, values: Sequence[float]) -> bool | None:
    return side(*mean_interval(values), bound)


def _under(bound: float, values: Sequence[float]) -> bool | None:
    return _above(-bound, [-x for x in values])


def _low(bound: float, values: Callable[[Results], list[float]], results: Results) -> Finding:
    return _under(bound, values(results)), [fmean(values(results))]


def _right_for_the_wrong_reason(results: Results) -> Finding:
    actions, parses = accuracies(results), symbols_right(results)
    return all_of(_above(95, actions), _under(60, parses)), [fmean(actions), fmean(parses)]


def _cured(results: Results) -> Finding:
    parses = symbols_right(results)
    return _above(95, parses), [fmean(parses)]


def _prediction(claim: str, test: Callable[..., Finding], *conditions: Sequence[Any]) -> Conclusion:
    wording = "{} against {}" if len(conditions) == 2 else ""
    return Conclusion(CHAPTER, claim, PREDICTION, conditions, test, wording=wording)


CLAIMS = [
    _prediction(
        "Aligned cells add under 5 points to misaligned ones", _gains_little, ALIGNED, MISALIGNED
    ),
    _prediction(
        "Aligned cells are no cure: they give under 50%", partial(_low, 50, accuracies), ALIGNED
    ),
    _prediction(
        "Blocks add under 5 points to the same trials shuffled", _gains_little, BLOCKED, ALIGNED
    ),
    *(
        _prediction(
            f"Making {n}% of the trained clauses irregular costs over 10 points on the test",
            beats,
            IRREGULAR[0],
            IRREGULAR[n],
        )
        for n in (25, 75)
    ),
    _prediction(
        "On add-jump, giving the parse adds under 5 points to the actions, against giving blanks",
        partial(_gains_little, values=actions_right),
        WITH_PARSE,
        WITH_BLANKS,
    ),
    _prediction(
        "On add-jump, the parse itself is right under 10% of the time",
        partial(_low, 10, parses_right),
        WITH_PARSE,
    ),
    _prediction(
        "With no labels, a parser gets over 95% of the actions and under 60% of the parses",
        _right_for_the_wrong_reason,
        PARSERS[0],
    ),
    _prediction("Labels on 1% of the commands give over 95% of the parses", _cured, PARSERS[167]),
]
