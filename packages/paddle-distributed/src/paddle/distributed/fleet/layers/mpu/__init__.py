"""Tensor parallelism."""

from paddle.distributed.fleet.layers.mpu import mp_ops as mp_ops
from paddle.distributed.fleet.layers.mpu.mp_layers import *
from paddle.distributed.fleet.layers.mpu.random import *
