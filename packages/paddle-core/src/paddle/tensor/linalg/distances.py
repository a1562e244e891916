"""Distances between points."""

from __future__ import annotations

import numpy as np

from paddle import _C
from paddle._arguments import one_of
from paddle._errors import failed_assertion
from paddle._op import op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype
from paddle.tensor.linalg._matrices import (
    adjoint,
    as_column,
    as_row,
    check_matrices,
    check_tensor,
)
from paddle.tensor.linalg.norms import magnitude_power, vector_norm

__all__ = ["cdist", "dist", "pdist"]

_COMPUTE_MODES = (
    "use_mm_for_euclid_dist_if_necessary",
    "use_mm_for_euclid_dist",
    "donot_use_mm_for_euclid_dist",
)
_MOST_POINTS_WITHOUT_MATMUL = 25


@op
def dist(x: Tensor, y: Tensor, p: float = 2, name: str | None = None) -> Tensor:
    """The p-norm of `x - y`, over all elements.

    Args:
        x: A floating-point tensor.
        y: Broadcasts with `x`.
        p: An order that `vector_norm` takes.

    Examples:
        >>> paddle.dist(paddle.to_tensor([4.0, 5.0]), paddle.to_tensor([1.0, 1.0])).item()
        5.0
    """
    return vector_norm(_C.subtract(x, y), p)


@op(spellings={"x1": "x", "x2": "y"})
def cdist(
    x: Tensor,
    y: Tensor,
    p: float = 2.0,
    compute_mode: str = "use_mm_for_euclid_dist_if_necessary",
    name: str | None = None,
) -> Tensor:
    """The distance from each row of `x` to each row of `y`.

    Args:
        x: Shape [..., m, features].
        y: Shape [..., n, features].
        p: The order of the norm, from 0 to inf.
        compute_mode: Whether Euclidean distances come from a matrix product, which is faster but
            less exact for close points: "use_mm_for_euclid_dist", "donot_use_mm_for_euclid_dist",
            or the default, which uses one when `m` or `n` exceeds 25.

    Returns:
        Shape [..., m, n].

    Examples:
        >>> paddle.cdist(paddle.zeros([1, 2]), paddle.to_tensor([[3.0, 4.0], [0.0, 1.0]])).tolist()
        [[5.0, 1.0]]
    """
    check_matrices(x, "x", failed_assertion)
    check_matrices(y, "y", failed_assertion)
    one_of(compute_mode, _COMPUTE_MODES, "compute_mode")
    if x.shape[-1] != y.shape[-1]:
        raise failed_assertion(
            f"x and y must be equally wide, but have shapes {list(x.shape)} and {list(y.shape)}."
        )
    if p < 0:
        raise failed_assertion(f"p must not be negative, but is {p}.")
    if_many, always, _ = _COMPUTE_MODES
    are_many = max(x.shape[-2], y.shape[-2]) > _MOST_POINTS_WITHOUT_MATMUL
    wants_matmul = compute_mode == always or (compute_mode == if_many and are_many)
    if p == 2 and wants_matmul and x.dtype in (dtype.FLOAT32, dtype.FLOAT64):
        lengths = as_column(_C.sum(x * x, -1)) + as_row(_C.sum(y * y, -1))
        return magnitude_power(_C.relu(lengths - 2 * (x @ adjoint(y))), 0.5)
    return vector_norm(_C.unsqueeze(x, -2) - _C.unsqueeze(y, -3), p, -1)


@op
def pdist(x: Tensor, p: float = 2.0, name: str | None = None) -> Tensor:
    """The distance between each pair of rows, in the order (0, 1), (0, 2), ..., (1, 2), ...

    Args:
        x: Shape [n, features].
        p: An order that `vector_norm` takes.

    Examples:
        >>> paddle.pdist(paddle.to_tensor([[0.0], [1.0], [3.0]])).tolist()
        [1.0, 3.0, 2.0]
    """
    check_tensor(x, "x")
    if x.ndim != 2:
        raise failed_assertion(f"x must have 2 axes, but has shape {list(x.shape)}.")
    first, second = (
        _C.gather(x, 0, [_C.to_device(_C.from_array(rows), x._device)])
        for rows in np.triu_indices(x.shape[0], 1)
    )
    return vector_norm(first - second, p, -1)
