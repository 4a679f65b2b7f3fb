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
# # A random split
#
# *The paper's Experiment 1.*
#
# Train a network on some SCAN commands, drawn at random, and test it on the rest. Every test
# command is new to it. Can it carry them out, and from how few examples?
#
# **The claim** of [Lake and Baroni (2018)](https://arxiv.org/abs/1711.00350): it can, almost
# perfectly, and a few percent of all commands are enough.
#
# **We find the same.**

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
trials = 100_000
percent = 80  # of all commands, to train on
model = "small"  # a stand-in, and not one of the paper's; or a name in scanlib.PRESETS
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
from scanbook.studies.scan import analysis, experiments, paper

chapter = Chapter(
    "exp1_simple",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    trials=trials,
    own=["model", "percent", *SETTINGS],
)
chapter.check_model(model, "small")
percent = chapter.whole_number("percent", percent, least=1, most=99)
store = chapter.store()

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy of each run on the 80% split, and against the share of commands trained on, beside the paper's values."}}
results = store.results(experiments.both_models("random_p80"))
sparse = store.results(
    experiments.across([f"random_p{n}" for n in experiments.COVERAGE], "overall-best")
)


def with_percent(table):
    return table.assign(percent=table.split.str.extract(r"^random_p(\d+)$")[0].astype("Int64"))


runs = with_percent(tables.traced(analysis.accuracies, results + sparse))
panels = [
    plots.Panel(
        runs[runs.percent == 80],
        x="model",
        title="80% of commands",
        paper=paper.reported_on("random_p80"),
    ),
    plots.Panel(
        runs[runs.percent != 80],
        x="percent",
        xlabel="Percent of commands in training",
        title="overall-best with fewer commands",
        paper=paper.COVERAGE,
    ),
]
chapter.show("accuracy", plots.against_paper(*panels), runs)

# %% [markdown] tags=["caption"]
# *Test accuracy on random splits, with the lower panel's published values measured from the paper's Figure 3.
# Dots are runs that we trained beforehand; bars are their mean ± standard error (SEM).*

# %% [markdown]
# ## Do it once
#
# With the parameters folded above, these cells work as a script.

# %% [markdown]
# A *split* is a list of training lines and a list of test lines. Each line is a command with its
# actions. Here the seed draws the split. It will also draw the network's first weights, and the order
# of its examples.

# %% tags=["once"]
import scanlib

split = scanlib.load_split(f"random_p{percent}", seed=seed)
print(split)
print("A test line:", min(split.test, key=lambda line: len(line.command)))

# %% [markdown]
# An *architecture* says which [network](../book/models.md) to build. So that you need not wait long,
# `small` is a **smaller stand-in** for the paper's: an LSTM with one layer of 100 units. A *protocol*
# says how to train it. The paper's has 100,000 *trials*, each of which shows the network one training
# line and updates its weights.

# %% tags=["once"]
models = {"small": scanlib.Architecture(layers=1, hidden=100, dropout=0.1), **scanlib.PRESETS}
architecture = models[model].changed(
    cell=cell, layers=layers, hidden=hidden, attention=attention, dropout=dropout
)
protocol = scanlib.Protocol(trials=trials, learning_rate=learning_rate)
print(repr(architecture))

# %% [markdown]
# Training gives a *record*, which holds the run's scores, its learning curve and the file of its
# weights. `force=True` trains even if the same run was trained before.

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
    if scanlib.Architecture(**record.specification["model"]) == models["small"]:
        print("This is a smaller stand-in for the paper's network.")
    chapter.report(record)
    chapter.show_curve(record)

# %% [markdown] tags=["caption"]
# *This run's learning curve, with accuracy on fixed samples of the commands.*

# %% [markdown]
# Now we ask the network to carry out the four shortest test commands. It has seen none of them.

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    network = scanlib.Network.load(record.weights)
    for command in sorted((line.command for line in split.test), key=len)[:4]:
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
# The *published runs* come with scanlib, and use the paper's own networks. `overall-best` is an LSTM with two layers of 200 units, no attention and
# dropout 0.5. `top-random`, which scored highest on this split, is the same with no dropout.

# %% tags=["remove-input"]
means = runs[runs.model == "overall-best"].groupby("percent").test.mean()
chapter.say(
    f"From 80% of the commands, `overall-best` gets {means[80]:.1f}% of the rest right.",
    holds=means[80] > 95,
)
chapter.say(
    f"It needs far fewer: 4% of them give {means[4]:.1f}%. Only below that does it break down, "
    f"to {means[2]:.1f}% from 2% of the commands and {means[1]:.1f}% from 1%.",
    holds=means[4] > 80 and means[1] < means[2] < 80,
)

# %% [markdown]
# ## Why few commands can suffice
#
# Nearly every command is two clauses and a conjunction, and there are only about a hundred clauses.
# So even a small sample shows most clauses, several times each. The table counts this for the five
# draws of each size: how many of the test set's clauses never occur in training, and how often one
# occurs on average.

# %% tags=["remove-input"]
coverage = pd.DataFrame(
    {"percent": n, **analysis.clause_coverage(scanlib.load_split(f"random_p{n}", draw))}
    for n in experiments.COVERAGE[:4]
    for draw in experiments.SEEDS
)
by_size = coverage.groupby("percent").agg(
    {"unseen clauses": lambda x: ", ".join(map(str, x)), "mean occurrences": "mean"}
)
chapter.table(by_size.round(1).reset_index())

at_two = coverage[coverage.percent == 2].mean()
chapter.say(
    f"At 2%, training shows every clause, on average about "
    f"{at_two['mean occurrences']:.0f} times. A test command is new, but its parts are familiar.",
    holds=at_two["unseen clauses"] == 0,
)

# %% [markdown]
# ## Learning curves

# %% tags=["remove-input"] mystnb={"image": {"alt": "Training and test accuracy over 100,000 trials on random splits."}}
curves = tables.traced(analysis.curves, results + sparse)
shown = curves[(curves.model == "overall-best") & curves.split.isin(["random_p80", "random_p2"])]
chapter.show("curves", plots.learning_curves(shown, by="split", hue="commands"), shown)

# %% [markdown] tags=["caption"]
# *Learning curves of overall-best, one line for each run, on fixed samples of 200 training
# and 200 test commands.*

# %% tags=["remove-input"]
last = shown[shown.trial == shown.trial.max()].groupby(["split", "commands"]).accuracy.mean()
gap = (last[:, "training commands"] - last[:, "test commands"]).to_dict()
chapter.say(
    f"With 80% of the commands, the two curves end {abs(gap['random_p80']):.1f} points apart: the "
    "network does as well on new commands as on those that it trained on.",
    holds=abs(gap["random_p80"]) < 2,
)
chapter.say(
    f"With 2% they end {gap['random_p2']:.0f} points apart. The network fits its examples, and "
    "has learned only part of the language from them.",
    holds=gap["random_p2"] > 15,
)

# %% [markdown]
# ## What it means
#
# To pass this test, a network must recombine parts, in thousands of commands that it never saw. But a
# random split lets it succeed by staying close to what it knows, and so cannot tell a learner of rules
# from a learner of many local patterns. The next chapters choose test commands that a learner of rules
# would get right, and a learner of local patterns would get wrong.
#
# > **Often misquoted.**
# > The paper's 99.8% belongs to this random split of SCAN. It is not a score for
# > translation, nor for the splits that test systematic generalization.
#
# ## The paper's claims, scored
#
# The [scorecard](../book/scorecard.md) explains the verdicts, and what we know of each difference.

# %% tags=["remove-input"]
chapter.check_conclusions("We find the same.")
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp1_simple.ipynb results/local/exp1_simple.ipynb --log-output
# ```
#
# This trains the **smaller stand-in** in full, and draws it among the
# published runs. Add `-p model overall-best` for the paper's network, and `-p percent 2` for fewer
# commands.
#
# It took <!-- generated: time_exp1_simple -->62 s on a 2-core AMD EPYC<!-- end -->.

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    yours = with_percent(chapter.row(record))
    figure = plots.against_paper(*plots.with_your_run(panels, yours))
    chapter.show("fresh", figure, yours)

# %% [markdown]
# ## Exercises
#
# 1. Every run has the same number of trials. About how often does a network see each training
#    command at 80%, and at 1%?
#
#    <details><summary>Solution</summary>
#
#    About six times, and about 480 times. Low coverage does not mean less training.
#
#    ```python
#    import scanlib
#
#    for name in "random_p80", "random_p1":
#        times = scanlib.Protocol().trials / len(scanlib.load_split(name).train)
#        print(f"{name}: {times:.0f} times")
#    ```
#
#    ```text
#    random_p80: 6 times
#    random_p1: 478 times
#    ```
#
#    </details>
#
# 2. No test *command* occurs in training. Is that true of the test *action sequences*?
#
#    <details><summary>Solution</summary>
#
#    No. "x and y" means the same as "y after x", so most answers have been seen under another
#    command. That is why leakage is checked on commands.
#
#    ```python
#    import scanlib
#
#    split = scanlib.load_split("random_p80")
#    seen = {line.actions for line in split.train}
#    repeated = sum(line.actions in seen for line in split.test)
#    print(f"{repeated:,} of {len(split.test):,} test answers occur in training")
#    ```
#
#    ```text
#    3,500 of 4,182 test answers occur in training
#    ```
#
#    </details>
