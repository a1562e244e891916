"""Small calls among the workers or the servers, on plain Python and NumPy values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from paddle._arguments import one_of
from paddle._errors import invalid_type
from paddle.distributed.communication import Group, all_gather_object, barrier
from paddle.distributed.fleet.base.role_maker import PaddleCloudRoleMaker


class UtilBase:
    """The type of `fleet.util`. A `comm_world` is "worker", "server" or "all".

    Examples:
        >>> paddle.distributed.fleet.util.all_reduce([1, 2]).tolist()
        [1, 2]
    """

    def __init__(self) -> None:
        self.role_maker = PaddleCloudRoleMaker()

    def _group(self, comm_world: str) -> Group:
        groups = self.role_maker.groups
        return groups[one_of(comm_world, tuple(groups), "comm_world")]

    def all_gather(self, input: Any, comm_world: str = "worker") -> list[Any]:
        """The `input` of each process."""
        if not (group := self._group(comm_world)).is_member():
            return [input]
        all_gather_object(values := list[Any](), input, group)
        return values

    def all_reduce(self, input: Any, mode: str = "sum", comm_world: str = "worker") -> Any:
        """The elementwise "sum", "max" or "min" of each process's `input`, as an array."""
        join = getattr(np, one_of(mode, ("sum", "max", "min"), "mode"))
        return join(self.all_gather(np.asarray(input), comm_world), axis=0)

    def barrier(self, comm_world: str = "worker") -> None:
        """Wait until they have all come here."""
        barrier(self._group(comm_world))

    def get_file_shard(self, files: Sequence[str]) -> list[str]:
        """This worker's run of the files. The first workers get one more if some are left over."""
        if not isinstance(files, list | tuple):
            raise invalid_type(f"files must be a list, but is {files!r}.")
        runs = np.array_split(np.arange(len(files)), self.role_maker.worker_num())
        return [files[i] for i in runs[self.role_maker.role_id()]]

    def print_on_rank(self, message: str, rank_id: int) -> None:
        """Print on one worker."""
        if self.role_maker.is_worker() and self.role_maker.role_id() == rank_id:
            print(message)
