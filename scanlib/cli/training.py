"""The commands that train one model, and ask it."""

import json
import sys
import warnings
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import scanlib
from scanlib.cli.options import (
    FAILED,
    columns_option,
    files_from,
    json_option,
    out_option,
    renamed_option,
    settings_from,
    split_option,
    test_actions_option,
    test_option,
)
from scanlib.errors import ScanlibError, check_choice, suggestion
from scanlib.methods import METHODS
from scanlib.methods.method import Method
from scanlib.settings import GATES, OPTIMIZERS, PRESETS, SCHEDULES, Architecture, Protocol


@click.command()
@split_option
@click.option("--train", "train_file", metavar="FILE", help="Your own training pairs.")
@click.option(
    "--train-actions", metavar="FILE", help="Their actions, if --train has only commands."
)
@test_option
@test_actions_option
@columns_option
@click.option("--name", "split_name", metavar="NAME", help="Of your split.  [default: from --test]")
@renamed_option
@click.option(
    "--model",
    metavar="NAME",
    default="overall-best",
    show_default=True,
    help=f"A network of the paper's, which the options below change: {', '.join(PRESETS)}. "
    f"Or a later method, which only --setting changes: {', '.join(METHODS)}.",
)
@click.option("--setting", "settings", metavar="KEY=VALUE", multiple=True, help="Of a method.")
@click.option("--cell", type=click.Choice(list(GATES), case_sensitive=False))
@click.option("--layers", type=int)
@click.option("--hidden", type=int, help="Units in each layer and embedding.")
@click.option("--attention/--no-attention", default=None)
@click.option("--dropout", type=float)
@click.option("--relu-input", is_flag=True, default=None, help="ReLU on the decoder's embeddings.")
@click.option("--top-dropout", is_flag=True, default=None, help="Drop the top layer's output too.")
@click.option("--trials", type=int, help="Examples to train on.  [default: 100000]")
@click.option("--learning-rate", type=float, help="[default: 0.001]")
@click.option("--clip", type=float, help="The largest norm of a gradient.  [default: 5]")
@click.option("--teacher-forcing", type=float, help="Share of trials.  [default: 0.5]")
@click.option("--loss", type=click.Choice(["sum", "mean"]), help="Over a trial.  [default: sum]")
@click.option("--stop-at-eos/--no-stop-at-eos", default=None, help="In free-running trials.")
@click.option("--batch-size", type=int, help="Trials in an update.  [default: 1]")
@click.option("--validation", type=float, help="Share of training commands to set aside.")
@click.option("--device", help="A PyTorch device, such as cuda.  [default: cpu]")
@click.option("--optimizer", type=click.Choice(OPTIMIZERS), help="[default: adam]")
@click.option("--weight-decay", type=float, help="[default: 0]")
@click.option("--warmup", type=int, help="Updates over which the rate rises.  [default: 0]")
@click.option("--schedule", type=click.Choice(SCHEDULES), help="Of the rate.  [default: constant]")
@click.option("--label-smoothing", type=float, help="[default: 0]")
@click.option("--keep", type=click.Choice(["last", "best"]), help="Weights.  [default: last]")
@click.option("--sort-batches", is_flag=True, default=None, help="Batch lines of like length.")
@click.option("--sort-trials", type=int, help="Sort so many trials at a time.  [default: 1]")
@click.option("--decoding-limit", type=int, help="The most actions in an answer.")
@click.option("--seed", default=0, show_default=True, help="Also draws a seeded split.")
@click.option("--engine", type=click.Choice(["compiled", "torch"]), help="[default: compiled]")
@out_option
@click.option("--force", is_flag=True, help="Train again even if this run has finished before.")
@click.option("--curve/--no-curve", default=True, help="Score samples of lines during training.")
@click.option("--jobs", type=int, help="The most cores to use.  [default: all]")
@json_option
def train(
    split: str | None,
    train_file: str | None,
    train_actions: str | None,
    test_file: str | None,
    test_actions: str | None,
    columns: str | None,
    split_name: str | None,
    renamed: int | None,
    model: str,
    settings: tuple[str, ...],
    seed: int,
    engine: str | None,
    out: str | None,
    force: bool,
    curve: bool,
    jobs: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Train one model, and score it."""
    from scanlib.bench import listing

    given = {name: value for name, value in options.items() if value is not None}
    usual = METHODS[model].get_params() if model in METHODS else {}
    chosen, protocol = _chosen(model, given, settings_from(settings, usual))
    train_files = files_from("train", train_file, train_actions)
    test_files = files_from("test", test_file, test_actions)
    if split and not (train_files or test_files or columns or split_name):
        data: str | scanlib.Split = split
    elif train_files and test_files and not split:
        data = scanlib.Split.from_files(train_files, test_files, split_name, columns)
    else:
        raise ScanlibError("Give either --split NAME, or both --train FILE and --test FILE.")
    if renamed is not None:
        data = (scanlib.load_split(data, seed) if isinstance(data, str) else data).renamed(renamed)
    record = scanlib.train(
        data,
        chosen,
        seed=seed,
        protocol=protocol,
        engine=engine,
        out=out,
        force=force,
        curve=curve,
        jobs=jobs,
    )

    metrics = {name: value for name, value in record.metrics.items() if name != "similarities"}
    fitted = record.file(chosen.file) if isinstance(chosen, Method) else record.weights
    if as_json:
        about = {"status": record.status, "engine": record.specification.get("engine")}
        paths = {"weights": str(fitted), "folder": str(record.folder)}
        click.echo(json.dumps(metrics | about | paths | {"departures": protocol.departures}))
    else:
        if isinstance(chosen, Method):
            click.echo(", ".join([model, f"seed {seed}", *settings]))
            click.echo(f"{record.status} after {record.seconds:.0f} s")
        else:
            click.echo(f"{chosen}, seed {seed}, {protocol.label}")
            click.echo(
                f"{record.status} after {metrics['trials']:,} trials, {record.seconds:.0f} s"
            )
        for part in ("train", "validation", "test"):
            if f"{part}_total" in metrics:
                correct, total = metrics[f"{part}_correct"], metrics[f"{part}_total"]
                click.echo(f"{part} accuracy: {correct / total:.2%} ({correct:,} of {total:,})")
        if whole := metrics.get("subset_of"):
            click.echo(f"note: this is a sample of the test's {whole:,} lines")
        for remark in listing.remarks(record):
            click.echo(f"note: {remark}")
        click.echo(f"{fitted.stem}: {fitted}")
    if record.status != "finished":
        sys.exit(FAILED)


def _chosen(
    model: str, given: dict[str, Any], settings: dict[str, Any]
) -> tuple[Architecture | Method, Protocol]:
    check_choice("model", model, [*PRESETS, *METHODS])
    if model in PRESETS:
        if settings:
            raise ScanlibError(f"--setting is for a method. {model} has options, such as --hidden.")
        protocol = Protocol(**{name: given.pop(name) for name in vars(Protocol()) if name in given})
        return replace(PRESETS[model], **given), protocol
    known = [name for name in METHODS[model].get_params() if name != "random_state"]
    if given:
        raise ScanlibError(
            f"--{min(given).replace('_', '-')} is for the paper's networks. Change {model} with "
            f"--setting KEY=VALUE, where KEY is one of {', '.join(known)}."
        )
    for name in settings:
        check_choice(f"A setting of {model}", name, known)
    return replace(METHODS[model], **settings), Protocol()


@click.command()
@click.argument("weights", type=Path)
@click.argument("command", nargs=-1, required=True)
def predict(weights: Path, command: tuple[str, ...]) -> None:
    """Print what a trained model does for COMMAND.

    WEIGHTS is a run's folder, its weights, or its rules.json.
    """
    if method := _fitted_method(weights.expanduser()):
        (answer,) = method.predict([_in_known_words(command, method.words(), "method")])
        if not answer:
            click.echo(f"{method.name} abstains: it has no answer to this command.", err=True)
            sys.exit(FAILED)
        click.echo(answer)
        return
    network = scanlib.Network.load(weights)
    known = [word for word in network.commands.words if word in network.commands]
    (prediction,) = network.predict_all([_in_known_words(command, known, "network")])
    click.echo(prediction.actions)
    if not prediction.ended:
        warnings.warn(f"Cut off after {network.limit} actions, with no EOS.", stacklevel=1)


def _fitted_method(path: Path) -> Method | None:
    """The method in a run's folder, or in a file of it. None if this is some other run's."""
    from scanlib.methods.grammar_learner import read_rules
    from scanlib.runs.records import RECORD, RULES, Record, check_against_record

    if path.suffix.lower() == ".json" and path.name != RECORD:
        check_against_record(path)
        name = read_rules(path).get("method")
        check_choice(f"The method in {path}", name, METHODS)
        if (learner := METHODS[str(name)]).file != RULES:
            raise ScanlibError(f"{path} names {name}, which learns no rules.")
        return learner.load(path)
    try:
        record = Record.read(path if path.is_dir() else path.parent)
    except ScanlibError:
        return None
    if record.kind != "method":
        return None
    given = record.specification["model"]
    method: Method = replace(METHODS[given["name"]], **given["settings"])
    return method.load(record.file(method.file))


def _in_known_words(command: tuple[str, ...], known: Collection[str] | None, kind: str) -> str:
    given = " ".join(command).split()
    known = given if known is None else known
    words = [x if x in known else x.lower() for x in given]
    if not words:
        raise ScanlibError("The command is empty.")
    for word in words:
        if word not in known:
            hint = suggestion(word, known)
            raise ScanlibError(f"This {kind} was never shown the word {word!r}.{hint}")
    return " ".join(words)
