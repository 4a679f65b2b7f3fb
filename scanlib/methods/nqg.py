"""NQG (Shaw et al., 2021): compress the pairs into a grammar, and learn to rank its parses.

The paper ranks with a fine-tuned BERT. A perceptron on the words around a span stands in for it.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar

from scanlib.errors import ScanlibError, at_least, check_choice
from scanlib.methods.grammar_learner import GrammarLearner
from scanlib.methods.induction import Report, Search, induce
from scanlib.methods.qcfg import Chart, Grammar, Parser, Rule


@dataclass
class Perceptron:
    """A context is the word before a span and the word after it. None is the command's edge."""

    weights: dict[Any, float]

    def features(self, rule: Rule, span: str, context: Any) -> list[tuple[Any, ...]]:
        before, after = context or (None, None)
        words = list(enumerate([before, span[0], span[-1], after]))
        return [(rule,), *words, *((*word, rule) for word in words)]

    def score(self, rule: Rule, span: str, context: Hashable) -> float:
        return sum([self.weights.get(x, 0) for x in self.features(rule, span, context)])

    def context(self, rule: Rule, span: str, context: Any, slot: int, place: slice) -> Hashable:
        before, after = context or (None, None)
        return span[: place.start][-1:] or before, span[place.stop :][:1] or after


@dataclass
class NQG(GrammarLearner):
    name: ClassVar[str] = "nqg"
    sizes: ClassVar[tuple[str, ...]] = ("kept", "ranked")
    most_words: ClassVar[int] = 30

    kept: int = 500  # the shortest pairs, which the search compresses
    ranked: int = 1000  # pairs, drawn at random, that train the perceptron
    passes: int = 3
    # The authors use these values for SCAN, and the others for GeoQuery.
    token_cost: int = 32  # in bits. Or 8
    repeated_slots: bool = True  # whether a slot may stand twice among a rule's actions
    identity_rules: bool = False  # whether a token on both sides of a pair starts as its own rule
    brackets: str = ""  # or "( )": two tokens that the actions of every rule must balance
    wordless_rules: bool = False  # whether a rule may have no word, as in X Y → and ( X , Y )

    def __post_init__(self) -> None:
        at_least(self, kept=1, ranked=1, passes=1, token_cost=1)
        for switch in ("repeated_slots", "identity_rules", "wordless_rules"):
            check_choice(switch, getattr(self, switch), (True, False))
        if not isinstance(self.brackets, str) or len({*self.brackets.split()}) not in (0, 2):
            raise ScanlibError(f"brackets must be two tokens, as in '( )', not {self.brackets!r}.")

    def learn(
        self, pairs: list[Rule], random: Random, report: Report
    ) -> tuple[Grammar, dict[Any, float]]:
        short, rest = pairs[: self.kept], pairs[self.kept :]
        if missing := [x for x in self.brackets.split() if x not in self._codes]:
            raise ScanlibError(f"No training line has the bracket {missing[0]!r} as a token.")
        brackets = self._encode(self.brackets)
        search = Search(self.token_cost, self.repeated_slots, brackets, self.wordless_rules)
        shared = {x for pair in pairs for x in pair.command if x in pair.actions}
        seeds = [Rule(x, x) for x in sorted(shared)] if self.identity_rules else []
        grammar = induce([*seeds, *short], short, random, lambda done: report(done / 3), search)
        grammar = Grammar([*grammar.rules, *(x for x in rest if not grammar.derives(x))])

        ranker = Perceptron(defaultdict(float))
        sample = random.sample(pairs, min(self.ranked, len(pairs)))
        for n in range(self.passes):
            report((2 + n / self.passes) / 3)
            if not sum(_corrects(grammar, ranker, pair) for pair in sample):
                break
        return grammar, {feature: x for feature, x in ranker.weights.items() if x}

    def derives(self, command: str, actions: str) -> bool:
        """Whether any parse gives these actions. If one does, a wrong answer is the ranker's."""
        words, wanted = self._encode(command), self._encode(actions)
        return wanted in Chart(self.fitted(self._parser).grammar, wanted)[words]

    def parser(self, grammar: Grammar, numbers: dict[Any, float]) -> Parser:
        return Parser(grammar, Perceptron(numbers))


def _corrects(grammar: Grammar, ranker: Perceptron, pair: Rule) -> bool:
    """If the best derivation is wrong, move the weights from it towards the best right one."""
    parser = Parser(grammar, ranker)
    chosen = parser.best(pair.command)
    if not chosen or chosen.actions == pair.actions or not (right := parser.best_for(pair)):
        return False
    for derivation, change in (right, 1), (chosen, -1):
        for step in derivation.steps():
            for feature in ranker.features(step.rule, step.span, step.context):
                ranker.weights[feature] += change
    return True
