"""The two simulations' networks, and their training on a fixed budget."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as sigmoid_loss
from torch.nn.functional import cross_entropy, mse_loss

from scanlib.machinery.brief_runs import Trained
from scanlib.storage.records import OnProgress
from scanlib.studies.vars.encoding import Examples, strongest

if TYPE_CHECKING:
    from scanlib.studies.vars.runs import Vars

UNITS = 48  # of the VARS vector, in both simulations
SYMBOL_UNITS = 30  # those of S, in Simulation 1
DRAWN_TOGETHER = 20  # batches


class Output(NamedTuple):
    task: Tensor  # (batch, steps, answers)
    vars: Tensor  # (batch, steps, UNITS)


class Recall(nn.Module):
    """With `in_state`, VARS is read from the hidden state itself: a common misreading."""

    def __init__(self, in_state: bool) -> None:
        super().__init__()
        self.in_state = in_state
        self.lstm = nn.LSTM(17, 100, bias=False, batch_first=True)
        self.head = nn.Sequential(nn.Linear(100, 50), nn.Tanh(), nn.Linear(50, 10 + UNITS))

    def forward(self, inputs: Tensor, slots: Tensor) -> Output:
        hidden, _ = self.lstm(torch.cat([inputs, slots], -1))
        task, vector = self.head(hidden).split([10, UNITS], -1)
        return Output(task, hidden[..., :UNITS] if self.in_state else vector)


class OddOneOut(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.eye = nn.Sequential()
        for channels in (3, 8), (8, 16), (16, 32):
            self.eye += nn.Sequential(
                nn.Conv2d(*channels, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)
            )
        self.body = nn.Sequential(
            nn.Linear(288 + 4, 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU()
        )
        self.head = nn.Linear(256, 3 + UNITS)

    def forward(self, inputs: Tensor, slots: Tensor) -> Output:
        seen = self.eye(inputs.contiguous(memory_format=torch.channels_last)).flatten(1)
        hidden = self.body(torch.cat([seen, slots], -1))[:, None]
        return Output(*self.head(hidden).split([3, UNITS], -1))


def loss_of(run: "Vars", output: Output, answers: Tensor, targets: Tensor) -> Tensor:
    loss = cross_entropy(output.task.flatten(0, 1), answers.flatten())
    unit_loss: Any = mse_loss if run.condition == "hidden state" else sigmoid_loss
    if not run.outputs_vars:
        return loss
    if run.simulation == 2:
        return loss + sigmoid_loss(output.vars, targets)
    loss += unit_loss(output.vars[..., :SYMBOL_UNITS], targets[..., :SYMBOL_UNITS])
    if run.condition != "symbols only":  # the bindings are known only at the last step
        loss += unit_loss(output.vars[:, -1, SYMBOL_UNITS:], targets[:, -1, SYMBOL_UNITS:])
    return loss


def train(run: "Vars", on_progress: OnProgress) -> Trained:
    torch.manual_seed(run.seed)
    random, task = np.random.default_rng(run.seed), run.task
    model = Recall(run.condition == "hidden state") if run.simulation == 1 else OddOneOut()
    for name, weight in model.named_parameters():  # as Keras starts them
        start: Any = nn.init.orthogonal_ if "weight_hh" in name else nn.init.xavier_uniform_
        (nn.init.zeros_ if "bias" in name else start)(weight)
    optimizer: torch.optim.Optimizer = torch.optim.Adam(model.parameters(), 0.001, fused=True)
    if run.simulation == 2:
        optimizer = torch.optim.RMSprop(model.parameters(), 0.0001, alpha=0.9, eps=1e-7)

    def tensors(examples: Examples) -> list[Tensor]:
        inputs, slots, answers, targets = map(torch.as_tensor, examples)
        return [inputs.float(), slots.float() * (run.condition != "baseline"), answers, targets]

    parts = {part: task.evaluation(run.seed, run.condition, part) for part in ("train", "test")}

    @torch.no_grad()
    def outputs() -> dict[str, Any]:
        found = {}
        for part, examples in parts.items():
            output = model(*tensors(examples)[:2])
            found[part] = output.task[:, -1].argmax(-1).tolist()
            if run.outputs_vars:
                on = strongest(output.vars[:, -1].numpy(), examples.targets[:, -1], task.ROW)
                found[f"{part}_vars"] = [np.flatnonzero(units).tolist() for units in on]
        return found

    curve, total = [], run.budget
    for update in range(total):
        if (n := update % DRAWN_TOGETHER) == 0:
            on_progress(update / total)
            drawn = tensors(task.draw(run.seed, run.condition, DRAWN_TOGETHER * task.BATCH, random))
        inputs, slots, answers, targets = (x[n::DRAWN_TOGETHER] for x in drawn)
        loss = loss_of(run, model(inputs, slots), answers, targets)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if (update + 1) % max(1, total // 20) == 0:
            scores = {k: x for k, x in run.measure(outputs()).items() if k.endswith("accuracy")}
            curve.append({"trial": update + 1, "loss": round(loss.item(), 5), **scores})
    return outputs(), curve
