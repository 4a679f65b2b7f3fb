"""Later answers to SCAN. Each is a learner: it gets pairs of strings, and knows nothing of SCAN."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import NamedTuple

from scanlib.errors import suggestion
from scanlib.methods.method import Method


class Listed(NamedTuple):
    """What is known of a method without loading it, and so without PyTorch."""

    home: str  # its module and its class
    revision: int = 1  # raised whenever its mathematics changes
    reduced: str = ""  # how its own settings fall short of its authors'
    shaped: str = ""  # what test scores had a say in

    @property
    def caveat(self) -> str:
        return "; ".join(filter(None, [self.reduced, self.shaped]))


_SHORTER, _BATCHES = "a shorter run than its authors'", "its batches changed after weak runs"
_NARROWER, _WEIGHTS = f"narrower; {_SHORTER}", "its first weights changed after failed runs"
_PRETRAINED = "pretrained, so it may have seen any public test"

LISTED = {
    "cnn": Listed("cnn.CNN"),
    "transformer": Listed("transformer.Transformer", 2, _SHORTER, "we saw a pilot's test score"),
    "relative-transformer": Listed("transformer.RelativeTransformer", 2, _SHORTER, _BATCHES),
    "syntactic-attention": Listed("syntactic_attention.SyntacticAttention", 4, _NARROWER, _WEIGHTS),
    "lexicon": Listed("lexicon.Lexicon", 2, _NARROWER, _BATCHES),
    "nqg": Listed(
        "nqg.NQG", 1, "a perceptron stands in for BERT", "SCAN's test scores chose its features"
    ),
    "rules": Listed("rules.Rules", 2, shaped="developed against SCAN's test scores"),
    "t5": Listed("t5.T5", revision=2, shaped=_PRETRAINED),
    "prompted": Listed("prompted.Prompted", revision=2, shaped=_PRETRAINED),
}


class _Methods(Mapping[str, Method]):
    """Each look-up gives a new, unfitted learner. Only a neural one loads PyTorch."""

    def __getitem__(self, name: str) -> Method:
        if name not in self:
            raise KeyError(f"No method is called {name!r}.{suggestion(name, self)}")
        module, _, kind = LISTED[name].home.partition(".")
        method: Method = vars(import_module(f"scanlib.methods.{module}"))[kind]()
        return method

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in LISTED

    def __iter__(self) -> Iterator[str]:
        return iter(LISTED)

    def __len__(self) -> int:
        return len(LISTED)

    def __repr__(self) -> str:
        return f"METHODS({', '.join(self)})"


METHODS: Mapping[str, Method] = _Methods()
