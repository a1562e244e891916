"""Sorting and what follows from it. Every order is stable, and NaN counts as the largest value."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from paddle import _C
from paddle._arguments import check_rank, integers, one_of
from paddle._errors import invalid_argument
from paddle._op import op
from paddle._tensor import Tensor
from paddle.tensor._positions import at_least, flat, lanes, positions, tensor_like

if TYPE_CHECKING:
    from paddle._typing import IntLike

__all__ = ["argsort", "kthvalue", "mode", "msort", "sort", "top_p_sampling", "topk"]


class ValuesAndIndices(NamedTuple):
    """Elements that were picked along an axis, and the positions they came from."""

    values: Tensor
    indices: Tensor


def _picked(
    x: Tensor, source: Tensor, order: Tensor, axis: int, keep_axis: bool
) -> ValuesAndIndices:
    """The elements of `source`, which is `x` as `lanes` gave it, at the positions `order`."""
    values = _C.take_along_axis(source, order, axis)
    if keep_axis and x.ndim:
        return ValuesAndIndices(values, order)
    return ValuesAndIndices(_C.squeeze(values, axis), _C.squeeze(order, axis))


@op
def argsort(
    x: Tensor,
    axis: int = -1,
    descending: bool = False,
    stable: bool = False,
    name: str | None = None,
) -> Tensor:
    """The int64 positions that put each lane along an axis in order.

    Args:
        x: A real tensor. NaN counts as the largest value.
        axis: The axis.
        descending: Whether the largest comes first.
        stable: Asks that equal elements keep their order, which they always do.

    Examples:
        >>> paddle.argsort(paddle.to_tensor([30, 10, 20])).tolist()
        [1, 2, 0]
    """
    source, axis = lanes(x, axis)
    return _C.view(_C.argsort(source, axis, bool(descending)), x.shape)


@op(clashes=True)
def sort(
    x: Tensor,
    axis: int = -1,
    descending: bool = False,
    stable: bool = False,
    name: str | None = None,
) -> Tensor:
    """Put each lane along an axis in order. Only the values are returned; see also `argsort`.

    Args:
        x: A real tensor. NaN counts as the largest value.
        axis: The axis.
        descending: Whether the largest comes first.
        stable: Asks that equal elements keep their order, which they always do.

    Examples:
        >>> paddle.sort(paddle.to_tensor([30, 10, 20])).tolist()
        [10, 20, 30]
    """
    source, axis = lanes(x, axis)
    return _picked(x, source, _C.argsort(source, axis, bool(descending)), axis, True).values


@op
def msort(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Sort along the first axis.

    Args:
        input: A real tensor.

    Examples:
        >>> paddle.msort(paddle.to_tensor([[3, 1], [2, 4]])).tolist()
        [[2, 1], [3, 4]]
    """
    return sort(input, 0)


def _leading(x: Tensor, k: IntLike, axis: int, largest: bool) -> Tensor:
    """The positions of the `k` largest or smallest elements of each lane, in order."""
    count = at_least(int(k) if isinstance(k, float) and k % 1 == 0 else k, 1, "k")
    if count > x.shape[axis]:
        raise invalid_argument(f"k is {count}, but axis {axis} has only {x.shape[axis]} elements.")
    return _C.argsort(x, axis, bool(largest), count)


@op
def topk(
    x: Tensor,
    k: IntLike,
    axis: int | None = None,
    largest: bool = True,
    sorted: bool = True,
    name: str | None = None,
    *,
    out: tuple[Tensor, Tensor] | None = None,
) -> ValuesAndIndices:
    """The `k` largest elements of each lane along an axis, and their positions.

    Args:
        x: A real tensor. NaN counts as the largest value; of equal elements the first is taken.
        k: How many to take.
        axis: The axis, by default the last.
        largest: False takes the smallest instead.
        sorted: False would allow any order; the result is sorted all the same.

    Examples:
        >>> values, indices = paddle.topk(paddle.to_tensor([10, 30, 20]), 2)
        >>> values.tolist(), indices.tolist()
        ([30, 20], [1, 2])
    """
    source, axis = lanes(x, -1 if axis is None else axis)
    return _picked(x, source, _leading(source, k, axis, largest), axis, True)


@op
def kthvalue(
    x: Tensor, k: int, axis: int | None = None, keepdim: bool = False, name: str | None = None
) -> ValuesAndIndices:
    """The `k`-th smallest element of each lane along an axis, and its position.

    Args:
        x: A real tensor. NaN counts as the largest value.
        k: The rank, counted from 1.
        axis: The axis, by default the last.
        keepdim: Whether the axis stays, with size 1.

    Examples:
        >>> value, index = paddle.kthvalue(paddle.to_tensor([10, 30, 20]), 2)
        >>> value.item(), index.item()
        (20, 2)
    """
    source, axis = lanes(x, -1 if axis is None else axis)
    last = _C.clone(_C.slice(_leading(source, k, axis, False), axis, -1, None))
    return _picked(x, source, last, axis, keepdim)


@op
def mode(
    x: Tensor, axis: int = -1, keepdim: bool = False, name: str | None = None
) -> ValuesAndIndices:
    """The most frequent element of each lane along an axis, and the last position it has.

    Args:
        x: A real tensor. Of equally frequent elements the smallest is taken.
        axis: The axis, which must not be empty.
        keepdim: Whether the axis stays, with size 1.

    Examples:
        >>> value, index = paddle.mode(paddle.to_tensor([5, 7, 7, 1]))
        >>> value.item(), index.item()
        (7, 2)
    """
    source, axis = lanes(x, axis)
    length = source.shape[axis]
    if length == 0:
        raise invalid_argument(f"axis {axis} of shape {list(x.shape)} is empty.")
    order = _C.argsort(source, axis)
    ranked = _C.transpose(_C.take_along_axis(_C.detach(source), order, axis), axis, -1)
    # How far each element lies into its run of equals peaks first at the end of the best run.
    begins = _C.full(ranked.shape, True, "bool", x._device)
    begins[..., 1:] = ranked[..., 1:] != ranked[..., :-1]
    depths = positions(length, x) - _C.running_argmax(begins, -1)
    best = _C.transpose(_C.argmax(depths, -1, True), axis, -1)
    return _picked(x, source, _C.take_along_axis(order, best, axis), axis, keepdim)


@op
def top_p_sampling(
    x: Tensor,
    ps: Tensor,
    threshold: Tensor | None = None,
    topp_seed: Tensor | None = None,
    seed: int = -1,
    k: int = 0,
    mode: Literal["truncated", "non-truncated"] = "truncated",
    return_top: bool = False,
    name: str | None = None,
) -> tuple[Tensor, ...]:
    """Draw a token for each row from its likeliest ones, whose probabilities add up to `ps`.

    Args:
        x: Probabilities with shape [batch, vocabulary].
        ps: The probability mass to keep in each row.
        threshold: For each row, a probability below which only the likeliest token is drawn.
        topp_seed: A seed for each row.
        seed: A seed for the whole draw; -1 uses the global generator.
        k: How many of the likeliest tokens `return_top` gives.
        mode: Whether the token that crosses `ps` has its probability cut there, or keeps it whole.
        return_top: Whether to also give the `k` largest probabilities and their tokens.

    Returns:
        The probabilities and the int64 ids of the tokens drawn, each with shape [batch, 1].

    Examples:
        >>> x = paddle.to_tensor([[0.1, 0.7, 0.2]])
        >>> paddle.tensor.top_p_sampling(x, paddle.to_tensor([0.5]))[1].tolist()
        [[1]]
    """
    check_rank(x, "x", 2)
    one_of(mode, ("truncated", "non-truncated"), "mode")
    rows = [len(x), 1]
    ranked, order = topk(_C.cast(_C.detach(x), "float32"), x.shape[1])
    limit = _C.view(tensor_like(ps, ranked), rows)
    before = _C.cumsum(ranked, 1) - ranked
    weights = _C.clip(limit - before, 0.0, ranked) if mode == "truncated" else ranked
    kept = before < limit
    if threshold is not None:
        kept = kept & (ranked >= _C.view(tensor_like(threshold, ranked), rows))
    mass = _C.cumsum(_C.where(kept, weights, 0.0), 1)
    seeds = [seed] if topp_seed is None else integers(flat(topp_seed))
    shape = rows if topp_seed is None else [1, 1]
    # The generator takes 0 for "no seed", which is -1 here.
    draws = [_C.uniform(shape, "float32", 0.0, 1.0, each + 1, x._device) for each in seeds]
    rank = _C.searchsorted(mass, _C.view(_C.concat(draws, 0), rows) * mass[:, -1:], False)
    ids = _C.take_along_axis(order, rank, 1)
    drawn = (_C.take_along_axis(x, ids, 1), ids)
    return (*drawn, *topk(x, k)) if return_top else drawn
