"""Regularisers: dropout in its forms, and label smoothing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank, integers, one_of
from paddle._errors import invalid_argument, invalid_type
from paddle._op import op, overwrite
from paddle.nn.functional._geometry import is_channels_last
from paddle.tensor._operands import tensor

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import FloatLike

__all__ = [
    "alpha_dropout",
    "dropout",
    "dropout1d",
    "dropout2d",
    "dropout3d",
    "feature_alpha_dropout",
    "label_smooth",
]

_SELU_FLOOR = -1.0507009873554805 * 1.6732632423543772


def _fraction(value: FloatLike, name: str) -> float:
    if not hasattr(value, "__float__"):
        raise invalid_type(f"{name} must be a number, but is {value!r}.")
    value = float(value)
    if not 0 <= value <= 1:
        raise invalid_argument(f"{name} must be between 0 and 1, but is {value}.")
    return value


def _mask(x: Tensor, axes: Sequence[int], p: float, scale: float) -> Tensor:
    """Zeros and `scale`s that vary along `axes` and broadcast along the others."""
    if not all(0 <= axis < x.ndim for axis in axes):
        raise invalid_argument(f"axis must be in [0, {x.ndim}), but is {list(axes)}.")
    shape = [size if axis in axes else 1 for axis, size in enumerate(x.shape)]
    return _C.dropout_mask(shape, p, scale, x.dtype, x._device)


@op
def dropout(
    x: Tensor,
    p: FloatLike = 0.5,
    axis: int | Sequence[int] | None = None,
    training: bool = True,
    inplace: bool = False,
    mode: str = "upscale_in_train",
    name: str | None = None,
) -> Tensor:
    """Set elements to zero at random.

    Args:
        x: The input, which is itself returned if `p` is 0.
        p: The probability of a zero.
        axis: If given, the choice varies only along these axes, so whole slices are dropped.
        training: If false, nothing is dropped.
        inplace: Whether to write the result into `x` and return it.
        mode: How the mean is kept: "upscale_in_train" divides by `1 - p` in training, and
            "downscale_in_infer" multiplies by it otherwise.

    Examples:
        >>> sorted(set(F.dropout(paddle.ones([100]), 0.5).tolist()))
        [0.0, 2.0]
    """
    x, p = tensor(x), _fraction(p, "p")
    upscale = one_of(mode, ("upscale_in_train", "downscale_in_infer"), "mode")[0] == "u"
    if p == 0:
        return x
    scale = 1 / (1 - p) if upscale and p < 1 else 1.0
    if not training:
        result = _C.clone(x) if upscale else x * (1 - p)
    elif axis is None:
        result = _C.dropout(x, p, scale)
    else:
        result = x * _mask(x, integers(axis), p, scale)
    if not inplace:
        return result
    overwrite(x, result)
    return x


def _drop_channels(rank: int, x: Tensor, p: float, training: bool, data_format: str) -> Tensor:
    check_rank(x, "x", rank + 2)
    return dropout(x, p, [0, rank + 1 if is_channels_last(data_format, rank) else 1], training)


@op
def dropout1d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    """Set whole channels of sequences to zero at random.

    Args:
        input: Of shape [N, C, L] or [C, L].
        p, training, inplace: As in `dropout`.

    Examples:
        >>> F.dropout1d(paddle.ones([1, 1, 4])).sum().item() in (0.0, 8.0)
        True
    """
    check_rank(input, "input", 2, 3)
    return dropout(input, p, list(range(input.ndim - 1)), training, inplace)


@op
def dropout2d(
    x: Tensor,
    p: float = 0.5,
    training: bool = True,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Set whole channels of images to zero at random.

    Args:
        x: The input, with 4 axes.
        p, training: As in `dropout`.
        data_format: "NCHW" or "NHWC".

    Examples:
        >>> F.dropout2d(paddle.ones([1, 1, 2, 2])).sum().item() in (0.0, 8.0)
        True
    """
    return _drop_channels(2, x, p, training, data_format)


@op
def dropout3d(
    x: Tensor,
    p: float = 0.5,
    training: bool = True,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Tensor:
    """Set whole channels of volumes to zero at random.

    Args:
        x: The input, with 5 axes.
        p, training: As in `dropout`.
        data_format: "NCDHW" or "NDHWC".

    Examples:
        >>> F.dropout3d(paddle.ones([1, 1, 1, 2, 2])).sum().item() in (0.0, 8.0)
        True
    """
    return _drop_channels(3, x, p, training, data_format)


def _alpha_dropout(x: Tensor, axes: Sequence[int], p: float, training: bool) -> Tensor:
    p = _fraction(p, "p")
    if not training or p == 0:
        return x
    if p == 1:
        return x * 0
    scale = ((1 - p) * (1 + p * _SELU_FLOOR**2)) ** -0.5
    dropped = _C.where(_mask(x, axes, p, 1.0) == 0, _SELU_FLOOR, x)
    return _C.multiply_add(dropped, scale, -scale * p * _SELU_FLOOR)


@op
def alpha_dropout(
    x: Tensor, p: float = 0.5, training: bool = True, name: str | None = None
) -> Tensor:
    """Dropout for `selu` networks: an input of zero mean and unit variance keeps both.

    Args:
        x: The input.
        p, training: As in `dropout`.

    Examples:
        >>> round(F.alpha_dropout(paddle.randn([10000])).std().item(), 1)
        1.0
    """
    return _alpha_dropout(x, range(tensor(x).ndim), p, training)


@op
def feature_alpha_dropout(
    x: Tensor, p: float = 0.5, training: bool = True, name: str | None = None
) -> Tensor:
    """Like `alpha_dropout`, but for whole channels.

    Args:
        x: The input, of shape [N, C, ...].
        p, training: As in `dropout`.

    Examples:
        >>> len(set(F.feature_alpha_dropout(paddle.ones([1, 1, 9])).flatten().tolist()))
        1
    """
    if tensor(x).ndim < 2:
        raise invalid_argument(f"x must have at least 2 axes, but has shape {list(x.shape)}.")
    return _alpha_dropout(x, (0, 1), p, training)


@op
def label_smooth(
    label: Tensor, prior_dist: Tensor | None = None, epsilon: float = 0.1, name: str | None = None
) -> Tensor:
    """Mix one-hot labels with a prior: `(1 - epsilon) * label + epsilon * prior`.

    Args:
        label: Distributions over the last axis.
        prior_dist: One probability per class; uniform if None.
        epsilon: The weight of the prior, from 0 to 1.

    Examples:
        >>> F.label_smooth(paddle.to_tensor([[1.0, 0.0]]), epsilon=0.5).tolist()
        [[0.75, 0.25]]
    """
    epsilon = _fraction(epsilon, "epsilon")
    classes = label.shape[-1] if tensor(label, "label").ndim else 1
    if prior_dist is None:
        return _C.multiply_add(label, 1 - epsilon, epsilon / max(classes, 1))
    if tensor(prior_dist, "prior_dist")._numel != classes:
        raise invalid_argument(
            f"prior_dist must hold {classes} probabilities, but has shape {list(prior_dist.shape)}."
        )
    return _C.multiply_add(label, 1 - epsilon, _C.view(prior_dist, [classes]) * epsilon)
