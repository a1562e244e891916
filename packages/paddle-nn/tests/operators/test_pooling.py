"""Rows without a reference are compared with upstream's recorded outputs."""

import numpy as np

import paddle.nn.functional as F
from optable import OpSpec, Raises, Sample, suite


def distinct(*shape):
    """Values that stay distinct in bfloat16 within a channel, so that no maximum is a tie."""
    count = int(np.prod(shape[2:]))
    values = np.broadcast_to((np.arange(count) - count // 2 + 0.5) / 32, (*shape[:2], count))
    return np.random.default_rng(0).permuted(values, axis=2).reshape(shape)


def last(x):
    return np.moveaxis(x, 1, -1)


LINE, IMAGE, VOLUME = distinct(2, 3, 11), distinct(2, 3, 7, 6), distinct(1, 3, 4, 5, 5)
WIDE = [distinct(1, channels, 4, 5) for channels in (1, 17, 70)]
NO_IMAGES = distinct(0, 3, 4, 4)

LINES = [
    Sample(LINE, 2),
    Sample(LINE, 3, 2, 1),
    Sample(LINE, 4, 3, [2, 0], ceil_mode=True),
    Sample(LINE, 4, 2, "SAME"),
]
IMAGES = [
    *(Sample(x, 3, 2, 1) for x in WIDE),
    Sample(IMAGE, 2),
    Sample(IMAGE, [3, 2], [1, 3], [1, 0]),
    Sample(IMAGE, 3, 2, [1, 0, 0, 2]),
    Sample(IMAGE, 3, 2, [[0, 0], [0, 0], [0, 1], [1, 2]]),
    Sample(IMAGE, 3, 2, ceil_mode=True),
    Sample(IMAGE, 3, 2, "same"),
    Sample(IMAGE, 3, 2, "VALID"),
    Sample(IMAGE, 8),
    Sample(last(IMAGE), 3, 2, 1, data_format="NHWC"),
    Sample(NO_IMAGES, 2),
]
VOLUMES = [
    Sample(VOLUME, 2, ceil_mode=True),
    Sample(VOLUME, [2, 3, 3], [1, 2, 2], [0, 1, 1]),
    Sample(last(VOLUME), 3, 2, "SAME", data_format="NDHWC"),
]
MISUSES = [
    Raises(ValueError, r"\[11, 11\].*\[7, 6\]", Sample(IMAGE, 11, 1)),
    Raises(ValueError, "kernel_size", Sample(IMAGE, 0)),
    Raises(ValueError, "4 axes", Sample(LINE, 2)),
    Raises(ValueError, "ceil_mode", Sample(IMAGE, 2, padding="VALID", ceil_mode=True)),
]


def and_with(samples, **settings):
    return samples + [Sample(*sample.args, **sample.kwargs, **settings) for sample in samples]


def lp(x, *powers):
    geometries = [(2,), (3, 2, 1), (3, 3, 0, True)]
    return [Sample(abs(x), p, *geometry) for p in powers for geometry in geometries]


def lp_pool(x, p, kernel_size, stride=None, padding=0, ceil_mode=False, data_format="NC"):
    first = 2 if data_format[1] == "C" else 1
    x = x if p == np.inf else x**p
    for axis in range(first, first + x.ndim - 2):
        size, step = x.shape[axis], stride or kernel_size
        starts = range(-padding, size + padding - kernel_size + (step if ceil_mode else 1), step)
        windows = [x.take(range(max(i, 0), min(i + kernel_size, size)), axis) for i in starts]
        x = np.stack([w.max(axis) if p == np.inf else w.sum(axis) for w in windows], axis)
    return x if p == np.inf else x ** (1 / p)


def adaptive(reduce):
    def reference(x, output_size, data_format="NC"):
        first = 2 if data_format[1] == "C" else 1
        counts = output_size if isinstance(output_size, list) else [output_size] * (x.ndim - 2)
        for axis, count in enumerate(counts, first):
            edges = np.linspace(0, x.shape[axis], (count or x.shape[axis]) + 1).round(9)
            spans = map(range, np.floor(edges[:-1]).astype(int), np.ceil(edges[1:]).astype(int))
            x = np.stack([reduce(x.take(span, axis), axis) for span in spans], axis)
        return x

    return reference


ADAPTIVE = [
    [Sample(LINE, 1), Sample(LINE, 4), Sample(LINE, 13)],
    [
        *(Sample(x, 1) for x in WIDE),
        Sample(IMAGE, [3, 4]),
        Sample(IMAGE, [None, 9]),
        Sample(NO_IMAGES, 2),
    ],
    [Sample(VOLUME, 2), Sample(VOLUME, [3, None, 1])],
]


def unpool(x, indices, kernel_size, stride=None, padding=0, output_size=None):
    usual = (np.array(x.shape[2:]) - 1) * (stride or kernel_size) + kernel_size - 2 * padding
    sizes = usual if output_size is None else output_size[2 - x.ndim :]
    result = np.zeros((*x.shape[:2], np.prod(sizes)))
    flat = (*x.shape[:2], -1)
    np.put_along_axis(result, indices.reshape(flat), x.reshape(flat), 2)
    return result.reshape(*x.shape[:2], *sizes)


def maxima(*shape):
    x = distinct(*shape)
    return x, (x * 32 - x.min() * 32).astype("int32") * 2


SPECS = [
    OpSpec(F.max_pool1d, [*LINES, Sample(LINE, 3, 2, 1, return_mask=True)]),
    OpSpec(
        F.max_pool2d,
        [
            *IMAGES,
            Sample(IMAGE, 3, 2, 1, return_mask=True),
            Sample(IMAGE, 2, return_mask=True, ceil_mode=True),
            Sample(np.ones((1, 2, 4, 4)), 2, return_mask=True).no_grad(),
        ],
        errors=[
            *MISUSES,
            Raises(ValueError, "NHWC", Sample(IMAGE, 2, return_mask=True, data_format="NHWC")),
        ],
    ),
    OpSpec(F.max_pool3d, [*VOLUMES, Sample(VOLUME, 2, return_mask=True)]),
    OpSpec(F.avg_pool1d, and_with(LINES, exclusive=False)),
    OpSpec(
        F.avg_pool2d,
        [*and_with(IMAGES, exclusive=False), Sample(IMAGE, 3, 2, 1, divisor_override=4)],
        errors=MISUSES,
    ),
    OpSpec(
        F.avg_pool3d, [*and_with(VOLUMES, exclusive=False), Sample(VOLUME, 2, divisor_override=3)]
    ),
    OpSpec(F.lp_pool1d, [*lp(LINE, 2), Sample(last(abs(LINE)), 3, 2, data_format="NLC")], lp_pool),
    OpSpec(
        F.lp_pool2d,
        [
            *lp(IMAGE, 2, 1, 0.5),
            Sample(IMAGE, np.inf, 2),
            Sample(last(IMAGE), 2, 3, data_format="NHWC"),
            Sample(NO_IMAGES, 2, 2),
        ],
        lp_pool,
        errors=[Raises(ValueError, "norm_type", Sample(IMAGE, 0, 2))],
    ),
    OpSpec(F.adaptive_avg_pool1d, ADAPTIVE[0], adaptive(np.mean)),
    OpSpec(
        F.adaptive_avg_pool2d,
        [*ADAPTIVE[1], Sample(last(IMAGE), [2, 5], "NHWC")],
        adaptive(np.mean),
        errors=[Raises(ValueError, "output_size", Sample(IMAGE, [1, 2, 3]))],
    ),
    OpSpec(
        F.adaptive_avg_pool3d, [*ADAPTIVE[2], Sample(last(VOLUME), 3, "NDHWC")], adaptive(np.mean)
    ),
    OpSpec(F.adaptive_max_pool1d, and_with(ADAPTIVE[0], return_mask=True)),
    OpSpec(F.adaptive_max_pool2d, and_with(ADAPTIVE[1], return_mask=True)),
    OpSpec(F.adaptive_max_pool3d, and_with(ADAPTIVE[2], return_mask=True)),
    OpSpec(
        F.fractional_max_pool2d,
        [
            Sample(IMAGE, [5, 4], kernel, u, return_mask=True)
            for kernel in (None, 2, [1, 3])
            for u in (0.1, 0.85)
        ],
        errors=[
            Raises(ValueError, "1.5", Sample(IMAGE, 2, random_u=1.5)),
            Raises(ValueError, "9", Sample(IMAGE, 9, random_u=0.5).differs("no empty windows")),
        ],
    ),
    OpSpec(
        F.fractional_max_pool3d,
        [Sample(VOLUME, 3, random_u=0.3), Sample(VOLUME, [2, 3, 4], 2, 0.6, True)],
    ),
    OpSpec(
        F.max_unpool1d,
        [Sample(*maxima(2, 3, 4), 2), Sample(*maxima(1, 2, 4), 2, output_size=[1, 2, 9])],
        unpool,
    ),
    OpSpec(
        F.max_unpool2d,
        [
            Sample(*maxima(2, 3, 2, 3), 2),
            Sample(*maxima(1, 2, 3, 3), 3, 2, 1),
            Sample(*maxima(1, 2, 2, 2), 2, output_size=[5, 4]),
        ],
        unpool,
        errors=[
            Raises(
                ValueError,
                "99",
                Sample(np.ones((1, 1, 1, 1)), np.full((1, 1, 1, 1), 99, "int32"), 2),
            ),
            Raises(ValueError, "output_size", Sample(*maxima(1, 1, 2, 2), 2, output_size=[9, 9])),
        ],
    ),
    OpSpec(F.max_unpool3d, [Sample(*maxima(1, 2, 2, 1, 2), 2)], unpool),
]

TestPooling = suite(SPECS)
