"""The switches that govern every converted function."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeVar, overload

__all__ = ["enable_to_static", "ignore_module", "not_to_static", "set_code_level", "set_verbosity"]

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass
class _Log:
    level: int = 0
    also_to_stdout: bool = False

    def set(self, level: int | None, also_to_stdout: bool) -> None:
        if not isinstance(level, int | None):
            raise TypeError(f"the level must be an integer, but is {level!r}.")
        self.level, self.also_to_stdout = level or 0, also_to_stdout

    def write(self, message: Callable[[], str]) -> None:
        if self.level > 0:
            for stream in [sys.stderr, sys.stdout][: 1 + bool(self.also_to_stdout)]:
                print(message(), file=stream)


is_enabled = True
_ignored_modules: set[str] = set()
_code_log, _event_log = _Log(), _Log()


def report_conversion(name: str, code: Callable[[], str]) -> None:
    _code_log.write(lambda: f"# to_static converted {name}:\n{code()}")


def report_event(message: str) -> None:
    _event_log.write(lambda: f"to_static: {message}")


def is_exempt(function: Callable[..., Any]) -> bool:
    """Whether the user has asked that `function` be left as it is."""
    module = f"{getattr(function, '__module__', '')}."
    is_ignored = any(module.startswith(f"{name}.") for name in _ignored_modules)
    return is_ignored or getattr(function, "_not_to_static", False) is True


def enable_to_static(enable_to_static_bool: bool) -> None:
    """Turn `to_static` on or off everywhere. While it is off, converted functions run eagerly.

    Args:
        enable_to_static_bool: Whether to capture graphs.

    Examples:
        >>> paddle.jit.enable_to_static(False)
        >>> paddle.jit.to_static(lambda x: x.numpy(), full_graph=True)(paddle.ones([1])).tolist()
        [1.0]
        >>> paddle.jit.enable_to_static(True)
    """
    global is_enabled
    if not isinstance(enable_to_static_bool, int):
        raise TypeError(f"enable_to_static takes a bool, but got {enable_to_static_bool!r}.")
    is_enabled = bool(enable_to_static_bool)


def ignore_module(modules: Iterable[ModuleType]) -> None:
    """Treat every function of some modules as if it were marked `not_to_static`.

    Args:
        modules: The modules; their submodules are included.

    Examples:
        >>> import colorsys
        >>> paddle.jit.ignore_module([colorsys])
    """
    modules = list(modules)
    if not all(isinstance(module, ModuleType) for module in modules):
        raise TypeError(f"ignore_module takes a list of modules, but got {modules!r}.")
    _ignored_modules.update(module.__name__ for module in modules)


@overload
def not_to_static(func: Function) -> Function: ...
@overload
def not_to_static(func: None = None) -> Callable[[Function], Function]: ...
def not_to_static(func: Function | None = None) -> Function | Callable[[Function], Function]:
    """Keep a function's source from being converted.

    Where a whole graph is required its operators are still recorded, but it cannot branch on
    tensors. Otherwise the function that calls it runs eagerly, without a warning.

    Args:
        func: The function.

    Examples:
        >>> @paddle.jit.not_to_static
        ... def total(x):
        ...     return x.numpy().sum()
        >>> paddle.jit.to_static(lambda x: x * total(x))(paddle.ones([2])).tolist()
        [2.0, 2.0]
    """

    def mark(function: Function) -> Function:
        vars(getattr(function, "__func__", function))["_not_to_static"] = True
        return function

    return mark if func is None else mark(func)


def set_code_level(level: int = 100, also_to_stdout: bool = False) -> None:
    """Print the source of each function to standard error as it is converted.

    Args:
        level: Conversion has one pass, which any positive level shows; 0 shows nothing.
        also_to_stdout: Whether to print to standard output as well.

    Examples:
        >>> paddle.jit.set_code_level(0)
    """
    _code_log.set(level, also_to_stdout)


def set_verbosity(level: int = 0, also_to_stdout: bool = False) -> None:
    """Report to standard error each time that a graph is captured, or cannot be.

    Args:
        level: Any positive level reports; 0 does not.
        also_to_stdout: Whether to print to standard output as well.

    Examples:
        >>> paddle.jit.set_verbosity(0)
    """
    _event_log.set(level, also_to_stdout)
