"""Scans: the running sum, product or extreme along an axis."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import out_of_range
from paddle._op import op
from paddle._tensor import Tensor
from paddle.tensor._operands import floating, is_inexact, tensor
from paddle.tensor._positions import index_dtype, lanes

if TYPE_CHECKING:
    from paddle._typing import DTypeLike, IntLike

__all__ = ["cummax", "cummin", "cumprod", "cumprod_", "cumsum", "cumsum_", "logcumsumexp"]


def _scan(
    kernel: Callable[[Tensor, int], Tensor],
    x: Tensor,
    axis: IntLike | None,
    dtype: DTypeLike | None,
) -> Tensor:
    source, along = lanes(x, axis)
    result = kernel(source if dtype is None else _C.cast(source, dtype), along)
    return result if axis is None or x.ndim else _C.squeeze(result, 0)


@op
def cumsum(
    x: Tensor,
    axis: IntLike | None = None,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The running sum along an axis.

    Args:
        x: Any tensor.
        axis: The axis. By default `x` is flattened.
        dtype: What `x` is converted to first; by default integers and booleans become int64.

    Examples:
        >>> paddle.cumsum(paddle.to_tensor([1, 2, 3])).tolist()
        [1, 3, 6]
    """
    rank = max(tensor(x).ndim, 1)
    if isinstance(axis, int) and not -rank <= axis < rank:
        raise out_of_range(f"axis {axis} is out of range for shape {list(x.shape)}.")
    if dtype is None and not is_inexact(x.dtype):
        dtype = "int64"
    return _scan(_C.cumsum, x, axis, dtype)


@op
def cumsum_(
    x: Tensor, axis: IntLike | None = None, dtype: DTypeLike | None = None, name: str | None = None
) -> Tensor:
    """Like `cumsum`, but write the result into `x` and return it.

    Args:
        x: Any tensor.
        axis: The axis. By default `x` is flattened.
        dtype: What `x` is converted to first; by default it keeps its dtype.

    Examples:
        >>> paddle.to_tensor([1, 2, 3]).cumsum_().tolist()
        [1, 3, 6]
    """
    _C.overwrite(x, _scan(_C.cumsum, x, axis, dtype))
    return x


@op(spellings={"axis": "dim"})
def cumprod(
    x: Tensor,
    dim: int | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """The running product along an axis.

    Args:
        x: Any tensor.
        dim: The axis. By default `x` is flattened.
        dtype: What `x` is converted to first.

    Examples:
        >>> paddle.cumprod(paddle.to_tensor([2, 3, 4])).tolist()
        [2, 6, 24]
    """
    return _scan(_C.cumprod, x, dim, dtype)


@op
def cumprod_(
    x: Tensor, dim: int | None = None, dtype: DTypeLike | None = None, name: str | None = None
) -> Tensor:
    """Like `cumprod`, but write the result into `x` and return it.

    Args:
        x: Any tensor.
        dim: The axis. By default `x` is flattened.
        dtype: What `x` is converted to first.

    Examples:
        >>> paddle.to_tensor([2, 3, 4]).cumprod_().tolist()
        [2, 6, 24]
    """
    # The gradient needs the old value, which the write destroys.
    _C.overwrite(x, cumprod(_C.clone(x), dim, dtype=dtype))
    return x


@op
def logcumsumexp(
    x: Tensor, axis: int | None = None, dtype: DTypeLike | None = None, name: str | None = None
) -> Tensor:
    """The logarithm of the running sum of `exp(x)` along an axis, without overflow.

    Args:
        x: A real tensor.
        axis: The axis. By default `x` is flattened.
        dtype: What `x` is converted to first; by default integers take the default float dtype.

    Examples:
        >>> paddle.logcumsumexp(paddle.to_tensor([0.0, 1000.0])).tolist()
        [0.0, 1000.0]
    """
    return _scan(_C.logcumsumexp, floating(x) if dtype is None else x, axis, dtype)


def _running_extreme(
    find: Callable[[Tensor, int], Tensor], x: Tensor, axis: int | None, dtype: DTypeLike
) -> tuple[Tensor, Tensor]:
    source, along = lanes(x, axis)
    shape = source.shape if axis is None else x.shape
    indices = find(source, along)
    values = _C.take_along_axis(source, indices, along)
    return _C.view(values, shape), _C.view(_C.cast(indices, index_dtype(dtype)), shape)


@op
def cummax(
    x: Tensor, axis: int | None = None, dtype: DTypeLike = "int64", name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The running maximum along an axis, and the last position so far that holds it.

    Args:
        x: A real tensor. From a NaN on, the result is NaN.
        axis: The axis. By default `x` is flattened.
        dtype: The dtype of the positions, int32 or int64.

    Examples:
        >>> values, indices = paddle.cummax(paddle.to_tensor([2, 1, 3]))
        >>> values.tolist(), indices.tolist()
        ([2, 2, 3], [0, 0, 2])
    """
    return _running_extreme(_C.running_argmax, x, axis, dtype)


@op
def cummin(
    x: Tensor, axis: int | None = None, dtype: DTypeLike = "int64", name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The running minimum along an axis, and the last position so far that holds it.

    Args:
        x: A real tensor. From a NaN on, the result is NaN.
        axis: The axis. By default `x` is flattened.
        dtype: The dtype of the positions, int32 or int64.

    Examples:
        >>> values, indices = paddle.cummin(paddle.to_tensor([2, 1, 3]))
        >>> values.tolist(), indices.tolist()
        ([2, 1, 1], [0, 1, 1])
    """
    return _running_extreme(_C.running_argmin, x, axis, dtype)
