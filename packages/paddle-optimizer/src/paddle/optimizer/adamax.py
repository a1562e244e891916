"""Adamax (Kingma and Ba, 2015)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle.optimizer._checks import fraction, not_negative
from paddle.optimizer._state import Batch, Slot
from paddle.optimizer.optimizer import Optimizer

if TYPE_CHECKING:
    from paddle._typing import FloatLike
    from paddle.optimizer._checks import Clip, Decay, Parameters, Rate

__all__ = ["Adamax"]


class Adamax(Optimizer):
    """Adam, with a decaying maximum of the gradient's magnitude as the divisor.

    Args:
        learning_rate: A float or an `LRScheduler`.
        beta1: The decay of the gradient's running mean.
        beta2: The decay of the maximum.
        epsilon: Keeps the divisor away from zero.
        parameters: Tensors, or groups of them; see `Optimizer`.
        weight_decay: A regularizer, or the strength of an `L2Decay`.
        grad_clip: A rule such as `nn.ClipGradByGlobalNorm`.

    Examples:
        >>> x = paddle.to_tensor([1.0], stop_gradient=False)
        >>> (x * x).backward()
        >>> paddle.optimizer.Adamax(0.1, parameters=[x]).step()
        >>> round(x.item(), 4)
        0.9
    """

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        beta1: FloatLike = 0.9,
        beta2: FloatLike = 0.999,
        epsilon: FloatLike = 1e-08,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        fraction(beta1=beta1, beta2=beta2)
        not_negative(epsilon=epsilon)
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self._beta1, self._beta2, self._epsilon = beta1, beta2, epsilon

    def _slots(self) -> list[Slot]:
        return [Slot("moment"), Slot("inf_norm"), Slot("beta1_pow_acc", self._option("beta1"), [1])]

    def _heeds_veto(self) -> bool:
        return type(self) is Adamax

    def _update(self, batch: Batch) -> None:
        beta1, beta2, epsilon = self._options("beta1", "beta2", "epsilon")
        _C.adamax_step(batch.columns, batch.rates, batch.decays, beta1, beta2, epsilon, self._veto)
