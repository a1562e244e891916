"""Seeded random programs of views and writes, differentiated twice against finite differences."""

import numpy as np
import pytest

import paddle

VIEWS = [
    lambda t, pick: t.transpose(pick.permutation(t.ndim).tolist()),
    lambda t, pick: t.reshape([-1]),
    lambda t, pick: t[None],
    lambda t, pick: t[..., :: int(pick.choice([-2, -1, 2]))] if t.ndim else t,
    lambda t, pick: t[int(pick.integers(len(t)))] if t.ndim else t,
    lambda t, pick: t.unbind(-1)[0] if t.ndim else t,
    lambda t, pick: t.diagonal() if t.ndim > 1 else t,
]
WRITES = [
    lambda t, value: t.add_(value),
    lambda t, value: t.multiply_(value),
    lambda t, value: t.tanh_(),
    lambda t, value: t.__setitem__(..., value),
    lambda t, value: t.__setitem__(([0, -1], ...) if t.ndim else (), value),
    lambda t, value: t.__setitem__(..., t.flip(0) if t.ndim else 0.5),
]


def program(x, seed):
    pick = np.random.default_rng(seed)
    # A buffer that starts outside the tape, and a tensor that is channels-last.
    tensors = [x * 1, paddle.ones([3, 4], "float64"), (x * 1).transpose([0, 3, 1, 2]) * 1]
    for _ in range(14):
        target, source = (tensors[i] for i in pick.integers(len(tensors), size=2))
        if pick.random() < 0.55:
            tensors.append(VIEWS[pick.integers(len(VIEWS))](target, pick))
        else:
            WRITES[pick.integers(len(WRITES))](target, source.clone().sin().mean())
    return sum((t.sin() * (i + 1)).sum() for i, t in enumerate(tensors))


@pytest.mark.parametrize("seed", range(150))
def test_gradients_follow_writes_through_any_view(seed):
    start, direction = np.random.default_rng(seed).standard_normal((2, 2, 3, 2, 2))

    def derivatives(step):
        x = paddle.to_tensor(start + step * direction, stop_gradient=False)
        value = program(x, seed)
        slope = (paddle.grad(value, x, create_graph=True)[0] * direction).sum()
        return np.array([value.item(), slope.item(), (paddle.grad(slope, x)[0] * direction).sum()])

    differences = (derivatives(1e-5) - derivatives(-1e-5)) / 2e-5
    np.testing.assert_allclose(derivatives(0)[1:], differences[:2], rtol=1e-6, atol=1e-6)
