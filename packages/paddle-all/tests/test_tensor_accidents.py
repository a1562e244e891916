"""Indexing, gradients and numerics, where frameworks tend to be silently wrong."""

import re
import warnings

import numpy as np

import paddle
import paddle.nn.functional as F
from accidents import ORDINARY, assert_names, isolated, leaf, noise, ramp, refuses, same
from paddle import nn


@isolated
def test_list_index_reads_from_a_stepped_view():
    a = ramp(300)
    same(paddle.to_tensor(a)[5::7][[-1, 0, 11]], a[5::7][[-1, 0, 11]])


@isolated
def test_list_index_writes_through_a_stepped_view():
    a = ramp(24)
    x = paddle.to_tensor(a.copy())
    x[::3][[1, 6]] = -1.0
    a[::3][[1, 6]] = -1.0
    same(x, a)


@isolated
def test_column_list_writes_through_a_stepped_view():
    a = np.zeros((4, 4), "float32")
    a[:, ::2][:, [1]] = 1.0
    for _ in range(20):
        x = paddle.zeros([4, 4])
        x[:, ::2][:, [1]] = 1.0
        same(x, a)


def test_basic_indices_apply_before_advanced_ones():
    """Paddle's indexing guide documents this order; NumPy would give the transpose."""
    a = ramp(3, 4, 5)
    same(paddle.to_tensor(a)[1, :, [0, 2]], a[1][:, [0, 2]])


@isolated
def test_shifting_a_tensor_onto_itself():
    x = paddle.to_tensor(ramp(50))
    x[1:] = x[:-1]
    same(x, np.concatenate([[0], ramp(49)]))


@isolated
def test_reading_past_the_end_with_a_list_is_an_error():
    with refuses(19, kinds=IndexError):
        paddle.to_tensor(ramp(3, 17))[:, [2, 19]].numpy()


@isolated
def test_writing_past_the_end_with_a_tensor_index_is_an_error():
    x = paddle.zeros([3, 17])
    with refuses(19, kinds=IndexError):
        x[paddle.to_tensor([0]), paddle.to_tensor([19])] = 1.0
    same(x, np.zeros((3, 17)))


@isolated
def test_raw_id_used_as_a_row_number_is_an_error():
    with refuses(81234567, kinds=IndexError):
        paddle.ones([100, 8])[paddle.to_tensor([3, 81234567])].numpy()


@isolated
def test_gradient_sees_a_write_made_through_a_view():
    x = leaf(ramp(2, 3))
    y = x * 2
    y[0][1:] = 0.0
    same(y, [[0, 0, 0], [6, 8, 10]])
    y.sum().backward()
    same(x.grad, [[2, 0, 0], [2, 2, 2]])


def test_editing_a_saved_tensor_never_gives_a_wrong_gradient():
    x = leaf(ramp(4))
    y = x + 1
    loss = (y * y).sum()
    try:
        y[1] = 50.0
        loss.backward()
    except ORDINARY as error:
        assert_names(error, ("inplace", "in-place", "in place"))
    else:
        same(x.grad, 2 * (ramp(4) + 1))


def test_optimizer_step_between_forward_and_backward_is_not_silently_wrong():
    """The right gradient, an error or a warning are all acceptable."""
    layer = nn.Linear(3, 2)
    opt = paddle.optimizer.SGD(1.0, parameters=layer.parameters())
    layer(paddle.ones([1, 3])).sum().backward()
    x = leaf(ramp(1, 3))
    want = layer.weight.numpy().sum(1)[None]
    loss = layer(x).sum()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            opt.step()
            loss.backward()
        except ORDINARY as error:
            assert_names(error, ("inplace", "in-place", "in place", "modified"))
            return
    if not any(re.search("in.?place|modified", str(w.message), re.I) for w in caught):
        same(x.grad, want)


@isolated
def test_dropping_a_100k_deep_graph():
    """What `total += loss` builds over a long run."""
    total = leaf(np.zeros(1, "float32"))
    for _ in range(100_000):
        total = total + 1
    same(total, [100_000])
    del total


def test_one_element_tensor_converts_to_python_numbers():
    assert float(paddle.to_tensor([2.5])) == 2.5
    assert int(paddle.to_tensor([[7]])) == 7


def test_integer_plus_float_tensor_is_right_or_clearly_refused():
    """Paddle documents this mix as unsupported; truncating to integers is never acceptable."""
    try:
        out = paddle.to_tensor([1, 2], "int64") + paddle.to_tensor([0.5, 0.25], "float32")
    except TypeError as error:
        assert_names(error, "int64", "float32")
    else:
        same(out, [1.5, 2.25])


def test_mean_of_twenty_million_floats():
    same(paddle.full([20_000_000], 0.1, "float32").mean(), 0.1, rtol=1e-3)


def test_cross_entropy_of_a_confidently_wrong_prediction():
    same(F.cross_entropy(paddle.to_tensor([[150.0, 0.0, -30.0]]), paddle.to_tensor([2])), 180.0)


def test_group_norm_of_data_far_from_zero():
    a = noise(1, 2, 8, 8) + np.float32(3000)
    exact = a.astype("float64")
    same(nn.GroupNorm(1, 2)(paddle.to_tensor(a)), (exact - exact.mean()) / exact.std(), atol=0.02)


@isolated
def test_empty_batch_through_linear_gives_zero_gradients():
    layer = nn.Linear(6, 4)
    out = layer(paddle.zeros([0, 6]))
    same(out, np.zeros((0, 4)))
    out.sum().backward()
    same(layer.weight.grad, np.zeros((6, 4)))
    same(layer.bias.grad, np.zeros(4))


@isolated
def test_image_without_boxes_flows_through_a_loss():
    boxes = leaf(ramp(3, 4))
    none = boxes[boxes[:, 0] > 100]
    same(none.mean(axis=-1), np.zeros(0))
    both = paddle.concat([none, boxes[:1]])
    same(both, ramp(1, 4))
    both.sum().backward()
    same(boxes.grad, [[1] * 4, [0] * 4, [0] * 4])


@isolated
def test_argmax_of_nothing_is_an_error():
    with refuses():
        paddle.zeros([0]).argmax().numpy()
