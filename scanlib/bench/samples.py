"""Where a prompted model answered only a sample of a test, every row is scored on that sample."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from scanlib.bench import listing
from scanlib.bench.rows import Row, row_of
from scanlib.data.key import Key
from scanlib.runs.learners import OUTSIDE
from scanlib.runs.predictions import read_predictions
from scanlib.runs.records import PREDICTIONS, Record
from scanlib.runs.run import Data, Run
from scanlib.runs.store import Store
from scanlib.scoring import count_answers
from scanlib.splits import Split

_key = lru_cache(maxsize=1)(Key)  # of a test that many runs share


def sample_among(records: Iterable[Record]) -> list[int]:
    """The rows of the sorted test that all were asked. A larger sample includes a smaller one."""
    samples = (x.specification.get("subset") for x in records if x.kind == "method")
    return min(filter(None, samples), key=len, default=[])


def narrowed(record: Record, split: str | Split, sample: Sequence[int]) -> Record:
    """The record as if only those rows had been asked. One that lacks some is left as it is."""
    if not sample or PREDICTIONS not in record.files:
        return record
    lines = Run(OUTSIDE, Data.of(split), seed=record.specification["seed"]).load_split()
    rows = record.specification.get("subset", range(len(lines.test)))
    stored = read_predictions(record.file(PREDICTIONS))
    if len(stored) != len(rows) or not {*sample} <= {*rows}:  # meta seq2seq has tests of its own
        return record
    answers = dict(zip(rows, stored, strict=True))
    right = _key(lines.test).are_right([answers[n] for n in sample], sample)
    metrics = count_answers(dict(zip(sample, right, strict=True)), lines)
    metrics = {"seen_in_training": 0, "subset_of": len(lines.test)} | metrics
    metrics |= {x: record.metrics[x] for x in ("caveat", "cut_off") if x in record.metrics}
    return replace(record, metrics=metrics, specification=record.specification | {"subset": sample})


def published_on(row: Row, split: str | Split, sample: Sequence[int]) -> Row:
    """One of the book's rows, on the sample. A paper's figure has no answers to score again."""
    if not sample or not row["ids"]:
        return row
    folders = (next(Store.published().folder.glob(f"*-{x}")) for x in row["ids"])
    records = [narrowed(Record.read(folder), split, sample) for folder in folders]
    name = row["model"] + listing.subset_label(records[0])
    new = row_of(row["split"], name, row["source"], records, [row["note"]])
    return new | {"citation": row["citation"], "subset": records[0].specification.get("subset")}
