"""Runs a row's operator as a saved model, or in ONNX Runtime."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import paddle
from optable.calls import map_leaves
from optable.graphs import trace
from paddle._graph.formats import pir
from paddle._graph.formats.exporter import Exporter
from paddle._graph.formats.reading import build_graph
from paddle._graph.formats.writing import lowered
from paddle._graph.interpreter import as_function
from paddle._graph.ir import Value, values_in

Runner = Callable[[Exporter, list[paddle.Tensor]], Sequence[paddle.Tensor]]


class NoForm(Exception):
    """The format, or the runtime, has nothing for this call."""


def read_back(exporter: Exporter, inputs: list[paddle.Tensor]) -> Sequence[paddle.Tensor]:
    program = pir.parse(pir.serialize(exporter.program))
    return as_function(build_graph(program, exporter.weights))(*inputs)


def run_in_onnx(exporter: Exporter, inputs: list[paddle.Tensor]) -> Sequence[paddle.Tensor]:
    import onnxruntime
    from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NoKernel

    from paddle.onnx._builder import model_of

    # ONNX Runtime has no complex numbers, and on empty tensors it may even crash.
    if any(x.is_complex() or x.size == 0 for x in inputs):
        raise NoForm
    # Its ReduceMax and ReduceMin may pass over NaN, as the manual says.
    has_extremes = any(each.name in ("1.max", "1.min") for each in exporter.program.walk())
    if has_extremes and any(x.isnan().any() for x in inputs):
        raise NoForm
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        model = model_of(exporter.program, exporter.weights, 20)
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    except (NotImplementedError, NoKernel):
        raise NoForm from None
    feeds = {each.name: x.numpy() for each, x in zip(model.graph.input, inputs, strict=True)}
    return [paddle.to_tensor(array) for array in session.run(None, feeds)]


def exported(op: Callable[..., Any], runner: Runner) -> Callable[..., Any]:
    """`op` by way of the operations that a file would hold."""

    @functools.wraps(op)
    def run(*args: Any, **kwargs: Any) -> Any:
        graph, inputs = trace(op, args, kwargs)
        if not any(values_in(graph.body.results)):
            raise NoForm
        try:
            exporter = lowered(graph)
        except NotImplementedError:
            raise NoForm from None
        results = iter(runner(exporter, inputs))
        return map_leaves(
            lambda x: next(results) if isinstance(x, Value) else x, graph.body.results
        )

    return run
