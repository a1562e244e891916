"""The description of an input that does not exist yet."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from paddle import Tensor
from paddle._backports import Self
from paddle._errors import invalid_argument, invalid_type
from paddle._graph.ir import DYNAMIC
from paddle.framework.dtype import as_dtype

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

__all__ = ["InputSpec"]


def declared_shape(shape: Sequence[int | None]) -> tuple[int, ...]:
    """`shape` with -1 for every size that is None or negative."""
    if not isinstance(shape, list | tuple):
        raise invalid_type(f"shape must be a list or a tuple, but is {shape!r}.")
    if not all(size is None or isinstance(size, int | np.integer) for size in shape):
        raise invalid_argument(f"shape must hold integers or None, but is {shape!r}.")
    return tuple(DYNAMIC if size is None or size < 0 else int(size) for size in shape)


class InputSpec:
    """The shape, dtype and name of an input of a model.

    Args:
        shape: None or -1 stands for a size that may differ from call to call.
        dtype: The input's dtype.
        name: The name by which a saved model is fed.
        stop_gradient: Whether no gradient is wanted for the input.

    Examples:
        >>> paddle.static.InputSpec([None, 3], "int64", "ids")
        InputSpec(shape=(-1, 3), dtype=paddle.int64, name=ids, stop_gradient=False)
    """

    def __init__(
        self,
        shape: Sequence[int | None],
        dtype: DTypeLike = "float32",
        name: str | None = None,
        stop_gradient: bool = False,
    ) -> None:
        self.shape = declared_shape(shape)
        self.dtype = as_dtype("float32" if dtype is None else dtype)
        self.name = name
        self.stop_gradient = stop_gradient

    @classmethod
    def from_tensor(cls, tensor: Tensor, name: str | None = None) -> Self:
        """Describe a tensor.

        Args:
            tensor: The tensor.
            name: By default, the tensor's own.

        Examples:
            >>> paddle.static.InputSpec.from_tensor(paddle.ones([2, 3])).shape
            (2, 3)
        """
        if not isinstance(tensor, Tensor):
            raise invalid_argument(f"tensor must be a Tensor, but is a {type(tensor).__name__}.")
        sizes = [None if isinstance(size, Tensor) else size for size in tensor.shape]
        return cls(sizes, tensor.dtype, name or tensor.name)

    @classmethod
    def from_numpy(cls, ndarray: np.ndarray[Any, Any], name: str | None = None) -> Self:
        """Describe a NumPy array.

        Args:
            ndarray: The array.

        Examples:
            >>> paddle.static.InputSpec.from_numpy(np.ones(2)).dtype
            paddle.float64
        """
        return cls(ndarray.shape, ndarray.dtype, name)

    def batch(self, batch_size: int | Sequence[int]) -> Self:
        """Put a batch axis in front, in place.

        Args:
            batch_size: Its size.

        Examples:
            >>> paddle.static.InputSpec([3]).batch(8).shape
            (8, 3)
        """
        sizes = batch_size if isinstance(batch_size, list | tuple) else [batch_size]
        if len(sizes) != 1:
            raise invalid_argument(f"batch_size must be one size, but is {batch_size!r}.")
        if not isinstance(sizes[0], int):
            raise invalid_type(f"batch_size must be an int, but is {batch_size!r}.")
        self.shape = declared_shape([sizes[0], *self.shape])
        return self

    def unbatch(self) -> Self:
        """Drop the first axis, in place.

        Examples:
            >>> paddle.static.InputSpec([8, 3]).unbatch().shape
            (3,)
        """
        if not self.shape:
            raise invalid_argument("unbatch: the shape is (), so there is no axis to drop.")
        self.shape = self.shape[1:]
        return self

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash((tuple(self.shape), self.dtype, self.stop_gradient))

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(shape={self.shape}, dtype={self.dtype}, name={self.name}, "
            f"stop_gradient={self.stop_gradient})"
        )
