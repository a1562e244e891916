"""Groups of processes, and the calls that move tensors and objects among them."""

# The module `reduce` comes first, so that the function of that name replaces it.
from paddle.distributed.communication.reduce import ReduceOp as ReduceOp  # isort: skip
from paddle.distributed.communication.collectives import *
from paddle.distributed.communication.engine import Task as Task
from paddle.distributed.communication.group import *
from paddle.distributed.communication.objects import *
from paddle.distributed.communication.point_to_point import *
