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
# # A new primitive: "jump"
#
# *The paper's Experiment 3.*
#
# A network has seen "run", "run twice" and "look around left after walk". Of "jump" it has seen
# only the bare word. Does it understand "jump twice"?
#
# [Lake and Baroni (2018)](https://arxiv.org/abs/1711.00350) train on every command without "jump",
# and on bare "jump" as a tenth of all trials. They test on every other command with "jump". That is
# the *add-jump* split. Then they do the same with "turn left". **Their claim:** networks largely
# succeed with "turn left", and fail almost completely with "jump".
#
# **We find the same.**

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
trials = 100_000
primitive = "jump"  # or "turn left", "walk", "run", "look", "turn right"
model = "top-jump"  # a name in scanlib.PRESETS
cell = None  # "srn", "gru" or "lstm"; None, here and below, keeps the model's own
layers = None
hidden = None  # units in a layer
attention = None  # True or False
dropout = None
learning_rate = 0.001

# %% tags=["remove-cell"]
import pandas as pd

from scanbook import claims, plots, tables
from scanbook.chapter import SETTINGS, Chapter
from scanbook.studies.scan import analysis, experiments, paper, pictures

chapter = Chapter(
    "exp2_addjump",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    trials=trials,
    own=["model", "primitive", *SETTINGS],
)
chapter.check_choice("primitive", primitive, experiments.PRIMITIVES)
chapter.check_model(model)
store = chapter.store()

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy of each run on the jump and turn-left splits, beside the paper's means."}}
splits = {"jump": "addprim_jump", "turn left": "addprim_turn_left"}
runs = tables.traced(analysis.accuracies, store.results(experiments.both_models(*splits.values())))
panels = [
    plots.Panel(
        runs[runs.split == name], "model", title=f'Add "{words}"', paper=paper.reported_on(name)
    )
    for words, name in splits.items()
]
chapter.show("accuracy", plots.against_paper(*panels), runs)

# %% [markdown] tags=["caption"]
# *Test accuracy after learning one command in isolation. Dots are runs that we trained beforehand; bars are their mean ± standard error (SEM).*

# %% [markdown]
# ## Do it once
#
# With the parameters folded above, these cells work as a script.

# %% [markdown]
# A *split* is a list of training lines and a list of test lines. Each line is a command with its
# actions. A *primitive* is a command for a single action.

# %% tags=["once"]
import scanlib

split = scanlib.load_split("addprim_" + primitive.replace(" ", "_"))
print(split)
print("In training:", {line.command for line in split.train if primitive in line.command})
print("A test line:", min(split.test, key=lambda line: len(line.command)))

# %% [markdown]
# An *architecture* says which [network](../book/models.md) to build. `top-jump` is the one that scored
# highest on add-jump in the paper: an LSTM with one layer of 100 units, attention and dropout 0.1.
# A *protocol* says how to train it. The paper's has 100,000 *trials*, each of which shows the network
# one training line and updates its weights.

# %% tags=["once"]
architecture = scanlib.PRESETS[model].changed(
    cell=cell, layers=layers, hidden=hidden, attention=attention, dropout=dropout
)
protocol = scanlib.Protocol(trials=trials, learning_rate=learning_rate)
print(repr(architecture))

# %% [markdown]
# Training gives a *record*, which holds the run's scores, its learning curve and the file of its
# weights. `force=True` trains even if the same run was trained before.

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
# Now we ask the network. By default, the first two of these commands were in its training set, and
# the last two were not.

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    network = scanlib.Network.load(record.weights)
    for command in [primitive, "run twice", f"{primitive} twice", f"walk and {primitive}"]:
        answer = network.predict(command)
        verdict = "right" if answer == scanlib.interpret(command) else "wrong"
        print(f"{command} → {answer} ({verdict})")

# %% [markdown]
# Last, we score the whole test set. An answer is right only if every action is.

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    answers = network.predict_all([line.command for line in split.test])
    score = scanlib.score(answers, split)
    print(f"Right: {score.correct:,} of {score.total:,}. Errors: {score.errors}")

# %% [markdown]
# ## The published runs
#
# The *published runs* come with scanlib. The paper reports two networks for each split. One is `overall-best`, an LSTM with two layers of 200 units, no attention and
# dropout 0.5. The other scored highest on that split: `top-jump`, an LSTM, or `top-turn-left`, a GRU. Both have attention, and one layer of 100 units.
# The paper trained each five times. Where runs vary much, we train more.

# %% tags=["remove-input"]
chapter.table(tables.summary(runs, ["split", "model"], ["train", "test"]))

jump, turn_left = (
    store.results(experiments.condition(name, "overall-best")) for name in splits.values()
)
on_jump, on_turn_left = claims.mean_accuracy(jump), claims.mean_accuracy(turn_left)
fit = runs.groupby(["split", "model"]).train.mean().min()
chapter.say(
    f'`overall-best` gets {on_turn_left:.1f}% of the new "turn left" commands right, and '
    f'{on_jump:.2f}% of the new "jump" commands. The failure is not underfitting: in every '
    f"condition, mean accuracy on the training set is at least {fit:.1f}%.",
    holds=on_jump < 5 and on_turn_left > 50 and fit > 90,
)
distinct = runs[runs.model != "overall-best"].groupby("model").distinct.mean().min()
chapter.say(
    "That counts every line, and a tenth of the lines are copies of the bare primitive. If each command counts once, the weaker top "
    f"model has {distinct:.1f}%. Both figures fall short of the 95% that the paper reports for its "
    "top models.",
    holds=max(fit, distinct) < 95,
)

# %% [markdown]
# ## What goes wrong
#
# As the paper does, we look closely at the median run of `overall-best`. These are its answers to
# the shortest "jump" commands.

# %% tags=["remove-input"]
answers = analysis.outcomes(claims.median_run(jump))
shortest = answers.sort_values(["words", "actions"], kind="stable").head(8)
chapter.table(shortest[["command", "target", "prediction"]].map(pictures.short))

right = answers.command[answers.correct]
listed = ": " + ", ".join(f'"{command}"' for command in right.head(5)) if len(right) else ""
chapter.say(
    f"It gets {len(right)} of the {len(answers):,} test commands right{listed}. "
    f"The paper's median run got {paper.JUMP_CORRECT}.",
    holds=len(right) == claims.count(claims.median_run(jump)).correct,
)

# %% [markdown]
# On "turn left", the paper's median run went wrong only on commands with "and" or "after" in which one of
# the two clauses was exactly "turn left" or "turn left thrice". Here are our median run's errors, by the
# clause that holds the new
# primitive. A command with two such clauses counts under both.

# %% tags=["remove-input"]
median = claims.median_run(turn_left)
chapter.table(analysis.errors_by_clause(median, "turn left").reset_index())

correct, total = claims.count(median)
same_clauses = analysis.errors_with(median, paper.TURN_LEFT_ERRORS)
chapter.say(
    f"Of its {total - correct} errors, {same_clauses} are conjunctions with one of the paper's two "
    f"clauses. The paper's run made {sum(paper.TURN_LEFT_ERRORS.values())} errors in all.",
    holds=same_clauses > (total - correct) / 2,
)

# %% [markdown]
# The decoder takes the likeliest action at each step, which does not always give the likeliest whole
# sequence. So a network could give the right answer a higher probability than the answer that it produced.
# We call that a *search error*.

# %% tags=["remove-input"]
everything = store.results(experiments.both_models(*splits.values()))
errors = sum(total - correct for correct, total in map(claims.count, everything))
search_errors = runs["search errors"].sum()
chapter.say(
    f"Across all {len(runs)} runs, {search_errors:,} of {errors:,} errors are search errors. "
    "A better search would not help: the networks believe their wrong answers.",
    holds=search_errors < 0.01 * errors,
)

# %% [markdown]
# ## Where attention goes
#
# The median `top-jump` run, on a command from its training set and on the same command with "jump".

# %% tags=["remove-input"] mystnb={"image": {"alt": "Two attention maps, with a row for each action and a column for each word."}}
top_jump = store.results(
    experiments.condition("addprim_jump", experiments.TOP_MODEL["addprim_jump"])
)
stored = claims.median_run(top_jump).record
network = scanlib.Network.load(stored.weights)
commands = ["run twice after walk left", "jump twice after walk left"]
is_right = [network.predict(command) == scanlib.interpret(command) for command in commands]
maps = {
    f'"{command}": {"right" if good else "wrong"}': pictures.attention_map(network, command)
    for command, good in zip(commands, is_right, strict=True)
}
weights = pd.concat({title: table.stack() for title, table in maps.items()}).rename("weight")
weights = weights.rename_axis(["command", "action", "word"]).reset_index()
chapter.show("attention", pictures.attention_maps(maps), weights.assign(**tables.origin(stored)))

# %% [markdown] tags=["caption"]
# *Attention of one network, at each action that it emits. Each row sums to 1.*

# %% tags=["remove-input"]
first, second = (pictures.short(network.predict(command)) for command in commands)
chapter.say(
    f'With "run" it answers `{first}`, which is right. With "jump" it answers `{second}`, where '
    f"the target is `{pictures.short(scanlib.interpret(commands[1]))}`.",
    holds=is_right == [True, False],
)

# %% [markdown]
# ## What it means
#
# The two splits look alike, but they differ in what training shows of the *action*. LTURN occurs in
# thousands of long sequences, through commands such as "walk left". JUMP occurs only alone. So
# nothing in training ever asks the decoder to emit JUMP next to another action, or asks the encoder
# to treat "jump" as it treats "run". A learner with the rule "x twice means x x" would need no such
# evidence. Later chapters ask [how much evidence these networks need](exp4_composed_jump.ipynb),
# and [what they make of "jump" without it](exp5_representations.ipynb).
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
# papermill notebooks/exp2_addjump.ipynb results/local/exp2_addjump.ipynb --log-output
# ```
#
# This trains `top-jump` in full, prints its accuracy beside the paper's,
# and draws it among the published runs. Add `-p model overall-best`, `-p primitive look` or
# `-p hidden 50` to change the experiment.
#
# It took <!-- generated: time_exp2_addjump -->65 s on a 2-core AMD EPYC<!-- end -->.

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    yours = chapter.row(record)
    chapter.show("fresh", plots.against_paper(*plots.with_your_run(panels, yours)), yours)

# %% [markdown]
# ## Exercises
#
# 1. Bare "jump" fills a tenth of the training lines. Why does the split repeat it, when every other
#    command occurs once?
#
#    <details><summary>Solution</summary>
#
#    Trials draw lines at random. As one line among some thirteen thousand, "jump" would come up only
#    a handful of times in a run, and a failure could be blamed on never learning the word. Repeating
#    it rules that out.
#
#    </details>
#
# 2. Build by hand the split that holds out "look" in place of "jump". Would you expect another result?
#
#    <details><summary>Solution</summary>
#
#    No. The four verbs are interchangeable in the grammar, so this is the same problem with two
#    words renamed. For bare "look" to be one line in ten, it needs one copy for every nine other lines.
#
#    ```python
#    import scanlib
#
#    lines = [(str(command), command.actions) for command in scanlib.generate()]
#    others = [line for line in lines if "look" not in line[0]]
#    composed = [line for line in lines if "look" in line[0] and line[0] != "look"]
#    copies = [("look", scanlib.interpret("look"))] * round(len(others) / 9)
#    split = scanlib.Split("add_look", others + copies, composed)
#    print(split)
#    print("The same as scanlib's:", split.digest == scanlib.load_split("addprim_look").digest)
#    ```
#
#    ```text
#    Split('add_look', 14,670 train, 7,706 test lines)
#    The same as scanlib's: True
#    ```
#
#    </details>
