"""The API of Paddle 1. A program enters static mode when it declares its first input."""

# ruff: noqa: F401

from typing import TYPE_CHECKING

from paddle import CPUPlace, CUDAPinnedPlace, CUDAPlace, ParamAttr, is_compiled_with_cuda
from paddle._op import public_names
from paddle.fluid import clip, core, dygraph, initializer, io, layers, nets, optimizer, regularizer
from paddle.fluid.data_feeder import DataFeeder
from paddle.fluid.framework import *
from paddle.fluid.layers.inputs import placeholder as data
from paddle.static import (
    BuildStrategy,
    CompiledProgram,
    Executor,
    WeightNormParamAttr,
    global_scope,
    gradients,
    load,
    save,
    scope_guard,
)
from paddle.utils import unique_name

if not TYPE_CHECKING:
    __all__ = public_names(globals())
