"""The field's methods as runs, from Python and from the command line, and their leaderboard."""

import json
import statistics
from dataclasses import replace
from types import SimpleNamespace

import pytest
from test_cli import scanlib as command  # noqa: F401

import scanlib
from scanbook import catalog
from scanbook.studies.leaderboard import analysis, pictures
from scanbook.studies.leaderboard.experiments import CONTENDERS, SPLITS
from scanbook.studies.meta.augmentation import geca
from scanlib import METHODS, ScanlibError
from scanlib.runs.repeating import why_bits_may_differ
from scanlib.runs.store import Store
from scanlib.runs.sweep import run_for

TRAIN = [("hop", "H"), ("skip", "S"), ("spin", "P"), ("hop again", "H H"), ("skip again", "S S")]
OWN = scanlib.Split("own", TRAIN, [("spin again", "P P"), ("dax again", "D D")])


@pytest.fixture
def own_files(tmp_path):
    OWN.export(tmp_path)
    return ["--train", tmp_path / "train.txt", "--test", tmp_path / "test.txt", "--out", tmp_path]


def test_each_look_up_gives_a_fresh_learner():
    names = "cnn transformer relative-transformer syntactic-attention lexicon nqg rules t5 prompted"
    assert [METHODS[name].name for name in METHODS] == names.split()
    assert METHODS["rules"] is not METHODS["rules"] and "rule" not in METHODS


def test_a_name_and_its_learner_are_one_run_and_other_settings_another(tmp_path):
    by_name, by_learner, changed = (
        scanlib.train(OWN, model, seed=2, out=tmp_path)
        for model in ("rules", METHODS["rules"], replace(METHODS["rules"], kept=4))
    )
    assert by_name == by_learner and by_name.id != changed.id
    assert by_name.specification["model"]["settings"]["kept"] == 300
    assert (by_name.metrics["test_correct"], by_name.metrics["train_accuracy"]) == (1, 1)

    class Mine(type(METHODS["rules"])):
        pass

    assert scanlib.train(OWN, Mine(), out=tmp_path).kind == "learner"
    with pytest.raises(ScanlibError, match="takes no protocol"):
        scanlib.train(OWN, "rules", protocol=scanlib.Protocol(5), out=tmp_path)


def test_a_run_is_found_again_from_its_record():
    run = run_for("length", replace(METHODS["lexicon"], width=8), seed=3)
    assert run.kind.reopen(SimpleNamespace(kind="method", specification=run.specification())) == run


def test_rules_are_trained_on_files_and_asked_from_the_command_line(command, own_files):  # noqa: F811
    found = json.loads(command("train", *own_files, "--model", "rules", "--json").out)
    assert found["test_accuracy"] == 0.5 and found["weights"].endswith("rules.json")
    for place in found["weights"], found["folder"]:
        assert command("predict", place, "Spin again").out == "P P\n"
    assert "Did you mean 'spin'" in command("predict", place, "spun", status=2).err
    assert "abstains" in command("predict", place, "again", status=1).err


def test_a_network_is_trained_on_files_with_a_setting(command, own_files):  # noqa: F811
    settings = ["--setting", "width=16", "--setting", "updates=150", "--setting", "dropout=0"]
    settings += ["--setting", "learning_rate=0.02", "--setting", "batch_size=8"]
    found = json.loads(command("train", *own_files, "--model", "lexicon", *settings, "--json").out)
    assert command("predict", found["folder"], "hop").out == "H\n"


def test_a_method_that_diverges_is_recorded_so(tmp_path):
    wild = replace(METHODS["transformer"], width=8, updates=9, batch_size=2, learning_rate=1e30)
    with pytest.warns(UserWarning, match="diverged"):
        record = scanlib.train(OWN, wild, out=tmp_path)
    assert record.status == "diverged"
    with pytest.raises(ScanlibError, match="depth_and_heads"):
        replace(wild, depth=2).load(record.weights)


def test_compare_trains_a_method_unless_its_name_is_the_user_s_own(tmp_path):
    assert list(scanlib.compare("nqg", OWN, [0], out=tmp_path, jobs=1)["mean"]) == [50]
    scanlib.add_run(["P P", "D D"], OWN, name="nqg", seed=0, out=tmp_path)
    assert list(scanlib.compare("nqg", OWN, out=tmp_path)["mean"]) == [100]


def test_the_leaderboard_is_that_of_the_published_records(command):  # noqa: F811
    rows = json.loads(command("leaderboard", "--json").out)
    assert list(rows[0]) == ["method", "split", "runs", "mean", "sem", "published", "given"]
    assert len(rows) == len(scanlib.leaderboard())
    (row,) = (x for x in rows if (x["method"], x["split"]) == ("top-jump", "addprim_jump"))
    folders = Store.published().folder.glob("addprim_jump-top-jump-seed-*")
    records = [*map(scanlib.Record.read, folders)]
    usual = [x for x in records if not scanlib.Protocol(**x.specification["protocol"]).departures]
    scores = [100 * x.metrics["test_accuracy"] for x in usual]
    assert (row["runs"], row["published"]) == (25, 1.2)
    assert [row["mean"], row["sem"]] == pytest.approx(
        [statistics.mean(scores), statistics.stdev(scores) / 5]
    )
    assert "developed against" in " ".join(command("leaderboard").out.split())


def test_every_cell_has_three_runs_and_a_quick_one_has_five():
    runs = analysis.runs_in(Store.published())
    cells = runs[runs.split.isin([*SPLITS])].groupby(["method", "split"]).seconds
    missing = {(x, y) for x in CONTENDERS for y in SPLITS} - {*cells.groups}
    assert {method for method, _ in missing} == {"meta-seq2seq"}  # it needs episodes for each
    assert cells.size().min() >= 3
    assert cells.size()[cells.median() < 180].min() >= 5
    assert {run.id for run in catalog.runs_of(["exp14_leaderboard"])} > {*runs.id}


def test_a_method_that_does_not_fit_its_training_set_is_reported_so():
    runs = analysis.runs_in(Store.published()).query("method == 'rules'")
    record = Store.published().find(run_for("length", "rules"))
    assert analysis.parts_in_words([record]) == ""
    unfitted = replace(record, metrics=record.metrics | {"train_accuracy": 0.6})
    assert analysis.parts_in_words([unfitted]) == "it fits only 60.0% of its training lines"
    for train, marked in (100, False), (60, True):
        (ax,) = pictures.heat_map(runs.assign(train=train)).axes
        assert any("†" in text.get_text() for text in ax.texts) == marked


def test_geca_makes_one_pair_on_mcd2_and_hardly_any_of_an_mcd_test(official):
    splits = [scanlib.load_split(f"mcd{n}") for n in (1, 2, 3)]
    made = [geca(tuple(split.train)) for split in splits]
    assert len(made[1]) == 1
    assert sum(len(pairs & {*x.test}) for pairs, x in zip(made, splits, strict=True)) < 10


@pytest.mark.slow
def test_a_published_run_of_rules_repeats(command):  # noqa: F811
    (result,) = Store.published().results([run_for("addprim_turn_left", "rules")])
    if why_bits_may_differ(result.record):
        pytest.skip("this Python may shuffle otherwise")
    printed = command("verify", "--retrain", result.run.id).out
    assert printed.count(result.record.files["rules.json"]) == 2


def test_a_method_s_caveat_is_wherever_its_score_is(command, own_files, tmp_path):  # noqa: F811
    printed = command("train", *own_files, "--model", "nqg").out
    table = scanlib.compare("nqg", OWN, [0], out=tmp_path)
    record = scanlib.train(OWN, "nqg", out=tmp_path)
    listed, result = command("runs", "--runs", tmp_path).out, scanlib.score(record, OWN)
    older = Store.published().find(run_for("addprim_jump", "nqg"))  # whose record lacks it
    places = [printed, table.latex(), record.metrics["caveat"], listed, result._repr_html_()]
    for shown in [*places, str(result), str(scanlib.score(older))]:
        assert "a perceptron stands in for BERT" in shown


def test_an_attribute_that_is_no_setting_of_a_method_is_refused(tmp_path):
    misspelt = METHODS["rules"]
    misspelt.keep = 4
    with pytest.raises(ScanlibError, match="no setting 'keep'"):
        scanlib.train(OWN, misspelt, out=tmp_path)
