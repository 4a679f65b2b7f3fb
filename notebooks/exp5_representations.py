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
# # What the encoder makes of "jump"
#
# *The paper's Experiment 3, Table 1.*
#
# After reading a command, the encoder's state is all that a decoder without attention gets. If
# "jump" were a verb like any other, its state should lie near those of "run" and "walk". Does it?
#
# **The claim** of [Lake and Baroni (2018)](https://arxiv.org/abs/1711.00350): after add-jump
# training it does not. "run" has close neighbours among the training commands, and "jump" has none.
#
# **We too find that "jump" stands apart, but much less.** For "jump twice", the paper's conclusion fails here.

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
trials = 100_000
model = None  # a name in scanlib.PRESETS, to train a network and study that
folder = None  # the folder of an add-jump run that you have trained, to study that
probes = "run, jump, run twice, jump twice"  # whose neighbours to list
commands = "run, run twice, run left, run opposite right, run around right"  # what to project

# %% tags=["remove-cell"]
import pandas as pd

from scanbook import claims, plots, tables
from scanbook.chapter import Chapter
from scanbook.studies.scan import analysis, experiments, geometry, last_states, paper, pictures

chapter = Chapter(
    "exp5_representations",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    trials=trials,
    own=["model", "folder"],
    views=["probes", "commands"],
)
if model is not None:  # it is trained, so there can be no folder to study
    chapter.check_choice("folder, beside a model,", folder, [None])
probes = ", ".join(geometry.as_commands("probes", probes))
commands = ", ".join(geometry.as_commands("commands", commands))
frames = geometry.frames_of(commands.split(", "))
store = chapter.store()


def median_record(split, model):
    return claims.median_run(store.results(experiments.condition(split, model))).record


if rerun == "all":
    folder = median_record("addprim_jump", "overall-best").folder

# %% tags=["remove-input"] mystnb={"image": {"alt": "The cosine of the nearest training command for run, jump, run twice and jump twice, in five runs."}}
results = store.results(experiments.condition("addprim_jump", "overall-best"))
readings = {"top_layer": "Top layer", "all_layers": "Both layers"}
nearest = pd.DataFrame(
    {"reading": reading, "probe": probe, "seed": x.run.seed, "status": x.record.status}
    | {"cosine": analysis.neighbours(x, probe, reading)[0][1]}
    | tables.origin(x.record)
    for reading in readings
    for probe in paper.TABLE_1
    for x in results
)
reported = {probe: (row[0][1], None) for probe, row in paper.TABLE_1.items()}
panels = [
    plots.Panel(nearest[nearest.reading == key], "probe", title=title, y="cosine", paper=reported)
    for key, title in readings.items()
]
chapter.show(
    "nearest",
    plots.against_paper(*panels, ylabel="Cosine", ylim=(min(0, nearest.cosine.min() - 0.05), 1.1)),
    nearest,
)

# %% [markdown] tags=["caption"]
# *How near each command lies to its nearest training command: a cosine of 1 is the same direction. Dots are five runs, with
# bars at their mean ± standard error; the paper had one run.*

# %% [markdown]
# ## Do it once
#
# We look inside one network. By default nothing is trained: the network is `overall-best`, an LSTM with
# two layers of 200 units and no attention, from the median of our five *published runs* on add-jump.
# With the parameters folded above, these cells work as a script.

# %% tags=["once"]
import scanlib

split = scanlib.load_split("addprim_jump")
protocol = scanlib.Protocol(trials=trials)
print(split)

# %% tags=["nbval-ignore-output", "remove-cell"]
if model is not None and rerun == "one":
    split, _, protocol = chapter.plan(
        split, model, protocol
    )  # unchanged, unless a test shortens them

# %% tags=["once"]
from scanbook.studies.scan.analysis import published_median

if model is not None and rerun == "one":
    record = scanlib.train(split, model, seed=seed, protocol=protocol, out=output_dir, force=True)
elif folder is not None:
    record = scanlib.Record.read(folder)
else:
    record = published_median(split.name, "overall-best")

network = scanlib.Network.load(record.weights)
for command in "run twice", "jump twice":
    print(f"{command} → {network.predict(command)}")

# %% tags=["once", "remove-input"] mystnb={"image": {"alt": "The training loss, and the accuracy on training and on test lines, as this network trained."}}
chapter.report(record)
chapter.show_curve(record)

# %% [markdown] tags=["caption"]
# *This run's learning curve, with accuracy on fixed samples of the commands.*

# %% [markdown]
# `represent` gives the encoder's state after it has read a command, with a vector for each layer. The
# paper does not say which layers it used, and we take the top one. The *cosine* of two vectors is 1 if
# they point the same way, and 0 if they are at right angles. For vectors of unit length it is their
# dot product. A command's *neighbours* are the training commands with the highest cosines.

# %% tags=["once"]
from torch.nn.functional import normalize


def vectors(sentences):
    return normalize(network.represent(sentences)[:, -1], dim=1)


known = sorted({line.command for line in split.train})
known_vectors = vectors(known)
for probe in probes.split(", "):
    cosines = (known_vectors @ vectors([probe])[0]).tolist()
    ranked = sorted(zip(cosines, known, strict=True), reverse=True)
    neighbours = [f"{command} {cosine:.2f}" for cosine, command in ranked if command != probe]
    print(f"{probe}: {'; '.join(neighbours[:5])}")

# %% [markdown]
# To see many states at once, we fill each *frame*, such as "_ twice", with each of the four verbs.
# *Principal component analysis* (PCA) then finds the two directions in which those states differ most.

# %% tags=["once"]
from itertools import product

from sklearn.decomposition import PCA

from scanbook.studies.scan.geometry import frames_of

pairs = list(product(frames_of(commands.split(", ")), ["walk", "look", "run", "jump"]))
pca = PCA(n_components=2, svd_solver="full")
places = pca.fit_transform(vectors([frame.replace("_", verb) for frame, verb in pairs]).numpy())
print(f"Two directions hold {pca.explained_variance_ratio_.sum():.0%} of the variance.")

# %% tags=["once", "remove-input"] mystnb={"image": {"alt": "Encoder states of four verbs in several frames, projected to two dimensions."}}
points = pd.DataFrame(pairs, columns=["frame", "verb"]).assign(x=places[:, 0], y=places[:, 1])
chapter.show("once", pictures.projections({"": points}), points.assign(**tables.origin(record)))

# %% [markdown] tags=["caption"]
# *The encoder's states in this one network. Lines join the four verbs of one frame.*

# %% [markdown]
# ## The published runs
#
# Here are the neighbours in the median run of `overall-best`, beside those of the paper's Table 1.


# %% tags=["remove-input"]
def listed(neighbours):
    return "; ".join(f"{command} **{cosine:.2f}**" for command, cosine in neighbours)


table = pd.DataFrame(
    {"Command": probe, "Ours": listed(analysis.neighbours(claims.median_run(results), probe))}
    | {"The paper": listed(theirs)}
    for probe, theirs in paper.TABLE_1.items()
)
chapter.table(table)

# %% tags=["remove-input"]
mean = nearest[nearest.reading == "top_layer"].groupby("probe").cosine.mean()
chapter.say(
    f'On average the nearest training command has a cosine of {mean["run"]:.2f} with "run", and '
    f'{mean["jump"]:.2f} with "jump". For "run twice" and "jump twice" the figures are '
    f'{mean["run twice"]:.2f} and {mean["jump twice"]:.2f}. "jump" is the more isolated.',
    holds=mean["jump"] < mean["run"] and mean["jump twice"] < mean["run twice"],
)
chapter.say(
    f'But on average it is less isolated than in the paper, whose run had {reported["jump"][0]} for "jump" and '
    f'{reported["jump twice"][0]} for "jump twice". Reading both layers does not close that gap.',
    holds=all(
        nearest[nearest.probe == x].groupby("reading").cosine.mean().min() > reported[x][0]
        for x in ("jump", "jump twice")
    ),
)

# %% [markdown]
# ## A side question: which state did the paper mean?
#
# Our cosines are higher than the paper's. It may have measured something else, so we tried twelve ways of reading
# the state. Some come closer, but none gives all of the paper's values.
#
# An LSTM has a *cell state*
# (PyTorch's `c_n`) beside its hidden state (`h_n`), and the state could be read before the end marker, EOS,
# or after it. Also, the tutorial that the
# paper cites left dropout on while testing, which adds noise to every state. We measured the same five networks
# in each of those ways. Each entry is the mean cosine with the nearest training command.

# %% tags=["remove-input"]
looks = store.results(experiments.STATES_ON_JUMP)
ways = [(x, y) for x in (*last_states.READINGS, last_states.BEFORE_EOS) for y in ("off", "on")]
cosines = pd.DataFrame(
    {
        probe: [
            sum(last_states.nearest_cosine(x.record, probe, *way) for x in looks) / len(looks)
            for way in ways
        ]
        for probe in paper.TABLE_1
    },
    pd.MultiIndex.from_tuples(ways, names=["State", "Dropout"]),
)
theirs = pd.Series({probe: mean for probe, (mean, _) in reported.items()})
shown = pd.concat(
    [
        pd.DataFrame(
            [theirs],
            pd.MultiIndex.from_tuples([("**The paper**", "not stated")], names=cosines.index.names),
        ),
        cosines,
    ]
)
chapter.table(shown.map("{:.2f}".format).reset_index())

usual, noisy = cosines.loc["top layer", "off"], cosines.loc["top layer", "on"]
chapter.say(
    f'Leaving dropout on moves "run" from {usual["run"]:.2f} to {noisy["run"]:.2f}, and "run twice" from '
    f'{usual["run twice"]:.2f} to {noisy["run twice"]:.2f}. But it does not lower "jump", which is then at {noisy["jump"]:.2f}.',
    holds=noisy["run"] < usual["run"] - 0.05 and noisy["jump"] > theirs["jump"] + 0.1,
)
closest = (cosines - theirs).abs().mean(axis=1).idxmin()
chapter.say(
    f'Reading the state before EOS brings "jump" down to {cosines["jump"][last_states.BEFORE_EOS, "off"]:.2f}. Of the twelve ways, '
    f"that one with dropout {closest[1]} is closest to the paper, although it still has {cosines['jump twice'][closest]:.2f} for "
    '"jump twice". Being the closest of twelve does not show that it is what the authors did.',
    holds=closest[0] == last_states.BEFORE_EOS
    and cosines["jump twice"][closest] > theirs["jump twice"] + 0.05,
)
with_dropout = store.results(experiments.STATES_ON_RANDOM)
cost = claims.mean_accuracy(
    store.results(experiments.condition("random_p80", "overall-best")[:3])
) - claims.mean_accuracy(with_dropout, "with_dropout")
chapter.say(
    f"If the authors had left dropout on while testing, they might not have noticed. In three of our networks, it lowers accuracy on the random split by only {cost:.1f} points.",
    holds=0 < cost < 2,
)

# %% [markdown]
# ## The same commands after two kinds of training
#
# We project the same frames for networks that were trained differently. Two dimensions hide a good
# deal, so each title also gives a number from the whole space: the mean cosine between a frame with
# "jump" and the same frame with another verb.


# %% tags=["remove-input"] mystnb={"image": {"alt": "Encoder states of four verbs in several frames, projected to two dimensions, after add-jump and after random-split training."}}
def draw(name, records):
    panels, rows = {}, []
    for title, stored in records.items():
        network = scanlib.Network.load(stored.weights)
        points, variance = geometry.project(network, frames)
        jump, run = (geometry.likeness(network, frames, verb) for verb in ("jump", "run"))
        panels[f"{title}\ncosine {jump:.2f}"] = points.assign(
            training=title, **tables.origin(stored)
        )
        rows.append((title, f"{jump:.2f}", f"{run:.2f}", f"{variance:.0%}"))
    chapter.show(name, pictures.projections(panels), pd.concat(panels.values()))
    columns = ["Training", '"jump" with other verbs', '"run" with walk, look', "Variance shown"]
    return pd.DataFrame(rows, columns=columns)


splits = {"Add-jump": "addprim_jump", "Random split": "random_p80"}
numbers = draw("projection", {x: median_record(name, "overall-best") for x, name in splits.items()})

# %% [markdown] tags=["caption"]
# *Encoder states in the median run of overall-best. Lines join the four verbs of one frame.*

# %% tags=["remove-input"]
chapter.table(numbers)

bare = {
    (title, verb): sum(analysis.verb_cosine(x, verb) for x in runs) / len(runs)
    for title, name in splits.items()
    for runs in [store.results(experiments.condition(name, "overall-best"))]
    for verb in ("jump", "run")
}
chapter.say(
    f'Over all the runs, bare "jump" has a mean cosine of {bare["Add-jump", "jump"]:.2f} with the '
    f'other verbs after add-jump training, where "run" has {bare["Add-jump", "run"]:.2f}. After the '
    f"random split the two are alike: {bare['Random split', 'jump']:.2f} and "
    f"{bare['Random split', 'run']:.2f}. The isolation comes from the training, not from the word.",
    holds=bare["Add-jump", "jump"] < bare["Add-jump", "run"] - 0.15
    and abs(bare["Random split", "jump"] - bare["Random split", "run"]) < 0.15,
)

# %% [markdown]
# ## Do examples pull "jump" in?
#
# The same picture for `top-jump`, trained with [a few composed commands](exp4_composed_jump.ipynb).

# %% tags=["remove-input"] mystnb={"image": {"alt": "Encoder states of four verbs in several frames, after training with 0, 4 and 32 composed jump commands."}}
amounts = (0, 4, 32)
numbers = draw(
    "composed",
    {f"{n} composed": median_record(experiments.composed_split(n), "top-jump") for n in amounts},
)

# %% [markdown] tags=["caption"]
# *Encoder states in the median run of top-jump, with 0, 4 and 32 composed commands. Lines join the
# four verbs of one frame.*

# %% tags=["remove-input"]
chapter.table(numbers)

closeness = pd.DataFrame(
    {"composed": n, "status": x.record.status}
    | {f'bare "{verb}"': analysis.verb_cosine(x, verb) for verb in ("jump", "run")}
    for n in amounts
    for x in store.results(experiments.condition(experiments.composed_split(n), "top-jump"))
)
jump = closeness.groupby("composed")['bare "jump"'].mean()
chapter.say(
    f'Over all runs, the mean cosine of bare "jump" with the other verbs is {jump[0]:.2f} with '
    f"no composed command, {jump[4]:.2f} with 4, and {jump[32]:.2f} with 32. So it "
    'moves only a little, and stays further out than "run". This decoder has attention, and need not '
    "rely on the encoder's last state. So it can learn to use the word correctly while that state still differs from the other verbs'.",
    holds=0 < jump[32] - jump[0] < 0.15
    and jump[32] < closeness[closeness.composed == 32]['bare "run"'].mean(),
)
score = claims.mean_accuracy(store.results(experiments.condition("addprim_jump", "top-jump")))
chapter.say(
    f'Being near to the other verbs does not guarantee success either. With no composed command, this model has "jump" far nearer to the other verbs '
    f"than `overall-best` does, and it still gets only {score:.2f}% of the test right.",
    holds=jump[0] > bare["Add-jump", "jump"] + 0.3 and score < 5,
)

# %% [markdown]
# ## What it means
#
# "run", "walk" and "look" stand in the same places in thousands of commands, so training has reason to
# represent them alike. It has no such reason for "jump". But we measured only the encoder's last state, and
# did not look inside the decoder. So these cosines show that the encoder treats "jump" differently. They do
# not show that this difference causes the errors.
#
# ## The paper's claims, scored
#
# The paper took its cosines from one run, so only its conclusions get a verdict. The [scorecard](../book/scorecard.md) says what we know of the difference.

# %% tags=["remove-input"]
chapter.show_claims(only_conclusions=True)

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp5_representations.ipynb results/local/exp5_representations.ipynb --log-output -p probes "walk left, jump left"
# ```
#
# This trains nothing: it computes from the stored weights. `-p probes` chooses whose neighbours are
# listed. `-p commands "run thrice, run and walk"` chooses what is projected; the first verb of each
# command is replaced by each of the four in turn. `-p model top-jump` trains a network of your own
# to look inside.
#
# It took <!-- generated: time_exp5_representations -->20 s on a 2-core AMD EPYC<!-- end -->.
#
# ## Exercises
#
# 1. A high cosine does not prove that the decoder treats two states alike. Why not?
#
#    <details><summary>Solution</summary>
#
#    The cosine weighs every unit equally, and the decoder does not. It must tell "run" from "walk"
#    however close they are. It also reads the LSTM's cells and its lower layer, which this vector
#    leaves out. Cosines suggest an explanation; the test scores are the evidence.
#
#    </details>
#
# 2. How near does "jump" lie to "run" in `top-jump`? What should you compare that with?
#
#    <details><summary>Solution</summary>
#
#    A cosine says little alone, since networks differ in how widely they spread their states. So set
#    it beside the cosines of "run" with the verbs that training used in the same way.
#
#    ```python
#    import torch
#
#    import scanlib
#    from scanbook.studies.scan.analysis import published_median
#
#    network = scanlib.Network.load(published_median("addprim_jump", "top-jump").weights)
#    for verb in "jump", "walk", "look":
#        state, run = network.represent([verb, "run"])[:, -1]
#        print(f'Cosine of "{verb}" with "run": {torch.cosine_similarity(state, run, dim=0):.2f}')
#    ```
#
#    ```text
#    Cosine of "jump" with "run": 0.81
#    Cosine of "walk" with "run": 0.88
#    Cosine of "look" with "run": 0.93
#    ```
#
#    </details>
