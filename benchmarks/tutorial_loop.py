"""The protocol as it is usually written: one token for each call of `nn.LSTM` or `nn.GRU`.

This is the baseline of the benchmark. It starts from a `Seq2Seq`'s weights and sees the same
lines and coins, so without dropout it computes the same losses.
"""

import copy

import torch
from torch import Tensor, nn

from scanlib import draws
from scanlib.model import CELLS, Seq2Seq, Stack
from scanlib.settings import Protocol
from scanlib.vocabulary import EOS, SOS, Examples


def multilayer(stack: Stack) -> nn.Module:
    shape = stack.architecture
    between = shape.dropout if shape.layers > 1 else 0
    inputs = stack.layers[0].input_size
    rnn = CELLS[shape.cell](inputs, shape.hidden, shape.layers, dropout=between)
    rnn.load_state_dict(
        {
            name.replace("l0", f"l{n}"): weights
            for n, layer in enumerate(stack.layers)
            for name, weights in layer.state_dict().items()
        }
    )
    return rnn


class TutorialLoop(nn.Module):
    def __init__(self, model: Seq2Seq, lines: Examples, protocol: Protocol, seed: int) -> None:
        super().__init__()
        model = copy.deepcopy(model)
        self.lines, self.protocol, self.seed = lines, protocol, seed
        self.words, self.actions = model.encoder.embedding, model.decoder.embedding
        self.encoder, self.decoder = multilayer(model.encoder), multilayer(model.decoder)
        self.attention, self.output = model.attention, model.output
        self.dropout = nn.Dropout(model.architecture.dropout)
        self.optimizer = torch.optim.Adam(self.parameters(), lr=protocol.learning_rate)

    def run(self, start: int, stop: int) -> list[float]:
        lines, share = self.lines, self.protocol.teacher_forcing
        trials = draws.draw_trials(self.seed, start, stop, lines.size, share)
        losses = []
        for n, forced in zip(trials.lines, trials.forced, strict=True):
            command, _, target, _ = (torch.tensor(x[0]) for x in lines.batch([n]))
            self.optimizer.zero_grad()
            loss = self.loss(command, target, forced)
            loss.backward()
            nn.utils.clip_grad_norm_(self.parameters(), self.protocol.clip)
            self.optimizer.step()
            losses.append(loss.item())
        return losses

    def loss(self, command: Tensor, target: Tensor, forced: bool) -> Tensor:
        state, outputs = None, []
        for word in command:
            top, state = self.encoder(self.dropout(self.words(word)).view(1, 1, -1), state)
            outputs.append(top[0, 0])
        memory = torch.stack(outputs)
        keys = self.attention.U(memory) if self.attention else None

        loss, previous = torch.zeros(()), torch.tensor(SOS)
        for action in target:
            context = []
            if self.attention:
                scores = self.attention.v(torch.tanh(self.attention.W(top[0]) + keys))
                context = [scores[:, 0].softmax(0) @ memory]
            x = torch.cat([self.dropout(self.actions(previous)), *context])
            top, state = self.decoder(x.view(1, 1, -1), state)
            logits = self.output(torch.cat([top[0, 0], *context]))
            loss = loss + nn.functional.cross_entropy(logits, action)
            previous = action if forced else logits.argmax()
            if previous == EOS:
                break
        return loss
