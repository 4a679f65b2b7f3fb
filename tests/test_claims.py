"""The rules that turn runs into verdicts, on made-up runs."""

from collections import defaultdict
from dataclasses import replace
from types import SimpleNamespace

import pandas as pd
import pytest
from scipy.stats import ttest_1samp, ttest_ind

from scanbook import catalog, scorecard, statistics
from scanbook.claims import Cause, Conclusion, Count, Number, all_of, exceeds, side
from scanbook.studies.scan import experiments, guesses, search
from scanlib.runs.store import Result, Store
from scanlib.statistics import mean_and_sem


class MadeUp:
    """A store in which each run is its own result. None has not been run, and 0 diverged."""

    def results(self, runs):
        records = [(x, SimpleNamespace(status="finished" if x else "diverged")) for x in runs]
        return [Result(run, record) for run, record in records if run is not None]


def row(paper, values, measure=lambda result: result.run, **options):
    return Number("exp", "claim", "source", paper, values, measure, **options).score(MadeUp())


def test_the_margin_worked_out_on_paper():
    # s² = 2.5, so s²/n = 0.5; and t for four degrees of freedom is 2.776.
    values = [10, 11, 12, 13, 14]
    assert mean_and_sem(values) == pytest.approx((12, 0.5**0.5))
    assert statistics.margin(values, None, floor=1) == pytest.approx(2.776, abs=1e-3)
    assert statistics.margin(values, 2.0, floor=1) == pytest.approx(2.776 * 4.5**0.5, abs=1e-2)


@pytest.mark.parametrize(
    ("paper", "values", "options", "verdict"),
    [
        (14.7, [10, 11, 12, 13, 14], {}, "matches"),
        (14.8, [10, 11, 12, 13, 14], {}, "differs"),
        (50, [20, 40, 50, 60, 90], {}, "inconclusive"),
        (99, [10, 20, 25, 30, 40], {}, "differs"),
        (50.9, [50] * 5, {}, "matches"),
        (0.9, [0.1] * 5, {}, "differs"),
        (0.5, [0.1] * 5, {}, "matches"),
        (50, [50, 50, None, None, None], {}, "no verdict"),
        (50, [50, 50, 50, float("nan")], {}, "matches"),
        (50, [None] * 5, {}, "not run"),
        (50, [50] * 5, {"single": lambda results: results[2]}, "no verdict"),
        (50, [50, 50, 50, 50, None], {"single": lambda results: results[2]}, "not run"),
        (95, [95] * 5, {"relation": "at least"}, "holds"),
        (95, [95] * 5, {"relation": "above"}, "fails"),
    ],
)
def test_verdicts(paper, values, options, verdict):
    assert row(paper, values, **options).verdict == verdict


def test_raw_counts_near_zero_and_diverged_runs_are_shown():
    found = row(0.08, [0, 3, 9], measure=lambda result: Count(result.run, 7706))
    shown = scorecard.table([found]).iloc[0]
    assert (shown.Ours, shown.Runs) == ("0.05 ± 0.03% (0, 3, 9 of 7,706)", "3 (1 diverged)")


def test_many_counts_are_shown_as_a_range():
    found = row(0.08, [4, 3, 9, 1, 2, 2], measure=lambda result: Count(result.run, 7706))
    assert found.evidence == "1 to 9 of 7,706"


def test_the_intervals_are_scipy_s():
    first, second = [12, 15, 9, 30, 22], [3, 4, 8]
    welch = ttest_ind(first, second, equal_var=False).confidence_interval()
    assert statistics.difference_interval(first, second) == pytest.approx(welch)
    assert statistics.mean_interval(first) == pytest.approx(
        ttest_1samp(first, 0).confidence_interval()
    )


def test_a_difference_needs_its_whole_interval_on_one_side():
    assert [side(1, 2), side(-1, 2), side(-2, -1), side(float("nan"), float("nan"))] == [
        True,
        None,
        False,
        None,
    ]
    # The means are 10 apart, and the interval is 10 ± 2.3.
    assert [exceeds([11, 12, 13], [1, 2, 3], by) for by in (7, 10, 13)] == [True, None, False]
    assert [exceeds([5, 5], [1, 1]), exceeds([5], [1])] == [True, None]
    assert [all_of(True, True), all_of(True, None), all_of(None, False)] == [True, None, False]
    open_claim = Conclusion("exp", "x", "y", [[1]], lambda results: (None, []))
    assert open_claim.score(MadeUp()).verdict == "inconclusive"


def test_a_cause_is_given_only_to_a_difference_and_only_while_its_guesses_stand(monkeypatch):
    claims = [Number("exp", x, "", 50, [y] * 3, lambda z: z.run) for x, y in (("a", 9), ("b", 50))]
    guess = Conclusion("exp", "guess", "", [[1]], lambda results: (True, []))
    for verdict, expected in ("holds", ["Because.", ""]), ("fails", ["", ""]):
        monkeypatch.setattr(catalog, "CAUSES", [Cause(["a", "b"], "Because.", [(guess, verdict)])])
        assert [each.cause for each in scorecard.score_claims(MadeUp(), claims)] == expected


def test_luck_and_selection_on_paper():
    class Scores:  # of 25 runs, the five that score best on the test have a measure of 10
        def results(self, runs):
            counts = ({"test_correct": 9 * (x.seed < 5), "test_total": 9} for x in runs)
            return [
                Result(x, SimpleNamespace(status="", metrics=y))
                for x, y in zip(runs, counts, strict=True)
            ]

    runs = experiments.condition("length", "top-length")
    gap = guesses.Gap("exp", 6, runs, lambda result: 10 * (result.run.seed < 5))
    luck, selection = (x.score(Scores()) for x in (gap.luck(), gap.selection()))
    # Three or more of five draws are among those in 5.8% of cases, and nearly always in one of 180.
    assert float(luck.evidence.partition("%")[0]) == pytest.approx(5.8, abs=1.5)
    assert selection.evidence == "100.0% do"


def test_a_verdict_uses_every_published_seed_of_its_condition():
    store = Store.published()
    for claim in (x for x in catalog.CLAIMS if isinstance(x, Number) and not x.single):
        if len(claim.runs) > 1 and (last := claim.runs[-1]).kind.name == "seq2seq":
            assert store.find(replace(last, seed=last.seed + 1)) is None, claim.claim


def test_conclusions_need_all_their_runs_and_pilots_stay_out_of_the_totals():
    def test(results):
        return results[0].run > 1, [results[0].run]

    claims = [Conclusion("exp", "x", "y", [runs], test) for runs in ([2], [1], [2, None])]
    claims.append(Conclusion("exp", "x", "y", [[2]], test, pilot=True, wording="{} runs"))
    rows = scorecard.score_claims(MadeUp(), claims)
    assert [each.verdict for each in rows] == ["holds", "fails", "not run", "holds"]
    assert [each.evidence for each in rows] == ["2", "1", "", "2 runs"]
    assert "3 claims – holds: 1, fails: 1, not run: 1." in scorecard.totals(rows)
    assert scorecard.tally(rows).startswith("holds: 1, fails: 1, not run: 1; shaped by earlier")


def test_every_claim_rests_on_runs_that_its_experiment_declares():
    for name, declared in catalog.EXPERIMENTS.items():
        assert catalog.claims_of(name)
        for claim in catalog.claims_of(name):
            conditions = [claim.runs] if isinstance(claim, Number) else claim.conditions
            assert {run for runs in conditions for run in runs} <= {*declared}
    assert {claim.experiment for claim in catalog.CLAIMS} == {*catalog.EXPERIMENTS}
    assert len({claim.claim for claim in catalog.CLAIMS}) == len(catalog.CLAIMS)


def test_the_scan_paper_s_runs_follow_its_protocol():
    runs = catalog.runs_of({*catalog.OF_THE_PAPER, "full_search"} - {search.CHAPTER})
    runs = set(runs).difference(*experiments.FOUR_OTHERWISE.values())  # which vary it on purpose
    assert all(run.protocol.departures == [] for run in runs)
    assert len(catalog.runs_of(["full_search"])) == 3600


def test_the_search_and_its_sequels_follow_it_too():
    parts = search.SEARCH, search.WINNERS_AGAIN, search.MANY_SEEDS
    assert [len({*runs}) for runs in parts] == [144 * 4, 4 * 3 * 5, 3 * 25]
    assert all(run.protocol.departures == [] for runs in parts for run in runs)
    assert not {*search.WINNERS_AGAIN} & {*search.SEARCH}


def test_the_winners_that_run_again_are_those_of_the_published_search():
    best = search.winners(search.with_factors(Store.published().results(search.SEARCH)))
    assert [search.SEARCH[row] for row in best.index] == search.WINNERS


@pytest.mark.parametrize("rival, verdict, place", [(40, True, 1), (51, None, 2), (60, False, 2)])
def test_the_lead_of_the_overall_best_on_paper(rival, verdict, place):
    def scored(run, correct):
        metrics = defaultdict(lambda: 1, test_correct=correct, test_total=100)
        return Result(run, SimpleNamespace(status="", metrics=metrics))

    # Its means are 50, 48, 49, 51 and 52, so s = √2.5, and the margin is 2.776 · √2.5 · √2.
    seeds = [scored(run, (50, 48, 49, 51, 52)[run.seed]) for run in search.OVERALL_BEST]
    others = [scored(run, rival) for run in search.SEARCH[:4]]
    finding = search.overall_best_leads([x for x in seeds if x.run.seed == 0] + others, seeds)
    assert finding == (verdict, pytest.approx([place, 50 - rival, 6.208], abs=0.001))


def test_a_search_score_stands_beside_its_own_fresh_runs():
    class Scores:
        def results(self, runs):
            for run in runs:
                winner = search.WINNERS.index(replace(run, seed=0))
                metrics = defaultdict(lambda: 1, test_correct=winner + run.seed, test_total=100)
                yield Result(run, SimpleNamespace(status="finished", metrics=metrics))

    runs = search.with_search_scores(Scores())
    assert list(runs.searched) == pytest.approx([n for n in range(12) for _ in range(5)])
    assert list(runs.test - runs.searched) == pytest.approx([1, 2, 3, 4, 5] * 12)


def test_how_often_five_runs_reach_a_target():
    # Five draws miss the one 10 in (5/6)⁵ of cases, and the better of two fives in (5/6)¹⁰.
    for rivals in 1, 2:
        means = search.means_of_five([0, 0, 0, 0, 0, 10], rivals)
        assert (means >= 2).mean() == pytest.approx(1 - (5 / 6) ** (5 * rivals), abs=0.015)


def test_winners_are_each_split_s_best_three():
    runs = pd.DataFrame({"split": ["length"] * 4 + ["random_p80"], "test": [5, 9, 5, 7, 1]})
    assert list(search.winners(runs).index) == [4, 1, 3, 0]


def test_the_bootstrap_interval_is_near_the_normal_one():
    low, high = statistics.bootstrap_interval([0, 100] * 50)  # 50 ± 1.96 · 50 / √100
    assert (low, high) == pytest.approx((40.2, 59.8), abs=1)
