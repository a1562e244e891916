"""Whether operators record their history. Each thread has its own switch."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast, overload

from paddle import _C
from paddle._backports import Self
from paddle._errors import invalid_type

__all__ = ["enable_grad", "is_grad_enabled", "no_grad", "set_grad_enabled"]

Function = TypeVar("Function", bound=Callable[..., Any])


def is_grad_enabled() -> bool:
    """Whether operators on this thread record their history.

    Examples:
        >>> with paddle.no_grad():
        ...     paddle.is_grad_enabled()
        False
    """
    return _C.is_grad_enabled()


def _under(mode: bool, function: Function) -> Function:
    """`function`, run with recording switched to `mode`."""
    if not callable(function):
        raise invalid_type(f"only a function can be decorated, but got {function!r}.")

    def run(step: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        previous = _C.is_grad_enabled()
        _C.set_grad_enabled(mode)
        try:
            return step(*args, **kwargs)
        finally:
            _C.set_grad_enabled(previous)

    def call(*args: Any, **kwargs: Any) -> Any:
        return run(function, *args, **kwargs)

    def iterate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        # The mode holds while the generator runs, and not while its consumer does.
        generator = function(*args, **kwargs)
        resume, message = generator.send, None
        while True:
            try:
                value = run(resume, message)
            except StopIteration as stop:
                return stop.value
            try:
                resume, message = generator.send, (yield value)
            except BaseException as error:
                resume, message = generator.throw, error

    wrapper = iterate if inspect.isgeneratorfunction(function) else call
    return cast(Function, functools.wraps(function)(wrapper))


class _GradMode:
    """Sets `mode` for a `with` block, or for every call of a decorated function."""

    mode: bool
    _outer: tuple[bool, ...] = ()  # A stack, because one instance may be entered repeatedly.

    def __enter__(self) -> None:
        self._outer += (_C.is_grad_enabled(),)
        _C.set_grad_enabled(self.mode)

    def __exit__(self, *exception: object) -> None:
        _C.set_grad_enabled(self._outer[-1])
        self._outer = self._outer[:-1]

    def __call__(self, function: Function) -> Function:
        return _under(self.mode, function)


class _FixedGradMode(_GradMode):
    """A mode without arguments, which may therefore decorate without parentheses."""

    @overload
    def __new__(cls, /) -> Self: ...
    @overload
    def __new__(cls, function: Callable[..., Any], /) -> Any: ...
    def __new__(cls, function: Callable[..., Any] | None = None, /) -> Any:
        return object.__new__(cls) if function is None else _under(cls.mode, function)


class no_grad(_FixedGradMode):
    """A context, or a decorator, under which operators record no history.

    Examples:
        >>> x = paddle.to_tensor([1.0], stop_gradient=False)
        >>> with paddle.no_grad():
        ...     (x * 2).stop_gradient
        True
    """

    mode = False


class enable_grad(_FixedGradMode):
    """A context, or a decorator, that undoes an enclosing `no_grad`.

    Examples:
        >>> x = paddle.to_tensor([1.0], stop_gradient=False)
        >>> with paddle.no_grad(), paddle.enable_grad():
        ...     (x * 2).stop_gradient
        False
    """

    mode = True


class set_grad_enabled(_GradMode):
    """Switch recording on or off: for good when called, or as a context or a decorator.

    Args:
        mode: Whether to record.

    Examples:
        >>> with paddle.set_grad_enabled(False):
        ...     paddle.is_grad_enabled()
        False
    """

    def __init__(self, mode: bool) -> None:
        self.mode = bool(mode)
        self._before: bool | None = _C.is_grad_enabled()
        _C.set_grad_enabled(self.mode)

    def _undo_call(self) -> None:
        if self._before is not None:
            _C.set_grad_enabled(self._before)
            self._before = None

    def __enter__(self) -> None:
        self._undo_call()
        super().__enter__()

    def __call__(self, function: Function) -> Function:
        self._undo_call()
        return super().__call__(function)
