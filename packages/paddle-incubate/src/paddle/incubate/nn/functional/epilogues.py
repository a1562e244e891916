"""Products with what follows them: bias, activation, dropout and the residual."""

from __future__ import annotations

from typing import TYPE_CHECKING

import paddle
from paddle._op import op
from paddle.incubate.nn.functional._shared import (
    activate,
    check_shape,
    dequantize,
    plus,
    quantize,
    smoothed,
)
from paddle.nn import functional as F
from paddle.tensor._operands import tensor

if TYPE_CHECKING:
    from paddle import Tensor

__all__ = [
    "fused_bias_act",
    "fused_dropout_add",
    "fused_linear",
    "fused_linear_activation",
    "fused_matmul_bias",
]


@op
def fused_matmul_bias(
    x: Tensor,
    y: Tensor,
    bias: Tensor | None = None,
    transpose_x: bool = False,
    transpose_y: bool = False,
    name: str | None = None,
) -> Tensor:
    """`x @ y + bias`.

    Args:
        x: The left factor.
        y: The right factor.
        bias: One value for each column of the product.
        transpose_x: Whether to swap the last two axes of `x` first.
        transpose_y: Likewise for `y`.

    Examples:
        >>> fused_matmul_bias(paddle.ones([1, 2]), paddle.ones([2, 1]), paddle.ones([1])).tolist()
        [[3.0]]
    """
    if tensor(y, "y").ndim == 2 and not transpose_x:
        return F.linear(x, y.t() if transpose_y else y, bias)
    return plus(paddle.matmul(x, y, transpose_x, transpose_y), bias)


@op
def fused_linear(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    transpose_weight: bool = False,
    name: str | None = None,
) -> Tensor:
    """`x @ weight + bias`.

    Args:
        x: [..., in features].
        weight: [in features, out features].
        bias: [out features].
        transpose_weight: Whether the weight is [out features, in features] instead.

    Examples:
        >>> fused_linear(paddle.ones([1, 2]), paddle.ones([1, 2]), transpose_weight=True).tolist()
        [[2.0]]
    """
    return fused_matmul_bias(x, weight, bias, False, transpose_weight)


@op
def fused_linear_activation(
    x: Tensor,
    y: Tensor,
    bias: Tensor | None,
    trans_x: bool = False,
    trans_y: bool = False,
    activation: str | None = None,
) -> Tensor:
    """`activation(x @ y + bias)`.

    Args:
        x: The left factor.
        y: The right factor.
        bias: One value for each column of the product.
        trans_x: Whether to swap the last two axes of `x` first.
        trans_y: Likewise for `y`.
        activation: "relu", "gelu" or None.

    Examples:
        >>> ones = paddle.ones([1, 1])
        >>> fused_linear_activation(ones, -ones, None, activation="relu").tolist()
        [[0.0]]
    """
    return activate(fused_matmul_bias(x, y, bias, trans_x, trans_y), activation or "none")


@op
def fused_bias_act(
    x: Tensor,
    bias: Tensor | None = None,
    dequant_scales: Tensor | None = None,
    shift: Tensor | None = None,
    smooth: Tensor | None = None,
    act_method: str = "gelu",
    compute_dtype: str = "default",
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> Tensor:
    """`(activation(x + bias) + shift) * smooth`, optionally from int32 and to int8.

    Args:
        x: Floats, or the int32 result of an int8 product.
        bias: One value for each column of `x`.
        dequant_scales: What each column of an int32 `x` is multiplied by.
        shift: One value for each column of the result.
        smooth: Likewise.
        act_method: "gelu", "fast_gelu" (by tanh), "relu", "silu" or "identity"; or "geglu" or
            "swiglu", which gate the second half of the columns by the first.
        compute_dtype: What an int32 `x` becomes: "fp16", "bf16" or "fp32".
        quant_scale: If positive, the result is multiplied by this and by `quant_max_bound`, and
            rounded to int8.
        quant_round_type: 0 rounds ties to even, 1 away from zero.
        quant_max_bound: The largest int8 result.
        quant_min_bound: The smallest.

    Examples:
        >>> x = paddle.to_tensor([-2.0, 2.0])
        >>> fused_bias_act(x, paddle.ones([2]), act_method="relu").tolist()
        [0.0, 3.0]
    """
    result = activate(plus(dequantize(x, dequant_scales, compute_dtype), bias), act_method)
    return quantize(
        smoothed(result, shift, smooth),
        quant_scale,
        quant_round_type,
        quant_max_bound,
        quant_min_bound,
    )


@op
def fused_dropout_add(
    x: Tensor,
    y: Tensor,
    p: float = 0.5,
    training: bool = True,
    mode: str = "upscale_in_train",
    name: str | None = None,
) -> Tensor:
    """`dropout(x) + y`.

    Args:
        x: What is dropped from.
        y: The residual, of the same shape.
        p: The probability of a zero.
        training: Whether to drop at all.
        mode: As for `nn.functional.dropout`.

    Examples:
        >>> fused_dropout_add(paddle.ones([2]), paddle.ones([2]), p=1.0).tolist()
        [1.0, 1.0]
    """
    check_shape(y, "the residual", *tensor(x).shape)
    return F.dropout(x, p, training=training, mode=mode) + y
