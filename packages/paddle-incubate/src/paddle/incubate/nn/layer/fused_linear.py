"""A linear layer whose weight may be stored transposed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle.incubate.nn import functional
from paddle.nn import Layer

if TYPE_CHECKING:
    from paddle import Tensor
    from paddle.nn.initializer.creation import ParamAttrLike

__all__ = ["FusedLinear"]


class FusedLinear(Layer):
    """`input @ weight + bias`.

    Args:
        in_features: The size of the input's last axis.
        out_features: That of the result's.
        weight_attr: How to make the weight.
        bias_attr: How to make the bias; False leaves it out.
        transpose_weight: Whether the weight is [out_features, in_features].

    Examples:
        >>> FusedLinear(2, 3, transpose_weight=True).weight.shape
        paddle.Size([3, 2])
    """

    def __init__(
        self,
        in_features: int,
        out_features: int,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        transpose_weight: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__()
        shape = [out_features, in_features] if transpose_weight else [in_features, out_features]
        self.weight = self.create_parameter(shape, weight_attr)
        self.bias = self.create_parameter([out_features], bias_attr, is_bias=True)
        self.transpose_weight, self.name = transpose_weight, name

    def forward(self, input: Tensor) -> Tensor:
        return functional.fused_linear(input, self.weight, self.bias, self.transpose_weight)
