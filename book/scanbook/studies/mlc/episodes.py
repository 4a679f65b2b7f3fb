"""MLC's episodes: each has a grammar of its own, 14 study items and some queries."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations
from random import Random
from typing import NamedTuple

from scanlib import miniscan
from scanlib.pairs import Pair

WORDS = ["dax", "lug", "wif", "zup", "fep", "blicket", "kiki", "tufa", "gazzer"]
COLOURS = ["RED", "BLUE", "GREEN", "YELLOW", "PURPLE", "PINK"]
LONGEST = 8  # words in a command, and circles in an answer
STUDIED, ASKED = 14, 10
VALIDATION = 200  # episodes

Words = tuple[str, ...]


class Item(NamedTuple):
    command: Words
    answer: Words

    @classmethod
    def of(cls, line: Pair) -> "Item":
        return cls(tuple(line.command.split()), tuple(line.actions.split()))


class Episode(NamedTuple):
    study: Sequence[Item]
    queries: Sequence[Item]


class Function(NamedTuple):
    """`x kiki x → 1 0` has the name "kiki", the arguments "xx" and the template (1, 0)."""

    name: str
    arguments: str  # u is one word, and x any phrase. The name follows the first
    template: tuple[int, ...]

    def match(self, command: Words) -> tuple[Words, ...] | None:
        """Its arguments in this command. The first is as long as it can be."""
        if self.name not in command:
            return None
        for n in range(len(command) - 1, 0, -1):
            if command[n] == self.name:
                parts = (command[:n], command[n + 1 :]) if command[n + 1 :] else (command[:n],)
                if len(parts) == len(self.arguments) and all(
                    kind == "x" or len(x) == 1
                    for kind, x in zip(self.arguments, parts, strict=True)
                ):
                    return parts
        return None

    def swapped(self) -> "Function":
        return self._replace(template=tuple(len(self.arguments) - 1 - n for n in self.template))


class Grammar(NamedTuple):
    colours: dict[str, str]  # of its four primitives
    functions: tuple[Function, ...]  # an earlier one has wider scope

    @classmethod
    def draw(cls, random: Random) -> "Grammar":
        words, functions = random.sample(WORDS, 7), []
        for name in words[4:]:
            arguments = "".join(random.choices("ux", k=random.choice((1, 2))))
            template = [0, len(arguments) - 1]
            while len(template) < LONGEST and random.random() >= 0.6:
                template.append(random.randrange(len(arguments)))
            random.shuffle(template)
            functions.append(Function(name, arguments, tuple(template)))
        return cls(dict(zip(words, random.sample(COLOURS, 4), strict=False)), tuple(functions))

    def interpret(self, command: Words) -> Words:
        """By the first rule that matches, or else word by word. A KeyError if it means nothing."""
        if len(command) == 1:
            return (self.colours[command[0]],)
        for function in self.functions:
            if parts := function.match(command):
                meanings = [self.interpret(part) for part in parts]
                return sum([meanings[n] for n in function.template], ())
        return self.interpret(command[:1]) + self.interpret(command[1:])

    def items(self, random: Random) -> Iterator[Item]:
        """Distinct ones, without end. A phrase is a word, a word and a phrase, or a function's."""
        patterns: list[Words] = [("u",), ("u", "x")]
        patterns += [(x.arguments[0], x.name, *x.arguments[1:]) for x in self.functions]
        primitives, seen = [*self.colours], set()
        while True:
            words, waiting = list[str](), ["x"]
            while waiting and len(words) + len(waiting) <= LONGEST:
                if (first := waiting.pop()) == "x":
                    waiting += reversed(random.choice(patterns))
                else:
                    words.append(random.choice(primitives) if first == "u" else first)
            if not waiting and (command := tuple(words)) not in seen:
                seen.add(command)
                if 0 < len(answer := self._meaning(command)) <= LONGEST:
                    yield Item(command, answer)

    def solves_miniscan(self) -> bool:
        """Whether some naming of its words gives all 24 items, whatever its rules look like."""
        for names in permutations(("fep", "blicket", "kiki")):
            functions = (x._replace(name=y) for x, y in zip(self.functions, names, strict=True))
            renamed = Grammar(miniscan.COLOURS, tuple(functions))
            if all(renamed._meaning(x) == y for part in _miniscan() for x, y in part):
                return True
        return False

    def _meaning(self, command: Words) -> Words:
        try:
            return self.interpret(command)
        except KeyError:
            return ()


def episode_of(grammar: Grammar, random: Random, queries: int = ASKED) -> Episode:
    """The authors' 24 items are shuffled. Any further queries come after those."""
    stream = grammar.items(random)
    items = [next(stream) for _ in range(STUDIED + ASKED)]
    random.shuffle(items)
    items += [next(stream) for _ in range(queries - ASKED)]
    return Episode(items[:STUDIED], items[STUDIED:])


def for_training(random: Random, queries: int, copies: int) -> Episode:
    """With targets as a person might give them. Some study items are asked too, as they stand."""
    grammar = _other_than_the_test(random)
    while grammar in _validation_grammars():
        grammar = _other_than_the_test(random)
    study, asked = episode_of(grammar, random, queries)
    asked = [Item(x.command, _noisy(_biased(x, grammar, study, random), random)) for x in asked]
    asked += random.sample(study, copies)
    random.shuffle(asked)
    return Episode(study, asked)


def for_validation() -> list[Episode]:
    return [episode_of(x, Random(f"validation:{n}")) for n, x in enumerate(_validation_grammars())]


def naming(random: Random) -> dict[str, str]:
    """Other words and colours for miniSCAN's, as each person had."""
    words, colours = (random.sample(names, len(names)) for names in (WORDS, COLOURS))
    return dict(zip(WORDS + COLOURS, words + colours, strict=True))


def miniscan_under(names: dict[str, str], random: Random) -> Episode:
    study, queries = ([renamed(item, names) for item in part] for part in _miniscan())
    return Episode(random.sample(study, len(study)), queries)


def renamed(item: Item, names: dict[str, str]) -> Item:
    return Item(*(tuple(names[x] for x in side) for side in item))


def _biased(item: Item, grammar: Grammar, study: Sequence[Item], random: Random) -> Words:
    """A tenth of the targets are one-to-one, and in a tenth a function may swap its arguments."""
    if (draw := random.random()) < 0.8:
        return item.answer
    if draw < 0.9:
        alone = {x[0]: y[0] for x, y in study if len(x) == 1}
        return tuple(alone.get(word) or random.choice(COLOURS) for word in item.command)
    functions = tuple(random.choice((x, x.swapped())) for x in grammar.functions)
    answer = grammar._replace(functions=functions).interpret(item.command)
    return answer if len(answer) <= LONGEST else item.answer


def _noisy(answer: Words, random: Random) -> Words:
    """One circle in a hundred gives way to any colour or, unless it is the first, to the end."""
    circles = list[str]()
    for circle in answer:
        if random.random() < 0.01:
            circle = random.choice([*COLOURS, ""] if circles else COLOURS)
        if not circle:
            break
        circles.append(circle)
    return tuple(circles)


def _other_than_the_test(random: Random) -> Grammar:
    while (grammar := Grammar.draw(random)).solves_miniscan():
        pass
    return grammar


@cache
def _validation_grammars() -> list[Grammar]:
    return [_other_than_the_test(Random(f"grammar:{n}")) for n in range(VALIDATION)]


@cache
def _miniscan() -> Episode:
    return Episode(*([*map(Item.of, part)] for part in miniscan.lines()))
