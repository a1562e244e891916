import numpy as np

from optable import OpSpec, Raises, Sample, normal, suite
from paddle.nn import quant

INTEGERS = np.random.default_rng(0).integers(-127, 128, (10, 150)).astype("int8")
FLOAT = ("float32",)


def quantize(x, algo="weight_only_int8", group_size=-1):
    top, span = 7 if algo.endswith("4") else 127, len(x) if group_size < 0 else group_size
    scales = np.maximum.reduceat(abs(x), range(0, len(x), span)) / np.float32(top)
    whole = np.rint(x / scales.repeat(span, 0)[: len(x)]).astype("int8").T
    whole = whole[::2] & 15 | whole[1::2] << 4 if top == 7 else whole
    return whole, scales if group_size > 0 else scales[0]


def dequantize(x, scale, algo="weight_only_int8", out_dtype="float16", group_size=-1):
    if algo.endswith("4"):
        x = np.stack([x << 4 >> 4, x >> 4], 1).reshape(-1, x.shape[1])
    steps = scale if group_size < 0 else scale.repeat(group_size, 0)[: x.shape[1]]
    return (x.T * steps).astype(out_dtype)


def linear(x, weight, bias=None, weight_scale=None, weight_dtype="int8", group_size=-1):
    product = x @ dequantize(weight, weight_scale, weight_dtype, x.dtype, group_size)
    return product if bias is None else product + bias


def llm_linear(x, weight, bias=None, weight_scale=None, threshold=6.0):
    has_outlier = (abs(x) > threshold).any(0)
    step = abs(x * ~has_outlier).max(1, keepdims=True) / 127
    return linear(np.where(has_outlier, x, np.rint(x / step) * step), weight, bias, weight_scale)


def scales(*shape):
    return normal(*shape) / 100


SPECS = [
    OpSpec(
        quant.weight_quantize,
        [
            Sample(normal(5, 4)),
            Sample(normal(150, 4), "weight_only_int4", group_size=64),
            Sample(normal(5, 3), "llm.int8"),
        ],
        quantize,
        errors=[Raises(ValueError, "does not suit", Sample(normal(4, 3), "weight_only_int4"))],
        dtypes=FLOAT,
        grad_order=0,
    ),
    OpSpec(
        quant.weight_dequantize,
        [
            Sample(INTEGERS, scales(10), out_dtype="float32"),
            Sample(INTEGERS, scales(2, 20), "weight_only_int4", "float32", 128),
        ],
        dequantize,
        errors=[Raises(ValueError, "scales of shape", Sample(INTEGERS, scales(3)))],
        dtypes=FLOAT,
        grad_order=0,
    ),
    OpSpec(
        quant.weight_only_linear,
        [
            Sample(normal(150), INTEGERS, normal(10), scales(10)),
            Sample(normal(0, 150), INTEGERS, None, scales(10)),
            Sample(normal(2, 150), INTEGERS, None, scales(3, 20), "int4", group_size=64),
            Sample(normal(3, 5, 150), INTEGERS, None, scales(20), "int4"),
        ],
        linear,
        errors=[Raises(ValueError, "150 columns", Sample(normal(2), INTEGERS, None, scales(10)))],
        dtypes=FLOAT,
        grad_order=0,
    ),
    OpSpec(
        quant.llm_int8_linear,
        [Sample(normal(3, 150), INTEGERS, normal(10), scales(10), threshold=2.0)],
        llm_linear,
        dtypes=FLOAT,
        grad_order=0,
    ),
]

TestQuantized = suite(SPECS)
