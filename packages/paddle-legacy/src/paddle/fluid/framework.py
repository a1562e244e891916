"""Programs, and the switches between the two modes."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import paddle
from paddle import static
from paddle.framework import mode
from paddle.framework.dtype import as_dtype
from paddle.framework.parameter import Parameter
from paddle.static import Program, Variable, default_main_program, default_startup_program

__all__ = [
    "Program",
    "Variable",
    "default_main_program",
    "default_startup_program",
    "disable_dygraph",
    "disable_imperative",
    "enable_dygraph",
    "enable_imperative",
    "in_dygraph_mode",
    "program_guard",
]

enable_dygraph = enable_imperative = paddle.disable_static
disable_dygraph = disable_imperative = paddle.enable_static
in_dygraph_mode = paddle.in_dynamic_mode
convert_np_dtype_to_dtype_ = as_dtype
EagerParamBase = Parameter
get_flags, set_flags = paddle.get_flags, paddle.set_flags
_no_check_dy2st_diff = contextlib.nullcontext  # There is no such check to turn off.


def in_pir_mode() -> bool:
    """Whether operators build a program."""
    return not paddle.in_dynamic_mode()


def use_pir_api() -> bool:
    """True: as in Paddle 3, a program is built by calling the same functions as eager code does."""
    return True


in_dynamic_or_pir_mode = use_pir_api


@contextlib.contextmanager
def program_guard(main_program: Program, startup_program: Program | None = None) -> Iterator[None]:
    """`paddle.static.program_guard`, within which the mode is static whatever it was before."""
    with static.program_guard(main_program, startup_program), mode.recording(None):
        paddle.enable_static()
        yield
    if not paddle.in_dynamic_mode():
        paddle.enable_static()  # Return to the outer program.
