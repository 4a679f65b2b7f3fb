"""Words as numbers. A vocabulary comes from training lines, whatever their language."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scanlib.errors import ScanlibError

EOS, SOS, UNKNOWN = 0, 1, 2
MARKERS = ("<eos>", "<sos>", "<unk>")
MAX_SIZE = 100_000


class Vocabulary:
    """The three markers, then the words of some sentences in sorted order."""

    def __init__(self, sentences: Iterable[str]) -> None:
        words = {word for sentence in sentences for word in sentence.split()}
        if reserved := words.intersection(MARKERS[:UNKNOWN]):
            raise ScanlibError(
                f"The training lines contain {min(reserved)!r}. Take it out: scanlib adds the "
                "start and end markers itself."
            )
        if len(words) > MAX_SIZE:
            raise ScanlibError(f"{len(words):,} different words; the limit is {MAX_SIZE:,}.")
        self.words = (*MARKERS, *sorted(words.difference(MARKERS)))
        self._numbers = {word: n for n, word in enumerate(self.words) if n >= UNKNOWN}

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self._numbers

    def encode(self, sentences: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Tokens (sentences, longest), ended and padded by EOS, and lengths that count one EOS."""
        rows = [[self._numbers.get(word, UNKNOWN) for word in x.split()] for x in sentences]
        lengths = np.array([len(row) + 1 for row in rows], dtype=np.int64)
        tokens = np.full((len(rows), lengths.max()), EOS, dtype=np.int64)
        for padded, row in zip(tokens, rows, strict=True):
            padded[: len(row)] = row
        return tokens, lengths

    def decode(self, tokens: Iterable[int]) -> str:
        return " ".join(self.words[token] for token in tokens)


class Examples(NamedTuple):
    """Training lines as `Vocabulary.encode` gives them."""

    commands: NDArray[np.int64]
    command_lengths: NDArray[np.int64]
    actions: NDArray[np.int64]
    action_lengths: NDArray[np.int64]
