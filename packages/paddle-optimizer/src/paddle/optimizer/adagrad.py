"""Adagrad (Duchi et al., 2011)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle.optimizer._checks import not_negative
from paddle.optimizer._state import Batch, Slot
from paddle.optimizer.optimizer import Optimizer

if TYPE_CHECKING:
    from paddle.optimizer._checks import Clip, Decay, Parameters, Rate

__all__ = ["Adagrad"]


class Adagrad(Optimizer):
    """Divides the gradient by the root of the sum of all its squares so far.

    Args:
        learning_rate: A float or an `LRScheduler`.
        epsilon: Keeps the divisor away from zero.
        parameters: Tensors, or groups of them; see `Optimizer`.
        weight_decay: A regularizer, or the strength of an `L2Decay`.
        grad_clip: A rule such as `nn.ClipGradByGlobalNorm`.
        initial_accumulator_value: The value from which the sum starts.

    Examples:
        >>> x = paddle.to_tensor([1.0], stop_gradient=False)
        >>> (x * x).backward()
        >>> paddle.optimizer.Adagrad(0.1, parameters=[x]).step()
        >>> round(x.item(), 4)
        0.9
    """

    def __init__(
        self,
        learning_rate: Rate,
        epsilon: float = 1e-06,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
        initial_accumulator_value: float = 0.0,
    ) -> None:
        not_negative(epsilon=epsilon)
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self._epsilon, self.initial_accumulator_value = epsilon, initial_accumulator_value

    def _slots(self) -> list[Slot]:
        start = self._group.get("initial_accumulator_value", self.initial_accumulator_value)
        return [Slot("moment", start)]

    def _heeds_veto(self) -> bool:
        return type(self) is Adagrad

    def _update(self, batch: Batch) -> None:
        _C.adagrad_step(
            batch.columns, batch.rates, batch.decays, self._option("epsilon"), self._veto
        )
