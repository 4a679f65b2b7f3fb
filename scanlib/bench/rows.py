"""The rows of a comparison: yours, the book's and the field's, with their statistics."""

import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from scipy import special

from scanlib import statistics
from scanlib.bench import listing
from scanlib.bench.judging import score
from scanlib.errors import ScanlibError, some_of
from scanlib.runs.records import PREDICTIONS, Record
from scanlib.runs.run import Data
from scanlib.scoring import Counts
from scanlib.settings import Protocol
from scanlib.splits import Split

Row = dict[str, Any]


def name_of(split: str | Split) -> str:
    return split if isinstance(split, str) else split.name


def row_of(split: str, model: str, source: str, records: list[Record], notes: list[str]) -> Row:
    """Seeds that all gave the same answers say nothing of the spread, so they get no SEM."""
    accuracies = tuple(100 * record.metrics["test_accuracy"] for record in records)
    mean, sem = statistics.mean_and_sem(accuracies)
    answers = {(str(x.specification.get("data")), _answers_in(x)) for x in records}
    if len(answers) == 1 < len(records):
        sem, notes = math.nan, [*notes, "every seed gave the same answers, so there is no interval"]
    if diverged := sum(record.status == "diverged" for record in records):
        notes = [*notes, f"{diverged} diverged"]
    row = {"split": split, "model": model, "source": source, "runs": len(records)}
    row |= {"mean": mean, "sem": sem, "note": "; ".join(filter(None, notes))}
    return row | {"citation": "", "accuracies": accuracies, "ids": tuple(x.id for x in records)}


def _answers_in(record: Record) -> str:
    """Their checksum. Some of the book's runs keep them in a file of another name."""
    return record.files.get(PREDICTIONS) or str(record.files)


def own_row(split: str | Split, name: str, records: list[Record]) -> Row:
    first, data = records[0], Data.of(split)
    given = first.specification
    protocol = Protocol(**given.get("protocol", {}))
    notes = [listing.in_words(given["model"].get("settings", {})), listing.caveat_of(first)]
    notes.append(protocol.label if protocol.departures else "")
    notes += [listing.kinds_in_words(records), listing.cut_off_in_words(records)]
    if first.kind == "outside":
        notes.append("predictions made elsewhere")
    digests = [(x.specification["data"]["digest"], x.specification["seed"]) for x in records]
    if any(digest != data.specification(seed)["digest"] for digest, seed in digests):
        notes.append("scored from a test file, so its training lines are not known")
    if overlap := _overlap(data.make(given["seed"]), records):
        share = None if math.isnan(unseen := overlap["unseen_accuracy"]) else unseen / 100
        seen, total = overlap["seen_in_training"], first.metrics["test_total"]
        notes.append(listing.overlap_in_words(seen, total, share))
    row = row_of(name_of(split), name + listing.subset_label(first), "yours", records, notes)
    return row | overlap | {"subset": given.get("subset")}


def _overlap(split: Split, records: list[Record]) -> dict[str, Any]:
    """From the predictions if need be: a run scored from a test file cannot have counted it."""
    if {line.command for line in split.train}.isdisjoint(line.command for line in split.test):
        return {}
    return overlap_in(
        [x.metrics if "seen_in_training" in x.metrics else vars(score(x, split)) for x in records]
    )


def overlap_in(counts: Sequence[Counts]) -> dict[str, Any]:
    """How many test commands training has, and the runs' mean percentage right of the others."""
    if not (seen := counts[0].get("seen_in_training")):
        return {}
    unseen = [math.nan if x["unseen_accuracy"] is None else x["unseen_accuracy"] for x in counts]
    return {"seen_in_training": seen, "unseen_accuracy": 100 * fmean(unseen)}


def tell_apart(rows: Sequence[tuple[Any, Row, Record]]) -> None:
    """Models of one name get the settings in which they differ, and failing those a number."""
    alike = defaultdict(list)
    for _, row, record in rows:
        alike[row["model"].removesuffix(listing.subset_label(record))].append(
            (row, listing.settings_of(record))
        )
    for same in alike.values():
        for row, settings in same:
            rivals = {x: [z.get(x) for _, z in same if z.get(x) != y] for x, y in settings.items()}
            own = {x: _telling_part(settings[x], y[0]) for x, y in rivals.items() if y}
            row["model"] += f" ({listing.in_words(own)})" if own else ""
    for split in {split for split, _, _ in rows}:
        own_rows = [row for where, row, _ in rows if where == split]
        for row, name in zip(own_rows, numbered(x["model"] for x in own_rows), strict=True):
            row["model"] = name


def _telling_part(value: object, other: object) -> object:
    """Of a long list, such as a pipeline's steps, the first item that is not the other's."""
    if isinstance(value, list) and isinstance(other, list) and len(str(value)) > 40:
        differing = (_telling_part(x, y) for x, y in zip(value, other, strict=False) if x != y)
        return next(differing, f"{len(value)} items")
    return value


def numbered(names: Iterable[str]) -> list[str]:
    seen, result = Counter[str](), []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


def with_tests(rows: list[Row], baseline: str | None) -> list[Row]:
    """With Student's 95% interval over seeds, and Welch's test against the baseline's row."""
    from scipy.stats import ttest_ind_from_stats  # slow to import

    def spread(row: Row) -> tuple[float, float, int] | None:
        if math.isnan(row["sem"]):
            return None
        return row["mean"], row["sem"] * math.sqrt(row["runs"]), row["runs"]

    named = [row for row in rows if baseline in (None, row["model"])]
    named = named or [row for row in rows if row["model"].startswith(f"{baseline} (")]
    if baseline and len(named) > 1 and named[0]["model"] != baseline:
        choices = some_of([row["model"] for row in named])
        raise ScanlibError(f"The baseline {baseline!r} could be {choices}. Give its whole name.")
    if rows and not named:
        names = some_of([row["model"] for row in rows])
        warnings.warn(
            f"{rows[0]['split']} has no row {baseline!r} to test against, but {names}.",
            stacklevel=3,
        )
    for row in rows:
        if ours := spread(row):
            half = special.stdtrit(row["runs"] - 1, 0.975) * row["sem"]
            row["low"], row["high"] = max(row["mean"] - half, 0), min(row["mean"] + half, 100)
        if named and row is not named[0] and row.get("subset") == named[0].get("subset"):
            row["difference"] = row["mean"] - named[0]["mean"]
            if ours and (base := spread(named[0])) and max(ours[1], base[1]) > 1e-9:
                row["p"] = ttest_ind_from_stats(*ours, *base, equal_var=False).pvalue
    return rows
