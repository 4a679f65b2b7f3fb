"""Compact networks on COGS. But for `LONGER`, their settings were fixed on its dev file."""

from scanbook.studies.beyond.familiar import familiar
from scanbook.studies.rules import english
from scanbook.studies.rules.experiments import IN_ENGLISH
from scanbook.study import changed_method
from scanlib.runs.run import Run
from scanlib.runs.sweep import run_for
from scanlib.settings import Architecture, Protocol

ORIGINAL, VARIABLE_FREE = english.COGS_AS_PUBLISHED, english.COGS
FORMS = ORIGINAL, VARIABLE_FREE
FITTED = 90  # percent of the in-distribution test
LSTM = Architecture("lstm", 1, 128, attention=True, dropout=0.1)
CHANGED = {  # from each method's settings for SCAN
    "transformer": {"depth": 2, "heads": 4, "batch_size": 32, "learning_rate": 0.002},
    "lexicon": {"batch_size": 32, "dropout": 0.1, "updates": 2000},
}
_AFTERWARDS = "five times the training, which we added after seeing test scores"
NOTES = {
    "lstm": "compact: one layer of 128 units, with attention",
    "lstm, longer": f"compact; {_AFTERWARDS}",
    "transformer": "compact: 128 wide, 3,000 updates of 32",
    "transformer, longer": f"compact; {_AFTERWARDS}",
    "lexicon": "compact: 128 wide, 2,000 updates of 32",
}


def _run(method: str, form: str, seed: int, longer: bool = False) -> Run:
    if method == "lstm":
        protocol = Protocol(500_000 if longer else 100_000, teacher_forcing=1)
        return run_for(form, LSTM, seed=seed, protocol=protocol)
    changes = CHANGED[method] | ({"updates": 15_000} if longer else {})
    return changed_method(form, method, seed, **changes)


TRAINED = [*((x, ORIGINAL) for x in ("lstm", *CHANGED)), ("transformer", VARIABLE_FREE)]
NETWORKS = {cell: [_run(*cell, seed) for seed in range(3)] for cell in TRAINED}
LONGER = {
    (f"{method}, longer", form): [_run(method, form, 0, longer=True)]
    for method, form in TRAINED
    if method != "lexicon"
}
FAMILIAR = {run: familiar(run) for runs in (NETWORKS | LONGER).values() for run in runs}
_UNSORTED = NETWORKS | LONGER | {("rules", form): IN_ENGLISH[form] for form in FORMS}
_ORDER = ["lstm", "lstm, longer", "transformer", "transformer, longer", "lexicon", "rules"]
CELLS = {(x, form): _UNSORTED[x, form] for form in FORMS for x in _ORDER if (x, form) in _UNSORTED}
