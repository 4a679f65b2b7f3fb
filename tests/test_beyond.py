"""The leaderboard's rows in English, and the measure of how two benchmarks agree."""

from dataclasses import replace

import pytest

import scanlib
from scanbook import catalog
from scanbook.studies.beyond import (
    analysis,
    cases,
    cogs,
    counts,
    experiments,
    familiar,
    questions,
    settings,
)
from scanbook.studies.beyond.runs import LOOK_UP, answering
from scanlib.methods import nqg
from scanlib.methods.lexicon import simple_rule
from scanlib.methods.qcfg import Grammar, Rule, X
from scanlib.runs import verification
from scanlib.runs.learners import Learning
from scanlib.runs.store import Store
from scanlib.scoring import STRUCTURAL

# Shaw et al.'s figures for Syntactic Attention, CGPS, T5-Base, T5-3B and NQG.
SCAN_LENGTH, LENGTH = [15.2, 20.3, 14.4, 3.3, 100], [23.6, 9.3, 39.1, 36.8, 37.4]
SCAN_MCD, TMCD = [2.9, 2.0, 15.4, 11.6, 100], [0.0, 32.3, 54.3, 51.6, 41.1]


def test_concurrence_on_published_scores_is_as_worked_out_on_paper():
    assert experiments.concurrence(SCAN_LENGTH, LENGTH) == pytest.approx(-0.2)
    assert experiments.concurrence(SCAN_MCD, TMCD) == pytest.approx(0.4)
    tied = [1, 1, 2, 3, 3], [2, 1, 2, 5, 4]  # of 10 pairs 7 agree, and 2 and 1 are tied
    assert experiments.concurrence(*tied) == pytest.approx(7 / (8 * 9) ** 0.5)


def test_the_shorter_runs_are_shares_of_each_network_s_own_training():
    for name, (length, usual) in settings.ON_SCAN.items():
        assert getattr(scanlib.METHODS[name], length) == usual


@pytest.mark.parametrize(("split", "right"), [("standard", 105), ("template", 0), ("tmcd", 102)])
def test_looking_up_gets_just_the_pairs_that_training_has(benchmarks, tmp_path, split, right):
    record = Store(tmp_path).find_or_train(answering(f"geoquery_{split}", LOOK_UP))
    assert record.metrics["test_correct"] == right
    assert verification.verify(Store(tmp_path)).failures == []


def test_no_score_in_english_stands_without_its_parts():
    given = scanlib.leaderboard().set_index(["split", "method"]).given
    assert all("lexical" in given[x, y] and "structural" in given[x, y] for y, x in cogs.CELLS)
    assert all("105 of the 280" in x for x in given["geoquery_standard"])


def test_a_user_s_row_on_geoquery_is_set_beside_the_leaderboard_s(benchmarks, tmp_path):
    split = scanlib.load_split("geoquery_standard")
    scanlib.add_run(dict(split.test), split.name, "perfect", out=tmp_path)
    table = scanlib.compare("perfect", split.name, out=tmp_path).set_index("model")
    assert {*table.index} == {"perfect", *experiments.METHODS, "t5", "rules + t5", "nqg + t5"}
    assert [*table.loc[LOOK_UP, ["mean", "unseen_accuracy"]]] == [37.5, 0]


def test_a_run_on_held_out_lines_is_verified_on_those(benchmarks, tmp_path, monkeypatch):
    run = replace(settings.TRIED["transformer"][1], settings=Learning('{"updates": 1}'))
    monkeypatch.setattr(catalog, "_declared_of_kind", lambda kind: [run])
    Store(tmp_path).find_or_train(run)
    outcome = verification.verify(Store(tmp_path))
    assert (outcome.recounted, outcome.skipped, outcome.failures) == (1, [], [])


def test_valid_answers_shun_a_token_where_training_never_has_it(tmp_path):
    """Training has f only first, g only within, and both only before a bracket."""
    first = nqg.NQG()
    pairs, _ = first._pairs(["a b"], ["f ( g ( c ) )"])
    code = first._encode
    rules = [Rule(code("a"), code(x)) for x in ("g", "g ( c )", "f ( c )")]
    rules.append(Rule(code("b") + X, code("f (") + X + code(")")))
    first._keep(Grammar(rules), {})
    assert first.predict(["a", "b a"]) == ["g", "f ( g )"]
    first._keep(Grammar(rules), nqg._checks(pairs, code("(")))
    first.save(tmp_path / "rules.json")
    for learner in first, nqg.NQG().load(tmp_path / "rules.json"):
        assert learner.predict(["a", "b a"]) == ["f ( c )", "f ( g ( c ) )"]


def test_each_network_trains_for_as_long_as_the_held_out_lines_chose():
    assert {x: settings.choice(Store.published(), x) for x in settings.TRIED} == settings.CHOSEN


def test_a_question_has_the_first_kind_that_fits():
    train = [("name rivers", "river"), ("list big states", "big state")]
    kinds = {
        ("name rivers", "lake"): questions.REPEAT,
        ("show rivers", "river"): questions.UNKNOWN,
        ("list rivers", "river"): questions.REWORDED,
        ("name big rivers", "big river"): questions.NEW,
    }
    assert questions.kinds_in(scanlib.Split("few", train, [*kinds])) == kinds


def test_the_stored_counts_are_those_of_the_published_runs(benchmarks):
    assert counts.stored() == counts.counted(Store.published())


def test_the_kinds_of_question_add_up_to_each_method_s_score():
    for method in experiments.RANKED:
        runs = [run for split in experiments.SPLITS for run in experiments.CELLS[method, split]]
        recorded = sum(x.record.metrics["test_correct"] for x in Store.published().results(runs))
        rows = counts.stored()["geoquery"]["counts"]
        assert sum(x["right"] for x in rows if x["method"] == method) == recorded > 0


def test_cogs_s_cases_add_up_to_each_cell_s_two_scores():
    by_case = analysis.by_case(counts.stored()["cogs"]["counts"])
    means = analysis.on_cogs(Store.published()).groupby(["method", "split"])
    assert len(cases.CASES) == 21 and {*by_case.index[18:]} == STRUCTURAL
    for part, rows in ("lexical", by_case[:18]), ("structural", by_case[18:]):
        assert rows.mean().to_dict() == pytest.approx(means[part].mean().to_dict())


@pytest.mark.parametrize("form", cogs.FORMS)
def test_the_familiar_lines_are_cogs_s_test_file_and_its_twelve_exposures(benchmarks, form):
    lines = familiar.Familiar(cogs.NETWORKS["transformer", form][0]).lines()
    split = scanlib.load_split(form)
    assert [len(lines["familiar"]), len(lines["exposure"])] == [3000, 12]
    assert {*lines["exposure"]} < {*split.train} and not {*lines["familiar"]} & {*split.test}


def test_a_network_that_fails_the_in_distribution_test_is_marked(monkeypatch):
    def marks():
        table = analysis.cogs_table(analysis.on_cogs(store := Store.published()))
        note = analysis.fit_in_words(store, cogs.NETWORKS["lstm", "cogs"])
        return "†" in table.Method[0], "does not fit" in note

    assert marks() == (False, False)
    monkeypatch.setattr(cogs, "FITTED", 99)
    assert marks() == (True, True)


def test_the_lexicon_of_cogs_has_its_known_size_and_two_meanings_for_hippo(benchmarks):
    entries = simple_rule(scanlib.load_split("cogs").train)
    assert len({action for _, action in entries}) == 637
    assert {action for word, action in entries if word == "hippo"} == {"hippo", "decompose"}


def test_a_figure_of_cogs_says_what_its_one_number_hides(benchmarks, tmp_path):
    split = scanlib.load_split("cogs")
    scanlib.add_run([line.actions for line in split.test], split, "perfect", out=tmp_path)
    figure = scanlib.compare("perfect", "cogs", out=tmp_path).draw()
    assert any("structural" in text.get_text() for text in figure.texts)
