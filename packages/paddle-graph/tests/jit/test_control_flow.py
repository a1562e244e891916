"""Each program is captured once with dynamic sizes, and must agree with eager on all inputs."""

import math

import numpy as np
import pytest

import paddle
from paddle import nn
from paddle._graph.ir import leaves
from paddle.static import InputSpec

PROGRAMS = []
INPUTS = [
    np.array(rows, "float32")
    for rows in ([[1, 2], [3, 4], [5, 6]], [[-1, -2]], [[0.25, 0.5], [-4, 1]], [[9, -3]] * 5)
]


def program(function):
    PROGRAMS.append(function)
    return function


@program
def if_else(x):
    if x.sum() > 3:
        y = x * 2
    elif x.sum() < -2.5:
        y = x - 1
    else:
        y = x.exp()
    return y


@program
def early_returns(x):
    if x.mean() > 3.2:
        return x + 1
    y = x * x
    if y.max() > 10:
        if y.min() < 1:
            return y
        y = y / 2
    return y - x


@program
def boolean_operators(x):
    big = x.sum() > 0 and not x.min() < 0
    if (big or x.max() > 8) and x.ndim == 2:
        x = x * 3
    return x * 2 if 0 < x.sum() < 40 else -x


@program
def short_circuit_protects_an_index(x):
    i = 0
    while i < len(x) and x[i, 0] > 0:
        i += 1
    return x * i


@program
def while_with_break_and_continue(x):
    steps = 0
    while True:
        steps += 1
        x = x * 1.5
        if steps % 2 == 0:
            continue
        if x.abs().sum() > 50:
            break
    return x, steps


@program
def return_from_nested_loops(x):
    for i in range(x.shape[0]):
        for j in range(2):
            if x[i, j] > 3:
                return x[i] * j
    return x.sum(0)


@program
def loop_else(x):
    for row in x:
        if row.sum() < 0:
            found = row
            break
    else:
        found = x[0] * 0
    return found


@program
def ranges(x):
    total = 0
    for i in range(len(x) - 1, -1, -2):
        total = total * 0.5 + x[i] * i
    for _ in range(int(x.abs().max())):
        total = total + 1
    return total


@program
def python_loop_ended_by_a_tensor(x):
    for scale in [2, 3, 4]:
        x = x * scale
        if x.abs().sum() > 30:
            break
    for i in range(1000):  # noqa: B007
        x = x / 2
        if x.abs().max() < 0.1:
            break
    return x + scale + i


@program
def list_grown_in_a_loop(x):
    rows = [x[0]]
    alias = rows
    for i, row in enumerate(x):
        if row[0] > 0:
            rows.append(row * i + rows[-1])
    rows.append(x[-1])
    return paddle.stack(alias), paddle.concat(rows) * len(rows), rows.pop(0) + rows.pop()


@program
def zip_and_reversed(x):
    total = paddle.zeros([2])
    for a, b in zip(x, reversed(x), strict=False):
        total = total * 0.5 + a * b
    return total


@program
def growing_tensor(x):
    y = x[:1]
    while y.shape[0] < x.shape[0] + 2:
        y = paddle.concat([y, y[-1:] * 2])
    return y.reshape([y.shape[0] * 2]) / y.shape[0]


@program
def containers(x):
    state = {"value": x, "count": 0}
    pair = (x, 1.5)
    if x.sum() > 0:
        state["value"], pair = x + 1, (x * x, 2)
        state["count"] += 2
    return {"b": state["value"] * state["count"], "a": pair[0] * pair[1]}


def _clipped(x, limit):
    if x.abs().max() > limit:
        return x / x.abs().max()
    return x


@program
def nested_calls(x):
    calls = 0

    def step(y):
        nonlocal calls
        calls += 1
        return _clipped(y * 3, 5)

    if x.sum() > 0:
        x = step(step(x))
    return sum(map(lambda k: _clipped(x, k), [1, 8])) + calls  # noqa: C417


@program
def writes_through_views(x):
    y = x * 1
    flat = y.reshape([-1])
    for i in range(len(y)):
        if y[i, 0] > 0:
            y[i][1] = x[i, 0] * 2
    flat[0] = 7.0
    return y


@program
def python_numbers(x):
    n = max(x.shape[0], 2)
    scale = 1 / math.sqrt(n) + float(x[0, 0]) + x.max().item()
    return (
        x.detach() * scale * x,
        math.ceil(n / 2),
        min(n, 3),
        any(row > 3 for row in (x.max(), x.min())),
    )


@program
def checks(x):
    assert x.shape[0] > 0, "empty"
    if x.shape != [x.shape[0], 2] or x.max() > 100:
        raise ValueError("bad input")
    label = "positive" if x.ndim == 2 else "other"
    if x.sum() > 0:
        label = "a value that nothing reads"  # noqa: F841
    with paddle.no_grad():
        scale = x.sum()
    return x * scale


@program
def comprehensions(x):
    sums = [row.sum() * k for row in x for k in (1, 2)]
    return sum(sums) / len(sums), paddle.stack([x[i] * i for i in range(len(x))])


@program
def sizes_that_depend_on_elements(x):
    chosen = paddle.nonzero(x[:, 0] > 0).flatten()
    table = paddle.arange(4.0)[: len(x)]
    if len(chosen) > 0:
        x = paddle.gather(x, chosen)
    return x * table.shape[0] + x[x > 100].shape[0]


def outcome(function, array):
    x = paddle.to_tensor(array, stop_gradient=False)
    results = function(x)
    results = (
        [results[k] for k in sorted(results)] if isinstance(results, dict) else leaves(results)
    )
    sum(
        y.sum() for y in results if isinstance(y, paddle.Tensor) and y.is_floating_point()
    ).backward()
    return [*results, x.grad]


def assert_same_outcome(function, original, array):
    for got, want in zip(outcome(function, array), outcome(original, array), strict=True):
        assert np.shape(got) == np.shape(want)
        np.testing.assert_allclose(np.asarray(got), np.asarray(want), rtol=1e-5, atol=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("original", PROGRAMS)
@pytest.mark.parametrize("specs", [None, [InputSpec([None, 2])]], ids=["static", "dynamic"])
def test_a_graph_agrees_with_eager(original, specs):
    function = paddle.jit.to_static(original, specs, full_graph=specs is not None)
    for array in INPUTS:
        assert_same_outcome(function, original, array)
    assert function.get_traced_count() == (1 if specs else len(INPUTS))
    x = paddle.to_tensor(INPUTS[0])
    assert list(map(type, leaves(function(x)))) == list(map(type, leaves(original(x))))


@pytest.mark.parametrize("original", PROGRAMS)
def test_a_saved_graph_agrees_with_eager(original, tmp_path):
    paddle.jit.save(original, tmp_path / "model", [InputSpec([None, 2])])
    loaded = paddle.jit.load(tmp_path / "model")
    for array in INPUTS:
        assert_same_outcome(loaded, original, array)


def test_a_failed_check_raises_when_the_graph_runs():
    function = paddle.jit.to_static(checks, full_graph=True)
    function(paddle.ones([1, 2]))
    with pytest.raises(ValueError, match="bad input"):
        function(paddle.full([1, 2], 101.0))


def test_a_state_that_starts_as_none():
    cell = nn.GRUCell(2, 3)

    def run(x):
        state = None
        for step in x:
            y, state = cell(step.unsqueeze(0), state)
        return y

    function = paddle.jit.to_static(run, [InputSpec([None, 2])], full_graph=True)
    for array in INPUTS:
        assert_same_outcome(function, run, array)


def test_values_that_cannot_merge_are_named():
    def function(x):
        y = None
        if x.sum() > 0:
            y = x
        return y is None

    with pytest.raises(RuntimeError, match=r"(?s)`y` is None on one path.*return y is None"):
        paddle.jit.to_static(function, full_graph=True)(paddle.ones([2]))
