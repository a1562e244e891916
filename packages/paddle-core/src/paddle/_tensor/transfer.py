"""Copies between the host, its pinned memory and the GPUs."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from paddle import _C, _cuda
from paddle.framework import mode
from paddle.framework.place import PINNED, CUDAPinnedPlace, device_name, is_pinned

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import PlaceLike


def holds_pinned_memory(x: Tensor) -> bool:
    """Whether the elements of `x` are in pinned host memory."""
    return PINNED in _cuda.in_use and _C.cuda_is_pinned(x)


def _as_copy_of(x: Tensor, copy: Tensor) -> Tensor:
    return _C.attach_gradient("copy", [x], [copy], [], lambda grads, _: [grads[0]])[0]


def pinned(x: Tensor) -> Tensor:
    """`x` in pinned host memory; itself if it is there already."""
    CUDAPinnedPlace()
    if x._device == "meta" or _C.cuda_is_pinned(x):
        return x
    return _as_copy_of(x, _C.cuda_pin(_C.detach(x)))


def moved(x: Tensor, place: PlaceLike | None, blocking: bool = True) -> Tensor:
    """`x` at `place`; itself if it is there already. The gradient flows back.

    Only a copy from pinned memory to a GPU can return before it is complete.
    """
    if place is not None and is_pinned(place):
        return pinned(x)
    name = device_name(place)
    if holds_pinned_memory(x):
        if name == "cpu":
            return _C.clone(x)
        if not blocking and name != "meta":
            return _as_copy_of(x, _C.cuda_upload(_C.detach(x), name))
    return x if name == x._device else _C.to_device(x, name)


def transfer(x: Tensor, device: str) -> Tensor:
    """A move between devices, as a graph holds it. Stand-ins without storage stay as they are."""
    return x if x._device == "meta" else _C.to_device(x, device)


def moved_or_recorded(x: Tensor, place: PlaceLike, blocking: bool) -> Tensor:
    """`moved`, for callers that may be building a graph."""
    if (recorder := mode.active.recorder) is None or (name := device_name(place)) == "meta":
        return moved(x, place, blocking)
    if not _cuda.in_use:
        return x
    # Even if it seems to be there: the device of a graph's value is only a forecast.
    return cast("Tensor", recorder.record(transfer, (x, name), {}))
