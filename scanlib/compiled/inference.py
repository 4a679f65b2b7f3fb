"""`Seq2Seq.encode` and `decode` without dropout, for a batch, from the trainer's kernels.

A run decodes some 30,000 commands, which in PyTorch takes a third as long as training on them.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from scanlib.compiled.cells import GRU, LSTM, gru_forward, lstm_forward, srn_forward
from scanlib.compiled.elementwise import ZERO, add, softmax, tanh
from scanlib.compiled.linear import BLOCK, FIRST, Array, forward_many, round_up
from scanlib.compiled.simd import LANES, entry_point
from scanlib.model import Seq2Seq, Stack, State
from scanlib.settings import GATES, Architecture


class CompiledModel(nn.Module):
    """Answers as the model does with its present weights, but for rounding."""

    def __init__(self, model: Seq2Seq) -> None:
        super().__init__()
        self.model, self.architecture = model, model.architecture
        self.encoder, self.decoder = _Stack(model.encoder), _Stack(model.decoder)
        if self.architecture.relu_input:
            self.decoder.embedding = np.maximum(self.decoder.embedding, 0)
        self.output = _Map(model.output.weight, model.output.bias)
        if model.attention is not None:
            self.W, self.U = _Map(model.attention.W.weight), _Map(model.attention.U.weight)
            first_weights = next(model.decoder.layers[0].parameters())
            self.context = _Map(first_weights[:, self.architecture.hidden :])
            self.v = _padded(model.attention.v.weight.detach().numpy())[0]

    def encode(self, commands: Tensor, lengths: Tensor) -> State:
        (batch, words), hidden = commands.shape, self.architecture.hidden
        padding = np.arange(words) >= lengths.numpy()[:, None]
        h = c = np.zeros((1, self.architecture.layers, hidden), np.float32)
        # Commands that start alike have the same states so far, so each prefix is read once.
        prefix = np.zeros(batch, np.int64)  # each command's row in h and c
        outputs, projected = [], []
        for tokens, ended in zip(commands.numpy().T, padding.T, strict=True):
            longer = np.where(ended, -1, tokens) * batch + prefix
            _, first, new_prefix = np.unique(longer, return_index=True, return_inverse=True)
            old_h, old_c, over = h[prefix[first]], c[prefix[first]], ended[first]
            h, c = self.encoder.step(self.encoder.embed(tokens[first]), old_h, old_c)
            h[over], c[over], prefix = old_h[over], old_c[over], new_prefix
            if self.architecture.attention:
                outputs.append(h[prefix, -1])
                projected.append(self.U(h[:, -1])[prefix])
        h, c = h[prefix], c[prefix]
        memory = keys = h[:, :0]
        if self.architecture.attention:
            memory, keys = np.stack(outputs, 1), np.stack(projected, 1)
        return State(*map(torch.from_numpy, (h, c, memory, keys, padding)))

    def decode(self, actions: Tensor, state: State) -> tuple[Tensor, State]:
        h, c, memory, keys, padding = (part.numpy() for part in state)
        outputs = []
        for tokens in actions.numpy().T:
            a, context = self.decoder.embed(tokens), h[:, 0, :0]
            if self.architecture.attention:
                context = np.zeros_like(h[:, 0])
                weights = np.empty(memory.shape[1], np.float32)
                _attend(self.W(h[:, -1]), keys, self.v, memory, padding, weights, context)
                a += self.context(context)
            h, c = self.decoder.step(a, h, c)
            outputs.append(self.output(h[:, -1], context)[:, : self.model.output.out_features])
        logits = torch.from_numpy(np.stack(outputs, 1))
        return logits, state._replace(h=torch.from_numpy(h), c=torch.from_numpy(c))


def load() -> None:
    """Call each kernel once."""
    with torch.random.fork_rng(devices=[]):
        model = CompiledModel(Seq2Seq(Architecture(layers=1, hidden=2, attention=True), 1, 1))
    tokens = torch.zeros(2, 2, dtype=torch.int64)
    model.decode(tokens, model.encode(tokens, torch.tensor([2, 2])))


class _Map:
    """y = x W + b for rows of x. The result has the padding of W's columns."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        bias = torch.zeros(len(weight)) if bias is None else bias
        self.w = _padded(torch.cat([weight.T, bias[None]]).detach().numpy())

    def __call__(self, *parts: Array) -> Array:
        rows = len(parts[0])
        x = np.empty((round_up(rows, BLOCK), len(self.w)), np.float32)
        x[rows:] = x[:, -1] = 1  # the last column is b's
        np.concatenate(parts, axis=1, out=x[:rows, :-1])
        y = np.empty((len(x), self.w.shape[1]), np.float32)
        _product(x, self.w, y)
        return y[:rows]


class _Stack:
    def __init__(self, stack: Stack) -> None:
        self.gates = GATES[stack.architecture.cell]
        self.embedding = stack.embedding.weight.detach().numpy()
        self.layers = []
        for layer in stack.layers:
            w_ih, w_hh, b_ih, b_hh = layer.parameters()
            self.layers.append((_Map(w_ih[:, : stack.architecture.hidden], b_ih), _Map(w_hh, b_hh)))

    def embed(self, tokens: Any) -> Array:
        """The first layer's input map of each token, worked out once for each distinct one."""
        distinct, places = np.unique(tokens, return_inverse=True)
        a: Array = self.layers[0][0](self.embedding[distinct])[places]
        return a

    def step(self, a: Array, h: Array, c: Array) -> tuple[Array, Array]:
        """One step up through the layers, from the first one's input map: the new h and c."""
        new_h, new_c = np.empty_like(h), np.zeros_like(c)
        gates = np.empty(self.gates * h.shape[2], np.float32)
        for n, (from_input, from_state) in enumerate(self.layers):
            if n > 0:
                a = from_input(new_h[:, n - 1])
            _cells(a, from_state(h[:, n]), gates, n, h, c, new_h, new_c)
        return new_h, new_c


def _padded(matrix: Array) -> Array:
    padded = np.zeros((len(matrix), round_up(matrix.shape[1], LANES)), np.float32)
    padded[:, : matrix.shape[1]] = matrix
    return padded


@entry_point
def _product(x: Array, w: Array, y: Array) -> None:
    forward_many(x, w, y, FIRST, len(x), FIRST, w.shape[1])


@entry_point
def _cells(
    a: Array, b: Array, gates: Array, n: int, h: Array, c: Array, new_h: Array, new_c: Array
) -> None:
    for i in range(len(h)):
        if len(gates) == LSTM * h.shape[2]:
            lstm_forward(a[i], b[i], gates, c[i, n], new_c[i, n], new_h[i, n])
        elif len(gates) == GRU * h.shape[2]:
            gru_forward(a[i], b[i], gates, h[i, n], new_h[i, n])
        else:
            srn_forward(a[i], b[i], new_h[i, n])


@entry_point
def _attend(
    Wg: Array, keys: Array, v: Array, memory: Array, padding: Any, alpha: Array, context: Array
) -> None:
    for i in range(len(memory)):
        words = 0
        while words < len(alpha) and not padding[i, words]:
            score = ZERO
            for k in range(len(v)):
                score += v[k] * tanh(Wg[i, k] + keys[i, words, k])
            alpha[words] = score
            words += 1
        softmax(alpha[:words], alpha)
        for s in range(words):
            add(memory[i, s], context[i], context.shape[1], alpha[s])
