"""The parts of the scorecard's page that come from the published runs."""

import re
from collections.abc import Sequence
from pathlib import Path

from myst_parser.mdit_to_docutils.base import default_slugify

from scanbook import catalog, scorecard, tables
from scanbook.claims import Row
from scanbook.studies.scan import numbers
from scanlib.runs.store import Store

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def blocks(store: Store) -> dict[str, str]:
    rows = scorecard.score_claims(store)
    paper, later = scorecard.parts(rows).values()
    headlines = [row for row in paper if row.claim in {x.claim for x in numbers.HEADLINES}]
    conclusions = [row for row in paper if row.paper is None]
    held = sum(row.verdict == "holds" for row in conclusions)
    plain = scorecard.table(headlines).drop(columns=["Margin", "Source"])
    return {
        "headlines": tables.markdown(plain),
        "conclusions_held": f"{held} of the {len(conclusions)}",
        "headline_verdicts": scorecard.tally(headlines),
        "main_numbers": _table(headlines),
        "main_conclusions": _table(conclusions),
        "differences": _differences(store, paper),
        "totals": scorecard.totals(paper),
        "scorecard": _chapters(paper),
        "later_totals": scorecard.totals(later),
        "later": _chapters(later),
        "later_differences": _folded("Those that differ or fail", _table(scorecard.apart(later))),
    }


def _table(rows: Sequence[Row]) -> str:
    table = scorecard.table(rows)
    pairs = zip(table.Claim, rows, strict=True)
    table["Claim"] = [f"[{claim}]({_section(row.experiment)})" for claim, row in pairs]
    return tables.markdown(table.drop(columns="Source"))


def _section(name: str) -> str:
    """The address of the section in which a chapter scores its claims."""
    above, _ = (NOTEBOOKS / f"{name}.py").read_text("utf-8").split("show_claims(")
    heading = re.findall(r"^# ## (.+)", above, re.M)[-1]
    return f"../notebooks/{name}.ipynb#{default_slugify(heading)}"


def _folded(title: str, text: str) -> str:
    return f":::{{dropdown}} {title}\n{text}\n:::"


def _differences(store: Store, rows: Sequence[Row]) -> str:
    parts = []
    for cause in catalog.CAUSES:
        own, evidence = [row for row in rows if row.cause == cause.text], cause.evidence(store)
        if own and evidence:
            tested = _folded("Our guesses, and how they fared", _table(evidence))
            parts.append(f"{_table(own)}\n\n{cause.text}\n\n{tested}")
    return "\n\n".join(parts)


def _chapters(rows: Sequence[Row]) -> str:
    parts, contents = [], (NOTEBOOKS.parent / "_toc.yml").read_text("utf-8")
    for name in sorted({row.experiment for row in rows}, key=contents.index):
        own = [row for row in rows if row.experiment == name]
        title = re.findall(r"^# # (.+)", (NOTEBOOKS / f"{name}.py").read_text("utf-8"), re.M)[0]
        parts.append(f"- [{title}]({_section(name)}) ({scorecard.tally(own)})")
    return "\n".join(parts)
