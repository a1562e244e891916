"""The early name of `paddle.distributed.fleet`."""

import sys

from paddle.distributed import fleet

sys.modules[__name__] = fleet
