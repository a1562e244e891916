"""The public names of the installed product, by the module that users take them from."""

from __future__ import annotations

import importlib
import inspect
from collections.abc import Iterator
from types import ModuleType
from typing import Any

_SUBMODULES = """
    amp amp.debugging audio audio.backends audio.datasets audio.features audio.functional autograd
    callbacks compat compat.nn compat.nn.functional device device.cuda distributed
    distributed.communication.stream
    distributed.fleet distributed.fleet.meta_parallel distributed.fleet.utils distributed.passes
    distributed.rpc distributed.sharding distribution fft geometric hub incubate incubate.asp
    incubate.autograd incubate.autotune incubate.nn incubate.nn.functional incubate.optimizer
    incubate.optimizer.functional inference io jit linalg metric nn nn.attention nn.functional
    nn.init nn.initializer nn.quant nn.quant.quant_layers nn.utils onnx optimizer optimizer.lr
    profiler quantization quantization.observers quantization.quanters regularizer signal sparse
    sparse.nn sparse.nn.functional special static static.nn sysconfig text utils
    utils.cpp_extension utils.dlpack utils.download utils.unique_name version vision
    vision.datasets vision.models vision.ops vision.transforms
"""
MODULES = ["paddle", *(f"paddle.{name}" for name in _SUBMODULES.split())]


def _is_ours(value: object) -> bool:
    return callable(value) and str(getattr(value, "__module__", "")).startswith("paddle")


def exports(module: ModuleType) -> Iterator[tuple[str, Any]]:
    """The functions and classes that a module offers, in alphabetical order."""
    for name in sorted(getattr(module, "__all__", None) or dir(module), key=str.lower):
        if not name.startswith("_") and _is_ours(value := getattr(module, name)):
            yield name, value


def public_names() -> dict[str, Any]:
    """Every public function and class, by each of its dotted names."""
    modules = map(importlib.import_module, MODULES)
    return {f"{m.__name__}.{name}": value for m in modules for name, value in exports(m)}


def source_file(value: Any) -> str:
    """The path of the module that defines a name; the extension's for a native one."""
    return inspect.getfile(importlib.import_module(value.__module__))
