"""Learned linear maps and tables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import invalid_argument, invalid_type
from paddle.framework.dtype import get_default_dtype
from paddle.nn import functional as F
from paddle.nn.functional.input import padding_row
from paddle.nn.layer._settings import alias, describe, spelled, unusual
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import DTypeLike, PlaceLike
    from paddle.nn.initializer.creation import ParamAttrLike

__all__ = ["Bilinear", "Embedding", "Linear"]


class Linear(Layer):
    """Computes `x @ weight + bias`, with a weight of shape [in_features, out_features].

    Args:
        in_features, out_features: The size of the last axis of the input and of the output.
        weight_attr, bias_attr: How to create the parameters; False leaves out the bias.

    Examples:
        >>> list(nn.Linear(3, 2)(paddle.ones([4, 3])).shape)
        [4, 2]
    """

    def __init__(
        self,
        in_features: int,
        out_features: int,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=get_default_dtype())
        self._weight_attr = weight_attr
        self._bias_attr = bias_attr
        self.name = name
        self.weight = self.create_parameter([in_features, out_features], weight_attr, self._dtype)
        self.bias = self.create_parameter([out_features], bias_attr, self._dtype, is_bias=True)

    def forward(self, input: Tensor) -> Tensor:
        return F.linear(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        rows, columns = self.weight.shape
        return describe(in_features=rows, out_features=columns, dtype=self._dtype, name=self.name)


class Bilinear(Layer):
    """Computes one learned bilinear form of two inputs for each output feature.

    Args:
        in1_features, in2_features, out_features: The widths of the inputs and of the output.
        weight_attr, bias_attr: How to create the parameters; False leaves out the bias.

    Examples:
        >>> list(nn.Bilinear(2, 3, 4)(paddle.ones([5, 2]), paddle.ones([5, 3])).shape)
        [5, 4]
    """

    def __init__(
        self,
        in1_features: int,
        in2_features: int,
        out_features: int,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=get_default_dtype())
        self._in1_features = in1_features
        self._in2_features = in2_features
        self._out_features = out_features
        self._weight_attr = weight_attr
        self._bias_attr = bias_attr
        self._name = name
        self.weight = self.create_parameter(
            [out_features, in1_features, in2_features], weight_attr, self._dtype
        )
        self.bias = self.create_parameter([1, out_features], bias_attr, self._dtype, is_bias=True)

    def forward(self, x1: Tensor, x2: Tensor) -> Tensor:
        return F.bilinear(x1, x2, self.weight, self.bias)

    def extra_repr(self) -> str:
        return describe(
            in1_features=self._in1_features,
            in2_features=self._in2_features,
            out_features=self._out_features,
            dtype=self._dtype,
            name=self._name,
        )


class Embedding(Layer):
    """A learned table with one row for each index.

    Args:
        num_embeddings, embedding_dim: The number of rows, and their width.
        padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse: As in `functional.embedding`.
        _weight: A table to use instead of a new one.
        _freeze: Whether the table is kept from training.
        dtype: That of the table.
        weight_attr: How to create the table.

    Examples:
        >>> nn.Embedding(5, 2, padding_idx=0)(paddle.to_tensor([0])).tolist()
        [[0.0, 0.0]]
    """

    padding_idx = alias("_padding_idx")

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        *,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Tensor | None = None,
        _freeze: bool = False,
        device: PlaceLike | None = None,
        dtype: DTypeLike | None = None,
        weight_attr: ParamAttrLike = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=dtype or get_default_dtype())
        self._size = [num_embeddings, embedding_dim]
        if min(self._size) < 1:
            raise invalid_argument(
                f"num_embeddings and embedding_dim must be positive, but are {self._size}."
            )
        if not isinstance(_weight, _C.TensorBase | None):
            raise invalid_type(f"_weight must be a tensor, but is {_weight!r}.")
        if _weight is not None and _weight.shape != self._size:
            raise invalid_argument(
                f"_weight must have shape {self._size}, but has {list(_weight.shape)}."
            )
        self._num_embeddings = num_embeddings
        self._embedding_dim = embedding_dim
        self._padding_idx = padding_idx
        self._max_norm = max_norm
        self._norm_type = norm_type
        self._scale_grad_by_freq = scale_grad_by_freq
        self._sparse = sparse
        self._device = device
        self._weight_attr = weight_attr
        self._name = name
        self.weight = (
            self.create_parameter(self._size, weight_attr, self._dtype, device=device)
            if _weight is None
            else _weight
        )
        if _freeze or _weight is not None:
            self.weight.stop_gradient = _freeze
        if padding_idx is not None:
            row = _C.select(_C.detach(self.weight), 0, padding_row(padding_idx, num_embeddings))
            _C.set_value(row, 0)

    @spelled(input="x")
    def forward(self, x: Tensor) -> Tensor:
        return F.embedding(
            x,
            self.weight,
            self._padding_idx,
            self._max_norm,
            self._norm_type,
            self._sparse,
            self._scale_grad_by_freq,
        )

    def extra_repr(self) -> str:
        return describe(
            *self._size,
            **unusual(padding_idx=(self._padding_idx, None)),
            sparse=self._sparse,
            scale_grad_by_freq=self._scale_grad_by_freq,
            name=self._name,
        )
