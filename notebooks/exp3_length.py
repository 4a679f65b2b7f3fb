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
# # Longer action sequences
#
# *The paper's Experiment 2.*
#
# A network has carried out "walk around left twice" and "jump thrice", but never anything that takes
# more than 22 actions. Can it carry out "walk around left thrice", which takes 24?
#
# **The claim** of [Lake and Baroni (2018)](https://arxiv.org/abs/1711.00350): mostly it cannot. It
# manages some commands just beyond the lengths that it knows, and telling it when to stop does not
# rescue the rest.
#
# **We find the same.** Much of the failure turns out to be about one unseen clause, and not about length.

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
trials = 100_000
model = "top-length"  # a name in scanlib.PRESETS
cell = None  # "srn", "gru" or "lstm"; None, here and below, keeps the model's own
layers = None
hidden = None  # units in a layer
attention = None  # True or False
dropout = None
learning_rate = 0.001

# %% tags=["remove-cell"]
from scanbook import claims, plots, tables
from scanbook.chapter import SETTINGS, Chapter
from scanbook.studies.scan import analysis, experiments, paper

chapter = Chapter(
    "exp3_length",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    trials=trials,
    own=["model", *SETTINGS],
)
chapter.check_model(model)
store = chapter.store()

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy of each run on the length split, without and with the length oracle, beside the paper's means."}}
overall, top = (
    store.results(experiments.condition("length", name)) for name in ("overall-best", "top-length")
)
runs = tables.traced(analysis.accuracies, overall + top)
oracle = {name: (mean, None) for name, mean in paper.ORACLE.items()}
headline = [
    plots.Panel(runs, "model", title="Unaided", paper=paper.reported_on("length")),
    plots.Panel(runs, "model", title="With the oracle", y="oracle", paper=oracle),
]
chapter.show("accuracy", plots.against_paper(*headline), runs)

# %% [markdown] tags=["caption"]
# *Test accuracy on longer answers, unaided and with an oracle that says when to stop.
# Dots are runs that we trained beforehand; bars are their mean ± standard error (SEM).*

# %% [markdown]
# ## Do it once
#
# With the parameters folded above, these cells work as a script.

# %% [markdown]
# The *length split* trains on the commands that take few actions, and tests on all the others.

# %% tags=["once"]
import scanlib

split = scanlib.load_split("length")
print(split)
for name, lines in ("train", split.train), ("test", split.test):
    lengths = [len(line.actions.split()) for line in lines]
    print(f"{name}: {min(lengths)} to {max(lengths)} actions")

# %% [markdown]
# `top-length` is the [network](../book/models.md) that scored highest on this split in the paper: a GRU
# with one layer of 50 units, attention and dropout 0.5. It is trained as in
# [the last chapter](exp2_addjump.ipynb), on 100,000 examples, one at a time.

# %% tags=["once"]
architecture = scanlib.PRESETS[model].changed(
    cell=cell, layers=layers, hidden=hidden, attention=attention, dropout=dropout
)
protocol = scanlib.Protocol(trials=trials, learning_rate=learning_rate)
print(repr(architecture))

# %% tags=["nbval-ignore-output", "remove-cell"]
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
    chapter.report(record)
    chapter.show_curve(record)

# %% [markdown] tags=["caption"]
# *This run's learning curve, with accuracy on fixed samples of the commands.*

# %% [markdown]
# Now we ask the network. The first command was in its training set, and the other two are too long
# to have been.

# %% tags=["once", "nbval-ignore-output"]
commands = ["walk around left twice", "walk around left twice and jump around right"]
commands += ["walk around left thrice"]
if rerun == "one":
    network = scanlib.Network.load(record.weights)
    for command in commands:
        answer, target = network.predict(command), scanlib.interpret(command)
        verdict = "right" if answer == target else "wrong"
        print(f"{command}: {len(answer.split())} actions for {len(target.split())} ({verdict})")

# %% [markdown]
# Last, we score the whole test set.

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    answers = network.predict_all([line.command for line in split.test])
    score = scanlib.score(answers, split)
    print(f"Right: {score.correct:,} of {score.total:,}. Errors: {score.errors}")

# %% [markdown]
# ### The length oracle
#
# The decoder ends its answer by emitting a marker, EOS. Perhaps it only does that too soon. The
# paper's *length oracle* tests this by telling it the true number of actions. At each step the decoder
# must take its likeliest *action*, even if it would rather end, and we stop it at that number.

# %% tags=["once", "nbval-ignore-output"]
import torch

from scanlib.vocabulary import EOS, SOS


def with_oracle(network, command, length):
    tokens, lengths = map(torch.as_tensor, network.commands.encode([command]))
    state = network.model.encode(tokens, lengths)
    emitted = [SOS]  # the marker that starts every answer
    for _ in range(length):
        logits, state = network.model.decode(torch.tensor([emitted[-1:]]), state)
        logits[0, 0, EOS] = -torch.inf
        emitted.append(int(logits.argmax()))
    return network.actions.decode(emitted[1:])


if rerun == "one":
    for command in commands:
        target = scanlib.interpret(command)
        answer = with_oracle(network, command, len(target.split()))
        print(f"{command}: {'right' if answer == target else 'wrong'} with the oracle")
    print(f"On the whole test set: {record.metrics['oracle_correct']:,} of {len(split.test):,}")

# %% [markdown]
# ## The published runs
#
# These are of `top-length` and of `overall-best`, an LSTM with two layers of 200 units and no attention.

# %% tags=["remove-input"]
chapter.table(tables.summary(runs, ["model"], ["train", "test", "oracle", "search errors"]))

means = runs.groupby("model")[["train", "test", "oracle"]].mean()
best, small = means.loc["overall-best"], means.loc["top-length"]
chapter.say(
    f"Both models fail on most longer commands: `overall-best` gets {best.test:.1f}% right, and "
    f"`top-length` {small.test:.1f}%. The oracle raises these to {best.oracle:.1f}% and "
    f"{small.oracle:.1f}%. So stopping too early is part of the trouble, but not all of it.",
    holds=means.test.max() < 30 and (means.oracle > means.test).all() and means.oracle.max() < 80,
)
spread, theirs = runs[runs.model == "top-length"].test, paper.ACCURACY["length", "top-length"]
chapter.say(
    f"The paper's `top-length` reached {theirs}%, which is more than our mean. But our {len(spread)} runs range from "
    f"{spread.min():.0f}% to {spread.max():.0f}%, and the paper [chose that network for its score](exp7_architectures.ipynb).",
    holds=spread.mean() < theirs < spread.max(),
)
errors = sum(total - correct for correct, total in map(claims.count, overall + top))
chapter.say(
    f"Nor is greedy decoding to blame. In only {runs['search errors'].sum():,} of {errors:,} errors "
    "does a network find the target likelier than its own answer.",
    holds=runs["search errors"].sum() < 0.01 * errors,
)

# %% [markdown]
# ## Which commands fail

# %% tags=["remove-input"] mystnb={"image": {"alt": "Accuracy of overall-best by the number of actions in the target, beside the paper's values."}}
by_actions = tables.traced(analysis.accuracy_by, overall, "actions")
panel = plots.Panel(by_actions, "actions", "Actions in the target", paper=paper.BY_ACTIONS)
chapter.show("by_actions", plots.against_paper(panel), by_actions)

# %% [markdown] tags=["caption"]
# *overall-best by the length of the action sequence, beside values measured from the paper's Figure 4.
# Dots are five runs; bars are their mean ± SEM.*

# %% tags=["remove-input"] mystnb={"image": {"alt": "Accuracy of overall-best by the number of words in the command, beside the paper's values."}}
by_words = tables.traced(analysis.accuracy_by, overall, "words")
panel = plots.Panel(by_words, "words", "Words in the command", paper=paper.BY_WORDS)
chapter.show("by_words", plots.against_paper(panel), by_words)

# %% [markdown] tags=["caption"]
# *The same runs and bars, by the length of the command. The paper's values were measured from its
# Figure 4.*

# %% tags=["remove-input"]
near, far, wordy, terse = (
    analysis.mean_where(overall, query)
    for query in ("actions <= 25", "actions > 25", "words >= 8", "words < 8")
)
chapter.say(
    f"`overall-best` gets {near:.1f}% right at 24 or 25 actions, and {far:.1f}% beyond. Longer "
    f"*commands* are easier: {wordy:.1f}% at 8 or 9 words, and {terse:.1f}% below that.",
    holds=near > far and wordy > terse,
)

# %% tags=["remove-input"] mystnb={"image": {"alt": "Accuracy of top-length with the length oracle, by the number of actions in the target."}}
helped = tables.traced(analysis.accuracy_by, top, "actions")
ends = {n: (mean, None) for n, mean in paper.ORACLE_BY_ACTIONS.items()}
panel = plots.Panel(helped, "actions", "Actions in the target", y="oracle", paper=ends)
chapter.show("oracle_by_actions", plots.against_paper(panel), helped)

# %% [markdown] tags=["caption"]
# *top-length with the length oracle, for which the paper gives only the two ends.
# Dots are 25 runs; bars are their mean ± SEM.*

# %% [markdown]
# ## Beyond the paper: is it length at all?
#
# Why would short commands be the hard ones? The only way to reach 24 actions in few words is a verb
# with "around … thrice". That clause alone takes 24 actions, so **training never contains it**. The
# split therefore tests an unseen construction as well as length.


# %%
def has_around_thrice(command):
    return any(
        clause.verb != "turn" and (clause.manner, clause.repeat) == ("around", "thrice")
        for clause in scanlib.parse(command).clauses
    )


length_split = scanlib.load_split("length")
for name, lines in ("train", length_split.train), ("test", length_split.test):
    found = sum(has_around_thrice(line.command) for line in lines)
    print(f'{name}: {found:,} of {len(lines):,} commands have a verb with "around … thrice"')

# %% [markdown]
# To separate the two causes, we compare commands that take the same number of actions, with and without
# "around … thrice". The separation is not perfect. Such a *clause* is also longer than any in training, so
# a network might fail on it because it is new, or because it is long.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Accuracy of overall-best by action length, for commands without and with around-thrice."}}
apart = tables.traced(analysis.accuracy_by, overall, "around thrice", "actions")
titles = {False: "Familiar clauses only", True: 'With "around … thrice"'}
panels = [
    plots.Panel(apart[apart["around thrice"] == has], "actions", "Actions in the target", title)
    for has, title in titles.items()
]
chapter.show("construction", plots.against_paper(*panels), apart)

# %% [markdown] tags=["caption"]
# *overall-best without and with the unseen construction. Dots are five runs; bars are their mean ±
# SEM.*

# %% tags=["remove-input"]
pooled = analysis.accuracy_by(overall + top, "around thrice")
pooled["commands with"] = pooled["around thrice"].map(
    {False: "familiar clauses", True: titles[True][5:]}
)
chapter.table(tables.summary(pooled, ["model", "commands with"], ["test", "oracle"]))

shared = sorted(
    set(apart.actions[apart["around thrice"]]) & set(apart.actions[~apart["around thrice"]])
)
familiar, unseen = (
    analysis.mean_where(overall, f"actions in {shared} and `around thrice` == {has}")
    for has in (False, True)
)
chapter.say(
    f"At the lengths that both kinds of command have ({', '.join(map(str, shared))} actions), "
    f"`overall-best` gets {familiar:.1f}% right with familiar clauses, and {unseen:.1f}% with the "
    "unseen construction. So the construction accounts for much of the failure.",
    holds=familiar > unseen + 30,
)
longest = sorted(
    float(analysis.count_where(x, "actions > 25 and not `around thrice`")) for x in overall
)
chapter.say(
    "Total length matters as well, in most runs. Beyond 25 actions, even commands of familiar clauses "
    f"fall to {longest[2]:.0f}% in the median run, although the best gets {longest[-1]:.0f}%.",
    holds=longest[2] < familiar - 20,
)
new = pooled[pooled["around thrice"]].groupby("model")[["test", "oracle"]].mean()
chapter.say(
    f"Unaided, neither model averages more than {new.test.max():.1f}% of the commands with the construction. But told when "
    f"to stop, `top-length` gets {new.oracle['top-length']:.0f}% of them. It can keep repeating the "
    "right actions, and what it lacks is mostly how long to go on.",
    holds=new.test.max() < 10 and new.oracle["top-length"] > 40,
)

# %% [markdown]
# ## What it means
#
# Every test command is made of familiar words, and "thrice" does to "walk around left" just what it
# does to "walk left". A learner with that rule would pass. A score on this split is often read as a
# measure of length alone, but it also asks for a combination that training never showed.
#
# ## The paper's claims, scored
#
# The [scorecard](../book/scorecard.md) explains the verdicts, and what we know of each difference.

# %% tags=["remove-input"]
chapter.check_conclusions("We find the same.")
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp3_length.ipynb results/local/exp3_length.ipynb --log-output
# ```
#
# This trains `top-length` in full, and draws it among the published runs.
# Add `-p model overall-best` for the larger network, or `-p attention False` to take attention away.
#
# It took <!-- generated: time_exp3_length -->36 s on a 2-core AMD EPYC<!-- end -->.

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    yours = chapter.row(record)
    chapter.show("fresh", plots.against_paper(*plots.with_your_run(headline, yours)), yours)

# %% [markdown]
# ## Exercises
#
# 1. Suppose that a network is perfect at any length, but always fails on a verb with "around …
#    thrice". What is the most that it can score here?
#
#    <details><summary>Solution</summary>
#
#    The share of test commands without the construction.
#
#    ```python
#    import scanlib
#
#    def unseen(clause):
#        return clause.verb != "turn" and (clause.manner, clause.repeat) == ("around", "thrice")
#
#    test = [scanlib.parse(line.command) for line in scanlib.load_split("length").test]
#    familiar = sum(not any(map(unseen, command.clauses)) for command in test)
#    print(f"{familiar:,} of {len(test):,}, or {familiar / len(test):.1%}")
#    ```
#
#    ```text
#    776 of 3,920, or 19.8%
#    ```
#
#    </details>
#
# 2. Design a split that tests length alone, with every test clause seen in training.
#
#    <details><summary>Solution</summary>
#
#    Move the boundary up to the longest single clause, so that training has every clause.
#
#    ```python
#    import scanlib
#
#    def clauses(lines):
#        return {clause for line in lines for clause in scanlib.parse(line.command).clauses}
#
#    most = len(scanlib.interpret("walk around left thrice").split())
#    split = scanlib.Split.holding_out("longer", lambda c: len(c.actions.split()) > most)
#    print(f"Train on up to {most} actions: {split}")
#    print("Unseen clauses:", len(clauses(split.test) - clauses(split.train)))
#    ```
#
#    ```text
#    Train on up to 24 actions: Split('longer', 17,326 train, 3,584 test lines)
#    Unseen clauses: 0
#    ```
#
#    </details>
