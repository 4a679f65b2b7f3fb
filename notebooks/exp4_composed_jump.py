# ---
# jupyter:
#   jupytext:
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
# Bare "jump" [is not enough](exp2_addjump). Perhaps the network only lacks a hint that "jump" is a
# verb like the others. If so, one or two commands such as "jump twice after walk" should settle it.
# How many does it take?
#
# **The claim** of {cite:t}`lake2018`: there is no moment of insight. Accuracy climbs gradually with
# the number of examples.

# %% tags=["parameters", "hide-cell"]
rerun = "one"  # "none" only redraws; "all" trains every run of this chapter
seed = 1000
jobs = None  # all cores
output_dir = None  # results/local
trials = 100_000
model = "top-jump"
composed = 8  # composed "jump" commands in training

# %% tags=["hide-cell"]
from collections import Counter

import scanlib
from scanlib import plots
from scanlib.book.chapter import Chapter
from scanlib.claims import mean_accuracy
from scanlib.errors import whole_number
from scanlib.statistics import summary
from scanlib.studies.scan import analysis, paper
from scanlib.studies.scan.experiments import COMPOSED, TORCH_CHECK, across, composed_split

chapter = Chapter(
    "exp4_composed_jump",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    trials=trials,
    own=["model", "composed"],
)
your_split = composed_split(whole_number("composed", composed, least=0))
your_run = chapter.run(your_split, model)
store = chapter.store()

# %% [markdown]
# ## The splits
#
# Each seed draws its own commands. Together with bare "jump", they fill a tenth of the training lines.

# %%
split = scanlib.load_split("addprim_complex_jump_num2", seed=0)
for command, lines in Counter(x.command for x in split.train if "jump" in x.command).items():
    print(f"{lines} lines: {command}")

# %% [markdown]
# ## Our result
#
# As in the paper, the network is `top-jump`.

# %% tags=["hide-input"] mystnb={"image": {"alt": "Test accuracy of each run against the number of composed jump commands in training, beside the paper's values."}, "figure": {"caption": "Test accuracy on the remaining commands with jump. Dots are five runs; bars are their mean ± SEM. The paper's error bars, and its means for 1 to 4 commands, were measured from its Figure 5."}}
amounts = {composed_split(n): n for n in (0, *COMPOSED)}
results = store.results(across(amounts, "top-jump"))
runs = analysis.accuracies(results)
runs["composed"] = runs.split.map(amounts)


def headline(fresh=()):
    yours = analysis.accuracies(fresh).assign(composed=composed)
    reported = {n: paper.REPORTED[name, "top-jump"] for name, n in amounts.items()}
    label = 'Composed "jump" commands in training'
    title = f"top-jump, with your run of {model}" if fresh else ""
    return plots.against_paper(
        plots.Panel(runs, "composed", label, title, paper=reported, fresh=yours)
    )


chapter.show("accuracy", headline(), runs)

# %% tags=["hide-input"]
chapter.table(summary(runs, ["composed"], ["train", "test"]))

means = runs.groupby("composed").test.mean()
chapter.say(
    f"One composed command gives {means[1]:.1f}%, eight give {means[8]:.1f}%, and thirty-two give "
    f"{means[32]:.1f}%. The network does generalize from these examples, to thousands of other "
    "commands. But it does so by degrees.",
    holds=means[1] < 20 and means[1] < means[8] < means[32] and means[32] > 50,
)
chapter.say(
    f"Ours start faster than the paper's: four commands give {means[4]:.1f}%, against its "
    f"{paper.COMPOSED[4][0]}%. With so few, runs differ widely.",
    holds=means[4] > paper.COMPOSED[4][0] and runs[runs.composed == 4].test.std() > 5,
)

# %% [markdown]
# ## Can the compiled trainer be trusted?
#
# Our runs come from a [compiled trainer](../book/manual/performance), which tests hold equal to a
# plain PyTorch loop, gradient by gradient. As a check from end to end, one run with 32 composed
# commands was trained by the PyTorch loop, for all its trials. Rounding soon sends two runs on
# different paths, so what matters is whether it lies among the others.

# %% tags=["hide-input"] mystnb={"image": {"alt": "Learning curves of five compiled runs and one PyTorch run, on training and on test commands."}, "figure": {"caption": "Learning curves with 32 composed commands, one line for each run, on fixed samples of 200 commands."}}
compiled = store.results(across([composed_split(32)], "top-jump"))
plain = store.results([TORCH_CHECK])
curves = analysis.curves(compiled + plain)
curves["trainer"] = curves.engine.map({"compiled": "compiled trainer", "torch": "PyTorch loop"})
chapter.show("trainers", plots.learning_curves(curves, by="commands", hue="trainer"), curves)

# %% tags=["hide-input"]
scores, check = analysis.accuracies(compiled).test, mean_accuracy(plain)
chapter.say(
    f"The PyTorch run scores {check:.1f}%, and the compiled runs {scores.min():.1f}% to "
    f"{scores.max():.1f}%. That is within what chance allows for one more run.",
    holds=abs(check - scores.mean()) <= 3 * scores.std(),  # a 95% prediction interval at n = 5
)

# %% [markdown]
# ## What it means
#
# A learner who has a class of verbs needs one piece of evidence that "jump" belongs to it, and its
# curve would be a single step. The paper links the slower rise to networks' general need for large
# amounts of data.
#
# ## The paper's claims, scored
#
# The [scorecard](../book/scorecard) explains the verdicts.

# %% tags=["hide-input"]
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp4_composed_jump.ipynb results/local/exp4_composed_jump.ipynb --log-output
# ```
#
# This draws eight new composed commands, trains `top-jump` under the full protocol, and adds the
# run to the first figure. Try `-p composed 64` to go beyond the paper.
#
# As given, the command took <!-- generated: time_exp4_composed_jump -->2 min on a 2-core AMD EPYC<!-- end -->.
# The manual has [every parameter](../book/manual/rerunning).

# %% tags=["fresh", "nbval-ignore-output", "remove-output", "hide-input"]
reported, _ = paper.REPORTED.get((your_split, model), (None, None))
fresh = chapter.fresh(your_run, paper=reported)
if fresh:
    chapter.show("fresh", headline(fresh), analysis.accuracies(fresh))

# %% [markdown]
# ## Exercises
#
# 1. Runs with the same number of composed commands differ. Name two sources of that spread, and
#    separate them.
#
#    ````{dropdown} Solution
#    The seed decides both the network's own randomness and which commands are drawn. To hold the
#    commands fixed, load the split first.
#
#    ```python
#    import scanlib
#
#    one_draw = scanlib.load_split("addprim_complex_jump_num8", seed=0)
#    print(scanlib.compare("top-jump", one_draw, seeds=[0, 1]))
#    ```
#    ````
#
# 2. How many different clauses contain "jump"? About how many of them can 32 random commands show?
#
#    ````{dropdown} Solution
#    There are 21, and 32 commands usually show most of them. By then the task is close to a random
#    split.
#
#    ```python
#    import scanlib
#
#    def jump_clauses(commands):
#        return {x for command in commands for x in command.clauses if x.verb == "jump"}
#
#    train = scanlib.load_split("addprim_complex_jump_num32").train
#    assert len(jump_clauses(scanlib.generate())) == 21
#    assert len(jump_clauses(scanlib.parse(line.command) for line in train)) > 21 / 2
#    ```
#    ````
