"""The same calls with `use_calc_stream`, which needs `sync_op` and changes nothing else."""

from __future__ import annotations

from collections.abc import Sequence

from paddle import Tensor
from paddle._errors import precondition_not_met
from paddle.distributed import communication as plain
from paddle.distributed.communication.collectives import Tensors
from paddle.distributed.communication.engine import ReduceOp, Task
from paddle.distributed.communication.group import Group

Sizes = Sequence[int] | None


def _waits(sync_op: bool, use_calc_stream: bool) -> bool:
    if use_calc_stream and not sync_op:
        raise precondition_not_met("use_calc_stream needs sync_op.")
    return sync_op


def all_gather(
    tensor_or_tensor_list: Tensors,
    tensor: Tensor,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Task:
    """As `paddle.distributed.all_gather`."""
    return plain.all_gather(tensor_or_tensor_list, tensor, group, _waits(sync_op, use_calc_stream))


def all_reduce(
    tensor: Tensor,
    op: int = ReduceOp.SUM,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Task:
    """As `paddle.distributed.all_reduce`."""
    return plain.all_reduce(tensor, op, group, _waits(sync_op, use_calc_stream))


def alltoall(
    out_tensor_or_tensor_list: Tensors,
    in_tensor_or_tensor_list: Tensors,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Task:
    """As `paddle.distributed.alltoall`."""
    return plain.alltoall(
        out_tensor_or_tensor_list, in_tensor_or_tensor_list, group, _waits(sync_op, use_calc_stream)
    )


def alltoall_single(
    out_tensor: Tensor,
    in_tensor: Tensor,
    out_split_sizes: Sizes = None,
    in_split_sizes: Sizes = None,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Task:
    """As `paddle.distributed.alltoall_single`."""
    return plain.alltoall_single(
        out_tensor,
        in_tensor,
        in_split_sizes,
        out_split_sizes,
        group,
        _waits(sync_op, use_calc_stream),
    )


def broadcast(
    tensor: Tensor,
    src: int,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Task:
    """As `paddle.distributed.broadcast`."""
    return plain.broadcast(tensor, src, group, _waits(sync_op, use_calc_stream))


def gather(
    tensor: Tensor,
    gather_list: list[Tensor] | None = None,
    dst: int = 0,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Task:
    """As `paddle.distributed.gather`."""
    return plain.gather(tensor, gather_list, dst, group, _waits(sync_op, use_calc_stream))


def recv(
    tensor: Tensor,
    src: int = 0,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Task:
    """As `paddle.distributed.recv`."""
    return plain.recv(tensor, src, group, _waits(sync_op, use_calc_stream))


def reduce(
    tensor: Tensor,
    dst: int = 0,
    op: int = ReduceOp.SUM,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Task:
    """As `paddle.distributed.reduce`."""
    return plain.reduce(tensor, dst, op, group, _waits(sync_op, use_calc_stream))


def reduce_scatter(
    tensor: Tensor,
    tensor_or_tensor_list: Tensors,
    op: int = ReduceOp.SUM,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Task:
    """As `paddle.distributed.reduce_scatter`."""
    return plain.reduce_scatter(
        tensor, tensor_or_tensor_list, op, group, _waits(sync_op, use_calc_stream)
    )


def scatter(
    tensor: Tensor,
    tensor_or_tensor_list: Tensors | None = None,
    src: int = 0,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Task:
    """As `paddle.distributed.scatter`."""
    return plain.scatter(
        tensor, tensor_or_tensor_list, src, group, _waits(sync_op, use_calc_stream)
    )


def send(
    tensor: Tensor,
    dst: int = 0,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Task:
    """As `paddle.distributed.send`."""
    return plain.send(tensor, dst, group, _waits(sync_op, use_calc_stream))
