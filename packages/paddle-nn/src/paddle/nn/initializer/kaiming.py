"""The scaling of He et al. (2015), which keeps the variance through rectifiers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle._arguments import one_of
from paddle._errors import invalid_argument
from paddle.nn.initializer.initializer import Initializer, calculate_gain, fans, scaled_noise

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["KaimingNormal", "KaimingUniform", "MSRAInitializer"]


class MSRAInitializer(Initializer):
    """Draws values with mean zero and variance `gain**2 / fan`.

    Args:
        uniform: Whether the distribution is uniform rather than normal.
        fan_in: The fan; by default read from the shape.
        seed: Unless 0, seeds a generator that is used in place of the global one.
        negative_slope: The slope of `"leaky_relu"`.
        nonlinearity: The activation whose gain applies; see `calculate_gain`.
        mode: Which fan to read, `"fan_in"` or `"fan_out"`.

    Examples:
        >>> bool(nn.Linear(6, 3, nn.initializer.MSRAInitializer()).weight.abs().max() <= 1)
        True
    """

    def __init__(
        self,
        uniform: bool = True,
        fan_in: float | None = None,
        seed: int = 0,
        negative_slope: float = 0.0,
        nonlinearity: str = "relu",
        mode: str = "fan_in",
    ) -> None:
        self._mode = one_of(mode, ("fan_in", "fan_out"), "mode")
        if mode == "fan_out" and fan_in is not None:
            raise invalid_argument(f"fan_in must be None when mode is 'fan_out', but is {fan_in}.")
        self._uniform, self._fan_in, self._seed = uniform, fan_in, seed
        self._negative_slope, self._nonlinearity = negative_slope, nonlinearity

    def _values(self, var: Tensor) -> Tensor:
        fan = fans(var)[self._mode == "fan_out"] if self._fan_in is None else self._fan_in
        gain = calculate_gain(self._nonlinearity, self._negative_slope)
        return scaled_noise(var, gain, fan, self._uniform, self._seed)


class KaimingNormal(MSRAInitializer):
    """Normal values with standard deviation `gain / sqrt(fan)`.

    Args:
        fan_in: The fan; by default read from the shape.
        negative_slope: The slope of `"leaky_relu"`.
        nonlinearity: The activation whose gain applies; see `calculate_gain`.
        mode: Which fan to read, `"fan_in"` or `"fan_out"`.

    Examples:
        >>> weight = nn.Linear(200, 50, nn.initializer.KaimingNormal()).weight
        >>> round(weight.std().item(), 2)
        0.1
    """

    def __init__(
        self,
        fan_in: float | None = None,
        negative_slope: float = 0.0,
        nonlinearity: str = "relu",
        mode: str = "fan_in",
    ) -> None:
        super().__init__(False, fan_in, 0, negative_slope, nonlinearity, mode)


class KaimingUniform(MSRAInitializer):
    """Uniform values within `gain * sqrt(3 / fan)` of zero.

    Args:
        fan_in: The fan; by default read from the shape.
        negative_slope: The slope of `"leaky_relu"`.
        nonlinearity: The activation whose gain applies; see `calculate_gain`.
        mode: Which fan to read, `"fan_in"` or `"fan_out"`.

    Examples:
        >>> bool(nn.Linear(6, 3, nn.initializer.KaimingUniform()).weight.abs().max() <= 1)
        True
    """

    def __init__(
        self,
        fan_in: float | None = None,
        negative_slope: float = 0.0,
        nonlinearity: str = "relu",
        mode: str = "fan_in",
    ) -> None:
        super().__init__(True, fan_in, 0, negative_slope, nonlinearity, mode)
