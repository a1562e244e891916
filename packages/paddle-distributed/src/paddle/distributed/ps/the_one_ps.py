"""The tables of a server. `context` is the job's `PassContext`, whose "optimizer" steps them."""

from __future__ import annotations

import collections
import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import paddle
from paddle import Tensor
from paddle.distributed.entry_attr import EntryAttr
from paddle.distributed.passes import PassContext
from paddle.optimizer._state import Batch

if TYPE_CHECKING:
    from paddle._typing import Array

__all__ = ["BarrierTable", "DenseTable", "GeoSparseTable", "SparseTable", "Table", "TensorTable"]


class Table:
    """Something that a server holds, and whose methods the workers call."""

    def state(self) -> Any:
        """What must be saved of it."""
        return None

    def restore(self, state: Any) -> None:
        """Go back to a `state`."""


class TensorTable(Table):
    """Named tensors that are stored and not trained."""

    def __init__(self, idx: int, tensor_dict: Mapping[str, Any], role_maker: object) -> None:
        self.id, self.tensors = idx, dict(tensor_dict)

    def state(self) -> dict[str, Any]:
        return self.tensors

    def restore(self, state: Mapping[str, Any]) -> None:
        self.tensors.update(state)


class BarrierTable(Table):
    """Counts the workers that have finished."""

    def __init__(self, context: PassContext, idx: int) -> None:
        self.id, self._missing = idx, context.get_attr("roles").worker_num()
        self.is_full = threading.Event()

    def arrive(self) -> None:
        """Count one."""
        self._missing -= 1
        if not self._missing:
            self.is_full.set()


class DenseTable(Table):
    """One whole parameter, `send_ctx`."""

    def __init__(self, context: PassContext, send_ctx: Tensor) -> None:
        self._optimizer, self._value, self.is_set = context.get_attr("optimizer"), send_ctx, False

    def state(self) -> Array:
        return self._value.numpy()

    def restore(self, state: Array) -> None:
        self._value.set_value(state)
        self.is_set = True

    def offer(self, first: Array) -> None:
        """Take a first value, unless there is one."""
        if not self.is_set:
            self.restore(first)

    def push(self, grad: Array, rate: float) -> None:
        """Make a step."""
        self._optimizer._learning_rate = rate
        self._optimizer.apply_gradients([(self._value, paddle.to_tensor(grad))])


class GeoSparseTable(DenseTable):
    """A parameter that the workers step by themselves, and of which they send the changed rows."""

    def add(self, rows: Array, changes: Array) -> None:
        """Add to some rows."""
        values = np.atleast_1d(self.state())
        values[rows] += changes
        self.restore(values.reshape(self._value.shape))


class Rows(NamedTuple):
    """What a sparse table is made from."""

    width: int
    dtype: str
    initializer: Callable[[Tensor], object]
    entry: EntryAttr


class SparseTable(Table):
    """The rows of an embedding, for any ids; each takes memory from when it is admitted."""

    def __init__(self, context: PassContext, send_ctx: Rows) -> None:
        self._optimizer, self._kind = context.get_attr("optimizer"), send_ctx
        self._anchor = paddle.zeros([1, send_ctx.width], send_ctx.dtype)
        self._positions: dict[int, int] = {}
        self._times_seen: collections.Counter[int] = collections.Counter()
        # The values, then each slot of the optimizer. Row 0 is that of the ids not admitted.
        self._slots = self._optimizer._slots()
        self._columns = [self._anchor.numpy()] + [
            np.full(slot.shape_for(self._anchor), slot.fill, send_ctx.dtype) for slot in self._slots
        ]
        self._by_row = [True] + [slot.shape is None for slot in self._slots]

    def _find(self, ids: Array) -> Array:
        return np.array([self._positions.get(each, 0) for each in ids.tolist()], np.int64)

    def _admit(self, ids: Array) -> None:
        self._times_seen.update(waiting := ids[self._find(ids) == 0].tolist())
        if not (new := [i for i in waiting if self._kind.entry.admits(self._times_seen[i])]):
            return
        start = len(self._positions) + 1
        for position, each in enumerate(new, start):
            self._positions[each] = position
            del self._times_seen[each]
        self._kind.initializer(
            first := paddle.empty([len(new), self._kind.width], self._kind.dtype)
        )
        for i, fill in enumerate([first.numpy(), *(slot.fill for slot in self._slots)]):
            if self._by_row[i]:
                if len(self._columns[i]) < start + len(new):
                    self._columns[i] = np.resize(
                        self._columns[i], (2 * (start + len(new)), len(first[0]))
                    )
                self._columns[i][start : start + len(new)] = fill

    def pull(self, ids: Array, admits: bool) -> Array:
        """The rows of distinct ids."""
        if admits:
            self._admit(ids)
        return np.asarray(self._columns[0][self._find(ids)])

    def push(self, ids: Array, grads: Array, rate: float) -> None:
        """Step the rows of distinct ids."""
        rows = self._find(ids)
        indices = [rows[rows > 0] if by_row else ... for by_row in self._by_row]
        parts = [
            paddle.to_tensor(c[index]) for c, index in zip(self._columns, indices, strict=True)
        ]
        columns: Any = [[parts[0]], [paddle.to_tensor(grads[rows > 0])], *([x] for x in parts[1:])]
        self._optimizer._update(Batch([self._anchor], columns, [rate], [0.0]))
        for column, index, part in zip(self._columns, indices, parts, strict=True):
            column[index] = part.numpy()

    def state(self) -> dict[str, Array]:
        ids = np.array(list(self._positions), np.int64)
        return {"ids": ids, "rows": self.pull(ids, admits=False)}

    def restore(self, state: Mapping[str, Array]) -> None:
        kind, self._kind = self._kind, self._kind._replace(entry=EntryAttr())
        self._admit(state["ids"])
        self._kind, self._columns[0][self._find(state["ids"])] = kind, state["rows"]
