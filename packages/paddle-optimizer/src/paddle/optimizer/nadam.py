"""Adam with Nesterov momentum (Dozat, 2016)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle.optimizer._checks import fraction, not_negative
from paddle.optimizer._state import Batch, Slot
from paddle.optimizer.optimizer import Optimizer

if TYPE_CHECKING:
    from paddle._typing import FloatLike
    from paddle.optimizer._checks import Clip, Decay, Parameters, Rate

__all__ = ["NAdam"]


class NAdam(Optimizer):
    """Adam that looks one step ahead, with a momentum that warms up from `beta1 / 2`.

    Args:
        learning_rate: A float or an `LRScheduler`.
        beta1: The decay of the gradient's running mean.
        beta2: The decay of the squared gradient's running mean.
        epsilon: Keeps the divisor away from zero.
        momentum_decay: How fast the momentum approaches `beta1`.
        parameters: Tensors, or groups of them; see `Optimizer`.
        weight_decay: A regularizer, or the strength of an `L2Decay`.
        grad_clip: A rule such as `nn.ClipGradByGlobalNorm`.

    Examples:
        >>> x = paddle.to_tensor([1.0], stop_gradient=False)
        >>> (x * x).backward()
        >>> paddle.optimizer.NAdam(0.1, parameters=[x]).step()
        >>> round(x.item(), 4)
        0.8944
    """

    def __init__(
        self,
        learning_rate: Rate = 0.002,
        beta1: FloatLike = 0.9,
        beta2: FloatLike = 0.999,
        epsilon: FloatLike = 1e-08,
        momentum_decay: float = 0.004,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        if isinstance(learning_rate, float):
            not_negative(learning_rate=learning_rate)
        fraction(beta1=beta1, beta2=beta2)
        not_negative(epsilon=epsilon, momentum_decay=momentum_decay)
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self._beta1, self._beta2, self._epsilon = beta1, beta2, epsilon
        self._momentum_decay = momentum_decay

    def _slots(self) -> list[Slot]:
        # Checkpoints repeat these three scalars for each element.
        scalars = [Slot(name, 1.0) for name in ("momentum_decay_pow", "beta2_pow", "mu_product")]
        return [*scalars, Slot("moment1"), Slot("moment2")]

    def _heeds_veto(self) -> bool:
        return type(self) is NAdam

    def _update(self, batch: Batch) -> None:
        beta1, beta2, epsilon, momentum_decay = self._options(
            "beta1", "beta2", "epsilon", "momentum_decay"
        )
        _C.nadam_step(
            batch.columns,
            batch.rates,
            batch.decays,
            beta1,
            beta2,
            epsilon,
            momentum_decay,
            self._veto,
        )
