"""Tensors that are spread over a mesh of processes, and behave as if they were whole."""

from paddle.distributed.auto_parallel.api import *
from paddle.distributed.auto_parallel.placements import *
from paddle.distributed.auto_parallel.process_mesh import *
from paddle.distributed.auto_parallel.training import *
