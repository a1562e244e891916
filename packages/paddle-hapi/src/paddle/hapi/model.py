"""`Model`: the loops for training, evaluation and prediction."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

import paddle
from paddle import _job
from paddle._errors import invalid_argument, precondition_not_met, require
from paddle._files import together
from paddle.hapi.callbacks import (
    Callback,
    EarlyStopping,
    LRScheduler,
    ModelCheckpoint,
    ProgBarLogger,
)
from paddle.hapi.callbacks.base import CallbackList, Logs
from paddle.hapi.checkpoint import ResumePoint, load_weights
from paddle.hapi.model_summary import summary
from paddle.hapi.steps import BatchSteps, as_list, eagerly
from paddle.io import DataLoader, Dataset, DistributedBatchSampler, IterableDataset
from paddle.utils import flatten

if TYPE_CHECKING:
    from paddle._typing import Array, DTypeLike

__all__ = ["Model"]

Data: TypeAlias = "Dataset[Any] | Array | Iterable[Any]"
Callbacks: TypeAlias = Callback | Sequence[Callback] | None
Path: TypeAlias = str | os.PathLike[str]


def _batches(
    data: Data, batch_size: int, num_workers: int, training: tuple[bool, bool] | None = None
) -> Any:
    """A loader for a dataset or an array; anything else is taken to yield batches already.

    `training` is whether to shuffle and to drop a short batch. Only then do the processes of a job
    share the samples out: each evaluates on all, so that all make the same decisions.
    """
    shuffle, drop_last = training or (False, False)
    if isinstance(data, IterableDataset):
        return DataLoader(data, batch_size=batch_size, drop_last=drop_last, num_workers=num_workers)
    if isinstance(data, Dataset | np.ndarray):
        count, rank = (None, None) if training else (1, 0)
        sampler = DistributedBatchSampler(data, batch_size, count, rank, shuffle, drop_last)
        return DataLoader(data, batch_sampler=sampler, num_workers=num_workers)
    return data


def _count_steps(batches: Any, limit: int | None = None) -> int | None:
    try:
        return len(batches) if limit is None else min(len(batches), limit)
    except TypeError:
        return None


def _stack(batches: Sequence[Array]) -> Array:
    """Paddle makes a row of each one-axis batch, which a short last batch does not allow."""
    is_ragged = len({batch.shape for batch in batches}) > 1
    return np.concatenate(batches) if is_ragged else np.vstack(batches)


def _check_positive(**values: int | None) -> None:
    for name, value in values.items():
        require(value is None or value > 0, f"{name} must be positive, but is {value!r}.")


class Model(BatchSteps):
    """A network together with the loops that train, evaluate and apply it.

    The first fields of each batch are the network's inputs, and the rest are labels.

    Args:
        network: The layer to run.
        inputs: A spec (anything with `shape` and `dtype`) for each input, in a list or a dict by
            argument name. By default there is one input for each argument of `forward`.
        labels: A spec for each label.

    Examples:
        >>> x = paddle.to_tensor([[1.0, 0.0], [0.0, 1.0]])
        >>> data = paddle.io.TensorDataset([x, paddle.to_tensor([0, 1])])
        >>> model = paddle.Model(nn.Linear(2, 2))
        >>> sgd = paddle.optimizer.SGD(1.0, model.parameters())
        >>> model.prepare(sgd, nn.CrossEntropyLoss(), paddle.metric.Accuracy())
        >>> model.fit(data, epochs=10, verbose=0)
        >>> model.evaluate(data, verbose=0)["acc"]
        1.0
    """

    @eagerly
    def fit(
        self,
        train_data: Data | None = None,
        eval_data: Data | None = None,
        batch_size: int | Sequence[int] = 1,
        epochs: int = 1,
        eval_freq: int = 1,
        log_freq: int = 10,
        save_dir: Path | None = None,
        save_freq: int = 1,
        verbose: int = 2,
        drop_last: bool = False,
        shuffle: bool = True,
        num_workers: int = 0,
        callbacks: Callbacks = None,
        accumulate_grad_batches: int = 1,
        num_iters: int | None = None,
        *,
        resume: bool = False,
    ) -> None:
        """Train the network.

        Args:
            train_data: A dataset, or a `DataLoader` or another iterable of batches.
            eval_data: The same, to evaluate on between epochs.
            batch_size: The size of a dataset's batches, or one for training and one for evaluation.
            epochs: The number of passes over `train_data`.
            eval_freq: The number of epochs between evaluations, starting with the first.
            log_freq: The number of steps between progress reports.
            save_dir: Where to save checkpoints; None saves nothing.
            save_freq: The number of epochs between checkpoints, starting with the first.
            verbose: 0 is silent, 1 draws a bar, 2 prints lines.
            drop_last: Whether to leave out a dataset's short last batch in training.
            shuffle: Whether to train on a dataset in a different order in each epoch.
            num_workers: The number of processes that read a dataset.
            callbacks: What to call around each epoch and step.
            accumulate_grad_batches: The number of batches whose gradients add up to one update.
            num_iters: The total number of steps to train for, in place of `epochs`.
            resume: Whether to carry on from the last checkpoint in `save_dir`, if there is one.
                Weights, optimizer, random generators and callbacks all go back to that point, so
                the run ends as if it had never been interrupted.

        Examples:
            >>> model = paddle.Model(nn.Linear(2, 1))
            >>> model.prepare(paddle.optimizer.SGD(0.1, model.parameters()), nn.MSELoss())
            >>> data = paddle.io.TensorDataset([paddle.ones([4, 2]), paddle.ones([4, 1])])
            >>> model.fit(data, epochs=2, save_dir="run", resume=True, verbose=0)
        """
        if train_data is None:
            raise AssertionError("fit needs train_data.")
        optimizer, _ = self._require_training()
        _check_positive(
            eval_freq=eval_freq,
            accumulate_grad_batches=accumulate_grad_batches,
            num_iters=num_iters,
        )
        sizes = as_list(batch_size)
        require(len(sizes) in (1, 2), f"batch_size must be one or two sizes, not {batch_size!r}.")
        training = _batches(train_data, sizes[0], num_workers, (shuffle, drop_last))
        testing = None if eval_data is None else _batches(eval_data, sizes[-1], num_workers)
        steps = _count_steps(training)
        if num_iters is not None:
            epochs = -(-num_iters // steps) if steps else num_iters

        hooks = self._callbacks(
            callbacks, log_freq, verbose, epochs, _count_steps(training, num_iters)
        )
        checkpoint = self._add_training_callbacks(hooks, save_freq, save_dir)
        point = None
        if checkpoint.save_dir:
            point = ResumePoint(
                checkpoint.save_dir,
                self.network,
                optimizer,
                [training, testing],
                hooks,
                self._precision.scaler,
            )
        elif resume:
            raise invalid_argument("resume=True needs the save_dir that holds the checkpoints.")

        hooks.hook("on_train_begin")(None)
        start, done, self.stop_training = point.restore() if point and resume else (0, 0, False)
        logs: Logs = {}
        for epoch in range(start, epochs):
            left = None if num_iters is None else num_iters - done
            if self.stop_training or (left is not None and left <= 0):
                break
            hooks.hook("on_epoch_begin")(epoch, None)
            logs = self._train_epoch(training, left, accumulate_grad_batches, hooks)
            taken = logs["step"] + 1
            done += taken
            self._agree()
            hooks.hook("on_epoch_end")(epoch, logs)
            if testing is not None and epoch % eval_freq == 0:
                logs = self._evaluate(testing, None, hooks)
            is_whole_epoch = taken != left or taken == steps
            if point and is_whole_epoch and epoch % checkpoint.save_freq == 0 and not _job.rank():
                point.save(epoch + 1, done, self.stop_training)
        hooks.hook("on_train_end")(logs)
        self._agree()

    def _agree(self) -> None:
        """Wait for the first process of a job, and take its running statistics."""
        if _job.workers() > 1:
            _job.distributed("parallel").sync_params_buffers(self.network)

    @eagerly
    def evaluate(
        self,
        eval_data: Data,
        batch_size: int = 1,
        log_freq: int = 10,
        verbose: int = 2,
        num_workers: int = 0,
        callbacks: Callbacks = None,
        num_iters: int | None = None,
    ) -> dict[str, Any]:
        """Score the network.

        Args:
            eval_data: A dataset, or a `DataLoader` or another iterable of batches.
            batch_size: The size of a dataset's batches.
            log_freq: The number of steps between progress reports.
            verbose: 0 is silent, 1 draws a bar, 2 prints lines.
            num_workers: The number of processes that read a dataset.
            callbacks: What to call around each step.
            num_iters: The most batches to read.

        Returns:
            Each metric over all the data, and under "loss" the losses of the last batch.

        Examples:
            >>> model = paddle.Model(nn.ReLU())
            >>> model.prepare(loss=nn.L1Loss())
            >>> model.evaluate([(paddle.ones([4]), paddle.zeros([4]))], verbose=0)
            {'loss': [1.0]}
        """
        _check_positive(num_iters=num_iters)
        hooks = self._callbacks(callbacks, log_freq, verbose)
        logs = self._evaluate(_batches(eval_data, batch_size, num_workers), num_iters, hooks)
        if not logs:
            raise invalid_argument("eval_data gave no batches.")
        return {name: logs[name] for name in self._metrics_name()}

    @eagerly
    def predict(
        self,
        test_data: Data,
        batch_size: int = 1,
        num_workers: int = 0,
        stack_outputs: bool = False,
        verbose: int = 1,
        callbacks: Callbacks = None,
    ) -> list[Any]:
        """Apply the network.

        Args:
            test_data: A dataset, or a `DataLoader` or another iterable of batches.
            batch_size: The size of a dataset's batches.
            num_workers: The number of processes that read a dataset.
            stack_outputs: Whether to join the batches of each output into one array.
            verbose: 0 is silent, 1 draws a bar, 2 prints lines.
            callbacks: What to call around each step.

        Returns:
            For each output of the network, a tuple with an array for each batch, or one array.

        Examples:
            >>> rows = np.array([[-1.0, 2.0], [3.0, -4.0]])
            >>> paddle.Model(nn.ReLU()).predict(rows, stack_outputs=True, verbose=0)[0].tolist()
            [[0.0, 2.0], [3.0, 0.0]]
        """
        batches = _batches(test_data, batch_size, num_workers)
        hooks = self._callbacks(callbacks, 1, verbose, metrics=[])
        results = []

        def step(number: int, fields: list[Any], logs: Logs) -> None:
            results.append(self.predict_batch(self._split(fields, labelled=False)[0]))

        hooks.hook("on_predict_begin")({"steps": _count_steps(batches)})
        hooks.hook("on_predict_end")(self._run("predict", batches, None, hooks, step))
        outputs = list(zip(*results, strict=True))
        return [_stack(output) for output in outputs] if stack_outputs else outputs

    @eagerly
    def save(self, path: Path, training: bool = True) -> None:
        """Save the weights as `path`.pdparams, and any optimizer state as `path`.pdopt.

        Args:
            path: The files' name without its suffix; missing directories are made.
            training: If False, export the network for inference instead, as `paddle.jit.save`
                does. Its inputs are the model's specs, or else like the last batch's.

        Examples:
            >>> paddle.Model(nn.Linear(2, 1)).save("checkpoints/first")
        """
        prefix = os.fspath(path)
        require(os.path.basename(prefix), f"path must end in a file name, but is {prefix!r}.")
        if _job.rank():  # The first process of a job writes for all.
            return
        if not training:
            self._export(prefix)
            return
        with together():
            paddle.save(self.network.state_dict(), prefix + ".pdparams")
            if self._optimizer is not None and (state := self._optimizer.state_dict()):
                paddle.save(state, prefix + ".pdopt")
            if state := self._precision.scaler.state_dict():
                paddle.save(state, prefix + ".pdscaler")

    @eagerly
    def load(self, path: Path, skip_mismatch: bool = False, reset_optimizer: bool = False) -> None:
        """Load what `save` wrote.

        Args:
            path: The files' name, with or without its suffix.
            skip_mismatch: Whether to warn, and go on, when a weight is absent or has another shape.
            reset_optimizer: Whether to leave the optimizer's state unread.

        Examples:
            >>> paddle.Model(nn.Linear(2, 1)).save("weights")
            >>> paddle.Model(nn.Linear(2, 1)).load("weights")
        """
        prefix = os.fspath(path).removesuffix(".pdparams").removesuffix(".pdopt")
        require(os.path.isfile(prefix + ".pdparams"), f"there is no file {prefix}.pdparams.")
        load_weights(self.network, prefix + ".pdparams", skip_mismatch)
        if self._optimizer and not reset_optimizer and os.path.isfile(prefix + ".pdopt"):
            self._optimizer.set_state_dict(paddle.load(prefix + ".pdopt"))
        if not reset_optimizer and os.path.isfile(prefix + ".pdscaler"):
            self._precision.scaler.load_state_dict(paddle.load(prefix + ".pdscaler"))

    def parameters(self) -> Sequence[paddle.Tensor]:
        """The network's parameters.

        Examples:
            >>> len(paddle.Model(nn.Linear(2, 1)).parameters())
            2
        """
        return self.network.parameters()

    @eagerly
    def summary(
        self, input_size: Any = None, dtype: DTypeLike | Sequence[DTypeLike] | None = None
    ) -> dict[str, int]:
        """Print `paddle.summary` of the network.

        Args:
            input_size: The inputs' shapes; by default those of the specs, or of the last batch.
            dtype: Their dtypes.

        Examples:
            >>> paddle.Model(nn.Linear(2, 1)).summary((1, 2))  # doctest: +ELLIPSIS
            ---...
            {'total_params': 3, 'trainable_params': 3}
        """
        if input_size is None and self._inputs:
            input_size = self._inputs
        elif input_size is None:
            if not self._last_inputs:
                raise invalid_argument("summary needs input_size, since the model has no specs.")
            input_size = [shape for shape, _ in self._last_inputs]
            dtype = dtype or [kind for _, kind in self._last_inputs]
        return summary(self.network, input_size, dtype)

    def _export(self, prefix: str) -> None:
        spec = paddle.static.InputSpec
        specs = [spec(x.shape, x.dtype, getattr(x, "name", None)) for x in self._inputs] or [
            spec([None, *shape[1:]] if shape else [], dtype) for shape, dtype in self._last_inputs
        ]
        if not specs:
            raise precondition_not_met(
                "exporting needs the inputs' shapes: give Model its `inputs`, or run a batch first."
            )
        paddle.jit.save(self.network, prefix, input_spec=specs)

    def _metrics_name(self) -> list[str]:
        names = [] if self._loss is None else ["loss"]
        return names + [name for metric in self._metrics for name in as_list(metric.name())]

    def _callbacks(
        self,
        given: Callbacks,
        log_freq: int,
        verbose: int,
        epochs: int | None = None,
        steps: int | None = None,
        metrics: list[str] | None = None,
    ) -> CallbackList:
        hooks = CallbackList(as_list(given))
        if (
            verbose
            and not _job.rank()
            and not any(isinstance(callback, ProgBarLogger) for callback in hooks)
        ):
            hooks.insert(0, ProgBarLogger(log_freq, verbose))
        self._params = {
            "batch_size": None,
            "epochs": epochs,
            "steps": steps,
            "verbose": verbose,
            "metrics": self._metrics_name() if metrics is None else metrics,
        }
        for callback in hooks:
            self._introduce(callback)
        return hooks

    def _introduce(self, callback: Callback) -> Callback:
        callback.set_model(self)
        callback.set_params(self._params)
        return callback

    def _add_training_callbacks(
        self, hooks: CallbackList, save_freq: int, save_dir: Path | None
    ) -> ModelCheckpoint:
        for default in (ModelCheckpoint(save_freq, save_dir), LRScheduler()):
            if not any(isinstance(callback, type(default)) for callback in hooks):
                hooks.append(self._introduce(default))
        for callback in hooks:
            if isinstance(callback, EarlyStopping):
                callback.save_dir = save_dir or callback.save_dir
        return next(callback for callback in hooks if isinstance(callback, ModelCheckpoint))

    def _run(
        self,
        mode: str,
        batches: Iterable[Any],
        limit: int | None,
        hooks: CallbackList,
        step: Callable[[int, list[Any], Logs], None],
    ) -> Logs:
        """One pass over the data, which returns the logs of its last step."""
        begin, end = hooks.hook(f"on_{mode}_batch_begin"), hooks.hook(f"on_{mode}_batch_end")
        logs: Logs = {}
        for number, batch in enumerate(islice(batches, limit)):
            fields = flatten(batch)
            begin(number, logs)
            step(number, fields, logs)
            shape = getattr(fields[0], "shape", None)
            logs.update(step=number, batch_size=shape[0] if shape else 1)
            end(number, logs)
        return logs

    def _log_scores(self, losses: list[Array], logs: Logs) -> None:
        if losses:
            logs["loss"] = [
                loss.item() if loss.size == 1 else float(loss.mean()) for loss in losses
            ]
        for metric in self._metrics:
            logs.update(zip(as_list(metric.name()), as_list(metric.accumulate()), strict=True))

    def _reset_metrics(self) -> None:
        for metric in self._metrics:
            metric.reset()

    def _train_epoch(
        self, batches: Iterable[Any], limit: int | None, accumulate: int, hooks: CallbackList
    ) -> Logs:
        steps = _count_steps(batches, limit)
        updated = True

        def step(number: int, fields: list[Any], logs: Logs) -> None:
            nonlocal updated
            updated = (number + 1) % accumulate == 0 or number + 1 == steps
            result = self.train_batch(*self._split(fields, labelled=True), updated)
            self._log_scores(result[0] if isinstance(result, tuple) else result, logs)

        self._reset_metrics()
        logs = self._run("train", batches, limit, hooks, step)
        if not logs:
            raise invalid_argument(
                "train_data gave no batches: it is empty, shorter than one batch with drop_last, "
                "or an iterator that an earlier epoch used up."
            )
        if not updated:  # A stream ended in the middle of a group.
            self._update()
        self._reset_metrics()
        return logs

    def _evaluate(self, batches: Iterable[Any], limit: int | None, hooks: CallbackList) -> Logs:
        def step(number: int, fields: list[Any], logs: Logs) -> None:
            result = self.eval_batch(*self._split(fields, labelled=True))
            losses = result[0] if isinstance(result, tuple) else result
            self._log_scores([] if self._loss is None else losses, logs)

        self._reset_metrics()
        settings = {"steps": _count_steps(batches, limit), "metrics": self._metrics_name()}
        hooks.hook("on_eval_begin")(settings)
        logs = self._run("eval", batches, limit, hooks, step)
        self._reset_metrics()
        hooks.hook("on_eval_end")(logs)
        return logs
