"""Tensor functions with PyTorch's arguments and results."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import paddle
from paddle._errors import invalid_type
from paddle._op import overwrite
from paddle._tensor import Tensor
from paddle.tensor._positions import at_least
from paddle.tensor.search.ordering import ValuesAndIndices

if TYPE_CHECKING:
    from typing import TypeAlias

    Out: TypeAlias = Tensor | Sequence[Tensor] | None

__all__ = [
    "equal",
    "max",
    "median",
    "min",
    "nanmedian",
    "seed",
    "slogdet",
    "sort",
    "split",
    "unique",
]


def _deliver(result: Tensor | Sequence[Tensor], out: Out) -> Any:
    if isinstance(result, Tensor):
        return result if out is None else overwrite(out, result)
    if out is None:
        return ValuesAndIndices(*result)
    if isinstance(out, Tensor) or len(out) != 2:
        raise invalid_type(f"out must hold two tensors, but is {out!r}.")
    return ValuesAndIndices(*map(overwrite, out, result))


def _extreme(
    functions: tuple[Callable[..., Tensor], ...],
    input: Tensor,
    dim: int | Tensor | None = None,
    keepdim: bool = False,
    *,
    other: Tensor | None = None,
) -> Tensor | Sequence[Tensor]:
    reduce, locate, compare = functions
    if isinstance(dim, Tensor) or other is not None:
        return compare(input, dim if other is None else other)
    if dim is None:
        return reduce(input)
    indices = locate(input, dim, keepdim=True)
    found = (paddle.take_along_axis(input, indices, dim), indices)
    return found if keepdim else [paddle.squeeze(each, dim) for each in found]


def max(input: Tensor, *args: Any, out: Out = None, **kwargs: Any) -> Any:
    """The largest element; the largest along `dim`, with positions; or the larger of two tensors.

    Args:
        input: A real tensor.
        *args: Nothing, `dim` and `keepdim`, or `other`.
        **kwargs: The same, by name.

    Examples:
        >>> paddle.compat.max(paddle.to_tensor([[1, 5], [7, 2]]), dim=1).indices.tolist()
        [1, 0]
    """
    functions = (paddle.max, paddle.argmax, paddle.maximum)
    return _deliver(_extreme(functions, input, *args, **kwargs), out)


def min(input: Tensor, *args: Any, out: Out = None, **kwargs: Any) -> Any:
    """The smallest element; the smallest along `dim`, with positions; or the smaller of two.

    Args:
        input: A real tensor.
        *args: Nothing, `dim` and `keepdim`, or `other`.
        **kwargs: The same, by name.

    Examples:
        >>> paddle.compat.min(paddle.to_tensor([[1, 5], [7, 2]]), 1).values.tolist()
        [1, 2]
    """
    functions = (paddle.min, paddle.argmin, paddle.minimum)
    return _deliver(_extreme(functions, input, *args, **kwargs), out)


def median(input: Tensor, dim: int | None = None, keepdim: bool = False, *, out: Out = None) -> Any:
    """The lower of the middle elements; with `dim`, the values and their positions.

    Args:
        input: A real tensor.
        dim: The axis to reduce, by default all.
        keepdim: Whether the reduced axes stay, with size 1.

    Examples:
        >>> paddle.compat.median(paddle.to_tensor([4, 1, 2, 9])).item()
        2
    """
    return _deliver(paddle.median(input, dim, keepdim, "min"), out)


def nanmedian(
    input: Tensor, dim: int | None = None, keepdim: bool = False, *, out: Out = None
) -> Any:
    """Like `median`, over the elements that are not NaN.

    Args:
        input: A real tensor.
        dim: The axis to reduce, by default all.
        keepdim: Whether the reduced axes stay, with size 1.

    Examples:
        >>> paddle.compat.nanmedian(paddle.to_tensor([1.0, float("nan"), 2.0])).item()
        1.0
    """
    result = paddle.nanmedian(input, dim, keepdim, "min")
    return _deliver(result if dim is None else (result[0], paddle.clip(result[1], 0)), out)


def sort(
    input: Tensor, dim: int = -1, descending: bool = False, stable: bool = False, out: Out = None
) -> Any:
    """The sorted values along an axis, and the positions that they came from.

    Args:
        input: A real tensor.
        dim: The axis.
        descending: Whether the largest comes first.
        stable: Asks that equal elements keep their order, which they always do.

    Examples:
        >>> paddle.compat.sort(paddle.to_tensor([30, 10, 20])).indices.tolist()
        [1, 2, 0]
    """
    indices = paddle.argsort(input, dim, descending, stable)
    return _deliver((paddle.take_along_axis(input, indices, dim), indices), out)


def split(
    tensor: Tensor, split_size_or_sections: int | Sequence[int], dim: int = 0
) -> tuple[Tensor, ...]:
    """Copy a tensor into parts of a given size along an axis.

    Args:
        tensor: A tensor with at least one axis.
        split_size_or_sections: The size of every part but the last, or the size of each.
        dim: The axis to cut.

    Examples:
        >>> [part.tolist() for part in paddle.compat.split(paddle.arange(5), 2)]
        [[0, 1], [2, 3], [4]]
    """
    if isinstance(split_size_or_sections, Sequence):
        sizes = [at_least(size, 0, "each size") for size in split_size_or_sections]
        return tuple(paddle.split(tensor, sizes, dim))
    size = at_least(split_size_or_sections, 1, "split_size_or_sections")
    return tuple(paddle.tensor_split(tensor, list(range(size, tensor.shape[dim], size)), dim))


def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """`paddle.unique` with PyTorch's arguments.

    Args:
        input: A real tensor.
        sorted: False would allow any order; the result is sorted all the same.
        return_inverse: Also give, for each element in row-major order, its place among the results.
        return_counts: Also give how often each occurs.
        dim: Compare whole slices along this axis, instead of single elements.

    Examples:
        >>> paddle.compat.unique(paddle.to_tensor([3, 1, 3])).tolist()
        [1, 3]
    """
    return paddle.unique(input, False, return_inverse, return_counts, dim, sorted=sorted)


def equal(input: Tensor, other: Tensor) -> bool:
    """Whether two tensors have the same shape and the same elements.

    Args:
        input: Any tensor.
        other: Any tensor.

    Examples:
        >>> paddle.compat.equal(paddle.arange(2), paddle.to_tensor([0, 1]))
        True
    """
    return input.shape == other.shape and bool(paddle.all(input == other))


def slogdet(x: Tensor, out: Sequence[Tensor] | None = None) -> tuple[Tensor, Tensor]:
    """The sign of the determinant and the logarithm of its magnitude, as two tensors.

    Args:
        x: Square matrices along the last two axes.

    Examples:
        >>> [each.item() for each in paddle.compat.slogdet(-paddle.eye(3))]
        [-1.0, 0.0]
    """
    sign, magnitude = paddle.unbind(paddle.linalg.slogdet(x))
    sign, magnitude = _deliver((sign, paddle.real(magnitude)), out)
    return sign, magnitude


def seed() -> int:
    """Seed the global generator from the operating system's randomness, and return the seed.

    Examples:
        >>> paddle.compat.seed() == paddle.random.initial_seed()
        True
    """
    value = secrets.randbits(63)
    paddle.seed(value)
    return value
