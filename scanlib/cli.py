"""The `scanlib` command. Each subcommand imports what it needs, so the light ones start at once."""

import io
import json
import sys
import warnings
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import scanlib
from scanlib.errors import RunsFailed, ScanlibError, suggestion
from scanlib.settings import GATES, OPTIMIZERS, PRESETS, SCHEDULES, Protocol, preset

if TYPE_CHECKING:
    from scanlib.storage.store import Store

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
out_option = click.option("--out", metavar="DIR", help="Folder of runs.  [default: results/local]")
split_option = click.option("--split", metavar="NAME", help="A named split, such as addprim_jump.")
draw_option = click.option("--seed", default=0, show_default=True, help="Draws a seeded split.")
runs_option = click.option("--runs", metavar="DIR", help="Use these runs, not the published ones.")


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="scanlib")
def cli() -> None:
    """Reproduce Lake & Baroni's SCAN experiments, or run your own."""


@cli.command()
@click.argument("command", nargs=-1, required=True)
def interpret(command: tuple[str, ...]) -> None:
    """Print the actions that a SCAN COMMAND stands for."""
    click.echo(scanlib.interpret(" ".join(command)))


@cli.command()
@click.argument("split")
@click.argument("folder", metavar="DIR", type=Path)
@draw_option
def export(split: str, folder: Path, seed: int) -> None:
    """Write SPLIT as DIR/train.txt and DIR/test.txt."""
    lines = scanlib.load_split(split, seed)
    lines.export(folder)
    click.echo(
        f"Wrote {len(lines.train):,} training and {len(lines.test):,} test lines to {folder}"
    )


@cli.command()
@split_option
@click.option("--train", "train_file", metavar="FILE", help="Your own training pairs.")
@click.option("--test", "test_file", metavar="FILE", help="Your own test pairs.")
@click.option(
    "--model",
    metavar="PRESET",
    default="overall-best",
    show_default=True,
    help=f"One of {', '.join(PRESETS)}. The next options change it.",
)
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
    test_file: str | None,
    model: str,
    seed: int,
    engine: str | None,
    out: str | None,
    force: bool,
    curve: bool,
    jobs: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Train one network, and score it."""
    given = {name: value for name, value in options.items() if value is not None}
    protocol = Protocol(**{name: given.pop(name) for name in vars(Protocol()) if name in given})
    architecture = replace(preset(model), **given)
    if split and not (train_file or test_file):
        data: str | scanlib.Split = split
    elif train_file and test_file and not split:
        data = scanlib.Split.from_files(train_file, test_file)
    else:
        raise ScanlibError("Give either --split NAME, or both --train FILE and --test FILE.")
    record = scanlib.train(
        data,
        architecture,
        seed=seed,
        protocol=protocol,
        engine=engine,
        out=out,
        force=force,
        curve=curve,
        jobs=jobs,
    )

    metrics = {name: value for name, value in record.metrics.items() if name != "similarities"}
    if as_json:
        about = {"status": record.status, "engine": record.specification["engine"]}
        paths = {"weights": str(record.weights), "folder": str(record.folder)}
        click.echo(json.dumps(metrics | about | paths | {"departures": protocol.departures}))
    else:
        click.echo(f"{architecture}, seed {seed}, {protocol.label}")
        click.echo(f"{record.status} after {metrics['trials']:,} trials, {record.seconds:.0f} s")
        for part in ("train", "validation", "test"):
            if f"{part}_total" in metrics:
                correct, total = metrics[f"{part}_correct"], metrics[f"{part}_total"]
                click.echo(f"{part} accuracy: {correct / total:.2%} ({correct:,} of {total:,})")
        click.echo(f"weights: {record.weights}")
    if record.status != "finished":
        sys.exit(FAILED)


@cli.command()
@click.argument("weights", type=Path)
@click.argument("command", nargs=-1, required=True)
def predict(weights: Path, command: tuple[str, ...]) -> None:
    """Print what the network in WEIGHTS does for COMMAND."""
    network = scanlib.Network.load(weights)
    words = [x if x in network.commands else x.lower() for x in " ".join(command).split()]
    if not words:
        raise ScanlibError("The command is empty.")
    for word in words:
        if word not in network.commands:
            hint = suggestion(word, network.commands.words)
            raise ScanlibError(f"This network was never shown the word {word!r}.{hint}")
    (prediction,) = network.predict_all([" ".join(words)])
    click.echo(prediction.actions)
    if not prediction.ended:
        warnings.warn(f"Cut off after {network.limit} actions, with no EOS.", stacklevel=1)


@cli.command()
@click.argument("predictions", type=Path)
@split_option
@click.option("--test", "test_file", metavar="FILE", help="Your own test pairs.")
@click.option("--column", metavar="NAME", help="The predictions' column or key, or its number.")
@click.option("--subset", is_flag=True, help="Score only the commands that the file names.")
@click.option("--save-as", metavar="NAME", help="Also store them as a run of this name.")
@click.option("--setting", "settings", metavar="KEY=VALUE", multiple=True, help="Of that run.")
@click.option("--seed", default=0, show_default=True, help="Of that run, and of a seeded split.")
@out_option
@click.option("--force", is_flag=True, help="Replace that run if it holds other predictions.")
@json_option
def score(
    predictions: Path,
    split: str | None,
    test_file: str | None,
    save_as: str | None,
    settings: tuple[str, ...],
    out: str | None,
    force: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """Score a file of PREDICTIONS, or the run in that folder.

    A file has one prediction a line in the order of the test file (for --split, the file that
    `scanlib export` writes), or commands with their predictions in any order.
    """
    from scanlib.bench import judging

    if (split and test_file) or not (split or test_file or predictions.is_dir()):
        raise ScanlibError("Give either --split NAME or --test FILE.")
    if save_as is None and (settings or out or force):
        raise ScanlibError("--setting, --out and --force go with --save-as NAME.")
    judged = judging.judge(predictions, split, test_file, **reading)
    stored = {}
    if save_as is not None:
        record = judging.keep(judged, save_as, reading["seed"], _settings(settings), out, force)
        click.echo(f"Stored as {record.folder}", err=True)
        stored = {"id": record.id, "folder": str(record.folder)}
    click.echo(json.dumps(asdict(judged.score) | stored) if as_json else str(judged.score))


def _settings(given: tuple[str, ...]) -> dict[str, Any]:
    """A value that is JSON, such as 64 or true (or True), is read as that. Any other is text."""
    settings = {}
    for name, equals, value in (each.partition("=") for each in given):
        if not (name and equals) or name in settings:
            raise ScanlibError(
                f"Give each setting once, as KEY=VALUE. That is not so for {name!r}."
            )
        try:
            settings[name] = json.loads(
                {"True": "true", "False": "false", "None": "null"}.get(value, value)
            )
        except ValueError:
            settings[name] = value
    return settings


@cli.command()
@click.option(
    "--runs", "--out", "folder", metavar="DIR", help="Folder of runs.  [default: results/local]"
)
@json_option
def runs(folder: str | None, as_json: bool) -> None:
    """List your runs, with their settings and their test accuracy."""
    from scanlib.bench import listing

    rows = listing.rows_of(folder)
    click.echo(json.dumps(rows) if as_json else listing.as_text(rows))


@cli.command()
@click.argument("folder", metavar="DIR", type=Path)
def notebooks(folder: Path) -> None:
    """Write the book's notebooks into DIR, ready to run."""
    from scanlib.book.copies import write_notebooks

    written = write_notebooks(folder.expanduser())
    click.echo(f"Wrote {len(written)} notebooks to {folder}")


@cli.command()
@click.argument("experiments", metavar="[EXPERIMENT]...", nargs=-1)
@click.option("--jobs", type=int, help="Runs at a time.  [default: all cores]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@out_option
@click.option("--skip-published", is_flag=True, help="Do only the runs that the book still lacks.")
@click.option("--dry-run", is_flag=True, help="List the missing runs, and estimate their time.")
def reproduce(
    experiments: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    out: str | None,
    skip_published: bool,
    dry_run: bool,
) -> None:
    """Do the missing runs of these experiments, or of all.

    An EXPERIMENT is a notebook's name, such as exp2_addjump, or one of the manual's
    experiments on request, such as full_search.
    """
    from scanlib.book import catalog
    from scanlib.machinery import progress, sweep
    from scanlib.storage.store import Store

    runs = catalog.runs_of(experiments)
    if skip_published:
        published = Store.published()
        runs = [run for run in runs if published.find(run) is None]
    if dry_run:
        plan = sweep.plan(runs, Store(out))
        for run, seconds in plan.items():
            click.echo(f"{progress.duration(seconds):>8}  {run}")
        forecast = progress.forecast([*plan.values()], jobs)
        click.echo(f"{len(plan):,} of {len(runs):,} runs are missing. {forecast}")
        return
    records = sweep.run_all(runs, out=out, jobs=jobs, scheduler=scheduler)
    diverged = sum(record.status == "diverged" for record in records)
    click.echo(f"{len(records):,} runs are in {Store(out).folder}; {diverged} diverged.")
    if diverged:
        sys.exit(FAILED)


@cli.command()
@click.option("--runs", metavar="DIR", help="Where the runs are.  [default: results/local]")
def publish(runs: str | None) -> None:
    """Copy the book's finished runs to results/published."""
    from scanlib.book import publishing
    from scanlib.storage.files import checkout
    from scanlib.storage.store import Store

    if checkout() is None:
        raise ScanlibError("Runs are published to the repository. Run this inside a clone of it.")
    source = _existing_store(runs) if runs else Store()
    click.echo("\n".join(publishing.publish(source, Store.published())))


@cli.command()
@runs_option
@json_option
def scorecard(runs: str | None, as_json: bool) -> None:
    """Score each of the papers' claims against the runs."""
    from scanlib.book import scorecard as card

    rows = card.score_claims(card.EitherTrainer(_existing_store(runs).folder))
    if as_json:
        click.echo(json.dumps([asdict(row) for row in rows]))
        return
    for experiment in dict.fromkeys(row.experiment for row in rows):
        click.secho(f"\n{experiment}", bold=True)
        table = card.table([row for row in rows if row.experiment == experiment])
        for cells in table.drop(columns="Source").to_dict("records"):
            verdict, claim = cells.pop("Verdict"), cells.pop("Claim")
            shown = ", ".join(f"{name.lower()} {cell}" for name, cell in cells.items() if cell)
            click.echo(f"  {verdict:<13}{claim}\n{'':15}{shown}")
    for name, part in card.parts(rows).items():
        click.echo(f"\n{name}. {card.totals(part)}")


@cli.command()
@runs_option
@click.option("--retrain", is_flag=True, help="Train the runs with these IDs again, from nothing.")
@click.argument("ids", metavar="[ID]...", nargs=-1)
def verify(runs: str | None, retrain: bool, ids: tuple[str, ...]) -> None:
    """Derive every count again from predictions and weights.

    With --retrain, check instead that new training gives the same weights, to the bit. An ID is
    the last 12 characters of the name of a run's folder.
    """
    from scanlib.book import verification

    if retrain != bool(ids):
        raise ScanlibError("--retrain and the runs' IDs go together: verify --retrain ID ...")
    if retrain:
        _retrain(_existing_store(runs), ids)
        return
    outcome = verification.verify(_existing_store(runs))
    for heading, lines in ("Could not recount", outcome.skipped), ("FAILED", outcome.failures):
        for line in lines:
            click.echo(f"{heading} {line}")
    click.echo(
        f"Recounted {outcome.recounted} runs, and decoded {outcome.decoded} again from their "
        f"weights. {len(outcome.skipped)} skipped, {len(outcome.failures)} failures.\n"
        "Training accuracy and cosines are checked only where there are weights."
    )
    if outcome.failures:
        sys.exit(FAILED)


def _retrain(store: "Store", ids: tuple[str, ...]) -> None:
    from scanlib.book import verification

    results = verification.find_runs(store, ids)
    for result in results:
        if doubts := verification.doubts(result):
            click.echo(f"{result.record.id} cannot be expected to agree: {'; '.join(doubts)}.")
    agreed = 0
    for (run, record), repeat in zip(results, verification.retrain(results), strict=True):
        agreed += repeat.stored == repeat.new
        verdict = "Identical" if repeat.stored == repeat.new else "DIFFERENT"
        click.echo(f"{verdict}: {record.id} ({run})")
        click.echo(f"  SHA-256 of {repeat.file}\n  stored {repeat.stored}\n  new    {repeat.new}")
    click.echo(f"{agreed} of {len(results)} runs repeated to the bit.")
    if agreed < len(results):
        sys.exit(FAILED)


def _existing_store(folder: str | None) -> "Store":
    from scanlib.storage.store import Store

    if folder and not Path(folder).expanduser().is_dir():
        raise ScanlibError(f"There is no folder {folder}.")
    return Store(folder) if folder else Store.published()


def main(arguments: list[str] | None = None) -> None:
    """Run the command, and turn each kind of trouble into one message and an exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a redirected stdout on Windows is not UTF-8
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda text, *_, **__: click.echo(f"Warning: {text}", err=True)
            cli(arguments, prog_name="scanlib", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(BAD_INPUT)
    except click.Abort:
        click.echo("Interrupted. The same command goes on from the last checkpoint.", err=True)
        sys.exit(INTERRUPTED)
    except (ScanlibError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(FAILED if isinstance(error, RunsFailed) else BAD_INPUT)
