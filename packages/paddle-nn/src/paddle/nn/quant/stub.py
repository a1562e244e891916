"""Marks where to quantise the input of a function, which has no layer of its own."""

from __future__ import annotations

from typing import Any

from paddle import Tensor
from paddle.nn.layer import Layer

__all__ = ["QuanterStub", "Stub"]


class Stub(Layer):
    """Returns its input, until `QAT` or `PTQ` puts a quanter in its place.

    Args:
        observer: The factory of that quanter; by default, the configuration's for activations.

    Examples:
        >>> nn.quant.Stub()(paddle.ones([1])).tolist()
        [1.0]
    """

    def __init__(self, observer: Any = None) -> None:
        super().__init__()
        self._observer = observer

    def forward(self, input: Tensor) -> Tensor:
        return input


class QuanterStub(Layer):
    """What a `Stub` becomes.

    Args:
        layer: The stub.
        q_config: Has the factory `activation`.
    """

    def __init__(self, layer: Stub, q_config: Any) -> None:
        super().__init__()
        factory = layer._observer or q_config.activation
        self._observer = factory and factory._instance(layer)

    def forward(self, input: Tensor) -> Tensor:
        return self._observer(input) if self._observer else input
