"""Draws from continuous distributions."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import integers
from paddle._errors import invalid_argument, invalid_type
from paddle._op import op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype as DType
from paddle.framework.place import device_name
from paddle.tensor._operands import (
    device_for,
    dtype_or,
    floating,
    fresh,
    is_inexact,
    real_number,
    store,
    tensor,
)
from paddle.tensor.attribute import broadcast_shapes, finfo
from paddle.tensor.random._shared import probabilities, refill

if TYPE_CHECKING:
    from paddle._typing import (
        DTypeLike,
        FloatLike,
        PlaceLike,
        ShapeLike,
    )

__all__ = [
    "cauchy_",
    "exponential_",
    "gaussian",
    "gaussian_",
    "geometric_",
    "log_normal",
    "log_normal_",
    "normal",
    "normal_",
    "rand",
    "rand_like",
    "randn",
    "randn_like",
    "standard_gamma",
    "standard_normal",
    "uniform",
    "uniform_",
]


def _inexact(requested: DTypeLike | None, fallback: DType | None = None) -> DType:
    kind = dtype_or(requested, fallback)
    if not is_inexact(kind):
        raise invalid_type(f"dtype must be floating-point or complex, but is {kind}.")
    return kind


def _uniform(
    shape: ShapeLike, kind: DType, low: FloatLike, high: FloatLike, seed: int, device: str
) -> Tensor:
    bounds = real_number(low, "min"), real_number(high, "max")
    if not kind.is_complex:
        return _C.uniform(shape, kind, *bounds, seed, device)
    parts = _C.uniform([2, *integers(shape)], finfo(kind).dtype, *bounds, seed, device)
    return _C.complex(*_C.unbind(parts, 0))


def _normal(
    shape: ShapeLike, kind: DType, mean: complex, std: float, seed: int, device: str
) -> Tensor:
    if not kind.is_complex:
        return _C.normal(shape, kind, real_number(mean, "mean"), std, seed, device)
    # The two parts share the variance.
    parts = _C.normal([*integers(shape), 2], finfo(kind).dtype, 0, std / math.sqrt(2), seed, device)
    return _C.as_complex(parts) + mean


@op
def uniform(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    min: FloatLike = 0,
    max: FloatLike = 1.0,
    seed: int = 0,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
) -> Tensor:
    """Numbers drawn evenly from an interval.

    Args:
        shape: The size of each axis.
        dtype: A floating-point or complex dtype. If None, the default one.
        min: The lower bound.
        max: The upper bound, which is left out.
        seed: 0 draws from the global generator; any other value always gives the same numbers.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.uniform([3], min=-1, max=1).numpy().round(3)
        array([-0.964,  0.53 ,  0.352], dtype=float32)
    """
    return fresh(
        _uniform(shape, _inexact(dtype), min, max, seed, device_name(device)), requires_grad, device
    )


@op(variadic="shape")
def rand(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """Numbers drawn evenly from [0, 1).

    Args:
        shape: The size of each axis.
        dtype: A floating-point or complex dtype. If None, the default one.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.rand([3]).numpy().round(3)
        array([0.018, 0.765, 0.676], dtype=float32)
    """
    return fresh(
        _uniform(shape, _inexact(dtype), 0, 1, 0, device_name(device)),
        requires_grad,
        device,
        pin_memory,
    )


@op
def rand_like(
    input: Tensor,
    name: str | None = None,
    *,
    dtype: DTypeLike | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
) -> Tensor:
    """Like `rand`, with the shape of `input`.

    Args:
        input: The tensor whose shape, dtype and device to take.
        dtype: If None, that of `input`.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.rand_like(paddle.ones([3])).numpy().round(3)
        array([0.018, 0.765, 0.676], dtype=float32)
    """
    kind = _inexact(dtype, tensor(input, "input").dtype)
    return fresh(
        _uniform(input.shape, kind, 0, 1, 0, device_for(input, device)), requires_grad, device
    )


@op
def gaussian(
    shape: ShapeLike,
    mean: complex = 0.0,
    std: float = 1.0,
    seed: int = 0,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
) -> Tensor:
    """Normally distributed numbers with one mean and deviation.

    Args:
        shape: The size of each axis.
        mean: The mean; a complex one gives complex numbers.
        std: The standard deviation.
        seed: 0 draws from the global generator; any other value always gives the same numbers.
        dtype: A floating-point or complex dtype. If None, the default one.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.tensor.random.gaussian([3], mean=10.0).numpy().round(3)
        array([ 9.694, 10.119, 10.412], dtype=float32)
    """
    kind = _inexact(dtype, DType.COMPLEX64 if isinstance(mean, complex) else None)
    return fresh(_normal(shape, kind, mean, std, seed, device_name(device)), requires_grad, device)


@op(variadic="shape")
def randn(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """Normally distributed numbers with mean 0 and variance 1.

    Args:
        shape: The size of each axis.
        dtype: A floating-point or complex dtype. If None, the default one.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.randn([3]).numpy().round(3)
        array([-0.306,  0.119,  0.412], dtype=float32)
    """
    return fresh(
        _normal(shape, _inexact(dtype), 0, 1, 0, device_name(device)),
        requires_grad,
        device,
        pin_memory,
    )


@op
def standard_normal(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
) -> Tensor:
    """The same as `randn`.

    Args:
        shape: The size of each axis.
        dtype: A floating-point or complex dtype. If None, the default one.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.standard_normal([3]).numpy().round(3)
        array([-0.306,  0.119,  0.412], dtype=float32)
    """
    return randn(shape, dtype, device=device, requires_grad=requires_grad)


@op
def randn_like(
    x: Tensor,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
) -> Tensor:
    """Like `randn`, with the shape of `x`.

    Args:
        x: The tensor whose shape, dtype and device to take.
        dtype: If None, that of `x`.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.randn_like(paddle.ones([3])).numpy().round(3)
        array([-0.306,  0.119,  0.412], dtype=float32)
    """
    kind = _inexact(dtype, tensor(x).dtype)
    return fresh(_normal(x.shape, kind, 0, 1, 0, device_for(x, device)), requires_grad, device)


@op
def normal(
    mean: complex | FloatLike = 0.0,
    std: FloatLike = 1.0,
    shape: ShapeLike | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Normally distributed numbers, differentiable in their mean and deviation.

    Args:
        mean: The mean, as a number or per element.
        std: The standard deviation, as a number or per element.
        shape: The size of each axis, needed only if `mean` and `std` are both numbers.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.normal(paddle.to_tensor([0.0, 10.0]), 0.5).numpy().round(3)
        array([-0.153, 10.059], dtype=float32)
    """
    if not isinstance(mean, Tensor) and not isinstance(std, Tensor):
        if shape is None:
            raise invalid_argument("shape is needed when mean and std are both numbers.")
        return gaussian(shape, mean, std)
    if isinstance(mean, Tensor) and isinstance(std, Tensor) and mean._numel == std._numel:
        std = _C.view(std, mean.shape)
    given = [floating(value) for value in (mean, std) if isinstance(value, Tensor)]
    sizes = broadcast_shapes(*(value.shape for value in given))
    return _normal(sizes, _C.result_type([*given, mean]), 0, 1, 0, given[0]._device) * std + mean


@op
def log_normal(
    mean: FloatLike = 1.0,
    std: FloatLike = 2.0,
    shape: ShapeLike | None = None,
    name: str | None = None,
) -> Tensor:
    """Numbers whose logarithms are normally distributed.

    Args:
        mean: The mean of the logarithms, as a number or per element.
        std: The standard deviation of the logarithms, as a number or per element.
        shape: The size of each axis, needed only if `mean` and `std` are both numbers.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.log_normal(0.0, 1.0, [3]).numpy().round(3)
        array([0.737, 1.126, 1.51 ], dtype=float32)
    """
    return _C.exp(normal(mean, std, shape))


@op
def standard_gamma(x: Tensor, name: str | None = None) -> Tensor:
    """Numbers from gamma distributions with scale 1.

    Args:
        x: The shape parameter of each element. One that is not positive gives 0.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.standard_gamma(paddle.to_tensor([0.5, 1.0])).numpy().round(3)
        array([2.093, 1.063], dtype=float32)
    """
    return _C.standard_gamma(x)


def _unit_like(x: Tensor) -> Tensor:
    """Float64 draws from [0, 1), which reach far enough into the tails to be transformed."""
    _inexact(tensor(x).dtype)
    return _C.uniform(x.shape, DType.FLOAT64, 0, 1, 0, x._device)


@op(spellings={"from": "min", "to": "max"})
def uniform_(
    x: Tensor, min: FloatLike = 0, max: FloatLike = 1.0, seed: int = 0, name: str | None = None
) -> Tensor:
    """Fill `x` with numbers drawn evenly from an interval, and return it.

    Args:
        x: The floating-point tensor to fill.
        min: The lower bound.
        max: The upper bound, which is left out.
        seed: 0 draws from the global generator; any other value always gives the same numbers.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.zeros([3]).uniform_(-1, 1).numpy().round(3)
        array([-0.964,  0.53 ,  0.352], dtype=float32)
    """
    return refill(x, _uniform(tensor(x).shape, _inexact(x.dtype), min, max, seed, x._device))


@op
def gaussian_(
    x: Tensor, mean: complex = 0.0, std: float = 1.0, seed: int = 0, name: str | None = None
) -> Tensor:
    """Like `normal_`, with a seed.

    Args:
        x: The floating-point tensor to fill.
        mean: The mean.
        std: The standard deviation.
        seed: 0 draws from the global generator; any other value always gives the same numbers.

    Examples:
        >>> paddle.tensor.random.gaussian_(paddle.zeros([3]), seed=1).numpy().round(3)
        array([-0.387, -0.039,  0.687], dtype=float32)
    """
    return refill(x, _normal(tensor(x).shape, _inexact(x.dtype), mean, std, seed, x._device))


@op
def normal_(x: Tensor, mean: complex = 0.0, std: float = 1.0, name: str | None = None) -> Tensor:
    """Fill `x` with normally distributed numbers, and return it.

    Args:
        x: The floating-point tensor to fill.
        mean: The mean.
        std: The standard deviation.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.zeros([3]).normal_(10.0).numpy().round(3)
        array([ 9.694, 10.119, 10.412], dtype=float32)
    """
    return gaussian_(x, mean, std)


@op
def log_normal_(x: Tensor, mean: float = 1.0, std: float = 2.0, name: str | None = None) -> Tensor:
    """Fill `x` with numbers whose logarithms are normally distributed, and return it.

    Args:
        x: The floating-point tensor to fill.
        mean: The mean of the logarithms.
        std: Their standard deviation.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.zeros([3]).log_normal_().numpy().round(3)
        array([1.475, 3.446, 6.199], dtype=float32)
    """
    return refill(x, _C.exp(_normal(tensor(x).shape, _inexact(x.dtype), mean, std, 0, x._device)))


@op(spellings={"lambd": "lam"})
def exponential_(x: Tensor, lam: float = 1.0, name: str | None = None) -> Tensor:
    """Fill `x` with exponentially distributed numbers, and return it.

    Args:
        x: The floating-point tensor to fill.
        lam: The rate, which is the reciprocal of the mean.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.zeros([3]).exponential_(2.0).numpy().round(3)
        array([0.009, 0.724, 0.564], dtype=float32)
    """
    if not real_number(lam, "lam") > 0:
        raise invalid_argument(f"lam must be positive, but is {lam}.")
    draws = _C.log1p(-_unit_like(x)) / -lam
    return store(x, _C.cast(draws, x.dtype))


@op
def cauchy_(x: Tensor, loc: FloatLike = 0, scale: FloatLike = 1, name: str | None = None) -> Tensor:
    """Fill `x` with numbers from a Cauchy distribution, and return it.

    Args:
        x: The floating-point tensor to fill.
        loc: The median.
        scale: Half the distance between the quartiles.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.zeros([3]).cauchy_(1, 2).numpy().round(3)
        array([ 2.4  , -4.119,  0.434], dtype=float32)
    """
    _inexact(tensor(x).dtype)
    # Upstream's stream draws normal angles. Over the period of tan they are uniform to within 1e-8.
    turns = _C.normal(x.shape, DType.FLOAT64, 0, 1, 0, x._device)
    return refill(x, _C.tan(math.pi * (turns - 0.5)) * scale + loc)


@op(spellings={"p": "probs"})
def geometric_(x: Tensor, probs: FloatLike, name: str | None = None) -> Tensor:
    """Fill `x` with waiting times for a first success, and return it.

    The times are not rounded: `ceil` turns them into geometrically distributed counts of trials.

    Args:
        x: The floating-point tensor to fill.
        probs: The chance of success in one trial.

    Examples:
        >>> _ = paddle.seed(1)
        >>> paddle.zeros([3]).geometric_(0.3).numpy().round(3)
        array([11.283,  0.751,  1.098], dtype=float32)
    """
    chance = probabilities(probs, "probs", DType.FLOAT64, tensor(x)._device)
    draws = _C.maximum(_unit_like(x), finfo(DType.FLOAT64).tiny)
    return refill(x, _C.log(draws) / _C.log1p(-chance))
