"""The fused layers against those of `paddle.nn`, in values and gradients."""

import numpy as np
import pytest

import paddle
from paddle import nn
from paddle.incubate import nn as fused
from paddle.incubate.xpu import ResNetBasicBlock
from paddle.nn import functional as F

BIASES = ["ln", "qkv", "linear", "ffn_ln", "ffn1", "ffn2"]


def assert_same(found, expected, inputs):
    np.testing.assert_allclose(found.numpy(), expected.numpy(), atol=1e-5)
    seed = paddle.randn(found.shape)
    slopes = (paddle.grad(y, inputs, seed, retain_graph=True) for y in (found, expected))
    for ours, theirs in zip(*slopes, strict=True):
        np.testing.assert_allclose(ours.numpy(), theirs.numpy(), atol=1e-4)


def plain_block(before):
    """An encoder layer, and its weights in the order and layout of a fused stack."""
    paddle.seed(0)
    block = nn.TransformerEncoderLayer(4, 2, 6, 0.0, "gelu", normalize_before=before)
    for parameter in block.parameters():
        parameter.set_value(paddle.randn(parameter.shape) / 2)
    parts = [getattr(block.self_attn, f"{name}_proj") for name in "qkv"]
    return block, [
        *block.norm1.parameters(),
        paddle.stack([part.weight.t() for part in parts]).reshape([3, 2, 2, 4]),
        paddle.stack([part.bias for part in parts]).reshape([3, 2, 2]),
        *(
            p
            for layer in (block.self_attn.out_proj, block.norm2, block.linear1, block.linear2)
            for p in layer.parameters()
        ),
    ]


@pytest.mark.parametrize("before", [False, True])
def test_fused_blocks_equal_the_plain_one(before):
    block, weights = plain_block(before)
    x, mask = paddle.randn([2, 3, 4], requires_grad=True), paddle.randn([2, 1, 3, 3])
    expected = block(x, mask)
    found = fused.functional.fused_multi_transformer(
        x, *([each] for each in weights), before, attn_mask=mask
    )
    assert_same(found, expected, [x, *block.parameters()])

    biases = {f"{role}_bias_attrs": paddle.ParamAttr() for role in BIASES}
    stack = fused.FusedMultiTransformer(4, 2, 6, normalize_before=before, num_layers=1, **biases)
    layer = fused.FusedTransformerEncoderLayer(4, 2, 6, 0.5, "gelu", normalize_before=before).eval()
    for model, order in [(stack, range(12)), (layer, [2, 3, 4, 5, 0, 1, 8, 9, 10, 11, 6, 7])]:
        model.set_state_dict(
            {key: weights[i] for key, i in zip(model.state_dict(), order, strict=True)}
        )
        assert_same(model(x, mask), expected, [x])


def test_state_dicts_have_upstreams_keys():
    assert list(fused.FusedFeedForward(4, 6).state_dict())[::2] == [
        "_linear1_weight",
        "_linear2_weight",
        "_ln2_scale",
    ]
    attention = fused.FusedMultiHeadAttention(4, 2, normalize_before=True, transpose_qkv_wb=True)
    assert [(key, value.shape) for key, value in attention.state_dict().items()][::2] == [
        ("qkv_weight", [4, 12]),
        ("linear_weight", [4, 4]),
        ("pre_ln_scale", [4]),
    ]
    with paddle.utils.unique_name.guard():
        stack = fused.FusedMultiTransformer(4, 2, 6, num_layers=1)
    assert list(stack.state_dict()) == [f"fused_multi_transformer_0.w_{i}" for i in range(6)]


def test_an_encoder_stacks_fused_layers_and_they_extend_a_cache():
    encoder = nn.TransformerEncoder(fused.FusedTransformerEncoderLayer(4, 2, 6), 2).eval()
    x, layer = paddle.randn([1, 3, 4]), encoder.layers[1]
    assert encoder(x).equal_all(layer(encoder.layers[0](x)))
    _, cache = layer(x[:, :2], cache=paddle.zeros([2, 1, 2, 0, 2]))
    last, cache = layer(x[:, 2:], cache=cache)
    assert cache.shape == [2, 1, 2, 3, 2] and last.allclose(layer(x)[:, 2:], atol=1e-5)


@pytest.mark.parametrize(
    "layer",
    [
        fused.FusedFeedForward(4, 6, 0.5),
        fused.FusedMultiHeadAttention(4, 2, 0.0),
        fused.FusedMultiTransformer(4, 2, 6, 0.5, num_layers=1),
    ],
    ids=type,
)
def test_dropout_follows_the_mode(layer):
    x = paddle.randn([4, 8, 4])
    assert not layer.train()(x).equal_all(layer(x))
    assert layer.eval()(x).equal_all(layer(x))


@pytest.mark.parametrize(
    ("call", "kind", "pattern"),
    [
        (lambda: fused.FusedMultiHeadAttention(5, 2), AssertionError, "5 and 2"),
        (
            lambda: fused.FusedMultiHeadAttention(4, 2, need_weights=True),
            AssertionError,
            "need_weights",
        ),
        (
            lambda: fused.FusedMultiHeadAttention(4, 2)(*paddle.ones([2, 1, 1, 4])),
            NotImplementedError,
            "self-attention",
        ),
        (lambda: fused.FusedFeedForward(4, 2, nranks=2), NotImplementedError, "nranks 2"),
        (lambda: fused.FusedMultiTransformer(4, 2, 6), AssertionError, "num_layers"),
        (
            lambda: fused.FusedMultiTransformer(4, 2, 6, num_layers=1)(
                paddle.ones([1, 1, 4]), time_step=1
            ),
            ValueError,
            "needs cache_kvs",
        ),
    ],
)
def test_bad_arguments(call, kind, pattern):
    with pytest.raises(kind, match=pattern):
        call()


def test_the_resnet_block_equals_its_plain_layers():
    block = ResNetBasicBlock(
        2, 3, 3, 3, 3, 3, 2, 3, 1, 2, 1, 2, has_shortcut=True, padding1=1, padding2=1
    )
    norms, x = [nn.BatchNorm2D(3) for _ in range(3)], paddle.randn([2, 2, 6, 6], requires_grad=True)
    for _ in ("training", "evaluating"):
        y = F.relu(norms[0](F.conv2d(x, block.filter_1, None, 2, 1)))
        y = norms[1](F.conv2d(y, block.filter_2, None, 1, 1))
        expected = F.relu(y + norms[2](F.conv2d(x, block.filter_3, None, 2)))
        assert_same(block(x), expected, [x, block.filter_1])
        for layer in (block, *norms):
            layer.eval()
