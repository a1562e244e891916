"""Layer-wise adaptive moments (You et al., 2020)."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from paddle import _C
from paddle.optimizer._checks import fraction, not_negative
from paddle.optimizer._state import Batch, Slot
from paddle.optimizer.optimizer import Optimizer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.optimizer._checks import Clip, Parameters, Rate

__all__ = ["Lamb"]


class Lamb(Optimizer):
    """Adam for large batches: each update is scaled to the norm of its parameter.

    Args:
        learning_rate: A float or an `LRScheduler`.
        lamb_weight_decay: The strength of the decoupled decay.
        beta1: The decay of the gradient's running mean.
        beta2: The decay of the squared gradient's running mean.
        epsilon: Keeps the divisor away from zero.
        parameters: Tensors, or groups of them; see `Optimizer`.
        grad_clip: A rule such as `nn.ClipGradByGlobalNorm`.
        exclude_from_weight_decay_fn: Says, from a parameter, whether it is spared the decay.
        multi_precision: Whether half-precision parameters are updated through float32 copies.
        always_adapt: Whether to scale the updates of parameters without decay too.

    Examples:
        >>> x = paddle.to_tensor([1.0], stop_gradient=False)
        >>> (x * x).backward()
        >>> paddle.optimizer.Lamb(0.1, parameters=[x]).step()
        >>> round(x.item(), 4)
        0.9
    """

    _fuses_decay = False

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        lamb_weight_decay: float = 0.01,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-06,
        parameters: Parameters = None,
        grad_clip: Clip = None,
        exclude_from_weight_decay_fn: Callable[[Tensor], bool] | None = None,
        multi_precision: bool = False,
        always_adapt: bool = False,
        name: str | None = None,
    ) -> None:
        fraction(beta1=beta1, beta2=beta2)
        not_negative(epsilon=epsilon)
        super().__init__(learning_rate, parameters, None, grad_clip, name)
        self._beta1, self._beta2, self._epsilon = beta1, beta2, epsilon
        self._lamb_weight_decay = lamb_weight_decay
        self._exclude_from_weight_decay_fn = exclude_from_weight_decay_fn
        self._multi_precision, self.always_adapt = multi_precision, always_adapt

    def _slots(self) -> list[Slot]:
        powers = [Slot(f"{beta}_pow_acc", self._option(beta), [1]) for beta in ("beta1", "beta2")]
        return [Slot("moment1"), Slot("moment2"), *powers]

    def _heeds_veto(self) -> bool:
        return type(self) is Lamb

    def _update(self, batch: Batch) -> None:
        decay, exempt = self._option("lamb_weight_decay"), self._exclude_from_weight_decay_fn
        decays = [0.0 if exempt is not None and exempt(p) else decay for p in batch.params]
        beta1, beta2, epsilon = self._options("beta1", "beta2", "epsilon")
        _C.lamb_step(
            batch.columns, batch.rates, decays, beta1, beta2, epsilon, self.always_adapt, self._veto
        )
