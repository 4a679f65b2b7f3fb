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
# # "I am daxy": the same question in translation
#
# *The paper's Experiment 4.*
#
# SCAN is artificial. Does the failure show in real language? Take a network that translates "you are
# tired" and "he is very happy" into French. Teach it one more sentence, "I am daxy", as "je suis
# daxiste". Can it translate "you are daxy"?
#
# **The claim** of [Lake and Baroni (2018)](https://arxiv.org/abs/1711.00350): it fails on seven of eight
# such sentences, although it gets all eight right with a familiar word.
#
# **At the paper's size we find much the same.** A smaller network does learn to use the new word.

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter, on Tatoeba
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
trials = 100_000
corpus = "generated"  # not the paper's; or "tatoeba", or the file of your own export
copies = 1000  # of "I am daxy"
model = "small"  # a stand-in, and not the paper's; or "translation"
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
from scanbook.studies.translation import analysis, experiments, probes
from scanbook.studies.translation import runs as translation

chapter = Chapter(
    "exp6_translation",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    trials=trials,
    own=["corpus", "model", "copies", *SETTINGS],
)
chapter.check_model(model, "small")
copies = translation.translation(corpus, copies=copies).settings.copies  # which checks both
store = chapter.store()

# %% tags=["remove-input"] mystnb={"image": {"alt": "Probes translated correctly, for daxy and for tired, against the number of copies of the new pair."}}
smaller = store.results(run for runs in experiments.SMALLER.values() for run in runs)
runs = tables.traced(analysis.scores, smaller)
with_daxy = store.results(experiments.WITH_DAXY)
large = tables.traced(analysis.scores, with_daxy)
by_word = pd.concat(large.assign(word=x, right=large[f"{x}, lenient"]) for x in probes.WORDS)
theirs = {"daxy": (experiments.PAPER_DAXY[1000], None), "tired": (experiments.PAPER_TIRED, None)}


def headline(yours=None):
    full = plots.Panel(by_word, "word", title="The paper's network", y="right", paper=theirs)
    small = plots.Panel(
        runs,
        x="copies",
        xlabel='Copies of "I am daxy"',
        title='A smaller network, on "daxy"',
        y="daxy, lenient",
        paper={n: (right, None) for n, right in experiments.PAPER_DAXY.items()},
        fresh=yours,
    )
    return plots.against_paper(full, small, ylabel="Sentences right, of 8", ylim=(-0.3, 8.3))


chapter.show("copies", headline(), pd.concat([large, runs]))

# %% [markdown] tags=["caption"]
# *Translations that are right by [a lenient score](#what-counts-as-right). Dots are three runs, with bars at their mean ± standard error; the paper's
# values are from single runs of its large network.*

# %% [markdown]
# ## Do it once
#
# With the parameters folded above, these cells work as a script.

# %% [markdown]
# So that nothing need be downloaded, the corpus here is **generated, and is not the paper's**: our own
# grammar puts nine subjects and eight modifiers before some forty adjectives. The seed divides it into
# training and test pairs, and we add copies of the new pair. A line's English takes the place of a SCAN
# command, and its French that of the actions.

# %% tags=["once", "nbval-ignore-output"]
import scanlib
from scanbook.studies.translation.corpus import load_corpus

new_pair = ("i am daxy .", "je suis daxiste .")
if rerun == "one":
    drawn = load_corpus(corpus).split(seed)
    name = f"{drawn.name} with {copies} copies"
    split = scanlib.Split(name, [*drawn.train, *[new_pair] * copies], drawn.test)
    print(split)
    print("A test line:", split.test[0])

# %% [markdown]
# The paper's [network](../book/models.md), `translation`, is an LSTM with attention and two layers of
# 400 units. `small` is a **smaller stand-in**, with one layer of 100. It trains as the SCAN networks do,
# on 100,000 examples, one at a time.

# %% tags=["once"]
small = scanlib.Architecture(layers=1, hidden=100, attention=True, dropout=0.05)
models = {"small": small, **scanlib.PRESETS}
architecture = models[model].changed(
    cell=cell, layers=layers, hidden=hidden, attention=attention, dropout=dropout
)
protocol = scanlib.Protocol(trials=trials, learning_rate=learning_rate)
print(repr(architecture))

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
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
    given = record.specification
    as_in_the_paper = scanlib.Architecture(**given["model"]) == scanlib.PRESETS["translation"]
    if not as_in_the_paper or not given["data"]["name"].startswith("tatoeba"):
        print("This is a stand-in: it lacks the paper's corpus or the paper's network.")
    chapter.report(record)
    chapter.show_curve(record)

# %% [markdown] tags=["caption"]
# *This run's learning curve, with accuracy on fixed samples of the pairs.*

# %% [markdown]
# Now we ask the network for the paper's *probes*. They put "daxy", and then the familiar "tired", in
# each of eight *frames*.

# %% tags=["once", "nbval-ignore-output"]
frames = ["you are", "he is", "i am not", "you are not", "he is not"]
frames += ["i am very", "you are very", "he is very"]
if rerun == "one":
    network = scanlib.Network.load(record.weights)
    for word in "daxy", "tired":
        for frame in frames:
            (answer,) = network.predict_all([f"{frame} {word} ."])
            print(f"{frame} {word} . → {answer.actions}")

# %% [markdown]
# A translation can be good without matching its reference word for word. So it is scored by *BLEU*, from
# 0 to 100, which says how far its words overlap with the reference.

# %% tags=["once", "nbval-ignore-output"]
from sacrebleu import BLEU

if rerun == "one":
    answers = [x.actions for x in network.predict_all([line.command for line in split.test])]
    references = [line.actions for line in split.test]
    your_bleu = BLEU(tokenize="none", force=True).corpus_score(answers, [references]).score
    print(f"BLEU on the test pairs: {your_bleu:.1f}")

# %% [markdown]
# ## The published runs
#
# These use the real corpus, whose sentences were written by the contributors to [Tatoeba](https://tatoeba.org) (CC BY 2.0), and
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
# The *strict* score accepts only the paper's French. But French has two words for "you", *tu* and *vous*,
# and the corpus uses one as often as the other. A French adjective also changes its ending with gender and
# number, which the English often does not show. So the *lenient* score accepts any opening in the table,
# followed by any form of the adjective, even if its ending does not fit the subject. It accepts no
# synonyms. These lists were fixed before
# any run.

# %% tags=["remove-input"]
chapter.table(
    pd.DataFrame(
        {"English": english, "Strict": french[0], "Also, if lenient": ", ".join(french[1:])}
        for english, french in (probes.FRAMES | probes.WORDS).items()
    )
)

# %% [markdown]
# ## At the paper's size
#
# One network trains on the corpus alone. Three more also get 1,000 copies of the new pair. BLEU is
# given for all test pairs, and again for those whose English is not in training: the corpus often
# has several translations of one sentence, and a random split parts them.

# %% tags=["remove-input"]
full = store.results([experiments.BASELINE, *experiments.WITH_DAXY])
chapter.table(analysis.scores(full).drop(columns=["corpus", "model", "status"]).round(1))
baseline, same_seed = (x.record.metrics for x in full[:2])
bleu = baseline["bleu"]
chapter.say(
    f"Our BLEU of {bleu:.1f} is near the paper's {experiments.PAPER_BLEU}, whose variant is not stated. Ours "
    f"is sacreBLEU ([Post, 2018](https://arxiv.org/abs/1804.08771)), as `{baseline['bleu_signature']}`.",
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

# %% tags=["remove-input"]
for word in probes.WORDS:
    chapter.table(analysis.translations(with_daxy, word))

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
agreeing = pd.Series(analysis.probes_that_agree(x, "tired") for x in with_daxy).mean()
chapter.say(
    f'But strictly, "tired" gets only {right["tired, strict"]:.1f}, against the paper\'s {experiments.PAPER_TIRED}. '
    "Accepting either pronoun, and any gender and number that agree with it, gives "
    f"{agreeing:.1f}. We added that check after the runs.",
    holds=right["tired, strict"] < experiments.PAPER_TIRED - 2,
)

# %% [markdown]
# How often has a network seen each frame? The table counts the different words that complete the frame in
# training, as "tired" completes "you are". It gives a count for each of the three runs, both for the frame
# as written and for its contracted form, such as "you're".

# %% tags=["remove-input"]
chapter.table(analysis.predicates(with_daxy))

written, contracted = (
    pd.DataFrame(x.record.metrics["exposure"][form] for x in with_daxy).mean(axis=None)
    for form in ("predicates", "contracted")
)
chapter.say(
    f"The means are {written:.0f} and {contracted:.0f}. The paper gives {experiments.PAPER_PREDICATES}, and may "
    "have counted otherwise.",
    holds=min(abs(x - experiments.PAPER_PREDICATES) for x in (written, contracted)) > 1,
)

# %% [markdown]
# ## Beyond the paper: more seeds, with a smaller model
#
# The paper's result, one probe right out of eight, comes from a single run, and so is weak evidence. So we
# vary the number of copies at three seeds each, with a
# **smaller model** than the paper's: one layer of 100 units, where it had two of 400.

# %% tags=["remove-input"]
chapter.table(tables.summary(runs, ["copies"], list(runs.loc[:, "BLEU":"tired, lenient"])))

daxy = runs.groupby("copies")["daxy, lenient"].mean()
ten = runs[runs.copies == 10]["daxy, lenient"]
chapter.say(
    f"From one copy, this model gets {daxy[1]:.1f} of the eight frames right on average. From ten it depends "
    f"on the seed: the runs get from {ten.min()} to {ten.max()}.",
    holds=daxy[1] < 1 and ten.max() - ten.min() > 3,
)
most = runs[runs.copies == 1000]["daxy, lenient"]
chapter.say(
    f"With more copies it does far better than the paper's network, and so **differs**. It gets {daxy[100]:.1f} from 100 copies. From 1,000 its runs get "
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
# [verdict](../book/scorecard.md).

# %% tags=["remove-input"]
chapter.check_conclusions("At the paper's size we find much the same.")
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp6_translation.ipynb results/local/exp6_translation.ipynb --log-output
# ```
#
# This downloads nothing. It trains the smaller model on the generated
# corpus, and draws it among the published runs. Add
# `-p corpus tatoeba` for the real corpus, and `-p model translation` for the paper's network.
# `-p corpus FILE` reads [your own export](../book/manual/own_data.md#translation-corpora).
#
# It took <!-- generated: time_exp6_translation -->48 s on a 2-core AMD EPYC<!-- end -->.

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    yours = chapter.row(record).assign(corpus=drawn.name, copies=copies, BLEU=your_bleu)
    for word in probes.WORDS:
        asked = {x: network.predict_all([probes.probe(x, word)]) for x in probes.FRAMES}
        french = {x: answer.actions for x, (answer,) in asked.items()}
        for lenient, name in (False, "strict"), (True, "lenient"):
            right = sum(y in probes.accepted(x, word, lenient) for x, y in french.items())
            yours[f"{word}, {name}"] = right
            print(f'"{word}", {name}: {right} of {len(french)}')
    chapter.show("fresh", headline(yours), yours)

# %% [markdown]
# ## Exercises
#
# 1. "I am daxy" is the only sentence with "daxy", as bare "jump" was the only command with "jump".
#    In what way is the translation probe the easier of the two?
#
#    <details><summary>Solution</summary>
#
#    The new word is shown in a context. "I am _" tells the network that "daxy" stands where adjectives
#    stand, and "daxiste" is emitted after another word. It is more like
#    [one composed command](exp4_composed_jump.ipynb) than like none.
#
#    </details>
#
# 2. Could it ever *hurt* BLEU that a test pair's English is in training?
#
#    <details><summary>Solution</summary>
#
#    Yes. Such a sentence is in the corpus twice because it has two translations. The network has
#    learned one, and is scored against the other. Here the two are usually close, say with *tu* and with
#    *vous*, and the overlap helps.
#
#    </details>
