"""A prediction reaches its test line by proof, or not at all."""

# ruff: noqa: F811  (the imported fixture)

import json
import shutil

import pandas as pd
import pytest
from test_predictions import ERRORS, GIVEN, HOP, MIXED, ROWS, lines, records, scored  # noqa: F401

from scanlib import ScanlibError, Split, add_run, cli, load_split, score
from scanlib.bench.judging import with_lines
from scanlib.cli.options import settings_from
from scanlib.runs.records import PREDICTIONS, RECORD

WITH_IDS = "id,source,target\n" + lines("q{n},{c},{t}", MIXED)


@pytest.mark.parametrize("rows", [ROWS, MIXED])
@pytest.mark.parametrize("form", ["{n}", "q{n}", "{c}!"])
def test_ids_follow_the_test_file_s_own(scored, rows, form):
    test = "id,source,target\n" + lines(form + ",{c},{t}", MIXED)
    assert scored("exampleId,prediction\n" + lines(form + ",{p}", rows), test).errors == ERRORS


def test_the_test_s_ids_are_known_under_any_name(scored):
    test = "id,source,target\n" + lines("{c}!,{c},{t}")
    content = "sample,prediction\n" + lines("{c}!,{p}", MIXED)
    assert scored(content, test).errors == ERRORS
    with pytest.raises(ScanlibError, match="not in the test set: 'Hop twice!'"):
        scored(content.replace("hop twice", "Hop twice"), test)


def test_a_subset_may_be_named_by_the_test_s_ids(scored):
    found = scored("id,prediction\n" + lines("q{n},{p}", ROWS[1:3]), WITH_IDS, subset=True)
    assert (found.correct, found.total) == (1, 2)


@pytest.mark.parametrize(
    ("ids", "test", "named"),
    [
        ("q0 q1 q2 Q3", WITH_IDS, "missing: 'q3'.* not in the test set: 'Q3'"),
        ("Q0 Q1 Q2 Q3", WITH_IDS, "not in the test set: 'Q0'"),
        ("q0 q1 q1 q3", WITH_IDS, "missing: 'q2'.* repeated: 'q1'"),
        ("0 1 1 3", None, "missing: '2'.* repeated: '1'"),
        ("10 20 30 40", None, "not in the test set: '10'"),
        ("a b c d", None, "not in the test set: 'a'"),
        ("7 7 7 7", None, "not in the test set: '7'"),
    ],
)
def test_ids_that_do_not_fit_are_named(scored, ids, test, named):
    rows = "".join(f"{x},{y}\n" for x, y in zip(ids.split(), GIVEN, strict=True))
    with pytest.raises(ScanlibError, match=named):
        scored("id,prediction\n" + rows, test or lines("{c}\t{t}"))


@pytest.mark.parametrize("name", ["", "line"])
def test_an_index_out_of_order_must_be_called_an_id(scored, name):
    with pytest.raises(ScanlibError, match="name it 'id'"):
        scored(f"{name},prediction\n" + lines("{n},{p}", MIXED))
    assert scored(f"{name},prediction\n" + lines("{n},{p}")).errors == ERRORS


def test_a_series_is_paired_by_the_index_that_it_shares_with_the_test():
    test = pd.DataFrame(HOP, columns=["command", "actions"], index=[40, 10, 30, 20])
    given = pd.Series(GIVEN, index=test.index).sort_index()
    assert score(given, test=test).errors == ERRORS
    with pytest.raises(ScanlibError, match="not in the test set: '10'"):
        score(given, test=HOP)


@pytest.mark.parametrize("content", ["mine\nA\nB\nC\n\n", "A\n\nB\nC\nD\n", "\nA\nB\nC\nD\n"])
def test_an_empty_answer_and_a_spare_line_never_shift_the_rest(scored, content):
    with pytest.raises(ScanlibError, match="cannot tell which blank lines"):
        scored(content)


def test_targets_beside_the_predictions_show_another_order(scored):
    with pytest.raises(ScanlibError, match="'labels' has the test's answers in another order"):
        scored(records(MIXED, labels="{t}", predict="{p}"))


@pytest.fixture(scope="module")
def drawn():
    return load_split("random_p99", seed=1)


@pytest.fixture
def bare(tmp_path, drawn):
    (tmp_path / "bare").write_text("".join(f"{x.actions}\n" for x in drawn.test), "utf-8")
    return tmp_path / "bare"


@pytest.mark.parametrize("name", ["random_p99", "addprim_turn_left"])
def test_a_split_s_name_fixes_no_order(tmp_path, name):
    split = load_split(name)
    answers = [line.actions for line in split.test]
    numbered = pd.DataFrame({"id": range(len(answers)), "prediction": answers})
    for given in answers, numbered:
        with pytest.raises(ScanlibError, match=r"--test FILE.* give the Split itself"):
            add_run(given, name, "mine", seed=1, out=tmp_path)
    assert not any(tmp_path.iterdir())
    assert add_run(answers, split, "mine", seed=1, out=tmp_path).metrics["test_accuracy"] == 1
    assert score(dict(split.test), name).accuracy == 1


def test_the_test_file_settles_it_on_the_command_line(tmp_path, bare, drawn, capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(["score", str(bare), "--split", "random_p99", "--seed", "1"])
    drawn.export(tmp_path)
    saving = f"--save-as mine --seed 5 --setting v=1.10 --out {tmp_path / 'runs'} --json"
    cli.main(["score", str(bare), "--test", str(tmp_path / "test.txt"), *saving.split()])
    found = json.loads(capsys.readouterr().out)
    record = json.loads((tmp_path / found["folder"] / RECORD).read_text("utf-8"))
    assert (found["correct"], record["metrics"]["test_correct"]) == (210, 210)
    assert record["specification"]["model"]["settings"] == {"v": "1.10"}


def test_a_file_in_another_order_is_refused(bare, drawn):
    with pytest.raises(ScanlibError, match="210 would be in another order"):
        score(bare, test=drawn.test[::-1])


def test_a_run_s_own_file_is_paired_by_its_record(tmp_path, drawn):
    record = add_run(dict(drawn.test), "random_p99", "mine", seed=1, out=tmp_path)
    assert score(record.file(PREDICTIONS), "random_p99").correct == 210
    with pytest.raises(ScanlibError, match="counts 210 right"):
        score(record, test=load_split("random_p99").test)
    copy = shutil.copy(record.file(PREDICTIONS), tmp_path)
    with pytest.raises(ScanlibError, match="give the Split itself"):
        score(copy, "random_p99")
    assert score(copy, drawn).correct == 210


def test_stored_predictions_come_with_their_lines(tmp_path):
    record = add_run(GIVEN, Split("hop", HOP, HOP), "mine", out=tmp_path)
    found = with_lines(record, Split("hop", HOP, HOP[::-1]).test)
    assert [(x.command, y.actions) for x, y in found] == [(c, p) for _, c, _, p in ROWS[::-1]]


def test_runs_stored_as_files_in_scan_s_spelling_still_score(tmp_path):
    (tmp_path / "pairs").write_text("walk twice\twalk walk\nrun\trun\n", "utf-8")
    respelt = [("walk twice", "I_WALK I_WALK"), ("run", "I_RUN")]
    record = add_run(["I_WALK", "I_RUN"], Split("files", respelt, respelt), "old", out=tmp_path)
    assert score(record, Split.from_files(tmp_path / "pairs", tmp_path / "pairs")).correct == 1


def test_a_setting_keeps_what_was_typed():
    given = "v=1.10", "lr=1e-3", "t=1.0", "n=64", "on=True", "commit=12e4567", "rate=0.10"
    assert settings_from(given, {"rate": 0.5}) == {
        **{"v": "1.10", "lr": 0.001, "t": 1.0, "n": 64},
        **{"on": True, "commit": "12e4567", "rate": 0.1},
    }


def test_training_takes_columns_and_parallel_files(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    files = {"a.en": lines("{c}"), "a.xx": lines("{t}"), "b": "t,p,m\n" + lines("k,{c},{t}")}
    for name, content in files.items():
        (tmp_path / name).write_text(content, "utf-8")
    data = "--train a.en --train-actions a.xx --test b --columns p,m,t --name hops"
    cli.main(f"train {data} --model rules --out runs --jobs 1 --json".split())
    found = json.loads(capsys.readouterr().out)
    assert (found["train_total"], found["test_total"]) == (4, 4) and "hops" in found["folder"]


def test_a_dictionary_answers_a_command_each_time_that_the_test_has_it():
    split = Split("mine", [("v", "V")], [("a", "A"), ("b", "B"), ("a", "A")])
    assert score({"b": "A", "a": "A"}, split).correct == 2
    assert score({"a": "A"}, split, subset=True).total == 2
    with pytest.raises(ScanlibError, match="1 missing: 'a'"):
        score([("a", "A"), ("b", "B")], split)
