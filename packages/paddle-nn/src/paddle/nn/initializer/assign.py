"""Values that the user supplies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from paddle import _C
from paddle._tensor import Tensor
from paddle.nn.initializer.initializer import Initializer

if TYPE_CHECKING:
    from paddle._typing import Array

__all__ = ["Assign", "NumpyArrayInitializer"]


class Assign(Initializer):
    """Copies given values, cast to the tensor's dtype. The tensor takes their shape.

    Args:
        value: An array, a tensor or nested lists.

    Examples:
        >>> nn.Linear(1, 2, nn.initializer.Assign([[1, 2]])).weight.tolist()
        [[1.0, 2.0]]
    """

    def __init__(self, value: Array | Tensor | Sequence[object], name: str | None = None) -> None:
        if not isinstance(value, np.ndarray | np.generic | Tensor | list | tuple):
            raise AssertionError(f"value must be an array, a Tensor or a list, but is {value!r}.")
        self._value = _C.to_array(value) if isinstance(value, Tensor) else np.asarray(value)

    def _values(self, var: Tensor) -> Tensor:
        return _C.from_array(self._value)


NumpyArrayInitializer = Assign
