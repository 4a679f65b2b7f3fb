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
# # The structure of the language
#
# SCAN is perfectly regular. Real languages are regular only in part. Does a network, like a person, learn a language better the more structure it has?
#
# **The claim** of [Galke et al. (2024)](https://doi.org/10.1038/s41467-024-55158-1): it does. Both recurrent networks and a large language model then
# generalize more systematically, agree more with each other, and answer more as people do.
#
# **Our recurrent networks show this too. But a learner that only copies the label of the most similar example scores just as well.** Our small
# language model gives no clear answer.

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains this chapter's runs, on the real languages
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
learner = "network"  # or "language model", "nearest scene"
languages = "generated"  # not the paper's; or "real"
count = 2  # learners of each language, up to 10
epochs = 50  # the paper has 100

# %% tags=["remove-cell"]
from scanbook import tables
from scanbook.chapter import Chapter
from scanbook.studies.structure import analysis, experiments, pictures

chapter = Chapter(
    "exp11_input_structure",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    own=["learner", "languages", "count", "epochs"],
)
store = chapter.store()
results = {kind: store.results(runs)[0] for kind, runs in experiments.RUNS.items()}
STAND_IN = "small stand-in LM"
scores = tables.traced(analysis.learners, results.values())
scores = scores.replace({"learner": {"language model": STAND_IN}})
MEASURES = ["memorization", "generalization", "agreement", "like people, new"]

# %% tags=["remove-input"] mystnb={"image": {"alt": "Four measures against the structure of the language, for people, networks, a small language model and the nearest-scene control."}}
chapter.show("structure", pictures.by_structure(scores, MEASURES), scores)

# %% [markdown] tags=["caption"]
# *Four scores on ten made-up languages. Dots are ten people, five networks and three prompts of a small stand-in language model; lines join their means.*

# %% [markdown]
# ## Ten languages
#
# We saw that paper's abstract and its released method, but not its scores, so we test only directions.
#
# A *scene* is one of four shapes, moving in one of sixteen directions. Groups of people made up
# labels for such scenes in a communication game.
# [Raviv et al. (2021)](https://doi.org/10.1016/j.cognition.2021.104620) chose ten of their
# languages, and taught each to ten new people. A language has 23 labelled scenes, and 13 new ones
# that have no right label.
#
# In one language, two scenes are "festii" and "festui". In another they are "kuim" and "goom". A language
# is structured if similar scenes have similar labels. For every pair of scenes, we take the distance
# between the scenes, and the edit distance between their labels. The language's *structure* is the
# correlation of those two distances.
#
# | Measure | Meaning |
# | --- | --- |
# | exact match | the share of familiar scenes whose label a learner gives exactly |
# | memorization | how near a learner's labels for the familiar scenes are to the true ones, from 0 to 1 |
# | generalization | whether it labels a new scene as it labels similar familiar ones. This is the correlation above, over pairs of one familiar and one new scene |
# | agreement | how near its labels for new scenes are to those of others of its kind |
# | like people | how near its labels, for new or for familiar scenes, are to one person's. For a person, to the next person's |
#
# These are the people's means, worked out from their logs:

# %% tags=["remove-input"]
people = scores[scores.learner == "people"].groupby("language", sort=False)
chapter.table(
    people[["structure", "exact match", *MEASURES[:3]]].mean().map("{:.2f}".format).reset_index()
)

# %% [markdown]
# ## Three more learners
#
# **The network.** A *speaker* LSTM spells a label for a scene, and a *listener* LSTM reads one.
# A person's lesson had three kinds of block: seeing scenes with their labels, picking the scene that a
# label names, and giving the label for a scene. Each network gets one person's lesson 100 times, with the
# trials of each block reshuffled. We train five for each language, where the paper had a hundred.
#
# **A small stand-in language model.** The paper prompted GPT-3.5. We prompt SmolLM2-135M-Instruct,
# which is far smaller, with the 23 items in three people's orders. Its weights do not change. Its
# scores say nothing about the paper's model.
#
# **The nearest scene.** Our control. It has every label by heart, and gives a new scene the label
# of the nearest familiar one. So its memorization and agreement are 1 by construction. It composes
# nothing, and a learner's generalization shows something only in so far as it is higher.

# %% [markdown]
# ## Do it once
#
# So that nothing need be downloaded, we use four **generated languages that are not the paper's**.
# In `G0` no label follows a rule, and in `G100` all do. Two networks learn each language, for
# **half the paper's epochs**. With the parameters folded above, these cells work as a script.

# %% tags=["once"]
from scanbook.studies.structure.runs import learning

run = learning(learner, languages, count, epochs, seed=seed)
print(run)

# %% tags=["nbval-ignore-output", "remove-cell"]
run = chapter.announce(run)  # unchanged, unless a test shortens it

# %% tags=["once", "nbval-ignore-output"]
from scanbook.study import perform

if rerun == "one":
    result = perform(run, out=output_dir)
    record = result.record

# %% tags=["once", "nbval-ignore-output", "remove-input"] mystnb={"image": {"alt": "Memorization and generalization over the epochs of one run, with a line for each language."}}
if rerun == "one":
    chapter.report(record, run)
    if record.curve:
        along = analysis.curves(result).assign(**tables.origin(record))
        chapter.show("curve", pictures.by_epoch(along, MEASURES[:2]), along)

# %% [markdown] tags=["caption"]
# *The learning curves of this one run, with a line for each language.*

# %% [markdown]
# Here are the first learner's labels for three familiar and three new scenes of the most structured
# language. Below them are the learners' mean scores on each language.

# %% tags=["once", "nbval-ignore-output"]
import pandas as pd

from scanbook.study import read_outputs

if rerun == "one":
    name, language = list(run.settings.load_languages().items())[-1]
    if labels := read_outputs(record).get("final"):  # the nearest-scene control keeps none
        familiar, new = labels[name][0]
        for n in range(3):
            print(f"{language.scenes[n]} → {familiar[n]}, for {language.labels[n]}")
        for n in range(3):
            print(f"{language.new_scenes[n]} → {new[n]}")
    for name, measured in record.metrics["learners"].items():
        mean = pd.DataFrame(measured, dtype=float).mean()
        print(
            f"{name}: structure {record.metrics['structure'][name]:.2f}, "
            f"memorization {mean.memorization:.2f}, generalization {mean.generalization:.2f}"
        )

# %% [markdown]
# ## The published runs
#
# These use the ten real languages.

# %% [markdown]
# Each cell below is the correlation of a measure with structure over the ten languages, with a 95%
# interval from resampling them. The 2024 study's code measures angles without wrapping them at 360°, so
# generalization is given that way too, as *linear*.

# %% tags=["remove-input"]
every = [*MEASURES[:2], "generalization, linear", *MEASURES[2:], "like people, familiar"]
chapter.table(analysis.trends(scores, every))

kinds = dict(list(scores.groupby("learner")))
means = scores.groupby("learner")[[*MEASURES, "exact match"]].mean()
lowest = [analysis.trend(kinds["network"], x)[1] for x in MEASURES[1:]]
chapter.say(
    "With more structure, networks generalize more systematically, agree more, and are more like people. "
    "They memorize almost every language in the end.",
    holds=all(each > 0 for each in lowest) and means.memorization["network"] > 0.95,
)
_, low, high = analysis.lead(kinds["network"], kinds["nearest scene"], "generalization")
chapter.say(
    f"But the control does just as well. Over all languages, generalization is {means.generalization['network']:.2f} "
    f"for networks, {means.generalization['nearest scene']:.2f} for copying the nearest scene, and "
    f"{means.generalization['people']:.2f} for people. So this score does not show that the networks compose.",
    holds=-0.05 < low <= high < 0.05,
)
alike = means["like people, new"]
chapter.say(
    f"The control also resembles people as closely as the networks do: {alike['nearest scene']:.2f} on new scenes, against the networks' "
    f"{alike['network']:.2f}. On familiar scenes the measure says little. If a learner has every label by heart, its likeness to "
    "people shows only how well the people remembered them.",
    holds=abs(alike["network"] - alike["nearest scene"]) < 0.05,
)
exact, trends = means["exact match"], [analysis.trend(kinds[STAND_IN], x) for x in MEASURES]
chapter.say(
    f"The stand-in language model is too weak for the task. It recalls {exact[STAND_IN]:.0%} of the labels in its "
    f"prompt exactly, where networks recall {exact['network']:.0%} of theirs and people {exact['people']:.0%}. "
    "Each of its intervals includes zero, so it is no evidence either way.",
    holds=exact[STAND_IN] < 0.2 and all(low < 0 < high for _, low, high in trends),
)
for kind, undefined in scores[scores.generalization.isna()].groupby("learner"):
    chapter.say(
        f"A learner that gives every scene one label has no generalization score. That leaves out "
        f"{len(undefined)} of the {len(kinds[kind])} scores in the column *{kind}*.",
        holds=len(undefined) < len(kinds[kind]) / 2,
    )

# %% [markdown]
# ## Along the way

# %% tags=["remove-input"] mystnb={"image": {"alt": "Memorization and generalization over 100 epochs, with a line for each language."}}
curves = analysis.curves(results["network"]).assign(**tables.origin(results["network"].record))
chapter.show("epochs", pictures.by_epoch(curves, MEASURES[:2]), curves)

# %% [markdown] tags=["caption"]
# *The mean of five networks for each language. An epoch is one person's whole lesson.*

# %% tags=["remove-input"]
leaders = (
    curves.loc[curves.groupby("epoch").memorization.idxmax()].set_index("epoch").reindex([10, 40])
)
early, late = leaders.itertuples()
chapter.say(
    f"Structure is not what pays first. After {early.Index} epochs the best memorized language is {early.language}, "
    f"which has the fewest distinct labels. After {late.Index} it is the highly structured {late.language}.",
    holds=early.language == "S2" and late.structure > 0.75,
)

# %% [markdown]
# ## What it means
#
# New scenes have no right label, so these scores reward consistency, and a structured language makes
# consistency easy. Four of the languages also reuse some labels, which leaves less to memorize. And
# structure in the input cannot be enough: SCAN is at the regular end of this scale, and networks still
# fail on [add-jump](exp2_addjump.ipynb).
#
# > **Often misquoted.**
# > People made these languages, and networks only learned them. Nor did the learners get equal teaching:
# > people had one lesson, networks had it a hundred times, and the language model only saw a list.
#
# ## The claims, scored
#
# Each claim is about a direction. Where its interval includes zero, the verdict is *inconclusive*.

# %% tags=["remove-input"]
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp11_input_structure.ipynb results/local/exp11_input_structure.ipynb --log-output
# ```
#
# This downloads nothing, and draws the learners of the generated languages
# among the published ones. Add `-p languages real` for [the real ones](../book/manual/own_data.md#official-files).
# It took <!-- generated: time_exp11_input_structure -->70 s on a 2-core AMD EPYC<!-- end -->.

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    yours = tables.traced(analysis.learners, [result]).assign(
        learner=f"yours, {run.settings.languages}"
    )
    chapter.show("fresh", pictures.by_structure(pd.concat([scores, yours]), MEASURES), yours)

# %% [markdown]
# ## Exercises
#
# 1. A learner gives each shape one label, and ignores direction. Can it score well on generalization?
#
#    <details><summary>Solution</summary>
#
#    Yes. Its labels differ exactly when the shapes do, and that is much of the distance between scenes.
#    So generalization has to be read beside memorization.
#
#    </details>
#
# 2. There are a hundred people. Why do the intervals resample only ten languages?
#
#    <details><summary>Solution</summary>
#
#    The ten learners of a language share its structure, and all its accidents. More learners would pin
#    down each language's mean, but would not add a language.
#
#    </details>
