"""Rewrites a saved model to keep and apply its large weights in half precision."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator

import paddle
from paddle._errors import invalid_argument, unimplemented
from paddle._graph.formats.writing import write_files
from paddle._graph.ir import Call, Graph, Value, map_leaves
from paddle._graph.passes.analysis import all_blocks, mutable_values, operands
from paddle._graph.passes.simplify import drop_dead_calls
from paddle._graph.tracer import tracing
from paddle.inference.config import Config, PathLike
from paddle.inference.engine import portable_graph
from paddle.inference.enums import PlaceType, PrecisionType

__all__ = ["convert_to_mixed_precision"]

_DTYPES = {PrecisionType.Half: paddle.float16, PrecisionType.Bfloat16: paddle.bfloat16}

# The operators that are converted, each with the names by which a black list may know it.
_PRODUCTS = {"linear", "matmul", "matmul_v2", "mul", "fc"}
_CONVERTED = {
    "conv2d": {"conv2d", "depthwise_conv2d"},
    "conv2d_transpose": {"conv2d_transpose", "depthwise_conv2d_transpose"},
    "conv3d": {"conv3d"},
    "linear": _PRODUCTS,
    "matmul": _PRODUCTS,
}


def convert_to_mixed_precision(
    model_file: PathLike,
    params_file: PathLike,
    mixed_model_file: PathLike,
    mixed_params_file: PathLike,
    mixed_precision: PrecisionType,
    backend: PlaceType,
    keep_io_types: bool = True,
    black_list: Collection[str] = (),
    **kwargs: Collection[str],
) -> None:
    """Save a copy of a model whose convolutions and linear layers work in half precision.

    Their weights then take half the space. All other operators stay in float32.

    Args:
        model_file, params_file: The model to read.
        mixed_model_file, mixed_params_file: Where to write. The program is always PIR JSON.
        mixed_precision: `PrecisionType.Half` or `PrecisionType.Bfloat16`.
        backend: `PlaceType.CPU` or `PlaceType.GPU`; the files are the same for both.
        keep_io_types: If false, the float32 inputs and outputs are converted too.
        black_list: Operators to leave in float32, such as "conv2d".
        kwargs: Only an empty `white_list`.
    """
    if mixed_precision not in _DTYPES:
        raise invalid_argument(f"mixed_precision must be Half or Bfloat16: {mixed_precision!r}.")
    if backend not in (PlaceType.CPU, PlaceType.GPU):
        raise invalid_argument(f"backend must be CPU or GPU, but is {backend!r}.")
    if refused := [key for key, value in kwargs.items() if key != "white_list" or value]:
        raise unimplemented(f"convert_to_mixed_precision does not support {refused[0]}.")
    from paddle.jit._saving import with_types  # Predictors do not need the tracer of `to_static`.

    graph = with_types(portable_graph(Config(model_file, params_file), keeps_float32=False))
    dtype = _DTYPES[mixed_precision]
    chosen = {name for name, known_as in _CONVERTED.items() if known_as.isdisjoint(black_list)}
    convert_graph(graph, dtype, chosen, keep_io_types)
    write_files(graph, os.fspath(mixed_model_file), os.fspath(mixed_params_file))


def convert_graph(
    graph: Graph,
    dtype: paddle.dtype,
    chosen: Collection[str] = _CONVERTED,
    keep_io_types: bool = True,
) -> None:
    with tracing(None), paddle.no_grad():
        _convert_calls(graph, dtype, chosen)
        if not keep_io_types:
            _convert_ends(graph, dtype)
        drop_dead_calls(graph)


def _convert_calls(graph: Graph, dtype: paddle.dtype, chosen: Collection[str]) -> None:
    constants = graph.captures.keys() - mutable_values(graph)
    halved: dict[Value, Value] = {}

    def converted(call: Call) -> Iterator[Call]:
        inputs = operands(call)
        has_weights = any(v.dtype == paddle.float32 for v in constants.intersection(inputs))
        if call.function.__name__ not in chosen or not has_weights:
            yield call
            return
        for value in inputs:
            if value not in constants:
                halved[value] = Value(value.shape, dtype)
                yield Call(paddle.cast, (value, dtype), {}, halved[value])
            elif value not in halved:
                x = graph.captures[value].cast(dtype)
                halved[value] = Value(tuple(x.shape), dtype)
                graph.captures[halved[value]] = x
        args, kwargs = map_leaves(
            lambda x: halved[x] if isinstance(x, Value) else x, (call.args, call.kwargs)
        )
        result = Value(call.results.shape, dtype)
        yield Call(call.function, args, kwargs, result)
        yield Call(paddle.cast, (result, paddle.float32), {}, call.results)

    for block in all_blocks(graph.body):
        block.calls = [new for call in block.calls for new in converted(call)]


def _convert_ends(graph: Graph, dtype: paddle.dtype) -> None:
    body = graph.body
    for values in (body.parameters, body.results):
        for index, inner in enumerate(values):
            if inner.dtype != paddle.float32:
                continue
            outer = values[index] = Value(inner.shape, dtype, inner.name)
            inner.name = None
            if values is body.parameters:
                body.calls.insert(0, Call(paddle.cast, (outer, paddle.float32), {}, inner))
            else:
                body.calls.append(Call(paddle.cast, (inner, dtype), {}, outer))
