"""What the rest of the package needs of a model, of a trainer and of a learner."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from torch import Tensor, nn


class Module(Protocol):
    """The part of `torch.nn.Module` that scanlib uses."""

    training: bool

    def train(self, mode: bool = True) -> object: ...
    def to(self, device: str) -> object: ...
    def parameters(self) -> Iterator[nn.Parameter]: ...
    def named_parameters(self) -> Iterator[tuple[str, nn.Parameter]]: ...
    def modules(self) -> Iterator[nn.Module]: ...
    def state_dict(self) -> dict[str, Tensor]: ...
    def load_state_dict(
        self, state_dict: Mapping[str, Tensor], *, assign: bool = ...
    ) -> object: ...


@runtime_checkable
class EncoderDecoder(Module, Protocol):
    """A model: `Seq2Seq`, or a user's own. Its state is a tuple of tensors with the batch first."""

    def encode(self, commands: Tensor, lengths: Tensor) -> Any:
        """The state after reading commands (B, S) of the given lengths (B,)."""

    def decode(self, actions: Tensor, state: Any) -> tuple[Tensor, Any]:
        """The logits (B, T, V) of what follows each of T more actions, and the new state."""


Build = Callable[[int, int], EncoderDecoder]  # from the sizes of the two vocabularies


class Trainer(Protocol):
    """Updates a model's weights. Its trials depend only on their numbers, so it can resume."""

    target: str | None  # the processor that it was compiled for, if it is compiled

    @property
    def model(self) -> Module: ...

    def train(self, start: int, stop: int) -> NDArray[np.float64]:
        """Run trials start ≤ n < stop. Returns the loss of each, or NaN once training diverges."""

    def moments(self) -> dict[str, Tensor]:
        """Adam's moments: for each parameter, the first stacked on the second."""

    def restore(self, moments: dict[str, Tensor], trials: int) -> None:
        """Go on from the model's present weights, and the moments after so many trials."""


class Seq2SeqTrainer(Trainer, Protocol):
    def for_decoding(self) -> EncoderDecoder:
        """The model, or something quicker that answers as it does now."""


@runtime_checkable
class Learner(Protocol):
    """Any method that trains itself, in scikit-learn's manner."""

    def fit(self, commands: list[str], actions: list[str], /) -> object: ...

    def predict(self, commands: list[str], /) -> Sequence[str | None]:
        """The actions for each command. None or "" abstains, which counts as wrong."""


@runtime_checkable
class HasParameters(Protocol):
    def get_params(self, deep: bool = ...) -> Mapping[str, Any]: ...


@runtime_checkable
class Seeded(Protocol):
    random_state: object
