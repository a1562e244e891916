"""Layers of which each rank of a group holds an equal part.

Each takes `mp_group`, by default the one of `fleet.init`. `fuse_matmul_bias` is a hint.
"""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, Any

from paddle import Tensor
from paddle._arguments import one_of
from paddle._errors import require
from paddle.distributed.communication import Group
from paddle.distributed.communication.group import or_world
from paddle.distributed.fleet.base.topology import model_group
from paddle.distributed.fleet.layers.mpu import mp_ops
from paddle.distributed.fleet.layers.mpu.random import MODEL_PARALLEL_RNG, get_rng_state_tracker
from paddle.nn import Layer
from paddle.nn import functional as F

if TYPE_CHECKING:
    from paddle.nn.initializer.creation import ParamAttrLike

__all__ = [
    "ColumnParallelLinear",
    "ParallelCrossEntropy",
    "RowParallelLinear",
    "VocabParallelEmbedding",
]


class _Split(Layer):
    def __init__(self, mp_group: Group | None, name: str | None) -> None:
        super().__init__()
        self.model_parallel_group, self._name = model_group(mp_group), name
        self.world_size, self.rank = (
            self.model_parallel_group.nranks,
            self.model_parallel_group.rank,
        )
        self.is_mp = self.world_size > 1

    def _part(self, whole: list[int], axis: int, attr: ParamAttrLike, is_bias: bool = False) -> Any:
        size, rest = divmod(whole[axis], self.world_size)
        require(not rest, f"{whole[axis]} cannot be shared equally by {self.world_size} ranks.")
        shape, tracker = [*whole[:axis], size, *whole[axis + 1 :]], get_rng_state_tracker()
        has_stream = self.is_mp and MODEL_PARALLEL_RNG in tracker.states_
        with tracker.rng_state() if has_stream else contextlib.nullcontext():
            part = self.create_parameter(shape, attr, is_bias=is_bias)
        vars(part).update(is_distributed=self.is_mp, split_axis=axis)
        vars(part)["_block"] = whole, [self.rank * size * (a == axis) for a in range(len(whole))]
        return part


class VocabParallelEmbedding(_Split):
    """An embedding whose rows are split.

    Examples:
        >>> fleet = paddle.distributed.fleet
        >>> _ = fleet.init(is_collective=True)
        >>> fleet.meta_parallel.VocabParallelEmbedding(8, 2)(paddle.to_tensor([5])).shape
        paddle.Size([1, 2])
    """

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        weight_attr: ParamAttrLike = None,
        mp_group: Group | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(mp_group, name)
        self.num_embeddings = self.origin_num_embeddings = num_embeddings
        self.weight = self._part([num_embeddings, embedding_dim], 0, weight_attr)
        self.vocab_start_index = self.rank * len(self.weight)

    def forward(self, x: Tensor) -> Tensor:
        if not self.is_mp:
            return F.embedding(x, self.weight)
        rows = mp_ops._c_lookup_table(self.weight, x, self.vocab_start_index, self.num_embeddings)
        return mp_ops._mp_allreduce(rows, group=self.model_parallel_group)


class ColumnParallelLinear(_Split):
    """A linear layer whose outputs are split. With `gather_output`, each rank gets them all.

    Examples:
        >>> fleet = paddle.distributed.fleet
        >>> _ = fleet.init(is_collective=True)
        >>> fleet.meta_parallel.ColumnParallelLinear(2, 4)(paddle.ones([1, 2])).shape
        paddle.Size([1, 4])
    """

    def __init__(
        self,
        in_features: int,
        out_features: int,
        weight_attr: ParamAttrLike = None,
        has_bias: bool | None = None,
        gather_output: bool = True,
        fuse_matmul_bias: bool = False,
        mp_group: Group | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(mp_group, name)
        self.gather_output = gather_output
        self.output_size_per_partition = out_features // self.world_size
        self.weight = self._part([in_features, out_features], 1, weight_attr)
        self.bias = self._part([out_features], 0, None, is_bias=True) if has_bias else None

    def forward(self, x: Tensor) -> Tensor:
        return self._apply_weight(x, self.weight)

    def _apply_weight(self, x: Tensor, weight: Tensor) -> Tensor:
        part = F.linear(mp_ops._c_identity(x, self.model_parallel_group), weight, self.bias)
        return mp_ops._c_concat(part, self.model_parallel_group) if self.gather_output else part


class RowParallelLinear(_Split):
    """A linear layer whose inputs are split; with `input_is_parallel`, they come that way.

    Examples:
        >>> fleet = paddle.distributed.fleet
        >>> _ = fleet.init(is_collective=True)
        >>> fleet.meta_parallel.RowParallelLinear(4, 2)(paddle.ones([1, 4])).shape
        paddle.Size([1, 2])
    """

    def __init__(
        self,
        in_features: int,
        out_features: int,
        weight_attr: ParamAttrLike = None,
        has_bias: bool = True,
        input_is_parallel: bool = False,
        fuse_matmul_bias: bool = False,
        mp_group: Group | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(mp_group, name)
        self.in_features, self.out_features = in_features, out_features
        self.input_is_parallel = input_is_parallel
        self.input_size_per_partition = in_features // self.world_size
        self.weight = self._part([in_features, out_features], 0, weight_attr)
        self.bias = self.create_parameter([out_features], is_bias=True) if has_bias else None

    def forward(self, x: Tensor) -> Tensor:
        return self._apply_weight(x, self.weight)

    def _apply_weight(self, x: Tensor, weight: Tensor) -> Tensor:
        part = x if self.input_is_parallel else mp_ops._c_split(x, self.model_parallel_group)
        total = self._sum(F.linear(part, weight))
        return total if self.bias is None else total + self.bias

    def _sum(self, term: Tensor) -> Tensor:
        return mp_ops._mp_allreduce(term, group=self.model_parallel_group)


class ParallelCrossEntropy(_Split):
    """The cross entropy of each position, from logits whose classes are split.

    Examples:
        >>> fleet = paddle.distributed.fleet
        >>> _ = fleet.init(is_collective=True)
        >>> loss = fleet.meta_parallel.ParallelCrossEntropy()
        >>> loss(paddle.zeros([1, 1]), paddle.to_tensor([0])).tolist()
        [[0.0]]
    """

    def __init__(
        self, mp_group: Group | None = None, name: str | None = None, ignore_index: int = -100
    ) -> None:
        super().__init__(mp_group, name)
        self.ignore_index = ignore_index

    def forward(self, input: Tensor, label: Tensor) -> Any:
        return mp_ops._c_softmax_with_cross_entropy(
            input, label, self.model_parallel_group, ignore_index=self.ignore_index
        )


def split(
    x: Tensor,
    size: tuple[int, int],
    operation: str,
    axis: int = 0,
    num_partitions: int = 1,
    gather_out: bool = True,
    weight_attr: ParamAttrLike = None,
    bias_attr: ParamAttrLike = None,
    name: str | None = None,
) -> Any:
    """Apply a new layer that is split over the whole job.

    Args:
        x: The input.
        size: The shape of the whole weight.
        operation: "linear" or "embedding".
        axis: The axis of the weight that is split; 0 for an embedding.
        num_partitions: The number of processes.
        gather_out: For axis 1, whether each rank gets the whole output.
        weight_attr: How to create the weight.
        bias_attr: False leaves out the bias.

    Examples:
        >>> paddle.distributed.split(paddle.ones([1, 2]), (2, 3), "linear").shape
        paddle.Size([1, 3])
    """
    group, has_bias = or_world(None), bias_attr is not False
    require(
        num_partitions == group.nranks, f"num_partitions must be {group.nranks}, the job's size."
    )
    if one_of(operation, ("linear", "embedding"), "operation") == "embedding":
        require(axis == 0, "an embedding is split along axis 0.")
        return VocabParallelEmbedding(*size, weight_attr, group, name)(x)
    layer: Any
    if one_of(axis, (0, 1), "axis") == 0:
        layer = RowParallelLinear(
            *size, weight_attr, has_bias, x.shape[-1] != size[0], False, group
        )
    else:
        layer = ColumnParallelLinear(*size, weight_attr, has_bias, gather_out, False, group)
    if bias_attr:
        layer.bias = layer.create_parameter(layer.bias.shape, bias_attr, is_bias=True)
    return layer(x)
