"""Reductions along axes."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import invalid_argument
from paddle._op import op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype as DType
from paddle.tensor._operands import (
    converted,
    floating,
    tensor,
    widened,
)

if TYPE_CHECKING:
    from paddle._typing import (
        Axes,
        DTypeLike,
    )

__all__ = [
    "all",
    "amax",
    "amin",
    "any",
    "count_nonzero",
    "logsumexp",
    "max",
    "mean",
    "min",
    "nanmean",
    "nansum",
    "prod",
    "reduce_as",
    "sum",
]


_SUMMED_AS_INT64 = (DType.BOOL, DType.INT32)


@op
def sum(
    x: Tensor,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The sum of the elements along some axes.

    Args:
        x: A tensor of any dtype.
        axis: The axes to reduce. None and the empty list mean all of them.
        dtype: If given, `x` is converted to it first. If None, bool and int32 give int64.
        keepdim: Whether to keep the reduced axes, with size 1.

    Examples:
        >>> paddle.sum(paddle.to_tensor([[1, 2], [3, 4]]), axis=0).tolist()
        [4, 6]
    """
    if isinstance(dtype, bool):  # PyTorch's order of arguments.
        dtype, keepdim = keepdim or None, dtype
    if dtype is not None:
        x = _C.cast(x, dtype)
    elif isinstance(x, Tensor) and x.dtype in _SUMMED_AS_INT64:
        x = _C.cast(x, DType.INT64)
    return _C.sum(x, axis, keepdim)


@op
def mean(
    x: Tensor,
    axis: Axes | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The mean of the elements along some axes.

    Args:
        x: A tensor. The mean of integers is an integer, rounded towards zero.
        axis: The axes to reduce. None and the empty list mean all of them.
        keepdim: Whether to keep the reduced axes, with size 1.
        dtype: If given, `x` is converted to it first.

    Examples:
        >>> paddle.mean(paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]]), axis=0).tolist()
        [2.0, 3.0]
    """
    return _C.mean(x if dtype is None else _C.cast(x, dtype), axis, keepdim)


@op
def prod(
    x: Tensor,
    axis: Axes | None = None,
    keepdim: bool = False,
    dtype: DTypeLike | None = None,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """The product of the elements along some axes.

    Args:
        x: A tensor, whose dtype the result keeps.
        axis: The axes to reduce. None and the empty list mean all of them.
        keepdim: Whether to keep the reduced axes, with size 1.
        dtype: If given, `x` is converted to it first.

    Examples:
        >>> paddle.prod(paddle.to_tensor([[1, 2], [3, 4]]), axis=0).tolist()
        [3, 8]
    """
    return _C.prod(converted(x, dtype), axis, keepdim)


@op(clashes=True)
def max(
    x: Tensor, axis: Axes | None = None, keepdim: bool = False, name: str | None = None
) -> Tensor:
    """The largest element along some axes, or NaN if there is one. Ties split the gradient.

    Args:
        x: A real tensor.
        axis: The axes to reduce. None and the empty list mean all of them.
        keepdim: Whether to keep the reduced axes, with size 1.

    Examples:
        >>> paddle.max(paddle.to_tensor([[1, 2], [3, 4]]), axis=0).tolist()
        [3, 4]
    """
    return _C.max(x, axis, keepdim)


@op
def amax(
    x: Tensor,
    axis: Axes | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The same as `max`, but it also takes PyTorch's keywords.

    Args:
        x: A real tensor.
        axis: The axes to reduce. None and the empty list mean all of them.
        keepdim: Whether to keep the reduced axes, with size 1.

    Examples:
        >>> paddle.amax(paddle.to_tensor([[1, 2], [3, 4]]), dim=1).tolist()
        [2, 4]
    """
    return _C.max(x, axis, keepdim)


@op(clashes=True)
def min(
    x: Tensor, axis: Axes | None = None, keepdim: bool = False, name: str | None = None
) -> Tensor:
    """The smallest element along some axes, or NaN if there is one. Ties split the gradient.

    Args:
        x: A real tensor.
        axis: The axes to reduce. None and the empty list mean all of them.
        keepdim: Whether to keep the reduced axes, with size 1.

    Examples:
        >>> paddle.min(paddle.to_tensor([[1, 2], [3, 4]]), axis=0).tolist()
        [1, 2]
    """
    return _C.min(x, axis, keepdim)


@op
def amin(
    x: Tensor,
    axis: Axes | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The same as `min`, but it also takes PyTorch's keywords.

    Args:
        x: A real tensor.
        axis: The axes to reduce. None and the empty list mean all of them.
        keepdim: Whether to keep the reduced axes, with size 1.

    Examples:
        >>> paddle.amin(paddle.to_tensor([[1, 2], [3, 4]]), dim=1).tolist()
        [1, 3]
    """
    return _C.min(x, axis, keepdim)


@op
def all(
    x: Tensor,
    axis: Axes | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Whether every element along some axes is non-zero.

    Args:
        x: A tensor of any dtype.
        axis: The axes to reduce. None and the empty list mean all of them.
        keepdim: Whether to keep the reduced axes, with size 1.

    Examples:
        >>> paddle.all(paddle.to_tensor([[1, 0], [1, 1]]), axis=1).tolist()
        [False, True]
    """
    return _C.all(x, axis, keepdim)


@op
def any(
    x: Tensor,
    axis: Axes | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Whether any element along some axes is non-zero.

    Args:
        x: A tensor of any dtype.
        axis: The axes to reduce. None and the empty list mean all of them.
        keepdim: Whether to keep the reduced axes, with size 1.

    Examples:
        >>> paddle.any(paddle.to_tensor([[1, 0], [1, 1]]), axis=1).tolist()
        [True, True]
    """
    return _C.any(x, axis, keepdim)


@op
def logsumexp(
    x: Tensor,
    axis: Axes | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """`log(sum(exp(x)))` along some axes, without overflow.

    Args:
        x: A real tensor; integers give the default floating-point dtype.
        axis: The axes to reduce. None and the empty list mean all of them.
        keepdim: Whether to keep the reduced axes, with size 1.

    Examples:
        >>> paddle.logsumexp(paddle.to_tensor([1000.0, 1000.0])).numpy().round(3)
        np.float32(1000.693)
    """
    x = floating(x)
    values = widened(x)
    if x._numel == 0:
        return _C.log(_C.sum(x, axis, keepdim))
    peak = _C.max(_C.detach(values), axis, True)
    peak = _C.where(_C.isfinite(peak), peak, 0)
    logs = _C.log(_C.sum(_C.exp(values - peak), axis, keepdim))
    return _C.cast(logs + _C.view(peak, logs.shape), x.dtype)


@op
def nansum(
    x: Tensor,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    keepdim: bool = False,
    name: str | None = None,
) -> Tensor:
    """Like `sum`, counting NaN as zero.

    Args:
        x: A tensor of any dtype.
        axis: The axes to reduce. None and the empty list mean all of them.
        dtype: If given, `x` is converted to it first.
        keepdim: Whether to keep the reduced axes, with size 1.

    Examples:
        >>> paddle.nansum(paddle.to_tensor([1.0, np.nan, 2.0])).tolist()
        3.0
    """
    return sum(_C.where(_C.isnan(x), False, x), axis, dtype, keepdim)


@op
def nanmean(
    x: Tensor, axis: Axes | None = None, keepdim: bool = False, name: str | None = None
) -> Tensor:
    """The mean of the elements that are not NaN, along some axes.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.
        axis: The axes to reduce. None and the empty list mean all of them.
        keepdim: Whether to keep the reduced axes, with size 1.

    Examples:
        >>> paddle.nanmean(paddle.to_tensor([1.0, np.nan, 2.0])).tolist()
        1.5
    """
    x = floating(x)
    total = nansum(widened(x), axis, keepdim=keepdim)
    count = _C.cast(sum(~_C.isnan(x), axis, keepdim=keepdim), total.dtype)
    return _C.cast(total / count, x.dtype)


@op
def count_nonzero(
    x: Tensor, axis: Axes | None = None, keepdim: bool = False, name: str | None = None
) -> Tensor:
    """The number of non-zero elements along some axes, as int64.

    Args:
        x: A tensor of any dtype.
        axis: The axes to reduce. None and the empty list mean all of them.
        keepdim: Whether to keep the reduced axes, with size 1.

    Examples:
        >>> paddle.count_nonzero(paddle.to_tensor([[1, 0], [2, 3]]), axis=1).tolist()
        [1, 2]
    """
    return sum(_C.cast(x, DType.BOOL), axis, keepdim=keepdim)


@op
def reduce_as(x: Tensor, target: Tensor, name: str | None = None) -> Tensor:
    """Sum `x` down to the shape of `target`, undoing a broadcast.

    Args:
        x: A tensor, whose dtype the result keeps.
        target: A tensor whose shape broadcasts to that of `x`.

    Examples:
        >>> paddle.reduce_as(paddle.ones([2, 3]), paddle.ones([3])).tolist()
        [2.0, 2.0, 2.0]
    """
    sizes = [1] * (tensor(x).ndim - tensor(target, "target").ndim) + target.shape
    axes = [axis for axis, size in enumerate(x.shape) if sizes[axis] != size]
    if target.ndim > x.ndim or builtins.any(sizes[axis] != 1 for axis in axes):
        raise invalid_argument(f"shape {list(x.shape)} cannot be summed to {list(target.shape)}.")
    return _C.view(_C.sum(x, axes) if axes else _C.clone(x), target.shape)
