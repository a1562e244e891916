"""Operators of your own, written in C++ against `paddle/extension.h`."""

from paddle.utils.cpp_extension.compiling import get_build_directory as get_build_directory
from paddle.utils.cpp_extension.extension_utils import (
    load_op_meta_info_and_register_op as load_op_meta_info_and_register_op,
)
from paddle.utils.cpp_extension.loading import *
from paddle.utils.cpp_extension.packaging import *
