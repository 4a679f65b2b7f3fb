"""The compact MLC's size and training, and the namings under which it is tested."""

from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar

from scanbook.studies.mlc import episodes
from scanbook.studies.mlc.episodes import Episode
from scanlib.errors import ScanlibError, at_least, within


@dataclass(frozen=True)
class Compact:
    """These settings are scaled up from short runs, judged on validation episodes alone."""

    SHORT: ClassVar[dict[str, Any]] = {"namings": 2, "validation": 2}

    seed: int = 0
    updates: int = 10_000
    batch_size: int = 16  # episodes
    copies: int = 2  # study items of an episode that are also asked
    width: int = 128
    layers: int = 8
    heads: int = 4
    learning_rate: float = 0.003
    weight_decay: float = 0.05
    validation: int = episodes.VALIDATION  # episodes
    namings: int = 100  # draws of words, colours and study order, over which miniSCAN is averaged

    def __post_init__(self) -> None:
        at_least(self, seed=0, updates=1, batch_size=1, width=1, layers=1, heads=1, namings=1)
        at_least(self, copies=0, most=episodes.STUDIED)
        at_least(self, validation=1, most=episodes.VALIDATION)
        within(self, learning_rate="(0, inf)", weight_decay="[0, inf)")
        if self.width % self.heads:
            raise ScanlibError(f"width must be a multiple of the {self.heads} heads.")

    def __str__(self) -> str:
        return f"compact MLC, {self.updates * self.batch_size:,} episodes, seed {self.seed}"

    def tests(self) -> list[tuple[dict[str, str], Episode]]:
        """miniSCAN under each naming."""
        random = Random("miniscan")
        namings = [episodes.naming(random) for _ in range(self.namings)]
        return [(x, episodes.miniscan_under(x, random)) for x in namings]
