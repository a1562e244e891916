"""Convolution weights that pass their input through."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle.nn.initializer.initializer import Initializer
from paddle.nn.initializer.lazy_init import home_device

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["Dirac"]


class Dirac(Initializer):
    """Makes a convolution copy as many of its input channels as it has room for.

    Args:
        groups: The convolution's number of groups; each copies its own inputs.

    Examples:
        >>> nn.Conv1D(1, 1, 3, weight_attr=nn.initializer.Dirac()).weight.tolist()
        [[[0.0, 1.0, 0.0]]]
    """

    def __init__(self, groups: int = 1, name: str | None = None) -> None:
        if not isinstance(groups, int) or groups <= 0:
            raise AssertionError(f"groups must be a positive integer, but is {groups!r}.")
        self._groups = groups

    def forward(self, param: Tensor, block: object = None) -> None:
        """Fill `param`, the weight of a convolution."""
        if param.ndim not in (3, 4, 5) or param.shape[0] % self._groups:
            raise AssertionError(
                f"Dirac needs 3, 4 or 5 axes, the first divisible by groups ({self._groups}), "
                f"but the shape is {list(param.shape)}."
            )
        super().forward(param, block)

    def _values(self, var: Tensor) -> Tensor:
        outputs, inputs, *kernel = var.shape
        per_group = outputs // self._groups
        weight = _C.full([self._groups, per_group, inputs, *kernel], 0, var.dtype, home_device(var))
        if var._numel:
            channels = list(range(min(per_group, inputs)))
            weight[(..., *(size // 2 for size in kernel))][:, channels, channels] = 1
        return _C.view(weight, var.shape)
