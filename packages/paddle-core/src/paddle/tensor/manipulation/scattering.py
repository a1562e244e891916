"""Operators that write or accumulate values at given positions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from paddle import _C
from paddle._arguments import check_rank, one_axis, one_of
from paddle._errors import invalid_argument, invalid_type, out_of_range
from paddle._op import inplace, op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype
from paddle.tensor._operands import is_inexact, tensor
from paddle.tensor._overloads import torch_form
from paddle.tensor._positions import (
    check_index,
    check_lane_indices,
    check_lanes_fit,
    check_same_dtype,
    coordinates,
    existing_axis,
    flat,
    index_list,
    tensor_like,
    tensor_list,
    with_size,
)
from paddle.tensor.creation import assign

if TYPE_CHECKING:
    from paddle._typing import Number, Operand, ShapeLike

__all__ = [
    "index_add",
    "index_add_",
    "index_fill",
    "index_fill_",
    "index_put",
    "index_put_",
    "put_along_axis",
    "put_along_axis_",
    "scatter",
    "scatter_",
    "scatter_add",
    "scatter_add_",
    "scatter_nd",
    "scatter_nd_add",
    "scatter_reduce",
]


_Mode = Literal["assign", "add", "multiply", "max", "min"]

_MODES: dict[str, _Mode] = {
    "assign": "assign",
    "add": "add",
    "sum": "add",
    "mean": "add",
    "mul": "multiply",
    "multiply": "multiply",
    "prod": "multiply",
    "amax": "max",
    "amin": "min",
}


@op
def put_along_axis(
    arr: Tensor,
    indices: Tensor,
    values: Operand,
    axis: int,
    reduce: str = "assign",
    include_self: bool = True,
    broadcast: bool = True,
) -> Tensor:
    """Copy `arr` with values put into each lane along an axis at that lane's own positions.

    Args:
        arr: Any tensor.
        indices: Positions along the axis, in a tensor with as many axes as `arr`.
        values: A number, or a tensor with the dtype of `arr`.
        axis: The axis.
        reduce: How values that meet combine: "assign" (the last wins), "add", "mul", "mean",
            "amax" or "amin".
        include_self: Whether the element of `arr` takes part in the combination.
        broadcast: Whether `indices` is broadcast along the other axes of `arr` (unless it is longer
            than `arr` along `axis`), and `values` to its shape. If not, `indices` may be shorter
            than either, and the rest of them is left out.

    Examples:
        >>> paddle.put_along_axis(paddle.zeros([2, 2]), paddle.to_tensor([[1], [0]]), 5, 1).tolist()
        [[0.0, 5.0], [5.0, 0.0]]
    """
    mode = _MODES[one_of(reduce, _MODES, "reduce")]
    check_lane_indices(arr, indices)
    if isinstance(values, Tensor):
        check_same_dtype(arr, values, "values")
    source = tensor_like(values, arr)
    if arr.ndim == 0:
        lane = put_along_axis(flat(arr), flat(indices), source, axis, reduce, include_self)
        return _C.squeeze(lane, 0)
    axis = one_axis(axis, arr.ndim)
    if broadcast and indices.shape[axis] <= arr.shape[axis]:
        indices = _C.broadcast_to(indices, with_size(arr.shape, axis, indices.shape[axis]))
    check_lanes_fit(indices, arr, "arr", axis)
    if not broadcast and source.ndim:
        source = _leading_corner(source, indices)
    source = _C.broadcast_to(source, indices.shape)

    if not include_self and mode != "assign":
        arr = _C.put_along_axis(arr, indices, _neutral(source, mode), axis, "assign")
    result = _C.put_along_axis(arr, indices, source, axis, mode)
    if reduce != "mean":
        return result
    start = _C.full(arr.shape, int(include_self), "int64", arr._device)
    ones = _C.full(indices.shape, 1, "int64", arr._device)
    counts = _C.cast(_C.maximum(_C.put_along_axis(start, indices, ones, axis, "add"), 1), arr.dtype)
    return result / counts if is_inexact(arr.dtype) else result // counts


def _leading_corner(values: Tensor, indices: Tensor) -> Tensor:
    """The part of `values` that `indices` has positions for."""
    if values.ndim != indices.ndim:
        raise invalid_argument(
            f"values must have {indices.ndim} axes, but has shape {list(values.shape)}."
        )
    check_lanes_fit(indices, values, "values")
    return values[tuple(slice(size) for size in indices.shape)]


def _neutral(values: Tensor, mode: _Mode) -> Tensor:
    """What leaves any of `values` unchanged when combined with it, in their shape."""
    number: float
    if mode in ("add", "multiply"):
        number = int(mode == "multiply")
    elif values.dtype.is_floating_point:
        number = math.inf if mode == "min" else -math.inf
    else:
        return values  # The extreme of a set stays when a member is counted twice.
    return _C.broadcast_to(tensor_like(number, values), values.shape)


def _one_source(src: Operand | None, value: Operand | None) -> Operand:
    source = value if src is None else src
    if source is None or (src is not None and value is not None):
        raise invalid_type("pass exactly one of `src` and `value`.")
    return source


def _torch_scatter(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Operand | None = None,
    reduce: str | None = None,
    out: Tensor | None = None,
    value: Operand | None = None,
) -> Tensor:
    source = _one_source(src, value)
    result = put_along_axis(input, index, source, dim, reduce or "assign", broadcast=False)
    return result if out is None else assign(result, out)


def _torch_scatter_(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Operand | None = None,
    reduce: str | None = None,
    value: Operand | None = None,
) -> Tensor:
    source = _one_source(src, value)
    return put_along_axis_(input, index, source, dim, reduce or "assign", broadcast=False)


@torch_form(_torch_scatter, "dim")
@op
def scatter(
    x: Tensor,
    index: Tensor,
    updates: Tensor,
    overwrite: bool = True,
    name: str | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """Copy `x` with some rows replaced.

    PyTorch's form, `scatter(input, dim, index, src)`, puts single elements like `put_along_axis`.

    Args:
        x: A tensor with at least one axis.
        index: The rows to replace, with shape [], [n] or [n, 1].
        updates: A new row for each position of `index`.
        overwrite: Whether the last of several rows for one position wins. If not, their sum does.

    Examples:
        >>> paddle.scatter(paddle.arange(3), paddle.to_tensor([0]), paddle.to_tensor([9])).tolist()
        [9, 1, 2]
    """
    existing_axis(x, 0)
    index = index_list(index)
    check_same_dtype(x, updates, "updates")
    if index.ndim and updates.ndim and len(updates) > len(index):
        updates = _C.slice(updates, 0, 0, len(index))
    _check_shape(updates, [*index.shape, *x.shape[1:]], "updates")
    if overwrite:
        return _C.scatter(x, 0, [index], updates, "assign")
    return _C.scatter(
        _C.scatter(x, 0, [index], tensor_like(0, x), "assign"), 0, [index], updates, "add"
    )


def _check_shape(values: Tensor, shape: list[int], name: str) -> None:
    if values.shape != shape:
        raise invalid_argument(f"{name} must have shape {shape}, but has {list(values.shape)}.")


@op
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """Copy `input` with `src` added into each lane along an axis, as in PyTorch.

    Args:
        input: Any tensor.
        dim: The axis.
        index: Positions along the axis, in a tensor no larger than `src`.
        src: The values to add.

    Examples:
        >>> x = paddle.zeros([2])
        >>> paddle.scatter_add(x, 0, paddle.to_tensor([1, 1]), paddle.ones([2])).tolist()
        [0.0, 2.0]
    """
    return put_along_axis(input, index, src, dim, "add", broadcast=False)


@op
def scatter_reduce(
    input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> Tensor:
    """Copy `input` with `src` combined into each lane along an axis, as in PyTorch.

    Args:
        input: Any tensor.
        dim: The axis.
        index: Positions along the axis, in a tensor no larger than `src`.
        src: The values to combine.
        reduce: "sum", "prod", "mean", "amax" or "amin".
        include_self: Whether the element of `input` takes part in the combination.

    Examples:
        >>> index, values = paddle.to_tensor([1, 1]), paddle.to_tensor([5, 3])
        >>> paddle.scatter_reduce(paddle.arange(2), 0, index, values, "amax").tolist()
        [0, 5]
    """
    return put_along_axis(input, index, src, dim, reduce, include_self, broadcast=False)


@op
def scatter_nd_add(x: Tensor, index: Tensor, updates: Tensor, name: str | None = None) -> Tensor:
    """Copy `x` with `updates` added at given coordinates.

    Args:
        x: Any tensor.
        index: Its last axis holds coordinates along the leading axes of `x`.
        updates: A tensor with the shape that `gather_nd(x, index)` has.

    Examples:
        >>> index = paddle.to_tensor([[1], [1]])
        >>> paddle.scatter_nd_add(paddle.ones([2]), index, paddle.ones([2])).tolist()
        [1.0, 3.0]
    """
    indices = coordinates(x, index)
    check_same_dtype(x, updates, "updates")
    _check_shape(updates, [*index.shape[:-1], *x.shape[index.shape[-1] :]], "updates")
    return _C.squeeze(_C.scatter(_C.unsqueeze(x, 0), 0, indices, updates, "add"), 0)


@op
def scatter_nd(index: Tensor, updates: Tensor, shape: ShapeLike, name: str | None = None) -> Tensor:
    """Zeros with `updates` added at given coordinates.

    Args:
        index: Its last axis holds coordinates along the leading axes of the result.
        updates: A tensor of shape `index.shape[:-1] + shape[index.shape[-1]:]`.
        shape: The shape of the result.

    Examples:
        >>> paddle.scatter_nd(paddle.to_tensor([[1]]), paddle.to_tensor([7]), [3]).tolist()
        [0, 7, 0]
    """
    tensor(updates, "updates")
    return scatter_nd_add(_C.full(shape, 0, updates.dtype, updates._device), index, updates)


def _torch_index_add(input: Tensor, dim: int, index: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    return index_add(input, tensor(index, "index"), dim, *args, **kwargs)


def _torch_index_add_(input: Tensor, dim: int, index: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    return index_add_(input, tensor(index, "index"), dim, *args, **kwargs)


@torch_form(_torch_index_add)
@op(spellings={"source": "value"})
def index_add(
    x: Tensor,
    index: Tensor,
    axis: int,
    value: Tensor,
    alpha: Number = 1,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Copy `x` with slices added along an axis. PyTorch's order, `(input, dim, index)`, works too.

    Args:
        x: A tensor with at least one axis.
        index: The 1-d positions.
        axis: The axis.
        value: A slice for each position.
        alpha: A factor for `value`.

    Examples:
        >>> index = paddle.to_tensor([1, 1])
        >>> paddle.index_add(paddle.zeros([2]), index, 0, paddle.ones([2])).tolist()
        [0.0, 2.0]
    """
    axis, index = existing_axis(x, axis), flat(index_list(index))
    tensor(value, "value")
    value = value if alpha == 1 else value * alpha
    check_same_dtype(x, value, "value")
    _check_shape(value, with_size(x.shape, axis, len(index)), "value")
    return _C.scatter(x, axis, [index], value, "add", as_value_error=True)


@op
def index_fill(
    x: Tensor, index: Tensor, axis: int, value: Number | Tensor, name: str | None = None
) -> Tensor:
    """Copy `x` with whole slices along an axis set to one number.

    Args:
        x: A tensor with at least one axis.
        index: The 1-d positions.
        axis: The axis.
        value: A number or a 0-d tensor.

    Examples:
        >>> paddle.index_fill(paddle.arange(3), paddle.to_tensor([0, 2]), 0, 9).tolist()
        [9, 1, 9]
    """
    index, number = index_list(index), tensor_like(value, x)
    check_rank(number, "value", 0)
    return _C.scatter(x, existing_axis(x, axis), [index], number, "assign")


@op(spellings={"values": "value"})
def index_put(
    x: Tensor,
    indices: Sequence[Tensor],
    value: Tensor,
    accumulate: bool = False,
    name: str | None = None,
) -> Tensor:
    """Copy `x` with `x[indices] = value` done to it.

    Args:
        x: A tensor with at least one axis.
        indices: Tensors of positions, or boolean masks, for the leading axes.
        value: Broadcast to the shape of `x[indices]`.
        accumulate: Whether to add the values instead.

    Examples:
        >>> rows = paddle.to_tensor([1, 1])
        >>> paddle.index_put(paddle.zeros([2]), [rows], paddle.ones([2]), accumulate=True).tolist()
        [0.0, 2.0]
    """
    check_same_dtype(x, value, "value")
    places: list[Tensor] = []
    for index in tensor_list(indices, "indices"):
        if index.dtype != dtype.BOOL:
            check_index(index, "each index")
            places.append(index)
        elif index.shape == (covered := x.shape[len(places) : len(places) + index.ndim]):
            places += _C.unbind(_C.nonzero(index), 1)
        else:
            raise out_of_range(
                f"a mask of shape {list(index.shape)} cannot index sizes {list(covered)}."
            )
    return _C.scatter(x, 0, places, value, "add" if accumulate else "assign")


put_along_axis_ = inplace(put_along_axis)
scatter_ = torch_form(_torch_scatter_, "dim")(inplace(scatter))
scatter_add_ = inplace(scatter_add)
index_add_ = torch_form(_torch_index_add_)(inplace(index_add))
index_fill_ = inplace(index_fill)
index_put_ = inplace(index_put)
