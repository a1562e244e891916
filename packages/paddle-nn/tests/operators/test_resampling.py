"""Resizing and rearranging images, compared with upstream's recorded outputs."""

import numpy as np
from scipy import ndimage

import paddle.nn.functional as F
from optable import OpSpec, Raises, Sample, normal, suite, uniform

LINE, IMAGE, VOLUME = normal(1, 2, 7), normal(1, 2, 5, 7), normal(1, 1, 3, 4, 5)
ALIGNMENTS = [{}, {"align_corners": True}, {"align_mode": 1}]
GRID = uniform(2, 3, 4, 2, low=-2.5, high=2.5)
GRID_3D = uniform(1, 2, 2, 3, 3, low=-1.5, high=1.5)

RESIZINGS = [
    *(
        Sample(IMAGE, mode=mode, **target, **alignment)
        for mode in ("bilinear", "bicubic")
        for target in ({"size": [8, 3]}, {"scale_factor": [0.7, 1.5]}, {"size": [1, 7]})
        for alignment in ALIGNMENTS
    ),
    *(
        Sample(LINE, [size], mode="linear", **alignment)
        for size in (4, 16)
        for alignment in ALIGNMENTS
    ),
    *(Sample(VOLUME, [4, 1, 3], mode="trilinear", **alignment) for alignment in ALIGNMENTS),
    *(
        Sample(IMAGE, size, mode=mode, antialias=True)
        for mode in ("bilinear", "bicubic")
        for size in ([2, 3], [1, 9])
    ),
    *(Sample(x, [4] * (x.ndim - 2), mode="area") for x in (LINE, IMAGE, VOLUME)),
    *(
        Sample(normal(1, 3, 2, channels), [4, 3], mode=mode, data_format="NHWC")
        for mode in ("nearest", "bilinear")
        for channels in (1, 17)
    ),
    Sample(IMAGE, scale_factor=2),
    Sample(IMAGE, scale_factor=1.05),
    Sample(IMAGE, scale_factor=[1.5, 0.6]),
    Sample(IMAGE, np.array([3, 10], "int32")),
    Sample(VOLUME, [4, 3, 7]),
    Sample(IMAGE, scale_factor=1.5, mode="bilinear", recompute_scale_factor=True),
    Sample(normal(0, 2, 3, 3), [4, 4], mode="bilinear"),
]

# Upstream computes coordinates in single precision, so SciPy is the reference for float64.
NARROW_FLOATS = ("float32", "float16", "bfloat16")
ZOOMS = [
    Sample(x, size, None, mode, align_corners)
    for x, size, mode in [
        (LINE, [16], "linear"),
        (IMAGE, [8, 3], "bilinear"),
        (VOLUME, [4, 2, 7], "trilinear"),
    ]
    for align_corners in (True, False)
] + [
    Sample(LINE, [1], None, "linear", False).differs(
        "upstream's gradient goes to the wrong element"
    )
]


def zoom(x, size, scale_factor, mode, align_corners):
    factors = [1, 1, *np.divide(size, x.shape[2:])]
    return ndimage.zoom(x, factors, order=1, mode="nearest", grid_mode=not align_corners)


SPECS = [
    OpSpec(
        F.interpolate,
        RESIZINGS,
        errors=[
            Raises(ValueError, "exactly one", Sample(IMAGE)),
            Raises(ValueError, "exactly one", Sample(IMAGE, [2, 2], 2)),
            Raises(ValueError, "2 positive", Sample(IMAGE, [3])),
            Raises(ValueError, "scale_factor", Sample(IMAGE, scale_factor=0)),
            Raises(ValueError, r"\[0, 0\]", Sample(IMAGE, scale_factor=0.1)),
            Raises(ValueError, "align_corners", Sample(IMAGE, [2, 2], align_corners=True)),
            Raises(ValueError, "antialias", Sample(IMAGE, [2, 2], antialias=True)),
            Raises(ValueError, "4 axes", Sample(LINE, [2], mode="bilinear")),
            Raises(ValueError, "lanczos", Sample(IMAGE, [2, 2], mode="lanczos")),
        ],
        dtypes=NARROW_FLOATS,
        tolerance=2,
    ),
    OpSpec(F.interpolate, ZOOMS, zoom),
    OpSpec(F.upsample, ZOOMS, zoom),
    OpSpec(
        F.grid_sample,
        [
            Sample(x, grid, mode, padding_mode, align_corners)
            for x, grid in [(normal(2, 3, 3, 4), GRID), (VOLUME, GRID_3D)]
            for mode in ("bilinear", "nearest")
            for padding_mode in ("zeros", "border", "reflection")
            for align_corners in (True, False)
        ]
        + [
            Sample(normal(2, 1, 1, 1), GRID, padding_mode="reflection"),
            Sample(normal(0, 2, 3, 3), GRID[:0]),
        ],
        errors=[
            Raises(ValueError, "bicubic", Sample(IMAGE, GRID[:1], "bicubic")),
            Raises(ValueError, r"\[2, 3, 4, 2\]", Sample(IMAGE, GRID)),
        ],
        dtypes=("float32", "float64"),
        tolerance=2,
    ),
    OpSpec(
        F.affine_grid,
        [
            Sample(theta, shape, align_corners)
            for theta, shape in [
                (normal(2, 2, 3), [2, 1, 3, 4]),
                (normal(1, 3, 4), [1, 2, 2, 3, 2]),
            ]
            for align_corners in (True, False)
        ],
        errors=[
            Raises(
                ValueError,
                r"\[1, 3, 3\]",
                Sample(normal(1, 3, 3), [1, 1, 2, 2]).differs("theta is checked"),
            )
        ],
        tolerance=2,
    ),
    OpSpec(
        F.unfold,
        [
            Sample(IMAGE, 3),
            Sample(IMAGE, [2, 3], [2, 1], [1, 0], [1, 2]),
            Sample(IMAGE, 2, 3, [1, 0, 2, 3]),
            Sample(normal(0, 2, 3, 3), 2),
        ],
        errors=[Raises(ValueError, r"\[6, 6\].*\[5, 7\]", Sample(IMAGE, 6))],
    ),
    OpSpec(
        F.fold,
        [
            Sample(normal(2, 8, 6), [3, 4], 2),
            Sample(normal(1, 6, 9), [5, 7], [2, 3], [2, 1], [1, 0], [1, 2]),
        ],
        errors=[Raises(ValueError, r"\[1, 4, 5\]", Sample(normal(1, 4, 5), 3, 2))],
    ),
    OpSpec(
        F.pixel_shuffle,
        [
            Sample(normal(2, 8, 2, 3), 2),
            Sample(normal(1, 2, 1, 18), 3, "NHWC"),
            Sample(normal(0, 4, 2, 2), 2),
        ],
        errors=[
            Raises(ValueError, "channels, 2", Sample(IMAGE, 2)),
            Raises(TypeError, "2.0", Sample(IMAGE, 2.0)),
        ],
    ),
    OpSpec(
        F.pixel_unshuffle,
        [Sample(normal(2, 2, 4, 6), 2), Sample(normal(1, 3, 6, 2), 3, "NHWC")],
        errors=[Raises(ValueError, "height, 5", Sample(IMAGE, 2))],
    ),
    OpSpec(
        F.channel_shuffle,
        [Sample(normal(2, 6, 2, 3), 2), Sample(normal(1, 2, 2, 6), 3, "NHWC")],
        errors=[Raises(ValueError, "groups is 3", Sample(IMAGE, 3))],
    ),
    OpSpec(
        F.temporal_shift,
        [
            Sample(normal(6, 4, 2, 1), 3),
            Sample(normal(2, 1, 2, 5), 2, 0.3, data_format="NHWC"),
            Sample(normal(2, 4, 1, 1), 1),
        ],
        errors=[
            Raises(ValueError, "seg_num is 2", Sample(IMAGE, 2)),
            Raises(ValueError, "0.5", Sample(IMAGE, 1, 0.5)),
        ],
    ),
]

TestResampling = suite(SPECS)
