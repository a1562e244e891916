"""Glorot and Bengio's scaling (2010), which keeps the variance in both directions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle.nn.initializer.initializer import Initializer, fans, scaled_noise

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["XavierInitializer", "XavierNormal", "XavierUniform"]


class XavierInitializer(Initializer):
    """Draws values with mean zero and variance `gain**2 * 2 / (fan_in + fan_out)`.

    Args:
        uniform: Whether the distribution is uniform rather than normal.
        fan_in: The inputs per output; by default read from the shape.
        fan_out: The outputs per input; by default read from the shape.
        seed: Unless 0, seeds a generator that is used in place of the global one.
        gain: A factor on the values.

    Examples:
        >>> bool(nn.Linear(3, 3, nn.initializer.XavierInitializer()).weight.abs().max() <= 1)
        True
    """

    def __init__(
        self,
        uniform: bool = True,
        fan_in: float | None = None,
        fan_out: float | None = None,
        seed: int = 0,
        gain: float = 1.0,
    ) -> None:
        self._uniform, self._seed, self._gain = uniform, seed, gain
        self._fan_in, self._fan_out = fan_in, fan_out

    def _values(self, var: Tensor) -> Tensor:
        inputs, outputs = fans(var)
        fan_in = inputs if self._fan_in is None else self._fan_in
        fan_out = outputs if self._fan_out is None else self._fan_out
        return scaled_noise(var, self._gain, (fan_in + fan_out) / 2, self._uniform, self._seed)


class XavierNormal(XavierInitializer):
    """Normal values with standard deviation `gain * sqrt(2 / (fan_in + fan_out))`.

    Args:
        fan_in: The inputs per output; by default read from the shape.
        fan_out: The outputs per input; by default read from the shape.
        gain: A factor on the values.

    Examples:
        >>> weight = nn.Linear(100, 100, nn.initializer.XavierNormal()).weight
        >>> round(weight.std().item(), 2)
        0.1
    """

    def __init__(
        self,
        fan_in: float | None = None,
        fan_out: float | None = None,
        gain: float = 1.0,
        name: str | None = None,
    ) -> None:
        super().__init__(False, fan_in, fan_out, gain=gain)


class XavierUniform(XavierInitializer):
    """Uniform values within `gain * sqrt(6 / (fan_in + fan_out))` of zero: the default for weights.

    Args:
        fan_in: The inputs per output; by default read from the shape.
        fan_out: The outputs per input; by default read from the shape.
        gain: A factor on the values.

    Examples:
        >>> bool(nn.Linear(3, 3, nn.initializer.XavierUniform()).weight.abs().max() <= 1)
        True
    """

    def __init__(
        self,
        fan_in: float | None = None,
        fan_out: float | None = None,
        gain: float = 1.0,
        name: str | None = None,
    ) -> None:
        super().__init__(True, fan_in, fan_out, gain=gain)
