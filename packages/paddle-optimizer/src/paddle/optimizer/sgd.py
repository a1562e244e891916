"""Plain stochastic gradient descent."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle.optimizer._state import Batch
from paddle.optimizer.optimizer import Optimizer

if TYPE_CHECKING:
    from paddle.optimizer._checks import Clip, Decay, Parameters, Rate

__all__ = ["SGD"]


class SGD(Optimizer):
    """Moves each parameter against its gradient: `x -= rate * grad`.

    Args:
        learning_rate: A float or an `LRScheduler`.
        parameters: Tensors, or groups of them; see `Optimizer`.
        weight_decay: A regularizer, or the strength of an `L2Decay`.
        grad_clip: A rule such as `nn.ClipGradByGlobalNorm`.
        multi_precision: Whether half-precision parameters are updated through float32 copies.

    Examples:
        >>> x = paddle.to_tensor([1.0], stop_gradient=False)
        >>> (x * x).backward()
        >>> paddle.optimizer.SGD(0.1, parameters=[x]).step()
        >>> round(x.item(), 4)
        0.8
    """

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        multi_precision: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self._multi_precision = multi_precision

    def _heeds_veto(self) -> bool:
        return type(self) is SGD

    def _update(self, batch: Batch) -> None:
        stepped, grads = batch.columns
        _C.sgd_step(stepped, grads, batch.rates, batch.decays, self._veto)
