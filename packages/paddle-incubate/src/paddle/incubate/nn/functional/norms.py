"""Layer and RMS normalisation, with the additions that come before them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import paddle
from paddle import _C
from paddle._arguments import one_axis
from paddle._op import op
from paddle.incubate.nn.functional._shared import check_shape, plus, quantize
from paddle.incubate.nn.functional.epilogues import fused_dropout_add
from paddle.nn import functional as F
from paddle.tensor._operands import tensor, widened

if TYPE_CHECKING:
    from paddle import Tensor

__all__ = [
    "fast_ln",
    "fast_rms_norm",
    "fused_bias_dropout_residual_layer_norm",
    "fused_layer_norm",
    "fused_rms_norm",
    "fused_rms_norm_ext",
]


def _rows(
    x: Tensor, axis: int, bias: Tensor | None, residual: Tensor | None, alpha: float = 1
) -> Tensor:
    """`x + bias + alpha * residual`, with the axes from `axis` on joined into one."""
    start = one_axis(axis, tensor(x).ndim)
    if residual is not None:
        check_shape(residual, "residual", *x.shape)
        x = x + (residual if alpha == 1 else residual * alpha)
    return plus(x.flatten(start), bias)


def _normalized(
    rows: Tensor, weight: Tensor | None, bias: Tensor | None, epsilon: float, centred: bool
) -> Tensor:
    weight, bias = (None if each is None else each.flatten() for each in (weight, bias))
    return _C.layer_norm(rows, weight, bias, 1, epsilon, centred)


def _statistics(rows: Tensor, epsilon: float) -> tuple[Tensor, Tensor]:
    """Each row's mean, and the inverse of its standard deviation."""
    wide = widened(rows)
    mean = wide.mean(-1, keepdim=True)
    return mean.flatten(), paddle.rsqrt((wide - mean).square().mean(-1) + epsilon).flatten()


@op
def fused_layer_norm(
    x: Tensor,
    norm_weight: Tensor | None,
    norm_bias: Tensor | None,
    epsilon: float,
    residual_alpha: float = 1.0,
    begin_norm_axis: int = 1,
    bias: Tensor | None = None,
    residual: Tensor | None = None,
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> tuple[Tensor, Tensor | None, Tensor, Tensor]:
    """Layer normalisation of `x + bias + residual_alpha * residual`.

    Args:
        x: The input.
        norm_weight: The scale. If it and `norm_bias` are both None, the sum is not normalised.
        norm_bias: The shift.
        epsilon: Added to the variance.
        residual_alpha: The residual's factor.
        begin_norm_axis: The first of the axes that are normalised together.
        bias: The bias of the layer before.
        residual: Of the shape of `x`.
        quant_scale: If positive, the result is int8; see `fused_bias_act`, also for the rest.

    Returns:
        The result; the sum, or None without a residual; and the flattened means and inverse
        standard deviations.

    Examples:
        >>> fused_layer_norm(paddle.to_tensor([[1.0, 3.0]]), paddle.ones([2]), None, 0)[0].tolist()
        [[-1.0, 1.0]]
    """
    rows = _rows(x, begin_norm_axis, bias, residual, residual_alpha)
    if norm_weight is None and norm_bias is None:
        result = rows.clone()
    else:
        result = _normalized(rows, norm_weight, norm_bias, epsilon, centred=True)
    result = quantize(result, quant_scale, quant_round_type, quant_max_bound, quant_min_bound)
    total = None if residual is None else rows.reshape(x.shape)
    return result.reshape(x.shape), total, *_statistics(rows, epsilon)


@op
def fused_rms_norm(
    x: Tensor,
    norm_weight: Tensor | None,
    norm_bias: Tensor | None,
    epsilon: float,
    begin_norm_axis: int = 1,
    bias: Tensor | None = None,
    residual: Tensor | None = None,
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> tuple[Tensor, Tensor | None]:
    """Divide `x + bias + residual` by its root mean square. The arguments are `fused_layer_norm`'s.

    Returns:
        The result, and the sum, or None without a residual.

    Examples:
        >>> fused_rms_norm(paddle.to_tensor([[2.0, -2.0]]), paddle.ones([2]), None, 0)[0].tolist()
        [[1.0, -1.0]]
    """
    rows = _rows(x, begin_norm_axis, bias, residual)
    result = _normalized(rows, norm_weight, norm_bias, epsilon, centred=False)
    result = quantize(result, quant_scale, quant_round_type, quant_max_bound, quant_min_bound)
    return result.reshape(x.shape), None if residual is None else rows.reshape(x.shape)


@op
def fused_rms_norm_ext(
    x: Tensor, scale: Tensor, epsilon: float = 1e-05, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """RMS normalisation of the last axis, and the inverse root mean square of each row.

    Args:
        x: The input.
        scale: One factor for each column.
        epsilon: Added to the mean square.

    Examples:
        >>> fused_rms_norm_ext(paddle.to_tensor([[2.0, -2.0]]), paddle.ones([2]), 0)[1].tolist()
        [0.5]
    """
    return F.rms_norm(x, tensor(x).shape[-1:], scale, epsilon)


fast_rms_norm = fused_rms_norm_ext


@op
def fast_ln(
    x: Tensor, scale: Tensor, bias: Tensor, epsilon: float = 1e-05
) -> tuple[Tensor, Tensor, Tensor]:
    """Layer normalisation of the last axis, and each row's mean and inverse standard deviation.

    Args:
        x: The input.
        scale: One factor for each column.
        bias: One shift for each column.
        epsilon: Added to the variance.

    Examples:
        >>> fast_ln(paddle.to_tensor([[1.0, 3.0]]), paddle.ones([2]), paddle.ones([2]))[1].tolist()
        [2.0]
    """
    return _normalized(x, scale, bias, epsilon, centred=True), *_statistics(x, epsilon)


@op
def fused_bias_dropout_residual_layer_norm(
    x: Tensor,
    residual: Tensor,
    bias: Tensor | None = None,
    ln_scale: Tensor | None = None,
    ln_bias: Tensor | None = None,
    dropout_rate: float = 0.5,
    ln_epsilon: float = 1e-05,
    training: bool = True,
    mode: str = "upscale_in_train",
    name: str | None = None,
) -> Tensor:
    """`layer_norm(residual + dropout(x + bias))` over the last axis.

    Args:
        x: The input.
        residual: Of the shape of `x`.
        bias: The bias of the layer before.
        ln_scale: The norm's scale.
        ln_bias: Its shift.
        dropout_rate: The probability of a zero.
        ln_epsilon: Added to the variance.
        training: Whether to drop at all.
        mode: As for `nn.functional.dropout`.

    Examples:
        >>> x = paddle.to_tensor([[1.0, 3.0]])
        >>> fused_bias_dropout_residual_layer_norm(x, x, ln_epsilon=0, training=False).tolist()
        [[-1.0, 1.0]]
    """
    total = fused_dropout_add(plus(x, bias), residual, dropout_rate, training, mode)
    return _normalized(total, ln_scale, ln_bias, ln_epsilon, centred=True)
