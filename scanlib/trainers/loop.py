"""The outer loop around any trainer: a learning curve, checkpoints and progress."""

import math
import time
from collections.abc import Callable
from pathlib import Path

from scanlib.interfaces import Trainer
from scanlib.runs.records import OnProgress
from scanlib.trainers import checkpoints

CURVE_POINTS = 20
CHECKPOINT_SECONDS = 20  # apart, or so many times as long as the last took to write
TRAINING_SHARE = 0.9  # of a run's time, for its progress bar


def train_to_the_end(
    trainer: Trainer,
    trials: int,
    batch: int,
    monitor: Callable[[], dict[str, float]],
    checkpoint: Path | None,
    on_progress: OnProgress,
) -> checkpoints.Progress:
    """Call the trainer a chunk of trials at a time, with a learning curve and checkpoints.

    `monitor` gives the accuracies for a point of the curve. With no `checkpoint`, nothing is kept.
    """
    interval = batch * math.ceil(trials / (CURVE_POINTS * batch))
    progress = checkpoints.resume(checkpoint, trainer) if checkpoint else checkpoints.Progress()
    due, chunk = progress.seconds + CHECKPOINT_SECONDS, batch
    while progress.trials < trials and not progress.diverged:
        last_point = progress.trials - progress.trials % interval
        next_point = min(last_point + interval, trials)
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
            if not math.isfinite(loss):
                progress.diverged, progress.loss = True, 0.0
                break
        if progress.trials == next_point and not progress.diverged:
            point = {"trial": next_point, "loss": round(progress.loss / (stop - last_point), 5)}
            progress.curve.append(point | monitor())
            progress.loss = 0.0

        progress.read_clocks()
        if checkpoint and (progress.seconds > due or progress.trials == trials):
            before = time.perf_counter()
            checkpoints.save(checkpoint, trainer, progress)
            due = progress.seconds + CHECKPOINT_SECONDS * max(1, time.perf_counter() - before)
        on_progress(TRAINING_SHARE * progress.trials / trials)
    return progress
