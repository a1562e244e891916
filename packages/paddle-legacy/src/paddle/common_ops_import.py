"""The helpers that operators written in Python import together."""

# ruff: noqa: F401

from paddle import in_dynamic_mode
from paddle.fluid import core
from paddle.fluid.data_feeder import (
    check_dtype,
    check_type,
    check_variable_and_dtype,
    convert_dtype,
)
from paddle.fluid.framework import Variable, convert_np_dtype_to_dtype_, in_dygraph_mode
from paddle.fluid.layer_helper import LayerHelper
