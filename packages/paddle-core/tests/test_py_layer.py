"""Operators with a gradient that the user writes."""

import gc
import weakref

import pytest

import paddle
from paddle.autograd import PyLayer


def leaf(values=(1.0, 2.0)):
    return paddle.to_tensor(values, stop_gradient=False)


def layer(forward, backward):
    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type("Custom", (PyLayer,), methods).apply


class Exp(PyLayer):
    @staticmethod
    def forward(ctx, x):
        y = x.exp()
        ctx.save_for_backward(y)
        return y

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.saved_tensor()[0]


def test_higher_orders_flow_through_a_saved_output():
    x = leaf()
    y = Exp.apply(x)
    for _ in range(3):
        (y,) = paddle.grad(y, x, create_graph=True)
    assert y.tolist() == x.exp().tolist()


def test_only_tensors_count_as_inputs_and_outputs():
    def forward(ctx, pair, factor, *, last):
        assert ctx.needs_input_grad == (True, False) and not paddle.is_grad_enabled()
        ctx.save_for_backward(pair, None, factor)
        return pair[0] * factor, "note", [last * 1, last * 2]

    def backward(ctx, grad, grads):
        pair, nothing, factor = ctx.saved_tensor()
        assert [x.stop_gradient for x in pair] == [False, True] and nothing is None
        return [grad * factor, None], grads[0] + 2 * grads[1]

    x, z = leaf(), leaf()
    y, note, (_, double) = layer(forward, backward)([x, paddle.ones([2])], 3, last=z)
    (y + double).backward()
    assert (note, x.grad.tolist(), z.grad.tolist()) == ("note", [3, 3], [2, 2])


@pytest.mark.parametrize("materialize", [True, False])
def test_unused_and_non_differentiable_outputs(materialize):
    def forward(ctx, x):
        constant = x * 2
        ctx.mark_non_differentiable(constant)
        ctx.set_materialize_grads(materialize)
        return x * 1, constant

    seen = []
    y, constant = layer(forward, lambda ctx, grad, other: seen.append(other) or grad)(leaf())
    y.backward()
    assert constant.stop_gradient
    assert seen[0].tolist() == [0, 0] if materialize else seen == [None]


def test_a_saved_parameter_keeps_its_identity():
    weight, seen = paddle.framework.Parameter(paddle.ones([1])), []
    apply = layer(
        lambda ctx, x: ctx.save_for_backward(x) or x * 2,
        lambda ctx, grad: seen.extend(ctx.saved_tensor()),
    )
    apply(weight).backward()
    assert seen[0] is weight and weight.grad is None


def test_an_input_may_be_returned():
    x = leaf()
    layer(lambda ctx, x: x, lambda ctx, grad: -grad)(x).backward()
    assert x.is_leaf and x.grad.tolist() == [-1, -1]


def test_backward_may_write_to_its_gradient():
    x, y = leaf(), leaf()
    tripled = layer(lambda ctx, x: x * 3, lambda ctx, grad: grad.scale_(3))(x)
    (y * 1 + tripled).sum().backward()
    assert (x.grad.tolist(), y.grad.tolist()) == ([3, 3], [1, 1])


def test_recomputation_runs_a_pass_inside_a_pass():
    weight = leaf([3.0, 4.0])

    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * x * weight

    def backward(ctx, grad):
        x = ctx.saved_tensor()[0].detach().requires_grad_()
        with paddle.enable_grad():
            paddle.autograd.backward([x * x * weight], [grad])
        return x.grad

    x = leaf()
    (layer(forward, backward)(x) + weight).backward()
    assert (x.grad.tolist(), weight.grad.tolist()) == ([6, 16], [2, 5])


def test_nothing_is_recorded_without_need():
    assert Exp.apply(paddle.ones([1])).stop_gradient
    with paddle.no_grad():
        assert Exp.apply(leaf()).stop_gradient


def test_a_saved_tensor_is_checked_for_writes():
    y = Exp.apply(leaf())
    y.scale_(2)
    with pytest.raises(RuntimeError, match="inplace"):
        y.backward()


@pytest.mark.parametrize(
    ("backward", "kind", "message"),
    [
        (lambda ctx, grad: (grad, None, None), ValueError, "returned 3"),
        (lambda ctx, grad: (), ValueError, "returned 0"),
        (lambda ctx, grad: (grad, grad), ValueError, "None at position 1"),
        (lambda ctx, grad: (1.0, None), ValueError, "tensors or None"),
        (lambda ctx, grad: (paddle.ones([5]), None), ValueError, r"\[5\]"),
        (lambda ctx, grad: (grad.sum(), None), ValueError, r"\[\]"),
        (lambda ctx, grad: {}["key"], KeyError, "key"),
    ],
)
def test_a_wrong_backward_is_reported(backward, kind, message):
    y = layer(lambda ctx, x, y: x * y, backward)(leaf(), paddle.ones([2]))
    with pytest.raises(kind, match=message):
        y.backward()


def test_a_wrong_forward_is_reported():
    with pytest.raises(ValueError, match=r"Custom\.forward must return a Tensor"):
        layer(lambda ctx, x: 3, None)(leaf())
    with pytest.raises(NotImplementedError, match="forward"):
        PyLayer.apply(leaf())


def test_the_context_is_freed_without_the_collector():
    contexts = []

    def forward(ctx, x):
        contexts.append(weakref.ref(ctx))
        ctx.output = x * 2
        ctx.save_for_backward(x, ctx.output)
        return ctx.output

    gc.disable()
    try:
        layer(forward, lambda ctx, grad: grad)(leaf()).backward(retain_graph=True)
        assert contexts[0]() is None
    finally:
        gc.enable()


def test_a_long_chain_is_freed():
    def forward(ctx, x):
        ctx.input = x
        return x + 1

    y, step = leaf([0.0]), layer(forward, None)
    for _ in range(20_000):
        y = step(y)
    assert y.item() == 20_000
    del y
