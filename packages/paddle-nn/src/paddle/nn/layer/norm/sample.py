"""Layers that normalise each sample by its own statistics."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING, ClassVar

from paddle._arguments import check_rank, integers
from paddle.framework.dtype import get_default_dtype
from paddle.nn import functional as F
from paddle.nn.functional._geometry import is_channels_last
from paddle.nn.initializer import Constant
from paddle.nn.layer._settings import describe, spelled, unusual
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import DTypeLike, PlaceLike
    from paddle.framework.parameter import EagerParamBase
    from paddle.nn.initializer.creation import ParamAttrLike

__all__ = [
    "GroupNorm",
    "InstanceNorm1D",
    "InstanceNorm2D",
    "InstanceNorm3D",
    "LayerNorm",
    "LocalResponseNorm",
]


def _scale_and_shift(
    layer: Layer,
    size: int,
    weight_attr: ParamAttrLike,
    bias_attr: ParamAttrLike,
    device: PlaceLike | None = None,
) -> tuple[EagerParamBase, EagerParamBase]:
    return (
        layer.create_parameter(
            [size], weight_attr, layer._dtype, False, Constant(1.0), device=device
        ),
        layer.create_parameter([size], bias_attr, layer._dtype, True, device=device),
    )


class LayerNorm(Layer):
    """Standardises over the last axes, then scales and shifts each element.

    Args:
        normalized_shape: The sizes of the last axes.
        epsilon: Added to the variance.
        elementwise_affine: Whether there are a scale and a shift to learn.
        bias: Whether there is a shift to learn.
        dtype: That of the parameters.
        weight_attr, bias_attr: How to create the scale and the shift; False leaves one out.

    Examples:
        >>> nn.LayerNorm(2, epsilon=0.0)(paddle.to_tensor([[1.0, 3.0]])).tolist()
        [[-1.0, 1.0]]
    """

    @spelled(eps="epsilon")
    def __init__(
        self,
        normalized_shape: int | Sequence[int],
        epsilon: float = 1e-05,
        *,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: PlaceLike | None = None,
        dtype: DTypeLike | None = None,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=dtype or get_default_dtype())
        self._normalized_shape = integers(normalized_shape)
        self._epsilon = epsilon
        self._device = device
        self._weight_attr = weight_attr if elementwise_affine else False
        self._bias_attr = bias_attr if elementwise_affine and bias else False
        self.weight, self.bias = _scale_and_shift(
            self, prod(self._normalized_shape), self._weight_attr, self._bias_attr, device
        )

    def forward(self, input: Tensor) -> Tensor:
        return F.layer_norm(input, self._normalized_shape, self.weight, self.bias, self._epsilon)

    def extra_repr(self) -> str:
        return describe(normalized_shape=self._normalized_shape, epsilon=self._epsilon)


class GroupNorm(Layer):
    """Standardises each group of channels, then scales and shifts each channel.

    Args:
        num_groups, epsilon, data_format: As in `functional.group_norm`.
        num_channels: The number of channels.
        affine: Whether there are a scale and a shift to learn.
        dtype: That of the parameters.
        weight_attr, bias_attr: How to create the scale and the shift; False leaves one out.

    Examples:
        >>> nn.GroupNorm(1, 2, epsilon=0.0)(paddle.to_tensor([[1.0, 3.0]])).tolist()
        [[-1.0, 1.0]]
    """

    @spelled(eps="epsilon")
    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        epsilon: float = 1e-05,
        *,
        affine: bool = True,
        device: PlaceLike | None = None,
        dtype: DTypeLike | None = None,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=dtype or get_default_dtype())
        self._num_groups = num_groups
        self._num_channels = num_channels
        self._epsilon = epsilon
        self._device = device
        self._data_format = "NHWC" if is_channels_last(data_format) else "NCHW"
        self._weight_attr = weight_attr if affine else False
        self._bias_attr = bias_attr if affine else False
        self.weight, self.bias = _scale_and_shift(
            self, num_channels, self._weight_attr, self._bias_attr, device
        )
        for parameter, attr in ((self.weight, self._weight_attr), (self.bias, self._bias_attr)):
            if getattr(attr, "learning_rate", None) == 0:
                parameter.stop_gradient = True

    def forward(self, input: Tensor) -> Tensor:
        return F.group_norm(
            input, self._num_groups, self._epsilon, self.weight, self.bias, self._data_format
        )

    def extra_repr(self) -> str:
        return describe(
            num_groups=self._num_groups, num_channels=self._num_channels, epsilon=self._epsilon
        )


class _InstanceNormBase(Layer):
    """Instance normalisation of inputs with any of the numbers of axes in `_ranks`."""

    _ranks: ClassVar[tuple[int, ...]]

    def __init__(
        self,
        num_features: int,
        epsilon: float = 1e-05,
        momentum: float = 0.9,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=get_default_dtype())
        if (weight_attr is False) != (bias_attr is False):
            raise AssertionError(
                f"weight_attr and bias_attr must be False together, "
                f"but are {weight_attr} and {bias_attr}."
            )
        self._num_features = num_features
        self._epsilon = epsilon
        self._momentum = momentum
        self._weight_attr = weight_attr
        self._bias_attr = bias_attr
        self._data_format = data_format
        self.scale, self.bias = _scale_and_shift(self, num_features, weight_attr, bias_attr)

    def forward(self, input: Tensor) -> Tensor:
        check_rank(input, "input", *self._ranks)
        return F.instance_norm(
            input,
            weight=self.scale,
            bias=self.bias,
            eps=self._epsilon,
            data_format=self._data_format,
        )

    def extra_repr(self) -> str:
        return describe(num_features=self._num_features, epsilon=self._epsilon)


class InstanceNorm1D(_InstanceNormBase):
    """Standardises each channel of sequences one by one, then scales and shifts it.

    Args:
        num_features, epsilon, momentum, weight_attr, bias_attr, data_format: As in
            `InstanceNorm2D`.

    Examples:
        >>> x = paddle.to_tensor([1.0, 3.0]).reshape([1, 1, 2])
        >>> nn.InstanceNorm1D(1, epsilon=0.0)(x).flatten().tolist()
        [-1.0, 1.0]
    """

    _ranks = (2, 3)

    def __init__(
        self,
        num_features: int,
        epsilon: float = 1e-05,
        momentum: float = 0.9,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NCL",
        name: str | None = None,
    ) -> None:
        super().__init__(num_features, epsilon, momentum, weight_attr, bias_attr, data_format, name)


class InstanceNorm2D(_InstanceNormBase):
    """Standardises each channel of images one by one, then scales and shifts it.

    Args:
        num_features: The number of channels.
        epsilon: Added to the variance.
        momentum: Has no effect, since no running statistics are kept.
        weight_attr, bias_attr: How to create the scale and the shift; both False for neither.
        data_format: Says whether channels are the second axis or the last.

    Examples:
        >>> x = paddle.to_tensor([1.0, 3.0]).reshape([1, 1, 1, 2])
        >>> nn.InstanceNorm2D(1, epsilon=0.0)(x).flatten().tolist()
        [-1.0, 1.0]
    """

    _ranks = (4,)


class InstanceNorm3D(_InstanceNormBase):
    """Standardises each channel of volumes one by one, then scales and shifts it.

    Args:
        num_features, epsilon, momentum, weight_attr, bias_attr, data_format: As in
            `InstanceNorm2D`.

    Examples:
        >>> x = paddle.to_tensor([1.0, 3.0]).reshape([1, 1, 1, 1, 2])
        >>> nn.InstanceNorm3D(1, epsilon=0.0)(x).flatten().tolist()
        [-1.0, 1.0]
    """

    _ranks = (5,)

    def __init__(
        self,
        num_features: int,
        epsilon: float = 1e-05,
        momentum: float = 0.9,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NCDHW",
        name: str | None = None,
    ) -> None:
        super().__init__(num_features, epsilon, momentum, weight_attr, bias_attr, data_format, name)


class LocalResponseNorm(Layer):
    """Damps each element by the activity of neighbouring channels.

    Args:
        size, alpha, beta, k, data_format: As in `functional.local_response_norm`.

    Examples:
        >>> nn.LocalResponseNorm(1, 1.0, 1.0, 0.0)(paddle.to_tensor([[[2.0]]])).tolist()
        [[[0.5]]]
    """

    def __init__(
        self,
        size: int,
        alpha: float = 0.0001,
        beta: float = 0.75,
        k: float = 1.0,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__()
        self.size = size
        self.alpha = alpha
        self.beta = beta
        self.k = k
        self.data_format = data_format
        self.name = name

    def forward(self, input: Tensor) -> Tensor:
        return F.local_response_norm(
            input, self.size, self.alpha, self.beta, self.k, self.data_format
        )

    def extra_repr(self) -> str:
        return describe(
            size=self.size,
            alpha=self.alpha,
            beta=self.beta,
            k=self.k,
            **unusual(data_format=(self.data_format, "NCHW")),
            name=self.name,
        )
