"""The pieces of a transformer, each in one call."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.incubate.nn.functional.attention import *
from paddle.incubate.nn.functional.epilogues import *
from paddle.incubate.nn.functional.experts import *
from paddle.incubate.nn.functional.fused_transformer import *
from paddle.incubate.nn.functional.multi_transformer import *
from paddle.incubate.nn.functional.norms import *
from paddle.incubate.nn.functional.paged_attention import *
from paddle.incubate.nn.functional.rotary import *
from paddle.nn.functional import swiglu as swiglu

if not TYPE_CHECKING:
    __all__ = public_names(globals())
