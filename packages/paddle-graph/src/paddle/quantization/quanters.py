"""Round tensors while a model trains."""

from __future__ import annotations

from paddle import Tensor
from paddle.nn import Layer
from paddle.nn.quant.quant_layers import FakeQuantMovingAverageAbsMax
from paddle.quantization.factory import BaseQuanter, QuanterFactory

__all__ = ["FakeQuanterWithAbsMaxObserver"]


class FakeQuanterWithAbsMaxObserverLayer(FakeQuantMovingAverageAbsMax, BaseQuanter):
    """Rounds to a grid that ends at a moving average of the largest magnitude."""

    def __init__(
        self,
        layer: Layer | None,
        name: str | None = None,
        moving_rate: float = 0.9,
        bit_length: int = 8,
        dtype: str = "float32",
    ) -> None:
        super().__init__(name, moving_rate, bit_length, dtype)

    def scales(self) -> Tensor:
        return self._scale

    def zero_points(self) -> None:
        return None

    def quant_axis(self) -> int:
        return -1

    def bit_length(self) -> int:
        return self._quant_bits


class FakeQuanterWithAbsMaxObserver(QuanterFactory):
    """One scale for a tensor: a moving average of its largest magnitude.

    Args:
        moving_rate: How much of the past each step keeps.
        bit_length: The width of the integers.
        dtype: That of the statistics.
        name: A label.

    Examples:
        >>> factory = paddle.quantization.quanters.FakeQuanterWithAbsMaxObserver(0.99)
    """

    def __init__(
        self,
        moving_rate: float = 0.9,
        bit_length: int = 8,
        dtype: str = "float32",
        name: str | None = None,
    ) -> None:
        super().__init__(name=name, moving_rate=moving_rate, bit_length=bit_length, dtype=dtype)

    def _get_class(self) -> type[FakeQuanterWithAbsMaxObserverLayer]:
        return FakeQuanterWithAbsMaxObserverLayer
