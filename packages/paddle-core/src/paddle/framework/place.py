"""Where a tensor's elements live."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from paddle._backports import Self
from paddle._errors import invalid_argument, precondition_not_met

if TYPE_CHECKING:
    from paddle._typing import PlaceLike

__all__ = [
    "CPUPlace",
    "CUDAPinnedPlace",
    "CUDAPlace",
    "CustomPlace",
    "IPUPlace",
    "Place",
    "XPUPinnedPlace",
    "XPUPlace",
]

_BACK_ENDS = {"gpu": "CUDA", "cuda": "CUDA", "xpu": "XPU", "npu": "NPU", "ipu": "IPU", "dcu": "DCU"}


def missing_back_end(back_end: str, request: str) -> str:
    """The message for a request that needs hardware support which this build lacks."""
    return f"{request} is not available: this build has no {back_end} back end."


class Place:
    """A device, such as `cpu` or `gpu:0`.

    Args:
        device: The device's name.

    Examples:
        >>> paddle.ones([1]).place
        Place(cpu)
    """

    def __init__(self, device: str = "cpu") -> None:
        self.device = device

    def __repr__(self) -> str:
        return f"Place({self.device})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Place) and self.device == other.device

    def __hash__(self) -> int:
        return hash(self.device)

    _equals = __eq__

    def _is(self, kind: str) -> bool:
        return self.device.partition(":")[0] == kind

    def is_cpu_place(self) -> bool:
        """Whether this is the host's memory."""
        return self._is("cpu")

    def is_gpu_place(self) -> bool:
        """Whether this is a CUDA device."""
        return self._is("gpu")

    def is_cuda_pinned_place(self) -> bool:
        """Whether this is host memory locked for transfers to CUDA devices."""
        return self._is("gpu_pinned")

    def is_xpu_place(self) -> bool:
        """Whether this is an XPU."""
        return self._is("xpu")

    def is_ipu_place(self) -> bool:
        """Whether this is an IPU."""
        return self._is("ipu")

    def is_custom_place(self) -> bool:
        """Whether this is a device that a plug-in provides."""
        return self._is("custom")

    def gpu_device_id(self) -> int:
        """The number of the device; 0 if it has none."""
        return int(self.device.partition(":")[2] or 0)

    get_device_id = gpu_device_id

    def set_place(self, place: Place) -> None:
        """Stand for the same device as `place` from now on."""
        self.device = device_name(place)


class CPUPlace(Place):
    """The host's memory.

    Examples:
        >>> paddle.ones([1]).place == paddle.CPUPlace()
        True
    """

    def __init__(self) -> None:
        super().__init__("cpu")


class _AbsentPlace(Place):
    """A kind of place that programs test for with `isinstance`, but this build cannot make."""

    back_end: str
    refusal: Callable[[str], Exception] = staticmethod(invalid_argument)

    def __init__(self, *identity: int | str) -> None:
        request = f"{type(self).__name__}({', '.join(map(repr, identity))})"
        raise self.refusal(missing_back_end(self.back_end, request))


class CUDAPlace(_AbsentPlace):
    """A CUDA device, by number. This build has no CUDA back end, and refuses to make one."""

    back_end = "CUDA"


class CUDAPinnedPlace(_AbsentPlace):
    """Host memory locked for transfers to CUDA devices. This build refuses to make one."""

    back_end = "CUDA"
    refusal = staticmethod(precondition_not_met)


class XPUPlace(_AbsentPlace):
    """An XPU, by number. This build has no XPU back end, and refuses to make one."""

    back_end = "XPU"


class XPUPinnedPlace(_AbsentPlace):
    """Host memory locked for transfers to XPUs. This build refuses to make one."""

    back_end = "XPU"


class IPUPlace(_AbsentPlace):
    """An IPU. This build has no IPU back end, and refuses to make one."""

    back_end = "IPU"


class CustomPlace(_AbsentPlace):
    """A device that a plug-in provides. This build loads none, and refuses to make one."""

    back_end = "plug-in"


class Device(str):
    """A device's name as PyTorch spells it, split into `type` and `index`.

    Args:
        type: A kind of device, with or without a number: "cpu", "cuda:1".
        index: The number, if `type` has none.

    Examples:
        >>> paddle.ones([1]).device.type
        'cpu'
    """

    type: str
    index: int | None  # type: ignore[assignment]

    def __new__(cls, type: PlaceLike | int = "cpu", index: int | None = None) -> Self:
        name = f"cuda:{type}" if isinstance(type, int) else getattr(type, "device", type)
        kind, _, number = str(name).lower().partition(":")
        if kind not in (*_BACK_ENDS, "cpu", "meta") or not (number or "0").isdigit():
            raise _unknown_device(type)
        if number:
            index = int(number)
        kind = kind.replace("gpu", "cuda")
        self = super().__new__(cls, kind if index is None else f"{kind}:{index}")
        self.type, self.index = kind, index
        return self


def _unknown_device(place: object) -> ValueError:
    return invalid_argument(f"expected a Place or a name like 'cpu' or 'gpu:0', but got {place!r}.")


def device_name(place: PlaceLike | None) -> str:
    """The name by which the native core knows `place`; None is the current device."""
    if place is None or place == "cpu":
        return "cpu"
    if isinstance(place, Place):
        return place.device
    if not isinstance(place, str):
        raise _unknown_device(place)
    kind = Device(place).type
    if kind in _BACK_ENDS:
        raise invalid_argument(missing_back_end(_BACK_ENDS[kind], f"the device {place!r}"))
    return kind


def _current_expected_place() -> Place:
    return Place(device_name(None))
