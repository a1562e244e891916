"""The `Tensor` class: construction, metadata, casts, storage and printing."""

import textwrap

import numpy as np
import pytest

import paddle
from paddle import Tensor, to_tensor


class TestConstruction:
    @pytest.mark.parametrize(
        ("arguments", "shape", "dtype"),
        [
            ((), [0], "float32"),
            ((2, 3), [2, 3], "float32"),
            (([[1, 2]],), [1, 2], "float32"),
            ((np.ones(2, "int32"),), [2], "int32"),
            ((to_tensor([True]),), [1], "bool"),
        ],
    )
    def test_forms(self, arguments, shape, dtype):
        x = Tensor(*arguments)
        assert (x.shape, x.dtype.label, x.stop_gradient) == (shape, dtype, True)

    def test_a_tensor_is_shared_and_an_array_only_on_request(self):
        array, source = np.zeros(1), paddle.zeros([1])
        copied, shared = Tensor(array), Tensor(array, paddle.CPUPlace(), True, True, "a", False)
        array[0] = 1
        Tensor(source).fill_(2)
        assert (copied.item(), shared.item(), source.item()) == (0, 1, 2)
        assert (shared.name, shared.persistable, shared.stop_gradient) == ("a", True, False)

    def test_keywords(self):
        assert Tensor(data=[2**53 + 1], dtype="int64", device="cpu").item() == 2**53 + 1
        with pytest.raises(ValueError, match="to_tensor"):
            Tensor(1.5)

    def test_subclasses_and_attributes(self):
        class Tagged(Tensor):
            pass

        x = Tagged([1.0])
        x.tag = "mine"
        assert (x + 1).tolist() == [2] and x.tag == "mine"


def test_size_acts_as_list_and_tuple():
    shape = paddle.ones([2, 3]).shape
    assert shape == [2, 3] and shape == (2, 3) and shape != (3, 2) and shape[1:] == (3,)
    assert str(shape) == "paddle.Size([2, 3])" and shape[:1].numel() == 2
    for joined in (shape + (1,), [1] + shape, (1,) + shape, shape * 2):  # noqa: RUF005
        assert type(joined) is paddle.Size
    assert paddle.ones(shape[:1] + [to_tensor(4)]).shape == [2, 4]  # noqa: RUF005
    with pytest.raises(TypeError, match="integers"):
        paddle.Size([1.5])


def test_metadata():
    x = paddle.ones([2, 3], "int16")[1:]
    assert (x.size, x.size(), x.size(-1), x.dim(), x.itemsize) == (3, [1, 3], 3, 2, 2)
    assert (x.stride(), x.stride(0), x.offset) == ([3, 1], 3, 6)
    assert (x.place, x.device, x.device.index, x.get_device()) == (
        paddle.CPUPlace(),
        "cpu",
        None,
        -1,
    )
    assert x.name == x.name != paddle.ones([1]).name
    with pytest.raises(IndexError, match="axis 5"):
        x.size(5)
    with pytest.raises(ValueError, match="mT"):
        _ = x[0].mT


@pytest.mark.parametrize("kind", list(paddle.dtype))
def test_itemsize_matches_the_storage(kind):
    x = paddle.zeros([2], kind)
    assert x.element_size() == x[1:].data_ptr() - x.data_ptr()


def test_iteration():
    x = to_tensor([[1, 2], [3, 4]])
    assert [row.tolist() for row in reversed(x)] == [row.tolist() for row in x][::-1]
    assert 3 in x and 5 not in x and None not in x
    with pytest.raises(TypeError, match="0-d"):
        list(x[0, 0])


def test_python_numbers():
    assert (float(to_tensor([2.5])), int(to_tensor([[7]])), complex(to_tensor(1j))) == (2.5, 7, 1j)
    assert f"{to_tensor(1.5):.2f} {to_tensor(3)} {to_tensor([4]):03d}" == "1.50 3 004"
    assert to_tensor([1.5]).bfloat16().tolist() == [1.5]
    x = paddle.arange(6).reshape([2, 3]).T
    assert (x.item(1), x.item(-1), x.item(2, 0)) == (3, 5, 2)
    for position in [(), (6,), (0, 2), (0, 0, 0)]:
        with pytest.raises(ValueError, match=r"element"):
            x.item(*position)
    with pytest.raises(TypeError, match="one element"):
        format(x, ".2f")


class TestCasts:
    def test_nothing_to_do_gives_the_same_object(self):
        x = paddle.ones([2])
        for same in (x.astype("float32"), x.float(), x.cpu(), x.to("cpu"), x.contiguous()):
            assert same is x
        assert x.to("float32", copy=True).data_ptr() != x.data_ptr()

    @pytest.mark.parametrize(
        ("args", "kwargs"),
        [
            (("int32",), {}),
            ((np.int32, False), {}),
            (("cpu", paddle.int32, True), {}),
            ((paddle.CPUPlace(),), {"dtype": "int32", "non_blocking": True}),
            ((None, "int32"), {}),
            ((to_tensor(1, "int32"),), {}),
            ((), {"other": to_tensor(1, "int32")}),
        ],
    )
    def test_the_forms_of_to(self, args, kwargs):
        assert paddle.ones([1]).to(*args, **kwargs).dtype == paddle.int32

    def test_gradients_come_back_in_the_source_dtype(self):
        x = paddle.ones([1]).requires_grad_()
        x.double().to("float16").backward()
        assert x.grad.dtype == paddle.float32

    def test_refusals(self, monkeypatch):
        x = paddle.ones([1])
        monkeypatch.setattr("paddle._cuda._outcome", (0, "there is no driver"))
        for call, kind, message in [
            (x.to, TypeError, "none of them"),
            (lambda: x.to("banana"), ValueError, "banana"),
            (x.cuda, ValueError, "no driver"),
            (x.pin_memory, RuntimeError, "no driver"),
        ]:
            with pytest.raises(kind, match=message):
                call()


class TestStorage:
    def test_data_bypasses_the_history(self):
        x = paddle.ones([2]).requires_grad_()
        x.data.scale_(2)
        assert x.tolist() == [2, 2]
        x.data = to_tensor([1.0, 2.0, 3.0], "float64")
        assert (x.shape, x.dtype, x.stop_gradient) == ([3], paddle.float64, False)

    @pytest.mark.parametrize("value", [np.ones(2), np.ones(3, "float32"), [1.0, 1.0]])
    def test_set_value_refuses_what_does_not_fit(self, value):
        x = paddle.zeros([2])
        with pytest.raises(AssertionError, match="set_value"):
            x.set_value(value)
        assert x.tolist() == [0, 0]

    def test_copy_writes_through_views_or_takes_the_shape(self):
        x = paddle.zeros([2, 2]).requires_grad_()
        x[0].copy_(paddle.ones([2]))
        assert x.tolist() == [[1, 1], [0, 0]] and x.is_leaf
        assert x.copy_(paddle.ones([3]), False).shape == [3]
        assert Tensor().copy_(to_tensor([5])).tolist() == [5]
        with pytest.raises(RuntimeError, match="int64"):
            x.copy_(to_tensor([1, 2, 3]))

    def test_fill_cuts_the_gradient(self):
        x = paddle.ones([2]).requires_grad_()
        (x * 2).fill_(1).backward()
        assert x.grad.tolist() == [0, 0] and to_tensor(1).fill_(to_tensor(4)).item() == 4
        with pytest.raises(TypeError, match="number"):
            paddle.ones([1]).fill_("a")

    def test_set_shares_and_checks_its_bounds(self):
        source, x = paddle.arange(6.0), paddle.zeros([1])
        x.set_(source, [2, 2]).zero_()
        assert source.tolist() == [0, 0, 0, 0, 4, 5] and x.set_().shape == [0]
        for arguments in [(source, [7]), (source, [1], [1], 2), (source.long(),)]:
            with pytest.raises((ValueError, IndexError)):
                x.set_(*arguments)

    def test_resize(self):
        x = to_tensor([[1, 2], [3, 4]]).T
        assert x.resize_([3]).tolist() == [1, 3, 2] and x.resize_([0, 2]).shape == [0, 2]
        with pytest.raises(ValueError, match="stop_gradient"):
            paddle.ones([1]).requires_grad_().resize_([2])

    def test_new_tensors(self):
        x = to_tensor([1], "int16")
        assert x.new_zeros(1, 2).tolist() == [[0, 0]] and x.new_empty(size=[3]).dtype == x.dtype
        assert not x.new_ones([1], dtype="float32", requires_grad=True).stop_gradient

    def test_apply_refuses_a_recording_tensor(self):
        with pytest.raises(RuntimeError, match="detach"):
            paddle.ones([1]).requires_grad_().apply(abs)


class TestPrinting:
    """The expected texts are upstream's."""

    @pytest.fixture(autouse=True)
    def restore_options(self):
        yield
        paddle.set_printoptions(8, 1000, 3, False, 80)

    @staticmethod
    def body(x):
        return textwrap.dedent(str(x).partition("\n")[2])[:-1]

    @pytest.mark.parametrize(
        ("x", "text"),
        [
            (to_tensor([1, 2.5, -3]), "[ 1.       , 2.50000000, -3.       ]"),
            (to_tensor([1, np.nan, np.inf]), "[1.  , nan , inf.]"),
            (to_tensor([True, False]), "[True , False]"),
            (to_tensor([1, -200]), "[ 1  , -200]"),
            (to_tensor(1 - 2j), "(1.00000000-2.00000000j)"),
            (to_tensor([1.1, 2], "bfloat16"), "[1.10156250, 2.        ]"),
            (paddle.zeros([0, 3]), "[]"),
            (paddle.zeros([2, 0]), "[[],\n []]"),
            (paddle.arange(2000), "[0   , 1   , 2   , ..., 1997, 1998, 1999]"),
            (paddle.arange(4).reshape([2, 1, 2]), "[[[0, 1]],\n\n [[2, 3]]]"),
        ],
        ids=lambda value: "",
    )
    def test_elements(self, x, text):
        assert self.body(x) == text

    def test_lines_wrap(self):
        assert [line.count(",") for line in self.body(paddle.arange(50)).split("\n")] == [
            18,
            18,
            13,
        ]

    def test_options(self):
        paddle.set_printoptions(precision=3, sci_mode=True, threshold=4, edgeitems=1)
        assert self.body(to_tensor([1.25, 100])) == "[1.250e+00, 1.000e+02]"
        assert self.body(paddle.arange(9).reshape([3, 3])) == "[[0, ..., 2],\n ...,\n [6, ..., 8]]"
        with pytest.raises(TypeError, match="precision"):
            paddle.set_printoptions(precision=1.5)


def test_a_private_slice_shares_its_rows():
    x = paddle.zeros([3, 2])
    x._slice(1, 2).fill_(4)
    assert x.sum(1).tolist() == [0, 8, 0]
