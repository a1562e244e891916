"""What `Linear` and `Conv2D` become in a quantised model."""

from __future__ import annotations

from typing import Any

import paddle.nn.functional as F
from paddle import Tensor
from paddle.nn.quant.format import ConvertibleQuantedLayer

__all__ = ["QuantedConv2D", "QuantedLinear"]


class _Quanted(ConvertibleQuantedLayer):
    def __init__(self, layer: Any, q_config: Any) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias
        vars(self)["_source"] = layer  # Not a sublayer, whose parameters would be listed twice.
        self.weight_quanter, self.activation_quanter = (
            factory and factory._instance(layer)
            for factory in (q_config.weight, q_config.activation)
        )

    def _rounded(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        weight = self.weight_quanter(self.weight) if self.weight_quanter else self.weight
        return self.activation_quanter(x) if self.activation_quanter else x, weight, self.bias

    def weights_to_quanters(self) -> list[tuple[str, str]]:
        return [("weight", "weight_quanter")]

    def activation_quanters(self) -> list[str]:
        return ["activation_quanter"]


class QuantedLinear(_Quanted):
    """A `Linear` whose input and weight pass through quanters.

    Args:
        layer: The layer, whose parameters are shared.
        q_config: Has the factories `activation` and `weight`, each of which may be None.
    """

    def forward(self, input: Tensor) -> Tensor:
        return F.linear(*self._rounded(input))


class QuantedConv2D(_Quanted):
    """A `Conv2D` whose input and weight pass through quanters, as in `QuantedLinear`."""

    def forward(self, input: Tensor) -> Tensor:
        result: Tensor = self._source._convolve(*self._rounded(input))
        return result
