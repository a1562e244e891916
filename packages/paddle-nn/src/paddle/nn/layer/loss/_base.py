"""What the loss layers share."""

from __future__ import annotations

from paddle._arguments import one_of
from paddle.nn.functional.loss._common import REDUCTIONS
from paddle.nn.layer.layers import Layer


class ReducingLoss(Layer):
    """A loss with a `reduction`, which is checked as soon as the layer is made."""

    _reductions: tuple[str, ...] = REDUCTIONS

    def __init__(self, reduction: str = "mean", name: str | None = None) -> None:
        super().__init__()
        self.reduction = one_of(reduction, self._reductions, "reduction")
        self.name = name
