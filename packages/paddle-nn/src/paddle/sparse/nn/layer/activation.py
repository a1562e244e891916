"""Sparse activation layers."""

from __future__ import annotations

from paddle.nn import Layer
from paddle.nn.layer._settings import describe
from paddle.sparse.nn import functional as F
from paddle.sparse.unary import Sparse

__all__ = ["LeakyReLU", "ReLU", "ReLU6", "Softmax"]


class _Activation(Layer):
    def __init__(self, name: str | None = None) -> None:
        super().__init__()
        self._name = name

    def extra_repr(self) -> str:
        return describe(name=self._name)


class ReLU(_Activation):
    """Sets the negative stored values to 0.

    Examples:
        >>> x = paddle.to_tensor([-2.0, 0.0, 7.0]).to_sparse_coo(1)
        >>> paddle.sparse.nn.ReLU()(x).values().tolist()
        [0.0, 7.0]
    """

    def forward(self, x: Sparse) -> Sparse:
        return F.relu(x)


class ReLU6(_Activation):
    """Clips the stored values to between 0 and 6.

    Examples:
        >>> x = paddle.to_tensor([-2.0, 0.0, 7.0]).to_sparse_coo(1)
        >>> paddle.sparse.nn.ReLU6()(x).values().tolist()
        [0.0, 6.0]
    """

    def forward(self, x: Sparse) -> Sparse:
        return F.relu6(x)


class LeakyReLU(_Activation):
    """Scales the negative stored values.

    Args:
        negative_slope: As in `functional.leaky_relu`.

    Examples:
        >>> x = paddle.to_tensor([-2.0, 0.0, 7.0]).to_sparse_coo(1)
        >>> paddle.sparse.nn.LeakyReLU(0.5)(x).values().tolist()
        [-1.0, 7.0]
    """

    def __init__(self, negative_slope: float = 0.01, name: str | None = None) -> None:
        super().__init__(name)
        self._negative_slope = negative_slope

    def forward(self, x: Sparse) -> Sparse:
        return F.leaky_relu(x, self._negative_slope)


class Softmax(_Activation):
    """Turns the stored values into probabilities.

    Args:
        axis: As in `functional.softmax`.

    Examples:
        >>> x = paddle.to_tensor([3.0, 0.0, 3.0]).to_sparse_coo(1)
        >>> paddle.sparse.nn.Softmax()(x).values().tolist()
        [0.5, 0.5]
    """

    def __init__(self, axis: int = -1, name: str | None = None) -> None:
        super().__init__(name)
        self._axis = axis

    def forward(self, x: Sparse) -> Sparse:
        return F.softmax(x, self._axis)
