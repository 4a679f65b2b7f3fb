"""The paper's architecture search. Is a top score the architecture's doing, or luck?"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import product
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from scanbook.claims import Conclusion, Finding, Number, count, side
from scanbook.statistics import PAPER_RUNS
from scanbook.studies.scan import paper
from scanbook.studies.scan.analysis import Results, accuracies
from scanbook.studies.scan.experiments import SEEDS, TOP_MODEL, condition, other_readings
from scanlib.runs.run import Run
from scanlib.runs.store import Store
from scanlib.runs.sweep import run_for
from scanlib.settings import GATES, Architecture

CHAPTER = "exp7_architectures"

FACTORS: dict[str, Sequence[Any]] = {
    "cell": [*GATES],
    "layers": (1, 2),
    "hidden": (25, 50, 100, 200, 400),
    "attention": (False, True),
    "dropout": (0, 0.1, 0.5),
}
ARCHITECTURES = [Architecture(*choices) for choices in product(*FACTORS.values())]
SEARCHED = [model for model in ARCHITECTURES if model.hidden <= 200]
HARD = ["length", "addprim_turn_left", "addprim_jump"]

FULL_SEARCH = [
    run_for(x, model, seed=n) for model in ARCHITECTURES for x in TOP_MODEL for n in SEEDS
]
SEARCH = [run_for(split, model) for model in SEARCHED for split in TOP_MODEL]
OVERALL_BEST = [run_for(split, "overall-best", seed=n) for split in TOP_MODEL for n in SEEDS]
MANY_SEEDS = [run for split in HARD for run in condition(split, TOP_MODEL[split])]

# The three best on each split in the published search, as `winners` picks them.
WINNERS = [
    run_for("random_p80", "top-random"),
    run_for("random_p80", Architecture("lstm", 2, 100, False, 0.1)),
    run_for("random_p80", "overall-best"),
    run_for("length", Architecture("gru", 2, 25, True, 0)),
    run_for("length", Architecture("gru", 1, 25, True, 0)),
    run_for("length", Architecture("lstm", 1, 25, True, 0.1)),
    run_for("addprim_turn_left", Architecture("gru", 1, 50, True, 0.1)),
    run_for("addprim_turn_left", Architecture("gru", 2, 50, False, 0.1)),
    run_for("addprim_turn_left", Architecture("gru", 1, 50, True, 0)),
    run_for("addprim_jump", Architecture("gru", 1, 100, True, 0.5)),
    run_for("addprim_jump", Architecture("lstm", 1, 50, True, 0)),
    run_for("addprim_jump", Architecture("srn", 2, 25, True, 0.1)),
]
WINNERS_AGAIN = [replace(run, seed=seed) for run in WINNERS for seed in range(1, 6)]

# Each run of a top model, and the open choice that it reads otherwise.
READING_OF = {
    run: reading
    for ours in (condition(split, TOP_MODEL[split]) for split in HARD)
    for reading, runs in ({"ours": ours} | other_readings(ours)).items()
    for run in runs
}
_RUNS = [*SEARCH, *OVERALL_BEST, *WINNERS_AGAIN, *MANY_SEEDS, *READING_OF]
EXPERIMENTS = {CHAPTER: [*dict.fromkeys(_RUNS)]}


def with_factors(results: Results) -> pd.DataFrame:
    """One row for each run, with a column for each choice in its architecture."""
    models: list[Any] = [run.model for run, _ in results]
    return accuracies(results).join(pd.DataFrame(map(asdict, models))[[*FACTORS]])


def with_readings(store: Store) -> pd.DataFrame:
    """One row for each run, with the open choice that it reads otherwise."""
    return accuracies(store.results(READING_OF)).assign(reading=[*READING_OF.values()])


def with_search_scores(store: Store) -> pd.DataFrame:
    """One row for each fresh run of a winner, with the score that won it its place."""
    searched = accuracies(store.results(WINNERS)).rename(columns={"test": "searched"})
    return accuracies(store.results(WINNERS_AGAIN)).merge(searched[["split", "model", "searched"]])


def winners(search: pd.DataFrame) -> pd.DataFrame:
    """The three best runs on each split. Ties go by the order of the search."""
    ranked = search.sort_values("test", ascending=False, kind="stable")
    return pd.concat(ranked[ranked.split == split].head(3) for split in TOP_MODEL)


def means_of_five(scores: Sequence[float], rivals: int = 1) -> NDArray[np.float64]:
    """What a paper might report: the best of so many means of five runs, 10,000 times over.

    Runs are drawn from these scores with replacement, and in the same way every time.
    """
    draws = np.random.RandomState(0).choice(scores, (10_000, rivals, PAPER_RUNS))
    return np.asarray(draws.mean(2).max(1))


def _attention_wins(results: Results) -> Finding:
    best = winners(with_factors(results)).groupby("split").head(1)
    return bool(best.attention.all()), [int(best.attention.sum())]


def overall(results: Results) -> pd.Series:
    """Each architecture's mean test accuracy over the four splits, best first."""
    return accuracies(results).groupby("model").test.mean().sort_values(ascending=False)


def overall_best_leads(search: Results, seeds: Results) -> Finding:
    """Whether `overall-best` is ahead of every rival by more than two seeds of it would differ.

    The paper gives no formula for "overall", so we take the mean over its four splits. Each rival
    has one seed, and is lent the spread of `overall-best`: margin = t₀.₉₇₅ · s · √2.
    """
    scores = overall(search)
    lead = scores["overall-best"] - scores.drop("overall-best").max()
    by_seed = accuracies(seeds).groupby("seed").test.mean()
    margin = float(special.stdtrit(len(by_seed) - 1, 0.975)) * by_seed.std() * 2**0.5
    place = int(scores.rank(ascending=False, method="min")["overall-best"])
    return side(lead - margin, lead + margin), [place, lead, margin]


def _cannot_learn(results: Results) -> Finding:
    best = [max(float(count(x, part)) for x in results) for part in ("test", "train")]
    return max(best) < paper.SRN_BEST_WITHOUT_ATTENTION, best


def _over(summary: Callable[[list[float]], float], results: Results) -> float:
    return summary([float(count(result)) for result in results])


def _of_the_search() -> Iterator[Number | Conclusion]:
    def srns(attention: bool) -> list[Run]:
        return [
            run_for("random_p80", x)
            for x in SEARCHED
            if (x.cell, x.attention) == ("srn", attention)
        ]

    source, scope = "Experiment 1", "up to 200 units only, one seed each"
    bound = paper.SRN_BEST_WITHOUT_ATTENTION
    claim = f"Random split: no SRN without attention reaches {bound}%, even in training ({scope})"
    yield Conclusion(CHAPTER, claim, source, [srns(False)], _cannot_learn)
    # Each architecture has one run, so these get no verdict.
    for name, summary in ("mean", fmean), ("worst", min), ("best", max):
        claim = f"Random split: SRNs with attention, the {name} over architectures ({scope})"
        reported, measure = paper.SRN_WITH_ATTENTION[name], partial(_over, summary)
        yield Number(CHAPTER, claim, source, reported, srns(True), measure, single=list)
    claim = f"On each of the three hard splits, the best architecture has attention ({scope})"
    hard = [run for run in SEARCH if run.split_name in HARD]
    yield Conclusion(
        CHAPTER, claim, "Experiments 2 and 3", [hard], _attention_wins, wording="on {} of 3"
    )
    yield Conclusion(
        CHAPTER,
        f"overall-best leads over the four splits, by more than its seeds differ ({scope})",
        "The architecture search",
        [SEARCH, OVERALL_BEST],
        overall_best_leads,
        wording="place {}; its lead is {} points, and the margin {}",
    )


CLAIMS = list(_of_the_search())
