"""The `Metric` protocol, and the metrics for classification."""

from __future__ import annotations

import abc
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import paddle
from paddle._arguments import check_rank, one_of
from paddle._errors import invalid_argument
from paddle._op import op, overwrite
from paddle._tensor import Tensor

if TYPE_CHECKING:
    from paddle._typing import Array

__all__ = ["Accuracy", "Auc", "Metric", "Precision", "Recall", "accuracy"]


def _array(value: Tensor | Array, name: str) -> Array:
    if isinstance(value, Tensor):
        return (value.astype("float32") if value.dtype == paddle.bfloat16 else value).numpy()
    if not isinstance(value, np.ndarray | np.generic):
        raise invalid_argument(f"{name} must be a Tensor or an array, not {type(value).__name__}.")
    return np.asarray(value)


def _paired(scores: Array, labels: Tensor | Array) -> tuple[Array, Array]:
    truth = _array(labels, "labels")
    if scores.size != truth.size:
        raise invalid_argument(f"there are {scores.size} predictions, but {truth.size} labels.")
    return scores.ravel(), truth.ravel()


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


class Metric(abc.ABC):
    """A score that is gathered batch by batch.

    `Model` passes the network's outputs and the labels to `compute`, and its results, as arrays,
    to `update`.

    Examples:
        >>> class WorstError(paddle.metric.Metric):
        ...     worst = 0.0
        ...
        ...     def name(self):
        ...         return "worst"
        ...
        ...     def reset(self):
        ...         self.worst = 0.0
        ...
        ...     def update(self, pred, label):
        ...         self.worst = max(self.worst, float(abs(pred - label).max()))
        ...
        ...     def accumulate(self):
        ...         return self.worst
        >>> metric = WorstError()
        >>> metric.update(np.array([1.0, 4.0]), np.array([1.5, 2.0]))
        >>> metric.accumulate()
        2.0
    """

    def __init__(self) -> None:  # noqa: B027
        pass

    @abc.abstractmethod
    def reset(self) -> None:
        """Forget every batch."""

    @abc.abstractmethod
    def update(self, *args: Any, **kwargs: Any) -> Any:
        """Take one batch into account."""

    @abc.abstractmethod
    def accumulate(self) -> Any:
        """The score, or a list of scores, over the batches since the last `reset`."""

    @abc.abstractmethod
    def name(self) -> str | list[str]:
        """A name for each score."""

    def compute(self, *args: Any, **kwargs: Any) -> Any:
        """Reduce the output and label tensors to what `update` needs; by default, keep them."""
        return args


class Accuracy(Metric):
    """The share of samples whose label is among the `k` highest scores.

    Args:
        topk: The values of `k` to report.
        name: What the scores are called; "acc" by default.

    Examples:
        >>> metric = paddle.metric.Accuracy(topk=(1, 2))
        >>> scores = paddle.to_tensor([[0.1, 0.6, 0.3], [0.7, 0.2, 0.1]])
        >>> metric.update(metric.compute(scores, paddle.to_tensor([2, 0])))
        [0.5, 1.0]
    """

    total: list[float]
    count: list[int]

    def __init__(
        self, topk: Sequence[int] = (1,), name: str | None = None, *args: Any, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        if not topk or min(topk) < 1:
            raise invalid_argument(f"topk must hold positive integers, but is {topk!r}.")
        self.topk = topk
        self.maxk = max(topk)
        name = name or "acc"
        self._name = [name] if self.maxk == 1 else [f"{name}_top{k}" for k in topk]
        self.reset()

    def compute(self, pred: Tensor, label: Tensor, *args: Any) -> Tensor:
        """Mark which of each sample's highest scores is its label.

        Args:
            pred: Scores of shape [..., classes].
            label: Class numbers of shape [...] or [..., 1], or one-hot rows.

        Returns:
            Zeros and ones, of shape [..., max(topk)].
        """
        if label.ndim == pred.ndim - 1:
            label = label.unsqueeze(-1)
        elif label.ndim and label.shape[-1] != 1:
            label = label.argmax(-1, keepdim=True)
        if label.shape[:-1] != pred.shape[:-1]:
            raise invalid_argument(
                f"scores of shape {list(pred.shape)} do not match labels of {list(label.shape)}."
            )
        if self.maxk == 1:
            best = pred.argmax(-1, keepdim=True)
        else:
            best = pred.detach().topk(min(self.maxk, pred.shape[-1]))[1]
        return (best == label.astype(best.dtype)).astype("float32")

    def update(self, correct: Tensor | Array, *args: Any) -> float | list[float]:
        """Count one batch, given the result of `compute`, and return that batch's own accuracy."""
        marks = _array(correct, "correct")
        samples = marks.size // marks.shape[-1]
        hits = [float(marks[..., :k].sum()) for k in self.topk]
        self.total = [total + hit for total, hit in zip(self.total, hits, strict=True)]
        self.count = [count + samples for count in self.count]
        scores = [_ratio(hit, samples) for hit in hits]
        return scores[0] if len(scores) == 1 else scores

    def reset(self) -> None:
        self.total = [0.0] * len(self.topk)
        self.count = [0] * len(self.topk)

    def accumulate(self) -> float | list[float]:
        scores = list(map(_ratio, self.total, self.count))
        return scores[0] if len(scores) == 1 else scores

    def name(self) -> list[str]:
        return self._name


class _Named(Metric):
    def __init__(self, name: str, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._name = name
        self.reset()

    def name(self) -> str:
        return self._name


class Precision(_Named):
    """The share of predicted positives that are right, for two classes.

    Args:
        name: What the score is called.

    Examples:
        >>> metric = paddle.metric.Precision()
        >>> metric.update(np.array([0.9, 0.8, 0.1]), np.array([1, 0, 1]))
        >>> metric.accumulate()
        0.5
    """

    def __init__(self, name: str = "precision", *args: Any, **kwargs: Any) -> None:
        super().__init__(name, *args, **kwargs)

    def update(self, preds: Tensor | Array, labels: Tensor | Array) -> None:
        """Count one batch of probabilities, positive from 0.5 up, and their 0 or 1 labels."""
        scores, truth = _paired(_array(preds, "preds"), labels)
        predicted = np.floor(scores + 0.5) == 1
        self.tp += int(np.sum(predicted & (truth == 1)))
        self.fp += int(np.sum(predicted & (truth != 1)))

    def reset(self) -> None:
        self.tp: int = 0
        self.fp: int = 0

    def accumulate(self) -> float:
        return _ratio(self.tp, self.tp + self.fp)


class Recall(_Named):
    """The share of actual positives that are found, for two classes.

    Args:
        name: What the score is called.

    Examples:
        >>> metric = paddle.metric.Recall()
        >>> metric.update(np.array([0.9, 0.8, 0.1]), np.array([1, 0, 1]))
        >>> metric.accumulate()
        0.5
    """

    def __init__(self, name: str = "recall", *args: Any, **kwargs: Any) -> None:
        super().__init__(name, *args, **kwargs)

    def update(self, preds: Tensor | Array, labels: Tensor | Array) -> None:
        """Count one batch of probabilities, positive above 0.5, and their 0 or 1 labels."""
        scores, truth = _paired(_array(preds, "preds"), labels)
        predicted = np.rint(scores) == 1
        self.tp += int(np.sum(predicted & (truth == 1)))
        self.fn += int(np.sum(~predicted & (truth == 1)))

    def reset(self) -> None:
        self.tp: int = 0
        self.fn: int = 0

    def accumulate(self) -> float:
        return _ratio(self.tp, self.tp + self.fn)


class Auc(_Named):
    """The area under the ROC or the precision-recall curve, for two classes.

    Args:
        curve: "ROC", or "PR" for the average precision.
        num_thresholds: How finely the probabilities are binned.
        name: What the score is called.

    Examples:
        >>> metric = paddle.metric.Auc()
        >>> positive = np.array([0.1, 0.4, 0.35, 0.8])
        >>> metric.update(np.stack([1 - positive, positive], 1), np.array([0, 0, 1, 1]))
        >>> metric.accumulate()
        0.75
    """

    def __init__(
        self,
        curve: str = "ROC",
        num_thresholds: int = 4095,
        name: str = "auc",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        self._curve = one_of(curve, ("ROC", "PR"), "curve")
        self._num_thresholds = num_thresholds
        super().__init__(name, *args, **kwargs)

    def update(self, preds: Tensor | Array, labels: Tensor | Array) -> None:
        """Count one batch: probabilities of shape [N, 2], and labels that are 0 for negatives."""
        table = _array(preds, "preds")
        if table.ndim != 2 or table.shape[1] < 2:
            raise invalid_argument(f"preds must have shape [N, 2], not {list(table.shape)}.")
        scores, truth = _paired(table[:, 1], labels)
        if (invalid := scores[~((scores >= 0) & (scores <= 1))]).size:
            raise invalid_argument(f"preds must be probabilities, but hold {invalid[0]}.")
        bins = (scores * self._num_thresholds).astype(np.int64)
        self._stat_pos += np.bincount(bins[truth != 0], minlength=self._num_thresholds + 1)
        self._stat_neg += np.bincount(bins[truth == 0], minlength=self._num_thresholds + 1)

    def reset(self) -> None:
        self._stat_pos: Array = np.zeros(self._num_thresholds + 1)
        self._stat_neg: Array = np.zeros(self._num_thresholds + 1)

    def accumulate(self) -> float:
        positives, negatives = self._stat_pos[::-1], self._stat_neg[::-1]
        found, mistaken = positives.cumsum(), negatives.cumsum()
        if self._curve == "PR":
            precision = found / np.maximum(found + mistaken, 1)
            return float(_ratio(np.sum(positives * precision), found[-1]))
        area = np.sum(negatives * (found - positives / 2))
        return float(_ratio(area, found[-1] * mistaken[-1]))


@op
def accuracy(
    input: Tensor,
    label: Tensor,
    k: int = 1,
    correct: Tensor | None = None,
    total: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """The share of rows whose label is among the `k` highest scores.

    Args:
        input: Scores of shape [N, classes].
        label: Class numbers of shape [N, 1].
        k: How many guesses each row gets.
        correct: Receives the number of rows that are right.
        total: Receives N.

    Examples:
        >>> scores = paddle.to_tensor([[0.1, 0.9], [0.8, 0.2]])
        >>> paddle.metric.accuracy(scores, paddle.to_tensor([[1], [1]])).item()
        0.5
    """
    check_rank(input, "input", 2)
    check_rank(label, "label", 2)
    rows = input.shape[0]
    if label.shape != [rows, 1]:
        raise invalid_argument(f"label must have shape [{rows}, 1], not {list(label.shape)}.")
    hits = (input.detach().topk(k)[1] == label.astype("int64")).astype("int64").sum()
    if correct is not None:
        overwrite(correct, hits.astype("int32"))
    if total is not None:
        overwrite(total, paddle.full([], rows, "int32", device=input.place))
    return hits.astype("float32") / max(rows, 1)
