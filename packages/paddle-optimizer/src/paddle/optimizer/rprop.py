"""Resilient propagation (Riedmiller and Braun, 1993)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle.optimizer._state import Batch, Slot
from paddle.optimizer.optimizer import Optimizer

if TYPE_CHECKING:
    from paddle.optimizer._checks import Clip, Parameters

__all__ = ["Rprop"]


class Rprop(Optimizer):
    """Follows only the gradient's sign, with one step size per element. Meant for full batches.

    Args:
        learning_rate: The first step size of every element.
        learning_rate_range: The least and the greatest step size.
        parameters: Tensors, or groups of them; see `Optimizer`.
        etas: The factors on a step size when the gradient's sign flips, and when it holds.
        grad_clip: A rule such as `nn.ClipGradByGlobalNorm`.
        multi_precision: Whether half-precision parameters are updated through float32 copies.

    Examples:
        >>> x = paddle.to_tensor([1.0], stop_gradient=False)
        >>> (x * x).backward()
        >>> paddle.optimizer.Rprop(0.1, parameters=[x]).step()
        >>> round(x.item(), 4)
        0.9
    """

    def __init__(
        self,
        learning_rate: float = 0.001,
        learning_rate_range: tuple[float, float] = (1e-05, 50),
        parameters: Parameters = None,
        etas: tuple[float, float] = (0.5, 1.2),
        grad_clip: Clip = None,
        multi_precision: bool = False,
        name: str | None = None,
    ) -> None:
        if not isinstance(learning_rate, float):
            raise TypeError(f"Rprop's learning_rate must be a float, but is {learning_rate!r}.")
        if not 0 < learning_rate_range[0] <= learning_rate <= learning_rate_range[1]:
            raise ValueError(
                f"learning_rate is {learning_rate}, but must lie within learning_rate_range "
                f"{learning_rate_range}, which must be positive."
            )
        if not 0 < etas[0] < 1 < etas[1]:
            raise ValueError(f"etas must satisfy 0 < etas[0] < 1 < etas[1], but is {etas}.")
        super().__init__(learning_rate, parameters, None, grad_clip, name)
        self._initial_learning_rate, self._multi_precision = learning_rate, multi_precision
        self._learning_rate_range, self._etas = learning_rate_range, etas

    def _slots(self) -> list[Slot]:
        return [Slot("prevs"), Slot("learning_rates", self._initial_learning_rate)]

    def _heeds_veto(self) -> bool:
        return type(self) is Rprop

    def _update(self, batch: Batch) -> None:
        _C.rprop_step(
            batch.columns,
            batch.rates,
            batch.decays,
            *self._etas,
            *self._learning_rate_range,
            self._veto,
        )
