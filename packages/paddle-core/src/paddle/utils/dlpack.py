"""Sharing memory with other array libraries through DLPack."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from paddle import _C, _cuda
from paddle._errors import invalid_type
from paddle._tensor.interop import DLPACK_CUDA, stream_number
from paddle._tensor.transfer import moved
from paddle.framework.place import device_name, gpu_name

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import PlaceLike

__all__ = ["from_dlpack", "to_dlpack"]


def to_dlpack(x: Tensor) -> object:
    """A DLPack capsule that shares the elements of `x`. It can be consumed once.

    Args:
        x: The tensor to share.

    Examples:
        >>> paddle.from_dlpack(paddle.to_dlpack(paddle.ones([2]))).tolist()
        [1.0, 1.0]
    """
    if not isinstance(x, _C.TensorBase):
        raise invalid_type(f"to_dlpack: x must be a Tensor, but is a {type(x).__name__}.")
    return _C.to_dlpack(x, versioned=False)


def from_dlpack(
    dlpack: Any, *, device: PlaceLike | None = None, copy: bool | None = None
) -> Tensor:
    """A tensor that shares the elements of another library's array.

    Args:
        dlpack: An object with a `__dlpack__` method, or a DLPack capsule.
        device: Where the result must live.
        copy: True to copy always, False never; by default only read-only memory is copied.

    Examples:
        >>> array = np.zeros(2)
        >>> _ = paddle.from_dlpack(array).fill_(1)
        >>> array
        array([1., 1.])
    """
    wanted = None if device is None else device_name(device)
    if hasattr(dlpack, "__dlpack__"):
        dlpack = _capsule_of(dlpack)
    else:
        _cuda.device_count()  # A bare capsule may hold a GPU's memory, so the back end must be up.
    x, is_read_only = _C.from_dlpack(dlpack)
    device_name(x._device)  # Notes that its GPU is in use.
    if wanted not in (None, x._device):
        if copy is False:
            raise BufferError(f"from_dlpack: going from {x._device} to {wanted} needs a copy.")
        return moved(x, device)
    if is_read_only and copy is False:
        raise BufferError("from_dlpack: the memory is read-only, so it needs a copy.")
    return _C.clone(x) if copy or is_read_only else x


def _capsule_of(array: Any) -> object:
    """On a GPU, the producer orders its work before that of our stream."""
    kind, number = array.__dlpack_device__() if hasattr(array, "__dlpack_device__") else (None, 0)
    options = {}
    if kind == DLPACK_CUDA:
        options["stream"] = stream_number(gpu_name(number, "from_dlpack"))
    try:
        return array.__dlpack__(**options, max_version=(1, 0))
    except TypeError:  # A producer from before DLPack 1.0.
        return array.__dlpack__(**options)
