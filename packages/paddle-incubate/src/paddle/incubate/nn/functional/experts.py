"""Mixtures of experts, in which each expert computes only the tokens that are routed to it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import paddle
from paddle._arguments import check_rank, one_of
from paddle._op import op
from paddle.incubate.nn.functional._shared import activate, check_shape, refuse
from paddle.nn import functional as F
from paddle.tensor._operands import widened

if TYPE_CHECKING:
    from paddle import Tensor

__all__ = ["cal_aux_loss", "fused_ec_moe", "fused_moe"]

_TOKENS_PER_CHOICE = 16


@op
def fused_ec_moe(
    x: Tensor,
    gate: Tensor,
    bmm0_weight: Tensor,
    bmm0_bias: Tensor,
    bmm1_weight: Tensor,
    bmm1_bias: Tensor,
    act_type: str,
) -> Tensor:
    """Expert choice: each expert takes the sixteenth of a sequence that scores highest for it.

    The experts' outputs, weighted by the softmax of `gate`, are added to `x`.

    Args:
        x: [batch, tokens, features].
        gate: The scores: [batch, tokens, experts].
        bmm0_weight: [experts, features, hidden].
        bmm0_bias: [experts, 1, hidden].
        bmm1_weight: [experts, hidden, features].
        bmm1_bias: [experts, 1, features].
        act_type: "gelu" or "relu".

    Examples:
        >>> x, one = paddle.arange(16.0).reshape([1, 16, 1]), paddle.ones([1, 1, 1])
        >>> fused_ec_moe(x, x, one, one, one, one, "relu")[0, -2:].tolist()
        [[14.0], [32.0]]
    """
    check_rank(x, "x", 3)
    batch, tokens, features = x.shape
    check_shape(bmm0_weight, "bmm0_weight", None, features, None)
    check_shape(gate, "gate", batch, tokens, bmm0_weight.shape[0])
    one_of(act_type, ("gelu", "relu"), "act_type")
    if tokens < _TOKENS_PER_CHOICE:
        return x.clone()
    chosen = paddle.topk(gate, tokens // _TOKENS_PER_CHOICE, 1)[1]
    weights = F.softmax(gate).take_along_axis(chosen, 1).transpose([2, 0, 1]).flatten(1)
    rows = (
        chosen.transpose([2, 0, 1]) + paddle.arange(batch, device=x.place)[:, None] * tokens
    ).flatten(1)
    flat = x.flatten(0, 1)
    outputs = activate(flat[rows] @ bmm0_weight + bmm0_bias, act_type) @ bmm1_weight + bmm1_bias
    return flat.index_add(rows.flatten(), 0, (outputs * weights[..., None]).flatten(0, 1)).reshape(
        x.shape
    )


@op
def fused_moe(
    x: Tensor,
    gate_weight: Tensor,
    ffn1_weight: Tensor,
    ffn2_weight: Tensor,
    ffn1_bias: Tensor | None = None,
    ffn1_scale: Tensor | None = None,
    ffn2_bias: Tensor | None = None,
    ffn2_scale: Tensor | None = None,
    quant_method: str = "None",
    moe_topk: int = 2,
    norm_topk_prob: bool = True,
    group_moe: bool = False,
) -> Tensor:
    """Token choice: each token passes through the SwiGLU networks of its likeliest experts.

    Args:
        x: [..., features].
        gate_weight: The router: [features, experts].
        ffn1_weight: [experts, features, 2 * hidden].
        ffn2_weight: [experts, hidden, features].
        ffn1_bias: [experts, 1, 2 * hidden].
        ffn2_bias: [experts, 1, features].
        quant_method: Must be "None"; the scales and `group_moe` are not supported either.
        moe_topk: How many experts each token takes.
        norm_topk_prob: Whether their probabilities are rescaled to sum to 1.

    Examples:
        >>> weights = paddle.rand([4, 3]), paddle.rand([3, 4, 16]), paddle.rand([3, 8, 4])
        >>> fused_moe(paddle.rand([1, 5, 4]), *weights).shape
        paddle.Size([1, 5, 4])
    """
    method = None if quant_method == "None" else quant_method
    refuse(
        quant_method=method,
        ffn1_scale=ffn1_scale,
        ffn2_scale=ffn2_scale,
        group_moe=group_moe or None,
    )
    check_rank(x, "x", 2, 3)
    check_shape(gate_weight, "gate_weight", x.shape[-1], None)
    features, experts = gate_weight.shape
    check_shape(ffn1_weight, "ffn1_weight", experts, features, None)
    check_shape(ffn2_weight, "ffn2_weight", experts, None, features)
    flat = x.flatten(0, -2)
    weights, chosen = paddle.topk(F.softmax(widened(flat) @ widened(gate_weight)), moe_topk)
    if norm_topk_prob:
        weights = weights / weights.sum(-1, keepdim=True)

    # Sorted by expert, each expert's tokens form one block of rows.
    order = paddle.argsort(chosen.flatten(), stable=True)
    loads = paddle.bincount(chosen.flatten(), minlength=experts).tolist()
    blocks = flat[order // moe_topk].split(loads)
    biases1, biases2 = (
        [None] * experts if bias is None else bias.reshape([experts, -1]).unbind()
        for bias in (ffn1_bias, ffn2_bias)
    )
    networks = zip(ffn1_weight.unbind(), biases1, ffn2_weight.unbind(), biases2, strict=True)
    outputs = [
        F.linear(F.swiglu(F.linear(block, w1, b1)), w2, b2)
        for block, (w1, b1, w2, b2) in zip(blocks, networks, strict=True)
    ]
    by_token = paddle.concat(outputs)[paddle.argsort(order).reshape(chosen.shape)]
    return (by_token * weights[..., None]).sum(1).astype(x.dtype).reshape(x.shape)


@op
def cal_aux_loss(
    gate_prob: Tensor,
    dispatch_mask: Tensor,
    tokens_mask: Tensor | None,
    dispatch_tokens_mask: Tensor | None,
    num_experts: int,
    use_group: bool,
    moe_k: int,
    clip_min: float,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """The loss that spreads tokens evenly over experts: Fedus et al., "Switch Transformers" (2021).

    Args:
        gate_prob: The router's probabilities: [tokens, experts].
        dispatch_mask: How many tokens went to each expert: [experts], or rows to be summed.
        tokens_mask: Which tokens count; by default all.
        dispatch_tokens_mask: Which of the dispatched tokens count; by default the same.
        num_experts: The number of experts.
        use_group: Whether to divide the loss by `moe_k`.
        moe_k: How many experts each token takes.
        clip_min: The least that a count of tokens is taken to be.

    Returns:
        The loss, the number of tokens that count, and each expert's share of them.

    Examples:
        >>> even = paddle.full([4, 2], 0.5), paddle.to_tensor([2, 2])
        >>> cal_aux_loss(*even, None, None, 2, False, 1, 1e-6)[0].item()
        1.0
    """
    check_shape(gate_prob, "gate_prob", None, num_experts)
    check_rank(dispatch_mask, "dispatch_mask", 1, 2)

    def counted(mask: Tensor) -> Tensor:
        return mask.detach().astype(gate_prob.dtype).sum().clip(min=clip_min)

    routed = counted(paddle.ones_like(gate_prob[:, 0]) if tokens_mask is None else tokens_mask)
    tokens = routed if dispatch_tokens_mask is None else counted(dispatch_tokens_mask)
    shares = dispatch_mask.reshape([-1, num_experts]).sum(0).astype(gate_prob.dtype) / tokens
    # When the dispatch covers other processes' tokens too, the probabilities are only ours.
    is_wider = dispatch_tokens_mask is not None and len(dispatch_tokens_mask) != len(gate_prob)
    chances = gate_prob.sum(0) / (routed if is_wider and tokens_mask is not None else tokens)
    return (chances * shares).sum() * num_experts / (moe_k if use_group else 1), tokens, shares
