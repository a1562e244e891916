"""Activations built on the exponential and its relatives."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import one_of
from paddle._errors import invalid_argument
from paddle._op import inplace, op, overwrite
from paddle.tensor._operands import tensor
from paddle.tensor.math import sigmoid, tanh, tanh_

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = [
    "celu",
    "elu",
    "elu_",
    "gelu",
    "log_sigmoid",
    "logsigmoid",
    "mish",
    "selu",
    "sigmoid",
    "silu",
    "softplus",
    "softsign",
    "swish",
    "tanh",
    "tanh_",
    "tanhshrink",
]


@op
def elu(x: Tensor, alpha: float = 1.0, name: str | None = None) -> Tensor:
    """`x` where it is positive, and `alpha * (exp(x) - 1)` elsewhere.

    Args:
        x: The input.
        alpha: How far below zero the result can go.

    Examples:
        >>> F.elu(paddle.to_tensor([-100.0, 2.0])).tolist()
        [-1.0, 2.0]
    """
    return _C.elu(x, alpha)


@op
def celu(x: Tensor, alpha: float = 1.0, name: str | None = None) -> Tensor:
    """`x` where it is positive, and `alpha * (exp(x / alpha) - 1)` elsewhere.

    Args:
        x: The input.
        alpha: How far below zero the result can go; not zero.

    Examples:
        >>> F.celu(paddle.to_tensor([-100.0, 2.0]), 2.0).tolist()
        [-2.0, 2.0]
    """
    if alpha == 0:
        raise ZeroDivisionError("celu: alpha must not be 0.")
    return _C.where(tensor(x) > 0, x, _C.expm1(_C.hardtanh(x, float("-inf"), 0) / alpha) * alpha)


@op
def selu(
    x: Tensor,
    scale: float = 1.0507009873554805,
    alpha: float = 1.6732632423543772,
    name: str | None = None,
) -> Tensor:
    """`scale * elu(x, alpha)`. The defaults keep activations at zero mean and unit variance.

    Args:
        x: The input.
        scale: The slope for positive elements; greater than 1.
        alpha: As in `elu`; not negative.

    Examples:
        >>> F.selu(paddle.to_tensor([-100.0, 2.0]), 2.0, 1.0).tolist()
        [-2.0, 4.0]
    """
    if scale <= 1:
        raise invalid_argument(f"scale must be greater than 1, but is {scale}.")
    if alpha < 0:
        raise invalid_argument(f"alpha must not be negative, but is {alpha}.")
    return _C.elu(x, alpha) * scale


@op
def gelu(x: Tensor, approximate: bool | str = False, name: str | None = None) -> Tensor:
    """Each element times the standard normal probability of a smaller one.

    Args:
        x: The input.
        approximate: True or "tanh" for the approximation by `tanh`; False or "none" for `erf`.

    Examples:
        >>> F.gelu(paddle.to_tensor([0.0, 10.0])).tolist()
        [0.0, 10.0]
    """
    if isinstance(approximate, str):
        approximate = one_of(approximate, ("tanh", "none"), "approximate") == "tanh"
    return _C.gelu_tanh(x) if approximate else _C.gelu(x)


@op
def silu(x: Tensor, inplace: bool = False, name: str | None = None) -> Tensor:
    """`x * sigmoid(x)`.

    Args:
        x: The input.
        inplace: Whether to write the result into `x` and return it.

    Examples:
        >>> F.silu(paddle.to_tensor([0.0, 30.0])).tolist()
        [0.0, 30.0]
    """
    if not inplace:
        return _C.silu(x)
    # The gradient needs the value that the write destroys.
    overwrite(x, _C.silu(_C.clone(x) if _C.needs_grad([x]) else x))
    return x


@op
def swish(x: Tensor, name: str | None = None) -> Tensor:
    """`x * sigmoid(x)`, the same function as `silu`.

    Args:
        x: The input.

    Examples:
        >>> F.swish(paddle.to_tensor([0.0, 30.0])).tolist()
        [0.0, 30.0]
    """
    return _C.silu(x)


@op
def mish(x: Tensor, name: str | None = None) -> Tensor:
    """`x * tanh(softplus(x))`.

    Args:
        x: The input.

    Examples:
        >>> F.mish(paddle.to_tensor([0.0, 30.0])).tolist()
        [0.0, 30.0]
    """
    return _C.mish(x)


@op
def softplus(x: Tensor, beta: float = 1, threshold: float = 20, name: str | None = None) -> Tensor:
    """`log(1 + exp(beta * x)) / beta`, a smooth `relu`.

    Args:
        x: The input.
        beta: The sharpness of the bend.
        threshold: Where `beta * x` exceeds this, the result is `x` itself.

    Examples:
        >>> round(F.softplus(paddle.to_tensor(0.0)).item(), 4)
        0.6931
    """
    if beta == 0:
        raise invalid_argument("beta must not be 0.")
    if beta == 1:
        return _C.where(tensor(x) > threshold, x, _C.softplus(x))
    scaled = tensor(x) * beta
    return _C.where(scaled > threshold, x, _C.softplus(scaled) / beta)


@op
def log_sigmoid(x: Tensor, name: str | None = None) -> Tensor:
    """`log(sigmoid(x))`, without overflow.

    Args:
        x: The input.

    Examples:
        >>> F.log_sigmoid(paddle.to_tensor([-200.0])).tolist()
        [-200.0]
    """
    return -_C.softplus(-tensor(x))


@op
def softsign(x: Tensor, name: str | None = None) -> Tensor:
    """`x / (1 + abs(x))`.

    Args:
        x: The input.

    Examples:
        >>> F.softsign(paddle.to_tensor([-1.0, 3.0])).tolist()
        [-0.5, 0.75]
    """
    return x / (_C.abs(x) + 1)


@op
def tanhshrink(x: Tensor, name: str | None = None) -> Tensor:
    """`x - tanh(x)`.

    Args:
        x: The input.

    Examples:
        >>> F.tanhshrink(paddle.to_tensor([0.0, 20.0])).tolist()
        [0.0, 19.0]
    """
    return x - _C.tanh(x)


elu_ = inplace(elu)
logsigmoid = log_sigmoid
