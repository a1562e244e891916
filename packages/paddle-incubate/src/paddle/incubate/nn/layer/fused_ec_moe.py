"""A mixture of experts that choose their tokens."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle._errors import unimplemented
from paddle.incubate.nn import functional
from paddle.nn import Layer

if TYPE_CHECKING:
    from paddle import Tensor
    from paddle.nn.initializer.creation import ParamAttrLike

__all__ = ["FusedEcMoe"]


class FusedEcMoe(Layer):
    """The weights of `functional.fused_ec_moe`.

    Args:
        hidden_size: The number of features of a token.
        inter_size: The number of hidden units of an expert.
        num_experts: The number of experts.
        act_type: "gelu" or "relu".
        weight_attr: How to make the weights.
        bias_attr: How to make the biases.

    Examples:
        >>> FusedEcMoe(4, 8, 2, "gelu")(paddle.rand([1, 32, 4]), paddle.rand([1, 32, 2])).shape
        paddle.Size([1, 32, 4])
    """

    def __init__(
        self,
        hidden_size: int,
        inter_size: int,
        num_experts: int,
        act_type: str,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
    ) -> None:
        super().__init__()
        if act_type not in ("gelu", "relu"):
            raise unimplemented(f"act_type must be 'gelu' or 'relu', but is {act_type!r}.")
        self.act_type, create = act_type, self.create_parameter
        self.bmm_weight0 = create([num_experts, hidden_size, inter_size], weight_attr)
        self.bmm_bias0 = create([num_experts, 1, inter_size], bias_attr, is_bias=True)
        self.bmm_weight1 = create([num_experts, inter_size, hidden_size], weight_attr)
        self.bmm_bias1 = create([num_experts, 1, hidden_size], bias_attr, is_bias=True)

    def forward(self, x: Tensor, gate: Tensor) -> Tensor:
        weights = self.bmm_weight0, self.bmm_bias0, self.bmm_weight1, self.bmm_bias1
        return functional.fused_ec_moe(x, gate, *weights, self.act_type)
