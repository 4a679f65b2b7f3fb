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
# # Is it only more data?
#
# [Meta seq2seq](exp8_meta_seq2seq.ipynb) trains on *episodes*, small problems that each give the verbs new meanings. The published reviews of
# [Lake (2019)](https://arxiv.org/abs/1906.05381) had two doubts. The episodes may help only because they are extra training data. And they may help only
# with the kind of novelty that their designer built into them.
#
# **Our own experiments find that more pairs alone, with no episodes and no memory, solve most of add-jump.**

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
trials = 100_000
method = "Swapped words"  # or "GECA", "Plain"
split = "addprim_jump"  # or "template_around_right"; for the last two also "length", "long_thrice"
cell = None  # "srn", "gru" or "lstm"; None, here and below, keeps the model's own
layers = None
hidden = None  # units in a layer
attention = None  # True or False
dropout = None
learning_rate = 0.001

# %% tags=["remove-cell"]
import pandas as pd

from scanbook import plots, tables
from scanbook.chapter import SETTINGS, Chapter
from scanbook.studies.meta import analysis, experiments

chapter = Chapter(
    "exp9_augmentation",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    trials=trials,
    own=["method", "split", *SETTINGS],
)
METHODS, SPLITS = experiments.METHODS, experiments.SPLITS
JUMP, AROUND, LENGTH, THRICE = SPLITS
PLAIN, SWAPS, GECA, NO_EPISODES, ALL_OF_SCAN, OWN_SET = METHODS
chapter.check_choice("method", method, [PLAIN, SWAPS, GECA])
chapter.check_choice("split", split, METHODS[method])
store = chapter.store()
results = {(x, y): store.results(each) for x in METHODS for y, each in METHODS[x].items()}
runs = analysis.by_method(results).join(
    tables.origins(x for each in results.values() for x in each)
)
means = runs.groupby(["method", "split"]).test.mean()
UNSEEN = analysis.PARTS["unseen"]

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy of the plain network, of swapped words and of GECA, on add-jump, around right and length."}}
plain = runs[runs.method.isin([PLAIN, SWAPS, GECA])]


def panels(names):
    return [
        plots.Panel(
            plain[plain.split == name].replace({"method": {SWAPS: "Swaps"}}),
            "method",
            title=SPLITS[name],
            paper={GECA: experiments.GECA_LOGS[name]} if name in experiments.GECA_LOGS else {},
            source="its author's logs",
        )
        for name in names
    ]


chapter.show("added_pairs", plots.against_paper(*panels([JUMP, AROUND, LENGTH])), plain)

# %% [markdown] tags=["caption"]
# *The paper's top-jump, plain and with new pairs that swapping words or GECA makes. Dots are runs that we trained beforehand; bars are their mean ± standard error (SEM).*

# %% [markdown]
# ## Do it once
#
# *Data augmentation* makes new training lines out of old ones. We do that for add-jump, and train
# an ordinary network on the result. With the parameters folded above, these cells work as a script.

# %% [markdown]
# A *lexicon* lists some words, each with its action. `swapped` copies every training line with those
# words exchanged on both sides, so that "run twice" yields "jump twice". The other method, GECA, is
# explained further down.

# %% tags=["once"]
import scanlib
from scanbook.studies.meta.augmentation import swapped, with_geca
from scanlib.grammar import DIRECTIONS, VERBS

data = base = scanlib.load_split(split)
if method == "Swapped words":
    lexicon = VERBS if split == "addprim_jump" else DIRECTIONS
    data = scanlib.Split(f"{split}+swaps", swapped(lexicon, base.train), base.test)
elif method == "GECA":
    data = scanlib.Split(f"{split}+geca", with_geca(base.train, seed), base.test)
new = sorted(set(data.train) - set(base.train), key=lambda line: (len(line.command), line))
print(data)
print(f"{len(new):,} different lines are new.", *new[:3], sep="\n")

# %% [markdown]
# The network is the SCAN paper's `top-jump`: an LSTM with one layer of 100 units, attention and
# dropout 0.1. It trains on 100,000 examples, one at a time.

# %% tags=["once"]
architecture = scanlib.PRESETS["top-jump"].changed(
    cell=cell, layers=layers, hidden=hidden, attention=attention, dropout=dropout
)
protocol = scanlib.Protocol(trials=trials, learning_rate=learning_rate)
print(repr(architecture))

# %% tags=["nbval-ignore-output", "remove-cell"]
data, _, protocol = chapter.plan(
    data, architecture, protocol
)  # unchanged, unless a test shortens them

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    record = scanlib.train(
        data, architecture, seed=seed, protocol=protocol, out=output_dir, force=True
    )

# %% tags=["once", "nbval-ignore-output", "remove-input"] mystnb={"image": {"alt": "The training loss, and the accuracy on training and on test lines, as one network trains."}}
if rerun == "one":
    chapter.report(record)
    chapter.show_curve(record)

# %% [markdown] tags=["caption"]
# *This run's learning curve, with accuracy on fixed samples of the commands.*

# %% [markdown]
# We ask it to carry out the four shortest test commands, and then score it on them all. Bear in mind
# that the added lines may include test commands.

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    network = scanlib.Network.load(record.weights)
    for command in sorted((line.command for line in data.test), key=len)[:4]:
        answer = network.predict(command)
        verdict = "right" if answer == scanlib.interpret(command) else "wrong"
        print(f"{command} → {answer} ({verdict})")

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    answers = network.predict_all([line.command for line in data.test])
    score = scanlib.score(answers, data)
    print(f"Right: {score.correct:,} of {score.total:,}. Errors: {score.errors}")

# %% [markdown]
# ## Do the episodes contain the test?
#
# Every meta seq2seq network here is the **compact** one, not the paper's size.
# An episode takes *frames*, such as "_ twice", from SCAN's pairs, and fills them with words that have new
# meanings. Most generators take those pairs from all of SCAN, including the test set. If an episode happens
# to give the words of a test command their true meanings, the network trains on that very test pair. The
# *leak* is the share of test pairs to which this happens. It is counted by drawing each run's episodes
# again. The generators are
# [the last chapter's](exp8_meta_seq2seq.ipynb), with two of ours: *own training set* is
# the augmentation generator, which adds invented verbs, with frames from add-jump's training set alone, and *thrice* is explained below.
# Every figure in the tables is a percentage, as the mean ± SEM.

# %% tags=["remove-input"]
with_episodes = [*experiments.LEAKS, *METHODS[ALL_OF_SCAN].values(), *METHODS[OWN_SET].values()]
leaks = analysis.accuracies(store.results(run for each in with_episodes for run in each))
chapter.table(tables.summary(leaks, ["generator"], ["leak", "test", UNSEEN]))

leak = leaks.groupby("generator").leak.mean()
chapter.say(
    f"Permutation trains on {leak['permutation']:.0f}% of its test pairs. Like *mutual exclusivity*, "
    "it forbids only whole tables of meanings. An episode may still give one verb its true action while the others trade theirs. The *augmentation* generator never gives "
    '"jump" its true action, and has no leak. *24 verbs*, the form of it that the reviewers saw, sometimes does.',
    holds=leak["permutation"] > 50 and leak["augmentation"] == 0,
)
unseen = leaks.groupby("generator")[UNSEEN].mean()
chapter.say(
    f"But the leak does not explain the score: on the other pairs, permutation gets {unseen['permutation']:.1f}%.",
    holds=unseen["permutation"] > 95,
)
chapter.say(
    f"With frames from the add-jump training set alone, the augmentation generator gets {means[OWN_SET, JUMP]:.1f}%, against "
    f"{means[ALL_OF_SCAN, JUMP]:.1f}% from all of SCAN. That keeps to the split, but test *commands* still "
    'occur with other meanings: the frame of "walk twice" can be filled with "jump".',
    holds=abs(means[OWN_SET, JUMP] - means[ALL_OF_SCAN, JUMP]) < 5,
)

# %% [markdown]
# ## The same knowledge, with no memory
#
# The episodes are told that four verbs form a class, and what each one does. We can hand that to the
# SCAN paper's own `top-jump`, by swapping the verbs as we did above.
# For "around right" we swap the two directions.
#
# GECA ([Andreas, 2020](https://arxiv.org/abs/1904.09545)) is told no such thing. If two words ever appear
# in the same surroundings, it assumes that either can replace the other anywhere. "walk" and "jump" each
# occur as a whole command. So from "walk twice" it makes "jump twice", and changes WALK to JUMP in the
# answer. New pairs make up three trials in ten, and we
# keep up to 1,000. GECA's author had the same limit, but his search found only about 400 pairs. He used a
# larger network than `top-jump`.

# %% [markdown]
# Many of the pairs that these methods add are in the test set. GECA works some of them out from the
# training set, and swapping makes most of them from the meanings that it was told. So we also score the
# test pairs that were not added. On add-jump, swapping verbs adds every test pair, so its test score is
# really a training score.

# %% tags=["remove-input"]
added = plain[(plain.method != PLAIN) & plain.split.isin([JUMP, AROUND])]
added = added.rename(columns={"leak": "test pairs added"}).replace({"split": SPLITS})
chapter.table(
    tables.summary(added, ["method", "split"], ["test pairs added", "train", "test", UNSEEN])
)

chapter.say(
    f"Swapping verbs takes `top-jump` from {means[PLAIN, JUMP]:.1f}% to {means[SWAPS, JUMP]:.1f}% on "
    f"add-jump, with no memory. GECA reaches {means[GECA, JUMP]:.1f}%, with no lexicon either.",
    holds=min(means[SWAPS, JUMP], means[GECA, JUMP]) > 50 > means[PLAIN, JUMP],
)
logged, retuned = experiments.GECA_LOGS[JUMP][0], experiments.GECA_RETUNED
chapter.say(
    f"> **Often misquoted.** GECA's {logged}% on add-jump is not its limit. "
    "Those networks had not fitted their training sets. With other settings, the analysis notebook of "
    f"[Akyürek and Andreas (2021)](https://arxiv.org/abs/2106.03993) has {retuned}%.",
    holds=retuned > logged,
)
not_added = added[(added.method == GECA) & (added.split == SPLITS[JUMP])][UNSEEN].mean()
chapter.say(
    f"Ours too is above that {logged}%. It has another network and more new pairs, and we have not tested which of the two matters. "
    "The test commands among the new pairs do not explain it: the table's score without them is nearly the same.",
    holds=means[GECA, JUMP] > logged and abs(means[GECA, JUMP] - not_added) < 1,
)

# %% [markdown]
# On the length split GECA finds no new pair, since swapping one word for another never changes a length.
# Its runs there are the plain ones.
#
# ## Something that the episodes did not anticipate
#
# A reviewer proposed a test that has nothing to do with the meanings of verbs: show "thrice" only in short
# commands, and test it in long ones. Ours have up to five words in training, and more in the test. The
# episodes vary the verbs as before, in frames from this split's training set. GECA again finds no new pair,
# so again its runs are the plain ones.

# %%
thrice = scanlib.load_split("long_thrice")
print(thrice, thrice.test[0].command, sep="\n")

# %% tags=["remove-input"]
usual = analysis.accuracies(results[OWN_SET, THRICE])[analysis.PARTS["usual_support"]].mean()
chapter.say(
    f"With episodes the network gets {means[OWN_SET, THRICE]:.1f}% from a support of bare verbs, and "
    f"{usual:.1f}% from one like those of training. With no episodes it gets {means[NO_EPISODES, THRICE]:.1f}%, and the plain "
    f"`top-jump` gets {means[PLAIN, THRICE]:.1f}%. So the episodes do not help here.",
    holds=max(usual, means[OWN_SET, THRICE]) < means[NO_EPISODES, THRICE] + 10,
)
longest = max(len(line.actions.split()) for line in thrice.train)
longer = sum(len(line.actions.split()) > longest for line in thrice.test) / len(thrice.test)
chapter.say(
    f"Longer answers cannot explain much of this failure: {longer:.0%} of the test answers are longer than any in training.",
    holds=longer < 0.1,
)

# %% [markdown]
# ## Every method, and what it is given
#
# Test accuracy in percent, as the mean ± SEM of three or five runs. A dash was not run. [The leaderboard](exp14_leaderboard.ipynb) has further seeds of
# the plain network, so its means for that differ a little.

# %% tags=["remove-input"]
chapter.table(
    pd.DataFrame(
        {"Method": name, "It is given": experiments.GIVEN[name]}
        | {
            title: tables.plus_minus(list(rows.test[rows.split == x]))
            for x, title in SPLITS.items()
        }
        for name, rows in runs.groupby("method", sort=False)
    )
)

# %% [markdown]
# ## What it means

# %% tags=["remove-input"]
chapter.say(
    "Both doubts are largely borne out. On add-jump, the lexicon alone takes a plain network to within a few points "
    'of meta seq2seq, and GECA does about as well without it. On "around right" meta seq2seq is ahead, but '
    'its episodes there use every frame of SCAN. No method solves long "thrice", which none was told about. Nor '
    "does any solve length, although meta seq2seq's episodes for that split practise going from short answers to longer ones.",
    holds=abs(means[SWAPS, JUMP] - means[OWN_SET, JUMP]) < 4
    and abs(means[GECA, JUMP] - means[SWAPS, JUMP]) < 4
    and means[ALL_OF_SCAN, AROUND] > max(means[SWAPS, AROUND], means[GECA, AROUND])
    and means.loc[:, [LENGTH, THRICE]].max() < 60,
)

# %% [markdown]
# Each remedy is either told which words are alike or, like GECA, given a rule for finding that out, so a
# score means little without the
# table's second column.
#
# Some of the reviewers' questions cannot be settled by runs:
#
# **Is filling a memory learning?** No weight changes at test time, and a new meaning is gone when
# its support is. But the network does act on something that it was told once, which swapped pairs
# achieve only by training again.
#
# **Where would a support come from?** Here the experimenter hands over just the pairs that are
# needed. A learner at large would have to choose what to store, and find it again.
#
# **Is this program synthesis from examples?** Both take a few solved pairs and answer new ones. But
# these episodes vary only a table of words. The program around that table is the same every time.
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
# papermill notebooks/exp9_augmentation.ipynb results/local/exp9_augmentation.ipynb --log-output
# ```
#
# This draws its one run among the published ones. It took <!-- generated: time_exp9_augmentation -->90 s on a 2-core AMD EPYC<!-- end -->. Try `-p method GECA`.

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    yours = chapter.row(record)
    name, _, added_by = yours.split[0].partition("+")
    label = {"": PLAIN, "swaps": "Swaps", "geca": GECA}.get(added_by, added_by)
    yours = yours.assign(split=name, method=label)
    drawn = panels(x for x in SPLITS if x != THRICE or x == name)
    chapter.show("fresh", plots.against_paper(*plots.with_your_run(drawn, yours)), yours)

# %% [markdown]
# ## Exercises
#
# 1. Swapping "left" and "right" cannot produce every "around right" test command. Which does it miss?
#
#    <details><summary>Solution</summary>
#
#    Those with both "around left" and "around right". Their mirror images have "around right" too, so
#    training has none of them.
#
#    ```python
#    import scanlib
#
#    test = scanlib.load_split("template_around_right").test
#    missed = sum("around left" in line.command for line in test)
#    print(f"{missed:,} of {len(test):,} test commands")
#    ```
#
#    ```text
#    720 of 4,476 test commands
#    ```
#
#    </details>
#
# 2. "She sang" and "she slept" have the same surroundings. What does GECA make of "she sang a song"?
#
#    <details><summary>Solution</summary>
#
#    "She slept a song". Its rule is exact on SCAN, where all verbs behave alike, and only good enough
#    in English.
#
#    </details>
