"""Histograms: how many elements, or how much weight, falls into each bin."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank
from paddle._errors import failed_assertion, invalid_argument, invalid_type
from paddle._op import op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype
from paddle.tensor._operands import holds_anywhere, tensor
from paddle.tensor._positions import at_least, flat

if TYPE_CHECKING:
    from paddle._typing import IntLike

__all__ = ["bincount", "histogram", "histogram_bin_edges", "histogramdd"]


def _tally(bins: Tensor, count: int, weights: Tensor | None) -> Tensor:
    """The int64 count, or the float64 weight, in each of the bins 0 to `count` - 1."""
    if weights is None:
        return _C.scatter(_C.full([count], 0, dtype.INT64, bins._device), 0, [bins], 1, "add")
    zeros = _C.full([count], 0, dtype.FLOAT64, bins._device)
    return _C.scatter(zeros, 0, [bins], flat(_C.cast(weights, dtype.FLOAT64)), "add")


def _tally_inside(bins: Tensor, inside: Tensor, count: int, weights: Tensor | None) -> Tensor:
    """Like `_tally`, with a spare bin that takes what is not `inside` and is then dropped."""
    return _tally(_C.where(inside, bins, count), count + 1, weights)[:count]


def _check_weights(weights: Tensor | None, shape: Sequence[int]) -> None:
    if weights is not None:
        tensor(weights, "weights")
        if weights.shape != shape:
            raise invalid_argument(
                f"weights must have shape {list(shape)}, but has {list(weights.shape)}."
            )


def _span(
    x: Tensor, low: float, high: float, from_data: bool, margin: float
) -> tuple[float, float]:
    """A checked range to divide into bins; one of no width is widened by `margin` on each side."""
    if from_data and x._numel:
        low, high = float(_C.min(x)), float(_C.max(x))
    if not (math.isfinite(high - low) and low <= high):
        raise invalid_argument(f"the range must be finite and ascending, but is [{low}, {high}].")
    return (low - margin, high + margin) if low == high else (low, high)


def _edges(low: float, high: float, bins: int, like: Tensor) -> Tensor:
    edges = _C.arange(
        low, (high - low) / at_least(bins, 1, "bins"), bins + 1, "float64", like._device
    )
    edges[-1] = high
    return edges


@op
def bincount(
    x: Tensor, weights: Tensor | None = None, minlength: IntLike = 0, name: str | None = None
) -> Tensor:
    """How often each of 0, 1, ... up to the largest element occurs.

    Args:
        x: A 1-d tensor of integers that are not negative.
        weights: What each element counts for. The result is then float32 if they are, else float64.
        minlength: The least number of bins.

    Examples:
        >>> paddle.bincount(paddle.to_tensor([1, 3, 1])).tolist()
        [0, 2, 0, 1]
    """
    check_rank(x, "x", 1)
    if not x.dtype.is_integer:
        raise invalid_type(f"x must hold integers, but is {x.dtype}.")
    _check_weights(weights, x.shape)
    if holds_anywhere(x < 0):
        raise invalid_argument(f"x must not be negative, but holds {int(_C.min(x))}.")
    count = max(at_least(minlength, 0, "minlength"), int(_C.max(x)) + 1 if len(x) else 0)
    totals = _tally(_C.cast(x, dtype.INT64), count, weights)
    single = weights is not None and weights.dtype == dtype.FLOAT32
    return _C.cast(totals, dtype.FLOAT32) if single else totals


@op
def histogram(
    input: Tensor,
    bins: int = 100,
    min: float = 0.0,
    max: float = 0.0,
    weight: Tensor | None = None,
    density: bool = False,
    name: str | None = None,
) -> Tensor:
    """Count the elements in bins of equal width. Only the last bin includes its upper edge.

    Args:
        input: A real tensor. Elements outside the range, and NaN, are left out.
        bins: The number of bins.
        min: The lower end of the range. If it equals `max`, the range is that of the elements.
        max: The upper end of the range.
        weight: What each element counts for.
        density: Whether to scale the result so that it integrates to 1.

    Returns:
        int64 counts; with `weight` or `density`, float32.

    Examples:
        >>> paddle.histogram(paddle.to_tensor([1.0, 2.0, 1.0, 4.0]), bins=3).tolist()
        [2, 1, 1]
    """
    values, bins = flat(_C.detach(input)), at_least(bins, 1, "bins")
    _check_weights(weight, input.shape)
    if values.dtype not in (dtype.FLOAT32, dtype.FLOAT64):
        values = _C.cast(values, dtype.FLOAT64)
    low, high = _span(values, float(min), float(max), min == max, margin=1.0)
    # Rounding in the elements' own precision keeps float32 0.7 in the bin that starts at 0.7.
    scaled = _C.clip((values - low) * bins / (high - low), 0, bins - 1)
    inside = (values >= low) & (values <= high)
    totals = _tally_inside(_C.cast(scaled, dtype.INT64), inside, bins, weight)
    if density:
        totals = _C.cast(totals, dtype.FLOAT64)
        totals = totals / (_C.sum(totals) * ((high - low) / bins))
    return totals if weight is None and not density else _C.cast(totals, dtype.FLOAT32)


@op
def histogram_bin_edges(
    input: Tensor, bins: int = 100, min: float = 0.0, max: float = 0.0, name: str | None = None
) -> Tensor:
    """The float32 edges of bins of equal width.

    Args:
        input: A real tensor.
        bins: The number of bins.
        min: The lower end of the range. If it and `max` are 0, the range is that of the elements.
        max: The upper end of the range.

    Examples:
        >>> paddle.histogram_bin_edges(paddle.to_tensor([1, 3]), bins=2).tolist()
        [1.0, 2.0, 3.0]
    """
    tensor(input, "input")
    low, high = _span(input, float(min), float(max), min == max == 0, margin=0.5)
    return _C.cast(_edges(low, high, bins, input), dtype.FLOAT32)


def _column_edges(column: Tensor, bins: int | Tensor, limits: Sequence[float]) -> Tensor:
    if isinstance(bins, Tensor):
        check_rank(bins, "each tensor of edges", 1)
        if len(bins) < 2 or holds_anywhere(bins[1:] < bins[:-1]):
            raise invalid_argument(
                f"edges must be two or more and ascend, but are {bins.tolist()}."
            )
        return _C.cast(bins, column.dtype)
    low, high = limits or (0.0, 1.0)
    return _C.cast(_edges(*_span(column, low, high, not limits, 0.5), bins, column), column.dtype)


@op
def histogramdd(
    x: Tensor,
    bins: int | Sequence[int] | Sequence[Tensor] = 10,
    ranges: Sequence[float] | None = None,
    density: bool = False,
    weights: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, list[Tensor]]:
    """Count points in the cells of a grid. Only the last bin of an axis includes its upper edge.

    Args:
        x: Floating-point points, with their D coordinates along the last of two or more axes.
        bins: The number of bins for all coordinates; or, for each, a number or a tensor of edges.
        ranges: The lower and upper end for each coordinate in turn, by default those of the points.
        density: Whether to scale the result so that it integrates to 1.
        weights: What each point counts for.

    Returns:
        The D-dimensional histogram and the edges along each of its axes, in the dtype of `x`.

    Examples:
        >>> points = paddle.to_tensor([[0.0, 0.0], [1.0, 1.0], [1.0, 1.0]])
        >>> paddle.histogramdd(points, bins=2)[0].tolist()
        [[1.0, 0.0], [0.0, 2.0]]
    """
    if x.ndim < 2 or x.shape[-1] == 0 or not x.dtype.is_floating_point:
        raise failed_assertion(
            f"x must hold floats in rows, but is {x.dtype} of shape {list(x.shape)}."
        )
    rank = x.shape[-1]
    divisions: Sequence[int | Tensor] = bins if isinstance(bins, Sequence) else [bins] * rank
    if len(divisions) != rank:
        raise failed_assertion(f"bins must hold {rank} items, but holds {len(divisions)}.")
    if ranges is not None and len(ranges) != 2 * rank:
        raise failed_assertion(f"ranges must hold {2 * rank} numbers, but is {ranges}.")
    _check_weights(weights, x.shape[:-1])

    points = _C.view(_C.detach(x), [x._numel // rank, rank])
    cells = _C.full([len(points)], 0, dtype.INT64, x._device)
    inside = cells == 0
    volumes = _C.full([], 1, dtype.FLOAT64, x._device)
    grid = []
    for axis, column in enumerate(_C.unbind(points, 1)):
        edges = _column_edges(column, divisions[axis], (ranges or ())[2 * axis : 2 * axis + 2])
        cells = cells * (len(edges) - 1) + _C.searchsorted(edges[1:-1], column, True)
        inside = inside & (column >= edges[0]) & (column <= edges[-1])
        volumes = _C.unsqueeze(volumes, -1) * _C.cast(edges[1:] - edges[:-1], dtype.FLOAT64)
        grid.append(edges)
    totals = _C.view(_tally_inside(cells, inside, volumes._numel, weights), volumes.shape)
    if density:
        totals = _C.cast(totals, dtype.FLOAT64)
        totals = totals / (_C.sum(totals) * volumes)
    return _C.cast(totals, x.dtype), grid
