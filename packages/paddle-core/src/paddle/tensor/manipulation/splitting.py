"""Operators that make several tensors out of one."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import integers
from paddle._errors import invalid_argument, invalid_type
from paddle._op import op
from paddle._tensor import Tensor
from paddle.tensor._positions import at_least, existing_axis

if TYPE_CHECKING:
    from paddle._typing import Axes, IntLike

__all__ = [
    "chunk",
    "dsplit",
    "hsplit",
    "split",
    "split_with_sizes",
    "tensor_split",
    "unbind",
    "unstack",
    "vsplit",
]


def _section_sizes(sections: Axes, length: int) -> list[int]:
    sizes = integers(sections)
    if sizes.count(-1) == 1:
        sizes[sizes.index(-1)] = length - 1 - sum(sizes)
    if sum(sizes) != length or min(sizes, default=0) < 0:
        raise invalid_argument(
            f"sections {integers(sections)} must add up to the axis's size {length}, and at most "
            "one may be -1."
        )
    return sizes


@op(clashes=True)
def split(
    x: Tensor,
    num_or_sections: int | Sequence[IntLike],
    axis: IntLike = 0,
    name: str | None = None,
) -> list[Tensor]:
    """Copy `x` into parts along an axis.

    Args:
        x: A tensor with at least one axis.
        num_or_sections: The number of equal parts (not their size, as in PyTorch); or the size of
            each part, where one may be -1.
        axis: The axis to cut.

    Examples:
        >>> [part.tolist() for part in paddle.split(paddle.arange(6), 2)]
        [[0, 1, 2], [3, 4, 5]]
    """
    axis = existing_axis(x, axis)
    length = x.shape[axis]
    if isinstance(num_or_sections, list | tuple):
        return _C.split(x, _section_sizes(num_or_sections, length), axis)
    if isinstance(num_or_sections, Tensor | Sequence):
        raise invalid_type(f"num_or_sections must be an int or a list, but is {num_or_sections!r}.")
    count = at_least(num_or_sections, 1, "the number of parts")
    if length % count:
        raise invalid_argument(f"axis {axis} of size {length} has no {count} equal parts.")
    return _C.split(x, [length // count] * count, axis)


@op
def chunk(x: Tensor, chunks: int, axis: IntLike = 0, name: str | None = None) -> list[Tensor]:
    """Copy `x` into equal parts along an axis.

    Args:
        x: A tensor with at least one axis.
        chunks: The number of parts, which must divide the size of the axis.
        axis: The axis to cut.

    Examples:
        >>> [part.tolist() for part in paddle.chunk(paddle.arange(4), 2)]
        [[0, 1], [2, 3]]
    """
    return split(x, chunks, axis)


@op
def split_with_sizes(self: Tensor, split_sizes: Sequence[int], dim: int = 0) -> list[Tensor]:
    """Parts of the given sizes along an axis, sharing storage.

    Args:
        self: A tensor with at least one axis.
        split_sizes: The size of each part.
        dim: The axis to cut.

    Examples:
        >>> [part.tolist() for part in paddle.arange(3).split_with_sizes([1, 2])]
        [[0], [1, 2]]
    """
    axis = existing_axis(self, dim)
    sizes = [at_least(size, 0, "each size") for size in integers(split_sizes)]
    ends = itertools.accumulate(_section_sizes(sizes, self.shape[axis]), initial=0)
    return [_C.slice(self, axis, start, end) for start, end in itertools.pairwise(ends)]


@op(spellings=dict.fromkeys(("indices_or_sections", "indices", "sections"), "num_or_indices"))
def tensor_split(
    x: Tensor, num_or_indices: int | Sequence[int], axis: IntLike = 0, name: str | None = None
) -> list[Tensor]:
    """Copy `x` into parts along an axis, like NumPy's `array_split`.

    Args:
        x: A tensor with at least one axis.
        num_or_indices: The number of parts, of which the first ones are longer by one if need be;
            or the positions to cut at.
        axis: The axis to cut.

    Examples:
        >>> [part.tolist() for part in paddle.tensor_split(paddle.arange(5), 2)]
        [[0, 1, 2], [3, 4]]
    """
    axis = existing_axis(x, axis)
    if isinstance(num_or_indices, Sequence) or getattr(num_or_indices, "ndim", None):
        cuts = itertools.pairwise([0, *integers(num_or_indices), x.shape[axis]])
        return [_C.clone(_C.slice(x, axis, start, end)) for start, end in cuts]
    count = at_least(num_or_indices, 1, "the number of parts")
    size, longer = divmod(x.shape[axis], count)
    return _C.split(x, [size + 1] * longer + [size] * (count - longer), axis)


def _check_least_rank(x: Tensor, rank: int) -> None:
    if x.ndim < rank:
        raise invalid_argument(f"x must have at least {rank} axes, but has shape {list(x.shape)}.")


@op
def hsplit(x: Tensor, num_or_indices: int | Sequence[int], name: str | None = None) -> list[Tensor]:
    """`tensor_split` along the second axis, or along the first if there is no other.

    Args:
        x: A tensor with at least one axis.
        num_or_indices: The number of parts, or the positions to cut at.

    Examples:
        >>> [part.tolist() for part in paddle.hsplit(paddle.to_tensor([[1, 2, 3]]), [1])]
        [[[1]], [[2, 3]]]
    """
    return tensor_split(x, num_or_indices, 1 if x.ndim > 1 else 0)


@op
def vsplit(x: Tensor, num_or_indices: int | Sequence[int], name: str | None = None) -> list[Tensor]:
    """`tensor_split` along the first axis.

    Args:
        x: A tensor with at least two axes.
        num_or_indices: The number of parts, or the positions to cut at.

    Examples:
        >>> [part.tolist() for part in paddle.vsplit(paddle.to_tensor([[1], [2]]), 2)]
        [[[1]], [[2]]]
    """
    _check_least_rank(x, 2)
    return tensor_split(x, num_or_indices, 0)


@op
def dsplit(x: Tensor, num_or_indices: int | Sequence[int], name: str | None = None) -> list[Tensor]:
    """`tensor_split` along the third axis.

    Args:
        x: A tensor with at least three axes.
        num_or_indices: The number of parts, or the positions to cut at.

    Examples:
        >>> [part.tolist() for part in paddle.dsplit(paddle.to_tensor([[[1, 2]]]), 2)]
        [[[[1]]], [[[2]]]]
    """
    _check_least_rank(x, 3)
    return tensor_split(x, num_or_indices, 2)


@op
def unbind(input: Tensor, axis: int = 0) -> list[Tensor]:
    """The slices at each position of an axis, without that axis and sharing storage.

    Args:
        input: A tensor with at least one axis.
        axis: The axis to remove.

    Examples:
        >>> [part.tolist() for part in paddle.unbind(paddle.to_tensor([[1, 2], [3, 4]]), 1)]
        [[1, 3], [2, 4]]
    """
    return _C.unbind(input, existing_axis(input, axis))


@op
def unstack(x: Tensor, axis: int = 0, num: int | None = None) -> list[Tensor]:
    """Copy the slices at each position of an axis, without that axis.

    Args:
        x: A tensor with at least one axis.
        axis: The axis to remove.
        num: The size of that axis, as a check.

    Examples:
        >>> [part.tolist() for part in paddle.unstack(paddle.to_tensor([[1, 2], [3, 4]]))]
        [[1, 2], [3, 4]]
    """
    parts = unbind(x, axis)
    if num not in (None, len(parts)):
        raise invalid_argument(f"num is {num}, but axis {axis} has size {len(parts)}.")
    return [_C.clone(part) for part in parts]
