"""Pooling of sparse volumes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import require
from paddle.nn.functional._geometry import per_axis
from paddle.sparse._edges import as_nodes, reduce_edges
from paddle.sparse.layouts import SparseCooTensor
from paddle.sparse.nn.functional._windows import sites_of, sliding, spreading_links

if TYPE_CHECKING:
    from paddle.nn.functional._geometry import Padding, Sizes

__all__ = ["max_pool3d"]


def max_pool3d(
    x: SparseCooTensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    data_format: str = "NDHWC",
    name: str | None = None,
) -> SparseCooTensor:
    """The greatest stored value of each window that holds any. Empty sites do not count as 0.

    Args:
        x: COO, [batch, depth, height, width, channels].
        kernel_size, stride, padding, ceil_mode: As in `paddle.nn.functional.max_pool3d`.
        data_format: Must be "NDHWC".

    Examples:
        >>> x = paddle.to_tensor([1.0, 2.0, 0.0, -3.0]).reshape([1, 1, 1, 4, 1]).to_sparse_coo(4)
        >>> paddle.sparse.nn.functional.max_pool3d(x, [1, 1, 2]).values().tolist()
        [[2.0], [-3.0]]
    """
    require(data_format == "NDHWC", f"max_pool3d: data_format must be NDHWC, not {data_format!r}.")
    x, kernel = sites_of("max_pool3d", x, 3), per_axis(kernel_size, 3, "kernel_size")
    strides = kernel if stride is None else per_axis(stride, 3, "stride")
    window = sliding(x.shape[1:-1], kernel, strides, (1, 1, 1), padding, data_format, ceil_mode)
    pattern, links = spreading_links(x._pattern, window)
    peaks = reduce_edges(as_nodes(x.values()), links.inputs, links.outputs, len(pattern), "max")
    return SparseCooTensor(pattern, _C.squeeze(peaks, 1))
