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
# # Tutorial: your own method beside the field's
#
# This notebook follows a researcher's day. She writes a short baseline, trains a Transformer, and
# receives a file of predictions that were made elsewhere. Then she puts all three in one table,
# beside this book's runs. The manual has the details of
# [methods](../book/manual/own_models.md), of [data](../book/manual/own_data.md) and of
# [the table](../book/manual/comparing.md).

# %% tags=["parameters", "hide-input"]
rerun = "one"  # "none" trains no Transformer; "all" trains five seeds and not two
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
trials = 40_000

# %% tags=["remove-cell"]
import pandas as pd

from scanbook import tables
from scanbook.chapter import Chapter

chapter = Chapter(
    "tutorial_own_model", rerun=rerun, seed=seed, jobs=jobs, output_dir=output_dir, trials=trials
)
rerun, seed = chapter.rerun, chapter.seed

# %% [markdown]
# ## The split
#
# A *split* divides SCAN's commands into training and test lines. In `addprim_turn_left`, training
# has the command "turn left" alone, and the test has it in every longer command.

# %% tags=["once"]
import scanlib

split = scanlib.load_split("addprim_turn_left")
print(split)
print(split.test[0])

# %% [markdown]
# ## A baseline in ten lines
#
# A *learner* is any object with the methods `fit` and `predict`. This one remembers its training
# lines. Asked a new command, it answers with the actions of the most similar one that it knows.

# %% tags=["once"]
from dataclasses import dataclass

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import pairwise_distances_argmin


@dataclass
class Nearest:
    longest: int = 2  # commands are compared by their runs of up to so many words

    def fit(self, commands, actions):
        self.counter = CountVectorizer(ngram_range=(1, self.longest))
        self.known, self.actions = self.counter.fit_transform(commands).toarray(), actions

    def predict(self, commands):
        asked = self.counter.transform(commands).toarray()
        return [self.actions[n] for n in pairwise_distances_argmin(asked, self.known)]


# %% [markdown]
# Training gives a *record* of the run, and `score` shows where the run went wrong. Each call fits
# the learner afresh, so you can change its code and run the cell again.

# %% tags=["nbval-ignore-output", "remove-cell"]
split, _, _ = chapter.plan(split, Nearest(), quietly=True)  # unchanged, unless a test shortens it

# %% tags=["once", "nbval-ignore-output"]
record = scanlib.train(split, Nearest(), seed=seed, out=output_dir)
scanlib.score(record, split)

# %% [markdown]
# ## A Transformer
#
# scanlib can also do the training. It then needs a `torch.nn.Module` that is built from the sizes of
# the two vocabularies, and has two methods. `encode` reads a batch of commands and returns a *state*,
# which is a tuple of tensors with the batch first. `decode` reads one or more further actions, and
# returns scores for what follows each, with the new state. This Transformer keeps the actions so far
# in its state.

# %% tags=["once"]
import torch
from torch import nn


class Transformer(nn.Module):
    def __init__(self, words, actions, width=48):
        super().__init__()
        shape = {"d_model": width, "nhead": 4, "dim_feedforward": 2 * width}
        layer = {**shape, "dropout": 0.0, "batch_first": True}
        self.words, self.actions = nn.Embedding(words, width), nn.Embedding(actions, width)
        self.places = nn.Embedding(128, width)
        self.encoder = nn.ModuleList(nn.TransformerEncoderLayer(**layer) for _ in range(2))
        self.decoder = nn.ModuleList(nn.TransformerDecoderLayer(**layer) for _ in range(2))
        self.output = nn.Linear(width, actions)

    def encode(self, commands, lengths):
        places = torch.arange(commands.shape[1], device=commands.device)
        padding = places >= lengths[:, None]
        x = self.words(commands) + self.places(places)
        for layer in self.encoder:
            x = layer(x, src_key_padding_mask=padding)
        return x, padding, commands[:, :0]  # no actions yet

    def decode(self, actions, state):
        memory, padding, earlier = state
        so_far = torch.cat([earlier, actions], 1)
        places = torch.arange(so_far.shape[1], device=actions.device)
        future = places > places[:, None]
        x = self.actions(so_far) + self.places(places)
        for layer in self.decoder:
            x = layer(x, memory, tgt_mask=future, memory_key_padding_mask=padding)
        return self.output(x[:, -actions.shape[1] :]), (memory, padding, so_far)


# %% [markdown]
# A *protocol* says how to train. The default is the paper's, with one example in each update. Here we
# use batches, AdamW, a warm-up and a cosine schedule, and keep the weights that do best on a
# hundredth of the training commands, which are set aside. These settings were not tuned.

# %% tags=["once"]
from functools import partial

transformer = partial(Transformer, width=48)  # the width is recorded with each run
protocol = scanlib.Protocol(
    trials=trials,
    batch_size=32,
    teacher_forcing=1,
    optimizer="adamw",
    weight_decay=0.01,
    learning_rate=0.003,
    warmup=trials // 400,  # updates
    schedule="cosine",
    validation=0.01,
    keep="best",
)
seeds = range(seed, seed + (5 if rerun == "all" else 2))

# %% [markdown]
# ## Predictions from elsewhere
#
# Suppose that a colleague sends a file of commands and predictions. We stand in for her with a file
# from a careless interpreter, which takes "after" for "and". `add_run` stores it under a name.

# %% tags=["once", "nbval-ignore-output"]
import tempfile
from pathlib import Path

commands = [line.command for line in split.test]
rows = [f"{x},{scanlib.interpret(x.replace('after', 'and'))}" for x in commands]
with tempfile.TemporaryDirectory() as folder:
    file = Path(folder, "careless.csv")
    file.write_text("\n".join(["command,prediction", *rows]))
    added = scanlib.add_run(file, split, name="careless", seed=seed, out=output_dir)
print(f"{added.metrics['test_accuracy']:.1%}")

# %% [markdown]
# ## One table
#
# `compare` trains each of your models afresh, from each seed. It adds those of the leaderboard's methods that have
# runs on that split, and `variants=True` would add the figures that papers report. `low` and `high` bound a 95% interval over seeds, and `p` is from
# a test of the difference from the first row.

# %% tags=["nbval-ignore-output", "remove-cell"]
_, _, protocol = chapter.plan(split, transformer, protocol, quietly=True)
if rerun != "none":
    print(chapter.forecast(split, transformer, protocol, times=len(seeds)), flush=True)

# %% tags=["once", "nbval-ignore-output"]
if rerun == "none":
    table = scanlib.compare([Nearest(), "careless"], split, seeds, jobs=1, out=output_dir)
else:
    models = [transformer, Nearest(), "careless"]
    table = scanlib.compare(models, split, seeds, protocol=protocol, jobs=jobs, out=output_dir)
table.set_index("model")[["source", "runs", "mean", "low", "high", "p"]].round(3)

# %% [markdown]
# One call draws the table, and another writes it as LaTeX. Both take a path to save to. The notes
# under the LaTeX table name each departure from the paper's protocol, and each method's caveat.

# %% tags=["once", "nbval-ignore-output"]
figure = table.draw()
print(table.latex())

# %% tags=["once", "nbval-ignore-output", "remove-input"] mystnb={"image": {"alt": "The test accuracy of each model in the table, with every run as a dot."}}
numbers = table.explode(["accuracies", "ids"]).rename(columns={"ids": "id"})
origins = pd.concat(tables.origins_in(folder) for folder in (chapter.local, chapter.published))
chapter.show("comparison", figure, numbers.merge(origins.drop_duplicates("id"), how="left"))

# %% [markdown] tags=["caption"]
# *What `table.draw()` gives. The Transformer is small and briefly trained, and "careless" stands in
# for a real method's predictions.*

# %% [markdown]
# `scanlib.list_runs()`, or `scanlib runs` in a terminal, lists the runs that you now have.
#
# ## Run it
#
# ```bash
# papermill notebooks/tutorial_own_model.ipynb results/local/tutorial_own_model.ipynb --log-output
# ```
#
# This trains two seeds, which takes a few minutes. It prints an estimate for your machine first.
