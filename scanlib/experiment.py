"""A seq2seq run from start to finish: build, train with checkpoints, evaluate, save."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from scanlib.errors import ScanlibError
from scanlib.machinery.processor import check_device, one_thread
from scanlib.machinery.runs import OwnModel, Run
from scanlib.model import Seq2Seq
from scanlib.network import Network
from scanlib.pairs import Pair
from scanlib.representations import similarities
from scanlib.scoring import count_correct, count_test, tally, write_predictions
from scanlib.settings import Architecture
from scanlib.splits import Split, shuffled
from scanlib.storage.checkpoints import train_from_checkpoint
from scanlib.storage.records import CHECKPOINT, PREDICTIONS, WEIGHTS, Draft, OnProgress
from scanlib.training import make_trainer
from scanlib.vocabulary import Examples, Vocabulary

CURVE_SAMPLE = 200  # commands from each part of the split


def execute(run: Run, folder: Path, on_progress: OnProgress) -> Draft:
    split = run.load_split()
    train, validation = _set_aside(split.train, run.protocol.validation, run.seed)
    parts = {"train": train, "validation": validation, "test": split.test}
    samples = {name: shuffled(x, "curve")[:CURVE_SAMPLE] for name, x in parts.items() if x}

    def monitor() -> dict[str, float]:
        return {f"{name}_accuracy": _correct(network, x) / len(x) for name, x in samples.items()}

    with one_thread():
        network, trainer = prepare(run, replace(split, train=train) if validation else split)
        trials, batch = run.protocol.trials, run.protocol.batch_size
        progress = train_from_checkpoint(
            network.model, trainer, trials, batch, monitor, folder / CHECKPOINT, on_progress
        )
        commands, targets = zip(*split.test, strict=True)
        predictions = network.examine(commands, targets)
        metrics = count_training(network, train, validation) | count_test(predictions, targets)
        table_1 = re.match(r"random_p\d|addprim_(complex_)?jump", run.split_name)
        if table_1 and isinstance(run.model, Architecture) and not progress.diverged:
            metrics["similarities"] = similarities(network, [line.command for line in train])
        write_predictions(folder / PREDICTIONS, predictions)
        network.save(folder / WEIGHTS)
    return progress.outcome(metrics | {"trials": progress.trials})


def prepare(run: Run, split: Split) -> tuple[Network, Any]:
    """A fresh network with vocabularies from the training lines, and its trainer."""
    commands, actions = zip(*split.train, strict=True)
    source, target = Vocabulary(commands), Vocabulary(actions)
    torch.manual_seed(run.seed)
    if isinstance(run.model, Architecture):
        model = Seq2Seq(run.model, len(source), len(target))
    else:
        assert isinstance(run.model, OwnModel)
        model = run.model.build(len(source), len(target))
    check_device(run.protocol.device)
    # Room to overrun any answer by a third: 64 actions on SCAN, whichever part has the longest.
    longest = max(len(line.actions.split()) for line in (*split.train, *split.test))
    network = Network(model, source, target, limit=max(64, longest * 4 // 3))
    if isinstance(run.model, OwnModel):
        _check_interface(network, commands[:3])
    examples = Examples(*source.encode(commands), *target.encode(actions))
    model.to(run.protocol.device)
    return network, make_trainer(str(run.engine), model, examples, run.protocol, run.seed)


def _check_interface(network: Network, commands: Sequence[str]) -> None:
    """Find a misfit in someone's own model now, and not as a shape error deep in a loop."""
    model: Any = network.model
    methods = all(callable(getattr(model, name, None)) for name in ("encode", "decode"))
    if not isinstance(network.model, torch.nn.Module) or not methods:
        raise ScanlibError(
            "A model is a torch.nn.Module with encode(commands, lengths) -> state and "
            f"decode(actions, state) -> (logits, state). {type(model).__name__} is not."
        )
    tokens, lengths = (torch.as_tensor(x) for x in network.commands.encode(commands))
    with torch.no_grad():
        output = model.eval().decode(tokens.new_ones(len(tokens), 2), model.encode(tokens, lengths))
    shape = (len(tokens), 2, len(network.actions))
    if not isinstance(output, tuple) or len(output) != 2 or output[0].shape != shape:
        raise ScanlibError(
            f"For actions of shape {shape[:2]}, decode must return (logits, state) with logits "
            f"of shape {shape}: one row for each action that it was just given."
        )
    parts = output[1] if isinstance(output[1], tuple | list) else [output[1]]
    if not all(torch.is_tensor(part) and part.shape[:1] == shape[:1] for part in parts):
        raise ScanlibError("A model's state must be a tuple of tensors that have the batch first.")


def count_training(
    network: Network, train: Sequence[Pair], validation: Sequence[Pair] = ()
) -> dict[str, Any]:
    """Accuracy by training line, by distinct training command, and on any validation lines."""
    repeats = Counter(train)
    predictions = network.predict_all([line.command for line in repeats])
    right = [line for line, x in zip(repeats, predictions, strict=True) if x.matches(line.actions)]
    counts = tally("train", sum(repeats[line] for line in right), len(train))
    counts |= tally("distinct", len(right), len({line.command for line in repeats}))
    if validation:
        counts |= tally("validation", _correct(network, validation), len(validation))
    return counts


def _correct(network: Network, lines: Sequence[Pair]) -> int:
    commands, targets = zip(*lines, strict=True)
    return count_correct(network.predict_all(commands), targets)


def _set_aside(
    lines: Sequence[Pair], share: float, seed: int
) -> tuple[Sequence[Pair], Sequence[Pair]]:
    """Training and validation lines. A repeated command always stays in training.

    Splits repeat the lines that they depend on, such as the bare "jump" of add-jump.
    """
    if not share:
        return lines, ()
    repeats = Counter(line.command for line in lines)
    single = [line for line in lines if repeats[line.command] == 1]
    aside = set(shuffled(single, f"validation:{seed}")[: round(share * len(repeats))])
    if not 0 < len(aside) < len(lines):
        raise ScanlibError(
            f"validation={share} would set aside {len(aside)} of {len(lines)} training lines. "
            "Only commands that occur once can be set aside."
        )
    return [line for line in lines if line not in aside], sorted(aside)
