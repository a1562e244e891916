"""The context in which operators choose their own precision."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import one_of
from paddle.amp._lists import policy
from paddle.framework.dtype import as_dtype
from paddle.framework.dtype import dtype as DType
from paddle.framework.place import device_name, is_gpu

if TYPE_CHECKING:
    from paddle._typing import DTypeLike, PlaceLike

__all__ = [
    "auto_cast",
    "autocast",
    "get_autocast_cpu_dtype",
    "get_autocast_dtype",
    "get_autocast_gpu_dtype",
    "is_autocast_enabled",
    "is_bfloat16_supported",
    "is_float16_supported",
]


def low_dtype(value: DTypeLike) -> DType:
    """`value` as one of the two 16-bit dtypes."""
    label = value.lower() if isinstance(value, str) else as_dtype(value).label
    return as_dtype(one_of(label, ("float16", "bfloat16"), "dtype"))


def checked_level(level: str) -> str:
    return one_of(str(level).upper(), ("O0", "OD", "O1", "O2"), "level")


class _Outer(threading.local):
    def __init__(self) -> None:
        self.policies: list[_C.Autocast | None] = []
        self.arguments: list[dict[str, object]] = []


_outer = _Outer()


class auto_cast(contextlib.ContextDecorator):
    """Cast the arguments of each operator that this thread calls to the precision that suits it.

    Matrix products, convolutions and attention run in `dtype`. float64 is never cast. On the CPU
    this reproduces the rounding and the memory use of mixed precision, but is no faster.

    Args:
        enable: False turns casting off, also inside another `auto_cast`.
        custom_white_list: Further operators to run in `dtype`, by our names or upstream's kernels'.
        custom_black_list: Further operators to run in float32.
        level: "O1" runs sums, softmax, norms and losses in float32. "O2" is for a model that
            `decorate` has cast, and does not. "OD" runs all but the white list in float32, and
            "O0" casts nothing.
        dtype: "float16" or "bfloat16".
        use_promote: Whether the remaining operators take their widest argument's dtype at "O2", as
            they do at "O1", rather than `dtype`.

    Examples:
        >>> x = paddle.ones([2, 2])
        >>> with paddle.amp.auto_cast(dtype="bfloat16"):
        ...     print((x @ x).dtype, (x @ x).sum().dtype)
        paddle.bfloat16 paddle.float32
    """

    def __init__(
        self,
        enable: bool = True,
        custom_white_list: Iterable[str] | None = None,
        custom_black_list: Iterable[str] | None = None,
        level: str = "O1",
        dtype: DTypeLike = "float16",
        use_promote: bool = True,
    ) -> None:
        self._arguments: dict[str, object] = {
            "enable": enable,
            "custom_white_list": custom_white_list,
            "custom_black_list": custom_black_list,
            "level": level,
            "dtype": dtype,
            "use_promote": use_promote,
        }
        self._policy = None
        if enable and (level := checked_level(level)) != "O0":
            white, black = frozenset(custom_white_list or ()), frozenset(custom_black_list or ())
            self._policy = policy(level, low_dtype(dtype), white, black, use_promote)

    def __enter__(self) -> None:
        _outer.policies.append(_C.get_autocast())
        _outer.arguments.append(self._arguments)
        _C.set_autocast(self._policy)

    def __exit__(self, *exception: object) -> None:
        _outer.arguments.pop()
        _C.set_autocast(_outer.policies.pop())


def autocast(
    device_type: str | None,
    dtype: DTypeLike = "float16",
    enabled: bool = True,
    cache_enabled: bool = True,
) -> auto_cast:
    """`auto_cast` with PyTorch's arguments.

    Args:
        device_type: Any; one setting serves all devices.
        cache_enabled: Changes no result, since casts are not cached.

    Examples:
        >>> with paddle.autocast("cpu", "bfloat16"):
        ...     (paddle.eye(2) @ paddle.eye(2)).dtype
        paddle.bfloat16
    """
    return auto_cast(enabled, dtype=dtype)


def amp_state() -> dict[str, object] | None:
    """The arguments of the innermost `auto_cast`, from which it can be entered again later.

    Examples:
        >>> from paddle.amp.auto_cast import amp_state
        >>> with paddle.amp.auto_cast(level="O2"):
        ...     amp_state()["level"]
        'O2'
    """
    return dict(_outer.arguments[-1]) if _outer.arguments else None


def is_autocast_enabled(device_type: PlaceLike | None = None) -> bool:
    """Whether this thread is inside an enabled `auto_cast`.

    Args:
        device_type: A device. One setting covers them all.

    Examples:
        >>> paddle.amp.is_autocast_enabled()
        False
    """
    return _C.get_autocast() is not None


def get_autocast_dtype(device_type: PlaceLike | None = None) -> DType:
    """The low precision of the enclosing `auto_cast`; outside one, the default, float16.

    Args:
        device_type: A device. One setting covers them all.

    Examples:
        >>> with paddle.amp.auto_cast(dtype="bfloat16"):
        ...     paddle.amp.get_autocast_dtype()
        paddle.bfloat16
    """
    active = _C.get_autocast()
    return DType.FLOAT16 if active is None else active.low


get_autocast_cpu_dtype = get_autocast_gpu_dtype = get_autocast_dtype


def is_float16_supported(device: PlaceLike | None = None) -> bool:
    """Whether float16 is worth using on a device: false for the CPU, which only emulates it.

    Args:
        device: The device; by default the current one.

    Examples:
        >>> paddle.amp.is_float16_supported("cpu")
        False
    """
    return is_gpu(device_name(device))


def is_bfloat16_supported(device: PlaceLike | None = None) -> bool:
    """Whether bfloat16 is worth using on a device: false for the CPU, which only emulates it.

    Args:
        device: The device; by default the current one.

    Examples:
        >>> paddle.amp.is_bfloat16_supported("cpu")
        False
    """
    return is_gpu(name := device_name(device)) and _C.cuda_properties(name)[1] >= 8
