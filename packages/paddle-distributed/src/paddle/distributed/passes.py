"""Passes by name. Those that only fuse are accepted, since the compiler fuses by itself."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from paddle._backports import Self
from paddle._errors import require, unimplemented

__all__ = ["PassContext", "PassManager", "new_pass"]

_FUSIONS = """fuse_adamw fuse_all_reduce fuse_bn_act fuse_bn_add_act fuse_dot_product_attention
    fuse_elewise_add_act fuse_gemm_epilogue fuse_optimizer fuse_relu_depthwise_conv fuse_resunit
    fused_attention fused_feedforward inplace_addto_op""".split()  # noqa: SIM905


class _Attributes:
    def __init__(self) -> None:
        self._attrs: dict[str, Any] = {}

    def set_attr(self, key: str, value: Any) -> Self:
        """Store a value."""
        self._attrs[key] = value
        return self

    def get_attr(self, key: str, default: Any = None) -> Any:
        """A stored value."""
        return self._attrs.get(key, default)


class PassContext(_Attributes):
    """Values that passes share, and in `passes` those that have been applied.

    Examples:
        >>> paddle.distributed.passes.PassContext().set_attr("k", 1).get_attr("k")
        1
    """

    def __init__(self) -> None:
        super().__init__()
        self.passes: list[Pass] = []


class Pass(_Attributes):
    """What `new_pass` returns."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def apply(
        self,
        main_programs: Sequence[object],
        startup_programs: Sequence[object],
        context: PassContext | None = None,
    ) -> PassContext:
        """Note the pass in the context. The programs need no change."""
        require(len(main_programs) == len(startup_programs), "each program needs its startup one.")
        context = context or PassContext()
        context.passes.append(self)
        return context


def new_pass(name: str, pass_attrs: Mapping[str, Any] | None = None) -> Pass:
    """A pass. One that would change what a program computes, or where, is refused.

    Args:
        name: Such as "fuse_gemm_epilogue".
        pass_attrs: Its attributes.

    Examples:
        >>> paddle.distributed.passes.new_pass("fuse_bn_act").name
        'fuse_bn_act'
    """
    if name not in _FUSIONS:
        raise unimplemented(f"there is no pass {name!r}; there are {', '.join(_FUSIONS)}.")
    made = Pass(name)
    made._attrs.update(pass_attrs or {})
    return made


class PassManager:
    """Several passes, in order.

    Args:
        passes: From `new_pass`.
        context: By default, a new one.
        auto_solve_conflict: A hint, since no two conflict.

    Examples:
        >>> from paddle.distributed.passes import PassManager, new_pass
        >>> PassManager([new_pass("fuse_bn_act")]).names
        ['fuse_bn_act']
    """

    def __init__(
        self,
        passes: Sequence[Pass],
        context: PassContext | None = None,
        auto_solve_conflict: bool = True,
    ) -> None:
        self.passes, self.context = tuple(passes), context or PassContext()
        self.names = [each.name for each in passes]

    def apply(
        self, main_programs: Sequence[object], startup_programs: Sequence[object]
    ) -> PassContext:
        """Apply each."""
        for each in self.passes:
            each.apply(main_programs, startup_programs, self.context)
        return self.context
