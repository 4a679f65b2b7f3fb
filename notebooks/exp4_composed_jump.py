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
# # A few examples of "jump" in use
#
# *The paper's Experiment 3, Figure 5.*
#
# Bare "jump" [is not enough](exp2_addjump.ipynb). Perhaps the network only lacks a hint that "jump" is a
# verb like the others. If so, one or two commands such as "jump twice after walk" should settle it.
# How many does it take?
#
# **The claim** of [Lake and Baroni (2018)](https://arxiv.org/abs/1711.00350): there is no moment of
# insight. Accuracy climbs gradually with the number of examples.
#
# **We find a gradual climb too, although ours starts faster.**

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
trials = 100_000
composed = 8  # composed "jump" commands in training
model = "top-jump"  # a name in scanlib.PRESETS
cell = None  # "srn", "gru" or "lstm"; None, here and below, keeps the model's own
layers = None
hidden = None  # units in a layer
attention = None  # True or False
dropout = None
learning_rate = 0.001

# %% tags=["remove-cell"]
import pandas as pd

from scanbook import claims, plots, tables
from scanbook.chapter import SETTINGS, Chapter
from scanbook.studies.scan import analysis, experiments, paper

chapter = Chapter(
    "exp4_composed_jump",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    trials=trials,
    own=["model", "composed", *SETTINGS],
)
chapter.check_model(model)
composed = chapter.whole_number("composed", composed, least=0)
store = chapter.store()

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy of each run against the number of composed jump commands in training, beside the paper's values."}}
amounts = {experiments.composed_split(n): n for n in (0, *experiments.COMPOSED)}
results = store.results(experiments.across(amounts, "top-jump"))
runs = tables.traced(analysis.accuracies, results)
runs["composed"] = runs.split.map(amounts)
reported = {n: paper.REPORTED[name, "top-jump"] for name, n in amounts.items()}
panel = plots.Panel(runs, "composed", 'Composed "jump" commands in training', paper=reported)
chapter.show("accuracy", plots.against_paper(panel), runs)

# %% [markdown] tags=["caption"]
# *Test accuracy on the other commands with "jump"; the paper's error bars, and its means for 1 to 4, are measured from its Figure 5.
# Dots are runs that we trained beforehand; bars are their mean ± standard error (SEM).*

# %% [markdown]
# ## Do it once
#
# With the parameters folded above, these cells work as a script.

# %% [markdown]
# A *composed* command has "jump" together with other words. The seed draws a few, and moves them from
# the test set of add-jump to its training set. With bare "jump", they fill a tenth of the training lines.

# %% tags=["once"]
from collections import Counter

import scanlib

name = f"addprim_complex_jump_num{composed}" if composed else "addprim_jump"
split = scanlib.load_split(name, seed=seed)
print(split)
for command, lines in Counter(x.command for x in split.train if "jump" in x.command).items():
    print(f"{lines} lines: {command}")

# %% [markdown]
# As in the paper, the [network](../book/models.md) is `top-jump`: an LSTM with one layer of 100 units,
# attention and dropout 0.1. It trains on 100,000 examples, one at a time.

# %% tags=["once"]
architecture = scanlib.PRESETS[model].changed(
    cell=cell, layers=layers, hidden=hidden, attention=attention, dropout=dropout
)
protocol = scanlib.Protocol(trials=trials, learning_rate=learning_rate)
print(repr(architecture))

# %% tags=["nbval-ignore-output", "remove-cell"]
split, _, protocol = chapter.plan(
    split, architecture, protocol
)  # unchanged, unless a test shortens them

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    record = scanlib.train(
        split, architecture, seed=seed, protocol=protocol, out=output_dir, force=True
    )

# %% tags=["once", "nbval-ignore-output", "remove-input"] mystnb={"image": {"alt": "The training loss, and the accuracy on training and on test lines, as one network trains."}}
if rerun == "one":
    chapter.report(record)
    chapter.show_curve(record)

# %% [markdown] tags=["caption"]
# *This run's learning curve, with accuracy on fixed samples of the commands.*

# %% [markdown]
# Now we ask the network to carry out the six shortest test commands. It has seen none of them.

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    network = scanlib.Network.load(record.weights)
    for command in sorted((line.command for line in split.test), key=len)[:6]:
        answer = network.predict(command)
        verdict = "right" if answer == scanlib.interpret(command) else "wrong"
        print(f"{command} → {answer} ({verdict})")

# %% [markdown]
# Last, we score the whole test set.

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    answers = network.predict_all([line.command for line in split.test])
    score = scanlib.score(answers, split)
    print(f"Right: {score.correct:,} of {score.total:,}. Errors: {score.errors}")

# %% [markdown]
# ## The published runs
#
# Each is `top-jump`, and each seed draws its own composed commands. With up to eight of those the runs vary widely, so we train 20 and not five.

# %% tags=["remove-input"]
means = runs.groupby("composed").test.mean()
chapter.say(
    f"One composed command gives {means[1]:.1f}%, eight give {means[8]:.1f}%, and thirty-two give "
    f"{means[32]:.1f}%. The network does generalize from these examples, to thousands of other "
    "commands. But it does so by degrees.",
    holds=means[1] < 20 and means[1] < means[8] < means[32] and means[32] > 50,
)
chapter.say(
    f"Ours start faster than the paper's: four commands give {means[4]:.1f}%, against its "
    f"{paper.COMPOSED[4][0]}%.",
    holds=means[4] > paper.COMPOSED[4][0],
)

# %% [markdown]
# ## Why do ours start faster?
#
# Might our draws of the commands be easier than the paper's? Its authors released theirs, as five files for
# each number of commands. `scanlib.load_split("addprim_complex_jump_num4_rep1")` downloads the first with four.
# We trained one network on each of the 30 files.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy of our runs on the paper's own draws of the composed commands, beside the paper's values."}}
drawn = pd.concat(
    tables.traced(analysis.accuracies, store.results(experiments.official_draws(n))).assign(
        composed=n
    )
    for n in experiments.COMPOSED
)
theirs = plots.Panel(
    drawn, "composed", panel.xlabel, paper={n: reported[n] for n in experiments.COMPOSED}
)
chapter.show("official", plots.against_paper(theirs), drawn)

# %% [markdown] tags=["caption"]
# *Our network on the paper's own training sets. Dots are five runs; bars are their mean ± SEM.*

# %% tags=["remove-input"]
on_theirs = drawn.groupby("composed").test.mean()
chapter.say(
    f"With one command we come nearer to the paper, at {on_theirs[1]:.1f}%. But with two, four and eight we still get "
    f"{on_theirs[2]:.0f}%, {on_theirs[4]:.0f}% and {on_theirs[8]:.0f}%, much as on our own draws. So the draws are not a likely cause.",
    holds=abs(on_theirs[1] - reported[1][0]) < abs(means[1] - reported[1][0])
    and all(abs(on_theirs[n] - means[n]) < on_theirs[n] - reported[n][0] for n in (2, 4, 8)),
)

# %% [markdown]
# The paper also [leaves some details of training open](../book/methods.md). On its five draws of four commands, we
# changed four of those, one at a time.

# %% tags=["remove-input"]
changes = {"nothing": experiments.official_draws(4)} | experiments.FOUR_OTHERWISE
changed = pd.concat(
    analysis.accuracies(store.results(x)).assign(change=name) for name, x in changes.items()
)
chapter.table(tables.summary(changed, ["change"], ["train", "test"]))
after = changed.groupby("change").test.mean()
chapter.say(
    f"Every change lowers the mean, but none brings it down to the paper's {reported[4][0]}%. All are compared with the same five "
    "unchanged runs, which may just have been lucky. We leave our defaults as they are.",
    holds=after.idxmax() == "nothing" and after.min() > reported[4][0],
)

# %% [markdown]
# ## A side question: can the compiled trainer be trusted?
#
# Our runs come from a [compiled trainer](../book/manual/performance.md), whose gradients our tests show to
# equal those of a plain PyTorch loop. As a check from end to end, one run with 32 composed
# commands was trained by the PyTorch loop, for all its trials. It scores much as the compiled runs do.
#
# Rounding soon sends two runs on different paths, so what matters is whether it lies among the others.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Learning curves of five compiled runs and one PyTorch run, on training and on test commands."}}
compiled = store.results(experiments.across([experiments.composed_split(32)], "top-jump"))
plain = store.results([experiments.TORCH_CHECK])
curves = tables.traced(analysis.curves, compiled + plain)
curves["trainer"] = curves.engine.map({"compiled": "compiled trainer", "torch": "PyTorch loop"})
chapter.show("trainers", plots.learning_curves(curves, by="commands", hue="trainer"), curves)

# %% [markdown] tags=["caption"]
# *Learning curves with 32 composed commands, one line for each run, on fixed samples of 200
# commands.*

# %% tags=["remove-input"]
scores, check = analysis.accuracies(compiled).test, claims.mean_accuracy(plain)
chapter.say(
    f"The PyTorch run scores {check:.1f}%, and the compiled runs {scores.min():.1f}% to "
    f"{scores.max():.1f}%. That is within what chance allows for one more run.",
    holds=abs(check - scores.mean()) <= 3 * scores.std(),  # a 95% prediction interval at n = 5
)

# %% [markdown]
# ## What it means
#
# Suppose that a learner knew that all verbs behave alike. One example would show it that "jump" is a verb,
# and its accuracy would leap from near 0% to near 100%. These networks improve a little at a time instead.
# The paper links the slower rise to networks' general need for large
# amounts of data.
#
# ## The paper's claims, scored
#
# The [scorecard](../book/scorecard.md) explains the verdicts, and what we know of each difference.

# %% tags=["remove-input"]
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp4_composed_jump.ipynb results/local/exp4_composed_jump.ipynb --log-output
# ```
#
# This draws eight composed commands, trains `top-jump` in full, and draws
# it among the published runs. Try `-p composed 64` to go beyond the paper.
#
# It took <!-- generated: time_exp4_composed_jump -->87 s on a 2-core AMD EPYC<!-- end -->.

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    yours = chapter.row(record)
    yours["composed"] = yours.split.map(amounts | {experiments.composed_split(composed): composed})
    chapter.show("fresh", plots.against_paper(*plots.with_your_run([panel], yours)), yours)

# %% [markdown]
# ## Exercises
#
# 1. Runs with the same number of composed commands differ. Name two sources of that spread, and
#    separate them.
#
#    <details><summary>Solution</summary>
#
#    One source is which commands are drawn. The other is the network's own randomness: its first
#    weights, the order of its examples and its dropout. `load_split` takes the seed of the first, and
#    `train` the seed of the second. So vary one seed, hold the other fixed, and compare the two spreads.
#
#    </details>
#
# 2. How many different clauses contain "jump"? About how many of them can 32 random commands show?
#
#    <details><summary>Solution</summary>
#
#    There are 21, and 32 commands show most of them. By then the task is close to a random split.
#
#    ```python
#    import scanlib
#
#    def jump_clauses(commands):
#        return {x for command in commands for x in command.clauses if x.verb == "jump"}
#
#    print("In SCAN:", len(jump_clauses(scanlib.generate())))
#    for seed in range(3):
#        train = scanlib.load_split("addprim_complex_jump_num32", seed=seed).train
#        shown = jump_clauses(scanlib.parse(line.command) for line in train)
#        print(f"In training, with seed {seed}: {len(shown)}")
#    ```
#
#    ```text
#    In SCAN: 21
#    In training, with seed 0: 14
#    In training, with seed 1: 18
#    In training, with seed 2: 18
#    ```
#
#    </details>
