"""Pooling to a given output size."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from paddle import _C
from paddle._arguments import check_rank
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.nn.functional._geometry import from_format, per_axis, to_format
from paddle.nn.functional.pooling._windows import adaptive_windows, fractional_windows

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.functional._geometry import Ints, Sizes
    from paddle.nn.functional.pooling.sliding import Pooled

__all__ = [
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "adaptive_avg_pool3d",
    "adaptive_max_pool1d",
    "adaptive_max_pool2d",
    "adaptive_max_pool3d",
    "fractional_max_pool2d",
    "fractional_max_pool3d",
]

OutputSize: TypeAlias = "Sizes | Sequence[int | Tensor | None]"

_MASK_SPELLING = {"return_indices": "return_mask"}


def _sizes_and_counts(x: Tensor, output_size: OutputSize, least: int = 0) -> tuple[Ints, Ints]:
    """The spatial sizes of an [N, C, ...] input and of its output, where None keeps a size."""
    sizes = tuple(x.shape[2:])
    if isinstance(output_size, list | tuple) and len(output_size) == len(sizes):
        output_size = [
            old if new is None else new for old, new in zip(sizes, output_size, strict=True)
        ]
    return sizes, per_axis(output_size, len(sizes), "output_size", least)  # type: ignore[arg-type]


def _adaptive_avg(rank: int, x: Tensor, output_size: OutputSize, data_format: str) -> Tensor:
    x = from_format(x, data_format, rank)
    sizes, counts = _sizes_and_counts(x, output_size)
    # A row-major image would have to be rearranged for the kernel.
    if set(counts) == {1} and x.is_contiguous() and x.is_floating_point() and min(sizes) > 0:
        return to_format(_C.mean(x, list(range(2, x.ndim)), True), data_format)
    return to_format(_C.avg_pool(x, adaptive_windows(sizes, counts)), data_format)


def _adaptive_max(rank: int, x: Tensor, output_size: OutputSize, return_mask: bool) -> Pooled:
    check_rank(x, "x", rank + 2)
    pooled = _C.max_pool(x, adaptive_windows(*_sizes_and_counts(x, output_size)))
    return pooled if return_mask else pooled[0]


def _fractional_max(
    rank: int,
    x: Tensor,
    output_size: OutputSize,
    kernel_size: Sizes | None,
    random_u: float | None,
    return_mask: bool,
) -> Pooled:
    check_rank(x, "x", rank + 2)
    if random_u is None:
        random_u = float(_C.uniform([], "float32", 0.0, 1.0))
    elif not 0 < random_u < 1:
        raise invalid_argument(f"random_u must be strictly between 0 and 1, but is {random_u}.")
    kernel = per_axis(0 if kernel_size is None else kernel_size, rank, "kernel_size", least=0)
    pooled = _C.max_pool(
        x, fractional_windows(*_sizes_and_counts(x, output_size, 1), kernel, random_u)
    )
    return pooled if return_mask else pooled[0]


@op
def adaptive_avg_pool1d(x: Tensor, output_size: OutputSize, name: str | None = None) -> Tensor:
    """Shrink sequences to a given size by averaging windows of nearly equal size.

    Args:
        x: The input, with 3 axes.
        output_size: The length of the result.

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 4])
        >>> F.adaptive_avg_pool1d(x, 2).flatten().tolist()
        [0.5, 2.5]
    """
    return _adaptive_avg(1, x, output_size, "NCL")


@op
def adaptive_avg_pool2d(
    x: Tensor, output_size: OutputSize, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """Shrink images to a given size by averaging windows of nearly equal size.

    Args:
        x: The input, with 4 axes.
        output_size: The size of all spatial axes or of each; None in a list keeps a size.
        data_format: "NCHW" or "NHWC".

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 1, 4])
        >>> F.adaptive_avg_pool2d(x, [1, 2]).flatten().tolist()
        [0.5, 2.5]
    """
    return _adaptive_avg(2, x, output_size, data_format)


@op
def adaptive_avg_pool3d(
    x: Tensor, output_size: OutputSize, data_format: str = "NCDHW", name: str | None = None
) -> Tensor:
    """Shrink volumes to a given size by averaging windows of nearly equal size.

    Args:
        x: The input, with 5 axes.
        output_size: The size of all spatial axes or of each; None in a list keeps a size.
        data_format: "NCDHW" or "NDHWC".

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 1, 1, 4])
        >>> F.adaptive_avg_pool3d(x, [1, 1, 2]).flatten().tolist()
        [0.5, 2.5]
    """
    return _adaptive_avg(3, x, output_size, data_format)


@op(spellings=_MASK_SPELLING)
def adaptive_max_pool1d(
    x: Tensor, output_size: OutputSize, return_mask: bool = False, name: str | None = None
) -> Pooled:
    """Shrink sequences to a given size by the maxima of windows of nearly equal size.

    Args:
        x: The input, in format NCL.
        output_size: The length of the result.
        return_mask: As in `max_pool2d`.

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 4])
        >>> F.adaptive_max_pool1d(x, 2).flatten().tolist()
        [1.0, 3.0]
    """
    return _adaptive_max(1, x, output_size, return_mask)


@op(spellings=_MASK_SPELLING)
def adaptive_max_pool2d(
    x: Tensor, output_size: OutputSize, return_mask: bool = False, name: str | None = None
) -> Pooled:
    """Shrink images to a given size by the maxima of windows of nearly equal size.

    Args:
        x: The input, in format NCHW.
        output_size: The size of all spatial axes or of each; None in a list keeps a size.
        return_mask: As in `max_pool2d`.

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 1, 4])
        >>> F.adaptive_max_pool2d(x, [1, 2]).flatten().tolist()
        [1.0, 3.0]
    """
    return _adaptive_max(2, x, output_size, return_mask)


@op(spellings=_MASK_SPELLING)
def adaptive_max_pool3d(
    x: Tensor, output_size: OutputSize, return_mask: bool = False, name: str | None = None
) -> Pooled:
    """Shrink volumes to a given size by the maxima of windows of nearly equal size.

    Args:
        x: The input, in format NCDHW.
        output_size: The size of all spatial axes or of each; None in a list keeps a size.
        return_mask: As in `max_pool2d`.

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 1, 1, 4])
        >>> F.adaptive_max_pool3d(x, [1, 1, 2]).flatten().tolist()
        [1.0, 3.0]
    """
    return _adaptive_max(3, x, output_size, return_mask)


@op
def fractional_max_pool2d(
    x: Tensor,
    output_size: OutputSize,
    kernel_size: Sizes | None = None,
    random_u: float | None = None,
    return_mask: bool = False,
    name: str | None = None,
) -> Pooled:
    """Shrink images to a given size by the maxima of windows at pseudo-random steps.

    Args:
        x: The input, in format NCHW.
        output_size: The size of all spatial axes or of each; None in a list keeps a size.
        kernel_size: The size of the windows; if None, each ends where the next begins.
        random_u: The number between 0 and 1 that decides the steps; drawn if None.
        return_mask: As in `max_pool2d`.

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 1, 4])
        >>> F.fractional_max_pool2d(x, [1, 3], random_u=0.3).flatten().tolist()
        [0.0, 2.0, 3.0]
    """
    return _fractional_max(2, x, output_size, kernel_size, random_u, return_mask)


@op
def fractional_max_pool3d(
    x: Tensor,
    output_size: OutputSize,
    kernel_size: Sizes | None = None,
    random_u: float | None = None,
    return_mask: bool = False,
    name: str | None = None,
) -> Pooled:
    """Shrink volumes to a given size by the maxima of windows at pseudo-random steps.

    Args:
        x: The input, in format NCDHW.
        output_size: The size of all spatial axes or of each; None in a list keeps a size.
        kernel_size: The size of the windows; if None, each ends where the next begins.
        random_u: The number between 0 and 1 that decides the steps; drawn if None.
        return_mask: As in `max_pool2d`.

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 1, 1, 4])
        >>> F.fractional_max_pool3d(x, [1, 1, 3], random_u=0.3).flatten().tolist()
        [0.0, 2.0, 3.0]
    """
    return _fractional_max(3, x, output_size, kernel_size, random_u, return_mask)
