"""NQG's search (Shaw et al., 2021): compress pairs into rules, one greedy step at a time."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from scanlib.methods.qcfg import SLOTS, STAND_INS, WORD_COST, Chart, Grammar, Rule, runs_of

SAMPLE = 10  # pairs on which the rise in ambiguity is estimated
HOLE = STAND_INS[2]

Report = Callable[[float], None]  # told the share of some work that is done


class Search(NamedTuple):
    """What a rule costs, and which rules may be proposed."""

    token_cost: int = WORD_COST  # bits. A slot costs one
    repeats: bool = True  # whether a slot may stand twice among the actions
    brackets: str = ""  # an opening and a closing token, which a rule's actions must balance
    wordless: bool = False  # whether a rule's command may be two slots, and no word

    def cost(self, rule: Rule) -> int:
        return rule.cost_at(self.token_cost)

    def allows(self, rule: Rule) -> bool:
        depth = 0
        for token in rule.actions if self.brackets else "":
            depth += (token == self.brackets[0]) - (token == self.brackets[1])
            if depth < 0:
                return False
        return depth == 0 and (self.wordless or bool(rule.command.strip(SLOTS)))


def induce(
    rules: Iterable[Rule],
    pairs: Sequence[Rule],
    random: Random,
    report: Report | None = None,
    search: Search = Search(),  # noqa: B008
) -> Grammar:
    """Shorten the rules for as long as that saves more bits than ambiguity costs on the pairs."""
    grammar = without_derivable(rules)
    halves: dict[Rule, list[Rule]] = {}
    steps, done = 0, 0.0
    while True:
        proposers = defaultdict(list)
        for rule in grammar.rules:
            if rule not in halves:
                halves[rule] = [
                    *filter(search.allows, missing_halves(grammar, rule, search.repeats))
                ]
            for half in halves[rule]:
                proposers[half].append(rule)

        savings = {x: sum(map(search.cost, old)) - search.cost(x) for x, old in proposers.items()}
        best, most = None, 0.0
        for new in sorted(savings, key=savings.__getitem__, reverse=True):
            if savings[new] <= most:
                break
            gain = savings[new] - _rise(grammar, new, proposers[new], pairs, random)
            if gain > most:
                best, most = new, gain
        if best is None:
            return grammar

        if report:  # each proposal that would still save bits is taken for a step to come
            steps += 1
            report(done := max(done, steps / (steps + sum(x > 0 for x in savings.values()))))
        holds = holder_of(best)
        grammar = without_derivable([*grammar.rules, best], holds)
        halves = {rule: found for rule, found in halves.items() if not holds(rule)}


def without_derivable(rules: Iterable[Rule], suspect: Callable[[Rule], object] = bool) -> Grammar:
    grammar = Grammar(rules)
    return Grammar(x for x in grammar.rules if not (suspect(x) and grammar.derives(x)))


def holder_of(rule: Rule) -> Callable[[Rule], object]:
    """Tells whether another rule has this one's runs, in order, on both sides."""
    command, actions = (_in_order(side) for side in rule)
    return lambda other: command(other.command) and actions(other.actions)


def missing_halves(grammar: Grammar, rule: Rule, repeats: bool = True) -> list[Rule]:
    """Split the rule in every way. Wherever the grammar derives one half, give the other."""
    command, actions = rule.as_pair()
    chart = Chart(grammar, actions)
    found: list[Rule | None] = []
    for words in _spans(command):
        outer = command.replace(words, HOLE)
        for part in filter(None, chart[words]):
            found += [_as_rule(outer, x) for x in _with_holes(actions, part, repeats)]
        for pattern in (x for x in chart[outer] if HOLE in x):
            start, holes = pattern.index(HOLE), pattern.count(HOLE)
            part = actions[start : start + (len(actions) - len(pattern)) // holes + 1]
            if part and pattern in _with_holes(actions, part, repeats) and _as_rule(outer, pattern):
                found.append(_as_rule(words, part))
    return [x for x in dict.fromkeys(found) if x]


def _with_holes(actions: str, part: str, repeats: bool) -> list[str]:
    """The actions with a hole for every occurrence of the part, or else for each one in turn."""
    if repeats:
        return [actions.replace(part, HOLE)]
    starts = (n for n in range(len(actions)) if actions.startswith(part, n))
    return [actions[:n] + HOLE + actions[n + len(part) :] for n in starts]


def _spans(command: str) -> Iterator[str]:
    """Those that occur once, and are neither a lone slot nor the whole."""
    for start in range(len(command)):
        for stop in range(start + 1, len(command) + 1):
            words = command[start:stop]
            is_slot = len(words) == 1 and words in STAND_INS
            if words != command and not is_slot and command.find(words) == command.rfind(words):
                yield words


def _as_rule(command: str, actions: str) -> Rule | None:
    """With its stand-ins as slots. None if there are three, or if the sides' are not the same."""
    slots = [x for x in command if x in STAND_INS]
    if len(slots) > len(SLOTS) or any((x in slots) != (x in actions) for x in STAND_INS):
        return None
    names = str.maketrans(dict(zip(slots, SLOTS, strict=False)))
    return Rule(command.translate(names), actions.translate(names))


def _rise(
    grammar: Grammar, new: Rule, replaced: list[Rule], pairs: Sequence[Rule], random: Random
) -> float:
    """How many more bits it would take to say which derivation of each command is right."""
    holds, gone = _in_order(new.command), set(replaced)
    touched = [pair for pair in pairs if holds(pair.command)]
    sample = random.sample(touched, min(SAMPLE, len(touched)))
    after = Grammar([*(x for x in grammar.rules if x not in gone), new])
    rise = sum(_ambiguity(after, pair) - _ambiguity(grammar, pair) for pair in sample)
    return rise * len(touched) / max(len(sample), 1)


def _ambiguity(grammar: Grammar, pair: Rule) -> float:
    right = Chart(grammar, pair.actions)[pair.command][pair.actions]  # every pair stays derivable
    return math.log2(grammar.count(pair.command) / right)


def _in_order(side: str) -> Callable[[str], object]:
    # Each run is taken at its first place, and never tried at a later one.
    runs = (f"(?>.*?{re.escape(run)})" for run in runs_of(side) if run)
    return re.compile("".join(runs), re.DOTALL).match
