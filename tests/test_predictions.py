"""Predictions as this field's programs write them get their right score, or a clear refusal."""

import json
import re
import warnings

import numpy as np
import pandas as pd
import pytest

from scanlib import ScanlibError, Split, add_run, cli, score
from scanlib.runs.predictions import write_predictions
from scanlib.runs.records import PREDICTIONS
from scanlib.scoring import Prediction

HOP = [
    ("spin twice", "SPIN SPIN"),
    ("hop twice", "HOP HOP"),
    ("spin thrice", "SPIN SPIN SPIN"),
    ("hop and spin", "HOP SPIN"),
]
COMMANDS, TARGETS = (list(side) for side in zip(*HOP, strict=True))
GIVEN = ["SPIN", "HOP HOP HOP", "SPIN SPIN SPIN", "HOP SPIN"]
ERRORS = {"stopped early": 1, "ran on": 1}  # and the last two are right
ROWS = list(zip(range(4), COMMANDS, TARGETS, GIVEN, strict=True))
MIXED = [ROWS[n] for n in (2, 0, 3, 1)]

pytestmark = pytest.mark.filterwarnings("error")


def lines(template, rows=ROWS):
    return "".join(template.format(n=n, c=c, t=t, p=p) + "\n" for n, c, t, p in rows)


def records(rows=ROWS, **keys):
    filled = ({key: lines(x, [row]).strip() for key, x in keys.items()} for row in rows)
    return "".join(json.dumps(record) + "\n" for record in filled)


TEST = lines("{c}\t{t}")
FAIRSEQ = "S-{n}\t{c}\nT-{n}\t{t}\nH-{n}\t-0.2\t@@\nD-{n}\t-0.2\t{p}\nP-{n}\t-0.1 -0.3"


@pytest.fixture
def scored(tmp_path):
    def scored(content, test=TEST, **options):
        (tmp_path / "given").write_text(content, "utf-8")
        (tmp_path / "test").write_text(test, "utf-8")
        return score(tmp_path / "given", test=tmp_path / "test", **options)

    return scored


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (lines("{p}"), "as plain text: 4 predictions, matched to the test by order"),
        (lines("</s><s>{p}</s><pad>"), "plain text"),
        (lines("<pad> <s> [BOS] {p} <eos> <eos>"), "plain text"),
        (lines("{p}<|im_end|>"), "plain text"),
        (lines("{p}<|eot_id|><|end_of_text|>"), "plain text"),
        (lines("“{p}”"), "plain text"),
        ("".join(f"{x.split()}\n" for x in GIVEN), "plain text"),
        ("".join(f"{json.dumps(x.split())}\n" for x in GIVEN), "JSON Lines"),
        (json.dumps(GIVEN, indent=4), "as JSON: 4 predictions, matched to the test by order"),
        (json.dumps({"predictions": GIVEN, "labels": TARGETS}), "column 'predictions'"),
        (json.dumps({c: p for _, c, _, p in MIXED}), "by command"),
        (json.dumps([[c, p] for _, c, _, p in MIXED]), "by command"),
        (json.dumps([{"src": c, "tgt": t, "hyp": p} for _, c, t, p in MIXED]), "'hyp'"),
        (records(labels="{t}", predict="{p}"), "JSON Lines: 4 predictions from column 'predict'"),
        (records(MIXED, src="{c} EOS", tgt="{t} EOS", pred="{p} EOS"), "by command"),
        (records(MIXED, src="\u200b{c}", pred='"{p}\u200e"'), "by command"),
        (lines(FAIRSEQ, MIXED), "fairseq's output: .* 'hypothesis', .* by command"),
        ("command,prediction,note\n" + lines('{c},{p},"one\nIN: a OUT: b"', MIXED), "as CSV"),
        ("prediction\n" + lines('"\n{p}"'), "column 'prediction'"),
        ("sentence,prediction\n" + lines("{c},{p}", MIXED), "by command"),
        ("id,output\n" + lines("{n},{p}") + "\n", "column 'output', .* by order"),
        ("id,prediction\n" + lines("{n},{p}", MIXED), "by id"),
        ("id,prediction\n" + lines("{n}.0,{p}", MIXED), "by id"),
        (records(MIXED, custom_id="item-{n}", prediction="{p}"), "by id"),
        (lines(FAIRSEQ.replace("{c}", "<unk>"), MIXED), "by id"),
        (lines("{p}\t-0.5"), "column 1"),
        (lines("0.{n}\t{p}"), "column 2"),
        (lines("{n},{p}"), "column 2"),
        (lines("q{n}\t{p}"), "column 2"),
        (lines("{p}\n"), "plain text"),
        ("```\n" + lines("{p}") + "```\n", "plain text"),
        (pd.DataFrame(MIXED, columns=["n", "input", "target", "pred"]).to_json(), "by command"),
        (",input,target,output\n" + lines("{n},{c},{t},{p}", MIXED), "column 'output'"),
    ],
    ids=range(33),
)
def test_each_form_scores_alike_and_is_named(scored, capsys, content, told):
    assert scored(content).errors == ERRORS
    _, line = capsys.readouterr().err.splitlines()
    assert re.search(told, line)


@pytest.mark.parametrize(
    "test",
    [
        lines("{c}\t{t}\teasy"),
        lines("IN: <s> {c} </s> OUT: <s>{t}</s><pad>"),
        records(src="{c} EOS", tgt="{t} EOS", pred="{p} EOS"),
        records(src="{c}", tgt='"{t}"'),
    ],
    ids=range(4),
)
def test_the_test_is_tidied_as_the_predictions_are(scored, test):
    expected = score(GIVEN, test=HOP).items
    for content in lines("{p}"), records(MIXED, src="{c} EOS", pred="{p} EOS"):
        assert scored(content, test).items.equals(expected)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (lines("{p} </s> HOP"), r"text after an end marker \(4\)"),
        ("loading\n" + lines(FAIRSEQ, MIXED) + "BLEU4 = 50\n", "line 1: loading.*line 22: BLEU"),
        (lines(FAIRSEQ + "\nH-{n}\t-9\tX\nD-{n}\t-9\tX"), "first hypothesis"),
        (lines("{p}").replace("HOP HOP HOP", "HOP HOP HOPP"), "in no answer .* 'HOPP'"),
    ],
    ids=range(4),
)
def test_what_was_assumed_is_said(scored, content, warning):
    with pytest.warns(UserWarning, match=warning):
        assert scored(content).errors == ERRORS


@pytest.mark.parametrize(
    ("reply", "dropped"),
    [
        ("```\n{}\n```", "a code fence"),
        ("Here it is:\n```text\n{}\n```\nAnything else?", "a code fence"),
        ("It hops.\n**Answer:** {}", "'Answer:'"),
        ("Input: hop\nOutput: {}", "'Output:'"),
        ("<think>Answer: no</think>\n\n{}", "<think>"),
        ("{}.", "full stop"),
        ("<think>Hm.</think> Final answer: `{}`", "<think>.*'Answer:'"),
        ("b'{}'", "b'…'"),
    ],
)
def test_an_answer_is_taken_out_of_a_reply_and_counted(reply, dropped, tmp_path):
    given = [*(reply.format(x) for x in GIVEN[:3]), GIVEN[3]]
    with pytest.warns(UserWarning, match=dropped):
        found = score(given, test=HOP)
        record = add_run(given, Split("hop", HOP, HOP), "chat", out=tmp_path)
    assert (found.errors, found.tidied, record.metrics["test_correct"]) == (ERRORS, 3, 2)
    assert "Tidied before scoring: 3 of 4" in str(found)


@pytest.mark.parametrize("pieces", ["SP@@ IN HOP", "▁SP IN ▁HOP"])
def test_subwords_are_joined(pieces):
    with pytest.warns(UserWarning, match="subword marks"):
        assert score([pieces], test=[("a", "SPIN HOP")]).correct == 1


def test_thoughts_that_never_end_are_no_answer():
    with pytest.warns(UserWarning, match="<think>"):
        assert score(["<think> HOP"], test=[("a", "HOP")]).errors == {"no answer": 1}


@pytest.mark.parametrize(
    "answer", ["a .", "Answer: a", "Output: a", "a@@ b", "▁a b", "b'a'", "``` a ```"]
)
def test_a_mark_that_the_test_has_is_text(answer):
    found = score([answer], test=[("a", answer)])
    assert (found.correct, found.tidied) == (1, 0)


def batch(n, c, t, p):
    body = {"choices": [{"index": 0, "message": {"role": "assistant", "content": p}}]}
    return {"id": f"reply_{c[::-1]}", "custom_id": f"item-{n}", "response": {"body": body}}


def harness(n, c, t, p):
    return {"doc": {"commands": c, "actions": t}, "target": t, "resps": [[p]], "filtered": [p]}


@pytest.mark.parametrize("record", [batch, harness])
def test_the_path_that_is_offered_reaches_a_nested_reply(scored, record):
    content = "".join(json.dumps(record(*row)) + "\n" for row in MIXED)
    with pytest.raises(ScanlibError) as refusal:
        scored(content)
    offered = re.search(r"--column (\S+)", str(refusal.value))[1]
    assert scored(content, column=offered).errors == ERRORS


def test_several_answers_to_a_command_are_not_run_together(scored):
    content = "".join(json.dumps({"pred": [p, "HOP HOP"]}) + "\n" for p in GIVEN)
    with pytest.raises(ScanlibError, match=r"--column pred\.0"):
        scored(content)
    assert scored(content, column="pred.0").errors == ERRORS


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("commands,actions,\n" + lines("{c},{t},{p}", MIXED), 3),
        ("commands,actions,mine\n" + lines("{c},{t},{p}", MIXED), "Mine"),
        ("command,pred,hyp\n" + lines("{c},{t},{p}", MIXED), "hyp"),
        ("sentence,truth,mine\n" + lines("{c},{t},{p}", MIXED), "mine"),
        ("command,mine\n" + lines("{c},{p}", MIXED), "mine"),
        (lines("{c}\t{t}\t{p}", MIXED), "3"),
        (lines("{p}\tHOP"), 1),
        (lines("{t}\t{p}"), 2),
        (records(MIXED, prompt="{c}", response="{p}"), "response"),
    ],
    ids=range(9),
)
def test_a_doubt_is_refused_and_the_column_settles_it(scored, content, column):
    with pytest.raises(ScanlibError, match="--column"):
        scored(content)
    assert scored(content, column=column).errors == ERRORS
    with pytest.raises(ScanlibError, match="no single column 'other'"):
        scored(lines("{p}"), column="other")


@pytest.mark.parametrize("lacking", [0, 2])
def test_a_line_without_its_prediction_never_gets_its_target(scored, lacking):
    content = records(src="{c}", tgt="{t}", pred="{p}").splitlines()
    content[lacking] = json.dumps({"src": COMMANDS[lacking], "tgt": TARGETS[lacking]})
    with pytest.raises(ScanlibError, match=f"line {lacking + 1}: column 'pred' .* missing"):
        scored("\n".join(content))


def test_what_may_be_the_key_is_refused_until_it_is_named_as_predictions(scored):
    for content, column in ("input,output,answer\n" + lines("{c},{t},{p}"), "output"), (TEST, 2):
        with pytest.raises(ScanlibError, match=f"(?s)equals the answer key.*--column {column} "):
            scored(content)
        assert scored(content, column=column).correct == 4
    for content in lines("{t}"), "command,prediction\n" + lines("{c},{t}"):
        assert scored(content).correct == 4


def test_the_test_file_is_never_scored_against_itself(tmp_path):
    for name, template in {"x.src": "{c}", "x.tgt": "{t}", "both": "{c}\t{t}"}.items():
        (tmp_path / name).write_text(lines(template), "utf-8")
    for given, test, column in ("x.tgt", "x.src", None), ("both", "both", 2):
        with pytest.raises(ScanlibError, match="this is the test file"):
            score(tmp_path / given, test=tmp_path / test, column=column)
    (tmp_path / "all").write_text(records(src="{c}", tgt="{t}", pred="{t}"), "utf-8")
    assert score(tmp_path / "all", test=tmp_path / "all").correct == 4


@pytest.mark.parametrize(
    "pairs",
    [
        [("hello", "hello , hello"), ("bye", "bye , bye")],
        [("set of a", "{ a }"), ("set of b", "{ b }")],
        [("set of a", '{"a": 1}'), ("set of b", '{"b": 1}')],
        [("nest a", "[ [ a ] ]"), ("nothing", "[]")],
        [("reply", "answer"), ("strike", "<s> a </s>")],
        [("hop twice", "HOP HOP"), ("hop a lot", "HOP " * 501)],
    ],
    ids=range(6),
)
def test_answers_that_look_like_a_format_are_text(scored, pairs):
    test = "source\ttarget\n" + "".join(f"{x}\t{y}\n" for x, y in pairs)
    assert scored("".join(f"{y}\n" for _, y in pairs), test).correct == 2
    assert score(["", ""], test=pairs).correct == 0


def test_two_readings_with_different_scores_are_refused(scored):
    test = "source\ttarget\na\ta , a\nb\tb\n"
    with pytest.raises(ScanlibError, match="can be read as one prediction a line, or"):
        scored("a , a\nb , b\n", test)
    assert scored("a , a\nb , b\n", test, column=2).errors == {"stopped early": 1}
    assert scored("prediction\na , a\nb , b\n", test).errors == {"ran on": 1}


def test_a_list_of_one_word_predictions_is_no_sentence():
    assert score({"predictions": ["A", "A"]}, test=[("a", "A"), ("b", "B")]).correct == 1


def test_mostly_empty_predictions_keep_their_commands(scored):
    assert scored("hop twice\tHOP HOP\nspin twice\t\nspin thrice\nhop and spin\t\n").correct == 1


def test_accents_are_the_same_however_they_are_encoded(scored):
    content = json.dumps({"source": "e\u0301te\u0301", "prediction": "cafe\u0301"})
    assert scored(content, "source\ttarget\nété\tcafé\n").correct == 1
    assert score(["café"], test=[("a", "cafe\u0301")]).correct == 1


@pytest.mark.parametrize("left", ["TURN_LEFT", "TURN LEFT", "turn left", "LTURN"])
def test_turns_as_prompted_models_spell_them(left):
    assert score([f"{left} RUN"], test=[("run left", "I_TURN_LEFT I_RUN")]).correct == 1


def test_a_difference_in_spacing_is_wrong_and_is_named():
    with pytest.warns(UserWarning, match="1 of .* only in spacing"):
        assert score(["doze. agent ( x, y )"], test=[("a", "doze . agent ( x , y )")]).correct == 0


def test_a_run_s_own_file_is_in_sorted_order_and_knows_what_did_not_end(tmp_path):
    rows = sorted(ROWS, key=lambda row: row[1])
    stored = [Prediction(p, c != "spin thrice", p if p == t else t) for _, c, t, p in rows]
    write_predictions(tmp_path / PREDICTIONS, stored)
    split = Split("hop", HOP, HOP)
    assert score(tmp_path / PREDICTIONS, split).errors == {"ran on": 2, "stopped early": 1}
    with warnings.catch_warnings(action="ignore"):
        assert score(tmp_path / PREDICTIONS, split, column="oracle").correct == 4


FRAME = pd.DataFrame(MIXED, columns=["n", "command", "target", "prediction"])


@pytest.mark.parametrize(
    "given",
    [
        FRAME,
        FRAME.set_index("command"),
        FRAME.set_index("command")["prediction"],
        FRAME.set_index(["n", "command"])["prediction"],
        FRAME[["command", "prediction"]].to_numpy(),
        FRAME.to_dict("records"),
        FRAME.to_dict("list"),
        pd.Series({c: p for _, c, _, p in MIXED}),
        pd.Series([(c, p) for _, c, _, p in MIXED]),
        pd.Series(GIVEN),
        pd.DataFrame({"mine": GIVEN}),
        np.array(GIVEN),
        [x.split() for x in GIVEN],
        [Prediction(x) for x in GIVEN],
        {(c, p) for _, c, _, p in MIXED},
    ],
    ids=range(15),
)
def test_containers_are_read_by_their_labels(given):
    assert score(given, test=HOP).errors == ERRORS


def test_a_series_of_other_commands_is_refused():
    with pytest.raises(ScanlibError, match="4 missing"):
        score(pd.Series(GIVEN, index=[f"{x} again" for x in COMMANDS]), test=HOP)


@pytest.mark.parametrize("nothing", [None, float("nan"), ""])
def test_no_answer_is_a_wrong_answer(nothing):
    for container in list, pd.Series:
        assert score(container([nothing, *TARGETS[1:]]), test=HOP).errors == {"no answer": 1}


def test_the_command_line_takes_a_column(scored, tmp_path, capsys):
    scored("command,pred,mine\n" + lines("{c},{t},{p}"))
    files = [str(tmp_path / "given"), "--test", str(tmp_path / "test")]
    cli.main(["score", *files, "--column", "mine", "--json"])
    output = capsys.readouterr()
    assert json.loads(output.out)["errors"] == ERRORS
    assert "from column 'mine', matched to the test by command" in output.err
