"""Write what the prose pages take from the published runs.

In a page, the text between `<!-- generated: NAME -->` and `<!-- end -->` is replaced.
"""

import json
import re
from pathlib import Path

import drawings
import pandas as pd
import scorecard_page

import scanlib
from scanbook import catalog, publishing, tables
from scanlib.files import csv_bytes
from scanlib.runs.progress import duration
from scanlib.runs.run import Run
from scanlib.runs.store import Store
from scanlib.runs.sweep import run_for

ROOT = Path(__file__).parents[2]
SCRIPTS = sorted(ROOT.glob("notebooks/*.py"), key=lambda x: (x.name.index("_"), x.name))
PAGES = [ROOT / "README.md", *sorted((ROOT / "book").rglob("*.md")), *SCRIPTS]
BLOCK = re.compile(r"(<!-- generated: (\w+) -->(\n?)).*?(<!-- end -->)", re.DOTALL)
TIMES = json.loads((ROOT / "book" / "times.json").read_text("utf-8"))  # from time_notebooks.py
EXAMPLES = {  # the manual's files of real predictions
    ROOT / "book/manual/predictions.csv": run_for("addprim_turn_left", "top-turn-left"),
    ROOT / "book/manual/cutoff26.csv": run_for("length_cutoff26", "top-jump"),
}


def predictions_of(run: Run) -> bytes:
    return csv_bytes(scanlib.score(Store.published().find(run)).items[["command", "prediction"]])


def blocks(store: Store) -> dict[str, str]:
    example, run = next(iter(EXAMPLES.items()))
    return {
        **scorecard_page.blocks(store),
        "scored": f"```text\n{scanlib.score(example, run.split_name)}\n```",
        "hardware": _hardware(store),
        "times": _times(store),
        "timed_on": " or a ".join(sorted({timed["machine"] for timed in TIMES.values()})),
        **{
            f"time_{name}": f"{duration(timed['seconds']['one'])} on a {timed['machine']}"
            for name, timed in TIMES.items()
        },
    }


def refreshed(page: Path, texts: dict[str, str]) -> str:
    return BLOCK.sub(lambda x: f"{x[1]}{texts[x[2]]}{x[3]}{x[4]}", page.read_text("utf-8"))


def _times(store: Store) -> str:
    rows = []
    for script in (x for x in SCRIPTS if x.stem in catalog.EXPERIMENTS):
        runs, timed = catalog.EXPERIMENTS[script.stem], TIMES[script.stem]["seconds"]
        cost = duration(sum(record.metrics["cpu_seconds"] for _, record in store.results(runs)))
        rows.append(
            {"Notebook": f"`{script.stem}`"}
            | {f"`{rerun}`": duration(timed[rerun]) for rerun in ("none", "one")}
            | {"`all`": f"{len(runs)} runs, {cost}"}
        )
    return tables.markdown(pd.DataFrame(rows))


def _hardware(store: Store) -> str:
    records = [record for _, record in store.results(catalog.runs_of())]
    hours = sum(record.metrics["cpu_seconds"] for record in records) / 3600
    versions = {", ".join(map(" ".join, x.provenance["versions"].items())) for x in records}
    return (
        f"The {len(records):,} published runs took {hours:.0f} core-hours, "
        f"with {'; '.join(sorted(versions))}."
    )


if __name__ == "__main__":
    publishing.write_tables(Store.published())
    for path, run in EXAMPLES.items():
        path.write_bytes(predictions_of(run))
    texts = blocks(Store.published())
    for page in PAGES:
        page.write_text(refreshed(page, texts), "utf-8", newline="\n")
    drawings.draw_all(Store.published())
