# ---
# jupyter:
#   jupytext:
#     cell_metadata_filter: tags,mystnb,-all
#     formats: ipynb,py:percent
#     notebook_metadata_filter: kernelspec,jupytext,-jupytext.text_representation
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does it carry over to English?
#
# The commonest objection to this whole book is that SCAN is a toy. So here [the leaderboard's methods](exp14_leaderboard.ipynb) learn from
# GeoQuery's questions, which people wrote, and some from the sentences of COGS. Pretrained models wait for [the next chapter](exp18_pretrained.ipynb).
# Are the best on SCAN still the best?
#
# **Only in part. Of these, our learner of rules is first on GeoQuery too, but its lead shrinks to a few points. And the networks that do best on SCAN
# do no better here than a plain Transformer.**

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
method = "relative-transformer"  # or another of the five networks in scanlib.METHODS
split = "geoquery_template"  # a name that scanlib.load_split knows
updates = 300

# %% tags=["remove-cell"]
import pandas as pd

from scanbook.chapter import Chapter
from scanbook.studies.beyond import (
    analysis,
    cogs,
    counts,
    experiments,
    pictures,
    questions,
    settings,
)
from scanbook.studies.leaderboard import analysis as leaderboard
from scanbook.studies.leaderboard import pictures as board

chapter = Chapter(
    "exp17_beyond_scan",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    own=["method", "split", "updates"],
)
chapter.check_choice("method", method, settings.CHOSEN)
store, split = chapter.store(), chapter.offline(split)
runs, on_scan = analysis.on_geoquery(store), leaderboard.runs_in(store, experiments.ON_SCAN)
both = pd.concat([runs, on_scan])
means, cells = analysis.on_both(both), runs.groupby(["method", "split"]).test.mean()
networks, best_two = means.loc[experiments.NETWORKS], ["syntactic-attention", "lexicon"]
lead, stuck = means.loc["rules"] - networks.max(), runs[runs.train == 0]
chapter.check(
    "Four runs learned nothing, all of `syntactic-attention`.",
    [*stuck.method] == ["syntactic-attention"] * 4,
)
learned = runs.assign(test=runs.test.drop(stuck.index))
without = analysis.on_both(pd.concat([learned, on_scan])).loc[experiments.RANKED]
chapter.check(
    "`rules` is first on both, by less on GeoQuery. There SCAN's best networks lose their lead.",
    {*means.idxmax()} == {"rules"}
    and lead.GeoQuery < 10 < 50 < lead.SCAN
    and {*networks.SCAN.nlargest(2).index} == {*best_two}
    and without.GeoQuery[best_two].max() < means.GeoQuery["transformer"],
)

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each method's accuracy on SCAN against its accuracy on GeoQuery. They spread widely on SCAN, and lie close together on GeoQuery."}}
chapter.show("against_scan", pictures.against_scan(means), both)

# %% [markdown] tags=["caption"]
# *Mean test accuracy over SCAN's seven hard splits, and over GeoQuery's four. Four of `syntactic-attention`'s twelve runs learned nothing, and count as 0.*

# %% [markdown]
# All but `overall-best`, `cnn` and `rules` are reduced versions of the published methods. SCAN's test scores had a say in every one,
# and we saw GeoQuery's test questions while making `nqg` and `rules`.
#
# ## The questions
#
# *GeoQuery* (Zelle and Mooney, 1996) has 880 questions on the geography of the United States, each with a query that would fetch its answer from a database.
# A learner reads the question, and must write the query exactly. Names of places are replaced by `m0`. We use the four splits of
# [Shaw and colleagues (2021)](https://arxiv.org/abs/2010.12725), which [the chapter on rules](exp15_rules.ipynb#on-english) describes.
# It differs from SCAN in three ways: there are only 440 to 600 training lines, one meaning has many wordings, and the test has words that training lacks.
#
# ## Do it once
#
# This **downloads two small files** from GitHub, the first time: [the corpus and the split](../book/manual/own_data.md#official-files).
# The *template* split tests only queries that training lacks. To be quick, the network trains for less time than in the published runs.

# %% tags=["once", "nbval-ignore-output"]
from dataclasses import replace

import scanlib

if rerun == "one":
    data, learner = scanlib.load_split(split), replace(scanlib.METHODS[method], updates=updates)
    print(data)

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    data, learner, _ = chapter.plan(data, learner)  # unchanged, unless a test shortens them

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    record = scanlib.train(data, learner, seed=seed, out=output_dir, force=True)
    score = scanlib.score(record, data)
    print(f"Right: {score.correct:,} of {score.total:,}.")

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    chapter.report(record)

# %% [markdown]
# ## Does the rank carry over?
#
# *Kendall's tau* compares two rankings. Take every pair of methods, and ask whether both benchmarks put the same one ahead. Tau is the share of pairs on which they
# agree, less the share on which they disagree: 1 for the same order, and about 0 for unrelated ones. After testing the learners of rules on GeoQuery, but before any network, we predicted that it would be under 0.7.

# %% tags=["remove-input"]
ranked = means.loc[experiments.RANKED]
tau, low, high = experiments.concurrence_with_interval(ranked.SCAN, ranked.GeoQuery)
chapter.say(
    f"Over our eight methods **tau is {tau:.2f}, with a 95% interval from {low:.2f} to {high:.2f}.** The interval comes from drawing eight methods from these again, at random. "
    "It is so wide that our prediction is neither borne out nor refuted: eight methods are too few. "
    f"Without the four runs that learned nothing, tau is {experiments.concurrence(without.SCAN, without.GeoQuery):.2f}.",
    holds=low < tau < 0.7 < high,
)
gain = without.loc[best_two].mean() - without.loc["transformer"]
chapter.say(
    f"The sizes of the gaps say more. `rules` leads the best network by {lead.SCAN:.0f} points on SCAN, and by {lead.GeoQuery:.0f} here. `syntactic-attention` and `lexicon` are built so that "
    f"one word stands for one action. That puts them on average {gain.SCAN:.0f} points ahead of `transformer` on SCAN, and {-gain.GeoQuery:.0f} behind it here, even without those four runs.",
    holds=gain.GeoQuery < 0 < gain.SCAN,
)
long = cells.xs("geoquery_length", level="split")
chapter.say(
    f"One lesson does carry over. On longer questions than any in training, no network averages more than {long[experiments.NETWORKS].max():.0f}%, and both learners of rules average at least "
    f"{long[['nqg', 'rules']].min():.0f}%. [The leaderboard](exp14_leaderboard.ipynb#on-english) has every split's scores.",
    holds=long[experiments.NETWORKS].max() + 5 < long[["nqg", "rules"]].min(),
)

# %% [markdown]
# ## What goes right and wrong
#
# We sort each test question into the first of four kinds that fits it. It *repeats* a training question. Or it has an *unknown word*. Or it
# *rewords* a query that training has. Or it needs a *new query*, built from known words. Only that last kind is SCAN's test.

# %% tags=["remove-input"]
counted = counts.counted(store) if chapter.rerun == "all" else counts.stored()
found = counted["geoquery"]
kinds, totals = analysis.by_kind(found["counts"]), pd.DataFrame(found["counts"])
chapter.table(kinds.map("{:.0f}".format).rename(index="`{}`".format).reset_index(names="Method"))
shares = totals.groupby("kind").total.sum().reindex(questions.KINDS) / totals.total.sum()
unknown, new = kinds[questions.UNKNOWN], kinds[questions.NEW]
chapter.say(
    f"These are percentages right, over all runs on the four splits. New queries are {shares[questions.NEW]:.0%} of the questions, and the best method gets only {new.max():.0f}% of them. "
    f"Another {shares[questions.UNKNOWN]:.0%} have an unknown word, and no method gets more than {unknown.max():.0f}% of those. "
    "That is a gap in vocabulary, which no skill at composing can fill.",
    holds=new.max() < 70 and unknown.max() < 25,
)

# %% [markdown]
# Here are four questions of the template split's test, quoted from Zelle and Mooney's corpus, with the spaces of their queries left out. Each is the shortest that suits both families of learner best, or one alone, or neither.

# %% tags=["remove-input"]
suited = [(True, True), (True, False), (False, True), (False, False)]
for each, families in zip(found["quoted"], suited, strict=True):
    lines = [f"Right: `{each['query'].replace(' ', '')}`"]
    lines += [f"Commonest error: `{each['wrong'].replace(' ', '')}`"] * bool(each["wrong"])
    chapter.say(
        f'**"{each["question"]}"** is right in {each["networks"]}% of the networks\' runs, and in {each["rules"]}% of those of the learners of rules.\n\n- '
        + "\n- ".join(lines),
        holds=(each["networks"] > 50, each["rules"] > 50) == families,
    )

# %% [markdown]
# ## Beside the published figures
#
# Shaw and colleagues ran two of our methods on these splits. Ours are stand-ins: `syntactic-attention` is narrower and trains for less time,
# and `nqg` ranks its parses with a perceptron, where they have the pretrained network BERT.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Every run of syntactic-attention and of nqg on GeoQuery's four splits, beside the published figures."}}
compared = runs[runs.method.isin(["syntactic-attention", "nqg"])]
chapter.show("published", board.seeds(compared, experiments.SPLITS), compared)

# %% [markdown] tags=["caption"]
# *Dots are our runs, and bars are their mean ± SEM.*

# %% tags=["remove-input"]
short = analysis.short_of_published(runs, "nqg")
lost = pd.Series(analysis.passed_over(store))
chapter.say(
    f"`nqg` is {short.min():.0f} to {short.max():.0f} points short of its authors' figures. Its perceptron passes over the right parse for {lost.min():.0f}% to {lost.max():.0f}% of the questions. "
    "For the others that it misses, no parse is right. It has [their settings](../book/manual/methods.md#their-settings), and our own check that an answer is a valid query, "
    "which we added after reading a pilot's test errors.",
    holds=0 < short.min() <= short.max() < 8 and short.max() < lost.max() + 2,
)
short = analysis.short_of_published(learned, "syntactic-attention")
trained = [run for x in experiments.SPLITS for run in experiments.CELLS["syntactic-attention", x]]
curves = [pd.DataFrame(x.curve).loss for _, x in store.results(trained) if x.id in {*stuck.id}]
tried = [
    x.metrics["test_correct"]
    for _, x in store.results(settings.TRIED["syntactic-attention"].values())
]
chapter.say(
    "`syntactic-attention` has one run on each split that gets no line right, even in training. Its loss stops falling within the first updates. In those runs' weights, which are not published, we found "
    "the attention fixed on one place, so that it writes brackets without end. The published 0 on TMCD may be such a run. "
    f"Our other runs are {short['geoquery_standard']:.0f} points short on the standard split, and {short['geoquery_template']:.0f} on template. On held-out lines, ours was still improving at the longest training that we tried.",
    holds={*stuck.split} == {*experiments.SPLITS}
    and all(loss.min() > 2 for loss in curves)
    and tried[-1] > max(tried[:-1])
    and short[["geoquery_standard", "geoquery_template"]].min() > 0,
)

# %% [markdown]
# ## On COGS
#
# *COGS* ([Kim and Linzen, 2020](https://arxiv.org/abs/2010.05465)) has 24,155 generated training lines, each with a formula for its meaning. Its test has 21 cases that training lacks.
# Eighteen are *lexical*: like add-jump, they put a known word in a new role. Three are *structural*: they arrange phrases in a new way.
# The *original* formulas number each word by its position, which `rules` cannot do. The easier *variable-free* form has no such numbers.
# Each row below says how training uses a word, and then how the test does. A verb such as "fell" stands for any of its kind.
#
# **Some networks get most of the lexical cases, but none gets the structural ones.**

# %% tags=["remove-input"] mystnb={"image": {"alt": "A heat map of accuracy, with a row for each of COGS's 21 cases and a column for each learner. The three structural rows are near zero, but for rules on the variable-free form."}}
by_case, on_cogs = analysis.by_case(counted["cogs"]["counts"]), analysis.on_cogs(store)
chapter.show(
    "cases",
    pictures.cases(by_case),
    on_cogs.join(by_case.T.add_prefix("mean of "), ["method", "split"]),
)

# %% [markdown] tags=["caption"]
# *Percent right, with the structural cases below the line; the networks are compact. A column is the mean of three runs, or one run if it says "longer".*

# %% tags=["remove-input"]
scores = on_cogs.groupby(["method", "split"]).mean(numeric_only=True)
fixed, longer, lexicon = (
    scores.loc[[*cogs.NETWORKS]],
    scores.loc[[*cogs.LONGER]],
    scores.loc["lexicon", "cogs"],
)
plain = fixed.drop("lexicon", level="method")
chapter.say(
    f"Our networks are **compact**: 128 units wide, with settings chosen on COGS's development file. Each gets at least {int(fixed.familiar.min())}% of new sentences that are drawn like its training lines. "
    f"Yet the LSTM and the Transformer get at most {plain.lexical.max():.0f}% of the lexical cases. They had not learned the words. Each such word is in just one training line, which they met about four times. "
    f"Of the twelve sentences among those lines, they get at most {plain.exposure.max():.0f}% right. `lexicon` can copy a word through its table, and gets {lexicon.lexical:.0f}% of the lexical cases. "
    'Its two zeros are the cases of "hippo", to which its table gives a second meaning, "decompose", from the one line that has it.',
    holds=fixed.familiar.min() > cogs.FITTED
    and plain.lexical.max() < 15
    and plain.exposure.max() < 30
    and lexicon.lexical > 60
    and [*by_case.index[:18][by_case["lexicon", "cogs"][:18] < 1].str[:23]]
    == ["only_seen_as_unacc_subj"] * 2,
)
gain, lstm = scores.lexical["transformer, longer"], scores.lexical["lstm, longer", "cogs"]
chapter.say(
    f"**After seeing those scores,** we trained each of the two for five times as long, at one seed. They then get at least {longer.exposure.min():.0f}% of the twelve sentences. "
    f"The Transformer rises to {gain['cogs']:.0f}% of the lexical cases, and to {gain['cogs_variable_free']:.0f}% in the variable-free form. So a network that looks finished may still have much to gain. "
    f"The LSTM gets only {lstm:.0f}%. As on add-jump, it knows a word but cannot move it. The published one below does far better, and is four times as wide; we have not tested whether that is why.",
    holds=longer.exposure.min() > 60 and gain.min() > 70 and lstm < 15,
)
quoted, structural = counted["cogs"]["quoted"], pd.concat([fixed, longer]).structural
chapter.say(
    f"No network gets more than {structural.max():.1f}% of the structural cases, where `rules` gets {scores.structural['rules', 'cogs_variable_free']:.1f}% in the variable-free form. "
    "In the original form, deep nesting mostly needs positions that training never shows, which our learners cannot write. But that does not excuse a phrase on the subject, "
    f"as in Kim and Linzen's **\"{quoted['sentence']}\"**\n\n- Right: `{quoted['form'].replace(' _ ', '')}`\n- The networks' commonest answer: `{quoted['answer'].replace(' _ ', '')}`",
    holds=structural.max() < 10
    and scores.structural["rules", "cogs_variable_free"] > 95
    and quoted["answer"] != quoted["form"],
)

# %% [markdown]
# Published networks, in italics below, fail the structural cases too. The Transformer's figures are from the logs of [Wu, Manning and Potts (2023)](https://arxiv.org/abs/2303.13716),
# and the others from the analysis of [Akyürek and Andreas (2021)](https://arxiv.org/abs/2106.03993). Only three of our methods ran on both SCAN and COGS, which is too few for tau.

# %% tags=["remove-input"]
chapter.table(analysis.beside_published(on_cogs))

# %% [markdown]
# ## A side question: how long does each network train on GeoQuery?
#
# `overall-best` follows the SCAN paper's protocol. The others keep their settings for SCAN, but for the length of training. To choose that, we held out a quarter of the standard
# split's distinct training questions, and tried three lengths at one seed. We took the shortest that gets 95% of its training lines, and is within 3 points of the
# best on the held-out ones; or else the longest. The four splits divide the same questions, so the other three test some of those held-out lines.

# %% tags=["remove-input"]
chapter.table(analysis.lengths_tried(store))
chapter.check(
    "The bold lengths are those that the rule chooses.",
    {name: settings.choice(store, name) for name in settings.CHOSEN} == settings.CHOSEN,
)

# %% [markdown]
# ## What it means
#
# SCAN shows what a learner cannot do, but a high score there promises little elsewhere. A method can gain much from matching SCAN's one simple shape, and nothing from it in English.
# Shaw and colleagues also found that ranks change from one benchmark to another, as did [Sun, Williams and Hupkes (2023)](https://arxiv.org/abs/2310.17514).
# So test a new method on a second benchmark. In scanlib that is [one more name in `compare`](../book/manual/comparing.md).
#
# What does carry over is the failure: on both benchmarks, networks do badly with structures that are longer or newer than training's. But GeoQuery is small and has one subject, and a grammar wrote COGS.
#
# ## The claims, scored
#
# The [scorecard](../book/scorecard.md) explains the verdicts.

# %% tags=["remove-input"]
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp17_beyond_scan.ipynb results/local/exp17_beyond_scan.ipynb --log-output
# ```
#
# It took <!-- generated: time_exp17_beyond_scan -->65 s on a 2-core AMD EPYC<!-- end -->.
# Try `-p method lexicon -p updates 1000`, or `-p split geoquery_length`. With `-p rerun none` nothing is downloaded, and `-p rerun all` fetches COGS and SCAN's MCD splits too.
#
# ## Exercises
#
# 1. How would you score a learner on GeoQuery's standard split, so that remembering earns nothing?
#
#    <details><summary>Solution</summary>
#
#    Leave out the test questions that training has. `score.unseen_accuracy` does that, and `score.seen_in_training` counts them.
#    Remembering a query still helps with its other wordings. The template split rules that out too.
#
#    </details>
#
# 2. Two benchmarks rank four methods A, B, C, D and B, A, C, D. What is tau?
#
#    <details><summary>Solution</summary>
#
#    Four methods make six pairs. The benchmarks disagree on A and B, and agree on the other five. So tau is (5 − 1) / 6, or 0.67.
#    With so few methods, one swap moves it far.
#
#    </details>
