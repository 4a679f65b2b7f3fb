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
# # The best of 180
#
# *The search behind the paper's Experiments 1 to 3, up to 100 units, and our own tests of its top scores.*
#
# {cite:t}`lake2018` tried 180 architectures on each split, and report the one with the best test score.
# The best of many noisy scores is partly luck. How much of a top score is the architecture's doing?
#
# **The claim:** on each of the three hard splits, a network with attention scores highest. Simple recurrent
# networks (SRNs) fail even on the random split, unless they have attention.

# %% tags=["parameters", "hide-cell"]
rerun = "one"  # "none" only redraws; "all" trains every run of this chapter
seed = 1000
jobs = None  # all cores
output_dir = None  # results/local
trials = 100_000
split = "length"  # or "addprim_turn_left", "addprim_jump"

# %% tags=["hide-cell"]
import pandas as pd

from scanlib import plots
from scanlib.book.chapter import Chapter
from scanlib.errors import check_choice
from scanlib.statistics import plus_minus, summary
from scanlib.studies.scan import analysis, paper, pictures, search
from scanlib.studies.scan.experiments import TOP_MODEL

chapter = Chapter(
    "exp7_architectures",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    trials=trials,
    own=["split"],
)
check_choice("split", split, list(TOP_MODEL)[1:])
your_run = chapter.run(split, TOP_MODEL[split])
store = chapter.store()

# %% [markdown]
# ## The search
#
# We run the 108 architectures of up to 100 units on the four splits, at one seed, under the full protocol.
# The paper's overall best has 200 units, so that choice stays untested here. All share seed 0, and so the
# order of their examples. The manual says how to run
# [the whole search](../book/manual/rerunning.md#on-a-cluster).

# %% tags=["hide-input"] mystnb={"image": {"alt": "Test accuracy of 108 architectures on each of four splits, by cell, depth, width and dropout, with attention and without."}, "figure": {"caption": "Dots are architectures, at one seed each, and markers are their means. Only the first column includes SRNs. Each split has its own scale."}}
runs = search.with_factors(store.results(search.SMALL_SEARCH))
chapter.show("search", pictures.effects(runs), runs)

# %% [markdown]
# These did best on each split. They were picked by their test scores, as the paper's were.

# %% tags=["hide-input"]
chapter.table(search.winners(runs)[["split", "model", "train", "test"]].round(1))

# %% [markdown]
# ## The paper's top models at 25 seeds
#
# The paper reports means of five runs. With 25, we can ask how often five would reach its figure.

# %% tags=["hide-input"] mystnb={"image": {"alt": "Test accuracy of 25 runs of each of three top models, beside the paper's means."}, "figure": {"caption": "Each top model on its own split. Dots are runs; bars are their mean ± SEM."}}
many = analysis.accuracies(store.results(search.MANY_SEEDS))
reported = {model: paper.ACCURACY[name, model] for name, model in TOP_MODEL.items()}


def headline(fresh=()):
    theirs = {model: (reported[model], None) for model in many.model}
    return plots.against_paper(
        plots.Panel(many, "model", paper=theirs, fresh=analysis.accuracies(fresh))
    )


chapter.show("seeds", headline(), many)


# %% tags=["hide-input"]
def chance(scores, model, rivals):
    return 100 * (search.means_of_five(scores, rivals) >= reported[model]).mean()


chapter.table(
    pd.DataFrame(
        {"Model": model, "Paper": reported[model], "Ours": plus_minus(list(scores))}
        | {"Range": f"{scores.min():.1f} to {scores.max():.1f}"}
        | {"Five runs reach it": f"{chance(scores, model, 1):.1f}%"}
        | {"The best of 180 fives does": f"{chance(scores, model, 180):.1f}%"}
        for model, scores in many.groupby("model", sort=False).test
    )
)

# %% [markdown]
# Both shares come from drawing our runs with replacement. The last column is what selection could do if
# all 180 architectures were just like this one. Most are worse, so it overstates the luck. But a draw
# never goes beyond our 25 runs, so it misses luck that is rarer than that.

# %% [markdown]
# ## What the paper leaves open
#
# A gap might also come from [a choice that the paper does not state](../book/methods). We change four,
# one at a time, for the top model of two splits. The book's defaults stay as they are, since picking one by these scores would be tuning on
# the test set.

# %% tags=["hide-input"]
changed = search.with_readings(store, "length", "addprim_turn_left")
chapter.table(summary(changed, ["split", "reading"], ["train", "test"]))

# %% [markdown]
# ## The paper's claims, scored

# %% tags=["hide-input"]
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp7_architectures.ipynb results/local/exp7_architectures.ipynb --log-output
# ```
#
# This trains `top-length` in full, from one more seed. The manual has
# [every parameter](../book/manual/rerunning).

# %% tags=["fresh", "nbval-ignore-output", "remove-output", "hide-input"]
if fresh := chapter.fresh(your_run, paper=reported[TOP_MODEL[split]]):
    chapter.show("fresh", headline(fresh), analysis.accuracies(fresh))

# %% [markdown]
# ## Exercises
#
# 1. Suppose that 180 architectures are equally good, and that their means of five runs have a standard
#    error of 2 points. By how much does the winner seem to beat the average?
#
#    ````{dropdown} Solution
#    By about five and a half points.
#
#    ```python
#    import numpy as np
#
#    best = np.random.default_rng(0).normal(0, 2, (10_000, 180)).max(axis=1)
#    assert 5.3 < best.mean() < 5.6
#    ```
#    ````
#
# 2. Would choosing by a validation set, drawn from the training commands, have avoided that?
#
#    ```{dropdown} Solution
#    It would remove the bias. But on the hard splits it would choose almost blindly, since doing well on
#    commands like those of training says little about "jump twice".
#    ```
