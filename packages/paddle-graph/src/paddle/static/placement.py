"""Where programs run, and labels for their parts."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator, Sequence

import paddle
from paddle._errors import failed_assertion, invalid_argument, require
from paddle.framework.place import require_gpu

__all__ = ["cpu_places", "cuda_places", "device_guard", "name_scope"]


def cpu_places(device_count: int | None = None) -> list[paddle.CPUPlace]:
    """A list of CPU places.

    Args:
        device_count: How many; by default, the environment's `CPU_NUM`, or 1.

    Examples:
        >>> paddle.static.cpu_places(2)
        [Place(cpu), Place(cpu)]
    """
    count = int(os.environ.get("CPU_NUM", "1")) if device_count is None else device_count
    return [paddle.CPUPlace()] * count


def cuda_places(device_ids: int | Sequence[int] | None = None) -> list[paddle.CUDAPlace]:
    """A list of GPU places.

    Args:
        device_ids: Their numbers; by default, the environment's `FLAGS_selected_gpus`, or all.

    Examples:
        >>> places = paddle.static.cuda_places() if paddle.is_compiled_with_cuda() else []
    """
    require_gpu("cuda_places", failed_assertion)
    if device_ids is None:
        selected = os.environ.get("FLAGS_selected_gpus")  # noqa: SIM112
        count = paddle.device.cuda.device_count()
        device_ids = list(map(int, selected.split(",") if selected else range(count)))
    return list(map(paddle.CUDAPlace, [device_ids] if isinstance(device_ids, int) else device_ids))


@contextlib.contextmanager
def device_guard(device: str | None = None) -> Iterator[None]:
    """A hint on where to run some calls. They run where their operands are.

    Args:
        device: Such as `"cpu"` or `"gpu:1"`.

    Examples:
        >>> with paddle.static.device_guard("cpu"):
        ...     paddle.ones([1]).place
        Place(cpu)
    """
    if device and not re.fullmatch(r"cpu|(gpu|xpu|dcu)(:\w+)?", str(device)):
        raise invalid_argument(f"device_guard: expected 'cpu', 'gpu' or None, but got {device!r}.")
    yield


@contextlib.contextmanager
def name_scope(prefix: str | None = None) -> Iterator[None]:
    """Label some calls for the reader. The names of variables do not change.

    Args:
        prefix: The label.

    Examples:
        >>> with paddle.static.name_scope("encoder"):
        ...     x = paddle.ones([1])
    """
    require(prefix or paddle.in_dynamic_mode(), "name_scope: prefix must not be empty.")
    yield
