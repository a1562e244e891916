"""The preview of the high-level API, in which a network derives from `Model`."""

from paddle import callbacks
from paddle import metric as metrics
from paddle.incubate.hapi import loss, model
from paddle.incubate.hapi.loss import CrossEntropy, Loss, SoftmaxWithCrossEntropy
from paddle.incubate.hapi.model import Input, Model, set_device

__all__ = [
    "CrossEntropy",
    "Input",
    "Loss",
    "Model",
    "SoftmaxWithCrossEntropy",
    "callbacks",
    "loss",
    "metrics",
    "model",
    "set_device",
]
