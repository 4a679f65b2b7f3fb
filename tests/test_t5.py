"""Fine-tuning, with a tiny network in a folder, and then with the real T5."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from test_cli import scanlib as command  # noqa: F401

import scanlib
from scanlib import METHODS, ScanlibError, Split
from scanlib.methods import t5
from scanlib.splits import all_pairs
from scanlib.trainers import loop

transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

TRAIN = [("hop", "H"), ("skip", "S"), ("hop again", "H H H"), ("skip again", "S S S")]
OWN = Split("own", TRAIN, [("hop hop", "H H"), ("unheard", "U")])


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Its folder bans repeats, as some published models' folders do."""
    folder, words = tmp_path_factory.mktemp("model"), "<pad> </s> <unk> hop skip again H S U"
    numbers = {word: n for n, word in enumerate([*words.split(), "unheard"])}
    cutter = tokenizers.Tokenizer(tokenizers.models.WordLevel(numbers, "<unk>"))
    cutter.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    cutter.post_processor = tokenizers.processors.TemplateProcessing(
        "$A </s>", special_tokens=[("</s>", 1)]
    )
    markers = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    transformers.PreTrainedTokenizerFast(tokenizer_object=cutter, **markers).save_pretrained(folder)
    shape = {"d_model": 32, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 4}
    config = transformers.T5Config(
        vocab_size=10, decoder_start_token_id=0, dropout_rate=0.02, **shape
    )
    torch.manual_seed(0)
    network = transformers.T5ForConditionalGeneration(config)
    network.generation_config.no_repeat_ngram_size = 2
    network.save_pretrained(folder)
    return replace(METHODS["t5"], model=str(folder), updates=300, batch_size=8, learning_rate=0.02)


@pytest.mark.parametrize("drop", [False, True])
def test_it_learns_answers_that_repeat_and_is_loaded_again(small, drop, tmp_path, command):  # noqa: F811
    record = scanlib.train(OWN, replace(small, drop_unused_outputs=drop), out=tmp_path)
    assert record.metrics["train_accuracy"] == 1 and record.curve[-1]["trial"] == 2400
    assert "pretrained" in record.metrics["caveat"]
    assert command("predict", record.folder, "skip again").out == "S S S\n"
    assert command("predict", record.folder, "unheard").out  # a word that only its tokenizer knows


def test_its_answers_are_those_of_the_library_s_own_greedy_search(small):
    method = replace(small).fit(*zip(*TRAIN, strict=True))
    network, encoded = method._network, method._encode([x for x, _ in (*TRAIN, *OWN.test)])
    theirs = network.generate(**encoded, max_new_tokens=9, no_repeat_ngram_size=0).tolist()
    theirs = {n: row[1 : row.index(1) + 1] for n, row in enumerate(theirs) if 1 in row}
    assert {*map(len, theirs.values())} >= {2, 4}
    assert dict(t5.greedy(network, **encoded, end=1, limit=9)) == theirs
    short = {n: pieces for n, pieces in theirs.items() if len(pieces) <= 3}
    assert dict(t5.greedy(network, **encoded, end=1, limit=3)) == short


def test_the_cache_goes_by_the_name_that_each_transformers_gives_it():
    colab = SimpleNamespace(forward=lambda input_ids, past_key_values=None, **others: None)
    later = SimpleNamespace(forward=lambda input_ids, cache=None, **others: None)
    assert (t5.cache_name(colab), t5.cache_name(later)) == ("past_key_values", "cache")


@torch.no_grad()
@pytest.mark.parametrize("bias", [False, True])
def test_the_quicker_products_of_inference_keep_full_precision(bias):
    torch.manual_seed(0)
    layer, x = torch.nn.Linear(64, 5, bias), torch.randn(3, 64, 2).transpose(1, 2)
    with t5.LinearByOneDNN():
        found = layer(x)
    torch.testing.assert_close(found, layer.double()(x.double()).float())


def test_each_tensor_moves_in_proportion_to_its_size(small):
    """Adam's first step moves each weight by the rate itself."""
    before = transformers.AutoModelForSeq2SeqLM.from_pretrained(small.model).parameters()
    after = replace(small, updates=1).fit(*zip(*TRAIN, strict=True))._network.parameters()
    for x, y in zip(before, after, strict=True):
        expected = small.learning_rate * x.detach().norm() / x.numel() ** 0.5
        assert (y - x).abs().max().item() == pytest.approx(expected.item(), rel=0.01)


def test_fresh_biases_of_position_move_fast_enough_to_learn_word_order(small):
    trainer = replace(small, pretrained=False, updates=1)._trainer(OWN.train)
    biases = trainer.model.encoder.block[0].layer[0].SelfAttention.relative_attention_bias.weight
    before = biases.detach().clone()
    trainer.train(0, 1)
    assert (biases - before).abs().max().item() == pytest.approx(0.2, rel=0.01)


@pytest.mark.parametrize("dropout", [False, True])
def test_only_dropout_makes_the_loss_of_a_batch_vary(small, dropout):
    trainer = replace(small, dropout=dropout)._trainer(OWN.train)
    assert (trainer.loss([0, 2]) != trainer.loss([0, 2])) == dropout


def test_dropped_outputs_leave_the_others_as_they_were():
    layer, x = torch.nn.Linear(3, 5), torch.randn(2, 4, 3)
    logits = t5.SomeOutputs(layer, [1, 4])(x)
    torch.testing.assert_close(logits[..., [1, 4]], layer(x)[..., [1, 4]])
    assert logits[..., [0, 2, 3]].isneginf().all()


@pytest.mark.parametrize("room", [1, 160])
def test_lines_that_share_a_row_have_the_loss_and_gradients_of_a_padded_batch(
    small, monkeypatch, room
):
    monkeypatch.setattr(t5, "ROW", room)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(small.model).eval()
    words = torch.tensor([[3, 5, 4, 1], [4, 1, 0, 0], [3, 5, 1, 0]])
    labels = torch.tensor([[6, 1, -100, -100], [7, 6, 7, 1], [8, 1, -100, -100]])
    padded = {"input_ids": words, "attention_mask": (words > 0).long(), "labels": labels}
    found = []
    for batch in padded, t5.packed(network, **padded):
        loss = network(**batch, use_cache=False).loss
        found.append([loss, *torch.autograd.grad(loss, network.parameters())])
    assert len(batch["labels"]) == (2 if room == 1 else 1)
    torch.testing.assert_close(*found)


def test_actions_that_it_spells_otherwise_come_back_under_their_own_names(small, tmp_path):
    train = [("hop", "{"), ("skip again", "H H")]
    method = replace(small, spelling={"{": "H", "H": "S"}, updates=100).fit(
        *zip(*train, strict=True)
    )
    method.save(tmp_path / "weights")
    for each in method, replace(small).load(tmp_path / "weights"):
        assert each.predict(["hop", "skip again"]) == ["{", "H H"]


@pytest.mark.parametrize("spelling", [{"H": "S"}, {"H": "U", "S": "U"}, {"H": "U U"}, ["H"]])
def test_a_spelling_that_would_confuse_two_actions_is_refused(small, spelling):
    with pytest.raises(ScanlibError, match="spelling"):
        replace(small, spelling=spelling).fit(*zip(*TRAIN, strict=True))


def test_a_folder_s_runs_are_reused_only_under_a_version(small, tmp_path):
    brief = replace(small, updates=1)
    for method, runs in (brief, 2), (replace(brief, revision="1"), 1):
        assert len({scanlib.train(OWN, method, out=tmp_path).id for _ in range(2)}) == runs
    assert METHODS["t5"].is_pinned and not replace(METHODS["t5"], revision="main").is_pinned
    scanlib.cli.main(["verify", "--runs", str(tmp_path)])


def test_the_control_has_fresh_weights_and_no_caveat(small, tmp_path):
    still = replace(small, updates=1, learning_rate=1e-9)
    given = transformers.AutoModelForSeq2SeqLM.from_pretrained(small.model).shared.weight
    for pretrained in True, False:
        method = replace(still, pretrained=pretrained)
        record = scanlib.train(OWN, method, seed=1, out=tmp_path)
        weights = method.load(record.weights)._network.shared.weight
        assert torch.allclose(weights, given, atol=1e-6) == pretrained
        assert ("pretrained" in str(scanlib.score(record, OWN))) == pretrained


def test_an_interrupted_run_ends_with_the_same_weights(small, tmp_path, monkeypatch):
    method = replace(small, updates=12, revision="1")
    whole = scanlib.train(OWN, method, out=tmp_path / "whole")
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    starts, train = [], t5.BatchTrainer.train

    def stopping_once(trainer, start, stop):
        starts.append(start)
        if starts.count(6) == 1 == len(starts) - 6:
            raise KeyboardInterrupt
        return train(trainer, start, stop)

    monkeypatch.setattr(t5.BatchTrainer, "train", stopping_once)
    with pytest.raises(KeyboardInterrupt):
        scanlib.train(OWN, method, out=tmp_path)
    assert scanlib.train(OWN, method, out=tmp_path).files == whole.files
    assert starts.count(0) == 1


def test_what_cannot_work_is_refused_before_training(small, tmp_path):
    with pytest.raises(ScanlibError, match=r"cannot write 'H \{', but only 'H'"):
        small.fit(["hop"], ["H {"])
    with pytest.raises(ScanlibError, match=r"Cannot load .* as an encoder-decoder"):
        replace(small, model=str(tmp_path)).fit(["hop"], ["H"])


@pytest.mark.slow
def test_the_real_t5_can_write_all_of_scan_and_learns():
    method = replace(METHODS["t5"], updates=60, batch_size=2, drop_unused_outputs=True)
    try:
        transformers.AutoConfig.from_pretrained(method.model)
    except OSError:
        pytest.skip("needs T5 from Hugging Face")
    method.fit(["jump twice", "walk left"], ["I_JUMP I_JUMP", "I_TURN_LEFT I_WALK"])
    assert method.predict(["jump twice", "walk left"]) == ["I_JUMP I_JUMP", "I_TURN_LEFT I_WALK"]
    pieces = method._pieces_of(sorted({line.actions for line in all_pairs()}))
    assert 256 < max(map(len, pieces.values())) <= method._limit
