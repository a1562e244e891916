import numpy as np
import pytest

import paddle
from paddle import nn
from paddle.compat.nn import MultiheadAttention, functional


@pytest.mark.parametrize("need_weights", [True, False])
@pytest.mark.parametrize("kdim", [8, 6])
def test_attention_equals_paddles_own(need_weights, kdim):
    ours, own = MultiheadAttention(8, 2, kdim=kdim), nn.MultiHeadAttention(8, 2, kdim=kdim)
    weights = [ours.q_proj_weight, ours.k_proj_weight, ours.v_proj_weight]
    weights = [*(ours.in_proj_weight.chunk(3) if kdim == 8 else weights), ours.out_proj.weight]
    for layer, weight in zip(own.children(), weights, strict=True):
        layer.weight.set_value(weight.T)
    inputs = paddle.randn([3, 2, 8]), paddle.randn([4, 2, kdim]), paddle.randn([4, 2, 8])
    padding = paddle.to_tensor([[0, 0, 0, 1], [0, 1, 0, 0]], "bool")
    allowed = ~padding[:, None, None] & paddle.ones([3, 4], "bool").tril()
    expected = own(*(x.swapaxes(0, 1) for x in inputs), allowed).swapaxes(0, 1)
    found, _ = ours(*inputs, padding, need_weights, is_causal=True)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_appended_keys_take_a_share_of_the_attention():
    x = paddle.randn([3, 8])
    result, weights = MultiheadAttention(8, 2, add_bias_kv=True, add_zero_attn=True)(x, x, x)
    assert result.shape == [3, 8] and weights.shape == [3, 5] and weights.min() > 0


@pytest.mark.parametrize(
    ("mode", "numpys"), [("constant",) * 2, ("reflect",) * 2, ("circular", "wrap")]
)
def test_padding_starts_from_the_last_axis(mode, numpys):
    x = paddle.randn([2, 3, 4])
    expected = np.pad(x.numpy(), [(0, 0), (0, 2), (1, 3)], numpys)
    np.testing.assert_array_equal(functional.pad(x, [1, 3, 0, 2], mode), expected)
