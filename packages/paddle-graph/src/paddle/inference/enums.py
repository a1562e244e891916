"""The constants of `paddle.inference`."""

from __future__ import annotations

import enum

import paddle

__all__ = ["DataType", "PlaceType", "PrecisionType", "get_num_bytes_of_data_type"]


class DataType(enum.IntEnum):
    """The dtype of an input or output.

    Examples:
        >>> paddle.inference.DataType.FLOAT32.dtype
        paddle.float32
    """

    FLOAT32 = 0
    INT64 = 1
    INT32 = 2
    UINT8 = 3
    INT8 = 4
    FLOAT16 = 5
    BOOL = 6
    FLOAT64 = 7
    BFLOAT16 = 8

    @property
    def dtype(self) -> paddle.dtype:
        """The same type, as tensors name it."""
        dtype: paddle.dtype = getattr(paddle, self.name.lower())
        return dtype


class PlaceType(enum.IntEnum):
    """A kind of device."""

    UNK = -1
    CPU = 0
    GPU = 1
    XPU = 2
    CUSTOM = 4


class PrecisionType(enum.IntEnum):
    """The precision in which a model computes."""

    Float32 = 0
    Int8 = 1
    Half = 2
    Bfloat16 = 3


def get_num_bytes_of_data_type(dtype: DataType) -> int:
    """The size of one element.

    Args:
        dtype: The type of the element.

    Examples:
        >>> paddle.inference.get_num_bytes_of_data_type(paddle.inference.DataType.INT64)
        8
    """
    return DataType(dtype).dtype.itemsize
