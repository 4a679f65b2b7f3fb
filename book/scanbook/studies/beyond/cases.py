"""COGS's 21 cases in plain words, and how many lines of each the published runs get right."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from scanbook.studies.beyond.cogs import CELLS, ORIGINAL
from scanbook.studies.beyond.runs import answers_of
from scanlib.runs.store import Store

_ROLES = {"subj": "subject", "obj": "object", "prim": "alone"}
_MOVES = [("prim", "subj"), ("prim", "obj"), ("subj", "obj"), ("obj", "subj")]

# What training shows, and then what the test asks for.
CASES = {
    f"{seen}_to_{asked}_{kind}": f"{word}: {_ROLES[seen]} → {_ROLES[asked]}"
    for kind, word in [("common", "noun"), ("proper", "name")]
    for seen, asked in _MOVES
} | {
    "only_seen_as_transitive_subj_as_unacc_subj": "noun: X ate it → X fell",
    "only_seen_as_unacc_subj_as_obj_omitted_transitive_subj": "noun: X fell → X ate",
    "only_seen_as_unacc_subj_as_unerg_subj": "noun: X fell → X ran",
    "prim_to_inf_arg": "verb: alone → after “to”",
    "active_to_passive": "verb: active → passive",
    "passive_to_active": "verb: passive → active",
    "obj_omitted_transitive_to_transitive": "verb: baked → baked it",
    "unacc_to_transitive": "verb: it broke → broke it",
    "do_dative_to_pp_dative": "verb: her it → it to her",
    "pp_dative_to_do_dative": "verb: it to her → her it",
    "obj_pp_to_subj_pp": "phrase: object → subject",
    "pp_recursion": "phrases nested deeper",
    "cp_recursion": "clauses nested deeper",
}


def counted(store: Store) -> dict[str, Any]:
    """For each cell and case, over all seeds, the answers given and those right."""
    answers = pd.DataFrame(_answers(store))
    counts = answers.groupby(["method", "split", "case"]).right.agg(right="sum", total="size")
    return {"counts": counts.reset_index().to_dict("records"), "quoted": _quoted(answers)}


def _answers(store: Store) -> Iterator[dict[str, Any]]:
    for (method, form), runs in CELLS.items():
        for result in store.results(runs):
            split, answers = answers_of(result)
            for line, case, answer in zip(split.test, split.categories or (), answers, strict=True):
                about = {"method": method, "split": form, "case": case, **line._asdict()}
                yield about | {"answer": answer or "", "right": answer == line.actions}


def _quoted(answers: pd.DataFrame) -> dict[str, str]:
    """The shortest sentence with a phrase on its subject, and the networks' commonest answer."""
    own = answers[(answers.split == ORIGINAL) & (answers.case == "obj_pp_to_subj_pp")]
    own = own[(own.command == min(sorted(own.command), key=len)) & (own.method != "rules")]
    return {
        "sentence": own.command.iloc[0],
        "form": own.actions.iloc[0],
        "answer": own.answer.mode()[0],
    }
