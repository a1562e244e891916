"""Scaling, clipping and mixing tensors."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import one_axis, one_of
from paddle._errors import invalid_argument, precondition_not_met
from paddle._op import inplace, op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype as DType
from paddle.tensor._operands import (
    floating,
    holds_anywhere,
    is_inexact,
    number,
    real_number,
    store,
    tensor,
    widened,
)
from paddle.tensor.attribute.limits import finite_range

if TYPE_CHECKING:
    from collections.abc import Sequence

    from paddle._typing import (
        FloatLike,
        Operand,
    )

__all__ = [
    "add_n",
    "clamp",
    "clamp_",
    "clip",
    "clip_",
    "increment",
    "lerp",
    "lerp_",
    "multiplex",
    "renorm",
    "renorm_",
    "scale",
    "scale_",
]


_ACTIVATIONS = {"relu": _C.relu, "relu6": _C.relu6, "sigmoid": _C.sigmoid, "tanh": _C.tanh}


def _coefficient(value: Operand, name: str, x: Tensor) -> Operand:
    """A number or one-element tensor, in a form that leaves the shape and dtype of `x` alone."""
    if isinstance(value, Tensor) and value._numel == 1:
        return _C.cast(_C.view(value, []), x.dtype)
    return number(value, name) if is_inexact(x.dtype) else int(real_number(value, name))


def _bound(bound: Operand | None, limit: float) -> Operand:
    if isinstance(bound, Tensor):
        return _C.view(bound, []) if bound._numel == 1 else bound
    return limit if bound is None else bound


def _alike(inputs: Sequence[Tensor]) -> Sequence[Tensor]:
    if not isinstance(inputs, list | tuple) or not inputs:
        raise invalid_argument(f"inputs must be a non-empty list of tensors, but is {inputs!r}.")
    first = inputs[0]
    for x in inputs:
        if tensor(x, "each input").shape != first.shape or x.dtype is not first.dtype:
            raise invalid_argument(
                f"the inputs must have one shape and dtype, but mix {list(first.shape)} of "
                f"{first.dtype} with {list(x.shape)} of {x.dtype}."
            )
    return inputs


@op
def scale(
    x: Tensor,
    scale: FloatLike = 1.0,
    bias: float = 0.0,
    bias_after_scale: bool = True,
    act: str | None = None,
    name: str | None = None,
) -> Tensor:
    """`scale * x + bias` for each element, in the dtype of `x`.

    Args:
        x: A tensor. For an integer one, `scale` and `bias` are first truncated to integers.
        scale: The factor: a number, or a tensor of one element.
        bias: The offset.
        bias_after_scale: If False, the result is `scale * (x + bias)`.
        act: An activation to apply last: "relu", "relu6", "sigmoid" or "tanh".

    Examples:
        >>> paddle.scale(paddle.to_tensor([1.0, 2.0]), 2.0, bias=1.0).tolist()
        [3.0, 5.0]
    """
    factor, offset = _coefficient(scale, "scale", tensor(x)), _coefficient(bias, "bias", x)
    if bias_after_scale:
        result = _C.multiply_add(x, factor, offset)
    else:
        result = _C.multiply(_C.add(x, offset), factor)
    result = _C.cast(result, x.dtype)
    return result if act is None else _ACTIVATIONS[one_of(act, _ACTIVATIONS, "act")](result)


@op
def increment(x: Tensor, value: float = 1.0, name: str | None = None) -> Tensor:
    """Add `value` to a counter in place, and return the counter.

    Args:
        x: A tensor of one element.
        value: The step, converted to the dtype of `x`.

    Examples:
        >>> paddle.increment(paddle.to_tensor([4])).tolist()
        [5]
    """
    if tensor(x)._numel != 1:
        raise invalid_argument(f"x must have one element, but has shape {list(x.shape)}.")
    return store(x, _C.add(x, _coefficient(value, "value", x)))


@op
def clip(
    x: Tensor,
    min: Operand | None = None,
    max: Operand | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Limit each element to an interval. The gradient passes at the bounds too.

    Args:
        x: A real tensor. Integers with a floating-point bound give a floating-point result.
        min: The lower bound, which broadcasts with `x`. If None, the lowest finite number.
        max: The upper bound, likewise. If None, the largest finite number.

    Examples:
        >>> paddle.clip(paddle.to_tensor([-2.0, 0.5, 2.0]), -1, 1).tolist()
        [-1.0, 0.5, 1.0]
    """
    if isinstance(min, int | float) and isinstance(max, int | float) and min > max:
        raise invalid_argument(f"min must not exceed max, but they are {min} and {max}.")
    lowest, highest = finite_range(tensor(x).dtype)
    return _C.clip(x, _bound(min, lowest), _bound(max, highest))


@op(spellings={"end": "y"})
def lerp(x: Tensor, y: Tensor, weight: FloatLike, name: str | None = None) -> Tensor:
    """`x + weight * (y - x)` for each element, exact at both ends.

    Args:
        x: The values at weight 0.
        y: The values at weight 1.
        weight: How far to go from `x` to `y`. All three broadcast together.

    Examples:
        >>> paddle.lerp(paddle.to_tensor([0.0, 2.0]), paddle.to_tensor([4.0]), 0.25).tolist()
        [1.0, 2.5]
    """
    span = _C.subtract(y, x)
    if isinstance(weight, Tensor):
        is_near = weight < 0.5
        return _C.multiply_add(span, _C.where(is_near, weight, weight - 1), _C.where(is_near, x, y))
    is_low = real_number(weight, "weight") < 0.5
    return _C.multiply_add(span, weight, x) if is_low else _C.multiply_add(span, weight - 1, y)


@op
def add_n(inputs: Tensor | Sequence[Tensor], name: str | None = None) -> Tensor:
    """The elementwise sum of several tensors.

    Args:
        inputs: Tensors of one shape and dtype, or a single tensor.

    Examples:
        >>> paddle.add_n([paddle.to_tensor([1, 2])] * 3).tolist()
        [3, 6]
    """
    first, *others = _alike([inputs] if isinstance(inputs, Tensor) else inputs)
    return _C.cast(sum(others, widened(first)), first.dtype) if others else _C.clone(first)


@op
def multiplex(inputs: Sequence[Tensor], index: Tensor, name: str | None = None) -> Tensor:
    """Take each row from one of several tensors: row `i` is `inputs[index[i]][i]`.

    Args:
        inputs: Two or more tensors of one shape and dtype, with at least two axes.
        index: An integer tensor of shape [rows, 1].

    Examples:
        >>> inputs = [paddle.zeros([2, 2]), paddle.ones([2, 2])]
        >>> paddle.multiplex(inputs, paddle.to_tensor([[1], [0]], "int32")).tolist()
        [[1.0, 1.0], [0.0, 0.0]]
    """
    if len(_alike(inputs)) < 2:
        raise invalid_argument("inputs must hold at least two tensors, but holds one.")
    if inputs[0].ndim < 2 or tensor(index, "index").shape[1:] != [1]:
        raise precondition_not_met(
            "the inputs must have at least 2 axes and index the shape [rows, 1], but their "
            f"shapes are {list(inputs[0].shape)} and {list(index.shape)}."
        )
    stray = (index < 0) | (index >= len(inputs))
    if holds_anywhere(stray):
        raise precondition_not_met(
            f"index must choose among {len(inputs)} inputs, but holds {_C.item(index[stray][0])}."
        )
    rows = _C.arange(0, 1, index.shape[0], DType.INT64, index._device)
    stacked = _C.concat([_C.unsqueeze(x, 0) for x in inputs], 0)
    return _C.gather(stacked, 0, [_C.select(index, 1, 0), rows])


@op
def renorm(x: Tensor, p: float, axis: int, max_norm: float) -> Tensor:
    """Scale down each slice along an axis whose norm exceeds `max_norm`.

    Args:
        x: A floating-point tensor.
        p: The order of the norm, above 0.
        axis: The axis that counts the slices.
        max_norm: The largest norm to allow.

    Examples:
        >>> paddle.renorm(paddle.to_tensor([[0.0, 4.0], [1.0, 0.0]]), 2, 0, 2.0).tolist()
        [[0.0, 2.0], [1.0, 0.0]]
    """
    if not (real_number(p, "p") > 0 and real_number(max_norm, "max_norm") >= 0):
        raise invalid_argument(
            f"p must be positive and max_norm not negative: got {p} and {max_norm}."
        )
    x = floating(x)
    kept = one_axis(axis, x.ndim)
    if x._numel == 0:
        return _C.clone(x)
    # The extra axis gives a vector something to reduce.
    sizes = _C.unsqueeze(_C.abs(widened(x)), x.ndim)
    axes = [other for other in range(sizes.ndim) if other != kept]
    total, root = (
        (_C.max(sizes, axes, True), 1.0) if p == math.inf else (_C.sum(sizes**p, axes, True), 1 / p)
    )
    exceeds = _C.detach(total) ** root > max_norm
    factor = _C.where(exceeds, max_norm / _C.where(exceeds, total, 1) ** root, 1)
    return _C.cast(x * _C.squeeze(factor, -1), x.dtype)


scale_ = inplace(scale)
clip_ = inplace(clip)
lerp_ = inplace(lerp)
renorm_ = inplace(renorm)

clamp = clip
clamp_ = clip_
