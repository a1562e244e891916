"""The layers that a quantised model is deployed with: fixed scales, and whole-number weights."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor
from paddle.framework.parameter import Parameter
from paddle.nn.layer import Layer
from paddle.nn.quant._rounding import SMALLEST_SCALE, assign, levels, spread

__all__ = ["ConvertibleQuantedLayer", "LinearDequanter", "LinearQuanter", "LinearQuanterDequanter"]


class _Grid(Layer):
    def __init__(
        self,
        scales: Any,
        zero_point: Any = None,
        quant_axis: int | None = None,
        bit_length: int = 8,
    ) -> None:
        super().__init__()
        self._scales, self._zero_point = (
            Parameter(paddle.to_tensor(value, "float32"), trainable=False)
            for value in (scales, 0 if zero_point is None else zero_point)
        )
        self._quant_axis, self._levels = quant_axis, levels(bit_length)

    def _step_and_zero(self, x: Tensor) -> tuple[Tensor, Tensor]:
        step = self._scales.clip(min=SMALLEST_SCALE) / self._levels
        step, zero = (spread(each, x, self._quant_axis) for each in (step, self._zero_point))
        return step.astype(x.dtype), zero.astype(x.dtype)


class LinearQuanter(_Grid):
    """Turns numbers into whole ones, which stay in a floating-point tensor.

    Args:
        scales: The magnitude that the largest whole number stands for.
        zero_point: The whole number that stands for 0.
        quant_axis: The axis along which there are several scales.
        bit_length: The width of the whole numbers.

    Examples:
        >>> nn.quant.format.LinearQuanter(127.0)(paddle.to_tensor([1.2, 300.0])).tolist()
        [1.0, 127.0]
    """

    def forward(self, input: Tensor) -> Tensor:
        step, zero = self._step_and_zero(input)
        return (paddle.round(input / step) + zero).clip(-self._levels - 1, self._levels)


class LinearDequanter(_Grid):
    """The way back from `LinearQuanter`, with the same arguments.

    Examples:
        >>> nn.quant.format.LinearDequanter(254.0)(paddle.to_tensor([3.0])).tolist()
        [6.0]
    """

    def forward(self, input: Tensor) -> Tensor:
        step, zero = self._step_and_zero(input)
        return (input - zero) * step


class LinearQuanterDequanter(Layer):
    """One and then the other.

    Args:
        quanter: None if the input has whole numbers already.
        dequanter: The way back.
    """

    def __init__(self, quanter: LinearQuanter | None, dequanter: LinearDequanter) -> None:
        super().__init__()
        self._quanter, self._dequanter = quanter, dequanter

    def forward(self, input: Tensor) -> Tensor:
        result: Tensor = self._dequanter(self._quanter(input) if self._quanter else input)
        return result

    @classmethod
    def from_quanter(cls, quanter: Any) -> LinearQuanterDequanter:
        """The pair for the scales that a quanter or an observer has arrived at."""
        grid = quanter.scales(), quanter.zero_points(), quanter.quant_axis(), quanter.bit_length()
        return cls(LinearQuanter(*grid), LinearDequanter(*grid))


class ConvertibleQuantedLayer(Layer):
    """The base of a layer with quanters, which says where they are so that it can be converted."""

    converted = False

    def weights_to_quanters(self) -> list[tuple[str, str]]:
        """The name of each weight, with that of its quanter."""
        raise NotImplementedError

    def activation_quanters(self) -> list[str]:
        """The names of the other quanters."""
        raise NotImplementedError

    def _convert(self, remain_weight: bool = False) -> None:
        if self.converted:
            return
        weights = {quanter: weight for weight, quanter in self.weights_to_quanters()}
        for name in (*weights, *self.activation_quanters()):
            if (quanter := getattr(self, name)) is None:
                continue
            setattr(self, name, pair := LinearQuanterDequanter.from_quanter(quanter))
            if name in weights and not remain_weight and pair._quanter:
                weight = getattr(self, weights[name])
                assign(weight, pair._quanter(weight.detach()))
                pair._quanter = None
        self.converted = True
