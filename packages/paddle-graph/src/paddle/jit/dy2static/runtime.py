"""Everything that converted code calls."""

from paddle.jit.dy2static.access import (
    attribute,
    augmentable,
    caught,
    context,
    effect,
    formatted,
    raised,
    writable,
)
from paddle.jit.dy2static.branches import and_, chain, choose, eq, if_, ne, not_, or_, truth
from paddle.jit.dy2static.calls import callee
from paddle.jit.dy2static.loops import collect, for_, while_
from paddle.jit.dy2static.sequences import indexable

__all__ = [
    "and_",
    "attribute",
    "augmentable",
    "callee",
    "caught",
    "chain",
    "choose",
    "collect",
    "context",
    "effect",
    "eq",
    "for_",
    "formatted",
    "if_",
    "indexable",
    "ne",
    "not_",
    "or_",
    "raised",
    "truth",
    "while_",
    "writable",
]
