"""Adam (Kingma and Ba, 2015)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle.optimizer._checks import fraction, not_negative
from paddle.optimizer._state import Batch, Slot
from paddle.optimizer.optimizer import Optimizer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import FloatLike
    from paddle.optimizer._checks import Clip, Decay, Parameters, Rate

__all__ = ["Adam"]


def _is_sparse(parameter: Tensor) -> bool:
    return "_has_sparse_gradient" in vars(parameter)


def _used_rows(grad: Tensor) -> Tensor:
    return _C.view(_C.nonzero(_C.any(grad != 0, 1)), [-1])


class Adam(Optimizer):
    """Divides the gradient's running mean by the root of its running mean square.

    Args:
        learning_rate: A float or an `LRScheduler`.
        beta1: The decay of the gradient's running mean.
        beta2: The decay of the squared gradient's running mean.
        epsilon: Keeps the divisor away from zero.
        parameters: Tensors, or groups of them; see `Optimizer`.
        weight_decay: A regularizer, or the strength of an `L2Decay`.
        grad_clip: A rule such as `nn.ClipGradByGlobalNorm`.
        lazy_mode: Whether a sparse embedding is updated only in the rows that have a gradient.
        multi_precision: Whether half-precision parameters are updated through float32 copies.
        use_multi_tensor: A hint with no effect: every step is one fused call.
        amsgrad: Whether to divide by the largest second moment so far.

    Examples:
        >>> x = paddle.to_tensor([1.0], stop_gradient=False)
        >>> (x * x).backward()
        >>> paddle.optimizer.Adam(0.1, parameters=[x]).step()
        >>> round(x.item(), 4)
        0.9
    """

    _moment1_acc_str, _moment2_acc_str = "moment1", "moment2"
    _beta1_pow_acc_str, _beta2_pow_acc_str = "beta1_pow_acc", "beta2_pow_acc"

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        beta1: FloatLike = 0.9,
        beta2: FloatLike = 0.999,
        epsilon: FloatLike = 1e-08,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        lazy_mode: bool = False,
        multi_precision: bool = False,
        use_multi_tensor: bool = False,
        amsgrad: bool = False,
        name: str | None = None,
    ) -> None:
        fraction(beta1=beta1, beta2=beta2)
        not_negative(epsilon=epsilon)
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self._beta1, self._beta2, self._epsilon = beta1, beta2, epsilon
        self._lazy_mode, self._multi_precision, self._amsgrad = lazy_mode, multi_precision, amsgrad

    def _slots(self) -> list[Slot]:
        return [
            Slot("moment1"),
            Slot("moment2"),
            *([Slot("moment2_max")] if self._amsgrad else []),
            Slot("beta1_pow_acc", self._option("beta1"), [1]),
            Slot("beta2_pow_acc", self._option("beta2"), [1]),
        ]

    def _heeds_veto(self) -> bool:
        return type(self) is Adam

    def _update(self, batch: Batch, decoupled: bool = False) -> None:
        *columns, powers1, powers2 = batch.columns
        if not self._option("lazy_mode"):
            self._adam_step(batch, decoupled)
            return
        # Step copies of the rows that have a gradient, and write those back.
        used = {i: _used_rows(columns[1][i]) for i, p in enumerate(batch.params) if _is_sparse(p)}
        parts = [[x[used[i]] if i in used else x for i, x in enumerate(c)] for c in columns]
        self._adam_step(batch._replace(columns=[*parts, powers1, powers2]), decoupled)
        for whole, part in zip(columns[:1] + columns[2:], parts[:1] + parts[2:], strict=True):
            for i, rows in used.items():
                whole[i][rows] = part[i]

    def _adam_step(self, batch: Batch, decoupled: bool) -> None:
        stepped, grads, moments1, moments2, *maxima, powers1, powers2 = batch.columns
        _C.adam_step(
            stepped,
            grads,
            moments1,
            moments2,
            maxima[0] if maxima else [],
            powers1,
            powers2,
            batch.rates,
            batch.decays,
            self._option("beta1"),
            self._option("beta2"),
            self._option("epsilon"),
            decoupled,
            self._veto,
        )
