"""Network operators whose arguments have changed since."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import paddle.nn.functional as F
from paddle import Tensor, static
from paddle._arguments import one_of

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

__all__ = ["dropout", "embedding", "fc", "leaky_relu", "pool2d", "softmax"]

_DROPOUT_MODES = {
    "downgrade_in_infer": "downscale_in_infer",
    "upscale_in_train": "upscale_in_train",
}


def fc(
    input: Tensor | Sequence[Tensor],
    size: int,
    num_flatten_dims: int = 1,
    param_attr: Any = None,
    bias_attr: Any = None,
    act: str | None = None,
    name: str | None = None,
) -> Tensor:
    """`paddle.static.nn.fc`."""
    return static.nn.fc(input, size, num_flatten_dims, param_attr, bias_attr, act, name)


def embedding(
    input: Tensor,
    size: Sequence[int],
    is_sparse: bool = False,
    is_distributed: bool = False,
    padding_idx: int | None = None,
    param_attr: Any = None,
    dtype: DTypeLike = "float32",
) -> Tensor:
    """`paddle.static.nn.embedding`, whose rows take the place of a last axis of size 1."""
    ids = input.squeeze(-1) if input.ndim > 1 and input.shape[-1] == 1 else input
    return static.nn.embedding(ids, size, is_sparse, is_distributed, padding_idx, param_attr, dtype)


def pool2d(
    input: Tensor,
    pool_size: int | Sequence[int] = -1,
    pool_type: str = "max",
    pool_stride: int | Sequence[int] = 1,
    pool_padding: Any = 0,
    global_pooling: bool = False,
    use_cudnn: bool = True,
    ceil_mode: bool = False,
    name: str | None = None,
    exclusive: bool = True,
    data_format: str = "NCHW",
) -> Tensor:
    """The maximum or the average of each window, or with `global_pooling` of each whole image."""
    one_of(pool_type, ("max", "avg"), "pool_type")
    if global_pooling:
        axes = [data_format.index("H"), data_format.index("W")]
        return (input.max if pool_type == "max" else input.mean)(axes, keepdim=True)
    windows = pool_size, pool_stride, pool_padding
    if pool_type == "max":
        return F.max_pool2d(input, *windows, ceil_mode=ceil_mode, data_format=data_format)
    return F.avg_pool2d(input, *windows, ceil_mode, exclusive, data_format=data_format)


def dropout_mode(dropout_implementation: str) -> str:
    one_of(dropout_implementation, tuple(_DROPOUT_MODES), "dropout_implementation")
    return _DROPOUT_MODES[dropout_implementation]


def dropout(
    x: Tensor,
    dropout_prob: float,
    is_test: bool = False,
    *,
    name: str | None = None,
    dropout_implementation: str = "downgrade_in_infer",
) -> Tensor:
    """`F.dropout`, which by default scales down in testing and not up in training."""
    mode = dropout_mode(dropout_implementation)
    return F.dropout(x, dropout_prob, training=not is_test, mode=mode)


def softmax(
    input: Tensor, use_cudnn: bool = False, name: str | None = None, axis: int = -1
) -> Tensor:
    """`F.softmax`."""
    return F.softmax(input, axis)


def leaky_relu(x: Tensor, alpha: float = 0.02, name: str | None = None) -> Tensor:
    """`F.leaky_relu`, with another default slope."""
    return F.leaky_relu(x, alpha)
