"""Powers and exponentials of matrices."""

from __future__ import annotations

import math

from paddle import _C
from paddle._arguments import integer
from paddle._op import op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype
from paddle.tensor.linalg._matrices import (
    check_square,
    check_tensor,
    identity,
)
from paddle.tensor.linalg.elimination import inverse, solve
from paddle.tensor.linalg.norms import matrix_norm

__all__ = ["matrix_exp", "matrix_power"]

# Higham, "The scaling and squaring method for the matrix exponential revisited" (2005): up to this
# 1-norm, the Padé approximant of this degree is exact in double precision.
_PADE_DEGREE = 13
_PADE_REACH = 5.371920351148152


@op
def matrix_power(x: Tensor, n: int, name: str | None = None) -> Tensor:
    """Each matrix multiplied by itself.

    Args:
        x: Shape [..., m, m].
        n: The exponent. 0 gives the identity, and a negative one powers of the inverse.

    Examples:
        >>> paddle.linalg.matrix_power(paddle.to_tensor([[1.0, 1.0], [1.0, 0.0]]), 10).tolist()
        [[89.0, 55.0], [55.0, 34.0]]
    """
    check_square(x, "x")
    n = integer(n, "n")
    if n == 0:
        # Selecting from `x` keeps the result in the graph, with a gradient of zero.
        never = _C.full([], False, dtype.BOOL, x._device)
        return _C.where(never, x, identity(x.shape[-1], x.shape[-1], x))
    base = inverse(x) if n < 0 else x
    result = _C.clone(base)
    for bit in f"{abs(n):b}"[1:]:
        result = result @ result @ base if bit == "1" else result @ result
    return result


@op
def matrix_exp(x: Tensor, name: str | None = None) -> Tensor:
    """The exponential of each matrix: the sum of `matrix_power(x, k) / k!` over all `k`.

    Args:
        x: Shape [..., n, n], or a scalar.

    Examples:
        >>> paddle.linalg.matrix_exp(paddle.to_tensor([[0.0, 2.0], [0.0, 0.0]])).tolist()
        [[1.0, 2.0], [0.0, 1.0]]
    """
    check_tensor(x, "x")
    if x.ndim == 0:
        return _C.exp(x)
    check_square(x, "x")
    if x.shape[-1] == 1 or x._numel == 0:
        return _C.exp(x)
    excess = _C.log2(matrix_norm(_C.detach(x), 1, keepdim=True) / _PADE_REACH)
    halvings = _C.where(_C.isfinite(excess), _C.relu(_C.ceil(excess)), 0)
    result = _pade(x * _C.pow(0.5, halvings))
    for step in range(int(_C.max(halvings))):
        # A matrix that is done is multiplied by the identity: its square might overflow.
        result = result @ _C.where(halvings > step, result, identity(x.shape[-1], x.shape[-1], x))
    return result


def _pade(x: Tensor) -> Tensor:
    eye, square = identity(x.shape[-1], x.shape[-1], x), x @ x
    powers = [eye, square, square @ square]
    powers.append(powers[2] @ square)

    def half(parity: int) -> Tensor:
        """The even terms of the numerator, or the odd ones divided by `x`."""
        degrees = range(parity, _PADE_DEGREE + 1, 2)
        weights = [math.comb(_PADE_DEGREE, k) / math.perm(2 * _PADE_DEGREE, k) for k in degrees]
        low = sum((weights[k] * powers[k] for k in (1, 2, 3)), weights[0] * eye)
        high = sum((weights[k + 3] * powers[k] for k in (2, 3)), weights[4] * square)
        return low + powers[3] @ high

    even, odd = half(0), x @ half(1)
    return solve(even - odd, even + odd)
