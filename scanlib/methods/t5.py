"""A pretrained encoder-decoder, fine-tuned on the training pairs with `transformers`.

Its tokenizer cuts text into *pieces*, so it can read and write words that training never showed.
"""

import inspect
import re
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from scanlib.errors import ScanlibError, as_strings, at_least, check_choice, reason, within
from scanlib.methods.method import Fitted, Method
from scanlib.methods.packing import pack
from scanlib.methods.trainer import BatchTrainer
from scanlib.pairs import Pair
from scanlib.runs.records import WEIGHTS, check_against_record
from scanlib.settings import USUAL_LIMIT
from scanlib.tensor_files import read_tensors, write_tensors
from scanlib.trainers import guards
from scanlib.trainers.processor import LinearByOneDNN, one_thread, product_precision
from scanlib.vocabulary import Tokens

PINNED = {"google-t5/t5-small": "df1b051c49625cf57a3d0d8d3863ed4d13564fe4"}
FORMAT = 1
BATCH = 128  # commands that are answered together
ROW = 160  # pieces of answers that share a row in training
SMALLEST = 0.001  # size that a tensor is taken to have, so that one of zeros can learn
POSITIONS = 10.0  # the same for fresh biases of position, which start at 0.04 and must grow past 1
IGNORED = -100  # as a target


class SomeOutputs(nn.Module):
    """An output layer that works out only some pieces' logits. The others are −∞."""

    def __init__(self, layer: nn.Linear, pieces: Sequence[int]) -> None:
        super().__init__()
        self.weight, self.bias, self.pieces = layer.weight, layer.bias, list(pieces)

    def forward(self, x: Tensor) -> Tensor:
        bias = None if self.bias is None else self.bias[self.pieces]
        some = nn.functional.linear(x, self.weight[self.pieces], bias)
        logits = some.new_full((*x.shape[:-1], len(self.weight)), -torch.inf)
        logits[..., self.pieces] = some
        return logits


def packed(network: Any, input_ids: Tensor, attention_mask: Tensor, labels: Tensor) -> Any:
    """The same batch with little padding. T5 knows only distances, so lines can share a row."""
    sizes = (x.sum(1).cpu().numpy() for x in (attention_mask, labels != IGNORED))
    words, actions = pack(next(sizes), next(sizes), str(labels.device), ROW)
    later = actions.places[:, None, :, None] < actions.places[:, None, None]  # (R, 1, L, L)
    hidden = -1e9  # added to a score of attention
    return {
        "encoder_outputs": network.encoder(words.of(input_ids), hidden * words.apart_from(words)),
        "attention_mask": hidden * actions.apart_from(words),
        "decoder_input_ids": actions.of(network.prepare_decoder_input_ids_from_labels(labels)),
        "decoder_attention_mask": hidden * (actions.apart_from(actions) | later),
        "labels": actions.of(labels).masked_fill(actions.lines < 0, IGNORED),
    }


def cache_name(network: Any) -> str:
    """Colab's `transformers` has another name for it, and would silently ignore `cache=`."""
    arguments = inspect.signature(network.forward).parameters
    return "cache" if "cache" in arguments else "past_key_values"


@torch.no_grad()
def greedy(
    network: Any, input_ids: Tensor, attention_mask: Tensor, end: int, limit: int
) -> Iterator[tuple[int, list[int]]]:
    """Each answer's row and pieces, as it ends. It then leaves the batch, unlike in `generate`."""
    states = network.get_encoder()(input_ids, attention_mask).last_hidden_state  # (B, S, H)
    rows, cache, name = torch.arange(len(states), device=states.device), None, cache_name(network)
    pieces = torch.full_like(rows[:, None], network.config.decoder_start_token_id)  # (B, 1 + t)
    for _ in range(limit):
        step = network(
            encoder_outputs=(states[rows],),
            attention_mask=attention_mask[rows],
            decoder_input_ids=pieces[:, -1:],
            use_cache=True,
            **{name: cache},
        )
        pieces, cache = torch.cat([pieces, step.logits.argmax(-1)], 1), step[name]
        ended = pieces[:, -1] == end
        yield from zip(rows[ended].tolist(), pieces[ended, 1:].tolist(), strict=True)
        if ended.all():
            return
        if ended.any():
            rows, pieces = rows[~ended], pieces[~ended]
            cache.reorder_cache((~ended).nonzero()[:, 0])


@dataclass
class T5(Method):
    """Teacher forcing and Adam, whose rate falls to zero over the second half of the updates.

    T5's tensors differ in size by a factor of hundreds, so one rate cannot suit them all. As in its
    pretraining, each tensor's rate is `learning_rate` times the root mean square of its weights.
    """

    name: ClassVar[str] = "t5"
    file: ClassVar[str] = WEIGHTS

    model: str = "google-t5/t5-small"  # a name on the Hugging Face Hub, or a folder
    revision: str = ""  # a commit on the hub, or your own version of a folder
    pretrained: bool = True  # or the same network and tokenizer, with fresh weights
    updates: int = 800
    batch_size: int = 16
    learning_rate: float = 0.004
    clip: float = 1.0
    dropout: bool = False  # the model's own. With it, SCAN takes far longer to fit
    drop_unused_outputs: bool = False  # quicker, but it can then emit only training's pieces
    spelling: dict[str, str] = field(default_factory=dict)  # the word that it writes for an action
    device: str = field(default="cpu", kw_only=True)

    _network = None  # type: Any

    def __post_init__(self) -> None:
        as_strings("settings", [self.model, self.revision, self.device])
        at_least(self, updates=1, batch_size=1, most=10**8)
        within(self, learning_rate="(0, inf)", clip="(0, inf)")
        for switch in ("pretrained", "dropout", "drop_unused_outputs"):
            check_choice(switch, getattr(self, switch), (True, False))
        if not isinstance(self.spelling, dict) or not all(
            isinstance(x, str) and x.split() == [x] for pair in self.spelling.items() for x in pair
        ):
            raise ScanlibError('spelling must give actions a word each, as in {"I_JUMP": "red"}.')

    @property
    def is_pinned(self) -> bool:
        """A branch of the hub can move, and a folder can change."""
        if Path(self.model).expanduser().is_dir():
            return bool(self.revision)
        return bool(re.fullmatch("[0-9a-f]{40}", self.revision or PINNED.get(self.model, "")))

    @property
    def has_caveat(self) -> bool:
        return self.pretrained

    def fit(self, commands: Sequence[str], actions: Sequence[str]) -> Self:
        self.fit_in_run(commands, actions, None, None)
        return self

    def fit_in_run(
        self,
        commands: Sequence[str],
        actions: Sequence[str],
        checkpoint: Path | None,
        on_progress: Callable[[float], None] | None,
    ) -> Fitted:
        with torch.random.fork_rng(devices=[]):
            trainer = self._trainer(self.checked(commands, actions))
            fitted, self.diverged = trainer.fit(self.name, checkpoint, on_progress)
        self._network = trainer.model
        return fitted

    def estimate(self, commands: Sequence[str], actions: Sequence[str]) -> float:
        """From the second of two real updates. Answering a line costs about half of learning it."""
        lines = self.checked(commands, actions)
        with one_thread():
            trainer = self._trainer(lines)
            trainer.train(0, 1)
            started = time.perf_counter()
            trainer.train(1, 2)
        return (time.perf_counter() - started) * (self.updates + len({*lines}) / self.batch_size)

    def predict(self, commands: Sequence[str]) -> list[str | None]:
        """Greedy, with none of the model's own penalties. None for an answer that never ends."""
        network, commands = self.fitted(self._network).eval(), as_strings("commands", commands)
        waiting = sorted({*commands}, key=lambda x: (len(x), x))
        answers = dict[str, str | None].fromkeys(waiting)
        for batch in (waiting[n : n + BATCH] for n in range(0, len(waiting), BATCH)):
            end, encoded = self._tokenizer.eos_token_id, self._encode(batch)
            with LinearByOneDNN():
                for n, pieces in greedy(network, **encoded, end=end, limit=self._limit):
                    answers[batch[n]] = self._decode(pieces)
        return [answers[command] for command in commands]

    def words(self) -> None:
        self.fitted(self._network)

    def save(self, path: str | Path) -> None:
        """Write the weights. To load them takes the model's name as well, for its tokenizer."""
        weights = dict(self.fitted(self._network).named_parameters())
        header = {"format": FORMAT, "limit": self._limit, "outputs": self._outputs}
        header["spelling"] = self.spelling
        write_tensors(Path(path), weights, header, checksum=True)

    def load(self, path: str | Path) -> Self:
        check_against_record(Path(path))
        weights, header = read_tensors(Path(path), FORMAT)
        network = self._open()
        shapes = {name: x.shape for name, x in network.named_parameters()}
        if shapes != {name: x.shape for name, x in weights.items()}:
            raise ScanlibError(f"{path} does not hold weights for {self.model}.")
        network.load_state_dict(weights, strict=False)  # tied weights are stored once
        self.spelling = header.get("spelling", {})
        self._network = self._ready(network, header["limit"], header["outputs"])
        return self

    def _trainer(self, lines: Sequence[Pair]) -> BatchTrainer:
        torch.manual_seed(self.random_state)
        network = self._open()
        guards.check_room(sum(x.numel() for x in network.parameters()), 0, "")
        pieces = self._pieces_of(sorted({line.actions for line in lines}))
        # Room for the longest answer, even if each of its actions had the most pieces of any.
        actions = sorted({self.spelling.get(x, x) for answer in pieces for x in answer.split()})
        each = max(map(len, self._tokenizer(actions, add_special_tokens=False).input_ids))
        longest = max(USUAL_LIMIT, 2 * max(len(x.split()) for x in pieces), self.stated_longest)
        used = sorted({piece for answer in pieces.values() for piece in answer})
        self._ready(network, each * longest + 2, used if self.drop_unused_outputs else [])
        lowered = product_precision(self.device) == torch.bfloat16

        def loss(rows: Tokens) -> Tensor:
            targets = [torch.tensor(pieces[lines[n].actions]) for n in rows]
            labels = nn.utils.rnn.pad_sequence(targets, True, IGNORED).to(self.device)
            with torch.autocast("cpu", torch.bfloat16, enabled=lowered):
                batch = self._encode([lines[n].command for n in rows]) | {"labels": labels}
                batch = packed(network, **batch) if network.config.model_type == "t5" else batch
                mean: Tensor = network(**batch, use_cache=False).loss
            return mean

        def rate(done: float) -> float:
            return self.learning_rate * min(1, 2 * (1 - done))

        random = np.random.default_rng(self.random_state)
        batches = (random.integers(len(lines), size=self.batch_size) for _ in range(self.updates))
        groups = [
            {"params": [x], "scale": self._size_of(name, x)}
            for name, x in network.train(self.dropout).named_parameters()
        ]
        optimizer = torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)
        return BatchTrainer(
            network, optimizer, self.updates, batches, loss, rate, self.clip, self.random_state
        )

    def _size_of(self, name: str, weights: Tensor) -> float:
        if not self.pretrained and "relative_attention_bias" in name:
            return POSITIONS
        return max(SMALLEST, float(weights.detach().square().mean().sqrt()))

    def _open(self) -> Any:
        """The network, and its tokenizer. None of the model's own code or pickles are run."""
        try:
            import transformers
        except ImportError:
            raise ScanlibError("t5 needs the extra of that name: scanlib[t5].") from None
        folder, kind = Path(self.model).expanduser(), transformers.AutoModelForSeq2SeqLM
        revision = self.revision or PINNED.get(self.model, "main")
        name = folder if folder.is_dir() else self.model
        source = {"revision": revision, "trust_remote_code": False}
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
            if self.pretrained:
                network = kind.from_pretrained(name, **source, use_safetensors=True).float()
            else:
                network = kind.from_config(transformers.AutoConfig.from_pretrained(name, **source))
        except (OSError, ValueError) as error:
            message = f"Cannot load {self.model!r} as an encoder-decoder."
            raise ScanlibError(f"{message} {reason(error)}") from error
        return network

    def _ready(self, network: Any, limit: int, outputs: list[int]) -> Any:
        self._limit, self._outputs = limit, outputs
        if outputs:
            network.set_output_embeddings(SomeOutputs(network.get_output_embeddings(), outputs))
        guards.move_to_device(network, self.device)
        return network

    def _pieces_of(self, answers: list[str]) -> dict[str, list[int]]:
        """It would be marked wrong for an answer that it cannot write, so that is refused."""
        spelled = [" ".join(self.spelling.get(x, x) for x in answer.split()) for answer in answers]
        pieces = dict(zip(answers, self._tokenizer(text_target=spelled).input_ids, strict=True))
        for answer, each in pieces.items():
            if (written := self._decode(each)) != answer:
                raise ScanlibError(
                    f"{self.model} cannot write {answer!r}, but only {written!r}. Give each such "
                    "action a word of its own in the setting spelling, or choose another model."
                )
        return pieces

    def _encode(self, commands: list[str]) -> dict[str, Tensor]:
        encoded = self._tokenizer(commands, padding=True, return_tensors="pt")
        if (encoded.input_ids == self._tokenizer.unk_token_id).any():
            warnings.warn(f"{self.model} cannot read some commands' characters.", stacklevel=1)
        return {name: encoded[name].to(self.device) for name in ("input_ids", "attention_mask")}

    def _decode(self, pieces: list[int]) -> str:
        options = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
        actions = self.spelling | {word: action for action, word in self.spelling.items()}
        words = self._tokenizer.decode(pieces, **options).split()
        return " ".join(actions.get(word, word) for word in words)
