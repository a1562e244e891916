"""Clipping gradients in place, between `backward` and `step`."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable

from paddle import _C
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle.autograd import no_grad
from paddle.nn.clip import joint_norm, scale_all, widened

__all__ = ["clip_grad_norm_", "clip_grad_value_"]


def _gradients(parameters: Iterable[Tensor] | Tensor) -> list[Tensor]:
    listed = [parameters] if isinstance(parameters, Tensor) else parameters
    return [grad for parameter in listed if (grad := parameter.grad) is not None]


def _total_norm(grads: list[Tensor], order: float) -> Tensor:
    if order == 2:
        return joint_norm(grads)
    magnitudes = [abs(widened(grad)) for grad in grads]
    if order == math.inf:
        return functools.reduce(_C.maximum, map(_C.max, magnitudes))
    if order == 0:  # The norm of the norms: how many gradients are not zero throughout.
        terms = [_C.cast(_C.any(x != 0), x.dtype) for x in magnitudes]
        return functools.reduce(_C.add, terms)
    return functools.reduce(_C.add, [_C.sum(x**order) for x in magnitudes]) ** (1 / order)


def clip_grad_norm_(
    parameters: Iterable[Tensor] | Tensor,
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
) -> Tensor:
    """Scale gradients down by one factor, so that their joint norm is at most `max_norm`.

    Args:
        parameters: The tensors whose gradients to clip.
        max_norm: The largest norm allowed for all gradients taken as one vector.
        norm_type: The order of the norm: 0, 1, 2 or infinity.
        error_if_nonfinite: Whether an infinite or NaN norm is an error, raised before any change.

    Returns:
        The norm before clipping.

    Examples:
        >>> weight = paddle.create_parameter([2], "float32")
        >>> (weight * paddle.to_tensor([3.0, 4.0])).sum().backward()
        >>> nn.utils.clip_grad_norm_([weight], 1.0).item()
        5.0
        >>> weight.grad.numpy().round(4)
        array([0.6, 0.8], dtype=float32)
    """
    if float(norm_type) not in (0, 1, 2, math.inf):
        raise invalid_argument(f"norm_type must be 0, 1, 2 or inf, but is {norm_type!r}.")
    grads = [grad for grad in _gradients(parameters) if grad._numel]
    if not grads:
        return _C.full([], 0.0, _C.default_dtype())
    with no_grad():
        total = _total_norm(grads, float(norm_type))
        if error_if_nonfinite and not _C.isfinite(total):
            raise RuntimeError(
                f"the gradients' norm of order {norm_type} is {float(total)}, which is "
                "non-finite, so they cannot be clipped."
            )
        scale_all(grads, _C.minimum(float(max_norm) / (total + 1e-6), 1.0))
    return total


def clip_grad_value_(parameters: Iterable[Tensor] | Tensor, clip_value: float) -> None:
    """Clamp each element of each gradient to `[-clip_value, clip_value]`.

    Args:
        parameters: The tensors whose gradients to clip.
        clip_value: The largest magnitude allowed.

    Examples:
        >>> weight = paddle.create_parameter([2], "float32")
        >>> (weight * paddle.to_tensor([0.5, -4.0])).sum().backward()
        >>> nn.utils.clip_grad_value_([weight], 1.0)
        >>> weight.grad.tolist()
        [0.5, -1.0]
    """
    bound = float(clip_value)
    if not bound >= 0:
        raise invalid_argument(f"clip_value must not be negative, but is {clip_value}.")
    for grad in _gradients(parameters):
        _C.set_value(grad, _C.clip(_C.detach(grad), -bound, bound))
