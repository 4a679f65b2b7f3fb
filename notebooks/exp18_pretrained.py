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
# # Do pretrained models still fail?
#
# A *pretrained* model has learned from a great deal of other text before it meets SCAN. Published work has one of them, T5, all but solving add-jump.
# But the action `I_JUMP` is spelled much like the word "jump". Does T5 compose, or only copy?
#
# **In our runs, a small T5 gets some way on add-jump only if its answer can copy the very word "jump". Otherwise it fails, as the paper's networks do.** In English, pretraining does help.

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
spelling = "own"  # or "unrelated"
updates = 120

# %% tags=["remove-cell"]
from scanbook import plots
from scanbook.chapter import Chapter
from scanbook.studies.leaderboard.analysis import runs_in
from scanbook.studies.pretrained import analysis, experiments

chapter = Chapter(
    "exp18_pretrained",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    own=["spelling", "updates"],
)
chapter.check_choice("spelling", spelling, ("own", "unrelated"))
store = chapter.store()
runs = analysis.on_add_jump(store)
means = runs.groupby("condition").test.mean()
own, unrelated, official = means[["own words", "unrelated words", "SCAN's names"]]
fresh = means["own words, not pretrained"]
chapter.check("It fails unless it can copy.", max(unrelated, official) < min(10, own / 5))

# %% tags=["remove-input"] mystnb={"image": {"alt": "T5-Small's test accuracy on add-jump with each of three spellings of the actions, and without pretraining."}}
chapter.show("spellings", plots.against_paper(plots.Panel(runs, "condition")), runs)

# %% [markdown] tags=["caption"]
# *T5-Small, the smallest T5, on add-jump, with its actions spelled in three ways. Dots are runs, and bars are their mean ± SEM.*

# %% [markdown]
# ## Composition, or spelling?
#
# To *fine-tune* a pretrained model is to go on training it, here on SCAN's pairs. We change only the words that it must write:
#
# | Spelling | Its answer to "jump twice" |
# | --- | --- |
# | unrelated words | `red red` |
# | the commands' own words | `jump jump` |
# | SCAN's names | `I_JUMP I_JUMP` |
#
# The rules are the same in all three. But with unrelated words, a model cannot copy its verb from the command.
# A short pilot, whose test scores we saw, led us to this question.

# %% tags=["remove-input"]
chapter.say(
    f"With the commands' own words it gets {own:.0f}% of the test, and with unrelated words {unrelated:.0f}%. One run with SCAN's names gets {official:.0f}%, so their likeness to the words is of little use to it. "
    f"The same network with no pretraining gets {fresh:.1f}%, even with the commands' own words. So the score needs both pretraining and a word to copy. "
    f"Every run gets at least {int(runs.train.min())}% of its training lines right.",
    holds=runs.train.min() > 95 and fresh < own / 5,
)
wrong = analysis.mistakes(store.results(experiments.ON_ADD_JUMP["unrelated words"])[0])
if len(wrong):
    chapter.say(
        f'In the first run with unrelated words, {wrong["only verbs"].mean():.0%} of the wrong answers are right but for their verbs. For "{wrong.command[0]}" it writes what stands for `{wrong.answer[0]}`. '
        'So it does take "jump" for a verb, and builds the right frame around it. But it fills the frame with an action that training showed there.',
        holds=wrong["only verbs"].mean() > 0.8 and wrong["only verbs"][0],
    )

# %% [markdown]
# Each run has 800 updates of 16 lines, or 1,600 without pretraining. It has no dropout, and can write only words of its training answers. We chose those settings by how well short runs fit their training lines.
# Before that, a longer run had failed to fit, and we had seen its test score.
#
# **This is one size of T5, with one choice of settings.** Larger ones get far more on add-jump, as the next table shows, and we cannot say how much of that is spelling.
# Our pilot, which had dropout and another rate, also got more with the commands' own words.
#
# ## The other splits
#
# Here our `t5` writes unrelated words, and has one run on each [split](exp14_leaderboard.ipynb#the-splits) but add-jump. The table has percentages right.
# Our `transformer` has no pretraining, and a shorter run than its authors'. The figures in italics are for larger models, from [Furrer and colleagues (2020)](https://arxiv.org/abs/2007.08970) as later papers quote them.

# %% tags=["remove-input"]
on_scan = analysis.means_of(runs_in(store, experiments.ON_SPLITS))
chapter.table(analysis.beside_published(on_scan, "T5-Base", "T5-11B"))
turns = analysis.mistakes(store.results(experiments.ON_SPLITS["t5", "template_around_right"])[0])
chapter.say(
    "T5 does well on the random split, so it can learn SCAN in this spelling. **But it does little or no better than our Transformer on the hard splits.** "
    f'For "{turns.command[0]}" it turns left, the only way that training shows a verb going around. On length and MCD1, the larger models fail too.',
    holds=on_scan.simple["t5"] > 95
    and on_scan.diff().loc["t5"].drop("simple").max() < 5
    and turns.answer[0] == turns.target[0].replace("RIGHT", "LEFT"),
)

# %% [markdown]
# ## Do it once
#
# This is the experiment **in miniature**, on add-jump's commands that have no "and" or "after", which are its easiest. It needs the `t5` [extra](../book/manual/installing.md), and
# **downloads T5-Small, 240 MB,** from Hugging Face the first time.

# %% tags=["once"]
from dataclasses import replace

import scanlib


def short(lines):
    return sorted({x for x in lines if len(scanlib.parse(x.command).clauses) == 1})


whole = scanlib.load_split("addprim_jump")
jumps = [("jump", "I_JUMP")] * 8  # a tenth of training, as in the whole split
data = scanlib.Split("short_add_jump", short(whole.train) + jumps, short(whole.test))
actions = ["I_JUMP", "I_LOOK", "I_RUN", "I_TURN_LEFT", "I_TURN_RIGHT", "I_WALK"]
words = {"own": "jump look run left right walk", "unrelated": "red green blue yellow black white"}
learner = replace(
    scanlib.METHODS["t5"],
    spelling=dict(zip(actions, words[spelling].split(), strict=True)),
    updates=updates,
    batch_size=8,
    drop_unused_outputs=True,
)
print(data)

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    data, learner, _ = chapter.plan(data, chapter.offline(learner, "rules"))

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    record = scanlib.train(data, learner, seed=seed, out=output_dir, force=True)
    score = scanlib.score(record, data)
    print(f"Right: {score.correct:,} of {score.total:,}.")

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    chapter.report(record)

# %% [markdown]
# ## In English
#
# On [GeoQuery's questions](exp17_beyond_scan.ipynb#the-questions), knowing English should help. There T5 has one run on each split, of 600 updates with dropout. A row with a plus is a *hybrid*: a [learner of rules](exp15_rules.ipynb) answers what it can, and
# T5 takes the rest. The figures in italics are from [Shaw and colleagues (2021)](https://arxiv.org/abs/2010.12725).

# %% tags=["remove-input"]
english = analysis.means_of(runs_in(store, experiments.IN_ENGLISH))
chapter.table(analysis.beside_published(english, "T5-Base", "NQG-T5-Base"))
overall, gain = english.mean(axis=1), english.loc["nqg + t5"] - english.loc["t5"]
left = {first: analysis.left_to_t5(store, first) for first in ("nqg", "rules")}
chapter.say(
    f"**Over the four splits, T5 is {overall['t5'] - overall['transformer']:.0f} points ahead of our Transformer,** and it is close to the larger T5-Base. "
    f"`nqg` leaves it {left['nqg']:.0%} of the questions. That hybrid gains {gain['geoquery_length']:.0f} points on length, but loses on the first two splits, since `nqg` keeps what it answers wrongly. "
    "`rules` passes over words that it does not know, and so almost never abstains. Its hybrid is little more than its own first seed.",
    holds=overall["t5"] > overall["transformer"] + 10
    and gain["geoquery_length"] > 5
    and gain.iloc[:2].max() < 0
    and left["rules"] < 0.01,
)

# %% [markdown]
# These scores include the test questions that training has too, and `scanlib leaderboard` gives each without them. Both learners of rules were made with test questions in view,
# and we had seen the standard split's score for an earlier way of training T5.

# %% [markdown]
# ## Asking a chat model
#
# To *prompt* a model is to show it some examples and ask for the next answer, with no training. We show 16 training pairs to SmolLM2-Instruct, a very small chat model, with 135 or 360 million weights, and ask 100 test commands.
# SCAN is public, so a model may have read the answers. We therefore ask again with a [made-up word](../book/manual/own_data.md#made-up-words) in place of each word and action.

# %% tags=["remove-input"]
if len(chats := analysis.chats(chapter.local if rerun == "all" else store)):
    chapter.table(chats)
    chapter.say(
        "A reply is *cut off* if it runs on to our limit of 300 tokens, where the longest right answer takes 264. "
        "**These scores show nothing about composition:** a model that fails the random split would fail a hard one anyway. So we did not ask the larger one about add-jump.",
        holds=chats.Right.max() < 5,
    )

# %% [markdown]
# ## What large models have done
#
# These figures are published ones, which we have not repeated.
#
# - **Size does not solve length.** Fine-tuned, T5-Base gets 14.4% there, and a T5 of 3 billion weights gets 3.3% (Furrer and colleagues, as quoted by Shaw and colleagues).
# - **A prompt can give the grammar away.** Shown 14 examples, OpenAI's code-davinci-002 gets 16.7% on length. It gets 99.7% when the prompt also explains how to take a command apart and
#   join the answers ([Zhou and colleagues, 2023](https://arxiv.org/abs/2205.10625)). In both cases it writes a short formula, which a script expands into actions.
# - **It helps to ask for rules.** On versions of [the test that people took](exp19_people.ipynb), GPT-4 gets 61.7% if it answers directly. It gets 98.2% if it is told the form of the rules, and writes them in up to three
#   rounds for a program to apply and check ([Qiu and colleagues, 2024](https://arxiv.org/abs/2310.08559), from their result files).
#
# Flan, a collection of tasks on which some models are trained, includes SCAN's length test. Those models prove nothing there. We found no score on SCAN for a model released after 2023, and cannot speak for those.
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
# papermill notebooks/exp18_pretrained.ipynb results/local/exp18_pretrained.ipynb --log-output
# ```
#
# It took <!-- generated: time_exp18_pretrained -->99 s on a 2-core AMD EPYC<!-- end -->.
# Try `-p spelling unrelated`. With `-p rerun none` nothing is downloaded. `-p rerun all` fetches GeoQuery and two of SCAN's splits too. It leaves out the chat models, which [need a server](../book/manual/rerunning.md#on-a-cluster).
#
# ## Exercise
#
# A chat model gets 95% on add-jump, and 40% on add-jump with made-up words. Has it memorised SCAN?
#
# <details><summary>Solution</summary>
#
# Perhaps, but made-up words may simply be harder for it to read. Run the random split in both ways too. If it loses as much there, the loss says nothing about "jump".
#
# </details>
#
# ## Test the model of your choice
#
# This sends 100 requests, with made-up words, to the server that you name. [The manual](../book/manual/prompting.md) says how to give a key, or to start a server of your own.
#
# ```text
# scanlib train --split addprim_jump --renamed 0 --model prompted \
#   --setting base_url=ADDRESS --setting model=NAME
# ```
