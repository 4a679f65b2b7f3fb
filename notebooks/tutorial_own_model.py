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
# # Tutorial: your own model on your own split
#
# This notebook defines a split and a small Transformer, trains it, and gets a table for a paper.
# Neither is one of Lake and Baroni's. The manual has the details of
# [models](../book/manual/own_models.md) and of [data](../book/manual/own_data.md).

# %% tags=["parameters"]
rerun = "one"  # "none" trains nothing; "all" trains five seeds and not two
seed = 1000
jobs = None  # runs at a time; None uses every core
output_dir = None  # where runs and figures go; None is results/local
trials = 40_000

# %% tags=["remove-cell"]
from scanlib.book.chapter import Chapter
from scanlib.machinery.runs import Run

chapter = Chapter(
    "tutorial_own_model", rerun=rerun, seed=seed, jobs=jobs, output_dir=output_dir, trials=trials
)
rerun, seed = chapter.rerun, chapter.seed

# %% [markdown]
# ## A split from a predicate
#
# The predicate gets each command's parse, and says whether it belongs in the test set. Here a
# network sees "opposite left" and sees "twice", but never in one clause.


# %% tags=["once"]
import scanlib


def is_test(command):
    return any(
        (clause.manner, clause.direction, clause.repeat) == ("opposite", "left", "twice")
        for clause in command.clauses
    )


split = scanlib.Split.holding_out("opposite_left_twice", is_test)
print(split)
print(split.test[0])
print("Concerns:", split.concerns())

# %% [markdown]
# ## A model
#
# A model is a `torch.nn.Module` that is built from the two vocabularies' sizes, and has two methods.
# `encode` reads a batch of commands and returns a *state*: a tuple of tensors with the batch first.
# `decode` reads one or more further actions, and returns logits for what follows each, with the new
# state. This Transformer keeps the actions so far in its state.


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
# ## Train it and tabulate
#
# With no `protocol`, any model trains exactly as the paper's did, one example at a time. To finish
# sooner we use batches, fewer trials and full teacher forcing.

# %% tags=["once"]
protocol = scanlib.Protocol(trials=trials, batch_size=32, learning_rate=0.002, teacher_forcing=1)
seeds = range(seed, seed + {"none": 0, "one": 2, "all": 5}[rerun])
print(protocol.label)

# %% tags=["nbval-ignore-output", "remove-cell"]
planned = chapter.yours(Run(split, Transformer, protocol=protocol))
split, protocol = planned.split, planned.protocol  # unchanged, unless a test shortens the run
if seeds:
    print(chapter.forecast(planned, times=len(seeds)), flush=True)

# %% tags=["once", "nbval-ignore-output"]
if seeds:
    table = scanlib.compare(
        Transformer, [split], seeds, protocol=protocol, jobs=jobs, out=output_dir
    )
    print(table.round(2).to_csv(index=False))
    print(table.to_latex(index=False, float_format="%.1f", escape=True))

# %% [markdown]
# That is a table from real runs, as CSV and as LaTeX. It has a row for each split, with the
# mean, its standard error, and a note of how the protocol differs from the paper's. Add one of the
# paper's splits to the list, such as `"addprim_jump"`, and it gains rows for this book's runs and for the
# paper's figures.
#
# ## Run it
#
# ```bash
# papermill notebooks/tutorial_own_model.ipynb results/local/tutorial_own_model.ipynb --log-output
# ```
#
# This trains two seeds, and took <!-- generated: time_tutorial_own_model -->2 min on a 2-core AMD EPYC<!-- end -->.
