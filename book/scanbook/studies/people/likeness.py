"""How likely a trained MLC finds the answers that people gave. Only the totals are kept."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

from scanbook.studies.mlc.episodes import COLOURS, Episode, Item, renamed
from scanbook.studies.people import answers
from scanbook.studies.people.biases import LAPSES, SYMBOLS
from scanbook.study import Outputs, follow_up
from scanlib.runs.run import Run


@dataclass(frozen=True)
class Likeness:
    SHORT: ClassVar[dict[str, Any]] = {"namings": 1}

    of: Run
    namings: int = 100

    def __str__(self) -> str:
        return f"people's answers under {self.of}"

    @property
    def seed(self) -> int:
        return self.of.seed


def look(given: Likeness, weights: Path) -> Outputs:
    """The log-likelihood at each rate of lapses, as a mean over namings."""
    import torch

    from scanbook.studies.mlc.network import MLC

    # A colour that the task does not use becomes a fifth one.
    said = (x._replace(actions=x.actions.replace("OTHER", COLOURS[4])) for x in answers.few_shot())
    times = Counter(map(Item.of, said))
    episodes = [
        Episode(test.study, [renamed(item, names) for item in times])
        for names, test in replace(given.of.settings, namings=given.namings).tests()
    ]
    lapses, total = torch.tensor(LAPSES)[:, None], torch.zeros(len(LAPSES), dtype=torch.float64)
    for episode, steps in zip(episodes, MLC.load(weights).steps(episodes), strict=True):
        for query, chances, n in zip(episode.queries, steps, times.values(), strict=True):
            symbols = [*map(COLOURS.index, query.answer), len(COLOURS)]  # the last is the end
            chosen = chances[range(len(symbols)), symbols]
            total += n * ((1 - lapses) * chosen + lapses / SYMBOLS).log().sum(1)
    return {"by_lapse": (total / len(episodes)).tolist()}


def measure(given: Likeness, outputs: Outputs) -> dict[str, Any]:
    best, lapse = max(zip(outputs["by_lapse"], LAPSES, strict=True))
    return {"lapse": lapse, "log-likelihood": round(best, 1)}


likeness = follow_up("likeness", Likeness, look, measure)
