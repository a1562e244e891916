"""Activation layers without settings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle._arguments import check_rank
from paddle.nn import functional as F
from paddle.nn.layer._settings import alias, describe
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = [
    "Hardsigmoid",
    "Hardswish",
    "LogSigmoid",
    "Mish",
    "ReLU",
    "ReLU6",
    "Sigmoid",
    "Softmax2D",
    "Softsign",
    "Swish",
    "Tanh",
    "Tanhshrink",
]


class _Plain(Layer):
    """An activation whose only argument is a name."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__()
        self._name = name

    def extra_repr(self) -> str:
        return describe(name=self._name)


class ReLU(_Plain):
    """Replaces negative elements by zero.

    Examples:
        >>> nn.ReLU()(paddle.to_tensor([-1.0, 2.0])).tolist()
        [0.0, 2.0]
    """

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(x)


class ReLU6(_Plain):
    """Limits each element to the range from 0 to 6.

    Examples:
        >>> nn.ReLU6()(paddle.to_tensor([-1.0, 9.0])).tolist()
        [0.0, 6.0]
    """

    def forward(self, x: Tensor) -> Tensor:
        return F.relu6(x)


class Sigmoid(_Plain):
    """Computes `1 / (1 + exp(-x))`.

    Examples:
        >>> nn.Sigmoid()(paddle.to_tensor([0.0])).tolist()
        [0.5]
    """

    name = alias("_name")

    def forward(self, x: Tensor) -> Tensor:
        return F.sigmoid(x)


class Tanh(_Plain):
    """Computes the hyperbolic tangent.

    Examples:
        >>> nn.Tanh()(paddle.to_tensor([0.0, 20.0])).tolist()
        [0.0, 1.0]
    """

    def forward(self, x: Tensor) -> Tensor:
        return F.tanh(x)


class Hardsigmoid(_Plain):
    """Computes `x / 6 + 0.5`, limited to the range from 0 to 1.

    Examples:
        >>> nn.Hardsigmoid()(paddle.to_tensor([-4.0, 0.0, 4.0])).tolist()
        [0.0, 0.5, 1.0]
    """

    name = alias("_name")

    def forward(self, x: Tensor) -> Tensor:
        return F.hardsigmoid(x)


class Hardswish(_Plain):
    """Computes `x * relu6(x + 3) / 6`.

    Examples:
        >>> nn.Hardswish()(paddle.to_tensor([0.0, 4.0])).tolist()
        [0.0, 4.0]
    """

    def forward(self, x: Tensor) -> Tensor:
        return F.hardswish(x)


class Swish(_Plain):
    """Computes `x * sigmoid(x)`.

    Examples:
        >>> nn.Swish()(paddle.to_tensor([0.0, 30.0])).tolist()
        [0.0, 30.0]
    """

    def forward(self, x: Tensor) -> Tensor:
        return F.swish(x)


class Mish(_Plain):
    """Computes `x * tanh(softplus(x))`.

    Examples:
        >>> nn.Mish()(paddle.to_tensor([0.0, 30.0])).tolist()
        [0.0, 30.0]
    """

    def forward(self, x: Tensor) -> Tensor:
        return F.mish(x)


class LogSigmoid(_Plain):
    """Computes `log(sigmoid(x))`.

    Examples:
        >>> nn.LogSigmoid()(paddle.to_tensor([-200.0])).tolist()
        [-200.0]
    """

    def forward(self, x: Tensor) -> Tensor:
        return F.log_sigmoid(x)


class Softsign(_Plain):
    """Computes `x / (1 + abs(x))`.

    Examples:
        >>> nn.Softsign()(paddle.to_tensor([-1.0, 3.0])).tolist()
        [-0.5, 0.75]
    """

    def forward(self, x: Tensor) -> Tensor:
        return F.softsign(x)


class Tanhshrink(_Plain):
    """Computes `x - tanh(x)`.

    Examples:
        >>> nn.Tanhshrink()(paddle.to_tensor([20.0])).tolist()
        [19.0]
    """

    def forward(self, x: Tensor) -> Tensor:
        return F.tanhshrink(x)


class Softmax2D(_Plain):
    """Applies softmax over the channels of [C, H, W] or [N, C, H, W] images.

    Examples:
        >>> nn.Softmax2D()(paddle.ones([2, 1, 1])).tolist()
        [[[0.5]], [[0.5]]]
    """

    def forward(self, x: Tensor) -> Tensor:
        check_rank(x, "x", 3, 4)
        return F.softmax(x, -3)
