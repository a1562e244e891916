"""Auto-parallelism under its earlier names."""

from __future__ import annotations

import math
from collections.abc import Sequence

from paddle import Tensor
from paddle._errors import invalid_argument
from paddle.distributed.auto_parallel import ProcessMesh as ProcessMesh
from paddle.distributed.auto_parallel import Replicate, Shard
from paddle.distributed.auto_parallel import Strategy as Strategy
from paddle.distributed.auto_parallel import get_mesh as get_mesh
from paddle.distributed.auto_parallel import set_mesh as set_mesh
from paddle.distributed.auto_parallel.api import reshard, respread


def create_mesh(mesh_dims: Sequence[tuple[str, int]]) -> ProcessMesh:
    """Set and return the mesh that has these names and sizes of axes."""
    names, sizes = zip(*mesh_dims, strict=True)
    set_mesh(mesh := ProcessMesh(None, names, sizes, range(math.prod(sizes))))
    return mesh


def shard_tensor(
    x: Tensor, process_mesh: ProcessMesh | None = None, shard_spec: Sequence[str | None] = ()
) -> Tensor:
    """Spread a tensor, a leaf in place. `shard_spec` names the mesh axis that cuts each axis."""
    if (mesh := process_mesh or get_mesh()) is None:
        raise invalid_argument("shard_tensor needs a mesh.")
    placements = [
        Shard(shard_spec.index(n)) if n in shard_spec else Replicate() for n in mesh.dim_names
    ]
    if not x.is_leaf:
        return reshard(x, mesh, placements)
    respread(x, mesh, placements)
    return x
