"""The paper's experiments, as lists of runs."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from scanbook.studies.scan.last_states import last_states
from scanlib import splits
from scanlib.runs.networks import Model
from scanlib.runs.run import Run
from scanlib.runs.sweep import run_for
from scanlib.settings import Protocol

PRIMITIVES = splits.PRIMITIVES  # each has a split that adds it
SEEDS = range(5)
COVERAGE = (1, 2, 4, 8, 16, 32, 64)  # percent of all commands: the paper's Figure 3
COMPOSED = (1, 2, 4, 8, 16, 32)  # composed "jump" commands in training: its Figure 5

# The paper's four splits, and the architecture that scored best on each.
TOP_MODEL = {
    "random_p80": "top-random",
    "length": "top-length",
    "addprim_turn_left": "top-turn-left",
    "addprim_jump": "top-jump",
}


def composed_split(commands: int) -> str:
    return f"addprim_complex_jump_num{commands}" if commands else "addprim_jump"


# The conditions whose runs vary too widely for the paper's five seeds to settle anything.
MORE_SEEDS = {(split, model): 25 for split, model in TOP_MODEL.items() if split != "random_p80"}
MORE_SEEDS |= {(composed_split(n), "top-jump"): 20 for n in (1, 2, 4, 8)}
MORE_SEEDS["addprim_turn_left", "overall-best"] = 10
# These two are winners of the search, which run again from seeds 1 to 5. Every seed counts.
MORE_SEEDS |= {("random_p80", model): 6 for model in ("overall-best", "top-random")}


def condition(split: str, model: Model) -> list[Run]:
    """All the runs behind one number."""
    seeds = MORE_SEEDS.get((split, str(model)), len(SEEDS))
    return [run_for(split, model, seed=seed) for seed in range(seeds)]


def both_models(*names: str) -> list[Run]:
    """On each split, the runs of the overall best model and of that split's top model."""
    pairs = [(split, model) for split in names for model in ("overall-best", TOP_MODEL[split])]
    return [run for split, model in pairs for run in condition(split, model)]


def across(names: Iterable[str], model: Model) -> list[Run]:
    return [run for split in names for run in condition(split, model)]


def official_draws(commands: int) -> list[Run]:
    """One run on each of the paper's own five draws of so many composed commands."""
    return [run_for(f"{composed_split(commands)}_rep{n + 1}", "top-jump", seed=n) for n in SEEDS]


def other_readings(runs: list[Any]) -> dict[str, list[Run]]:
    """The first five runs again, under each other reading of what the paper leaves open."""
    model = runs[0].model
    changes: dict[str, dict[str, Any]] = {
        "mean loss": {"protocol": Protocol(loss="mean")},
        "going on past EOS": {"protocol": Protocol(stop_at_eos=False)},
        "ReLU on the input": {"model": replace(model, relu_input=True)},
        "top dropout": {"model": replace(model, top_dropout=True)},
    }
    return {name: [replace(run, **x) for run in runs[: len(SEEDS)]] for name, x in changes.items()}


FOUR_OTHERWISE = other_readings(official_draws(4))
STATES_ON_JUMP = [last_states(run) for run in condition("addprim_jump", "overall-best")]
STATES_ON_RANDOM = [last_states(run) for run in condition("random_p80", "overall-best")[:3]]
TORCH_CHECK = run_for(composed_split(32), "top-jump", engine="torch")

EXPERIMENTS: dict[str, list[Any]] = {
    "exp1_simple": [
        *both_models("random_p80"),
        *across((f"random_p{percent}" for percent in COVERAGE), "overall-best"),
    ],
    "exp2_addjump": both_models("addprim_jump", "addprim_turn_left"),
    "exp3_length": both_models("length"),
    "exp4_composed_jump": [
        *across(map(composed_split, (0, *COMPOSED)), "top-jump"),
        *(run for commands in COMPOSED for run in official_draws(commands)),
        *(run for runs in FOUR_OTHERWISE.values() for run in runs),
        TORCH_CHECK,
    ],
    "exp5_representations": [
        *across(["addprim_jump", "random_p80"], "overall-best"),
        *across(map(composed_split, (0, 4, 32)), "top-jump"),
        *STATES_ON_JUMP,
        *STATES_ON_RANDOM,
    ],
}

# The conditions whose median run is published with its weights.
WITH_WEIGHTS = [
    *(condition(split, "overall-best") for split in ("random_p80", "length", "addprim_jump")),
    *(condition(composed_split(commands), "top-jump") for commands in (0, 4, 32)),
]
