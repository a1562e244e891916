import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import paddle
from paddle.autograd import gradcheck
from paddle.utils.cpp_extension import load

SOURCE = Path(__file__).with_name("operators.cc")


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    return load("ops", [SOURCE], ["-O0"], build_directory=tmp_path_factory.mktemp("build"))


def leaf(*values):
    return paddle.to_tensor(values, "float32", stop_gradient=False)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_a_raw_loop_on_a_strided_tensor(ops, dtype):
    values = np.array([[0.5, -3, 1e-2], [50, np.inf, np.nan]], dtype)
    with np.errstate(over="ignore"):
        expected = (values.astype("float64") ** 3).astype(dtype).T
    np.testing.assert_allclose(ops.cube(paddle.to_tensor(values).T).numpy(), expected, 1e-15)


@pytest.mark.gpu
def test_the_tensors_of_a_gpu_make_a_round_trip(ops):
    x = paddle.to_tensor([1.0, 2.0], place="gpu", stop_gradient=False)
    (y := ops.cube(x)).sum().backward()
    assert y.is_cuda and y.tolist() == [1, 8] and x.grad.is_cuda and x.grad.tolist() == [3, 12]


def test_first_and_second_derivatives(ops):
    assert gradcheck(ops.cube, paddle.randn([2, 3]), order=2)


def test_lists_and_optional_inputs(ops):
    x, y = paddle.randn([2, 1]), paddle.randn([2, 3])
    assert paddle.equal_all(ops.join([x, y], axis=1), paddle.concat([x, y], 1))
    assert gradcheck(lambda x, y: ops.join([x, y], 1), [x, y])
    assert gradcheck(ops.exp_sum, [x, None])
    assert gradcheck(ops.exp_sum, [x, x + 1])


def test_a_missing_derivative_is_named(ops):
    with pytest.raises(RuntimeError, match="exp_sum has no PD_BUILD_DOUBLE_GRAD_OP"):
        gradcheck(ops.exp_sum, [leaf(1), None], order=2)


def test_in_place(ops):
    start, x = leaf(1, 2), leaf(10, 20)
    total = start * 1
    assert ops.accumulate(total, x) is total
    total.backward()
    assert (total.tolist(), start.grad.tolist(), x.grad.tolist()) == ([21, 42], [1, 1], [2, 2])


def test_results_whose_size_depends_on_the_data(ops):
    for function in (ops.positives, paddle.jit.to_static(lambda x: ops.positives(x), full_graph=1)):
        positions, count = function(leaf(1, -1, 2))
        assert (positions.tolist(), count.item()) == ([0, 2], 2)


ATTRIBUTES = (True, 2, 0.5, 2**33, "né", [3], [0.25], [4], ["abc"])


def test_attributes(ops):
    assert ops.tally(paddle.zeros([], "float64"), *ATTRIBUTES).item() == 2**33 + 16.75


@pytest.mark.parametrize(
    ("call", "kind", "pattern"),
    [
        (lambda ops: ops.tally(leaf(0), True, -1, *ATTRIBUTES[2:]), RuntimeError, "count is -1"),
        (lambda ops: ops.tally(leaf(0), True, 1.5, *ATTRIBUTES[2:]), TypeError, "count must be"),
        (lambda ops: ops.cube(paddle.arange(2)), RuntimeError, "not implemented for int64"),
        (
            lambda ops: ops.positives(paddle.arange(2)),
            RuntimeError,
            "int64, but is read as float32",
        ),
        (lambda ops: ops.cube([1.0]), TypeError, "cube: X must be a tensor"),
        (lambda ops: ops.join([leaf(1), paddle.ones([1, 1])], 0), ValueError, "join"),
    ],
)
def test_errors(ops, call, kind, pattern):
    with pytest.raises(kind, match=pattern):
        call(ops)


def test_nothing_stays_on_loan(ops):
    ops.cube(leaf(1)).backward()
    assert paddle.utils.cpp_extension._wire._lent == {}


def test_in_graphs_and_saved_models(ops, tmp_path):
    def function(x):
        return ops.join([ops.cube(x + 1), ops.accumulate(x * 1, x)], 0) * 2

    spec = [paddle.static.InputSpec([None])]
    paddle.jit.save(function, tmp_path / "model", spec)
    for converted in (paddle.jit.to_static(function, spec), paddle.jit.load(tmp_path / "model")):
        for _ in range(3):
            y = converted(x := leaf(1, 2))
            assert (y.tolist(), paddle.grad(y, x)[0].tolist()) == ([16, 54, 6, 12], [30, 60])


def test_a_compile_error_shows_the_message(tmp_path):
    (tmp_path / "bad.cc").write_text("int f() { return undeclared_name; }")
    with pytest.raises(RuntimeError, match=r"bad.cc:1.*undeclared_name"):
        load("bad", [tmp_path / "bad.cc"], build_directory=tmp_path / "build")
    assert list((tmp_path / "build").iterdir()) == []


def test_setup_builds_a_module(tmp_path):
    (tmp_path / "setup.py").write_text(
        "from paddle.utils.cpp_extension import CppExtension, setup\n"
        "setup(name='mine', ext_modules=CppExtension(['operators.cc'], extra_compile_args=['-O0']))"
    )
    (tmp_path / "operators.cc").write_bytes(SOURCE.read_bytes())
    subprocess.run([sys.executable, "setup.py", "-q", "build_ext", "-i"], cwd=tmp_path, check=True)
    script = "import mine, paddle; print(mine.cube(paddle.to_tensor(2.0)).item())"
    found = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=os.environ)
    assert found.strip() == b"8.0"


@pytest.mark.parametrize(
    "use",
    [
        "paddle.utils.cpp_extension.CppExtension(['a.cc'])",
        "from paddle.utils.cpp_extension.cpp_extension import BuildExtension",
    ],
)
def test_setuptools_is_usable_after_pip_was_imported(tmp_path, use):
    (tmp_path / "pip.py").touch()  # Setuptools reacts to the name alone.
    script = f"import paddle, pip; {use}; import setuptools as s; print(s.Extension('a', []).name)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"a"
