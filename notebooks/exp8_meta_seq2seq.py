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
# # Learning to learn: meta seq2seq
#
# In add-jump, training shows "jump" only alone, so nothing rewards a network for treating it like the other
# verbs. What if training were made of thousands of small problems, each of which gives the verbs new meanings?
# Memorizing a verb would then be useless. This is called *meta-learning*, or learning to learn.
#
# **The claim** of [Lake (2019)](https://arxiv.org/abs/1906.05381) is that a network with a memory then learns to
# look a verb up, and to apply the rules to whatever it finds. That solves add-jump and the split that holds out
# "around right", but not the length split.
#
# **We find the same,** mostly with a smaller network than his. But whoever writes the small problems says which
# words are verbs, and so gives much of the answer away.

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains nothing; "all" trains every run of this chapter
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
generator = "permutation"  # or "mutual exclusivity", "augmentation", "around right", "length"
size = "compact"  # not the paper's; or "paper"
episodes = 4000  # the paper has 10,000
device = "cpu"

# %% tags=["remove-cell"]
import pandas as pd

from scanbook import claims, plots, scorecard, tables
from scanbook.chapter import Chapter
from scanbook.studies.meta import analysis, experiments, supports

chapter = Chapter(
    "exp8_meta_seq2seq",
    rerun=rerun,
    seed=seed,
    jobs=jobs,
    output_dir=output_dir,
    own=["generator", "size", "episodes", "device"],
)
store = chapter.store()
results = {name: store.results(runs) for name, (runs, _) in experiments.CONDITIONS.items()}
means = {name: claims.mean_accuracy(each) for name, each in results.items()}

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy of each run on the five kinds of episode, beside the paper's means."}}
five = list(experiments.CONDITIONS)[:5]
runs = tables.traced(analysis.accuracies, [x for name in five for x in results[name]])
reported = {
    each[0].settings.generator: (mean, None)
    for each, mean in (experiments.CONDITIONS[x] for x in five)
}


def headline(yours=None):
    source = "the paper, partly second-hand"
    return plots.against_paper(
        plots.Panel(runs, "generator", paper=reported, fresh=yours, source=source)
    )


chapter.show("accuracy", headline(), runs)

# %% [markdown] tags=["caption"]
# *A compact network, smaller than the paper's, on five kinds of problem: permutation and augmentation are two ways to make them for add-jump.
# Dots are runs that we trained beforehand; bars are their mean ± standard error (SEM).*

# %% [markdown]
# ## Episodes
#
# Each small problem is called an *episode*. It has two parts. Its *support* is a few commands with their actions,
# like worked examples. Its *queries* are commands that the network must answer, with the help of the support. The
# verbs keep one meaning throughout an episode, and get another in the next.
#
# ![Three episodes have the same query, "jump twice". Its answer is WALK WALK, RUN RUN or JUMP JUMP, according to what each support shows for "jump".](../book/figures/episodes.svg)
#
# We call an episode's table of meanings its *assignment*. Training makes one update for each episode. At test time
# the weights are frozen, and the support gives an assignment that training never used: SCAN's true one.
#
# Here are three support pairs of a real episode, in which the verbs have traded actions.

# %%
from scanbook.studies.meta.runs import Meta

support, queries = Meta("permutation").episode(0)
for command, actions in sorted(support, key=lambda pair: len(pair.actions))[:3]:
    print(f"{command}  →  {actions}")

# %% [markdown]
# Words such as "twice" and "after" mean the same in every episode, so the network can keep them in its weights.
# Only the words whose meanings change need looking up. The paper has five ways to make episodes, which we call
# *generators*.
#
# Mutual exclusivity is a warm-up, and is not SCAN. Four words name four colours, and the support shows three of
# them. The network must infer that the fourth word takes the colour that is left. The other four generators are
# each aimed at one of SCAN's splits:
#
# - **Permutation** is for add-jump. The four verbs trade their actions.
# - **Augmentation** is for add-jump too. It adds 20 invented verbs and actions, which we call `dax1`, `I_DAX1` and so
#   on. Each episode takes four of the 24 verbs, and gives them four of the 24 actions.
# - **Around right** adds two invented directions and turns. Each episode takes two of the four directions, and gives them two of the four turns.
# - **Length** changes the verbs as augmentation does. Its support has short answers, and its queries have longer ones.
#
# | Generator | Never in training | The support at test time |
# | --- | --- | --- |
# | mutual exclusivity | 5 of the 24 assignments | three words alone |
# | permutation | the true assignment | the four verbs alone |
# | augmentation | any episode in which "jump" means JUMP | the four verbs alone |
# | around right | any episode in which "right" means RTURN | "turn left", "turn right" |
# | length | the true assignment, and every answer of over 22 actions | 100 training pairs |
#
# ## The network
#
# The network is an encoder and a decoder, with a *memory* between them. The memory has an entry for each support
# pair. The entry's *key* is a vector that stands for the pair's command, and its *value* stands for the actions.
# Each word of the query is compared with the keys, and fetches the values of those that it is like. The decoder then
# writes the answer from what the words have fetched.
#
# ![The word "jump" of the query is most like the key "jump". It fetches that entry's value, WALK, and the decoder emits WALK WALK.](../book/figures/memory.svg)
#
# In training, the network must also answer the support's own commands. That is easy once it reads its memory, and
# so it shows the network that the memory is worth reading. This part of the loss is called the *support loss*.
#
# The paper's network has two layers of 200 units. Most of our runs use a **compact** one, with one layer of 64.
#
# <details><summary>The equations, and the settings</summary>
#
# One bidirectional LSTM of width $m$ reads commands, and another reads action sequences. Their summaries of support
# pair $i$ are the key $k_i$ and the value $v_i$. The first LSTM also gives each word $t$ of the query a vector $q_t$,
# which reads the memory:
#
# $$a_{ti} = \mathrm{softmax}_i(q_t \cdot k_i / \sqrt{m})$$
#
# $$c_t = \tanh(W_c [q_t ; \sum_i a_{ti} v_i] + b_c)$$
#
# The decoder is an LSTM that starts from the last $c_t$. At step $j$, its state $g_j$ attends to all of them, and
# gives the next action $y_j$:
#
# $$w_{jt} = \mathrm{softmax}_t(g_j \cdot c_t / \sqrt{m})$$
#
# $$p(y_j) = \mathrm{softmax}(W_o \tanh(W_u [g_j ; \sum_t w_{jt} c_t] + b_u) + b_o)$$
#
# Adam trains on 10,000 episodes, at a tenth of its rate from halfway. The paper has dropout 0.5 and a rate of 0.001,
# and the compact network has dropout 0.1 and a rate of 0.003. We depart from the paper in two more ways: the decoder
# cannot attend to padding, and a support command is encoded once, both as a key and as a query.
#
# </details>

# %% [markdown]
# ## Do it once
#
# We train the compact network on add-jump by permutation. To save time this is a **shorter run**
# than our others, with 4,000 episodes. With the parameters folded above, these cells work as a script.

# %% tags=["once"]
from scanbook.studies.meta.runs import meta, settings

run = meta(generator, seed=seed, episodes=episodes, device=device, **settings(size, generator))
print(run.settings.shape)

# %% tags=["nbval-ignore-output", "remove-cell"]
run = chapter.announce(run)  # unchanged, unless a test shortens it

# %% tags=["once", "nbval-ignore-output"]
from scanbook.study import perform

if rerun == "one":
    result = perform(run, out=output_dir)
    record = result.record

# %% tags=["once", "nbval-ignore-output", "remove-input"] mystnb={"image": {"alt": "The training loss, and the accuracy on queries and on support pairs, as one network trains."}}
if rerun == "one":
    chapter.report(record, run)
    chapter.show_curve(record, "Episodes")

# %% [markdown] tags=["caption"]
# *The learning curve of this one run. Accuracy is on five new episodes like those of training: on
# their queries, and on their own support pairs.*

# %% [markdown]
# Now we give the network the test support, with the meanings that training withheld, and ask it six
# queries that are evenly spaced through the test. After so short a run, it may get some wrong.

# %% tags=["once", "nbval-ignore-output"]
from scanbook.studies.meta.network import MetaNetwork

if rerun == "one":
    network = MetaNetwork.load(record.weights)
    support, queries = run.settings.tests()["test"][0]
    print("The support begins:", *support[:4], sep="\n  ")
    for command, target in queries[:: len(queries) // 6 + 1]:
        answer = network.predict(support, command)
        print(f"{command} ({'right' if answer == target else 'wrong'})\n  → {answer}")

# %% [markdown]
# ## The published runs
#
# Each has 10,000 episodes.

# %% tags=["remove-input"]
by_permutation, by_augmentation, around_right, length = (means[name] for name in five[1:])
standard = means["Add-jump, standard seq2seq"]
chapter.say(
    "**Episodes solve add-jump.** Trained on that split in the usual way, with no episodes and no memory, this "
    f"network gets {standard:.2f}%. With them it gets {by_permutation:.1f}% by permutation, and {by_augmentation:.1f}% by augmentation.",
    holds=standard < 5 and min(by_permutation, by_augmentation) > 90,
)
chapter.say(
    f'They solve "around right" too, at {around_right:.1f}%. They do not solve length, where we get {length:.1f}%. The paper gets '
    f"a little more, {experiments.CONDITIONS['Length'][1]}%. Its larger network may explain that, but we have not tried.",
    holds=around_right > 90 and length < experiments.CONDITIONS["Length"][1],
)
chapter.check(
    "We find the same.",
    holds=min(by_permutation, by_augmentation, around_right) > 90 and length < 30,
)
(usual_rate,) = store.results([experiments.USUAL_RATE])
chapter.say(
    f'Our first run of "around right" got {float(claims.count(usual_rate)):.1f}%. We then doubled the learning rate for '
    "that generator alone, which was the best of four settings in trial runs. Those runs withheld one more meaning of "
    '"right" from training, and were scored on episodes with that meaning. They never saw the test, and are not published.',
    holds=float(claims.count(usual_rate)) < around_right
    and results["Around right"][0].run.settings.learning_rate
    == 2 * usual_rate.run.settings.learning_rate,
    folded='We tuned the learning rate for "around right"',
)
chapter.say(
    "We did not see the paper's own table. Its figures here are from its author's poster, from a reader's notes, "
    "and from its reviews, which are public. The reviews tell of an earlier version of the paper. That gave "
    f"{experiments.REVIEWED_MUTUAL_EXCLUSIVITY}% for mutual exclusivity, where the final paper has "
    f"{experiments.CONDITIONS[five[0]][1]}% and we get {means[five[0]]:.1f}%. It also had a generator that we call "
    '*24 verbs*. This is like augmentation, except that "jump" sometimes means JUMP: it forbids only that all four verbs be true at once. It scored '
    f"{experiments.CONDITIONS['Add-jump with 24 verbs'][1]}%, and we get {means['Add-jump with 24 verbs']:.1f}%. "
    "The paper also trains a network with no episodes on the invented verbs, which gets "
    f"{experiments.STANDARD_WITH_NEW_VERBS}%. We have not run that one.",
    holds=min(means[five[0]], means["Add-jump with 24 verbs"]) > 90,
    folded="Where the paper's figures come from",
)

# %% [markdown]
# ## A usual support can break it
#
# The paper's test support for add-jump is the four verbs alone. That is unlike any support in training, which
# has twenty commands drawn at random. A network that has learned to look words up should manage with either.
# So we repeat each SCAN test with a *usual* support, which is drawn as in training but has the true meanings.
# Each seed draws one such support.
#
# The table has one more check of ours. A third of the mutual exclusivity queries use only
# words that the support shows, and so need no inference. We therefore score many more queries, which all have the omitted word.

# %% tags=["remove-input"]
tests = [analysis.PARTS[part] for part in ("test", "usual_support", "omitted_word")]
chapter.table(tables.summary(runs, ["generator"], tests))

# %% tags=["remove-input"]
first, second = store.results(experiments.AT_PAPER_SIZE)
(wanted, emitted), errors = next(
    iter(analysis.mix_ups(first, "usual support").most_common(1)), (("", ""), 0)
)
right, total = claims.count(first, "usual_support")
chapter.say(
    f"We also trained two networks of the paper's size, by augmentation. With the paper's support they get {float(claims.count(first)):.1f}% and "
    f"{float(claims.count(second)):.1f}%. With a usual support the second gets {float(claims.count(second, 'usual_support')):.1f}%, but "
    f"**the first gets {right} of {total:,} commands right.** In {errors:,} of them its only fault is to emit `{emitted}` for `{wanted}`.",
    holds=right == 0 and errors > total / 2,
)

# %% [markdown]
# Is that a bad network, or a bad support? One support cannot say. So we gave 100 usual supports to both those networks, and
# to the compact one that did worst with its own. The 100 include the support that failed. Each is tried on the
# same 50 test commands.

# %% tags=["remove-input"]
names = ["the paper's size, first", "the paper's size, second", "compact"]
looks = dict(
    zip(names, (x.record.metrics for x in store.results(experiments.SUPPORTS)), strict=True)
)
scores = pd.DataFrame({name: x[supports.TRUE] for name, x in looks.items()})
table = pd.DataFrame(
    {
        "Mean": scores.mean(),
        "Supports under 90%": (scores < 90).sum(),
        "Worst": scores.min(),
        "The one that failed": scores.iloc[0],
    }
)
chapter.table(table.map("{:.3g}".format).rename_axis("Network").reset_index())
failed, other = looks[names[0]], looks[names[1]]
chapter.say(
    f"The failure needs that network and that support together. The first network averages {scores[names[0]].mean():.0f}%, and gets at least {scores[names[0]][1:].min():.0f}% "
    "with every other support. The other two networks cope with this one. So the total failure is a rare accident, and our one draw happened to meet it.",
    holds=(scores < 50).sum().tolist() == [1, 0, 0] and scores.iloc[0, 0] == 0,
)
chapter.say(
    'The accident is a failed look-up. This support shows "jump" in only three pairs, each beside another verb. In "jump twice", '
    f"the first network gives those pairs {failed[supports.READ][0]['jump']:.0f}% of its attention, and gives "
    f'{failed[supports.READ][0]["walk"]:.0f}% to pairs with "walk" (one pair has both). The second network gives the pairs with "jump" '
    f'{other[supports.READ][0]["jump"]:.0f}%. Add the bare pair "jump" to the support, and the first network gets {failed[supports.WITH_BARE][0]:.0f}%. '
    f"The trouble is not that training withheld the true meaning: with other meanings in the same support, it still gets {failed[supports.ROTATED][0]:.0f}%.",
    holds=failed[supports.READ][0]["walk"] > 50 > failed[supports.READ][0]["jump"]
    and min(other[supports.READ][0]["jump"], failed[supports.WITH_BARE][0]) > 80
    and failed[supports.ROTATED][0] < 10
    and sum("jump" in x.command for x in first.run.settings.tests()["usual support"][0].support)
    == 3,
)
guessed = [
    [x.score(store) for x in supports.guesses(chapter.name, run).values()]
    for run in experiments.SUPPORTS
]
chapter.say(
    "We wrote down three guesses before these runs. Each was about the mean over all 100 supports, and each fails for all three "
    "networks, since nearly every support works. The account above came after the runs. For the first network:\n\n"
    + tables.markdown(scorecard.table(guessed[0])[["Claim", "Ours", "Verdict"]]),
    holds=all(row.verdict == "fails" for rows in guessed for row in rows),
    folded="What we had guessed",
)

# %% [markdown]
# ## Looking a word up
#
# Does the network really use its memory as we described? We take the middle one of the five augmentation runs, by test
# score, and give it a support that we made up.

# %% tags=["remove-cell"]
stored = claims.median_run(results["Add-jump by augmentation"]).record

# %%
network = MetaNetwork.load(stored.weights)
support = [("jump", "I_LOOK"), ("dax1", "I_JUMP"), ("walk", "I_DAX7"), ("run", "I_RUN")]
query = "dax1 twice after jump left"
print(network.predict(support, query))

# %% tags=["remove-input"] mystnb={"image": {"alt": "Memory attention, with a row for each support pair and a column for each word of the query."}}
reading = pd.DataFrame(
    100 * network.memory_attention(support, query).numpy().T,
    index=pd.Index([" → ".join(pair) for pair in support], name="Support pair"),
    columns=pd.Index([*query.split(), "EOS"], name="Word of the query"),
)
figure = plots.heat_maps({"": reading}, "Attention (%)", 100, height=2.6)
chapter.show("memory", figure, reading.reset_index().assign(**tables.origin(stored)))

# %% [markdown] tags=["caption"]
# *What each word of that query reads from the memory. Each column sums to 100.*

# %% tags=["remove-input"]
own = [reading.loc[" → ".join(pair), pair[0]] for pair in support if pair[0] in query.split()]
chapter.say(
    f"Each verb of the query gives at least {min(own):.0f}% of its attention to its own pair.",
    holds=min(own) > 50,
)
chapter.say(
    'The support says nothing of "twice", "after" or "left", so what they do must be in the weights. '
    'They do read the memory, since a word\'s vector takes in its neighbours: "twice" and "left" mostly '
    "fetch the verb before them.",
    holds=[reading[x].argmax() for x in ("twice", "left", "dax1", "jump")] == [1, 0, 1, 0],
)

# %% [markdown]
# Give the words meanings of your own in this cell. The network knows the four verbs and their actions,
# `dax1` to `dax20`, and `I_DAX1` to `I_DAX20`.

# %%
yours = [("walk", "I_RUN"), ("run", "I_WALK"), ("dax5", "I_LOOK"), ("look", "I_DAX2")]
print(network.predict(yours, "walk thrice and dax5 opposite right"))

# %% [markdown]
# ## Which parts are needed?
#
# The paper removes two things in turn: the support loss, and the decoder's attention to the query's words. In the
# figure, watch the accuracy on the support's own commands. It rises when a network begins to read its memory.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Accuracy on queries and on support pairs over training, with and without each part."}}
ablations = [name for name in results if name.startswith("Permutation, no")]
curves = tables.traced(
    analysis.curves, [x for name in [five[1], *ablations] for x in results[name]]
)
chapter.show("ablations", plots.learning_curves(curves, "condition", "pairs", "Episodes"), curves)

# %% [markdown] tags=["caption"]
# *The compact network on add-jump by permutation: five runs of the whole network,
# and three of each other. Accuracy is on five new episodes like those of training.*

# %% tags=["remove-input"]
theirs = [experiments.CONDITIONS[name][1] for name in ablations]
chapter.say(
    f"The support loss is needed. Without it the test score is {means[ablations[0]]:.1f}%, and the paper's is {theirs[0]}%.",
    holds=means[ablations[0]] < 30,
)
*stuck, best = sorted(results[ablations[1]], key=claims.count)
scores = [float(claims.count(x)) for x in (*stuck, best)]
chapter.say(
    f"The decoder's attention helps, but our networks need it less than the paper's, which gets {theirs[1]}% without "
    f"it. Our three runs get {scores[0]:.0f}%, {scores[1]:.0f}% and {scores[2]:.0f}%. We found no bug, and have not tried this "
    "at the paper's size.",
    holds=theirs[1] + 10 < scores[0] and scores[2] < by_permutation,
)
few, both = analysis.by_verbs(stuck), analysis.by_verbs([best])
chapter.say(
    "Without attention, all that was looked up must reach the decoder in one vector. In the two worse runs that seems "
    f'to hold one verb: they get {few[1]:.0f}% of the commands whose only verb is "jump", and {few[2]:.0f}% of those '
    f"with another verb too. The best has learned to carry two, and gets {both[2]:.0f}% of those.",
    holds=few[1] > 70 and few[2] < 30 and both[2] > 70,
)

# %% [markdown]
# ## What it means
#
# Whatever the network gains here, it gains from training: it has no variables or rules built in. But
# the person who writes the episodes says which words form a class, and what each stands for.
# [The next chapter](exp9_augmentation.ipynb) asks how much of the work that does.
#
# > **Often misquoted.**
# > These are not scores on the add-jump split as other methods use it. The episodes for add-jump and
# > "around right" draw on *all* of SCAN, and withhold only some assignments. Nor is any word new at test time:
# > each has a trained embedding. Length is the one experiment that keeps to its split.
#
# ## The claims, scored
#
# The [scorecard](../book/scorecard.md) explains the verdicts.

# %% tags=["remove-input"]
chapter.show_claims()

# %% [markdown]
# ## Rerun it
#
# ```bash
# papermill notebooks/exp8_meta_seq2seq.ipynb results/local/exp8_meta_seq2seq.ipynb --log-output
# ```
#
# This draws the **shorter run** among the published ones. It took <!-- generated: time_exp8_meta_seq2seq -->2 min on a 2-core AMD EPYC<!-- end -->.
# Add `-p episodes 10000` for a run like ours, and also `-p size paper` for the paper's. `-p device cuda` is
# for a GPU, and is untried.

# %% tags=["nbval-ignore-output", "remove-cell"]
if rerun == "one":
    yours = tables.traced(analysis.accuracies, [result])
    chapter.show("fresh", headline(yours), yours)

# %% [markdown]
# ## Exercises
#
# 1. Permutation withholds only the true assignment. In how many of the other 23 does "jump" still mean
#    `I_JUMP`, and why does that matter?
#
#    <details><summary>Solution</summary>
#
#    In five. Under those, a test pair such as "jump twice" can occur in training word for word.
#
#    ```python
#    from itertools import permutations
#
#    true = ("I_JUMP", "I_WALK", "I_RUN", "I_LOOK")  # of "jump", "walk", "run" and "look"
#    others = [actions for actions in permutations(true) if actions != true]
#    print(sum(actions[0] == "I_JUMP" for actions in others), "of", len(others))
#    ```
#
#    ```text
#    5 of 23
#    ```
#
#    </details>
#
# 2. Could these episodes teach the network to pick up a new word for "twice" from its support?
#
#    <details><summary>Solution</summary>
#
#    Nothing would reward it. "Twice" means the same in every episode, so its meaning is cheaper to keep
#    in the weights. A network learns to look up what its episodes vary.
#
#    </details>
