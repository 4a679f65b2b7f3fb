"""Lays a `Seq2Seq` module out in the arrays that the kernels use, and copies weights both ways."""

from typing import Any

import numba
import numpy as np
import torch
from numpy.typing import NDArray

from scanlib import draws
from scanlib.compiled import inference, trial
from scanlib.compiled.attention import Attention
from scanlib.compiled.cells import Layer
from scanlib.compiled.linear import BLOCK, Array, Linear, round_up
from scanlib.compiled.simd import LANES, entry_point, target_of
from scanlib.compiled.stack import Stack
from scanlib.compiled.target import load_kernels
from scanlib.compiled.team import MOST_THREADS, PARTS, Team
from scanlib.interfaces import EncoderDecoder
from scanlib.model import Seq2Seq
from scanlib.settings import GATES, Protocol
from scanlib.vocabulary import Examples

ALL = slice(None)


class CompiledTrainer:
    """Trains a `Seq2Seq` as `TorchTrainer` would, on at most so many threads."""

    def __init__(
        self, model: Seq2Seq, lines: Examples, protocol: Protocol, seed: int, threads: int = 1
    ) -> None:
        self.model, self.lines, self.protocol, self.seed = model, lines, protocol, seed
        architecture = model.architecture
        self._options = trial.Options(
            learning_rate=protocol.learning_rate,
            clip=protocol.clip,
            mean_loss=protocol.loss == "mean",
            stop_at_eos=protocol.stop_at_eos,
            top_dropout=architecture.top_dropout,
            drop_below=draws.threshold(architecture.dropout),
            keep_scale=np.float32(1 / (1 - architecture.dropout)),
        )
        load_kernels(lambda: self._start(threads))  # before anyone starts a clock
        self.target: str | None = target_of(trial.train)

    def _start(self, threads: int) -> None:
        # Always in this order, since kernels that two entry points share are linked from the first.
        self._layout = layout = _Layout(self.model, self.lines)
        self._copy_in()
        trial.train(layout.network, self._options, self.lines, self._draw(0, 0), 0)
        self.team = Team(_typed(layout.maps), layout.board, threads)
        inference.load()

    def train(self, start: int, stop: int) -> NDArray[np.float64]:
        """Run trials start ≤ n < stop, and update the module. Returns the loss of each."""
        trials = self._draw(start, stop)
        with self.team.working(stop - start):
            losses = trial.train(self._layout.network, self._options, self.lines, trials, start)
        for name, columns, (w, _, _) in self._layout.views:
            self._weights(name)[..., columns] = w
        return np.asarray(losses)

    def for_decoding(self) -> EncoderDecoder:
        return inference.CompiledModel(self.model)

    def moments(self) -> dict[str, torch.Tensor]:
        """Adam's moments: for each parameter, the first stacked on the second."""
        moments = {name: torch.empty(2, *p.shape) for name, p in self.model.named_parameters()}
        for name, columns, view in self._layout.views:
            moments[name].numpy()[..., columns] = view[1:]
        return moments

    def restore(self, moments: dict[str, torch.Tensor], trials: int) -> None:
        """Go on from the module's present weights, and the moments after so many trials."""
        self._copy_in()
        for name, columns, view in self._layout.views:
            view[1:] = moments[name].numpy()[..., columns]

    def _draw(self, start: int, stop: int) -> draws.Trials:
        return draws.in_order(self.seed, start, stop, self.lines.size, self.protocol)

    def _copy_in(self) -> None:
        for name, columns, (w, _, _) in self._layout.views:
            w[...] = self._weights(name)[..., columns]

    def _weights(self, name: str) -> Array:
        return self.model.get_parameter(name).detach().numpy()


class _Layout:
    """Allocates the network once. `views` tells where each PyTorch parameter lies in it."""

    def __init__(self, model: Seq2Seq, lines: Examples) -> None:
        self.model = model
        self.views: list[tuple[str, slice, Array]] = []  # name, its columns, (w, m, v) of those
        self.maps: list[Linear] = []
        self.board = np.zeros((MOST_THREADS, 16), np.int64)  # rows far apart, in the cache too
        self.board[0, PARTS] = 1
        architecture = model.architecture
        H, gates = architecture.hidden, GATES[architecture.cell] * architecture.hidden
        # One block for all weights, which the system can map with large pages.
        sizes = [np.prod(np.add(p.shape, 2 * LANES)) for p in model.parameters()]
        self.free = _zeros(4 * int(sum(sizes)) + 64 * LANES * (H + gates))

        words, steps = lines.longest
        actions, features = model.output.weight.shape
        output = self._linear(steps, features, actions, "output.weight", "output.bias")
        if architecture.attention:
            W = self._linear(steps, H, H, "attention.W.weight")
            U = self._linear(words, H, H, "attention.U.weight")
            v = self._table(steps, "attention.v.weight")
            v.x[:, 0] = 1
            first = "decoder.layers.0.weight_ih_l0"
            context = self._linear(steps, H, gates, first, columns=slice(H, None))
            by_word, by_step = [U], [output, W, v, context]
        else:
            W = U = v = context = self._allocate(words, H, 1)[0]
            by_word, by_step = [], [output]
        u = _zeros(steps, words, W.y.shape[1])
        self.network = trial.Network(
            encoder=self._stack("encoder", words, by_word, relu=False),
            decoder=self._stack("decoder", steps, by_step, relu=architecture.relu_input),
            attention=Attention(W, U, v, context, u, _zeros(steps, words), _zeros(words)),
            output=output,
            attends=architecture.attention,
            actions=actions,
        )

    def _stack(self, name: str, steps: int, others: list[Linear], relu: bool) -> Stack:
        architecture = self.model.architecture
        H, gates = architecture.hidden, GATES[architecture.cell] * architecture.hidden
        embedding = self._table(steps, f"{name}.embedding.weight")
        layers, linears = [], [*others, embedding]
        for n in range(architecture.layers):
            cell = f"{name}.layers.{n}"
            maps = [
                self._linear(steps, H, gates, f"{cell}.weight_{x}", f"{cell}.bias_{x}", slice(H))
                for x in ("ih_l0", "hh_l0")
            ]
            states = (_zeros(steps + 1, H) for _ in range(4))
            layers.append(Layer(maps[0], maps[1], _zeros(steps, gates), *states))
            linears += maps
        masks = np.ones((steps, architecture.layers + 1, H), np.float32)
        tokens = np.zeros(steps, np.int64)
        first, dtop = layers[0].input, _zeros(steps, H)
        return Stack(embedding, _typed(layers), first, _typed(linears), tokens, masks, dtop, relu)

    def _linear(
        self,
        steps: int,
        inputs: int,
        outputs: int,
        weight: str,
        bias: str | None = None,
        columns: slice = ALL,
    ) -> Linear:
        linear, state = self._allocate(steps, inputs + bool(bias), outputs)
        self.views.append((weight, columns, state[:, :inputs, :outputs].swapaxes(1, 2)))
        if bias:
            self.views.append((bias, ALL, state[:, inputs, :outputs]))
            linear.x[:, inputs] = 1
        return linear

    def _table(self, steps: int, name: str) -> Linear:
        """A parameter that PyTorch too stores with one row for each input."""
        inputs, outputs = self.model.get_parameter(name).shape
        linear, state = self._allocate(steps, inputs, outputs)
        self.views.append((name, ALL, state[:, :inputs, :outputs]))
        return linear

    def _allocate(self, steps: int, inputs: int, outputs: int) -> tuple[Linear, Array]:
        rows, columns = round_up(inputs, BLOCK), round_up(outputs, LANES)
        block, self.free = np.split(self.free, [3 * rows * columns])
        state = block.reshape(3, rows, columns)
        x, dx = (_zeros(steps + BLOCK, round_up(inputs, LANES)) for _ in range(2))
        y, dy = (_zeros(steps + BLOCK, columns) for _ in range(2))
        w, m, v = state
        self.maps.append(Linear(w, m, v, x, dx, y, dy, len(self.maps), self.board))
        return self.maps[-1], state


def _zeros(*shape: int) -> Array:
    """Zeros that start on a 64-byte cache line."""
    size = int(np.prod(shape))
    spare = np.zeros(size + 16, np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][:size].reshape(shape)


def _typed(items: list[Any]) -> Any:
    """Numba's own kind of list. Built in Python, it would be compiled anew in every process."""
    typed = _list_of(items[0])
    for item in items[1:]:
        _append(typed, item)
    return typed


@entry_point
def _list_of(item: Any) -> Any:
    typed = numba.typed.List()
    typed.append(item)
    return typed


@entry_point
def _append(typed: Any, item: Any) -> None:
    typed.append(item)
