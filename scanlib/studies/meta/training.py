"""Meta-training: one episode for each update, and then the tests."""

from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from scanlib.decoding import after_sos
from scanlib.machinery.processor import check_device, one_thread
from scanlib.scoring import Prediction, count_correct, write_predictions
from scanlib.storage.checkpoints import adam_moments, restore_adam, train_from_checkpoint
from scanlib.storage.records import CHECKPOINT, PREDICTIONS, WEIGHTS, Draft, OnProgress
from scanlib.studies.meta.episodes import Episode
from scanlib.studies.meta.model import Reading
from scanlib.studies.meta.network import MetaNetwork

if TYPE_CHECKING:
    from scanlib.studies.meta.runs import Meta

CLIP = 50.0
MONITORED = 5  # episodes, drawn like those of training and never trained on


def episode_loss(network: MetaNetwork, episode: Episode, support_loss: bool) -> Tensor:
    """Cross-entropy for each target token, teacher-forced. Support pairs are also queries."""
    lines = [*episode.support, *episode.queries]
    reading = network.read(episode.support, [line.command for line in episode.queries])
    targets, lengths = network.tensors(network.actions, [line.actions for line in lines])
    inputs = after_sos(targets)
    first = 0 if support_loss else len(episode.support)

    # Most answers are far shorter than the longest, so the shorter two thirds go by themselves.
    by_length = first + lengths[first:].argsort(stable=True)
    losses = []
    for rows in by_length.tensor_split([2 * len(by_length) // 3]):
        steps = int(lengths[rows].max())
        part = Reading(reading.context[rows], reading.lengths[rows], reading.start[rows])
        logits, _ = network.model.decoder(inputs[rows, :steps], part)
        each = torch.nn.functional.cross_entropy(logits.mT, targets[rows, :steps], reduction="none")
        losses.append(each[torch.arange(steps, device=rows.device) < lengths[rows, None]])
    return torch.cat(losses).mean()


class MetaTrainer:
    """Halfway through, Adam starts afresh at a tenth of the learning rate."""

    def __init__(self, network: MetaNetwork, run: "Meta") -> None:
        self.network, self.run, self.halfway = network, run, run.episodes // 2
        self.optimizer = self._adam(late=False)

    def train(self, start: int, stop: int) -> NDArray[np.float64]:
        model, losses = self.network.model.train(), []
        for n in range(start, stop):
            if n == self.halfway:
                self.optimizer = self._adam(late=True)
            torch.manual_seed(Random(f"dropout:{self.run.seed}:{n}").getrandbits(63))
            loss = episode_loss(self.network, self.run.episode(n), self.run.support_loss)
            self.optimizer.zero_grad()
            loss.backward()
            for side in model.reader, model.decoder:
                torch.nn.utils.clip_grad_norm_(side.parameters(), CLIP)
            self.optimizer.step()
            losses.append(loss.item())
        return np.array(losses)

    def moments(self) -> dict[str, Tensor]:
        return adam_moments(self.network.model, self.optimizer)

    def restore(self, moments: dict[str, Tensor], episodes: int) -> None:
        late = episodes > self.halfway
        self.optimizer = self._adam(late)
        restore_adam(self.network.model, self.optimizer, moments, episodes - late * self.halfway)

    def _adam(self, late: bool) -> torch.optim.Adam:
        rate = self.run.learning_rate / (10 if late else 1)
        return torch.optim.Adam(self.network.model.parameters(), rate, fused=True)


def execute(run: "Meta", folder: Path, on_progress: OnProgress) -> Draft:
    held_out = [run.episode(-n) for n in range(1, MONITORED + 1)]

    def monitor() -> dict[str, float]:
        found = {"query_accuracy": _accuracy(network, held_out)}
        if run.memory:  # this one rises when the network has begun to read its memory
            again = [Episode(x.support, x.support) for x in held_out]
            found["support_accuracy"] = _accuracy(network, again)
        return found

    check_device(run.device)
    with one_thread():
        torch.manual_seed(run.seed)
        network = MetaNetwork.build(run.shape, *zip(*run.source.lines, strict=True))
        network.model.to(run.device)
        trainer = MetaTrainer(network, run)
        progress = train_from_checkpoint(
            network.model, trainer, run.episodes, 1, monitor, folder / CHECKPOINT, on_progress
        )
        predictions = answer_tests(network, run)
        write_predictions(folder / PREDICTIONS, predictions)
        network.save(folder / WEIGHTS)
    metrics = run.count(predictions) | run.count_leak(predictions)
    return progress.outcome(metrics | {"episodes": progress.trials})


def answer_tests(network: MetaNetwork, run: "Meta") -> list[Prediction]:
    """There is no length oracle here, so the stored oracle is the prediction itself."""
    found = answer(network, [x for part in run.tests().values() for x in part])
    return [x._replace(oracle=x.actions) for x in found]


def answer(network: MetaNetwork, episodes: Iterable[Episode]) -> list[Prediction]:
    return [
        prediction
        for support, queries in episodes
        for prediction in network.predict_all(support, [line.command for line in queries])
    ]


def _accuracy(network: MetaNetwork, episodes: list[Episode]) -> float:
    targets = [line.actions for episode in episodes for line in episode.queries]
    return count_correct(answer(network, episodes), targets) / len(targets)
