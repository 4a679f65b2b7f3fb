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
# # A random split
#
# *The paper's Experiment 1.*
#
# Train a network on some SCAN commands, drawn at random, and test it on the rest. Every test
# command is new to it. Can it carry them out, and from how few examples?
#
# **The claim** of {cite:t}`lake2018`: it can, almost perfectly, and a few percent of all commands
# are enough.
#
# ```{admonition} Often misquoted
# :class: warning
# The paper's 99.8% belongs to this random split of SCAN. It is not a score for
# translation, nor for the splits that test systematic generalization.
# ```

# %% tags=["parameters", "hide-cell"]
rerun = "one"  # "none" only redraws; "all" trains every run of this chapter
seed = 1000
jobs = None  # all cores
output_dir = None  # results/local
trials = 100_000
model = "small"  # one layer of 100 units, which is not one of the paper's; or any preset
percent = 80  # of all commands, to train on

# %% tags=["hide-cell"]
import pandas as pd

import scanlib
from scanlib import plots
from scanlib.book.chapter import Chapter
from scanlib.errors import check_choice, whole_number
from scanlib.statistics import summary
from scanlib.studies.scan import analysis, paper
from scanlib.studies.scan.experiments import COVERAGE, SEEDS, across, both_models

chapter = Chapter(
    "exp1_simple",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    trials=trials,
    own=["model", "percent"],
)
models = {"small": scanlib.Architecture(layers=1, hidden=100, dropout=0.1), **scanlib.PRESETS}
check_choice("model", model, models)
your_split = f"random_p{whole_number('percent', percent, least=1, most=99)}"
your_run = chapter.run(your_split, models[model])
store = chapter.store()

# %% [markdown]
# ## Our result
#
# Each run's seed draws its own split, as well as its starting weights and its trials.

# %%
for name in ("random_p80", "random_p2"):
    print(scanlib.load_split(name, seed=0))

# %% tags=["hide-input"] mystnb={"image": {"alt": "Test accuracy of each run on the 80% split, and against the share of commands trained on, beside the paper's values."}, "figure": {"caption": "Test accuracy on random splits. Dots are five runs; bars are their mean ± SEM. On the right, the paper's values were measured from its Figure 3."}}
results = store.results(both_models("random_p80"))
sparse = store.results(across([f"random_p{n}" for n in COVERAGE], "overall-best"))


def with_percent(results):
    table = analysis.accuracies(results)
    return table.assign(percent=[int(x.run.split_name.removeprefix("random_p")) for x in results])


def headline(fresh=()):
    yours = with_percent(fresh)
    if fresh and model == "small":
        yours["model"] = "smaller\nstand-in"
    on_left = percent == 80 or model != "overall-best"
    if fresh and on_left and percent != 80:
        yours["model"] += f"\nat {percent}%"
    return plots.against_paper(
        plots.Panel(
            with_percent(results),
            x="model",
            title="80% of commands",
            paper=paper.reported_on("random_p80"),
            fresh=yours if on_left else None,
        ),
        plots.Panel(
            with_percent(sparse),
            x="percent",
            xlabel="Percent of commands in training",
            title="overall-best with fewer commands",
            paper=paper.COVERAGE,
            fresh=None if on_left else yours,
        ),
        min_width=3.4,
    )


runs = with_percent(results + sparse)
chapter.show("accuracy", headline(), runs)

# %% tags=["hide-input"]
chapter.table(summary(runs, ["percent", "model"], ["train", "test"]))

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

# %% tags=["hide-input"]
coverage = pd.DataFrame(
    {"percent": n, **analysis.clause_coverage(scanlib.load_split(f"random_p{n}", draw))}
    for n in COVERAGE[:4]
    for draw in SEEDS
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

# %% tags=["hide-input"] mystnb={"image": {"alt": "Training and test accuracy over 100,000 trials on random splits."}, "figure": {"caption": "Learning curves of overall-best, one line for each of five runs, on fixed samples of 200 training and 200 test commands."}}
curves = analysis.curves(results + sparse)
shown = curves[(curves.model == "overall-best") & curves.split.isin(["random_p80", "random_p2"])]
chapter.show("curves", plots.learning_curves(shown, by="split", hue="commands"), shown)

# %% tags=["hide-input"]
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
# from a learner of many local patterns. The next chapters choose the test commands so that the two
# come apart.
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
# papermill notebooks/exp1_simple.ipynb results/local/exp1_simple.ipynb --log-output
# ```
#
# To stay under three minutes this trains a **smaller stand-in**, an LSTM with one layer of 100
# units, under the full protocol. Add `-p model overall-best` for the paper's network, and
# `-p percent 2` for fewer commands.
#
# As given, the command took <!-- generated: time_exp1_simple -->81 s on a 2-core AMD EPYC<!-- end -->.
# The manual has [every parameter](../book/manual/rerunning).

# %% tags=["fresh", "nbval-ignore-output", "remove-output", "hide-input"]
if rerun == "one" and model == "small":
    print("This is a smaller stand-in for the paper's network.")
reported, _ = paper.REPORTED.get((your_split, model), (None, None))
fresh = chapter.fresh(your_run, paper=reported)
if fresh:
    chapter.show("fresh", headline(fresh), analysis.accuracies(fresh))

# %% [markdown]
# ## Exercises
#
# 1. Every run has the same number of trials. About how often does a network see each training
#    command at 80%, and at 1%?
#
#    ````{dropdown} Solution
#    About six times, and about 480 times. Low coverage does not mean less training.
#
#    ```python
#    import scanlib
#
#    times = [100_000 / len(scanlib.load_split(x).train) for x in ("random_p80", "random_p1")]
#    assert [round(n) for n in times] == [6, 478]
#    ```
#    ````
#
# 2. No test *command* occurs in training. Is that true of the test *action sequences*?
#
#    ````{dropdown} Solution
#    No. "x and y" means the same as "y after x", so most answers have been seen under another
#    command. That is why leakage is checked on commands.
#
#    ```python
#    import scanlib
#
#    split = scanlib.load_split("random_p80")
#    seen = {line.actions for line in split.train}
#    assert sum(line.actions in seen for line in split.test) > 0.75 * len(split.test)
#    ```
#    ````
