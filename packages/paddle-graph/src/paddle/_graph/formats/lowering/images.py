"""Operators that pad, resize or sample images."""

from __future__ import annotations

import itertools
from numbers import Integral
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor
from paddle._graph.formats.exporter import Exporter, NoExactForm, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.lowering.declare import as_sizes, composes, either, inlined, traced
from paddle._graph.formats.lowering.operands import as_double, dims, shaped
from paddle._graph.formats.program import Var
from paddle.nn.functional.common.padding import _padded_axes

_VOLUME = 5


@lowers(F.pad)
def _pad(
    out: Exporter,
    like: Var,
    x: Var,
    pad: Var | Any,
    mode: str,
    value: float,
    data_format: str | None,
    pad_from_left_axis: bool,
) -> Var:
    amounts, rank = traced(out, as_sizes, pad), len(dims(x))
    axes = _padded_axes(rank, len(amounts) // 2, mode, data_format, pad_from_left_axis)
    pairs = zip(amounts[::2], amounts[1::2], strict=True)
    margins = {axis: pair for axis, pair in zip(axes, pairs, strict=True) if pair != (0, 0)}
    need(all(isinstance(n, Var) or n >= 0 for n in amounts) or mode == "constant")
    if not margins:
        return x
    if mode == "constant" and all(isinstance(n, int) and n >= 0 for n in amounts):
        paddings = [n for axis in range(rank) for n in margins.get(axis, (0, 0))]
        return out.emit("1.pad", [x, make.scalar(out, value, x.dtype)], like, paddings=paddings)
    # The other forms exist only for three axes of a volume, so `x` becomes one.
    lead, first = _place_in_volume(rank, list(margins))
    added = [axis for axis in range(_VOLUME) if not lead <= axis < lead + rank]
    for axis in added:
        x = make.unsqueeze(out, x, axis)
    sizes = [n for axis in (2, 1, 0) for n in margins.get(first + axis - lead, (0, 0))]
    volume = out.emit(
        "1.pad3d",
        [x, make.ints(out, sizes)],
        shaped(like, [*[1] * lead, *dims(like), *[1] * _VOLUME][:_VOLUME]),
        mode=mode,
        pad_value=as_double(value),
        data_format="NCDHW" if first == 2 else "NDHWC",
    )
    return out.emit("1.squeeze", [volume, make.ints(out, added)], like) if added else volume


def _place_in_volume(rank: int, axes: list[int]) -> tuple[int, int]:
    """How many axes to add in front, and the first of the three that are then padded."""
    for first, lead in itertools.product((2, 1), range(_VOLUME - rank, -1, -1)):
        if all(first <= lead + axis < first + 3 for axis in axes):
            return lead, first
    raise NoExactForm


@composes(F.zeropad2d)
def _zeropad2d(x: Tensor, padding: Tensor | Any, data_format: str) -> Tensor:
    return F.pad(x, padding, data_format=data_format)


@lowers(F.interpolate, F.upsample)
def _interpolate(
    out: Exporter,
    like: Var,
    x: Var,
    size: Var | Any,
    scale_factor: Any,
    mode: str,
    align_corners: bool,
    align_mode: int,
    data_format: str | None,
    recompute_scale_factor: bool | None = None,
) -> Var:
    rank, mode = len(dims(x)) - 2, mode.lower()
    first = 2 if (data_format or "NC").upper()[1] == "C" else 1
    counts = dims(like)[first : first + rank]
    factors = [] if size is not None else (make.listed(scale_factor) * rank)[:rank]
    if mode == "area":
        need(-1 not in counts)
        return inlined(out, like, _averaged, x, counts, first)
    if factors and -1 not in counts and (recompute_scale_factor or not any(f % 1 for f in factors)):
        size, factors = counts, []  # With oneDNN, Paddle's predictor cannot read factors.
    need(not (factors and recompute_scale_factor))
    if rank == 1 and mode == "nearest":
        return inlined(out, like, _nearest_in_a_row, x, size, factors, first)
    if size is not None:
        is_one = isinstance(size, Integral) or (isinstance(size, Var) and not dims(size))
        size = make.cast(out, make.ints(out, [size] * rank if is_one else size), "int32")
    return out.emit(
        f"1.{mode}_interp",
        [x, size, None, None],
        like,
        data_format="NCHW" if first == 2 else "NHWC",  # Whatever the rank.
        out_d=-1,
        out_h=-1,
        out_w=-1,
        scale=[as_double(factor) for factor in factors],
        interp_method=mode,
        align_corners=bool(align_corners),
        align_mode=int(align_mode),
    )


def _averaged(x: Tensor, counts: Any, first: int) -> Tensor:
    pool = getattr(F, f"adaptive_avg_pool{len(counts)}d")
    result: Tensor = pool(x if first == 2 else x.moveaxis(-1, 1), counts)
    return result if first == 2 else result.moveaxis(1, -1)


def _nearest_in_a_row(x: Tensor, size: Any, factors: list[float], first: int) -> Tensor:
    sizes, scales = (None, [1, *factors]) if factors else ([1, *as_sizes(size)], None)
    layout = "NCHW" if first == 2 else "NHWC"
    return F.interpolate(x.unsqueeze(first), sizes, scales, data_format=layout).squeeze(first)


@lowers(F.channel_shuffle)
def _channel_shuffle(out: Exporter, like: Var, x: Var, groups: int, data_format: str) -> Var:
    return out.emit("1.channel_shuffle", [x], like, groups=int(groups), data_format=data_format)


@lowers(F.pixel_shuffle)
def _pixel_shuffle(out: Exporter, like: Var, x: Var, upscale_factor: int, data_format: str) -> Var:
    named = {"upscale_factor": int(upscale_factor), "data_format": data_format}
    return out.emit("1.pixel_shuffle", [x], like, **named)


@lowers(F.pixel_unshuffle)
def _pixel_unshuffle(
    out: Exporter, like: Var, x: Var, downscale_factor: int, data_format: str
) -> Var:
    named = {"downscale_factor": int(downscale_factor), "data_format": data_format}
    return out.emit("1.pixel_unshuffle", [x], like, **named)


@composes(F.temporal_shift)
def _temporal_shift(x: Tensor, seg_num: int, shift_ratio: float, data_format: str) -> Tensor:
    axis = 2 if data_format[1] == "C" else 4
    clips, channels = x.unflatten(0, [-1, seg_num]), x.shape[axis - 1]
    first, second = int(channels * shift_ratio), int(channels * 2 * shift_ratio)
    padded = F.pad(clips, [0, 0, 1, 1] + [0] * 6)
    spans = [(0, 0, first), (2, first, second), (1, second, channels)]
    parts = [
        paddle.slice(padded, [1, axis], [shift, start], [shift + seg_num, end])
        for shift, start, end in spans
        if start < end
    ]
    return paddle.concat(parts, axis).flatten(0, 1)


@lowers(F.grid_sample)
def _grid_sample(
    out: Exporter, like: Var, x: Var, grid: Var, mode: str, padding_mode: str, align_corners: bool
) -> Var:
    need(x.dtype == grid.dtype)
    named = {"mode": mode, "padding_mode": padding_mode, "align_corners": bool(align_corners)}
    return out.emit("1.grid_sample", [x, grid], like, **named)


@composes(F.affine_grid)
def _affine_grid(theta: Tensor, out_shape: Tensor | Any, align_corners: bool) -> Tensor:
    sizes = as_sizes(out_shape)[2:]
    *columns, grid = theta.unsqueeze(list(range(1, 1 + len(sizes)))).unbind(-1)
    for depth, (column, size) in enumerate(zip(columns, reversed(sizes), strict=True)):
        span = either(size > 1, size - 1, 1) if align_corners else size
        doubled = (paddle.arange(size) * 2 + 1 - size).astype(theta.dtype)
        grid = grid + (doubled / span).reshape([-1] + [1] * (depth + 1)) * column
    return grid
