"""For each of the paper's claims that differs or fails here: what our experiments say of why.

An account is shown only while its guesses have the verdicts that stand beside them.
"""

from scanlib.claims import Cause, Conclusion, Number
from scanlib.machinery.runs import Run
from scanlib.studies.scan import guesses
from scanlib.studies.scan.experiments import (
    COMPOSED,
    composed_split,
    official_draws,
    other_readings,
)
from scanlib.studies.scan.guesses import Gap


def _suspects(
    gap: Gap, luck: str, selection: str, *readings: str
) -> list[tuple[Number | Conclusion, str]]:
    tested = zip(gap.readings(runs_came_first="not run" not in readings), readings, strict=False)
    return [(gap.luck(), luck), (gap.selection(), selection), *tested]


CAUSES = [
    Cause(
        ['Add "jump", top-jump'],
        "We do not know why `top-jump` gets less of add-jump right than the paper's did. It is not "
        "the luck of our seeds, and it is not the paper's choice of the best of 180 networks, as far "
        "as 25 runs can show: no five of ours reach its figure. The choices that the paper leaves "
        "open have not been tried on this split.",
        _suspects(guesses.TOP_JUMP, "fails", "fails", *["not run"] * 4),
    ),
    Cause(
        ['Add "turn left", top-turn-left: training accuracy'],
        "The training accuracy of `top-turn-left` misses the paper's bound by less than chance "
        "allows. Our mean lies just under it, and five of our runs often average more.",
        [(guesses.FIT_ON_TURN_LEFT.luck(), "holds")],
    ),
    Cause(
        ["top-length with the length oracle, 48 actions"],
        "The paper chose `top-length` for its test score, and that can explain its higher score with "
        "the oracle at 48 actions. Five of our runs, drawn at random, hardly ever reach its figure. "
        "The five with the best test score, out of 180 such draws, sometimes do. Three of the four "
        "open choices are ruled out, and going on past EOS is not.",
        _suspects(
            guesses.ORACLE_AT_48, "fails", "holds", "fails", "inconclusive", "fails", "fails"
        ),
    ),
    Cause(
        ["top-length: search errors in a run"],
        "The search errors of `top-length` vary greatly from run to run, and one run of ours has "
        "most of them. Five of our runs sometimes average under one, as the paper's did, and more "
        "often when they are chosen for their test score, as its were. Five seeds of each open "
        "choice are too few to say whether it matters.",
        _suspects(guesses.SEARCH_ERRORS, "holds", "holds", *["inconclusive"] * 4),
    ),
]

# What the guesses that are marked "not run" need, and more seeds for the least settled claims.
STILL_TO_RUN = [
    *(run for commands in COMPOSED for run in official_draws(commands)),
    *(Run(composed_split(n), "top-jump", seed=seed) for n in (1, 2, 4, 8) for seed in range(20)),
    *(Run("addprim_turn_left", "overall-best", seed=seed) for seed in range(10)),
    *(
        run
        for gap in (guesses.FOUR_COMPOSED, guesses.TOP_JUMP)
        for runs in other_readings(gap.runs).values()
        for run in runs
    ),
]
