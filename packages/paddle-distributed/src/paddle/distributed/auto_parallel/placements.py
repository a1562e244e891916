"""How a tensor lies along one axis of a mesh."""

from __future__ import annotations

import enum
from dataclasses import dataclass

__all__ = ["Partial", "Placement", "ReduceType", "Replicate", "Shard"]


class ReduceType(enum.IntEnum):
    """How the terms of a `Partial` tensor are joined.

    Examples:
        >>> paddle.distributed.Partial().reduce_type().name
        'kRedSum'
    """

    kRedSum = 0
    kRedMax = 1
    kRedMin = 2
    kRedProd = 3
    kRedAvg = 4
    kRedAny = 5
    kRedAll = 6


class Placement:
    """The base class of `Shard`, `Replicate` and `Partial`.

    Examples:
        >>> paddle.distributed.Shard(1).is_shard(1)
        True
    """

    def is_shard(self, dim: int | None = None) -> bool:
        """Whether it cuts the tensor, along `dim` if that is given."""
        return isinstance(self, Shard) and dim in (None, self.dim)

    def is_replicated(self) -> bool:
        """Whether each process has all of the tensor."""
        return isinstance(self, Replicate)

    def is_partial(self) -> bool:
        """Whether each process has a term of the tensor."""
        return isinstance(self, Partial)


@dataclass(frozen=True)
class Shard(Placement):
    """Each process has an equal part of the axis `dim`.

    Examples:
        >>> paddle.distributed.Shard(0)
        Shard(dim=0)
    """

    dim: int

    def get_dim(self) -> int:
        """The axis."""
        return self.dim


@dataclass(frozen=True)
class Replicate(Placement):
    """Each process has all of it.

    Examples:
        >>> paddle.distributed.Replicate().is_replicated()
        True
    """


@dataclass(frozen=True, init=False)
class Partial(Placement):
    """Each process has a term of a sum, or of another reduction, that is yet to be taken.

    Examples:
        >>> paddle.distributed.Partial()
        Partial(reduce_type=SUM)
    """

    _kind: ReduceType

    def __init__(self, reduce_type: ReduceType = ReduceType.kRedSum) -> None:
        object.__setattr__(self, "_kind", ReduceType(reduce_type))

    def reduce_type(self) -> ReduceType:
        """The reduction."""
        return self._kind

    def __repr__(self) -> str:
        return f"Partial(reduce_type={self._kind.name[4:].upper()})"
