"""Operators that read or write the elements where a mask is true."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import failed_assertion, invalid_argument
from paddle._op import inplace, op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype
from paddle.tensor._operands import tensor
from paddle.tensor._positions import (
    broadcast_together,
    flat,
    tensor_like,
)

if TYPE_CHECKING:
    from paddle._typing import Operand

__all__ = ["masked_fill", "masked_fill_", "masked_scatter", "masked_scatter_", "masked_select"]


@op
def masked_fill(x: Tensor, mask: Tensor, value: Operand, name: str | None = None) -> Tensor:
    """Copy `x` with `value` wherever `mask` is true.

    Args:
        x: Any tensor.
        mask: Broadcast together with `x`; nonzero counts as true.
        value: A number, or a tensor that is broadcast too. It is converted to the dtype of `x`.

    Examples:
        >>> paddle.masked_fill(paddle.arange(3), paddle.to_tensor([True, False, True]), 9).tolist()
        [9, 1, 9]
    """
    tensor(x)
    return _C.where(_C.cast(mask, dtype.BOOL), tensor_like(value, x), x)


@op
def masked_select(
    x: Tensor, mask: Tensor, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """The elements where `mask` is true, along one axis.

    Args:
        x: Any tensor.
        mask: A boolean tensor, broadcast together with `x`.

    Examples:
        >>> x = paddle.to_tensor([[1, 2], [3, 4]])
        >>> paddle.masked_select(x, x > 1).tolist()
        [2, 3, 4]
    """
    tensor(x)
    tensor(mask, "mask")
    if mask.dtype != dtype.BOOL:
        raise invalid_argument(f"mask must be bool, but is {mask.dtype}.")
    x, mask = broadcast_together([x, mask])
    return flat(x)[flat(mask)]


@op(spellings={"source": "value"})
def masked_scatter(x: Tensor, mask: Tensor, value: Tensor, name: str | None = None) -> Tensor:
    """Copy `x` with the elements of `value`, in order, wherever `mask` is true.

    Args:
        x: Any tensor.
        mask: A boolean tensor, broadcast together with `x`.
        value: A tensor with the dtype of `x` and at least as many elements as are needed.

    Examples:
        >>> mask = paddle.to_tensor([True, False, True])
        >>> paddle.masked_scatter(paddle.arange(3), mask, paddle.to_tensor([7, 8])).tolist()
        [7, 1, 8]
    """
    if mask.dtype != dtype.BOOL:
        raise failed_assertion(f"mask must be bool, but is {mask.dtype}.")
    if value.dtype != x.dtype:
        raise failed_assertion(f"value must have dtype {x.dtype}, but has {value.dtype}.")
    x, mask = broadcast_together([x, mask])
    chosen = flat(_C.nonzero(flat(mask)))
    if len(chosen) > value._numel:
        raise invalid_argument(
            f"mask selects {len(chosen)} elements, but value has {value._numel}."
        )
    values = _C.slice(flat(value), 0, 0, len(chosen))
    return _C.view(_C.scatter(flat(x), 0, [chosen], values, "assign"), x.shape)


masked_fill_ = inplace(masked_fill)
masked_scatter_ = inplace(masked_scatter)
