"""Batch normalisation with the statistics of the whole job, for `nn.SyncBatchNorm`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import paddle
from paddle import _C, Tensor
from paddle.distributed.communication.differentiable import moved, summed
from paddle.distributed.communication.group import or_world

if TYPE_CHECKING:
    from paddle.nn import SyncBatchNorm


def normalise_jointly(layer: SyncBatchNorm, x: Tensor) -> Tensor:
    channel = 1 if layer._data_format.startswith("NC") else x.ndim - 1
    others = [axis for axis in range(x.ndim) if axis != channel]
    shape = [-1 if axis == channel else 1 for axis in range(x.ndim)]
    wide, group = x.astype(layer._mean.dtype), or_world(None)
    count = int(summed(paddle.to_tensor(x.size // x.shape[channel], place="cpu"), group))

    def joint_mean(values: Tensor) -> Tensor:
        return moved(values.sum(others), summed, summed, group) / count

    mean = joint_mean(wide)
    centred = wide - mean.reshape(shape)
    variance = joint_mean(centred.square())
    for running, present in ((layer._mean, mean), (layer._variance, variance)):
        _C.set_value(running, paddle.lerp(present.detach(), running, layer._momentum))
    scale = (variance + layer._epsilon).rsqrt()
    result = centred * (scale if layer.weight is None else scale * layer.weight).reshape(shape)
    return (result if layer.bias is None else result + layer.bias.reshape(shape)).astype(x.dtype)
