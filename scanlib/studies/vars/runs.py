"""One network of either VARS simulation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from scanlib.errors import at_least, check_choice
from scanlib.machinery.brief_runs import estimate_by_starting, execute_briefly, read_outputs
from scanlib.scoring import tally
from scanlib.storage.records import Draft, OnProgress, Record, describe
from scanlib.storage.store import Result
from scanlib.studies.vars import odd_one_out, recall

# Each simulation's conditions. The first three are the authors'.
CONDITIONS = {
    1: ("baseline", "symbols only", "full VARS", "slot input only", "fixed slots", "hidden state"),
    2: ("baseline", "objects only", "full VARS"),
}


@dataclass(frozen=True)
class Vars:
    kind: ClassVar[str] = "vars"
    revision: ClassVar[int] = 1

    condition: str
    simulation: int = 1
    seed: int = 0  # in Simulation 1, seed mod 3 is the held-out role
    updates: int | None = None  # by default, the simulation's budget

    def __post_init__(self) -> None:
        check_choice("simulation", self.simulation, CONDITIONS)
        check_choice("condition", self.condition, CONDITIONS[self.simulation])
        at_least(self, seed=0)
        if self.updates is not None:
            at_least(self, updates=1)

    def __str__(self) -> str:
        words = [f"vars {self.simulation}", self.condition, f"seed {self.seed}"]
        return ", ".join(words + [f"{self.budget:,} updates"] * (self.updates is not None))

    @property
    def task(self) -> Any:
        return recall if self.simulation == 1 else odd_one_out

    @property
    def budget(self) -> int:
        return int(self.updates or self.task.UPDATES)

    @property
    def outputs_vars(self) -> bool:
        return self.condition not in ("baseline", "slot input only")

    def measure(self, outputs: dict[str, Any]) -> dict[str, Any]:
        right = {}
        for part in ("train", "test"):
            examples = self.task.evaluation(self.seed, self.condition, part)
            right[part] = list(examples.answers[:, -1] == outputs[part])
            if self.outputs_vars:
                pairs = zip(examples.targets[:, -1], outputs[f"{part}_vars"], strict=True)
                right[f"{part}_vars"] = [np.flatnonzero(x).tolist() == on for x, on in pairs]
        metrics: dict[str, Any] = {}
        for name, each in right.items():
            metrics |= tally(name, int(sum(each)), len(each))
        return metrics

    def specification(self, defaults: bool = True) -> dict[str, Any]:
        return describe(self, defaults) | {"updates": self.budget}

    def shortened(self, steps: int) -> "Vars":
        return replace(self, updates=min(self.budget, steps))

    def recount(self, record: Record) -> dict[str, Any]:
        return self.measure(read_outputs(record))

    def estimate(self) -> float:
        return estimate_by_starting(self)

    def execute(self, folder: Path, on_progress: OnProgress) -> Draft:
        from scanlib.studies.vars.training import train

        return execute_briefly(folder, lambda: train(self, on_progress), self.measure)


def accuracies(results: Sequence[Result[Vars]]) -> pd.DataFrame:
    """One row for each run, in percent."""
    parts = {
        x: x.replace("_vars", ", in VARS") for x in ("train", "test", "train_vars", "test_vars")
    }
    return pd.DataFrame(
        {
            "condition": run.condition,
            "updates": run.budget,
            "seed": run.seed,
            "status": record.status,
        }
        | {name: 100 * record.metrics.get(f"{x}_accuracy", np.nan) for x, name in parts.items()}
        for run, record in results
    )


def curves(results: Sequence[Result[Vars]]) -> pd.DataFrame:
    return pd.DataFrame(
        {"condition": run.condition, "seed": run.seed, "trial": point["trial"], "part": part}
        | {"accuracy": 100 * point[f"{part}_accuracy"]}
        for run, record in results
        for part in ("train", "test")
        for point in record.curve
    )
