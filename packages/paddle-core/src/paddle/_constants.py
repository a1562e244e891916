"""The dtypes and the numbers that `paddle` exports by name. Some shadow built-ins."""

import math

from paddle.framework.dtype import dtype

__all__ = [
    "bfloat16", "bool", "cdouble", "cfloat", "complex64", "complex128", "double", "e", "float",
    "float8_e4m3fn", "float8_e5m2", "float16", "float32", "float64", "half", "inf", "int", "int8",
    "int16", "int32", "int64", "long", "nan", "newaxis", "pi", "short", "uint8",
]  # fmt: skip

bool = dtype.BOOL
uint8 = dtype.UINT8
int8 = dtype.INT8
int16 = short = dtype.INT16
int32 = int = dtype.INT32
int64 = long = dtype.INT64
float8_e4m3fn = dtype.FLOAT8_E4M3FN
float8_e5m2 = dtype.FLOAT8_E5M2
bfloat16 = dtype.BFLOAT16
float16 = half = dtype.FLOAT16
float32 = float = dtype.FLOAT32
float64 = double = dtype.FLOAT64
complex64 = cfloat = dtype.COMPLEX64
complex128 = cdouble = dtype.COMPLEX128

e = math.e
pi = math.pi
inf = math.inf
nan = math.nan
newaxis = None
