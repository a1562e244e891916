"""Turning indices into vectors."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank, integer
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.tensor._operands import tensor
from paddle.tensor.linalg import vector_norm

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import IntLike

__all__ = ["embedding", "embedding_renorm_", "one_hot"]


def check_indices(indices: Tensor, count: int) -> None:
    """Refuse indices outside [0, count), also in a graph, where they are not yet known."""
    _C.embedding(_C.empty([count, 0], "float32", indices._device), indices, None)


def padding_row(padding_idx: int, rows: int) -> int:
    """`padding_idx` counted from the front."""
    if not -rows <= padding_idx < rows:
        raise invalid_argument(f"padding_idx must be in [{-rows}, {rows}), but is {padding_idx}.")
    return padding_idx % rows


@op
def one_hot(x: Tensor, num_classes: IntLike = -1, name: str | None = None) -> Tensor:
    """Encode each index as a float32 vector with a single 1, along a new last axis.

    Args:
        x: Integer indices.
        num_classes: The length of the vectors; -1 means one more than the greatest index.

    Examples:
        >>> F.one_hot(paddle.to_tensor([2, 0]), 3).tolist()
        [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]
    """
    x, count = tensor(x), integer(num_classes, "num_classes")
    if count == -1:
        count = int(_C.max(x)) + 1
    if count < 0:
        raise invalid_argument(f"num_classes must be -1 or a size, but is {count}.")
    check_indices(x, count)
    classes = _C.arange(0, 1, count, x.dtype, x._device)
    return _C.cast(_C.unsqueeze(x, -1) == classes, "float32")


@op
def embedding_renorm_(x: Tensor, weight: Tensor, max_norm: float, norm_type: float = 2.0) -> Tensor:
    """Shrink, in place and unseen by autograd, the rows in use whose norm is too great.

    Args:
        x: The indices of the rows.
        weight: The table, which is returned.
        max_norm: The greatest norm that a row may keep.
        norm_type: The order of the norm.

    Examples:
        >>> F.embedding_renorm_(paddle.to_tensor([1]), paddle.full([2, 1], 4.0), 2.0).tolist()
        [[4.0], [2.0]]
    """
    table = _C.detach(weight)
    rows = _C.embedding(table, x, None)
    norms = vector_norm(rows, norm_type, -1, True)
    rows = _C.where(norms > max_norm, rows * (max_norm / (norms + 1e-7)), rows)
    _C.set_value(weight, _C.scatter(table, 0, [x], rows, "assign"))
    return weight


def _averaging_gradient(weight: Tensor, x: Tensor) -> Tensor:
    """`weight`, with the gradient of each row divided by how often `x` names it."""

    def rule(grads: list[Tensor], saved: list[Tensor]) -> list[Tensor | None]:
        (grad,) = grads
        uses = _C.scatter(_C.full([len(grad), 1], 0, "int64", grad._device), 0, saved, 1, "add")
        return [grad / _C.cast(_C.maximum(uses, 1), grad.dtype)]

    return _C.attach_gradient("embedding", [weight], [_C.detach(weight)], [x], rule)[0]


@op
def embedding(
    x: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    sparse: bool = False,
    scale_grad_by_freq: bool = False,
    name: str | None = None,
) -> Tensor:
    """Look up a row of `weight` for each index.

    Args:
        x: Integer indices of any shape.
        weight: The table, of shape [rows, width].
        padding_idx: A row that reads as zeros and gets no gradient.
        max_norm, norm_type: If `max_norm` is given, `embedding_renorm_` is applied first.
        sparse: Lets Adam's `lazy_mode` skip the unused rows. The gradient is stored densely.
        scale_grad_by_freq: Whether to average a row's gradient over its uses, not sum it.

    Examples:
        >>> table = paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]])
        >>> F.embedding(paddle.to_tensor([1, 0]), table, padding_idx=0).tolist()
        [[3.0, 4.0], [0.0, 0.0]]
    """
    check_rank(weight, "weight", 2)
    if padding_idx is not None:
        padding_idx = padding_row(padding_idx, len(weight))
    if sparse:
        vars(weight)["_has_sparse_gradient"] = True
    if max_norm:
        embedding_renorm_(x, weight, max_norm, norm_type)
    if scale_grad_by_freq:
        weight = _averaging_gradient(weight, x)
    return _C.embedding(weight, x, padding_idx)
