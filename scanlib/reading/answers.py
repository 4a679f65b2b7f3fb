"""Line someone's predictions up with the test, and say so if they look like a slip."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from scanlib.errors import ScanlibError, some_of
from scanlib.pairs import Pair, official_command
from scanlib.scoring import Prediction

_START = re.compile(r"<s>|[<\[]?[sb]os[>\]]?", re.IGNORECASE)
_END = re.compile(r"</s>|[<\[]?eos[>\]]?|[<\[](end|pad|\|endoftext\|)[>\]]", re.IGNORECASE)

_MARKER = re.compile(r"(<[^<>]+>)")  # tokenizers write "I_JUMP</s>" without a space


def check_count(name: str, given: list[Any], lines: Sequence[Pair]) -> None:
    if len(given) == len(lines):
        return
    if len(given) < len(lines):
        missing = some_of([line.command for line in lines[len(given) :]])
        detail = f"If they are in order, none is given for {missing}."
    else:
        detail = f"Left over at the end: {some_of(given[len(lines) :])}."
    raise ScanlibError(
        f"{len(given):,} predictions in {name}, for {len(lines):,} test commands. {detail}"
    )


def in_test_order(name: str, given: list[Any], lines: Sequence[Pair], scan: bool) -> list[Any]:
    """Put paired predictions into test order. A command must occur as often as in the test."""
    respell = official_command if scan else lambda command: " ".join(command.split())
    answers = defaultdict(list)
    for pair in reversed(given):
        if not isinstance(pair, tuple | list) or [isinstance(x, str) for x in pair] != [True] * 2:
            raise ScanlibError(f"Expected a (command, prediction) pair of strings, not {pair!r}.")
        answers[respell(pair[0])].append(pair[1])
    commands = [respell(line.command) for line in lines]
    wanted, found = Counter(commands), Counter({x: len(each) for x, each in answers.items()})
    faults = {
        "missing": list(wanted - found),
        "not in the test set": [command for command in found if command not in wanted],
        "repeated": [command for command in found - wanted if command in wanted],
    }
    if any(faults.values()):
        listed = "; ".join(f"{len(x):,} {fault}: {some_of(x)}" for fault, x in faults.items() if x)
        raise ScanlibError(f"The commands in {name} are not those of the test set. {listed}.")
    return [answers[command].pop() for command in commands]


def without_markers(actions: str, vocabulary: set[str]) -> str:
    """Without start and end markers, unless the test's own answers use those words."""
    parts = ([x] if x in vocabulary else _MARKER.split(x) for x in actions.split())
    words = [word for part in parts for word in part if word]
    while words and words[-1] not in vocabulary and _END.fullmatch(words[-1]):
        words.pop()
    if words and words[0] not in vocabulary and (_START.fullmatch(words[0]) or words[0] == "<pad>"):
        del words[0]
    return " ".join(words)


def warn_if_foreign(name: str, predictions: Sequence[Prediction], targets: Sequence[str]) -> None:
    known = {word for target in targets for word in target.split()}
    foreign = [each.actions for each in predictions if not known.issuperset(each.actions.split())]
    if len(foreign) > 0.9 * len(predictions):
        warnings.warn(
            f"Nearly all of {name} have a word that is in no answer, such as {foreign[0]!r}. "
            "A prediction should be only its actions, with spaces between them.",
            stacklevel=3,
        )


def warn_if_shuffled(
    name: str, predictions: Sequence[Prediction], targets: Sequence[str], correct: int
) -> None:
    anywhere = (Counter(each.actions for each in predictions) & Counter(targets)).total()
    if len(targets) >= 100 and correct < 0.02 * len(targets) and anywhere > 0.1 * len(targets):
        warnings.warn(
            f"Only {correct:,} of {name} are right, but {anywhere:,} would be in another order. "
            "If they follow another file's order, score against that file, or give each "
            "prediction with its command.",
            stacklevel=3,
        )
