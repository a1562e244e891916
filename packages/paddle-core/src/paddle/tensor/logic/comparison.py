"""Comparisons, exact and within a tolerance."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import precondition_not_met
from paddle._op import inplace, op
from paddle.framework.dtype import dtype as DType
from paddle.tensor._operands import (
    real_number,
    tensor,
)

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import (
        FloatLike,
        Operand,
    )

__all__ = [
    "allclose",
    "eq",
    "equal",
    "equal_",
    "equal_all",
    "ge",
    "greater",
    "greater_equal",
    "greater_equal_",
    "greater_than",
    "greater_than_",
    "gt",
    "isclose",
    "le",
    "less",
    "less_",
    "less_equal",
    "less_equal_",
    "less_than",
    "less_than_",
    "lt",
    "ne",
    "not_equal",
    "not_equal_",
]


@op
def equal(x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """Whether each element of `x` equals that of `y`.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.

    Examples:
        >>> paddle.equal(paddle.to_tensor([1, 2, 3]), paddle.to_tensor([2])).tolist()
        [False, True, False]
    """
    return _C.equal(x, y)


@op
def not_equal(
    x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Whether each element of `x` differs from that of `y`.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.

    Examples:
        >>> paddle.not_equal(paddle.to_tensor([1, 2, 3]), paddle.to_tensor([2])).tolist()
        [True, False, True]
    """
    return _C.not_equal(x, y)


@op
def less_than(
    x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Whether each element of `x` is less than that of `y`.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.

    Examples:
        >>> paddle.less_than(paddle.to_tensor([1, 2, 3]), paddle.to_tensor([2])).tolist()
        [True, False, False]
    """
    return _C.less_than(x, y)


@op
def less_equal(
    x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Whether each element of `x` is at most that of `y`.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.

    Examples:
        >>> paddle.less_equal(paddle.to_tensor([1, 2, 3]), paddle.to_tensor([2])).tolist()
        [True, True, False]
    """
    return _C.less_equal(x, y)


@op
def greater_than(
    x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Whether each element of `x` is greater than that of `y`.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.

    Examples:
        >>> paddle.greater_than(paddle.to_tensor([1, 2, 3]), paddle.to_tensor([2])).tolist()
        [False, False, True]
    """
    return _C.greater_than(x, y)


@op
def greater_equal(
    x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Whether each element of `x` is at least that of `y`.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.

    Examples:
        >>> paddle.greater_equal(paddle.to_tensor([1, 2, 3]), paddle.to_tensor([2])).tolist()
        [False, True, True]
    """
    return _C.greater_equal(x, y)


def _are_close(x: Tensor, y: Tensor, rtol: FloatLike, atol: FloatLike, equal_nan: bool) -> Tensor:
    if tensor(x).shape != tensor(y, "y").shape:
        raise precondition_not_met(
            f"x and y must have the same shape, but have {list(x.shape)} and {list(y.shape)}."
        )
    precise = DType.COMPLEX128 if x.dtype.is_complex or y.dtype.is_complex else DType.FLOAT64
    a, b = _C.cast(_C.detach(x), precise), _C.cast(_C.detach(y), precise)
    error = _C.abs(a - b)
    allowed = real_number(atol, "atol") + real_number(rtol, "rtol") * _C.abs(b)
    close = (a == b) | (_C.isfinite(error) & (error <= allowed))
    return close | (_C.isnan(a) & _C.isnan(b)) if equal_nan else close


@op
def isclose(
    x: Tensor,
    y: Tensor,
    rtol: FloatLike = 1e-05,
    atol: FloatLike = 1e-08,
    equal_nan: bool = False,
    name: str | None = None,
) -> Tensor:
    """Whether `|x - y| <= atol + rtol * |y|` for each element. An infinity is close only to itself.

    Args:
        x: The values to judge.
        y: The reference values, with the same shape.
        rtol: The tolerance relative to `y`.
        atol: The absolute tolerance.
        equal_nan: Whether NaN counts as close to NaN.

    Examples:
        >>> paddle.isclose(paddle.to_tensor([1.0, 1.1]), paddle.ones([2])).tolist()
        [True, False]
    """
    return _are_close(x, y, rtol, atol, equal_nan)


@op
def allclose(
    x: Tensor,
    y: Tensor,
    rtol: FloatLike = 1e-05,
    atol: FloatLike = 1e-08,
    equal_nan: bool = False,
    name: str | None = None,
) -> Tensor:
    """Whether `isclose` holds for every element, as a 0-d tensor.

    Args:
        x: The values to judge.
        y: The reference values, with the same shape.
        rtol: The tolerance relative to `y`.
        atol: The absolute tolerance.
        equal_nan: Whether NaN counts as close to NaN.

    Examples:
        >>> paddle.allclose(paddle.to_tensor([1.0, 1.1]), paddle.ones([2]), atol=0.2).tolist()
        True
    """
    return _C.all(_are_close(x, y, rtol, atol, equal_nan))


@op
def equal_all(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Whether two tensors have the same shape and elements, as a 0-d tensor.

    Args:
        x: A tensor.
        y: Another.

    Examples:
        >>> paddle.equal_all(paddle.ones([2]), paddle.ones([1, 2])).tolist()
        False
    """
    if tensor(x).shape != tensor(y, "y").shape:
        return _C.full([], False, DType.BOOL, x._device)
    return _C.all(_C.equal(x, y))


equal_ = inplace(equal)
not_equal_ = inplace(not_equal)
less_than_ = inplace(less_than)
less_equal_ = inplace(less_equal)
greater_than_ = inplace(greater_than)
greater_equal_ = inplace(greater_equal)

eq = equal
ne = not_equal
lt = less_than
less = less_than
less_ = less_than_
le = less_equal
gt = greater_than
greater = greater_than
ge = greater_equal
