"""The names under which libraries reach the group and tensor-parallel helpers."""

from paddle.distributed.communication.group import Group as Group
from paddle.distributed.communication.group import _get_global_group as _get_global_group
from paddle.distributed.communication.group import is_initialized as is_initialized
from paddle.distributed.communication.group import new_group as new_group
from paddle.distributed.fleet.layers.mpu.mp_ops import *  # noqa: F403

_get_default_group = _get_global_group
