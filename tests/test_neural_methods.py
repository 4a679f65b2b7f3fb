"""The neural methods, against their equations written out plainly and against PyTorch's layers."""

from collections import Counter
from dataclasses import replace
from math import sqrt

import numpy as np
import pytest
import torch
from torch import nn
from torch.testing import assert_close

from scanlib import METHODS, ScanlibError, load_split
from scanlib.grammar import DIRECTIONS, VERBS
from scanlib.methods import lexicon, neural, syntactic_attention, transformer
from scanlib.pairs import Pair
from scanlib.vocabulary import Examples, Vocabulary

NEURAL = [name for name in METHODS if name not in ("nqg", "rules", "t5", "prompted")]
LINES = [Pair("a", "A"), Pair("b", "B"), Pair("a twice", "A A"), Pair("b twice then a", "B B A")]
WORDS, ACTIONS = (Vocabulary(side) for side in zip(*LINES, strict=True))


def model_of(name, **settings):
    torch.manual_seed(0)
    model = replace(METHODS[name], **{"width": 16} | settings).build(WORDS, ACTIONS, LINES).eval()
    with torch.no_grad():  # so that no term hides behind a weight that starts at zero
        for weights in model.parameters():
            weights += 0.1 * torch.randn_like(weights)
    return model


def encoded(*commands):
    return map(torch.as_tensor, WORDS.encode(commands))


PREVIOUS = torch.tensor([[1, 3, 4, 4, 3, 3, 4]])


@pytest.mark.parametrize("name", NEURAL)
def test_one_action_at_a_time_gives_the_same_logits_so_none_sees_a_later_one(name):
    model = model_of(name)
    state = model.encode(*encoded("b twice then a"))
    whole, _ = model.decode(PREVIOUS, state)
    for t in range(PREVIOUS.shape[1]):
        logits, state = model.decode(PREVIOUS[:, t : t + 1], state)
        assert_close(logits[:, 0], whole[:, t], atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("name", NEURAL)
def test_padding_changes_nothing(name):
    model = model_of(name)
    alone, _ = model.decode(PREVIOUS, model.encode(*encoded("a twice")))
    both, _ = model.decode(
        PREVIOUS.repeat(2, 1), model.encode(*encoded("b twice then a then b", "a twice"))
    )
    assert_close(both[1:], alone, atol=1e-5, rtol=1e-4)
    assert not torch.allclose(both[:1], alone, atol=1e-3)


@pytest.mark.parametrize("stride", [1, 3, 64])
@pytest.mark.parametrize("name", NEURAL)
def test_a_batch_that_is_packed_or_sheds_lines_has_the_gradient_of_each_line_alone(name, stride):
    model, lines = model_of(name), [3, 0, 2, 1, 3, 0, 1]
    method = METHODS[name]
    method.stride = stride
    with method.arithmetic(torch.float32):
        losses = method.token_losses(model, Examples.of(LINES, WORDS, ACTIONS), lines)
    alone = []
    for command, actions in (LINES[n] for n in lines):
        target = ACTIONS.tokens(actions)
        logits, _ = model.decode(torch.tensor([[1, *target[:-1]]]), model.encode(*encoded(command)))
        alone.append(-logits[0].log_softmax(-1)[range(len(target)), target])
    wanted = torch.cat(alone)
    assert_close(losses.sort().values, wanted.sort().values, atol=1e-5, rtol=1e-4)
    ours, theirs = (torch.autograd.grad(x.sum(), [*model.parameters()]) for x in (losses, wanted))
    assert_close(ours, theirs, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("name", NEURAL)
def test_bfloat16_gives_nearly_the_same_gradient(name):
    model, method, gradients = model_of(name), METHODS[name], []
    for precision in torch.float32, torch.bfloat16:
        with method.arithmetic(precision):
            loss = method.token_losses(model, Examples.of(LINES, WORDS, ACTIONS), range(4)).sum()
        gradients.append(
            torch.cat([x.flatten() for x in torch.autograd.grad(loss, [*model.parameters()])])
        )
    exact, rounded = gradients
    assert 0 < (rounded - exact).norm() < 0.1 * exact.norm()


@pytest.mark.parametrize("name", NEURAL)
def test_every_tensor_is_made_on_the_model_s_device(name):
    model, method = model_of(name).train(), METHODS[name]
    with torch.device("meta"), method.arithmetic(torch.float32):  # where any other would land
        losses = method.token_losses(model, Examples.of(LINES, WORDS, ACTIONS), range(4))
    assert losses.isfinite().all()


def test_the_lexicon_is_pytorch_s_lstms_with_attention():
    model = model_of("lexicon")
    commands, lengths = encoded("b twice then a")
    words = torch.cat([PREVIOUS[0, :1], commands[0]])
    memory, (h, c) = model.encoder(model.words(words))
    lower, upper, output, expected = (h[0], c[0]), (h[1], c[1]), torch.zeros(16), []
    for previous in model.actions(PREVIOUS[0]):
        u = torch.cat([previous, output])
        lower = nn.LSTMCell.forward(model.lower, u, lower)
        upper = nn.LSTMCell.forward(model.upper, lower[0], upper)
        look = (memory @ model.query(upper[0])).softmax(0)
        output = model.combine(torch.cat([u, upper[0], look @ memory]))
        w = model.output(output).softmax(0)
        expected.append((w[:-1] + w[-1] * look @ model.lexicon[words] + 1e-7).log())
    found, _ = model.decode(PREVIOUS, model.encode(commands, lengths))
    assert_close(found[0], torch.stack(expected), atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("name", [name for name in NEURAL if name != "cnn"])
def test_each_batch_mixes_short_lines_and_long(name):
    method = replace(METHODS[name], updates=20, batch_size=64)
    _, batches = method.batches(Examples.of(LINES, WORDS, ACTIONS), np.random.default_rng(0))
    assert [{*batch} for batch in batches] == [{0, 1, 2, 3}] * 20


@pytest.mark.parametrize("name", NEURAL)
def test_a_few_pairs_are_learned_saved_and_loaded(name, tmp_path):
    small = {"updates": 200, "batch_size": 8, "learning_rate": 0.003}
    if name == "cnn":
        small = {"layers": 2, "kernel": 3, "trials": 2400, "batch_size": 24, "learning_rate": 0.05}
    elif "transformer" in name:
        small |= {"depth": 1, "heads": 2}
    commands, actions = map(list, zip(*LINES, strict=True))
    for seed in range(6):  # from some seeds, Syntactic Attention fixes on the wrong word
        method = replace(METHODS[name], width=32, dropout=0, random_state=seed, **small)
        if method.fit(commands, actions).predict(commands) == actions:
            break
    assert method.predict(commands) == actions
    method.save(tmp_path / "weights")
    assert replace(method).load(tmp_path / "weights").predict(commands) == actions


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = neural.dropout(torch.ones(100_001), 0.25, training=True)
    assert dropped.unique().tolist() == pytest.approx([0, 4 / 3])
    assert [(dropped[n::4] == 0).float().mean() for n in range(4)] == pytest.approx(
        [0.25] * 4, 0.04
    )


@pytest.mark.parametrize("kernel", [4, 5])
def test_the_cnn_follows_its_equations(kernel):
    model, r = model_of("cnn", layers=2, kernel=kernel), sqrt(0.5)

    def lin(weights, x):
        return x @ (nn.functional.normalize(weights.direction).T * weights.length) + weights.bias

    def gated(weights, x, left):
        padded = nn.functional.pad(x, (0, 0, left, kernel - 1 - left))
        windows = torch.stack([padded[n : n + kernel].flatten() for n in range(len(x))])
        a, b = lin(weights, windows).chunk(2, 1)
        return a * b.sigmoid()

    commands, lengths = encoded("b twice then a")
    e = model.encoder.tokens(commands[0]) + model.encoder.places.weight[:5]
    x = lin(model.encoder.first, e)
    for convolution in model.encoder.convolutions:
        x = r * (x + gated(convolution, x, left=(kernel - 1) // 2))
    z = lin(model.encoder.last, x)
    g = model.decoder.tokens(PREVIOUS[0]) + model.decoder.places.weight[:7]
    x = lin(model.decoder.first, g)
    for n, convolution in enumerate(model.decoder.convolutions):
        h = gated(convolution, x, left=kernel - 1)
        a = (r * (lin(model.queries[n], h) + g) @ z.T).softmax(1)
        x = r * (x + r * (h + lin(model.contexts[n], sqrt(5) * a @ (r * (z + e)))))
    expected = lin(model.output, lin(model.decoder.last, x))

    found = model.decode(PREVIOUS, model.encode(commands, lengths))[0][0]
    assert_close(found, expected, atol=1e-5, rtol=1e-4)
    ours, plain = (torch.autograd.grad(y.sum(), model.encoder.last.bias) for y in (found, expected))
    assert_close(ours[0], plain[0] / 4, atol=1e-5, rtol=1e-3)  # 1 / 2L


def test_the_cnn_s_batches_hold_every_trial_within_the_limit_of_tokens():
    lines = load_split("addprim_jump").train
    examples = Examples.of(lines, *(Vocabulary(side) for side in zip(*lines, strict=True)))
    batches = list(METHODS["cnn"].batches(examples, np.random.default_rng(0))[1])
    assert sum(map(len, batches)) == 100_000
    assert 3200 < len(batches) < 3600  # its authors' configuration makes about 3,400
    for batch in batches[:200]:
        commands, _, targets, _ = examples.batch(batch)
        assert max(commands.size, targets.size) <= 500 and (len(batch) < 8 or len(batch) % 8 == 0)


def test_a_transformer_layer_is_pytorch_s():
    ours = model_of("transformer").decoder
    theirs = nn.TransformerDecoderLayer(16, 8, 32, batch_first=True).eval()
    for mine, other in (ours.own, theirs.self_attn), (ours.across, theirs.multihead_attn):
        other.in_proj_weight.data = torch.cat([mine.query.weight, mine.remember.weight])
        other.out_proj.weight = mine.output.weight
    theirs.linear1, theirs.linear2 = ours.up, ours.down
    theirs.norm1, theirs.norm3, theirs.norm2 = ours.norms
    x, memory = torch.randn(2, 5, 16), torch.randn(2, 3, 16)
    later, padding = torch.ones(5, 5).triu(1).bool(), torch.tensor([[0, 0, 1], [0, 0, 0]]).bool()
    state = transformer.State(ours.across.keys_and_values(memory), padding[:, None, None], ())
    expected = theirs(x, memory, tgt_mask=later, memory_key_padding_mask=padding)
    found = ours(x, ours.own.keys_and_values(x), later, state)
    assert_close(found, expected, atol=1e-5, rtol=1e-4)


def test_relative_attention_scores_each_distance():
    attention, x = model_of("relative-transformer", heads=2).encoder.own, torch.randn(4, 16)
    q, (k, v) = attention.query(x), attention.remember(x).chunk(2, 1)
    rates, mixed = 10_000 ** (-torch.arange(8) / 8), torch.zeros(4, 16)
    for i in range(4):
        for head in slice(0, 8), slice(8, 16):
            scores = []
            for j in range(4):
                P = torch.stack([((j - i) * rates).sin(), ((j - i) * rates).cos()], 1).flatten()
                terms = (q[i] + attention.u) * k[j] + (q[i] + attention.v) * attention.W(P)
                scores.append(terms[head].sum() / sqrt(8))
            mixed[i, head] = torch.stack(scores).softmax(0) @ v[:, head]
    found = attention(x[None], attention.keys_and_values(x[None]), torch.tensor(False))
    assert_close(found[0], attention.output(mixed), atol=1e-5, rtol=1e-4)


def test_both_ways_is_pytorch_s_bidirectional_lstm():
    ours, theirs = syntactic_attention.BothWays(3, 4), nn.LSTM(3, 4, bidirectional=True)
    backwards = {f"{name}_reverse": x for name, x in ours.back.state_dict().items()}
    theirs.load_state_dict(ours.ahead.state_dict() | backwards)
    x = torch.randn(1, 5, 3)
    assert_close(torch.cat(ours(x, torch.tensor([3])), -1)[0, :3], theirs(x[0, :3])[0])


def test_syntactic_attention_emits_the_meaning_that_it_looks_at():
    model = model_of("syntactic-attention")
    state = model.encode(*encoded("a twice"))  # which has a marker at each end
    keys = torch.eye(4, 32)[None]
    pointed = state._replace(syntax=keys, query=100 * keys[:, 1])
    logits, _ = model.decode(PREVIOUS[:, :1], pointed)
    assert_close(logits[0, 0], model.output(model.meanings.weight[WORDS.tokens("a")[0]]))
    assert_close(model.decode(PREVIOUS, state)[0], model.decode(PREVIOUS.flip(1), state)[0])


def test_syntactic_attention_looks_alike_at_any_command_of_one_word():
    model = model_of("syntactic-attention")
    one, other = (model.encode(*encoded(word)) for word in ("a", "twice"))
    assert_close(one.syntax, other.syntax)
    assert not torch.equal(one.meanings, other.meanings)


@pytest.mark.parametrize("name", ["addprim_jump", "template_around_right", "length"])
def test_the_simple_rule_finds_scan_s_six_entries(name):
    assert Counter(lexicon.simple_rule(load_split(name).train)) == Counter(
        (VERBS | DIRECTIONS).items()
    )


def test_the_simple_rule_on_paper():
    # Two words suffice for A, and neither is necessary. Four suffice for B, which is too many.
    lines = [Pair("a", "A"), Pair("b", "A"), Pair("c d e f", "B")]
    assert lexicon.simple_rule(lines) == [("a", "A"), ("b", "A")]


def test_the_lexicon_s_mixture_on_paper():
    model = model_of("lexicon")
    for weights in *model.query.parameters(), *model.output.parameters():
        nn.init.zeros_(weights)
    # Each of 5 tokens, and COPY, has 1/6. Attention is 1/4 on each of: start, "a", "twice", end.
    logits, _ = model.decode(PREVIOUS[:, :1], model.encode(*encoded("a twice")))
    assert ACTIONS.words == ("<eos>", "<sos>", "<unk>", "A", "B")
    assert_close(logits.softmax(-1)[0, 0], torch.tensor([5, 4, 4, 5, 4]) / 22)


@pytest.mark.parametrize(
    ("name", "change"),
    [("cnn", {"kernel": 0}), ("transformer", {"width": 20}), ("lexicon", {"dropout": 1})],
)
def test_a_bad_setting_is_named(name, change):
    with pytest.raises(ScanlibError, match=f"{next(iter(change))} must be"):
        replace(METHODS[name], **change)
