"""Every claim scored against the runs in a store, as rows, a table or a sentence."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from scanbook import catalog
from scanbook.claims import NEAR_ZERO, Conclusion, Number, Row
from scanlib.runs.records import Record
from scanlib.runs.run import Run
from scanlib.runs.store import Store

VERDICTS = ("matches", "inconclusive", "differs", "holds", "fails", "no verdict", "not run")


class EitherTrainer(Store):
    """Lets a PyTorch run stand for its compiled twin, which a machine without Numba cannot do."""

    def find(self, run: Run) -> Record | None:
        found = super().find(run)
        if found is None and run.engine == "compiled":
            return super().find(replace(run, engine="torch"))
        return found


def score_claims(store: Store, claims: Iterable[Number | Conclusion] | None = None) -> list[Row]:
    """One row for each claim, grouped by experiment, with the cause of any known difference."""
    if claims is None:
        claims = sorted(catalog.CLAIMS, key=lambda x: list(catalog.EXPERIMENTS).index(x.experiment))
    rows = [claim.score(store) for claim in claims]
    off = {row.claim for row in apart(rows)}
    causes = [x for x in catalog.CAUSES if off & {*x.claims} and x.evidence(store)]
    cause_of = {claim: cause.text for cause in causes for claim in off & {*cause.claims}}
    return [replace(row, cause=cause_of.get(row.claim, "")) for row in rows]


def apart(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row.verdict in ("differs", "fails")]


def table(rows: Sequence[Row]) -> pd.DataFrame:
    # Some later studies' figures are from reviews or run logs, and not from a paper.
    theirs = "Paper" if all(row.experiment in catalog.OF_THE_PAPER for row in rows) else "Reported"
    return pd.DataFrame(
        {
            "Claim": f"{row.claim} (shaped by earlier results)" if row.pilot else row.claim,
            theirs: _paper(row),
            "Ours": _ours(row),
            "Margin": "" if row.margin is None else f"{row.margin:.1f}",
            "Runs": f"{row.runs} ({row.diverged} diverged)" if row.diverged else str(row.runs),
            "Verdict": row.verdict,
            "Source": row.source,
        }
        for row in rows
    )


def parts(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """The SCAN paper's rows, and apart from them those of the later studies."""
    paper = [row for row in rows if row.experiment in catalog.OF_THE_PAPER]
    return {"The SCAN paper": paper, "Later work": [row for row in rows if row not in paper]}


def tally(rows: Sequence[Row]) -> str:
    """How many claims have each verdict. Those that earlier results shaped are counted apart."""
    plain, shaped = (_counts([row for row in rows if row.pilot == x]) for x in (False, True))
    return "; ".join(filter(None, [plain, shaped and f"shaped by earlier results – {shaped}"]))


def totals(rows: Sequence[Row]) -> str:
    counted, shaped = ([row for row in rows if row.pilot == x] for x in (False, True))
    text = f"Verdicts on {len(counted)} claims – {_counts(counted)}."
    if shaped:
        text += f" Earlier results shaped {len(shaped)} more – {_counts(shaped)}."
    if tested := sum(row.margin is not None for row in counted):
        text += (
            f" Of the {tested} counted numbers that have a margin, up to about "
            f"{0.05 * tested:.1f} would differ by chance alone."
        )
    return text


def _counts(rows: Sequence[Row]) -> str:
    counts = Counter(row.verdict for row in rows)
    return ", ".join(f"{verdict}: {counts[verdict]}" for verdict in VERDICTS if counts[verdict])


def _paper(row: Row) -> str:
    if row.paper is None:
        return ""
    sem = "" if row.paper_sem is None else f" ± {row.paper_sem:g}"
    return f"{row.relation or ''} {row.paper:g}{sem}{row.unit}".strip()


def _ours(row: Row) -> str:
    if row.ours is None:
        return row.evidence
    digits = 2 if row.ours < NEAR_ZERO or row.relation else 1
    if row.sem is not None:
        value = f"{row.ours:.{digits}f} ± {row.sem:.{digits}f}"
    else:
        value = f"{round(row.ours, digits):g}"
    value += row.unit
    return f"{value} ({row.evidence})" if row.evidence else value
