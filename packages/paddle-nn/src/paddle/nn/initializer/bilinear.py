"""Weights for a transposed convolution that upsamples."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import invalid_argument
from paddle.nn.initializer.initializer import Initializer

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["Bilinear"]


class Bilinear(Initializer):
    """Gives every pair of channels of a square 2-d kernel the same tent-shaped filter.

    Examples:
        >>> up = nn.Conv2DTranspose(1, 1, 4, stride=2, weight_attr=nn.initializer.Bilinear())
        >>> up.weight[0, 0, :, 0].tolist()
        [0.0625, 0.1875, 0.1875, 0.0625]
    """

    def __init__(self) -> None:
        """There is nothing to choose: the filter follows from the kernel's size."""

    def _values(self, var: Tensor) -> Tensor:
        if var.ndim != 4 or var.shape[2] != var.shape[3]:
            raise invalid_argument(
                f"Bilinear needs a weight of shape [*, *, k, k], not {list(var.shape)}."
            )
        size = var.shape[3]
        factor = math.ceil(size / 2) or 1
        centre = (2 * factor - 1 - factor % 2) / (2 * factor)
        position = _C.view(_C.arange(0, 1, size * size, "float64"), [size, size])
        # The row is not rounded down, as in upstream, whose pretrained models start from this.
        row, column = position / size, position % size
        tent = (1 - abs(column / factor - centre)) * (1 - abs(row / factor - centre))
        return _C.broadcast_to(tent, var.shape)
