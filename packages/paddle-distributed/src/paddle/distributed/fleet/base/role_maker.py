"""Which processes of a job are workers, and which are parameter servers."""

from __future__ import annotations

import functools
import os
from typing import Any

from paddle import _job
from paddle._errors import invalid_argument
from paddle.distributed.communication.group import Group, new_group, or_world


class Role:
    """What a process is for.

    Examples:
        >>> paddle.distributed.fleet.Role.WORKER
        1
    """

    WORKER = 1
    SERVER = 2
    ALL = 4


class PaddleCloudRoleMaker:
    """The roles that the launcher has given. The servers are the last ranks of the job.

    Args:
        is_collective: Whether the workers train without servers.
        **kwargs: Hints.

    Examples:
        >>> paddle.distributed.fleet.PaddleCloudRoleMaker(is_collective=True).is_worker()
        True
    """

    def __init__(self, is_collective: bool = False, **kwargs: Any) -> None:
        self._is_collective = is_collective
        self._servers = int(os.environ.get("PADDLE_PSERVER_NUMS") or 0)

    def worker_num(self) -> int:
        """The number of workers."""
        return _job.size() - self._servers

    def server_num(self) -> int:
        """The number of servers."""
        return self._servers

    def is_worker(self) -> bool:
        """Whether this process trains."""
        return _job.rank() < self.worker_num()

    def is_server(self) -> bool:
        """Whether this process holds parameters for the workers."""
        return not self.is_worker()

    def role_id(self) -> int:
        """This process's number among those of its role."""
        return _job.rank() - self.worker_num() * self.is_server()

    @functools.cached_property
    def groups(self) -> dict[str, Group]:
        """Those of "worker", "server" and "all". Every process must first ask at the same point."""
        everybody = or_world(None)
        if not self._servers:
            return {"worker": everybody, "all": everybody}
        workers, servers = range(self.worker_num()), range(self.worker_num(), _job.size())
        return {"worker": new_group(workers), "server": new_group(servers), "all": everybody}


class UserDefinedRoleMaker(PaddleCloudRoleMaker):
    """Roles that the script states, which must be those that the launcher has given.

    Args:
        is_collective: Whether the workers train without servers.
        init_gloo: A hint.
        **kwargs: `current_id`, `role`, `worker_num` and `server_endpoints`.

    Examples:
        >>> paddle.distributed.fleet.UserDefinedRoleMaker(current_id=0, worker_num=1).worker_num()
        1
    """

    def __init__(self, is_collective: bool = False, init_gloo: bool = False, **kwargs: Any) -> None:
        super().__init__(is_collective)
        stated = kwargs | {"servers": len(kwargs.get("server_endpoints") or range(self._servers))}
        actual = {
            "current_id": self.role_id(),
            "role": Role.WORKER if self.is_worker() else Role.SERVER,
            "worker_num": self.worker_num(),
            "servers": self._servers,
        }
        for key, value in actual.items():
            if stated.get(key, value) != value:
                raise invalid_argument(
                    f"{key} is {value} in this job, not {stated[key]}; "
                    "start it with the launcher's --server_num and --trainer_num."
                )
