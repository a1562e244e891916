"""Checks on the installation, on optional packages and on outdated calls."""

from __future__ import annotations

import functools
import importlib
import re
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar, cast

import paddle
from paddle import _C, _cuda
from paddle._errors import invalid_argument, invalid_type, require

__all__ = ["deprecated", "require_version", "run_check", "try_import"]

Function = TypeVar("Function", bound=Callable[..., Any])

_DISTRIBUTIONS = {"cv2": "opencv-python", "PIL": "pillow", "sklearn": "scikit-learn"}


def try_import(module_name: str, err_msg: str | None = None) -> ModuleType:
    """Import an optional module, or say how to install it.

    Args:
        module_name: The module's full name.
        err_msg: Replaces the message of the `ImportError`.

    Examples:
        >>> paddle.utils.try_import("math").floor(1.5)
        1
    """
    try:
        return importlib.import_module(module_name)
    except ImportError as error:
        package = module_name.partition(".")[0]
        advice = f"try `pip install {_DISTRIBUTIONS.get(package, package)}`"
        raise ImportError(
            err_msg or f"Failed importing {module_name}: {error}; {advice}."
        ) from error


def _numbers(version: str) -> list[int]:
    return [*map(int, re.findall(r"\d+", version)), 0, 0, 0, 0][:4]


def _release(text: str, name: str) -> list[int]:
    if not isinstance(text, str):
        raise invalid_type(f"{name} must be a string, but is {text!r}.")
    if not re.fullmatch(r"\d+(\.\d+){0,3}", text):
        raise invalid_argument(f"{name} must look like '3.0.1', but is {text!r}.")
    return _numbers(text)


def require_version(min_version: str, max_version: str | None = None) -> None:
    """Raise an error unless the API level, `paddle.__version__`, lies within a range.

    Args:
        min_version: The lowest level that will do.
        max_version: The highest, if there is one.

    Examples:
        >>> paddle.utils.require_version("2.5", "4")
    """
    level = _release(paddle.__version__, "the API level")
    highest = level if max_version is None else _release(max_version, "max_version")
    if not _release(min_version, "min_version") <= level <= highest:
        wanted = f"{min_version} to {max_version}" if max_version else f"{min_version} or higher"
        raise RuntimeError(f"VersionError: {wanted} is required, but this is {paddle.__version__}.")


class VisibleDeprecationWarning(UserWarning):
    """Unlike a `DeprecationWarning`, this is shown by default."""


def deprecated(
    update_to: str = "", since: str = "", reason: str = "", level: int = 0
) -> Callable[[Function], Function]:
    """A decorator that marks a function as outdated, in its docstring and when it is called.

    Args:
        update_to: What to call instead.
        since: The API level that deprecates it. Below that level, calls do not warn.
        reason: Why.
        level: 0 only changes the docstring, 1 warns on each call and 2 raises a `RuntimeError`.

    Examples:
        >>> @paddle.utils.deprecated(update_to="new", since="2.0")
        ... def old(): ...
        >>> old.__doc__.strip()
        'old is deprecated since 2.0. Use new instead.'
    """
    for name, text in (("update_to", update_to), ("since", since), ("reason", reason)):
        require(isinstance(text, str), f"{name} must be a string, but is {text!r}.")
    require(level in (0, 1, 2), f"level must be 0, 1 or 2, but is {level!r}.")
    is_due = _numbers(since) <= _numbers(paddle.__version__)

    def decorate(function: Function) -> Function:
        notice = f"{function.__name__} is deprecated{since and f' since {since}'}."
        notice += f"{update_to and f' Use {update_to} instead.'}{reason and f' {reason}'}"

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            if level == 2:
                raise RuntimeError(notice)
            if level == 1 and is_due:
                warnings.warn(notice, VisibleDeprecationWarning, stacklevel=2)
            return function(*args, **kwargs)

        call.__doc__ = f"{notice}\n\n{function.__doc__ or ''}"
        return cast(Function, call)

    return decorate


def _check_device(device: str) -> None:
    weight = paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]], place=device, stop_gradient=False)
    with paddle.enable_grad():
        product = weight @ weight
        product.backward()
    found = (product.tolist(), weight.grad is not None and weight.grad.tolist())
    if found != ([[7, 10], [15, 22]], [[7, 11], [9, 13]]):
        raise RuntimeError(
            f"run_check: on {device}, a product and its gradient came out as {found}."
        )


def run_check() -> None:
    """Check a small product and its gradient on each device, and print what is in use.

    Examples:
        >>> paddle.utils.run_check()  # doctest: +ELLIPSIS
        CPU: ... instructions, threads: ...
        GPU: ...
        PaddlePaddle is installed successfully!
    """
    gpus = paddle.device.get_available_device()
    was_static = not paddle.in_dynamic_mode()
    paddle.disable_static()
    try:
        for device in ("cpu", *gpus):
            _check_device(device)
    finally:
        if was_static:
            paddle.enable_static()
    print(f"CPU: {_C.instruction_set()} instructions, threads: {_C.get_num_threads()}")
    names = [f"{gpu} ({paddle.device.get_device_name(gpu)})" for gpu in gpus]
    print(f"GPU: {', '.join(names) or f'none; {_cuda.reason_for_none()}.'}")
    print("PaddlePaddle is installed successfully!")
