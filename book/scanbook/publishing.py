"""Move the book's finished runs from a working folder into `results/published`."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from scanbook import catalog
from scanbook.studies.beyond import analysis as in_english
from scanbook.studies.leaderboard import analysis
from scanbook.studies.leaderboard.experiments import CONTENDERS
from scanbook.studies.pretrained import experiments as pretrained
from scanlib.bench.published import COMPARISONS, LEADERBOARD
from scanlib.bench.rows import overlap_in, row_of
from scanlib.files import write_atomically
from scanlib.runs.records import WEIGHTS
from scanlib.runs.store import Store, contents_of


def publish(local: Store, published: Store) -> list[str]:
    """Copy the declared runs that are not published yet. Returns a line for each thing done.

    A published run is never replaced, so none can be repeated for its score.
    """
    notes = []
    present = {record.folder.name for record in local.records()}
    for run, record in local.results(catalog.declared_runs()):
        present.discard(record.folder.name)
        if published.find(run) is None:
            published.receive(run, contents_of(record, leave_out=[WEIGHTS]))
            notes.append(f"Published {run}.")
    for run, record in published.results(catalog.runs_with_weights(published)):
        if (record.folder / WEIGHTS).exists():
            continue
        source = local.find(run)
        if source and source.files[WEIGHTS] == record.files[WEIGHTS]:
            write_atomically(record.folder / WEIGHTS, source.weights.read_bytes())
            notes.append(f"Published the weights of {run}.")
        else:
            notes.append(f"The weights of {run} belong in the book, but {local.folder} lacks them.")
    write_tables(published)
    notes = notes or ["There is nothing new to publish."]
    if present:
        notes.append(f"Runs left out, because no experiment declares them: {len(present)}.")
    return notes


def tables(published: Store) -> dict[str, bytes]:
    """The files from which the library has `leaderboard`, and the other rows of `compare`."""
    cells = analysis.cells(published) + in_english.cells(published) + pretrained.cells(published)
    others = _comparisons(published, {cell["method"] for cell in cells})
    return {LEADERBOARD: _as_json(cells), COMPARISONS: _as_json([*others])}


def write_tables(published: Store) -> None:
    for name, content in tables(published).items():
        write_atomically(published.folder / name, content)


def _comparisons(published: Store, on_the_board: set[str]) -> Iterator[dict[str, Any]]:
    rows = defaultdict(list)
    for entry in sorted(catalog.ENTRIES, key=lambda entry: entry.is_variant):
        rows[entry.split, entry.model].append(entry)
    order = [*CONTENDERS, *(model for _, model in rows)]
    for (split, model), entries in sorted(rows.items(), key=lambda x: order.index(x[0][1])):
        runs = dict.fromkeys(run for entry in entries for run in entry.runs)
        if records := [result.record for result in published.results(runs)]:
            fit = in_english.fit_in_words(published, [*runs])
            notes = [entries[0].note, fit, analysis.parts_in_words(records)]
            row = row_of(split, model, "scanlib", records, notes)
            row |= overlap_in([record.metrics for record in records])
            is_variant = entries[0].is_variant or model not in on_the_board
            yield row | {"citation": "scanlib's published runs", "variant": is_variant}
    for figure in catalog.FIGURES:
        yield figure._asdict() | {"accuracies": (), "ids": (), "variant": True}


def _as_json(rows: list[dict[str, Any]]) -> bytes:
    """A row on each line. Rounding keeps the last bits of a mean, which vary, out of the file."""

    def plain(x: object) -> object:
        return (None if math.isnan(x) else round(x, 10)) if isinstance(x, float) else x

    lines = (json.dumps({name: plain(x) for name, x in row.items()}) for row in rows)
    return ("[\n" + ",\n".join(lines) + "\n]\n").encode()
