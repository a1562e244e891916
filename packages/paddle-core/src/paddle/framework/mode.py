"""Whether operators run at once or build a graph. Each thread has its own mode."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

from paddle import _C
from paddle.framework.place import device_name

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any, Protocol

    from paddle._tensor import Tensor
    from paddle._typing import PlaceLike

    Dispatcher = Callable[[Callable[..., Any], Sequence[Any], Any], Any]
    Observer = Callable[[str, Any], object]

    class Recorder(Protocol):
        """What builds a graph. Beside operators, it is handed the few calls that are none."""

        refusal: type[Exception]

        def record(self, function: Callable[..., Any], args: Sequence[Any], kwargs: Any) -> Any: ...
        def overwrite(self, target: Tensor, value: Tensor, *, shares: bool = False) -> None: ...
        def initialize(
            self, x: Tensor, initializer: Callable[..., object], is_new: bool
        ) -> Any: ...
        def py_layer(self, layer: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any: ...
        def gradients(
            self,
            targets: Sequence[Tensor],
            inputs: Sequence[Tensor],
            seeds: Sequence[Tensor | None],
            blocked: Sequence[Tensor],
        ) -> list[Tensor | None]: ...
        def backward(
            self,
            loss: Tensor,
            parameters: Iterable[Tensor | str] | None,
            no_grad_set: Iterable[Tensor | str] | None,
        ) -> list[tuple[Tensor, Tensor]]: ...
        def while_loop(
            self, cond: Callable[..., Any], body: Callable[..., Any], state: Sequence[Any]
        ) -> list[Any]: ...
        def step(self, optimizer: Any, pairs: Sequence[tuple[Tensor, Tensor]]) -> list[Any]: ...


__all__ = ["disable_signal_handler", "disable_static", "in_dynamic_mode"]


class _Active(threading.local):
    recorder: Recorder | None = None
    observers: Mapping[str, Observer] = {}
    dispatcher: Dispatcher | None = None


active = _Active()


def set_recorder(recorder: Recorder | None) -> None:
    """Send this thread's operator calls to `recorder`; with None, run them."""
    active.recorder = recorder
    is_watched = active.observers or active.dispatcher
    _C.set_recorder(recorder.record if recorder else _observed if is_watched else None)


def _observed(function: Callable[..., Any], args: Sequence[Any], kwargs: Any) -> Any:
    dispatch = active.dispatcher
    results = dispatch(function, args, kwargs) if dispatch else function(*args, **kwargs)
    for observer in active.observers.values():
        observer(function.__name__, results)
    return results


def set_dispatcher(dispatcher: Dispatcher | None) -> None:
    """Have every eager call of an operator in this thread go through a function."""
    active.dispatcher = dispatcher
    set_recorder(active.recorder)


def set_observer(key: str, observer: Observer | None) -> Observer | None:
    """Show `observer` the name and the results of each eager call. Returns the one it replaces."""
    observers = dict(active.observers)
    previous = observers.pop(key, None)
    active.observers = observers | {key: observer} if observer else observers
    set_recorder(active.recorder)
    return previous


@contextlib.contextmanager
def recording(recorder: Recorder | None) -> Iterator[None]:
    """`set_recorder` for a while. With None, it suits code that needs values in any mode."""
    outer = active.recorder
    set_recorder(recorder)
    try:
        yield
    finally:
        set_recorder(outer)


def in_dynamic_mode() -> bool:
    """Whether operators run as soon as they are called, which is the default.

    Examples:
        >>> paddle.in_dynamic_mode()
        True
    """
    return active.recorder is None


def disable_static(place: PlaceLike | None = None) -> None:
    """Make operators run as soon as they are called.

    Args:
        place: The device to run them on.

    Examples:
        >>> paddle.disable_static()
        >>> paddle.in_dynamic_mode()
        True
    """
    device_name(place)
    set_recorder(None)


def disable_signal_handler() -> None:
    """Leave signals to the application. No handler is ever installed, so this changes nothing.

    Examples:
        >>> paddle.disable_signal_handler()
    """
