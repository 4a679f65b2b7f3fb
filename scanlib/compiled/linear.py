"""y = x W at every step of a trial, with its backward pass and its share of Adam's update.

Every parameter of the network belongs to such a map. A bias is a row of W whose input is always
1, and an embedding is a W whose inputs are one-hot. So every gradient is XᵀD, where the rows of X
are the trial's inputs and the rows of D are the gradients of its outputs. It is never stored.

Columns of W are padded with zeros to a multiple of LANES, and its rows and the steps to a multiple
of BLOCK, so no loop has a remainder. Padding has no gradient, and stays zero.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scanlib.compiled.simd import LANES, kernel, load, prefetch, spread, sqrt, store, total

Array = NDArray[np.float32]

BLOCK = 4
FIRST: Any = np.int64(0)  # for a literal 0, Numba would compile a second copy of each kernel
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8  # Adam's defaults


class Linear(NamedTuple):
    w: Array  # (inputs, outputs)
    m: Array  # Adam's first moment
    v: Array  # and its second
    x: Array  # (steps, inputs)
    dx: Array
    y: Array  # (steps, outputs)
    dy: Array
    number: int  # its place among all of the network's maps
    board: NDArray[np.int64]  # see `team`


def round_up(n: int, multiple: int) -> int:
    return -(-n // multiple) * multiple


@kernel
def forward_columns(linear: Linear, start: int, stop: int, first: int, last: int) -> None:
    """y[t] = x[t] W for start ≤ t < stop, in columns first ≤ j < last of W."""
    if stop - start == 1:
        _forward_one(linear.x, linear.w, linear.y, start, first, last)
    else:
        forward_many(linear.x, linear.w, linear.y, start, stop, first, last)


@kernel
def backward_rows(linear: Linear, start: int, stop: int, first: int, last: int) -> None:
    """dx[t] = dy[t] Wᵀ for start ≤ t < stop, from rows first ≤ k < last of W."""
    if stop - start == 1:
        _backward_one(linear.dx, linear.w, linear.dy, start, first, last)
    else:
        _backward_many(linear.dx, linear.w, linear.dy, start, stop, first, last)


@kernel
def _zigzag(n: int, rows: int, t: int) -> int:
    """Odd steps read W from the end: that is the part which the last step left in the cache."""
    return rows - BLOCK - n if t % 2 else n


@kernel
def _forward_one(x: Array, w: Array, y: Array, t: int, first: int, last: int) -> None:
    # Bound by how fast W leaves the cache, so read along its rows, four at a time.
    for j in range(first, last, LANES):
        store(y, t, j, spread(0))
    for n in range(0, len(w), BLOCK):
        k = _zigzag(n, len(w), t)
        a, b, c, d = spread(x[t, k]), spread(x[t, k + 1]), spread(x[t, k + 2]), spread(x[t, k + 3])
        for j in range(first, last, LANES):
            partial = load(y, t, j) + a * load(w, k, j) + b * load(w, k + 1, j)
            store(y, t, j, partial + c * load(w, k + 2, j) + d * load(w, k + 3, j))


@kernel
def forward_many(
    x: Array, w: Array, y: Array, start: int, stop: int, first: int, last: int
) -> None:
    # Four steps share each vector of W, and their sums stay in registers.
    for j in range(first, last, LANES):
        for t in range(start, stop, BLOCK):
            a = b = c = d = spread(0)
            for k in range(len(w)):
                prefetch(w, k, j + LANES)
                row = load(w, k, j)
                a += spread(x[t, k]) * row
                b += spread(x[t + 1, k]) * row
                c += spread(x[t + 2, k]) * row
                d += spread(x[t + 3, k]) * row
            store(y, t, j, a)
            store(y, t + 1, j, b)
            store(y, t + 2, j, c)
            store(y, t + 3, j, d)


@kernel
def _backward_one(dx: Array, w: Array, dy: Array, t: int, first: int, last: int) -> None:
    for n in range(0, last - first, BLOCK):
        k = first + _zigzag(n, last - first, t)
        a = b = c = d = spread(0)
        for j in range(0, w.shape[1], LANES):
            row = load(dy, t, j)
            a += row * load(w, k, j)
            b += row * load(w, k + 1, j)
            c += row * load(w, k + 2, j)
            d += row * load(w, k + 3, j)
        _store_totals(dx, t, k, a, b, c, d)


@kernel
def _backward_many(
    dx: Array, w: Array, dy: Array, start: int, stop: int, first: int, last: int
) -> None:
    # Four rows of W against two steps: eight dot products from six loads.
    for k in range(first, last, BLOCK):
        for t in range(start, stop, 2):
            a = b = c = d = e = f = g = h = spread(0)
            for j in range(0, w.shape[1], LANES):
                prefetch(w, k + BLOCK + (t - start) // 2 % BLOCK, j)
                w0, w1 = load(w, k, j), load(w, k + 1, j)
                w2, w3 = load(w, k + 2, j), load(w, k + 3, j)
                row = load(dy, t, j)
                a, b, c, d = a + row * w0, b + row * w1, c + row * w2, d + row * w3
                row = load(dy, t + 1, j)
                e, f, g, h = e + row * w0, f + row * w1, g + row * w2, h + row * w3
            _store_totals(dx, t, k, a, b, c, d)
            _store_totals(dx, t + 1, k, e, f, g, h)


@kernel
def _store_totals(dx: Array, t: int, k: int, a: Any, b: Any, c: Any, d: Any) -> None:
    dx[t, k], dx[t, k + 1], dx[t, k + 2], dx[t, k + 3] = total(a), total(b), total(c), total(d)


@kernel
def dot(a: Array, i: int, b: Array, k: int) -> Any:
    """a[i] · b[k], for padded rows."""
    products = spread(0)
    for j in range(0, a.shape[1], LANES):
        products += load(a, i, j) * load(b, k, j)
    return total(products)


@kernel
def squared_gradient_norm(linear: Linear, steps: int) -> float:
    """|XᵀD|² = Σ_st (x_s · x_t)(dy_s · dy_t), at a small part of the cost of XᵀD."""
    x, dy = linear.x, linear.dy
    squared = 0.0
    for t in range(steps):
        for s in range(t + 1):
            inputs = dot(x, s, x, t)
            if inputs != 0:
                squared += (1.0 if s == t else 2.0) * inputs * dot(dy, s, dy, t)
    return squared


@kernel
def adam_rows(
    linear: Linear,
    steps: int,
    scale: float,
    learning_rate: float,
    update: int,
    first: int,
    last: int,
) -> None:
    """Adam's update of rows first ≤ k < last, with the gradient scale · XᵀD."""
    w, m, v, x, dy = linear.w, linear.m, linear.v, linear.x, linear.dy
    # Both bias corrections, moved out of the loop and into the step size and epsilon.
    root = np.sqrt(1 - BETA2 ** float(update))
    step_size = learning_rate * root / (1 - BETA1 ** float(update))
    factors = (
        spread((1 - BETA1) * scale),
        spread((1 - BETA2) * scale**2),
        spread(step_size),
        spread(EPSILON * root),
    )
    for k in range(first, last, BLOCK):
        for j in range(0, w.shape[1], LANES):
            for ahead in range(BLOCK * j, BLOCK * (j + LANES), LANES):  # the rows to come
                prefetch(w, k + 2 * BLOCK, ahead)
                prefetch(m, k + 2 * BLOCK, ahead)
                prefetch(v, k + 2 * BLOCK, ahead)
            a = b = c = d = spread(0)
            for t in range(steps):
                row = load(dy, t, j)
                a += spread(x[t, k]) * row
                b += spread(x[t, k + 1]) * row
                c += spread(x[t, k + 2]) * row
                d += spread(x[t, k + 3]) * row
            _update(w, m, v, k, j, a, factors)
            _update(w, m, v, k + 1, j, b, factors)
            _update(w, m, v, k + 2, j, c, factors)
            _update(w, m, v, k + 3, j, d, factors)


@kernel
def _update(w: Array, m: Array, v: Array, k: int, j: int, gradient: Any, factors: Any) -> None:
    into_first, into_second, step_size, epsilon = factors
    first = spread(BETA1) * load(m, k, j) + into_first * gradient
    second = spread(BETA2) * load(v, k, j) + into_second * gradient * gradient
    store(m, k, j, first)
    store(v, k, j, second)
    store(w, k, j, load(w, k, j) - step_size * first / (sqrt(second) + epsilon))
