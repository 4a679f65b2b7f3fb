"""One step of one recurrent layer, forward and backward, with PyTorch's equations.

Below, a = W_ih x + b_ih comes from the layer's input, and b = W_hh h + b_hh from its state.
Row t of h and c is the state before step t, and row t + 1 the state after it.
"""

from typing import NamedTuple

from scanlib.compiled.elementwise import ONE, add, copy, sigmoid, tanh
from scanlib.compiled.linear import Array, Linear
from scanlib.compiled.simd import kernel
from scanlib.compiled.team import backward, forward

SRN, GRU, LSTM = 1, 3, 4  # a cell is known by its number of gates


class Layer(NamedTuple):
    input: Linear
    recurrent: Linear
    gates: Array  # (steps, gates × H), after their activations
    h: Array  # (steps + 1, H)
    dh: Array
    c: Array
    dc: Array


@kernel
def cell_forward(layer: Layer, start: int, stop: int) -> None:
    """Run steps start ≤ t < stop. The input map has been applied already."""
    h, c, gates, recurrent = layer.h, layer.c, layer.gates, layer.recurrent
    H = h.shape[1]
    for t in range(start, stop):
        copy(h[t], recurrent.x[t], H)
        forward(recurrent, t, t + 1)
        a, b = layer.input.y[t], recurrent.y[t]
        if gates.shape[1] == LSTM * H:
            lstm_forward(a, b, gates[t], c[t], c[t + 1], h[t + 1])
        elif gates.shape[1] == GRU * H:
            gru_forward(a, b, gates[t], h[t], h[t + 1])
        else:
            srn_forward(a, b, h[t + 1])


@kernel
def cell_backward(layer: Layer, start: int, stop: int) -> None:
    """Undo those steps. Each takes dh[t + 1] and dc[t + 1], adds to dh[t] and sets dc[t]."""
    h, dh, c, dc, gates = layer.h, layer.dh, layer.c, layer.dc, layer.gates
    recurrent = layer.recurrent
    H = h.shape[1]
    for t in range(stop - 1, start - 1, -1):
        da, db = layer.input.dy[t], recurrent.dy[t]
        if gates.shape[1] == LSTM * H:
            _lstm_backward(da, gates[t], c[t], c[t + 1], dh[t + 1], dc[t + 1], dc[t])
            copy(da, db, LSTM * H)
        elif gates.shape[1] == GRU * H:
            _gru_backward(da, db, recurrent.y[t], gates[t], h[t], dh[t + 1], dh[t])
        else:
            _srn_backward(da, h[t + 1], dh[t + 1])
            copy(da, db, H)
        backward(recurrent, t, t + 1)
        add(recurrent.dx[t], dh[t], H)


@kernel
def srn_forward(a: Array, b: Array, new_h: Array) -> None:
    """h' = tanh(a + b)"""
    for k in range(len(new_h)):
        new_h[k] = tanh(a[k] + b[k])


@kernel
def _srn_backward(da: Array, new_h: Array, dnew_h: Array) -> None:
    for k in range(len(new_h)):
        da[k] = dnew_h[k] * (ONE - new_h[k] * new_h[k])


@kernel
def gru_forward(a: Array, b: Array, gates: Array, h: Array, new_h: Array) -> None:
    """r, z = σ(a + b)    n = tanh(a_n + r b_n)    h' = (1 - z) n + z h"""
    H = len(h)
    for k in range(2 * H):
        gates[k] = sigmoid(a[k] + b[k])
    r, z, n, a_n, b_n = gates, gates[H:], gates[2 * H :], a[2 * H :], b[2 * H :]
    for k in range(H):
        n[k] = tanh(a_n[k] + r[k] * b_n[k])
    for k in range(H):
        new_h[k] = n[k] + z[k] * (h[k] - n[k])


@kernel
def _gru_backward(
    da: Array, db: Array, b: Array, gates: Array, h: Array, dnew_h: Array, dh: Array
) -> None:
    H = len(h)
    r, z, n, b_n = gates, gates[H:], gates[2 * H :], b[2 * H :]
    dr, dz, dn, db_n = da, da[H:], da[2 * H :], db[2 * H :]  # before the activations
    for k in range(H):
        dn[k] = dnew_h[k] * (ONE - z[k]) * (ONE - n[k] * n[k])
    for k in range(H):
        dz[k] = dnew_h[k] * (h[k] - n[k]) * z[k] * (ONE - z[k])
    for k in range(H):
        dr[k] = dn[k] * b_n[k] * r[k] * (ONE - r[k])
    for k in range(H):
        db_n[k] = dn[k] * r[k]
        dh[k] += dnew_h[k] * z[k]
    copy(da, db, 2 * H)


@kernel
def lstm_forward(a: Array, b: Array, gates: Array, c: Array, new_c: Array, new_h: Array) -> None:
    """i, f, o = σ(a + b)    g = tanh(a + b)    c' = f c + i g    h' = o tanh(c')"""
    H = len(c)
    for k in range(4 * H):
        gates[k] = a[k] + b[k]
    i, f, g, o = gates, gates[H:], gates[2 * H :], gates[3 * H :]
    for k in range(2 * H):
        gates[k] = sigmoid(gates[k])
    for k in range(H):
        g[k], o[k] = tanh(g[k]), sigmoid(o[k])
    for k in range(H):
        new_c[k] = f[k] * c[k] + i[k] * g[k]
        new_h[k] = o[k] * tanh(new_c[k])


@kernel
def _lstm_backward(
    da: Array, gates: Array, c: Array, new_c: Array, dnew_h: Array, dnew_c: Array, dc: Array
) -> None:
    H = len(c)
    i, f, g, o = gates, gates[H:], gates[2 * H :], gates[3 * H :]
    di, df, dg, do = da, da[H:], da[2 * H :], da[3 * H :]  # before the activations
    for k in range(H):
        squashed = tanh(new_c[k])
        do[k] = dnew_h[k] * squashed * o[k] * (ONE - o[k])
        dnew_c[k] += dnew_h[k] * o[k] * (ONE - squashed * squashed)
    for k in range(H):
        di[k] = dnew_c[k] * g[k] * i[k] * (ONE - i[k])
        dg[k] = dnew_c[k] * i[k] * (ONE - g[k] * g[k])
    for k in range(H):
        df[k] = dnew_c[k] * c[k] * f[k] * (ONE - f[k])
        dc[k] = dnew_c[k] * f[k]
