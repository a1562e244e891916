"""Offloading tensors to the host. Each copy is complete when its call returns."""

from __future__ import annotations

from typing import TYPE_CHECKING

import paddle

if TYPE_CHECKING:
    from paddle import Tensor

__all__ = ["async_offload", "async_reload", "create_async_load"]


class Task:
    """A copy that has finished, so that waiting for it takes no time."""

    def is_completed(self) -> bool:
        return True

    def wait(self) -> None:
        """Return at once."""

    cpu_wait = cuda_wait = synchronize = wait


class AsyncLoad:
    """What makes the copies."""

    def offload(self, source: Tensor) -> tuple[Tensor, Task]:
        return source.detach().to("cpu", copy=True), Task()

    def reload(self, source: Tensor) -> tuple[Tensor, Task]:
        return source.detach().to(str(paddle.get_device()), copy=True), Task()


def create_async_load() -> AsyncLoad:
    """The loader that `async_offload` and `async_reload` take."""
    return AsyncLoad()


def async_offload(src_tensor: Tensor, async_load: AsyncLoad) -> tuple[Tensor, Task]:
    """A copy of a tensor on the host, and a task to wait on.

    Examples:
        >>> x = paddle.ones([2])
        >>> copy, task = async_offload(x, create_async_load())
        >>> task.cpu_wait()
        >>> x.zero_().tolist(), copy.tolist()
        ([0.0, 0.0], [1.0, 1.0])
    """
    return async_load.offload(src_tensor)


def async_reload(src_tensor: Tensor, async_load: AsyncLoad) -> tuple[Tensor, Task]:
    """A copy of a tensor on the current device, and a task to wait on.

    Examples:
        >>> async_reload(paddle.ones([2]), create_async_load())[0].tolist()
        [1.0, 1.0]
    """
    return async_load.reload(src_tensor)
