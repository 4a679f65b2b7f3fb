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
# # A new primitive: "jump"
#
# *The paper's Experiment 3.*
#
# A network has seen "run", "run twice" and "look around left after walk". Of "jump" it has seen
# only the bare word. Does it understand "jump twice"?
#
# {cite:t}`lake2018` train on every command without "jump", and on bare "jump" as a tenth of all
# trials. They test on every other command with "jump". That is the *add-jump* split. Then they do the
# same with "turn left". **Their claim:** networks largely succeed with "turn left", and fail almost
# completely with "jump".

# %% tags=["parameters", "hide-cell"]
rerun = "one"  # "none" only redraws; "all" trains every run of this chapter
seed = 1000
jobs = None  # all cores
output_dir = None  # results/local
trials = 100_000
model = "top-jump"
primitive = "jump"  # or "turn left"

# %% tags=["hide-cell"]
import pandas as pd

import scanlib
from scanlib import plots
from scanlib.book.chapter import Chapter
from scanlib.claims import count, mean_accuracy, median_run
from scanlib.errors import check_choice
from scanlib.statistics import summary
from scanlib.studies.scan import analysis, paper, pictures
from scanlib.studies.scan.experiments import TOP_MODEL, both_models, condition

chapter = Chapter(
    "exp2_addjump",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    trials=trials,
    own=["model", "primitive"],
)
splits = {"jump": "addprim_jump", "turn left": "addprim_turn_left"}
check_choice("primitive", primitive, splits)
your_run = chapter.run(splits[primitive], model)
store = chapter.store()

# %% [markdown]
# ## The split

# %%
split = scanlib.load_split("addprim_jump")
print(split)
print("With 'jump' in training:", {line.command for line in split.train if "jump" in line.command})
print("A test line:", next(line for line in split.test if line.command == "jump twice"))

# %% [markdown]
# ## Our result
#
# The paper reports two networks for each split: `overall-best`, and whichever of its architectures
# scored highest on that split. We train each five times.

# %% tags=["hide-input"] mystnb={"image": {"alt": "Test accuracy of each run on the jump and turn-left splits, beside the paper's means."}, "figure": {"caption": "Test accuracy after learning a primitive in isolation. Dots are five runs; bars are their mean ± SEM."}}
runs = analysis.accuracies(store.results(both_models(*splits.values())))


def headline(fresh=()):
    yours = analysis.accuracies(fresh)
    return plots.against_paper(
        *(
            plots.Panel(
                runs[runs.split == name],
                x="model",
                title=f'Add "{words}"',
                paper=paper.reported_on(name),
                fresh=yours[yours.split == name] if len(yours) else None,
            )
            for words, name in splits.items()
        )
    )


chapter.show("accuracy", headline(), runs)

# %% tags=["hide-input"]
chapter.table(summary(runs, ["split", "model"], ["train", "test"]))

jump, turn_left = (store.results(condition(name, "overall-best")) for name in splits.values())
on_jump, on_turn_left = mean_accuracy(jump), mean_accuracy(turn_left)
fit = runs.groupby(["split", "model"]).train.mean().min()
chapter.say(
    f'`overall-best` gets {on_turn_left:.1f}% of the new "turn left" commands right, and '
    f'{on_jump:.2f}% of the new "jump" commands. The failure is not underfitting: in every '
    f"condition, mean accuracy on the training set is at least {fit:.1f}%.",
    holds=on_jump < 5 and on_turn_left > 50 and fit > 95,
)
distinct = runs[runs.model != "overall-best"].groupby("model").distinct.mean().min()
chapter.say(
    "That counts lines, a tenth of which are the bare primitive. By distinct command, the weaker top "
    f"model has {distinct:.1f}%, just short of the 95% that the paper reports for its top models.",
    holds=94 < distinct < 95,
)

# %% [markdown]
# ## What goes wrong
#
# As the paper does, we look closely at the median run of `overall-best`. These are its answers to
# the shortest "jump" commands.

# %% tags=["hide-input"]
answers = analysis.outcomes(median_run(jump))
shortest = answers.sort_values(["words", "actions"], kind="stable").head(8)
chapter.table(shortest[["command", "target", "prediction"]].map(pictures.short))

right = answers.command[answers.correct]
listed = ": " + ", ".join(f'"{command}"' for command in right.head(5)) if len(right) else ""
chapter.say(
    f"It gets {len(right)} of the {len(answers):,} test commands right{listed}. "
    f"The paper's median run got {paper.JUMP_CORRECT}."
)

# %% [markdown]
# On "turn left", the paper's median run went wrong only where a conjunction had the clause "turn
# left" or "turn left thrice". Here are our median run's errors, by the clause that holds the new
# primitive. A command with two such clauses counts under both.

# %% tags=["hide-input"]
median = median_run(turn_left)
chapter.table(analysis.errors_by_clause(median, "turn left").reset_index())

correct, total = count(median)
same_clauses = analysis.errors_with(median, paper.TURN_LEFT_ERRORS)
chapter.say(
    f"Of its {total - correct} errors, {same_clauses} are conjunctions with one of the paper's two "
    f"clauses. The paper's run made {sum(paper.TURN_LEFT_ERRORS.values())} errors in all."
)

# %% [markdown]
# Decoding is greedy, so a network might prefer the right answer and still miss it. That would be a
# *search error*: the target is likelier, by the network's own reckoning, than what it said.

# %% tags=["hide-input"]
everything = store.results(both_models(*splits.values()))
errors = sum(total - correct for correct, total in map(count, everything))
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

# %% tags=["hide-input"] mystnb={"image": {"alt": "Two attention maps, with a row for each action and a column for each word."}, "figure": {"caption": "Attention of one network, at each action that it emits. Each row sums to 1."}}
top_jump = store.results(condition("addprim_jump", TOP_MODEL["addprim_jump"]))
network = scanlib.Network.load(median_run(top_jump).record.weights)
commands = ["run twice after walk left", "jump twice after walk left"]
is_right = [network.predict(command) == scanlib.interpret(command) for command in commands]
maps = {
    f'"{command}": {"right" if good else "wrong"}': pictures.attention_map(network, command)
    for command, good in zip(commands, is_right, strict=True)
}
weights = pd.concat({title: table.stack() for title, table in maps.items()}).rename("weight")
chapter.show("attention", pictures.attention_maps(maps), weights.reset_index())

# %% tags=["hide-input"]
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
# evidence. Later chapters ask [how much evidence these networks need](exp4_composed_jump),
# and [what they make of "jump" without it](exp5_representations).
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
# papermill notebooks/exp2_addjump.ipynb results/local/exp2_addjump.ipynb --log-output
# ```
#
# This trains `top-jump` from a new seed under the full protocol, prints its accuracy beside the
# paper's, and draws it into the first figure. Add `-p model overall-best` or
# `-p primitive "turn left"` for the other conditions.
#
# As given, the command took <!-- generated: time_exp2_addjump -->2 min on a 2-core AMD EPYC<!-- end -->.
# The manual has [every parameter](../book/manual/rerunning).

# %% tags=["fresh", "nbval-ignore-output", "remove-output", "hide-input"]
fresh = chapter.fresh(your_run, paper=paper.ACCURACY.get((splits[primitive], model)))
if fresh:
    chapter.show("fresh", headline(fresh), analysis.accuracies(fresh))

# %% [markdown]
# ## Exercises
#
# 1. Bare "jump" fills a tenth of the training lines. Why does the split repeat it, when every other
#    command occurs once?
#
#    ```{dropdown} Solution
#    Trials draw lines at random. As one line among some thirteen thousand, "jump" would come up only
#    a handful of times in a run, and a failure could be blamed on never learning the word. Repeating
#    it rules that out.
#    ```
#
# 2. Build the split that holds out "look" in place of "jump". Would you expect another result?
#
#    ````{dropdown} Solution
#    No. The four verbs are interchangeable in the grammar, so this is the same problem with two
#    words renamed.
#
#    ```python
#    import scanlib
#
#    rest = scanlib.Split.holding_out("look", lambda c: "look" in str(c) and str(c) != "look")
#    add_look = scanlib.Split("add_look", [*rest.train, *[("look", "I_LOOK")] * 1466], rest.test)
#    assert len(add_look.train) == len(scanlib.load_split("addprim_jump").train)
#    ```
#    ````
