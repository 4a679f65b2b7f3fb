"""One run of the compact MLC: its test on miniSCAN, and how that is counted."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scanbook.studies.mlc import episodes
from scanbook.studies.mlc.episodes import Words
from scanbook.studies.mlc.settings import Compact
from scanbook.study import kind_of_run
from scanlib import miniscan
from scanlib.runs.predictions import differences, read_predictions, write_predictions
from scanlib.runs.records import CHECKPOINT, PREDICTIONS, WEIGHTS, Draft, OnProgress, Record
from scanlib.scoring import Prediction, tally

if TYPE_CHECKING:
    from scanbook.studies.mlc.network import MLC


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
