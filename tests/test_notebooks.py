"""The notebooks as a reader runs them. `pytest --nbval` checks their stored outputs."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jupytext
import pandas as pd
import pytest
from refresh_notebooks import unsupported

from scanlib import Architecture, ScanlibError
from scanlib.book import catalog
from scanlib.book.chapter import COMMON, UNSUPPORTED, Chapter
from scanlib.machinery.runs import Run
from scanlib.storage.records import RECORD
from scanlib.storage.store import Store

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(path.stem for path in (ROOT / "notebooks").glob("*.ipynb"))
ADD_JUMP = ["notebooks/exp2_addjump.ipynb", "results/local/exp2_addjump.ipynb", "--log-output"]
OUTSIDE_DATA = {
    "exp6_translation": ["tatoeba"],
    "exp11_input_structure": ["real_languages", "language_model"],
}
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
    assert unsupported(notebook) == []

    assert "parameters" in code[0].metadata.tags
    exec(code[0].source, parameters := {})
    assert parameters.keys() >= set(COMMON)
    assert (parameters["rerun"], parameters["seed"]) == ("one", 1000)
    for cell in code:
        tags = cell.metadata.get("tags", [])
        assert ("nbval-ignore-output" in tags) == ("remove-output" in tags) == ("fresh" in tags)
        for output in cell.outputs:
            assert output.get("name") != "stderr"
            if "image/png" in output.get("data", {}):
                assert cell.metadata.mystnb.image.alt and cell.metadata.mystnb.figure.caption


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
    monkeypatch.setattr("scanlib.book.chapter._injected_names", lambda: ["trials", name])
    Chapter("exp6_translation", **options)
    with pytest.raises(ScanlibError, match=f"'{name}' would have no effect"):
        Chapter("exp6_translation", **options | {"rerun": "all"})


def test_a_false_sentence_is_marked_and_the_notebook_goes_on(tmp_path, capsys):
    options = DEFAULTS | {"output_dir": tmp_path}
    Chapter("exp2_addjump", **options).say("It works.", holds=False)
    assert capsys.readouterr().out == f"{UNSUPPORTED} It works.\n"
    Chapter("exp2_addjump", **options | {"rerun": "all"}).say("It works.", holds=False)
    assert "Your runs do not support" in capsys.readouterr().out


@pytest.mark.slow
def test_the_headline_command_trains_the_full_protocol(clone):
    status, _, log = papermill(clone, *ADD_JUMP)
    assert status == 0, log
    (record,) = trained_in(clone)
    assert record == Store(clone / "results/local").find(Run("addprim_jump", "top-jump", seed=1000))
    assert record.metrics["trials"] == 100_000
    assert record.metrics["train_accuracy"] >= 0.95
    assert record.metrics["test_accuracy"] < 0.10
    assert re.search(
        rf"Test accuracy: {record.metrics['test_accuracy']:.2%} .*the paper: 1.2%", log
    )
    assert log.index("Expect about") < log.index("Test accuracy:")
    figures = clone / "results/local/figures/exp2_addjump"
    assert (figures / "fresh.png").is_file()
    assert pd.read_csv(figures / "fresh.csv").seed.tolist() == [1000]


@pytest.mark.slow
def test_parameters_take_effect_also_with_no_output_path(warm_clone):
    parameters = {"trials": 2000, "model": "overall-best", "primitive": "turn left", "seed": 1001}
    flags = [part for pair in parameters.items() for part in ("-p", *pair)]
    status, output, log = papermill(
        warm_clone, ADD_JUMP[0], *flags, "-p", "output_dir", "elsewhere"
    )
    assert status == 0, log
    assert "not the paper's protocol: trials=2000" in output
    (record,) = Store(warm_clone / "elsewhere").records()
    given = record.specification
    assert (record.metrics["trials"], given["seed"]) == (2000, 1001)
    assert (given["data"]["name"], Architecture(**given["model"])) == (
        "addprim_turn_left",
        Architecture(),
    )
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


@pytest.mark.slow
@pytest.mark.parametrize("name", NOTEBOOKS)
def test_rerun_all_draws_from_the_reader_s_own_runs(warm_clone, name, request):
    for fixture in OUTSIDE_DATA.get(name, []):
        request.getfixturevalue(fixture)
    for folder in (warm_clone / "results" / "published").glob("*-*"):
        shutil.rmtree(folder)  # so that nothing can be drawn from them
    paths = f"notebooks/{name}.ipynb", "results/local/out.ipynb"
    status, _, log = papermill(warm_clone, *paths, "--log-output", "-p", "rerun", "all", steps=1)
    assert status == 0, log
    expected = 5 if name == "tutorial_own_model" else len(catalog.runs_of([name]))
    expected -= 6 * (name == "exp12_vars")  # its longer runs, once shortened, are its shorter ones
    assert len(trained_in(warm_clone)) == expected
    assert "not the paper's protocol" in log


@pytest.mark.slow
def test_changing_a_published_count_fails_nbval(warm_clone):
    def nbval():
        command = [sys.executable, "-m", "pytest", "--nbval", "notebooks/exp2_addjump.ipynb"]
        return subprocess.run(command, cwd=warm_clone, capture_output=True, text=True)

    assert nbval().returncode == 0
    path = (
        Store(warm_clone / "results/published").find(Run("addprim_jump", "top-jump")).folder
        / RECORD
    )
    content = json.loads(path.read_text("utf-8"))
    content["metrics"]["test_correct"] += 1
    path.write_text(json.dumps(content), "utf-8")
    assert "Cell outputs differ" in nbval().stdout
