"""Entering eager mode, and making and saving its tensors."""

from __future__ import annotations

import contextlib
import importlib
import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument
from paddle.framework import mode
from paddle.framework.parameter import EagerParamBase

if TYPE_CHECKING:
    from paddle._typing import DTypeLike, PlaceLike

__all__ = ["enabled", "guard", "load_dygraph", "prepare_context", "save_dygraph", "to_variable"]

enabled = paddle.in_dynamic_mode


@contextlib.contextmanager
def guard(place: PlaceLike | None = None) -> Iterator[None]:
    """Run operators at once for a while."""
    with mode.recording(None):
        paddle.disable_static(place)
        yield


def to_variable(
    value: Any,
    name: str | None = None,
    zero_copy: bool | None = None,
    dtype: DTypeLike | None = None,
) -> Tensor:
    """A tensor with a copy of an array's elements. A tensor is returned as it is."""
    if isinstance(value, Tensor):
        return value if dtype is None else value.astype(dtype)
    with mode.recording(None):
        x = paddle.to_tensor(value, dtype)
    if name is not None:
        x.name = name
    return x


def prepare_context(strategy: object = None) -> object:
    """Join the other processes, if there are any, and return `strategy` for `DataParallel`."""
    if int(os.environ.get("PADDLE_TRAINERS_NUM", 1)) > 1:
        importlib.import_module("paddle.distributed").init_parallel_env()
    return strategy


def save_dygraph(state_dict: Mapping[str, Any], model_path: str) -> None:
    """Save a layer's state as `model_path`.pdparams, or an optimizer's as `model_path`.pdopt."""
    has_parameters = any(isinstance(x, EagerParamBase) for x in state_dict.values())
    paddle.save(state_dict, os.fspath(model_path) + (".pdparams" if has_parameters else ".pdopt"))


def load_dygraph(model_path: str) -> tuple[Any, Any]:
    """The states of a layer and of an optimizer; None for one that was not saved."""
    prefix = os.fspath(model_path).removesuffix(".pdparams").removesuffix(".pdopt")
    paths = prefix + ".pdparams", prefix + ".pdopt"
    if not any(map(os.path.isfile, paths)):
        raise invalid_argument(f"there is no file {paths[0]} or {paths[1]}.")
    weights, state = (paddle.load(path) if os.path.isfile(path) else None for path in paths)
    return weights, state
