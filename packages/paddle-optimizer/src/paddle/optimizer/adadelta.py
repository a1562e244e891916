"""Adadelta (Zeiler, 2012)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle.optimizer._checks import not_negative
from paddle.optimizer._state import Batch, Slot
from paddle.optimizer.optimizer import Optimizer

if TYPE_CHECKING:
    from paddle.optimizer._checks import Clip, Decay, Parameters, Rate

__all__ = ["Adadelta"]


class Adadelta(Optimizer):
    """Scales the gradient by the ratio of the recent sizes of the updates and the gradients.

    Args:
        learning_rate: A float or an `LRScheduler`.
        epsilon: Keeps the divisor away from zero.
        rho: The decay of both running means.
        parameters: Tensors, or groups of them; see `Optimizer`.
        weight_decay: A regularizer, or the strength of an `L2Decay`.
        grad_clip: A rule such as `nn.ClipGradByGlobalNorm`.

    Examples:
        >>> x = paddle.to_tensor([1.0], stop_gradient=False)
        >>> (x * x).backward()
        >>> paddle.optimizer.Adadelta(1.0, parameters=[x]).step()
        >>> round(x.item(), 4)
        0.9955
    """

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        epsilon: float = 1e-06,
        rho: float = 0.95,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        not_negative(epsilon=epsilon, rho=rho)
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self._epsilon, self._rho = epsilon, rho

    def _slots(self) -> list[Slot]:
        return [Slot("_avg_squared_grad"), Slot("_avg_squared_update")]

    def _heeds_veto(self) -> bool:
        return type(self) is Adadelta

    def _update(self, batch: Batch) -> None:
        rho, epsilon = self._options("rho", "epsilon")
        _C.adadelta_step(batch.columns, batch.rates, batch.decays, rho, epsilon, self._veto)
