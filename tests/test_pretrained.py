"""The spellings of the study of T5, and the hybrid that lets it take what rules abstain on."""

from types import SimpleNamespace

import scanlib
from scanbook.studies.pretrained import analysis, hybrid, runs
from scanlib.pairs import Pair
from scanlib.runs.sweep import run_for
from scanlib.scoring import Prediction
from scanlib.splits import all_pairs


def test_an_unrelated_spelling_shares_no_word_with_the_commands_and_differs_by_seed():
    words, actions = ({*" ".join(side).split()} for side in zip(*all_pairs(), strict=True))
    spellings = [*map(runs.unrelated, runs.SEEDS)]
    for spelling in spellings:
        assert {*spelling} == actions and len({*spelling.values()} - words) == 6
    assert len({spelling["I_JUMP"] for spelling in spellings}) == 3
    assert {*runs.OWN_WORDS} == actions and runs.OWN_WORDS["I_TURN_LEFT"] == "left"


def test_the_hybrid_asks_the_network_only_what_the_rules_abstain_on(monkeypatch):
    train = [("hop", "H"), ("skip", "S"), ("spin", "P"), ("hop 2", "H H"), ("skip 2", "S S")]
    split = scanlib.Split("own", train, [("dax", "D"), ("spin 2", "P P"), ("wug", "W")])
    network = SimpleNamespace(predict=lambda commands: ["D"] * len(commands))
    monkeypatch.setattr(hybrid, "method_of", lambda run: SimpleNamespace(load=lambda path: network))
    given = hybrid.Hybrid(run_for(split, "t5"))
    outputs = hybrid.look(given, None)
    assert outputs == {"answers": ["D", "P P", "D"], "left": [0, 2]}
    counts = hybrid.measure(given, outputs)
    assert [counts[x] for x in ("test_correct", "left_correct", "left_total")] == [2, 1, 2]


def test_a_mistake_is_only_of_verbs_if_all_else_is_in_its_place(monkeypatch):
    line = Pair("jump left", "I_TURN_LEFT I_JUMP")
    given = ["I_TURN_LEFT I_JUMP", "I_TURN_LEFT I_RUN", "I_TURN_LEFT", "I_TURN_RIGHT I_JUMP"]
    monkeypatch.setattr(
        analysis.tables, "answers", lambda _: [(line, Prediction(x)) for x in given]
    )
    found = analysis.mistakes(None)
    assert [*found.answer] == given[1:] and [*found["only verbs"]] == [True, False, False]
