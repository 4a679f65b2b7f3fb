"""Words as numbers. A vocabulary comes from training lines, whatever their language."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from scanlib.errors import ScanlibError

EOS, SOS, UNKNOWN = 0, 1, 2
MARKERS = ("<eos>", "<sos>", "<unk>")
MAX_SIZE = 100_000

Tokens = NDArray[np.int64]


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

    def tokens(self, sentence: str) -> list[int]:
        """The sentence's words as numbers, and then EOS."""
        return [self._numbers.get(word, UNKNOWN) for word in sentence.split()] + [EOS]

    def encode(self, sentences: Sequence[str]) -> tuple[Tokens, Tokens]:
        """Tokens (sentences, longest), ended and padded by EOS, and lengths that count one EOS."""
        return _padded([self.tokens(sentence) for sentence in sentences])

    def decode(self, tokens: Iterable[int]) -> str:
        return " ".join([self.words[token] for token in tokens])


class Examples(NamedTuple):
    """Training lines as tokens, end to end, so that one long line pads no other."""

    commands: Tokens
    command_starts: Tokens  # line n runs from element n of this to element n + 1
    actions: Tokens
    action_starts: Tokens

    @classmethod
    def of(cls, lines: Sequence[tuple[str, str]], source: Vocabulary, target: Vocabulary) -> Self:
        commands = [source.tokens(command) for command, _ in lines]
        actions = [target.tokens(actions) for _, actions in lines]
        return cls(*_end_to_end(commands), *_end_to_end(actions))

    @property
    def size(self) -> int:
        return len(self.command_starts) - 1

    @property
    def longest(self) -> tuple[int, int]:
        """The most tokens in a command, and in an action sequence."""
        return int(np.diff(self.command_starts).max()), int(np.diff(self.action_starts).max())

    def batch(self, lines: Iterable[int]) -> tuple[Tokens, Tokens, Tokens, Tokens]:
        """Those lines' commands and then their actions, each as `Vocabulary.encode` gives them."""
        commands, actions = [], []
        for n in lines:
            commands.append(self.commands[self.command_starts[n] : self.command_starts[n + 1]])
            actions.append(self.actions[self.action_starts[n] : self.action_starts[n + 1]])
        return *_padded(commands), *_padded(actions)


def _padded(rows: Sequence[list[int] | Tokens]) -> tuple[Tokens, Tokens]:
    lengths = np.array([len(row) for row in rows], dtype=np.int64)
    tokens = np.full((len(rows), lengths.max()), EOS, dtype=np.int64)
    for padded, row in zip(tokens, rows, strict=True):
        padded[: len(row)] = row
    return tokens, lengths


def _end_to_end(rows: Sequence[list[int]]) -> tuple[Tokens, Tokens]:
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int64)
    return np.fromiter(chain.from_iterable(rows), np.int64), starts
