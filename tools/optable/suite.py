"""The generic tests that every row of the table goes through."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import inspect
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import paddle
from optable import recorded
from optable.calls import Call, Value, dtype_name, leaves, map_leaves, to_array, to_values
from optable.compare import assert_close, assert_dtypes_follow, assert_same_dtypes
from optable.derivatives import check_derivatives
from optable.layouts import LAYOUTS
from optable.rows import inplace_variant
from optable.spec import OpSpec, Sample
from paddle._backports import add_note

DOUBLES = ("float64", "complex128")
HAS_GRAPHS = importlib.util.find_spec("paddle._graph") is not None
HAS_ONNX = all(map(importlib.util.find_spec, ("onnx", "onnxruntime")))
GRADIENT_SLACK = 10  # A backward pass rounds more often than the forward pass.


def describe(sample: Sample) -> str:
    def brief(leaf: Any) -> Any:
        return f"{leaf.dtype}{list(leaf.shape)}" if isinstance(leaf, np.ndarray) else leaf

    args, kwargs = map_leaves(brief, [sample.args, sample.kwargs])
    return ", ".join([*map(str, args), *(f"{key}={value}" for key, value in kwargs.items())])


def usual_dtype(spec: OpSpec) -> str:
    return "float32" if "float32" in spec.dtypes else spec.dtypes[0]


@contextlib.contextmanager
def _noting(spec: OpSpec, sample: Sample, detail: str = "") -> Iterator[None]:
    try:
        yield
    except (Exception, pytest.fail.Exception) as error:
        add_note(error, f"in {spec.name}({describe(sample)}) {detail}")
        raise


def _check(spec: OpSpec, sample: Sample, dtype: str, result: Any) -> None:
    assert spec.check is not None
    Call(sample, dtype).on_arrays(functools.partial(spec.check, map_leaves(to_array, result)))


def _read_only_inputs(spec: OpSpec, call: Call) -> list[Value]:
    written = call.sample.mutated | ({0} if spec.name.endswith("_") else set())
    kept = [argument for key, argument in call.arguments.items() if key not in written]
    return to_values([x for x in leaves(kept) if isinstance(x, paddle.Tensor)])


def check_values(spec: OpSpec, sample: Sample, dtype: str, test_file: Path) -> None:
    """Values, shapes and dtypes match the reference, and the inputs are left as they were."""
    call = Call(sample, dtype)
    before = _read_only_inputs(spec, call)
    result = call.run(spec.op)
    for old, new in zip(before, _read_only_inputs(spec, call), strict=True):
        np.testing.assert_array_equal(new.array, old.array, err_msg="an input was modified")
    if spec.check is not None:
        _check(spec, sample, dtype, result)
        return
    if spec.reference is not None:
        expected = to_values(Call(sample, dtype).on_arrays(spec.reference))
    elif sample.difference is None:
        records, key = recorded.load(test_file), recorded.key(spec, sample, dtype)
        assert key in records, f"no record: run `python -m optable.upstream --record {test_file}`"
        expected = records[key]
    else:
        return  # Upstream is no reference for a call in which we differ from it.
    actual = to_values(result)
    assert_close(actual, expected, dtype, spec.tolerance)
    assert_dtypes_follow(actual, expected, call)


def check_gradients(spec: OpSpec, sample: Sample, dtype: str) -> None:
    call = Call(sample, dtype)
    if not (sample.is_differentiable and call.variables):
        return

    def function(variables: Sequence[Any]) -> list[Any]:
        # A fresh call each time, since one may update its constants.
        outputs = (Call(sample, dtype) if sample.mutated else call).outputs(spec.op, variables)
        return [x for x in outputs if dtype_name(x) in DOUBLES]

    point = [x.numpy() for x in call.variables]
    check_derivatives(function, point, spec.grad_order, spec.tolerance)


def check_single_precision_gradients(spec: OpSpec, sample: Sample) -> None:
    """float32 takes the fused kernels; float64, already checked, often their decompositions."""
    single, double = (Call(sample, name).gradients(spec.op) for name in ("float32", "float64"))
    assert_close(single, double, "float32", spec.tolerance * GRADIENT_SLACK)


def _check_same_gradients(spec: OpSpec, call: Call, op: Callable[..., Any]) -> None:
    if spec.grad_order and spec.check is None:
        expected = Call(call.sample, call.dtype).gradients(spec.op)
        assert_close(call.gradients(op), expected, call.dtype, spec.tolerance * GRADIENT_SLACK)


def check_layouts(spec: OpSpec, sample: Sample) -> None:
    dtype = usual_dtype(spec)
    expected = to_values(Call(sample, dtype).run(spec.op))
    for layout in LAYOUTS:
        with _noting(spec, sample, f"stored {layout.__name__}"):
            result = Call(sample, dtype, layout).run(spec.op)
            assert_same_dtypes(to_values(result), expected)
            if spec.check is not None:
                _check(spec, sample, dtype, result)
            else:
                assert_close(to_values(result), expected, dtype, spec.tolerance)
            _check_same_gradients(spec, Call(sample, dtype, layout), spec.op)


def check_inplace(spec: OpSpec, sample: Sample) -> None:
    variant, dtype = inplace_variant(spec.op), usual_dtype(spec)
    call = Call(sample, dtype)
    target, expected = call.arguments.get(0), Call(sample, dtype).run(spec.op)
    if variant is None or not all(isinstance(x, paddle.Tensor) for x in (target, expected)):
        return
    changes_shape = expected.shape != target.shape
    try:
        result = call.run(variant)
    except ValueError:
        if changes_shape:  # Only the likes of `squeeze_` may do that.
            return
        raise
    assert result is target
    assert_close(to_values(target), to_values(expected), dtype, spec.tolerance)
    _check_same_gradients(spec, Call(sample, dtype), variant)


def check_out(spec: OpSpec, sample: Sample) -> None:
    dtype = usual_dtype(spec)
    expected = Call(sample, dtype).run(spec.op)
    if "out" in sample.kwargs or not all(isinstance(x, paddle.Tensor) for x in leaves([expected])):
        return
    out = map_leaves(lambda x: x if x is None else paddle.ones(x.shape, x.dtype), expected)
    result = Call(sample, dtype).run(functools.partial(spec.op, out=out))
    assert list(map(id, leaves(result))) == list(map(id, leaves(out)))
    if spec.check is not None:
        _check(spec, sample, dtype, out)
    else:
        assert_close(to_values(out), to_values(expected), dtype, spec.tolerance)


def check_static(spec: OpSpec, sample: Sample, is_planned: bool = False) -> None:
    from optable.graphs import as_graph, as_plan  # Not at the top: upstream imports this package.

    dtype, graph = usual_dtype(spec), (as_plan if is_planned else as_graph)(spec.op)
    result = Call(sample, dtype).run(graph)
    if spec.check is not None:
        _check(spec, sample, dtype, result)
    else:
        expected = to_values(Call(sample, dtype).run(spec.op))
        assert_close(to_values(result), expected, dtype, spec.tolerance)
    _check_same_gradients(spec, Call(sample, dtype), graph)


def check_exported(spec: OpSpec, sample: Sample, dtype: str, is_onnx: bool = False) -> None:
    """A call is either refused, or saved as something that computes the same."""
    from optable import files

    op = files.exported(spec.op, files.run_in_onnx if is_onnx else files.read_back)
    with contextlib.suppress(files.NoForm):
        result, expected = (Call(sample, dtype).run(each) for each in (op, spec.op))
        assert_same_dtypes(to_values(result), to_values(expected))
        if spec.check is not None:
            _check(spec, sample, dtype, result)
        else:
            assert_close(to_values(result), to_values(expected), dtype, spec.tolerance)
        if not is_onnx and dtype == usual_dtype(spec):
            _check_same_gradients(spec, Call(sample, dtype), op)


def _for_samples(check: Callable[..., None], spec: OpSpec, *args: Any) -> None:
    for index, sample in enumerate(spec.samples):
        with _noting(spec, sample, f"(sample {index})"):
            check(spec, sample, *args)


def suite(specs: Sequence[OpSpec]) -> type:
    """Make the test class of these rows; bind it to a name that starts with `Test`."""

    def over(names: str, cases: list[tuple[Any, ...]]) -> Callable[[Any], Any]:
        if not cases:  # pytest would report an empty parametrisation as a skipped test.
            return lambda test: None
        params = [pytest.param(*case, id="-".join([case[0].name, *case[1:]])) for case in cases]
        return pytest.mark.parametrize(names, params)

    def where(applies: Callable[[OpSpec], object]) -> Callable[[Any], Any]:
        return over("spec", [(spec,) for spec in specs if applies(spec)])

    typed = [(spec, dtype) for spec in specs for dtype in spec.dtypes]

    class Suite:
        @over("spec, dtype", typed)
        def test_values(self, spec: OpSpec, dtype: str, request: pytest.FixtureRequest) -> None:
            assert spec.samples, "a row needs at least one sample"
            _for_samples(check_values, spec, dtype, request.path)

        @over("spec, dtype", [case for case in typed if case[0].grad_order and case[1] in DOUBLES])
        def test_gradients(self, spec: OpSpec, dtype: str) -> None:
            _for_samples(check_gradients, spec, dtype)

        @where(lambda s: s.grad_order and not s.check and {"float32", "float64"} <= {*s.dtypes})
        def test_float32_gradients(self, spec: OpSpec) -> None:
            _for_samples(check_single_precision_gradients, spec)

        @where(lambda spec: spec.strided)
        def test_strided(self, spec: OpSpec) -> None:
            _for_samples(check_layouts, spec)

        @where(lambda spec: inplace_variant(spec.op))
        def test_inplace(self, spec: OpSpec) -> None:
            _for_samples(check_inplace, spec)

        @where(lambda spec: "out" in inspect.signature(spec.op).parameters)
        def test_out(self, spec: OpSpec) -> None:
            _for_samples(check_out, spec)

        @where(lambda spec: HAS_GRAPHS)
        def test_static(self, spec: OpSpec) -> None:
            _for_samples(check_static, spec)

        @where(lambda spec: HAS_GRAPHS)
        def test_planned(self, spec: OpSpec) -> None:
            _for_samples(check_static, spec, True)

        @over("spec, dtype", typed if HAS_GRAPHS else [])
        def test_saved(self, spec: OpSpec, dtype: str) -> None:
            _for_samples(check_exported, spec, dtype)

        @where(lambda spec: HAS_GRAPHS and HAS_ONNX)
        def test_onnx(self, spec: OpSpec) -> None:
            _for_samples(check_exported, spec, usual_dtype(spec), True)

        @where(lambda spec: spec.errors)
        def test_errors(self, spec: OpSpec) -> None:
            for error in spec.errors:
                with _noting(spec, error.sample):
                    call = Call(error.sample, usual_dtype(spec))
                    with pytest.raises(error.kind, match=error.pattern) as raised:
                        call.run(spec.op)
                        paddle.device.synchronize()  # A GPU reports bad values late.
                    assert spec.name in str(raised.value), "the message must name the operator"

    return Suite
