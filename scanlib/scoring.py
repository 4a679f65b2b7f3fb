"""What a network answered, and whether it was right."""

import lzma
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from scanlib.errors import ScanlibError
from scanlib.grammar import DIRECTIONS, VERBS
from scanlib.storage.files import write_atomically

FLIPS = 0.001  # the share of answers that rounding may change on another processor
HEADER = ["prediction", "ended", "oracle", "search_error"]


class Prediction(NamedTuple):
    actions: str
    ended: bool = True  # whether the network emitted EOS
    oracle: str | None = None  # its output when told the true length
    search_error: bool = False  # whether it found the target likelier than this output

    def matches(self, target: str) -> bool:
        """The paper's criterion: the whole sequence, and then EOS."""
        return self.ended and self.actions == target


def error_kind(prediction: Prediction, target: str) -> str | None:
    """The first of these descriptions that fits, or None if the prediction is right."""
    if prediction.matches(target):
        return None
    given, wanted = prediction.actions.split(), target.split()
    if not prediction.ended or given[: len(wanted)] == wanted:
        return "ran on"
    if given == wanted[: len(given)]:
        return "stopped early"
    if sorted(given) == sorted(wanted):
        return "wrong order"
    if len(given) == len(wanted):
        confused = {x for pair in zip(given, wanted, strict=True) if len({*pair}) > 1 for x in pair}
        if confused <= set(VERBS.values()):
            return "wrong verb"
        if confused <= set(DIRECTIONS.values()):
            return "wrong direction"
    return "other"


def count_correct(predictions: Iterable[Prediction], targets: Iterable[str]) -> int:
    return sum(each.matches(target) for each, target in zip(predictions, targets, strict=True))


def tally(part: str, correct: int, total: int) -> dict[str, float]:
    """A score as a record keeps it."""
    return {f"{part}_correct": correct, f"{part}_total": total, f"{part}_accuracy": correct / total}


def count_test(predictions: Sequence[Prediction], targets: Sequence[str]) -> dict[str, float]:
    """The figures that a record keeps about its test set."""
    return {
        **tally("test", count_correct(predictions, targets), len(targets)),
        "oracle_correct": sum(x.oracle == y for x, y in zip(predictions, targets, strict=True)),
        "search_errors": sum(each.search_error for each in predictions),
    }


def write_predictions(path: Path, predictions: Iterable[Prediction]) -> None:
    """One row for each test line, in sorted order. The oracle's cell is empty where it agrees."""
    rows = ["\t".join(HEADER)] + [
        f"{actions}\t{ended:d}\t{'' if oracle == actions else oracle}\t{search_error:d}"
        for actions, ended, oracle, search_error in predictions
    ]
    write_atomically(path, lzma.compress("".join(f"{row}\n" for row in rows).encode()))


def read_predictions(path: Path) -> list[Prediction]:
    try:
        _, *rows = lzma.decompress(path.read_bytes()).decode().splitlines()
        return [
            Prediction(actions, ended == "1", oracle or actions, search_error == "1")
            for actions, ended, oracle, search_error in (row.split("\t") for row in rows)
        ]
    except (lzma.LZMAError, OSError, ValueError) as error:
        raise ScanlibError(f"Cannot read the predictions in {path}: {error}") from error


def differences(
    path: Path,
    predictions: Sequence[Prediction],
    metrics: Mapping[str, float],
    counts: Mapping[str, float],
) -> list[str]:
    """How a run's file of predictions and its metrics differ from what its weights give."""
    faults = []
    flipped = sum(x != y for x, y in zip(predictions, read_predictions(path), strict=True))
    if flipped > FLIPS * len(predictions):
        among = f"{flipped:,} of {len(predictions):,} commands"
        faults.append(f"its weights give other predictions for {among}.")
    for name in (name for name in counts if name.endswith("_correct")):
        if abs(metrics[name] - counts[name]) > FLIPS * counts[name.replace("correct", "total")]:
            faults.append(
                f"{name} is recorded as {metrics[name]}, but its weights get {counts[name]}."
            )
    return faults
