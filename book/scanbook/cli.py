"""The book's commands, which join `scanlib` through the entry points in pyproject.toml."""

import json
import sys
import textwrap
from dataclasses import asdict
from pathlib import Path

import click

from scanlib.cli.checking import existing_store
from scanlib.cli.options import FAILED, json_option, out_option, runs_option
from scanlib.errors import ScanlibError


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
@click.argument("names", metavar="[NAME]...", nargs=-1)
def notebooks(folder: Path, names: tuple[str, ...]) -> None:
    """Write the book's notebooks into DIR, ready to run: all, or a NAME such as exp2_addjump."""
    from scanbook.copies import write_notebooks

    count = len(write_notebooks(folder.expanduser(), names))
    click.echo(f"Wrote {count} notebook{'s' * (count > 1)} to {folder}")


@click.command()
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
    from scanbook import catalog
    from scanlib.runs import progress, sweep
    from scanlib.runs.store import Store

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


@click.command()
@click.option("--runs", metavar="DIR", help="Where the runs are.  [default: results/local]")
def publish(runs: str | None) -> None:
    """Copy the book's finished runs to results/published."""
    from scanbook import publishing
    from scanlib.files import checkout
    from scanlib.runs.store import Store

    if checkout() is None:
        raise ScanlibError("Runs are published to the repository. Run this inside a clone of it.")
    source = existing_store(runs) if runs else Store()
    click.echo("\n".join(publishing.publish(source, Store.published())))


@click.command()
@runs_option
@json_option
def scorecard(runs: str | None, as_json: bool) -> None:
    """Score each of the papers' claims against the runs."""
    from scanbook import scorecard as card

    rows = card.score_claims(card.EitherTrainer(existing_store(runs).folder))
    if as_json:
        click.echo(json.dumps([asdict(row) for row in rows]))
        return
    for experiment in dict.fromkeys(row.experiment for row in rows):
        click.secho(f"\n{experiment}", bold=True)
        own = [row for row in rows if row.experiment == experiment]
        table = card.table(own).drop(columns="Source")
        for row, cells in zip(own, table.to_dict("records"), strict=True):
            verdict, claim = cells.pop("Verdict"), cells.pop("Claim")
            shown = ", ".join(f"{name.lower()} {cell}" for name, cell in cells.items() if cell)
            click.echo(f"  {verdict:<13}{claim}\n{'':15}{shown}")
            if row.cause:
                click.echo(textwrap.indent(textwrap.fill(f"Cause: {row.cause}", 85), " " * 15))
    for name, part in card.parts(rows).items():
        click.echo(f"\n{name}. {card.totals(part)}")
