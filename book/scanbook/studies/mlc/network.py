"""A small Transformer that answers an episode's queries from its study items."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from scanbook.studies.mlc.episodes import COLOURS, Episode, Item, Words
from scanbook.studies.mlc.rows import END, FEATURES, IGNORED, STEPS, TOKENS, Rows, rows_of
from scanlib.tensor_files import read_tensors, write_tensors

FORMAT = 1
BATCH = 25  # episodes that are answered together


class Layer(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.ask, self.mix = nn.Linear(width, 3 * width, False), nn.Linear(width, width, False)
        self.up, self.down = nn.Linear(width, 2 * width, False), nn.Linear(2 * width, width, False)
        self.first, self.second = (nn.LayerNorm(width, elementwise_affine=False) for _ in range(2))

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        # On a CPU, PyTorch's fused attention takes three times as long in bfloat16.
        q, k, v = self.ask(self.first(x)).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        found = ((q * q.shape[3] ** -0.5) @ k.mT).add_(mask).softmax(-1) @ v
        x = x + self.mix(found.transpose(1, 2).flatten(2))
        output: Tensor = x + self.down(self.up(self.second(x)).relu_())
        return output


class MLC(nn.Module):
    def __init__(self, width: int, layers: int, heads: int) -> None:
        super().__init__()
        self.shape = {"width": width, "layers": layers, "heads": heads}
        self.read = nn.Linear(FEATURES, width, False)
        nn.init.normal_(self.read.weight, std=0.15)
        nn.init.normal_(self.read.weight.detach()[:, : len(TOKENS)], std=0.6)  # the token itself
        self.layers = nn.ModuleList(Layer(width, heads) for _ in range(layers))
        self.write = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, END + 1))

    def forward(self, rows: Rows) -> Tensor:
        """The logits (B, L, 7) of each colour, and of the end."""
        x = self.read(rows.features)
        mask = torch.where(rows.seen, 0, -torch.inf).to(x.dtype)
        for layer in self.layers:
            x = layer(x, mask)
        logits: Tensor = self.write(x.float())
        return logits

    def loss(self, rows: Rows) -> Tensor:
        return cross_entropy(self(rows).flatten(0, 1), rows.targets.flatten())

    def steps(self, episodes: Sequence[Episode]) -> Iterator[list[Tensor]]:
        """For each query, the probabilities (circles + 1, 7) at each step of its given answer."""
        for start in range(0, len(episodes), BATCH):
            batch = episodes[start : start + BATCH]
            with torch.no_grad():
                chances = self(rows := rows_of(batch)).softmax(-1)
            for episode, each, targets in zip(batch, chances, rows.targets, strict=True):
                yield [*each[targets != IGNORED].split([len(y) + 1 for _, y in episode.queries])]

    def accuracy(self, episodes: Sequence[Episode]) -> float:
        """The share of queries whose target is the likeliest choice at every step."""
        right = [
            chances.argmax(-1).tolist() == [*map(COLOURS.index, query.answer), END]
            for episode, steps in zip(episodes, self.steps(episodes), strict=True)
            for query, chances in zip(episode.queries, steps, strict=True)
        ]
        return sum(right) / len(right)

    def answer(
        self, episodes: Sequence[Episode], choose: Callable[[Tensor], Tensor] = torch.argmax
    ) -> list[list[Words]]:
        """Each query's circles, chosen one at a time from their probabilities."""
        asked = [(x.study, [Item(y.command, ()) for y in x.queries]) for x in episodes]
        for step in range(STEPS):
            going = [x for x in asked if any(len(y.answer) == step for y in x[1])]
            found = [*self.steps([Episode(*x) for x in going])]
            for (_, queries), steps in zip(going, found, strict=True):
                for n, ((command, circles), chances) in enumerate(zip(queries, steps, strict=True)):
                    if len(circles) == step and (chosen := int(choose(chances[-1]))) != END:
                        queries[n] = Item(command, (*circles, COLOURS[chosen]))
        return [[query.answer for query in queries] for _, queries in asked]

    def save(self, path: Path) -> None:
        write_tensors(path, self.state_dict(), {"format": FORMAT, "shape": self.shape})

    @classmethod
    def load(cls, path: Path) -> Self:
        tensors, header = read_tensors(path, FORMAT)
        network = cls(**header["shape"])
        network.load_state_dict(tensors)
        return network
