"""Rearranging and sampling the pixels of images."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank, integer, integers, one_of
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.nn.functional._geometry import channels_first, channels_last, from_format, to_format
from paddle.tensor._operands import widened

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import ShapeLike

__all__ = [
    "affine_grid",
    "channel_shuffle",
    "grid_sample",
    "pixel_shuffle",
    "pixel_unshuffle",
]


def positive_factor(factor: int, name: str) -> int:
    """`factor`, if it is a positive integer."""
    if integer(factor, name) < 1:
        raise invalid_argument(f"{name} must be positive, but is {factor}.")
    return factor


def quotient(size: int, what: str, factor: int, name: str, power: int = 1) -> int:
    """`size // factor ** power`, which must be exact. `what` and `name` are for the error."""
    if size % positive_factor(factor, name) ** power:
        divisor = name if power == 1 else f"the square of {name}"
        raise invalid_argument(f"{divisor} must divide the {what}, {size}, but {name} is {factor}.")
    return int(size // factor**power)


def _rearranged(
    x: Tensor, split: list[int], order: list[int], shape: list[int], data_format: str
) -> Tensor:
    """Split the axes of an [N, C, H, W] tensor, reorder them, and copy them merged as `shape`."""
    return to_format(_C.view(_C.clone(_C.permute(_C.view(x, split), order)), shape), data_format)


@op
def pixel_shuffle(
    x: Tensor, upscale_factor: int, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """Spread every `r * r` channels over a block of `r` by `r` pixels.

    Args:
        x: A batch of images.
        upscale_factor: The factor `r` by which height and width grow.
        data_format: "NCHW" or "NHWC".

    Examples:
        >>> F.pixel_shuffle(paddle.arange(4).reshape([1, 4, 1, 1]), 2).tolist()
        [[[[0, 1], [2, 3]]]]
    """
    x, r = from_format(x, data_format, 2), upscale_factor
    n, c, h, w = x.shape
    c = quotient(c, "number of channels", r, "upscale_factor", power=2)
    return _rearranged(x, [n, c, r, r, h, w], [0, 1, 4, 2, 5, 3], [n, c, h * r, w * r], data_format)


@op
def pixel_unshuffle(
    x: Tensor, downscale_factor: int, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """The inverse of `pixel_shuffle`: turn each block of `r` by `r` pixels into channels.

    Args:
        x: A batch of images.
        downscale_factor: The factor `r` by which height and width shrink.
        data_format: "NCHW" or "NHWC".

    Examples:
        >>> F.pixel_unshuffle(paddle.arange(4).reshape([1, 1, 2, 2]), 2).tolist()
        [[[[0]], [[1]], [[2]], [[3]]]]
    """
    x, r = from_format(x, data_format, 2), downscale_factor
    n, c, h, w = x.shape
    h, w = (
        quotient(h, "height", r, "downscale_factor"),
        quotient(w, "width", r, "downscale_factor"),
    )
    return _rearranged(x, [n, c, h, r, w, r], [0, 1, 3, 5, 2, 4], [n, c * r * r, h, w], data_format)


@op
def channel_shuffle(
    x: Tensor, groups: int, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """Interleave groups of channels, so that the next grouped convolution mixes them.

    Args:
        x: A batch of images.
        groups: How many groups of equal size the channels form.
        data_format: "NCHW" or "NHWC".

    Examples:
        >>> F.channel_shuffle(paddle.arange(6).reshape([1, 6, 1, 1]), 2).flatten().tolist()
        [0, 3, 1, 4, 2, 5]
    """
    x = from_format(x, data_format, 2)
    n, c, h, w = x.shape
    size = quotient(c, "number of channels", groups, "groups")
    return _rearranged(x, [n, groups, size, h, w], [0, 2, 1, 3, 4], x.shape, data_format)


@op(spellings={"size": "out_shape"})
def affine_grid(
    theta: Tensor, out_shape: ShapeLike, align_corners: bool = True, name: str | None = None
) -> Tensor:
    """The coordinates at which `grid_sample` must read to apply affine maps.

    Args:
        theta: One map from output to input coordinates per sample: [N, 2, 3], or [N, 3, 4].
        out_shape: The shape of the output: [N, C, H, W], or [N, C, D, H, W].
        align_corners: As in `grid_sample`.

    Returns:
        A grid of shape [N, H, W, 2], or [N, D, H, W, 3].

    Examples:
        >>> identity = paddle.to_tensor([[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]])
        >>> F.affine_grid(identity, [1, 1, 1, 2], align_corners=False).tolist()
        [[[[-0.5, 0.0], [0.5, 0.0]]]]
    """
    check_rank(theta, "theta", 3)
    shape = integers(out_shape)
    rank = len(shape) - 2
    if rank not in (2, 3) or theta.shape[1:] != [rank, rank + 1] or min(shape[2:]) < 0:
        raise invalid_argument(
            "theta must be [N, 2, 3] with 4 sizes in out_shape, or [N, 3, 4] with 5, "
            f"but they are {list(theta.shape)} and {shape}."
        )
    *columns, grid = _C.unbind(_C.view(theta, [len(theta), *[1] * rank, rank, rank + 1]), -1)
    # Coordinates run from the last axis to the first: x, y, z.
    for depth, (column, size) in enumerate(zip(columns, reversed(shape[2:]), strict=True)):
        step = 2 / max(size - 1 if align_corners else size, 1)
        centres = _C.arange((1 - size) * step / 2, step, size, theta.dtype, theta._device)
        grid = _C.multiply_add(_C.view(centres, [size, *[1] * (depth + 1)]), column, grid)
    return grid


def _pixel_coordinates(unit: Tensor, size: int, padding_mode: str, align_corners: bool) -> Tensor:
    """Map [-1, 1] onto an axis of `size` pixels, and bring the rest inside unless it reads zero."""
    span, start = (size - 1, 0.0) if align_corners else (size, -0.5)
    position = (unit + 1) * (span / 2)
    if padding_mode == "reflection" and span:
        position = span - _C.abs(position % (2 * span) - span)
    position = position + start
    # Far outside, any position reads the same; limiting it keeps indices in range.
    margin = 2 if padding_mode == "zeros" else 0
    return _C.hardtanh(_C.where(_C.isnan(position), -2.0, position), -margin, size - 1 + margin)


def _neighbours(position: Tensor, size: int, mode: str) -> list[tuple[Tensor, Tensor]]:
    """The pixels that each position reads along one axis, with weights that are zero outside."""
    if mode == "nearest":
        taps = [(_C.round(_C.detach(position)), _C.full([], 1, position.dtype, position._device))]
    else:
        low = _C.floor(_C.detach(position))
        fraction = position - low
        taps = [(low, 1 - fraction), (low + 1, fraction)]
    neighbours = []
    for pixel, weight in taps:
        inside = _C.clip(pixel, 0, size - 1)
        neighbours.append((_C.cast(inside, "int64"), _C.where(inside == pixel, weight, 0.0)))
    return neighbours


@op
def grid_sample(
    x: Tensor,
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool = True,
    name: str | None = None,
) -> Tensor:
    """Read `x` at arbitrary coordinates.

    Args:
        x: Images [N, C, H, W], or volumes [N, C, D, H, W].
        grid: For each output pixel, (x, y) or (x, y, z), with -1 and 1 at the ends of the
            input: [N, H', W', 2], or [N, D', H', W', 3].
        mode: "bilinear" or "nearest".
        padding_mode: What lies outside: "zeros", "border" or "reflection".
        align_corners: Whether -1 and 1 are the centres of the end pixels, not their outer edges.

    Examples:
        >>> image, grid = paddle.to_tensor([[[[0.0, 4.0]]]]), paddle.to_tensor([[[[0.5, 0.0]]]])
        >>> F.grid_sample(image, grid).item()
        3.0
    """
    check_rank(x, "x", 4, 5)
    check_rank(grid, "grid", x.ndim)
    one_of(mode, ("bilinear", "nearest"), "mode")
    one_of(padding_mode, ("zeros", "border", "reflection"), "padding_mode")
    batch, _, *sizes = x.shape
    if len(grid) != batch or grid.shape[-1] != len(sizes) or 0 in sizes:
        raise invalid_argument(
            f"x must have pixels and grid must have shape [{batch}, ..., {len(sizes)}], "
            f"but their shapes are {list(x.shape)} and {list(grid.shape)}."
        )
    grid = widened(grid)  # Half precision cannot even number the pixels.
    axes = [
        _neighbours(_pixel_coordinates(unit, size, padding_mode, align_corners), size, mode)
        for unit, size in zip(reversed(_C.unbind(grid, -1)), sizes, strict=True)
    ]
    samples = _C.view(_C.arange(0, 1, batch, "int64", x._device), [batch, *[1] * len(sizes)])
    pixels = _C.contiguous(channels_last(x))
    result = _C.full([], 0, x.dtype, x._device)
    for corner in product(*axes):
        indices, (weight, *others) = zip(*corner, strict=True)
        for other in others:
            weight = weight * other
        weight = _C.unsqueeze(_C.cast(weight, x.dtype), -1)
        result = _C.multiply_add(_C.gather(pixels, 0, [samples, *indices]), weight, result)
    return channels_first(result)
