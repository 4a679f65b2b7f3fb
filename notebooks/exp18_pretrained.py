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
# **In our runs, a small T5 owes nearly all of its score on add-jump to the spelling. When the actions are unrelated words, it fails as the paper's networks do.**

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
runs = analysis.on_scan(store)
scores = runs.groupby("condition")[["train", "test"]].mean()
own, unrelated, easy = scores.test.reindex([*experiments.CONDITIONS])
chapter.check("With unrelated words it fails.", unrelated < 10 and unrelated < own / 5)

# %% tags=["remove-input"] mystnb={"image": {"alt": "T5-Small's test accuracy on add-jump with each of two spellings of the actions, and on the random split."}}
chapter.show("spellings", plots.against_paper(plots.Panel(runs, "condition")), runs)

# %% [markdown] tags=["caption"]
# *T5-Small, the smallest T5, with its actions spelled in two ways. Each bar is one run.*

# %% [markdown]
# ## Composition, or spelling?
#
# To *fine-tune* a pretrained model is to go on training it, here on SCAN's pairs. We do that twice, and change only the words that it must write:
#
# | Spelling | Its answer to "jump twice" |
# | --- | --- |
# | the commands' own words | `jump jump` |
# | unrelated words | `red red` |
#
# SCAN's rules are the same in both. But only with the first can a model copy its verb from the command.
# A short pilot, whose test scores we saw, led us to this question.

# %% tags=["remove-input"]
chapter.say(
    f"With the commands' own words it gets {own:.0f}% of add-jump's test, and with unrelated words {unrelated:.0f}%. Both runs get at least {int(scores.train[[*experiments.SPELLINGS]].min())}% of their training lines right. "
    f"And with unrelated words it gets {easy:.0f}% on the random split, so it can learn SCAN in that spelling.",
    holds=scores.train.min() > 95 and easy > 95,
)
_, results = map(store.results, experiments.SPELLINGS.values())
if len(wrong := analysis.mistakes(results[0])):
    chapter.say(
        f'With unrelated words, {wrong["only verbs"].mean():.0%} of its wrong answers are right but for their verbs. For "{wrong.command[0]}" it writes what stands for `{wrong.answer[0]}`. '
        'So it does take "jump" for a verb, and builds the right frame around it. But it fills the frame with an action that training showed there.',
        holds=wrong["only verbs"].mean() > 0.8 and wrong["only verbs"][0],
    )

# %% [markdown]
# Each run has 800 updates of 16 lines, with no dropout, and can write only words of its training answers. We chose those settings by how well short runs fit their training lines.
# Before that, a longer run had failed to fit, and we had seen its test score.
#
# **This is one seed, of one size of T5.** The score with its own words is well below the [published ones](#what-large-models-have-done), and below our pilot's, which had dropout and another rate.
# So it may depend much on the settings. We have not run the same network without pretraining, nor SCAN's official names.
#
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
# On [GeoQuery's questions](exp17_beyond_scan.ipynb#the-questions), knowing English should help. There T5 has one run of 600 updates, with dropout. A row with a plus is a *hybrid*: a [learner of rules](exp15_rules.ipynb) answers what it can, and
# T5 takes the rest. The figures in italics are from [Shaw and colleagues (2021)](https://arxiv.org/abs/2010.12725), whose T5-Base is larger than ours.

# %% tags=["remove-input"]
english = analysis.in_english(store)
chapter.table(analysis.beside_published(english))
means = english["geoquery_standard"]
left = {first: analysis.left_to_t5(store, first) for first in ("nqg", "rules")}
chapter.say(
    f"T5 is {means['t5'] - means['transformer']:.0f} points ahead of our Transformer, which has no pretraining. **Neither hybrid beats T5 alone,** since a learner of rules passes on only what it cannot answer, and keeps what it answers wrongly. "
    f"`rules` passes on {left['rules'].left_total} of the {left['rules'].test_total} questions, and `nqg` {left['nqg'].left_total}. Both were made with GeoQuery's test questions in view. "
    "This split is drawn at random, so it says little about composition.",
    holds=means.idxmax() == "t5",
)

# %% [markdown]
# ## Asking a chat model
#
# To *prompt* a model is to show it some examples and ask for the next answer, with no training. We show 16 training pairs, and ask 100 test commands of the random split.
# SCAN is public, so a model may have read the answers. We therefore ask again with a [made-up word](../book/manual/own_data.md#made-up-words) in place of each word and action.

# %% tags=["remove-input"]
if len(chats := analysis.chats(chapter.local if rerun == "all" else store)):
    chapter.say(
        f"SmolLM2-135M-Instruct, a very small chat model, gets {chats.right['135M', 'simple', False]} right with SCAN's words, and {chats.right['135M', 'simple', True]} with made-up ones. "
        f"At least {chats.cut_off.min()} of its replies each time ran on to our limit of 300 tokens, where the longest right answer takes 264. "
        "**That shows nothing about composition:** a model that fails the easy split would fail a hard one anyway.",
        holds=chats.right.max() < 5 and chats.cut_off.min() > 20,
    )

# %% [markdown]
# ## What large models have done
#
# These figures are published ones, which we have not repeated.
#
# - **Size does not solve length.** Fine-tuned, T5-Base gets 99.5% on add-jump, but 14.4% on length. With 3 billion weights, T5 gets 3.3% there
#   ([Furrer and colleagues, 2020](https://arxiv.org/abs/2007.08970), as quoted by Shaw and colleagues).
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
# It took <!-- generated: time_exp18_pretrained -->2 min on a 2-core AMD EPYC<!-- end -->.
# Try `-p spelling unrelated`. With `-p rerun none` nothing is downloaded. `-p rerun all` fetches GeoQuery too, and leaves out the chat model, which [needs a server](../book/manual/rerunning.md#on-a-cluster).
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
