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
# # Right answers from wrong symbols
#
# One cure for SCAN's failures is to build the rules in: let a network only *read* the symbols, and
# let a program combine them. If such a system gets its outputs right, has it read the symbols right?
#
# **The claim** of [Bembenek and Murray (2024)](https://arxiv.org/abs/2402.03663): not in general. Training on outputs alone cannot guarantee that
# *symbol correctness*, which is needed if the parts are to be explained or reused.
#
# **We find many networks that are right about the outputs and wrong about the symbols.** A few labelled examples cure most.

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
condition = "D"  # from A to F
method = "autodiff"  # or "ideal", "closest", "random"
labels = 0  # images whose digit is given, up to 10
broader = 0.0  # the share of training pairs that are drawn from all 100

# %% tags=["remove-cell"]
import pandas as pd

from scanbook import plots, tables
from scanbook.chapter import Chapter
from scanbook.studies.symbols import experiments, runs, task

chapter = Chapter(
    "exp13_symbol_correctness",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    own=["condition", "method", "labels", "broader"],
)
store = chapter.store()

# %% tags=["remove-input"] mystnb={"image": {"alt": "Symbol accuracy against output accuracy for every network, in six conditions. In C to F many networks have high output accuracy and low symbol accuracy."}}
results = store.results(experiments.MAIN)
main = tables.traced(runs.networks, results)


def headline(table):
    titles = {name: f"{name}: {each.description}" for name, each in task.CONDITIONS.items()}
    labelled = table.assign(title=table.condition.map(titles))
    names = "Outputs right (%)", "Digits read right (%)"
    return plots.scatters(labelled, "title", "output", "symbol", "method", *names)


chapter.show("outputs_and_symbols", headline(main), main)

# %% [markdown] tags=["caption"]
# *Each mark is a network that reads two digits for a program to add, and many coincide. At the bottom right are right outputs from wrong symbols.*

# %% [markdown]
# ## The task
#
# We saw only that paper's abstract and a summary of it, so the experiments are our own, and no number here has a published counterpart.
#
# A classifier reads two handwritten digits, and a fixed program adds them. Training sees the two
# images and the sum, but never the digits. The images are scikit-learn's 8 × 8 digits, which
# E. Alpaydin and C. Kaynak collected for the UCI repository; every fifth is held out. The classifier
# has one layer of 128 units, and gets 2,000 updates of Adam on 64 pairs each.
#
# A *reading* says which digit the classifier takes each true digit to be. It might take every 0 for a 1,
# and every 1 for a 0. We call a reading *perfect* if it gives the right output on every training pair, even
# if it names the digits wrongly.
# The true reading is always perfect. Whether it is the only one can be counted before any training:

# %% tags=["remove-input"]
chapter.table(
    pd.DataFrame(
        {"Condition": name, "Program and pairs": each.description}
        | {"Classifiers": "one, shared" if each.shared else "one for each side"}
        | {"Perfect readings": f"{task.perfect_maps(each):,}"}
        for name, each in task.CONDITIONS.items()
    )
)

# %% [markdown]
# Since training has no labels for the digits, the loss must be computed from the output. Let $q(a, b)$ be
# the probability that the classifier gives to the two images showing $a$ and $b$. Let $P$ be the pairs of
# digits that give the right output: for a sum of 1, these are (0, 1) and (1, 0). The names of the four
# methods are the paper's, and the formulas our reading of them.
#
# | Method | Loss |
# | --- | --- |
# | ideal | $-\log\,q$ of the true pair. It is told the digits, and so sets the ceiling |
# | autodiff | $-\log\,\sum_P q$ |
# | closest | $-\log\,q$ of the likeliest pair in $P$ |
# | random | $-\log\,q$ of a pair drawn from $P$ with weight $q^{1/T}$, as $T$ falls from 10 to 0.1 |

# %% [markdown]
# ## Do it once
#
# One run trains ten networks side by side, here in condition D. With the parameters folded above, these cells work as a script.

# %% tags=["once"]
from scanbook.studies.symbols import task
from scanbook.studies.symbols.runs import symbols

run = symbols(condition, method, labels, broader, seed=seed)
print(f"{run.settings.networks} networks learn from: {task.CONDITIONS[condition].description}")

# %% tags=["nbval-ignore-output", "remove-cell"]
run = chapter.announce(run)  # unchanged, unless a test shortens it

# %% tags=["once", "nbval-ignore-output"]
from scanbook.study import perform

if rerun == "one":
    result = perform(run, out=output_dir)
    record = result.record

# %% tags=["once", "nbval-ignore-output", "remove-input"] mystnb={"image": {"alt": "The training loss over the updates of one run."}}
if rerun == "one":
    chapter.report(record, run)
    chapter.show_curve(record, "Updates")

# %% [markdown] tags=["caption"]
# *The learning curve of this one run: the loss on one batch, as the mean of its networks.*

# %% [markdown]
# Now we show each network the held-out images, and list what it most often reads a 0 as, a 1 as, and
# so on. A network with the right symbols counts from 0 to 9.

# %% tags=["once", "nbval-ignore-output"]
import numpy as np

from scanbook.study import read_outputs

if rerun == "one":
    readings = read_outputs(record)["readings"]
    for (left, _), right in zip(readings, record.metrics["output"], strict=True):
        usual = task.confusion(np.array(left)).argmax(axis=1)
        print(f"It reads {usual}, and gets {right:.0f}% of its outputs right")

# %% [markdown]
# ## The published runs

# %% [markdown]
# Each method trains ten networks, scored on held-out images. The outcomes fall into clumps, so means would mislead. A network *fits* if over 80% of its outputs
# are right. Each cell below counts those that fit and read over 85% of the digits right, those that
# fit without doing so, and those that do not fit.

# %% tags=["remove-input"]
main["outcome"] = np.select([~main.fits, main.symbol > 85], ["no fit", "right"], "wrong")
counts = pd.crosstab([main.condition, main.method], main.outcome)
counts = counts.reindex(columns=["right", "wrong", "no fit"], fill_value=0)
as_text = counts.apply(lambda row: "/".join(map(str, row)), axis=1).unstack()
chapter.table(as_text[list(main.method.unique())].reset_index())

practical = main[main.method != "ideal"]
unique, several = (
    practical[practical.condition.isin(list(x)) & practical.fits] for x in ("AB", "CDEF")
)
chapter.say(
    f"Set *ideal* aside, since it is told the digits. Where only the true reading is perfect, all {len(unique)} networks that fit have found it, from "
    f"sums alone. Where there are others, {(several.outcome == 'wrong').sum()} of the {len(several)} "
    "that fit have settled on a wrong one.",
    holds=(unique.outcome == "right").all() and (several.outcome == "wrong").any(),
)
by_chance = counts.loc["F", "autodiff"]
chapter.say(
    f"In F nothing tells the ten perfect readings apart, so one network in ten should find the true "
    f"one. With autodiff, {by_chance.right} of {by_chance.right + by_chance.wrong} did.",
    holds=by_chance.right <= 3,
)
stuck = counts["no fit"].groupby("method").sum()
chapter.say(
    f"Not fitting is another kind of failure, and one that the outputs reveal. It befalls "
    f"{stuck.closest} networks with *closest*, which commits to its first guesses, {stuck.random} with "
    f"*random* and {stuck.autodiff} with *autodiff*, of {len(main) // 4} each.",
    holds=stuck.closest > stuck.random > stuck.autodiff,
)

# %% tags=["remove-input"] mystnb={"image": {"alt": "Confusion matrices of three networks: a swap of neighbouring digits in D, a shift by five in E, and another shift in F."}}
maps, numbers = {}, []
for each, stored in results:
    cell = each.settings
    if cell.condition in "DEF" and cell.method == "autodiff":
        worst = np.argmax(stored.metrics["right by wrong symbols"])
        confusion = task.confusion(np.array(read_outputs(stored)["readings"][worst][0]))
        table = pd.DataFrame(100 * confusion).rename_axis(index="True digit", columns="Read as")
        maps[f"{cell.condition}: {stored.metrics['output'][worst]:.0f}% of outputs right"] = table
        numbers.append(
            table.reset_index().assign(condition=cell.condition, **tables.origin(stored))
        )
chapter.show("readings", plots.heat_maps(maps, "Images (%)", 100), pd.concat(numbers))

# %% [markdown] tags=["caption"]
# *How a network reads its left digit. In each condition it is the autodiff network with the most
# outputs right from wrong symbols.*

# %% [markdown]
# ## Why it matters: transfer
#
# Freeze the classifier, and use it on all 100 pairs, or in a new program that multiplies. The table
# has the mean accuracies of the networks in C to F that fit.

# %% tags=["remove-input"]
transfer = several.groupby(["condition", "outcome"])[["output", "all pairs", "a × b"]]
chapter.table(transfer.mean().round().astype(int).assign(networks=transfer.size()).reset_index())

means = several.groupby("outcome")[["output", "a × b"]].mean().reindex(["right", "wrong"])
chapter.say(
    f"On the task that they trained on, the two kinds look alike: {means.output.right:.0f}% and "
    f"{means.output.wrong:.0f}%. On products they get {means['a × b'].right:.0f}% and "
    f"{means['a × b'].wrong:.0f}%.",
    holds=abs(means.output.right - means.output.wrong) < 3 and means["a × b"].wrong < 30,
)

# %% [markdown]
# ## Two remedies
#
# ### A few labels

# %% tags=["remove-input"] mystnb={"image": {"alt": "Symbol accuracy against the number of labelled images, in conditions C to F."}}
labelled = tables.traced(runs.networks, store.results(experiments.LABELLED)).assign(title="")
names = "Labelled images", "Digits read right (%)"
figure = plots.dots_with_means(labelled, "title", "labels", "symbol", "condition", *names)
chapter.show("labels", figure, labelled)

# %% [markdown] tags=["caption"]
# *Autodiff with a few labelled images, each of a different digit. Dots are networks; markers are
# means of ten, with 95% bootstrap intervals.*

# %% tags=["remove-input"]
one = labelled[(labelled.labels == 1) & (labelled.condition != "C")]
in_c = labelled[labelled.condition == "C"].groupby("labels").symbol.mean()
chapter.say(
    f"In D, E and F, the true digit of one image rules out every wrong perfect reading, and a single labelled image is enough for "
    f"{(one.symbol > 85).sum()} of {len(one)} networks. In C each digit is a separate choice. Even ten "
    f"labels give only {in_c[10]:.0f}%, which is less than we predicted.",
    holds=(one.symbol > 85).mean() > 0.8 and in_c[1] < in_c[5] < in_c[10] < 85,
)

# %% [markdown]
# ### Broader data
#
# C and D are ambiguous only because some pairs never occur. Here a share of their training pairs is
# drawn from all 100.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Symbol accuracy against the share of unrestricted training pairs, in conditions C and D."}}
widened = tables.traced(runs.networks, store.results(experiments.BROADER)).assign(title="")
widened["percent"] = (100 * widened.broader).round().astype(int)
names = "Unrestricted pairs (%)", "Digits read right (%)"
figure = plots.dots_with_means(widened, "title", "percent", "symbol", "condition", *names)
chapter.show("broader", figure, widened)

# %% [markdown] tags=["caption"]
# *Autodiff with some unrestricted pairs. Dots are networks; markers are means of ten, with 95%
# bootstrap intervals.*

# %% tags=["remove-input"]
right = (widened.symbol > 85).groupby(widened.percent).sum()
chapter.say(
    f"We train {len(widened) // len(right)} networks at each share. Of those, {right[0]} read the digits right with no such "
    f"pairs, {right[1]} with 1%, {right[5]} with 5% and {right[25]} with 25%.",
    holds=right[25] > right[0],
)

# %% [markdown]
# ## What it means
#
# Building in the rules does not remove the question of what was learned. It moves it to the
# symbols. Whether outputs are enough depends on the program and the data, and here it can be
# counted in advance. A gap in the data can be closed by more varied data. In E and F, more pairs cannot
# help, because the program gives the same output for a wrong reading on every pair. For example, reading
# each digit as five more leaves the sum modulo 10 unchanged. Only information about the digits themselves,
# such as a labelled image, rules that reading out.
# [Marconato et al. (2023)](https://arxiv.org/abs/2305.19951) study the same thing under the name
# *reasoning shortcuts*.
#
# > **Often misquoted.**
# > The result is that there is no *guarantee*, and not that symbols can never be learned from outputs:
# > in plain addition they are. It also concerns only models with a symbolic layer, which the other
# > networks of this book lack.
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
# papermill notebooks/exp13_symbol_correctness.ipynb results/local/exp13_symbol_correctness.ipynb --log-output
# ```
#
# This draws its ten networks among the published ones. Try
# `-p labels 1`, or `-p condition F`.
#
# It took <!-- generated: time_exp13_symbol_correctness -->19 s on a 2-core AMD EPYC<!-- end -->.

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    yours = tables.traced(runs.networks, [result]).assign(method="your run")
    print(yours[["output", "symbol", "all pairs", "a × b"]].round(1).to_string())
    chapter.show("fresh", headline(pd.concat([main, yours])), yours)

# %% [markdown]
# ## Exercises
#
# 1. In D, a network may swap 0 with 1, 2 with 3, and so on. Why is every training sum still right, and
#    how many of all 100 sums are?
#
#    <details><summary>Solution</summary>
#
#    Even digits are read one too high and odd ones one too low, so in a mixed pair the errors cancel.
#    In the other half of the pairs they add up.
#
#    ```python
#    from itertools import product
#
#    def read(digit):
#        return digit + 1 if digit % 2 == 0 else digit - 1
#
#    pairs = list(product(range(10), repeat=2))
#    print(sum(read(a) + read(b) == a + b for a, b in pairs), "of", len(pairs))
#    ```
#
#    ```text
#    50 of 100
#    ```
#
#    </details>
#
# 2. Suppose that a network parsed SCAN commands, and SCAN's interpreter turned the parse into actions.
#    Would the right actions prove the right parse?
#
#    <details><summary>Solution</summary>
#
#    No. "x and y" means the same as "y after x", and "walk left" the same as "turn left and walk".
#    There are fewer than half as many meanings as commands.
#
#    ```python
#    import scanlib
#
#    commands = scanlib.generate()
#    meanings = {command.actions for command in commands}
#    print(f"{len(commands):,} commands have {len(meanings):,} meanings")
#    ```
#
#    ```text
#    20,910 commands have 9,228 meanings
#    ```
#
#    </details>
