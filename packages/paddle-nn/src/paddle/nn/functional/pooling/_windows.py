"""The windows of each kind of pooling: per axis and output, a begin, an end and a divisor."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from paddle import _C
from paddle._errors import invalid_argument

if TYPE_CHECKING:
    from paddle.nn.functional._geometry import Ints


def _windows(axes: Iterable[Iterable[tuple[int, int]]]) -> _C.Windows:
    return _C.Windows([[(begin, end, end - begin) for begin, end in spans] for spans in axes])


@lru_cache(maxsize=256)
def sliding_windows(
    sizes: Ints,
    kernel: Ints,
    strides: Ints,
    before: Ints,
    after: Ints,
    ceil_mode: bool,
    divisor: str,
) -> _C.Windows:
    """Windows at regular steps. `divisor` counts the "input", the "padding" too, or is "one"."""
    axes = []
    for size, width, stride, lead, trail in zip(sizes, kernel, strides, before, after, strict=True):
        room = size + lead + trail - width + (stride - 1 if ceil_mode else 0)
        # A lone window may overhang by less than a stride: models rely on it for small images.
        if room <= -stride or size == 0:
            raise invalid_argument(
                f"kernel_size {list(kernel)} does not fit an input of size {list(sizes)} "
                f"with padding {list(before)} before and {list(after)} after."
            )
        windows = []
        for start in range(-lead, max(room, 0) - lead + 1, stride):
            begin, end = (min(max(edge, 0), size) for edge in (start, start + width))
            # Paddle counts as much padding after the input as there is before it.
            counts = {"input": end - begin, "padding": min(width, size + lead - start), "one": 1}
            windows.append((begin, end, max(counts[divisor], 1)))
        axes.append(windows)
    return _C.Windows(axes)


@lru_cache(maxsize=256)
def adaptive_windows(sizes: Ints, counts: Ints) -> _C.Windows:
    """The smallest windows that cover each of `count` equal parts of an axis."""
    if 0 in sizes and 0 not in counts:
        raise invalid_argument(f"cannot pool an empty input of size {list(sizes)}.")
    return _windows(
        [(i * size // count, -(-(i + 1) * size // count)) for i in range(count)]
        for size, count in zip(sizes, counts, strict=True)
    )


def _fractional_spans(size: int, count: int, width: int, u: float) -> list[tuple[int, int]]:
    # Single precision decides which side of a boundary an edge falls on.
    shift = np.float32(u)
    step = np.float32((size - width) / max(count - 1, 1) if width else size / count)
    if not width:
        least = size // count
        # Narrow the shift, so that the first and the last window are of a regular size too.
        shift *= min((least + 2) / step - 1, (size + 1 - least) / step - (count - 1))
    edges = [int((i + shift) * step) - int(shift * step) for i in range(count + 1)]
    return [
        (edges[i], min(edges[i] + width if width else edges[i + 1], size)) for i in range(count)
    ]


def fractional_windows(sizes: Ints, counts: Ints, kernel: Ints, u: float) -> _C.Windows:
    """Graham's pseudo-random windows, shifted by `u`. They are disjoint where the kernel is 0."""
    if any(max(pair) > size for size, *pair in zip(sizes, counts, kernel, strict=True)):
        raise invalid_argument(
            f"output_size {list(counts)} and kernel_size {list(kernel)} must not exceed "
            f"the size of the input, {list(sizes)}."
        )
    return _windows(_fractional_spans(*axis, u) for axis in zip(sizes, counts, kernel, strict=True))
