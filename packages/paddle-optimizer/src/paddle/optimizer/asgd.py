"""The stochastic average gradient method (Schmidt et al., 2017)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle.framework.dtype import dtype
from paddle.optimizer._state import Batch, Slot
from paddle.optimizer.optimizer import Optimizer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.optimizer._checks import Clip, Decay, Parameters, Rate

__all__ = ["ASGD"]


class ASGD(Optimizer):
    """Moves against the mean of the last `batch_num` gradients.

    Args:
        learning_rate: A float or an `LRScheduler`.
        batch_num: The number of batches in an epoch.
        parameters: Tensors, or groups of them; see `Optimizer`.
        weight_decay: A regularizer, or the strength of an `L2Decay`.
        grad_clip: A rule such as `nn.ClipGradByGlobalNorm`.
        multi_precision: Whether half-precision parameters are updated through float32 copies.

    Examples:
        >>> x = paddle.to_tensor([1.0], stop_gradient=False)
        >>> (x * x).backward()
        >>> paddle.optimizer.ASGD(0.1, batch_num=4, parameters=[x]).step()
        >>> round(x.item(), 4)
        0.8
    """

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        batch_num: int = 1,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        multi_precision: bool = False,
        name: str | None = None,
    ) -> None:
        if not isinstance(batch_num, int) or batch_num <= 0:
            raise ValueError(f"batch_num must be a positive integer, but is {batch_num!r}.")
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self._n, self._multi_precision = batch_num, multi_precision

    def _slots(self) -> list[Slot]:
        # The sum of the kept gradients, the gradients themselves, and the count of steps.
        return [Slot("d"), Slot("y", leading=[self._n]), Slot("m", shape=[1], dtype=dtype.INT64)]

    def _heeds_veto(self) -> bool:
        return type(self) is ASGD

    def _update(self, batch: Batch) -> None:
        stepped, grads, sums, histories, counters = batch.columns
        places = [self._oldest_place(counter) for counter in counters]
        oldest = [
            _C.select(kept, 0, at) if isinstance(at, int) else _C.select(kept[at], 0, 0)
            for kept, at in zip(histories, places, strict=True)
        ]
        sizes = [_C.minimum(counter + 1, self._n) for counter in counters]
        _C.asgd_step([stepped, grads, sums, oldest, sizes], batch.rates, batch.decays, self._veto)
        taken = 1 if self._veto is None else _C.cast(_C.logical_not(self._veto), dtype.INT64)
        for kept, at, newest, counter in zip(histories, places, oldest, counters, strict=True):
            if not isinstance(at, int):
                kept[at] = newest
            _C.set_value(counter, counter + taken)

    def _oldest_place(self, counter: Tensor) -> int | Tensor:
        """A number, which selects a view; or a tensor, if reading that would wait for a GPU."""
        if self._n == 1:
            return 0
        return int(counter) % self._n if counter.is_cpu else counter % self._n
