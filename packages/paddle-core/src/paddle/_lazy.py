"""Joins the distributions into one `paddle` package, and imports each part on first use."""

from __future__ import annotations

import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib.machinery import PathFinder
from types import ModuleType

CORE = "paddle-core"

OWNERS = {
    "amp": CORE,
    "autograd": CORE,
    "compat": CORE,
    "cuda": CORE,
    "device": CORE,
    "fft": CORE,
    "functional": CORE,
    "linalg": CORE,
    "profiler": CORE,
    "random": CORE,
    "signal": CORE,
    "sparse": CORE,
    "special": CORE,
    "sysconfig": CORE,
    "utils": CORE,
    "version": CORE,
    "geometric": "paddle-nn",
    "compat.nn": "paddle-nn",
    "distribution": "paddle-nn",
    "nn": "paddle-nn",
    "sparse.nn": "paddle-nn",
    "optimizer": "paddle-optimizer",
    "regularizer": "paddle-optimizer",
    "inference": "paddle-graph",
    "jit": "paddle-graph",
    "onnx": "paddle-graph",
    "quantization": "paddle-graph",
    "static": "paddle-graph",
    "incubate": "paddle-incubate",
    "audio": "paddle-audio",
    "batch": "paddle-io",
    "io": "paddle-io",
    "callbacks": "paddle-hapi",
    "hapi": "paddle-hapi",
    "hub": "paddle-hapi",
    "metric": "paddle-hapi",
    "text": "paddle-text",
    "vision": "paddle-vision",
    "distributed": "paddle-distributed",
    "fleet": "paddle-distributed",
    "_C_ops": "paddle-legacy",
    "_legacy_C_ops": "paddle-legacy",
    "base": "paddle-legacy",
    "common_ops_import": "paddle-legacy",
    "dataset": "paddle-legacy",
    "fluid": "paddle-legacy",
    "imperative": "paddle-legacy",
    "reader": "paddle-legacy",
}
"""The modules of `paddle` that load on first use, each with the distribution that ships it."""

NAMES = {
    "autocast": "amp",
    "get_autocast_cpu_dtype": "amp",
    "get_autocast_dtype": "amp",
    "get_autocast_gpu_dtype": "amp",
    "is_autocast_enabled": "amp",
    "get_cudnn_version": "device",
    "get_default_device": "device",
    "get_device": "device",
    "is_compiled_with_cinn": "device",
    "is_compiled_with_cuda": "device",
    "is_compiled_with_custom_device": "device",
    "is_compiled_with_distribute": "device",
    "is_compiled_with_ipu": "device",
    "is_compiled_with_rocm": "device",
    "is_compiled_with_xpu": "device",
    "set_device": "device",
    "MmapStorage": "framework.io",
    "async_save": "framework.io",
    "clear_async_save_task_queue": "framework.io",
    "from_dlpack": "utils.dlpack",
    "to_dlpack": "utils.dlpack",
    "load": "framework.io",
    "save": "framework.io",
    "adaptive_avg_pool1d": "nn.functional",
    "conv1d": "nn.functional",
    "conv2d": "nn.functional",
    "conv3d": "nn.functional",
    "group_norm": "nn.functional",
    "layer_norm": "nn.functional",
    "create_parameter": "nn.initializer.creation",
    "LazyGuard": "nn.initializer.lazy_init",
    "enable_static": "static.program",
    "batch": "batch",
    "DataParallel": "distributed",
    "Model": "hapi",
    "flops": "hapi",
    "summary": "hapi",
}
"""The classes and functions of `paddle` that load on first use, each with its module."""

EARLY = {
    "paddle": """
        Executor declarative disable_dygraph disable_imperative enable_dygraph enable_imperative
        in_dygraph_mode Program Variable default_main_program default_startup_program program_guard
        elementwise_add elementwise_div elementwise_floordiv elementwise_max elementwise_min
        elementwise_mod elementwise_mul elementwise_pow elementwise_sub
        reduce_all reduce_any reduce_max reduce_mean reduce_min reduce_prod reduce_sum
    """,
    "paddle.device": "CPUPlace CUDAPlace",
    "paddle.framework": """
        Executor LayerHelper Program Variable convert_np_dtype_to_dtype_ core in_dygraph_mode
        in_dynamic_or_pir_mode in_pir_mode use_pir_api _no_check_dy2st_diff
    """,
    "paddle.framework.io": "_parse_every_object _to_LodTensor _transformed_from_lodtensor",
    "paddle.io": "load save",
    "paddle.metric": "cos_sim",
    "paddle.nn": "Input cond data while_loop",
    "paddle.optimizer": """
        AdadeltaOptimizer AdagradOptimizer AdamOptimizer AdamaxOptimizer LambOptimizer
        MomentumOptimizer RMSPropOptimizer SGDOptimizer
    """,
}
"""The early and the private names of each module, which paddle-legacy supplies."""

_UPSTREAM_LIBRARIES = ("base/libpaddle.so", "base/libpaddle.pyd", "fluid/libpaddle.so")


class _MissingDistribution:
    """The last finder that Python asks, so it sees only the modules that are not installed."""

    @staticmethod
    def find_spec(
        fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> None:
        package, _, module = fullname.partition(".")
        if package == "paddle" and (owner := OWNERS.get(module, CORE)) != CORE:
            # With `name=`, `from paddle import vision` would replace this message with Python's.
            raise ModuleNotFoundError(
                f"{fullname} needs the distribution {owner}, which is not installed. "
                "Install it from the same source as paddle-core."
            )


def join_distributions(own_path: Sequence[str]) -> list[str]:
    """Every directory that holds a part of `paddle`; each editable install adds one."""
    for directory in own_path:
        if any(os.path.exists(os.path.join(directory, name)) for name in _UPSTREAM_LIBRARIES):
            raise ImportError(
                f"{directory} mixes the files of paddle-core and paddlepaddle, which both provide "
                "`paddle` and cannot share an environment. Uninstall paddlepaddle (or "
                "paddlepaddle-gpu) and every paddle-* distribution, then install the one you want."
            )
    sys.meta_path.append(_MissingDistribution)
    # Only core ships `paddle/__init__.py`, so a second one marks somebody else's package.
    return [
        directory
        for directory in pkgutil.extend_path(list(own_path), "paddle")
        if directory in own_path or not os.path.exists(os.path.join(directory, "__init__.py"))
    ]


def getattr_(name: str) -> object:
    """Import what `paddle.<name>` stands for."""
    if name == "__all__":
        return _exported_names()
    if name in NAMES:
        value: object = getattr(importlib.import_module(f"paddle.{NAMES[name]}"), name)
        setattr(sys.modules["paddle"], name, value)
        return value
    if name in OWNERS:
        return importlib.import_module(f"paddle.{name}")
    return early_name("paddle", name)


def submodule(package: str, name: str) -> ModuleType:
    """For the `__getattr__` of a package whose modules are imported on first use."""
    try:
        return importlib.import_module(f"{package}.{name}")
    except ModuleNotFoundError as error:
        if error.name != f"{package}.{name}":
            raise
        raise AttributeError(f"module {package!r} has no attribute {name!r}") from None


def early_name(module: str, name: str) -> object:
    """The last resort of a module's `__getattr__`."""
    missing = f"module {module!r} has no attribute {name!r}"
    if name not in EARLY[module].split():
        raise AttributeError(missing)
    if not PathFinder.find_spec("paddle.fluid", sys.modules["paddle"].__path__):
        raise AttributeError(f"{missing}; that early name needs the distribution paddle-legacy.")
    return getattr(importlib.import_module("paddle.fluid._early"), name)


def _exported_names() -> list[str]:
    """What `from paddle import *` takes. No modules: `signal` and `random` would hide Python's."""
    root = vars(sys.modules["paddle"])
    return [
        name
        for name in dir_()
        if name in NAMES
        or not (name[0] == "_" or name.isupper() or isinstance(root.get(name, sys), ModuleType))
    ]


def dir_() -> list[str]:
    """The names in `paddle`, leaving out those whose distribution is not installed."""
    root = sys.modules["paddle"]
    missing = {name for name in OWNERS if not PathFinder.find_spec(f"paddle.{name}", root.__path__)}
    lazy = {
        name for name in (*OWNERS, *NAMES) if NAMES.get(name, name).split(".")[0] not in missing
    }
    return sorted(name for name in lazy.union(vars(root)) if "." not in name)
