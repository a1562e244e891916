"""The reductions, checks and label lookups that the losses share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import one_of
from paddle._errors import invalid_argument
from paddle.framework.dtype import dtype
from paddle.tensor.linalg._matrices import check_tensor, positions

if TYPE_CHECKING:
    from paddle._tensor import Tensor

REDUCTIONS = ("mean", "sum", "none")
IGNORE_INDEX = -100


def reduce(losses: Tensor, reduction: str) -> Tensor:
    """The mean of `losses`, their sum, or all of them."""
    if reduction == "mean":
        return _C.mean(losses)
    return _C.sum(losses) if one_of(reduction, REDUCTIONS, "reduction") == "sum" else losses


def weighted_mean(losses: Tensor, weights: Tensor) -> Tensor:
    """The sum of `losses` over the sum of `weights`; zero if nothing has any weight."""
    total = _C.sum(widened(weights))
    return _C.cast(_C.sum(widened(losses)) / _C.where(total == 0, 1, total), losses.dtype)


def widened(x: Tensor) -> Tensor:
    """`x` in float32 or a wider floating-point dtype."""
    return x if x.dtype is dtype.FLOAT64 else _C.cast(x, dtype.FLOAT32)


def check_shapes(
    refusal: Callable[[str], Exception] = invalid_argument, /, **tensors: Tensor
) -> None:
    """Refuse tensors whose shapes differ: broadcasting a label is a classic silent mistake."""
    first = next(iter(tensors))
    for name, tensor in tensors.items():
        check_tensor(tensor, name)
        if tensor.shape != tensors[first].shape:
            raise refusal(
                f"{first} and {name} must have one shape, "
                f"but have {list(tensors[first].shape)} and {list(tensor.shape)}."
            )


def matching_label(input: Tensor, label: Tensor) -> Tensor:
    """`label`, which must have the shape of `input`, as floating-point numbers."""
    check_shapes(input=input, label=label)
    return label if label.dtype.is_floating_point else _C.cast(label, input.dtype)


def class_indices(scores: Tensor, label: Tensor, axis: int) -> Tensor:
    """`label` as int64, shaped like `scores` with an `axis` of size 1; its values are unchecked."""
    check_tensor(label, "label")
    before, after = scores.shape[:axis], scores.shape[axis + 1 :]
    if list(label.shape) not in (before + after, [*before, 1, *after]):
        raise invalid_argument(
            f"label must have shape {before + after} or {[*before, 1, *after]}, with one class for "
            f"each row of scores of shape {list(scores.shape)}, but has shape {list(label.shape)}."
        )
    return _C.view(_C.cast(label, dtype.INT64), [*before, 1, *after])


def pick(scores: Tensor, indices: Tensor, axis: int) -> Tensor:
    """The scores of the classes `indices`, which must lie along `axis`."""
    _C.check_within(indices, 0, scores.shape[axis] - 1, "label")
    return _C.take_along_axis(scores, indices, axis)


def is_class(indices: Tensor, classes: int) -> Tensor:
    """A one-hot mask from indices whose last axis has size 1."""
    return indices == positions(classes, indices)


def check_class_weight(weight: Tensor, classes: int) -> None:
    """Refuse anything but one weight for each class."""
    check_tensor(weight, "weight")
    if weight.shape != [classes]:
        raise invalid_argument(
            f"weight must have shape [{classes}], one for each class, but has {list(weight.shape)}."
        )


def before_padding(table: Tensor) -> Tensor:
    """Which entries come before the first negative one in their row."""
    return _C.cast(table < 0, dtype.INT64).cumsum(-1) == 0
