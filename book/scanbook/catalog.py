"""The one list of all experiments and claims."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from scanbook.claims import Conclusion, Number, median_run
from scanbook.studies.beyond import experiments as beyond
from scanbook.studies.curriculum import experiments as curriculum
from scanbook.studies.entry import Entry, Figure
from scanbook.studies.leaderboard import experiments as leaderboard
from scanbook.studies.levers import experiments as levers
from scanbook.studies.meta import experiments as meta
from scanbook.studies.people import experiments as people
from scanbook.studies.pretrained import experiments as pretrained
from scanbook.studies.pretrained.prompting import PROMPTED
from scanbook.studies.rules import experiments as rules
from scanbook.studies.scan import causes, conclusions, entries, literature, numbers, search
from scanbook.studies.scan import experiments as scan
from scanbook.studies.structure import experiments as structure
from scanbook.studies.symbols import experiments as symbols
from scanbook.studies.translation import experiments as translation
from scanbook.studies.vars import experiments as vars_study
from scanlib.errors import check_choice
from scanlib.runs.learners import METHOD
from scanlib.runs.records import Record
from scanlib.runs.run import Run
from scanlib.runs.store import Store

_PAPER = [scan, numbers, conclusions, translation, search, entries, literature]
STUDIES = [*_PAPER, meta, curriculum, structure, vars_study, symbols, leaderboard, rules, levers]
STUDIES += [beyond, pretrained, people]


def _all(name: str) -> list[Any]:
    return [each for study in STUDIES for each in getattr(study, name, [])]


def _experiments(studies: list[Any]) -> dict[str, list[Run]]:
    found: dict[str, list[Run]] = {}
    for study in studies:
        for name, runs in getattr(study, "EXPERIMENTS", {}).items():
            found.setdefault(name, []).extend(runs)
    return found


# The book's experiments, each under the name of its notebook. The SCAN paper's come first.
EXPERIMENTS, OF_THE_PAPER = _experiments(STUDIES), _experiments(_PAPER)
ON_REQUEST = {"full_search": search.FULL_SEARCH, "prompting": [*PROMPTED.values()]}

CLAIMS: list[Number | Conclusion] = _all("CLAIMS")
CAUSES = causes.CAUSES

# What a user's table is set beside: the book's runs on each split, and the figures of others.
ENTRIES: list[Entry] = _all("ENTRIES")
FIGURES: list[Figure] = _all("FIGURES")


def runs_of(names: Iterable[str] = ()) -> list[Run]:
    """The distinct runs of these experiments, or of the whole book."""
    known, names = EXPERIMENTS | ON_REQUEST, list(names) or list(EXPERIMENTS)
    for name in names:
        check_choice("experiment", name, known)
    return list(dict.fromkeys(run for name in names for run in known[name]))


def claims_of(name: str) -> list[Number | Conclusion]:
    return [claim for claim in CLAIMS if claim.experiment == name]


def declared_runs() -> list[Run]:
    return runs_of([*EXPERIMENTS, *ON_REQUEST])


def run_of(record: Record) -> Run | None:
    """The run that a record describes, where only the book can tell. `scanlib verify` asks."""
    runs, given = _declared_of_kind(record.kind), record.specification
    if not runs:
        return None
    if (run := runs[0].kind.reopen(record)) and not run.engine and run.kind != METHOD:
        return run
    # Only the declared run can make a study's own lines, or name the run that it is of.
    name = (given.get("data") or {}).get("name", "")
    alike = (x for x in runs if (x.seed, x.split_name) == (given["seed"], name))
    return next((x for x in alike if x.id == record.id), run)


@cache
def _declared_of_kind(kind: str) -> list[Run]:
    return [run for run in declared_runs() if run.kind.name == kind]


def runs_with_weights(store: Store) -> list[Run]:
    """The runs whose weights are published. A median is known only once every seed has run."""
    conditions = _all("WITH_WEIGHTS")
    complete = [found for runs in conditions if len(found := store.results(runs)) == len(runs)]
    return [median_run(results).run for results in complete]
