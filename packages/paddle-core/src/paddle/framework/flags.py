"""The `FLAGS_*` settings. An environment variable of the same name gives a flag's first value."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from paddle import _C, _cuda
from paddle._errors import invalid_argument, invalid_type

__all__ = ["get_flags", "set_flags"]

Value = bool | int | float | str

_THREADS = "FLAGS_paddle_num_threads"

# In the order of the arguments of `_C.cuda_set_options`. All are false at first.
_CUDA_OPTIONS = (
    "FLAGS_cublas_allow_tf32",
    "FLAGS_cudnn_allow_tf32",
    "FLAGS_cudnn_exhaustive_search",
    "FLAGS_cudnn_deterministic",
    "FLAGS_log_host_kernels",
)

# The others are hints about memory, kernel choice and logging, which change no result here.
_DEFAULTS: dict[str, Value] = {
    **dict.fromkeys(_CUDA_OPTIONS, False),
    "FLAGS_allocator_strategy": "auto_growth",
    "FLAGS_benchmark": False,
    "FLAGS_call_stack_level": 1,
    "FLAGS_check_nan_inf": False,
    "FLAGS_check_nan_inf_level": 0,
    "FLAGS_conv_workspace_size_limit": 512,
    "FLAGS_cpu_deterministic": False,
    "FLAGS_cudnn_batchnorm_spatial_persistent": False,
    "FLAGS_eager_delete_scope": True,
    "FLAGS_eager_delete_tensor_gb": 0.0,
    "FLAGS_embedding_deterministic": 0,
    "FLAGS_enable_pir_api": True,
    "FLAGS_enable_pir_in_executor": False,
    "FLAGS_fast_eager_deletion_mode": True,
    "FLAGS_fraction_of_cpu_memory_to_use": 1.0,
    "FLAGS_fraction_of_cuda_pinned_memory_to_use": 0.5,
    "FLAGS_fraction_of_gpu_memory_to_use": 0.92,
    "FLAGS_gpu_memory_limit_mb": 0,
    "FLAGS_init_allocated_mem": False,
    "FLAGS_initial_cpu_memory_in_mb": 500,
    "FLAGS_initial_gpu_memory_in_mb": 0,
    "FLAGS_low_precision_op_list": 0,
    "FLAGS_max_inplace_grad_add": 0,
    "FLAGS_memory_fraction_of_eager_deletion": 1.0,
    "FLAGS_reallocate_gpu_memory_in_mb": 0,
    "FLAGS_sort_sum_gradient": False,
    "FLAGS_use_accuracy_compatible_kernel": False,
    "FLAGS_use_autotune": False,
    "FLAGS_use_mkldnn": False,
    "FLAGS_use_onednn": False,
    "FLAGS_use_pinned_memory": True,
    "FLAGS_use_shm_cache": False,
    "FLAGS_use_system_allocator": False,
}

# Any other value would change what programs do, and is not implemented.
_FIXED: dict[str, Value] = {
    "FLAGS_set_to_1d": False,
    "FLAGS_use_stride_kernel": True,
}

_CHECKS = "FLAGS_check_nan_inf"

_chosen: dict[str, Value] = {}


def _value(name: str) -> Value:
    if name == _THREADS:
        return _C.get_num_threads()
    if name in _FIXED:
        return _FIXED[name]
    if name not in _DEFAULTS:
        raise invalid_argument(f"there is no flag {name!r}.")
    if name in _chosen or name not in os.environ:
        return _chosen.get(name, _DEFAULTS[name])
    text, kind = os.environ[name], type(_DEFAULTS[name])
    return text.lower() in ("1", "true", "on", "yes") if kind is bool else kind(text)


def get_flags(flags: str | Sequence[str]) -> dict[str, Value]:
    """The values of flags, by name.

    Args:
        flags: A name, or several.

    Examples:
        >>> paddle.get_flags("FLAGS_use_stride_kernel")
        {'FLAGS_use_stride_kernel': True}
    """
    if not isinstance(flags, str | list | tuple):
        raise invalid_type(f"get_flags: expected a name or a list of names, but got {flags!r}.")
    return {name: _value(name) for name in ([flags] if isinstance(flags, str) else flags)}


def set_flags(flags: Mapping[str, Value]) -> None:
    """Change flags: all of them or, after an error, none.

    `FLAGS_paddle_num_threads` sizes the thread pool, and `FLAGS_check_nan_inf` switches on the
    tensor checker of `amp.debugging`. On the GPU, `FLAGS_cublas_allow_tf32` and
    `FLAGS_cudnn_allow_tf32` let float32 products and convolutions round their operands to TF32,
    `FLAGS_cudnn_exhaustive_search` and `FLAGS_cudnn_deterministic` guide the choice of convolution
    and attention kernels, and `FLAGS_log_host_kernels` reports each kernel that has to run on the
    host. Most others are hints that are only stored.

    Args:
        flags: The new values, by name.

    Examples:
        >>> paddle.set_flags({"FLAGS_cudnn_deterministic": True})
    """
    if not isinstance(flags, Mapping):
        raise invalid_type(f"set_flags: expected a dict, but got {flags!r}.")
    checked = {}
    for name, value in flags.items():
        kind = type(_value(name))
        if not isinstance(value, str if kind is str else int | float):
            raise invalid_type(f"set_flags: {name} takes a {kind.__name__}, but got {value!r}.")
        checked[name] = kind(value)
        if checked[name] != _FIXED.get(name, checked[name]):
            raise NotImplementedError(f"set_flags: {name} can only be {_FIXED[name]}.")
    if _THREADS in checked:
        _C.set_num_threads(int(checked.pop(_THREADS)))
    _chosen.update(checked)
    if any(name.startswith(_CHECKS) for name in checked):
        _apply_checks()
    if _cuda.is_configured and not checked.keys().isdisjoint(_CUDA_OPTIONS):
        apply_to_cuda()


def apply_to_cuda() -> None:
    """Hand the CUDA back end the flags that concern it."""
    _C.cuda_set_options(*(bool(_value(name)) for name in _CUDA_OPTIONS))


def _apply_checks() -> None:
    from paddle.amp import debugging

    level = debugging.DebugMode(min(int(_value(f"{_CHECKS}_level")), 3))
    debugging.enable_tensor_checker(debugging.TensorCheckerConfig(bool(_value(_CHECKS)), level))
