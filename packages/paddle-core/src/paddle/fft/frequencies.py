"""The frequencies of a spectrum's elements, and their order."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import integer, many_axes
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.tensor.creation import arange
from paddle.tensor.linalg._matrices import check_tensor

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import Axes, DTypeLike, PlaceLike

__all__ = ["fftfreq", "fftshift", "ifftshift", "rfftfreq"]


def _frequencies(
    n: int,
    d: float,
    dtype: DTypeLike | None,
    device: PlaceLike | None,
    requires_grad: bool,
    *,
    half: bool,
) -> Tensor:
    if integer(n, "n") < 1 or d == 0:
        raise invalid_argument(f"n must be positive and d must not be 0, but they are {n} and {d}.")
    cycles = arange(n // 2 + 1 if half else n, dtype="float64", device=device)
    if not half:
        cycles = _C.where(2 * cycles >= n, cycles - n, cycles)
    result = _C.cast(cycles / (n * d), _C.default_dtype() if dtype is None else dtype)
    result.stop_gradient = not requires_grad
    return result


@op
def fftfreq(
    n: int,
    d: float = 1.0,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
) -> Tensor:
    """The frequency of each element of a result of `fft`, in cycles per unit of `d`.

    Args:
        n: The length of the signal.
        d: The spacing of its samples.
        dtype: The result's dtype; the default floating-point one if None.

    Examples:
        >>> paddle.fft.fftfreq(4, d=0.5).tolist()
        [0.0, 0.5, -1.0, -0.5]
    """
    return _frequencies(n, d, dtype, device, requires_grad, half=False)


@op
def rfftfreq(
    n: int,
    d: float = 1.0,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
) -> Tensor:
    """The frequency of each element of a result of `rfft`, in cycles per unit of `d`.

    Args:
        n: The length of the signal.
        d: The spacing of its samples.
        dtype: The result's dtype; the default floating-point one if None.

    Examples:
        >>> paddle.fft.rfftfreq(4, d=0.5).tolist()
        [0.0, 0.5, 1.0]
    """
    return _frequencies(n, d, dtype, device, requires_grad, half=True)


def _roll_by_half(x: Tensor, axes: Axes | None, direction: int) -> Tensor:
    check_tensor(x, "x")
    if x.ndim == 0:
        return _C.clone(x)
    chosen = many_axes(axes, x.ndim)
    return x.roll([direction * (x.shape[axis] // 2) for axis in chosen], chosen)


@op(spellings={"dim": "axes"})
def fftshift(x: Tensor, axes: Axes | None = None, name: str | None = None) -> Tensor:
    """Move the zero frequency from the start to the middle, so that frequencies ascend.

    Args:
        x: A spectrum.
        axes: The axes to shift; all by default.

    Examples:
        >>> paddle.fft.fftshift(paddle.to_tensor([0, 1, 2, -2, -1])).tolist()
        [-2, -1, 0, 1, 2]
    """
    return _roll_by_half(x, axes, 1)


@op(spellings={"dim": "axes"})
def ifftshift(x: Tensor, axes: Axes | None = None, name: str | None = None) -> Tensor:
    """The inverse of `fftshift`.

    Args:
        x: A shifted spectrum.
        axes: The axes to shift back; all by default.

    Examples:
        >>> paddle.fft.ifftshift(paddle.to_tensor([-2, -1, 0, 1, 2])).tolist()
        [0, 1, 2, -2, -1]
    """
    return _roll_by_half(x, axes, -1)
