"""Pooling, and the other operators that slide a window."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor
from paddle._graph.formats.exporter import Exporter, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.lowering.declare import as_sizes, composes, inlined
from paddle._graph.formats.lowering.gathering import put_slices
from paddle._graph.formats.lowering.networks import padding_of
from paddle._graph.formats.lowering.operands import as_longs, dims
from paddle._graph.formats.program import Var
from paddle._graph.ir import leaves, map_leaves
from paddle.nn.functional._geometry import per_axis


def _as_a_row(function: Callable[..., Any], x: Tensor, *args: Any, **kwargs: Any) -> Any:
    """Paddle has only images, so a sequence becomes one that is a single row high."""
    return map_leaves(lambda y: y.squeeze(2), function(x.unsqueeze(2), *args, **kwargs))


def _with_positions(out: Exporter, like: Any, x: Var, **named: Any) -> Any:
    values, *wanted = leaves(like)
    name, results = (
        f"1.max_pool{len(dims(x)) - 2}d_with_index",
        [values, make.typed(values, "int32")],
    )
    values, positions = out.add(name, [x], results, global_pooling=False, **named)
    return [values, make.cast(out, positions, wanted[0].dtype)] if wanted else values


def _pooled(out: Exporter, like: Var, x: Var, kernel: Any, **named: Any) -> Var:
    if len(kernel) == 2:
        return out.emit(
            "1.pool2d", [x, make.ints(out, kernel)], like, global_pooling=False, **named
        )
    return out.emit(
        "1.pool3d", [x], like, kernel_size=as_longs(kernel), global_pooling=False, **named
    )


def _pool(kind: str) -> Callable[..., Any]:
    def rule(
        out: Exporter,
        like: Any,
        x: Var,
        kernel_size: Any,
        stride: Any,
        padding: Any,
        ceil_mode: bool,
        data_format: str = "NCL",
        exclusive: bool = True,
        return_mask: bool = False,
    ) -> Any:
        rank = len(dims(x)) - 2
        kernel = list(per_axis(kernel_size, rank, "kernel_size"))
        strides = kernel if stride is None else list(per_axis(stride, rank, "stride"))
        paddings, algorithm = padding_of(padding, rank, data_format)
        ceil_mode = bool(ceil_mode) and algorithm != "SAME"
        if rank == 1:
            padding = algorithm if algorithm == "SAME" else [0] * len(paddings) + paddings
            flags = {"return_mask": return_mask} if kind == "max" else {"exclusive": exclusive}
            window = getattr(F, f"{kind}_pool2d"), x, [1, *kernel], [1, *strides], padding
            return inlined(out, like, _as_a_row, *window, ceil_mode=ceil_mode, **flags)
        if return_mask:
            need(algorithm != "SAME" and len(paddings) == rank)
            named = {"kernel_size": kernel, "strides": strides, "paddings": paddings}
            return _with_positions(out, like, x, adaptive=False, ceil_mode=ceil_mode, **named)
        return _pooled(
            out,
            like,
            x,
            kernel,
            strides=as_longs(strides),
            paddings=as_longs(paddings),
            ceil_mode=ceil_mode,
            exclusive=bool(exclusive),
            data_format=data_format,
            pooling_type=kind,
            adaptive=False,
            padding_algorithm=algorithm,
        )

    return rule


def _adaptive_pool(kind: str) -> Callable[..., Any]:
    def rule(
        out: Exporter,
        like: Any,
        x: Var,
        output_size: Any,
        data_format: str = "NCL",
        return_mask: bool = False,
    ) -> Any:
        rank, first = len(dims(x)) - 2, 2 if data_format[1] == "C" else 1
        counts = list(dims(leaves(like)[0])[first : first + rank])
        need(-1 not in counts)
        if rank == 1:
            flags = {"return_mask": return_mask} if kind == "max" else {}
            function = getattr(F, f"adaptive_{kind}_pool2d")
            return inlined(out, like, _as_a_row, function, x, [1, *counts], **flags)
        if kind == "max":
            named = {"kernel_size": counts, "strides": [1] * rank, "paddings": [0] * rank}
            return _with_positions(out, like, x, adaptive=True, ceil_mode=False, **named)
        return _pooled(
            out,
            like,
            x,
            counts,
            strides=as_longs([1] * rank),
            paddings=as_longs([0] * rank),
            ceil_mode=False,
            exclusive=True,
            data_format=data_format,
            pooling_type=kind,
            adaptive=True,
            padding_algorithm="EXPLICIT",
        )

    return rule


for _kind in ("avg", "max"):
    for _rank in (1, 2, 3):
        lowers(getattr(F, f"{_kind}_pool{_rank}d"))(_pool(_kind))
        lowers(getattr(F, f"adaptive_{_kind}_pool{_rank}d"))(_adaptive_pool(_kind))


@composes(F.max_unpool1d, F.max_unpool2d, F.max_unpool3d)
def _max_unpool(
    x: Tensor,
    indices: Tensor,
    kernel_size: Any,
    stride: Any,
    padding: Any,
    output_size: Tensor | Any,
) -> Tensor:
    batch, channels, *counts = x.shape
    kernel = per_axis(kernel_size, len(counts), "kernel_size")
    strides = kernel if stride is None else per_axis(stride, len(counts), "stride")
    margins = per_axis(padding, len(counts), "padding", least=0)
    sizes = [(n - 1) * strides[i] + kernel[i] - 2 * margins[i] for i, n in enumerate(counts)]
    sizes = sizes if output_size is None else as_sizes(output_size)[-len(counts) :]
    zeros = paddle.zeros([batch, channels, math.prod(sizes)], x.dtype)
    filled = paddle.put_along_axis(zeros, indices.flatten(2), x.flatten(2), 2, broadcast=False)
    return filled.reshape([batch, channels, *sizes])


def _windows(size: Any, width: int, step: int, gap: int = 1) -> Tensor:
    """The positions that windows cover, as [width, windows]."""
    starts = paddle.arange(0, size - (width - 1) * gap, step)
    return paddle.arange(0, width * gap, gap).unsqueeze(1) + starts


def _patches(sizes: Any, kernel_sizes: Any, strides: Any, paddings: Any, dilations: Any) -> Any:
    """The padding of an image, its padded sizes, and the pixels of each patch as a column."""
    is_each_side = len(make.listed(paddings)) == 4
    sides = per_axis(paddings, 4 if is_each_side else 2, "paddings", least=0)
    top, left, bottom, right = (sides * 2)[:4]
    padded = [sizes[0] + (top + bottom), sizes[1] + (left + right)]
    geometry = (per_axis(each, 2, "sizes") for each in (kernel_sizes, strides, dilations))
    rows, columns = map(_windows, padded, *geometry)
    pixels = rows.unsqueeze([1, 3]) * padded[1] + columns.unsqueeze(1)
    return [left, right, top, bottom], padded, pixels.flatten(2).flatten(0, 1)


@composes(F.unfold)
def _unfold(x: Tensor, kernel_sizes: Any, strides: Any, paddings: Any, dilations: Any) -> Tensor:
    amounts, _, pixels = _patches(x.shape[2:], kernel_sizes, strides, paddings, dilations)
    padded = F.pad(x, amounts) if any(amounts) else x
    return padded.flatten(2)[:, :, pixels].flatten(1, 2)


@composes(F.fold)
def _fold(
    x: Tensor,
    output_sizes: Tensor | Any,
    kernel_sizes: Any,
    strides: Any,
    paddings: Any,
    dilations: Any,
) -> Tensor:
    height, width = sizes = (as_sizes(output_sizes) * 2)[:2]
    (left, _, top, _), padded, pixels = _patches(sizes, kernel_sizes, strides, paddings, dilations)
    batch, channels = x.shape[0], x.shape[1] // math.prod(per_axis(kernel_sizes, 2, "sizes"))
    zeros = paddle.zeros([batch, channels, math.prod(padded)], x.dtype)
    images = put_slices(zeros, pixels, 2, x.reshape([batch, channels, -1]), "add")
    return images.reshape([0, 0, *padded])[:, :, top : top + height, left : left + width]


@composes(paddle.Tensor.unfold)
def _sliding_windows(x: Tensor, axis: int, size: int, step: int) -> Tensor:
    axis %= x.ndim
    covered = _windows(x.shape[axis], size, step).t()
    return x[(*[slice(None)] * axis, covered)].moveaxis(axis + 1, -1)


@composes("signal.frame")
def _frame(x: Tensor, frame_length: int, hop_length: int, axis: int) -> Tensor:
    covered = _windows(x.shape[axis], frame_length, hop_length)
    return x[covered.t()] if axis == 0 else x[..., covered]
