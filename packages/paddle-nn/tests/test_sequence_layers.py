import copy
import itertools

import numpy as np
import pytest

import paddle
import paddle.nn.functional as F
from paddle import nn
from paddle.nn.functional._attention import attend, attend_with_weights
from paddle.utils import flatten


def noise(*shape, seed=0, dtype="float32"):
    values = np.random.default_rng(seed).standard_normal(shape)
    return paddle.to_tensor(values.astype(dtype), stop_gradient=False)


def with_gradients(outputs, variables):
    outputs = flatten(outputs)
    seeds = [noise(*y.shape, seed=9).astype(y.dtype).detach() for y in outputs]
    return [*outputs, *paddle.grad(outputs, variables, seeds)]


def assert_all_close(actual, expected, tolerance=1e-4):
    for a, b in zip(flatten(actual), flatten(expected), strict=True):
        np.testing.assert_allclose(a.numpy(), b.numpy(), rtol=tolerance, atol=tolerance)


@pytest.fixture(params=[1, 3])
def threads(request):
    previous = paddle._C.get_num_threads()
    paddle._C.set_num_threads(request.param)
    yield
    paddle._C.set_num_threads(previous)


@pytest.mark.usefixtures("threads")
@pytest.mark.parametrize("kind", [nn.SimpleRNN, nn.GRU, nn.LSTM])
@pytest.mark.parametrize(("batch", "hidden"), [(1, 5), (29, 83)])
def test_fused_networks_agree_with_their_cells(kind, batch, hidden):
    network, x = kind(6, hidden, 2, "bidirect"), noise(batch, 4, 6)
    lengths = paddle.arange(3, batch + 3) % 5
    y, states = x, []
    for layer in network:
        y, pair = layer(y, None, lengths)
        y = y * F.sequence_mask(lengths, 4, "float32").unsqueeze(-1)
        states += map(flatten, pair)
    stepped = [y, *map(paddle.stack, zip(*states, strict=True))]
    variables = [x, *network.parameters()]
    fused = network(x, None, lengths)
    assert_all_close(with_gradients(fused, variables), with_gradients(stepped, variables))
    with paddle.no_grad():
        assert_all_close(network(x, None, lengths), stepped)


@pytest.mark.parametrize("options", [{}, {"proj_size": 2}])
def test_a_sequence_can_be_fed_in_parts(options):
    lstm, x = nn.LSTM(3, 4, 2, time_major=True, **options), noise(5, 2, 3)
    head, states = lstm(x[:2])
    tail, states = lstm(x[2:], states)
    assert_all_close([paddle.concat([head, tail]), states], lstm(x))


def test_weights_have_both_of_paddles_names_even_in_a_copy():
    gru = copy.deepcopy(nn.GRU(2, 3, direction="bidirect", bias_ih_attr=False))
    state = gru.state_dict()
    assert (len(state), len(gru.parameters())) == (16, 8)
    assert state["weight_hh_l0_reverse"] is state["0.cell_bw.weight_hh"]
    assert gru.bias_ih_l0.stop_gradient and not gru.bias_ih_l0.numpy().any()


def test_dropout_acts_between_layers_and_only_in_training():
    gru, x = nn.GRU(2, 3, 2, dropout=1.0), noise(2, 4, 2)
    assert_all_close(gru(x)[0], gru[1](paddle.zeros([2, 4, 3]))[0])
    assert_all_close(gru.eval()(x)[0], gru[1](gru[0](x)[0])[0])


@pytest.mark.usefixtures("threads")
@pytest.mark.parametrize(
    ("queries", "keys", "mask_shape", "diagonal", "dropout"),
    [
        (1, 300, None, None, 0),
        (131, 277, (2, 1, 1, 277), None, 0),
        (150, 150, None, 0, 0.3),
        (277, 131, (4, 277, 131), -140, 0.3),
        (70, 530, (70, 1), 400, 0),
    ],
)
def test_blocked_attention_agrees_with_the_formula(queries, keys, mask_shape, diagonal, dropout):
    qkv = [noise(2, 4, queries, 9), noise(2, 2, keys, 9, seed=1), noise(2, 2, keys, 70, seed=2)]
    options = mask_shape and noise(*mask_shape) > -1, None, diagonal, dropout
    paddle.seed(0)
    blocked = with_gradients(attend(*qkv, *options), qkv)
    paddle.seed(0)
    assert_all_close(blocked, with_gradients(attend_with_weights(*qkv, *options)[0], qkv))


def test_attention_dropout_is_unbiased_and_independent():
    zeros = paddle.zeros([2, 2, 100, 1])
    weights = attend_with_weights(zeros, zeros, zeros, dropout=0.25)[1].numpy().reshape(400, 100)
    assert np.mean(weights == 0) == pytest.approx(0.25, abs=0.015)
    assert weights.max() == pytest.approx(0.01 / 0.75)
    assert len(np.unique(weights, axis=0)) == 400
    assert not attend(zeros, zeros, zeros + 1, dropout=1.0).numpy().any()


def test_second_derivatives_of_attention_see_the_same_dropout():
    def second(function):
        paddle.seed(0)
        x = noise(1, 2, 5, 3)
        (first,) = paddle.grad(flatten(function(x, x * 2, x, dropout=0.4))[0], x, create_graph=True)
        return first, paddle.grad(first.square(), x)

    assert_all_close(second(attend), second(attend_with_weights))


def test_attention_survives_huge_scores_and_passes_nan_on():
    x = 1e3 * noise(1, 1, 3, 4)
    assert_all_close(attend(x, x, x), attend_with_weights(x, x, x)[0])
    assert attend(x * np.nan, x, x).isnan().all()


@pytest.mark.parametrize("normalize_before", [False, True])
def test_decoding_with_a_cache_equals_a_causal_mask(normalize_before):
    model = nn.Transformer(8, 2, 1, 2, 16, normalize_before=normalize_before).eval()
    source, target = noise(2, 5, 8), noise(2, 3, 8)
    memory = model.encoder(source)
    cache, steps = model.decoder.gen_cache(memory), []
    for step in range(3):
        output, cache = model.decoder(target[:, step : step + 1], memory, cache=cache)
        steps.append(output)
    whole = model(source, target, tgt_mask=model.generate_square_subsequent_mask(3))
    assert_all_close(paddle.concat(steps, 1), whole)


@pytest.mark.parametrize("dtype", ["bool", "int64"])
def test_masked_keys_count_for_nothing(dtype):
    attention, x = nn.MultiHeadAttention(4, 2, need_weights=True), noise(2, 3, 4)
    output, weights = attention(x, attn_mask=paddle.to_tensor([1, 1, 0], dtype))
    assert not weights[..., 2].numpy().any()
    assert_all_close(output, attention(x, x[:, :2], x[:, :2])[0])


def test_attribute_lists_reach_the_right_parts():
    model = nn.Transformer(4, 2, 2, 1, 8, bias_attr=[None, False, False])
    encoder, decoder = model.encoder.layers[1], model.decoder.layers[0]
    parts = (
        encoder.self_attn.q_proj,
        encoder.linear1,
        decoder.self_attn.q_proj,
        decoder.cross_attn.q_proj,
    )
    assert [part.bias is not None for part in parts] == [True, False, True, False]


@pytest.mark.parametrize(
    "layer", [lambda: nn.TransformerEncoderLayer(4, 2, 8), lambda: nn.LSTM(4, 4)]
)
def test_an_empty_batch_gives_zero_gradients(layer):
    layer = layer()
    output = flatten(layer(paddle.zeros([0, 3, 4])))[0]
    assert output.shape == [0, 3, 4]
    output.sum().backward()
    assert not any(parameter.grad.numpy().any() for parameter in layer.parameters())


def test_a_wide_beam_finds_the_most_likely_sequences():
    table = F.log_softmax(noise(3, 3)).numpy()  # From each token to the next; 2 ends a sequence.
    decoder = nn.BeamSearchDecoder(lambda ids, s: (paddle.to_tensor(table)[ids], s), 0, 2, 9)
    tokens, states, lengths = nn.dynamic_decode(
        decoder, paddle.zeros([2, 1]), 2, return_length=True
    )
    scores = {
        path: sum(table[a, b] for a, b in itertools.pairwise((0, *path)) if a != 2)
        for path in itertools.product(range(3), repeat=3)
        if all(b == 2 for a, b in itertools.pairwise(path) if a == 2)
    }
    best = sorted(scores, key=scores.get, reverse=True)[:9]
    assert list(map(tuple, tokens[1].T.tolist())) == best
    assert lengths[1].tolist() == [(*path[:2], 2).index(2) + 1 for path in best]
    np.testing.assert_allclose(states.log_probs[1].numpy(), [scores[path] for path in best], 1e-5)


@pytest.mark.parametrize(("impute", "last"), [(False, [-2, 0]), (True, [0, 0])])
def test_dynamic_decode_tracks_a_plain_decoder(impute, last):
    class Countdown(nn.decode.Decoder):
        def initialize(self, inits):
            return None, inits, inits == 0

        def step(self, time, inputs, states, by):
            return states, states - by, None, states == by

    start = paddle.to_tensor([1, 3])
    results = nn.dynamic_decode(
        Countdown(), start, impute_finished=impute, return_length=True, by=1
    )
    assert [results[0][1].tolist(), results[1].tolist(), results[2].tolist()] == [
        [3, 2, 1],
        last,
        [1, 3],
    ]


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: nn.LSTM(2, 3, direction="back"), ValueError, "back"),
        (lambda: nn.LSTMCell(2, 3, proj_size=3), ValueError, "proj_size"),
        (lambda: nn.GRU(2, 3)(noise(1, 4, 7)), ValueError, r"2 wide.*7"),
        (lambda: nn.GRU(2, 3)(noise(1, 4, 2), noise(1, 3)), ValueError, r"\[1, 1, 3\]"),
        (lambda: nn.GRU(2, 3)(noise(1, 4, 2), None, paddle.to_tensor([9])), ValueError, "9"),
        (
            lambda: nn.RNN(nn.GRUCell(2, 3))(noise(1, 4, 2), None, paddle.to_tensor([9])),
            ValueError,
            "9",
        ),
        (lambda: nn.MultiHeadAttention(5, 2), AssertionError, "divisible"),
        (lambda: nn.TransformerEncoderLayer(4, 2, 4, bias_attr=[None]), AssertionError, "2"),
    ],
)
def test_misuse_is_named(call, kind, message):
    with pytest.raises(kind, match=message):
        call()
