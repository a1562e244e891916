"""The precision in which `auto_cast` runs each operator."""

from __future__ import annotations

import functools

from paddle import _C
from paddle._errors import invalid_argument
from paddle.framework.dtype import dtype


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PRODUCTS = "matmul mm bmm addmm baddbmm linear"
_CONVOLUTIONS = "conv1d conv2d"
_ATTENTION = """attend attend_with_weights scaled_dot_product_attention flash_attention
    flash_attn_qkvpacked flash_attn_unpadded flash_attn_varlen_qkvpacked flashmask_attention"""

LOW = _names(f"{_PRODUCTS} {_CONVOLUTIONS} {_ATTENTION} einsum")

# Their gradients are long sums of scattered terms.
ALWAYS_FULL = _names("embedding interpolate upsample scatter")

FULL = ALWAYS_FULL | _names(
    """acos asin atanh cosh sinh tan erfinv exp expm1 log log2 log10 pow reciprocal rsqrt square
    softplus tanhshrink sum mean prod cumsum cumprod dist norm vector_norm matrix_norm renorm
    softmax log_softmax layer_norm group_norm cross_entropy softmax_with_cross_entropy nll_loss
    binary_cross_entropy_with_logits log_loss smooth_l1_loss hsigmoid_loss margin_cross_entropy
    triplet_margin_loss"""
)

# These write to an argument, or take tensors whose dtypes are meant to differ.
_NEVER_CAST = _names("assign batch_norm cast expand_as getitem increment instance_norm setitem")
_NORMS = _names("layer_norm group_norm rms_norm")

# Custom lists name upstream's kernels, some of which stand for several of our operators.
_KERNELS = {
    "matmul": _PRODUCTS,
    "matmul_v2": _PRODUCTS,
    "linear_v2": "linear",
    "conv2d": _CONVOLUTIONS,
    "flash_attn": _ATTENTION,
    "elementwise_sub": "subtract",
    "elementwise_mul": "multiply",
    "elementwise_div": "divide",
    "lookup_table": "embedding",
    "softmax_with_cross_entropy": "cross_entropy softmax_with_cross_entropy",
    "sigmoid_cross_entropy_with_logits": "binary_cross_entropy_with_logits",
    "huber_loss": "smooth_l1_loss",
    "pnorm": "norm vector_norm",
    "tanh_shrink": "tanhshrink",
}


def _operators(kernel: str) -> list[str]:
    if "_interp" in kernel:
        return ["interpolate", "upsample"]
    plain = kernel.removesuffix("_v2")
    listed = _KERNELS.get(kernel) or _KERNELS.get(plain)
    return (listed or plain.removeprefix("elementwise_").removeprefix("reduce_")).split()


@functools.lru_cache(maxsize=32)
def policy(
    level: str, low: dtype, white: frozenset[str], black: frozenset[str], promotes: bool
) -> _C.Autocast:
    """The native form of one set of `auto_cast` arguments."""
    if both := sorted(white & black):
        raise invalid_argument(f"{both} are in both the white and the black list.")
    full = {"O1": FULL, "O2": ALWAYS_FULL}.get(level, frozenset())
    precisions = dict.fromkeys(_NORMS if level == "O2" else (), "unchanged")
    precisions |= dict.fromkeys(LOW, "low") | dict.fromkeys(full, "full")
    for kernels, precision in ((white, "low"), (black, "full")):
        precisions |= {name: precision for kernel in kernels for name in _operators(kernel)}
    precisions |= dict.fromkeys(_NEVER_CAST, "unchanged")
    otherwise = "full" if level == "OD" else "low" if level == "O2" and not promotes else "widest"
    return _C.Autocast(low, otherwise, precisions)
