"""Where libraries look for the parts of `setup`."""

import os

from paddle.utils.cpp_extension.packaging import CppExtension as CppExtension
from paddle.utils.cpp_extension.packaging import CUDAExtension as CUDAExtension
from paddle.utils.cpp_extension.packaging import _build_command

BuildExtension = _build_command()
CUDA_HOME = os.environ.get("CUDA_HOME")
