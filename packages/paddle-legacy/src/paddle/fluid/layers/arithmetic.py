"""The `elementwise_*` and `reduce_*` families."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import paddle
import paddle.nn.functional as F
from paddle import Tensor
from paddle._errors import invalid_argument

__all__ = [
    "elementwise_add",
    "elementwise_div",
    "elementwise_floordiv",
    "elementwise_max",
    "elementwise_min",
    "elementwise_mod",
    "elementwise_mul",
    "elementwise_pow",
    "elementwise_sub",
    "reduce_all",
    "reduce_any",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
]


def activated(x: Tensor, act: str | None) -> Tensor:
    """`x` after the activation of this name, if any."""
    if act is None:
        return x
    function: Callable[[Tensor], Tensor] | None = getattr(F, act, None)
    if function is None:
        raise invalid_argument(f"act must name an activation, but is {act!r}.")
    return function(x)


def _aligned(short: Tensor, rank: int, axis: int) -> Tensor:
    """`short` with axes added at its end, so that its first lines up with `axis` of `rank`."""
    if axis == -1 or short.ndim == rank:
        return short
    if not 0 <= axis <= rank - short.ndim:
        raise invalid_argument(f"axis must be from -1 to {rank - short.ndim}, but is {axis}.")
    added = list(range(short.ndim, rank - axis))
    return short.unsqueeze(added) if added else short


def _elementwise(operator: Callable[[Tensor, Tensor], Tensor]) -> Callable[..., Tensor]:
    def function(
        x: Tensor, y: Tensor, axis: int = -1, act: str | None = None, name: str | None = None
    ) -> Tensor:
        rank = max(x.ndim, y.ndim)
        return activated(operator(_aligned(x, rank, axis), _aligned(y, rank, axis)), act)

    function.__doc__ = f"`paddle.{operator.__name__}`; the shorter operand starts at `axis`."
    return function


def _reduce(operator: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def function(
        input: Tensor,
        dim: int | Sequence[int] | None = None,
        keep_dim: bool = False,
        name: str | None = None,
    ) -> Tensor:
        return at_least_1d(operator(input, axis=dim, keepdim=keep_dim))

    function.__doc__ = f"`paddle.{operator.__name__}` over `dim`. One number has the shape [1]."
    return function


def at_least_1d(x: Tensor) -> Tensor:
    """Paddle 1 had no 0-d tensors, and its programs read a loss as `loss[0]`."""
    return x if x.ndim else x.reshape([1])


def _divide(x: Tensor, y: Tensor) -> Tensor:
    """Integers gave an integer, rounded towards zero."""
    return paddle.divide(x, y, rounding_mode="trunc" if paddle.is_integer(x) else None)


_divide.__name__ = "divide"

elementwise_add = _elementwise(paddle.add)
elementwise_div = _elementwise(_divide)
elementwise_floordiv = _elementwise(paddle.floor_divide)
elementwise_max = _elementwise(paddle.maximum)
elementwise_min = _elementwise(paddle.minimum)
elementwise_mod = _elementwise(paddle.remainder)
elementwise_mul = _elementwise(paddle.multiply)
elementwise_pow = _elementwise(paddle.pow)
elementwise_sub = _elementwise(paddle.subtract)
reduce_all = _reduce(paddle.all)
reduce_any = _reduce(paddle.any)
reduce_max = _reduce(paddle.max)
reduce_mean = _reduce(paddle.mean)
reduce_min = _reduce(paddle.min)
reduce_prod = _reduce(paddle.prod)
reduce_sum = _reduce(paddle.sum)
