"""Rules for the operations that make tensors."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import paddle
from paddle._graph import arrays
from paddle._graph.formats.importer import Constant, Importer
from paddle._graph.formats.rules.declare import Operand, direct, ints, number, rule
from paddle._graph.ir import Value
from paddle.tensor._indexing import getitem

_LARGEST_SPELLED_OUT = 64

direct("arange", paddle.arange, "start:number", "end:number", "step:number", "dtype=")
direct("assign", paddle.assign, "x")
direct("assign_out_", paddle.assign, "x", "output")
direct("cast", paddle.cast, "x", "dtype=")
direct("empty", paddle.zeros, "shape:ints", "dtype=")
direct("empty_like", paddle.zeros_like, "x", "dtype=")
direct("eye", paddle.eye, "num_rows:int", "num_columns:int", "dtype=")
direct("full_with_tensor", paddle.full, "fill_value:number", "shape:ints", "dtype=")
direct("gaussian", paddle.tensor.gaussian, "shape:ints", "mean=", "std=", "seed=", "dtype=")
direct("linspace", paddle.linspace, "start:number", "stop:number", "num:int", "dtype=")
direct("memcpy", paddle.assign, "x")
direct("numel", paddle.numel, "x")
direct("randint", paddle.randint, "shape:ints", "low=", "high=", "dtype=")
direct("share_data_", paddle.Tensor.detach, "x")
direct("uniform", paddle.uniform, "shape:ints", "min:number", "max:number", "seed=", "dtype=")

direct("array_length", arrays.array_length, "array")
direct("array_read", arrays.array_read, "array", "index:int")
direct("array_to_tensor", arrays.array_to_tensor, "array", "axis=", "use_stack=", results=2)
direct("array_write_", arrays.array_write_, "array", "x", "index:int")
direct("create_array", arrays.create_array)


def _element(value: Any, dtype: str) -> Any:
    """Files keep integers and truth values as floats."""
    if dtype == "bool":
        return bool(value)
    return int(value) if "int" in dtype else value


def constant(values: Sequence[Any], shape: Sequence[int], dtype: str) -> Constant:
    """A constant of the elements that an attribute lists."""
    if len(values) != math.prod(shape):
        raise ValueError(f"{len(values)} values do not make a tensor of shape {list(shape)}")
    return Constant(tuple(_element(value, dtype) for value in values), tuple(shape), dtype)


@rule("full")
def _full(importer: Importer, *, shape: list[int], value: Any, dtype: str) -> Operand:
    if math.prod(shape) <= _LARGEST_SPELLED_OUT:
        return constant([value] * math.prod(shape), shape, dtype)
    return importer.call(paddle.full, shape, _element(value, dtype), dtype)


@rule("fill_constant")
def _fill_constant(
    importer: Importer, shape: Operand, value: Operand, *, dtype: str, str_value: str = ""
) -> Operand:
    shape, value = ints(shape), number(value)
    if isinstance(value, Value):
        return importer.call(paddle.full, shape, value, dtype)
    if str_value:  # The attribute `value` has only the precision of a float32.
        value = int(str_value) if str_value.lstrip("-").isdigit() else float(str_value)
    if isinstance(shape, list) and all(isinstance(size, int) for size in shape):
        return _full(importer, shape=shape, value=value, dtype=dtype)
    return importer.call(paddle.full, shape, _element(value, dtype), dtype)


@rule("full_batch_size_like")
def _full_batch_size_like(
    importer: Importer,
    x: Operand,
    *,
    shape: list[int],
    value: Any,
    dtype: str,
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
) -> Value:
    sizes: list[Operand] = list(shape)
    sizes[output_dim_idx] = importer.call(getitem, importer.call(paddle.shape, x), input_dim_idx)
    return importer.call(paddle.full, sizes, _element(value, dtype), dtype)


@rule("full_int_array")
def _full_int_array(importer: Importer, *, value: list[int], dtype: str) -> Constant:
    return constant(value, [len(value)], dtype)


@rule("full_like")
def _full_like(
    importer: Importer, x: Operand, value: Operand, *, dtype: str | None = None
) -> Value:
    return importer.call(paddle.full_like, x, number(value), dtype)


@rule("assign_value assign_value_")
def _assign_value(
    importer: Importer, output: Operand = None, *, shape: list[int], values: list[Any], dtype: str
) -> Operand:
    made = constant(values, shape, dtype)
    return importer.call(paddle.assign, made, output) if isinstance(output, Value) else made


@rule("shape64")
def _shape64(importer: Importer, x: Operand) -> Value:
    return importer.call(paddle.shape, x)


@rule("shape")
def _shape(importer: Importer, x: Operand) -> Value:
    return importer.call(paddle.cast, importer.call(paddle.shape, x), "int32")


@rule("meshgrid")
def _meshgrid(importer: Importer, inputs: list[Operand]) -> list[Value]:
    return importer.call_many(len(inputs), paddle.meshgrid, *inputs)
