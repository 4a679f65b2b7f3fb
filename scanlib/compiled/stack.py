"""An embedding under L recurrent layers, as in `model.Stack`.

A range of steps is run one layer at a time. The layer's input map is then one matrix product, and
its recurrent weights stay in the processor's cache from step to step.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scanlib import draws
from scanlib.compiled.cells import Layer, cell_backward, cell_forward
from scanlib.compiled.elementwise import ONE, ZERO, clear
from scanlib.compiled.linear import FIRST, Array, Linear
from scanlib.compiled.simd import kernel, list_kernel
from scanlib.compiled.team import backward, forward

_draw = kernel(draws.draw)


class Stack(NamedTuple):
    embedding: Linear
    layers: list[Layer]
    first: Linear  # the first layer's input map
    linears: list[Linear]  # every map that is applied once at each of this stack's steps
    tokens: NDArray[np.int64]  # (steps,)
    masks: Array  # (steps, L + 1, H)
    dtop: Array  # (steps, H): the gradient of the top layer's output
    relu: bool


@kernel
def draw_masks(masks: Array, steps: int, key: Any, threshold: Any, scale: Any, top: bool) -> None:
    """The masks of `draws.dropout_masks`. The top layer's stay at 1 unless asked for."""
    _, sites, H = masks.shape
    for t in range(steps):
        for site in range(sites if top else sites - 1):
            first = (t * sites + site) * H
            for k in range(H):
                masks[t, site, k] = scale if _draw(key, np.uint64(first + k)) >= threshold else ZERO


@kernel
def embed(stack: Stack, start: int, stop: int) -> None:
    """Look up the tokens, and apply the first layer's input map."""
    embedding, masks, first = stack.embedding, stack.masks, stack.first
    for t in range(start, stop):
        clear(embedding.x[t])
        embedding.x[t, stack.tokens[t]] = ONE
        row = embedding.w[stack.tokens[t]]
        for k in range(masks.shape[2]):
            first.x[t, k] = ZERO if stack.relu and row[k] <= 0 else row[k] * masks[t, 0, k]
    forward(first, start, stop)


@kernel
def embed_backward(stack: Stack, steps: int) -> None:
    embedding, masks, first = stack.embedding, stack.masks, stack.first
    backward(first, FIRST, steps)
    for t in range(steps):
        row = embedding.w[stack.tokens[t]]
        for k in range(masks.shape[2]):
            gradient = first.dx[t, k] * masks[t, 0, k]
            embedding.dy[t, k] = ZERO if stack.relu and row[k] <= 0 else gradient


@list_kernel
def recur(layers: list[Layer], masks: Array, top: Array, start: int, stop: int) -> None:
    """Run embedded steps through the layers, and leave the output in the rows of `top`."""
    for n in range(len(layers)):
        layer = layers[n]
        if n > 0:
            forward(layer.input, start, stop)
        cell_forward(layer, start, stop)
        above = layers[n + 1].input.x if n + 1 < len(layers) else top
        for t in range(start, stop):
            for k in range(masks.shape[2]):
                above[t, k] = layer.h[t + 1, k] * masks[t, n + 1, k]


@list_kernel
def recur_backward(layers: list[Layer], masks: Array, dtop: Array, start: int, stop: int) -> None:
    dabove = dtop
    for n in range(len(layers) - 1, -1, -1):
        layer = layers[n]
        for t in range(start, stop):
            for k in range(masks.shape[2]):
                layer.dh[t + 1, k] += dabove[t, k] * masks[t, n + 1, k]
        cell_backward(layer, start, stop)
        if n > 0:
            backward(layer.input, start, stop)
            dabove = layer.input.dx
