"""Layers whose arguments have changed since. Those with `act` end in that activation."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from paddle import Tensor, nn
from paddle.fluid.layers.arithmetic import activated
from paddle.fluid.layers.networks import dropout_mode, pool2d

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

__all__ = ["Conv2D", "Dropout", "Embedding", "LayerNorm", "Linear", "Pool2D"]


class Linear(nn.Linear):
    """`nn.Linear`."""

    def __init__(
        self,
        input_dim: int,
        output_dim: int,
        param_attr: Any = None,
        bias_attr: Any = None,
        act: str | None = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(input_dim, output_dim, param_attr, bias_attr)
        self.to(dtype=dtype)
        self._act = act

    def forward(self, input: Tensor) -> Tensor:
        return activated(super().forward(input), self._act)


class Conv2D(nn.Conv2D):
    """`nn.Conv2D`."""

    def __init__(
        self,
        num_channels: int,
        num_filters: int,
        filter_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int | None = None,
        param_attr: Any = None,
        bias_attr: Any = None,
        use_cudnn: bool = True,
        act: str | None = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        geometry = filter_size, stride, padding, dilation, groups or 1
        super().__init__(
            num_channels,
            num_filters,
            *geometry,
            weight_attr=param_attr,
            bias_attr=bias_attr,
            dtype=dtype,
        )
        self._act = act

    def forward(self, x: Tensor) -> Tensor:
        return activated(super().forward(x), self._act)


class LayerNorm(nn.LayerNorm):
    """`nn.LayerNorm`."""

    def __init__(
        self,
        normalized_shape: int | Sequence[int],
        scale: bool = True,
        shift: bool = True,
        epsilon: float = 1e-5,
        param_attr: Any = None,
        bias_attr: Any = None,
        act: str | None = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(
            normalized_shape,
            epsilon,
            weight_attr=param_attr if scale else False,
            bias_attr=bias_attr if shift else False,
            dtype=dtype,
        )
        self._act = act

    def forward(self, input: Tensor) -> Tensor:
        return activated(super().forward(input), self._act)


class Embedding(nn.Embedding):
    """`nn.Embedding`, whose two sizes come as a pair."""

    def __init__(
        self,
        size: Sequence[int],
        is_sparse: bool = False,
        *,
        padding_idx: int | None = None,
        param_attr: Any = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        rows, width = size
        super().__init__(
            rows, width, padding_idx, sparse=is_sparse, weight_attr=param_attr, dtype=dtype
        )


class Dropout(nn.Dropout):
    """`nn.Dropout`, which by default scales down in testing and not up in training."""

    def __init__(self, p: float = 0.5, *, dropout_implementation: str = "downgrade_in_infer"):
        super().__init__(p, mode=dropout_mode(dropout_implementation))


class Pool2D(nn.Layer):
    """`fluid.layers.pool2d`."""

    def __init__(
        self,
        pool_size: int | Sequence[int] = -1,
        pool_type: str = "max",
        pool_stride: int | Sequence[int] = 1,
        pool_padding: Any = 0,
        global_pooling: bool = False,
        use_cudnn: bool = True,
        ceil_mode: bool = False,
        exclusive: bool = True,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__()
        self._windows = pool_size, pool_type, pool_stride, pool_padding, global_pooling
        self._pool = functools.partial(
            pool2d, ceil_mode=ceil_mode, exclusive=exclusive, data_format=data_format
        )

    def forward(self, input: Tensor) -> Tensor:
        return self._pool(input, *self._windows)
