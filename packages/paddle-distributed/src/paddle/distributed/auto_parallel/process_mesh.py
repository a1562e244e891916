"""Grids of processes."""

from __future__ import annotations

import functools
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from paddle import _job
from paddle._errors import invalid_argument, require
from paddle.distributed.communication import Group

__all__ = ["ProcessMesh", "get_mesh", "set_mesh"]


@functools.cache
def _group_of(ranks: tuple[int, ...]) -> Group:
    """Only its members need to ask, since the ranks themselves give the number."""
    require(max(ranks) < _job.size(), f"the mesh has rank {max(ranks)}; the job has {_job.size()}.")
    return Group(2**14 + zlib.crc32(repr(ranks).encode()) % 2**14, ranks)


class ProcessMesh:
    """Ranks, arranged along named axes.

    Args:
        mesh: Nested lists of ranks.
        dim_names: By default, "d0", "d1" and so on.
        shape, process_ids: Instead of `mesh`.

    Examples:
        >>> mesh = paddle.distributed.ProcessMesh([[0, 1], [2, 3]], ["dp", "mp"])
        >>> mesh.get_mesh_with_dim("mp", 1).process_ids
        [1, 3]
    """

    def __init__(
        self,
        mesh: Any = None,
        dim_names: Sequence[str] | None = None,
        shape: Sequence[int] | None = None,
        process_ids: Sequence[int] | None = None,
    ) -> None:
        ranks = (
            np.array(process_ids).reshape(shape or -1) if mesh is None else np.array(mesh, ndmin=1)
        )
        if ranks.dtype.kind not in "iu" or (ranks < 0).any() or len(np.unique(ranks)) < ranks.size:
            raise invalid_argument(f"a mesh is made of distinct ranks, not {ranks.tolist()}.")
        names = list(dim_names or (f"d{axis}" for axis in range(ranks.ndim)))
        require(
            len(set(names)) == len(names) == ranks.ndim, f"{names} do not name {ranks.ndim} axes."
        )
        self._ranks, self._names = ranks, names
        found = np.argwhere(ranks == _job.rank()).tolist()
        self.position: list[int] | None = found[0] if found else None

    mesh = property(lambda self: self._ranks, doc="The ranks, as an array.")
    dim_names = property(lambda self: list(self._names), doc="The names of the axes.")
    shape = property(lambda self: list(self._ranks.shape), doc="Their sizes.")
    ndim = property(lambda self: self._ranks.ndim, doc="Their number.")
    size = property(lambda self: self._ranks.size, doc="The number of ranks.")
    process_ids = property(lambda self: self._ranks.ravel().tolist(), doc="The ranks, as a list.")

    def axis(self, dim: int | str) -> int:
        """The number of an axis, from that or from its name."""
        if dim not in (*self._names, *range(-self.ndim, self.ndim)):
            raise invalid_argument(f"the mesh has no axis {dim!r}; it has {self._names}.")
        return self._names.index(dim) if isinstance(dim, str) else dim % len(self._names)

    def contains(self, process_id: int) -> bool:
        """Whether a rank is in it."""
        return process_id in self._ranks

    def empty(self) -> bool:
        """Whether no rank is."""
        return not self._ranks.size

    def dim_size(self, dim: int | str) -> int:
        """The size of an axis."""
        return int(self._ranks.shape[self.axis(dim)])

    get_dim_size = dim_size

    def get_rank_by_dim_and_process_id(self, dim_name: int | str, process_id: int) -> int:
        """The position of a rank on an axis, or -1."""
        found = np.argwhere(self._ranks == process_id)
        return int(found[0, self.axis(dim_name)]) if len(found) else -1

    def get_mesh_with_dim(self, dim_name: str, index: int | None = None) -> ProcessMesh:
        """The mesh with an axis moved to the front; or the part at `index` on that axis."""
        names = [dim_name, *(name for name in self._names if name != dim_name)]
        moved = ProcessMesh(np.moveaxis(self._ranks, self.axis(dim_name), 0), names)
        return moved if index is None else moved[index]

    def get_submesh_with_dim(self, dim_name: int | str) -> ProcessMesh:
        """The line along an axis that this process is on."""
        if self.position is None:
            raise invalid_argument(f"rank {_job.rank()} is not in the mesh {self.process_ids}.")
        index: list[Any] = list(self.position)
        index[self.axis(dim_name)] = slice(None)
        return self[tuple(index)]

    def get_group(self, dim_name: int | str | None = None) -> Group:
        """The group of that line; by default, of the whole mesh."""
        line = self if dim_name is None else self.get_submesh_with_dim(dim_name)
        return _group_of(tuple(line.process_ids))

    def __getitem__(self, index: Any) -> ProcessMesh:
        if isinstance(index, str):
            return self.get_submesh_with_dim(index)
        taken = dict(enumerate(index if isinstance(index, tuple) else (index,)))
        names = [n for i, n in enumerate(self._names) if isinstance(taken.get(i, slice(0)), slice)]
        return ProcessMesh(self._ranks[index], names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ProcessMesh) and np.array_equal(self._ranks, other._ranks)

    def __hash__(self) -> int:
        return hash(tuple(self.process_ids))

    def __repr__(self) -> str:
        return f"shape {self.shape}, process_ids {self.process_ids}, dim_names {self._names}"


_default: list[ProcessMesh | None] = [None]


def set_mesh(mesh: ProcessMesh | None) -> None:
    """Set the mesh that `get_mesh` returns.

    Args:
        mesh: The mesh.

    Examples:
        >>> paddle.distributed.set_mesh(paddle.distributed.ProcessMesh([0]))
    """
    _default[0] = mesh


def get_mesh() -> ProcessMesh | None:
    """The mesh that `set_mesh` was last given.

    Examples:
        >>> paddle.distributed.set_mesh(paddle.distributed.ProcessMesh([0]))
        >>> paddle.distributed.get_mesh().shape
        [1]
    """
    return _default[0]
