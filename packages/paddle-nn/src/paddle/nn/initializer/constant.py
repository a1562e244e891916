"""One value for every element."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._tensor import Tensor
from paddle.nn.initializer.initializer import Initializer
from paddle.nn.initializer.lazy_init import home_device

if TYPE_CHECKING:
    from paddle._typing import FloatLike

__all__ = ["Constant", "ConstantInitializer"]


class ConstantInitializer(Initializer):
    """The older spelling of `Constant`.

    Args:
        value: The value.
        force_cpu: A placement hint, which cannot change the values.

    Examples:
        >>> nn.Linear(1, 1, nn.initializer.ConstantInitializer(2.0)).weight.item()
        2.0
    """

    def __init__(self, value: FloatLike = 0.0, force_cpu: bool = False) -> None:
        if value is None:
            raise ValueError("value must be a number, but is None.")
        self._value = value

    def _values(self, var: Tensor) -> Tensor:
        value = _C.item(self._value) if isinstance(self._value, Tensor) else self._value
        return _C.full(var.shape, value, var.dtype, home_device(var))


class Constant(ConstantInitializer):
    """Sets every element to one value.

    Args:
        value: The value.

    Examples:
        >>> nn.Linear(1, 2, nn.initializer.Constant(0.5)).weight.tolist()
        [[0.5, 0.5]]
    """

    def __init__(self, value: FloatLike = 0.0) -> None:
        super().__init__(value)
