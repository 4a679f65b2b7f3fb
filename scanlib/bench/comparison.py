"""One call from some models to a table of results, beside the book's and the field's."""

import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import special

from scanlib import statistics
from scanlib.bench import listing
from scanlib.bench.table import Comparison
from scanlib.book import catalog
from scanlib.errors import ScanlibError, some_of, suggestion
from scanlib.interfaces import Learner
from scanlib.machinery.answer_runs import OutsideRun
from scanlib.machinery.run_data import data_of, is_on
from scanlib.machinery.runs import Model, Run
from scanlib.machinery.sweep import run_all, run_for
from scanlib.settings import PRESETS, Protocol
from scanlib.splits import Split, check_name, digest_of, is_name
from scanlib.storage.records import Record, Runnable
from scanlib.storage.store import Store

COLUMNS = ["split", "model", "source", "runs", "mean", "sem", "note"]
COLUMNS += ["low", "high", "difference", "p", "citation", "accuracies", "ids"]

Row = dict[str, Any]


def compare(
    models: Model | Learner | Sequence[Model | Learner] | None = None,
    splits: str | Split | Iterable[str | Split] = (),
    seeds: Iterable[int] = range(5),
    *,
    protocol: Protocol | None = None,
    baseline: str | None = None,
    variants: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    model: Model | None = None,
) -> Comparison:
    """Train each model on each split from each seed, and tabulate test accuracy in percent.

    A model is whatever `train` takes, or a name that was given to `add_run`. The `protocol` is for
    the networks among them. Each row is tested against the row whose model is `baseline`, or else
    against the first. `variants` adds the book's architecture search and its ablations. `scheduler`
    is the address of a Dask cluster, and `model` is another name for `models`.
    """
    given: Any = models if model is None else model
    entrants = list(given) if isinstance(given, list | tuple) else [given]
    if given is None or not entrants or not (models is None or model is None):
        raise ScanlibError("Give a model, or a list of models, as the first argument.")
    splits = _checked(splits)
    if not isinstance(seeds, Iterable) or not (seeds := list(dict.fromkeys(seeds))) or not splits:
        raise ScanlibError("Give at least one split, and a list of seeds such as range(5).")

    # All that can be refused is refused before any training.
    names = [x for x in entrants if isinstance(x, str) and x not in PRESETS]
    stored = _added_runs(names, splits, Store(out))
    runs = {
        (n, split): [run_for(split, x, seed, protocol=protocol or Protocol()) for seed in seeds]
        for n, x in enumerate(entrants)
        for split in splits
        if not (isinstance(x, str) and x in names)
    }
    if protocol and not any(isinstance(each[0], Run) for each in runs.values()):
        raise ScanlibError("The protocol would have no effect: none of these models is a network.")
    theirs = {split: [*_of_others(split, variants)] for split in splits}
    known = [*names, *(_name(x[0]) for x in runs.values())]
    _check_baseline(baseline, known + [row["model"] for rows in theirs.values() for row in rows])

    everything = [run for each in runs.values() for run in each]
    records = iter(run_all(everything, out=out, jobs=jobs, scheduler=scheduler))
    trained = {place: [next(records) for _ in seeds] for place in runs}

    rows = []
    for split in splits:
        groups = []
        for n, x in enumerate(entrants):
            groups += [trained[n, split]] if (n, split) in trained else stored[x, split]
        rows += [(split, _yours(split, group), group[0]) for group in groups]
    _tell_apart(rows)
    table = []
    for split, name in zip(splits, _numbered(map(_name_of, splits)), strict=True):
        yours = [row for where, row, _ in rows if where == split]
        table += [row | {"split": name} for row in _tested([*yours, *theirs[split]], baseline)]
    return Comparison(pd.DataFrame(table, columns=COLUMNS).astype({"sem": float, "runs": "Int64"}))


def _checked(given: Any) -> list[str | Split]:
    splits = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for split in splits:
        if not isinstance(split, Split):
            check_name(split)
    return list(dict.fromkeys(splits))


def _name(run: Runnable) -> str:
    return str(run.model) if isinstance(run, Run) else str(run.specification()["model"]["name"])


def _name_of(split: str | Split) -> str:
    return split if isinstance(split, str) else split.name


def _added_runs(
    names: list[str], splits: Sequence[str | Split], store: Store
) -> dict[tuple[str, str | Split], list[list[Record]]]:
    """For each name and split, what `add_run` stored: a list of seeds for each of its settings."""
    records = listing.readable_records(store) if names else []
    added = [record for record in records if record.kind == OutsideRun.kind]
    added.sort(key=lambda x: (str(listing.settings_of(x)), x.specification["seed"]))
    found = {}
    for name in names:
        named = [record for record in added if listing.model_of(record) == name]
        if not named:
            hint = suggestion(name, [*PRESETS, *map(listing.model_of, added)])
            raise ScanlibError(
                f"No model is called {name!r}.{hint} "
                f"The paper's are {', '.join(PRESETS)}, and add_run has stored none of that name "
                f"in {store.folder}."
            )
        for split in splits:
            groups = defaultdict[object, dict[int, Record]](dict)
            for record in named:
                given = record.specification
                if is_on(given, split):
                    seeds = groups[str(given["model"]), listing.subset_label(record)]
                    if seeds.setdefault(given["seed"], record) is not record:
                        raise ScanlibError(
                            f"{record.folder} and {seeds[given['seed']].folder} are one seed of "
                            "the same model and settings. Move one of them away."
                        )
            found[name, split] = [[*seeds.values()] for seeds in groups.values()]
        if lacking := [_name_of(split) for split in splits if not found[name, split]]:
            message = f"{store.folder} has no run of {name!r} on {', '.join(lacking)}."
            if len(lacking) == len(splits):
                raise ScanlibError(message)
            warnings.warn(message, stacklevel=3)
    return found


def _check_baseline(baseline: object, names: list[str]) -> None:
    """One of the user's rows may have its settings after its name, in brackets."""
    if baseline is not None and not {*names} & {baseline, str(baseline).partition(" (")[0]}:
        raise ScanlibError(
            f"The baseline {baseline!r} is no model of the table.{suggestion(baseline, names)}"
        )


def _yours(split: str | Split, records: list[Record]) -> Row:
    first = records[0]
    settings = listing.in_words(first.specification["model"].get("settings", {}))
    protocol = Protocol(**first.specification.get("protocol", {}))
    notes = [settings, protocol.label if protocol.departures else ""]
    if first.kind == OutsideRun.kind:
        notes.append("predictions made elsewhere")
    if any(
        x.specification["data"]["digest"] != data_of(split, x.specification["seed"])["digest"]
        for x in records
    ):
        notes.append("scored from a test file, so its training lines are not known")
    model = listing.model_of(first) + listing.subset_label(first)
    subsets = {tuple(x.specification["subset"]) for x in records if "subset" in x.specification}
    return _of_runs(_name_of(split), model, "yours", records, notes) | {"subset": subsets or None}


def _tell_apart(rows: Sequence[tuple[Any, Row, Record]]) -> None:
    """Models of one name get the settings in which they differ, and failing those a number."""
    alike = defaultdict(list)
    for _, row, record in rows:
        alike[listing.model_of(record)].append((row, listing.settings_of(record)))
    for same in alike.values():
        for row, settings in same:
            own = {x: y for x, y in settings.items() if any(z.get(x) != y for _, z in same)}
            row["model"] += f" ({listing.in_words(own)})" if own else ""
    for split in {split for split, _, _ in rows}:
        own_rows = [row for where, row, _ in rows if where == split]
        for row, name in zip(own_rows, _numbered(x["model"] for x in own_rows), strict=True):
            row["model"] = name


def _numbered(names: Iterable[str]) -> list[str]:
    seen, numbered = Counter[str](), []
    for name in names:
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return numbered


def _of_others(split: str | Split, variants: bool) -> Iterator[Row]:
    name = _name_of(split)
    if isinstance(split, Split) and not (is_name(name) and split.digest == digest_of(name, 0)):
        return  # other lines under a known name, or a draw that is not the first
    runs, notes = defaultdict[str, list[Runnable]](list), {}
    for entry in catalog.ENTRIES:
        if entry.split == name and (variants or not entry.is_variant):
            runs[entry.model] += entry.runs
            notes[entry.model] = entry.note
    for model, each in runs.items():
        if records := [x.record for x in Store.published().results(dict.fromkeys(each))]:
            row = _of_runs(name, model, "scanlib", records, [notes[model]])
            yield row | {"citation": "scanlib's published runs"}
    for figure in catalog.FIGURES:
        if figure.split == name:
            yield figure._asdict() | {"accuracies": (), "ids": ()}


def _of_runs(split: str, model: str, source: str, records: list[Record], notes: list[str]) -> Row:
    accuracies = tuple(100 * record.metrics["test_accuracy"] for record in records)
    mean, sem = statistics.mean_and_sem(accuracies)
    if diverged := sum(record.status == "diverged" for record in records):
        notes = [*notes, f"{diverged} diverged"]
    row = {"split": split, "model": model, "source": source, "runs": len(records)}
    row |= {"mean": mean, "sem": sem, "note": "; ".join(filter(None, notes))}
    return row | {"citation": "", "accuracies": accuracies, "ids": tuple(x.id for x in records)}


def _tested(rows: list[Row], baseline: str | None) -> list[Row]:
    """With Student's 95% interval over seeds, and Welch's test against the baseline's row."""
    from scipy.stats import ttest_ind_from_stats  # slow to import

    def spread(row: Row) -> tuple[float, float, int] | None:
        if row["sem"] is None or math.isnan(row["sem"]):
            return None
        return row["mean"], row["sem"] * math.sqrt(row["runs"]), row["runs"]

    named = [row for row in rows if baseline in (None, row["model"])]
    named = named or [row for row in rows if row["model"].startswith(f"{baseline} (")]
    if rows and not named:
        names = some_of([row["model"] for row in rows])
        warnings.warn(
            f"{rows[0]['split']} has no row {baseline!r} to test against, but {names}.",
            stacklevel=3,
        )
    for row in rows:
        if ours := spread(row):
            half = special.stdtrit(row["runs"] - 1, 0.975) * row["sem"]
            row["low"], row["high"] = max(row["mean"] - half, 0), min(row["mean"] + half, 100)
        if named and row is not named[0] and row.get("subset") == named[0].get("subset"):
            row["difference"] = row["mean"] - named[0]["mean"]
            if ours and (base := spread(named[0])) and max(ours[1], base[1]) > 1e-9:
                row["p"] = ttest_ind_from_stats(*ours, *base, equal_var=False).pvalue
    return rows
