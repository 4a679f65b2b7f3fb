"""MLC's episodes against grammars worked out on paper, and its network against leaks."""

from random import Random

import pytest
import torch

from scanbook.studies.mlc import episodes
from scanbook.studies.mlc.episodes import Episode, Function, Grammar, Item
from scanbook.studies.mlc.muon import Muon
from scanbook.studies.mlc.network import MLC
from scanbook.studies.mlc.settings import Compact
from scanbook.studies.mlc.training import MLCTrainer
from scanlib import miniscan
from scanlib.trainers import checkpoints

FEP, BLICKET = Function("fep", "u", (0, 0, 0)), Function("blicket", "uu", (0, 1, 0))
KIKI = Function("kiki", "xx", (1, 0))


def meaning(command, *functions):
    return " ".join(Grammar(miniscan.COLOURS, functions).interpret(tuple(command.split())))


def test_an_earlier_rule_has_wider_scope_and_the_first_argument_is_the_longest():
    wide = FEP._replace(arguments="x", template=(0, 0))
    assert meaning("dax kiki lug fep", KIKI, wide) == "BLUE BLUE RED"
    assert meaning("dax kiki lug fep", wide, KIKI) == "BLUE RED BLUE RED"
    twice_left = KIKI._replace(template=(0, 0, 1))
    assert meaning("dax kiki lug kiki wif", twice_left) == "RED RED BLUE RED RED BLUE GREEN"
    assert meaning("dax lug fep", FEP) == "RED BLUE BLUE BLUE"


def test_a_grammar_is_left_out_by_what_it_does_and_not_by_its_names_or_types(monkeypatch):
    other = dict(zip(episodes.WORDS[5:], episodes.COLOURS[2:], strict=True))
    disguised = KIKI._replace(name="dax"), FEP._replace(name="lug", arguments="x")
    same = Grammar(other, (*disguised, BLICKET._replace(name="wif")))
    different = Grammar(other, (FEP._replace(arguments="x"), KIKI, BLICKET))
    assert same.solves_miniscan() and not different.solves_miniscan()

    validation, allowed = episodes._validation_grammars()[0], Grammar.draw(Random(5))
    draws = iter([same, validation, allowed])
    monkeypatch.setattr(Grammar, "draw", lambda random: next(draws))
    study, _ = episodes.for_training(Random(0), 10, 0)
    assert all(allowed.interpret(command) == answer for command, answer in study)


def test_episodes_are_shaped_as_the_authors_describe():
    drawn = episodes.for_validation()
    assert {(len(x), len(y), len({*x, *y})) for x, y in drawn} == {(14, 10, 24)}
    assert max(len(side) for x in drawn for item in x.study for side in item) == 8
    alone = sum(len(item.command) == 1 for x in drawn for item in x.study) / len(drawn)
    assert alone == pytest.approx(2.1, abs=0.2)


def test_most_targets_are_right_and_the_rest_show_people_s_biases():
    grammar, random = Grammar(miniscan.COLOURS, (KIKI, BLICKET, FEP)), Random(0)
    item, study = Item(("dax", "kiki", "lug"), ("BLUE", "RED")), episodes._miniscan().study
    targets = [episodes._biased(item, grammar, study, random) for _ in range(4000)]
    one_to_one = sum(x[::2] == ("RED", "BLUE") for x in targets)
    shares = [targets.count(item.answer), targets.count(("RED", "BLUE")), one_to_one]
    assert [x / 4000 for x in shares] == pytest.approx([0.85, 0.05, 0.1], abs=0.015)


def test_a_query_sees_neither_its_later_circles_nor_another_query():
    torch.manual_seed(0)
    network, (study, queries) = MLC(16, 2, 2), episodes._miniscan()
    query = queries[-1]
    (among,) = network.steps([Episode(study, queries)])
    for known in range(len(query.answer) + 1):
        begun = query._replace(answer=query.answer[:known])
        ((alone,), _) = network.steps([Episode(study, [begun]), episodes.for_validation()[0]])
        torch.testing.assert_close(alone, among[-1][: known + 1])


def test_a_resumed_run_goes_on_as_an_unbroken_one(tmp_path):
    given = Compact(width=16, layers=1, batch_size=2)
    first, second = MLCTrainer(given), MLCTrainer(given)
    first.train(0, 2)
    checkpoints.save(tmp_path / "checkpoint", first, checkpoints.Progress())
    checkpoints.resume(tmp_path / "checkpoint", second)
    assert [*first.train(2, 5)] == [*second.train(2, 5)]


@pytest.mark.parametrize("shape", [(24, 8), (8, 24)])
def test_muon_steps_as_pytorchs_does_but_for_the_rounding(shape):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = (torch.nn.Parameter(start.clone()) for _ in range(2))
    optimizers = [
        Muon([ours], weight_decay=0.05),
        torch.optim.Muon([theirs], weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
    ]
    for _ in range(4):
        ours.grad = theirs.grad = torch.randn(shape)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = 0.1
            optimizer.step()
    assert (ours - theirs).norm() < 0.03 * (theirs - start).norm()
