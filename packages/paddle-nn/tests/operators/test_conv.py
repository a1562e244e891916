import numpy as np

import paddle.nn.functional as F
from optable import OpSpec, Raises, Sample, normal, suite


def spread(value, rank):
    return np.broadcast_to(value, rank)


def sides(padding, x, kernel, stride, last):
    """[before, after] for each spatial axis."""
    rank, sizes = len(kernel), np.array(x.shape[2:])
    if isinstance(padding, str):
        total = (-(-sizes // stride) - 1) * stride + kernel - sizes
        total = total.clip(0) * (padding.upper() == "SAME")
        return np.stack([total // 2, total - total // 2], 1)
    padding = np.array(padding)
    if padding.ndim == 2:
        return padding[1:-1] if last else padding[2:]
    return (
        padding.reshape(rank, 2)
        if padding.size == 2 * rank
        else np.stack([spread(padding, rank)] * 2, 1)
    )


def taps(kernel, counts, stride, dilation):
    """Each position in the kernel, with the elements of the padded image that it meets."""
    for tap in np.ndindex(*kernel):
        starts = tap * dilation
        yield (..., *tap), (..., *map(slice, starts, starts + (counts - 1) * stride + 1, stride))


def convolution(transposed):
    def reference(
        x,
        weight,
        bias=None,
        stride=1,
        padding=0,
        *,
        dilation=1,
        groups=1,
        output_padding=0,
        output_size=None,
        data_format="NC",
    ):
        last, kernel = data_format[1] != "C", np.array(weight.shape[2:])
        x = np.moveaxis(x, -1, 1) if last else x
        stride = spread(stride, len(kernel))
        dilation = spread(1 if padding == "SAME" else dilation, len(kernel))
        pads, reach = sides(padding, x, kernel, stride, last), (kernel - 1) * dilation + 1
        batch, channels, *sizes = x.shape
        x = x.reshape(batch, groups, channels // groups, *sizes)
        weight = weight.reshape(groups, -1, *weight.shape[1:])
        if transposed:
            full = (np.array(sizes) - 1) * stride + reach
            y = np.zeros((batch, groups, weight.shape[2], *(full + stride)))
            for tap, met in taps(kernel, np.array(sizes), stride, dilation):
                y[met] += np.einsum("ngi...,gio->ngo...", x, weight[tap])
            counts = full - pads.sum(1) + output_padding if output_size is None else output_size
            y = y[(..., *map(slice, pads[:, 0], pads[:, 0] + counts))]
        else:
            x = np.pad(x, [(0, 0)] * 3 + pads.tolist())
            counts = (x.shape[3:] - reach) // stride + 1
            y = sum(
                np.einsum("ngi...,goi->ngo...", x[met], weight[tap])
                for tap, met in taps(kernel, counts, stride, dilation)
            )
        y = y.reshape(batch, groups * y.shape[2], *y.shape[3:])
        y = np.moveaxis(y, 1, -1) + (0 if bias is None else bias)
        return y if last else np.moveaxis(y, -1, 1)

    return reference


def call(batch, inputs, outputs, size, kernel, bias=True, transposed=False, **settings):
    groups = settings.get("groups", 1)
    last = settings.get("data_format", "NC")[1] != "C"
    x = normal(batch, *size, inputs) if last else normal(batch, inputs, *size)
    channels = (inputs, outputs // groups) if transposed else (outputs, inputs // groups)
    weight = normal(*channels, *kernel, seed=1) / np.sqrt(inputs // groups * np.prod(kernel))
    return Sample(x, weight, normal(outputs, seed=2) if bias else None, **settings)


def up(*args, **settings):
    return call(*args, transposed=True, **settings)


def row(op, samples, *errors):
    return OpSpec(op, samples, convolution("transpose" in op.__name__), errors=errors, tolerance=4)


CHANNELS = [(1, 1), (1, 17), (3, 70), (17, 3), (70, 17), (32, 64)]

SPECS = [
    row(
        F.conv1d,
        [
            call(2, 3, 17, [9], [3]),
            call(1, 4, 6, [11], [3], stride=2, padding=[2, 1], dilation=2, groups=2),
            call(2, 17, 17, [8], [4], bias=False, padding="SAME", stride=3, groups=17),
            call(2, 3, 2, [7], [2], padding=[[0, 0], [1, 2], [0, 0]], data_format="NLC"),
            call(0, 3, 2, [5], [3]),
        ],
        Raises(ValueError, "3 axes", call(1, 1, 1, [4, 4], [3])),
    ),
    row(
        F.conv2d,
        [
            *(call(2, *pair, [5, 7], [3, 3], padding=1) for pair in CHANNELS),
            *(call(2, *pair, [4, 5], [1, 1], bias=False) for pair in CHANNELS),
            *(
                call(2, c, c, [6, 7], [3, 3], stride=s, padding=1, groups=c)
                for c in (3, 17, 70)
                for s in (1, 2)
            ),
            call(1, 17, 17, [7, 8], [5, 2], padding=[2, 0, 1, 3], dilation=[1, 2], groups=17),
            call(1, 3, 6, [5, 5], [3, 3], groups=3),
            call(2, 34, 6, [5, 6], [3, 2], stride=[2, 1], padding=[1, 2], groups=2),
            call(2, 17, 70, [5, 6], [1, 1], stride=2),
            call(1, 3, 4, [3, 3], [1, 1], padding=2),
            call(1, 3, 17, [13, 12], [7, 7], stride=2, padding=3),
            call(1, 3, 5, [9, 10], [2, 2], stride=3),
            call(1, 3, 5, [9, 8], [3, 3], stride=2, dilation=[3, 2], padding=[0, 2, 1, 0]),
            call(1, 2, 3, [2, 1], [3, 3], padding=1),
            call(1, 2, 3, [6, 7], [4, 3], stride=2, padding="SAME", dilation=2),
            call(1, 2, 3, [4, 5], [3, 3], padding="valid"),
            call(1, 2, 3, [4, 5], [3, 3], padding=[[0, 0], [0, 0], [1, 0], [2, 1]]),
            call(
                2,
                3,
                17,
                [4, 5],
                [3, 3],
                padding=[[0, 0], [1, 0], [2, 1], [0, 0]],
                data_format="NHWC",
            ),
            call(0, 3, 4, [5, 5], [3, 3]),
        ],
        Raises(ValueError, "11", call(1, 1, 2, [6, 6], [11, 11]).differs("not a RuntimeError")),
        Raises(ValueError, "3", Sample(normal(1, 3, 4, 4), normal(2, 2, 1, 1))),
        Raises(ValueError, "stride", call(1, 1, 1, [4, 4], [3, 3], stride=0)),
        Raises(ValueError, "padding", call(1, 1, 1, [4, 4], [3, 3], padding=-1)),
        Raises(ValueError, "FULL", call(1, 1, 1, [4, 4], [3, 3], padding="full")),
        Raises(ValueError, r"\[1, 1, 1\]", call(1, 1, 1, [4, 4], [3, 3], padding=[1, 1, 1])),
        Raises(ValueError, "batch", call(1, 1, 1, [4, 4], [3, 3], padding=[[1, 1]] * 4)),
        Raises(ValueError, "1.5", call(1, 1, 1, [4, 4], [3, 3], dilation=1.5)),
        Raises(ValueError, "NCL", call(1, 1, 1, [4, 4], [3, 3], data_format="NCL")),
    ),
    row(
        F.conv3d,
        [
            call(2, 3, 17, [3, 4, 5], [2, 3, 3], padding=1),
            call(
                1,
                4,
                6,
                [5, 4, 6],
                [2, 2, 2],
                stride=[2, 1, 3],
                padding=[1, 0, 0, 2, 1, 1],
                dilation=[2, 1, 1],
                groups=2,
            ),
            call(1, 3, 3, [3, 4, 4], [3, 3, 3], padding="SAME", groups=3, data_format="NDHWC"),
            call(0, 2, 2, [2, 2, 2], [1, 1, 1]),
        ],
    ),
    row(
        F.conv1d_transpose,
        [
            up(2, 3, 17, [5], [3]),
            up(1, 4, 6, [5], [3], stride=3, padding=[2, 1], output_padding=2, dilation=2, groups=2),
            up(1, 2, 3, [5], [3], stride=2, padding="SAME", data_format="NLC"),
            up(1, 2, 3, [4], [3], bias=False, stride=2, output_size=[10]),
        ],
    ),
    row(
        F.conv2d_transpose,
        [
            *(
                up(2, *pair, [3, 4], [3, 3], stride=2, padding=1, output_padding=1)
                for pair in CHANNELS
            ),
            up(2, 17, 17, [3, 4], [4, 4], stride=2, padding=1, groups=17),
            up(1, 6, 4, [3, 4], [2, 3], stride=[3, 1], padding=[1, 0, 0, 2], dilation=2, groups=2),
            up(1, 3, 2, [3, 3], [1, 1], stride=3, output_size=[8, 9]),
            up(1, 3, 2, [4, 5], [3, 3], stride=2, padding="SAME", data_format="NHWC"),
            up(0, 3, 2, [3, 3], [2, 2]),
        ],
        Raises(
            ValueError, "output_padding", up(1, 1, 1, [4, 4], [3, 3], stride=2, output_padding=2)
        ),
        Raises(ValueError, "11", up(1, 1, 1, [4, 4], [3, 3], stride=2, output_size=11)),
        Raises(
            ValueError,
            "along with",
            up(1, 1, 1, [4, 4], [3, 3], stride=2, output_size=10, output_padding=1),
        ),
    ),
    row(
        F.conv3d_transpose,
        [
            up(
                2, 3, 5, [2, 3, 2], [2, 3, 2], stride=2, padding=[0, 1, 0], output_padding=[1, 0, 1]
            ),
            up(1, 4, 2, [2, 2, 3], [2, 2, 2], dilation=2, groups=2, data_format="NDHWC"),
        ],
    ),
]

TestConv = suite(SPECS)
