"""The notebooks as a reader runs them. `pytest --nbval` checks their stored outputs."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import jupytext
import nbformat
import pandas as pd
import pytest
from refresh_notebooks import (
    NUMBERS,
    figures,
    is_current,
    keep_full_length_outputs,
    outputs,
    tagged,
    trained_cells,
)

from scanbook import catalog
from scanbook.chapter import COMMON, Chapter
from scanlib import Architecture, Protocol, ScanlibError, cli
from scanlib.runs.records import RECORD, WEIGHTS, Record
from scanlib.runs.repeating import why_this_machine_may_differ
from scanlib.runs.store import Store
from scanlib.runs.sweep import run_for

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(path.stem for path in (ROOT / "notebooks").glob("*.ipynb"))
ADD_JUMP = ["notebooks/exp2_addjump.ipynb", "results/local/exp2_addjump.ipynb", "--log-output"]
OUTSIDE_DATA = {
    "exp4_composed_jump": ["official"],
    "exp6_translation": ["tatoeba"],
    "exp14_leaderboard": ["official", "benchmarks"],
    "exp15_rules": ["official", "tatoeba"],
    "exp17_beyond_scan": ["official", "benchmarks"],
    "exp18_pretrained": ["official", "benchmarks"],
    "exp19_people": ["people"],
    "exp11_input_structure": ["real_languages", "language_model"],
}
WITHOUT_A_CURVE = ["exp14_leaderboard", "exp15_rules", "exp17_beyond_scan", "exp19_people"]
WITHOUT_A_CURVE += ["exp18_pretrained", "tutorial_own_model"]
DEFAULTS = {"rerun": "one", "seed": 1000, "jobs": None, "output_dir": None, "trials": 100_000}


def papermill(clone, *arguments, steps=None):
    """Run papermill as if from a terminal. Returns its status, its output and its log."""
    if os.name != "posix":
        pytest.skip("needs a pseudo-terminal")
    variables = os.environ | ({"SCANLIB_MAX_STEPS": str(steps)} if steps else {})
    command = [sys.executable, "-m", "papermill", *map(str, arguments)]
    leader, terminal = os.openpty()
    try:
        done = subprocess.run(
            command, cwd=clone, env=variables, stdin=terminal, capture_output=True, text=True
        )
    finally:
        os.close(leader)
        os.close(terminal)
    return done.returncode, done.stdout, done.stderr


@pytest.fixture
def warm_clone(clone):
    """A clone whose notebooks import the installed package, which is compiled already."""
    shutil.rmtree(clone / "scanlib")
    (clone / "scanlib").mkdir()
    return clone


def read(name):
    return nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", 4)


def do_it_once(name, **parameters):
    """The cells of that section as the page shows them, with other values for some parameters."""
    first, *cells = tagged(read(name), "parameters", "once")
    visible = [x.source for x in cells if not {"remove-input", "remove-cell"} & {*x.metadata.tags}]
    return "\n".join([first.source, *(f"{x} = {y!r}" for x, y in parameters.items()), *visible])


def dead_links(path):
    """Those links of a notebook's text that lead to no file, and what only the book can render."""
    notebook = nbformat.read(path, 4)
    texts = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    texts += [x.get("data", {}).get("text/markdown", "") for x in outputs(notebook.cells)]
    text = "\n".join(texts)
    links = re.findall(r"\]\((?!https://)([^)#]+)", text)
    raw = re.findall(r"\{[\w:-]+\}`|```\{\w+|^: ", text, re.MULTILINE)
    return [link for link in links if not (path.parent / link).is_file()] + raw


def trained_in(clone):
    return Store(clone / "results" / "local").records()


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_each_notebook_is_its_script_executed(name):
    notebook, script = (jupytext.read(ROOT / "notebooks" / f"{name}.{x}") for x in ("ipynb", "py"))

    def content(each):
        return [(cell.cell_type, cell.source, cell.metadata.get("tags")) for cell in each.cells]

    assert content(notebook) == content(script), "run make notebooks"
    assert notebook.metadata.kernelspec.name == script.metadata.kernelspec.name == "python3"
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in code)  # nbval skips the others

    assert "parameters" in code[0].metadata.tags
    exec(code[0].source, parameters := {})
    assert parameters.keys() >= set(COMMON)
    assert (parameters["rerun"], parameters["seed"]) == ("one", 1000)
    assert "stderr" not in [output.get("name") for output in outputs(code)]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_the_book_shows_a_full_length_run_of_the_present_cells(name):
    notebook = read(name)
    assert is_current(notebook), f"run book/tools/refresh_notebooks.py --full-length {name}"
    cells = trained_cells(notebook)
    assert cells or name == "exp5_representations"  # which by default reads stored weights
    assert all("once" in cell.metadata.tags for cell in cells)
    assert all(cell.outputs for cell in cells if "print(" in cell.source)
    assert "curve" in figures(notebook.cells) or name in WITHOUT_A_CURVE
    printed = "".join(output.get("text", "") for output in outputs(notebook.cells))
    assert re.findall(r"shortened|Expect about|It took|results.local", printed) == []


def test_refreshing_keeps_a_run_s_outputs_until_its_cells_change():
    stored, notebook = read("exp2_addjump"), read("exp2_addjump")
    trained_cells(notebook)[-1].outputs[0].text = "from a shortened run"
    notebook.cells[0].source += " Prose may change."
    keep_full_length_outputs(notebook, stored)
    assert trained_cells(notebook) == trained_cells(stored) and is_current(notebook)

    for tag in "parameters", "once":
        notebook = read("exp2_addjump")
        tagged(notebook, tag)[0].source += "\nseed = 1"
        keep_full_length_outputs(notebook, stored)
        assert list(outputs(trained_cells(notebook))) == [] and not is_current(notebook)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_the_visible_experiment_needs_no_hidden_cell(name):
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821", "-"]
    done = subprocess.run(command, input=do_it_once(name), capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_each_figure_has_words_and_numbers_that_name_its_runs(name):
    published = Store.published().folder
    for cell, below in pairwise(read(name).cells):
        for figure in figures([cell]):
            assert cell.metadata.mystnb.image.alt and below.metadata.tags == ["caption"]
            numbers = pd.read_csv(NUMBERS / name / f"{figure}.csv", dtype=str)
            if figure == "task":  # which shows no run
                continue
            if figure == "comparison":  # which also has the reader's runs, and papers' figures
                numbers = numbers[numbers.source == "scanlib"]
            origins = numbers[["id", "commit"]].drop_duplicates()
            assert origins.commit.str.fullmatch("[0-9a-f]{40}").all()
            if "nbval-ignore-output" not in cell.metadata.tags or figure == "comparison":
                for run, commit in origins.to_numpy():
                    (folder,) = published.glob(f"*-{run}")
                    assert Record.read(folder).provenance["commit"] == commit


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_reads_well_outside_the_book(name):
    assert dead_links(ROOT / "notebooks" / f"{name}.ipynb") == []


def test_the_notebooks_are_copied_out_but_never_over_a_reader_s_changes(tmp_path, capsys):
    for _ in range(2):
        cli.main(["notebooks", str(tmp_path)])
    copies = sorted(tmp_path.glob("*.ipynb"))
    assert [path.stem for path in copies] == NOTEBOOKS
    assert [link for path in copies for link in dead_links(path)] == []
    assert "papermill exp2_addjump.ipynb results/local/" in (
        tmp_path / "exp2_addjump.ipynb"
    ).read_text("utf-8")
    assert (tmp_path / "results" / "local").is_dir()

    copies[-1].write_text("my notes", "utf-8")
    copies[0].unlink()
    with pytest.raises(SystemExit):
        cli.main(["notebooks", str(tmp_path)])
    assert "differs from ours" in capsys.readouterr().err
    assert copies[-1].read_text("utf-8") == "my notes" and not copies[0].exists()


def test_one_chapter_is_copied_out_with_no_link_to_the_others(tmp_path, capsys):
    cli.main(["notebooks", str(tmp_path), "exp3_length"])
    (copy,) = tmp_path.glob("*.ipynb")
    assert copy.stem == "exp3_length" and dead_links(copy) == []
    with pytest.raises(SystemExit):
        cli.main(["notebooks", str(tmp_path), "exp2_jump"])
    assert "Did you mean 'exp2_addjump'?" in capsys.readouterr().err


def test_every_experiment_has_its_notebook():
    assert set(catalog.EXPERIMENTS) <= set(NOTEBOOKS)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("rerun", "al"),
        ("rerun", False),
        ("seed", "one"),
        ("jobs", 0),
        ("trials", 2.5),
        ("output_dir", 3),
    ],
)
def test_a_bad_value_stops_the_chapter(name, value):
    with pytest.raises(ScanlibError, match=f"{name} must be"):
        Chapter("exp2_addjump", **DEFAULTS | {name: value})


@pytest.mark.parametrize("name", ["corpus", "seed"])
def test_rerun_all_refuses_what_it_would_ignore(name, monkeypatch, tmp_path):
    options = DEFAULTS | {"output_dir": tmp_path, "own": ["corpus"]}
    monkeypatch.setattr("scanbook.chapter._injected_names", lambda: ["trials", name])
    Chapter("exp6_translation", **options)
    with pytest.raises(ScanlibError, match=f"'{name}' would have no effect"):
        Chapter("exp6_translation", **options | {"rerun": "all"})


def test_a_false_sentence_about_the_published_runs_raises(tmp_path, capsys):
    options = DEFAULTS | {"output_dir": tmp_path}
    with pytest.raises(AssertionError, match="do not support this: It works"):
        Chapter("exp2_addjump", **options).say("It works.", holds=False)
    with pytest.raises(AssertionError, match="We find the same"):  # one of its conclusions fails
        Chapter("exp8_meta_seq2seq", **options).check_conclusions("We find the same.")
    Chapter("exp2_addjump", **options | {"rerun": "all"}).say("It works.", holds=False)
    assert "Your runs do not support" in capsys.readouterr().out


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_checks_its_agreement_and_stands_on_few_imports(name):
    cells = read(name).cells
    if re.search(r"[Ww]e find (much )?the same", cells[0].source):
        assert any(re.search(r'chapter\.check\w*\(\s*".*the same', x.source) for x in cells)
    hidden = ast.parse(tagged(read(name), "remove-cell")[0].source).body
    imports = [x for x in hidden if isinstance(x, ast.Import | ast.ImportFrom)]
    assert len({getattr(x, "module", x) for x in imports}) <= 4
    assert not any(getattr(x, "module", "").startswith("scanlib.") for x in imports)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(catalog.OF_THE_PAPER)[:6])
def test_do_it_once_works_as_a_plain_script(name, tmp_path):
    changes = {"trials": 300, "model": "top-length", "output_dir": str(tmp_path)}
    (tmp_path / "script.py").write_text(do_it_once(name, **changes), "utf-8")
    command = [sys.executable, "-X", "utf8", "script.py"]
    printed = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")
    (record,) = Store(tmp_path).records()
    assert (record.metrics["trials"], record.specification["model"]["hidden"]) == (300, 50)
    assert f"Split({record.specification['data']['name']!r}" in printed
    if name not in ("exp5_representations", "exp6_translation"):
        counts = record.metrics["test_correct"], record.metrics["test_total"]
        assert "Right: {:,} of {:,}.".format(*counts) in printed


@pytest.mark.slow
def test_the_headline_command_trains_the_full_protocol(clone):
    status, _, log = papermill(clone, *ADD_JUMP)
    assert status == 0, log
    (record,) = trained_in(clone)
    assert record == Store(clone / "results/local").find(
        run_for("addprim_jump", "top-jump", seed=1000)
    )
    assert record.metrics["trials"] == 100_000
    assert record.metrics["test_accuracy"] < 0.10
    if (
        why_this_machine_may_differ()
    ):  # other bits are as good as another seed, and a few fit under 95%
        assert record.metrics["train_accuracy"] >= 0.85
    else:
        assert record.metrics["train_accuracy"] >= 0.95
        assert (
            record.files[WEIGHTS]
            == "3fd99f0561d07475fa01017132bcb5fe49320ef1b8265912e480de54a5bbbfb4"
        )
    assert re.search(
        rf"Test accuracy: {record.metrics['test_accuracy']:.2%} .*the paper: 1.2%", log
    )
    assert log.index("Expect about") < log.index("Test accuracy:")
    figures = clone / "results/local/figures/exp2_addjump"
    assert (figures / "fresh.png").is_file()
    assert pd.read_csv(figures / "fresh.csv").seed.tolist() == [1000]


@pytest.mark.slow
def test_parameters_take_effect_also_with_no_output_path(warm_clone):
    network = {"cell": "gru", "layers": 1, "hidden": 20, "attention": True, "dropout": 0.2}
    parameters = {"trials": 2000, "model": "overall-best", "primitive": "turn right", "seed": 1001}
    parameters |= network | {"learning_rate": 0.002}
    flags = [part for pair in parameters.items() for part in ("-p", *pair)]
    status, output, log = papermill(
        warm_clone, ADD_JUMP[0], *flags, "-p", "output_dir", "elsewhere"
    )
    assert status == 0, log
    assert "not the paper's protocol: trials=2000, learning_rate=0.002" in output
    assert "the paper has no figure for this" in output
    (record,) = Store(warm_clone / "elsewhere").records()
    given = record.specification
    assert (record.metrics["trials"], given["seed"]) == (2000, 1001)
    assert (given["data"]["name"], Architecture(**given["model"])) == (
        "addprim_turn_right",
        Architecture(**network),
    )
    assert Protocol(**given["protocol"]) == Protocol(2000, learning_rate=0.002)
    assert trained_in(warm_clone) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "value", "advice"), [("trails", 2000, "'trials'"), ("primitive", "jmp", "'jump'")]
)
def test_a_slip_stops_the_notebook_before_training(warm_clone, name, value, advice):
    status, _, log = papermill(warm_clone, *ADD_JUMP, "-p", name, value)
    assert status != 0
    assert f"Did you mean {advice}?" in log
    assert trained_in(warm_clone) == []


QUICK = [
    "exp2_addjump",
    "exp10_curriculum",
    "exp13_symbol_correctness",
    "tutorial_own_model",
]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [x if x in QUICK else pytest.param(x, marks=pytest.mark.exhaustive) for x in NOTEBOOKS]
)
def test_rerun_all_draws_from_the_reader_s_own_runs(warm_clone, name, request):
    for fixture in OUTSIDE_DATA.get(name, []):
        request.getfixturevalue(fixture)
    for folder in (warm_clone / "results" / "published").glob("*-*"):
        shutil.rmtree(folder)  # so that nothing can be drawn from them
    paths = f"notebooks/{name}.ipynb", "results/local/out.ipynb"
    status, _, log = papermill(warm_clone, *paths, "--log-output", "-p", "rerun", "all", steps=1)
    assert status == 0, log
    expected = 12 if name == "tutorial_own_model" else len(catalog.runs_of([name]))
    if name == "exp12_vars":
        expected -= 6  # its longer runs, once shortened, are its shorter ones
    if name == "exp17_beyond_scan":
        expected -= 8  # likewise two of the three lengths, for four networks
    if name in ("exp14_leaderboard", "exp17_beyond_scan"):
        expected -= 6  # likewise the three longer runs on COGS, and their follow-ups
    assert len(trained_in(warm_clone)) == expected
    assert "not the paper's protocol" in log


@pytest.mark.slow
def test_changing_a_published_count_fails_nbval(warm_clone):
    def nbval():
        command = [sys.executable, "-m", "pytest", "--nbval", "notebooks/exp2_addjump.ipynb"]
        return subprocess.run(command, cwd=warm_clone, capture_output=True, text=True)

    assert nbval().returncode == 0
    path = (
        Store(warm_clone / "results/published").find(run_for("addprim_jump", "top-jump")).folder
        / RECORD
    )
    content = json.loads(path.read_text("utf-8"))
    content["metrics"]["test_correct"] += 1
    path.write_text(json.dumps(content), "utf-8")
    assert "Cell outputs differ" in nbval().stdout
