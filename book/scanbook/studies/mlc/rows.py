"""An episode as one row of tokens, so that its study items are read once for all its queries.

An item is its words, a marker, and its circles. Shapes: B rows of L tokens, and F features.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from scanbook.studies.mlc.episodes import COLOURS, LONGEST, STUDIED, WORDS, Episode

END, IGNORED = len(COLOURS), -100
STEPS = 10  # the most circles in an answer of the network's
TOKENS = {x: n for n, x in enumerate([*COLOURS, "→", *WORDS, ""])}  # the last is no token
NONE = TOKENS[""]
PLACES = LONGEST + STEPS + 1
FEATURES = (3 + 2 * (LONGEST + 1)) * len(TOKENS) + PLACES + 2


class Rows(NamedTuple):
    features: Tensor  # (B, L, F)
    seen: Tensor  # (B, 1, L, L): which tokens each may attend to
    targets: Tensor  # (B, L): the circle that follows, or END, in the queries' answers


def rows_of(episodes: Sequence[Episode], length: int | None = None) -> Rows:
    """Without a `length`, every query is there. With one, a row ends where it is full."""
    tables = [np.array(_tokens(episode)[:length]) for episode in episodes]
    table = np.zeros((len(tables), length or max(map(len, tables)), tables[0].shape[1]), np.int64)
    table[..., :2] = len(episodes[0].queries), IGNORED  # padding is one more item, with no target
    for row, tokens in zip(table, tables, strict=True):
        row[: len(tokens)] = tokens
    items, targets, places, near, whole = torch.from_numpy(table).split([1, 1, 1, 3, 16], -1)
    items, targets, places = items[..., 0], targets[..., 0], places[..., 0]

    # A token sees all study items. In a query it also sees the words, and the circles so far.
    is_studied, is_word = items < 0, places < LONGEST
    earlier = places[:, None] <= places[..., None]
    seen = is_studied[:, None] | (items[:, None] == items[..., None]) & (is_word[:, None] | earlier)

    sides = _marks(whole, len(TOKENS)).unflatten(2, (2, LONGEST))
    sides[..., NONE] = 0
    features = [_marks(near, len(TOKENS)), sides, sides.any(3)]
    features += [_marks(places, PLACES), _marks(is_studied.long(), 2)]
    marks = torch.cat([x.flatten(2) for x in features], 2)
    return Rows(marks.float(), seen[:, None], targets)


def _marks(numbers: Tensor, kinds: int) -> Tensor:
    return numbers[..., None] == torch.arange(kinds)


def _tokens(episode: Episode) -> list[list[int]]:
    """Each has its item, target and place; itself and its neighbours; and its item's two sides.

    No token of a query is told of a later circle.
    """
    tokens = []
    for item, sides in enumerate([*episode.study, *episode.queries], -STUDIED):
        words, circles = ([TOKENS[x] for x in side] for side in sides)
        shown = circles if item < 0 else []
        whole = [*words, *[NONE] * (LONGEST - len(words)), *shown, *[NONE] * (LONGEST - len(shown))]
        around = [NONE, *words, NONE]
        tokens += [
            [item, IGNORED, n, word, around[n], around[n + 2], *whole]
            for n, word in enumerate(words)
        ]
        before, after = [NONE, END, *circles], [*circles, END]
        for n in range(item < 0, len(after)):  # a study item needs no marker
            target, known = (IGNORED, after[n]) if item < 0 else (after[n], NONE)
            tokens.append([item, target, LONGEST + n, before[n + 1], before[n], known, *whole])
    return tokens
