"""Penalties on the size of parameters, which an optimizer adds to their gradients."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["L1Decay", "L2Decay", "WeightDecayRegularizer"]


class WeightDecayRegularizer:
    """The base class of the penalties. Calling one gives the term to add to a gradient.

    Pass one as an optimizer's `weight_decay`, or in a `ParamAttr`, which takes precedence.

    Examples:
        >>> paddle.regularizer.L2Decay(0.5)(paddle.to_tensor([4.0]), None).tolist()
        [2.0]
    """

    def __call__(self, param: Tensor, grad: Tensor | None, block: object = None) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} does not define __call__.")


class _Penalty(WeightDecayRegularizer):
    def __init__(self, coeff: float = 0.0) -> None:
        if coeff is None:
            raise AssertionError("coeff must be a number, but is None.")
        self._coeff = coeff

    def __str__(self) -> str:
        return f"{type(self).__name__}, coeff={self._coeff:f}"


class L1Decay(_Penalty):
    """The penalty `coeff * sum(abs(x))`, which drives weights to zero.

    Args:
        coeff: Its strength.

    Examples:
        >>> paddle.regularizer.L1Decay(0.5)(paddle.to_tensor([4.0, -9.0]), None).tolist()
        [0.5, -0.5]
    """

    def __call__(self, param: Tensor, grad: Tensor | None, block: object = None) -> Tensor:
        return _C.sign(param) * self._coeff


class L2Decay(_Penalty):
    """The penalty `coeff / 2 * sum(x**2)`, which keeps weights small.

    Args:
        coeff: Its strength.

    Examples:
        >>> paddle.regularizer.L2Decay(0.5)(paddle.to_tensor([4.0, -9.0]), None).tolist()
        [2.0, -4.5]
    """

    def __call__(self, param: Tensor, grad: Tensor | None, block: object = None) -> Tensor:
        return param * self._coeff
