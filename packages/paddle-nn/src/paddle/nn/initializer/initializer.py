"""The base class of the initializers, and the gains of the activations."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import invalid_argument, invalid_type
from paddle._tensor import Tensor
from paddle.framework import mode
from paddle.framework.dtype import dtype
from paddle.framework.parameter import EagerParamBase
from paddle.nn.initializer.lazy_init import home_device, is_lazy, store

if TYPE_CHECKING:
    from paddle._typing import FloatLike

__all__ = ["Initializer", "calculate_gain"]

_CONVOLUTIONS = ("conv{}d", "conv{}d_transpose", "conv_transpose{}d")
_GAINS: dict[str, float] = {
    **{pattern.format(rank): 1 for pattern in _CONVOLUTIONS for rank in (1, 2, 3)},
    "linear": 1,
    "sigmoid": 1,
    "tanh": 5 / 3,
    "relu": math.sqrt(2),
    "selu": 3 / 4,
}


class Initializer:
    """Fills a tensor in place when called on it. A subclass overrides `forward`.

    Examples:
        >>> class Ramp(nn.initializer.Initializer):
        ...     def forward(self, var, block=None):
        ...         var.set_value(paddle.arange(var.size, dtype=var.dtype))
        >>> paddle.create_parameter([3], "float32", default_initializer=Ramp()).tolist()
        [0.0, 1.0, 2.0]
    """

    def __call__(self, param: Tensor, block: object = None) -> None:
        if not isinstance(param, Tensor):
            raise invalid_type(f"only a Tensor can be initialised, not a {type(param).__name__}.")
        if is_lazy() and isinstance(param, EagerParamBase) and param._device == "meta":
            param.set_init_func(self)
        elif mode.active.recorder is None:
            self.forward(param, block)
        else:
            mode.active.recorder.initialize(param, self, is_new=False)

    def forward(self, var: Tensor, block: object = None) -> None:
        """Fill `var`, unseen by autograd.

        Args:
            var: The tensor.
            block: Has no effect outside a static program.
        """
        store(var, _C.cast(self._values(var), var.dtype))

    def _values(self, var: Tensor) -> Tensor:
        """New values for `var`, in any dtype."""
        raise NotImplementedError(f"{type(self).__name__} does not define forward.")

    def _compute_fans(self, var: Tensor) -> tuple[int, int]:
        return fans(var)


def fans(weight: Tensor) -> tuple[int, int]:
    """The inputs per output and the reverse, for an [in, out] or [out, in, *kernel] weight."""
    shape = weight.shape
    if len(shape) <= 2:
        return (shape[0], shape[-1]) if shape else (1, 1)
    window = math.prod(shape[2:])
    return shape[1] * window, shape[0] * window


def sampling_dtype(var: Tensor) -> dtype:
    """The dtype in which random values for `var` are drawn: half precision uses float32."""
    if not (var.dtype.is_floating_point or var.dtype.is_complex):
        raise invalid_type(f"a random initializer needs a floating-point tensor, not {var.dtype}.")
    return dtype.FLOAT64 if var.dtype in (dtype.FLOAT64, dtype.COMPLEX128) else dtype.FLOAT32


def uniform_like(var: Tensor, low: FloatLike, high: FloatLike, seed: int) -> Tensor:
    """Uniform samples with the shape of `var`."""
    return _C.uniform(var.shape, sampling_dtype(var), low, high, seed, home_device(var))


def normal_like(var: Tensor, mean: FloatLike, std: FloatLike, seed: int) -> Tensor:
    """Normal samples with the shape of `var`."""
    return _C.normal(var.shape, sampling_dtype(var), mean, std, seed, home_device(var))


def scaled_noise(var: Tensor, gain: float, fan: float, uniform: bool, seed: int) -> Tensor:
    """Samples with mean zero and variance `gain**2 / fan`."""
    if fan <= 0 and var._numel:
        raise invalid_argument(f"the fan of an initializer must be positive, but is {fan}.")
    std = gain / math.sqrt(fan) if var._numel else 0.0
    limit = abs(std) * math.sqrt(3)
    return uniform_like(var, -limit, limit, seed) if uniform else normal_like(var, 0.0, std, seed)


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """The factor on the weights' standard deviation that makes up for an activation.

    Args:
        nonlinearity: `"linear"`, a convolution such as `"conv2d"` or `"conv2d_transpose"`,
            `"sigmoid"`, `"tanh"`, `"relu"`, `"leaky_relu"` or `"selu"`.
        param: The negative slope of `"leaky_relu"`; by default 0.01.

    Examples:
        >>> nn.initializer.calculate_gain("leaky_relu", 1.0)
        1.0
    """
    if param is not None and not isinstance(param, int | float):
        raise AssertionError(f"param must be a number, but is {param!r}.")
    if nonlinearity == "leaky_relu":
        return math.sqrt(2 / (1 + (0.01 if param is None else param) ** 2))
    if nonlinearity not in _GAINS:
        known = ", ".join([*_GAINS, "leaky_relu"])
        raise invalid_argument(f"nonlinearity must be one of {known}, but is {nonlinearity!r}.")
    return _GAINS[nonlinearity]
