"""Sparse normalisation layers."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from paddle import nn
from paddle._arguments import one_of
from paddle.nn.layer.norm.batch import _BatchNormBase
from paddle.sparse.layouts import SparseCooTensor, check_sparse

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.initializer.creation import ParamAttrLike

__all__ = ["BatchNorm", "SyncBatchNorm"]


def _normalise_sites(x: SparseCooTensor, normalise: Callable[[Tensor], Tensor]) -> SparseCooTensor:
    check_sparse("batch_norm", "the input", x, SparseCooTensor)
    sites = x.to_sparse_coo(x.ndim - 1)
    return sites._holding(normalise(sites.values()))


class BatchNorm(nn.BatchNorm1D):
    """Batch normalisation of each channel over the occupied sites; the empty ones do not count.

    Args:
        num_features, momentum, epsilon, weight_attr, bias_attr, use_global_stats: As in
            `paddle.nn.BatchNorm2D`.
        data_format: "NDHWC" or "NHWC": the channels come last.

    Examples:
        >>> x = paddle.to_tensor([1.0, 0.0, 3.0]).reshape([1, 1, 1, 3, 1]).to_sparse_coo(4)
        >>> paddle.sparse.nn.BatchNorm(1, epsilon=0.0)(x).to_dense().flatten().tolist()
        [-1.0, 0.0, 1.0]
    """

    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-05,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NDHWC",
        use_global_stats: bool | None = None,
        name: str | None = None,
    ) -> None:
        one_of(data_format, ("NDHWC", "NHWC"), "data_format")
        attrs = weight_attr, bias_attr
        super().__init__(
            num_features, momentum, epsilon, *attrs, data_format, use_global_stats, name
        )

    def forward(self, input: SparseCooTensor) -> SparseCooTensor:  # type: ignore[override]
        return _normalise_sites(input, super().forward)


class SyncBatchNorm(nn.SyncBatchNorm):
    """`paddle.nn.SyncBatchNorm` of each channel, the last axis, over the occupied sites.

    Args:
        num_features, momentum, epsilon, weight_attr, bias_attr, data_format: As in
            `paddle.nn.SyncBatchNorm`.

    Examples:
        >>> x = paddle.to_tensor([[1.0], [0.0], [3.0]]).to_sparse_coo(1)
        >>> paddle.sparse.nn.SyncBatchNorm(1, epsilon=0.0)(x).values().tolist()
        [[-1.0], [1.0]]
    """

    def forward(self, x: SparseCooTensor) -> SparseCooTensor:  # type: ignore[override]
        return _normalise_sites(x, super().forward)

    @classmethod
    def convert_sync_batchnorm(cls, layer: nn.Layer) -> nn.Layer:
        """Replace each batch norm in a model by a synchronised one, sparse or dense as it was.

        Args:
            layer: The model, which is changed in place unless it is itself such a layer.
        """
        if isinstance(layer, BatchNorm | SyncBatchNorm):
            return super().convert_sync_batchnorm(layer)
        if isinstance(layer, _BatchNormBase):
            return nn.SyncBatchNorm.convert_sync_batchnorm(layer)
        for key, child in list(layer.named_children()):
            layer.add_sublayer(key, cls.convert_sync_batchnorm(child))
        return layer
