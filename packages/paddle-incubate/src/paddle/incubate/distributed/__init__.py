"""Further names for training in many processes. They need paddle-distributed."""

from paddle.incubate.distributed import fleet as fleet
