"""One run of the compact MLC: its settings, its test on miniSCAN, and how that is counted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar

from scanbook.studies.mlc import episodes
from scanbook.studies.mlc.episodes import Episode, Words
from scanbook.study import kind_of_run
from scanlib import miniscan
from scanlib.errors import ScanlibError, at_least, within
from scanlib.runs.predictions import differences, read_predictions, write_predictions
from scanlib.runs.records import CHECKPOINT, PREDICTIONS, WEIGHTS, Draft, OnProgress, Record
from scanlib.scoring import Prediction, tally

if TYPE_CHECKING:
    from scanbook.studies.mlc.network import MLC


@dataclass(frozen=True)
class Compact:
    """These settings are scaled up from short runs, judged on validation episodes alone."""

    SHORT: ClassVar[dict[str, Any]] = {"namings": 2, "validation": 2}

    seed: int = 0
    updates: int = 10_000
    batch_size: int = 16  # episodes
    copies: int = 2  # study items of an episode that are also asked
    width: int = 128
    layers: int = 8
    heads: int = 4
    learning_rate: float = 0.003
    weight_decay: float = 0.05
    validation: int = episodes.VALIDATION  # episodes
    namings: int = 100  # draws of words, colours and study order, over which miniSCAN is averaged

    def __post_init__(self) -> None:
        at_least(self, seed=0, updates=1, batch_size=1, width=1, layers=1, heads=1, namings=1)
        at_least(self, copies=0, most=episodes.STUDIED)
        at_least(self, validation=1, most=episodes.VALIDATION)
        within(self, learning_rate="(0, inf)", weight_decay="[0, inf)")
        if self.width % self.heads:
            raise ScanlibError(f"width must be a multiple of the {self.heads} heads.")

    def __str__(self) -> str:
        return f"compact MLC, {self.updates * self.batch_size:,} episodes, seed {self.seed}"

    def tests(self) -> list[tuple[dict[str, str], Episode]]:
        """miniSCAN under each naming."""
        random = Random("miniscan")
        namings = [episodes.naming(random) for _ in range(self.namings)]
        return [(x, episodes.miniscan_under(x, random)) for x in namings]


def execute(given: Compact, folder: Path, on_progress: OnProgress) -> Draft:
    from scanbook.studies.mlc.training import MLCTrainer
    from scanlib.trainers.loop import train_to_the_end
    from scanlib.trainers.processor import one_thread

    validation = episodes.for_validation()[: given.validation]
    with one_thread():
        trainer = MLCTrainer(given)
        network = trainer.model

        def monitor() -> dict[str, float]:
            return {"validation_accuracy": network.accuracy(validation)}

        progress = train_to_the_end(
            trainer, given.updates, 1, monitor, folder / CHECKPOINT, on_progress
        )
        predictions, metrics = _test(given, network), monitor()
    write_predictions(folder / PREDICTIONS, predictions)
    network.save(folder / WEIGHTS)
    metrics["weights"] = sum(x.numel() for x in network.parameters())
    return progress.draft(count(predictions) | metrics)


def _test(given: Compact, network: "MLC") -> list[Prediction]:
    """Its likeliest answers under every naming, and then a sampled one under each."""
    import torch

    namings, asked = zip(*given.tests(), strict=True)
    random = torch.Generator().manual_seed(given.seed)
    sampled = network.answer(asked, partial(torch.multinomial, num_samples=1, generator=random))
    both = zip(2 * namings, [*network.answer(asked), *sampled], strict=True)
    return [_in_our_names(circles, names) for names, answers in both for circles in answers]


def _in_our_names(circles: Words, names: dict[str, str]) -> Prediction:
    ours = {theirs: name for name, theirs in names.items()}
    text = " ".join(ours[x] for x in circles)
    return Prediction(text, oracle=text)


def by_decoding(predictions: Sequence[Prediction]) -> dict[str, list[tuple[str, str]]]:
    """Each command with its answer: the likeliest ones under "test", and the "sampled" ones."""
    commands = miniscan.QUERIES * (len(predictions) // len(miniscan.QUERIES))
    answers = [(x, y.actions) for x, y in zip(commands, predictions, strict=True)]
    return {"test": answers[: len(answers) // 2], "sampled": answers[len(answers) // 2 :]}


def count(predictions: Sequence[Prediction]) -> dict[str, Any]:
    counts: dict[str, Any] = {}
    for name, answers in by_decoding(predictions).items():
        counts |= tally(name, sum(miniscan.interpret(x) == y for x, y in answers), len(answers))
    return counts


def recount(given: Compact, record: Record) -> dict[str, Any]:
    return count(read_predictions(record.file(PREDICTIONS)))


def check_weights(given: Compact, record: Record) -> list[str]:
    from scanbook.studies.mlc.network import MLC

    predictions = _test(given, MLC.load(record.weights))
    return differences(record.file(PREDICTIONS), predictions, record.metrics, {})


compact = kind_of_run("mlc", Compact, execute, recount, check_weights=check_weights)
