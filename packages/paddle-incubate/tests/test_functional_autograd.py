"""Products with Jacobians, and the matrices themselves, against derivatives worked by hand."""

import pytest

import paddle
from paddle.incubate.autograd import Hessian, Jacobian, forward_grad, jvp, vjp

X, Y = paddle.to_tensor([1.0, 2.0]), paddle.to_tensor([3.0, 5.0])


def cubic(a, b):
    return a * a * b


def lists(tensors):
    return [each.tolist() for each in tensors]


def test_reverse_mode():
    value, slopes = vjp(cubic, [X, Y], Y)
    assert value.tolist() == [3, 20] and lists(slopes) == [[18, 100], [3, 20]]
    assert lists(vjp(cubic, [X, X])[1]) == [[2, 8], [1, 4]]
    assert lists(vjp(lambda a, b: a * a, [X, Y])[1]) == [[2, 4], [0, 0]]
    assert X.stop_gradient


def test_forward_mode():
    with paddle.no_grad():
        assert jvp(cubic, [X, Y], [Y, X])[1].tolist() == [19, 108]
    assert lists(jvp(lambda a: (a * a, a, Y), X)[1]) == [[2, 4], [1, 1], [0, 0]]
    assert jvp(paddle.add, [X, Y], [X, Y])[1].tolist() == [4, 7]
    assert lists(jvp(lambda a: (a, a), X, Y)[1]) == [[3, 5], [3, 5]]
    assert jvp(lambda a: paddle.ones([2]), X)[1].tolist() == [0, 0]


def test_forward_mode_nests_and_trains():
    x = paddle.to_tensor([2.0], stop_gradient=False)
    curvature = forward_grad(jvp(lambda a: a**4, x)[1], x)
    curvature.backward()
    assert (curvature.item(), x.grad.item()) == (48, 48)


def test_the_two_modes_are_adjoint_through_a_network():
    paddle.seed(0)
    network = paddle.nn.TransformerEncoderLayer(4, 2, 8, 0.0, "gelu")
    x, u, v = paddle.randn([3, 2, 3, 4])
    forward, backward = (jvp(network, x, u)[1] * v).sum(), (vjp(network, x, v)[1] * u).sum()
    assert forward.item() == pytest.approx(backward.item(), rel=1e-4)


def test_jacobians():
    matrix = Jacobian(cubic, [X, Y])
    assert matrix.shape == (2, 4) and matrix[:].tolist() == [[6, 0, 1, 0], [0, 20, 0, 4]]
    assert matrix[:, 1].tolist() == [0, 20] and matrix[-1, -1].item() == 4
    batched = Jacobian(cubic, [X[:, None], Y[:, None]], is_batched=True)
    assert batched[:].tolist() == [[[6, 1]], [[20, 4]]]


def test_hessians():
    assert Hessian(cubic, [X[1], Y[1]])[:].tolist() == [[10, 4], [4, 0]]
    assert Hessian(cubic, [X, Y], is_batched=True)[:, 0].tolist() == [[6, 2], [10, 4]]
    assert Hessian(paddle.sum, X)[:].tolist() == [[0, 0], [0, 0]]


def test_bad_arguments():
    with pytest.raises(RuntimeError, match=r"\[\[2\]\], but has \[\[3\]\]"):
        vjp(paddle.exp, X, paddle.ones([3]))
    with pytest.raises(RuntimeError, match="gives 2"):
        Hessian(paddle.exp, X)
    with pytest.raises(TypeError, match="xs"):
        jvp(paddle.exp, [1.0])
