"""Products of vectors, matrices and tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from paddle import _C
from paddle._arguments import check_rank, integer, integers, many_axes, one_axis, one_of
from paddle._errors import failed_assertion, invalid_argument, precondition_not_met
from paddle._op import inplace, op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype
from paddle.tensor.linalg._contraction import contract
from paddle.tensor.linalg._matrices import (
    check_matrices,
    check_tensor,
    conjugate,
)

if TYPE_CHECKING:
    from paddle._typing import Axes

__all__ = [
    "bmm",
    "cross",
    "dot",
    "fp8_fp8_half_gemm_fused",
    "matmul",
    "matrix_transpose",
    "mm",
    "multi_dot",
    "mv",
    "t",
    "t_",
    "tensordot",
    "vecdot",
]

# The `axis` of `cross` that means "the first axis of size 3".
_FIRST_TRIPLE = 9


@op
def matmul(
    x: Tensor,
    y: Tensor,
    transpose_x: bool = False,
    transpose_y: bool = False,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The matrix product, broadcast over leading axes.

    Args:
        x: Matrices of shape [..., m, k], or a vector, which counts as one row.
        y: Matrices of shape [..., k, n], or a vector, which counts as one column.
        transpose_x: Whether to swap the last two axes of `x` first. A vector is left as it is.
        transpose_y: The same for `y`.

    Returns:
        Shape [..., m, n], without the axis that a vector operand stood in for.

    Examples:
        >>> x = paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]])
        >>> paddle.matmul(x, x, transpose_y=True).tolist()
        [[5.0, 11.0], [11.0, 25.0]]
    """
    if transpose_x:
        x = _transposed(x, "x")
    if transpose_y:
        y = _transposed(y, "y")
    return _C.matmul(x, y)


def _transposed(x: Tensor, name: str) -> Tensor:
    check_tensor(x, name)
    return _C.transpose(x, -1, -2) if x.ndim > 1 else x


@op
def mm(
    input: Tensor, mat2: Tensor, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """The matrix product, with the rules of `matmul`.

    Args:
        input: The left operand.
        mat2: The right operand.

    Examples:
        >>> paddle.mm(paddle.ones([2, 3]), paddle.ones([3, 1])).tolist()
        [[3.0], [3.0]]
    """
    return _C.matmul(input, mat2)


@op(spellings={"mat2": "y"})
def bmm(x: Tensor, y: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The products of two equally long batches of matrices.

    Args:
        x: Shape [batch, m, k].
        y: Shape [batch, k, n].

    Examples:
        >>> paddle.bmm(paddle.ones([2, 1, 3]), paddle.ones([2, 3, 1])).tolist()
        [[[3.0]], [[3.0]]]
    """
    check_rank(x, "x", 3)
    check_rank(y, "y", 3)
    if x.shape[0] != y.shape[0]:
        raise invalid_argument(
            f"x and y must be equally long, but have shapes {list(x.shape)} and {list(y.shape)}."
        )
    return _C.matmul(x, y)


@op
def mv(x: Tensor, vec: Tensor, name: str | None = None) -> Tensor:
    """The product of a matrix and a vector.

    Args:
        x: Shape [m, n].
        vec: Shape [n].

    Examples:
        >>> paddle.mv(paddle.ones([2, 3]), paddle.to_tensor([1.0, 2.0, 3.0])).tolist()
        [6.0, 6.0]
    """
    check_rank(x, "x", 2)
    check_rank(vec, "vec", 1)
    return _C.matmul(x, vec)


@op(spellings={"tensor": "y"})
def dot(x: Tensor, y: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The dot product of two vectors, or of each pair of rows. Nothing is conjugated.

    Args:
        x: Shape [n] or [batch, n].
        y: The same shape.

    Examples:
        >>> paddle.dot(paddle.to_tensor([1.0, 2.0]), paddle.to_tensor([3.0, 4.0])).item()
        11.0
    """
    check_tensor(x, "x")
    check_tensor(y, "y")
    if x.ndim not in (1, 2) or x.shape != y.shape:
        raise precondition_not_met(
            "x and y must have the same shape, with 1 or 2 axes, "
            f"but have shapes {list(x.shape)} and {list(y.shape)}."
        )
    return _C.sum(x * y, -1)


@op
def vecdot(x: Tensor, y: Tensor, axis: int = -1, name: str | None = None) -> Tensor:
    """The inner product along one axis.

    Args:
        x: The operand that is conjugated, if complex.
        y: Broadcasts with `x`.
        axis: The axis to sum over, after broadcasting.

    Examples:
        >>> paddle.vecdot(paddle.ones([2, 3]), paddle.to_tensor([1.0, 2.0, 3.0])).tolist()
        [6.0, 6.0]
    """
    check_tensor(x, "x")
    return (conjugate(x) * y).sum(axis)


@op
def cross(
    x: Tensor, y: Tensor, axis: int | None = _FIRST_TRIPLE, name: str | None = None
) -> Tensor:
    """The cross products of the three-dimensional vectors along an axis.

    Args:
        x: The left vectors.
        y: The right vectors, of the same shape.
        axis: An axis of size 3. The default, like None, means the first such axis.

    Examples:
        >>> paddle.cross(paddle.to_tensor([1, 0, 0]), paddle.to_tensor([0, 1, 0])).tolist()
        [0, 0, 1]
    """
    check_tensor(x, "x")
    check_tensor(y, "y")
    shape = list(x.shape)
    if shape != y.shape:
        raise invalid_argument(
            f"x and y must have one shape, but have {shape} and {list(y.shape)}."
        )
    if axis is None or axis == _FIRST_TRIPLE:
        if 3 not in shape:
            raise invalid_argument(f"x must have an axis of size 3, but has shape {shape}.")
        axis = shape.index(3)
    axis = one_axis(axis, x.ndim)
    if shape[axis : axis + 1] != [3]:
        raise invalid_argument(f"axis {axis} must have size 3, but x has shape {shape}.")
    (x1, x2, x3), (y1, y2, y3) = _C.unbind(x, axis), _C.unbind(y, axis)
    parts = x2 * y3 - x3 * y2, x3 * y1 - x1 * y3, x1 * y2 - x2 * y1
    return _C.concat([_C.unsqueeze(part, axis) for part in parts], axis)


@op(spellings={"a": "x", "b": "y"})
def tensordot(
    x: Tensor, y: Tensor, axes: Axes | Sequence[Axes] = 2, name: str | None = None
) -> Tensor:
    """Sum products of `x` and `y` over pairs of axes.

    Args:
        x: The left operand.
        y: The right operand. An axis of size 1, in either, broadcasts against its partner.
        axes: A count n, to pair the last n axes of `x` with the first n of `y`; one list, to pair
            the same axes of both; or a list for each, the shorter completed from the longer.

    Returns:
        The other axes of `x`, then those of `y`.

    Examples:
        >>> paddle.tensordot(paddle.ones([2, 3]), paddle.ones([3, 1]), axes=1).tolist()
        [[3.0], [3.0]]
    """
    check_tensor(x, "x")
    check_tensor(y, "y")
    x_labels = [f"x{axis}" for axis in range(x.ndim)]
    y_labels = [f"y{axis}" for axis in range(y.ndim)]
    for left, right in zip(*_paired_axes(axes, x.ndim, y.ndim), strict=True):
        if x.shape[left] != y.shape[right] and 1 not in (x.shape[left], y.shape[right]):
            raise failed_assertion(
                f"axis {left} of x and axis {right} of y must have one size, "
                f"but the shapes are {list(x.shape)} and {list(y.shape)}."
            )
        y_labels[right] = x_labels[left]
    labels = x_labels + y_labels
    output = tuple(label for label in labels if labels.count(label) == 1)
    return contract([x, y], [tuple(x_labels), tuple(y_labels)], output)


def _paired_axes(
    axes: Axes | Sequence[Axes], x_rank: int, y_rank: int
) -> tuple[list[int], list[int]]:
    listed: Any = axes.tolist() if isinstance(axes, Tensor) else axes
    if not isinstance(listed, Sequence):
        count = integer(listed, "axes")
        if not 0 <= count <= min(x_rank, y_rank):
            raise failed_assertion(f"axes must be from 0 to {min(x_rank, y_rank)}, but is {count}.")
        return list(range(x_rank - count, x_rank)), list(range(count))
    is_nested = bool(listed) and (
        isinstance(listed[0], Sequence) or getattr(listed[0], "ndim", 0) > 0
    )
    lists = [integers(each) for each in listed[:2]] if is_nested else [integers(listed)]
    left, right = lists[0], lists[-1]
    left, right = left + right[len(left) :], right + left[len(right) :]
    if len(left) > min(x_rank, y_rank):
        raise invalid_argument(
            f"axes pairs {len(left)} axes, but x has {x_rank} and y has {y_rank}."
        )
    return (many_axes(left, x_rank), many_axes(right, y_rank)) if left else ([], [])


@op
def multi_dot(x: Sequence[Tensor], name: str | None = None) -> Tensor:
    """The product of a chain of matrices, bracketed to need few multiplications.

    Args:
        x: Two or more matrices. The first and the last may be vectors.

    Examples:
        >>> chain = [paddle.ones([1, 2]), paddle.ones([2, 3]), paddle.ones([3])]
        >>> paddle.linalg.multi_dot(chain).tolist()
        [6.0]
    """
    if len(x) < 2:
        raise invalid_argument(f"x must hold at least 2 tensors, but holds {len(x)}.")
    last = len(x) - 1
    for position, factor in enumerate(x):
        check_rank(factor, f"x[{position}]", *((1, 2) if position in (0, last) else (2,)))
        if position and x[position - 1].shape[-1] != factor.shape[0]:
            raise invalid_argument(
                f"x[{position - 1}] and x[{position}] cannot be multiplied: their shapes are "
                f"{list(x[position - 1].shape)} and {list(factor.shape)}."
            )
    terms: list[tuple[str, ...]] = [(str(link), str(link + 1)) for link in range(len(x))]
    terms[0], terms[last] = terms[0][2 - x[0].ndim :], terms[last][: x[last].ndim]
    return contract(x, terms, terms[0][:-1] + terms[last][1:])


@op
def fp8_fp8_half_gemm_fused(
    x: Tensor,
    y: Tensor,
    transpose_x: bool = False,
    transpose_y: bool = False,
    bias: Tensor | None = None,
    scale: float = 1.0,
    output_dtype: str = "float16",
    act: str = "identity",
    name: str | None = None,
) -> Tensor:
    """`act(scale * x @ y + bias)`, accumulated in float32 and rounded to half precision.

    Args:
        x: The left matrices, usually of an 8-bit floating-point dtype.
        y: The right matrices, likewise.
        transpose_x: Whether to swap the last two axes of `x` first.
        transpose_y: The same for `y`.
        bias: Added to each row of the scaled product.
        scale: Multiplies the product.
        output_dtype: "float16" or "bfloat16".
        act: "identity", "relu" or "gelu".

    Examples:
        >>> x = paddle.ones([1, 4]).astype("float8_e4m3fn")
        >>> paddle.linalg.fp8_fp8_half_gemm_fused(x, x, transpose_y=True, scale=0.5).tolist()
        [[2.0]]
    """
    one_of(output_dtype, ("float16", "bfloat16"), "output_dtype")
    one_of(act, ("identity", "relu", "gelu"), "act")
    left, right = _C.cast(x, dtype.FLOAT32), _C.cast(y, dtype.FLOAT32)
    result = matmul(left, right, transpose_x, transpose_y) * scale
    if bias is not None:
        result = result + _C.cast(bias, dtype.FLOAT32)
    if act != "identity":
        result = _C.relu(result) if act == "relu" else _C.gelu(result)
    return _C.cast(result, output_dtype)


@op
def t(input: Tensor, name: str | None = None) -> Tensor:
    """The transpose of a matrix, as a view. A vector or a scalar is its own transpose.

    Args:
        input: A tensor with at most 2 axes.

    Examples:
        >>> paddle.t(paddle.to_tensor([[1, 2]])).tolist()
        [[1], [2]]
    """
    check_rank(input, "input", 0, 1, 2)
    return _transposed(input, "input")


t_ = inplace(t, reshapes=True)


@op
def matrix_transpose(x: Tensor, name: str | None = None) -> Tensor:
    """A view with the last two axes swapped.

    Args:
        x: Shape [..., m, n].

    Examples:
        >>> paddle.matrix_transpose(paddle.ones([4, 2, 3])).shape == [4, 3, 2]
        True
    """
    check_matrices(x, "x")
    return _C.transpose(x, -1, -2)
