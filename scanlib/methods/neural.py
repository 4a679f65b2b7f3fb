"""What the neural methods share: batches, their training and greedy decoding.

Each method's module is a model as the manual describes one, with `encode` and `decode`.
"""

import time
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from math import prod
from pathlib import Path
from statistics import median
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from scanlib.decoding import take
from scanlib.errors import ScanlibError, as_strings, at_least, within
from scanlib.methods.method import Fitted, Method
from scanlib.methods.trainer import BatchTrainer
from scanlib.network import Network
from scanlib.pairs import Pair
from scanlib.settings import USUAL_LIMIT
from scanlib.trainers import guards
from scanlib.trainers.processor import one_thread, product_precision
from scanlib.vocabulary import MARKERS, SOS, Examples, Tokens, Vocabulary

WIDE = 64  # in a narrower network, bfloat16 costs more than it saves
SCORING = 0.5  # the cost of the final scores for each distinct training line, in lines trained on


def lowered(x: Tensor) -> Tensor:
    """Under autocast, in bfloat16. Added to a product, x would otherwise raise it to float32."""
    return x.bfloat16() if torch.is_autocast_enabled("cpu") else x


def dropout(x: Tensor, rate: float, training: bool) -> Tensor:
    return x * dropout_mask(x, x.shape, rate) if training and rate else x


def dropout_mask(like: Tensor, shape: Sequence[int], rate: float) -> Tensor:
    """0 or 1 / (1 − rate). On a CPU, PyTorch's own draws are several times slower than these."""
    if not (rate and like.is_cpu):
        return nn.functional.dropout(like.new_ones(shape), rate)
    size, seed = prod(shape), int(torch.randint(2**62, (), device="cpu"))
    draws = np.random.SFC64(seed).random_raw(size // 4 + 1).view(np.int16)  # four from each
    kept = torch.from_numpy(draws[:size].reshape(shape)).ge_(int(rate * 2**16) - 2**15)
    return kept.to(like.dtype).mul_(1 / (1 - rate))


def padding_of(tokens: Tensor, lengths: Tensor) -> Tensor:
    return torch.arange(tokens.shape[1], device=tokens.device) >= lengths[:, None]


def with_start(commands: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Commands end in a marker already. This puts one before them too."""
    return nn.functional.pad(commands, (1, 0), value=SOS), lengths + 1


class TrainingSet:
    def __init__(self, lines: Sequence[Pair]) -> None:
        self.lines = lines
        self.words, self.actions = (Vocabulary(side) for side in zip(*lines, strict=True))
        self.examples = Examples.of(lines, self.words, self.actions)
        self.line_tokens = (len(self.examples.commands) + len(self.examples.actions)) / len(lines)


@dataclass
class NeuralLearner(Method):
    """Teacher forcing and Adam, whose rate falls to zero over the second half of the updates."""

    file: ClassVar[str] = "weights.safetensors"
    stride: ClassVar[int] = 12  # after so many actions, lines that have ended leave the batch
    copies: ClassVar[int] = 13  # of each weight, while a checkpoint with its moments is written

    updates: int = 3000
    batch_size: int = 64
    learning_rate: float = 0.002
    clip: float = 5.0
    width: int = 128
    dropout: float = 0.1
    device: str = field(default="cpu", kw_only=True)

    _network = None  # type: Network | None

    def __post_init__(self) -> None:
        at_least(self, updates=1, batch_size=1, most=10**8)
        at_least(self, width=1, most=4096)
        within(self, learning_rate="(0, inf)", clip="(0, inf)", dropout="[0, 1)")
        if not isinstance(self.device, str):
            raise ScanlibError(f"device must be a name such as 'cuda', not {self.device!r}.")

    @abstractmethod
    def build(self, words: Vocabulary, actions: Vocabulary, lines: Sequence[Pair]) -> Any:
        """A fresh model. There are no lines if its weights are about to be loaded."""

    def fit(self, commands: Sequence[str], actions: Sequence[str]) -> Self:
        self.fit_in_run(commands, actions, None, None)
        return self

    def fit_in_run(
        self,
        commands: Sequence[str],
        actions: Sequence[str],
        checkpoint: Path | None,
        on_progress: Callable[[float], None] | None,
    ) -> Fitted:
        data = TrainingSet(self.checked(commands, actions))
        with torch.random.fork_rng(devices=[]):
            trainer = self.trainer(data)
            fitted, self.diverged = trainer.fit(self.name, checkpoint, on_progress)
        limit = max(USUAL_LIMIT, 2 * data.examples.longest[1], self.stated_longest)
        self._network = Network(trainer.model, data.words, data.actions, limit)
        return fitted

    def trainer(self, data: TrainingSet) -> BatchTrainer:
        """A fresh model on its device, with all that its updates need."""
        self._check_memory(data)
        torch.manual_seed(self.random_state)
        model, examples = self.build(data.words, data.actions, data.lines), data.examples
        guards.move_to_device(model, self.device)
        updates, batches = self.batches(examples, np.random.default_rng(self.random_state))
        precision = product_precision(self.device) if self.width >= WIDE else torch.float32

        def loss(lines: Tokens) -> Tensor:
            with self.arithmetic(precision):
                return self.loss(self.token_losses(model, examples, lines), examples)

        optimizer, seed = self.optimizer(model), self.random_state
        return BatchTrainer(model, optimizer, updates, batches, loss, self.rate, self.clip, seed)

    def estimate(self, commands: Sequence[str], actions: Sequence[str]) -> float:
        """From a few real updates. The method's own settings stand in for costlier ones."""
        data = TrainingSet(self.checked(commands, actions))
        self._check_memory(data)

        def cost(method: Self) -> float:
            return method._size(data)[0] * method.tokens(data.examples)

        timed = min(self, type(self)(device=self.device), key=cost)
        with one_thread():
            trainer, times = timed.trainer(data), list[float]()
            # Each batch comes twice, since the first update of any shape compiles kernels.
            trainer.batches = (same for lines in trainer.batches for same in (lines, lines))
            while len(times) % 2 or (sum(times) < 0.6 and len(times) < 2 * min(trainer.updates, 5)):
                started = time.perf_counter()
                trainer.train(0, 1)
                times.append(time.perf_counter() - started)
        update = median(times[1::2]) * cost(self) / cost(timed)
        updates, _ = self.batches(data.examples, np.random.default_rng(0))
        scoring = SCORING * len({*data.lines}) * data.line_tokens / self.tokens(data.examples)
        return update * (updates + scoring)

    def predict(self, commands: Sequence[str]) -> list[str | None]:
        """None for an answer that never ends."""
        with self.arithmetic(torch.float32):
            answers = self.fitted(self._network).predict_all(as_strings("commands", commands))
        return [answer.actions if answer.ended else None for answer in answers]

    def batches(
        self, examples: Examples, random: np.random.Generator
    ) -> tuple[int, Iterator[Tokens]]:
        """How many updates there are, and the numbers of their lines, drawn with replacement.

        Batches of one length would need less padding, but these models learn worse from them.
        """
        drawn = (random.integers(examples.size, size=self.batch_size) for _ in range(self.updates))
        return self.updates, drawn

    def tokens(self, examples: Examples) -> float:
        """About how many words and actions pass through a layer's weights in an update."""
        return self.batch_size * (len(examples.commands) + len(examples.actions)) / examples.size

    def arithmetic(self, precision: torch.dtype) -> AbstractContextManager[Any]:
        """What an update's forward pass runs in. Weights, and predictions, are always float32."""
        return torch.autocast("cpu", torch.bfloat16, enabled=precision == torch.bfloat16)

    def optimizer(self, model: nn.Module) -> torch.optim.Optimizer:
        return torch.optim.Adam(model.parameters(), self.learning_rate, fused=True)

    def rate(self, done: float) -> float:
        return self.learning_rate * min(1, 2 * (1 - done))

    def token_losses(self, model: Any, examples: Examples, lines: Tokens) -> Tensor:
        """The loss of each target token of these lines, read `stride` actions at a time."""
        device, batch = next(model.parameters()).device, examples.batch(lines)
        commands, lengths, targets, sizes = (torch.as_tensor(x, device=device) for x in batch)
        previous, _ = with_start(targets[:, :-1], sizes)
        state, real, losses = model.encode(commands, lengths), ~padding_of(targets, sizes), []
        for start in range(0, targets.shape[1], self.stride):
            if not real[:, start].all():
                going = real[:, start].nonzero()[:, 0]
                state, previous, targets, real = take((state, previous, targets, real), going)
            now = slice(start, start + self.stride)
            logits, state = model.decode(previous[:, now], state)
            wanted, counted = targets[:, now], real[:, now]
            losses.append(cross_entropy(logits[counted], wanted[counted], reduction="none"))
        return torch.cat(losses)

    def loss(self, losses: Tensor, examples: Examples) -> Tensor:
        """From each target token's: their mean in a batch of usual length, whatever this one's."""
        return losses.sum() * examples.size / (len(examples.actions) * self.batch_size)

    def words(self) -> list[str]:
        return list(self.fitted(self._network).commands.words[len(MARKERS) :])

    def save(self, path: str | Path) -> None:
        self.fitted(self._network).save(path)

    def load(self, path: str | Path) -> Self:
        def build(words: int, actions: int) -> Any:
            return self.build(_of_size(words), _of_size(actions), [])

        self._network = Network.load(path, build)
        return self

    def _size(self, data: TrainingSet) -> tuple[int, int]:
        """The model's weights, and the outputs of all its layers for one word and one action."""
        with torch.device("meta"):  # which gives shapes, and allocates nothing
            model = self.build(data.words, data.actions, [])
        layers = (x for x in model.modules() if not isinstance(x, nn.Embedding))
        outputs = sum(len(w) for x in layers for w in x.parameters(recurse=False) if w.dim() == 2)
        return sum(w.numel() for w in model.parameters()), outputs

    def _check_memory(self, data: TrainingSet) -> None:
        """A low estimate: an update keeps at least each output of each layer."""
        weights, outputs = self._size(data)
        kept = outputs * self.tokens(data.examples) if self.device == "cpu" else 0
        guards.check_room(weights, kept, f"Batches of {self.batch_size:,}", self.copies)


def _of_size(tokens: int) -> Vocabulary:
    return Vocabulary(map(str, range(tokens - len(MARKERS))))
