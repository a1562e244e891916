"""PyTorch's constructors that name a dtype, such as `paddle.LongTensor`."""

from __future__ import annotations

from typing import Any

from paddle._tensor import Tensor

__all__ = [
    "BFloat16Tensor",
    "BoolTensor",
    "ByteTensor",
    "CharTensor",
    "DoubleTensor",
    "FloatTensor",
    "HalfTensor",
    "IntTensor",
    "LongTensor",
    "ShortTensor",
]


def _constructor(name: str, dtype: str) -> type[Tensor]:
    def construct(cls: type, *args: Any, **kwargs: Any) -> Tensor:
        return Tensor(*args, dtype=dtype, **kwargs)

    summary = f"""Makes a `Tensor` of {dtype} from its elements or its sizes.

    Examples:
        >>> paddle.{name}([1, 0]).dtype
        paddle.{dtype}
    """
    return type(name, (), {"__new__": construct, "__doc__": summary, "__module__": __name__})


BoolTensor = _constructor("BoolTensor", "bool")
ByteTensor = _constructor("ByteTensor", "uint8")
CharTensor = _constructor("CharTensor", "int8")
ShortTensor = _constructor("ShortTensor", "int16")
IntTensor = _constructor("IntTensor", "int32")
LongTensor = _constructor("LongTensor", "int64")
BFloat16Tensor = _constructor("BFloat16Tensor", "bfloat16")
HalfTensor = _constructor("HalfTensor", "float16")
FloatTensor = _constructor("FloatTensor", "float32")
DoubleTensor = _constructor("DoubleTensor", "float64")
