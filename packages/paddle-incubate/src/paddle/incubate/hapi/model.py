"""`Model` as a base class."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import paddle
from paddle import Tensor, nn, set_device
from paddle.incubate.hapi.loss import Loss
from paddle.static import InputSpec as Input

if TYPE_CHECKING:
    from paddle._typing import PlaceLike

__all__ = ["Input", "Loss", "Model", "set_device"]


def _delegated(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def delegate(self: Model, *args: Any, **kwargs: Any) -> Any:
        return method(self._loops or paddle.Model(self), *args, **kwargs)

    return delegate


class Model(nn.Layer):
    """A layer with the methods of `paddle.Model`. A subclass defines `forward`.

    Examples:
        >>> from paddle.incubate.hapi import Model
        >>> class Double(Model):
        ...     def forward(self, x):
        ...         return x * 2
        >>> Double().test_batch(np.array([1.0, 2.0]))
        [array([2., 4.])]
    """

    _loops: paddle.Model | None = None

    def prepare(
        self,
        optimizer: paddle.optimizer.Optimizer | None = None,
        loss_function: Callable[[list[Tensor], list[Tensor]], Any] | None = None,
        metrics: Any = None,
        inputs: Any = None,
        labels: Any = None,
        device: PlaceLike | None = None,
    ) -> None:
        """Choose how the network is trained and scored.

        Args:
            optimizer: Needed for training only.
            loss_function: A `Loss`.
            metrics: What to measure besides the loss.
            inputs: An `Input` for each argument of `forward`.
            labels: An `Input` for each label.
            device: The device to run on.
        """
        if device is not None:
            self.to(device=set_device(device))
        loops = self._loops = paddle.Model(self, inputs, labels)

        def loss(*values: Tensor) -> Any:
            count = loops._output_count
            return loss_function and loss_function(list(values[:count]), list(values[count:]))

        loops.prepare(optimizer, None if loss_function is None else loss, metrics)

    train_batch = _delegated(paddle.Model.train_batch)
    eval_batch = _delegated(paddle.Model.eval_batch)
    test_batch = _delegated(paddle.Model.predict_batch)
    fit = _delegated(paddle.Model.fit)
    evaluate = _delegated(paddle.Model.evaluate)
    predict = _delegated(paddle.Model.predict)
    save = _delegated(paddle.Model.save)
    load = _delegated(paddle.Model.load)
