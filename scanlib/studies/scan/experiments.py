"""The paper's experiments, as lists of runs."""

from collections.abc import Iterable

from scanlib.machinery.runs import Model, Run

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


def condition(split: str, model: Model) -> list[Run]:
    """The five runs behind one number."""
    return [Run(split, model, seed=seed) for seed in SEEDS]


def both_models(*splits: str) -> list[Run]:
    """On each split, the runs of the overall best model and of that split's top model."""
    pairs = [(split, model) for split in splits for model in ("overall-best", TOP_MODEL[split])]
    return [run for split, model in pairs for run in condition(split, model)]


def across(splits: Iterable[str], model: Model) -> list[Run]:
    return [run for split in splits for run in condition(split, model)]


def composed_split(commands: int) -> str:
    return f"addprim_complex_jump_num{commands}" if commands else "addprim_jump"


TORCH_CHECK = Run(composed_split(32), "top-jump", engine="torch")

EXPERIMENTS = {
    "exp1_simple": [
        *both_models("random_p80"),
        *across((f"random_p{percent}" for percent in COVERAGE), "overall-best"),
    ],
    "exp2_addjump": both_models("addprim_jump", "addprim_turn_left"),
    "exp3_length": both_models("length"),
    "exp4_composed_jump": [*across(map(composed_split, (0, *COMPOSED)), "top-jump"), TORCH_CHECK],
    "exp5_representations": [
        *across(["addprim_jump", "random_p80"], "overall-best"),
        *across(map(composed_split, (0, 4, 32)), "top-jump"),
    ],
}

# The conditions whose median run is published with its weights.
WITH_WEIGHTS = [
    ("random_p80", "overall-best"),
    ("length", "overall-best"),
    ("addprim_jump", "overall-best"),
    *((composed_split(commands), "top-jump") for commands in (0, 4, 32)),
]
