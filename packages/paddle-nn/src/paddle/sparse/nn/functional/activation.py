"""Activations of the stored values."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import one_axis
from paddle._errors import invalid_type
from paddle.nn import functional as F
from paddle.sparse._edges import reduce_groups, widened
from paddle.sparse.layouts import check_sparse
from paddle.sparse.unary import Sparse, on_values

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.sparse._pattern import Pattern

__all__ = ["leaky_relu", "relu", "relu6", "softmax"]

relu = on_values(F.relu, "Each stored value, or 0 if it is negative.", 0.5)
relu6 = on_values(F.relu6, "Each stored value, clipped to between 0 and 6.", 0.5)


def leaky_relu(x: Sparse, negative_slope: float = 0.01, name: str | None = None) -> Sparse:
    """Scale the negative stored values, and keep the others.

    Args:
        x: A sparse tensor.
        negative_slope: The factor for negative values.

    Examples:
        >>> x = paddle.to_tensor([-2.0, 0.0, 3.0]).to_sparse_coo(1)
        >>> paddle.sparse.nn.functional.leaky_relu(x, 0.5).values().tolist()
        [-1.0, 3.0]
    """
    check_sparse("leaky_relu", "x", x)
    return x._holding(F.leaky_relu(x.values(), negative_slope))


def _lanes(pattern: Pattern, axis: int) -> tuple[Tensor, int]:
    """A number for the lane along `axis` that each entry is in, and a bound on those numbers."""
    others = pattern.project(each for each in range(len(pattern.sizes)) if each != axis)
    if prod(others.sizes) <= len(pattern):
        return others.keys(), prod(others.sizes)
    occupied, places = others.distinct()
    return places, len(occupied)


def softmax(x: Sparse, axis: int = -1, name: str | None = None) -> Sparse:
    """Turn the stored values into probabilities. The others count as minus infinity, not as 0.

    Args:
        x: A sparse floating-point tensor.
        axis: The axis along which the results add up to 1.

    Examples:
        >>> x = paddle.to_tensor([[3.0, 0.0, 3.0]]).to_sparse_csr()
        >>> paddle.sparse.nn.functional.softmax(x).to_dense().tolist()
        [[0.5, 0.0, 0.5]]
    """
    check_sparse("softmax", "x", x)
    if not x.dtype.is_floating_point:
        raise invalid_type(f"softmax: x must be floating-point, but is {x.dtype.label}.")
    axis, values, rank = one_axis(axis, x.ndim), x.values(), len(x._pattern.sizes)
    if axis >= rank:
        return x._holding(F.softmax(values, axis - rank + 1))
    lanes, count = _lanes(x._pattern, axis)
    values = widened(values)
    powers = _C.exp(values - reduce_groups(_C.detach(values), lanes, count, "max")[lanes])
    return x._holding(powers / reduce_groups(powers, lanes, count, "sum")[lanes]).astype(x.dtype)
