"""Functions of each stored value. The pattern stays as it is."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol, TypeVar

import paddle
from paddle._errors import invalid_argument
from paddle.framework.dtype import as_dtype
from paddle.sparse._pattern import Pattern
from paddle.sparse.layouts import SparseTensor, check_sparse

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import DTypeLike

__all__ = [
    "abs",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "cast",
    "deg2rad",
    "expm1",
    "isnan",
    "log1p",
    "neg",
    "pow",
    "rad2deg",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "tan",
    "tanh",
]

Sparse = TypeVar("Sparse", bound=SparseTensor)


class Unary(Protocol):
    def __call__(self, x: Sparse, name: str | None = None) -> Sparse: ...


def on_values(function: Callable[[Tensor], Tensor], summary: str, of_half: object) -> Unary:
    """The sparse form of an elementwise `function`, which turns 0.5 into `of_half`."""
    call = function.__name__

    def apply(x: Sparse, name: str | None = None) -> Sparse:
        check_sparse(call, "x", x)
        return x._holding(function(x._shared_values()))

    package = "paddle.sparse.nn.functional" if ".nn." in function.__module__ else "paddle.sparse"
    apply.__name__ = apply.__qualname__ = call
    apply.__doc__ = f"""{summary}

    Args:
        x: A sparse tensor.

    Examples:
        >>> x = paddle.to_tensor([0.0, 0.5]).to_sparse_coo(1)
        >>> round(float({package}.{call}(x).values()), 3)
        {of_half}
    """
    return apply


abs = on_values(paddle.abs, "The magnitude of each stored value.", 0.5)
asin = on_values(paddle.asin, "The inverse sine of each stored value.", 0.524)
asinh = on_values(paddle.asinh, "The inverse hyperbolic sine of each stored value.", 0.481)
atan = on_values(paddle.atan, "The inverse tangent of each stored value.", 0.464)
atanh = on_values(paddle.atanh, "The inverse hyperbolic tangent of each stored value.", 0.549)
deg2rad = on_values(paddle.deg2rad, "Each stored angle in radians.", 0.009)
expm1 = on_values(paddle.expm1, "`exp(x) - 1` of each stored value.", 0.649)
isnan = on_values(paddle.isnan, "Whether each stored value is NaN.", 0.0)
log1p = on_values(paddle.log1p, "`log(1 + x)` of each stored value.", 0.405)
neg = on_values(paddle.neg, "The negative of each stored value.", -0.5)
rad2deg = on_values(paddle.rad2deg, "Each stored angle in degrees.", 28.648)
sin = on_values(paddle.sin, "The sine of each stored value.", 0.479)
sinh = on_values(paddle.sinh, "The hyperbolic sine of each stored value.", 0.521)
sqrt = on_values(paddle.sqrt, "The square root of each stored value.", 0.707)
square = on_values(paddle.square, "The square of each stored value.", 0.25)
tan = on_values(paddle.tan, "The tangent of each stored value.", 0.546)
tanh = on_values(paddle.tanh, "The hyperbolic tangent of each stored value.", 0.462)


def pow(x: Sparse, factor: float, name: str | None = None) -> Sparse:
    """Each stored value to a power.

    Args:
        x: A sparse tensor.
        factor: The exponent.

    Examples:
        >>> x = paddle.to_tensor([0.0, 2.0]).to_sparse_coo(1)
        >>> paddle.sparse.pow(x, 3).to_dense().tolist()
        [0.0, 8.0]
    """
    check_sparse("pow", "x", x)
    return x._holding(x._shared_values() ** factor)


def cast(
    x: Sparse,
    index_dtype: DTypeLike | None = None,
    value_dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Sparse:
    """Convert the indices, the values or both.

    Args:
        x: A sparse tensor.
        index_dtype: An integer dtype that can hold every index; by default, the present one.
        value_dtype: By default, the present one.

    Examples:
        >>> x = paddle.sparse.cast(paddle.ones([2]).to_sparse_coo(1), "int32", "float64")
        >>> x.indices().dtype, x.dtype
        (paddle.int32, paddle.float64)
    """
    check_sparse("cast", "x", x)
    old, values = x._pattern, x.astype(x.dtype if value_dtype is None else value_dtype).values()
    if index_dtype is None:
        return x._holding(values)
    wanted = as_dtype(index_dtype)
    if not wanted.is_integer or max(old.sizes) - 1 > paddle.iinfo(wanted).max:
        raise invalid_argument(f"cast: {wanted.label} cannot index the shape {list(x.shape)}.")
    return type(x)(Pattern(old.coordinates, old.sizes, wanted, old.is_coalesced), values)
