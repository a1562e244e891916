"""Evenly spaced values and grids of them."""

from __future__ import annotations

import builtins
import math
from typing import TYPE_CHECKING, Literal

import numpy as np

from paddle import _C
from paddle._arguments import check_rank, one_of
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.framework.dtype import dtype as DType
from paddle.framework.place import device_name
from paddle.tensor._operands import (
    dtype_or,
    fresh,
    is_inexact,
    real_number,
    tensor,
)

if TYPE_CHECKING:
    from collections.abc import Sequence

    from paddle._tensor import Tensor
    from paddle._typing import (
        DTypeLike,
        FloatLike,
        IntLike,
        PlaceLike,
    )

__all__ = ["arange", "linspace", "logspace", "meshgrid", "range"]


def _finite(value: FloatLike, name: str, kind: DType) -> float:
    """`value` as the dtype of the result would hold it."""
    held = real_number(value, name)
    if not math.isfinite(held):
        raise invalid_argument(f"{name} must be finite, but is {held}.")
    return held if is_inexact(kind) else int(held)


def _progression(
    start: FloatLike,
    end: FloatLike | None,
    step: FloatLike,
    kind: DType,
    device: PlaceLike | None,
    closed: bool,
) -> Tensor:
    if end is None:
        start, end = 0, start
    first, last = _finite(start, "start", kind), _finite(end, "end", kind)
    stride = _finite(step, "step", kind)
    if stride == 0:
        raise invalid_argument(f"step must not be 0 in {kind}, but is {step}.")
    if is_inexact(kind):
        # Counting in the result's precision keeps an end that rounds to an element out of it.
        precision = np.float64 if kind is DType.FLOAT64 else np.float32
        with np.errstate(all="ignore"):
            steps = float((precision(last) - precision(first)) / precision(stride))
        if not steps < 2**63:
            raise invalid_argument(f"a step of {step} from {start} to {end} gives too many values.")
        steps = max(steps, -1)
        count = math.floor(steps) + 1 if closed else math.ceil(steps)
    else:
        count = int((last - first) // stride + 1 if closed else -((first - last) // stride))
    return _C.arange(first, stride, max(count, 0), kind, device_name(device))


def _spaced(
    start: float, stop: float, num: IntLike, kind: DType, device: PlaceLike | None
) -> Tensor:
    count = int(_finite(num, "num", DType.INT64))
    if count < 0:
        raise invalid_argument(f"num must not be negative, but is {count}.")
    return _C.linspace(start, stop, count, kind, device_name(device))


@op
def arange(
    start: FloatLike = 0,
    end: FloatLike | None = None,
    step: FloatLike = 1,
    dtype: DTypeLike | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
    name: str | None = None,
) -> Tensor:
    """Evenly spaced values from `start` up to, but not including, `end`.

    Args:
        start: The first value; or the end, from 0, if `end` is None.
        end: The bound, which is left out.
        step: The difference between neighbours.
        dtype: If None, int64 when all the arguments are integers, and otherwise the default
            floating-point dtype.

    Examples:
        >>> paddle.arange(1, 7, 2).tolist()
        [1, 3, 5]
    """
    if type(start) is int and end is None and type(step) is int and step == 1 and dtype is None:
        count = max(start, 0)  # The usual call needs none of the checks.
        values = _C.arange(0, 1, count, DType.INT64, device_name(device))
        return fresh(values, requires_grad, device, pin_memory)
    whole = (
        isinstance(real_number(start, "start"), int)
        & isinstance(real_number(0 if end is None else end, "end"), int)
        & isinstance(real_number(step, "step"), int)
    )
    kind = dtype_or(dtype, DType.INT64 if whole else None)
    return fresh(
        _progression(start, end, step, kind, device, closed=False),
        requires_grad,
        device,
        pin_memory,
    )


@op
def range(
    start: FloatLike = 0,
    end: FloatLike | None = None,
    step: FloatLike = 1,
    dtype: DTypeLike | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
    name: str | None = None,
) -> Tensor:
    """Evenly spaced values from `start` up to and including `end`. Prefer `arange`.

    Args:
        start: The first value; or the end, from 0, if `end` is None.
        end: The bound, which is included if a step lands on it.
        step: The difference between neighbours.
        dtype: If None, the default floating-point dtype.

    Examples:
        >>> paddle.range(1, 3).tolist()
        [1.0, 2.0, 3.0]
    """
    return fresh(
        _progression(start, end, step, dtype_or(dtype), device, closed=True), requires_grad, device
    )


@op(spellings={"end": "stop", "steps": "num"})
def linspace(
    start: FloatLike,
    stop: FloatLike,
    num: IntLike,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
) -> Tensor:
    """A given number of evenly spaced values, both ends included.

    Args:
        start: The first value.
        stop: The last value.
        num: How many values.
        dtype: If None, the default floating-point dtype.

    Examples:
        >>> paddle.linspace(0, 1, 5).tolist()
        [0.0, 0.25, 0.5, 0.75, 1.0]
    """
    kind = dtype_or(dtype)
    values = _spaced(_finite(start, "start", kind), _finite(stop, "stop", kind), num, kind, device)
    return fresh(values, requires_grad, device)


@op
def logspace(
    start: FloatLike,
    stop: FloatLike,
    num: IntLike,
    base: FloatLike = 10.0,
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Tensor:
    """Powers of `base` with evenly spaced exponents, both ends included.

    Args:
        start: The first exponent.
        stop: The last exponent.
        num: How many values.
        base: The number to raise.
        dtype: If None, the default floating-point dtype.

    Examples:
        >>> paddle.logspace(0, 3, 4, base=2).tolist()
        [1.0, 2.0, 4.0, 8.0]
    """
    kind = dtype_or(dtype)
    exponents = _spaced(
        _finite(start, "start", kind), _finite(stop, "stop", kind), num, DType.FLOAT64, None
    )
    return _C.cast(_C.pow(_finite(base, "base", kind), exponents), kind)


@op
def meshgrid(
    *args: Tensor | Sequence[Tensor],
    indexing: Literal["ij", "xy"] | None = "ij",
    name: str | None = None,
) -> list[Tensor]:
    """Coordinate grids: each vector repeated along the axes of all the others.

    Args:
        args: Tensors with at most one axis, or one list of them.
        indexing: With "ij" the grids' axes follow the order of the vectors; "xy" swaps the first
            two.

    Examples:
        >>> rows, columns = paddle.meshgrid(paddle.arange(2), paddle.arange(3))
        >>> rows.tolist(), columns.tolist()
        ([[0, 0, 0], [1, 1, 1]], [[0, 1, 2], [0, 1, 2]])
    """
    given = args[0] if len(args) == 1 and isinstance(args[0], list | tuple) else args
    vectors = [tensor(vector, "each input") for vector in given]
    if not vectors:
        raise invalid_argument("at least one tensor is needed.")
    for vector in vectors:
        check_rank(vector, "each input", 0, 1)
        if vector.dtype is not vectors[0].dtype:
            raise invalid_argument(f"the inputs mix {vectors[0].dtype} and {vector.dtype}.")
    axes = list(builtins.range(len(vectors)))
    if one_of(indexing or "ij", ("ij", "xy"), "indexing") == "xy":
        axes[:2] = reversed(axes[:2])
    shape = [vectors[axis]._numel for axis in axes]
    lines = [
        _C.view(vector, [vector._numel] + [1] * (len(axes) - 1 - axis))
        for vector, axis in zip(vectors, axes, strict=True)
    ]
    return [_C.clone(_C.broadcast_to(line, shape)) for line in lines]
