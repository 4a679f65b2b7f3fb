"""How long a run will take, from a moment of real training on this machine."""

import math
import time
from functools import cache

from scanlib.experiment import prepare
from scanlib.machinery.processor import one_thread
from scanlib.machinery.runs import Run
from scanlib.settings import GATES, Architecture
from scanlib.splits import Split, load_split

SMALL = Architecture(layers=1, hidden=25, attention=True)
LARGE = Architecture()
DECODING_TRIALS = 0.3  # evaluating one line costs about this share of a trial


_timings: dict[object, float] = {}


def estimate_seconds(run: Run) -> float:
    """Seconds on one core. Good to a factor of about two, which is enough to plan a sweep."""
    if isinstance(run.split, Split) or not isinstance(run.model, Architecture):
        split = run.load_split()
        key = split.name, str(run.model), run.engine, run.protocol
        if key not in _timings:
            _timings[key] = _time_trial(run, split)
        lines = len(split.train) + len(split.test)
        return _timings[key] * (run.protocol.trials + DECODING_TRIALS * lines)
    small, large = (_reference(size, str(run.engine)) for size in (SMALL, LARGE))
    share = (_weights(run.model) - _weights(SMALL)) / (_weights(LARGE) - _weights(SMALL))
    trial = max(small / 2, small + share * (large - small))
    return trial * (
        run.protocol.trials / math.sqrt(run.protocol.batch_size) + DECODING_TRIALS * 30_000
    )


def _weights(architecture: Architecture) -> int:
    """The weights of the recurrent layers and of attention, which is nearly all of them."""
    gates = GATES[architecture.cell]
    squares = 4 * gates * architecture.layers + architecture.attention * (gates + 2)
    return squares * architecture.hidden**2


@cache
def _reference(architecture: Architecture, engine: str) -> float:
    split = load_split("random_p2")
    return _time_trial(Run(split, architecture, engine=engine), split)


def _time_trial(run: Run, split: Split) -> float:
    with one_thread():
        _, trainer = prepare(run, split)
        done = 8 * run.protocol.batch_size if run.engine == "compiled" else run.protocol.batch_size
        trainer.train(0, done)  # the first update allocates
        trials, elapsed, started = 0, 0.0, time.perf_counter()
        while elapsed < 0.3 and trials < run.protocol.trials:
            trainer.train(done + trials, 2 * done + trials)
            trials, elapsed = trials + done, time.perf_counter() - started
    return elapsed / trials
