"""miniSCAN against its authors' file, and our counts against theirs."""

import math

import pytest

import scanlib
from scanbook.studies.mlc.network import MLC
from scanbook.studies.people import answers, biases, counts, experiments, likeness
from scanlib.pairs import Pair


def test_the_grammar_gives_the_authors_task(people):
    split = scanlib.load_split("miniscan")
    assert [*map(sorted, answers.task())] == [[*split.train], [*split.test]]


def test_the_stored_counts_are_those_of_the_files(people):
    assert counts.from_the_files() == counts.stored()


def test_the_counts_are_the_published_ones():
    found = counts.stored()
    assert [sum(x[name] for x in found["queries"]) for name in ("right", "answers")] == [176, 217]
    assert [counts.errors(found, x) for x in ("one-to-one", "iconic")] == [(10, 41), (7, 30)]
    assert ([*found["guesses"].values()], found["guessers"]) == ([18, 23, 27], 29)


def test_likelihoods_worked_out_by_hand():
    def chance(model, answer):
        return math.exp(biases.log_likelihood(model, [Pair("zup fep", answer)], lapse=0.7))

    assert chance(biases.uniform, "RED") == pytest.approx(1 / 49)
    assert chance(biases.grammar, "YELLOW YELLOW YELLOW") == pytest.approx(0.4**4)
    assert chance(biases.grammar, "YELLOW " * 4) == pytest.approx(0.4**3 * 0.1 / 7)
    by_rule, by_word = 0.4 * 0.1 * 0.1, 0.4 * 0.15 * 0.4
    expected = 0.9 * by_rule + 0.1 * by_word
    assert chance(biases.grammar_with_biases, "YELLOW RED") == pytest.approx(expected)


def test_a_word_may_stand_for_several_circles_but_only_in_order():
    guesses = [Pair("a", "R R"), Pair("b a", "G R R")]
    assert biases.guesses_in_order(guesses) and not biases.guesses_one_to_one(guesses)
    assert not biases.guesses_in_order([*guesses, Pair("a b", "G R R")])


def test_a_network_that_always_stops_has_the_likelihood_worked_out_by_hand(people, tmp_path):
    """People's 217 answers have 990 steps. All but their ends are left to lapses."""
    network = MLC(width=4, layers=1, heads=1)
    network.write[1].weight.data[:] = 0
    network.write[1].bias.data[-1] = 100
    network.save(tmp_path / "weights")
    given = likeness.Likeness(experiments.MLC, namings=2)
    found = likeness.measure(given, likeness.look(given, tmp_path / "weights"))
    expected = 217 * math.log(0.1 + 0.9 / 7) + 773 * math.log(0.9 / 7)
    assert found == {"lapse": 0.9, "log-likelihood": round(expected, 1)}
