"""The partial inverse of max pooling."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank, integers, one_of
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.nn.functional._geometry import FORMATS, per_axis
from paddle.nn.functional.input import check_indices
from paddle.tensor._operands import tensor

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.functional._geometry import Sizes

__all__ = ["max_unpool1d", "max_unpool2d", "max_unpool3d"]


def _max_unpool(
    rank: int,
    x: Tensor,
    indices: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None,
    padding: Sizes,
    data_format: str,
    output_size: Sizes | None,
) -> Tensor:
    check_rank(x, "x", rank + 2)
    one_of(data_format, FORMATS[rank][:1], "data_format")
    if tensor(indices, "indices").shape != x.shape:
        raise invalid_argument(
            f"indices must have the shape of x, {list(x.shape)}, but has {list(indices.shape)}."
        )
    kernel = per_axis(kernel_size, rank, "kernel_size")
    strides = kernel if stride is None else per_axis(stride, rank, "stride")
    margins = per_axis(padding, rank, "padding", least=0)
    batch, channels, *counts = x.shape
    usual = [(counts[i] - 1) * strides[i] + kernel[i] - 2 * margins[i] for i in range(rank)]
    sizes = usual if output_size is None else integers(output_size)
    if len(sizes) == rank + 2:
        sizes = sizes[2:]
    if len(sizes) != rank or any(abs(sizes[i] - usual[i]) >= strides[i] for i in range(rank)):
        raise invalid_argument(
            f"output_size must be within a stride {list(strides)} of {usual}, but is {sizes}."
        )
    check_indices(indices, prod(sizes))
    flat = [batch, channels, prod(counts)]
    zeros = _C.full([batch, channels, prod(sizes)], 0, x.dtype, x._device)
    result = _C.put_along_axis(zeros, _C.view(indices, flat), _C.view(x, flat), 2, "assign")
    return _C.view(result, [batch, channels, *sizes])


@op
def max_unpool1d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    data_format: str = "NCL",
    output_size: Sizes | None = None,
    name: str | None = None,
) -> Tensor:
    """Put the maxima from `max_pool1d` back where they were, among zeros.

    Args:
        x, indices: The maxima and their positions.
        kernel_size, stride, padding: Those of the pooling.
        data_format: Only "NCL".
        output_size: The spatial size or the whole shape of the result, where a stride leaves
            it open.

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 4])
        >>> maxima, indices = F.max_pool1d(x, 2, return_mask=True)
        >>> F.max_unpool1d(maxima, indices, 2).flatten().tolist()
        [0.0, 1.0, 0.0, 3.0]
    """
    return _max_unpool(1, x, indices, kernel_size, stride, padding, data_format, output_size)


@op
def max_unpool2d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    data_format: str = "NCHW",
    output_size: Sizes | None = None,
    name: str | None = None,
) -> Tensor:
    """Put the maxima from `max_pool2d` back where they were, among zeros.

    Args:
        x, indices: The maxima and their positions.
        kernel_size, stride, padding: Those of the pooling.
        data_format: Only "NCHW".
        output_size: The spatial size or the whole shape of the result, where a stride leaves
            it open.

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 1, 4])
        >>> maxima, indices = F.max_pool2d(x, [1, 2], return_mask=True)
        >>> F.max_unpool2d(maxima, indices, [1, 2]).flatten().tolist()
        [0.0, 1.0, 0.0, 3.0]
    """
    return _max_unpool(2, x, indices, kernel_size, stride, padding, data_format, output_size)


@op
def max_unpool3d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    data_format: str = "NCDHW",
    output_size: Sizes | None = None,
    name: str | None = None,
) -> Tensor:
    """Put the maxima from `max_pool3d` back where they were, among zeros.

    Args:
        x, indices: The maxima and their positions.
        kernel_size, stride, padding: Those of the pooling.
        data_format: Only "NCDHW".
        output_size: The spatial size or the whole shape of the result, where a stride leaves
            it open.

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 1, 1, 4])
        >>> maxima, indices = F.max_pool3d(x, [1, 1, 2], return_mask=True)
        >>> F.max_unpool3d(maxima, indices, [1, 1, 2]).flatten().tolist()
        [0.0, 1.0, 0.0, 3.0]
    """
    return _max_unpool(3, x, indices, kernel_size, stride, padding, data_format, output_size)
