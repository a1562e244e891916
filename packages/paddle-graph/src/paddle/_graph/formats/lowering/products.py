"""Products other than `matmul`, and diagonals."""

from __future__ import annotations

import string
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor
from paddle._graph.formats.exporter import Exporter, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.lowering.declare import composes, inlined
from paddle._graph.formats.lowering.operands import dims
from paddle._graph.formats.program import Var
from paddle._graph.ir import leaves
from paddle.tensor.einsum import _parse


@composes(paddle.mm)
def _mm(input: Tensor, mat2: Tensor) -> Tensor:
    return input @ mat2


@composes(paddle.mv)
def _mv(x: Tensor, vec: Tensor) -> Tensor:
    return x @ vec


@composes(paddle.dot)
def _dot(x: Tensor, y: Tensor) -> Tensor:
    return (x * y).sum(-1)


@composes(paddle.outer)
def _outer(x: Tensor, y: Tensor) -> Tensor:
    return x.reshape([-1, 1]) * y.reshape([1, -1])


@composes(paddle.addmm)
def _addmm(input: Tensor, x: Tensor, y: Tensor, beta: float, alpha: float) -> Tensor:
    product = x @ y if alpha == 1 else (x @ y) * alpha
    return product + input * beta if beta else product


@composes(paddle.kron)
def _kron(x: Tensor, y: Tensor) -> Tensor:
    extra = x.ndim - y.ndim
    pairs = list(zip([1] * -extra + list(x.shape), [1] * extra + list(y.shape), strict=True))
    blocks = x.reshape([size for count, _ in pairs for size in (count, 1)])
    within = y.reshape([size for _, count in pairs for size in (1, count)])
    return (blocks * within).reshape([first * second for first, second in pairs])


@composes(F.bilinear)
def _bilinear(x1: Tensor, x2: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    pairs = (x1.unsqueeze(2) * x2.unsqueeze(1)).flatten(1)
    return F.linear(pairs, weight.flatten(1).t(), bias)


@lowers(paddle.einsum)
def _einsum(out: Exporter, like: Var, equation: str, operands: list[Var]) -> Var:
    tensors = [make.cast(out, x, like.dtype) for x in leaves(operands)]
    labelled, wanted = _parse(equation, tuple(len(dims(x)) for x in tensors))
    labels = dict.fromkeys(label for term in labelled for label in term)
    need(len(set(wanted)) == len(wanted) and len(labels) <= 26 and all(labelled))
    letters = dict(zip(labels, string.ascii_lowercase, strict=False))
    *terms, output = ("".join(letters[label] for label in term) for term in (*labelled, wanted))
    if len(terms) > 2:
        return inlined(out, like, _in_pairs, terms, output, tensors)
    # Only Paddle's backward pass reads the two lists.
    inner = Var(kind="list", items=tuple(Var((), like.dtype) for _ in tensors))
    shapes = Var(kind="list", items=tuple(make.typed(x, x.dtype) for x in tensors))
    spelt = f"{','.join(terms)}->{output}"
    packed = make.combine(out, tensors)
    return out.add("1.einsum", [packed], [like, inner, shapes], equation=spelt)[0]


def _in_pairs(terms: list[str], output: str, tensors: list[Tensor]) -> Tensor:
    """Paddle's operation takes two operands at most."""
    kept, result = terms[0], tensors[0]
    for place, term in enumerate(terms[1:], 1):
        later = "".join(terms[place + 1 :])
        joined = "".join(c for c in dict.fromkeys(kept + term) if c in later + output)
        joined = joined if place + 1 < len(terms) else output
        kept, result = joined, paddle.einsum(f"{kept},{term}->{joined}", result, tensors[place])
    return result


@lowers(paddle.cumprod)
def _cumprod(out: Exporter, like: Var, x: Var, dim: int | None, dtype: Any) -> Var:
    need(dims(x))
    x = make.cast(out, x if dim is not None else make.reshape(out, x, [-1]), like.dtype)
    axis = (dim or 0) % len(dims(x))
    return out.emit("1.cumprod", [x], like, dim=axis, exclusive=False, reverse=False)


@lowers(paddle.diagonal)
def _diagonal(out: Exporter, like: Var, x: Var, offset: int, axis1: int, axis2: int) -> Var:
    plane = {"axis1": axis1 % len(dims(x)), "axis2": axis2 % len(dims(x))}
    return out.emit("1.diagonal", [x], like, offset=int(offset), **plane)


@composes(paddle.trace)
def _trace(x: Tensor, offset: int, axis1: int, axis2: int) -> Tensor:
    return x.diagonal(offset, axis1, axis2).sum(-1)


@composes(paddle.diag)
def _diag(x: Tensor, offset: int, padding_value: float) -> Tensor:
    if x.ndim == 2:
        return x.diagonal(offset)
    by_column = F.pad(x.reshape([-1]), [max(offset, 0), max(-offset, 0)])
    columns = paddle.arange(by_column.shape[0])
    filling = paddle.full([], padding_value, x.dtype)
    return paddle.where(columns - columns.unsqueeze(1) == offset, by_column, filling)
