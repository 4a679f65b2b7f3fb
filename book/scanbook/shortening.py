"""Any run cut to a moment's work, so that tests can execute the notebooks and the manual."""

from dataclasses import replace
from typing import Any

from scanlib.runs.learners import METHOD, OUTSIDE, learner_run, method_of
from scanlib.runs.run import Data, Run
from scanlib.splits import Split, shuffled

SAMPLE = 60  # lines from each part of a split
STEPS = ("updates", "episodes", "tokens")  # settings that count the steps of some loop


def shortened(run: Run, steps: int) -> Run:
    """At most so many steps, on a sample of the data. A study's `SHORT` has its further cuts."""
    if run.kind == OUTSIDE:
        return run
    data = run.data and Data.of(sample_of(run.load_split()))
    if data and run.kind == METHOD:
        return learner_run(data, _cut(method_of(run), steps), run.seed)
    protocol = run.protocol.shortened(steps) if run.engine else run.protocol
    settings = run.settings and _cut(run.settings, steps)
    return replace(run, data=data, protocol=protocol, settings=settings)


def sample_of(split: Split) -> Split:
    train = split.train[:: len(split.train) // SAMPLE + 1]
    if split.categories:  # a line of each
        cases = dict(zip(split.categories, split.test, strict=True))
        return Split(split.name, train, [*cases.values()], [*cases])
    return Split(split.name, train, shuffled(split.test, "sample")[:SAMPLE])


def _cut(settings: Any, steps: int) -> Any:
    changes = {name: min(x, steps) for name, x in vars(settings).items() if name in STEPS}
    if hasattr(settings, "of"):
        changes["of"] = shortened(settings.of, steps)
    return replace(settings, **changes, **getattr(settings, "SHORT", {}))
