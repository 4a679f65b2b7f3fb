"""A model with its vocabularies: strings in, strings out. Stored as one safetensors file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from scanlib import decoding
from scanlib.errors import ScanlibError
from scanlib.model import Seq2Seq
from scanlib.scoring import Prediction
from scanlib.settings import Architecture
from scanlib.storage.tensor_files import read_tensors, write_tensors
from scanlib.vocabulary import MARKERS, SOS, Vocabulary

BATCH = 256
WEIGHTS_FORMAT = 1


@dataclass(frozen=True)
class Network:
    """A trained network. Words that training never showed it are read as one unknown word."""

    model: Any  # a torch.nn.Module with encode and decode
    commands: Vocabulary
    actions: Vocabulary
    limit: int  # the most actions that it may emit

    def predict(self, command: str) -> str:
        """The actions that the network gives for a command, by greedy decoding."""
        return self.predict_all([command])[0].actions

    def predict_all(self, commands: Sequence[str]) -> list[Prediction]:
        """The same for many commands at once, with whether each output ended in EOS."""
        return [self._prediction(decoded) for decoded in self._greedy(commands)]

    def examine(self, commands: Sequence[str], targets: Sequence[str]) -> list[Prediction]:
        """Predictions, with the paper's two diagnoses of each error. Only those see the target."""
        decoded = self._greedy(commands)
        plain = [self._prediction(each) for each in decoded]
        sizes = [len(target.split()) for target in targets]

        # The oracle agrees with greedy decoding up to an early EOS, so only those are redone.
        oracle = [each.tokens[:size] for each, size in zip(decoded, sizes, strict=True)]
        early = [n for n, size in enumerate(sizes) if len(oracle[n]) < size]
        redone = self._greedy([commands[n] for n in early], [sizes[n] for n in early])
        for n, each in zip(early, redone, strict=True):
            oracle[n] = each.tokens

        def likelihoods(rows: list[int]) -> list[float]:
            inputs = self._tensors(self.commands, [commands[n] for n in rows])
            outputs = self._tensors(self.actions, [targets[n] for n in rows])
            return decoding.log_probability(self.model, *inputs, *outputs)

        # A search error: the network finds the target likelier than its own output.
        wrong = [n for n, target in enumerate(targets) if not plain[n].matches(target)]
        sayable = [n for n in wrong if all(word in self.actions for word in targets[n].split())]
        target_scores = self._in_batches(likelihoods, sayable, key=sizes.__getitem__)
        search = {n for n, p in target_scores.items() if p > decoded[n].log_probability}
        return [
            each._replace(oracle=self.actions.decode(oracle[n]), search_error=n in search)
            for n, each in enumerate(plain)
        ]

    def represent(self, commands: Sequence[str]) -> Tensor:
        """The encoder's last hidden state (commands, layers, H)."""

        def states(rows: list[int]) -> Any:
            return self.model.encode(*self._tensors(self.commands, [commands[n] for n in rows])).h

        found = self._in_batches(states, range(len(commands)), key=lambda n: len(commands[n]))
        return torch.stack([found[n] for n in range(len(commands))]).cpu()

    def attention(self, command: str) -> Tensor:
        """Where the decoder looks as it predicts: (its actions and EOS, the words and EOS)."""
        if getattr(self.model, "attention", None) is None:
            raise ScanlibError("This network has no attention.")
        weights = []
        with self._evaluating():
            tokens, lengths = self._tensors(self.commands, [command])
            state = self.model.encode(tokens, lengths)
            for previous in [SOS, *self._greedy([command])[0].tokens]:
                weights.append(self.model.attention(state)[0])
                _, state = self.model.decode(tokens.new_full((1, 1), previous), state)
        return torch.stack(weights).cpu()

    def save(self, path: str | Path) -> None:
        ours = type(self.model) is Seq2Seq
        header = {
            "format": WEIGHTS_FORMAT,
            "architecture": asdict(self.model.architecture) if ours else None,
            "commands": self.commands.words[len(MARKERS) :],
            "actions": self.actions.words[len(MARKERS) :],
            "limit": self.limit,
        }
        write_tensors(Path(path), self.model.state_dict(), header)

    @classmethod
    def load(cls, path: str | Path, build: Callable[[int, int], Any] | None = None) -> "Network":
        """Read a weights file. For a model of your own, give the function that builds it."""
        tensors, header = read_tensors(Path(path), WEIGHTS_FORMAT)
        if build is None and header.get("architecture", {}) is None:
            raise ScanlibError(
                f"{path} holds a model of your own. Load it in Python: Network.load(path, build)."
            )
        try:
            commands, actions = Vocabulary(header["commands"]), Vocabulary(header["actions"])
            sizes = len(commands), len(actions)
            if build is None:
                with torch.device("meta"):  # allocates nothing on the word of the header
                    model = Seq2Seq(Architecture(**header["architecture"]), *sizes)
            else:
                model = build(*sizes)
            model.load_state_dict(tensors, assign=build is None)
            return cls(model.eval(), commands, actions, int(header["limit"]))
        except (AttributeError, KeyError, RuntimeError, TypeError, ValueError) as error:
            raise ScanlibError(f"{path} does not hold this network's weights: {error}") from error

    def _greedy(
        self, commands: Sequence[str], true_lengths: Sequence[int] | None = None
    ) -> list[decoding.Decoded]:
        if isinstance(commands, str):
            raise ScanlibError("Expected a list of commands. For a single one, use predict().")

        def decode(rows: list[int]) -> list[decoding.Decoded]:
            tokens, lengths = self._tensors(self.commands, [commands[n] for n in rows])
            true = lengths.new_tensor([true_lengths[n] for n in rows]) if true_lengths else None
            return decoding.greedy(self.model, tokens, lengths, self.limit, true)

        found = self._in_batches(decode, range(len(commands)), lambda n: len(commands[n].split()))
        return [found[n] for n in range(len(commands))]

    def _in_batches(
        self, function: Callable[[list[int]], Any], rows: Sequence[int], key: Callable[[int], int]
    ) -> dict[int, Any]:
        """The function's result for each row. Rows of like length share a batch."""
        ordered = sorted(rows, key=key)
        results: dict[int, Any] = {}
        with self._evaluating():
            for start in range(0, len(ordered), BATCH):
                batch = ordered[start : start + BATCH]
                results.update(zip(batch, function(batch), strict=True))
        return results

    @contextmanager
    def _evaluating(self) -> Iterator[None]:
        training = self.model.training
        self.model.eval()
        try:
            with torch.no_grad():
                yield
        finally:
            self.model.train(training)

    def _tensors(self, vocabulary: Vocabulary, sentences: Sequence[str]) -> tuple[Tensor, Tensor]:
        device = next(self.model.parameters()).device
        tokens, lengths = vocabulary.encode(sentences)
        return torch.as_tensor(tokens, device=device), torch.as_tensor(lengths, device=device)

    def _prediction(self, decoded: decoding.Decoded) -> Prediction:
        return Prediction(self.actions.decode(decoded.tokens), decoded.ended)
