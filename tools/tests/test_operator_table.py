"""The table covers every operator, and its generic tests notice what they are there to notice."""

import importlib
import pkgutil
import re
from pathlib import Path

import numpy as np
import pytest

import paddle
from optable import OpSpec, Sample, normal
from optable.rows import inplace_variant, load_rows, table_files
from optable.suite import check_gradients, check_layouts, check_values


def test_every_operator_has_a_row():
    from paddle._op import OPERATORS

    for module in pkgutil.walk_packages(paddle.__path__, "paddle."):
        importlib.import_module(module.name)
    covered = {spec.op for file in table_files() for spec in load_rows(file)}
    covered |= {inplace_variant(op) for op in covered}
    # Tests add extensions of their own, and a parameter server's lookup is tested in a job.
    ours = re.compile(r"paddle\.(?!utils\.cpp_extension|distributed\.ps)")
    missing = [name for name, op in OPERATORS.items() if ours.match(name) and op not in covered]
    assert not missing, "operators without a row:\n" + "\n".join(missing)


SAMPLE = Sample(normal(2, 3))


def row(op, **options):
    return OpSpec(op, [SAMPLE], reference=np.square, **options)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_a_correct_operator_passes(dtype):
    spec = row(lambda x: x * x)
    check_values(spec, SAMPLE, dtype, Path(__file__))
    check_gradients(spec, SAMPLE, dtype)
    check_layouts(spec, SAMPLE)


@pytest.mark.parametrize(
    ("op", "complaint"),
    [
        (lambda x: x * x + 0.001, "Not equal"),
        (lambda x: (x * x).flatten(), "has shape"),
        (lambda x: (x * x).astype("float64"), "float32 inputs gave a float64"),
        (lambda x: x.multiply_(x), "input was modified"),
    ],
)
def test_a_wrong_result_fails(op, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_values(row(op), SAMPLE, "float32", Path(__file__))


def test_a_wrong_gradient_fails():
    with pytest.raises(AssertionError, match="order 1"):
        check_gradients(row(lambda x: x * x.detach()), SAMPLE, "float64")


def test_a_wrong_second_derivative_fails():
    def linearised_square(x):
        return x.detach() * (2 * x - x.detach())

    check_gradients(row(linearised_square, grad_order=1), SAMPLE, "float64")
    with pytest.raises(AssertionError, match="order 2"):
        check_gradients(row(linearised_square), SAMPLE, "float64")


def test_a_result_that_depends_on_the_layout_fails():
    with pytest.raises(AssertionError, match="Not equal"):
        check_layouts(row(lambda x: x * x.strides[0]), SAMPLE)
