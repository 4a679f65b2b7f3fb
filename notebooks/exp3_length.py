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
# # Longer action sequences
#
# *The paper's Experiment 2.*
#
# A network has carried out "walk around left twice" and "jump thrice", but never anything that takes
# more than 22 actions. Can it carry out "walk around left thrice", which takes 24?
#
# **The claim** of {cite:t}`lake2018`: mostly it cannot. It manages some commands just beyond the
# lengths that it knows, and telling it when to stop does not rescue the rest.

# %% tags=["parameters", "hide-cell"]
rerun = "one"  # "none" only redraws; "all" trains every run of this chapter
seed = 1000
jobs = None  # all cores
output_dir = None  # results/local
trials = 100_000
model = "top-length"

# %% tags=["hide-cell"]
import scanlib
from scanlib import plots
from scanlib.book.chapter import Chapter
from scanlib.claims import count
from scanlib.statistics import summary
from scanlib.studies.scan import analysis, paper
from scanlib.studies.scan.experiments import condition

chapter = Chapter(
    "exp3_length",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    trials=trials,
    own=["model"],
)
your_run = chapter.run("length", model)
store = chapter.store()

# %% [markdown]
# ## Our result
#
# The right-hand panel uses the paper's *length oracle*. It tells the decoder the true number of
# actions: an early end gives way to the next likeliest action, and decoding stops at that length.

# %%
split = scanlib.load_split("length")
print(split)
for name, lines in ("train", split.train), ("test", split.test):
    lengths = [len(line.actions.split()) for line in lines]
    print(f"{name}: {min(lengths)} to {max(lengths)} actions")

# %% tags=["hide-input"] mystnb={"image": {"alt": "Test accuracy of each run on the length split, without and with the length oracle, beside the paper's means."}, "figure": {"caption": "Test accuracy on the length split. Dots are five runs; bars are their mean ± SEM."}}
overall, top = (store.results(condition("length", name)) for name in ("overall-best", "top-length"))
runs = analysis.accuracies(overall + top)


def headline(fresh=()):
    yours = analysis.accuracies(fresh)
    oracle = {name: (mean, None) for name, mean in paper.ORACLE.items()}
    return plots.against_paper(
        plots.Panel(runs, "model", title="Unaided", paper=paper.reported_on("length"), fresh=yours),
        plots.Panel(runs, "model", title="With the oracle", y="oracle", paper=oracle, fresh=yours),
    )


chapter.show("accuracy", headline(), runs)

# %% tags=["hide-input"]
chapter.table(summary(runs, ["model"], ["train", "test", "oracle", "search errors"]))

means = runs.groupby("model")[["train", "test", "oracle"]].mean()
best, small = means.loc["overall-best"], means.loc["top-length"]
chapter.say(
    f"Both models fail on most longer commands: `overall-best` gets {best.test:.1f}% right, and "
    f"`top-length` {small.test:.1f}%. The oracle raises these to {best.oracle:.1f}% and "
    f"{small.oracle:.1f}%. So stopping too early is part of the trouble, but not all of it.",
    holds=means.test.max() < 30 and (means.oracle > means.test).all() and means.oracle.max() < 80,
)
chapter.say(
    f"Here we differ from the paper, whose `top-length` reached {paper.ACCURACY['length', 'top-length']}%. "
    f"The best of our five runs has {runs[runs.model == 'top-length'].test.max():.1f}%. "
    "[More seeds](exp7_architectures) show that these five were unlucky, and narrow the gap.",
    holds=runs[runs.model == "top-length"].test.max() < paper.ACCURACY["length", "top-length"],
)
errors = sum(total - correct for correct, total in map(count, overall + top))
chapter.say(
    f"Nor is greedy decoding to blame. In only {runs['search errors'].sum():,} of {errors:,} errors "
    "does a network find the target likelier than its own answer.",
    holds=runs["search errors"].sum() < 0.01 * errors,
)

# %% [markdown]
# ## Which commands fail

# %% tags=["hide-input"] mystnb={"image": {"alt": "Accuracy of overall-best by the number of actions in the target, beside the paper's values."}, "figure": {"caption": "overall-best by the length of the action sequence. Dots are five runs; bars are their mean ± SEM. The paper's values were measured from its Figure 4."}}
by_actions = analysis.accuracy_by(overall, "actions")
panel = plots.Panel(by_actions, "actions", "Actions in the target", paper=paper.BY_ACTIONS)
chapter.show("by_actions", plots.against_paper(panel), by_actions)

# %% tags=["hide-input"] mystnb={"image": {"alt": "Accuracy of overall-best by the number of words in the command, beside the paper's values."}, "figure": {"caption": "The same runs and bars, by the length of the command. The paper's values were measured from its Figure 4."}}
by_words = analysis.accuracy_by(overall, "words")
panel = plots.Panel(by_words, "words", "Words in the command", paper=paper.BY_WORDS)
chapter.show("by_words", plots.against_paper(panel), by_words)

# %% tags=["hide-input"]
near, far, wordy, terse = (
    analysis.mean_where(overall, query)
    for query in ("actions <= 25", "actions > 25", "words >= 8", "words < 8")
)
chapter.say(
    f"`overall-best` gets {near:.1f}% right at 24 or 25 actions, and {far:.1f}% beyond. Longer "
    f"*commands* are easier: {wordy:.1f}% at 8 or 9 words, and {terse:.1f}% below that.",
    holds=near > far and wordy > terse,
)

# %% tags=["hide-input"] mystnb={"image": {"alt": "Accuracy of top-length with the length oracle, by the number of actions in the target."}, "figure": {"caption": "top-length with the length oracle. Dots are five runs; bars are their mean ± SEM. The paper gives only the two ends."}}
helped = analysis.accuracy_by(top, "actions")
ends = {n: (mean, None) for n, mean in paper.ORACLE_BY_ACTIONS.items()}
panel = plots.Panel(helped, "actions", "Actions in the target", y="oracle", paper=ends)
chapter.show("oracle_by_actions", plots.against_paper(panel), helped)

# %% [markdown]
# ## Beyond the paper: is it length at all?
#
# Why would short commands be the hard ones? The only way to reach 24 actions in few words is a verb
# with "around … thrice". That clause alone takes 24 actions, so **training never contains it**. The
# split therefore tests an unseen construction as well as length.

# %%
for name, lines in ("train", split.train), ("test", split.test):
    found = sum(analysis.has_around_thrice(line.command) for line in lines)
    print(f'{name}: {found:,} of {len(lines):,} commands have a verb with "around … thrice"')

# %% [markdown]
# Some lengths occur both with and without the construction, so we can hold the total length fixed. One
# confound remains: the construction is also the longest single *clause*.

# %% tags=["hide-input"] mystnb={"image": {"alt": "Accuracy of overall-best by action length, for commands without and with around-thrice."}, "figure": {"caption": "overall-best without and with the unseen construction. Dots are five runs; bars are their mean ± SEM."}}
apart = analysis.accuracy_by(overall, "around thrice", "actions")
titles = {False: "Familiar clauses only", True: 'With "around … thrice"'}
panels = [
    plots.Panel(apart[apart["around thrice"] == has], "actions", "Actions in the target", title)
    for has, title in titles.items()
]
chapter.show("construction", plots.against_paper(*panels), apart)

# %% tags=["hide-input"]
pooled = analysis.accuracy_by(overall + top, "around thrice")
pooled["commands with"] = pooled["around thrice"].map(
    {False: "familiar clauses", True: titles[True][5:]}
)
chapter.table(summary(pooled, ["model", "commands with"], ["test", "oracle"]))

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
    "Unaided, neither model gets even one in a hundred commands with the construction. But told when "
    f"to stop, `top-length` gets {new.oracle['top-length']:.0f}% of them. It can keep repeating the "
    "right actions, and what it lacks is mostly how long to go on.",
    holds=new.test.max() < 1 and new.oracle["top-length"] > 40,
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
# The [scorecard](../book/scorecard) explains the verdicts.

# %% tags=["hide-input"]
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp3_length.ipynb results/local/exp3_length.ipynb --log-output
# ```
#
# This trains `top-length` from a new seed under the full protocol, and draws it into the first
# figure. Add `-p model overall-best` for the larger network.
#
# As given, the command took <!-- generated: time_exp3_length -->45 s on a 2-core AMD EPYC<!-- end -->.
# The manual has [every parameter](../book/manual/rerunning).

# %% tags=["fresh", "nbval-ignore-output", "remove-output", "hide-input"]
fresh = chapter.fresh(your_run, paper=paper.ACCURACY.get(("length", model)))
if fresh:
    chapter.show("fresh", headline(fresh), analysis.accuracies(fresh))

# %% [markdown]
# ## Exercises
#
# 1. Suppose that a network is perfect at any length, but always fails on a verb with "around …
#    thrice". What is the most that it can score here?
#
#    ````{dropdown} Solution
#    The share of test commands without the construction: 776 of 3,920, or 19.8%.
#
#    ```python
#    import scanlib
#
#    def unseen(clause):
#        return clause.verb != "turn" and (clause.manner, clause.repeat) == ("around", "thrice")
#
#    test = [scanlib.parse(line.command) for line in scanlib.load_split("length").test]
#    assert sum(not any(map(unseen, command.clauses)) for command in test) == 776
#    ```
#    ````
#
# 2. Design a split that tests length alone, with every test clause seen in training.
#
#    ````{dropdown} Solution
#    Move the boundary above the longest single clause.
#
#    ```python
#    import scanlib
#
#    split = scanlib.Split.holding_out("length_26", lambda c: len(c.actions.split()) > 26)
#
#    def clauses(lines):
#        return {clause for line in lines for clause in scanlib.parse(line.command).clauses}
#
#    assert clauses(split.test) <= clauses(split.train)
#    ```
#    ````
