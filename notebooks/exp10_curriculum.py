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
# # The order of examples
#
# SCAN's networks get their examples at random. Would another choice of examples, or another order, help a learner to compose?
#
# **The claim** of [Dekker et al. (2022)](https://doi.org/10.1073/pnas.2205582119): people combine two rules better when the examples vary one thing at a
# time (*aligned*) and come in blocks, and they tend to learn one rule before the other. A network with *Hebbian gating* shows the same effects, and standard networks do not.
#
# **Our gated network shows those effects on the task that we tuned it for, and not on a second one.**

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
cues = "aligned"  # or "misaligned"
order = "blocked"  # or "interleaved", or "alternating"
mapping = "grid"  # or "polar", or "polar coordinates"
eta = 0.1  # the Hebbian rate; 0 for no gating
sigma = 1.0  # the size of the first weights
alpha = 0.03  # the gradient step

# %% tags=["remove-cell"]
import pandas as pd

from scanbook import plots, tables
from scanbook.chapter import Chapter
from scanbook.studies.curriculum import experiments, pictures, runs

chapter = Chapter(
    "exp10_curriculum",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    own=["cues", "order", "mapping", "eta", "sigma", "alpha"],
)
store = chapter.store()

# %% tags=["remove-input"] mystnb={"image": {"alt": "Accuracy on held-out cues of gated, ungated, ordinary and linear networks under six curricula on the grid."}}
cells = tables.traced(
    runs.learners, store.results([*experiments.MAIN, *experiments.WITHOUT_MODULES])
)
axis_labels = "Order of the examples", "Held-out cues right (%)"


def headline(table):
    return plots.dots_with_means(table, "cues", "order", "held out", "model", *axis_labels)


on_grid = cells[cells.mapping == "grid"]
chapter.show("grid", headline(on_grid), on_grid)

# %% [markdown] tags=["caption"]
# *Accuracy on new cases, in a small task of colours and shapes. Dots are networks, 100 in each condition; markers are means, with 95% bootstrap intervals.*

# %% [markdown]
# ## The task
#
# This is a conceptual replication: we saw only that paper's abstract. The task follows later work that reused it
# ([Russin et al., 2024](https://arxiv.org/abs/2402.08674)), and the network is our own.
#
# The learner sees a coloured shape, called a *cue*, and must give the point in the plane that it stands
# for. There are five colours and five shapes, and so 25 cues. In the *grid* mapping, colour sets x and
# shape sets y. In the *polar* mapping, they set the distance from the centre and the angle. A learner is
# trained on nine cues, 14 times over, and tested on the other 16. An answer is right if both
# coordinates are less than halfway to those of the next colour or shape.
#
# Picture the 25 cues as a table of five colours by five shapes. The nine training cues lie on two lines, or
# *arms*, that cross at the centre. *Aligned* arms are the middle row and the middle column, so along each
# only the colour or only the shape changes. *Misaligned* arms are the two diagonals, along which both
# change. A *pass* shows each of the nine once.

# %% tags=["remove-input"] mystnb={"image": {"alt": "The 25 cues at their places on the grid and on the polar mapping, with the nine trained cues filled in."}}
places = pictures.places()
chapter.show("task", pictures.arenas(places), places)

# %% [markdown] tags=["caption"]
# *Where each cue points, filled if it is trained. Both sets show every colour and every shape, in
# two arms that share a centre.*

# %% [markdown]
# A *blocked* pass goes through one arm, the centre, and the other arm. An *interleaved* pass is
# shuffled. An *alternating* pass changes arm at every trial; we could not establish whether the study
# compared blocks with shuffled passes or with alternating ones.
#
# ## The network
#
# The input has ten numbers: a one-hot colour and a one-hot shape. Each coordinate $k$ of the output has its
# own small network, or *module*, with 32 hidden units. A *gate*, between 0 and 1, sets how much of each
# input reaches each module:
#
# $$g_{ki} = \frac{e^{A_{ki}}}{e^{A_{1i}} + e^{A_{2i}}}$$
#
# $$\hat y_k = v_k \cdot \mathrm{relu}(W_k (g_k \odot x) + b_k) + d_k$$
#
# $W$ starts normal with standard deviation $\sigma = 1$. Each trial takes three gradient steps of
# size $\alpha = 0.03$ on the squared error. The gates follow a *Hebbian* rule, which links things that
# happen together: whenever input $i$ and coordinate $k$ have both changed since the last trial of a pass,
# $A_{ki}$ grows by $\eta = 0.1$. With $\eta = 0$ the network is *ungated*, and every gate stays at a half.
# We also train an *ordinary* network with no modules, and a *linear* one, for which the grid is easy: it
# is a linear function of the inputs. Both have one layer of 64 units, and inputs halved as the ungated one has.
#
# > **The effect is built in.**
# > This rule is ours. It learns which input belongs to which module only when exactly one coordinate
# > changes between trials, which is what
# > aligned blocks do at every step. We also picked its settings from a pilot on the grid. So the
# > results show that such a mechanism is enough. They are no evidence that people have it.

# %% [markdown]
# ## Do it once
#
# One run trains 100 networks side by side, under one curriculum. With the parameters folded above, these cells work as a script.

# %% tags=["once"]
import numpy as np

from scanbook.studies.curriculum import task
from scanbook.studies.curriculum.runs import curriculum

run = curriculum(cues, order, mapping, eta=eta, sigma=sigma, alpha=alpha, seed=seed)
one_pass = task.one_pass(cues, order, np.random.default_rng(run.seed))
print("A pass, as colour/shape:", *(f"{task.COLOUR[cue]}/{task.SHAPE[cue]}" for cue in one_pass))

# %% tags=["nbval-ignore-output", "remove-cell"]
run = chapter.announce(run)  # unchanged, unless a test shortens it

# %% tags=["once", "nbval-ignore-output"]
from scanbook.study import perform

if rerun == "one":
    result = perform(run, out=output_dir)
    record = result.record

# %% tags=["once", "nbval-ignore-output", "remove-input"] mystnb={"image": {"alt": "Accuracy on trained and on held-out cues over the passes of one run."}}
if rerun == "one":
    chapter.report(record, run)
    chapter.show_curve(record, "Passes")

# %% [markdown] tags=["caption"]
# *The learning curve of this one run, as the mean of its networks.*

# %% [markdown]
# Here is where the first network places four cues that it never saw, and how all of them do.

# %% tags=["once", "nbval-ignore-output"]
from scanbook.study import read_outputs

if rerun == "one":
    answers, targets = read_outputs(record)["final"][0], task.targets(mapping).round(3).tolist()
    for cue in np.flatnonzero(~task.trained(cues))[::4]:
        print(f"{task.COLOUR[cue]}/{task.SHAPE[cue]} → {answers[cue]}, for {targets[cue]}")
    print(f"Held-out cues right, over all the networks: {record.metrics['held out']:.1f}%")

# %% [markdown]
# ## The published runs

# %% tags=["remove-input"]
means = cells.groupby(["mapping", "model", "cues", "order"])["held out"].mean()
gated, ungated = means["grid", "gated"], means["grid", "ungated"]
aligned, misaligned = gated["aligned"], gated["misaligned"]
chapter.say(
    f"The ungated network gets at most {ungated.max():.0f}% of the new cues right. With gating, "
    f"aligned blocks give {aligned.blocked:.0f}%. Shuffling the same cues gives "
    f"{aligned.interleaved:.0f}%, and misaligned blocks {misaligned.blocked:.0f}%.",
    holds=ungated.max() < 30 and aligned.blocked > aligned.interleaved > misaligned.blocked,
)
chapter.say(
    f"On misaligned cues the effect of order is reversed: alternating gives "
    f"{misaligned.alternating:.0f}%. There, only a step *between* the arms can keep one coordinate "
    "fixed. What helps this network is changing one thing at a time, and not blocks as such.",
    holds=misaligned.alternating > misaligned.interleaved > misaligned.blocked,
)
columns = ["trained", "held out", "never trained", "generalizers"]
table = on_grid[on_grid.model.isin(["gated", "ungated"])].groupby(
    ["model", "curriculum"], sort=False
)
chapter.table(table[columns].mean().round().astype(int).reset_index())

# %% [markdown]
# The table is in percent. "Never trained" are the eight cues that both sets hold out. A network is a
# *generalizer* if its answers look more like aiming at the true places than like guessing. We model aiming
# as a Gaussian around the true place, with a standard deviation of 0.1 and 1% of random answers. Guessing
# is uniform over a circle of radius 1.5.
#
# ### The polar mapping

# %% tags=["remove-input"] mystnb={"image": {"alt": "Accuracy on held-out cues of gated and ungated networks on the polar mapping, when they output x and y and when they output distance and bearing."}}
titles = {"polar": "outputs are x and y", "polar coordinates": "outputs are distance and bearing"}
polar = cells[cells.mapping.isin(titles) & (cells.cues == "aligned")].replace({"mapping": titles})
figure = plots.dots_with_means(polar, "mapping", "order", "held out", "model", *axis_labels)
chapter.show("polar", figure, polar)

# %% [markdown] tags=["caption"]
# *Held-out accuracy on the polar mapping, with aligned cues. Dots are networks; markers are means,
# with 95% bootstrap intervals.*

# %% tags=["remove-input"]
blocks = means[:, :, "aligned", "blocked"]
chapter.say(
    f"Here gating buys nothing: {blocks['polar', 'gated']:.0f}% with it, and "
    f"{blocks['polar', 'ungated']:.0f}% without. Each coordinate is now a product of colour and "
    "shape, so there is nothing for the gates to separate. If the network outputs distance and bearing "
    f"instead, it gets {blocks['polar coordinates', 'gated']:.0f}%, exactly as on the grid. It *is* the "
    "grid under another name: we have handed over the coordinates that it should have found.",
    holds=abs(blocks["polar", "gated"] - blocks["polar", "ungated"]) < 5
    and blocks["polar coordinates", "gated"] == blocks["grid", "gated"],
)

# %% [markdown]
# ### When each axis is learned
#
# An axis counts as learned once it is right for 80% of the held-out cues.

# %% tags=["remove-input"] mystnb={"image": {"alt": "For gated networks, counts of the pass at which the first axis was learned against the pass at which the second was."}}
chosen = on_grid.query("model == 'gated' and cues == 'aligned' and order != 'alternating'")
passes = [*range(1, int(chosen.passes.max()) + 1), "–"]


def when(table):
    first, second = (table[f"{x} axis"].astype(object).fillna("–") for x in ("first", "second"))
    counts = pd.crosstab(second, first).reindex(index=passes[::-1], columns=passes, fill_value=0)
    return counts.rename_axis(index="Pass for the second axis", columns="Pass for the first axis")


maps = {name: when(table) for name, table in chosen.groupby("order")}
chapter.show("axes", plots.heat_maps(maps, "Networks (darkest: 8 or more)", most=8), chosen)

# %% [markdown] tags=["caption"]
# *The pass at which each of 100 gated networks learned its first and its second axis, on the
# aligned grid; a dash means never. A network on the diagonal learned both together.*

# %% tags=["remove-input"]
both = chosen.query("order == 'blocked'").dropna(subset="second axis")
gap = (both["second axis"] - both["first axis"]).mean()
linear = on_grid.query("model == 'linear' and curriculum == 'aligned blocked'")
linear_gap = (linear["second axis"] - linear["first axis"]).mean()
chapter.say(
    f"With blocks, {len(both)} networks learn both axes, on average {gap:.1f} passes apart. That "
    f"looks like people, but it says little. The linear network's axes are {linear_gap:.1f} passes "
    "apart too: two parts that start from different random weights seldom finish together.",
    holds=gap > 1 and linear_gap > 1,
)

# %% [markdown]
# ## A network without gating can do it too
#
# The ungated network's failure depends on its settings. Here the first weights and the step vary.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Held-out accuracy of ungated networks for three sizes of first weights and three gradient steps, under three curricula."}}
sweep = tables.traced(runs.learners, store.results(experiments.SWEEP))
names = {"index": "First weights, σ", "columns": "Step, α"}
maps = {
    name: table.pivot_table("held out", "sigma", "alpha").rename_axis(**names)
    for name, table in sweep.groupby("curriculum")
}
chapter.show("sweep", plots.heat_maps(maps, "Held-out cues right (%)", most=100), sweep)

# %% [markdown] tags=["caption"]
# *Held-out accuracy without gating, on the grid, as the mean of 100 networks. The
# bottom left cell has the settings used above.*

# %% tags=["remove-input"]
best = {name: table.loc[0.1, 0.2] for name, table in maps.items()}
fitted = sweep.query("sigma == 0.1 and alpha == 0.03").trained.mean()
chapter.say(
    f"With small first weights and a large step, aligned blocks give {best['aligned blocked']:.0f}% "
    f"with no gating at all. The misaligned set, on which people do worse, gives "
    f"{best['misaligned blocked']:.0f}%. Both settings matter: with small weights and the small step, "
    f"the networks fit only {fitted:.0f}% of their training cues in the time.",
    holds=best["misaligned blocked"] > best["aligned blocked"] > 70 and fitted < 60,
)
chapter.say(
    f"Order matters to this network without gating too: aligned cues that are shuffled give {best['aligned interleaved']:.0f}%.",
    holds=best["aligned blocked"] > best["aligned interleaved"] + 10,
)

# %% [markdown]
# ## What it means
#
# What order buys depends on the learner. Gating is one way to use it, and we gave ours a rule that fits
# the grid. But plain gradient descent can gain from blocks as well. On a task this small, whether a
# network composes can turn on a setting as dull as the size of its first weights.
#
# > **Often misquoted.**
# > Aligned and misaligned training are not the same cues in another order: the cues differ. The study
# > reports a benefit of the good curriculum, and not that people fail without it. And standard
# > networks *can* solve the grid.
#
# ## The claims, scored
#
# We saw none of the study's numbers, so these are directions. Those that our pilot shaped are left
# out of the [scorecard](../book/scorecard.md)'s totals.

# %% tags=["remove-input"]
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp10_curriculum.ipynb results/local/exp10_curriculum.ipynb --log-output
# ```
#
# This draws its 100 networks among the published ones. Try
# `-p eta 0 -p sigma 0.1 -p alpha 0.2`.
#
# It took <!-- generated: time_exp10_curriculum -->12 s on a 2-core AMD EPYC<!-- end -->.

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    yours = tables.traced(runs.learners, [result]).assign(model="your run")
    print(yours[[*columns, "diverged"]].mean().round(1).to_string())
    peers = cells[cells.mapping == run.settings.mapping]
    chapter.show("fresh", headline(pd.concat([peers, yours])), yours)

# %% [markdown]
# ## Exercises
#
# 1. The linear network is right everywhere after aligned training, but not after misaligned. Why?
#
#    <details><summary>Solution</summary>
#
#    The grid is linear in the inputs. The aligned inputs span the same space as all 25 cues, so any
#    linear fit to them is right. The misaligned ones leave two directions free, and along those the
#    first weights decide.
#
#    ```python
#    import numpy as np
#
#    from scanbook.studies.curriculum import task
#
#    inputs = task.inputs(np.random.default_rng(0))
#    print(f"All cues span {np.linalg.matrix_rank(inputs)} dimensions")
#    for cues in "aligned", "misaligned":
#        print(f"The {cues} ones span {np.linalg.matrix_rank(inputs[task.trained(cues)])}")
#    ```
#
#    ```text
#    All cues span 9 dimensions
#    The aligned ones span 9
#    The misaligned ones span 7
#    ```
#
#    </details>
#
# 2. On misaligned blocks, gated and ungated networks score exactly the same. Is that a bug?
#
#    <details><summary>Solution</summary>
#
#    No. Along a diagonal every step changes both coordinates, so $A_{1i}$ and $A_{2i}$ grow together
#    and every gate stays at a half. The two conditions have the same seed, so they are the same networks.
#
#    </details>
