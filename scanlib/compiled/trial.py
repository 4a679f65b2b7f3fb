"""The paper's protocol, one trial at a time: forward, backward, clip, update."""

from typing import Any, NamedTuple

import numpy as np

from scanlib.compiled.attention import Attention, attention_backward, attention_forward
from scanlib.compiled.elementwise import ONE, add, clear, copy, softmax
from scanlib.compiled.linear import FIRST, Linear, squared_gradient_norm
from scanlib.compiled.simd import entry_point, kernel, list_kernel
from scanlib.compiled.stack import Stack, draw_masks, embed, embed_backward, recur, recur_backward
from scanlib.compiled.team import adam, backward, forward
from scanlib.draws import DECODER, ENCODER, Trials
from scanlib.vocabulary import EOS, SOS, Examples, Tokens


class Network(NamedTuple):
    encoder: Stack
    decoder: Stack
    attention: Attention  # without attention, only U.x is used: it takes the encoder's output
    output: Linear  # x is [g; c]
    attends: bool
    actions: int  # the size of the output vocabulary


class Options(NamedTuple):
    learning_rate: float
    clip: float
    mean_loss: bool
    stop_at_eos: bool
    top_dropout: bool
    drop_below: np.uint64
    keep_scale: np.float32


@entry_point
def train(net: Network, options: Options, lines: Examples, trials: Trials, done: int) -> Any:
    """Run the trials that follow the first `done`. Returns the loss of each."""
    losses = np.empty(len(trials.lines))
    for n, line in enumerate(trials.lines):
        command = lines.commands[lines.command_starts[line] : lines.command_starts[line + 1]]
        target = lines.actions[lines.action_starts[line] : lines.action_starts[line + 1]]
        if options.drop_below > 0:
            rule = options.drop_below, options.keep_scale, options.top_dropout
            draw_masks(net.encoder.masks, len(command), trials.keys[n, ENCODER], *rule)
            draw_masks(net.decoder.masks, len(target), trials.keys[n, DECODER], *rule)

        _encode(net, command)
        steps = _decode_trial(net, len(command), target, trials.forced[n], options.stop_at_eos)
        loss = _cross_entropy(net.output, net.actions, target[:steps])
        _decode_backward(net, len(command), steps)
        _encode_backward(net, len(command))

        weight = 1 / steps if options.mean_loss else 1.0
        sides = (net.encoder.linears, len(command)), (net.decoder.linears, steps)
        losses[n] = weight * loss if _update(sides, weight, options, done + n + 1) else np.nan
    return losses


@list_kernel
def _encode(net: Network, command: Tokens) -> None:
    encoder, words = net.encoder, len(command)
    for s in range(words):
        encoder.tokens[s] = command[s]
    embed(encoder, FIRST, words)
    recur(encoder.layers, encoder.masks, net.attention.U.x, FIRST, words)
    if net.attends:
        forward(net.attention.U, FIRST, words)
    for n in range(len(encoder.layers)):
        last, first = encoder.layers[n], net.decoder.layers[n]
        copy(last.h[words], first.h[0], last.h.shape[1])
        copy(last.c[words], first.c[0], last.h.shape[1])


@kernel
def _decode_trial(net: Network, words: int, target: Tokens, forced: bool, stop_at_eos: bool) -> int:
    """Decode for at most the target's length, and return the number of steps taken.

    A free-running network mostly feeds itself the target anyway. So all steps are first run on
    the target, which is faster, and only those after the first mistake are run again.
    """
    tokens = net.decoder.tokens
    for t in range(len(target)):
        tokens[t] = target[t - 1] if t > 0 else SOS
    _decode(net, words, FIRST, len(target))
    if forced:
        return len(target)
    strayed = False
    for t in range(1, len(target)):
        emitted = np.argmax(net.output.y[t - 1, : net.actions])
        if emitted == EOS and stop_at_eos:
            return t
        strayed = strayed or emitted != tokens[t]
        if strayed:
            tokens[t] = emitted
            _decode(net, words, t, t + 1)
    return len(target)


@list_kernel
def _decode(net: Network, words: int, start: int, stop: int) -> None:
    decoder, output, context = net.decoder, net.output, net.attention.context
    embed(decoder, start, stop)
    if net.attends:  # each step's context depends on the step before, in the top layer
        first, g = decoder.first.y, decoder.layers[-1].h
        H = g.shape[1]
        for t in range(start, stop):
            attention_forward(net.attention, g[t], t, words)
            add(context.y[t], first[t], first.shape[1])
            copy(context.x[t], output.x[t, H:], H)
            recur(decoder.layers, decoder.masks, output.x, t, t + 1)
    else:
        recur(decoder.layers, decoder.masks, output.x, start, stop)
    forward(output, start, stop)


@kernel
def _cross_entropy(output: Linear, actions: int, target: Tokens) -> float:
    """The loss summed over steps. Its gradient is the softmax less the one-hot target."""
    loss = 0.0
    for t, action in enumerate(target):
        loss += softmax(output.y[t, :actions], output.dy[t]) - output.y[t, action]
        output.dy[t, action] -= ONE
    return loss


@list_kernel
def _decode_backward(net: Network, words: int, steps: int) -> None:
    decoder, output, context = net.decoder, net.output, net.attention.context
    for layer in decoder.layers:
        clear(layer.dc[steps])
        for t in range(steps + 1):
            clear(layer.dh[t])
    for s in range(words):
        clear(net.encoder.dtop[s])
        clear(net.attention.U.dy[s])
    backward(output, FIRST, steps)
    if net.attends:
        dfirst, dg = decoder.first.dy, decoder.layers[-1].dh
        H = dg.shape[1]
        for t in range(steps - 1, -1, -1):
            recur_backward(decoder.layers, decoder.masks, output.dx, t, t + 1)
            copy(dfirst[t], context.dy[t], dfirst.shape[1])
            backward(context, t, t + 1)
            add(output.dx[t, H:], context.dx[t], H)
            attention_backward(net.attention, dg[t], net.encoder.dtop, t, words)
    else:
        recur_backward(decoder.layers, decoder.masks, output.dx, FIRST, steps)
    embed_backward(decoder, steps)


@list_kernel
def _encode_backward(net: Network, words: int) -> None:
    encoder, U = net.encoder, net.attention.U
    H = encoder.masks.shape[2]
    for n in range(len(encoder.layers)):
        last, first = encoder.layers[n], net.decoder.layers[n]
        for s in range(words):
            clear(last.dh[s])
        copy(first.dh[0], last.dh[words], H)
        copy(first.dc[0], last.dc[words], H)
    if net.attends:
        backward(U, FIRST, words)
        for s in range(words):
            add(U.dx[s], encoder.dtop[s], H)
    recur_backward(encoder.layers, encoder.masks, encoder.dtop, FIRST, words)
    embed_backward(encoder, words)


@list_kernel
def _update(sides: Any, weight: float, options: Options, update: int) -> bool:
    """Clip the gradient of weight × loss, and take Adam's step. False if it is not finite."""
    squared = 0.0
    for linears, steps in sides:
        for linear in linears:
            squared += squared_gradient_norm(linear, steps)
    norm = weight * np.sqrt(abs(squared))  # rounding can leave a tiny sum below zero
    scale = weight * min(1.0, options.clip / (norm + 1e-6))  # as clip_grad_norm_ does it
    # Every other update goes in reverse, to start with the moments that are still in the cache.
    for side in range(2):
        linears, steps = sides[side if update % 2 else 1 - side]
        for n in range(len(linears)):
            adam(linears[n if update % 2 else -1 - n], steps, scale, options.learning_rate, update)
    return bool(np.isfinite(norm))
