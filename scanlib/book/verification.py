"""Check that each record's counts follow from its predictions, and those from its weights."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from tqdm import tqdm

from scanlib import splits
from scanlib.book import catalog
from scanlib.errors import DownloadFailed, ScanlibError
from scanlib.experiment import count_training
from scanlib.machinery.processor import one_thread
from scanlib.machinery.runs import Run
from scanlib.network import Network
from scanlib.representations import similarities
from scanlib.scoring import read_predictions
from scanlib.settings import Architecture, Protocol
from scanlib.storage.records import PREDICTIONS, RECORD, WEIGHTS, Record, Runnable, identity
from scanlib.storage.store import Store
from scanlib.studies.meta.network import MetaNetwork
from scanlib.studies.meta.runs import Meta
from scanlib.studies.meta.training import answer_tests
from scanlib.studies.translation import corpus
from scanlib.studies.translation.runs import Translation

FLIPS = 0.001  # the share of items that may come out differently on another processor
DRIFT = 0.001  # and how far a cosine may move there


@dataclass
class Verification:
    recounted: int = 0
    decoded: int = 0
    skipped: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


class _Unavailable(Exception):
    """The record's data is not to be had here."""


def verify(store: Store) -> Verification:
    outcome = Verification()
    folders = sorted(path.parent for path in store.folder.glob(f"[!.]*/{RECORD}"))
    if not folders:
        raise ScanlibError(f"There are no runs in {store.folder}.")
    published = store.folder.resolve().parts[-2:] == ("results", "published")
    for folder in tqdm(folders, unit="run", disable=None):
        try:
            record = Record.read(folder)
            run = _run_of(record, published)
            faults = [
                f"{name} is recorded as {record.metrics[name]}, but comes out as {found}."
                for name, found in run.recount(record).items()
                if not _same(record.metrics[name], found)
            ]
            outcome.recounted += 1
            validated = record.specification.get("protocol", {}).get("validation")
            if (folder / WEIGHTS).exists() and not validated:
                faults += _decode_again(run, record)
                outcome.decoded += 1
        except (_Unavailable, DownloadFailed) as reason:
            outcome.skipped.append(f"{folder.name}: {reason}")
            continue
        except (KeyError, TypeError, ValueError, ZeroDivisionError) as error:
            faults = [str(error) if isinstance(error, ScanlibError) else f"malformed: {error!r}"]
        outcome.failures += [f"{folder.name}: {fault}" for fault in faults]
    return outcome


def _run_of(record: Record, published: bool) -> Runnable:
    """The run that the record claims to be.

    A user may give a known name to other lines, or have runs that no experiment declares. Among
    the published runs, either is a fault.
    """
    given = record.specification
    run = _rebuilt(record) or _declared(record.kind).get(record.id)
    if run is None:
        reason = "its data or its model is someone's own, or no experiment declares it."
        raise ScanlibError(reason) if published else _Unavailable(reason)
    expected = run.specification()
    if expected.get("data") != given.get("data") and not published:
        raise _Unavailable(f"its lines are not those of {given['data']['name']} at its seed.")
    # Nested parts are left to the id, since they may have gained options since the record was made.
    altered = any(expected[key] != x for key, x in given.items() if not isinstance(x, dict))
    if altered or identity(run) != record.id or not record.folder.name.endswith(record.id):
        raise ScanlibError("its id is not that of its specification, data and revision.")
    return run


def _rebuilt(record: Record) -> Run | Translation | None:
    """A seq2seq run on data that has a name is known from its specification alone."""
    given = record.specification
    if record.kind not in (Run.kind, Translation.kind) or "name" in given["model"]:
        return None
    name, model = given["data"]["name"], Architecture(**given["model"])
    protocol = Protocol(**given["protocol"])
    options = {"seed": given["seed"], "protocol": protocol, "engine": given["engine"]}
    if record.kind == Translation.kind:
        options["copies"] = given["data"]["copies"]
        return Translation(name, model, **options) if name in corpus.NAMES else None
    try:
        splits.check_name(name)
    except ScanlibError:
        return None
    return Run(name, model, **options)


@cache
def _declared(kind: str) -> dict[str, Runnable]:
    """The declared runs that `_rebuilt` does not cover, by id."""
    runs = (run for run in catalog.declared_runs() if run.kind == kind)
    return {identity(x): x for x in runs if not (isinstance(x, Run) and isinstance(x.split, str))}


def _same(recorded: Any, found: Any) -> bool:
    if isinstance(found, list) and isinstance(recorded, list):
        return len(found) == len(recorded) and all(map(_same, recorded, found))
    if isinstance(found, float) and isinstance(recorded, float):
        return math.isclose(recorded, found, abs_tol=1e-9)
    return bool(recorded == found)


def _decode_again(run: Any, record: Record) -> Iterator[str]:
    training, moved = {}, 0
    with one_thread():
        if isinstance(run, Meta):
            fresh = answer_tests(MetaNetwork.load(record.weights), run)
        else:
            split, network = run.load_split(), Network.load(record.weights)
            fresh = network.examine(*zip(*split.test, strict=True))
            training = count_training(network, split.train)
            if table_1 := record.metrics.get("similarities"):
                again = similarities(network, [line.command for line in split.train])
                pairs = zip(_cosines(table_1), _cosines(again), strict=True)
                moved = sum(abs(x - y) > DRIFT for x, y in pairs)
    stored = read_predictions(record.file(PREDICTIONS))
    flipped = sum(x != y for x, y in zip(fresh, stored, strict=True))
    if flipped > FLIPS * len(stored):
        yield f"its weights give other predictions for {flipped:,} of {len(stored):,} commands."
    if moved:
        yield f"its weights give other values for {moved} of its cosines."
    for part in ("train", "distinct") if training else ():
        recorded, found = (x[f"{part}_correct"] for x in (record.metrics, training))
        if abs(recorded - found) > FLIPS * training[f"{part}_total"]:
            yield f"{part}_correct is recorded as {recorded}, but its weights get {found}."


def _cosines(table_1: dict[str, Any]) -> Iterator[float]:
    for _, found in sorted(table_1.items()):
        yield from (cosine for _, cosine in sorted(found["verbs"].items()))
        yield from (x for _, nearest in sorted(found["neighbours"].items()) for _, x in nearest)
