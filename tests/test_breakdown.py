"""Scoring other people's predictions."""

import json
import random

import pytest

from scanlib import ScanlibError, Split, interpret, load_split, score

COMMANDS = ["jump twice", "run left", "walk and look", "look thrice", "turn around left"]
SPLIT = Split("five", [("run", "I_RUN")], [(x, interpret(x)) for x in COMMANDS])
ANSWERS = ["I_JUMP I_JUMP", "", "I_LOOK I_WALK", "I_RUN I_RUN I_RUN", "I_TURN_LEFT " * 5]
PAIRED = list(zip(COMMANDS, ANSWERS, strict=True))[::-1]


@pytest.fixture
def scored(tmp_path):
    def scored(content, split=SPLIT):
        (tmp_path / "answers").write_text(content, "utf-8")
        return score(tmp_path / "answers", split)

    return scored


def test_a_report_worked_out_on_paper():
    found = score(ANSWERS, SPLIT)
    assert (found.correct, found.total, found.accuracy) == (1, 5, 0.2)
    assert found.interval == pytest.approx((0.0362, 0.6245), abs=1e-4)
    assert found.errors == {"stopped early": 1, "wrong order": 1, "wrong verb": 1, "ran on": 1}
    assert found.by_action_length[2] == {"correct": 1, "total": 3, "accuracy": 1 / 3}
    assert {n: x["total"] for n, x in found.by_command_length.items()} == {2: 3, 3: 2}
    assert {name: (x["correct"], x["total"]) for name, x in found.by_construction.items()} == {
        **{"one clause": (1, 4), "and": (0, 1), "bare verb": (1, 3), "direction": (0, 1)},
        **{"around": (0, 1), "twice": (1, 1), "thrice": (0, 1)},
    }
    assert "20.00%: 1 of 5" in str(found)


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(ANSWERS),
        "\r\n".join(ANSWERS) + "\r\n",
        "prediction\n" + "\n".join(ANSWERS),
        "".join(f"{x} <EOS>\n" for x in ANSWERS),
        "".join(f"<s> {x.lower()} </s> <pad> <pad>\n\n" for x in ANSWERS),
        "".join(f"OUT: {x}\n" for x in ANSWERS),
        "".join(f"<pad> {x.strip()}</s>\n" for x in ANSWERS),
        "".join(f'"{x}"\n' for x in ANSWERS),
        "Predictions\ncommand,prediction\n" + "".join(f"{x},{y}\n" for x, y in PAIRED),
        "\n".join(ANSWERS).replace("I_TURN_LEFT", "LTURN").replace("I_", ""),
        "".join(json.dumps({"prediction": x}) + "\n" for x in ANSWERS),
        "id,prediction\n" + "".join(f"{n},{x}\n" for n, x in enumerate(ANSWERS)),
        "".join(f"IN: {x} OUT: {y}\n" for x, y in PAIRED),
        "".join(f"{x.upper()}\t{y}".strip() + "\n" for x, y in PAIRED),
        "Run 7\ncommands;actions;Prediction\n"
        + "".join(f"{x};{interpret(x)};{y}\n" for x, y in PAIRED),
        "".join(json.dumps({"commands": x, "actions": y}) + "\n" for x, y in PAIRED),
    ],
    ids=range(16),
)
def test_every_way_of_writing_predictions_scores_alike(scored, content):
    assert scored(content) == score(ANSWERS, SPLIT)


def test_pairs_and_mappings_in_python():
    assert score(PAIRED, SPLIT) == score(dict(PAIRED), SPLIT) == score(ANSWERS, SPLIT)


def test_empty_predictions_count_wherever_they_stand(scored):
    assert scored("\n\n\n\n\n").errors == {"stopped early": 5}
    assert scored("\nLTURN RUN\n\n\n\n").correct == 1


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (ANSWERS[:4], "4 predictions .* 5 test commands.*'turn around left'"),
        (["A"] * 5 + ["B"], "6 predictions .* Left over at the end: 'B'"),
        (["mine", *ANSWERS], "line 3: cannot tell which blank lines"),
        (["commands,actions,guess"], "'actions' and column 'guess' could each be the prediction"),
        ([*ANSWERS, ""], "line 2: cannot tell which blank lines"),
        ([f"{x}\tA" for x in COMMANDS[1:]], "1 missing: 'jump twice'"),
        ([f"{x}\tA" for x in [*COMMANDS, "run"]], "1 not in the test set: 'run'"),
        ([f"{x}\tA" for x in [*COMMANDS, "run left"]], "1 repeated: 'run left'"),
    ],
)
def test_the_denominator_never_changes_silently(scored, lines, message):
    with pytest.raises(ScanlibError, match=message):
        scored("".join(f"{line}\n" for line in lines))


def test_predictions_in_a_strange_notation_are_noticed(scored):
    with pytest.warns(UserWarning, match="a word that is in no answer"):
        scored("".join(f"{n},{x}\n" for n, x in enumerate(ANSWERS)))


def test_a_test_set_may_repeat_a_command(scored):
    twice = Split("x", [("a", "A")], [("b", "B")] * 2)
    assert scored("b\tB\nb\tA\n", twice).correct == 1


def test_other_vocabularies_are_compared_exactly(scored):
    split = Split("x", [("a", "b")], [("cours", "run"), ("aube", "Eos"), ("oui", "yes , sir")])
    found = scored("RUN\nEos <eos>\nyes , sir\n", split)
    assert (found.correct, found.by_construction) == (2, {})


def test_sentences_with_commas_are_not_taken_for_pairs(scored):
    split = Split("x", [("a", "b")], [("oui", "yes , sir"), ("non", "no , sir")])
    assert scored("yes , sir\nno , madam\n", split).correct == 1


def test_predictions_in_another_file_s_order_are_noticed():
    targets = [line.actions for line in load_split("addprim_turn_left").test]
    assert score(targets, "addprim_turn_left").accuracy == 1
    random.Random(0).shuffle(targets)
    with pytest.warns(UserWarning, match="in another order"):
        score(targets, "addprim_turn_left")
