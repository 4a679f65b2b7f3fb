"""One cell of the visual addition study: ten networks under the same conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from scanlib.errors import at_least, check_choice, within
from scanlib.machinery.brief_runs import estimate_by_starting, execute_briefly, read_outputs
from scanlib.storage.records import Draft, OnProgress, Record, describe
from scanlib.storage.store import Result
from scanlib.studies.symbols.task import CONDITIONS, confusion, scores

METHODS = ("ideal", "autodiff", "closest", "random")


@dataclass(frozen=True)
class Symbols:
    kind: ClassVar[str] = "symbols"
    revision: ClassVar[int] = 1

    condition: str
    method: str = "autodiff"
    labels: int = 0  # images whose digit is given
    broader: float = 0.0  # the share of training pairs that are drawn from all 100
    networks: int = 10
    updates: int = 2000
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("condition", self.condition, CONDITIONS)
        check_choice("method", self.method, METHODS)
        within(self, broader="[0, 1]")
        at_least(self, networks=1, updates=1, seed=0)
        at_least(self, labels=0, most=10)

    def __str__(self) -> str:
        help_given = [
            f"{x} {getattr(self, x):g}" for x in ("labels", "broader") if getattr(self, x)
        ]
        return ", ".join(["symbols", self.condition, self.method, *help_given])

    def measure(self, outputs: dict[str, Any]) -> dict[str, Any]:
        table = scores(CONDITIONS[self.condition], confusion(np.array(outputs["readings"])))
        return dict(table.to_dict("list"))

    def specification(self, defaults: bool = True) -> dict[str, Any]:
        return describe(self, defaults)

    def shortened(self, steps: int) -> "Symbols":
        return replace(self, updates=min(self.updates, steps))

    def recount(self, record: Record) -> dict[str, Any]:
        return self.measure(read_outputs(record))

    def estimate(self) -> float:
        return estimate_by_starting(self)

    def execute(self, folder: Path, on_progress: OnProgress) -> Draft:
        from scanlib.studies.symbols.training import train

        return execute_briefly(folder, lambda: train(self, on_progress), self.measure)


def networks(results: Sequence[Result[Symbols]]) -> pd.DataFrame:
    """A row for each network of each cell. One that `fits` has over 80% of its outputs right."""
    table = pd.concat(
        pd.DataFrame(record.metrics).assign(status=record.status, **describe(run, True))
        for run, record in results
    )
    return table.assign(fits=table.output > 80).rename_axis("network").reset_index()
