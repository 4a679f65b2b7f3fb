"""The prose pages: their tables are current, and their examples run."""

import re
import shlex
import shutil
import textwrap

import jupytext
import pytest
import repository
from refresh_pages import EXAMPLES, PAGES, SCRIPTS, blocks, predictions_of, refreshed

from scanbook import catalog, publishing, scorecard
from scanbook.shortening import shortened
from scanlib import cli, files
from scanlib.bench import comparison
from scanlib.runs import sweep
from scanlib.runs.store import Store

SOLUTION = re.compile(r"```python\n(.*?)^ *```\n(?:\n *```text\n(.*?)^ *```)?", re.S | re.M)
FENCE = re.compile(r"^( *)```(python|bash)\n(.*?)^\1```", re.DOTALL | re.MULTILINE)


def prose(path):
    text = path.read_text("utf-8")
    if path.suffix == ".py":
        cells = jupytext.reads(text, "py:percent").cells
        return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return text


def solutions():
    for script in SCRIPTS:
        for n, parts in enumerate(SOLUTION.findall(prose(script)), 1):
            yield pytest.param(*map(textwrap.dedent, parts), id=f"{script.stem}-{n}")


def examples(path):
    text = prose(path)
    found = [(language, textwrap.dedent(code)) for _, language, code in FENCE.findall(text)]
    return [x for x in found if x[0] == "python" or re.search("^scanlib ", x[1], re.MULTILINE)]


def test_generated_tables_are_current():
    assert all(path.read_bytes() == predictions_of(run) for path, run in EXAMPLES.items())
    texts = blocks(Store.published())
    assert [page.name for page in PAGES if refreshed(page, texts) != page.read_text("utf-8")] == []


def test_the_library_s_tables_are_those_of_the_published_runs():
    for name, content in publishing.tables(Store.published()).items():
        assert (files.published_folder() / name).read_bytes() == content, "run make notebooks"


def test_no_generated_phrase_starts_a_line():
    # Markdown would take the whole line for HTML, and break the paragraph there.
    starts = re.compile(r"^[# ]*<!-- generated: \w+ -->.", re.MULTILINE)
    assert [page.name for page in PAGES if starts.search(page.read_text("utf-8"))] == []


def test_every_run_of_every_chapter_is_published():
    store = Store.published()
    assert [str(run) for run in catalog.runs_of() if store.find(run) is None] == []


def test_published_results_stay_small_and_name_their_commit():
    size = sum(x.stat().st_size for x in files.published_folder().rglob("*") if x.is_file())
    assert size < 80 * 10**6
    for record in Store.published().records():
        assert re.fullmatch("[0-9a-f]{40}", record.provenance["commit"])


def test_the_source_archive_holds_the_whole_repository(clone):
    listed = {path.relative_to(repository.ROOT) for path in repository.source_files()}
    assert listed == {path.relative_to(clone) for path in clone.rglob("*") if path.is_file()}


def test_with_an_address_a_downloaded_notebook_installs_scanlib(monkeypatch):
    address = "https://example.invalid/someone/scanlib"
    monkeypatch.setenv("SCANLIB_REPOSITORY", f"{address}.git")
    first, *cells = repository.installing_copy(SCRIPTS[0].with_suffix(".ipynb")).cells
    assert f'%pip install --quiet "scanlib @ git+{address}@' in first.source
    text = "".join(cell.source for cell in cells)
    assert f"({address}/blob/main/book/scorecard.md)" in text and "../book" not in text
    assert f"({address}/blob/main/notebooks/exp2_addjump.ipynb)" in str(
        repository.installing_copy(SCRIPTS[2].with_suffix(".ipynb"))
    )


def test_without_one_it_says_how_to_get_scanlib_and_has_no_link_that_would_be_dead():
    first, *cells = repository.installing_copy(SCRIPTS[2].with_suffix(".ipynb")).cells
    assert "pip install" in first.source
    assert re.findall(r"\]\((?!https://|#)", "".join(cell.source for cell in cells)) == []


@pytest.fixture
def shortened_training(tmp_path, monkeypatch):
    run_all = sweep.run_all

    def in_short(runs, **options):
        return run_all([shortened(run, 1) for run in runs], **options | {"jobs": 1})

    monkeypatch.setattr(sweep, "run_all", in_short)
    monkeypatch.setattr(comparison, "run_all", in_short)
    monkeypatch.setattr(files, "local_folder", lambda: tmp_path / "results" / "local")
    monkeypatch.chdir(tmp_path)
    for path in EXAMPLES:
        shutil.copy(path, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(("code", "answer"), list(solutions()))
def test_a_solution_prints_its_answer(code, answer, capsys):
    exec(code, {})
    assert capsys.readouterr().out == answer != ""


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page not in SCRIPTS and examples(page)],
    ids=lambda page: page.stem,
)
def test_examples_run_with_training_shortened(page, shortened_training):
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
        for line in re.findall("^scanlib (.*)", code, re.MULTILINE) if language == "bash" else []:
            cli.main(shlex.split(line, comments=True))  # exits if it fails


def test_the_scorecard_s_opening_names_the_conclusions_that_do_not_hold():
    rows = scorecard.parts(scorecard.score_claims(Store.published()))["The SCAN paper"]
    others = [row for row in rows if row.paper is None and row.verdict != "holds"]
    opening = next(x for x in PAGES if x.name == "scorecard.md").read_text("utf-8").split("```")[0]
    assert sorted(row.verdict for row in others) == ["fails", "inconclusive"]
    assert all(row.experiment in opening for row in others)
