"""Tensor parallelism in which, between the split layers, each rank keeps a part of axis 0."""

from __future__ import annotations

from typing import Any, ClassVar

from paddle import Tensor
from paddle._errors import require
from paddle.distributed.communication import differentiable as moves
from paddle.distributed.fleet.base.topology import model_group
from paddle.distributed.fleet.layers.mpu import ColumnParallelLinear, RowParallelLinear
from paddle.nn import Layer
from paddle.nn import functional as F


def scatter(input: Tensor) -> Tensor:
    """This rank's part, without a gradient."""
    return moves.own_part(input.detach(), model_group(), 0)


def all_gather(input: Tensor) -> Tensor:
    """The parts joined, without a gradient."""
    return moves.joined(input, model_group(), 0)


def reduce_scatter(input: Tensor) -> Tensor:
    """This rank's part of the sum, without a gradient."""
    return moves.own_part_of_sum(input, model_group(), 0)


class _Op:
    _moves: ClassVar[tuple[moves.Move, moves.Move]]

    @classmethod
    def apply(cls, input: Tensor, axis: int = 0) -> Tensor:
        """Move a tensor among the ranks of the model-parallel group."""
        return moves.moved(input, *cls._moves, model_group(), axis)


class ScatterOp(_Op):
    """From a tensor that all ranks have, to its parts."""

    _moves = moves.own_part, moves.joined


class GatherOp(_Op):
    """From parts to the whole, with which all ranks then do the same."""

    _moves = moves.joined, moves.own_part


class AllGatherOp(_Op):
    """From parts to the whole, with which each rank then does its own work."""

    _moves = moves.joined, moves.own_part_of_sum


class ReduceScatterOp(_Op):
    """From the terms of a sum to its parts."""

    _moves = moves.own_part_of_sum, moves.joined


def mark_as_sequence_parallel_parameter(parameter: Tensor) -> None:
    """Note that each rank applies this whole parameter to its own part of the sequence."""
    vars(parameter)["sequence_parallel"] = True


def is_sequence_parallel_parameter(parameter: Tensor) -> bool:
    """Whether it is marked."""
    return bool(getattr(parameter, "sequence_parallel", False))


def register_sequence_parallel_allreduce_hooks(
    model: Layer, accumulation_steps: int, fuse_sequence_parallel_allreduce: bool
) -> None:
    """Sum the gradients of the marked parameters in every pass, so the rest are hints."""
    for x in model.parameters():
        if is_sequence_parallel_parameter(x) and not x.stop_gradient:
            x.register_hook(lambda grad: moves.summed(grad, model_group()))


class ColumnSequenceParallelLinear(ColumnParallelLinear):
    """`ColumnParallelLinear` for a part of the sequence. `gather_output` must be false."""

    def _apply_weight(self, x: Tensor, weight: Tensor) -> Tensor:
        require(not (self.gather_output and self.is_mp), "gather_output must be false.")
        whole = moves.moved(x, *AllGatherOp._moves, self.model_parallel_group)
        return F.linear(whole, weight, self.bias)


class RowSequenceParallelLinear(RowParallelLinear):
    """`RowParallelLinear` that gives each rank a part of the sequence."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.bias is not None:
            mark_as_sequence_parallel_parameter(self.bias)

    def _sum(self, term: Tensor) -> Tensor:
        return moves.moved(term, *ReduceScatterOp._moves, self.model_parallel_group)
