"""Rows from the official format, JSON Lines, TSV or CSV. The content decides, not the name."""

import csv
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from scanlib.reading.headers import (
    ACTIONS,
    PREDICTIONS,
    Names,
    column_name,
    find_columns,
    is_header,
    looks_like_a_header,
)
from scanlib.reading.text import problem, read_lines, unquoted

_DELIMITERS = "\t;,|"
_PREAMBLE = 30  # lines in which to look for the first row or the header
_OFFICIAL = re.compile(r"\s*IN\s*:(.*?)(?:^|\s)OUT\s*:(.*)", re.IGNORECASE)
_LABEL = re.compile(r"^\s*OUT:\s*")
_STARTS_OFFICIAL = re.compile(r'[\s"]*IN\s*:', re.IGNORECASE)


class Row(NamedTuple):
    line: int
    command: str | None  # None if the file has no commands, and on a blank line
    actions: str


def read_rows(path: Path, test_commands: Sequence[str] | None = None) -> list[Row]:
    """The rows below any title and header: pairs, or else predictions for these commands."""
    commands_needed = test_commands is None
    names = ACTIONS if commands_needed else PREDICTIONS
    lines = read_lines(path)
    first = next((n for n, line in enumerate(lines) if line.strip()), 0)
    opening = range(first, min(first + _PREAMBLE, len(lines)))
    if opening and re.match(r'\s*\[\s*([{\["]|$)', lines[first]):
        raise problem(path, first + 1, "this is a JSON list. Write one JSON object on each line.")
    for n in opening:
        if _STARTS_OFFICIAL.match(lines[n]):
            broken = next((k for k in opening if "OUT:" in lines[k]), n)
            return list(_official(path, lines, min(n, broken)))
        if lines[n].lstrip().startswith("{"):
            return list(_json_lines(path, lines, n, names, commands_needed))
        if delimiter := _header_delimiter(lines[n], names, alone=False):
            _warn_of_rows_above(path, lines[:n], delimiter, len(_split(lines[n], delimiter)))
            return list(_table(path, lines, n, delimiter, names, commands_needed))
    for n in [] if commands_needed else opening:
        if delimiter := _header_delimiter(lines[n], names, alone=True):
            return list(_table(path, lines, n, delimiter, names, commands_needed))
    rows = list(_without_header(path, lines, opening, test_commands))
    pairs = [(row.command or "", row.actions) for row in rows]
    if commands_needed and pairs and looks_like_a_header(pairs):
        raise problem(
            path,
            rows[0].line,
            f"{pairs[0]} looks like a header, but these are not known column names. Rename "
            "them 'commands' and 'actions'. If it is a pair, add such a header above it.",
        )
    return rows


def _official(path: Path, lines: list[str], start: int) -> Iterator[Row]:
    for number, line in enumerate(lines[start:], start + 1):
        if line := unquoted(line):
            if not (match := _OFFICIAL.fullmatch(line)):
                raise problem(path, number, f"expected 'IN: … OUT: …', found {line[:60]!r}.")
            if re.search(r"\b(IN|OUT):", f"{match[1]} {match[2]}"):
                raise problem(path, number, "there is more than one pair on this line.")
            yield Row(number, match[1], match[2])


def _json_lines(
    path: Path, lines: list[str], start: int, names: Names, commands_needed: bool
) -> Iterator[Row]:
    keys: list[str | None] = []
    for number, line in enumerate(lines[start:], start + 1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line)
        except (RecursionError, ValueError) as error:
            cause = getattr(error, "msg", "nested too deeply")
            raise problem(path, number, f"not one whole JSON object ({cause}).") from error
        if not isinstance(entry, dict):
            raise problem(path, number, "expected a JSON object, as on the lines above.")
        fields = {column_name(key): value for key, value in entry.items()}
        if not keys:  # the first line decides, so that a missing key cannot fall back on another
            columns = find_columns(path, number, list(entry), names, commands_needed)
            keys = [None if n is None else column_name(list(entry)[n]) for n in columns]
        values = []
        for key in filter(None, keys):
            value = fields.get(key)
            if isinstance(value, list) and all(isinstance(word, str) for word in value):
                value = " ".join(value)
            if not isinstance(value, str):
                found = json.dumps(value)[:40] if key in fields else "missing"
                raise problem(path, number, f"the {key} must be a string, but is {found}.")
            values.append(value)
        yield Row(number, values[0] if keys[0] else None, values[-1])


def _table(
    path: Path, lines: list[str], start: int, delimiter: str, names: Names, commands_needed: bool
) -> Iterator[Row]:
    rows = _cells(path, lines, start, delimiter)
    _, header = next(rows)
    command, actions = find_columns(path, start + 1, header, names, commands_needed)
    for number, cells in rows:
        if not any(cells):
            if command is None:
                yield Row(number, None, "")
        elif cells != header:  # files joined together repeat it
            if any(cells[len(header) :]) or len(cells) <= (command or 0):
                cause = f"{len(cells)} cells, where the header has {len(header)}."
                raise problem(path, number, f"{cause} Quote any cell that contains {delimiter!r}.")
            cells += [""] * len(header)  # editors strip the tab before an empty last cell
            yield Row(number, None if command is None else cells[command], cells[actions])


def _without_header(
    path: Path, lines: list[str], opening: range, test_commands: Sequence[str] | None
) -> Iterator[Row]:
    def pairs_with(delimiter: str) -> list[list[str]]:
        rows = (_split(lines[n], delimiter) for n in opening)
        return [cells for cells in rows if len(cells) > 1 and cells[0] and not any(cells[2:])]

    delimiter = max(_DELIMITERS, key=lambda each: len(pairs_with(each)))
    commands_needed = test_commands is None
    if test_commands is not None:
        # A prediction may have a comma in it. It is a pair only if a command stands before that.
        known = {command.lower() for command in test_commands}
        starts = (" ".join(cells[0].lower().split()) for cells in pairs_with(delimiter))
        columns = delimiter == "\t" and any(cells[1] for cells in pairs_with(delimiter))
        if not columns and known.isdisjoint(starts):
            for number, line in enumerate(lines, 1):
                yield Row(number, None, unquoted(_LABEL.sub("", line)))
            return
    for number, cells in _cells(path, lines, 0, delimiter):
        if not any(cells):
            continue
        if any(cells[2:]) or (len(cells) < 2 and commands_needed):
            raise problem(
                path,
                number,
                f"expected a command and its actions, found {lines[number - 1][:60]!r}. Use "
                "'IN: … OUT: …', two columns, or a header that names 'commands' and 'actions'.",
            )
        yield Row(number, cells[0], "".join(cells[1:2]))


def _cells(
    path: Path, lines: list[str], start: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines[start:], start + 1):
        if delimiter != "\t" and line.count('"') % 2:
            raise problem(path, number, "a quotation mark is not closed. A row must be one line.")
        yield number, _split(line, delimiter)


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == "\t" or '"' not in line:  # in TSV a quotation mark is usually just text
        return [unquoted(cell) for cell in line.split(delimiter)]
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _header_delimiter(line: str, names: Names, alone: bool) -> str | None:
    """The delimiter by which this line is a header, if there is one."""
    if _LABEL.fullmatch(line):  # an empty prediction
        return None
    return next((x for x in _DELIMITERS if is_header(_split(line, x), names, alone)), None)


def _warn_of_rows_above(path: Path, above: list[str], delimiter: str, columns: int) -> None:
    if any(sum(map(bool, _split(line, delimiter))) == columns for line in above):
        warnings.warn(
            f"{path}, line {len(above) + 1}: this is read as the header, so the lines above it are "
            "left out as a title. If they are data, put a header on the first line.",
            stacklevel=2,
        )
