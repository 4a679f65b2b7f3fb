"""What every method has: scikit-learn's conventions, and a file to keep it in."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

from scanlib.errors import ScanlibError, as_strings
from scanlib.pairs import Pair

Part = TypeVar("Part")


class Fitted(NamedTuple):
    """What a run records of a fit. The times include those before a resumption."""

    curve: list[dict[str, Any]]
    train_seconds: float
    seconds: float
    cpu_seconds: float


@dataclass
class Method(ABC):
    """A learner whose fields are its settings. `dataclasses.replace` gives one with others."""

    name: ClassVar[str]
    file: ClassVar[str]  # what a run calls the fitted method

    diverged = False  # whether its last fit was cut short by a loss that is not finite
    stated_longest = 0  # actions in an answer, if a run's benchmark says so

    _: KW_ONLY
    random_state: int = 0

    @abstractmethod
    def fit(self, commands: Sequence[str], actions: Sequence[str]) -> Self: ...

    @abstractmethod
    def fit_in_run(
        self,
        commands: Sequence[str],
        actions: Sequence[str],
        checkpoint: Path,
        on_progress: Callable[[float], None],
    ) -> Fitted:
        """Fit, and report shares from 0 to 0.9: the rest of a run is its final scoring.

        A method that can resume goes on from the checkpoint if there is one, and writes it.
        """

    @abstractmethod
    def estimate(self, commands: Sequence[str], actions: Sequence[str]) -> float:
        """Seconds for a whole run on one core, roughly. It refuses a run that cannot work."""

    @abstractmethod
    def predict(self, commands: Sequence[str]) -> list[str | None]: ...

    @abstractmethod
    def words(self) -> list[str] | None:
        """Those that it has met in commands, or None if it can read any."""

    @abstractmethod
    def save(self, path: str | Path) -> None: ...

    @abstractmethod
    def load(self, path: str | Path) -> Self:
        """Take what `save` wrote, in place of fitting."""

    @property
    def is_pinned(self) -> bool:
        """Whether its settings fix all that it starts from, so that its runs can be reused."""
        return True

    @property
    def has_caveat(self) -> bool:
        """Whether what `LISTED` says against it is true with these settings."""
        return True

    def usage(self) -> dict[str, int]:
        """Counts for a run's record, such as the tokens that a server charged for."""
        return {}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return asdict(self)

    def checked(self, commands: Sequence[str], actions: Sequence[str]) -> list[Pair]:
        commands, actions = as_strings("commands", commands), as_strings("actions", actions)
        if len(commands) != len(actions) or not commands:
            raise ScanlibError(
                f"fit needs some commands, and the actions of each. It got {len(commands):,} "
                f"commands and {len(actions):,} action sequences."
            )
        return [Pair.tidy(line) for line in zip(commands, actions, strict=True)]

    def fitted(self, part: Part | None) -> Part:
        if part is None:
            raise ScanlibError(f"This {self.name} has learned nothing yet. Call fit first.")
        return part
