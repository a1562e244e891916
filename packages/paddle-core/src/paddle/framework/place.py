"""Where a tensor's elements live."""

from __future__ import annotations

import threading
from collections.abc import Callable
from operator import index as as_int
from typing import TYPE_CHECKING

from paddle import _cuda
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

PINNED = "gpu_pinned"

_ABSENT_KINDS = ("xpu", "npu", "ipu", "dcu")


class _Default(threading.local):
    """The class holds the process's default device, which a thread's own attribute hides."""

    name = "cpu"


default = _Default()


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
        return self._is(PINNED)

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
        self.device = PINNED if is_pinned(place) else device_name(place)


class CPUPlace(Place):
    """The host's memory.

    Examples:
        >>> paddle.ones([1]).place == paddle.CPUPlace()
        True
    """

    def __init__(self) -> None:
        super().__init__("cpu")


class CUDAPlace(Place):
    """A CUDA device.

    Args:
        *identity: The device's number.

    Examples:
        >>> has_gpu = paddle.is_compiled_with_cuda()
        >>> x = paddle.to_tensor(1, place=paddle.CUDAPlace(0) if has_gpu else paddle.CPUPlace())
    """

    back_end = "CUDA"
    refusal = staticmethod(invalid_argument)

    def __init__(self, *identity: int | Place) -> None:
        request = f"CUDAPlace({', '.join(map(repr, identity))})"
        if len(identity) != 1 or isinstance(identity[0], str):
            raise invalid_argument(f"{request}: expected the number of a GPU.")
        super().__init__(gpu_name(identity[0], request, self.refusal))


class CUDAPinnedPlace(Place):
    """Host memory locked for transfers to CUDA devices, which then need not be waited for.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     assert paddle.ones([1]).pin_memory().place == paddle.CUDAPinnedPlace()
    """

    back_end = "CUDA"
    refusal = staticmethod(precondition_not_met)

    def __init__(self, *identity: Place) -> None:
        require_gpu("Pinned memory", self.refusal)
        if not all(map(is_pinned, identity)):
            raise invalid_argument(f"CUDAPinnedPlace takes no number, but got {identity}.")
        _cuda.in_use.add(PINNED)
        super().__init__(PINNED)


class _AbsentPlace(Place):
    """A kind of place that programs test for with `isinstance`, but this build cannot make."""

    back_end: str
    refusal = staticmethod(invalid_argument)

    def __init__(self, *identity: int | str) -> None:
        request = f"{type(self).__name__}({', '.join(map(repr, identity))})"
        raise self.refusal(missing_back_end(self.back_end, request))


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
        kind = "cpu" if kind == PINNED else kind.replace("gpu", "cuda")
        if kind not in (*_ABSENT_KINDS, "cpu", "cuda", "meta") or not (number or "0").isdecimal():
            raise _unknown_device(type)
        if number:
            index = int(number)
        self = super().__new__(cls, kind if index is None else f"{kind}:{index}")
        self.type, self.index = kind, index
        return self


def _unknown_device(place: object) -> ValueError:
    return invalid_argument(f"expected a Place or a name like 'cpu' or 'gpu:0', but got {place!r}.")


def require_gpu(request: str, refusal: Callable[[str], Exception] = invalid_argument) -> int:
    """The number of GPUs. If there is none, raise `refusal` with what is missing."""
    if not (count := _cuda.device_count()):
        raise refusal(_cuda.absence(request))
    return count


def gpu_name(
    device: PlaceLike | int | None,
    request: str,
    refusal: Callable[[str], Exception] = invalid_argument,
) -> str:
    """The name of a GPU that exists. None and "gpu" are the current one, or else the process's."""
    count = require_gpu(request, refusal)
    if isinstance(device, Place | str):
        if (named := Device(device)).type != "cuda":
            raise invalid_argument(f"{request}: expected a GPU, but got {device!r}.")
        device = named.index
    if device is None and default.name != "cpu":
        return default.name
    try:
        number = _cuda.own_index() if device is None else as_int(device)
    except TypeError:
        raise _unknown_device(device) from None
    if not 0 <= number < count:
        raise invalid_argument(f"{request}: GPU {number} does not exist; the last is {count - 1}.")
    _cuda.in_use.add(name := f"gpu:{number}")
    return name


def device_name(place: PlaceLike | None) -> str:
    """The name by which the native core knows `place`; None is the current device.

    To the core, pinned memory is "cpu".
    """
    if place is None:
        return default.name
    name = place.device if isinstance(place, Place) else place
    if name == "cpu" or name == PINNED:
        return "cpu"
    if not isinstance(name, str):
        raise _unknown_device(place)
    if name in _cuda.in_use:
        return name
    kind = Device(name).type
    if kind == "cuda":
        return gpu_name(name, f"the device {name!r}")
    if kind in _ABSENT_KINDS:
        raise invalid_argument(missing_back_end(kind.upper(), f"the device {name!r}"))
    return kind


def numbered_device_name(place: PlaceLike | int | None) -> str:
    """Like `device_name`, for the functions to which a bare number means a GPU."""
    return gpu_name(place, f"GPU {place}") if isinstance(place, int) else device_name(place)


def is_gpu(name: str) -> bool:
    """Whether a result of `device_name` is a CUDA device."""
    return name.startswith("gpu:")


def is_pinned(place: PlaceLike | None) -> bool:
    """Whether `place` stands for pinned host memory."""
    return (place.device if isinstance(place, Place) else place) == PINNED


def place_of(name: str) -> Place:
    """The place for a result of `device_name`, of the class that programs test for."""
    kind = CPUPlace if name == "cpu" else CUDAPlace if is_gpu(name) else Place
    place = Place.__new__(kind)
    place.device = name
    return place


def _current_expected_place() -> Place:
    return place_of(default.name)
