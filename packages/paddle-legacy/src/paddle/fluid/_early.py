"""What the names in `_lazy.EARLY` stand for."""

# ruff: noqa: F401, F403

from paddle import CPUPlace, CUDAPlace
from paddle.fluid import core
from paddle.fluid.framework import *
from paddle.fluid.framework import (
    _no_check_dy2st_diff,
    convert_np_dtype_to_dtype_,
    in_dynamic_or_pir_mode,
    in_pir_mode,
    use_pir_api,
)
from paddle.fluid.io import _parse_every_object, _to_LodTensor, _transformed_from_lodtensor
from paddle.fluid.layer_helper import LayerHelper
from paddle.fluid.layers.arithmetic import *
from paddle.fluid.layers.inputs import Input
from paddle.fluid.layers.inputs import placeholder as data
from paddle.fluid.layers.losses import cos_sim
from paddle.fluid.optimizer import *
from paddle.jit import to_static as declarative
from paddle.static import Executor, load, save
from paddle.static.nn import cond, while_loop
