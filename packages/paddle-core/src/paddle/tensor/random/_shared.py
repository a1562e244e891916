"""What the continuous and the discrete samplers share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import out_of_range
from paddle._tensor import Tensor
from paddle.tensor._operands import holds_anywhere

if TYPE_CHECKING:
    from paddle._typing import DTypeLike, FloatLike


def refill(x: Tensor, draws: Tensor) -> Tensor:
    """Write `draws` into `x`, in the dtype of `x`."""
    _C.assign(x, draws)
    return x


def probabilities(p: FloatLike, name: str, dtype: DTypeLike, device: str) -> Tensor:
    """`p` as a tensor without history, if every element lies in [0, 1]."""
    chance = _C.detach(p) if isinstance(p, Tensor) else _C.full([], p, "float64", device)
    invalid = ~((chance >= 0) & (chance <= 1))
    if holds_anywhere(invalid):
        raise out_of_range(f"{name} must lie in [0, 1], but holds {_C.item(chance[invalid][0])}.")
    return _C.cast(chance, dtype)
