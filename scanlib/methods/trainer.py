"""The updates of a neural method, in the form that the outer loop calls."""

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import tqdm

from scanlib.interfaces import EncoderDecoder
from scanlib.methods.method import Fitted
from scanlib.trainers.loop import TRAINING_SHARE, train_to_the_end
from scanlib.vocabulary import Tokens


@dataclass
class BatchTrainer:
    """What the loop calls a trial is here a whole update, since batches may differ in size."""

    model: EncoderDecoder
    optimizer: torch.optim.Optimizer
    updates: int
    batches: Iterator[Tokens]  # the numbers of each update's lines
    loss: Callable[[Tokens], Tensor]
    rate: Callable[[float], float]  # from the share of the updates that is done
    clip: float
    seed: int
    presented: int = 0  # lines so far
    target: str | None = None  # only a compiled trainer has one

    def fit(
        self, name: str, checkpoint: Path | None, on_progress: Callable[[float], None] | None
    ) -> tuple[Fitted, bool]:
        """Do every update, and say whether they diverged. By default, progress goes to a bar."""
        layout = name + " {percentage:3.0f}%|{bar:20}| {elapsed} so far, {remaining} left"
        hidden = True if on_progress else None
        bar = tqdm(total=TRAINING_SHARE, bar_format=layout, leave=False, disable=hidden, delay=2)

        def show(done: float) -> None:
            bar.update(done - bar.n)

        def monitor() -> dict[str, float]:
            return {"trial": self.presented}  # as in every curve, lines and not updates

        with bar:
            done = train_to_the_end(self, self.updates, 1, monitor, checkpoint, on_progress or show)
        if done.diverged:
            warnings.warn(f"{name} diverged, after {done.trials - 1:,} updates.", stacklevel=3)
        return Fitted(done.curve, done.train_seconds, done.seconds, done.cpu_seconds), done.diverged

    def train(self, start: int, stop: int) -> NDArray[np.float64]:
        losses = []
        for n, lines in enumerate(islice(self.batches, stop - start), start):
            # Dropout depends only on the update's number, so a checkpoint needs no random state.
            torch.manual_seed(int(np.random.SeedSequence([self.seed, n]).generate_state(1)[0]))
            self.presented += len(lines)
            loss = self.loss(lines)
            losses.append(loss.item())
            if not math.isfinite(losses[-1]):
                break
            self.optimizer.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(self.model.parameters(), self.clip)
            for group in self.optimizer.param_groups:
                group["lr"] = self.rate(n / self.updates) * group.get("scale", 1)
            self.optimizer.step()
        return np.array(losses)

    def moments(self) -> dict[str, Tensor]:
        states = self.optimizer.state_dict()["state"]
        return {f"{n}/{name}": x for n, state in states.items() for name, x in state.items()}

    def restore(self, moments: dict[str, Tensor], trials: int) -> None:
        stored = self.optimizer.state_dict()
        for key, x in moments.items():
            n, name = key.split("/")
            stored["state"].setdefault(int(n), {})[name] = x
        self.optimizer.load_state_dict(stored)
        self.presented = sum(map(len, islice(self.batches, trials)))
