"""Generating token by token, through each kind of cache, equals causal attention over the whole."""

import numpy as np
import pytest

import paddle
from paddle.incubate.nn import FusedMultiTransformer
from paddle.incubate.nn import functional as fused
from paddle.nn import functional as F

HEADS, KEY_HEADS, WIDTH, TOKENS = 4, 2, 4, 6
ANGLES = paddle.outer(paddle.arange(float(TOKENS)), paddle.to_tensor([1.0, 0.01]))
CAUSAL = paddle.full([TOKENS, TOKENS], -1e9).triu(1)


def close(found, expected):
    np.testing.assert_allclose(found.numpy(), expected.numpy(), atol=2e-5)


@pytest.fixture
def qkv():
    paddle.seed(0)
    return paddle.randn([2, TOKENS, (HEADS + 2 * KEY_HEADS) * WIDTH])


def causal_attention(qkv, halves=None):
    q, k, v = qkv.unflatten(-1, [-1, WIDTH]).split([HEADS, KEY_HEADS, KEY_HEADS], 2)
    if halves is not None:
        q, k, _ = fused.fused_rotary_position_embedding(q, k, use_neox_rotary_style=not halves)
    return F.scaled_dot_product_attention(q, k, v, is_causal=True).flatten(2)


def rotary_table(halves):
    angles = ANGLES.tile([2]) if halves else ANGLES.repeat_interleave(2, 1)
    return paddle.stack([angles.cos(), angles.sin()])[:, None, None].tile([1, 2, 1, 1, 1])


def empty_cache(heads=KEY_HEADS):
    return paddle.full([2, 2, heads, TOKENS, WIDTH], paddle.nan)


@pytest.mark.parametrize("halves", [None, False, True])
def test_masked_attention_counts_by_its_mask(qkv, halves):
    cache, bias = empty_cache(), paddle.randn([8, WIDTH])
    expected = causal_attention(qkv + bias.flatten(), halves)
    for t in range(TOKENS):
        found, same = fused.masked_multihead_attention(
            qkv[:, t],
            cache,
            bias,
            paddle.zeros([2, 1, 1, t + 1]),
            rotary_tensor=rotary_table(halves)[:, :, :, t : t + 1],
            rotary_emb_dims=int(halves is not None),
            use_neox_rotary_style=bool(halves),
        )
        close(found, expected[:, t])
        assert same is cache


def test_masked_attention_with_sequences_at_different_steps(qkv):
    cache, expected = empty_cache(), causal_attention(qkv, halves=False)
    for t in range(TOKENS):
        found, _ = fused.masked_multihead_attention(
            qkv[[0, 1], [t, t - 2]],
            cache,
            sequence_lengths=paddle.to_tensor([[t], [t - 2]]),
            rotary_tensor=rotary_table(False),
            rotary_emb_dims=1,
        )
        close(found[0], expected[0, t])
        close(found[1], expected[1, t - 2] * (t >= 2))


def test_masked_attention_refuses_a_full_cache(qkv):
    cache = empty_cache()
    with pytest.raises(ValueError, match="room for 6 tokens, not 7"):
        fused.masked_multihead_attention(
            qkv[:, 0], cache, sequence_lengths=paddle.to_tensor([0, 6])
        )
    with pytest.raises(ValueError, match="how full"):
        fused.masked_multihead_attention(qkv[:, 0], cache)
    assert cache.isnan().all()


class Pages:
    def __init__(self, table=((5, 0, 3), (1, 4, 2))):
        self.caches = [paddle.full([6, KEY_HEADS, 2, WIDTH], paddle.nan) for _ in "kv"]
        self.table = paddle.to_tensor(table, "int32")

    def feed(self, qkv, *spans, **options):
        lengths = [(0 if a else b, a, b - a) for a, b in spans]
        tokens = paddle.concat([qkv[i, a:b] for i, (a, b) in enumerate(spans)])
        return fused.block_multihead_attention(
            tokens,
            *self.caches,
            *paddle.to_tensor(lengths, "int32").t()[..., None],
            *[None] * 4,
            self.table,
            block_size=2,
            **options,
        )[0]


@pytest.mark.parametrize("halves", [None, False, True])
def test_block_attention_mixes_prompts_and_continuations(qkv, halves):
    pages, expected = Pages(), causal_attention(qkv, halves)
    table = paddle.stack([ANGLES.cos(), ANGLES.sin()])[:, None, :, None]
    options = {} if halves is None else {"rope_emb": table, "use_neox_style": halves}
    for spans in [((0, 3), (0, 0)), ((3, 4), (0, 5)), ((4, 6), (5, 6))]:
        wanted = paddle.concat([expected[i, a:b] for i, (a, b) in enumerate(spans)])
        close(pages.feed(qkv, *spans, **options), wanted)
    close(pages.caches[1][3, :, 1].flatten(), qkv[0, 5, -KEY_HEADS * WIDTH :])


def test_block_attention_with_a_prefix_and_masks(qkv):
    pages, expected = Pages(), causal_attention(qkv)
    keys, values = qkv[:, :1, HEADS * WIDTH :].reshape([2, 2, KEY_HEADS, 1, WIDTH]).unbind(1)
    prefix = {"pre_key_cache": keys, "pre_value_cache": values}
    found = pages.feed(qkv[:, 1:], (0, 2), (0, 2), mask=CAUSAL[None, None, 1:], **prefix)
    close(found, expected[:, 1:3].flatten(0, 1))
    close(pages.feed(qkv[:, 1:], (2, 3), (2, 3), **prefix), expected[:, 3])
    only_first = CAUSAL[None, None, :1]
    close(pages.feed(qkv[:, 1:], (3, 4), (3, 4), tgt_mask=only_first, **prefix), expected[:, 0])


@pytest.mark.parametrize("table", [[[0, 1], [2, -1]], [[0, 1], [2, 6]], [[0], [1]]])
def test_block_attention_checks_every_table_before_it_writes(qkv, table):
    pages = Pages(table)
    with pytest.raises(ValueError, match="sequence 1 needs blocks"):
        pages.feed(qkv, (0, 2), (0, 3))
    assert pages.caches[0].isnan().all()


LLAMA = {"activation": "swiglu", "norm_type": "rmsnorm", "gqa_group_size": KEY_HEADS}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"normalize_before": False, "residual_alpha": 1.5, "trans_qkvw": False},
        LLAMA,
        {**LLAMA, "use_neox_rotary_style": True},
    ],
)
def test_a_stack_generates_what_it_computes_at_once(qkv, options):
    stack, x = FusedMultiTransformer(16, HEADS, 8, num_layers=2, **options), qkv[..., :16]
    table = rotary_table(options.get("use_neox_rotary_style"))
    caches = [empty_cache(options.get("gqa_group_size", HEADS)) for _ in range(2)]
    expected = stack(x, CAUSAL, rotary_embs=table, rotary_emb_dims=1)
    close(stack(x[:, :3], CAUSAL, caches, None, table, 1)[0], expected[:, :3])
    prefixes = [cache[:, :, :, :3] for cache in caches]
    close(stack(x[:, 3:], CAUSAL[3:], None, prefixes, table[:, :, :, 3:], 1), expected[:, 3:])
    for t in range(3, TOKENS):
        found, _ = stack(
            x[:, t : t + 1],
            None,
            caches,
            None,
            table[:, :, :, t:],
            1,
            time_step=paddle.to_tensor([t]),
        )
        close(found, expected[:, t : t + 1])


def test_a_stack_ignores_padding(qkv):
    stack, x = FusedMultiTransformer(16, HEADS, 8, num_layers=1), qkv[..., :16]
    found = stack(x, seq_lens=paddle.to_tensor([TOKENS, 2]))
    close(found[:1], stack(x[:1]))
    close(found[1:, :2], stack(x[1:, :2]))
    assert not found[1, 2:].any()
