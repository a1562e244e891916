"""Find the ranges of tensors from sample batches."""

from __future__ import annotations

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument, precondition_not_met
from paddle.nn import Layer
from paddle.nn.quant._rounding import largest, levels
from paddle.quantization.factory import BaseObserver, ObserverFactory

__all__ = ["AbsmaxObserver", "GroupWiseWeightObserver"]


class AbsmaxObserverLayer(BaseObserver):
    """Keeps the largest magnitude that it has seen."""

    def __init__(self, layer: Layer | None, quant_bits: int = 8) -> None:
        super().__init__()
        levels(quant_bits)
        self._quant_bits = quant_bits
        self._seen: list[Tensor] = []  # In a list, so that it is no part of the `state_dict`.

    def _measure(self, x: Tensor) -> Tensor:
        return largest(x).reshape([])

    def forward(self, input: Tensor) -> Tensor:
        if input.size:
            found = self._measure(input).astype("float32")
            self._seen = [paddle.maximum(self._seen[0], found) if self._seen else found]
        return input

    def cal_thresholds(self) -> Tensor:
        if not self._seen:
            raise precondition_not_met("an observer has seen no data; run some batches first.")
        return self._seen[0]

    def scales(self) -> Tensor:
        return self.cal_thresholds()

    def zero_points(self) -> None:
        return None

    def quant_axis(self) -> int:
        return -1

    def bit_length(self) -> int:
        return self._quant_bits


class GroupWiseWeightObserverLayer(AbsmaxObserverLayer):
    """Keeps the largest magnitude in each column of each group of rows."""

    def __init__(self, layer: Layer | None, quant_bits: int = 8, group_size: int = 128) -> None:
        super().__init__(layer, quant_bits)
        self.group_size = group_size

    def _measure(self, x: Tensor) -> Tensor:
        if x.ndim != 2 or self.group_size < 1 or x.shape[0] % self.group_size:
            raise invalid_argument(
                f"shape {list(x.shape)} has no groups of {self.group_size} rows."
            )
        return x.detach().abs().reshape([-1, self.group_size, x.shape[1]]).max(1)


class AbsmaxObserver(ObserverFactory):
    """One scale for a tensor: its largest magnitude.

    Args:
        quant_bits: The width of the integers.

    Examples:
        >>> paddle.quantization.observers.AbsmaxObserver()
        AbsmaxObserver(quant_bits=8)
    """

    def __init__(self, quant_bits: int = 8) -> None:
        super().__init__(quant_bits=quant_bits)

    def _get_class(self) -> type[AbsmaxObserverLayer]:
        return AbsmaxObserverLayer


class GroupWiseWeightObserver(ObserverFactory):
    """For the weight of a `Linear`: a scale for each output and each group of inputs.

    Args:
        quant_bits: The width of the integers.
        group_size: The inputs in a group.

    Examples:
        >>> paddle.quantization.observers.GroupWiseWeightObserver(4)
        GroupWiseWeightObserver(quant_bits=4, group_size=128)
    """

    def __init__(self, quant_bits: int = 8, group_size: int = 128) -> None:
        super().__init__(quant_bits=quant_bits, group_size=group_size)

    def _get_class(self) -> type[GroupWiseWeightObserverLayer]:
        return GroupWiseWeightObserverLayer
