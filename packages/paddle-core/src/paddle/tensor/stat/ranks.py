"""Medians and quantiles: the values at given ranks among the sorted elements."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from paddle import _C
from paddle._arguments import check_rank, many_axes, one_of
from paddle._errors import invalid_argument
from paddle._op import op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype
from paddle.tensor._operands import floating, holds_anywhere, tensor
from paddle.tensor._overloads import torch_form
from paddle.tensor._positions import flat

if TYPE_CHECKING:
    from paddle._typing import Axes

__all__ = ["median", "nanmedian", "nanquantile", "quantile"]


# Complex dtypes are let through, to be refused by the sort.
_AVERAGED_AS_THEY_ARE = (dtype.FLOAT32, dtype.FLOAT64, dtype.COMPLEX64, dtype.COMPLEX128)
_Interpolation = Literal["linear", "higher", "lower", "midpoint", "nearest"]


class _Ranking:
    """The elements of `x` that are reduced together, sorted, as the rows of a matrix.

    Attributes:
        counts: How many elements of each row take part, as a column. NaNs are sorted after them.
        undefined: The rows whose result is NaN, as a column.
        shape: The shape that a column of results is given in the end.
    """

    def __init__(self, x: Tensor, axis: Axes | None, keepdim: bool, skip_nan: bool) -> None:
        axes = many_axes(axis, x.ndim)[: x.ndim]
        kept = [each for each in range(x.ndim) if each not in axes]
        self.shape = [
            size if each in kept else 1
            for each, size in enumerate(x.shape)
            if keepdim or each in kept
        ]
        height, width = math.prod(self.shape), math.prod(x.shape[each] for each in axes)
        self.rows = _C.view(_C.permute(x, kept + axes), [height, width])
        if width == 0:
            if not x.dtype.is_floating_point:
                raise invalid_argument(f"the axes {axes} of shape {list(x.shape)} are empty.")
            self.rows = _C.concat(
                [self.rows, _C.full([height, 1], math.nan, x.dtype, x._device)], 1
            )
        self.order = _C.argsort(self.rows, 1)
        self.counts = _C.sum(_C.cast(self.rows == self.rows, dtype.INT64), 1, True)
        self.undefined = self.counts == 0 if skip_nan else self.counts < self.rows.shape[1]

    def origins(self, ranks: Tensor) -> Tensor:
        """The positions of the elements with these ranks; in an undefined row, of its first NaN."""
        return _C.take_along_axis(self.order, _C.where(self.undefined, self.counts, ranks), 1)

    def values(self, ranks: Tensor) -> Tensor:
        return _C.take_along_axis(self.rows, self.origins(ranks), 1)

    def shared(self, values: Tensor) -> Tensor:
        """The same column of values, with its gradient spread over all elements equal to it."""
        if not values.dtype.is_floating_point:
            return values
        equals = _C.where(self.rows == values, self.rows, -math.inf)
        return _C.where(self.undefined, values, _C.max(equals, 1, True))


def _median(x: Tensor, axis: Axes | None, keepdim: bool, mode: str, skip_nan: bool) -> Any:
    tensor(x)
    if one_of(mode, ("avg", "min"), "mode") == "avg" and x.dtype not in _AVERAGED_AS_THEY_ARE:
        return _C.cast(_median(_C.cast(x, dtype.FLOAT64), axis, keepdim, mode, skip_nan), "float32")
    ranking = _Ranking(x, axis, keepdim, skip_nan)
    middle = (ranking.counts - 1) // 2
    low = ranking.values(middle)
    if mode == "avg":
        high = ranking.values(ranking.counts // 2)
        return _C.view(
            _C.where(low == high, ranking.shared(low), low / 2 + high / 2), ranking.shape
        )
    if axis is None or isinstance(axis, list | tuple):
        return _C.view(ranking.shared(low), ranking.shape)
    origins = ranking.origins(middle)
    if skip_nan:
        origins = _C.where(ranking.undefined, -1, origins)
    return _C.view(low, ranking.shape), _C.view(origins, ranking.shape)


def _torch_median(
    input: Tensor, dim: int | None = None, keepdim: bool = False, **options: Any
) -> Any:
    return median(input, dim, keepdim, **{"mode": "min", **options})


@torch_form(_torch_median, "input", "dim", by_position=False)
@op
def median(
    x: Tensor,
    axis: int | None = None,
    keepdim: bool = False,
    mode: Literal["avg", "min"] = "avg",
    name: str | None = None,
    *,
    out: Tensor | tuple[Tensor, Tensor] | None = None,
) -> Any:
    """The middle value along an axis; NaN if there is a NaN.

    Args:
        x: A real tensor.
        axis: The axis to reduce, by default all.
        keepdim: Whether the reduced axes stay, with size 1.
        mode: Of two middle elements, "avg" takes the mean (float32 unless `x` is float64) and
            "min" the smaller. With PyTorch's `input=` or `dim=`, the default is "min".

    Returns:
        The medians; under "min" with an axis, a tuple of them and their positions.

    Examples:
        >>> paddle.median(paddle.to_tensor([4, 1, 2, 9])).item()
        3.0
    """
    if isinstance(axis, list | tuple):
        raise invalid_argument(f"axis must be None or one integer, but is {axis}.")
    return _median(x, axis, keepdim, mode, skip_nan=False)


@op
def nanmedian(
    x: Tensor,
    axis: Axes | None = None,
    keepdim: bool = False,
    mode: Literal["avg", "min"] = "avg",
    name: str | None = None,
) -> Any:
    """The middle value of the elements that are not NaN.

    Args:
        x: A real tensor.
        axis: The axes to reduce, by default all.
        keepdim: Whether the reduced axes stay, with size 1.
        mode: Of two middle elements, "avg" takes the mean (float32 unless `x` is float64) and
            "min" the smaller.

    Returns:
        The medians; under "min" with an int for `axis`, a tuple of them and their positions, which
        are -1 where all elements are NaN.

    Examples:
        >>> paddle.nanmedian(paddle.to_tensor([1.0, float("nan"), 2.0])).item()
        1.5
    """
    if isinstance(axis, list | tuple) and not axis:
        raise invalid_argument("axis must name at least one axis, but is empty.")
    return _median(x, axis, keepdim, mode, skip_nan=True)


def _fractions(q: float | Sequence[float] | Tensor, x: Tensor) -> Tensor:
    """The quantiles to find, as a checked float64 row."""
    if isinstance(q, Tensor):
        check_rank(q, "q", 0, 1)
    else:
        q = _C.to_device(_C.from_array(np.array(q, np.float64, ndmin=1)), x._device)
    row = flat(_C.cast(q, dtype.FLOAT64))
    if len(row) == 0 or holds_anywhere(~((row >= 0) & (row <= 1))):
        raise invalid_argument(f"q must hold numbers from 0 to 1, but is {q.tolist()}.")
    return row


def _quantile(
    x: Tensor,
    q: float | Sequence[float] | Tensor,
    axis: Axes | None,
    keepdim: bool,
    interpolation: _Interpolation,
    skip_nan: bool,
) -> Tensor:
    tensor(x)
    one_of(interpolation, ("linear", "lower", "higher", "nearest", "midpoint"), "interpolation")
    fractions = _fractions(q, x)
    x = floating(x)
    ranking = _Ranking(x, axis, keepdim, skip_nan)
    ranks = _C.cast(ranking.counts - 1, dtype.FLOAT64) * fractions

    def at(rounding: Callable[[Tensor], Tensor]) -> Tensor:
        return ranking.values(_C.cast(rounding(ranks), dtype.INT64))

    if interpolation in ("linear", "midpoint"):
        low, high = at(_C.floor), at(_C.ceil)
        weight = _C.cast(ranks - _C.floor(ranks), x.dtype) if interpolation == "linear" else 0.5
        # Equal ends need no blend, which would round them, or make NaN of infinities.
        result = _C.where(low == high, low, low * (1 - weight) + high * weight)
    else:
        result = at({"lower": _C.floor, "higher": _C.ceil, "nearest": _C.round}[interpolation])
    leading = [len(fractions)] if len(fractions) > 1 else []
    return _C.view(_C.contiguous(_C.transpose(result, 0, 1)), leading + ranking.shape)


@op
def quantile(
    x: Tensor,
    q: float | Sequence[float] | Tensor,
    axis: Axes | None = None,
    keepdim: bool = False,
    interpolation: _Interpolation = "linear",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The value below which a given share of the elements lies; NaN if there is a NaN.

    Args:
        x: A real tensor; integers give the default floating-point dtype.
        q: The share, from 0 to 1. Two or more give the result a new first axis.
        axis: The axes to reduce, by default all.
        keepdim: Whether the reduced axes stay, with size 1.
        interpolation: How to choose between two neighbours: "linear", "lower", "higher",
            "nearest" or "midpoint".

    Examples:
        >>> paddle.quantile(paddle.to_tensor([0.0, 4.0, 8.0]), [0.25, 1.0]).tolist()
        [2.0, 8.0]
    """
    return _quantile(x, q, axis, keepdim, interpolation, skip_nan=False)


@op
def nanquantile(
    x: Tensor,
    q: float | Sequence[float] | Tensor,
    axis: Axes | None = None,
    keepdim: bool = False,
    interpolation: _Interpolation = "linear",
) -> Tensor:
    """Like `quantile`, over the elements that are not NaN.

    Args:
        x: A real tensor; integers give the default floating-point dtype.
        q: The share, from 0 to 1. Two or more give the result a new first axis.
        axis: The axes to reduce, by default all.
        keepdim: Whether the reduced axes stay, with size 1.
        interpolation: How to choose between two neighbours, as in `quantile`.

    Examples:
        >>> paddle.nanquantile(paddle.to_tensor([0.0, float("nan"), 8.0]), 0.25).item()
        2.0
    """
    return _quantile(x, q, axis, keepdim, interpolation, skip_nan=True)
