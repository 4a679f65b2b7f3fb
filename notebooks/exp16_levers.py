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
# # The levers, on SCAN
#
# Does training decide whether a network can combine known words in new ways, or does its *wiring*, the architecture? The last four chapters each pulled one *lever*, which is
# our word for a change to the training. Here we pull them all on SCAN.
#
# **Order does not help the paper's network, and nor does teaching it each command's parse. Regularity matters greatly, but is not enough.** Every method that solves
# add-jump treats "jump" like the other verbs. Training did so on every seed, and wiring on some.

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
trials = 100_000
condition = "irregular"  # or "aligned", "misaligned", "blocks", "parse", "blanks"
percent = 25  # of the trained clauses, which "irregular" gives another clause's meaning

# %% tags=["remove-cell"]
from functools import partial

from scanbook import claims, plots, tables
from scanbook.chapter import Chapter
from scanbook.studies.levers import analysis, experiments, pictures

chapter = Chapter(
    "exp16_levers",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    trials=trials,
    own=["condition", "percent"],
)
chapter.check_choice(
    "condition", condition, ["irregular", "aligned", "misaligned", "blocks", "parse", "blanks"]
)
store = chapter.store()

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each lever's gain in accuracy over its control, with a 95% interval, beside what the lever is told and what it is tested on."}}
effects = analysis.effects(store, experiments.LEVERS)
chapter.show("effects", pictures.effects(effects), effects)

# %% [markdown] tags=["caption"]
# *Each lever's gain over its control, with Welch's 95% interval; the widest run off the chart. Only rows with the same test can be ranked.*

# %% [markdown]
# ## Do it once
#
# Unless we say otherwise, the network is the paper's [`top-jump`](../book/models.md), under the paper's protocol. Each new condition has ten seeds.
# The levers of order, regularity and the parse change nothing but the training lines, or their order. We build such a set of lines, and train on it. With the parameters folded above, these cells work as a script.

# %% tags=["once"]
import scanlib
from scanbook.studies.levers.data import irregular, longer_targets, table

if condition == "irregular":
    train, test = irregular(percent, seed)
elif condition in ("parse", "blanks"):
    train, test = longer_targets(condition, seed)
else:
    train, test = table("misaligned" if condition == "misaligned" else "aligned", seed)
data = scanlib.Split(condition, train, test)
protocol = scanlib.Protocol(trials, sort_trials=4000 if condition == "blocks" else 1)

changed = [line for line in data.train if line.actions != scanlib.interpret(line.command)]
print(data)
print(f"{len(changed):,} training lines are not SCAN's own.")
print(*sorted(changed, key=lambda line: len(line.command))[:3], sep="\n")

# %% tags=["nbval-ignore-output", "remove-cell"]
data, _, protocol = chapter.plan(
    data, "top-jump", protocol
)  # unchanged, unless a test shortens them

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    record = scanlib.train(
        data, "top-jump", seed=seed, protocol=protocol, out=output_dir, force=True
    )

# %% tags=["once", "nbval-ignore-output", "remove-input"] mystnb={"image": {"alt": "The training loss, and the accuracy on training and on test lines, as one network trains."}}
if rerun == "one":
    chapter.report(record)
    chapter.show_curve(record)

# %% [markdown] tags=["caption"]
# *The learning curve of this one run. Accuracy is on fixed samples of the training and the test commands, and counts the whole target.*

# %% [markdown]
# ## Order
#
# [People learn two rules better](exp10_curriculum.ipynb) from examples that differ in one thing at a time. SCAN has two such things.
# A *clause* is a command with no "and" or "after". Most clauses are one of 4 verbs in one of 21 *frames*, such as
# "_ left twice". That makes a table of 84 *cells*, and we train on 24 of them. *Aligned* cells show one verb in every
# frame, and every verb in one frame. *Misaligned* cells are scattered, but have every verb and every frame too.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Two tables of verbs by frames. In one, the trained cells fill a row and a column. In the other they lie along diagonals."}}
cells = pictures.cells(seed=0)
chapter.show("task", pictures.layouts(cells), cells)

# %% [markdown] tags=["caption"]
# *The two layouts, as seed 0 draws them. Both are tested on the cells that neither trains on.*

# %% [markdown]
# The network trains on all 3,570 commands that can be made from its cells and the clauses with "turn". A test command is a new cell,
# alone or joined to a clause with "turn".
#
# A third condition gives the aligned commands in *blocks*. It has the very same trials, but each stretch of 4,000 is in
# alphabetical order. So "walk left and turn left" is followed by other commands that begin with "walk left and".

# %% tags=["remove-input"] mystnb={"image": {"alt": "Accuracy on new cells and on the training lines, after misaligned cells, aligned cells, and aligned cells in blocks."}}
orders = {
    "Misaligned": experiments.MISALIGNED,
    "Aligned": experiments.ALIGNED,
    "Aligned, in blocks": experiments.BLOCKED,
}
order = analysis.scores(store, orders, test=claims.accuracies, train=analysis.trained_right)
titles = {"test": "New cells", "train": "Training lines"}
panels = [plots.Panel(order, "condition", title=title, y=y) for y, title in titles.items()]
chapter.show("order", plots.against_paper(*panels, ylabel="Accuracy (%)"), order)

# %% [markdown] tags=["caption"]
# *Dots are runs, and bars are their mean ± its standard error (SEM).*

# %% tags=["remove-input"]
misaligned, aligned, blocks = (order[order.condition == name] for name in orders)
chapter.say(
    f"Aligned cells help people. But this network gets {aligned.test.mean():.0f}% of the new cells from them, against "
    f"{misaligned.test.mean():.0f}% from misaligned ones. Alignment itself may not be to blame, since the layouts cannot show the verbs equally often. "
    'Misaligned cells show each verb in six frames. Aligned cells show each tested verb in just one, much as add-jump does with "jump".',
    holds=claims.exceeds(misaligned.test, aligned.test),
)
chapter.say(
    f"Blocks give {blocks.test.mean():.0f}%, which we cannot tell from shuffled trials. They also make the network forget: it ends with "
    f"{blocks.train.mean():.0f}% of its training lines right, against {aligned.train.mean():.0f}%.",
    holds=claims.exceeds(blocks.test, aligned.test) is None
    and claims.exceeds(aligned.train, blocks.train),
)

# %% [markdown]
# ## Regularity
#
# [A more regular language](exp11_input_structure.ipynb) should be learned more systematically. SCAN is as regular as can be, so we pull this
# lever backwards. Of its 102 clauses we hold out 15, with every command that has one of them. Then we make some of the other 87 *irregular*: each exchanges
# its meaning with another, paired off in order of length. So "walk left" may now mean what "run twice" did.
#
# The held-out clauses always keep their meanings, so SCAN's rules would get them right. But a test command may have an irregular clause as well. So the
# middle panel scores only test commands that have none, and these are the same commands at every percentage.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Accuracy on held-out clauses falls as more of the other clauses are irregular, while accuracy on the training lines does not."}}
regular = partial(analysis.regular_right, percent=max(experiments.IRREGULAR))
structure = analysis.scores(
    store,
    experiments.IRREGULAR,
    test=claims.accuracies,
    regular=regular,
    train=analysis.trained_right,
)
titles = {
    "test": "Test commands",
    "regular": "Wholly regular test commands",
    "train": "Training lines",
}
panels = [
    plots.Panel(structure, "condition", "Irregular clauses (%)", title, y)
    for y, title in titles.items()
]
chapter.show("structure", plots.against_paper(*panels, ylabel="Accuracy (%)"), structure)

# %% [markdown] tags=["caption"]
# *Dots are runs, and bars are their mean ± SEM. Each seed draws its own held-out and irregular clauses.*

# %% tags=["remove-input"]
by_share = structure.groupby("condition")[[*titles]].mean()
chapter.say(
    f"With no irregular clause, the network gets {by_share.test[0]:.0f}% of the test. With a quarter irregular it gets {by_share.test[25]:.0f}%, "
    f"and with three quarters {by_share.test[75]:.0f}%. The wholly regular commands fall too, to {by_share.regular[75]:.0f}%. Yet it always learns its training lines, "
    f"to {int(by_share.train.min())}% or more on average. So irregular clauses stop it generalizing. We cannot say whether that is because they mislead it, or because "
    "fewer regular ones are left to learn from. And regularity is not enough: add-jump is wholly regular, and the network fails there.",
    holds=by_share.test.is_monotonic_decreasing
    and by_share.regular[75] < by_share.regular[0] - 50
    and by_share.train.min() > 90,
)

# %% [markdown]
# ## The parse
#
# [VARS](exp12_vars.ipynb) trains a network to give the structure of its input, as well as the answer. A command's structure is its *parse*, which says what
# each word acts on. We write it with each word before those that it acts on, and add it to every target of add-jump. A control has as many blanks in its place, so that
# its targets are as long, but tell it nothing about structure.
#
# | Condition | The target for "jump left twice" |
# | --- | --- |
# | Parse | LTURN JUMP LTURN JUMP \| twice left jump |
# | Blanks | LTURN JUMP LTURN JUMP \| \_ \_ \_ |
#
# **This is not VARS.** VARS adds an output layer, which describes the structure as one vector. It gives each symbol a random place in that vector, and
# marks the place in the input. We change neither the network nor its input, and only make the target longer. The parse comes after the actions, so it can help them
# only through what training makes the network learn. Like VARS, it is extra supervision, which the paper's networks never had.

# %% tags=["remove-input"]
targets = {"Parse": experiments.WITH_PARSE, "Blanks": experiments.WITH_BLANKS}
parts = {
    "Training lines": analysis.trained_right,
    "Test: actions": analysis.actions_right,
    "Test: parse or blanks": analysis.parses_right,
}
target = analysis.scores(store, targets, **parts)
chapter.table(
    tables.summary(target, ["condition"], [*parts])
    .drop(columns="runs")
    .rename(columns=str.capitalize)
)
fitted, actions, rest = (target.groupby("condition")[part].mean() for part in parts)
chapter.say(
    f"These are percentages, as the mean ± SEM. The network learns to give both parts for {fitted['Parse']:.0f}% of its training lines. But in the test it gets "
    f"{actions['Parse']:.1f}% of the actions, against {actions['Blanks']:.1f}% with blanks. The parse fails as well, since in parses too, training shows "
    '"jump" only alone. To get the blanks right, it has only to give the right number of them.',
    holds=fitted["Parse"] > 90 and actions.max() < 5 and rest["Parse"] < 5,
)

# %% [markdown]
# ## Labels
#
# We could build the rules in. Let a network give only the parse, and let SCAN's own interpreter turn that into actions. But
# [a network can be right about every answer and wrong about its symbols](exp13_symbol_correctness.ipynb), which here are the parse. SCAN leaves room for that: its
# 20,910 commands have only 9,228 meanings. For example, "walk and run" has the same actions as "run after walk".
#
# This needs **another network**. Our *parser* is a small recurrent network that chooses the conjunction, and each clause's words. It trains on 1,000 batches from a random 80% of the
# commands. Its loss is −log of the summed probability of all parses that give the right actions. For a few commands it may also get the true parse, which we call a
# *label*. Each update then adds the loss on 16 draws of those labels, however few they are.
# The interpreter hands it SCAN's meanings, so its scores cannot be compared with those of `top-jump`.

# %% tags=["remove-input"] mystnb={"image": {"alt": "The parser's accuracy on actions and on parses, against the number of labelled parses."}}
symbols = analysis.scores(
    store, experiments.PARSERS, actions=claims.accuracies, parses=analysis.symbols_right
)
panels = [plots.Panel(symbols, "condition", "Labels", y.title(), y) for y in ("actions", "parses")]
chapter.show("symbols", plots.against_paper(*panels), symbols)

# %% [markdown] tags=["caption"]
# *The parser, on the other 20% of the commands; 167 labels are 1% of those in training. Dots are runs, and bars are their mean ± SEM.*

# %% tags=["remove-input"]
misled = ((symbols.actions > 95) & (symbols.parses < 95)).groupby(symbols.condition).sum()
unlabelled = symbols[symbols.condition == 0].assign(
    mirrored=analysis.mirrored(store.results(experiments.PARSERS[0]))
)
chapter.say(
    f"With no labels, the parser gets {unlabelled.actions.mean():.1f}% of the actions, but only {unlabelled.parses.mean():.0f}% of the parses. "
    f"The seed decides: {misled[0]} of the {len(unlabelled)} runs are right about the actions and wrong about many parses. Their mistake is to read "
    '"x and y" as "y after x", or the other way round, or both. No action can ever show that. The other runs find the true parses with no help.',
    holds=1 < misled[0] < len(unlabelled)
    and min(unlabelled.actions.min(), (unlabelled.parses + unlabelled.mirrored).min()) > 95,
)
chapter.say(
    f"Two labels cure it: the worst run then gets {symbols[symbols.condition == 2].parses.min():.1f}% of the parses. "
    "So few can be enough because the parser treats all commands with the same conjunction alike.",
    holds=symbols[symbols.condition > 0].parses.min() > 95,
)

# %% [markdown]
# ## What each lever buys
#
# The opening figure sets regularity against three quarters irregular, and episodes against the same network with no episodes and no memory.
# Two of its levers were tried on SCAN in earlier chapters, with three to five seeds. [*Augmentation*](exp9_augmentation.ipynb) makes new training lines by swapping words.
# One kind is told which words are verbs, and on add-jump it thereby writes the whole test into training. The other, called GECA, guesses which words are alike. It
# writes little of the test, and does as well on the rest. [*Episodes*](exp8_meta_seq2seq.ipynb) keep changing what the verbs
# mean, and so need a network with a memory for their present meanings. Ours is *compact*, which means smaller than the published one.
#
# Below them stand three networks of [the leaderboard](exp14_leaderboard.ipynb), which keep the training lines and change the wiring. `cnn` is convolutional.
# `syntactic-attention` keeps each word's meaning apart from its place in the command. `lexicon` reads a table of words' actions off the training lines. Each has its
# own recipe for training, and the last two are *reduced*: they are narrower than in their papers, and train for less time.

# %% tags=["remove-input"]
gain = effects.groupby("lever").effect.first()
pulled = effects[effects.condition == "with"].groupby("lever").score
training = ["Swapped words", "GECA", "Episodes, compact"]
wiring = ["cnn", "syntactic-attention, reduced", "lexicon, reduced"]
chapter.say(
    "**So does training matter more than wiring? On add-jump either can work, but the right training was more reliable.** Augmentation and episodes give at least "
    f"{int(pulled.min()[training].min())}% on every seed. Other wiring gains {gain[wiring].min():.0f} to {gain[wiring].max():.0f} points on average, and its best run gets "
    f"{pulled.max()[wiring].max():.0f}%. But each of those networks also has a run under {int(pulled.min()[wiring].max()) + 1}%. "
    f"And not just any training will do: the parse gains only {gain['The parse']:.1f} points.",
    holds=pulled.min()[training].min() > 80
    and pulled.min()[wiring].max() < 60
    and pulled.max()[wiring].max() > 90
    and gain[wiring].min() > 20
    and gain["The parse"] < 5,
)
chapter.say(
    "That is not proof that training is the stronger lever. With so few seeds, the intervals for wiring overlap those for training. Two of the three networks are reduced. "
    "And test scores shaped all three, as [the leaderboard](exp14_leaderboard.ipynb) lists.",
    holds=effects.groupby("lever").high.first()[wiring].min()
    > effects.groupby("lever").low.first()[training].min()
    and all(experiments.leaderboard.CONTENDERS[x.partition(",")[0]].tuned for x in wiring),
)

# %% [markdown]
# ## What they share
#
# Someone has to pull each lever: to choose the order, make the language regular, write down each parse, or say which words are alike. That choice carries
# knowledge of the answer. Add-jump needs two facts: that a verb keeps its action, and that it can stand wherever
# another can. Augmentation and episodes give both, as extra examples. `syntactic-attention` and `lexicon` have the first built in, and leave the second to luck.
# But those facts answer only that one question. When the test asks for
# [longer answers](exp3_length.ipynb) than training has, GECA finds no line to add, and the network trained on episodes still gets most of them wrong.
# So when a network is said to generalize systematically, ask what it was told.
#
# Then ask whether something simpler does as well. On [the miniature languages](exp11_input_structure.ipynb), copying the answer to the most similar example matched the
# networks. On [the first task of VARS](exp12_vars.ipynb), changing only the input came near the whole method. And on add-jump, plain augmentation comes near episodes.
#
# ## Our predictions, scored
#
# We wrote these down before the runs. The [scorecard](../book/scorecard.md) explains the verdicts.

# %% tags=["remove-input"]
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp16_levers.ipynb results/local/exp16_levers.ipynb --log-output
# ```
#
# It took <!-- generated: time_exp16_levers -->97 s on a 2-core AMD EPYC<!-- end -->.
# Try `-p percent 100`, or `-p condition blocks`.
#
# ## Exercises
#
# 1. Suppose that a parser chose at random among the parses that give the right actions. How often would it give the true one?
#
#    <details><summary>Solution</summary>
#
#    If five commands share a meaning, it gets each of them right one time in five. So each meaning is worth one command.
#
#    ```python
#    import scanlib
#
#    commands = scanlib.generate()
#    meanings = {command.actions for command in commands}
#    print(f"{len(meanings):,} of {len(commands):,}: {len(meanings) / len(commands):.0%}")
#    ```
#
#    ```text
#    9,228 of 20,910: 44%
#    ```
#
#    </details>
#
# 2. Why do we never make a held-out clause irregular?
#
#    <details><summary>Solution</summary>
#
#    Nothing in training would tell its meaning, so even a perfect learner would fail. Accuracy would then have to fall as more clauses were
#    irregular, and we would have learned nothing about the network.
#
#    </details>
