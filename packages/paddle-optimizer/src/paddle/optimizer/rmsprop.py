"""RMSProp (Tieleman and Hinton, 2012)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle.optimizer._checks import not_negative
from paddle.optimizer._state import Batch, Slot
from paddle.optimizer.optimizer import Optimizer

if TYPE_CHECKING:
    from paddle.optimizer._checks import Clip, Decay, Parameters, Rate

__all__ = ["RMSProp"]


class RMSProp(Optimizer):
    """Divides the gradient by `sqrt(running mean square + epsilon)`.

    Args:
        learning_rate: A float or an `LRScheduler`.
        rho: The decay of the running means.
        epsilon: Keeps the divisor away from zero.
        momentum: The share of the last update that a step repeats.
        centered: Whether to use the variance instead of the mean square.
        parameters: Tensors, or groups of them; see `Optimizer`.
        weight_decay: A regularizer, or the strength of an `L2Decay`.
        grad_clip: A rule such as `nn.ClipGradByGlobalNorm`.

    Examples:
        >>> x = paddle.to_tensor([1.0], stop_gradient=False)
        >>> (x * x).backward()
        >>> paddle.optimizer.RMSProp(0.1, parameters=[x]).step()
        >>> round(x.item(), 4)
        0.5528
    """

    def __init__(
        self,
        learning_rate: Rate,
        rho: float = 0.95,
        epsilon: float = 1e-06,
        momentum: float = 0.0,
        centered: bool = False,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        not_negative(rho=rho, epsilon=epsilon, momentum=momentum)
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self._rho, self._epsilon, self._momentum, self._centered = rho, epsilon, momentum, centered

    def _slots(self) -> list[Slot]:
        return [Slot("momentum"), Slot("mean_square"), Slot("mean_grad")]

    def _heeds_veto(self) -> bool:
        return type(self) is RMSProp

    def _update(self, batch: Batch) -> None:
        rho, epsilon, momentum = self._options("rho", "epsilon", "momentum")
        _C.rmsprop_step(
            batch.columns,
            batch.rates,
            batch.decays,
            rho,
            epsilon,
            momentum,
            bool(self._option("centered")),
            self._veto,
        )
