"""A batch with several short lines to a row, so that a Transformer reads little padding."""

from math import ceil
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from scanlib.vocabulary import Tokens


class Packed(NamedTuple):
    """For each token of R rows (R, L): its line in the batch, and its place in that line."""

    lines: Tensor  # −1 for the padding at a row's end
    places: Tensor

    def of(self, x: Tensor) -> Tensor:
        """(R, L, …) from (B, T, …), which has a row for each line."""
        tokens = self.lines.clamp(min=0) * x.shape[1] + self.places
        return x.flatten(0, 1).index_select(0, tokens.flatten()).view(*tokens.shape, *x.shape[2:])

    def apart_from(self, other: "Packed") -> Tensor:
        """(R, 1, L, L'): where a token and one of the other's belong to different lines."""
        return self.lines[:, None, :, None] != other.lines[:, None, None]


def pack(words: Tokens, actions: Tokens, device: str, room: int = 1) -> tuple[Packed, Packed]:
    """From the sizes of each line's two sides. The longest go first, each to the emptiest row.

    A row has about as many actions as the longest line, or as `room` if that is more.
    """
    filled = np.zeros(ceil(actions.sum() / max(actions.max(), room)))
    rows: list[list[int]] = [[] for _ in filled]
    for line in np.argsort(-actions, kind="stable"):
        emptiest = filled.argmin()
        rows[emptiest].append(line)
        filled[emptiest] += actions[line]
    return _laid_out(rows, words, device), _laid_out(rows, actions, device)


def _laid_out(rows: list[list[int]], sizes: Tokens, device: str) -> Packed:
    length = 8 * ceil(max(sizes[row].sum() for row in rows) / 8)  # so that shapes recur
    lines, places = np.full((len(rows), length), -1), np.zeros((len(rows), length), np.int64)
    for n, row in enumerate(rows):
        which, place = (np.arange(length) < sizes[row, None]).nonzero()
        lines[n, : len(place)], places[n, : len(place)] = np.take(row, which), place
    return Packed(torch.as_tensor(lines, device=device), torch.as_tensor(places, device=device))
