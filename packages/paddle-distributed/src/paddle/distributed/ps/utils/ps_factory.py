"""A worker's step in each mode. A builder is the optimizer that the worker's program then holds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from paddle import Tensor
from paddle._errors import unimplemented
from paddle.distributed._optimizers import OptimizerWrapper
from paddle.distributed.communication import all_gather_object, barrier
from paddle.distributed.passes import PassContext

if TYPE_CHECKING:
    from paddle._typing import Array
    from paddle.distributed.ps.runtime import Runtime

Update = tuple[dict[int, "Array"], dict[str, list[tuple["Array", "Array"]]]]
"""One worker's dense gradients, by position, and its sparse ones, by table."""


class PsProgramBuilder(OptimizerWrapper):
    """Sends its gradients and fetches the parameters, without regard to the other workers."""

    _runtime: Runtime

    def __init__(self, pass_ctx: PassContext) -> None:
        super().__init__(optimizer := pass_ctx.get_attr("optimizer"))
        vars(self).update(_runtime=pass_ctx.get_attr("runtime"), _context=pass_ctx)
        if self._runtime.roles.is_server():  # A server has only some of the gradients.
            optimizer._grad_clip = None

    def _gradients(self, parameters: list[Tensor]) -> Update:
        positions = self._runtime.dense
        pairs = [(x, x.grad) for x in parameters if x in positions and x.grad is not None]
        pairs = self._grad_clip(pairs) if self._grad_clip else pairs
        sparse = {name: table.gradients for name, table in self._runtime.sparse.items()}
        for table in self._runtime.sparse.values():
            table.gradients = []
        return {positions[x]: grad.numpy() for x, grad in pairs}, sparse

    def _push_mean(self, updates: list[Update]) -> None:
        runtime, rate, calls = self._runtime, self.get_lr(), []
        for x, position in runtime.dense.items():
            if grads := [dense[position] for dense, _ in updates if position in dense]:
                calls.append(runtime.to_dense(x, "push", sum(grads) / len(updates), rate))
        for name, table in runtime.sparse.items():
            if rows := [each for _, sparse in updates for each in sparse[name]]:
                calls += table.pushes(rows, 1 / len(updates), rate)
        runtime.call(calls)

    def _step(self, parameters: list[Tensor]) -> None:
        self._push_mean([self._gradients(parameters)])
        self._runtime.pull(self._runtime.dense)


class CpuAsyncPsProgramBuilder(PsProgramBuilder):
    """The asynchronous mode."""


class CpuSyncPsProgramBuilder(PsProgramBuilder):
    """The synchronous mode: the servers make one step, by the mean gradient of all workers."""

    def _step(self, parameters: list[Tensor]) -> None:
        workers = self._runtime.roles.groups["worker"]
        all_gather_object(updates := list[Any](), self._gradients(parameters), workers)
        if workers.rank == 0:
            self._push_mean(updates)
        barrier(workers)
        self._runtime.pull(self._runtime.dense)


class GeoPsProgramBuilder(PsProgramBuilder):
    """The geo mode: a worker steps by itself, and sends its share of the change in "k_steps"."""

    def __init__(self, pass_ctx: PassContext) -> None:
        super().__init__(pass_ctx)
        self._steps, self._starts = 0, dict[Tensor, "Array"]()

    def _step(self, parameters: list[Tensor]) -> None:
        runtime = self._runtime
        self._starts = self._starts or {x: x.numpy() for x in runtime.dense}
        self._push_mean([self._gradients([])])
        self._inner_opt.apply_gradients([(x, x.grad) for x in parameters if x in runtime.dense])
        self._steps += 1
        if self._steps % self._context.get_attr("k_steps"):
            return
        calls = []
        for x, start in self._starts.items():
            change = np.atleast_1d(x.numpy() - start) / runtime.roles.worker_num()
            rows = np.flatnonzero(change.reshape(len(change), -1).any(1))
            calls.append(runtime.to_dense(x, "add", rows, change[rows]))
        runtime.call(calls)
        runtime.pull(runtime.dense)
        self._starts = {}


class NuPsProgramBuilder(GeoPsProgramBuilder):
    """The geo mode, under another name."""


class _Refused(PsProgramBuilder):
    def __init__(self, pass_ctx: PassContext) -> None:
        raise unimplemented(
            f"{type(self).__name__}: servers and workers run on the CPU, in one job."
        )


class GpuPsProgramBuilder(_Refused):
    """Refused."""


class HeterAsyncPsProgramBuilder(_Refused):
    """Refused."""


class FlPsProgramBuilder(_Refused):
    """Refused."""
