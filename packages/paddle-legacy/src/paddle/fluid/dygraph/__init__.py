"""The eager mode of Paddle 1."""

# ruff: noqa: F401

from typing import TYPE_CHECKING

from paddle import grad, no_grad
from paddle._op import public_names
from paddle.fluid.dygraph.base import *
from paddle.fluid.dygraph.nn import *
from paddle.jit import to_static as declarative
from paddle.nn import BatchNorm, Layer, LayerList, ParameterList, Sequential

if not TYPE_CHECKING:
    __all__ = public_names(globals())
