"""Inference on a worker of a job with parameter servers."""

from __future__ import annotations

from typing import Any

import paddle


class DistributedInfer:
    """Gives a program that reads the servers' tables and changes nothing.

    Args:
        main_program, startup_program: By default, the default ones.
    """

    def __init__(self, main_program: Any = None, startup_program: Any = None) -> None:
        self._main = main_program or paddle.static.default_main_program()
        self._startup = startup_program or paddle.static.default_startup_program()

    def init_distributed_infer_env(
        self, exe: Any, loss: Any, role_maker: Any = None, dirname: str | None = None
    ) -> None:
        """Join the job, for a script that does not train. A server loads `dirname`, and stays."""
        fleet = paddle.distributed.fleet.init(role_maker)
        fleet.distributed_optimizer(paddle.optimizer.SGD()).minimize(loss, self._startup)
        if fleet.is_server():
            fleet.init_server(dirname)
            fleet.run_server()
        else:
            exe.run(self._startup)
            fleet.init_worker()

    def get_dist_infer_program(self) -> Any:
        """The main program without its training."""
        return self._main.clone(for_test=True)
