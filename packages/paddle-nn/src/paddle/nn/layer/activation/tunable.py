"""Elementwise activation layers with settings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle.framework.dtype import get_default_dtype
from paddle.nn import functional as F
from paddle.nn.initializer import Constant
from paddle.nn.layer._settings import alias, describe, spelled
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.initializer.creation import ParamAttrLike

__all__ = [
    "CELU",
    "ELU",
    "GELU",
    "SELU",
    "Hardshrink",
    "Hardtanh",
    "LeakyReLU",
    "PReLU",
    "RReLU",
    "SiLU",
    "Silu",
    "Softplus",
    "Softshrink",
    "ThresholdedReLU",
]


class LeakyReLU(Layer):
    """Scales negative elements, and keeps the others.

    Args:
        negative_slope: As in `functional.leaky_relu`.

    Examples:
        >>> nn.LeakyReLU(0.5)(paddle.to_tensor([-1.0, 2.0])).tolist()
        [-0.5, 2.0]
    """

    def __init__(self, negative_slope: float = 0.01, name: str | None = None) -> None:
        super().__init__()
        self._negative_slope = negative_slope
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.leaky_relu(x, self._negative_slope)

    def extra_repr(self) -> str:
        return describe(negative_slope=self._negative_slope, name=self._name)


class ThresholdedReLU(Layer):
    """Keeps the elements above a threshold, and replaces the others.

    Args:
        threshold, value: As in `functional.thresholded_relu`.

    Examples:
        >>> nn.ThresholdedReLU()(paddle.to_tensor([1.0, 2.0])).tolist()
        [0.0, 2.0]
    """

    def __init__(self, threshold: float = 1.0, value: float = 0.0, name: str | None = None) -> None:
        super().__init__()
        self._threshold = threshold
        self._value = value
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.thresholded_relu(x, self._threshold, self._value)

    def extra_repr(self) -> str:
        return describe(threshold=self._threshold, value=self._value, name=self._name)


class Hardtanh(Layer):
    """Limits each element to a range.

    Args:
        min, max: As in `functional.hardtanh`.

    Examples:
        >>> nn.Hardtanh()(paddle.to_tensor([-3.0, 0.5])).tolist()
        [-1.0, 0.5]
    """

    def __init__(self, min: float = -1.0, max: float = 1.0, name: str | None = None) -> None:
        super().__init__()
        self._min = min
        self._max = max
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.hardtanh(x, self._min, self._max)

    def extra_repr(self) -> str:
        return describe(min=self._min, max=self._max, name=self._name)


class Hardshrink(Layer):
    """Replaces small elements by zero.

    Args:
        threshold: As in `functional.hardshrink`.

    Examples:
        >>> nn.Hardshrink()(paddle.to_tensor([0.25, -2.0])).tolist()
        [0.0, -2.0]
    """

    lambd = alias("_threshold")

    @spelled(lambd="threshold")
    def __init__(self, threshold: float = 0.5, name: str | None = None) -> None:
        super().__init__()
        self._threshold = threshold
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.hardshrink(x, self._threshold)

    def extra_repr(self) -> str:
        return describe(threshold=self._threshold, name=self._name)


class Softshrink(Layer):
    """Moves each element towards zero, stopping there.

    Args:
        threshold: As in `functional.softshrink`.

    Examples:
        >>> nn.Softshrink()(paddle.to_tensor([0.25, -2.0])).tolist()
        [0.0, -1.5]
    """

    lambd = alias("_threshold")

    @spelled(lambd="threshold")
    def __init__(self, threshold: float = 0.5, name: str | None = None) -> None:
        super().__init__()
        self._threshold = threshold
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.softshrink(x, self._threshold)

    def extra_repr(self) -> str:
        return describe(threshold=self._threshold, name=self._name)


class ELU(Layer):
    """The exponential linear unit.

    Args:
        alpha: As in `functional.elu`.

    Examples:
        >>> nn.ELU()(paddle.to_tensor([-100.0, 2.0])).tolist()
        [-1.0, 2.0]
    """

    def __init__(self, alpha: float = 1.0, name: str | None = None) -> None:
        super().__init__()
        self._alpha = alpha
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.elu(x, self._alpha)

    def extra_repr(self) -> str:
        return describe(alpha=self._alpha, name=self._name)


class CELU(Layer):
    """The continuously differentiable exponential linear unit.

    Args:
        alpha: As in `functional.celu`.

    Examples:
        >>> nn.CELU(2.0)(paddle.to_tensor([-100.0, 2.0])).tolist()
        [-2.0, 2.0]
    """

    def __init__(self, alpha: float = 1.0, name: str | None = None) -> None:
        super().__init__()
        self._alpha = alpha
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.celu(x, self._alpha)

    def extra_repr(self) -> str:
        return describe(alpha=self._alpha, name=self._name)


class SELU(Layer):
    """The scaled exponential linear unit.

    Args:
        scale, alpha: As in `functional.selu`.

    Examples:
        >>> nn.SELU(2.0, 1.0)(paddle.to_tensor([-100.0, 2.0])).tolist()
        [-2.0, 4.0]
    """

    def __init__(
        self,
        scale: float = 1.0507009873554805,
        alpha: float = 1.6732632423543772,
        name: str | None = None,
    ) -> None:
        super().__init__()
        self._scale = scale
        self._alpha = alpha
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.selu(x, self._scale, self._alpha)

    def extra_repr(self) -> str:
        return describe(scale=f"{self._scale:.16f}", alpha=f"{self._alpha:.16f}", name=self._name)


class GELU(Layer):
    """The Gaussian error linear unit.

    Args:
        approximate: As in `functional.gelu`.

    Examples:
        >>> nn.GELU()(paddle.to_tensor([0.0, 10.0])).tolist()
        [0.0, 10.0]
    """

    def __init__(self, approximate: bool | str = False, name: str | None = None) -> None:
        super().__init__()
        self._approximate = approximate
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.gelu(x, self._approximate)

    def extra_repr(self) -> str:
        return describe(approximate=self._approximate, name=self._name)


class Silu(Layer):
    """Computes `x * sigmoid(x)`.

    Args:
        inplace: As in `functional.silu`.

    Examples:
        >>> nn.Silu()(paddle.to_tensor([0.0, 30.0])).tolist()
        [0.0, 30.0]
    """

    def __init__(self, inplace: bool = False, name: str | None = None) -> None:
        super().__init__()
        self._inplace = inplace
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.silu(x, self._inplace)

    def extra_repr(self) -> str:
        return describe(inplace=self._inplace, name=self._name)


class Softplus(Layer):
    """A smooth `ReLU`.

    Args:
        beta, threshold: As in `functional.softplus`.

    Examples:
        >>> nn.Softplus()(paddle.to_tensor([30.0])).tolist()
        [30.0]
    """

    def __init__(self, beta: float = 1, threshold: float = 20, name: str | None = None) -> None:
        super().__init__()
        self._beta = beta
        self._threshold = threshold
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.softplus(x, self._beta, self._threshold)

    def extra_repr(self) -> str:
        return describe(beta=self._beta, threshold=self._threshold, name=self._name)


class RReLU(Layer):
    """Scales negative elements by random slopes in training, and by their mean otherwise.

    Args:
        lower, upper: As in `functional.rrelu`.

    Examples:
        >>> nn.RReLU(0.5, 0.5)(paddle.to_tensor([-1.0, 2.0])).tolist()
        [-0.5, 2.0]
    """

    def __init__(self, lower: float = 1 / 8, upper: float = 1 / 3, name: str | None = None) -> None:
        super().__init__()
        self._lower = lower
        self._upper = upper
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.rrelu(x, self._lower, self._upper, self.training)

    def extra_repr(self) -> str:
        return describe(
            lower=self._lower,
            upper=self._upper,
            training=self.training,
            dtype=self._dtype,
            name=self._name,
        )


class PReLU(Layer):
    """Scales negative elements by learned slopes.

    Args:
        num_parameters: 1 for a shared slope, or the number of channels.
        init: The first value of each slope.
        weight_attr: How to create the slopes.
        data_format: Says whether channels are the second axis or the last.

    Examples:
        >>> nn.PReLU()(paddle.to_tensor([-1.0, 2.0])).tolist()
        [-0.25, 2.0]
    """

    def __init__(
        self,
        num_parameters: int = 1,
        init: float = 0.25,
        weight_attr: ParamAttrLike = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=get_default_dtype())
        self._num_parameters = num_parameters
        self._init = init
        self._weight_attr = weight_attr
        self._data_format = data_format
        self._name = name
        self._weight = self.create_parameter(
            [num_parameters], weight_attr, self._dtype, default_initializer=Constant(init)
        )

    def forward(self, x: Tensor) -> Tensor:
        return F.prelu(x, self._weight, self._data_format)

    def extra_repr(self) -> str:
        return describe(
            num_parameters=self._num_parameters,
            data_format=self._data_format,
            init=self._init,
            dtype=self._dtype,
            name=self._name,
        )


SiLU = Silu
