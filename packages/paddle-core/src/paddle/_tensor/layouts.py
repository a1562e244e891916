"""How a dense tensor answers the questions about layout, and how it becomes sparse."""

# mypy: disable-error-code="misc"
# (Each method of this mixin takes `self` as the `Tensor` that it becomes part of.)

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from paddle import _C
from paddle._errors import invalid_type

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.sparse import SparseCooTensor, SparseCsrTensor


def _question(name: str, subject: str, answer: bool) -> Callable[[object], bool]:
    def ask(self: object) -> bool:
        return answer

    ask.__name__ = name
    ask.__doc__ = f"""Whether the tensor is {subject}.

        Examples:
            >>> paddle.ones([1]).{name}()
            {answer}
        """
    return ask


def _accessor(name: str, layout: str) -> Callable[[object], NoReturn]:
    def refuse(self: object) -> NoReturn:
        raise invalid_type(f"{name}: only a tensor in {layout} layout has this; this one is dense.")

    refuse.__name__ = name
    refuse.__doc__ = f"""Refused for a dense tensor: it belongs to the {layout} layout.

        Examples:
            >>> paddle.ones([1]).{name}()  # doctest: +IGNORE_EXCEPTION_DETAIL
            Traceback (most recent call last):
            TypeError: only a tensor in {layout} layout has this
        """
    return refuse


class Layouts(_C.TensorBase):
    __slots__ = ()

    is_dense = _question("is_dense", "stored with all of its elements", True)
    is_sparse = _question("is_sparse", "stored without its zeros", False)
    is_sparse_coo = _question("is_sparse_coo", "a list of coordinates and values", False)
    is_sparse_csr = _question("is_sparse_csr", "stored as compressed rows", False)
    is_selected_rows = _question("is_selected_rows", "a selection of a larger one's rows", False)
    is_dist = _question("is_dist", "spread over several processes", False)

    nnz = _accessor("nnz", "sparse")
    values = _accessor("values", "sparse")
    indices = _accessor("indices", "COO")
    coalesce = _accessor("coalesce", "COO")
    is_coalesced = _accessor("is_coalesced", "COO")
    crows = _accessor("crows", "CSR")
    cols = _accessor("cols", "CSR")
    rows = _accessor("rows", "selected-rows")

    def sparse_dim(self) -> int:
        """The number of axes that are stored as coordinates: none, in a dense tensor.

        Examples:
            >>> paddle.ones([2, 3]).sparse_dim()
            0
        """
        return 0

    def dense_dim(self) -> int:
        """The number of axes that are stored in full: all, in a dense tensor.

        Examples:
            >>> paddle.ones([2, 3]).dense_dim()
            2
        """
        return self.ndim

    def to_dense(self: Tensor) -> Tensor:
        """The tensor itself, since it is dense already.

        Examples:
            >>> paddle.ones([2]).to_dense().tolist()
            [1.0, 1.0]
        """
        return self

    def to_sparse_coo(self: Tensor, sparse_dim: int) -> SparseCooTensor:
        """The non-zero entries with their coordinates.

        Args:
            sparse_dim: How many leading axes become coordinates; the others stay in the values.

        Examples:
            >>> paddle.to_tensor([[0, 5], [6, 0]]).to_sparse_coo(2).indices().tolist()
            [[0, 1], [1, 0]]
        """
        from paddle.sparse import SparseCooTensor

        return SparseCooTensor.from_dense(self, sparse_dim)

    def to_sparse_csr(self: Tensor) -> SparseCsrTensor:
        """The non-zero entries of a matrix, or of a batch of matrices, as compressed rows.

        Examples:
            >>> paddle.to_tensor([[0, 5], [6, 0]]).to_sparse_csr().crows().tolist()
            [0, 1, 2]
        """
        return self.to_sparse_coo(self.ndim).to_sparse_csr()
