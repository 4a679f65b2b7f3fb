"""The ten languages and their people against the published figures, and the network's parts."""

import csv
import math
import os
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

from scanbook.studies.structure import measures, network, runs
from scanbook.studies.structure.analysis import lead, learners, trend
from scanbook.studies.structure.languages import SETS, Block, Labels, Language, Scene, load_language
from scanbook.studies.structure.runs import Learning, learning
from scanbook.study import read_outputs
from scanlib import ScanlibError
from scanlib.runs.store import Result, Store

# Means of ten people, as computed by others from the same trials.
COLUMNS = ["exact match", "memorization", "generalization", "generalization, linear", "agreement"]
PEOPLE = {
    "B1": (0.743, 0.797, 0.232, 0.219, 0.232),
    "S1": (0.522, 0.660, 0.152, 0.158, 0.237),
    "S2": (0.509, 0.772, 0.187, 0.169, 0.470),
    "B2": (0.413, 0.696, 0.398, 0.343, 0.498),
    "B3": (0.500, 0.783, 0.468, 0.384, 0.477),
    "S3": (0.609, 0.844, 0.599, 0.502, 0.619),
    "B4": (0.843, 0.928, 0.627, 0.513, 0.697),
    "S4": (0.865, 0.969, 0.680, 0.553, 0.765),
    "S5": (0.770, 0.941, 0.843, 0.669, 0.858),
    "B5": (0.896, 0.972, 0.848, 0.669, 0.865),
}


def test_the_ten_published_structure_scores(real_languages):
    path = Path(os.environ["SCANLIB_DATA"]) / "easy2deeplearn/data/input_languages.csv"
    rows = csv.DictReader(path.read_text("utf-8").splitlines())
    published = {row["InputCondition"]: float(row["StructureScore"]) for row in rows}
    ours = {name: measures.structure_score(load_language(name)) for name in SETS["real"]}
    assert ours == pytest.approx(published, abs=5e-5)


def test_the_people_s_scores_and_that_no_label_of_theirs_is_stored(real_languages, tmp_path):
    run = learning("people")
    record = Store(tmp_path).find_or_train(run)
    table = learners([Result(run, record)])
    for name, means in table.groupby("language")[COLUMNS].mean().iterrows():
        assert tuple(means) == pytest.approx(PEOPLE[name], abs=6e-4), name
    with_structure = table[COLUMNS[:4]].corrwith(table.structure)
    assert tuple(with_structure) == pytest.approx((0.38, 0.54, 0.86, 0.82), abs=6e-3)
    assert read_outputs(record) == {}


def test_distances_worked_out_on_paper():
    these, those = [Scene(1, 30)], [Scene(1, 360), Scene(2, 210)]
    assert measures.scene_distances(these, those).tolist() == [[1 / 6, 2]]
    assert measures.scene_distances(these, those, circular=False).tolist() == [[11 / 6, 2]]
    assert measures.label_distances(["festii", ""], ["festui", ""]).tolist() == [[1 / 6, 1], [1, 0]]
    assert measures.generalization(load_language("G0"), Labels(["a"] * 23, ["a"] * 13)) is None


def test_generated_languages_are_graded_and_have_the_real_lessons_shape():
    scores = [measures.structure_score(load_language(name)) for name in SETS["generated"]]
    assert scores == sorted(scores) and scores[0] < 0.1 and scores[-1] > 0.8
    for lesson in load_language("G50").lessons:
        assert sum(math.ceil(len(x.trials) / network.BATCH[x.task]) for x in lesson) == 99
        assert [len(set(x.trials[0])) for x in lesson] == [1, 4, 1, 1, 4, 1, 1, 8, 1]


def test_a_network_has_the_authors_size():
    count = sum(x.numel() for x in network.SpeakerListener(1).parameters())
    assert count == 2 * (4 * 50 * 102) + (7 + 51) * 50 + 18 * 50 + 17 + 50 + 51 * 50


def test_the_cell_equals_pytorch_s():
    cell, reference = network.Cell(2), nn.LSTMCell(50, 50)
    order = [*range(100), *range(150, 200), *range(100, 150)]  # PyTorch has the candidate third
    weights = cell.gates.weight[1].T[order].chunk(2, 1)
    biases = cell.gates.bias[1, 0, order], cell.second_bias[1, 0, order]
    reference.load_state_dict(dict(zip(reference.state_dict(), [*weights, *biases], strict=True)))
    x, h, c = torch.randn(3, 2, 4, 50)
    for ours, theirs in zip(cell(x, h, c), reference(x[1], (h[1], c[1])), strict=True):
        assert torch.allclose(ours[1], theirs, atol=1e-6)


def test_the_contrastive_loss_worked_out_on_paper():
    # Partners are alike and the rest are at right angles: −½ log(e / (e + e + 1 + 1)).
    loss = network.contrastive_loss(torch.eye(2)[None], 3 * torch.eye(2)[None])
    assert loss.item() == pytest.approx(-0.5 * math.log(math.e / (2 * math.e + 2)))


@pytest.mark.parametrize(("task", "shape"), [("Exposure", (3, 1)), ("Guessing", (1, 4))])
def test_stacked_networks_share_nothing(task, shape):
    model, labels = network.SpeakerListener(2), torch.zeros(2, shape[0], 17, dtype=torch.long)
    labels[0, :, :3], labels[1, :, :9] = 5, 7
    model.loss(task, torch.randn(2, *shape, 6), labels)[0].backward()
    assert all(x.grad[0].any() and not x.grad[1].any() for x in model.parameters())
    alone = model.listen(labels[:1].expand(2, -1, -1))
    assert torch.allclose(model.listen(labels)[0], alone[0], atol=1e-6)


def test_a_language_model_that_is_not_there(tmp_path):
    pytest.importorskip("transformers")
    run = Learning("language model", "generated", language_model=str(tmp_path))
    with pytest.raises(ScanlibError, match="Cannot load the language model"):
        runs.train(run, lambda share: None)


def test_a_model_that_would_drop_the_prompt_is_refused(monkeypatch):
    pytest.importorskip("transformers")
    from scanbook.studies.structure import language_model

    def deaf(*arguments, **options):
        return SimpleNamespace(input_ids=None)

    deaf.forward = deaf
    monkeypatch.setattr(language_model, "_load", lambda name: (deaf, deaf))
    with pytest.raises(ScanlibError, match="ignores its cache"):
        runs.train(Learning("language model", "generated"), lambda share: None)


@pytest.mark.slow
def test_a_network_begins_to_learn_a_regular_language():
    language = load_language("G100")
    epochs = network.train({"G100": language}, count=1, epochs=12, seed=0)
    first, *_, last = (measures.similarity(x["G100"][0].familiar, language.labels) for x in epochs)
    assert last > first + 0.15


@pytest.mark.slow
def test_reading_the_prompt_once_gives_the_library_s_greedy_answers(language_model):
    from transformers import pipeline

    from scanbook.studies.structure.language_model import answer, opening

    whole = load_language("G100")
    lesson = [Block("Exposure", [[2], [0], [1]])]
    small = Language(whole.scenes[:3], whole.labels[:3], whole.new_scenes[:1], [lesson], [])
    ((familiar, new),) = answer({"G": small}, 1, language_model, 8, lambda share: None)["G"]

    generate = pipeline("text-generation", language_model, dtype=torch.float32)
    prompt = "".join(opening(small.scenes[n]) + small.labels[n] + '"}\n' for n in (2, 0, 1))
    options = {"do_sample": False, "max_new_tokens": 8, "return_full_text": False}
    texts = [generate(prompt + opening(x), **options)[0] for x in small.scenes + small.new_scenes]
    assert familiar + new == [x["generated_text"].split('"')[0] for x in texts]


@pytest.mark.slow
def test_the_model_s_revision_is_recorded(language_model):
    from scanbook.studies.structure.language_model import versions

    assert re.fullmatch("[0-9a-f]{40}", versions(language_model)["revision"])


def test_a_lead_is_over_languages_too():
    these = pd.DataFrame({"language": [*"AAAB"], "score": [1, 2, 3, 5]})
    those = pd.DataFrame({"language": [*"BA"], "score": [2, 1]})
    assert lead(these, those, "score") == (2, 1, 3)  # it is 1 in A, and 3 in B


def test_a_trend_is_over_languages_and_not_over_learners():
    rows = pd.DataFrame({"structure": [0, 1, 1, 1, 2], "score": [0, 1, 2, 3, 1], "same": 1})
    r, low, high = trend(rows, "score")  # the means are 0, 2 and 1
    assert (r, low, high) == pytest.approx((0.5, -1, 1))
    assert np.isnan(trend(rows, "same")).all()


def test_the_language_model_is_pinned_to_the_weights_of_the_published_run(monkeypatch):
    pytest.importorskip("transformers")
    from scanbook.studies.structure import language_model

    asked = []
    loader = SimpleNamespace(from_pretrained=lambda name, **x: asked.append(x) or torch.nn.Tanh())
    monkeypatch.setattr(language_model, "AutoModelForCausalLM", loader)
    monkeypatch.setattr(language_model, "AutoTokenizer", loader)
    language_model._load(Learning.language_model)
    published = read_outputs(Store.published().find(learning("language model", count=3)))
    assert [x["revision"] for x in asked] == [published["versions"]["revision"]] * 2
