"""Padding."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank, integers, one_of
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.nn.functional._geometry import FORMATS, is_channels_last
from paddle.tensor._operands import tensor

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import FloatLike
    from paddle.nn.functional._geometry import Sizes

__all__ = ["pad", "zeropad2d"]


def pad_constant(x: Tensor, margins: Mapping[int, tuple[int, int]], value: FloatLike = 0) -> Tensor:
    """Surround `x` by `value`, with the given sizes before and after each axis. Negatives crop."""
    before, after = [0] * x.ndim, [0] * x.ndim
    for axis, margin in margins.items():
        before[axis], after[axis] = margin
    return _C.pad(x, before, after, value)


def _pad_from_within(x: Tensor, axis: int, before: int, after: int, mode: str) -> Tensor:
    size = x.shape[axis]
    if size == 0 or (mode == "reflect" and max(before, after) >= size):
        raise invalid_argument(
            f"axis {axis} of size {size} is too short for {mode} padding of {before} and {after}."
        )
    positions = _C.arange(-before, 1, before + size + after, "int64", x._device)
    if mode == "reflect":
        positions = size - 1 - _C.abs(size - 1 - _C.abs(positions))
    else:
        positions = positions % size if mode == "circular" else _C.clip(positions, 0, size - 1)
    # Only the margins need a gather; the rest is a plain copy.
    left = _C.slice(positions, 0, 0, max(before, 0))
    right = _C.slice(positions, 0, max(before + size, 0), None)
    middle = _C.slice(x, axis, max(-before, 0), max(size + after, 0))
    return _C.concat([_C.gather(x, axis, [left]), middle, _C.gather(x, axis, [right])], axis)


def _padded_axes(
    ndim: int, count: int, mode: str, data_format: str | None, from_left: bool
) -> range:
    """The axes that `count` pairs of sizes apply to, in their order."""
    if count == ndim - 2 and count in FORMATS:
        last = data_format is not None and is_channels_last(str(data_format).upper(), count)
        return range(count, 0, -1) if last else range(ndim - 1, 1, -1)
    if mode != "constant":
        raise invalid_argument(
            f"{mode} padding takes 3 to 5 axes and two sizes per spatial axis, "
            f"but got {ndim} axes and {2 * count} sizes."
        )
    return range(ndim) if count == ndim and from_left else range(ndim - 1, ndim - 1 - count, -1)


@op
def pad(
    x: Tensor,
    pad: Sizes,
    mode: str = "constant",
    value: FloatLike = 0.0,
    data_format: str | None = None,
    pad_from_left_axis: bool = True,
    name: str | None = None,
) -> Tensor:
    """Extend `x` at both ends of some axes.

    Args:
        x: The input.
        pad: Sizes before and after each axis; negative ones crop. A pair for every spatial axis
            starts at the last of those: [left, right, top, bottom]. In constant mode there may
            be a pair for every axis, or for any number of the last axes, last one first.
        mode: "constant", "reflect" (without repeating the edge), "replicate" or "circular".
        value: The constant.
        data_format: Says which axes are spatial; channels come first if None.
        pad_from_left_axis: Whether a pair for every axis starts at the first axis or the last.

    Examples:
        >>> F.pad(paddle.to_tensor([[[1, 2, 3]]]), [2, 1], mode="reflect").tolist()
        [[[3, 2, 1, 2, 3, 2]]]
        >>> F.pad(paddle.to_tensor([[1]]), [1, 0, 0, 1]).tolist()
        [[0, 0], [1, 0]]
    """
    one_of(mode, ("constant", "reflect", "replicate", "circular"), "mode")
    sizes = integers(pad)
    if len(sizes) % 2 or len(sizes) > 2 * tensor(x).ndim:
        raise invalid_argument(
            f"pad must hold two sizes for at most {x.ndim} axes, but is {sizes}."
        )
    axes = _padded_axes(x.ndim, len(sizes) // 2, mode, data_format, pad_from_left_axis)
    shape, margins = x.shape, {}
    for axis, before, after in zip(axes, sizes[::2], sizes[1::2], strict=True):
        if shape[axis] + before + after < 0:
            raise invalid_argument(f"pad {sizes} crops more than x of shape {list(shape)} has.")
        if before or after:
            margins[axis] = before, after
    if mode == "constant" or not margins:
        return pad_constant(x, margins, value)
    for axis, (before, after) in margins.items():
        x = _pad_from_within(x, axis, before, after, mode)
    return x


@op
def zeropad2d(
    x: Tensor, padding: Sizes, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """Surround images by zeros.

    Args:
        x: The input, with 4 axes.
        padding: [left, right, top, bottom].
        data_format: "NCHW" or "NHWC".

    Examples:
        >>> F.zeropad2d(paddle.ones([1, 1, 1, 1]), [1, 0, 0, 1]).tolist()
        [[[[0.0, 1.0], [0.0, 0.0]]]]
    """
    check_rank(x, "x", 4)
    return pad(x, padding, data_format=data_format)
