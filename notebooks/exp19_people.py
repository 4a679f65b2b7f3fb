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
# # People
#
# The SCAN paper takes it for granted that a person who knows "dax" can "dax twice". How good are people really?
# [Lake and Baroni (2023)](https://doi.org/10.1038/s41586-023-06668-3) taught people a tiny language, *miniSCAN*, from 14 examples.
# [Take that test yourself](../book/take_the_test.md) before you read on.
#
# **People get about four of five queries right. The paper's networks and a Transformer get none. A network with a table of words does as well as people,
# and so does one that has practised on other such languages. The two learners of rules get them all.**

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
model = "top-jump"  # the name of a preset
trials = 100_000

# %% tags=["remove-cell"]
import pandas as pd

from scanbook import plots, tables
from scanbook.chapter import Chapter
from scanbook.studies.people import counts, experiments, pictures

chapter = Chapter(
    "exp19_people",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    trials=trials,
    own=["model"],
)
chapter.check_model(model)
store, found = chapter.store(), counts.stored()
(_, mlc), (_, likeness) = store.results([experiments.MLC, experiments.LIKENESS])
answers = pd.concat([pictures.answers_in(store), pictures.answers_of_mlc(mlc)])
queries = pd.DataFrame(found["queries"]).set_index("command")
people, means = 100 * queries.right / queries.answers, 100 * answers.groupby("learner").right.mean()
plain = ["overall-best", "top-jump", "transformer"]
chapter.check(
    "People, lexicon and MLC get about four of five, the other networks none, and the rules all.",
    75 < people.mean() < 85
    and (means[["lexicon", "compact MLC"]] - people.mean()).abs().max() < 5
    and means[plain].max() == 0
    and means[["nqg", "rules"]].min() == 100,
)

# %% tags=["remove-input"] mystnb={"image": {"alt": "A heat map of the share of right answers, with a row for each query, and a column for people and for each learner."}}
numbers = answers.groupby(["learner", "command", "id", "commit"], sort=False).right.mean()
numbers = numbers.reset_index().assign(people=lambda x: x.command.map(people) / 100)
chapter.show("queries", pictures.by_query(people, answers), numbers)

# %% [markdown] tags=["caption"]
# *The percentage right on each query: of 20 to 25 people, of five runs of each of [the leaderboard's learners](exp14_leaderboard.ipynb), and of one [compact MLC](#learning-to-learn-such-languages).
# `transformer` and `lexicon` are reduced, a perceptron stands in for BERT in `nqg`, and `rules` had solved this test before these runs.*

# %% [markdown]
# ## The language
#
# Four words each mean a coloured circle: "dax" red, "lug" blue, "wif" green and "zup" yellow. Three more combine them.
#
# | Phrase | Its circles | Example |
# | --- | --- | --- |
# | u fep | u u u | dax fep → RED RED RED |
# | u blicket v | u v u | wif blicket dax → GREEN RED GREEN |
# | x kiki y | y x | dax kiki lug → BLUE RED |
#
# Here u and v are single words, and x and y any phrases. The 14 *study items* show "zup" only alone, as add-jump shows "jump". Each of the ten
# test commands, or *queries*, has it in a phrase.
#
# ## Do it once
#
# We train one of [the paper's networks](../book/models.md) on the study items, by the paper's protocol. With the parameters folded above, these cells work as a script.

# %% tags=["once"]
import scanlib

data, protocol = scanlib.load_split("miniscan"), scanlib.Protocol(trials)
print(data)

# %% tags=["nbval-ignore-output", "remove-cell"]
data, model, protocol = chapter.plan(
    data, model, protocol
)  # unchanged, unless a test shortens them

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    record = scanlib.train(data, model, seed=seed, protocol=protocol, out=output_dir, force=True)
    score = scanlib.score(record, data)
    print(f"Right: {score.correct} of {score.total}.")
    for item in score.items.itertuples():
        print(item.command, "→", item.prediction)

# %% tags=["remove-input"]
fitted = answers.groupby("learner").train.min().dropna()
longest = answers[(answers.learner == "lexicon") & answers.command.isin(people.index[-2:])]
chapter.say(
    "The networks do not fail for want of training: in every published run, each gets all 14 study items right. "
    "But of those only `lexicon`, which can copy a word's colour from a table, ever gets a query right. "
    "Unlike people, it always fails the two queries that are longer than any study item.",
    holds=fitted.min() == 100
    and means[plain].max() == 0 < means["lexicon"]
    and not longest.right.any(),
)

# %% [markdown]
# ## What people did
#
# We count from the authors' files of answers. Those have no licence, so the book keeps only the counts.

# %% tags=["remove-input"]
by_word, in_order = (counts.errors(found, kind) for kind in ("one-to-one", "iconic"))
chapter.say(
    f"People gave {queries.answers.sum()} answers, of which {queries.right.sum()} were right. The mean of the ten queries is {people.mean():.1f}%. "
    f'Their errors have a pattern. Of all {by_word[1]}, {by_word[0]} are *one-to-one*: they give a circle for each word, as if "fep" named a colour. '
    f'Of the {in_order[1]} on queries with "kiki", {in_order[0]} are *iconic*: they keep its two sides in the order in which they were said.',
    holds=min(by_word[0] / by_word[1], in_order[0] / in_order[1]) > 0.2,
)
one, order, apart = found["guesses"].values()
chapter.say(
    f"People bring these habits with them. Another {found['guessers']} were asked to guess the circles for seven phrases, with no examples at all. "
    f"Of those, {one} always gave one circle for each word. {order} gave each word its own circles, and joined them in the words' order, which is called *iconic concatenation*. "
    f"And {apart} gave every phrase a different answer, which is called *mutual exclusivity*.",
    holds=min(one, order, apart) > found["guessers"] / 2,
)

# %% [markdown]
# **These figures leave people out.** Thirty adults in the United States took the test online. Five missed the checks of attention, and were dropped. Of the
# others' answers, 13% were dropped since the person had failed that stage's practice. So the score is that of attentive people who had mastered the study
# items, and who were taught one word at a time, with corrections. It is one grammar and ten queries, and **it is no score on SCAN**.
#
# ## Learning to learn such languages
#
# People come to the test with a lifetime of language. Lake and Baroni give a Transformer some experience too, by *meta-learning for compositionality* (MLC).
# It trains on a stream of *episodes*. Each has a new grammar, drawn at random, with its own 14 study items and some queries. The network reads the
# study items, and must answer the queries. Four in five of its targets are the right answers. The rest are one-to-one, or may have a function's parts swapped, as people's errors do. At the test no weight changes: it only reads miniSCAN's study items.
#
# **Ours is compact, and no replication.** Theirs sees five million episodes, which would take over 400 hours on one core. Ours has one stack of layers, and reads the study items once for all
# queries. Each token is also given its neighbours and its item's command, and it trains with a newer optimizer than Adam, called Muon. We chose its settings on *validation* episodes, whose grammars it never trains on,
# and tested it on miniSCAN once. A smaller pilot of this design had been scored there. We leave out of training every grammar that would give miniSCAN's answers under some naming of its words.

# %% tags=["remove-input"] mystnb={"image": {"alt": "The compact MLC's training loss falls, and its accuracy on validation episodes rises."}}
curve = pd.DataFrame(mlc.curve)
curve["trial"] *= mlc.specification["batch_size"]
chapter.show("mlc", plots.one_curve(curve, "Episodes"), curve.assign(**tables.origin(mlc)))

# %% [markdown] tags=["caption"]
# *The one run of our compact MLC. Accuracy is on the queries of 200 validation episodes.*

# %% tags=["remove-input"]
sampled = pictures.answers_of_mlc(mlc, "sampled")
wrong, own = sampled[~sampled.right], answers[answers.learner == "compact MLC"]
hardest = (each := own.groupby("command").right.mean()).idxmin()
chapter.say(
    f"After {curve.trial.max():,} episodes, its {mlc.metrics['weights'] / 1e6:.1f} million weights get {mlc.metrics['validation_accuracy']:.1%} of the validation queries. "
    f"**On miniSCAN it gets {means['compact MLC']:.1f}%,** as the mean over 100 *namings*, or draws of the words and colours. People get {people.mean():.1f}%, and the published MLC "
    f"{experiments.PUBLISHED_MLC}%, as the mean of ten runs whose standard deviation is 8.2. "
    f'Unlike people, ours fails "{hardest}" under every naming.',
    holds=means["compact MLC"] > people.mean() and each.min() == 0,
)
chapter.say(
    f"Those are its likeliest answers. If each circle is drawn from its probabilities instead, it gets {sampled.right.mean():.1%}. "
    f"Then {wrong.one_to_one.mean():.0%} of its errors are one-to-one, against {by_word[0] / by_word[1]:.0%} of people's.",
    holds=sampled.right.mean() < own.right.mean(),
)

# %% [markdown]
# You can ask it yourself: `weights` is the path of its published weights. Here miniSCAN gets other words and colours, drawn from `seed`.

# %% tags=["remove-cell"]
weights = mlc.weights

# %%
from random import Random

from scanbook.studies.mlc import episodes, network

random = Random(seed)
episode = episodes.miniscan_under(episodes.naming(random), random)
(given,) = network.MLC.load(weights).answer([episode])
for (words, target), circles in zip(episode.queries, given, strict=True):
    print("right:" if circles == target else "wrong:", *words, "→", *circles)

# %% [markdown]
# ## Being right, and being like people
#
# A model of people should also expect their errors. We can ask how likely each model finds the answers that people gave. The *log-likelihood*
# is the logarithm of that probability, so nearer to zero is better. Each model is allowed *lapses*: at each step of an answer, it gives some chance to any of
# the six colours on the screen, or to stopping. That chance is chosen to suit these same answers.

# %% tags=["remove-input"]
fit = {name: each["log-likelihood"] for name, each in found["models"].items()}
fit["compact MLC"] = likeness.metrics["log-likelihood"]
meanings = [
    "anything, at every step",
    "the right answer",
    "the right answer 80% of the time, and else a one-to-one answer or one with swapped parts",
    "what it infers from the study items, over 100 namings",
]
chapter.table(
    pd.DataFrame({"Model": [*fit], "It expects": meanings, "Log-likelihood": [*fit.values()]})
)
chapter.say(
    "The grammar gets every query right, and yet it is far from the best model of people. **Being right and being like people are different tests.** "
    "A learner such as `rules` passes the first, and has no way to pass the second. Our MLC is right less often, but fits people better. "
    "It still fits them less well than the grammar with biases.",
    holds=fit["uniform"] < fit["grammar"] < fit["compact MLC"] - 100
    and fit["compact MLC"] < fit["grammar with biases"],
)

# %% [markdown]
# ## What MLC does not show
#
# - **Its likeness to people was built in, and is no prediction.** The share of clean targets was chosen to match people's score, and the two kinds of biased target are the errors that people made on these very queries.
#   A grammar with the same biases fits people as well as the published MLC, although it is handed the rules.
# - **The published headline is a best run.** The authors' 100%, and their 82.4% when answers are sampled, are from one run of ten. Even that run makes one-to-one errors over twice as often as people.
# - **The test is like the training.** miniSCAN's longest queries are no longer than an episode's. Where a test's answers are longer than any in training, on SCAN's length split, the published MLC scores 0.
#   And the authors' filter is narrower than ours: by our estimate, about 20 of their 100,000 training grammars give all of miniSCAN's answers.
# - **On SCAN it is told which words are alike,** as its forerunner [meta seq2seq](exp8_meta_seq2seq.ipynb) is.
# - **Its biases are narrow.** They do not carry over to the authors' further probes of people. [Woydt and colleagues (2025)](https://arxiv.org/abs/2506.01820) report tasks of the same kind on which it errs consistently.
#
# ## The published figures, scored
#
# Those for people are our counts of the authors' own files. The [scorecard](../book/scorecard.md) explains the verdicts.

# %% tags=["remove-input"]
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp19_people.ipynb results/local/exp19_people.ipynb --log-output
# ```
#
# It took <!-- generated: time_exp19_people -->33 s on a 2-core AMD EPYC<!-- end -->.
# Add `-p model overall-best` for the larger network. To count people's answers again, run `python -m scanbook.studies.people.counts`,
# which downloads 40 small files. So does `-p rerun all`, which also trains MLC again.
