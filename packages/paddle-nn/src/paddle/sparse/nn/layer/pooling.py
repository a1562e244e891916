"""Sparse pooling layers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle._errors import unimplemented
from paddle.nn.layer.pooling.sliding import _Sliding
from paddle.sparse.nn import functional as F

if TYPE_CHECKING:
    from paddle.nn.functional._geometry import Padding, Sizes
    from paddle.sparse import SparseCooTensor

__all__ = ["MaxPool3D"]


class MaxPool3D(_Sliding):
    """Takes the greatest stored value of each window over sparse volumes.

    Args:
        kernel_size, stride, padding, ceil_mode, data_format: As in `functional.max_pool3d`.
        return_mask: Must be False.

    Examples:
        >>> x = paddle.ones([1, 4, 4, 4, 3]).to_sparse_coo(4)
        >>> list(paddle.sparse.nn.MaxPool3D(2)(x).shape)
        [1, 2, 2, 2, 3]
    """

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Padding = 0,
        return_mask: bool = False,
        ceil_mode: bool = False,
        data_format: str = "NDHWC",
        name: str | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, padding, ceil_mode, name)
        if return_mask:
            raise unimplemented("sparse pooling has no mask to return; pass return_mask=False.")
        self.return_mask, self.data_format = return_mask, data_format

    def forward(self, x: SparseCooTensor) -> SparseCooTensor:
        return F.max_pool3d(
            x, self.ksize, self.stride, self.padding, self.ceil_mode, self.data_format
        )
