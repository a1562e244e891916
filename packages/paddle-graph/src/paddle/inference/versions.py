"""What this build is made of."""

from __future__ import annotations

import paddle

__all__ = ["get_trt_compile_version", "get_trt_runtime_version", "get_version"]


def get_version() -> str:
    """Lines of `key: value` that identify the build.

    Examples:
        >>> paddle.inference.get_version().splitlines()[0]
        'version: 3.3.1'
    """
    return f"version: {paddle.__version__}\ncommit: {paddle.version.commit}\n"


def get_trt_compile_version() -> tuple[int, int, int]:
    """Zeros, as TensorRT is not used.

    Examples:
        >>> paddle.inference.get_trt_compile_version()
        (0, 0, 0)
    """
    return 0, 0, 0


get_trt_runtime_version = get_trt_compile_version
