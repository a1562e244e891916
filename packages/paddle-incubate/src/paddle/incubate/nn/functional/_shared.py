"""Steps and checks that several fused functions share."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import paddle
from paddle._arguments import one_of
from paddle._errors import invalid_argument, invalid_type, unimplemented
from paddle.nn import functional as F
from paddle.tensor._operands import tensor, widened

if TYPE_CHECKING:
    from paddle import Tensor


def _geglu(x: Tensor) -> Tensor:
    gate, value = paddle.chunk(x, 2, -1)
    return F.gelu(gate) * value


_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "gelu": F.gelu,
    "fast_gelu": partial(F.gelu, approximate=True),
    "geglu": _geglu,
    "relu": F.relu,
    "silu": F.silu,
    "swiglu": F.swiglu,
    "identity": lambda x: x,
    "none": lambda x: x,
}
_COMPUTE_DTYPES = {"fp16": "float16", "bf16": "bfloat16", "fp32": "float32"}


def activate(x: Tensor, kind: str) -> Tensor:
    """The activation of that name. The gated ones halve the last axis."""
    return _ACTIVATIONS[one_of(kind, _ACTIVATIONS, "the activation")](x)


def plus(x: Tensor, bias: Tensor | None) -> Tensor:
    """`x` with a bias, of any shape, added along its last axis."""
    return x if bias is None else x + bias.flatten()


def check_shape(x: Tensor, name: str, *sizes: int | None) -> None:
    """Refuse a tensor of another shape. None stands for any size."""
    pairs = zip(tensor(x, name).shape, sizes, strict=False)
    if x.ndim != len(sizes) or any(wanted not in (None, size) for size, wanted in pairs):
        wanted = ", ".join("*" if size is None else str(size) for size in sizes)
        raise invalid_argument(f"{name} must have shape [{wanted}], but has {list(x.shape)}.")


def check_unsharded(ring_id: int, nranks: int = 1) -> None:
    if ring_id != -1 or nranks != 1:
        raise unimplemented(
            f"fused layers cannot be split across processes, but ring_id is {ring_id} "
            f"and nranks {nranks}."
        )


def refuse(**arguments: object) -> None:
    """Raise if one of these unsupported arguments was given."""
    for name, value in arguments.items():
        if value is not None:
            raise unimplemented(f"{name} is not supported.")


def dequantize(x: Tensor, scales: Tensor | None, compute_dtype: str) -> Tensor:
    """The real values of the int32 result of an int8 product. Floats pass unchanged."""
    one_of(compute_dtype, ("default", *_COMPUTE_DTYPES), "compute_dtype")
    if tensor(x).is_floating_point():
        return x
    if scales is None or compute_dtype == "default":
        raise invalid_type(f"an input of {x.dtype} needs its scales and a compute_dtype.")
    return (x.astype(scales.dtype) * scales.flatten()).astype(_COMPUTE_DTYPES[compute_dtype])


def smoothed(x: Tensor, shift: Tensor | None, smooth: Tensor | None) -> Tensor:
    """`(x + shift) * smooth`, which evens out the channels before they are quantised."""
    x = plus(x, shift)
    return x if smooth is None else x * smooth.flatten()


def quantize(x: Tensor, scale: float, round_type: int, high: float, low: float) -> Tensor:
    """`x * scale * high` as int8, if `scale` is positive. Ties go to even (0) or outwards (1)."""
    if scale <= 0:
        return x
    if not -128 <= low < high <= 127:
        raise invalid_argument(f"the bounds must form a range of int8, but are {low} and {high}.")
    steps = widened(x) * (scale * high)
    if one_of(round_type, (0, 1), "quant_round_type"):
        steps = steps.sign() * (steps.abs() + 0.5).floor()
    return steps.round().clip(low, high).astype("int8")
