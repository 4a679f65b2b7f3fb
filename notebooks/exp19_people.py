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
# **People get about four of five queries right. The paper's networks and a Transformer get none. A network with a table of words gets as many as people,
# and the two learners of rules get them all.**

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
model = "top-jump"  # the name of a preset
trials = 100_000

# %% tags=["remove-cell"]
import pandas as pd

from scanbook.chapter import Chapter
from scanbook.studies.people import counts, pictures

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
answers, found = pictures.answers_in(chapter.store()), counts.stored()
queries = pd.DataFrame(found["queries"]).set_index("command")
people, means = 100 * queries.right / queries.answers, 100 * answers.groupby("learner").right.mean()
plain = ["overall-best", "top-jump", "transformer"]
chapter.check(
    "People and lexicon get about four of five, the other networks none, and the rules all.",
    75 < people.mean() < 85
    and abs(means["lexicon"] - people.mean()) < 5
    and means[plain].max() == 0
    and means[["nqg", "rules"]].min() == 100,
)

# %% tags=["remove-input"] mystnb={"image": {"alt": "A heat map of the share of right answers, with a row for each query, and a column for people and for each learner."}}
numbers = answers.assign(people=answers.command.map(people))
chapter.show("queries", pictures.by_query(people, answers), numbers)

# %% [markdown] tags=["caption"]
# *The percentage right on each query: of 20 to 25 people, and of five runs of each learner. [The leaderboard](exp14_leaderboard.ipynb)
# explains them. `transformer` and `lexicon` are its reduced versions, and in `nqg` a perceptron stands in for BERT.
# `rules` had solved this test before we made these runs.*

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
fitted = answers.groupby("learner").train.min()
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
# ## Being right, and being like people
#
# A model of people should also expect their errors. We can ask how likely each model finds the answers that people gave. The *log-likelihood*
# is the logarithm of that probability, so nearer to zero is better. Each model is allowed *lapses*: at each step of an answer, it gives some chance to any of
# the six colours on the screen, or to stopping. That chance is chosen to suit these same answers.

# %% tags=["remove-input"]
fit = {name: each["log-likelihood"] for name, each in found["models"].items()}
meanings = [
    "anything, at every step",
    "the right answer",
    "the right answer 80% of the time, and else a one-to-one answer or one with swapped parts",
]
chapter.table(
    pd.DataFrame({"Model": [*fit], "It expects": meanings, "Log-likelihood": [*fit.values()]})
)
chapter.say(
    "The grammar gets every query right, and yet it is far from the best model of people. **Being right and being like people are different tests.** "
    "A learner such as `rules` passes the first, and has no way to pass the second. But the biases were chosen after seeing these very errors, so their fit is no prediction.",
    holds=fit["uniform"] < fit["grammar"] < fit["grammar with biases"] - 100,
)

# %% [markdown]
# Lake and Baroni also train a network on a stream of such tasks, with those biases in its targets. They report 92.9% on miniSCAN, as the mean of ten runs.
# We have not run it. [Meta seq2seq](exp8_meta_seq2seq.ipynb) is its forerunner on SCAN.
#
# ## The published figures, scored
#
# These are our counts of the authors' own files, so they need no runs. The [scorecard](../book/scorecard.md) explains the verdicts.

# %% tags=["remove-input"]
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp19_people.ipynb results/local/exp19_people.ipynb --log-output
# ```
#
# It took <!-- generated: time_exp19_people -->29 s on a 2-core AMD EPYC<!-- end -->.
# Add `-p model overall-best` for the larger network. To count people's answers again, run `python -m scanbook.studies.people.counts`,
# which downloads 40 small files.
