"""Greedy decoding, the length oracle and sequence probabilities, for one batch of commands."""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor

from scanlib.vocabulary import EOS, SOS

GROUP = 16


class Decoded(NamedTuple):
    tokens: list[int]  # without the EOS
    ended: bool  # False if the decoding limit cut it off
    log_probability: float


def greedy(
    model: Any, commands: Tensor, lengths: Tensor, limit: int, true_lengths: Tensor | None = None
) -> list[Decoded]:
    """The likeliest action at each step, until EOS or `limit` actions.

    With `true_lengths` (B,) this is the paper's length oracle: an early EOS gives way to the
    runner-up, and decoding stops at the true number of actions.
    """
    count = len(commands)
    tokens = commands.new_full((count, limit + 1), EOS)
    log_probabilities = torch.zeros(count, device=commands.device)

    state = model.encode(commands, lengths)
    rows = torch.arange(count, device=commands.device)  # those still in the batch
    previous = commands.new_full((count,), SOS)
    for t in range(limit + 1):
        logits, state = model.decode(previous[:, None], state)
        scores = logits[:, -1].log_softmax(-1)
        if true_lengths is None:
            chosen = scores.argmax(-1)
        else:
            others = scores[:, EOS + 1 :].argmax(-1) + EOS + 1
            chosen = torch.where(t < true_lengths[rows], others, EOS)
        over = previous == EOS
        log_probabilities[rows] += scores.gather(1, chosen[:, None])[:, 0].masked_fill(over, 0)
        tokens[rows, t] = previous = chosen.masked_fill(over, EOS)

        # Finished rows leave in groups: PyTorch builds and keeps a kernel for each batch size.
        going = int((previous != EOS).sum())
        if going == 0:
            break
        if (room := math.ceil(going / GROUP) * GROUP) < len(rows):
            kept = (previous == EOS).argsort(stable=True)[:room]
            rows, previous, state = rows[kept], previous[kept], _take(state, kept)

    sizes = (tokens != EOS).sum(1)
    outputs = zip(tokens.tolist(), sizes.tolist(), log_probabilities.tolist(), strict=True)
    return [Decoded(row[: min(size, limit)], size <= limit, p) for row, size, p in outputs]


def log_probability(
    model: Any, commands: Tensor, lengths: Tensor, targets: Tensor, target_lengths: Tensor
) -> list[float]:
    """log p(target | command) for each row, the target's EOS included."""
    inputs = after_sos(targets)
    logits, _ = model.decode(inputs, model.encode(commands, lengths))
    each = logits.log_softmax(-1).gather(2, targets[:, :, None])[:, :, 0]
    padding = torch.arange(targets.shape[1], device=targets.device) >= target_lengths[:, None]
    return list(each.masked_fill(padding, 0).sum(1).tolist())


def _take(state: Any, rows: Tensor) -> Any:
    """Some rows of a state, which is a tensor or a tuple of them with the batch first."""
    if isinstance(state, Tensor):
        return state[rows]
    parts = [_take(part, rows) for part in state]
    return state._make(parts) if hasattr(state, "_make") else tuple(parts)


def after_sos(targets: Tensor) -> Tensor:
    """The decoder's inputs (B, T) under teacher forcing: SOS, then each target but the last."""
    return torch.cat([torch.full_like(targets[:, :1], SOS), targets[:, :-1]], 1)
