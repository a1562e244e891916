"""A deep-learning framework with PaddlePaddle's API."""

from typing import TYPE_CHECKING

from paddle import _lazy

__version__ = "3.3.1"  # The API level; `paddle.version.show()` lists the distributions' versions.
__git_commit__ = "Unknown"
__path__ = _lazy.join_distributions(__path__)

from paddle._constants import *  # First, so that `framework` is the one to import `_tensor`.
from paddle._tensor import Size as Size
from paddle._tensor import Tensor as Tensor
from paddle._tensor.interop import from_numpy as from_numpy
from paddle._tensor.printing import set_printoptions as set_printoptions
from paddle._tensor.typed import *
from paddle.autograd.backward_mode import grad as grad
from paddle.autograd.grad_mode import *
from paddle.framework.dtype import dtype as dtype
from paddle.framework.dtype import get_default_dtype as get_default_dtype
from paddle.framework.dtype import set_default_dtype as set_default_dtype
from paddle.framework.flags import *
from paddle.framework.mode import *
from paddle.framework.param_attr import *
from paddle.framework.place import *
from paddle.framework.random import *
from paddle.tensor import *

if TYPE_CHECKING:
    from paddle import amp as amp
    from paddle import audio as audio
    from paddle import autograd as autograd
    from paddle import callbacks as callbacks
    from paddle import compat as compat
    from paddle import cuda as cuda
    from paddle import dataset as dataset
    from paddle import device as device
    from paddle import distributed as distributed
    from paddle import distribution as distribution
    from paddle import fft as fft
    from paddle import fluid as fluid
    from paddle import functional as functional
    from paddle import geometric as geometric
    from paddle import hapi as hapi
    from paddle import hub as hub
    from paddle import imperative as imperative
    from paddle import incubate as incubate
    from paddle import inference as inference
    from paddle import io as io
    from paddle import jit as jit
    from paddle import linalg as linalg
    from paddle import metric as metric
    from paddle import nn as nn
    from paddle import onnx as onnx
    from paddle import optimizer as optimizer
    from paddle import profiler as profiler
    from paddle import quantization as quantization
    from paddle import random as random
    from paddle import reader as reader
    from paddle import regularizer as regularizer
    from paddle import signal as signal
    from paddle import sparse as sparse
    from paddle import special as special
    from paddle import static as static
    from paddle import sysconfig as sysconfig
    from paddle import text as text
    from paddle import utils as utils
    from paddle import version as version
    from paddle import vision as vision
    from paddle.amp import autocast as autocast
    from paddle.amp import get_autocast_cpu_dtype as get_autocast_cpu_dtype
    from paddle.amp import get_autocast_dtype as get_autocast_dtype
    from paddle.amp import get_autocast_gpu_dtype as get_autocast_gpu_dtype
    from paddle.amp import is_autocast_enabled as is_autocast_enabled
    from paddle.batch import batch as batch
    from paddle.device import get_cudnn_version as get_cudnn_version
    from paddle.device import get_default_device as get_default_device
    from paddle.device import get_device as get_device
    from paddle.device import is_compiled_with_cinn as is_compiled_with_cinn
    from paddle.device import is_compiled_with_cuda as is_compiled_with_cuda
    from paddle.device import is_compiled_with_custom_device as is_compiled_with_custom_device
    from paddle.device import is_compiled_with_distribute as is_compiled_with_distribute
    from paddle.device import is_compiled_with_ipu as is_compiled_with_ipu
    from paddle.device import is_compiled_with_rocm as is_compiled_with_rocm
    from paddle.device import is_compiled_with_xpu as is_compiled_with_xpu
    from paddle.device import set_device as set_device
    from paddle.distributed import DataParallel as DataParallel
    from paddle.framework.io import MmapStorage as MmapStorage
    from paddle.framework.io import async_save as async_save
    from paddle.framework.io import clear_async_save_task_queue as clear_async_save_task_queue
    from paddle.framework.io import load as load
    from paddle.framework.io import save as save
    from paddle.hapi import Model as Model
    from paddle.hapi import flops as flops
    from paddle.hapi import summary as summary
    from paddle.nn.functional import adaptive_avg_pool1d as adaptive_avg_pool1d
    from paddle.nn.functional import conv1d as conv1d
    from paddle.nn.functional import conv2d as conv2d
    from paddle.nn.functional import conv3d as conv3d
    from paddle.nn.functional import group_norm as group_norm
    from paddle.nn.functional import layer_norm as layer_norm
    from paddle.nn.initializer.creation import create_parameter as create_parameter
    from paddle.nn.initializer.lazy_init import LazyGuard as LazyGuard
    from paddle.static.program import enable_static as enable_static
    from paddle.utils.dlpack import from_dlpack as from_dlpack
    from paddle.utils.dlpack import to_dlpack as to_dlpack
else:
    # Hidden from type checkers, which would otherwise accept any misspelt name.
    __getattr__ = _lazy.getattr_
    __dir__ = _lazy.dir_
