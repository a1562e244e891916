"""Where libraries look for the kinds of reduction."""

from paddle.distributed.communication.engine import ReduceOp as ReduceOp


def _get_reduce_op(reduce_op: int, func_name: str = "") -> int:
    """The engine's name for a reduction, which is the public one."""
    return reduce_op
