"""Convolutions of sparse images and volumes, with channels last."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank, one_of
from paddle._errors import invalid_argument, require
from paddle.nn.functional._geometry import FORMATS, explicit_padding, per_axis
from paddle.sparse._edges import reduce_groups
from paddle.sparse._pattern import tally
from paddle.sparse.layouts import SparseCooTensor
from paddle.sparse.nn.functional._windows import (
    sites_of,
    sliding,
    spreading_links,
    submanifold_links,
)

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.functional._geometry import Padding, Sizes

__all__ = [
    "conv2d",
    "conv3d",
    "subm_conv2d",
    "subm_conv2d_igemm",
    "subm_conv3d",
    "subm_conv3d_igemm",
]


def check_settings(rank: int, padding: Padding, groups: int, data_format: str) -> None:
    """Refuse what no sparse convolution over `rank` spatial axes takes."""
    require(groups == 1, f"a sparse convolution needs groups=1, but got {groups}.")
    one_of(data_format, FORMATS[rank][1:], "data_format")
    explicit_padding(padding, rank, data_format)


def convolve(
    rank: int,
    submanifold: bool,
    x: SparseCooTensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Sizes,
    padding: Padding,
    dilation: Sizes,
    groups: int,
    data_format: str,
) -> SparseCooTensor:
    """One matrix product for each kernel element, over the sites that it links."""
    call = f"{'subm_' if submanifold else ''}conv{rank}d"
    check_settings(rank, padding, groups, data_format)
    x = sites_of(call, x, rank)
    check_rank(weight, "weight", rank + 2)
    kernel = per_axis(weight.shape[:rank], rank, "the kernel's size")
    channels, filters = weight.shape[rank:]
    if x.shape[-1] != channels or (bias is not None and bias.shape != [filters]):
        raise invalid_argument(
            f"{call}: a weight of shape {list(weight.shape)} does not fit x of shape "
            f"{list(x.shape)}" + ("." if bias is None else f" and a bias of {list(bias.shape)}.")
        )
    strides, dilations = per_axis(stride, rank, "stride"), per_axis(dilation, rank, "dilation")
    if submanifold:
        pattern, links = x._pattern, submanifold_links(x._pattern, kernel, dilations)
    else:
        window = sliding(x.shape[1:-1], kernel, strides, dilations, padding, data_format)
        pattern, links = spreading_links(x._pattern, window)
    matrices = _C.unbind(_C.view(weight, [prod(kernel), channels, filters]), 0)
    inputs = x.values()[links.inputs].split(tally(links.elements, len(matrices)).tolist())
    terms = _C.concat([part @ matrix for part, matrix in zip(inputs, matrices, strict=True)], 0)
    values = reduce_groups(terms, links.outputs, len(pattern), "sum")
    return SparseCooTensor(pattern, values if bias is None else values + bias)


def conv3d(
    x: SparseCooTensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Padding = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    data_format: str = "NDHWC",
    name: str | None = None,
) -> SparseCooTensor:
    """A convolution of volumes, stored wherever the window holds an occupied site.

    Args:
        x: COO, [batch, depth, height, width, channels].
        weight: [depth, height, width, channels, filters].
        bias: [filters], added at the stored sites only.
        stride, padding, dilation: As in `paddle.nn.functional.conv3d`.
        groups: Must be 1.
        data_format: Must be "NDHWC".

    Examples:
        >>> x = paddle.to_tensor([1.0, 2.0, 0.0, 0.0]).reshape([1, 1, 1, 4, 1]).to_sparse_coo(4)
        >>> y = paddle.sparse.nn.functional.conv3d(x, paddle.ones([1, 1, 3, 1, 1]))
        >>> y.to_dense().flatten().tolist()
        [3.0, 2.0]
    """
    return convolve(3, False, x, weight, bias, stride, padding, dilation, groups, data_format)


def conv2d(
    x: SparseCooTensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Padding = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    data_format: str = "NHWC",
    name: str | None = None,
) -> SparseCooTensor:
    """Like `conv3d`, for images.

    Args:
        x, weight, bias, stride, padding, dilation, groups: As in `conv3d`, without the depth.
        data_format: Must be "NHWC".

    Examples:
        >>> x = paddle.to_tensor([1.0, 2.0, 0.0, 0.0]).reshape([1, 1, 4, 1]).to_sparse_coo(3)
        >>> y = paddle.sparse.nn.functional.conv2d(x, paddle.ones([1, 3, 1, 1]))
        >>> y.to_dense().flatten().tolist()
        [3.0, 2.0]
    """
    return convolve(2, False, x, weight, bias, stride, padding, dilation, groups, data_format)


def subm_conv3d(
    x: SparseCooTensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Padding = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    data_format: str = "NDHWC",
    key: str | None = None,
    name: str | None = None,
) -> SparseCooTensor:
    """A submanifold convolution: `conv3d` centred on each occupied site, and on no other.

    Args:
        x, weight, bias, dilation, groups, data_format: As in `conv3d`.
        stride, padding: Without effect, since the result has the sites of `x`.
        key: A cache hint, which is not needed: tensors with the same sites share their neighbours.

    Examples:
        >>> x = paddle.to_tensor([1.0, 2.0, 0.0, 0.0]).reshape([1, 1, 1, 4, 1]).to_sparse_coo(4)
        >>> y = paddle.sparse.nn.functional.subm_conv3d(x, paddle.ones([1, 1, 3, 1, 1]))
        >>> y.to_dense().flatten().tolist()
        [3.0, 3.0, 0.0, 0.0]
    """
    return convolve(3, True, x, weight, bias, stride, padding, dilation, groups, data_format)


def subm_conv2d(
    x: SparseCooTensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Padding = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    data_format: str = "NHWC",
    key: str | None = None,
    name: str | None = None,
) -> SparseCooTensor:
    """Like `subm_conv3d`, for images.

    Args:
        x, weight, bias, stride, padding, dilation, groups, key: As in `subm_conv3d`.
        data_format: Must be "NHWC".

    Examples:
        >>> x = paddle.to_tensor([1.0, 2.0, 0.0, 0.0]).reshape([1, 1, 4, 1]).to_sparse_coo(3)
        >>> y = paddle.sparse.nn.functional.subm_conv2d(x, paddle.ones([1, 3, 1, 1]))
        >>> y.to_dense().flatten().tolist()
        [3.0, 3.0, 0.0, 0.0]
    """
    return convolve(2, True, x, weight, bias, stride, padding, dilation, groups, data_format)


# These name another algorithm for the same result.
subm_conv2d_igemm = subm_conv2d
subm_conv3d_igemm = subm_conv3d
