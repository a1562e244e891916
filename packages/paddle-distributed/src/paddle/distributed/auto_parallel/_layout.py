"""Where the blocks of a spread tensor are, and how they are moved.

The gradient of a block is the same block of the whole gradient; that of a term is the whole.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument, invalid_type
from paddle.distributed.auto_parallel.placements import (
    Partial,
    Placement,
    ReduceType,
    Replicate,
    Shard,
)
from paddle.distributed.auto_parallel.process_mesh import ProcessMesh
from paddle.distributed.communication import Group
from paddle.distributed.communication.differentiable import joined, kept, moved, own_part, summed


@dataclass(frozen=True)
class Layout:
    """A process outside the mesh holds the whole tensor."""

    mesh: ProcessMesh
    placements: tuple[Placement, ...]
    shape: tuple[int, ...]

    @classmethod
    def of(cls, mesh: ProcessMesh, wanted: Sequence[Placement], shape: Sequence[int]) -> Layout:
        """With `Replicate` for the axes left out, and for a cut whose parts would be unequal."""
        if not isinstance(mesh, ProcessMesh) or not all(isinstance(p, Placement) for p in wanted):
            raise invalid_type(f"expected a mesh and placements, but got {mesh!r} and {wanted!r}.")
        if len(wanted) > mesh.ndim:
            raise invalid_argument(f"{wanted} are too many for a mesh of shape {mesh.shape}.")
        placements, sizes = [*wanted, *[Replicate()] * (mesh.ndim - len(wanted))], list(shape)
        for axis, (placement, count) in enumerate(zip(placements, mesh.shape, strict=True)):
            if isinstance(placement, Shard):
                if placement.dim not in range(-len(shape), len(shape)):
                    raise invalid_argument(f"{placement} does not fit the shape {list(shape)}.")
                dim = placement.dim % len(shape)
                placements[axis] = Replicate() if sizes[dim] % count else Shard(dim)
                sizes[dim] //= 1 if sizes[dim] % count else count
        return cls(mesh, tuple(placements), tuple(shape))

    def cuts(self) -> list[tuple[int, int, int]]:
        """For each cut that this process makes: the tensor's axis, the parts, and its own."""
        return [
            (placement.dim, self.mesh.shape[axis], own)
            for axis, own in enumerate(self.mesh.position or ())
            if isinstance(placement := self.placements[axis], Shard)
        ]

    def block(self) -> tuple[list[int], list[int]]:
        """The offset and the shape of this process's block."""
        offset, sizes = [0] * len(self.shape), list(self.shape)
        for dim, count, own in self.cuts():
            sizes[dim] //= count
            offset[dim] += sizes[dim] * own
        return offset, sizes

    def replicated(self) -> Layout:
        return Layout.of(self.mesh, [], self.shape)

    def of_gradient(self) -> Layout:
        placements = [Replicate() if each.is_partial() else each for each in self.placements]
        return Layout(self.mesh, tuple(placements), self.shape)


def _reduced(term: Tensor, kind: ReduceType, group: Group) -> Tensor:
    if kind in (ReduceType.kRedSum, ReduceType.kRedAvg):
        total = moved(term, summed, kept, group)
        return total if kind == ReduceType.kRedSum else total / group.nranks
    result: Tensor = getattr(moved(term[None], joined, own_part, group), kind.name[4:].lower())(0)
    return result


def _as_term(whole: Tensor, kind: ReduceType, group: Group) -> Tensor:
    """All but the first rank get the neutral element, where the reduction has need of one."""
    neutral = {ReduceType.kRedSum: 0, ReduceType.kRedProd: 1}.get(kind)

    def there(x: Tensor, group: Group, axis: int) -> Tensor:
        return x.clone() if neutral is None or group.rank == 0 else paddle.full_like(x, neutral)

    return moved(whole, there, kept, group)


def _axes_to_change(source: Layout, target: Layout) -> set[int]:
    """Those that differ; or all, if the meshes do, or if two of them cut one axis of the tensor."""
    every = set(range(max(source.mesh.ndim, target.mesh.ndim)))
    if source.mesh != target.mesh:
        return every
    pairs = list(zip(source.placements, target.placements, strict=True))
    cuts = [cut for pair in pairs for cut in set(pair) if cut.is_shard()]
    return every if len(set(cuts)) < len(cuts) else {a for a in every if len(set(pairs[a])) > 1}


def rearranged(block: Tensor, source: Layout, target: Layout) -> Tensor:
    """This process's block of the same tensor in another layout."""
    if source == target:
        return block
    axes = _axes_to_change(source, target)
    for axis in sorted(axes & set(range(len(source.mesh.position or ()))), reverse=True):
        if isinstance(old := source.placements[axis], Shard):
            block = moved(block, joined, own_part, source.mesh.get_group(axis), old.dim)
        elif isinstance(old, Partial):
            block = _reduced(block, old.reduce_type(), source.mesh.get_group(axis))
    for axis in sorted(axes & set(range(len(target.mesh.position or ())))):
        if isinstance(new := target.placements[axis], Shard):
            block = moved(block, own_part, joined, target.mesh.get_group(axis), new.dim)
        elif isinstance(new, Partial):
            block = _as_term(block, new.reduce_type(), target.mesh.get_group(axis))
    return block
