"""Which test line each prediction answers. Every score goes through `pair`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from scanlib.data.key import Key
from scanlib.data.table import Column
from scanlib.errors import ScanlibError, some_of
from scanlib.scoring import Prediction

BY_COMMAND, BY_ID, BY_ORDER, AS_STORED = "by command", "by id", "by order", "in sorted order"
_SUBSET = "--subset (in Python, subset=True)"


class Answers(NamedTuple):
    source: str
    predictions: Sequence[Prediction]
    commands: Sequence[str] | None = None
    ids: Sequence[Column] = ()
    places: Sequence[int] | None = None  # in the sorted test, for what a run has stored
    is_mapping: bool = False  # which cannot repeat a command, although a test may


def pair(answers: Answers, key: Key, subset: bool = False) -> tuple[dict[int, Prediction], str]:
    """The prediction for each answered test line, by the line's number, and how it was found."""
    size = len(key.as_given)
    if answers.commands is not None:
        given, wanted = [*map(key.command, answers.commands)], [x.command for x in key.lines]
        if answers.is_mapping:
            times = Counter(wanted)
            each = [n for n, command in enumerate(given) for _ in range(times[command] or 1)]
            answers = answers._replace(predictions=[answers.predictions[n] for n in each])
            given = [given[n] for n in each]
        how, rows = BY_COMMAND, _match(answers.source, "commands", given, wanted, subset)
    elif answers.places is not None:
        _check_count(answers, key, len(answers.places) if subset else size)
        how, rows = AS_STORED, {key.in_sorted_order[x]: n for n, x in enumerate(answers.places)}
    elif by_id := _by_id(answers, key, subset):
        how, rows = BY_ID, by_id
    elif subset:
        raise ScanlibError(
            f"To score a subset, give each prediction with its command. {answers.source} has none."
        )
    else:
        _check_count(answers, key, size)
        how, rows = BY_ORDER, {n: n for n in range(size)}
    return {n: answers.predictions[rows[n]] for n in sorted(rows)}, how


def _by_id(answers: Answers, key: Key, subset: bool) -> dict[int, int] | None:
    """By the test's own ids, or else by line numbers. None if those only count the rows."""
    size, source, own = len(key.as_given), answers.source, set(key.ids)
    counted = {x: rows for x in answers.ids if (rows := _line_numbers(x.labels))}
    if key.ids and [*key.ids] != [*map(str, range(size))]:  # Q3 is then a misspelt q3
        counted = {x: rows for x, rows in counted.items() if x.labels[0].isdecimal()}
    shared = {x: len(own.intersection(x.labels)) for x in answers.ids}
    # A column of unknown meaning is taken for ids only if it fits, or nearly.
    ids = [
        x for x in shared if x.kind == "id" or not x.name or x in counted or 2 * shared[x] > size
    ]
    if not ids:
        return None
    best = max(ids, key=lambda x: (shared[x], x in counted))
    in_order = counted.get(best) == [*range(len(best.labels))]
    if best.kind != "id" and in_order and own != {*best.labels}:
        return None
    by_own = own and (best not in counted or shared[best])
    # An unnamed index may count the test's lines, or the rows of this table before it was sorted.
    is_vague = best.kind != "id" and best in counted and best.labels != key.ids
    if is_vague or (not by_own and len({tuple(rows) for rows in counted.values()}) > 1):
        raise ScanlibError(
            f"Cannot tell whether {best} of {source} numbers the test's lines. If so, name it "
            "'id', and no other column so. If the rows are in the test's order, remove it."
        )
    if by_own:
        return _match(source, "ids", best.labels, key.ids, subset)
    if best in counted:
        _check_count(answers, key, size)
        return None if in_order else {line: n for n, line in enumerate(counted[best])}
    numbering = _numbering(best.labels, size)
    return _match(source, "ids", best.labels, numbering, subset=False)


def _numbering(labels: list[str], size: int) -> list[str]:
    """Line numbers from 0 or 1, written as these labels are: 7, 007 or item-7."""
    prefix = labels[0].rstrip("0123456789")
    digits = min(len(label) for label in labels) - len(prefix)
    first = 0 if f"{prefix}{0:0{max(digits, 1)}}" in labels else 1
    return [f"{prefix}{n:0{max(digits, 1)}}" for n in range(first, first + size)]


def _line_numbers(labels: list[str]) -> list[int] | None:
    """The line that each label counts to, if together they count all lines once."""
    lines = {label: n for n, label in enumerate(_numbering(labels, len(labels)))}
    return [lines[label] for label in labels] if lines.keys() == set(labels) else None


def _match(
    source: str, what: str, given: Sequence[str], wanted: Sequence[str], subset: bool
) -> dict[int, int]:
    """Each test line's row. A name must occur as often as in the test, or less in a subset."""
    found, expected = Counter(given), Counter(wanted)
    faults = {
        "missing": [] if subset and found else list(expected - found),
        "not in the test set": [name for name in found if name not in expected],
        "repeated": [name for name in found - expected if name in expected],
    }
    if any(faults.values()):
        listed = "; ".join(f"{len(x):,} {fault}: {some_of(x)}" for fault, x in faults.items() if x)
        hint = f"Correct the {what}, or give their test with --test (in Python, its Split)."
        if found and not found - expected and what == "commands":
            hint = f"To score only those that it has, give {_SUBSET}."
        elif faults["not in the test set"] == [*given[:1]] and what == "commands":
            hint += " If the first line is a header, name its column with --column."
        raise ScanlibError(
            f"The {what} in {source} are not those of the test set. {listed}. {hint}"
        )
    rows = defaultdict(list)
    for n, name in reversed([*enumerate(given)]):
        rows[name].append(n)
    return {n: rows[name].pop() for n, name in enumerate(wanted) if rows[name]}


def _check_count(answers: Answers, key: Key, size: int) -> None:
    count = len(answers.predictions)
    if count == size:
        return
    if count < size:
        missing = some_of([line.command for line in key.as_given[count:]])
        detail = f"If they are in order, none is given for {missing}."
    elif count % size == 0:
        detail = f"That is {count // size} lines for each command. Keep only the best of each."
    else:
        spare = some_of([each.actions for each in answers.predictions[size:]])
        detail = f"Left over at the end: {spare}. If there is a header, name it with --column."
    raise ScanlibError(
        f"{count:,} predictions in {answers.source}, for {size:,} test commands. {detail}"
    )
