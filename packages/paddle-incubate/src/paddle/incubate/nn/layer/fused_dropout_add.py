"""Dropout and the residual in one layer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle.incubate.nn import functional
from paddle.nn import Layer
from paddle.nn.layer._settings import describe

if TYPE_CHECKING:
    from paddle import Tensor

__all__ = ["FusedDropoutAdd"]


class FusedDropoutAdd(Layer):
    """`dropout(x) + y`.

    Args:
        p: The probability of a zero.
        mode: As for `nn.Dropout`.

    Examples:
        >>> FusedDropoutAdd(1.0)(paddle.ones([2]), paddle.ones([2])).tolist()
        [1.0, 1.0]
    """

    def __init__(
        self, p: float = 0.5, mode: str = "upscale_in_train", name: str | None = None
    ) -> None:
        super().__init__()
        self.p, self.mode, self.name = p, mode, name

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return functional.fused_dropout_add(x, y, self.p, self.training, self.mode)

    def extra_repr(self) -> str:
        return describe(p=self.p, mode=self.mode, name=self.name)
