"""Gradient descent with momentum."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle.optimizer._state import Batch, Slot
from paddle.optimizer.optimizer import Optimizer

if TYPE_CHECKING:
    from paddle.optimizer._checks import Clip, Decay, Parameters, Rate

__all__ = ["Momentum"]


class Momentum(Optimizer):
    """Follows a velocity: `v = momentum * v + grad`, then `x -= rate * v`.

    Args:
        learning_rate: A float or an `LRScheduler`.
        momentum: The share of the velocity that a step keeps.
        parameters: Tensors, or groups of them; see `Optimizer`.
        use_nesterov: Whether to look ahead: `x -= rate * (grad + momentum * v)`.
        weight_decay: A regularizer, or the strength of an `L2Decay`.
        grad_clip: A rule such as `nn.ClipGradByGlobalNorm`.
        multi_precision: Whether half-precision parameters are updated through float32 copies.
        rescale_grad: A factor on each gradient, before L2 decay is added.
        use_multi_tensor: A hint with no effect: every step is one fused call.

    Examples:
        >>> x = paddle.to_tensor([1.0], stop_gradient=False)
        >>> (x * x).backward()
        >>> paddle.optimizer.Momentum(0.1, 0.9, parameters=[x]).step()
        >>> round(x.item(), 4)
        0.8
    """

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        momentum: float = 0.9,
        parameters: Parameters = None,
        use_nesterov: bool = False,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        multi_precision: bool = False,
        rescale_grad: float = 1.0,
        use_multi_tensor: bool = False,
        name: str | None = None,
    ) -> None:
        if learning_rate is None or momentum is None:
            raise ValueError(
                f"learning_rate and momentum must be set: {learning_rate}, {momentum}."
            )
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self._momentum, self._use_nesterov = momentum, use_nesterov
        self._multi_precision, self._rescale_grad = multi_precision, rescale_grad

    def _slots(self) -> list[Slot]:
        return [Slot("velocity")]

    def _heeds_veto(self) -> bool:
        return type(self) is Momentum

    def _update(self, batch: Batch) -> None:
        stepped, grads, velocities = batch.columns
        momentum, nesterov, scale = self._options("momentum", "use_nesterov", "rescale_grad")
        _C.momentum_step(
            stepped,
            grads,
            velocities,
            batch.rates,
            batch.decays,
            momentum,
            bool(nesterov),
            scale,
            self._veto,
        )
