"""Later answers to SCAN. Each is a learner: it gets pairs of strings, and knows nothing of SCAN."""

from collections.abc import Iterator, Mapping
from importlib import import_module

from scanlib.errors import suggestion
from scanlib.methods.method import Method

_CLASSES = {
    "cnn": "cnn.CNN",
    "transformer": "transformer.Transformer",
    "relative-transformer": "transformer.RelativeTransformer",
    "syntactic-attention": "syntactic_attention.SyntacticAttention",
    "lexicon": "lexicon.Lexicon",
    "nqg": "nqg.NQG",
    "rules": "rules.Rules",
}


class _Methods(Mapping[str, Method]):
    """Each look-up gives a new, unfitted learner. Only a neural one loads PyTorch."""

    def __getitem__(self, name: str) -> Method:
        if name not in self:
            raise KeyError(f"No method is called {name!r}.{suggestion(name, self)}")
        module, _, kind = _CLASSES[name].partition(".")
        method: Method = vars(import_module(f"scanlib.methods.{module}"))[kind]()
        return method

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in _CLASSES

    def __iter__(self) -> Iterator[str]:
        return iter(_CLASSES)

    def __len__(self) -> int:
        return len(_CLASSES)

    def __repr__(self) -> str:
        return f"METHODS({', '.join(self)})"


METHODS: Mapping[str, Method] = _Methods()
