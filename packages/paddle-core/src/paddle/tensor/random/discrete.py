"""Draws of integers, counts and categories."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank, integer
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.framework.dtype import dtype as DType
from paddle.framework.place import device_name
from paddle.tensor._operands import (
    dtype_or,
    fresh,
    is_inexact,
    tensor,
)
from paddle.tensor.attribute.limits import finfo, iinfo
from paddle.tensor.random._shared import probabilities, refill

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import (
        DTypeLike,
        FloatLike,
        PlaceLike,
        ShapeLike,
    )

__all__ = [
    "bernoulli",
    "bernoulli_",
    "binomial",
    "multinomial",
    "poisson",
    "randint",
    "randint_like",
    "random_",
    "randperm",
]


def _integer_bounds(low: int, high: int | None) -> tuple[int, int]:
    first, stop = (0, low) if high is None else (low, high)
    first, stop = integer(first, "low"), integer(stop, "high")
    if first >= stop:
        raise invalid_argument(f"low must be less than high, but they are {first} and {stop}.")
    return first, stop


def _whole_number_limit(kind: DType) -> int:
    return int(2 / finfo(kind).eps) if is_inexact(kind) else iinfo(kind).max


def _coin_flips(x: Tensor, p: FloatLike, name: str) -> Tensor:
    precision = DType.FLOAT64 if tensor(x).dtype is DType.FLOAT64 else DType.FLOAT32
    chance = _C.broadcast_to(probabilities(p, name, precision, x._device), x.shape)
    return _C.cast(_C.uniform(x.shape, precision, 0, 1, 0, x._device) < chance, x.dtype)


@op
def randint(
    low: int = 0,
    high: int | None = None,
    shape: ShapeLike = (1,),
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Tensor:
    """Integers drawn evenly from `low` up to, but not including, `high`.

    Args:
        low: The smallest value; or the bound, from 0, if `high` is None.
        high: The bound, which is left out.
        shape: The size of each axis.
        dtype: If None, int64.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.randint(0, 10, [4]).tolist()
        [0, 7, 6, 0]
    """
    first, stop = _integer_bounds(low, high)
    return _C.randint(shape, dtype_or(dtype, DType.INT64), first, stop, device_name(None))


@op
def randint_like(
    x: Tensor,
    low: int = 0,
    high: int | None = None,
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Tensor:
    """Like `randint`, with the shape of `x`.

    Args:
        x: The tensor whose shape, dtype and device to take.
        low: The smallest value; or the bound, from 0, if `high` is None.
        high: The bound, which is left out.
        dtype: If None, that of `x`.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.randint_like(paddle.ones([4]), 10).tolist()
        [0.0, 7.0, 6.0, 0.0]
    """
    draws = _C.randint(tensor(x).shape, DType.INT64, *_integer_bounds(low, high), x._device)
    return _C.cast(draws, dtype_or(dtype, x.dtype))


@op(spellings={"from": "from_"})
def random_(x: Tensor, from_: int = 0, to: int | None = None, *, generator: None = None) -> Tensor:
    """Fill `x` with integers drawn evenly from a range, and return it.

    Args:
        x: The tensor to fill.
        from_: The smallest value; or the bound, from 0, if `to` is None. With neither, the range
            spans the non-negative integers that the dtype holds exactly.
        to: The bound, which is left out.
        generator: Must be None.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.zeros([4]).random_(0, 10).tolist()
        [5.0, 4.0, 8.0, 1.0]
    """
    if generator is not None:
        raise invalid_argument("only the global generator is supported; use paddle.seed.")
    kind = tensor(x).dtype
    if to is None and from_ == 0:
        to = 2 if kind is DType.BOOL else _whole_number_limit(kind)
    first, stop = _integer_bounds(from_, to)
    return refill(x, _C.random_residues(x.shape, first, stop - 1, x._device))


@op
def randperm(
    n: int,
    dtype: DTypeLike = "int64",
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """The integers below `n` in a random order.

    Args:
        n: How many integers.
        dtype: The dtype of the result.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.randperm(6).tolist()
        [1, 3, 5, 4, 0, 2]
    """
    return fresh(_C.randperm(n, dtype, device_name(device)), requires_grad, device, pin_memory)


@op
def bernoulli(x: Tensor, p: float | None = None, name: str | None = None) -> Tensor:
    """Ones with the given probabilities and otherwise zeros, in the dtype of `x`.

    Args:
        x: The probability for each element.
        p: One probability to use instead, so that only the shape and dtype of `x` matter.

    Examples:
        >>> paddle.bernoulli(paddle.to_tensor([0.0, 1.0])).tolist()
        [0.0, 1.0]
    """
    return _coin_flips(x, x, "x") if p is None else _coin_flips(x, p, "p")


@op
def bernoulli_(x: Tensor, p: FloatLike = 0.5, name: str | None = None) -> Tensor:
    """Fill `x` with ones and zeros, and return it.

    Args:
        x: The tensor to fill.
        p: The probability of a one, which broadcasts to the shape of `x`.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.zeros([4]).bernoulli_(0.3).tolist()
        [1.0, 0.0, 0.0, 1.0]
    """
    return refill(x, _coin_flips(x, p, "p"))


@op
def poisson(x: Tensor, name: str | None = None) -> Tensor:
    """Counts from Poisson distributions, in the dtype of `x`. Their gradient is zero.

    Args:
        x: The mean of each count. One that is not positive gives 0.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.poisson(paddle.to_tensor([1.0, 5.0, 20.0])).tolist()
        [0.0, 5.0, 22.0]
    """
    return _C.poisson(x)


@op
def binomial(count: Tensor, prob: Tensor, name: str | None = None) -> Tensor:
    """Numbers of successes in repeated trials, as int64.

    Args:
        count: The numbers of trials.
        prob: The chance of success in one trial, which broadcasts with `count`.

    Examples:
        >>> paddle.binomial(paddle.to_tensor([10, 10]), paddle.to_tensor([0.0, 1.0])).tolist()
        [0, 10]
    """
    return _C.binomial(count, prob)


@op
def multinomial(
    x: Tensor,
    num_samples: int = 1,
    replacement: bool = False,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Indices of categories, drawn in proportion to their weights.

    Args:
        x: Non-negative weights: one vector, or a matrix with one in each row.
        num_samples: How many indices to draw from each vector.
        replacement: Whether a category may be drawn more than once.

    Returns:
        An int64 tensor shaped like `x`, with `num_samples` as its last size.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.multinomial(paddle.to_tensor([1.0, 2.0, 3.0, 4.0]), 3).tolist()
        [0, 3, 2]
    """
    check_rank(x, "x", 1, 2)
    return _C.multinomial(x, num_samples, replacement)
