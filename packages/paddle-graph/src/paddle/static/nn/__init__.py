"""Layers as functions that make their own parameters, and control flow for programs."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.static.callbacks import py_func as py_func
from paddle.static.nn.common import *
from paddle.static.nn.control_flow import *
from paddle.static.nn.conv import *
from paddle.static.nn.norm import *
from paddle.static.nn.sequence_lod import *
from paddle.static.variables import create_parameter as create_parameter

if not TYPE_CHECKING:
    __all__ = public_names(globals())
