"""Drive a trainer to its last trial, with a learning curve and checkpoints on the way."""

import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from scanlib.errors import ScanlibError
from scanlib.storage.records import PREDICTIONS, WEIGHTS, Draft, OnProgress
from scanlib.storage.tensor_files import read_tensors, write_tensors

CURVE_POINTS = 20
CHECKPOINT_SECONDS = 20
CHECKPOINT_FORMAT = 1
TRAINING_SHARE = 0.9  # of a run's time, for its progress bar


@dataclass
class Progress:
    """With the weights and Adam's moments, this is all that a checkpoint holds."""

    trials: int = 0
    loss: float = 0.0  # summed since the curve's last point
    train_seconds: float = 0.0
    seconds: float = 0.0
    cpu_seconds: float = 0.0  # less than `seconds` on a busy machine
    diverged: bool = False
    curve: list[dict[str, Any]] = field(default_factory=list)
    target: str | None = None  # what the trainer was compiled for

    def __post_init__(self) -> None:
        self._started = time.perf_counter() - self.seconds
        self._cpu_started = time.process_time() - self.cpu_seconds

    def read_clocks(self) -> None:
        self.seconds = time.perf_counter() - self._started
        self.cpu_seconds = time.process_time() - self._cpu_started

    def outcome(self, metrics: dict[str, Any]) -> Draft:
        """For a run that has gone on to write its predictions and its weights."""
        self.read_clocks()
        times = {name: round(getattr(self, name), 2) for name in ("train_seconds", "cpu_seconds")}
        status = "diverged" if self.diverged else "finished"
        files = [PREDICTIONS, WEIGHTS]
        return Draft(status, self.seconds, metrics | times, self.curve, files, self.target)


def train_from_checkpoint(
    model: Any,
    trainer: Any,
    total: int,
    batch: int,
    monitor: Callable[[], dict[str, float]],
    checkpoint: Path,
    on_progress: OnProgress,
) -> Progress:
    """Do what is left of `total` trials. `monitor` gives the accuracies for a point of the curve.

    The trainer has the `train`, `moments` and `restore` of `training.TorchTrainer`.
    """
    interval = batch * math.ceil(total / (CURVE_POINTS * batch))
    progress = _resume(checkpoint, model, trainer) if checkpoint.exists() else Progress()
    same_target = progress.trials == 0 or progress.target == trainer.target
    progress.target = trainer.target if same_target else "mixed"
    saved, chunk = progress.seconds, batch
    while progress.trials < total and not progress.diverged:
        last_point = progress.trials - progress.trials % interval
        next_point = min(last_point + interval, total)
        stop = min(progress.trials + chunk, next_point)

        before = time.perf_counter()
        losses = trainer.train(progress.trials, stop)
        elapsed = time.perf_counter() - before
        if elapsed < 0.25:  # compiled code cannot be interrupted, so chunks stay short
            chunk = min(2 * chunk, interval)

        progress.train_seconds += elapsed
        for loss in losses.tolist():  # one by one, so that no figure depends on the chunks
            progress.trials += 1
            progress.loss += loss
            if not np.isfinite(loss):
                progress.diverged, progress.loss = True, 0.0
                break
        if progress.trials == next_point and not progress.diverged:
            point = {"trial": next_point, "loss": round(progress.loss / (stop - last_point), 5)}
            progress.curve.append(point | monitor())
            progress.loss = 0.0

        progress.read_clocks()
        if progress.seconds - saved > CHECKPOINT_SECONDS or progress.trials == total:
            _save(checkpoint, model, trainer, progress)
            saved = progress.seconds
        on_progress(TRAINING_SHARE * progress.trials / total)
    return progress


def adam_moments(model: Any, optimizer: torch.optim.Adam) -> dict[str, Tensor]:
    """For each parameter, Adam's first moment stacked on its second."""
    return {
        name: torch.stack([state["exp_avg"], state["exp_avg_sq"]])
        for name, parameter in model.named_parameters()
        if (state := optimizer.state.get(parameter))
    }


def restore_adam(
    model: Any, optimizer: torch.optim.Adam, moments: dict[str, Tensor], updates: int
) -> None:
    for name, both in moments.items():
        parameter = model.get_parameter(name)
        first, second = (moment.clone() for moment in both.to(parameter.device))
        fused = optimizer.defaults["fused"]  # which keeps even its count on the device
        step = torch.tensor(float(updates), device=parameter.device if fused else "cpu")
        optimizer.state[parameter] = {"step": step, "exp_avg": first, "exp_avg_sq": second}


def _save(path: Path, model: Any, trainer: Any, progress: Progress) -> None:
    tensors = {f"weights/{name}": x for name, x in model.state_dict().items()}
    tensors |= {f"moments/{name}": x for name, x in trainer.moments().items()}
    write_tensors(path, tensors, {"format": CHECKPOINT_FORMAT, "progress": asdict(progress)})


def _resume(path: Path, model: Any, trainer: Any) -> Progress:
    advice = "Delete it to start this run again."
    try:
        tensors, header = read_tensors(path, CHECKPOINT_FORMAT)
    except ScanlibError as error:
        raise ScanlibError(f"{error} {advice}") from error
    weights, moments = (
        {name.removeprefix(part): x for name, x in tensors.items() if name.startswith(part)}
        for part in ("weights/", "moments/")
    )
    try:
        progress = Progress(**header["progress"])
        model.load_state_dict(weights)
        trainer.restore(moments, progress.trials)
    except (KeyError, RuntimeError, TypeError) as error:
        raise ScanlibError(f"{path} is not a checkpoint of this run. {advice}") from error
    return progress
