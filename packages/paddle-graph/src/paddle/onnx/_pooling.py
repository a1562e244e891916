"""Pooling, over regular and adaptive windows."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from typing import Any

from paddle.onnx._builder import END, Builder, NoForm, Value, on_images, rule
from paddle.onnx._networks import padding_of

_LONGEST_SUM = 4096


def _doubt(reason: str) -> None:
    warnings.warn(f"in ONNX, a pool {reason} differs from Paddle's at some sizes.", stacklevel=2)


def _window(
    x: Value, kernel: Sequence[int], strides: list[int], padding: dict[str, Any], ceil_mode: bool
) -> dict[str, Any]:
    """The attributes of a sliding pool. ONNX has no window that lies in the padding alone."""
    if set(kernel) == {1} and "auto_pad" in padding:
        padding = {}
    pads = padding.get("pads", [0] * 2 * len(kernel))
    for axis, (size, width, step) in enumerate(zip(x.shape[2:], kernel, strides, strict=True)):
        before, after = pads[axis :: len(kernel)]
        overhang = after + (step - 1) * ceil_mode - width  # Of the last window's start, at most.
        if size >= 0:
            overhang -= (size + before + overhang) % step
        if step > width and "auto_pad" in padding:
            _doubt('with "SAME" padding and a stride beyond its window')
        if max(before, after) >= width or (overhang >= 0 and size >= 0):
            raise NoForm("with a window that lies outside the input")
        if overhang >= 0:
            _doubt("whose last window may lie outside the input")
    return {"kernel_shape": kernel, "strides": strides, "ceil_mode": ceil_mode, **padding}


def _check_even_padding(x: Value, window: dict[str, Any]) -> None:
    """Paddle counts as much padding after the input as there is before it."""
    pads, rank = window.get("pads", []), x.rank - 2
    is_uneven = pads[:rank] != pads[rank:]
    if window.get("auto_pad", "").startswith("SAME"):
        axes = zip(x.shape[2:], window["kernel_shape"], window["strides"], strict=True)
        for size, width, step in axes:
            if size < 0 and step > 1:
                _doubt('that counts "SAME" padding')
            else:
                is_uneven |= max(width - 1 - (size - 1) % step, 0) % 2 == 1
    if is_uneven:
        raise NoForm("that counts uneven padding")


def _even_window(x: Value, counts: Sequence[int]) -> dict[str, Any]:
    """The attributes of the sliding pool that an adaptive one amounts to, if there is one."""
    pairs = list(zip(x.shape[2:], counts, strict=True))
    if any(size < 0 or size % count for size, count in pairs):
        return {}
    steps = [size // count for size, count in pairs]
    return {"kernel_shape": steps, "strides": steps}


def _averaging(b: Builder, x: Value, axis: int, count: int) -> Value:
    """The matrix, [size, count], whose columns average the adaptive windows along an axis."""
    size, windows = b.size(x, axis), b.Range(0, count, 1)
    starts = b.Div(b.Mul(windows, size), count)
    ends = b.Div(b.Add(b.Mul(b.Add(windows, 1), size), count - 1), count)
    positions = b.Unsqueeze(b.Range(0, size, 1), [1])
    inside = b.And(b.GreaterOrEqual(positions, starts), b.Less(positions, ends))
    return b.Div(b.cast(inside, x.dtype), b.cast(b.Sub(ends, starts), x.dtype))


def _adaptive_average(b: Builder, x: Value, counts: Sequence[int]) -> Value:
    if set(counts) == {1}:
        # Row by row first, since one float32 sum over a large image loses three digits.
        sizes = x.shape[2:]
        is_large = len(sizes) > 1 and (min(sizes) < 0 or math.prod(sizes) > _LONGEST_SUM)
        return b.GlobalAveragePool(b.reduce("Mean", x, [x.rank - 1]) if is_large else x)
    if window := _even_window(x, counts):
        return b.AveragePool(x, **window)
    result = x
    for axis, count in enumerate(counts, 2):  # Each in turn goes to the end.
        turned = b.Transpose(result, perm=[0, 1, *range(3, x.rank), 2])
        result = b.MatMul(turned, _averaging(b, x, axis, count))
    return result


@on_images("pool2d pool3d")
def _pool(
    b: Builder,
    x: Value,
    size: Value | None = None,
    *,
    kernel_size: Sequence[int] = (),
    pooling_type: str,
    adaptive: bool,
    strides: list[int],
    paddings: list[int],
    padding_algorithm: str,
    ceil_mode: bool,
    exclusive: bool,
) -> Value:
    kernel = size.known() if size else kernel_size
    if adaptive:
        return _adaptive_average(b, x, kernel)
    padding = padding_of(paddings, padding_algorithm, len(kernel))
    window = _window(x, kernel, strides, padding, ceil_mode)
    if pooling_type == "max":
        return b.MaxPool(x, **window)
    if not exclusive:
        _check_even_padding(x, window)
    return b.AveragePool(x, count_include_pad=not exclusive, **window)


def _adaptive_windows(b: Builder, x: Value, axis: int, count: int) -> list[Value]:
    size = b.Reshape(b.size(x, axis), [1])
    starts = [b.Div(b.Mul(size, i), count) for i in range(count)]
    ends = [b.Div(b.Add(b.Mul(size, i + 1), count - 1), count) for i in range(count)]
    return [b.Slice(x, *bounds, [axis]) for bounds in zip(starts, ends, strict=True)]


def _area(b: Builder, x: Value) -> Value:
    return b.reduce("Prod", b.Slice(b.Shape(x), [2], [END]), [0], keepdim=False)


def _adaptive_maximum(b: Builder, x: Value, counts: list[int], has_positions: bool) -> Any:
    if not has_positions:
        if set(counts) == {1}:
            return b.GlobalMaxPool(x)
        for axis, count in enumerate(counts, 2):
            windows = _adaptive_windows(b, x, axis, count)
            x = b.Concat(*(b.reduce("Max", window, [axis]) for window in windows), axis=axis)
        return x
    both = [x, b.Mod(b.Reshape(b.Range(0, b.Size(x), 1), b.Shape(x)), _area(b, x))]
    for axis, count in reversed(list(enumerate(counts, 2))):  # So that the first of ties wins.
        cut = [_adaptive_windows(b, z, axis, count) for z in both]
        best = [b.ArgMax(window, axis=axis) for window in cut[0]]
        chosen = (
            [b.GatherElements(*pair, axis=axis) for pair in zip(windows, best, strict=True)]
            for windows in cut
        )
        both = [b.Concat(*parts, axis=axis) for parts in chosen]
    return both[0], b.cast(both[1], "int32")


@rule("max_pool2d_with_index max_pool3d_with_index")
def _max_pool_with_positions(
    b: Builder,
    x: Value,
    *,
    kernel_size: list[int],
    strides: list[int],
    paddings: list[int],
    adaptive: bool,
    ceil_mode: bool,
    is_read: list[bool],
) -> Any:
    if not adaptive:
        window = _window(x, kernel_size, strides, {"pads": paddings * 2}, ceil_mode)
    elif not (window := _even_window(x, kernel_size)):
        return _adaptive_maximum(b, x, kernel_size, is_read[1])
    if not is_read[1]:
        return b.MaxPool(x, **window)
    values, positions = b.node("MaxPool", 2, x, **window)
    return values, b.cast(b.Mod(positions, _area(b, x)), "int32")
