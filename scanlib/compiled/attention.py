"""Attention at decoder step t, over the command's words s, forward and backward.

u_s = tanh(W g + U h_s)      e_s = v · u_s      α = softmax(e)      c = Σ α_s h_s
"""

from typing import NamedTuple

from scanlib.compiled.elementwise import ONE, ZERO, add, clear, copy, softmax, tanh
from scanlib.compiled.linear import Array, Linear, dot
from scanlib.compiled.simd import kernel
from scanlib.compiled.team import backward, forward


class Attention(NamedTuple):
    W: Linear  # x is g, at each step
    U: Linear  # x is h, at each word
    v: Linear  # one row with a constant input, so dy[t] is step t's part of v's gradient
    context: Linear  # x is c: the columns of the first layer's W_ih that read the context
    u: Array  # (steps, words, H)
    alpha: Array  # (steps, words)
    de: Array  # (words,)


@kernel
def attention_forward(attention: Attention, g: Array, t: int, words: int) -> None:
    """Sets row t of the context's x and y."""
    W, U, context = attention.W, attention.U, attention.context
    H, u, alpha = len(g), attention.u[t], attention.alpha[t, :words]
    copy(g, W.x[t], H)
    forward(W, t, t + 1)
    for s in range(words):
        for k in range(u.shape[1]):
            u[s, k] = tanh(W.y[t, k] + U.y[s, k])
        alpha[s] = dot(attention.v.w, 0, u, s)
    softmax(alpha, alpha)
    clear(context.x[t])
    for s in range(words):
        add(U.x[s], context.x[t], U.x.shape[1], alpha[s])
    forward(context, t, t + 1)


@kernel
def attention_backward(attention: Attention, dg: Array, dh: Array, t: int, words: int) -> None:
    """Takes dc in row t of the context's dx. Adds to dg, to dh (words, H) and to U's dy."""
    W, U, v, dc = attention.W, attention.U, attention.v, attention.context.dx
    H, u, alpha, de = len(dg), attention.u[t], attention.alpha[t], attention.de
    expected = ZERO
    for s in range(words):
        add(dc[t], dh[s], H, alpha[s])
        de[s] = dot(dc, t, U.x, s)  # dα for now
        expected += alpha[s] * de[s]
    clear(W.dy[t])
    clear(v.dy[t])
    for s in range(words):
        de_s = alpha[s] * (de[s] - expected)
        add(u[s], v.dy[t], u.shape[1], de_s)
        for k in range(u.shape[1]):
            dsum = de_s * v.w[0, k] * (ONE - u[s, k] * u[s, k])
            W.dy[t, k] += dsum
            U.dy[s, k] += dsum
    backward(W, t, t + 1)
    add(W.dx[t], dg, H)
