"""Window functions. Each takes the points' positions, from -1 to 1, and its parameters."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

import paddle
from paddle._arguments import integer, one_of
from paddle._errors import invalid_argument

if TYPE_CHECKING:
    from paddle import Tensor
    from paddle._typing import Array, DTypeLike

__all__ = ["get_window"]

Window: TypeAlias = str | tuple[object, ...]


def _offsets(t: Array) -> Array:
    """The distances from the centre, in samples."""
    return t * ((len(t) - 1) / 2)


def _cosine_sum(t: Array, weights: Sequence[float] | Array) -> Array:
    return np.asarray(np.cos(np.pi * np.outer(t, range(len(weights)))) @ np.asarray(weights))


def _general_hamming(t: Array, alpha: float) -> Array:
    return _cosine_sum(t, [alpha, 1 - alpha])


def _bartlett(t: Array) -> Array:
    return 1 - abs(t)


def _triang(t: Array) -> Array:
    return 1 - abs(_offsets(t)) / math.ceil(len(t) / 2)


def _bohman(t: Array) -> Array:
    return np.asarray(
        np.where(abs(t) < 1, (1 - abs(t)) * np.cos(np.pi * t) + np.sin(np.pi * abs(t)) / np.pi, 0)
    )


def _cosine(t: Array) -> Array:
    return np.asarray(np.cos(np.pi * _offsets(t) / len(t)))


def _general_gaussian(t: Array, p: float, sig: float) -> Array:
    return np.exp(-0.5 * abs(_offsets(t) / sig) ** (2 * p))


def _gaussian(t: Array, std: float) -> Array:
    return _general_gaussian(t, 1, std)


def _exponential(t: Array, center: float | None = None, tau: float = 1.0) -> Array:
    return np.asarray(
        np.exp(-abs(_offsets(t) if center is None else np.arange(len(t)) - center) / tau)
    )


def _kaiser(t: Array, beta: float) -> Array:
    return np.kaiser(len(t), beta)


def _tukey(t: Array, alpha: float = 0.5) -> Array:
    if alpha <= 0:
        return np.ones_like(t)
    return np.asarray(np.sin(np.pi / 2 * np.minimum(_bartlett(t) / min(alpha, 1), 1)) ** 2)


def _taylor(t: Array, nbar: int = 4, sll: float = 30, norm: bool = True) -> Array:
    # The weights that move the first `nbar - 1` nulls, so that the sidelobes sit `sll` dB down.
    level = (math.acosh(10 ** (sll / 20)) / math.pi) ** 2
    orders = np.arange(1, nbar)
    nulls = nbar**2 * (level + (orders - 0.5) ** 2) / (level + (nbar - 0.5) ** 2)
    weights = [1.0] + [
        (-1) ** (m + 1) * np.prod(1 - m**2 / nulls) / np.prod(1 - (m / orders[orders != m]) ** 2)
        for m in orders
    ]
    return _cosine_sum(2 * _offsets(t) / len(t), weights) / (sum(weights) if norm else 1)


_WINDOWS: dict[str, Callable[..., Array]] = {
    "bartlett": _bartlett,
    "blackman": partial(_cosine_sum, weights=[0.42, 0.5, 0.08]),
    "bohman": _bohman,
    "cosine": _cosine,
    "exponential": _exponential,
    "gaussian": _gaussian,
    "general_cosine": _cosine_sum,
    "general_gaussian": _general_gaussian,
    "general_hamming": _general_hamming,
    "hamming": partial(_general_hamming, alpha=0.54),
    "hann": partial(_general_hamming, alpha=0.5),
    "kaiser": _kaiser,
    "nuttall": partial(_cosine_sum, weights=[0.3635819, 0.4891775, 0.1365995, 0.0106411]),
    "taylor": _taylor,
    "triang": _triang,
    "tukey": _tukey,
}
_NEED_PARAMETERS = (
    "exponential",
    "gaussian",
    "general_cosine",
    "general_gaussian",
    "general_hamming",
    "kaiser",
)


def get_window(
    window: Window, win_length: int, fftbins: bool = True, dtype: DTypeLike = "float64"
) -> Tensor:
    """A window for spectral analysis or filter design, with SciPy's definitions.

    Args:
        window: "hann", "hamming", "blackman", "nuttall", "bartlett", "triang", "bohman", "cosine",
            "tukey" or "taylor"; or a name with parameters: `("gaussian", std)`, `("kaiser", beta)`,
            `("exponential", center, tau)`, `("general_gaussian", p, sig)`, `("tukey", alpha)`,
            `("general_hamming", alpha)`, `("general_cosine", weights)`, `("taylor", nbar, sll)`.
        win_length: The number of points.
        fftbins: Whether the window is periodic, for transforms, or symmetric, for filters.
        dtype: The result's dtype.

    Examples:
        >>> paddle.audio.functional.get_window("bartlett", 4).tolist()
        [0.0, 0.5, 1.0, 0.5]
    """
    kind, *parameters = window if isinstance(window, tuple) and window else [window]
    shape = _WINDOWS[str(one_of(kind, _WINDOWS, "window"))]
    if kind in _NEED_PARAMETERS and not parameters:
        raise invalid_argument(f"the {kind!r} window needs parameters; pass ({kind!r}, ...).")
    if kind == "exponential" and not fftbins and parameters[0] is not None:
        raise invalid_argument(f"a symmetric window's center must be None, not {parameters[0]}.")
    if (length := integer(win_length, "win_length")) < 0:
        raise invalid_argument(f"win_length must be at least 0, but is {length}.")
    if length <= 1:
        return paddle.ones([length], dtype)
    values = shape(np.linspace(-1, 1, length + bool(fftbins)), *parameters)
    return paddle.to_tensor(values[:length], dtype)
