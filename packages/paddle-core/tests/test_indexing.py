"""Square brackets against NumPy: reading, assigning and gradients, for any mix of subscripts."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import paddle

EVERYTHING = slice(None)
ACCEPTED = settings(max_examples=300, derandomize=True, deadline=None, database=None)


def ramp(*shape):
    return np.arange(float(np.prod(shape))).reshape(shape)


def basic_first(array, index):
    """NumPy's result for Paddle's order: integers apply before arrays, and do not join them."""
    basic, advanced = [], []
    for item in index:
        if isinstance(item, np.ndarray):
            basic += [EVERYTHING] * (item.ndim if item.dtype == bool else 1)
            advanced.append(item)
        else:
            basic.append(item)
            if item is not Ellipsis:
                advanced += [] if isinstance(item, int) else [EVERYTHING]
            else:
                advanced.append(item)
    spare = array.ndim - sum(item is not None and item is not Ellipsis for item in basic)
    if spare == 0:  # An ellipsis that stands for no axis separates nothing.
        advanced = [item for item in advanced if item is not Ellipsis]
    return np.asarray(np.asarray(array[tuple(basic)])[tuple(advanced)])


@st.composite
def subscripts(draw, shape):
    """Any valid index for `shape`. Its arrays broadcast to [2, count]."""
    count, items, axis = draw(st.integers(0, 3)), [], 0
    generator = np.random.default_rng(draw(st.integers(0, 99)))
    bound = st.none() | st.integers(-6, 6)
    skip_at = draw(st.none() | st.integers(0, len(shape)))
    while axis < len(shape):
        if axis == skip_at:
            skip_at, axis = None, axis + draw(st.integers(0, len(shape) - axis))
            items.append(Ellipsis)
            continue
        size = shape[axis]
        kind = draw(
            st.sampled_from(["slice", "new", *["int", "array", "array", "mask"][: 4 * size]])
        )
        if kind == "new":
            items.append(None)
            continue
        covered = shape[axis : axis + draw(st.integers(1, 2))]
        if kind == "mask" and count <= np.prod(covered):
            items.append(generator.permutation(int(np.prod(covered))).reshape(covered) < count)
            axis += len(covered) - 1
        elif kind == "array":
            form = draw(st.sampled_from([(count,), (1,), (2, 1), (2, count)]))
            items.append(
                generator.integers(-size, size, form, draw(st.sampled_from(["int32", "int64"])))
            )
        elif kind == "int":
            items.append(draw(st.integers(-size, size - 1)))
        else:
            items.append(
                slice(draw(bound), draw(bound), draw(st.sampled_from([None, 2, 5, -1, -2])))
            )
        axis += 1
    if not any(item is Ellipsis for item in items):
        items = items[: len(items) - draw(st.integers(0, min(1, len(items))))]
    return tuple(items)


@st.composite
def cases(draw):
    """A base's shape, a function that indexes a view of it, and the positions that it reaches."""
    shape = draw(st.lists(st.sampled_from([3, 4, 2, 1, 5, 0]), max_size=4))
    steps = tuple(slice(None, None, draw(st.sampled_from([1, -1, 2]))) for _ in shape)
    order = draw(st.permutations(range(len(shape))))

    def view(base):
        return base[(*steps, ...)].transpose(list(order))

    positions = view(np.arange(int(np.prod(shape))).reshape(shape))
    index = draw(subscripts(positions.shape))

    def spelled(item):
        if isinstance(item, int):
            return draw(st.sampled_from([int, np.int64, paddle.to_tensor]))(item)
        if not isinstance(item, np.ndarray):
            return item
        forms = [paddle.to_tensor, np.asarray, *[np.ndarray.tolist] * bool(item.size)]
        return draw(st.sampled_from(forms))(item)

    return shape, view, tuple(map(spelled, index)), basic_first(positions, index)


def same(tensor, array):
    np.testing.assert_array_equal(tensor.numpy(), array, strict=True)


@ACCEPTED
@given(cases())
def test_reading_and_its_gradient(case):
    shape, view, index, positions = case
    base = paddle.to_tensor(ramp(*shape), stop_gradient=False)
    result = view(base)[index]
    same(result, positions.astype(float))

    weights = ramp(*positions.shape) + 1
    result.backward(paddle.to_tensor(np.asarray(weights)))
    expected = np.zeros(shape)
    np.add.at(expected.reshape(-1), positions, weights)
    same(base.grad, expected)


@ACCEPTED
@given(cases(), st.integers(0, 3), st.booleans())
def test_assigning_and_its_gradients(case, broadcast_axes, recording):
    shape, view, index, positions = case
    values = np.asarray(-1 - ramp(*positions.shape[broadcast_axes:]))
    expected = ramp(*shape)
    expected.reshape(-1)[positions.ravel()] = np.broadcast_to(values, positions.shape).ravel()
    old, new = (
        paddle.to_tensor(each, stop_gradient=not recording) for each in (ramp(*shape), values)
    )
    base = old.clone()
    view(base)[index] = new
    same(base, expected)
    if not recording:
        return

    # Every element tells where it came from, and so where its gradient belongs.
    weights = np.asarray(ramp(*shape) + 1)
    base.backward(paddle.to_tensor(weights))
    same(old.grad, np.where(expected >= 0, weights, 0))
    totals = np.zeros(values.shape)
    np.add.at(totals.reshape(-1), (-1 - expected[expected < 0]).astype(int), weights[expected < 0])
    same(new.grad, totals)


@pytest.mark.parametrize(
    ("target", "source"),
    [
        (np.s_[1:], np.s_[:-1]),
        (np.s_[:-1], np.s_[1:]),
        (np.s_[::-1], np.s_[:]),
        (np.s_[[2, 0, 1]], np.s_[:3]),
        (np.s_[:, 1], np.s_[2]),
        (np.s_[:], np.s_[1]),
    ],
)
def test_a_source_that_overlaps_the_target_is_read_first(target, source):
    expected = ramp(40, 40)
    x = paddle.to_tensor(expected)
    x[target] = x[source]
    expected[target] = expected[source].copy()
    same(x, expected)


@pytest.mark.parametrize("index", [(True, [0, 1]), ([1], True), (True, True), (EVERYTHING, True)])
def test_true_is_a_mask_of_one_element(index):
    same(paddle.to_tensor(ramp(2, 3))[index], ramp(2, 3)[index])


def test_a_tensor_may_index_a_write_to_itself():
    x = paddle.to_tensor([1, 2, 0, 3])
    x[x] = paddle.to_tensor([10**9, -(10**9), 7, 8])
    assert x.tolist() == [7, 10**9, -(10**9), 8]


@pytest.mark.parametrize(
    ("index", "kind", "message"),
    [
        (3, IndexError, "3"),
        ((0, -18), IndexError, "-18"),
        ((EVERYTHING, [2, 19]), IndexError, "19"),
        (np.array([0, 81234567]), IndexError, "81234567"),
        (([0, 1], np.array([0, -(2**63)])), IndexError, "-9223372036854775808"),
        ((slice(0), [19]), IndexError, "19"),
        (10**30, IndexError, "10000|too large|range"),
        ((0, 0, 0), IndexError, "too many"),
        (np.array([True, False]), IndexError, r"\[2\]"),
        (([0, 1], [0, 1, 2]), ValueError, "broadcast"),
        ((..., ...), ValueError, "ellipsis"),
        (slice(None, None, 0), ValueError, "step"),
        (1.5, ValueError, "1.5"),
        (np.array([1.5]), ValueError, "1.5"),
        ("row", ValueError, "'row'"),
    ],
    ids=str,
)
def test_a_bad_index_is_named_and_nothing_is_written(index, kind, message):
    x = paddle.to_tensor(ramp(3, 17))
    with pytest.raises(kind, match=message):
        x[index]
    with pytest.raises(kind, match=message):
        x[index] = -1.0
    same(x, ramp(3, 17))


@pytest.mark.parametrize("index", [0, [0], np.array([True, False])], ids=str)
def test_values_of_the_wrong_shape_are_refused(index):
    x = paddle.to_tensor(ramp(2, 3))
    with pytest.raises(ValueError, match=r"\[2\]"):
        x[index] = paddle.ones([2], "float64")
    same(x, ramp(2, 3))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (1.9, [1, 1]),
        (True, [1, 1]),
        (np.float32(2), [2, 2]),
        ([4, 5], [4, 5]),
        (np.array([[[4.5, 5.5]]]), [4, 5]),
    ],
    ids=str,
)
@pytest.mark.parametrize("index", [slice(1, 3), [1, 2]], ids=str)
def test_values_take_the_dtype_of_the_target(index, value, expected):
    x = paddle.zeros([3], "int32")
    x[index] = value
    same(x, np.array([0, *expected], "int32"))


def guide_rows(language):
    text = (Path(__file__).parents[3] / "docs" / language / "indexing.md").read_text("utf-8")
    return re.findall(r"^\| .+ \| `(x\[.+)` \| `(a\[.+)` \| `(.+)` \| (.+) \|$", text, re.MULTILINE)


def test_both_guides_list_the_same_forms():
    english, chinese = guide_rows("en"), guide_rows("zh")
    assert len(english) > 15
    translated = {"视图": "view", "副本": "copy"}
    assert [(*row[:3], translated[row[3]]) for row in chinese] == english


@pytest.mark.parametrize(("ours", "numpys", "shape", "sharing"), guide_rows("en"))
def test_the_guide_is_right(ours, numpys, shape, sharing):
    names = {"a": ramp(2, 3, 4), "x": paddle.to_tensor(ramp(2, 3, 4)), "np": np, "paddle": paddle}
    result, expected = eval(ours, names), eval(numpys, names)
    same(result, expected)
    assert str(list(result.shape)) == shape
    result[...] = -1
    assert (names["x"] < 0).any().item() == (sharing == "view")

    names["x"] = paddle.to_tensor(ramp(2, 3, 4))
    exec(f"{ours} = -1", names)
    same(names["x"], np.where(np.isin(names["a"], expected), -1, names["a"]))
