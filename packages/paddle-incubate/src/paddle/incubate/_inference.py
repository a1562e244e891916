"""`incubate.inference`: one decorator that makes a function or a layer run fast for inference."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import paddle
from paddle._arguments import one_of
from paddle._errors import unimplemented
from paddle.nn import Layer

__all__ = ["inference"]


def inference(
    function: Callable[..., Any] | None = None,
    cache_static_model: bool = False,
    save_model_dir: str | None = None,
    memory_pool_init_size_mb: int = 1000,
    precision_mode: str = "float32",
    switch_ir_optim: bool = True,
    switch_ir_debug: bool = False,
    enable_cinn: bool = False,
    with_trt: bool = False,
    trt_precision_mode: str = "float32",
    trt_use_static: bool = False,
    collect_shape: bool = False,
    enable_new_ir: bool = False,
    exp_enable_use_cutlass: bool = False,
    delete_pass_lists: Sequence[str] | None = None,
    skip_prune_program: bool = False,
) -> Any:
    """Compile a function or a layer with `jit.to_static`, and run it without gradients.

    The other arguments are hints for engines and caches that this build does not have.

    Args:
        function: What to compile. A layer has its `forward` replaced.
        save_model_dir: Refused, since nothing is written; use `jit.save`.
        precision_mode: "float32", or "float16" or "bfloat16" to run under `auto_cast`.
        switch_ir_optim: If false, the function is not compiled.
        with_trt: Warns that TensorRT is not used.

    Examples:
        >>> paddle.incubate.inference(nn.Linear(2, 1))(paddle.ones([3, 2])).stop_gradient
        True
    """
    is_mixed = one_of(precision_mode, ("float32", "float16", "bfloat16"), "precision") != "float32"
    if save_model_dir is not None:
        raise unimplemented("inference: no model is written to save_model_dir; use jit.save.")
    if with_trt:
        warnings.warn("TensorRT is not used; the model runs on our own engine.", stacklevel=2)

    def decorate(target: Any) -> Any:
        if isinstance(target, Layer):
            vars(target)["forward"] = decorate(target.forward)
            return target
        jit: Any = paddle.utils.try_import("paddle.jit")
        compiled = jit.to_static(target) if switch_ir_optim else target

        @functools.wraps(target)
        def run(*args: Any, **kwargs: Any) -> Any:
            low = precision_mode if is_mixed else "float16"
            with paddle.no_grad(), paddle.amp.auto_cast(is_mixed, dtype=low):
                return compiled(*args, **kwargs)

        return run

    return decorate if function is None else decorate(function)
