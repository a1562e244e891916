"""Kernels keep weights in a rearranged form between calls. Every kind of write must be seen."""

import numpy as np
import pytest

import paddle
from paddle import _C, nn

LAYERS = {
    "linear": lambda: nn.Linear(30, 40),
    "direct": lambda: nn.Conv2D(32, 8, 3, 2),
    "transposed": lambda: nn.Conv2DTranspose(32, 8, 3, 2),
    "winograd": lambda: nn.Conv2D(32, 32, 3),
    "depthwise": lambda: nn.Conv2D(32, 32, 3, groups=32),
}


def step(weight):
    paddle.optimizer.SGD(1.0, [weight]).apply_gradients([(weight, weight.clone())])


WRITES = {
    "in_place": lambda weight: weight.zero_(),
    "view": lambda weight: weight.reshape([-1]).zero_(),
    "set_value": lambda weight: weight.set_value(np.zeros(weight.shape, "float32")),
    "step": step,
    "array": lambda weight: _C.to_array(weight, copy=False).fill(0),
    "dlpack": lambda weight: paddle.from_dlpack(weight.detach()).zero_(),
}


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("kind", LAYERS)
@paddle.no_grad()
def test_a_write_is_seen(kind, write):
    layer, x = LAYERS[kind](), paddle.randn([2, 32, 30, 30])
    first, *later = (layer(x).numpy() for _ in range(3))
    np.testing.assert_array_equal(later, [first, first])
    WRITES[write](layer.weight)
    assert not layer(x).any()


@pytest.mark.parametrize("shape", [(5, 3000, 40), (49, 700, 520), (2, 300, 300), (900, 600, 24)])
def test_a_product_keeps_its_bits(shape):
    x, weight = paddle.randn(shape[:2]), paddle.randn(shape[1:])
    first, *later = ((x @ weight).numpy() for _ in range(3))
    np.testing.assert_array_equal(later, [first, first])


@paddle.no_grad()
def test_a_write_through_an_older_array_is_seen():
    layer, x = nn.Linear(30, 40), paddle.randn([8, 30])
    array = _C.to_array(layer.weight, copy=False)
    assert all(layer(x).any() for _ in range(3))
    array.fill(0)
    assert not layer(x).any()
