"""Normally distributed values."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import paddle
from paddle import _C
from paddle._errors import invalid_argument
from paddle.framework.dtype import dtype
from paddle.nn.initializer.initializer import Initializer, normal_like, sampling_dtype
from paddle.nn.initializer.lazy_init import home_device

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["Normal", "NormalInitializer", "TruncatedNormal", "TruncatedNormalInitializer"]


class NormalInitializer(Initializer):
    """`Normal` with a seed of its own.

    Args:
        loc: The mean.
        scale: The standard deviation.
        seed: Unless 0, seeds a generator that is used in place of the global one.

    Examples:
        >>> seeded = nn.initializer.NormalInitializer(seed=7)
        >>> nn.Linear(1, 1, seeded).weight.item() == nn.Linear(1, 1, seeded).weight.item()
        True
    """

    def __init__(self, loc: complex = 0.0, scale: float = 1.0, seed: int = 0) -> None:
        if loc is None or scale is None:
            raise AssertionError(f"mean and std must be numbers, but are {loc} and {scale}.")
        self._mean, self._std_dev, self._seed = loc, scale, seed

    def _values(self, var: Tensor) -> Tensor:
        if not var.dtype.is_complex:
            return normal_like(var, float(self._mean), self._std_dev, self._seed)  # type: ignore[arg-type]
        std = self._std_dev / math.sqrt(2)
        shape, device = [*var.shape, 2], home_device(var)
        parts = _C.normal(shape, sampling_dtype(var), 0.0, std, self._seed, device)
        return _C.as_complex(parts) + self._mean


class Normal(NormalInitializer):
    """Draws each element from a normal distribution.

    Args:
        mean: Its mean.
        std: Its standard deviation.

    Examples:
        >>> weight = nn.Linear(100, 100, nn.initializer.Normal(std=0.02)).weight
        >>> round(weight.std().item(), 2)
        0.02
    """

    def __init__(self, mean: complex = 0.0, std: float = 1.0, name: str | None = None) -> None:
        super().__init__(mean, std)


class TruncatedNormalInitializer(Initializer):
    """`TruncatedNormal` with a seed of its own.

    Args:
        loc: The mean before truncation.
        scale: The standard deviation before truncation.
        seed: Unless 0, seeds a generator that is used in place of the global one.
        a: The lower bound.
        b: The upper bound.

    Examples:
        >>> positive = nn.initializer.TruncatedNormalInitializer(a=0.0, seed=7)
        >>> bool(nn.Linear(4, 4, positive).weight.min() >= 0)
        True
    """

    def __init__(
        self, loc: float = 0.0, scale: float = 1.0, seed: int = 0, a: float = -2.0, b: float = 2.0
    ) -> None:
        if any(value is None for value in (loc, scale, a, b)):
            raise AssertionError(f"mean, std, a and b must be numbers: {(loc, scale, a, b)}.")
        if a > b:
            raise invalid_argument(f"a must not exceed b, but they are {a} and {b}.")
        self._mean, self._std_dev, self._seed, self._a, self._b = loc, scale, seed, a, b

    def _values(self, var: Tensor) -> Tensor:
        sampling_dtype(var)
        mean, scale = float(self._mean), float(self._std_dev) * math.sqrt(2)
        bounds = (self._a, self._b)
        low, high = (math.erf((x - mean) / scale) if scale else 0.0 for x in bounds)
        # Inverting the distribution function needs float64 in the tails.
        unit = _C.uniform(var.shape, dtype.FLOAT64, 0.0, 1.0, self._seed, home_device(var))
        return _C.clip(paddle.erfinv(low + unit * (high - low)) * scale + mean, *bounds)


class TruncatedNormal(TruncatedNormalInitializer):
    """Draws each element from a normal distribution that is cut off at two bounds.

    Args:
        mean: The mean before truncation.
        std: The standard deviation before truncation.
        a: The lower bound, as a value and not in standard deviations.
        b: The upper bound.

    Examples:
        >>> weight = nn.Linear(50, 50, nn.initializer.TruncatedNormal()).weight
        >>> bool(weight.abs().max() <= 2)
        True
    """

    def __init__(
        self,
        mean: float = 0.0,
        std: float = 1.0,
        a: float = -2.0,
        b: float = 2.0,
        name: str | None = None,
    ) -> None:
        super().__init__(mean, std, a=a, b=b)
