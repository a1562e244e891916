"""Data formats, and the per-axis arguments of everything that slides a window."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from paddle import _C
from paddle._arguments import check_rank, one_of
from paddle._errors import invalid_argument

if TYPE_CHECKING:
    from paddle._tensor import Tensor

Sizes: TypeAlias = "int | Sequence[int | Tensor] | Tensor"
Padding: TypeAlias = "Sizes | str | Sequence[Sequence[int]]"
Ints: TypeAlias = "tuple[int, ...]"

FORMATS = {1: ("NCL", "NLC"), 2: ("NCHW", "NHWC"), 3: ("NCDHW", "NDHWC")}
"""The channels-first and the channels-last format for each number of spatial axes."""

_ANY_FORMAT = ("NC", "NCL", "NCHW", "NCDHW", "NLC", "NHWC", "NDHWC")


def is_channels_last(data_format: str, rank: int | None = None) -> bool:
    """Whether `data_format`, which must suit `rank` spatial axes if given, ends with channels."""
    choices = _ANY_FORMAT if rank is None else FORMATS[rank]
    if data_format not in choices:
        one_of(data_format, choices, "data_format")
    return data_format[1] != "C"


def channels_first(x: Tensor) -> Tensor:
    """View [N, ..., C] as [N, C, ...]."""
    return _C.permute(x, [0, x.ndim - 1, *range(1, x.ndim - 1)])


def channels_last(x: Tensor) -> Tensor:
    """View [N, C, ...] as [N, ..., C]."""
    return _C.permute(x, [0, *range(2, x.ndim), 1])


def from_format(x: Tensor, data_format: str, rank: int) -> Tensor:
    """Check that `x` has `rank` spatial axes, and view it as [N, C, ...]."""
    check_rank(x, "x", rank + 2)
    return channels_first(x) if is_channels_last(data_format, rank) else x


def to_format(x: Tensor, data_format: str) -> Tensor:
    """Undo `from_format`."""
    return x if data_format[1] == "C" else channels_last(x)


def per_axis(value: Sizes, rank: int, name: str, least: int = 1) -> Ints:
    """One integer for each of `rank` axes, from that many or from a single one."""
    sizes = _integers(value, name)
    if len(sizes) == 1 and not isinstance(value, list | tuple):
        sizes *= rank
    if len(sizes) != rank:
        raise invalid_argument(f"{name} must be one integer or a list of {rank}, but is {sizes}.")
    if min(sizes) < least:
        raise invalid_argument(f"{name} must be at least {least}, but is {sizes}.")
    return sizes


def _integers(value: Sizes, name: str) -> Ints:
    try:
        return tuple(_C.integers(value))
    except TypeError:
        raise invalid_argument(f"{name} must hold integers, but is {value!r}.") from None


def is_named(padding: Padding, rule: str) -> bool:
    """Whether `padding` is the string `rule`, in any case."""
    return isinstance(padding, str) and padding.upper() == rule


def same_padding(sizes: Sequence[int], kernel: Sequence[int], strides: Ints) -> tuple[Ints, Ints]:
    """The padding that gives `ceil(size / stride)` windows; an odd element goes at the end."""
    totals = [
        max((size - 1) // stride * stride + width - size, 0)
        for size, width, stride in zip(sizes, kernel, strides, strict=False)
    ]
    return tuple(total // 2 for total in totals), tuple(total - total // 2 for total in totals)


def explicit_padding(padding: Padding, rank: int, data_format: str) -> tuple[Ints, Ints]:
    """The padding before and after each spatial axis, from any form but "SAME"."""
    if isinstance(padding, str):
        one_of(padding.upper(), ("SAME", "VALID"), "padding")
        padding = 0
    if not isinstance(padding, list | tuple):
        both = per_axis(padding, rank, "padding", least=0)  # type: ignore[arg-type]
        return both, both
    if len(padding) == rank + 2 and isinstance(padding[0], list | tuple):
        pairs = [per_axis(pair, 2, "padding", least=0) for pair in padding]
        if any(pairs.pop(data_format.index("C"))) or any(pairs.pop(0)):
            raise invalid_argument(
                f"the batch and channel axes take no padding, but got {padding}."
            )
        before, after = zip(*pairs, strict=True)
        return before, after
    if len(padding) not in (rank, 2 * rank):
        raise invalid_argument(
            f"padding must list {rank} sizes, {2 * rank} sizes or {rank + 2} pairs, "
            f"but is {padding}."
        )
    sizes = per_axis(padding, len(padding), "padding", least=0)
    return (sizes, sizes) if len(sizes) == rank else (sizes[::2], sizes[1::2])


def along_channels(values: Tensor, ndim: int) -> Tensor:
    """View one value per channel so that it broadcasts over an [N, C, ...] tensor."""
    return _C.view(values, [values._numel] + [1] * (ndim - 2))


def unflatten(x: Tensor, axis: int, *sizes: int) -> Tensor:
    """View the non-negative `axis` as several axes."""
    shape = x.shape
    return _C.view(x, [*shape[:axis], *sizes, *shape[axis + 1 :]])
