"""Tensor operators whose names or arguments have changed since."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor
from paddle.fluid.layers.arithmetic import activated, at_least_1d

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

__all__ = [
    "concat",
    "expand",
    "fill_constant",
    "flatten",
    "gaussian_random",
    "matmul",
    "mean",
    "mul",
    "one_hot",
    "pow",
    "reshape",
    "split",
    "squeeze",
    "topk",
    "uniform_random",
    "unsqueeze",
]


def fill_constant(
    shape: Any,
    dtype: DTypeLike,
    value: float,
    force_cpu: bool = False,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """`paddle.full`."""
    return paddle.full(shape, value, dtype, out=out, device="cpu" if force_cpu else None)


def uniform_random(
    shape: Any, dtype: DTypeLike = "float32", min: float = -1.0, max: float = 1.0, seed: int = 0
) -> Tensor:
    """`paddle.uniform`."""
    return paddle.uniform(shape, dtype, min, max, seed)


def gaussian_random(
    shape: Any, mean: float = 0.0, std: float = 1.0, seed: int = 0, dtype: DTypeLike = "float32"
) -> Tensor:
    """Normal random numbers; a `seed` other than 0 gives the same ones each time."""
    return paddle.tensor.random.gaussian(shape, mean, std, seed, dtype)


def mean(x: Tensor, name: str | None = None) -> Tensor:
    """The mean of all elements, of shape [1]."""
    return at_least_1d(paddle.mean(x))


def pow(x: Tensor, factor: float | Tensor = 1.0, name: str | None = None) -> Tensor:
    """`x ** factor`."""
    return paddle.pow(x, factor)


def matmul(
    x: Tensor,
    y: Tensor,
    transpose_x: bool = False,
    transpose_y: bool = False,
    alpha: float = 1.0,
    name: str | None = None,
) -> Tensor:
    """`paddle.matmul`, times `alpha`."""
    product = paddle.matmul(x, y, transpose_x, transpose_y)
    return at_least_1d(product if alpha == 1 else product * alpha)


def mul(
    x: Tensor, y: Tensor, x_num_col_dims: int = 1, y_num_col_dims: int = 1, name: str | None = None
) -> Tensor:
    """The product over the axes of `x` from `x_num_col_dims`, and those of `y` before its own."""
    product = paddle.matmul(x.flatten(x_num_col_dims), flatten(y, y_num_col_dims))
    return product.reshape([*[0] * x_num_col_dims, *y.shape[y_num_col_dims:]])


def flatten(x: Tensor, axis: int = 1, name: str | None = None) -> Tensor:
    """A matrix, whose rows are made of the axes from `axis` on."""
    if axis == 0:
        return x.reshape([1, -1])
    if -1 not in (trailing := x.shape[axis:]):
        return x.reshape([-1, math.prod(trailing)])
    return x.flatten(axis).flatten(0, axis - 1)


def reshape(
    x: Tensor,
    shape: Any,
    actual_shape: Tensor | None = None,
    act: str | None = None,
    inplace: bool = False,
    name: str | None = None,
) -> Tensor:
    """`paddle.reshape`, to `actual_shape` if that is given. `inplace` was a hint about memory."""
    return activated(paddle.reshape(x, shape if actual_shape is None else actual_shape), act)


def concat(input: Sequence[Tensor], axis: int = 0, name: str | None = None) -> Tensor:
    """`paddle.concat`."""
    return paddle.concat(input, axis)


def split(
    input: Tensor, num_or_sections: int | Sequence[int], dim: int = -1, name: str | None = None
) -> list[Tensor]:
    """`paddle.split`, by default along the last axis."""
    return paddle.split(input, num_or_sections, dim)


def squeeze(input: Tensor, axes: Sequence[int], name: str | None = None) -> Tensor:
    """`paddle.squeeze`; no axes means all of size 1."""
    return paddle.squeeze(input, axes or None)


def unsqueeze(input: Tensor, axes: int | Sequence[int], name: str | None = None) -> Tensor:
    """`paddle.unsqueeze`."""
    return paddle.unsqueeze(input, axes)


def expand(x: Tensor, expand_times: Sequence[int], name: str | None = None) -> Tensor:
    """`paddle.tile`."""
    return paddle.tile(x, expand_times)


def topk(input: Tensor, k: int, name: str | None = None) -> tuple[Tensor, Tensor]:
    """`paddle.topk` along the last axis."""
    values, indices = paddle.topk(input, k)
    return values, indices


def one_hot(input: Tensor, depth: int) -> Tensor:
    """One-hot rows, in the place of the last axis, whose size is 1."""
    return F.one_hot(input.squeeze(-1), depth)
