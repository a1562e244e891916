"""Linear maps whose weights are stored as integers of 8 or 4 bits."""

from __future__ import annotations

from typing import TYPE_CHECKING

import paddle
from paddle import _C, Tensor
from paddle._arguments import check_rank, one_of
from paddle._errors import invalid_argument, invalid_type
from paddle._op import op
from paddle.nn.quant._rounding import SMALLEST_SCALE

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

__all__ = ["llm_int8_linear", "weight_dequantize", "weight_only_linear", "weight_quantize"]

_LEVELS = {"weight_only_int8": 127, "weight_only_int4": 7, "llm.int8": 127}


def _span(group_size: int, depth: int) -> int:
    """How many inputs share a scale."""
    return max(depth, 1) if one_of(group_size, (-1, 64, 128), "group_size") < 0 else group_size


def _checked_scales(weight: Tensor, scale: Tensor | None, algo: str, group_size: int) -> Tensor:
    """The scales as [groups, outputs]."""
    check_rank(weight, "the weight", 2)
    if weight.dtype != paddle.int8:
        raise invalid_type(f"the weight must be int8, but is {weight.dtype.label}.")
    rows, depth = weight.shape
    outputs = rows * (2 if one_of(algo, _LEVELS, "algo").endswith("4") else 1)
    shape = [max(-(-depth // _span(group_size, depth)), 1), outputs]
    if scale is None or scale.size != shape[0] * outputs:
        found = None if scale is None else list(scale.shape)
        raise invalid_argument(f"the weight needs scales of shape {shape}, but they are {found}.")
    return scale.reshape(shape).astype("float32")


@op
def weight_quantize(
    x: Tensor, algo: str = "weight_only_int8", arch: int | None = None, group_size: int = -1
) -> tuple[Tensor, Tensor]:
    """Round a weight to integers.

    Args:
        x: [inputs, outputs].
        algo: "weight_only_int8", "weight_only_int4" or "llm.int8".
        arch: Has no effect: the layout is the same on every device.
        group_size: 64 or 128 gives that many inputs scales of their own; -1 does not.

    Returns:
        The int8 weight, [outputs, inputs] or with 4 bits [outputs / 2, inputs]; and the scales,
        [outputs] or [groups, outputs].

    Examples:
        >>> weight, scale = nn.quant.weight_quantize(paddle.to_tensor([[254.0], [-5.2]]))
        >>> weight.tolist(), scale.tolist()
        ([[127, -3]], [2.0])
    """
    check_rank(x, "x", 2)
    top, (depth, outputs) = _LEVELS[one_of(algo, _LEVELS, "algo")], x.shape
    if not x.is_floating_point() or not depth or (top == 7 and outputs % 2):
        raise invalid_argument(
            f"a {x.dtype.label} weight of shape {list(x.shape)} does not suit {algo}."
        )
    span, wide = _span(group_size, depth), x.detach().astype("float32")
    scales = paddle.stack([part.abs().max(0) for part in wide.split(_sizes(depth, span))]) / top
    scales = scales if algo == "llm.int8" else scales.astype(x.dtype)
    steps = scales.astype("float32").repeat_interleave(span, 0)[:depth].clip(min=SMALLEST_SCALE)
    whole = (wide / steps).round().clip(-top, top).astype("int8").T
    if top == 7:
        whole = (whole[::2] & 15) | (whole[1::2] * 16)
    return whole.contiguous(), scales if group_size > 0 else scales[0]


def _sizes(depth: int, span: int) -> list[int]:
    return [min(span, depth - start) for start in range(0, depth, span)]


@op
def weight_dequantize(
    x: Tensor,
    scale: Tensor,
    algo: str = "weight_only_int8",
    out_dtype: DTypeLike = "float16",
    group_size: int = -1,
) -> Tensor:
    """The weight, [inputs, outputs], that the results of `weight_quantize` stand for.

    Args:
        x: The integers.
        scale: The scales of the weights.
        algo: As it was given to `weight_quantize`.
        out_dtype: The result's.
        group_size: As it was given to `weight_quantize`.

    Examples:
        >>> pair = nn.quant.weight_quantize(paddle.to_tensor([[254.0], [-5.2]]))
        >>> nn.quant.weight_dequantize(*pair).tolist()
        [[254.0], [-6.0]]
    """
    scales, depth = _checked_scales(x, scale, algo, group_size).detach(), x.shape[1]
    if algo.endswith("4"):
        x = paddle.stack([(x * 16) >> 4, x >> 4], 1).flatten(0, 1)
    steps = scales.repeat_interleave(_span(group_size, depth), 0)[:depth]
    return (x.T.astype("float32") * steps).astype(out_dtype)


def _product(x: Tensor, weight: Tensor, scale: Tensor | None, algo: str, group_size: int) -> Tensor:
    scales = _checked_scales(weight, scale, algo, group_size).detach()
    if not x.is_floating_point() or x.shape[-1:] != weight.shape[1:]:
        raise invalid_argument(
            f"x needs {weight.shape[1]} columns of floats, not {x.dtype.label} {list(x.shape)}."
        )
    if _C.needs_grad(x):
        return x @ weight_dequantize(weight, scales, algo, x.dtype, group_size)
    rows = x.flatten(0, -2) if x.ndim > 1 else x.unsqueeze(0)
    product = _C.quantized_matmul(rows, weight, scales, _span(group_size, x.shape[-1]))
    return _C.view(product, [*x.shape[:-1], scales.shape[1]]).astype(x.dtype)


@op
def weight_only_linear(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    weight_scale: Tensor | None = None,
    weight_dtype: str = "int8",
    arch: int | None = None,
    group_size: int = -1,
) -> Tensor:
    """`F.linear` with a weight from `weight_quantize`, which only becomes floats in the cache.

    Args:
        x: [..., inputs].
        weight: The integers.
        bias: [outputs].
        weight_scale: The scales of the weights.
        weight_dtype: "int8" or "int4".
        arch: Has no effect.
        group_size: As it was given to `weight_quantize`.

    Examples:
        >>> weight, scale = nn.quant.weight_quantize(paddle.to_tensor([[254.0], [-5.2]]))
        >>> nn.quant.weight_only_linear(paddle.ones([1, 2]), weight, weight_scale=scale).tolist()
        [[248.0]]
    """
    algo = f"weight_only_{one_of(weight_dtype, ('int8', 'int4'), 'weight_dtype')}"
    product = _product(x, weight, weight_scale, algo, group_size)
    return product if bias is None else product + bias


@op
def llm_int8_linear(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    weight_scale: Tensor | None = None,
    threshold: float = 6.0,
) -> Tensor:
    """`weight_only_linear` with each row of `x` rounded to 8 bits, but for columns with outliers.

    Args:
        x: [..., inputs].
        weight: The integers, from `weight_quantize` with "llm.int8".
        bias: [outputs].
        weight_scale: The scales of the weights.
        threshold: A column in which some magnitude exceeds this is not rounded.

    Examples:
        >>> weight, scale = nn.quant.weight_quantize(paddle.to_tensor([[254.0], [2.0]]), "llm.int8")
        >>> nn.quant.llm_int8_linear(paddle.to_tensor([[10.0, 0.0]]), weight, None, scale).tolist()
        [[2540.0]]
    """
    if x.size and x.ndim:
        plain = x.detach().astype("float32")
        has_outlier = (plain.abs() > threshold).reshape([-1, x.shape[-1]]).any(0)
        usual = paddle.where(has_outlier, 0, plain)
        step = (usual.abs().max(-1, keepdim=True) / 127).clip(min=SMALLEST_SCALE)
        x = x + ((usual / step).round() * step - usual).astype(x.dtype)
    product = _product(x, weight, weight_scale, "llm.int8", -1)
    return product if bias is None else product + bias
