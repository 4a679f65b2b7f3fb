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
# # A learner of rules
#
# The SCAN paper's last word is that a learner needs rules, such as "X twice means X, and then X again". This
# chapter builds one that finds such rules for itself, from training pairs alone. **With one setting it solves every
# split of SCAN that we try and an easier form of COGS, and answers many of GeoQuery's questions. We can read what it
# has learned.** It fails on COGS's original form, and at translation.
#
# A *rule* has a pattern of words on its left, and their meaning on its right, as in `X twice → X X`. X is a *slot*,
# which other rules fill. A *grammar* is a list of rules, and a *parse* says which of them cover a command.

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
method = "rules"  # or "nqg"
split = "addprim_jump"  # a name that scanlib.load_split knows
command = "jump around right twice"  # whose parse to draw

# %% tags=["remove-cell"]
import pandas as pd

from scanbook import claims, plots, tables
from scanbook.chapter import Chapter
from scanbook.studies.rules import english, experiments, languages, pictures, tasks

chapter = Chapter(
    "exp15_rules",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    own=["method", "split", "command"],
)
chapter.check_choice("method", method, experiments.LEARNERS)
store = chapter.store()

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy of rules on two forms of COGS and four splits of GeoQuery, beside NQG's published scores."}}
on_english = {name: store.results(runs) for name, runs in experiments.IN_ENGLISH.items()}
runs = pd.concat(tables.traced(pictures.in_english, x) for x in on_english.values())
nqg = {x.label: (x.aim, None) for name, x in english.AIMS.items() if name != english.COGS}
panel = plots.Panel(runs, "benchmark", paper=nqg, source="NQG, as published")
chapter.show("english", plots.against_paper(panel), runs)

# %% [markdown] tags=["caption"]
# *Our learner on [two benchmarks in English](#on-english), beside the NQG of Shaw and colleagues (2021).*

# %% [markdown]
# ## Do it once
#
# We train `rules` on add-jump, whose training set has "jump" only alone. With the parameters folded above, these cells work as a script.

# %% tags=["once"]
import scanlib

data = scanlib.load_split(split)
print(data)

# %% tags=["nbval-ignore-output", "remove-cell"]
command = str(scanlib.parse(str(command)))
data, _, _ = chapter.plan(data, method)  # unchanged, unless a test shortens it

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    record = scanlib.train(data, method, seed=seed, out=output_dir, force=True)
    score = scanlib.score(record, data)
    print(f"Right: {score.correct:,} of {score.total:,}.")

# %% [markdown]
# The run keeps what was learned in a file of plain JSON. This is the whole grammar.

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    learner = scanlib.METHODS[method].load(record.file("rules.json"))
    print(*learner.grammar(), sep="\n")

# %% [markdown]
# Nobody told it that "turn" does nothing. Now we ask a test command, and one with a new word, to which it answers `None`.

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    print(*learner.predict([command, "dax twice"]), sep="\n")
    found = learner.parse(command)

# %% tags=["once", "nbval-ignore-output", "remove-input"] mystnb={"image": {"alt": "The parse of one command, as a tree of rules."}}
if rerun == "one" and found:
    steps = pd.DataFrame(pictures.steps(found)).assign(**tables.origin(record))
    chapter.show("parse", pictures.tree(found), steps)

# %% [markdown] tags=["caption"]
# *The parse that this one run chose. Each box has some words and their rule, and the boxes below it fill that rule's slots.*

# %% [markdown]
# ## How it finds them
#
# It has two searches, and no word, bracket or count of any benchmark is in their code.
#
# **Compression** is for answers that are plain sequences, like SCAN's. It starts from NQG, the method of
# [Shaw and colleagues (2021)](https://arxiv.org/abs/2010.12725), which calls each short training pair a rule and then
# shortens the list. A word or an action costs 32 bits, NQG's choice for SCAN, and a slot costs 1. Given `walk → WALK`, the
# rule `walk twice → WALK WALK` becomes `X twice → X X`, which makes "run twice" needless too. That search is greedy. If training
# has "around" only with "left", it builds left turns into its rule for "around", and no single step repairs that. So we
# start with a rule for each word that comes and goes with one action. We also try to learn a word again, to let it mean
# nothing, or to add a rule with no word, such as `X Y → Y X`. And we take a rare pair that contradicts the rest for a mistake.
#
# **Cutting** is for answers with nested brackets, as in `count(river)`. It takes four steps.
#
# 1. **Notice the brackets**: two tokens that always balance. They make each answer a tree.
# 2. **Align.** Guess which word stands for each node of the tree, count the guesses over all pairs, and guess again.
#    The words under one node must lie together. A word seen once gets the node that no other word explains.
# 3. **Cut** each pair into the smallest rules that fit. A word left over means nothing, unless it tells two rules apart, as "was" does.
# 4. **Choose.** Should the name before a bracket be part of its rule, or a slot? Training pairs that we hold out
#    decide. If they show that cutting does badly, compression gets a try. A training pair that the rules miss is kept whole.
#
# A command often has several parses, so both searches count which rules fill which slots, and choose the likeliest parse.
# Slots that hold the same things form a *class*, and share their counts. So a phrase seen only as an object can be a subject.
#
# ## On English
#
# *COGS* ([Kim and Linzen, 2020](https://arxiv.org/abs/2010.05465)) turns generated sentences into formulas, and tests 21 cases
# that training lacks. Its formulas number each word by its position. **The *variable-free* form drops those numbers, and is an easier
# task than COGS's own.** *GeoQuery* (Zelle and Mooney, 1996) turns people's questions into database queries, with `m0` for a place's name.
# Its splits hold out random questions (*standard*), whole queries (*template*), long questions (*length*), or combinations of functions (*TMCD*).
#
# We developed the learner on COGS's training and development files, on sentences that we made from those after the published
# description of its cases, and on the training part of GeoQuery's standard split. Then we froze it: these are its first test scores.
# One later change, to how step 4 settles a tie between high scores, was kept narrow enough to alter none of these runs.
# **But GeoQuery's four splits divide the same 880 questions, so we had seen many test questions of the other three.**
# *Coverage* is the share of the test that it answers, and *precision* the share of those answers that are right.

# %% tags=["remove-input"]
names = {"test": "Accuracy", "new": "On lines not in training", "answered": "Coverage"}
names |= {"precision": "Precision", "seconds": "Seconds"}
means = runs.groupby("benchmark", sort=False)[[*names]].mean()
shown = means.round(1).astype({"seconds": int}).rename(columns=names)
chapter.table(shown.reset_index(names="Test"))
structural = claims.mean_accuracy(on_english[english.COGS], "structural")
length, beaten = runs.test[runs.task == "geoquery_length"], nqg["GeoQuery, length"][0]
chapter.say(
    f"Three of COGS's cases are *structural*: two nest phrases deeper than training does, and one puts a phrase on the subject. In the "
    f"variable-free form it gets {structural:.1f}% of those. On the original form it fails, since no rule can count positions. "
    "On GeoQuery its means are above NQG's, without NQG's pretrained network or its grammar of queries. **But on length that rests on one "
    f"seed,** which gets {length.max():.1f}%, while two fall short of NQG. And unlike NQG it nearly always answers, right or wrong.",
    holds=structural > 98
    and all(means.test[name] > score for name, (score, _) in nqg.items())
    and ((length < beaten).sum(), means.answered[[*nqg]].min() > 95) == (2, True)
    and means.test["COGS, original"] < 5,
)

# %% [markdown]
# These are its commonest rules with slots for COGS, where `*` marks a definite noun, and then its commonest of all for GeoQuery.

# %% tags=["remove-input"]
cogs, geoquery = on_english[english.COGS][0], on_english["geoquery_standard"][0]
chapter.table(pictures.quoted(cogs, "X"))
chapter.table(pictures.quoted(geoquery).head(12))

# %% [markdown]
# ## Where rules fail
#
# These sentences were written before the runs, to be unlike the training pairs. Their right answers are model-labelled.

# %% tags=["remove-input"]
chapter.table(probes := pictures.probed(cogs, geoquery))
chapter.say(
    'No rule of COGS attaches a place to a verb, and none has the word "wombat", so there it *abstains*: it gives no answer. In GeoQuery, '
    "rare words often mean nothing, so it passes over unknown ones. That is right for a courtesy, and wrong for a word that negates.",
    holds=[*probes["Right?"]] == ["yes", "yes", "no", "yes", "no", "yes", "yes", "no", "no"],
)

# %% [markdown]
# Translation has no brackets, and a word does not always do the same thing. Here both learners get the 10,000 English–French pairs of
# [the translation chapter](exp6_translation.ipynb). BLEU, from 0 to 100, measures how far translations overlap with the reference.

# %% tags=["remove-input"]
theirs, ours = (x.record.metrics for x in store.results(experiments.TRANSLATING))
chapter.say(
    f"`rules` gets a BLEU of {ours['bleu']:.1f}, `nqg` {theirs['bleu']:.1f}, and the paper's network {experiments.PAPER_BLEU}. Ours keeps "
    f"{ours['rules']:,} rules, nearly one for each pair. Its score comes from test sentences that are in training too, with another "
    f"translation: on new ones it gets {ours['unseen_bleu']:.1f}.",
    holds=ours["unseen_bleu"] < 1 and ours["rules"] > 8000,
)

# %% [markdown]
# ## On SCAN
#
# **We developed compression while looking at SCAN's test scores,** so the scorecard's totals leave them out.
# [The leaderboard](exp14_leaderboard.ipynb) explains the splits.

# %% tags=["remove-input"]
on_scan = [x for cell in experiments.ON_SCAN.values() for x in store.results(cell)]
worst, seconds = min(claims.accuracies(on_scan)), [x.record.metrics["cpu_seconds"] for x in on_scan]
chapter.say(
    f"Over {len(experiments.ON_SCAN)} splits and five seeds, the worst run gets {worst:.1f}%. A run takes {sum(seconds) / len(seconds):.0f} "
    "seconds on one core, on average, which includes answering every test and training command.",
    holds=worst > 95 and max(seconds) < 30,
)

# %% [markdown]
# A fairer test needs new languages. Our generator draws one with SCAN's shape, but with random words, orders, counts and operators.
# We developed compression on 36 such languages. Then we froze it, and only then trained it on 20 fresh ones. Each is
# split like add-jump (a *primitive*), like around right (a *template*), and by *length*.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy of rules and of NQG in twenty languages, for three kinds of split."}}
fresh = pd.concat(
    tables.traced(pictures.scores, store.results(runs)).assign(held_out=held_out)
    for (_, held_out), runs in experiments.LANGUAGES.items()
)
panels = [
    plots.Panel(fresh[fresh.held_out == x], "method", title=x.title()) for x in languages.HELD_OUT
]
chapter.show("languages", plots.against_paper(*panels), fresh)

# %% [markdown] tags=["caption"]
# *Each dot is one fresh language, at one seed, scored on up to 500 test commands. Bars are the mean ± its standard error.*

# %% tags=["remove-input"]
solved = (fresh.test >= 90).groupby([fresh.method, fresh.held_out]).sum()
counts = {x: "{}, {} and {}".format(*solved[x][[*languages.HELD_OUT]]) for x in ("rules", "nqg")}
chapter.say(
    f"`rules` reaches 90% in {counts['rules']} of the 20 languages, and `nqg` in {counts['nqg']}. The gain is above all on templates.",
    holds=solved["rules"].min() >= 18 and (solved["rules"] - solved["nqg"]).idxmax() == "template",
)

# %% [markdown]
# ## Is SCAN built in?
#
# Most rows below change add-jump in one way. A learner with SCAN built in would fail the first six. The last four are
# tasks that NQG should not solve, and two of those cannot be learned at all. We ran the last six rows while making the
# learner, so they are not independent tests.

# %% tags=["remove-input"]
checked = {
    x: pictures.scores(store.results(runs)).set_index("task")
    for x, runs in experiments.CHECKED.items()
}
chapter.table(
    pd.DataFrame(
        {"Change": name, "Rules out": check.catches, "NQG should": check.should}
        | {f"`{x}`": f"{table.test[name]:.0f}" for x, table in checked.items()}
        for name, check in tasks.CHECKS.items()
    )
)
ours, (unseen, _, backwards, _) = checked["rules"], list(tasks.CHECKS)[-4:]
chapter.say(
    f'Scores are percentages, from one seed. With no bare "jump" in training, `rules` answers {ours.answered[unseen]:.0f}% '
    f'of the test, so nothing leaks. No rule can reverse a sequence, and yet it gets {ours.test[backwards]:.0f}% with "backwards". '
    "The likely reason is that phrases have few shapes, so it can learn a mirrored rule for each.",
    holds=ours.answered[unseen] == 0 and ours.test[backwards] > 90,
)

# %% [markdown]
# ## How few examples are enough?
#
# The paper asks this twice: for [commands drawn at random](exp1_simple.ipynb), and for [commands that show "jump" in use](exp4_composed_jump.ipynb).

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy against the number of training commands, and against the number of composed jump commands, for rules and for the paper's networks."}}
labels = "Commands in training, drawn at random", 'Composed "jump" commands in training'
few = pd.concat(
    tables.traced(pictures.scores, store.results(runs)).assign(panel=label, size=size)
    for label, group in zip(labels, (experiments.FEW, experiments.COMPOSED), strict=True)
    for size, runs in group.items()
)
coverage = {
    20_910 * percent // 100: mean for percent, (mean, _) in experiments.PAPER_COVERAGE.items()
}
composed = {size: mean for size, (mean, _) in experiments.PAPER_COMPOSED.items()}
chapter.show("few", pictures.curves(few, dict(zip(labels, (coverage, composed), strict=True))), few)

# %% [markdown] tags=["caption"]
# *Our learner, on 500 test commands, beside the means of the paper's Figures 3 and 5. Each seed draws its own commands.*

# %% tags=["remove-input"]
by_size = few[few.panel == labels[0]].groupby("size").test.mean()
chapter.say(
    f"From 100 commands, `rules` averages {by_size[100]:.0f}%. From twice as many, the paper's network gets "
    f"{coverage[209]}%. And it needs no composed command at all, where the network gains a little from each.",
    holds=by_size[100] > 90 and few[few.panel == labels[1]].test.min() > 95,
)

# %% [markdown]
# ## What it means
#
# These training sets hold enough evidence, for a learner that looks for the right kind of thing. Such a preference is
# called an *inductive bias*. Ours is that meanings combine by copying and joining, and we built it in ourselves. It suits a
# notation that mirrors the sentence, and fails on one that does not. The paper asked for a learner that applies rules
# exactly, and also copes with irregular data as networks do. Ours does the first, and only a little of the second.
#
# ## Our aims, scored
#
# The [scorecard](../book/scorecard.md) explains the verdicts.

# %% tags=["remove-input"]
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp15_rules.ipynb results/local/exp15_rules.ipynb --log-output
# ```
#
# It took <!-- generated: time_exp15_rules -->17 s on a 2-core AMD EPYC<!-- end -->.
# Add `-p method nqg -p split template_around_right` to see the grammar in which NQG gets stuck.
#
# ## Exercises
#
# 1. Teach it a small language of your own, and ask for a command that it has not seen.
#
#    <details><summary>Solution</summary>
#
#    ```python
#    import scanlib
#
#    pairs = {"hop": "H", "skip": "S", "spin": "P", "hop again": "H H", "skip again": "S S"}
#    learner = scanlib.METHODS["rules"].fit(list(pairs), list(pairs.values()))
#    print(learner.predict(["spin again", "spin again again"]))
#    ```
#
#    ```text
#    ['P P', 'P P P P']
#    ```
#
#    </details>
#
# 2. The learner will answer "walk twice twice", which is not SCAN. Is that a fault?
#
#    <details><summary>Solution</summary>
#
#    It has learned what commands mean, and not which commands exist. That freedom also lets "jump" into new slots.
#
#    </details>
