"""Ways of writing to tensors, and private names, that Paddle programs rely on."""

import pickle

import numpy as np
import pytest

import paddle
from paddle.amp.auto_cast import amp_state


@pytest.mark.parametrize(
    ("function", "slopes"),
    [
        (lambda v: v.clip(0, 3), [1, 0]),
        (lambda v: v**2, [4, 8]),
        (lambda v: v.pow(4), [32, 256]),
    ],
)
def test_a_column_can_be_replaced_by_a_function_of_itself(function, slopes):
    x = paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]], stop_gradient=False)
    boxes = x * 1
    boxes[:, 1] = function(boxes[:, 1])
    boxes.sum().backward()
    assert x.grad.T.tolist() == [[1, 1], slopes]


def test_a_pending_backward_pass_sees_what_copy_wrote():
    x, weight = paddle.to_tensor([1.0], stop_gradient=False), paddle.to_tensor([2.0])
    y = x * weight
    weight.copy_(paddle.to_tensor([5.0]), False)
    y.backward()
    assert x.grad.tolist() == [5]


def test_get_tensor_writes_in_place_when_the_array_fits():
    x = paddle.zeros([2])
    alias, array = x.detach(), np.array([1, 2], "float32")
    x.value().get_tensor().set(array, paddle.CPUPlace())
    array[0] = 9
    assert alias.tolist() == np.array(x.get_tensor()).tolist() == [1, 2]


def test_get_tensor_replaces_shares_and_frees_the_storage():
    x, other = paddle.to_tensor([0.0], stop_gradient=False), paddle.zeros([2, 2])
    handle = x.get_tensor()
    handle.set(np.ones(3), paddle.CPUPlace())
    assert (handle.shape(), x.dtype, x.stop_gradient) == ([3], paddle.float64, False)
    handle._share_data_with(other.get_tensor())
    other[0] = 3
    assert x.tolist() == [[3, 3], [0, 0]]
    handle._clear()
    assert not handle._is_initialized()
    assert other._is_initialized()


def test_set_grad_ivar_replaces_the_gradient():
    x = paddle.to_tensor([1.0], stop_gradient=False)
    x._set_grad_ivar(paddle.to_tensor([7.0]))
    assert x.grad.tolist() == [7]


def test_amp_state_restores_the_innermost_context():
    with paddle.amp.auto_cast(dtype="bfloat16"):
        with paddle.amp.auto_cast(False):
            assert amp_state()["enable"] is False
        state = amp_state()
    assert amp_state() is None
    with paddle.amp.auto_cast(**state):
        assert (paddle.eye(2) @ paddle.eye(2)).dtype == paddle.bfloat16


def test_the_tensor_class_goes_by_its_public_name():
    assert repr(paddle.Tensor) == "<class 'paddle.Tensor'>"
    assert pickle.loads(pickle.dumps(paddle.Tensor)) is paddle.Tensor


@pytest.mark.parametrize(("name", "arguments"), [("sort", ()), ("split", (2,))])
def test_a_keyword_that_expects_other_results_is_refused(name, arguments):
    with pytest.raises(TypeError, match=f"not `dim`.*paddle.compat.{name}"):
        getattr(paddle.ones([2]), name)(*arguments, dim=0)
