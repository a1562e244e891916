"""Adam with decoupled weight decay (Loshchilov and Hutter, 2019)."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from paddle import _C
from paddle._tensor import Tensor
from paddle.optimizer._state import Batch
from paddle.optimizer.adam import Adam

if TYPE_CHECKING:
    from paddle._typing import FloatLike
    from paddle.optimizer._checks import Clip, Group, Parameters, Rate

__all__ = ["AdamW"]


class AdamW(Adam):
    """Adam, with each parameter also multiplied by `1 - rate * weight_decay` at each step.

    Args:
        learning_rate: A float or an `LRScheduler`.
        beta1: The decay of the gradient's running mean.
        beta2: The decay of the squared gradient's running mean.
        epsilon: Keeps the divisor away from zero.
        parameters: Tensors, or groups of them; see `Optimizer`.
        weight_decay: The strength of the decay.
        use_lowprecision_moment: Whether the moments are rounded to their parameter's dtype after
            each step.
        lr_ratio: Maps a parameter to a factor on its learning rate.
        apply_decay_param_fun: Says, from a parameter's `name`, whether it decays; by default all
            do.
        grad_clip: A rule such as `nn.ClipGradByGlobalNorm`.
        lazy_mode: Whether a sparse embedding is updated only in the rows that have a gradient.
        multi_precision: Whether half-precision parameters are updated through float32 copies.
        amsgrad: Whether to divide by the largest second moment so far.

    Examples:
        >>> x = paddle.to_tensor([1.0], stop_gradient=False)
        >>> (x * x).backward()
        >>> paddle.optimizer.AdamW(0.1, weight_decay=0.5, parameters=[x]).step()
        >>> round(x.item(), 4)
        0.85
    """

    _fuses_decay = False

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        beta1: FloatLike = 0.9,
        beta2: FloatLike = 0.999,
        epsilon: FloatLike = 1e-08,
        parameters: Parameters = None,
        weight_decay: FloatLike = 0.01,
        use_lowprecision_moment: bool = False,
        lr_ratio: Callable[[Tensor], float] | None = None,
        apply_decay_param_fun: Callable[[str], bool] | None = None,
        grad_clip: Clip = None,
        lazy_mode: bool = False,
        multi_precision: bool = False,
        amsgrad: bool = False,
        name: str | None = None,
    ) -> None:
        if not isinstance(weight_decay, int | float | np.number | Tensor):
            raise TypeError(f"weight_decay must be a number or a Tensor, but is {weight_decay!r}.")
        for function in (lr_ratio, apply_decay_param_fun):
            if function is not None and not callable(function):
                raise TypeError(f"expected a function or None, but got {function!r}.")
        self._weight_decay, self._use_lowprecision_moment = weight_decay, use_lowprecision_moment
        self._lr_ratio, self._apply_decay_param_fun = lr_ratio, apply_decay_param_fun
        super().__init__(
            learning_rate,
            beta1,
            beta2,
            epsilon,
            parameters,
            grad_clip=grad_clip,
            lazy_mode=lazy_mode,
            multi_precision=multi_precision,
            amsgrad=amsgrad,
            name=name,
        )

    def _group_defaults(self) -> Group:
        return {"weight_decay": self._weight_decay, "grad_clip": self._grad_clip}

    def _adopt(self, parameter: Tensor, group: Group) -> None:
        self._set_rate_factor(parameter, group)

    def _heeds_veto(self) -> bool:
        return type(self) is AdamW

    def _update(self, batch: Batch, decoupled: bool = True) -> None:
        params, columns, rates, _ = batch
        decay, decays_name = self._option("weight_decay"), self._apply_decay_param_fun
        decays = [decay if decays_name is None or decays_name(p.name) else 0.0 for p in params]
        if self._lr_ratio is not None:
            rates = [rate * self._lr_ratio(p) for rate, p in zip(rates, params, strict=True)]
        super()._update(Batch(params, columns, rates, decays), decoupled)
        if self._use_lowprecision_moment:
            for moments in columns[2:-2]:
                for param, moment in zip(params, moments, strict=True):
                    _C.set_value(moment, _C.cast(moment, param.dtype))
