"""Training in many processes. They talk over MPI, which starts when it is first needed."""

from typing import TYPE_CHECKING

from paddle import _lazy
from paddle.distributed import communication as communication
from paddle.distributed.auto_parallel import *
from paddle.distributed.checkpoint import *
from paddle.distributed.communication import *
from paddle.distributed.communication import stream as stream
from paddle.distributed.entry_attr import *
from paddle.distributed.fleet.base.topology import ParallelMode as ParallelMode
from paddle.distributed.fleet.dataset import *
from paddle.distributed.fleet.layers.mpu.mp_layers import split as split
from paddle.distributed.launch.main import launch as launch
from paddle.distributed.launch.spawning import spawn as spawn
from paddle.distributed.parallel import *

if TYPE_CHECKING:
    from paddle.distributed import fleet as fleet
    from paddle.distributed import passes as passes
    from paddle.distributed import rpc as rpc
    from paddle.distributed import sharding as sharding
else:

    def __getattr__(name: str) -> object:
        return _lazy.submodule(__name__, name)
