"""The sparse tensor classes. Gradients flow through every conversion to and from them."""

from __future__ import annotations

import abc
from math import prod
from typing import TYPE_CHECKING

import paddle
from paddle import _C
from paddle._backports import Self
from paddle._errors import invalid_argument, invalid_type, unimplemented
from paddle._tensor import Size, Tensor
from paddle._tensor.printing import MARGIN, elements
from paddle.sparse._edges import placed
from paddle.sparse._pattern import Pattern, tally, unravel
from paddle.tensor._positions import flat, positions

if TYPE_CHECKING:
    from paddle._typing import Array, DTypeLike
    from paddle.framework.dtype import dtype as DType
    from paddle.framework.place import Place

__all__ = ["SparseCooTensor", "SparseCsrTensor", "SparseTensor"]


class SparseTensor(abc.ABC):
    """What the two layouts share: values, and the positions at which they stand among zeros.

    The operators `+`, `-`, `*`, `/` and `@` call the functions of `paddle.sparse`.

    Examples:
        >>> x = paddle.to_tensor([0.0, 5.0]).to_sparse_coo(1)
        >>> x.nnz(), (x * 2).values().tolist()
        (1, [10.0])
    """

    __array_ufunc__ = None  # So that a NumPy scalar on the left leaves the product to this class.

    def __init__(self, pattern: Pattern, values: Tensor) -> None:
        self._pattern, self._values = pattern, values

    @abc.abstractmethod
    def _structure(self) -> dict[str, Tensor]:
        """The index tensors, by name."""

    @classmethod
    @abc.abstractmethod
    def _of(cls, pattern: Pattern, values: Tensor) -> Self:
        """A tensor in this layout, from entries in any order."""

    def _holding(self, values: Tensor) -> Self:
        """Other values at the same positions."""
        return type(self)(self._pattern, values)

    def _shared_values(self) -> Tensor:
        """The values for another tensor, which must have a `stop_gradient` of its own."""
        return _C.view(self._values, self._values.shape)

    def _coalesced(self) -> Self:
        if self._pattern.is_coalesced:
            return self._holding(self._shared_values())
        pattern, places = self._pattern.distinct()
        return type(self)(pattern, placed(self._values, [places], [len(pattern)]))

    def _with_sparse_dim(self, sparse_dim: int) -> tuple[Pattern, Tensor]:
        """The entries with `sparse_dim` axes as coordinates."""
        pattern, values, rank = self._pattern, self._values, len(self._pattern.sizes)
        if sparse_dim == rank:
            return pattern, self._shared_values()
        if sparse_dim < rank:
            blocks, places = pattern.project(range(sparse_dim)).distinct()
            within = [places, *pattern.coordinates[sparse_dim:]]
            return blocks, placed(values, within, [len(blocks), *pattern.sizes[sparse_dim:]])
        spread = values.shape[: 1 + sparse_dim - rank]
        entries, *inner = unravel(positions(prod(spread), values), spread)
        coordinates = [along[entries] for along in pattern.coordinates] + inner
        return (
            pattern.changed(coordinates, self.shape[:sparse_dim], pattern.is_coalesced),
            _C.view(values, [prod(spread), *self.shape[sparse_dim:]]),
        )

    @property
    def shape(self) -> Size:
        """The shape of the dense tensor."""
        return Size([*self._pattern.sizes, *self._values.shape[1:]])

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements, zeros included."""
        return prod(self.shape)

    @property
    def dtype(self) -> DType:
        """The dtype of the values."""
        return self._values.dtype

    @property
    def place(self) -> Place:
        """Where the values live."""
        return self._values.place

    @property
    def stop_gradient(self) -> bool:
        """Whether gradients stop at the values."""
        return self._values.stop_gradient

    @stop_gradient.setter
    def stop_gradient(self, stops: bool) -> None:
        self._values.stop_gradient = stops

    @property
    def grad(self) -> Self | None:
        """The gradient of the stored values, at their positions."""
        return None if self._values.grad is None else self._holding(self._values.grad)

    def backward(
        self, grad_tensor: SparseTensor | Tensor | None = None, retain_graph: bool = False
    ) -> None:
        """Run a backward pass from the stored values.

        Args:
            grad_tensor: The gradient to start from, of this tensor's shape; by default, ones.
            retain_graph: Whether to keep the history for another pass.
        """
        self._values.backward(self._seed_from(grad_tensor), retain_graph)

    def _seed_from(self, gradient: SparseTensor | Tensor | None) -> Tensor | None:
        """A gradient of this tensor, as one of its values."""
        return None if gradient is None else paddle.sparse.mask_as(gradient, self)._values

    def retain_grads(self) -> None:
        """Fill `grad` during backward passes although this tensor is not a leaf."""
        self._values.retain_grads()

    def clear_gradient(self, set_to_zero: bool = True) -> None:
        """Forget the gradient gathered so far.

        Args:
            set_to_zero: Whether to leave zeros in `grad`, rather than None.
        """
        self._values.clear_gradient(set_to_zero)

    clear_grad = clear_gradient

    def detach(self) -> Self:
        """A tensor that shares these values, but has no history."""
        return self._holding(_C.detach(self._values))

    def clone(self) -> Self:
        """A tensor with a copy of the values."""
        return self._holding(_C.clone(self._values))

    def astype(self, dtype: DTypeLike) -> Self:
        """The tensor with its values in `dtype`."""
        return self._holding(_C.cast(self._shared_values(), dtype))

    def cpu(self) -> Self:
        """The tensor in the host's memory."""
        old = self._pattern
        coordinates = [along.cpu() for along in old.coordinates]
        pattern = old.changed(coordinates, old.sizes, old.is_coalesced)
        return type(self)(pattern, self._shared_values().cpu())

    def values(self) -> Tensor:
        """The stored entries."""
        return self._values

    def nnz(self) -> int:
        """The number of stored entries."""
        return len(self._values)

    def dense_dim(self) -> int:
        """The number of trailing axes that each entry holds in full."""
        return self._values.ndim - 1

    def is_dense(self) -> bool:
        """Whether the zeros are stored, which they are not."""
        return False

    def is_sparse(self) -> bool:
        """Whether the zeros are left out, which they are."""
        return True

    def is_sparse_coo(self) -> bool:
        """Whether the layout is a list of coordinates."""
        return isinstance(self, SparseCooTensor)

    def is_sparse_csr(self) -> bool:
        """Whether the layout is compressed rows."""
        return isinstance(self, SparseCsrTensor)

    def is_same_shape(self, y: SparseTensor | Tensor) -> bool:
        """Whether `y`, dense or sparse, has this tensor's shape."""
        return self.shape == y.shape

    def to_dense(self) -> Tensor:
        """The tensor with its zeros; entries with the same coordinates are summed."""
        return placed(self._values, self._pattern.coordinates, self._pattern.sizes)

    def to_sparse_coo(self, sparse_dim: int) -> SparseCooTensor:
        """The same tensor with `sparse_dim` axes as coordinates."""
        _check_sparse_dim(sparse_dim, self.ndim)
        return SparseCooTensor(*self._with_sparse_dim(sparse_dim))

    def to_sparse_csr(self) -> SparseCsrTensor:
        """The same matrix, or batch of matrices, as compressed rows."""
        return SparseCsrTensor._of(*self._with_sparse_dim(self.ndim))

    def numpy(self) -> Array:
        """The dense tensor as a NumPy array."""
        return self.to_dense().numpy()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        raise invalid_type("a sparse tensor does not turn dense by itself; call numpy() for that.")

    def __len__(self) -> int:
        return self.shape[0]

    def __neg__(self) -> Self:
        return paddle.sparse.neg(self)

    def __add__(self, y: SparseTensor | Tensor) -> Self:
        return paddle.sparse.add(self, y)

    def __sub__(self, y: SparseTensor | Tensor) -> Self:
        return paddle.sparse.subtract(self, y)

    def __mul__(self, y: SparseTensor | Tensor | float) -> Self:
        return paddle.sparse.multiply(self, y)

    __rmul__ = __mul__

    def __truediv__(self, y: SparseTensor | Tensor | float) -> Self:
        return paddle.sparse.divide(self, y)

    def __matmul__(self, y: SparseTensor | Tensor) -> SparseTensor | Tensor:
        return paddle.sparse.matmul(self, y)

    def __rmatmul__(self, x: Tensor) -> Tensor:
        return paddle.sparse.matmul(x, self)

    def __repr__(self) -> str:
        parts = "".join(
            f", \n{' ' * MARGIN}{name}={elements(part, MARGIN + len(name) + 1)}"
            for name, part in {**self._structure(), "values": self._values}.items()
        )
        return (
            f"Tensor(shape={list(self.shape)}, dtype={self.dtype}, place={self.place}, "
            f"stop_gradient={self.stop_gradient}{parts})"
        )


class SparseCooTensor(SparseTensor):
    """Entries with their coordinates. Make one with `sparse_coo_tensor` or `to_sparse_coo`.

    Examples:
        >>> paddle.sparse.sparse_coo_tensor([[2, 0]], [1.0, 2.0]).to_dense().tolist()
        [2.0, 0.0, 1.0]
    """

    @classmethod
    def from_dense(cls, x: Tensor, sparse_dim: int) -> SparseCooTensor:
        """The non-zero entries of `x`, with its first `sparse_dim` axes as coordinates."""
        _check_sparse_dim(sparse_dim, x.ndim)
        is_kept = x != 0
        if sparse_dim < x.ndim:
            is_kept = _C.any(is_kept, list(range(sparse_dim, x.ndim)))
        coordinates = _C.unbind(_C.nonzero(is_kept).T.contiguous(), 0)
        pattern = Pattern(coordinates, x.shape[:sparse_dim], is_coalesced=True)
        return cls(pattern, _C.gather(x, 0, coordinates))

    @classmethod
    def _of(cls, pattern: Pattern, values: Tensor) -> Self:
        return cls(pattern, values)

    def _structure(self) -> dict[str, Tensor]:
        return {"indices": self.indices()}

    def indices(self) -> Tensor:
        """The coordinates, one column for each entry."""
        return _C.cast(_C.stack(self._pattern.coordinates, 0), self._pattern.index_dtype)

    def sparse_dim(self) -> int:
        """The number of axes that are stored as coordinates."""
        return len(self._pattern.sizes)

    def is_coalesced(self) -> bool:
        """Whether the coordinates are known to be sorted and distinct."""
        return self._pattern.is_coalesced

    def coalesce(self, name: str | None = None) -> Self:
        """The same tensor with sorted, distinct coordinates; duplicates are summed."""
        return self._coalesced()


class SparseCsrTensor(SparseTensor):
    """Entries in the order of their rows. Make one with `sparse_csr_tensor` or `to_sparse_csr`.

    Examples:
        >>> paddle.sparse.sparse_csr_tensor([0, 1, 1], [1], [5.0], [2, 2]).to_dense().tolist()
        [[0.0, 5.0], [0.0, 0.0]]
    """

    @classmethod
    def _of(cls, pattern: Pattern, values: Tensor) -> Self:
        if len(pattern.sizes) not in (2, 3):
            raise invalid_argument(
                f"the CSR layout needs 2 or 3 axes, but the shape is {pattern.sizes}."
            )
        return cls(pattern, values)._coalesced()

    def _structure(self) -> dict[str, Tensor]:
        return {"crows": self.crows(), "cols": self.cols()}

    def crows(self) -> Tensor:
        """Where each row's entries start and the last row's end, counted anew for each matrix."""
        *batch, rows, _ = self._pattern.coordinates
        sizes = [*self.shape[:-2], self.shape[-2] + 1]
        lengths = tally(Pattern([*batch, rows + 1], sizes).keys(), prod(sizes))
        ends = flat(_C.cumsum(_C.view(lengths, sizes), -1))
        return _C.cast(ends, self._pattern.changed([], [self.nnz() + 1]).index_dtype)

    def cols(self) -> Tensor:
        """The column of each entry."""
        return _C.clone(_C.cast(self._pattern.coordinates[-1], self._pattern.index_dtype))

    def sparse_dim(self) -> int:
        """The number of compressed axes: rows and columns."""
        return 2

    def to_sparse_csr(self) -> SparseCsrTensor:
        """The tensor itself."""
        return self


def _check_sparse_dim(sparse_dim: int, ndim: int) -> None:
    if not 1 <= sparse_dim <= ndim:
        raise invalid_argument(
            f"to_sparse_coo: sparse_dim must be from 1 to {ndim}, but is {sparse_dim}."
        )


def check_sparse(call: str, name: str, x: object, kind: type[SparseTensor] = SparseTensor) -> None:
    """Refuse an argument of `call` that is not a sparse tensor of that kind."""
    if not isinstance(x, kind):
        raise unimplemented(
            f"{call}: {name} must be a {kind.__name__}, but is a {type(x).__name__}; "
            "convert it with to_sparse_coo or to_sparse_csr."
        )
