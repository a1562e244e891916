"""What the operator table cannot show: aliasing, other spellings, long inputs and tie gradients."""

import numpy as np
import pytest

import paddle
from paddle import _C


def ramp(*shape):
    return paddle.arange(float(np.prod(shape))).reshape(shape)


def at(*positions):
    return paddle.to_tensor(positions)


def evaluate(code, x):
    return eval(code, {**vars(paddle.tensor), "compat": paddle.compat, "x": x, "at": at})


VIEWS = (
    "reshape(x, [2, -1]); x.view([6]); x.view('int32'); flatten(x); ravel(x); squeeze(x); "
    "unsqueeze(x, 0); unflatten(x, 1, [3, 1]); transpose(x, [1, 0]); permute(x, 1, 0); "
    "moveaxis(x, 0, 1); unbind(x)[1]; diagonal(x); unfold(x, 1, 2, 1); narrow(x, 1, 1, 1); "
    "slice(x, [0], [1], [2]); strided_slice(x, [1], [2], [0], [-1]); as_strided(x, [2], [2]); "
    "x.split_with_sizes([1, 1])[1]; atleast_3d(x)"
)
COPIES = (
    "expand(x, [2, 3]); broadcast_tensors([x])[0]; tile(x, [1]); split(x, 1)[0]; chunk(x, 1)[0]; "
    "tensor_split(x, [1])[0]; unstack(x)[0]; flip(x, []); roll(x, 0, 0); rot90(x); crop(x); "
    "cast(x, 'float32'); concat([x]); stack([x]); repeat_interleave(x, 1); cartesian_prod([x[0]])"
)


@pytest.mark.parametrize("code", [*VIEWS.split("; "), *COPIES.split("; ")])
def test_results_share_storage_as_upstreams_do(code):
    x = ramp(2, 3)
    result = evaluate(code, x)
    assert result is not x
    result[...] = 77
    assert (x.tolist() != ramp(2, 3).tolist()) == (code in VIEWS.split("; "))


@pytest.mark.parametrize("code", ["reshape(x, (2, 3))", "rot90(x, 4)", "atleast_2d(x)"])
def test_calls_that_change_nothing_return_the_same_object(code):
    x = ramp(2, 3)
    assert evaluate(code, x) is x


@pytest.mark.parametrize("code", ["x.reshape_([4])", "x.unsqueeze_(0)", "x.transpose_(0, 1)"])
def test_reshaping_in_place_leaves_other_views_alone(code):
    base = ramp(2, 2)
    x = base[...]
    before = base.tolist()
    evaluate(code, x)
    assert base.tolist() == before
    x[...] = 7
    assert (base == 7).all()


@pytest.mark.parametrize(
    ("spelling", "meaning"),
    [
        ("x.reshape(3, 2)", "x.reshape([3, 2])"),
        ("x.reshape([at(3), -1])", "x.reshape([3, 2])"),
        ("x.reshape(at(3, 2))", "x.reshape([3, 2])"),
        ("x.view(3, -1)", "x.reshape([3, 2])"),
        ("x.view(size=[6])", "x.flatten()"),
        ("x.view(dtype='int32')", "x.view('int32')"),
        ("x.flatten(start_dim=0, end_dim=1)", "x.flatten()"),
        ("x.unflatten(dim=1, sizes=[3, 1])", "x[..., None]"),
        ("x.transpose(0, 1)", "x.T"),
        ("transpose(input=x, dim0=-1, dim1=0)", "x.T"),
        ("x.transpose(1, dim1=0)", "x.T"),
        ("swapaxes(x, axis0=0, axis1=1)", "x.T"),
        ("x.clone().transpose_(0, 1)", "x.T"),
        ("x[..., None].transpose([1, 0])", "x.T[..., None]"),
        ("x.expand(2, -1, -1)", "stack([x, x])"),
        ("x.tile(dims=[2])", "cat([x, x], dim=1)"),
        ("x.repeat(2, 1)", "vstack([x, x])"),
        ("x.diagonal(dim1=1, dim2=0, offset=-1)", "x.diagonal(1)"),
        ("x.unfold(dimension=1, size=3, step=1)", "x[:, None]"),
        ("tensor_split(x, sections=2, dim=1)[1]", "x[:, 2:]"),
        ("x.gather(1, at([2], [0]))", "x[[0, 1], [2, 0]][:, None]"),
        ("x.gather(1, index=at([2]))", "x[:1, 2:]"),
        ("gather(input=x, dim=1, index=at([2]))", "x[:1, 2:]"),
        ("x.index_select(1, index=at(2))", "x[:, 2:]"),
        ("x.index_select(at(2), dim=1)", "x[:, 2:]"),
        ("x.index_add(0, at(0, 1), source=x, alpha=2)", "x * 3"),
        ("x.clone().index_add_(0, at(0, 1), x)", "x * 2"),
        ("x.scatter(1, at([0]), 9)", "x.masked_fill(x == 0, 9)"),
        ("x.scatter(dim=1, index=at([1]), value=8, reduce='add')", "x.masked_fill(x == 1, 9)"),
        ("x.clone().scatter_(1, at([1]), src=x + 9)", "x.masked_fill(x == 1, 9)"),
        ("x.median(dim=0)[0]", "x[0]"),
        ("x.topk(at(1)).values", "x[:, 2:]"),
        ("bucketize(input=x, boundaries=at(2.5))", "(x > 2).astype('int64')"),
        ("compat.max(x, 1, True).values", "x[:, 2:]"),
        ("compat.min(x, other=-x)", "-x"),
        ("compat.min(x)", "x[0, 0]"),
        ("compat.median(x, 0).values", "x[0]"),
        ("compat.sort(x, 0, True, out=(x * 0, x.astype('int64')))[0]", "x.flip(0)"),
        ("compat.split(x, 2, 1)[1]", "x[:, 2:]"),
    ],
)
def test_other_spellings(spelling, meaning):
    actual, expected = (evaluate(code, ramp(2, 3)).numpy() for code in (spelling, meaning))
    np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize(
    ("shape", "sizes", "result"),
    [
        ([0, 3, 4], [0, -1], [0, 12]),
        ([0, 3, 4], [0, 0, 2, -1], [0, 3, 2, 2]),
        ([2, 0, 4], [-1, 0, 2], [4, 0, 2]),
        ([0, 3], [3, -1], [3, 0]),
        ([0, 3], [0, 0, 5], [0, 0, 5]),
    ],
)
def test_reshaping_an_empty_batch_keeps_its_other_sizes(shape, sizes, result):
    assert paddle.zeros(shape).reshape(sizes).shape == result


def test_an_empty_tensor_can_be_viewed_as_a_wider_dtype():
    assert paddle.zeros([2, 0]).view("float64").shape == [2, 0]
    assert paddle.zeros([0, 2, 3])[..., :2].as_complex().shape == [0, 2]


@pytest.fixture(params=[1, 3])
def threads(request):
    before = _C.get_num_threads()
    _C.set_num_threads(request.param)
    yield
    _C.set_num_threads(before)


def scattered(shape, dtype):
    """Values over the whole range of the dtype, with ties and, for floats, every special value."""
    generator = np.random.default_rng(0)
    values = np.frombuffer(generator.bytes(500 * np.dtype(dtype).itemsize), dtype)
    if values.dtype.kind == "f":
        values = np.append(values, np.array([0, -0.0, np.inf, -np.inf, np.nan, -np.nan], dtype))
    return generator.choice(values, shape)


@pytest.mark.usefixtures("threads")
@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64", "uint8"])
@pytest.mark.parametrize("shape", [(1, 100_003), (50, 700)])
def test_long_lanes_are_ordered_stably(shape, dtype):
    array = scattered(shape, dtype)
    x = paddle.to_tensor(array)
    ascending = np.argsort(array, kind="stable")
    descending = shape[1] - 1 - np.argsort(array[:, ::-1], kind="stable")[:, ::-1]
    np.testing.assert_array_equal(x.argsort(), ascending)
    np.testing.assert_array_equal(x.argsort(descending=True), descending)
    for k in (1, 50, 600):
        np.testing.assert_array_equal(x.topk(k).indices, descending[:, :k])
        np.testing.assert_array_equal(x.topk(k, largest=False).indices, ascending[:, :k])
    for side in ("left", "right"):
        found = paddle.searchsorted(x[0].sort(), x, side=side)
        np.testing.assert_array_equal(found, np.searchsorted(np.sort(array[0]), array, side))


@pytest.mark.usefixtures("threads")
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_wide_scans(axis):
    array = scattered((3, 70, 600), "int64")
    x = paddle.to_tensor(array)
    np.testing.assert_array_equal(x.cumsum(axis), array.cumsum(axis))
    np.testing.assert_array_equal(x.cummin(axis)[0], np.minimum.accumulate(array, axis))


@pytest.mark.usefixtures("threads")
@pytest.mark.parametrize("shape", [(300_007,), (41, 5003), (70_001, 3), (5, 7, 9, 11, 61)])
def test_large_masks_and_gathers(shape):
    array = scattered(shape, "int32")
    x = paddle.to_tensor(array)
    np.testing.assert_array_equal((x > 0).nonzero(), np.argwhere(array > 0))
    np.testing.assert_array_equal(x[x > 0], array[array > 0])
    for axis in (0, -1):
        index = array % (2 * shape[axis]) - shape[axis]
        taken = x.take_along_axis(paddle.to_tensor(index), axis)
        np.testing.assert_array_equal(taken, np.take_along_axis(array, index, axis))
        picks = index.ravel()[:9]
        np.testing.assert_array_equal(
            x.gather(paddle.to_tensor(picks), axis), array.take(picks, axis)
        )


@pytest.mark.usefixtures("threads")
@pytest.mark.parametrize("dtype", ["int8", "float32", "complex128"])
@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 3, 1, 2), (3, 2, 1, 0)])
@pytest.mark.parametrize("axis", range(4))
def test_large_parts_are_joined_in_any_order_of_memory(dtype, order, axis):
    shapes = [[3, 21, 37, 19] for _ in range(4)]
    for shape, length in zip(shapes, [24, 0, 1, 5], strict=True):
        shape[order[axis]] = length
    arrays = [np.random.randint(-99, 99, shape).astype(dtype) for shape in shapes]
    joined = paddle.concat([paddle.to_tensor(array).transpose(order) for array in arrays], axis)
    np.testing.assert_array_equal(joined, np.concatenate(arrays, order[axis]).transpose(order))


def test_a_long_float32_running_sum_does_not_drift():
    assert paddle.full([1_000_000], 0.1).cumsum()[-1].item() == pytest.approx(1e5, rel=1e-7)


def test_the_variance_of_data_far_from_zero():
    assert (ramp(5) + 1e6).var().item() == 2.5
    assert paddle.to_tensor([-400, 400], "float16").std(unbiased=False).item() == 400


@pytest.mark.parametrize(
    ("code", "values", "gradient"),
    [
        ("median(x)", [1, 2, 2, 5, 2], [0, 1 / 3, 1 / 3, 0, 1 / 3]),
        ("nanmedian(x)", [np.nan, 1, 3], [0, 0.5, 0.5]),
        ("nanquantile(x, 0.25)", [np.nan, 1, 3], [0, 0.75, 0.25]),
        ("cummax(x)[0]", [1, 1, 0], [1, 2, 0]),
        ("logcumsumexp(x)[-1]", [-np.inf, -np.inf, 0], [0, 0, 1]),
        ("where_(x > 1, x * 1, x * 3)", [1, 2], [3, 1]),
    ],
)
def test_gradients_at_ties_and_special_values(code, values, gradient):
    x = paddle.to_tensor(values, "float64", stop_gradient=False)
    evaluate(code, x).sum().backward()
    np.testing.assert_allclose(x.grad.numpy(), gradient)


@pytest.mark.parametrize(("mode", "share"), [("truncated", 1 / 6), ("non-truncated", 3 / 8)])
def test_top_p_sampling_draws_in_proportion(mode, share):
    x = at([0.2, 0.5, 0.3]).tile([4000, 1])
    _, ids = paddle.tensor.top_p_sampling(x, paddle.full([4000], 0.6), seed=0, mode=mode)
    counts = ids.flatten().bincount().tolist()
    assert counts[0] == 0
    assert counts[2] / 4000 == pytest.approx(share, abs=0.03)
