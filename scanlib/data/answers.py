"""Someone's predictions, with whatever says which test lines they answer."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

from scanlib.data.formats import read_table
from scanlib.data.key import Key
from scanlib.data.names import COMMAND, GENERATION, KNOWN, OUTPUT, PREDICTION, REFERENCE
from scanlib.data.pairing import Answers
from scanlib.data.structured import from_python
from scanlib.data.table import NUMBER, Column, Table
from scanlib.data.text import as_path
from scanlib.scoring import Prediction

_STORED = ["prediction", "ended", "oracle", "search_error"]  # the header of a run's own file


def read_answers(given: Any, key: Key, column: str | None = None) -> tuple[Answers, Table, Column]:
    """From a file or a container. Also returns the table and the column that they came from."""
    if isinstance(given, str | os.PathLike):
        table = read_table(as_path("predictions", given), [column] if column else [], key)
    else:
        table = from_python("the predictions", given, key)
    chosen = table.pick(column, "--column") if column is not None else _choose(table, key)
    if [each.name for each in table.columns] == _STORED:  # its oracle is empty where it agrees
        rows = zip(chosen.labels, table.columns[0].labels, table.columns[1].labels, strict=True)
        stored = [Prediction(x or y, ended == "1" or chosen.place > 1) for x, y, ended in rows]
        return Answers(table.source, stored, places=range(len(stored))), table, chosen

    predictions = _predictions(table, chosen)
    commands = _commands(table, key, chosen)
    ids = table.ids(chosen, own=key.ids) if predictions and not commands else []
    if not (commands or ids):
        predictions = _with_blank_lines(table, predictions, len(key.lines))
    answers = Answers(table.source, predictions, table.texts(commands) if commands else None, ids)
    if isinstance(given, Mapping) and list(given) == list(commands.cells if commands else ()):
        answers = answers._replace(is_mapping=True)
    return answers, table, chosen


def _choose(table: Table, key: Key) -> Column:
    """The column that is named as the predictions, or else the only one that could be them."""
    found = table.named(PREDICTION, GENERATION)
    if not found:
        unknown = [x for x in table.columns if x.kind not in KNOWN and _may_answer(x, key)]
        found = table.named(OUTPUT, REFERENCE) + unknown
        found = found or ([] if table.has_names else table.columns[-1:])
    if len(found) == 1 and (found[0].kind in KNOWN or not table.has_names):
        return found[0]

    def likeness(column: Column) -> tuple[bool, int]:
        words = re.findall(r"[^\s\[\]',]+", " ".join(column.labels[:50]))
        shared = sum(word in key.answers.words for word in words)
        return bool(shared) and column.kind not in REFERENCE, shared

    best = max(reversed(found or table.columns), key=likeness, default=Column("", 1, []))
    name = best.name or best.place
    remedy = f"Choose one, as in --column {name} (in Python, column={name!r})."
    raise table.question("cannot tell which column has the predictions.", remedy)


def _may_answer(column: Column, key: Key) -> bool:
    """Commands, ids and scores are no predictions, and neither is a spreadsheet's unused column."""
    numbers = all(map(NUMBER.fullmatch, column.labels))
    if numbers and not any(map(NUMBER.fullmatch, key.answers.texts)):
        return False
    return not key.mostly_commands(column.cells) and (bool(column.name) or any(column.labels))


def _commands(table: Table, key: Key, chosen: Column) -> Column | None:
    """The column that holds the test's commands, or else one that claims to."""
    others = [column for column in table.columns if column is not chosen]
    named = [column for column in others if column.kind in COMMAND]
    unknown = [column for column in others if column.kind == "id" or column.kind not in KNOWN]
    holding = [column for column in named + unknown if key.mostly_commands(column.cells)]
    if not table.has_names and chosen.place == len(table.columns) == 2:
        (first,) = others
        are_targets = 2 * sum(x in key.answers for x in first.labels) > len(first.labels)
        if _may_answer(first, key) and not (are_targets or table.ids(chosen, own=key.ids)):
            named = others
    return next(iter(holding + named), None)


def _predictions(table: Table, chosen: Column) -> list[Prediction]:
    cells = [x.actions if isinstance(x, Prediction) else x for x in chosen.cells]
    for row, cell in enumerate(cells):
        if isinstance(cell, list) and any(not isinstance(x, str) or " " in x for x in cell[1:]):
            remedy = f"For the first, give --column {chosen.name or chosen.place}.0"
            raise table.problem(row, f"{chosen} has several answers. {remedy}")
    ended = [x.ended if isinstance(x, Prediction) else True for x in chosen.cells]
    return [*map(Prediction, table.texts(replace(chosen, cells=cells)), ended)]


def _with_blank_lines(table: Table, given: list[Prediction], expected: int) -> list[Prediction]:
    """A blank line is an empty prediction, unless the whole file is double-spaced."""
    total, filled = len(given) + len(table.blanks), dict(zip(table.numbers, given, strict=True))
    if total <= expected:
        return [filled.get(n, Prediction("")) for n in sorted([*filled, *table.blanks])]
    evenly = {y - x for x, y in pairwise(table.numbers)} == {2}
    spaced = len(given) == expected and (evenly or len(table.columns) > 1)
    if not table.blanks or len(given) > expected or spaced:
        return given
    raise replace(table, numbers=table.blanks).problem(
        0,
        f"cannot tell which blank lines are empty predictions: there are {total:,} lines, "
        f"{len(table.blanks):,} of them blank, for {expected:,} test commands. Remove the spare "
        "lines, or give each prediction with its command.",
    )
