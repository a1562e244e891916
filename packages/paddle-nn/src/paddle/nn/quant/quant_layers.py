"""Layers that round their inputs and weights as integer hardware would, and can still train."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor
from paddle._arguments import one_of
from paddle._errors import invalid_argument, require
from paddle.nn.layer import Layer
from paddle.nn.quant._rounding import assign, fake_quantize, largest, levels, statistic

__all__ = [
    "FakeQuantAbsMax",
    "FakeQuantChannelWiseAbsMax",
    "FakeQuantMAOutputScaleLayer",
    "FakeQuantMovingAverageAbsMax",
    "MAOutputScaleLayer",
    "MovingAverageAbsMaxScale",
    "QuantStub",
    "QuantizedColumnParallelLinear",
    "QuantizedConv2D",
    "QuantizedConv2DTranspose",
    "QuantizedLinear",
    "QuantizedMatmul",
    "QuantizedRowParallelLinear",
]

MakeLayer = Callable[[], Layer]


class _Ranged(Layer):
    """Measures a range, over all processes if `reduce_type` is "max"."""

    def __init__(self, reduce_type: str | None) -> None:
        super().__init__()
        self._reduce_type = one_of(reduce_type, (None, "max"), "reduce_type")

    def _largest(self, x: Tensor, axis: int | None = None) -> Tensor:
        found = largest(x, axis)
        if self._reduce_type:
            distributed: Any = paddle.utils.try_import("paddle.distributed")
            distributed.all_reduce(found, distributed.ReduceOp.MAX)
        return found


class FakeQuantChannelWiseAbsMax(_Ranged):
    """Rounds a weight, with a scale for each channel.

    Args:
        name: A label.
        channel_num: How many channels there are.
        quant_bits: The width of the integers.
        quant_axis: The axis of the channels.
        dtype: That of the scales.
        quant_on_weight: Must be true.
        reduce_type: "max" takes each scale from all processes.

    Examples:
        >>> rounding = nn.quant.quant_layers.FakeQuantChannelWiseAbsMax(None, 2, 2, 0, "float32", 1)
        >>> rounding(paddle.to_tensor([[1.0, 0.75], [4.0, 0.75]])).tolist()
        [[1.0, 1.0], [4.0, 0.0]]
    """

    def __init__(
        self,
        name: str | None = None,
        channel_num: int | None = None,
        quant_bits: int = 8,
        quant_axis: int = 0,
        dtype: str = "float32",
        quant_on_weight: bool = False,
        reduce_type: str | None = None,
    ) -> None:
        super().__init__(reduce_type)
        require(quant_on_weight and channel_num, "this needs quant_on_weight and channel_num.")
        levels(quant_bits)
        self._quant_bits, self._quant_axis = quant_bits, quant_axis
        self._scale = statistic(0, dtype, channel_num or 0)

    def forward(self, input: Tensor) -> Tensor:
        assign(self._scale, scale := self._largest(input, self._quant_axis))
        return fake_quantize(input, scale, self._quant_bits, self._quant_axis)


class FakeQuantAbsMax(_Ranged):
    """Rounds a tensor to a grid that ends at its largest magnitude.

    Args:
        name: A label.
        quant_bits: The width of the integers.
        dtype: That of the scale.
        quant_on_weight: Whether the latest scale is kept in the `state_dict`.
        reduce_type: "max" takes the scale from all processes.

    Examples:
        >>> nn.quant.quant_layers.FakeQuantAbsMax(quant_bits=3)(paddle.to_tensor([3, 1.2])).tolist()
        [3.0, 1.0]
    """

    def __init__(
        self,
        name: str | None = None,
        quant_bits: int = 8,
        dtype: str = "float32",
        quant_on_weight: bool = False,
        reduce_type: str | None = None,
    ) -> None:
        super().__init__(reduce_type)
        levels(quant_bits)
        self._quant_bits = quant_bits
        self._scale = statistic(0.001, dtype) if quant_on_weight else None

    def forward(self, input: Tensor) -> Tensor:
        scale = self._largest(input)
        if self._scale is not None:
            assign(self._scale, scale)
        return fake_quantize(input, scale, self._quant_bits)


class MovingAverageAbsMaxScale(_Ranged):
    """Returns its input, and in training keeps a moving average of the largest magnitude.

    Args:
        name: A label.
        moving_rate: How much of the past each step keeps.
        dtype: That of the statistics.
        reduce_type: "max" takes the magnitude from all processes.

    Examples:
        >>> observer = nn.quant.quant_layers.MovingAverageAbsMaxScale()
        >>> _ = observer(paddle.to_tensor([1.0, -2.0]))
        >>> observer._scale.item()
        2.0
    """

    _starts = (0.0, 0.0, 0.0)

    def __init__(
        self,
        name: str | None = None,
        moving_rate: float = 0.9,
        dtype: str = "float32",
        reduce_type: str | None = None,
    ) -> None:
        super().__init__(reduce_type)
        self._moving_rate = moving_rate
        self._scale, self._state, self._accum = (statistic(x, dtype) for x in self._starts)

    def forward(self, input: Tensor) -> Tensor:
        if self.training:
            assign(self._state, self._state * self._moving_rate + 1)
            assign(self._accum, self._accum * self._moving_rate + self._largest(input))
            assign(self._scale, self._accum / self._state)
        return input


QuantStub = MovingAverageAbsMaxScale


class FakeQuantMovingAverageAbsMax(MovingAverageAbsMaxScale):
    """Rounds a tensor to a grid that ends at a moving average of the largest magnitude.

    Args:
        name: A label.
        moving_rate: How much of the past each step keeps.
        quant_bits: The width of the integers.
        dtype: That of the statistics.
        reduce_type: "max" takes the magnitude from all processes.

    Examples:
        >>> nn.quant.quant_layers.FakeQuantMovingAverageAbsMax()(paddle.ones([1])).tolist()
        [1.0]
    """

    _starts = (0.001, 1.0, 1.0)

    def __init__(
        self,
        name: str | None = None,
        moving_rate: float = 0.9,
        quant_bits: int = 8,
        dtype: str = "float32",
        reduce_type: str | None = None,
    ) -> None:
        super().__init__(name, moving_rate, dtype, reduce_type)
        levels(quant_bits)
        self._quant_bits = quant_bits

    def forward(self, input: Tensor) -> Tensor:
        return fake_quantize(super().forward(input), self._scale, self._quant_bits)


class MAOutputScaleLayer(Layer):
    """A layer, with a moving average of the largest magnitude of its result.

    Args:
        layer: The layer.
        moving_rate, name, dtype, reduce_type: As for `MovingAverageAbsMaxScale`.

    Examples:
        >>> nn.quant.quant_layers.MAOutputScaleLayer(nn.ReLU())(paddle.ones([1])).tolist()
        [1.0]
    """

    def __init__(
        self,
        layer: Layer | None = None,
        moving_rate: float = 0.9,
        name: str | None = None,
        dtype: str = "float32",
        reduce_type: str | None = None,
    ) -> None:
        super().__init__()
        if layer is None:
            raise invalid_argument("MAOutputScaleLayer needs a layer.")
        self._layer = layer
        self._ma_output_scale = MovingAverageAbsMaxScale(name, moving_rate, dtype, reduce_type)

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        result = self._layer(*inputs, **kwargs)
        return self._ma_output_scale(result) if isinstance(result, Tensor) else result


class FakeQuantMAOutputScaleLayer(Layer):
    """A layer whose result is rounded.

    Args:
        layer: The layer.
        weight_bits: Has no effect, since no weight is rounded.
        activation_bits: The width of the integers.
        moving_rate, name, reduce_type: As for `FakeQuantMovingAverageAbsMax`.

    Examples:
        >>> nn.quant.quant_layers.FakeQuantMAOutputScaleLayer(nn.ReLU())(paddle.ones([1])).tolist()
        [1.0]
    """

    def __init__(
        self,
        layer: Layer,
        weight_bits: int = 8,
        activation_bits: int = 8,
        moving_rate: float = 0.9,
        name: str | None = None,
        reduce_type: str | None = None,
    ) -> None:
        super().__init__()
        self._layer = layer
        self._fake_quant_output = FakeQuantMovingAverageAbsMax(
            name, moving_rate, activation_bits, reduce_type=reduce_type
        )

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        result = self._layer(*inputs, **kwargs)
        return self._fake_quant_output(result) if isinstance(result, Tensor) else result


def _rounding(
    kind: str, bits: int, moving_rate: float, weight: Tensor | None = None, axis: int = 0
) -> Layer:
    kinds = ["abs_max", "moving_average_abs_max"] + ["channel_wise_abs_max"] * (weight is not None)
    if one_of(kind, kinds, "the type of quantization") == "abs_max":
        return FakeQuantAbsMax(None, bits, quant_on_weight=weight is not None)
    if weight is None or kind == "moving_average_abs_max":
        return FakeQuantMovingAverageAbsMax(None, moving_rate, bits)
    return FakeQuantChannelWiseAbsMax(None, weight.shape[axis], bits, axis, quant_on_weight=True)


class _Quantized(Layer):
    """The arguments that the layers below share."""

    _channel_axis = 0

    def __init__(
        self,
        layer: Any,
        weight_bits: int = 8,
        activation_bits: int = 8,
        moving_rate: float = 0.9,
        weight_quantize_type: str = "abs_max",
        activation_quantize_type: str = "abs_max",
        weight_pre_layer: MakeLayer | None = None,
        act_pre_layer: MakeLayer | None = None,
        weight_quant_layer: MakeLayer | None = None,
        act_quant_layer: MakeLayer | None = None,
    ) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias
        vars(self)["_source"] = layer  # Not a sublayer, whose parameters would be listed twice.
        self._fake_quant_weight = (
            weight_quant_layer()
            if weight_quant_layer
            else _rounding(
                weight_quantize_type, weight_bits, moving_rate, self.weight, self._channel_axis
            )
        )
        self._fake_quant_input = (
            act_quant_layer()
            if act_quant_layer
            else _rounding(activation_quantize_type, activation_bits, moving_rate)
        )
        self._weight_preprocess = weight_pre_layer() if weight_pre_layer else None
        self._act_preprocess = act_pre_layer() if act_pre_layer else None

    def _rounded(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        x = self._act_preprocess(x) if self._act_preprocess else x
        weight = self._weight_preprocess(self.weight) if self._weight_preprocess else self.weight
        return self._fake_quant_input(x), self._fake_quant_weight(weight), self.bias


class QuantizedLinear(_Quantized):
    """A `Linear` that rounds its input and its weight.

    Args:
        layer: The layer, whose parameters are shared.
        weight_bits, activation_bits: The widths of the integers.
        moving_rate: For moving averages.
        weight_quantize_type: "abs_max", "moving_average_abs_max" or "channel_wise_abs_max".
        activation_quantize_type: One of the first two.
        weight_pre_layer, act_pre_layer: Make layers that come before the rounding.
        weight_quant_layer, act_quant_layer: Make layers that do the rounding instead.

    Examples:
        >>> nn.quant.quant_layers.QuantizedLinear(nn.Linear(3, 2))(paddle.ones([1, 3])).shape
        paddle.Size([1, 2])
    """

    _channel_axis = 1

    def forward(self, input: Tensor) -> Tensor:
        return F.linear(*self._rounded(input))


class QuantizedConv2D(_Quantized):
    """A `Conv2D` that rounds its input and its weight. The arguments are as for `QuantizedLinear`.

    Examples:
        >>> layer = nn.quant.quant_layers.QuantizedConv2D(nn.Conv2D(1, 2, 3))
        >>> layer(paddle.ones([1, 1, 4, 4])).shape
        paddle.Size([1, 2, 2, 2])
    """

    def forward(self, input: Tensor) -> Tensor:
        result: Tensor = self._source._convolve(*self._rounded(input))
        return result


class QuantizedConv2DTranspose(_Quantized):
    """A `Conv2DTranspose` that rounds its input and its weight, as `QuantizedLinear` does.

    Examples:
        >>> layer = nn.quant.quant_layers.QuantizedConv2DTranspose(nn.Conv2DTranspose(1, 2, 3))
        >>> layer(paddle.ones([1, 1, 2, 2])).shape
        paddle.Size([1, 2, 4, 4])
    """

    _channel_axis = 1

    def forward(self, input: Tensor, output_size: Any = None) -> Tensor:
        result: Tensor = self._source._convolve(*self._rounded(input), output_size)
        return result


class QuantizedMatmul(Layer):
    """A product of two rounded activations.

    The arguments are as for `QuantizedLinear`; the layer and those for weights have no effect.

    Examples:
        >>> nn.quant.quant_layers.QuantizedMatmul()(paddle.ones([2]), paddle.ones([2])).item()
        2.0
    """

    def __init__(
        self,
        layer: Layer | None = None,
        weight_bits: int = 8,
        activation_bits: int = 8,
        moving_rate: float = 0.9,
        weight_quantize_type: str = "abs_max",
        activation_quantize_type: str = "abs_max",
        weight_pre_layer: MakeLayer | None = None,
        act_pre_layer: MakeLayer | None = None,
        weight_quant_layer: MakeLayer | None = None,
        act_quant_layer: MakeLayer | None = None,
    ) -> None:
        super().__init__()
        options = activation_quantize_type, activation_bits, moving_rate
        self._fake_quant_x, self._fake_quant_y = (
            act_quant_layer() if act_quant_layer else _rounding(*options) for _ in "xy"
        )
        self._act_preprocess_x, self._act_preprocess_y = (
            act_pre_layer() if act_pre_layer else None for _ in "xy"
        )

    def forward(
        self,
        x: Tensor,
        y: Tensor,
        transpose_x: bool = False,
        transpose_y: bool = False,
        name: str | None = None,
    ) -> Tensor:
        if self._act_preprocess_x and self._act_preprocess_y:
            x, y = self._act_preprocess_x(x), self._act_preprocess_y(y)
        return paddle.matmul(self._fake_quant_x(x), self._fake_quant_y(y), transpose_x, transpose_y)


class QuantizedColumnParallelLinear(_Quantized):
    """`QuantizedLinear` for a layer whose outputs are split. Each rank has its own scales.

    Examples:
        >>> fleet = paddle.distributed.fleet
        >>> _ = fleet.init(is_collective=True)
        >>> split = fleet.meta_parallel.ColumnParallelLinear(2, 4)
        >>> nn.quant.quant_layers.QuantizedColumnParallelLinear(split)(paddle.ones([1, 2])).shape
        paddle.Size([1, 4])
    """

    _channel_axis = 1

    def forward(self, input: Tensor) -> Tensor:
        result: Tensor = self._source._apply_weight(*self._rounded(input)[:2])
        return result


class QuantizedRowParallelLinear(QuantizedColumnParallelLinear):
    """A quantised linear layer whose inputs are split.

    Examples:
        >>> fleet = paddle.distributed.fleet
        >>> _ = fleet.init(is_collective=True)
        >>> split = fleet.meta_parallel.RowParallelLinear(2, 4)
        >>> nn.quant.quant_layers.QuantizedRowParallelLinear(split)(paddle.ones([1, 2])).shape
        paddle.Size([1, 4])
    """
