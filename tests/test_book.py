"""The prose pages: their tables are current, and their examples run."""

import re
import shlex
import textwrap

import jupytext
import pytest
from refresh_pages import PAGES, blocks, refreshed

from scanlib import cli
from scanlib.bench import comparison
from scanlib.book import catalog, chapter
from scanlib.machinery import sweep
from scanlib.storage import files
from scanlib.storage.store import Store

FENCE = re.compile(r"^( *)```(python|bash)\n(.*?)^\1```", re.DOTALL | re.MULTILINE)


def examples(path):
    text = path.read_text("utf-8")
    if path.suffix == ".py":
        cells = jupytext.reads(text, "py:percent").cells
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    found = [(language, textwrap.dedent(code)) for _, language, code in FENCE.findall(text)]
    return [x for x in found if x[0] == "python" or re.search("^scanlib ", x[1], re.MULTILINE)]


def test_generated_tables_are_current():
    texts = blocks(Store.published())
    assert [page.name for page in PAGES if refreshed(page, texts) != page.read_text("utf-8")] == []


def test_no_generated_phrase_starts_a_line():
    # Markdown would take the whole line for HTML, and break the paragraph there.
    starts = re.compile(r"^[# ]*<!-- generated: \w+ -->.", re.MULTILINE)
    assert [page.name for page in PAGES if starts.search(page.read_text("utf-8"))] == []


def test_every_run_of_every_chapter_is_published():
    store = Store.published()
    assert [str(run) for run in catalog.runs_of() if store.find(run) is None] == []


def test_published_results_stay_small_and_name_their_commit():
    size = sum(path.stat().st_size for path in files.published_folder().rglob("*"))
    assert size < 60 * 10**6
    for record in Store.published().records():
        assert re.fullmatch("[0-9a-f]{40}", record.provenance["commit"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if examples(page)],
    ids=lambda page: page.stem,
)
def test_examples_run_with_training_shortened(page, tmp_path, monkeypatch):
    run_all = sweep.run_all

    def shortened(runs, **options):
        short = [chapter._as_rerun(run, run.protocol.trials) for run in runs]
        return run_all(short, **options | {"jobs": 1})

    monkeypatch.setenv("SCANLIB_MAX_STEPS", "1")
    monkeypatch.setattr(sweep, "run_all", shortened)
    monkeypatch.setattr(comparison, "run_all", shortened)
    monkeypatch.setattr(files, "local_folder", lambda: tmp_path / "results" / "local")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
        for line in re.findall("^scanlib (.*)", code, re.MULTILINE) if language == "bash" else []:
            cli.main(shlex.split(line, comments=True))  # exits if it fails
