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
from scanlib.methods.qcfg import SLOTS, Chart, Grammar, Parser, Rule

# The keys of a checking ranker's own weights start with these. The words' start with 0 to 3.
BRACKET, FIRST, OPENS = 4, 5, 6
BARRED = -1e6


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
class Checking(Perceptron):
    """It stands in for the authors' grammar of queries, with what training shows of each token.

    A context also says whether the span's actions are the answer's first, and whether they are
    followed by an opening bracket.
    """

    bracket: str

    def features(self, rule: Rule, span: str, context: Any) -> list[tuple[Any, ...]]:
        return super().features(rule, span, context and context[0])

    def score(self, rule: Rule, span: str, context: Any) -> float:
        _, first, opens = context or (None, True, False)
        uses = (FIRST, rule.actions[:1], first), (OPENS, rule.actions[-1:], opens)
        return super().score(rule, span, context) + sum([self.weights.get(x, 0) for x in uses])

    def context(self, rule: Rule, span: str, context: Any, slot: int, place: slice) -> Hashable:
        words, first, opens = context or (None, True, False)
        before, _, after = rule.actions.partition(SLOTS[slot])
        opens = after[0] == self.bracket if after else opens
        return super().context(rule, span, words, slot, place), first and not before, opens


def _checks(pairs: list[Rule], bracket: str) -> dict[Any, float]:
    """Weights that bar a token from each use that it has in no training answer."""
    seen = set()
    for _, actions in pairs:
        for n, x in enumerate(actions):
            seen |= {(FIRST, x, n == 0), (OPENS, x, actions[n + 1 : n + 2] == bracket)}
    unseen = {(use, x, not value) for use, x, value in seen} - seen
    return {(BRACKET, bracket): 1} | dict.fromkeys(sorted(unseen), BARRED)


def _ranker(weights: dict[Any, float]) -> Perceptron:
    bracket = next((key[1] for key in weights if key[0] == BRACKET), None)
    return Checking(weights, bracket) if bracket else Perceptron(weights)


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
    valid_answers: bool = False  # whether to shun answers of a form that training never shows

    def __post_init__(self) -> None:
        at_least(self, kept=1, ranked=1, passes=1, token_cost=1)
        for switch in ("repeated_slots", "identity_rules", "wordless_rules", "valid_answers"):
            check_choice(switch, getattr(self, switch), (True, False))
        if not isinstance(self.brackets, str) or len({*self.brackets.split()}) not in (0, 2):
            raise ScanlibError(f"brackets must be two tokens, as in '( )', not {self.brackets!r}.")
        if self.valid_answers and not self.brackets:
            raise ScanlibError("valid_answers needs brackets, as in brackets='( )'.")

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

        checks = _checks(pairs, brackets[0]) if self.valid_answers else {}
        ranker = _ranker(defaultdict(float, checks))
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
        return Parser(grammar, _ranker(numbers))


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
