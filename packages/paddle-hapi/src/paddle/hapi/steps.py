"""The half of `Model` that handles one batch."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, TypeVar

import numpy as np

import paddle
from paddle import _job
from paddle._errors import invalid_type, require
from paddle._tensor import Tensor
from paddle.framework.mode import active, recording
from paddle.hapi.precision import MixedPrecision
from paddle.metric import Metric

if TYPE_CHECKING:
    from paddle._typing import Array
    from paddle.nn import Layer
    from paddle.optimizer import Optimizer

BatchResult: TypeAlias = "list[Any] | tuple[list[Array], list[Any]]"

_P = ParamSpec("_P")
_R = TypeVar("_R")

_TENSOR_LIKE = (np.ndarray, np.generic, list, tuple, int, float)


def eagerly(method: Callable[_P, _R]) -> Callable[_P, _R]:
    """Decorates what a `Model` does, which is the same in static mode and needs no program."""

    @functools.wraps(method)
    def run(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        if active.recorder is None:
            return method(*args, **kwargs)
        with recording(None):
            return method(*args, **kwargs)

    return run


def as_list(value: Any) -> list[Any]:
    """The elements of a list or a tuple; None has none, and anything else is its own."""
    if value is None:
        return []
    return list(value) if isinstance(value, (list, tuple)) else [value]


def _tensors(values: Any) -> list[Any]:
    return [paddle.to_tensor(v) if isinstance(v, _TENSOR_LIKE) else v for v in as_list(values)]


def _array(value: Any) -> Any:
    return value.numpy() if isinstance(value, Tensor) else value


def _argument_names(network: Layer) -> list[str] | None:
    """The names of the positional parameters of `forward`; None if it takes any number."""
    parameters = inspect.signature(network.forward).parameters.values()
    if any(p.kind is p.VAR_POSITIONAL for p in parameters):
        return None
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]


class BatchSteps:
    """A network with its optimizer, loss and metrics."""

    def __init__(self, network: Layer, inputs: Any = None, labels: Any = None) -> None:
        if not isinstance(network, paddle.nn.Layer):
            raise invalid_type(f"network must be a Layer, but is a {type(network).__name__}.")
        self.network = network
        self.mode = "train"
        self.stop_training = False
        names = _argument_names(network)
        if isinstance(inputs, dict):
            inputs = [inputs[name] for name in names or inputs if name in inputs]
        self._inputs, self._labels = as_list(inputs), as_list(labels)
        for spec in self._inputs + self._labels:
            if not hasattr(spec, "shape"):
                raise invalid_type(f"an input or label spec needs a shape, but is {spec!r}.")
        self._input_count = len(self._inputs) or (None if names is None else len(names))
        self._last_inputs: list[tuple[list[int], paddle.dtype]] = []
        self._output_count = 0
        self._parallel: Any = None
        self._optimizer: Optimizer | None = None
        self._loss: Callable[..., Any] | None = None
        self._metrics: list[Metric] = []
        self._precision = MixedPrecision(None)

    @eagerly
    def prepare(
        self,
        optimizer: Optimizer | None = None,
        loss: Callable[..., Any] | None = None,
        metrics: Metric | Sequence[Metric] | None = None,
        amp_configs: str | dict[str, Any] | None = None,
    ) -> None:
        """Choose how the network is trained and scored.

        Args:
            optimizer: Needed for training only.
            loss: Takes the outputs and then the labels, and returns one loss or a list of them.
            metrics: What to measure besides the loss.
            amp_configs: The level of mixed precision, "O0" (none), "O1" or "O2"; or a dict with the
                "level" and further arguments of `amp.auto_cast` and `amp.GradScaler`.

        Examples:
            >>> model = paddle.Model(nn.Linear(4, 3))
            >>> model.prepare(loss=nn.CrossEntropyLoss(), metrics=paddle.metric.Accuracy())
        """
        if loss is not None and not callable(loss):
            raise invalid_type(f"loss must be a Layer or a function, but is {loss!r}.")
        for metric in as_list(metrics):
            require(isinstance(metric, Metric), f"{metric!r} is not a paddle.metric.Metric.")
        if optimizer is not None and not optimizer._parameter_list:  # Static mode allows this.
            optimizer._parameter_list.extend(self.network.parameters())
        self._precision = MixedPrecision(amp_configs)
        self._precision.decorate(self.network, optimizer)
        is_parallel = self._parallel is not None or hasattr(self.network, "no_sync")
        if optimizer is not None and _job.workers() > 1 and not is_parallel:
            # Its hooks on the parameters do the work, so it need only be kept.
            self._parallel = _job.distributed("parallel").DataParallel(self.network)
        self._optimizer, self._loss, self._metrics = optimizer, loss, as_list(metrics)

    @eagerly
    def train_batch(self, inputs: Any, labels: Any = None, update: bool = True) -> BatchResult:
        """Train on one batch.

        Args:
            inputs: An array or a tensor, or a list with one for each input.
            labels: The same for the labels.
            update: Whether to step the optimizer; if not, the gradients add up until it does.

        Returns:
            The losses as arrays; with metrics, a pair of those and the metrics on this batch.

        Examples:
            >>> model = paddle.Model(nn.Linear(2, 1))
            >>> model.prepare(paddle.optimizer.SGD(0.1, model.parameters()), nn.MSELoss())
            >>> model.train_batch([paddle.zeros([4, 2])], [paddle.ones([4, 1])])
            [array(1., dtype=float32)]
        """
        _, loss = self._require_training()
        values = self._forward("train", inputs) + _tensors(labels)
        losses = as_list(loss(*values))
        self._precision.scaler.scale(sum(losses[1:], losses[0])).backward()
        if update:
            self._update()
        return self._result(losses, values)

    @eagerly
    def eval_batch(self, inputs: Any, labels: Any = None) -> BatchResult:
        """Score one batch.

        Args:
            inputs: An array or a tensor, or a list with one for each input.
            labels: The same for the labels.

        Returns:
            The losses as arrays, or the metrics on this batch, or a pair if there are both.

        Examples:
            >>> model = paddle.Model(nn.ReLU())
            >>> model.prepare(loss=nn.L1Loss())
            >>> model.eval_batch([paddle.ones([4])], [paddle.zeros([4])])
            [array(1., dtype=float32)]
        """
        with paddle.no_grad():
            values = self._forward("eval", inputs) + _tensors(labels)
            return self._result([] if self._loss is None else as_list(self._loss(*values)), values)

    @eagerly
    def predict_batch(self, inputs: Any) -> list[Array]:
        """The network's outputs for one batch, as arrays.

        Args:
            inputs: An array or a tensor, or a list with one for each input.

        Examples:
            >>> paddle.Model(nn.ReLU()).predict_batch(np.array([-1.0, 2.0]))
            [array([0., 2.])]
        """
        with paddle.no_grad():
            return [_array(output) for output in self._forward("test", inputs)]

    def _result(self, losses: list[Tensor], outputs_and_labels: list[Any]) -> BatchResult:
        arrays = [_array(loss) for loss in losses]
        scores = [
            metric.update(*map(_array, as_list(metric.compute(*outputs_and_labels))))
            for metric in self._metrics
        ]
        return (arrays, scores) if arrays and scores else arrays or scores

    def _require_training(self) -> tuple[Optimizer, Callable[..., Any]]:
        if self._optimizer is None or self._loss is None:
            raise AssertionError("training needs an optimizer and a loss; pass both to prepare().")
        return self._optimizer, self._loss

    def _forward(self, mode: str, inputs: Any) -> list[Any]:
        inputs = _tensors(inputs)
        self.mode = mode
        if mode == "train":
            self.network.train()
        else:
            self.network.eval()
        self._last_inputs = [(x.shape, x.dtype) for x in inputs if isinstance(x, Tensor)]
        with self._precision.auto_cast:
            outputs = as_list(self.network(*inputs))
        self._output_count = len(outputs)
        return [self._precision.restore(output) for output in outputs]

    def _update(self) -> None:
        optimizer, _ = self._require_training()
        self._precision.scaler.step(optimizer)
        self._precision.scaler.update()
        optimizer.clear_grad()

    def _split(self, fields: list[Any], labelled: bool) -> tuple[list[Any], list[Any]]:
        """The fields of a batch, as inputs and labels."""
        count = self._input_count
        if count is None:
            count = max(len(fields) - (len(self._labels) or int(labelled)), 1)
        return fields[:count], fields[count:]
