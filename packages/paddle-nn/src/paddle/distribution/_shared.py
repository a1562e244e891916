"""Preparing parameters, drawing noise, and the formulas that several distributions need."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias, TypeVar

import numpy as np

import paddle
from paddle import _C
from paddle._errors import invalid_argument, invalid_type
from paddle._tensor import Tensor
from paddle.tensor._operands import holds_anywhere, is_inexact

if TYPE_CHECKING:
    from paddle._typing import Array

    Values: TypeAlias = float | Sequence["Values"] | Array | np.generic | Tensor

Kind = TypeVar("Kind")


def require_instance(value: object, kind: type[Kind], name: str) -> Kind:
    """`value`, if it is a `kind`."""
    if not isinstance(value, kind):
        raise invalid_type(f"{name} must be a {kind.__name__}, but is a {type(value).__name__}.")
    return value


def require_axes(shape: Sequence[int], count: int, name: str) -> None:
    if len(shape) < count:
        raise invalid_argument(f"{name} needs {count} or more axes, but has shape {list(shape)}.")


def require_positive(x: Tensor, name: str) -> None:
    invalid = ~(x > 0)
    if holds_anywhere(invalid):
        raise invalid_argument(f"{name} must be positive, but holds {x[invalid][0].item()}.")


def _as_tensor(value: Values | complex, name: str) -> Tensor:
    """A tensor that keeps every digit of Python's numbers."""
    if isinstance(value, Tensor):
        return value
    array = np.asarray(value)
    if array.dtype.kind not in "biufc":
        raise invalid_type(f"{name} must be a Tensor or hold numbers, but is {value!r}.")
    return paddle.to_tensor(array)


def parameters(*, complex_ok: str = "", **given: Values | complex) -> list[Tensor]:
    """Floating-point tensors of one precision, which tensors and arrays decide, on one device.

    Only the parameter that `complex_ok` names may be complex.
    """
    tensors = {name: _as_tensor(value, name) for name, value in given.items()}
    deciding = [
        x.real() if x.dtype.is_complex else x
        for name, x in tensors.items()
        if isinstance(given[name], Tensor | np.ndarray) and is_inexact(x.dtype)
    ]
    real = _C.result_type(deciding) if deciding else _C.default_dtype()
    device = next((value._device for value in given.values() if isinstance(value, Tensor)), None)
    converted = []
    for name, x in tensors.items():
        if not x.dtype.is_complex:
            x = x.astype(real)
        elif name == complex_ok:
            x = x.astype("complex128" if real == paddle.float64 else "complex64")
        else:
            raise invalid_type(f"{name} must be real, but is {x.dtype}.")
        converted.append(x if device in (None, x._device) else x.to(device))
    return converted


def resolved(shape: Sequence[int], *sources: Tensor) -> list[int | Tensor]:
    """`shape`, with a graph's dynamic sizes read from the tensors that broadcast to it."""
    sizes: list[int | Tensor] = list(shape)
    for source in sources:
        for axis in range(-min(source.ndim, len(shape)), 0):
            if shape[axis] == source.shape[axis] == -1:
                sizes[axis] = paddle.shape(source)[axis]
    return sizes


def spread(x: Tensor, shape: Sequence[int], *sources: Tensor) -> Tensor:
    """`x` broadcast to `resolved(shape)`, or `x` itself if it has that shape."""
    return x if tuple(x.shape) == tuple(shape) else x.broadcast_to(resolved(shape, x, *sources))


def broadcast(**given: Values) -> list[Tensor]:
    """Like `parameters`, with one shape for all."""
    tensors = parameters(complex_ok="", **given)
    shape = paddle.broadcast_shapes(*(x.shape for x in tensors))
    return [spread(x, shape, *tensors) for x in tensors]


def operand(value: Values, like: Tensor) -> Tensor:
    """An outcome as a tensor that can be combined with the parameter `like`."""
    if isinstance(value, Tensor):
        return value if is_inexact(value.dtype) else value.astype(like.dtype)
    return _as_tensor(value, "value").to(like.place, like.dtype)


def unit_uniform(shape: Sequence[int], like: Tensor) -> Tensor:
    """Uniform noise that is neither 0 nor 1, so that its logarithm and its logit are finite."""
    margin = paddle.finfo(like.dtype).eps / 2
    return paddle.rand(resolved(shape, like), like.dtype, device=like.place).clip(
        margin, 1 - margin
    )


def unit_normal(shape: Sequence[int], like: Tensor) -> Tensor:
    return paddle.randn(resolved(shape, like), like.dtype, device=like.place)


def clip_probability(p: Tensor) -> Tensor:
    margin = paddle.finfo(p.dtype).eps
    return p.clip(margin, 1 - margin)


def sum_last(x: Tensor, count: int) -> Tensor:
    return x.sum(list(range(-count, 0))) if count else x


def zero_mass(is_outside: Tensor, log_density: Tensor) -> Tensor:
    """`log_density`, with -inf outside the support."""
    return paddle.where(is_outside, -math.inf, log_density)


def xlogy(x: Tensor, y: Tensor) -> Tensor:
    """`x * log(y)`, where `0 * log(0)` is 0 and has finite gradients."""
    return x * paddle.where((x == 0) & (y == 0), 1.0, y).log()


def xlog1py(x: Tensor, y: Tensor) -> Tensor:
    """`xlogy(x, 1 + y)`, accurate for a small `y`."""
    return x * paddle.where((x == 0) & (y == -1), 0.0, y).log1p()


def log_beta(a: Tensor, b: Tensor) -> Tensor:
    return a.lgamma() + b.lgamma() - (a + b).lgamma()
