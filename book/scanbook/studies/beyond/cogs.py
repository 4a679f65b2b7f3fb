"""Compact networks on COGS. Their settings were fixed on its dev file, before any test."""

from dataclasses import replace

from scanbook.studies.beyond.familiar import familiar
from scanbook.studies.rules.experiments import IN_ENGLISH
from scanlib.runs.learners import Learning
from scanlib.runs.parameters import as_json
from scanlib.runs.run import Run
from scanlib.runs.sweep import run_for
from scanlib.settings import Architecture, Protocol

ORIGINAL, VARIABLE_FREE = "cogs", "cogs_variable_free"
FORMS = {ORIGINAL: "original", VARIABLE_FREE: "variable-free"}
FITTED = 90  # percent of the in-distribution test
LSTM = Architecture("lstm", 1, 128, attention=True, dropout=0.1)
CHANGED = {  # from each method's settings for SCAN
    "transformer": {"depth": 2, "heads": 4, "batch_size": 32, "learning_rate": 0.002},
    "lexicon": {"batch_size": 32, "dropout": 0.1, "updates": 2000},
}
COMPACT = {
    "lstm": "compact: one layer of 128 units, with attention",
    "transformer": "compact: 128 wide, 3,000 updates of 32",
    "lexicon": "compact: 128 wide, 2,000 updates of 32",
}


def _run(method: str, form: str, seed: int, longer: bool = False) -> Run:
    if method == "lstm":
        protocol = Protocol(500_000 if longer else 100_000, teacher_forcing=1)
        return run_for(form, LSTM, seed=seed, protocol=protocol)
    settings = Learning(as_json(CHANGED[method] | ({"updates": 15_000} if longer else {})))
    return replace(run_for(form, method, seed=seed), settings=settings)


TRAINED = [*((x, ORIGINAL) for x in ("lstm", *CHANGED)), ("transformer", VARIABLE_FREE)]
NETWORKS = {cell: [_run(*cell, seed) for seed in range(3)] for cell in TRAINED}
# Five times as long. We added these on seeing how few lexical cases the others get.
LONGER = {(x, form): [_run(x, form, 0, longer=True)] for x, form in TRAINED if x != "lexicon"}
FAMILIAR = {run: familiar(run) for runs in [*NETWORKS.values(), *LONGER.values()] for run in runs}
CELLS = NETWORKS | {("rules", form): IN_ENGLISH[form] for form in FORMS}
PUBLISHED_AS = dict(zip(TRAINED, ["LSTM", "Transformer", "Lexicon, simple rule"], strict=False))
