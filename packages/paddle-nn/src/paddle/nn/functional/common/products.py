"""Linear and bilinear maps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.tensor._operands import tensor

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["bilinear", "linear"]


@op
def linear(
    x: Tensor, weight: Tensor, bias: Tensor | None = None, name: str | None = None
) -> Tensor:
    """`x @ weight + bias`.

    Args:
        x: The input, of shape [..., in features].
        weight: The matrix, of shape [in features, out features].
        bias: One value per output feature.

    Examples:
        >>> F.linear(paddle.ones([1, 2]), paddle.ones([2, 1]), paddle.ones([1])).tolist()
        [[3.0]]
    """
    return _C.linear(x, weight, bias)


@op
def bilinear(
    x1: Tensor, x2: Tensor, weight: Tensor, bias: Tensor | None = None, name: str | None = None
) -> Tensor:
    """`x1[n] @ weight[k] @ x2[n] + bias[0, k]` for each sample `n` and output feature `k`.

    Args:
        x1, x2: The inputs, of shapes [N, first] and [N, second].
        weight: The forms, of shape [out features, first, second].
        bias: A row of shape [1, out features].

    Examples:
        >>> F.bilinear(paddle.ones([1, 2]), paddle.ones([1, 3]), paddle.ones([1, 2, 3])).tolist()
        [[6.0]]
    """
    check_rank(x1, "x1", 2)
    check_rank(x2, "x2", 2)
    check_rank(weight, "weight", 3)
    features, first, second = weight.shape
    if x1.shape[1] != first or x2.shape != [len(x1), second]:
        raise invalid_argument(
            f"x1 and x2 must have shapes [N, {first}] and [N, {second}], "
            f"but have {list(x1.shape)} and {list(x2.shape)}."
        )
    if bias is not None and tensor(bias, "bias").shape != [1, features]:
        raise invalid_argument(f"bias must have shape [1, {features}], but has {list(bias.shape)}.")
    outer = _C.view(_C.unsqueeze(x1, 2) * _C.unsqueeze(x2, 1), [len(x1), first * second])
    result = outer @ _C.transpose(_C.view(weight, [features, first * second]), 0, 1)
    return result if bias is None else result + bias
