"""What the operator table cannot express: exact dtypes, spellings, kinks and extreme values."""

import numpy as np
import pytest
from scipy import special

import paddle

T = paddle.to_tensor


def gradient(function, values):
    x = T(values, stop_gradient=False)
    function(x).sum().backward()
    return x.grad.tolist()


@pytest.mark.parametrize(
    ("data", "dtype"),
    [
        (1, "int64"),
        (1.0, "float32"),
        (1j, "complex64"),
        ([1, 2.0], "float32"),
        ([], "float32"),
        (np.float64(1), "float64"),
        (np.int32(1), "int32"),
        (np.ones(2), "float64"),
        (np.ones(2, "uint16"), "bfloat16"),
        ([np.float64(1)], "float32"),
        ([np.ones(2)], "float32"),
        ([np.int32(1)], "int64"),
        (np.ones(2, ">f4"), "float32"),
    ],
)
def test_to_tensor_infers_the_dtype(data, dtype):
    assert T(data).dtype is getattr(paddle, dtype)


def test_to_tensor_stacks_tensors_without_their_history():
    x = T([1.0, 2.0], "float64", stop_gradient=False)
    stacked = T([x, x * 2])
    assert (stacked.tolist(), stacked.dtype) == ([[1, 2], [2, 4]], paddle.float64)
    assert stacked.stop_gradient
    assert T([[x[0], 5.0], [x[1], 6.0]]).tolist() == [[1, 5], [2, 6]]


def test_to_tensor_copies_and_asarray_can_share():
    array = np.zeros(4, "float32")
    copied, shared = T(array[::-2]), paddle.asarray(array, copy=False)
    array += 1
    assert (copied.tolist(), shared.tolist()) == ([0, 0], [1, 1, 1, 1])


@pytest.mark.parametrize("value", [2**63, 2**70])
def test_to_tensor_refuses_integers_that_do_not_fit(value):
    with pytest.raises(ValueError, match="to_tensor"):
        T([value])


def test_assign_writes_through_views_and_keeps_parameters_trainable():
    matrix = paddle.zeros([2, 2])
    paddle.assign(paddle.ones([2]), matrix[0])
    assert matrix.tolist() == [[1, 1], [0, 0]]
    weight = T([1.0, 2.0], stop_gradient=False)
    assert paddle.assign(weight * 2, weight) is weight
    assert weight.tolist() == [2, 4] and weight.is_leaf and not weight.stop_gradient


@pytest.mark.parametrize(
    ("compute", "dtype"),
    [
        (lambda: paddle.full([1], 1), "float32"),
        (lambda: paddle.arange(T(3, "int32")), "int64"),
        (lambda: paddle.arange(3.0), "float32"),
        (lambda: paddle.rank(T([1])), "int32"),
        (lambda: T([1], "int32").sum(), "int64"),
        (lambda: T([1], "int32").sum(dtype="int32"), "int32"),
        (lambda: T([1], "int32").prod(), "int32"),
        (lambda: T([1], "int32").clip(0, 5), "int32"),
        (lambda: T([1], "uint8").clip(max=5), "uint8"),
        (lambda: T([1]).clip(0.5), "float32"),
        (lambda: T([1.0]).clip(T([0.0], "float64")), "float32"),
        (lambda: paddle.atan2(T([1]), T([1])), "float64"),
        (lambda: paddle.copysign(T([1], "int32"), -1.0), "int32"),
        (lambda: paddle.tril(T([[True]])), "bool"),
    ],
)
def test_result_dtypes(compute, dtype):
    assert compute().dtype is getattr(paddle, dtype)


def test_pytorch_spellings():
    assert paddle.zeros(2, 3).shape == paddle.rand(size=(2, 3)).shape == [2, 3]
    x = paddle.ones(2, 3)
    assert x.sum(1, True, "float64").tolist() == paddle.sum(input=x, dim=1, keepdim=True).tolist()
    assert paddle.pow(x * 2, exponent=3).max() == 8
    assert paddle.linspace(0, end=1, steps=3).tolist() == [0, 0.5, 1]
    assert paddle.tensor([1.0], requires_grad=True).stop_gradient is False


@pytest.mark.parametrize("name", ["max", "min"])
def test_keywords_that_promise_indices_are_refused(name):
    with pytest.raises(TypeError, match=f"paddle.compat.{name}"):
        getattr(paddle.ones([2, 2]), name)(dim=1)


def test_arange_leaves_out_an_end_that_rounds_to_an_element():
    assert paddle.arange(1, 1.3, 0.1).shape == [3]
    assert paddle.arange(0, 2.1, 0.3).shape == [7]


def test_gradients_at_kinks():
    assert gradient(lambda x: x.clip(0, 1), [-1.0, 0.0, 1.0, 2.0]) == [0, 1, 1, 0]
    assert gradient(paddle.max, [3.0, 3.0, 1.0]) == [0.5, 0.5, 0]
    assert gradient(paddle.logit, [0.0, 0.5, 1.0]) == [np.inf, 4, np.inf]
    assert gradient(paddle.nansum, [np.nan, 1.0]) == [0, 1]
    assert gradient(paddle.logsumexp, [-np.inf, 1.0]) == [0, 1]
    assert gradient(paddle.poisson, [3.0]) == [0]
    assert gradient(lambda x: paddle.normal(x, 2.0), [3.0]) == [1]
    np.testing.assert_allclose(gradient(paddle.i1, [0.0]), [0.5])


@pytest.mark.parametrize(
    ("name", "points"),
    [
        ("erfinv", np.concatenate([np.logspace(-300, -0.1, 200), 1 - np.logspace(-16, -0.1, 200)])),
        *(
            (name, np.concatenate([np.linspace(-40, 40, 400), [1e-300, 700]]))
            for name in ("i0", "i1")
        ),
        *((name, np.logspace(-5, 30, 400)) for name in ("i0e", "i1e")),
    ],
)
def test_special_functions_are_accurate_over_their_range(name, points):
    got = getattr(paddle, name)(T(points)).numpy()
    np.testing.assert_allclose(got, getattr(special, name)(points), rtol=1e-13)


@pytest.mark.parametrize("name", ["gammainc", "gammaincc"])
def test_incomplete_gamma_is_accurate_in_both_tails(name):
    a, x = np.logspace(-2, 3, 40)[:, None], np.logspace(-3, 3.2, 50)
    got = getattr(paddle, name)(T(a), T(x)).numpy()
    np.testing.assert_allclose(got, getattr(special, name)(a, x), rtol=1e-10, atol=1e-290)
    a = np.logspace(4, 12, 17)
    got = getattr(paddle, name)(T(a), T(a + np.sqrt(a))).numpy()
    np.testing.assert_allclose(got, getattr(special, name)(a, a + np.sqrt(a)), rtol=1e-6)


def test_limits_at_infinity():
    x = T([np.inf, -np.inf])
    assert (x.i0().tolist(), x.i1().tolist()) == ([np.inf, np.inf], [np.inf, -np.inf])
    assert x.i0e().tolist() == x.i1e().tolist() == x.sinc().tolist() == [0, 0]


def test_intermediate_results_do_not_overflow():
    assert paddle.ldexp(T([2.0**-100]), T([200])).item() == 2.0**100
    assert paddle.round(T([2.0**127]), 3).item() == 2.0**127
    halves = paddle.full([100], 1000, "float16")
    assert halves.nanmean().item() == 1000
    assert paddle.lerp(T([1e8]), T([1.0]), 1.0).item() == 1


@pytest.mark.parametrize("name", ["float16", "float32", "float64", "complex64"])
def test_finfo_agrees_with_numpy(name):
    ours, theirs = paddle.finfo(name), np.finfo(name)
    for field in ("min", "max", "eps", "tiny", "smallest_normal", "bits"):
        assert getattr(ours, field) == float(getattr(theirs, field))
    assert ours.resolution == 10.0**-theirs.precision


def test_limits_are_refused_for_the_wrong_kind():
    with pytest.raises(ValueError, match="int32"):
        paddle.finfo(paddle.int32)
    with pytest.raises(ValueError, match="bool"):
        paddle.iinfo(paddle.bool)


def test_shapes_with_unknown_sizes_broadcast():
    assert paddle.broadcast_shape([-1, 1, -1], [3, 2, 1]) == [3, 2, -1]
    with pytest.raises(ValueError, match="2 meets 3"):
        paddle.broadcast_shapes([2], [1], [3])
    with pytest.raises(TypeError, match=r"2\.5"):
        paddle.check_shape([2.5], "zeros")
