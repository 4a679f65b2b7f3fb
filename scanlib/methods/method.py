"""What every method has: scikit-learn's conventions, and a file to keep it in."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from scanlib.errors import ScanlibError, as_strings
from scanlib.pairs import Pair

Part = TypeVar("Part")


@dataclass
class Method(ABC):
    """A learner whose fields are its settings. `dataclasses.replace` gives one with others."""

    name: ClassVar[str]
    file: ClassVar[str]  # what a run calls the fitted method

    diverged = False  # whether its last fit was cut short by a loss that is not finite

    _: KW_ONLY
    random_state: int = 0

    @abstractmethod
    def fit(self, commands: Sequence[str], actions: Sequence[str]) -> Self: ...

    @abstractmethod
    def predict(self, commands: Sequence[str]) -> list[str | None]: ...

    @abstractmethod
    def words(self) -> list[str]:
        """Those that it has met in commands."""

    @abstractmethod
    def save(self, path: str | Path) -> None: ...

    @abstractmethod
    def load(self, path: str | Path) -> Self:
        """Take what `save` wrote, in place of fitting."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return asdict(self)

    def shortened(self, steps: int) -> Self:
        """The same with at most so many updates, if it has any."""
        return self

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
