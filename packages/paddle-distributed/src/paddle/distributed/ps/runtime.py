"""One process's part in a job with parameter servers. All processes build the same model."""

from __future__ import annotations

import functools
import os
import threading
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import paddle
from paddle import _C, ParamAttr, Tensor
from paddle._errors import precondition_not_met
from paddle._op import op
from paddle.distributed import rpc
from paddle.distributed.entry_attr import EntryAttr
from paddle.distributed.fleet.base.role_maker import PaddleCloudRoleMaker
from paddle.distributed.passes import PassContext
from paddle.distributed.ps.the_one_ps import BarrierTable, GeoSparseTable, Rows, SparseTable, Table
from paddle.framework import mode
from paddle.nn.initializer import Uniform

if TYPE_CHECKING:
    from paddle._typing import Array, DTypeLike

Key = int | str
"""A dense table has its parameter's position, and a sparse one its name."""

Call = tuple[int, Key, str, tuple[Any, ...]]
"""The server, the table, its method and the arguments."""

_FINISHED = "@finished"
_tables: dict[Key, Table] = {}
_lock = threading.Lock()


def _serve(calls: Sequence[Call]) -> list[Any]:
    with _lock:
        return [getattr(_tables[key], method)(*arguments) for _, key, method, arguments in calls]


@op
def _pulled(ids: Tensor, anchor: Tensor, table: RemoteTable) -> Tensor:
    """The trainable `anchor` is there to bring the backward pass this way."""
    shape = [*ids.shape, table.rows.width]
    if ids._device == "meta":
        return _C.full(shape, 0, anchor.dtype, "meta") + anchor
    distinct, places = np.unique(ids.numpy().ravel(), return_inverse=True)
    is_training = _C.needs_grad([anchor])
    rows = paddle.to_tensor(
        table.pull(distinct, is_training), stop_gradient=not is_training, place=ids.place
    )
    if is_training:
        rows = rows + anchor * 0
        rows.register_hook(lambda grad: table.gradients.append((distinct, grad.numpy())))
    return rows[paddle.to_tensor(places, place=ids.place)].reshape(shape)


class RemoteTable:
    """A worker's view of a sparse table, of which server `id % count` has each row."""

    def __init__(self, runtime: Runtime, name: str, rows: Rows) -> None:
        self._runtime, self.name, self.rows = runtime, name, rows
        self.anchor = paddle.create_parameter([1], rows.dtype, f"{name}.anchor", is_bias=True)
        self.gradients: list[tuple[Array, Array]] = []

    def shares(self, ids: Array) -> list[Array]:
        count = self._runtime.roles.server_num()
        return [ids % count == server for server in range(count)]

    def pull(self, ids: Array, admits: bool) -> Array:
        rows, shares = np.empty((len(ids), self.rows.width), self.rows.dtype), self.shares(ids)
        calls = [(i, self.name, "pull", (ids[share], admits)) for i, share in enumerate(shares)]
        for share, found in zip(shares, self._runtime.call(calls), strict=True):
            rows[share] = found
        return rows

    def pushes(
        self, gradients: Sequence[tuple[Array, Array]], scale: float, rate: float
    ) -> list[Call]:
        ids, places = np.unique(np.concatenate([g[0] for g in gradients]), return_inverse=True)
        sums = np.zeros((len(ids), self.rows.width), self.rows.dtype)
        np.add.at(sums, places, np.concatenate([g[1] for g in gradients]) * scale)
        return [
            (i, self.name, "push", (ids[s], sums[s], rate)) for i, s in enumerate(self.shares(ids))
        ]


class Runtime:
    """Starts the tables on a server, and reaches them from a worker."""

    def __init__(self, roles: PaddleCloudRoleMaker) -> None:
        self.roles, self.sparse = roles, dict[str, RemoteTable]()
        self.context = PassContext().set_attr("roles", roles).set_attr("runtime", self)

    def embedding(
        self, ids: Tensor, width: int, attr: Any, dtype: DTypeLike, entry: EntryAttr | None
    ) -> Tensor:
        """Look ids up in the sparse table that `attr` names, or in a new one."""
        settings = attr if isinstance(attr, ParamAttr) else ParamAttr(attr)
        name = settings.name or f"sparse_table_{len(self.sparse)}"
        if name not in self.sparse:
            initializer = settings.initializer or Uniform(-(width**-0.5), width**-0.5)
            label = paddle.framework.dtype.as_dtype(dtype).label
            self.sparse[name] = RemoteTable(
                self, name, Rows(width, label, initializer, entry or EntryAttr())
            )
        return _pulled(ids, self.sparse[name].anchor, self.sparse[name])

    @functools.cached_property
    def dense(self) -> dict[Tensor, int]:
        """The position of each parameter."""
        if (optimizer := self.context.get_attr("optimizer")) is None:
            raise precondition_not_met("call fleet.distributed_optimizer, and its minimize, first.")
        anchors = {table.anchor for table in self.sparse.values()}
        return {x: i for i, x in enumerate(optimizer._all_parameters()) if x not in anchors}

    def to_dense(self, x: Tensor, method: str, *arguments: Any) -> Call:
        return self.dense[x] % self.roles.server_num(), self.dense[x], method, arguments

    def call(self, calls: Sequence[Call]) -> list[Any]:
        """The results of some calls, of which each server gets its own in one message."""
        futures = {
            server: rpc.rpc_async(
                f"server{server}", _serve, ([c for c in calls if c[0] == server],)
            )
            for server in {call[0] for call in calls}
        }
        results = {server: iter(future.wait()) for server, future in futures.items()}
        return [next(results[call[0]]) for call in calls]

    def pull(self, parameters: Iterable[Tensor]) -> None:
        wanted = list(parameters)
        for x, value in zip(
            wanted, self.call([self.to_dense(x, "state") for x in wanted]), strict=True
        ):
            x.set_value(value)

    def _everywhere(self, key: Key, method: str) -> list[Any]:
        return self.call([(server, key, method, ()) for server in range(self.roles.server_num())])

    @mode.recording(None)
    def init_server(self, directory: str | None) -> None:
        count, own = self.roles.server_num(), self.roles.role_id()
        _tables[_FINISHED] = BarrierTable(self.context, 0)
        for x, position in self.dense.items():
            if position % count == own:
                _tables[position] = GeoSparseTable(self.context, x)
        for name, table in self.sparse.items():
            _tables[name] = SparseTable(self.context, table.rows)
        if directory:
            for key, state in paddle.load(
                os.path.join(directory, "tables.pdparams"), return_numpy=True
            ).items():
                if key in self.sparse:
                    state = {k: v[state["ids"] % count == own] for k, v in state.items()}
                if key in _tables:
                    _tables[key].restore(state)

    def run_server(self) -> None:
        if not isinstance(finished := _tables.get(_FINISHED), BarrierTable):
            raise precondition_not_met("call fleet.init_server first.")
        rpc.init_rpc(f"server{self.roles.role_id()}")
        finished.is_full.wait()
        rpc.shutdown()

    @mode.recording(None)
    def init_worker(self) -> None:
        rpc.init_rpc(f"worker{self.roles.role_id()}")
        if self.roles.role_id() == 0:
            self.call([self.to_dense(x, "offer", x.numpy()) for x in self.dense])
        self.roles.groups["worker"].channel.barrier().wait()
        self.pull(self.dense)

    def stop_worker(self) -> None:
        self._everywhere(_FINISHED, "arrive")
        rpc.shutdown()

    @mode.recording(None)
    def save(self, directory: str) -> None:
        values = self.call([self.to_dense(x, "state") for x in self.dense])
        state: dict[Key, Any] = dict(zip(self.dense.values(), values, strict=True))
        for name in self.sparse:
            parts = self._everywhere(name, "state")
            state[name] = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        paddle.save(state, os.path.join(directory, "tables.pdparams"))
