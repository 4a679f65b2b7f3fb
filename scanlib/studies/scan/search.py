"""The paper's architecture search. Is a top score the architecture's doing, or luck?"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import combinations, product
from statistics import fmean
from typing import Any

import pandas as pd

from scanlib.claims import Conclusion, Finding, Number, count
from scanlib.runs import Run
from scanlib.settings import GATES, Architecture, Protocol
from scanlib.statistics import PAPER_RUNS
from scanlib.store import Store
from scanlib.studies.scan import paper
from scanlib.studies.scan.analysis import Results, accuracies
from scanlib.studies.scan.experiments import TOP_MODEL, across, condition

CHAPTER = "exp7_architectures"

FACTORS: dict[str, Sequence[Any]] = {
    "cell": [*GATES],
    "layers": (1, 2),
    "hidden": (25, 50, 100, 200, 400),
    "attention": (False, True),
    "dropout": (0, 0.1, 0.5),
}
ARCHITECTURES = [Architecture(*choices) for choices in product(*FACTORS.values())]
NARROW = [model for model in ARCHITECTURES if model.hidden <= 100]

FULL_SEARCH = [run for model in ARCHITECTURES for run in across(TOP_MODEL, model)]
SMALL_SEARCH = [Run(split, model) for model in NARROW for split in TOP_MODEL]
MANY_SEEDS = [Run(*top, seed=seed) for top in [*TOP_MODEL.items()][1:] for seed in range(25)]


def _changed(run: Any) -> dict[str, Run]:
    """The run, and the same with one other reading of what the paper leaves open."""
    return {
        "ours": run,
        "mean loss": replace(run, protocol=Protocol(loss="mean")),
        "going on past EOS": replace(run, protocol=Protocol(stop_at_eos=False)),
        "ReLU on the input": replace(run, model=replace(run.model, relu_input=True)),
        "top dropout": replace(run, model=replace(run.model, top_dropout=True)),
    }


READING_OF = {
    changed: reading
    for split in ("length", "addprim_turn_left")
    for run in condition(split, TOP_MODEL[split])
    for reading, changed in _changed(run).items()
}
EXPERIMENTS = {CHAPTER: [*dict.fromkeys([*SMALL_SEARCH, *MANY_SEEDS, *READING_OF])]}


def with_factors(results: Results) -> pd.DataFrame:
    """One row for each run, with a column for each choice in its architecture."""
    models: list[Any] = [run.model for run, _ in results]
    return accuracies(results).join(pd.DataFrame(map(asdict, models))[[*FACTORS]])


def with_readings(store: Store, *splits: str) -> pd.DataFrame:
    """One row for each run on these splits, with the open choice that it reads otherwise."""
    runs = [run for run in READING_OF if run.split in splits]
    return accuracies(store.results(runs)).assign(reading=[READING_OF[run] for run in runs])


def winners(search: pd.DataFrame) -> pd.DataFrame:
    """The three best runs on each split. Ties go by the order of the search."""
    ranked = search.sort_values("test", ascending=False, kind="stable")
    return pd.concat(ranked[ranked.split == split].head(3) for split in TOP_MODEL)


def share_reaching(scores: Sequence[float], target: float) -> float:
    """Of all ways to pick five of these runs, the percentage whose mean is at least the target."""
    return 100 * fmean(fmean(five) >= target for five in combinations(scores, PAPER_RUNS))


def _cannot_learn(results: Results) -> Finding:
    best = [max(float(count(x, part)) for x in results) for part in ("test", "train")]
    return max(best) < paper.SRN_BEST_WITHOUT_ATTENTION, best


def _claims() -> Iterator[Number | Conclusion]:
    def srns(attention: bool) -> list[Run]:
        return [Run("random_p80", x) for x in NARROW if (x.cell, x.attention) == ("srn", attention)]

    source, scope = "Experiment 1", "up to 100 units only, one seed each"
    bound = paper.SRN_BEST_WITHOUT_ATTENTION
    claim = f"No SRN without attention reaches {bound}%, on test or training commands ({scope})"
    yield Conclusion(CHAPTER, claim, source, [srns(False)], _cannot_learn)
    for name, pick in ("mean", None), ("worst", min), ("best", max):
        claim = f"SRNs with attention, the {name} over architectures ({scope})"
        single: Any = partial(pick, key=count) if pick else None
        reported = paper.SRN_WITH_ATTENTION[name]
        yield Number(CHAPTER, claim, source, reported, srns(True), count, single=single)


CLAIMS = list(_claims())
