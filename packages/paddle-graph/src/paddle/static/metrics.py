"""Metrics as parts of a program. Their totals last until the startup program runs again."""

from __future__ import annotations

from collections.abc import Sequence

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument
from paddle.nn import functional as F
from paddle.static.variables import create_global_var

__all__ = ["accuracy", "auc", "ctr_metric_bundle"]


def accuracy(
    input: Tensor,
    label: Tensor,
    k: int = 1,
    correct: Tensor | None = None,
    total: Tensor | None = None,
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
        >>> paddle.static.accuracy(scores, paddle.to_tensor([[1], [1]])).item()
        0.5
    """
    guesses = input.detach().topk(k)[1]
    hits = (guesses == label.reshape([-1, 1]).astype("int64")).any(1)
    for target, counted in ((correct, hits), (total, paddle.ones_like(hits))):
        if target is not None:
            paddle.assign(counted.sum().astype("int32"), target)
    return hits.astype("float32").mean()


def _totals(shape: Sequence[int], dtype: str) -> Tensor:
    return create_global_var(shape, 0, dtype, persistable=True)


def _counts(ins_tag_weight: Tensor | None, dtype: paddle.dtype) -> Tensor | int:
    """0 for a batch of stand-in data, and otherwise 1."""
    return 1 if ins_tag_weight is None else (ins_tag_weight.flatten()[0] != 0).astype(dtype)


def _area(positives: Tensor, negatives: Tensor, curve: str) -> Tensor:
    """By the trapezoid rule, from the number of each kind of example in each bin of scores."""
    hits, misses = (each.flatten().flip(0).astype("float64") for each in (positives, negatives))
    found = hits.cumsum()
    if curve == "PR":
        precision = found / (found + misses.cumsum()).clip(min=1)
        return (hits * precision).sum() / hits.sum().clip(min=1)
    return (misses * (found - hits / 2)).sum() / (hits.sum() * misses.sum()).clip(min=1)


def _slide(history: Tensor, counts: Tensor, steps: int) -> Tensor:
    """Add a batch to a ring of `steps`, which is followed by its sum and the number of batches."""
    if not steps:
        return history.add_(counts)
    ring, seen = history[: steps * counts.shape[0]].reshape([steps, -1]), history[-1:]
    ring = paddle.where(
        (paddle.arange(steps, device=history.place) == seen % steps).unsqueeze(1), counts, ring
    )
    window = ring.sum(0)
    paddle.assign(paddle.concat([ring.flatten(), window, seen + 1]), history)
    return window


def auc(
    input: Tensor,
    label: Tensor,
    curve: str = "ROC",
    num_thresholds: int = 4095,
    topk: int = 1,
    slide_steps: int = 1,
    ins_tag_weight: Tensor | None = None,
) -> tuple[Tensor, Tensor, list[Tensor]]:
    """The area under the ROC or the precision-recall curve, over the runs so far.

    Args:
        input: Probabilities, whose last column is that of the label 1.
        label: Zeros and ones.
        curve: `"ROC"` or `"PR"`.
        num_thresholds: How finely to tell the probabilities apart.
        topk: Has no effect on two classes.
        slide_steps: How many runs the second result covers; 0 means all.
        ins_tag_weight: If its first element is 0, the batch does not count.

    Returns:
        The area over all runs; that over the latest; and the histograms behind them, of positives
        and negatives for the latest runs and then for all.

    Examples:
        >>> scores = paddle.to_tensor([[0.9], [0.6], [0.7], [0.1]])
        >>> paddle.static.auc(scores, paddle.to_tensor([[1], [1], [0], [0]]))[0].item()
        0.75
    """
    if curve not in ("ROC", "PR"):
        raise invalid_argument(f"auc: curve must be 'ROC' or 'PR', but is {curve!r}.")
    if num_thresholds < 1 or slide_steps < 0:
        raise invalid_argument(
            f"auc: cannot use {num_thresholds} thresholds and {slide_steps} steps."
        )
    size, is_positive = num_thresholds + 1, (label.flatten() > 0).astype("int64")
    scores = input.detach()[:, -1] if input.ndim > 1 else input.detach()
    bins = (scores * num_thresholds).astype("int64")
    histories, windows, totals = [], [], []
    for members in (is_positive, 1 - is_positive):
        counts = paddle.zeros([size], "int64", device=input.place).index_add(bins, 0, members)
        counts = counts * _counts(ins_tag_weight, paddle.int64)
        histories.append(_totals([(slide_steps + 1) * size + bool(slide_steps)], "int64"))
        windows.append(_slide(histories[-1], counts, slide_steps))
        totals.append(_totals([1, size], "int64").add_(counts))
    return (
        _area(totals[0], totals[1], curve),
        _area(windows[0], windows[1], curve),
        histories + totals,
    )


def ctr_metric_bundle(
    input: Tensor, label: Tensor, ins_tag_weight: Tensor | None = None
) -> tuple[Tensor, ...]:
    """Totals over the runs so far, from which the usual click-through metrics follow.

    Args:
        input: Predicted probabilities, [N, 1].
        label: Zeros and ones of the same shape.
        ins_tag_weight: If its first element is 0, the batch does not count.

    Returns:
        The sums of the squared errors, the absolute errors, the predictions, their sigmoids and
        the labels, and the number of examples.

    Examples:
        >>> scores, labels = paddle.to_tensor([[0.5], [1.0]]), paddle.to_tensor([[0], [1]])
        >>> paddle.static.ctr_metric_bundle(scores, labels)[0].item()
        0.25
    """
    if input.ndim != label.ndim:
        raise invalid_argument(
            f"input has shape {list(input.shape)}, but label {list(label.shape)}."
        )
    predicted, actual = input.detach().astype("float32"), label.astype("float32")
    error, counts = predicted - actual, _counts(ins_tag_weight, paddle.float32)
    terms = (
        error.square(),
        error.abs(),
        predicted,
        F.sigmoid(predicted),
        actual,
        paddle.ones_like(actual),
    )
    return tuple(_totals([1], "float32").add_(term.sum() * counts) for term in terms)
