"""Activation layers that combine the elements along an axis."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle.nn import functional as F
from paddle.nn.layer._settings import alias, describe, spelled
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["GLU", "LogSoftmax", "Maxout", "Softmax"]


class Softmax(Layer):
    """Turns logits into probabilities.

    Args:
        axis: As in `functional.softmax`.

    Examples:
        >>> nn.Softmax()(paddle.to_tensor([3.0, 3.0])).tolist()
        [0.5, 0.5]
    """

    def __init__(self, axis: int = -1, name: str | None = None) -> None:
        super().__init__()
        self._axis = axis
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.softmax(x, self._axis)

    def extra_repr(self) -> str:
        return describe(axis=self._axis, name=self._name)


class LogSoftmax(Layer):
    """Turns logits into the logarithms of probabilities.

    Args:
        axis: As in `functional.log_softmax`.

    Examples:
        >>> nn.LogSoftmax()(paddle.to_tensor([0.0, 200.0])).tolist()
        [-200.0, 0.0]
    """

    def __init__(self, axis: int = -1, name: str | None = None) -> None:
        super().__init__()
        self._axis = axis
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.log_softmax(x, self._axis)

    def extra_repr(self) -> str:
        return describe(axis=self._axis, name=self._name)


class GLU(Layer):
    """Gates the first half of an axis by the sigmoid of the second half.

    Args:
        axis: As in `functional.glu`.

    Examples:
        >>> nn.GLU()(paddle.to_tensor([2.0, 0.0])).tolist()
        [1.0]
    """

    dim = alias("_axis")

    @spelled(dim="axis")
    def __init__(self, axis: int = -1, name: str | None = None) -> None:
        super().__init__()
        self._axis = axis
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.glu(x, self._axis)

    def extra_repr(self) -> str:
        return describe(axis=self._axis, name=self._name)


class Maxout(Layer):
    """Takes the greatest of every `groups` consecutive channels.

    Args:
        groups, axis: As in `functional.maxout`.

    Examples:
        >>> list(nn.Maxout(2)(paddle.ones([1, 6, 2, 2])).shape)
        [1, 3, 2, 2]
    """

    def __init__(self, groups: int, axis: int = 1, name: str | None = None) -> None:
        super().__init__()
        self._groups = groups
        self._axis = axis
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.maxout(x, self._groups, self._axis)

    def extra_repr(self) -> str:
        return describe(groups=self._groups, axis=self._axis, name=self._name)
