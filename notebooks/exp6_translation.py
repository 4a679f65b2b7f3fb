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
# # "I am daxy": the same question in translation
#
# *The paper's Experiment 4.*
#
# SCAN is artificial. Does the failure show in real language? Take a network that translates "you are
# tired" and "he is very happy" into French. Teach it one more sentence, "I am daxy", as "je suis
# daxiste". Can it translate "you are daxy"?
#
# **The claim** of {cite:t}`lake2018`: in seven of eight such frames it cannot, although it gets all
# eight right with a familiar word.
#
# ```{admonition} Often misquoted
# :class: warning
# The paper's 99.8% belongs to [the random split of SCAN](exp1_simple). For
# translation it reports a BLEU score, and eight probe sentences from one network.
# ```

# %% tags=["parameters", "hide-cell"]
rerun = "one"  # "none" only redraws; "all" trains every run of this chapter, on Tatoeba
seed = 1000
jobs = None  # all cores
output_dir = None  # results/local
trials = 100_000
corpus = "generated"  # not the paper's; or "tatoeba", or the file of your own export
model = "small"  # one layer of 100 units, not the paper's; or "translation"
copies = 1000  # of "I am daxy"

# %% tags=["hide-cell"]
from statistics import fmean

import pandas as pd

import scanlib
from scanlib import plots
from scanlib.book.chapter import Chapter
from scanlib.errors import check_choice
from scanlib.statistics import summary
from scanlib.studies.translation import analysis, experiments, probes
from scanlib.studies.translation.runs import Translation

chapter = Chapter(
    "exp6_translation",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    trials=trials,
    own=["corpus", "model", "copies"],
)
models = {"small": experiments.SMALL, **scanlib.PRESETS}
check_choice("model", model, models)
your_run = Translation(corpus, models[model], copies=copies)
store = chapter.store()

# %% [markdown]
# ## The corpus
#
# The sentences were written by the contributors to [Tatoeba](https://tatoeba.org) (CC BY 2.0), and
# exported by [ManyThings.org](https://www.manythings.org/anki/) in September 2017. We prepare them as
# the tutorial that the paper followed did: lower case, no accents, and no punctuation but `. ! ?`. We
# keep a pair if its English opens like "I am" or "they're", and each side has at most nine words and
# marks. That leaves 11,182 pairs, where the paper had 11,180. Each seed draws 10,000 for training, and
# tests on the rest.
#
# The network, the trainer and the protocol are those of the SCAN chapters. Vocabularies come from the
# training lines, and any other word is read as one unknown word.
#
# ## What counts as right
#
# The *strict* score accepts only the paper's French. But the corpus says *vous* as often as *tu*, and
# English often hides gender and number. So the *lenient* score accepts any opening below with any form
# of the word, even where the two do not agree. It accepts no synonyms. These lists were fixed before
# any run.

# %% tags=["hide-input"]
chapter.table(
    pd.DataFrame(
        {"English": english, "Strict": french[0], "Also, if lenient": ", ".join(french[1:])}
        for english, french in (probes.FRAMES | probes.WORDS).items()
    )
)

# %% [markdown]
# ## At the paper's size
#
# One network trains on the corpus alone. Three more also get 1,000 copies of the new pair. BLEU, from 0
# to 100, says how far their words overlap with a reference. It is given for all test pairs, and again for
# those whose English is not in training: the corpus often has several translations of one sentence, and
# a random split parts them.

# %% tags=["hide-input"]
full = store.results([experiments.BASELINE, *experiments.WITH_DAXY])
with_daxy = store.results(experiments.WITH_DAXY)
chapter.table(analysis.scores(full).drop(columns=["corpus", "model", "status"]).round(1))
baseline, same_seed = (x.record.metrics for x in full[:2])
bleu = baseline["bleu"]
chapter.say(
    f"Our BLEU of {bleu:.1f} is near the paper's {experiments.PAPER_BLEU}, whose variant is not stated. Ours "
    f"is sacreBLEU {{cite:p}}`post2018`, as `{baseline['bleu_signature']}`.",
    holds=abs(bleu - experiments.PAPER_BLEU) < 5,
)
chapter.say(
    f"Only {baseline['unseen_total'] / baseline['test_total']:.0%} of the test pairs have new English, and "
    f"on those it is {baseline['unseen_bleu']:.1f}. With the new pair, the same seed gets "
    f"{same_seed['bleu']:.1f} on all pairs.",
    holds=baseline["unseen_bleu"] < bleu,
)

# %% [markdown]
# These are the three networks' answers to the probes, with ✓ where strictly right, and (✓) where only
# leniently. A probe that was in training is marked (seen).

# %% tags=["hide-input"]
for word in probes.WORDS:
    chapter.table(analysis.translations(with_daxy, word))

large = analysis.scores(with_daxy)
right = large.mean(numeric_only=True)
chapter.say(
    f'On average they get {right["daxy, lenient"]:.1f} of the eight frames leniently right with "daxy", and '
    f'{right["tired, lenient"]:.1f} with "tired". So the new word does worse, as in the paper.',
    holds=right["daxy, lenient"] < 4 < right["tired, lenient"],
)
chapter.say(
    'The one frame that the paper\'s network got, "he is daxy", is also the only one that all three of ours get.',
    holds=set.intersection(*(analysis.frames_right(x, "daxy", True) for x in with_daxy))
    == {"he is"},
)
agreeing = fmean(analysis.probes_that_agree(x, "tired") for x in with_daxy)
chapter.say(
    f'But strictly, "tired" gets only {right["tired, strict"]:.1f}, against the paper\'s {experiments.PAPER_TIRED}. '
    "Accepting either pronoun, and any gender and number that agree with it, gives "
    f"{agreeing:.1f}. We added that check after the runs.",
    holds=right["tired, strict"] < experiments.PAPER_TIRED - 2,
)

# %% [markdown]
# How familiar are the frames? The table counts the one-word predicates that each has in the three runs'
# training lines, as the probe writes it and contracted, as in "you're".

# %% tags=["hide-input"]
chapter.table(analysis.predicates(with_daxy))

written, contracted = (
    fmean(n for x in with_daxy for n in x.record.metrics["exposure"][form].values())
    for form in ("predicates", "contracted")
)
chapter.say(
    f"The means are {written:.0f} and {contracted:.0f}. The paper gives {experiments.PAPER_PREDICATES}, and may "
    "have counted otherwise."
)

# %% [markdown]
# ## Beyond the paper: more seeds, with a smaller model
#
# One of eight, from one run, says little. So we vary the number of copies at three seeds each, with a
# **smaller model** than the paper's: one layer of 100 units, where it had two of 400.

# %% tags=["hide-input"] mystnb={"image": {"alt": "Probes translated correctly, for daxy and for tired, against the number of copies of the new pair."}, "figure": {"caption": "Probes right by the lenient score, with the smaller model. Dots are three runs; bars are their mean ± SEM. The paper's values are from single runs of its larger model."}}
smaller = store.results(run for runs in experiments.SMALLER.values() for run in runs)
runs = analysis.scores(smaller)


def headline(fresh=()):
    reported = {"daxy": experiments.PAPER_DAXY, "tired": {1000: experiments.PAPER_TIRED}}
    panels = [
        plots.Panel(
            runs,
            x="copies",
            xlabel='Copies of "I am daxy"',
            title=f'"{word}"' + f"\nyour run: {corpus} corpus, {model} model" * bool(fresh),
            y=f"{word}, lenient",
            paper={n: (right, None) for n, right in reported[word].items()},
            fresh=analysis.scores(fresh),
        )
        for word in probes.WORDS
    ]
    return plots.against_paper(*panels, ylabel="Probes right, of 8", ylim=(-0.3, 9), min_width=4)


chapter.show("copies", headline(), runs)

# %% tags=["hide-input"]
chapter.table(summary(runs, ["copies"], list(runs.columns[runs.columns.get_loc("BLEU") :])))

daxy = runs.groupby("copies")["daxy, lenient"].mean()
ten = runs[runs.copies == 10]["daxy, lenient"]
chapter.say(
    f"From one copy, this model gets {daxy[1]:.1f} of the eight frames right on average. From ten it depends "
    f"on the seed: the runs get from {ten.min()} to {ten.max()}.",
    holds=daxy[1] < 1 and ten.max() - ten.min() > 3,
)
most = runs[runs.copies == 1000]["daxy, lenient"]
chapter.say(
    f"With more it **differs** from the paper. It gets {daxy[100]:.1f} from 100 copies. From 1,000 its runs get "
    f"{most.min()} to {most.max()}, where our larger networks get {large['daxy, lenient'].min()} to "
    f'{large["daxy, lenient"].max()} at much the same BLEU. No other sentence in its training has "daxy":',
    holds=most.min() > max(4, large["daxy, lenient"].max())
    and abs(runs.BLEU.mean() - right.BLEU) < 3
    and all(x.record.metrics["exposure"]["sentences"]["daxy"] <= 1 for x in smaller),
)
chapter.table(analysis.translations(store.results(experiments.SMALLER[1000]), "daxy"))

# %% [markdown]
# So a network can carry a word from one frame to others, and here the smaller one does it better. The
# two differ in both width and depth, and we did not test which matters.
#
# ## What it means
#
# A good BLEU score and systematic use of a word are different things. BLEU averages over sentences like
# those of training, as SCAN's random split does, while the probes ask for one word in places where it
# never stood. But eight sentences from one network make a coarse test. It can show that this network
# fails, and cannot show that networks of its kind must.

# %% [markdown]
# ## The paper's claims, scored
#
# The paper took each figure from one run, so only its conclusion gets a
# [verdict](../book/scorecard).

# %% tags=["hide-input"]
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp6_translation.ipynb results/local/exp6_translation.ipynb --log-output
# ```
#
# This downloads nothing. It trains the smaller model on a **generated corpus that is not the paper's**:
# our own grammar puts nine subjects and eight modifiers before some forty adjectives. Add
# `-p corpus tatoeba` for the real corpus, and `-p model translation` for the paper's network.
# `-p corpus FILE` reads [your own export](../book/manual/own_data.md#translation-corpora).
#
# As given, the command took <!-- generated: time_exp6_translation -->64 s on a 2-core AMD EPYC<!-- end -->.
# The manual has [every parameter](../book/manual/rerunning).

# %% tags=["fresh", "nbval-ignore-output", "remove-output", "hide-input"]
if rerun == "one" and (corpus, model) != ("tatoeba", "translation"):
    print(f"A stand-in for the paper's experiment: {corpus} corpus, {model} model.")
fresh = chapter.fresh(chapter.yours(your_run)) if rerun == "one" else []
if fresh:
    print(analysis.scores(fresh).round(1).iloc[0].to_string())
    for word in probes.WORDS:
        print(analysis.translations(fresh, word).to_string(index=False))
    chapter.show("fresh", headline(fresh), analysis.scores(fresh))

# %% [markdown]
# ## Exercises
#
# 1. "I am daxy" is the only sentence with "daxy", as bare "jump" was the only command with "jump".
#    In what way is the translation probe the easier of the two?
#
#    ```{dropdown} Solution
#    The new word is shown in a context. "I am _" tells the network that "daxy" stands where adjectives
#    stand, and "daxiste" is emitted after another word. It is more like
#    [one composed command](exp4_composed_jump) than like none.
#    ```
#
# 2. Could it ever *hurt* BLEU that a test pair's English is in training?
#
#    ```{dropdown} Solution
#    Yes. Such a sentence is in the corpus twice because it has two translations. The network has
#    learned one, and is scored against the other. Here the two are usually close, say with *tu* and with
#    *vous*, and the overlap helps.
#    ```
