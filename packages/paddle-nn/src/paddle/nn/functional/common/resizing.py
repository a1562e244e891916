"""Resizing by interpolation, one axis at a time."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import ceil, inf
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from paddle import _C
from paddle._arguments import check_rank, one_of
from paddle._errors import invalid_argument
from paddle._op import op
from paddle._tensor import Tensor
from paddle.nn.functional._geometry import FORMATS, from_format, to_format
from paddle.nn.functional.pooling._windows import adaptive_windows
from paddle.tensor._operands import is_inexact, widened

if TYPE_CHECKING:
    from paddle._typing import Array, FloatLike
    from paddle.nn.functional._geometry import Sizes

__all__ = ["interpolate", "upsample"]

Scales: TypeAlias = "FloatLike | Sequence[FloatLike]"

# The numbers of spatial axes that each mode takes.
_RANKS = {
    "nearest": (1, 2, 3),
    "linear": (1,),
    "bilinear": (2,),
    "bicubic": (2,),
    "trilinear": (3,),
    "area": (1, 2, 3),
}


def _tent(distance: Array) -> Array:
    return np.where(np.abs(distance) < 1, 1 - np.abs(distance), 0)


def _cubic(distance: Array, sharpness: float) -> Array:
    """Keys' cubic convolution kernel."""
    d = np.abs(distance)
    near = ((sharpness + 2) * d - (sharpness + 3)) * d * d + 1
    far = sharpness * (((d - 5) * d + 8) * d - 4)
    return np.asarray(np.where(d < 1, near, np.where(d < 2, far, 0)))


def _point_taps(sources: Array, is_cubic: bool) -> tuple[Array, Array]:
    """The inputs around each source coordinate, and their weights."""
    offsets = np.arange(-1, 3) if is_cubic else np.arange(2)
    indices = np.floor(sources)[:, None] + offsets
    distances = indices - sources[:, None]
    return indices, _cubic(distances, -0.75) if is_cubic else _tent(distances)


def _smoothing_taps(size: int, count: int, step: float, is_cubic: bool) -> tuple[Array, Array]:
    """Taps of a kernel that widens with the step, so that shrinking does not alias."""
    stretch = max(step, 1.0)
    reach = stretch * (2 if is_cubic else 1)
    centres = (np.arange(count)[:, None] + 0.5) * step
    indices = np.floor(centres - reach + 0.5) + np.arange(2 * ceil(reach) + 1)
    distances = (indices + 0.5 - centres) / stretch
    weights = _cubic(distances, -0.5) if is_cubic else _tent(distances)
    weights *= (indices >= 0) & (indices < size)
    totals = weights.sum(1, keepdims=True)
    return indices, weights / np.where(totals == 0, 1, totals)


@lru_cache(maxsize=256)
def _taps(size: int, count: int, step: float, mode: str, centred: bool, antialias: bool) -> _C.Taps:
    """For each of `count` outputs along an axis, the inputs that it mixes and their weights."""
    outputs = np.arange(count)
    if mode == "nearest":
        # Single precision decides which side of a boundary an output falls on.
        indices = (outputs.astype("float32") * np.float32(step))[:, None]
        weights = np.ones(indices.shape)
    elif antialias:
        indices, weights = _smoothing_taps(size, count, step, mode == "bicubic")
    else:
        sources = (outputs + 0.5) * step - 0.5 if centred else outputs * step
        indices, weights = _point_taps(sources, mode == "bicubic")
    return _C.Taps(size, indices.clip(0, size - 1).astype("int64").tolist(), weights.tolist())


def _positive_numbers(value: Scales | Sizes, rank: int, name: str) -> list[float]:
    listed: Any = value.tolist() if isinstance(value, Tensor | np.ndarray) else value
    if not isinstance(listed, list | tuple):
        listed = [listed] * rank
    elif len(listed) == 1 and name == "scale_factor" and isinstance(value, Tensor):
        listed = [listed[0]] * rank
    numbers = [float(number) for number in listed]
    if len(numbers) != rank or not all(0 < number < inf for number in numbers):
        raise invalid_argument(f"{name} must hold {rank} positive numbers, but is {listed}.")
    return numbers


def _counts_and_steps(
    sizes: list[int], size: Sizes | None, scale_factor: Scales | None, recompute: bool | None
) -> tuple[list[int], list[float]]:
    """The size of each output axis, and the distance in the input between its elements."""
    if size is not None and scale_factor is None:
        if recompute:
            raise invalid_argument("recompute_scale_factor goes with scale_factor, not with size.")
        scales, counts = None, list(map(int, _positive_numbers(size, len(sizes), "size")))
    elif size is None and scale_factor is not None:
        scales = _positive_numbers(scale_factor, len(sizes), "scale_factor")
        counts = [int(old * scale) for old, scale in zip(sizes, scales, strict=True)]
    else:
        raise invalid_argument(
            f"exactly one of size and scale_factor must be given, but they are {size} "
            f"and {scale_factor}."
        )
    if 0 in counts or 0 in sizes:
        raise invalid_argument(f"cannot resize from {sizes} to {counts}, as one of them is empty.")
    if scales is None or recompute:
        return counts, [old / new for old, new in zip(sizes, counts, strict=True)]
    return counts, [1 / scale for scale in scales]


@op
def interpolate(
    x: Tensor,
    size: Sizes | None = None,
    scale_factor: Scales | None = None,
    mode: str = "nearest",
    align_corners: bool = False,
    align_mode: int = 0,
    data_format: str | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resize the spatial axes of `x`.

    Args:
        x: The input, with 1 to 3 spatial axes.
        size: The new spatial size.
        scale_factor: Instead of `size`, a factor for all spatial axes or for each.
        mode: "nearest", "linear", "bilinear", "trilinear", "bicubic" or "area".
        align_corners: Whether the centres of the corner elements stay in place, not their edges.
        align_mode: In the linear modes without `align_corners`, output `i` is read at
            `(i + 0.5) / scale - 0.5` if this is 0, and at `i / scale` if it is 1.
        data_format: Says which axes are spatial; channels come first if None.
        recompute_scale_factor: Whether to sample by the ratio of the sizes, which are rounded
            down, rather than by `scale_factor` itself.
        antialias: Whether bilinear and bicubic shrinking averages over all that it passes.

    Examples:
        >>> F.interpolate(paddle.to_tensor([[[0.0, 4.0]]]), [4], mode="linear").tolist()
        [[[0.0, 1.0, 3.0, 4.0]]]
    """
    mode = one_of(str(mode).lower(), _RANKS, "mode")
    one_of(align_mode, (0, 1), "align_mode")
    if align_corners and mode == "nearest":
        raise invalid_argument("align_corners needs a linear or cubic mode, but mode is 'nearest'.")
    if antialias and mode not in ("bilinear", "bicubic"):
        raise invalid_argument(f"antialias needs mode 'bilinear' or 'bicubic', but it is {mode!r}.")
    check_rank(x, f"x in mode {mode!r}", *(rank + 2 for rank in _RANKS[mode]))
    data_format = str(data_format or FORMATS[x.ndim - 2][0]).upper()
    x = from_format(x, data_format, x.ndim - 2)
    sizes = x.shape[2:]
    counts, steps = _counts_and_steps(sizes, size, scale_factor, recompute_scale_factor)
    if counts == sizes:
        return to_format(_C.clone(x), data_format)
    if mode == "area":
        return to_format(_C.avg_pool(x, adaptive_windows(tuple(sizes), tuple(counts))), data_format)

    centred = not align_corners and (align_mode == 0 or mode == "bicubic")
    result = widened(x) if is_inexact(x.dtype) else _C.cast(x, "float64")
    for axis in reversed(range(len(sizes))):
        old, new, step = sizes[axis], counts[axis], steps[axis]
        if align_corners:
            step = (old - 1) / (new - 1) if new > 1 else 0.0
        elif new == 1 and len(sizes) == 2 and not antialias:
            step = 0.0  # Paddle reads a single row or column of an image from its start.
        if new != old or step != 1:
            result = _C.resample(result, axis + 2, _taps(old, new, step, mode, centred, antialias))
    if x.dtype.is_integer and mode != "nearest":
        result = _C.cast(result, "float32")  # So that 254.999... is not truncated to 254.
    return to_format(_C.cast(result, x.dtype), data_format)


@op
def upsample(
    x: Tensor,
    size: Sizes | None = None,
    scale_factor: Scales | None = None,
    mode: str = "nearest",
    align_corners: bool = False,
    align_mode: int = 0,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Resize the spatial axes of `x`; another name for `interpolate`, with fewer options.

    Args:
        x, size, scale_factor, mode, align_corners, align_mode, data_format: As in `interpolate`.

    Examples:
        >>> F.upsample(paddle.to_tensor([[[[1.0, 2.0]]]]), [1, 4]).tolist()
        [[[[1.0, 1.0, 2.0, 2.0]]]]
    """
    return interpolate(x, size, scale_factor, mode, align_corners, align_mode, data_format)
