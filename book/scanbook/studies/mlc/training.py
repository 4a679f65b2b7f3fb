"""Meta-training: every update has new episodes, so no grammar is seen twice."""

from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from scanbook.studies.mlc.episodes import for_training
from scanbook.studies.mlc.muon import Muon
from scanbook.studies.mlc.network import MLC
from scanbook.studies.mlc.rows import rows_of
from scanbook.studies.mlc.settings import Compact
from scanlib.trainers.processor import product_precision

LENGTH, QUERIES = 192, 14  # tokens in a row, which about so many queries fill
WARM_UP = 100  # updates


class MLCTrainer:
    """Muon for the layers' matrices, and Adam for the rest. Its trials are whole updates."""

    target: str | None = None

    def __init__(self, given: Compact) -> None:
        torch.manual_seed(given.seed)
        self.given, self.model = given, MLC(given.width, given.layers, given.heads)
        ends = [*self.model.read.parameters(), *self.model.write.parameters()]
        self.optimizers = [
            torch.optim.Adam(ends, betas=(0.9, 0.95)),
            Muon(self.model.layers.parameters(), given.weight_decay),
        ]

    def train(self, start: int, stop: int) -> NDArray[np.float64]:
        return np.array([self._update(n) for n in range(start, stop)])

    def _update(self, n: int) -> float:
        given, random = self.given, Random(f"episodes:{self.given.seed}:{n}")
        episodes = [for_training(random, QUERIES, given.copies) for _ in range(given.batch_size)]
        with torch.autocast("cpu", torch.bfloat16, product_precision("cpu") == torch.bfloat16):
            loss = self.model.loss(rows_of(episodes, LENGTH))
        self.model.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        share = min((n + 1) / WARM_UP, 1, 1.5 * (1 - n / given.updates))
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = given.learning_rate * share
            optimizer.step()
        return loss.item()

    def moments(self) -> dict[str, Tensor]:
        return {
            f"{n}/{parameter}/{name}": x
            for n, optimizer in enumerate(self.optimizers)
            for parameter, state in optimizer.state_dict()["state"].items()
            for name, x in state.items()
        }

    def restore(self, moments: dict[str, Tensor], trials: int) -> None:
        stored = [optimizer.state_dict() for optimizer in self.optimizers]
        for key, x in moments.items():
            n, parameter, name = key.split("/")
            stored[int(n)]["state"].setdefault(int(parameter), {})[name] = x
        for optimizer, state in zip(self.optimizers, stored, strict=True):
            optimizer.load_state_dict(state)
