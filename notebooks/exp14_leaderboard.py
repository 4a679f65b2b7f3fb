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
# # The leaderboard
#
# The SCAN paper ends by asking whether other architectures would do better. Many papers have answered, each on its own choice of splits. Here their methods stand on the same ones.
# Several networks can use a known word in a new place. **But none solves the paper's test of longer answers,** and none gets far on
# the three splits called MCD. The two learners that find rules are far ahead.

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
method = "nqg"  # a name in scanlib.METHODS
split = "addprim_jump"  # a name that scanlib.load_split knows

# %% tags=["remove-cell"]
from scanbook import tables
from scanbook.chapter import Chapter
from scanbook.studies.beyond import analysis as english
from scanbook.studies.leaderboard import analysis, experiments, pictures

chapter = Chapter(
    "exp14_leaderboard",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    own=["method", "split"],
)
chapter.check_choice("method", method, experiments.METHODS)
store = chapter.store()
runs = analysis.runs_in(store)
cells = runs.groupby(["method", "split"])
means = cells.test.mean()
on_jump = runs[runs.split == "addprim_jump"].groupby("method").test
jump, worst, best = on_jump.mean(), on_jump.min(), on_jump.max()


def show_seeds(name, *methods, splits=experiments.SPLITS):
    chosen = runs[runs.method.isin(methods) & runs.split.isin([*splits])]
    chapter.show(name, pictures.seeds(chosen, splits), chosen)


# %% tags=["remove-input"] mystnb={"image": {"alt": "A heat map of mean test accuracy, with a row for each method and a column for each split."}}
board = pictures.runs_on_the_map(store)
chapter.show("map", pictures.heat_map(board), board)

# %% [markdown] tags=["caption"]
# *Test accuracy in percent, as the mean of at least three runs unless it says otherwise. Runs can be tens of points apart, so the sections below show every one.*

# %% tags=["remove-input"]
import pandas as pd

marks = [(f"`{name}`", x.given, x.reduced, x.tuned) for name, x in experiments.ROWS.items()]
columns = ["Method", "Given, beyond the pairs", "\\* Reduced", "‡ Test scores"]
chapter.say(
    tables.markdown(pd.DataFrame(marks, columns=columns)),
    holds={*runs.method} == {*experiments.CONTENDERS},
    folded="What each method is given, and why it is marked",
)

# %% [markdown]
# ## The splits
#
# Each split trains on some of [SCAN's commands](../book/language.md), and tests on the others.
#
# | Split | Its name in scanlib | What the test has, and training lacks |
# | --- | --- | --- |
# | add-jump | `addprim_jump` | "jump" with any other word |
# | around right | `template_around_right` | a verb followed by "around right" |
# | length | `length` | answers of more than 22 actions |
# | cutoff 26 | `length_cutoff26` | answers of more than 26 actions |
# | MCD1 to MCD3 | `mcd1`, `mcd2`, `mcd3` | many combinations of familiar words |
#
# Around right is one of four *templates* of [Loula, Baroni and Lake (2018)](https://arxiv.org/abs/1807.07545).
# Training has "around left" and "opposite right", so the learner knows both words, and has only to put them
# together. The other three hold out a verb with "opposite right", a verb with "right", and "jump around right".
#
# MCD stands for *maximum compound divergence* ([Keysers and colleagues, 2020](https://arxiv.org/abs/1912.09713)).
# A search divided the commands so that both parts use the same words equally often, but combine them as
# differently as possible. The three splits are three results of that search. Training in MCD1 and MCD2, for example, never has
# "twice" after "around left" or "around right", and training in MCD3 never has "thrice" there.
#
# > **Often misquoted.**
# > "100% on SCAN's length split" often means a cutoff of 26, which is an easier test than the paper's. The
# > count below shows why. At the paper's cutoff of 22, most test commands have a *clause*, one side of an "and" or "after", that training never
# > shows, such as "walk around left thrice". At 26, none does.

# %%
import scanlib

for name in "length", "length_cutoff26":
    parts = scanlib.load_split(name)
    seen = {clause for line in parts.train for clause in scanlib.parse(line.command).clauses}
    new = [line for line in parts.test if {*scanlib.parse(line.command).clauses} - seen]
    print(f"{name}: {len(new):,} of {len(parts.test):,} test commands have a new clause")

# %% [markdown]
# ## Do it once
#
# A *method* is a learner with `fit` and `predict`. `scanlib.METHODS` has eight of the map's rows by name, among them the pretrained [`t5`](exp18_pretrained.ipynb). The others are
# [the paper's networks](../book/models.md), [`geca`](exp9_augmentation.ipynb) and [`meta-seq2seq`](exp8_meta_seq2seq.ipynb). The notebook's
# parameters `method` and `split` choose one of each, which by default are `nqg` and add-jump.

# %% tags=["once"]
import scanlib

data, learner = scanlib.load_split(split), scanlib.METHODS[method]
print(data, learner, sep="\n")

# %% tags=["nbval-ignore-output", "remove-cell"]
data, learner, _ = chapter.plan(data, learner)  # unchanged, unless a test shortens them

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    record = scanlib.train(data, learner, seed=seed, out=output_dir, force=True)
    score = scanlib.score(record, data)
    print(f"Right: {score.correct:,} of {score.total:,}.")

# %% [markdown]
# To put a row of your own on the board, give `compare` your [learner](../book/manual/own_models.md) and the
# splits that you care for. Its rows join those of `leaderboard`. Here it finds the run that we have just made.

# %% tags=["once", "nbval-ignore-output"]
import pandas as pd

if rerun == "one":
    table = scanlib.compare({"my method": learner}, [data], seeds=[seed], out=output_dir)
    mine = table[table.source == "yours"].rename(columns={"model": "method"})
    rows = pd.concat([mine, scanlib.leaderboard()])
    print(rows[rows.split == split][["method", "runs", "mean"]].round(1).to_string(index=False))

# %% [markdown]
# ## The paper's networks
#
# These are [recurrent](../book/models.md): they read one word at a time, and carry what they know in a state.
# They are the baseline for the rest.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Every run of overall-best and top-jump on each split, beside the published figures."}}
show_seeds("recurrent", "overall-best", "top-jump")

# %% [markdown] tags=["caption"]
# *Every run of the paper's two networks. Dots are runs, and bars are their mean ± SEM.*

# %% tags=["remove-input"]
mcd = ["mcd1", "mcd2", "mcd3"]
networks = means.drop(["nqg", "rules"], level="method").unstack()
chapter.say(
    f"`top-jump` gets {means['top-jump', 'length_cutoff26']:.0f}% at cutoff 26, against {means['top-jump', 'length']:.0f}% on the paper's length split, although it is the same network. "
    f"On each MCD split it averages at most {networks.loc['top-jump', mcd].max():.0f}%, and no network below averages more than {networks[mcd].max(axis=None):.0f}%.",
    holds=means["top-jump", "length_cutoff26"] > means["top-jump", "length"] + 20
    and networks[mcd].max(axis=None) < 30,
)

# %% [markdown]
# Does it matter how much a template holds out? "Jump around right" holds out that one phrase, so training still has
# "walk around right". The other three hold out their words after every verb.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Every run of overall-best on each of the four templates."}}
show_seeds("templates", "overall-best", splits=experiments.TEMPLATES)

# %% [markdown] tags=["caption"]
# *Every run of `overall-best` on the four templates.*

# %% tags=["remove-input"]
held_out = means["overall-best"].rename(experiments.TEMPLATES)
chapter.say(
    f'The network gets {held_out["jump around right"]:.0f}% when it has seen "around right" with the other verbs. '
    f'When training never has that phrase, it gets {held_out["around right"]:.0f}%. It gets {held_out["right"]:.0f}% on "right" and '
    f'{held_out["opposite right"]:.0f}% on "opposite right". So it can carry a phrase from one verb to another, but cannot reliably build a phrase from its words.',
    holds=held_out["jump around right"] > 90
    and held_out[["right", "opposite right", "around right"]].max() < 70,
)

# %% [markdown]
# ## Convolutions
#
# `cnn` ([Dessì and Baroni, 2019](https://arxiv.org/abs/1905.08527)) is given nothing more about SCAN. It is only wired
# otherwise. Each of its six layers looks at five neighbouring words, in the same way wherever they stand.
#
# ![Two units of one layer each read five neighbouring words of a command, with the same weights.](../book/figures/convolution.svg)
#
# Its authors chose another configuration for each split, by test score. Ours is exactly their configuration for add-jump.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Every run of cnn on each split, beside the published figures."}}
show_seeds("cnn", "cnn")

# %% [markdown] tags=["caption"]
# *Every run of the convolutional network.*

# %% tags=["remove-input"]
chapter.say(
    f"Ours averages {jump['cnn']:.0f}% on add-jump, where `top-jump` averages {jump['top-jump']:.1f}%. So the wiring alone buys much. "
    f"Its runs range from {worst['cnn']:.0f}% to {best['cnn']:.0f}%, and the published mean is {experiments.published('cnn', 'addprim_jump').mean}%.",
    holds=worst["cnn"] > jump["top-jump"] + 20,
)

# %% [markdown]
# ## Distances in place of positions
#
# In a Transformer, every word attends to every other, so it must be told where each one stands. `transformer` is told each
# position as a number. A long answer then has positions that training never showed. `relative-transformer` is told only
# how far apart two words or actions are, and nearby ones look the same at any length.
#
# ![Five actions late in a long answer. Their absolute places run from 24 to 28, of which the last two are new. Their distances from the latest run from minus 4 to 0, as in any short answer.](../book/figures/positions.svg)
#
# Both are from [Csordás, Irie and Schmidhuber (2021)](https://arxiv.org/abs/2108.12284), and apply one layer three times.
# Ours are set for a **shorter run**, of 3,000 batches of 64 lines, where the authors had 50,000 of 256.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Every run of the two Transformers on each split."}}
show_seeds("transformers", "transformer", "relative-transformer")

# %% [markdown] tags=["caption"]
# *Every run of the two Transformers, on our shorter budget.*

# %% tags=["remove-input"]
long = networks["length_cutoff26"]
chapter.say(
    f"At cutoff 26, `relative-transformer` averages {long['relative-transformer']:.0f}%, and `transformer` {long['transformer']:.0f}%. "
    "So **with the same training, distances do help with longer answers.** "
    f"But at the SCAN paper's cutoff, `relative-transformer` averages only {means['relative-transformer', 'length']:.0f}%: "
    "distances cannot supply a clause that training never showed.",
    holds=long["relative-transformer"] > long["transformer"] + 30
    and means["relative-transformer", "length"] < 30,
)
new_place = networks.loc["relative-transformer", ["addprim_jump", "template_around_right"]]
chapter.say(
    f"Nor do they help with a word in a new place: on add-jump and around right, `relative-transformer` averages at most {new_place.max():.0f}%.",
    holds=new_place.max() < 20,
)
fit = cells.train.mean()["transformer", "length_cutoff26"]
chapter.say(
    f"On our shorter budget `transformer` has not finished learning: at cutoff 26 it gets only {fit:.0f}% of its training lines right. "
    "So this cell, like the others with a dagger, does not show how it would generalize after longer training.",
    holds=fit < analysis.FITTED,
)

# %% [markdown]
# ## Where to look, and what to emit
#
# `syntactic-attention` ([Russin and colleagues, 2019](https://arxiv.org/abs/1904.09708)) has two streams. One sees the
# words around each word, and decides where to look. The other sees only the word that is looked at, and decides what to
# emit. So if it has learned that "jump" means JUMP, it can use that anywhere.
#
# ![The command feeds two streams, one for where to look and one for what to emit. They meet only in the attention, which gives the actions.](../book/figures/streams.svg)
#
# Ours is **smaller**: it has half the recurrent width, and trains on 4,000 batches of 32.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Every run of syntactic-attention on each split, beside the published figures."}}
show_seeds("streams", "syntactic-attention")

# %% [markdown] tags=["caption"]
# *Every run of our smaller Syntactic Attention.*

# %% tags=["remove-input"]
streams = "syntactic-attention"
chapter.say(
    f"On add-jump, ours averages {jump[streams]:.0f}%, against the published {experiments.published(streams, 'addprim_jump').mean}%. "
    f"The seed matters greatly: its runs range from {worst[streams]:.0f}% to {best[streams]:.0f}%. The stream that decides where to look "
    'sees a word only as the neighbour of another word, and in training "jump" stands alone. So it learns nothing about "jump", and takes it for a verb only by luck.',
    holds=jump[streams] > 40 and best[streams] - worst[streams] > 30,
)
chapter.say(
    f"On around right it averages {means[streams, 'template_around_right']:.0f}%. But keeping the words apart does not teach it new "
    f"combinations: it averages {means[streams, 'length']:.0f}% on length, and at most {networks.loc[streams, mcd].max():.0f}% on MCD.",
    holds=means[streams, "template_around_right"] > 50
    and networks.loc[streams, ["length", *mcd]].max() < 30,
)
chapter.say(
    'A command is read between a start marker and an end marker. On the one-word command "jump", the network can learn to look at a marker when it emits JUMP, '
    'and at "jump" when it stops. That fits training, but fails in longer commands. The attention finds each marker by a learned vector, '
    'and this fault is common if those vectors start large. So ours start at zero. We chose this by watching the attention on the training line "jump", in short runs '
    "that are not published. But we looked only because full runs had failed the test, so these scores are not an independent check.",
    holds=experiments.CONTENDERS[streams].shaped,
    folded="What test scores shaped here",
)

# %% [markdown]
# ## A table of words
#
# `lexicon` ([Akyürek and Andreas, 2021](https://arxiv.org/abs/2106.03993)) first counts which words always come with which
# action in training, and writes those in a table. At each step its LSTM can emit an action itself. Or it can point at a word
# of the command, and emit that word's action from the table.
#
# ![An LSTM reads "jump twice". It reaches the action JUMP either directly, or by pointing at "jump", which a table maps to JUMP.](../book/figures/lexicon.svg)
#
# Ours is **smaller**: it is a quarter as wide as theirs, and trains on 3,000 batches of 64, where they had 8,000 of 512.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Every run of lexicon on each split, beside the published figures."}}
show_seeds("lexicon", "lexicon")

# %% [markdown] tags=["caption"]
# *Every run of our smaller lexicon learner.*

# %% tags=["remove-input"]
answers = analysis.answers(store, "lexicon", "addprim_jump")
as_turn = (answers[answers.command == "jump left"].answer == "I_TURN_LEFT").sum()
chapter.say(
    f"On around right, ours averages {means['lexicon', 'template_around_right']:.0f}%. On add-jump it averages {jump['lexicon']:.0f}%, against the published "
    f"{experiments.published('lexicon', 'addprim_jump').mean}%. **The seed decides:** its best run gets {best['lexicon']:.1f}%, and its worst {worst['lexicon']:.0f}%. "
    'The table says what "jump" means, but not where it can stand. '
    f'So in {as_turn} of the {on_jump.size()["lexicon"]} runs the answer to "jump left" is LTURN alone, as if it were "turn left".',
    holds=means["lexicon", "template_around_right"] > 70
    and best["lexicon"] - worst["lexicon"] > 50
    and as_turn > 0,
)
chapter.say(
    'Training shows "jump" only alone, so little shapes its embedding. In the weak run we overwrote that one vector with the one for "walk", '
    "and left the table as it was. The network then got nearly all of a sample of the test right. So the copying works, and the fault lies in that vector. "
    "The authors also found add-jump very sensitive to the seed. We have not tested whether their wider network is less so.",
    holds=(on_jump.get_group("lexicon") < 50).sum() == 1,
    folded="Where the weak run goes wrong",
)
ours, theirs = networks.loc["lexicon", mcd], [experiments.published("lexicon", x).mean for x in mcd]
chapter.say(
    f"On the MCD splits ours averages {ours.min():.0f}% to {ours.max():.0f}%. That is below the {min(theirs)}% to {max(theirs)}% that "
    f"[Li, Wei and Lian (2023)](https://arxiv.org/abs/2306.02840) got with this method. "
    "We have not tested whether a wider one, trained longer, closes the gap.",
    holds=(ours < theirs).all(),
)

# %% [markdown]
# ## More to train on
#
# These two change the training. `geca` is `top-jump` with [more training pairs](exp9_augmentation.ipynb), which it makes by
# swapping words that it has seen in the same place.
#
# ![Since "walk" and "jump" both occur alone, "jump" can stand where "walk" does. From "walk twice" comes a new training pair for "jump twice".](../book/figures/geca.svg)
#
# `meta-seq2seq` trains on small problems in which the verbs keep changing their meanings, and so
# [learns to look words up](exp8_meta_seq2seq.ipynb). It is told which words form a class. On add-jump and around right it
# trains on all of SCAN's commands, under other meanings.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Every run of geca and meta-seq2seq on each split, beside the published figures."}}
show_seeds("words", "geca", "meta-seq2seq")

# %% [markdown] tags=["caption"]
# *Every run of GECA and of meta seq2seq. Both use smaller networks than their papers did.*

# %% tags=["remove-input"]
helped = ["geca", "meta-seq2seq"]
chapter.say(
    f"Both average at least {int(jump[helped].min())}% on add-jump. But knowing the words does not help with length: "
    f"`meta-seq2seq` gets {means['meta-seq2seq', 'length']:.0f}% there. GECA finds no new pair on that split, so its runs are those of `top-jump`.",
    holds=jump[helped].min() > 60 and max(means[x, "length"] for x in helped) < 30,
)
chapter.say(
    f"On the MCD splits GECA averages at most {networks.loc['geca', mcd].max():.0f}%. It can only swap one verb or direction for another, "
    'and these splits hold out phrases such as "around left twice" for every verb and both directions. '
    "On MCD2 it makes a single pair, which takes the whole share of training that goes to new pairs.",
    holds=networks.loc["geca", mcd].max() < 20,
)

# %% [markdown]
# ## Rules
#
# These two are not neural networks. On SCAN, they search for the shortest list of rules, such as `X twice → X X`, that
# gives the training pairs. `nqg` is the method of [Shaw and colleagues (2021)](https://arxiv.org/abs/2010.12725).
# Where several rules fit a command, they choose with BERT, a pretrained network. We use a perceptron, which adds up weights
# for the words around a rule. `rules` is our own,
# and [the next chapter](exp15_rules.ipynb) explains both.
#
# ![From the pairs for "walk", "jump" and "walk twice" comes the rule that X twice means X X, which answers "jump twice".](../book/figures/rules.svg)

# %% tags=["remove-input"] mystnb={"image": {"alt": "Every run of the two learners of rules, beside the published figures."}}
show_seeds("rules", "nqg", "rules")

# %% [markdown] tags=["caption"]
# *Every run of the two learners of rules. We developed rules against these very test scores.*

# %% tags=["remove-input"]
nqg = runs[(runs.method == "nqg") & (runs.split != "template_around_right")]
chapter.say(
    f"On around right, `nqg` gets {means['nqg', 'template_around_right']:.0f}%: its search freezes the left turn into "
    f'its rule for "around". Elsewhere, {(nqg.test > 99).sum()} of its {len(nqg)} runs get over 99%. The search is '
    f"greedy and can end in a poor grammar, so its worst run gets {nqg.test.min():.0f}%.",
    holds=means["nqg", "template_around_right"] < 5 and 0.8 < (nqg.test > 99).mean() < 1,
)

# %% [markdown]
# ## On English
#
# Is SCAN only a toy? *GeoQuery* has 880 questions that people wrote, each with a database query. [The next chapter](exp15_rules.ipynb#on-english) describes
# its four splits. Many questions are asked twice, so `look-up`, which only repeats what training says, is the score to beat. In brackets
# is the score on the questions that training lacks.

# %% tags=["remove-input"]
chapter.table(english.geoquery_table(geoquery := english.on_geoquery(store)))
chapter.say(
    "These are means of three runs, in percent, with a dagger as on the map. The methods with a star there are reduced here too. **The scores of `nqg` and `rules` are no independent test,** since we had seen test questions while making them. "
    "[A later chapter](exp17_beyond_scan.ipynb) has the settings, and asks whether a rank on SCAN predicts a rank here. [The one after it](exp18_pretrained.ipynb#in-english) has `t5` on these splits.",
    holds={*geoquery.groupby(["method", "split"]).size()} == {3},
)

# %% [markdown]
# *COGS* turns generated sentences into formulas. Its *lexical* cases put a known word in a new role, and its *structural* ones arrange phrases in a new way.
# Its *variable-free* form is easier. **The networks here are compact, and we added the longer runs after seeing test scores.**
# [That chapter](exp17_beyond_scan.ipynb#on-cogs) says why, and has each case.

# %% tags=["remove-input"]
chapter.table(english.cogs_table(english.on_cogs(store)))

# %% [markdown]
# ## Does each method work at all?
#
# A low score could be a bug. So we also run each of the seven later methods on `simple`, the paper's random split, where the test holds
# nothing of a new kind. The table gives the share of lines that the first seed gets right, in percent.

# %% tags=["remove-input"]
easy = runs[(runs.split == "simple") & (runs.seed == 0)]
scores = [(f"`{x.method}`", f"{x.train:.1f}", f"{x.test:.1f}") for x in easy.itertuples()]
chapter.table(pd.DataFrame(scores, columns=["Method", "Training", "Test"]))
gap = (easy.train - easy.test).max()
chapter.say(
    f"No test score is more than {gap:.1f} points below the training score. So each method can learn SCAN, if training shows every kind of command.",
    holds={*easy.method} == {*scanlib.METHODS} & {*runs.method}
    and gap < 2
    and easy.test.min() > 90,
)

# %% [markdown]
# ## One setting for all splits
#
# Each method has one setting, except that `meta-seq2seq` has other episodes for each split.
# We *reduced* four networks, by making them narrower or training them for less time: the two Transformers, `syntactic-attention` and `lexicon`.
# Each takes its size and learning rate from one pilot run, whose test score we had seen. Unlike their authors, we let the rate fall to zero over the
# second half of training. We score the last weights, where the authors of `syntactic-attention` kept those that did best on held-out lines.
# And we average the loss over a batch's actions, where the authors of `lexicon` averaged it over its lines.
#
# The table under the map says what test scores shaped. `relative-transformer` and `lexicon` tested badly at first, and we found a fault that is easy to make.
# We had put lines of one length in a batch, which saves padding, but lowered even the training accuracy. So all four reduced networks draw each batch at random.

# %% [markdown]
# ## The published figures, scored
#
# The [scorecard](../book/scorecard.md) explains the verdicts. We score only figures that we could read in a source.

# %% tags=["remove-input"]
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp14_leaderboard.ipynb results/local/exp14_leaderboard.ipynb --log-output
# scanlib leaderboard
# ```
#
# The first command downloads nothing, and draws your run on the map. It took <!-- generated: time_exp14_leaderboard -->20 s on a 2-core AMD EPYC<!-- end -->.
# Try `-p method cnn -p split length`. The second prints the board, and says which cells have not fitted their training lines.
# The MCD splits, `simple`, GeoQuery and COGS are [downloaded](../book/manual/own_data.md#official-files) if you train on them, as `-p rerun all` does.

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    yours = {"method": "your run", "split": split, "test": 100 * score.accuracy} | tables.origin(
        record
    )
    yours = pd.DataFrame([yours])
    chapter.report(record)
    chapter.show("fresh", pictures.heat_map(pd.concat([yours, board])), yours)

# %% [markdown]
# ## Exercises
#
# 1. `lexicon` writes down a word and an action if every pair with the word has the action. On around right,
#    "around" passes that test for LTURN. Why, and what would go wrong if it were written down?
#
#    <details><summary>Solution</summary>
#
#    Training has "around" only before "left". With that entry, the network could point at "around" to turn
#    left, and would turn the wrong way on the whole test. So the rule has a second step: if just one of the
#    words is also in every pair that has the action, it keeps that word alone. Here that is "left".
#
#    </details>
#
# 2. How many test commands does each cutoff leave? What does that do to a score at a high cutoff?
#
#    <details><summary>Solution</summary>
#
#    The test shrinks to a few kinds of command, so a score tends to be all or nothing.
#
#    ```python
#    import scanlib
#
#    for cutoff in 22, 26, 33, 40:
#        print(cutoff, len(scanlib.load_split(f"length_cutoff{cutoff}").test))
#    ```
#
#    ```text
#    22 3920
#    26 2624
#    33 448
#    40 128
#    ```
#
#    </details>
