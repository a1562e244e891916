"""Averages gradients over a group while the backward pass is still running."""

from __future__ import annotations

import weakref
from collections.abc import Iterable, Mapping, Sequence

import paddle
from paddle import _C, Tensor
from paddle.distributed.communication import Group, ReduceOp, Task

MEGABYTE = 1 << 20


class _Bucket:
    """Gradients that travel together. With an owner, that position alone keeps their sum."""

    def __init__(self, parameters: list[Tensor], owner: int | None) -> None:
        self.parameters, self.owner = parameters, owner

    def start(self, group: Group) -> Task:
        grads = [x.grad for x in self.parameters]
        parts = [
            x.new_zeros([x.size]) if grad is None else grad.reshape([-1])
            for x, grad in zip(self.parameters, grads, strict=True)
        ]
        # A last element for each tells whether any rank has a gradient for it.
        if any(grad is None for grad in grads):
            marks = parts[0].new_tensor([grad is not None for grad in grads])
        else:  # Unlike a copy from the host, this does not make the backward pass wait for a GPU.
            marks = parts[0].new_ones([len(grads)])
        flat = paddle.concat([*parts, marks])
        task = group.channel.reduce(flat, ReduceOp.SUM, self.owner)
        if self.owner is None:
            return task.then(lambda: self._store(flat, group.nranks))
        if self.owner == group.rank:
            return task.then(lambda: self._store(flat, 1))
        _C.clear_grads(self.parameters, False)
        return task

    def _store(self, flat: Tensor, divisor: int) -> None:
        start = 0
        for x, is_used in zip(self.parameters, flat[-len(self.parameters) :], strict=True):
            part, start = flat[start : start + x.size].reshape(x.shape), start + x.size
            if x.grad is not None or is_used:
                _C.update_grad(x, part / divisor)


def _buckets(
    parameters: Sequence[Tensor], limits: tuple[float, float], owners: Mapping[Tensor, int]
) -> list[_Bucket]:
    """In the order in which they will be ready. The first limit is that of the last one."""
    filling: dict[tuple[object, int | None], tuple[_Bucket, int]] = {}
    buckets: list[_Bucket] = []
    for x in parameters:
        key = (x.dtype, x._device), owners.get(x)
        bucket, size = filling.pop(key, (None, 0))
        if bucket is None:
            buckets.append(bucket := _Bucket([], key[1]))
        bucket.parameters.append(x)
        size += x.size * x.element_size()
        if size < limits[len(buckets) > 1]:
            filling[key] = bucket, size
    return buckets[::-1]


def average_gradients(parameters: Iterable[Tensor], group: Group) -> None:
    """Average them all now."""
    trained = [x for x in parameters if not x.stop_gradient and group.nranks > 1]
    for task in [bucket.start(group) for bucket in _buckets(trained, (MEGABYTE * 25,) * 2, {})]:
        task.wait()


class Reducer:
    """Hooks on parameters, for as long as it lives.

    Attributes:
        is_enabled: If false, gradients only accumulate.
    """

    def __init__(
        self,
        parameters: Iterable[Tensor],
        group: Group,
        limits: tuple[float, float] = (MEGABYTE, 25 * MEGABYTE),
        owners: Mapping[Tensor, int] | None = None,
    ) -> None:
        trained = [x for x in parameters if not x.stop_gradient]
        self.is_enabled, self._group, self._has_owners = True, group, bool(owners)
        self._buckets = _buckets(trained, limits, owners or {})
        self._stored: set[int] = set()
        self._tasks: list[Task] = []
        self._pass: weakref.ref[object] | None = None
        this = weakref.ref(self)
        for x in trained:

            def hook(grad: Tensor, key: int = id(x)) -> Tensor | None:
                return reducer._on_gradient(key, grad) if (reducer := this()) else None

            weakref.finalize(self, x.register_hook(hook).remove).atexit = False

    def _on_gradient(self, key: int, grad: Tensor) -> Tensor | None:
        if not _C.is_in_backward():
            return None
        if self.is_enabled:
            # The pass holds the callback, so one that was cut short by an error is seen to be over.
            if self._pass is None or self._pass() is None:
                self._stored, self._tasks, finish = set(), [], lambda: self._finish()
                self._pass = weakref.ref(finish)
                _C.after_backward(finish)
            self._start_buckets(only_ready=True)
            self._stored.add(key)  # It will be by the next call.
        # An owner adds these to an average from earlier passes, so they are divided beforehand.
        return grad / self._group.nranks if self._has_owners else None

    def _start_buckets(self, only_ready: bool) -> None:
        for task in self._tasks:
            task.is_completed()  # MPI moves on only within its calls.
        for bucket in self._buckets[len(self._tasks) :]:
            if only_ready and not all(id(x) in self._stored for x in bucket.parameters):
                return
            self._tasks.append(bucket.start(self._group))

    def _finish(self) -> None:
        self._start_buckets(only_ready=False)
        tasks, self._tasks, self._pass = self._tasks, [], None
        for task in tasks:
            task.wait()
