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
# # Training for the symbols
#
# A SCAN network is asked only for actions. It is never asked what a command is made of. Would it
# compose better if it had to say that too?
#
# **The claim** of [Vankov and Bowers (2020)](https://doi.org/10.1098/rstb.2019.0309) is that it would. Their method, *VARS*, trains ordinary
# networks to describe their input as well as to answer. Their two tasks are not SCAN.
#
# **We find that the method helps.** But it also tells the network which *slot* of the description each thing goes in, and on the first task that
# extra input does about as well alone.

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
simulation = 1  # or 2
condition = "full VARS"  # or another of that simulation's
updates = None  # as many as in that simulation's published runs

# %% tags=["remove-cell"]
import pandas as pd

from scanbook import plots, statistics, tables
from scanbook.chapter import Chapter
from scanbook.studies.vars import experiments, odd_one_out
from scanbook.studies.vars import runs as analysis

chapter = Chapter(
    "exp12_vars",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    own=["simulation", "condition", "updates"],
)
store = chapter.store()
declared = {1: experiments.RECALL, 2: experiments.ODD_ONE_OUT, "longer": experiments.LONGER}
results = {n: store.results(x for runs in declared[n].values() for x in runs) for n in declared}
runs = {n: tables.traced(analysis.accuracies, each) for n, each in results.items()}
SCORES = ["train", "test", "train, in VARS", "test, in VARS"]


def panel(n, fresh=(), title=""):
    reported, yours = (
        experiments.REPORTED if n == 1 else {},
        analysis.accuracies(fresh) if fresh else None,
    )
    return plots.Panel(
        runs[n], "condition", title=title, paper=reported, fresh=yours, source="the authors' runs"
    )


# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy of each run of the recall task, in six conditions, beside the authors' runs."}}
chapter.show("recall", plots.against_paper(panel(1)), runs[1])

# %% [markdown] tags=["caption"]
# *Recalling a word in a role that training never gave it, after shorter training than the authors'. Dots are runs that we trained beforehand; bars are their mean ± standard error (SEM).*

# %% [markdown]
# ## A structure as a vector
#
# Take "the dog chases the cat", which we write as chases(dog, cat). It has three *symbols*, and a structure: "dog" is
# the first argument of "chases", and "cat" is the second. A network can only output a vector of a fixed length. So the
# authors write the structure in *VARS*, their "vectors approach to representing symbols".
#
# ![The symbols cat, chases and dog are put in slots 0, 1 and 2. A table S marks each slot's symbol, and two tables B mark that the first argument of slot 1 is in slot 2 and its second in slot 0. The network gets the example and its slots, and gives its answer and the tables.](../book/figures/vars_target.svg)
#
# VARS has a few numbered places, called *slots*. The table $S$ says which symbol is in each slot. The two tables $B$ hold the
# *bindings*, one for first arguments and one for second. Each has a row for every slot, which marks the slot that holds that argument. All the tables are laid end to end, as one vector.
#
# A slot has no fixed meaning. For each example, the symbols are put in slots at random, and the network is told where
# each went. So in time it is trained on every symbol in every slot. Here is the same structure with two choices of slots.
# The second is that of the diagram. In the first, $B$ opens with the row `010`: "chases", in slot 0, has its first argument in slot 1.

# %%
import numpy as np

from scanbook.studies.vars import encoding, recall

names = ["chases", "dog", "cat"]
for slots in [0, 1, 2], [1, 2, 0]:
    vector = encoding.encode(np.arange(3), recall.BINDINGS, np.array(slots), size=3)
    rows = ["".join(str(int(unit)) for unit in row) for row in vector.reshape(-1, 3)]
    print("S:", *rows[:3], " B:", *rows[3:], " means", *encoding.decode(vector, 3, names))

# %% [markdown]
# ## Recalling a filler by its role
#
# The first task tests memory. In chases(dog, cat) there are three *roles*: the predicate, its first argument and its
# second. What stands in a role is its *filler*. An LSTM is shown the three roles one at a time, each with one of ten
# fillers. It is then shown one role again, and must name the filler that came with it.
#
# In training, one filler never comes with one of the roles. It is as if the dog were often chased, but never
# did the chasing. The test asks for just that pair, much as add-jump asks for "jump" in a new place.
#
# The authors compare three ways to train, which are the first three *conditions* below. We add three more, to find out
# which part of the method does the work. Every condition is trained to give the answer.
#
# | Condition | Is it told the slots? | What else it must output |
# | --- | --- | --- |
# | baseline | no | nothing |
# | symbols only | yes | $S$ |
# | full VARS | yes | $S$ and $B$ |
# | slot input only | yes | nothing |
# | fixed slots | yes, but each role always has the same slot | $S$ and $B$ |
# | hidden state | yes | nothing, but its hidden state is trained toward $S$ and $B$, by a squared error |

# %% [markdown]
# ## Do it once
#
# We train one network on that task, with full VARS. The parameter `simulation` is 1 for recall, and 2 for the odd one out.
# With the parameters folded above, these cells work as a script.

# %% tags=["once"]
from scanbook.studies.vars.runs import vars_run

run = vars_run(condition, simulation, seed=seed, updates=updates)
print(f"{run.settings.updates:,} updates, on {run.settings.task.BATCH} examples each")

# %% tags=["nbval-ignore-output", "remove-cell"]
run = chapter.announce(run)  # unchanged, unless a test shortens it

# %% tags=["once", "nbval-ignore-output"]
from scanbook.study import perform

if rerun == "one":
    result = perform(run, out=output_dir)
    record = result.record

# %% tags=["once", "nbval-ignore-output", "remove-input"] mystnb={"image": {"alt": "The training loss, and the accuracy of the answers and of the descriptions, as one network trains."}}
if rerun == "one":
    chapter.report(record, run)
    chapter.show_curve(record, "Updates")

# %% [markdown] tags=["caption"]
# *The learning curve of this one run, with the loss of a single batch. The lines marked VARS
# score the network's descriptions, and the others its answers.*

# %% [markdown]
# In recall, every test sequence asks for the held-out filler, which is number 0. These are the
# network's most frequent answers.

# %% tags=["once", "nbval-ignore-output"]
from collections import Counter

from scanbook.study import read_outputs

if rerun == "one":
    targets = run.settings.task.evaluation(seed, condition, "test").answers[:, -1].tolist()
    answers = read_outputs(record)["test"]
    for (answer, target), times in Counter(zip(answers, targets, strict=True)).most_common(4):
        print(f"{times:,} of {len(targets):,} times it answers {answer}, for {target}")

# %% [markdown]
# ## The published runs
#
# A blind guess scores 10%. Guessing one of the three fillers just shown scores 40%, since a filler can come twice.

# %% tags=["remove-input"]
chapter.say(
    "The authors stopped each run by its score on the test set. We give every run "
    f"{recall.UPDATES:,} updates, which is **shorter**: theirs averaged from "
    f"{min(experiments.AUTHORS_UPDATES.values()):,} with symbols only to "
    f"{max(experiments.AUTHORS_UPDATES.values()):,} with full VARS. Each role is held out in three of "
    "a condition's nine runs. Our LSTM has logistic gates, where their library's default may have been a "
    "piecewise linear one. We did not see the paper's tables, so we compare with runs that its authors left in their repository.",
    holds=runs[1].updates.max() < min(experiments.AUTHORS_UPDATES.values()),
    folded="Our runs are shorter than the authors'",
)

# %% tags=["remove-input"]
chapter.say(
    'In the table, "train" and "test" score the answers, and "in VARS" scores the descriptions.',
    holds=runs[1][SCORES].notna().any().all(),
)
chapter.table(tables.summary(runs[1], ["condition"], SCORES))

means = runs[1].groupby("condition")[["train", "test"]].mean()
chapter.say(
    f"Every condition learns its training sequences, to at least {means.train.min():.1f}%.",
    holds=means.train.min() > 95,
)
symbols, full = (experiments.REPORTED[name][0] for name in ("symbols only", "full VARS"))
chapter.say(
    f"On the new pair the baseline gets {means.test['baseline']:.0f}%, full VARS "
    f"{means.test['full VARS']:.0f}%, and the symbols alone {means.test['symbols only']:.0f}%. So there is "
    f"no sign that the bindings help. There was none in the authors' runs either, which got {full}% with them and {symbols}% without.",
    holds=means.test["symbols only"] > means.test["full VARS"] > means.test["baseline"] + 10,
)
described = runs[1].groupby("condition")["test, in VARS"].mean()
chapter.say(
    f"With full VARS the description itself is right for {described['full VARS']:.0f}% of the test. The "
    f"authors' longer runs reached {experiments.AUTHORS_DESCRIPTIONS}%.",
    holds=described["full VARS"] < experiments.AUTHORS_DESCRIPTIONS,
)

# %% [markdown]
# ### Is it the target?
#
# "Full VARS" and "symbols only" differ from the baseline in two ways. They must output a description, and they are
# told the random slots. Either change could be what helps. "Slot input only" has the second change without the first.

# %% tags=["remove-input"]
scores = dict(list(runs[1].groupby("condition").test))


def lead(name):
    """A condition's lead over the slot input alone, as Welch's 95% interval."""
    return pd.Series(
        statistics.difference_interval(scores[name], scores["slot input only"]), ["low", "high"]
    )


bound, unbound, pulled = map(lead, ["full VARS", "symbols only", "hidden state"])
chapter.say(
    f"**The random slots alone give {means.test['slot input only']:.0f}%**, with no symbolic target at "
    f"all. What the target adds to that is uncertain: from {bound.low:.0f} to {bound.high:+.0f} points for "
    f"full VARS, and from {unbound.low:.0f} to {unbound.high:+.0f} for symbols only (Welch's 95% "
    "intervals). The slots say nothing about the answer, so they may act as noise does. We did not test that.",
    holds=max(bound.low, unbound.low) < 0 and lead("baseline").high < 0,
)
chapter.say(
    f"With fixed slots the target gives {means.test['fixed slots']:.0f}%, or about the baseline's score. "
    "Fixing the slots takes the randomness out of both the input and the target, so this cannot say which mattered.",
    holds=abs(means.test["fixed slots"] - means.test["baseline"]) < 5,
)
chapter.say(
    f"Training the hidden state toward the description gives {means.test['hidden state']:.0f}%, which is worse than the slots "
    f"alone. Yet that state describes {described['hidden state']:.1f}% of the test sequences correctly. A "
    "network can hold the right structure, and not use it.",
    holds=pulled.high < 0 and described["hidden state"] > 95,
)

# %% tags=["remove-input"] mystnb={"image": {"alt": "Training and test accuracy over updates, in each of the six conditions."}}
along = tables.traced(analysis.curves, results[1])
chapter.show("curves", plots.learning_curves(along, "condition", "part", "Updates"), along)

# %% [markdown] tags=["caption"]
# *The recall task, with one line for each run.*

# %% tags=["remove-input"]
early = along.query("part == 'test' and trial <= 10_000")
early = early[early.trial == early.trial.max()].groupby("condition").accuracy.mean()
chapter.say(
    f"The curves suggest that the target buys speed. After 10,000 updates full VARS has "
    f"{early['full VARS']:.0f}%, and the slot input alone {early['slot input only']:.0f}%. The slot input's score is "
    "still rising when we stop, so a longer training could rank the conditions otherwise.",
    holds=min(early["full VARS"], means.test["slot input only"]) > early["slot input only"] + 10,
)

# %% [markdown]
# ## The odd one out, at a reduced size
#
# In the second task, a convolutional network sees a picture of three objects, one above another. Two share a colour or
# a shape, and it must say which is the odd one. In training the odd one is never green, and in the test it always is.
#
# The description has four symbols: the top, middle and bottom objects, and the relation *different from*. Its bindings say
# which object differs from which. The condition "objects only" leaves the relation out.

# %% tags=["remove-input"]
chapter.say(
    f"This is **smaller than the paper's**: our images have half the width, and a run has {odd_one_out.UPDATES:,} "
    "updates. That proved too few to learn the VARS output, so we gave two conditions the authors' "
    f"{experiments.LONG:,} as well. The six shapes are our own, and we leave out their comparison with a "
    "pretrained VGG16.",
    holds=runs[2].groupby("condition")["train, in VARS"].mean()["full VARS"] < 5,
)

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy of each run of the odd-one-out task, after a short and a long training."}}
titles = {n: f"Updates: {results[n][0].run.settings.updates:,}" for n in (2, "longer")}
both = pd.concat([runs[2], runs["longer"]])
figure = plots.against_paper(*(panel(n, title=title) for n, title in titles.items()))
chapter.show("odd_one_out", figure, both)

# %% [markdown] tags=["caption"]
# *Finding a green odd one, in smaller images than the paper's; a guess scores a third. Dots are three runs, and bars their
# mean ± SEM.*

# %% tags=["remove-input"]
chapter.table(tables.summary(both, ["updates", "condition"], SCORES))

short, long = (runs[n].groupby("condition")[SCORES].mean() for n in titles)
chapter.say(
    "After the short training no condition does better than a guess, and full VARS describes only "
    f"{short['train, in VARS']['full VARS']:.1f}% of its training images correctly.",
    holds=short.test.max() < 35 and short["train, in VARS"]["full VARS"] < 5,
)
chapter.say(
    f"After the long one it describes {long['train, in VARS']['full VARS']:.0f}% of them, and finds "
    f"{long.test['full VARS']:.0f}% of the green odd ones, against the baseline's {long.test['baseline']:.0f}%. "
    "Here we ran no control with the slot input alone.",
    holds=long.test["full VARS"] > long.test["baseline"] + 10,
)

# %% [markdown]
# ## What it means
#
# On both tasks VARS beats the baseline, as the paper says, although on the second it did so only once we trained for
# longer. Neither network generalizes perfectly. And it is not clear why VARS helps. In recall, much of the gain comes
# from being told random slots, with no description to output.
#
# VARS has a price: someone must know the structure of every training example. The gain is that training has
# practised every part of a test example's description, since each filler has been in every slot. But nothing forces the network to base its
# answer on its description.
#
# > **Often misquoted.**
# > VARS is an extra *output*, and not a target for the hidden state. Its slots are not stable roles. The
# > input changes as well as the loss. And neither task is SCAN.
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
# papermill notebooks/exp12_vars.ipynb results/local/exp12_vars.ipynb --log-output
# ```
#
# This draws its one run among the published ones. Try `-p condition baseline`, or
# `-p simulation 2`. It took <!-- generated: time_exp12_vars -->86 s on a 2-core AMD EPYC<!-- end -->.

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    yours = run.settings
    title = f"Updates: {yours.updates:,} in your run, {yours.task.UPDATES:,} in ours"
    figure = plots.against_paper(panel(yours.simulation, [result], title))
    chapter.show("fresh", figure, tables.traced(analysis.accuracies, [result]))

# %% [markdown]
# ## Exercises
#
# 1. With fixed slots, one unit of $S$ is never on in training. Which, and what follows?
#
#    <details><summary>Solution</summary>
#
#    The one for the held-out filler in the held-out role's slot. Training can only push it down, and yet
#    the test's description needs it. Shuffling the slots is what trains every unit of $S$.
#
#    </details>
#
# 2. The right answer is the same filler throughout the test. What could fool that test?
#
#    <details><summary>Solution</summary>
#
#    A network that always names that filler. Its training accuracy would give it away, which is why the
#    table shows both.
#
#    </details>
