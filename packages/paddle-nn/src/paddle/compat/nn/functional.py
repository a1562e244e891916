"""Functions of `nn.functional` with PyTorch's arguments and layouts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import paddle
from paddle._errors import invalid_argument
from paddle._op import overwrite
from paddle.nn import functional as F

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import DTypeLike

__all__ = ["linear", "pad", "scaled_dot_product_attention", "softmax", "unfold"]


def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`input @ weight.T + bias`, for a weight of shape [out_features, in_features].

    Examples:
        >>> paddle.compat.nn.functional.linear(paddle.ones([3]), paddle.ones([2, 3])).tolist()
        [3.0, 3.0]
    """
    return F.linear(input, weight.T, bias)


def pad(
    input: Tensor, pad: Sequence[int] | Tensor, mode: str = "constant", value: float = 0.0
) -> Tensor:
    """Pad the last axes; `pad` holds a pair for each, starting from the last.

    Examples:
        >>> paddle.compat.nn.functional.pad(paddle.ones([2, 3]), [1, 1, 0, 1]).shape
        paddle.Size([3, 5])
    """
    amounts = [int(amount) for amount in pad]
    if len(amounts) % 2 or len(amounts) > 2 * input.ndim:
        raise invalid_argument(
            f"pad: {amounts} are not pairs for axes of shape {list(input.shape)}."
        )
    if mode == "constant":
        amounts += [0] * (2 * input.ndim - len(amounts))
        return F.pad(input, amounts, mode, value, pad_from_left_axis=False)
    if input.ndim == len(amounts) // 2 + 1:
        return F.pad(input[None], amounts, mode)[0]
    return F.pad(input, amounts, mode)


def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    """Attention over operands of shape [batch, heads, length, width].

    Examples:
        >>> x = paddle.ones([1, 2, 5, 4])
        >>> paddle.compat.nn.functional.scaled_dot_product_attention(x, x, x).shape
        paddle.Size([1, 2, 5, 4])
    """
    if is_causal and attn_mask is not None:
        raise invalid_argument("scaled_dot_product_attention: is_causal excludes attn_mask.")
    q, k, v = (x.swapaxes(-3, -2) for x in (query, key, value))
    attended = F.scaled_dot_product_attention(
        q, k, v, attn_mask, dropout_p, is_causal, scale=scale, enable_gqa=enable_gqa
    )
    return attended.swapaxes(-3, -2)


def softmax(
    input: Tensor,
    dim: int | None = None,
    dtype: DTypeLike | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The softmax along `dim`: by default 0 for a tensor of 0, 1 or 3 axes, and otherwise 1.

    Examples:
        >>> paddle.compat.nn.functional.softmax(paddle.ones([1, 2])).tolist()
        [[0.5, 0.5]]
    """
    result = F.softmax(input, int(input.ndim not in (0, 1, 3)) if dim is None else dim, dtype)
    return result if out is None else overwrite(out, result)


def unfold(
    input: Tensor, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1
) -> Tensor:
    """The patches of a batch of images, as columns.

    Examples:
        >>> paddle.compat.nn.functional.unfold(paddle.ones([1, 3, 4, 4]), 2, stride=2).shape
        paddle.Size([1, 12, 4])
    """
    sizes = (
        x.tolist() if paddle.is_tensor(x) else x for x in (kernel_size, stride, padding, dilation)
    )
    return F.unfold(input, *sizes)
