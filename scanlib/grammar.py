"""The SCAN language: its 20,910 commands, their parse and their meaning.

    command = clause | clause "and" clause | clause "after" clause
    clause  = phrase | phrase "twice" | phrase "thrice"
    phrase  = verb | (verb | "turn") ["opposite" | "around"] direction

Commands and action sequences are strings of words with single spaces between them.
"""

import reprlib
from dataclasses import dataclass
from functools import cache
from itertools import product

from scanlib.errors import ScanlibError

VERBS = {"walk": "I_WALK", "look": "I_LOOK", "run": "I_RUN", "jump": "I_JUMP"}
DIRECTIONS = {"left": "I_TURN_LEFT", "right": "I_TURN_RIGHT"}
MANNERS = ("opposite", "around")
REPEATS = {"twice": 2, "thrice": 3}
CONJUNCTIONS = ("and", "after")
WORDS = frozenset([*VERBS, "turn", *DIRECTIONS, *MANNERS, *REPEATS, *CONJUNCTIONS])

# The official files' spelling of each action, and the paper's.
PAPER_SPELLING = {
    "I_WALK": "WALK",
    "I_LOOK": "LOOK",
    "I_RUN": "RUN",
    "I_JUMP": "JUMP",
    "I_TURN_LEFT": "LTURN",
    "I_TURN_RIGHT": "RTURN",
}


@dataclass(frozen=True)
class Clause:
    """A clause such as "jump around left twice". Words that it lacks are None."""

    verb: str  # or "turn"
    manner: str | None = None
    direction: str | None = None
    repeat: str | None = None

    def __str__(self) -> str:
        return " ".join(filter(None, (self.verb, self.manner, self.direction, self.repeat)))

    @property
    def actions(self) -> str:
        """What the clause means, as a string of actions."""
        act = [VERBS[self.verb]] if self.verb != "turn" else []
        turn = [DIRECTIONS[self.direction]] if self.direction else []
        if self.manner == "opposite":
            phrase = turn + turn + act
        elif self.manner == "around":
            phrase = (turn + act) * 4
        else:
            phrase = turn + act
        return " ".join(phrase * (REPEATS[self.repeat] if self.repeat else 1))


@dataclass(frozen=True)
class Command:
    """One clause, or two with a conjunction. The clauses stand in the order of the words."""

    clauses: tuple[Clause, ...]
    conjunction: str | None = None

    def __str__(self) -> str:
        return f" {self.conjunction} ".join(str(clause) for clause in self.clauses)

    @property
    def actions(self) -> str:
        """Its actions, as a string: "x and y" is x then y, and "x after y" is y then x."""
        clauses = self.clauses[::-1] if self.conjunction == "after" else self.clauses
        return " ".join(clause.actions for clause in clauses)


@cache
def generate() -> tuple[Command, ...]:
    """Return every command of the language, each a `Command`, as a tuple in alphabetical order."""
    phrases: list[tuple[str, str | None, str | None]] = [(verb, None, None) for verb in VERBS]
    phrases += product([*VERBS, "turn"], [None, *MANNERS], DIRECTIONS)
    clauses = [Clause(*phrase, repeat) for phrase in phrases for repeat in (None, *REPEATS)]
    commands = [Command((clause,)) for clause in clauses]
    commands += [Command((x, y), word) for x, word, y in product(clauses, CONJUNCTIONS, clauses)]
    return tuple(sorted(commands, key=str))


def parse(command: str | Command) -> Command:
    """Return the parse, as a `Command`. An error names the first wrong word, and what could fit."""
    if not isinstance(command, str | Command | Clause):
        found = reprlib.repr(command)
        raise ScanlibError(f"A command is one string, such as 'jump twice', not {found}.")
    words = _Words(str(command))
    clauses = [_parse_clause(words)]
    conjunction = words.take(*CONJUNCTIONS)
    if conjunction:
        clauses.append(_parse_clause(words))
    words.finish()
    return Command(tuple(clauses), conjunction)


def interpret(command: str | Command) -> str:
    """Return a command's actions, as one string: "jump twice" gives "I_JUMP I_JUMP"."""
    return parse(command).actions


def _parse_clause(words: "_Words") -> Clause:
    verb = words.require(*VERBS, "turn")
    manner = words.take(*MANNERS)
    needs_direction = manner or verb == "turn"
    direction = words.require(*DIRECTIONS) if needs_direction else words.take(*DIRECTIONS)
    return Clause(verb, manner, direction, words.take(*REPEATS))


class _Words:
    """A cursor over a command, which remembers what it was offered at its present word."""

    def __init__(self, command: str) -> None:
        self.words = command.lower().split()
        self.position = 0
        self.expected: list[str] = []

    def take(self, *choices: str) -> str | None:
        if self.position < len(self.words) and self.words[self.position] in choices:
            self.position += 1
            self.expected = []
            return self.words[self.position - 1]
        self.expected += [repr(choice) for choice in choices]
        return None

    def require(self, *choices: str) -> str:
        word = self.take(*choices)
        if word is None:
            raise self._error()
        return word

    def finish(self) -> None:
        if self.position < len(self.words):
            self.expected.append("the end of the command")
            raise self._error()

    def _error(self) -> ScanlibError:
        if self.position < len(self.words):
            problem = f"word {self.position + 1} is {self.words[self.position]!r}"
        else:
            problem = f"it ends after {self.words[-1]!r}" if self.words else "it is empty"
        *others, last = self.expected
        expected = f"{', '.join(others)} or {last}" if others else last
        command = " ".join(self.words)
        return ScanlibError(f"{command!r} is not a SCAN command: {problem}; expected {expected}.")
