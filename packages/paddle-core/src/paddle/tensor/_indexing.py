"""Square brackets as operators, so that a graph can record them. The work is native."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._op import op

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import Operand


@op
def getitem(x: Tensor, index: object) -> Tensor:
    """Read `x[index]`.

    Args:
        x: The tensor to read.
        index: Anything that may stand between square brackets.

    Examples:
        >>> paddle.arange(5)[1::2].tolist()
        [1, 3]
    """
    return _C.getitem(x, index)


@op
def setitem(x: Tensor, index: object, value: Operand) -> Tensor:
    """Assign `x[index] = value`, and return `x`.

    Args:
        x: The tensor to change.
        index: Anything that may stand between square brackets.
        value: Converted to the dtype of `x` and broadcast to the shape of `x[index]`.

    Examples:
        >>> x = paddle.arange(4)
        >>> x[x > 1] = 0
        >>> x.tolist()
        [0, 1, 0, 0]
    """
    _C.setitem(x, index, value)
    return x
