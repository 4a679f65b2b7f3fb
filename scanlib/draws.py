"""All the randomness of training, as a function of the seed and the trial's number.

So both trainers see the same lines, coins and dropout masks, and a run resumes from any trial
with no generator to restore.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scanlib.settings import Protocol

LINE, COIN, ENCODER, DECODER, OTHER = range(5)  # a trial's separate streams


def draw(key: Any, index: Any) -> Any:
    """Number `index` of the SplitMix64 stream that starts at `key`, for uint64 or arrays of it."""
    z = key + (index + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


class Trials(NamedTuple):
    lines: NDArray[np.int64]  # which training line each trial presents
    forced: NDArray[np.bool_]  # whether it is teacher-forced
    keys: NDArray[np.uint64]  # (trials, streams): where its dropout masks come from


def draw_trials(seed: int, start: int, stop: int, lines: int, teacher_forcing: float) -> Trials:
    trials = draw(np.uint64(seed), np.arange(start, stop, dtype=np.uint64))
    keys = draw(trials[:, None], np.arange(OTHER + 1, dtype=np.uint64))
    return Trials(
        lines=(keys[:, LINE] % np.uint64(lines)).astype(np.int64),
        forced=(keys[:, COIN] >> np.uint64(11)) / 2**53 < teacher_forcing,
        keys=keys,
    )


def in_order(seed: int, start: int, stop: int, lines: int, protocol: Protocol) -> Trials:
    """The same trials, once each stretch of `protocol.sort_trials` is sorted by line."""
    size = protocol.sort_trials
    first, last = start - start % size, max(stop, min(stop + -stop % size, protocol.trials))
    drawn = draw_trials(seed, first, last, lines, protocol.teacher_forcing)
    order = np.lexsort((drawn.lines, np.arange(last - first) // size))[start - first : stop - first]
    return Trials(drawn.lines[order], drawn.forced[order], drawn.keys[order])


def threshold(dropout: float) -> np.uint64:
    """A unit is dropped when its draw falls below this."""
    return np.uint64(int(dropout * 2**64))


def dropout_masks(
    keys: NDArray[np.uint64], steps: int, sites: int, hidden: int, dropout: float
) -> NDArray[np.float32]:
    """Masks (trials, steps, sites, hidden): 0 for a dropped unit, 1 / (1 - dropout) otherwise."""
    numbers = draw(keys[:, None], np.arange(steps * sites * hidden, dtype=np.uint64))
    masks = (numbers >= threshold(dropout)) / (1 - dropout)
    return np.asarray(masks, dtype=np.float32).reshape(len(keys), steps, sites, hidden)
