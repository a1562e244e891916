"""Operations that pad, resize or sample images."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from paddle.onnx._builder import Builder, NoForm, Value, on_images, rule


@rule("pad")
def _pad(b: Builder, x: Value, value: Value, *, paddings: list[int]) -> Value:
    return b.Pad(x, paddings[::2] + paddings[1::2], b.scalar(value))


@rule("pad3d")
def _pad3d(
    b: Builder, x: Value, amounts: Value, *, mode: str, pad_value: float, data_format: str
) -> Value:
    first = 2 if data_format == "NCDHW" else 1
    known = None if amounts.elements is None else amounts.known()
    if mode == "constant" or (known and mode != "circular"):
        # The amounts start at the last axis, and a seventh stands for the axes that get none.
        order = [n for i in (0, 1) for n in [6] * first + [4 + i, 2 + i, i] + [6] * (2 - first)]
        pads: Any = [[*known, 0][n] for n in order] if known else None
        pads = pads or b.Gather(b.Concat(amounts, [0], axis=0), order)
        value = b.constant(pad_value, x.dtype)
        return b.Pad(x, pads, value, mode={"replicate": "edge"}.get(mode, mode))
    for axis, place in enumerate((4, 2, 0), first):
        if not known or any(known[place : place + 2]):
            size, before, after = b.size(x, axis), *(b.Gather(amounts, place + i) for i in (0, 1))
            positions = b.Range(b.Neg(before), b.Add(size, after), 1)
            x = b.Gather(x, _brought_inside(b, positions, size, mode), axis=axis)
    return x


def _brought_inside(b: Builder, positions: Value, size: Value, mode: str) -> Value:
    if mode == "circular":
        return b.Mod(positions, size)
    last = b.Sub(size, 1)
    if mode == "reflect":
        return b.Sub(last, b.Abs(b.Sub(last, b.Abs(positions))))
    return b.Min(b.Max(positions, 0), last)


@on_images("channel_shuffle")
def _channel_shuffle(b: Builder, x: Value, *, groups: int) -> Value:
    split = b.Reshape(x, [0, groups, x.shape[1] // groups, -1])
    return b.Reshape(b.Transpose(split, perm=[0, 2, 1, 3]), b.Shape(x))


@on_images("pixel_shuffle")
def _pixel_shuffle(b: Builder, x: Value, *, upscale_factor: int) -> Value:
    return b.DepthToSpace(x, blocksize=upscale_factor, mode="CRD")


@on_images("pixel_unshuffle")
def _pixel_unshuffle(b: Builder, x: Value, *, downscale_factor: int) -> Value:
    # SpaceToDepth puts the channels innermost, so each one goes through it alone.
    planes = b.Reshape(x, b.Concat([-1, 1], b.Slice(b.Shape(x), [2], [4]), axis=0))
    blocks = b.SpaceToDepth(planes, blocksize=downscale_factor)
    sizes = b.Slice(b.Shape(x), [0], [1]), [-1], b.Slice(b.Shape(blocks), [2], [4])
    return b.Reshape(blocks, b.Concat(*sizes, axis=0))


def _spatial_sizes(b: Builder, x: Value, factors: Sequence[float] = ()) -> Value:
    """As float64. With factors, they are the sizes after scaling."""
    sizes = b.cast(b.Slice(b.Shape(x), [2], [x.rank]), "float64")
    return b.Floor(b.Mul(sizes, b.constant(factors, "float64"))) if factors else sizes


def _nearest(b: Builder, x: Value, sizes: Value | None, scale: list[float]) -> Value:
    """Resize divides by the scale where Paddle multiplies by the step, so they round apart."""
    old = _spatial_sizes(b, x)
    if sizes is None:
        new = _spatial_sizes(b, x, scale)
        is_same = b.Equal(b.reduce("Sum", b.Abs(b.Sub(new, old)), [0]), b.constant(0, "float64"))
        steps = b.Reciprocal(b.Where(is_same, *(b.constant(n, "float64") for n in (1, scale))))
    else:
        steps = b.Div(old, new := b.cast(sizes, "float64"))
    for place in range(x.rank - 2):
        outputs = b.cast(b.Range(0, b.cast(b.Gather(new, place), "int64"), 1), "float32")
        sources = b.cast(b.Mul(outputs, b.cast(b.Gather(steps, place), "float32")), "int64")
        x = b.Gather(x, b.Min(sources, b.Sub(b.size(x, 2 + place), 1)), axis=2 + place)
    return x


@on_images("nearest_interp linear_interp bilinear_interp trilinear_interp bicubic_interp")
def _interpolate(
    b: Builder,
    x: Value,
    sizes: Value | None,
    *unused: None,
    scale: list[float],
    interp_method: str,
    align_corners: bool,
    align_mode: int,
) -> Value:
    mode = interp_method.removeprefix("bi").removeprefix("tri")
    counts = sizes.known() if sizes and sizes.elements is not None else []
    if -1 not in x.shape[2:] and (counts or scale):
        counts = counts or [int(n * factor) for n, factor in zip(x.shape[2:], scale, strict=True)]
        if tuple(counts) == x.shape[2:]:
            return x
        ratios = scale or [new / old for old, new in zip(x.shape[2:], counts, strict=True)]
    else:
        ratios = scale
    if mode == "nearest" and not (ratios and all(math.log2(n).is_integer() for n in ratios)):
        return _nearest(b, x, sizes, scale)
    is_centred = mode == "cubic" or (mode == "linear" and align_mode == 0)
    origin = "align_corners" if align_corners else "half_pixel" if is_centred else "asymmetric"
    if origin == "half_pixel" and x.rank == 4:  # A single row or column is taken from the start.
        if mode == "cubic" and 1 in counts:
            raise NoForm("to a single row or column")
        origin = "pytorch_half_pixel"
    options = {"mode": mode, "nearest_mode": "floor", "coordinate_transformation_mode": origin}
    if sizes is None:
        factors = np.array([1, 1, *scale], "float32")
        if factors.tolist()[2:] == scale:
            return b.Resize(x, None, b.constant(factors, "float32"), **options)
        # A factor that is rounded to float32 may give another size: round up, then trim.
        sizes = b.cast(_spatial_sizes(b, x, scale), "int64")._replace(dtype="int64")
        if not align_corners:
            factors[2:] = np.where(
                factors[2:] < scale, np.nextafter(factors[2:], np.inf), factors[2:]
            )
            ample = b.Resize(x, None, b.constant(factors, "float32"), **options)
            return b.Slice(ample, [0] * len(scale), sizes, list(range(2, x.rank)))
    shape = b.Concat(b.Slice(b.Shape(x), [0], [2]), b.cast(sizes, "int64"), axis=0)
    return b.Resize(x, None, None, shape, **options)


@rule("grid_sample")
def _grid_sample(
    b: Builder, x: Value, grid: Value, *, mode: str, padding_mode: str, align_corners: bool
) -> Value:
    b.require(16 if x.rank == 4 else 20)
    mode = mode.removeprefix("bi") if b.opset >= 20 else mode
    return b.GridSample(x, grid, mode=mode, padding_mode=padding_mode, align_corners=align_corners)
