"""Tensors with NumPy, DLPack, pickle and copy."""

import copy
import gc
import operator
import pickle
import weakref

import numpy as np
import pytest

import paddle
from paddle.framework import Parameter


@pytest.mark.parametrize(
    "name", ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "lt", "eq"]
)
def test_an_array_on_either_side_gives_a_tensor(name):
    apply, left, right = getattr(operator, name), np.array([5.0, 2.0]), np.array([2.0, 2.0])
    for result in (apply(left, paddle.to_tensor(right)), apply(paddle.to_tensor(left), right)):
        assert isinstance(result, paddle.Tensor)
        assert result.tolist() == apply(left, right).tolist()


def test_a_numpy_scalar_on_the_left_keeps_the_history():
    x = paddle.ones([1]).requires_grad_()
    (np.float32(3) * x).backward()
    assert x.grad.tolist() == [3]


def test_asarray_copies_and_converts():
    x = paddle.to_tensor([1.5, 2.0], stop_gradient=False)
    np.asarray(x)[0] = x.numpy()[1] = 9
    assert x.tolist() == np.asarray(x.bfloat16(), "float64").tolist() == [1.5, 2]
    assert np.array([x, x]).shape == (2, 2)
    assert np.shares_memory(x.__array__(copy=False), x.__array__("float32", copy=False))
    with pytest.raises(ValueError, match="without a copy"):
        x.__array__("int64", copy=False)


class TestFromNumpy:
    def test_shares_strided_memory(self):
        array = np.zeros((2, 4))
        paddle.from_numpy(array[::-1, ::2])[0] = 1
        assert array.tolist() == [[0, 0, 0, 0], [1, 0, 1, 0]]

    @pytest.mark.parametrize(
        "array",
        [
            np.frombuffer(bytes(8), "int32"),
            np.zeros(2, ">i4"),
            np.zeros(9, "uint8")[1:].view("int32"),
            np.zeros(2, "i4,i1")["f0"],
        ],
    )
    def test_copies_what_it_cannot_share(self, array):
        assert paddle.from_numpy(array).fill_(1).tolist() == [1, 1] and not array.any()

    def test_refuses_other_types(self):
        with pytest.raises(TypeError, match="list"):
            paddle.from_numpy([1])


class TestDLPack:
    @pytest.mark.parametrize("kind", list(paddle.dtype))
    @pytest.mark.parametrize("export", [paddle.to_dlpack, lambda x: x])
    def test_round_trip_shares_every_dtype(self, kind, export):
        x = paddle.arange(6).astype(kind).reshape([2, 3]).T[::-1]
        y = paddle.from_dlpack(export(x))
        assert (y.dtype, y.data_ptr(), y.tolist()) == (kind, x.data_ptr(), x.tolist())

    @pytest.mark.parametrize("shape", [(), (0, 2), (2, 3)])
    def test_with_numpy(self, shape):
        array = np.zeros(shape, "int16").T
        x = paddle.from_dlpack(array).fill_(4)
        back = np.from_dlpack(x)
        assert back.shape == array.shape and (array == 4).all()
        assert np.shares_memory(back, array) or array.size == 0

    def test_memory_lives_exactly_as_long_as_its_users(self):
        array = np.ones(100)
        watch, x = weakref.ref(array), paddle.from_dlpack(array)
        unused_capsule, back = paddle.to_dlpack(x), np.from_dlpack(x)
        del array, x, unused_capsule
        assert watch() is not None and back.sum() == 100
        del back
        gc.collect()
        assert watch() is None

    def test_copies(self):
        array = np.zeros(2)
        paddle.from_dlpack(array, copy=True).fill_(1)
        array.flags.writeable = False
        paddle.from_dlpack(array).fill_(1)
        assert not array.any()
        with pytest.raises(BufferError, match="read-only"):
            paddle.from_dlpack(array, copy=False)

    def test_refusals(self):
        capsule = paddle.to_dlpack(paddle.ones([1]))
        paddle.from_dlpack(capsule)
        for source, kind, message in [
            (capsule, ValueError, "only once"),
            ([1], TypeError, "capsule"),
            (np.ones(1, "uint32"), TypeError, "32 bits"),
            (paddle.ones([1]).requires_grad_(), BufferError, "detach"),
        ]:
            with pytest.raises(kind, match=message):
                paddle.from_dlpack(source)


DUPLICATORS = [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]


@pytest.mark.parametrize("duplicate", DUPLICATORS)
class TestDuplicates:
    @pytest.mark.parametrize("kind", list(paddle.dtype))
    @pytest.mark.parametrize("index", [(0, 1), np.s_[:, ::2], np.s_[:0]])
    def test_keep_values_and_dtype(self, duplicate, kind, index):
        x = paddle.arange(6).astype(kind).reshape([2, 3])[index]
        twin = duplicate(x)
        assert (twin.dtype, twin.shape, twin.tolist()) == (kind, x.shape, x.tolist())

    def test_are_independent_leaves(self, duplicate):
        y = paddle.ones([2]).requires_grad_() * 2
        twin = duplicate(y)
        assert twin.is_leaf and not twin.stop_gradient and twin.data_ptr() != y.data_ptr()

    def test_keep_a_parameter_and_its_settings(self, duplicate):
        twin = duplicate(Parameter(paddle.ones([1]), need_clip=False, trainable=False))
        assert (type(twin), twin.need_clip, twin.trainable) == (Parameter, False, False)

    def test_shapes_sizes_and_devices(self, duplicate):
        x = paddle.ones([2, 3])
        for value in (x.shape, x.size, x.place, x.device, x.dtype):
            assert duplicate(value) == value


def test_deep_copies_are_renamed_and_stay_tied():
    weight = Parameter(paddle.ones([1]), name="w")
    with paddle.utils.unique_name.guard():
        first, second = copy.deepcopy([weight, weight])
        assert first is second and first.optimize_attr is not weight.optimize_attr
        assert (first.name, copy.deepcopy(first).name) == (
            "w_deepcopy_0",
            "w_deepcopy_0_deepcopy_1",
        )
