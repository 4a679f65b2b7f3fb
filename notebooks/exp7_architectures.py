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
# # The best of 180
#
# [Lake and Baroni (2018)](https://arxiv.org/abs/1711.00350) tried 180 architectures on each split,
# and report the one with the best test score. The best of many noisy scores is partly luck. How
# much of a top score is the architecture's doing?
#
# **The claim:** a network with attention scores highest on each of the three hard splits, which are length,
# "turn left" and "jump". Simple recurrent
# networks (SRNs) fail even on the random split, unless they have attention.
#
# **We find that a top score owes much to its seed, and that no architecture solves length or "jump".**

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
trials = 100_000
split = "length"  # or "addprim_turn_left", "addprim_jump"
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
from scanbook.studies.scan import analysis, paper, pictures, search

chapter = Chapter(
    "exp7_architectures",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    trials=trials,
    own=["split", *SETTINGS],
)
chapter.check_choice("split", split, search.HARD)
store = chapter.store()

# %% tags=["remove-input"] mystnb={"image": {"alt": "On each of four splits, the three winners' scores in the search beside five fresh runs of each."}}
again = search.with_search_scores(store).join(tables.origins(store.results(search.WINNERS_AGAIN)))
chapter.show("winners", pictures.fall_back(again), again)

# %% [markdown] tags=["caption"]
# *Each split's three best architectures: their scores in our search, and from five fresh seeds. Each split has its own scale.*

# %% [markdown]
# ## Do it once
#
# An architecture search is one experiment, repeated with other choices of network. Here is that
# experiment, and the parameters `cell` to `dropout` are what the search varies. With the parameters folded above, these cells work as a script.

# %% [markdown]
# We start from the split's *top model*, which is the [network](../book/models.md) that won the paper's
# search on it. For the length split that is `top-length`: a GRU with one layer of 50 units, attention
# and dropout 0.5.

# %% tags=["once"]
import scanlib
from scanbook.studies.scan.experiments import TOP_MODEL

data = scanlib.load_split(split)
print(data)
architecture = scanlib.PRESETS[TOP_MODEL[split]].changed(
    cell=cell, layers=layers, hidden=hidden, attention=attention, dropout=dropout
)
protocol = scanlib.Protocol(trials=trials, learning_rate=learning_rate)
print(repr(architecture))

# %% tags=["nbval-ignore-output", "remove-cell"]
data, _, protocol = chapter.plan(
    data, architecture, protocol
)  # unchanged, unless a test shortens them

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    record = scanlib.train(
        data, architecture, seed=seed, protocol=protocol, out=output_dir, force=True
    )

# %% tags=["once", "nbval-ignore-output", "remove-input"] mystnb={"image": {"alt": "The training loss, and the accuracy on training and on test lines, as one network trains."}}
if rerun == "one":
    chapter.report(record)
    chapter.show_curve(record)

# %% [markdown] tags=["caption"]
# *This run's learning curve, with accuracy on fixed samples of the commands.*

# %% [markdown]
# We ask the network to carry out the three test commands with the fewest letters, and then score it on
# them all. A search would keep that one number.

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    network = scanlib.Network.load(record.weights)
    for command in sorted((line.command for line in data.test), key=len)[:3]:
        answer = network.predict(command)
        verdict = "right" if answer == scanlib.interpret(command) else "wrong"
        print(f"{command} → {answer} ({verdict})")

# %% tags=["once", "nbval-ignore-output"]
if rerun == "one":
    answers = network.predict_all([line.command for line in data.test])
    score = scanlib.score(answers, data)
    print(f"Right: {score.correct:,} of {score.total:,}. Errors: {score.errors}")

# %% [markdown]
# ## The search
#
# We run the 144 architectures of up to 200 units on the four splits, at one seed, under the full protocol.
# Those of 400 units are left out. All share seed 0, and so the
# order of their examples. The manual says how to run
# [the whole search](../book/manual/rerunning.md#on-a-cluster).

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy of 144 architectures on each of four splits, by cell, depth, width and dropout, with attention and without."}}
searched = store.results(search.SEARCH)
runs = search.with_factors(searched).join(tables.origins(searched))
chapter.show("search", pictures.effects(runs), runs)

# %% [markdown] tags=["caption"]
# *Dots are architectures, at one seed each, and markers are their means. Only the first column
# includes SRNs, and each split has its own scale.*

# %% tags=["remove-input"]
srn = runs[runs.cell == "srn"].pivot_table("test", "attention", "split")
gated = runs[runs.cell != "srn"]


def means(*factors):
    return gated.pivot_table("test", list(factors), "split")


by_cell, depth, width = means("cell"), means("layers", "attention"), means("hidden", "attention")
by_dropout, gain = means("dropout"), depth.xs(True, level=1) - depth.xs(False, level=1)
chapter.say(
    f"**Cell.** On the random split, SRNs average {srn.random_p80[False]:.1f}% without attention "
    f"and {srn.random_p80[True]:.0f}% with it, where the paper has {paper.SRN_WITH_ATTENTION['mean']}% "
    "over all five widths. GRUs and LSTMs are ahead of them on every split, and neither is always "
    "ahead of the other. What follows is about these two.",
    holds=(by_cell > srn.mean()).all().all() and by_cell.idxmax().nunique() == 2,
)
chapter.say(
    "**Attention and depth.** Attention helps one layer on every split. It helps two layers less than half as much, or not at all. "
    f'On "turn left" it is worth {gain.addprim_turn_left[1]:.0f} points with one, and '
    f"{gain.addprim_turn_left[2]:.0f} with two. One layer with attention is the best pairing "
    "on all three hard splits, and the paper's top models for them are all of that kind.",
    holds=(gain.loc[1] > 0).all()
    and (gain.loc[2] < gain.loc[1] / 2).all()
    and all(depth[name].idxmax() == (1, True) for name in search.HARD),
)
chapter.say(
    "**Width.** 100 units beat 25, with one exception. On the length split, networks with attention get "
    f"{width.length[25, True]:.1f}% with 25 units, and {width.length[100, True]:.1f}% with 100.",
    holds=(width.loc[100] <= width.loc[25]).sum().sum() == 1
    and width.length[100, True] < width.length[25, True],
)
wide = means("cell", "hidden").drop(columns="addprim_jump")
fit = gated[gated.split == "random_p80"].pivot_table("train", "hidden", "cell")
chapter.say(
    "With 200 units, LSTMs do better still and GRUs worse, on every split but add-jump. That is a failure to learn: on the random split, GRUs get "
    f"{fit.gru[100]:.0f}% of their training lines right with 100 units, and {fit.gru[200]:.0f}% with 200.",
    holds=(wide.loc["lstm", 200] > wide.loc["lstm", 100]).all()
    and (wide.loc["gru", 200] < wide.loc["gru", 100]).all()
    and fit.gru[200] < fit.gru[100],
)
mild = (by_dropout.loc[0] - by_dropout.loc[0.1]).abs().max()
chapter.say(
    f"**Dropout.** A rate of 0.1 changes no mean by more than {mild:.1f} points. At these widths, 0.5 is the worst on every split "
    "but add-jump, where all rates are near zero. It "
    f"takes the random split from {by_dropout.random_p80[0]:.0f}% to {by_dropout.random_p80[0.5]:.0f}%.",
    holds=(by_dropout.drop(columns="addprim_jump").idxmin() == 0.5).all()
    and by_dropout.addprim_jump.max() < 1,
)
most = runs.groupby("split").test.max()
chapter.say(
    "No choice solves the two hardest splits. The best of the 144 gets "
    f'{most.length:.1f}% on length, and {most.addprim_jump:.1f}% on "jump".',
    holds=most.length < 30 and most.addprim_jump < 5,
)
ranked = runs.assign(place=runs.groupby("split").test.rank(ascending=False, method="min"))
place = ranked.set_index(["split", "model"]).place
chapter.say(
    "In this search, the paper's top models take these places on their own splits: "
    + ", ".join(f"`{TOP_MODEL[name]}` {place[name, TOP_MODEL[name]]:.0f}" for name in search.HARD)
    + ". But a place rests on one seed, and the next sections show what that is worth.",
    holds=runs.seed.nunique() == 1,
)

# %% [markdown]
# ## The overall best
#
# The paper's `overall-best` is an LSTM with two layers of 200 units, no attention and dropout 0.5. It was chosen as the best across the
# experiments. We know of no formula for that, so we rank by the mean test accuracy over the four splits. We fixed this test before we ran
# the search at 200 units.

# %% tags=["remove-input"]
overall, left = search.overall(searched), runs[runs.split == "addprim_turn_left"].set_index("model")
chapter.table(
    pd.DataFrame(
        {"Place": n, "Architecture": model, "Mean": f"{mean:.1f}"}
        | {'On "turn left"': f"{left.test[model]:.1f}"}
        for n, (model, mean) in enumerate(overall.items(), 1)
        if n <= 3 or model == "overall-best"
    )
)
own = store.results(search.OVERALL_BEST)
leads, (its_place, lead, margin) = search.overall_best_leads(searched, own)
by_seed = analysis.accuracies(own).groupby("seed").test.mean()
chapter.say(
    f"**`overall-best` takes place {its_place} of {len(overall)}, but that gap is within its spread over seeds.** It is {-lead:.1f} points behind the leader. "
    f"Its own five seeds range from {by_seed.min():.1f}% to {by_seed.max():.1f}%, and the best of them would have won. "
    f"Two runs that vary so much must be {margin:.1f} points apart to be told apart, with 95% confidence.",
    holds=leads is None and lead < 0 and by_seed.max() > overall.max(),
)
near = overall.index[overall > overall.max() - margin]
spread = runs[runs.model.isin(near)].groupby("split").test.std()
chapter.say(
    f"So one seed can neither confirm the paper's choice nor overturn it: {len(near)} architectures lie that near the top. "
    'The order among them comes mostly from "turn left", on which scores vary most.',
    holds=spread.idxmax() == "addprim_turn_left",
)

# %% [markdown]
# ## The winners, run again
#
# The paper picked each split's best architecture by its test score. We pick the best three in the same way.
# Then we train
# them from five fresh seeds, which had no part in the choice.

# %% tags=["remove-input"]
chapter.table(
    pd.DataFrame(
        {
            "Split": name,
            "Winner": model,
            "In the search": tables.plus_minus(list(rows.searched[:1])),
        }
        | {"Five fresh seeds": tables.plus_minus(list(rows.test))}
        for (name, model), rows in again.groupby(["split", "model"], sort=False)
    )
)
won = again.groupby(["split", "model"])[["searched", "test"]].mean()
before, after = (won[column].groupby("split").mean() for column in won)
chapter.say(
    f"All fall back but `overall-best`, on the random split. On average, the winners go from {before.length:.1f}% to "
    f"{after.length:.1f}% on length, from {before.addprim_turn_left:.0f}% to "
    f'{after.addprim_turn_left:.0f}% on "turn left", and from {before.addprim_jump:.2f}% to '
    f'{after.addprim_jump:.2f}% on "jump".',
    holds=[*won.index[won.test >= won.searched]] == [("random_p80", "overall-best")],
)

# %% [markdown]
# The paper chose by means of five runs. Those are steadier than our single runs, so we would expect its
# winners to fall less far.

# %% [markdown]
# ## The paper's top models at 25 seeds
#
# The paper reports means of five runs. With 25, we can ask how often five would reach its figure.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy of 25 runs of each of three top models, beside the paper's means."}}
many = tables.traced(analysis.accuracies, store.results(search.MANY_SEEDS))
scores = dict([*many.groupby("model", sort=False).test])
reported = {model: paper.ACCURACY[name, model] for name, model in TOP_MODEL.items()}
panels = [
    plots.Panel(rows, "model", title=name, paper={model: (reported[model], None)})
    for (name, model), rows in many.groupby(["split", "model"], sort=False)
]
chapter.show("seeds", plots.against_paper(*panels, ylim=None), many)

# %% [markdown] tags=["caption"]
# *Each top model on its own split, and with its own scale. Dots are runs; bars are their mean ±
# SEM, and the numbers at the right are ours and the paper's.*


# %% tags=["remove-input"]
def chance(model, rivals):
    return 100 * (search.means_of_five(scores[model], rivals) >= reported[model]).mean()


chapter.table(
    pd.DataFrame(
        {"Model": model, "Paper": reported[model], "Ours": tables.plus_minus(list(each))}
        | {"Range": f"{tables.plus_minus([each.min()])} to {tables.plus_minus([each.max()])}"}
        | {"Five runs reach it": f"{chance(model, 1):.1f}%"}
        | {"The best of 180 such means does": f"{chance(model, 180):.0f}%"}
        for model, each in scores.items()
    )
)

# %% [markdown]
# We imitate the paper's experiment by drawing five of our 25 runs, with replacement, and taking their mean.
# The next-to-last column says how often that mean reaches the paper's figure. The last says how often the
# best of 180 such means does, which imitates a search among 180 equally good architectures. If most are
# worse than this one, that overstates what luck can do. On the other hand, no draw has a run that is
# luckier than our best.

# %% tags=["remove-input"]
length, jump = scores["top-length"], scores["top-jump"]
first = many[many.seed < 5].groupby("model").test.mean()
as_low = 100 * (search.means_of_five(length) <= first["top-length"]).mean()
chapter.say(
    f"**`top-length`** has a long tail: half its runs get at most {length.median():.0f}%, and the best "
    f"gets {length.max():.0f}%. Luck cuts both ways: our first five seeds average "
    f"{first['top-length']:.1f}%, and only {as_low:.0f}% of random sets of five runs have so low a mean. "
    "So the book's verdicts use all 25.",
    holds=length.max() > 3 * length.median() and as_low < 5,
)
chapter.say(
    "For **`top-turn-left`**, five of our runs rarely average as much as the paper's figure, but the best of 180 such means sometimes does. "
    "For **`top-jump`** it is above every one of our runs, so we cannot show that luck explains it. "
    "For both, the first five seeds happen to do better than the 25.",
    holds=chance("top-turn-left", 1) < 5 < chance("top-turn-left", 180)
    and jump.max() < reported["top-jump"]
    and all(first[model] > scores[model].mean() for model in ("top-turn-left", "top-jump")),
)

# %% [markdown]
# ## What the paper leaves open
#
# A gap might also come from [a choice that the paper does not state](../book/methods.md). We change four
# such choices, one at a time, for the top model of each hard split. We average the loss over a trial's
# steps instead of summing it, let a trial go on after an early EOS, put a ReLU on the decoder's embeddings,
# or add dropout to the top layer's output. The book's defaults were fixed before these runs, and
# stay as they are: to pick one from these tables would be to tune on the test set.

# %% tags=["remove-input"]
changed = search.with_readings(store)
for name, rows in changed.groupby("split", sort=False):
    table = tables.summary(rows, ["reading"], ["train", "test", "oracle", "search errors"])
    ends = rows.groupby("reading").test.agg(
        lambda x: f"{tables.plus_minus([x.min()])} to {tables.plus_minus([x.max()])}"
    )
    table.insert(3, "test, range", table.reading.map(ends))
    chapter.table(table.rename(columns={"reading": f"`{TOP_MODEL[name]}`"}))

others = changed[changed.reading != "ours"].pivot_table("test", "reading", "split")
usual = {name: search.means_of_five(scores[TOP_MODEL[name]]) for name in others}
low, high = (
    {name: pd.Series(x).quantile(q / 100) for name, x in usual.items()} for q in (2.5, 97.5)
)
chapter.say(
    "Each change has five seeds, and one or another may seem to help. But with nothing "
    f"changed, 95% of random sets of five of our 25 runs average {low['length']:.1f}% to {high['length']:.1f}% on "
    f'length, and {low["addprim_turn_left"]:.0f}% to {high["addprim_turn_left"]:.0f}% on "turn left". '
    "On those two splits, none of the eight changed means lies above its range. So five seeds cannot show that any of "
    "these readings would close the gap.",
    holds=all((others[name] <= high[name]).all() for name in search.HARD[:2]),
)
on_jump = others["addprim_jump"]
chapter.say(
    f'On "jump", the range is {low["addprim_jump"]:.2f}% to {high["addprim_jump"]:.2f}%. The ReLU gives {on_jump["ReLU on the input"]:.2f}% and '
    f"top dropout {on_jump['top dropout']:.2f}%, so those two may help. But neither reaches the paper's {reported['top-jump']}%.",
    holds=jump.mean() < on_jump[["ReLU on the input", "top dropout"]].min()
    and on_jump.max() < reported["top-jump"],
)

# %% [markdown]
# ## What it means
#
# A top score comes partly from a good architecture and partly from a lucky seed. On the hard splits, luck
# plays a large part.
# To compare two models on them takes many seeds, and fresh ones once a test score has been used to choose.
#
# None of this touches the paper's argument. Choosing the best favours the networks, and they still fail on
# length and on "jump".
#
# ## The paper's claims, scored
#
# The [scorecard](../book/scorecard.md) explains the verdicts, and what we know of each difference.

# %% tags=["remove-input"]
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp7_architectures.ipynb results/local/exp7_architectures.ipynb --log-output
# ```
#
# This trains `top-length` in full from one more seed, and draws it beside
# the 25. Add `-p split addprim_jump` for another top model, or `-p cell lstm -p hidden 25` for another
# point of the search.
#
# It took <!-- generated: time_exp7_architectures -->36 s on a 2-core AMD EPYC<!-- end -->.

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    yours = chapter.row(record)
    figure = plots.against_paper(*plots.with_your_run(panels, yours), ylim=None)
    chapter.show("fresh", figure, yours)

# %% [markdown]
# ## Exercises
#
# 1. Suppose that 180 architectures are equally good, and that their means of five runs have a standard
#    error of 2 points. By how much does the winner seem to beat the average?
#
#    <details><summary>Solution</summary>
#
#    By about five and a half points. We imagine many such searches, and take each one's best.
#
#    ```python
#    import numpy as np
#
#    searches, architectures, standard_error = 10_000, 180, 2
#    luck = np.random.default_rng(0).normal(0, standard_error, (searches, architectures))
#    print(f"{luck.max(axis=1).mean():.1f} points")
#    ```
#
#    ```text
#    5.4 points
#    ```
#
#    </details>
#
# 2. Would choosing by a validation set, drawn from the training commands, have avoided that?
#
#    <details><summary>Solution</summary>
#
#    It would remove the bias. But on the hard splits it would choose almost blindly, since doing well on
#    commands like those of training says little about "jump twice".
#
#    </details>
