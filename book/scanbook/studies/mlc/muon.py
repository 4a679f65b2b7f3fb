"""Muon (Jordan et al. 2024): momentum, with each matrix's step made nearly orthogonal.

PyTorch's own always multiplies in bfloat16, which most processors must emulate, slowly.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            mean = self.state[matrix].setdefault("mean", torch.zeros_like(matrix))
            ahead = matrix.grad.lerp(mean.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
            size = 0.2 * max(matrix.shape) ** 0.5  # as large as a step of Adam's
            matrix -= group["lr"] * (size * orthogonal(ahead) + group["weight_decay"] * matrix)


def orthogonal(matrix: Tensor) -> Tensor:
    """Five Newton–Schulz steps, which move every singular value near to 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonal(matrix.T).T
    x: Tensor = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return x
