"""The operators of Paddle 1."""

# ruff: noqa: F401

from typing import TYPE_CHECKING

from paddle import (
    abs,
    arange,
    argmax,
    argmin,
    assign,
    cast,
    ceil,
    clip,
    cos,
    create_parameter,
    cumsum,
    equal,
    exp,
    floor,
    gather,
    gather_nd,
    greater_equal,
    greater_than,
    increment,
    less_equal,
    less_than,
    log,
    logical_and,
    logical_not,
    logical_or,
    not_equal,
    ones,
    ones_like,
    reciprocal,
    round,
    scale,
    shape,
    sin,
    slice,
    sqrt,
    square,
    stack,
    tanh,
    transpose,
    unstack,
    zeros,
    zeros_like,
)  # fmt: skip
from paddle._op import public_names
from paddle.fluid.layers.arithmetic import *
from paddle.fluid.layers.inputs import *
from paddle.fluid.layers.losses import *
from paddle.fluid.layers.networks import *
from paddle.fluid.layers.tensors import *
from paddle.nn.functional import (
    elu,
    gelu,
    log_softmax,
    relu,
    relu6,
    sigmoid,
    softmax_with_cross_entropy,
    softplus,
    softsign,
    square_error_cost,
    swish,
)  # fmt: skip
from paddle.static import create_global_var
from paddle.static.nn import (
    batch_norm,
    case,
    cond,
    conv2d,
    conv2d_transpose,
    conv3d,
    group_norm,
    instance_norm,
    layer_norm,
    switch_case,
    while_loop,
)  # fmt: skip

if not TYPE_CHECKING:
    __all__ = public_names(globals())
