import numpy as np

import paddle.nn.functional as F
from optable import (
    FLOATS,
    FULL_FLOATS,
    INTEGERS,
    OpSpec,
    Raises,
    Sample,
    integers,
    normal,
    suite,
    uniform,
)

TABLE, IDS = normal(6, 17), integers(2, 5, high=6)
LINE, IMAGE = normal(2, 2, 4), normal(2, 2, 3, 4)
NUMPY_MODES = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}


def renormed(x, weight, max_norm, norm_type=2.0):
    norms = np.linalg.norm(weight, norm_type, 1, True)
    in_use = np.isin(range(len(weight)), x)[:, None]
    return np.where(in_use & (norms > max_norm), weight * max_norm / (norms + 1e-7), weight)


def embedding(x, weight, padding_idx=None, max_norm=None, norm_type=2.0, **gradient_options):
    rows = (renormed(x, weight, max_norm, norm_type) if max_norm else weight)[x]
    return rows if padding_idx is None else rows * (x != padding_idx % len(weight))[..., None]


def pad(x, pad, mode="constant", value=0.0, data_format="NC", pad_from_left_axis=True):
    pairs = np.reshape(pad, (-1, 2)).tolist()
    if len(pairs) < x.ndim or not pad_from_left_axis:
        pairs = pairs[::-1] + [[0, 0]] * (data_format[1] != "C")
    pairs = np.array([[0, 0]] * (x.ndim - len(pairs)) + pairs)
    options = {"constant_values": value} if mode == "constant" else {"mode": NUMPY_MODES[mode]}
    padded = np.pad(x, pairs.clip(0), **options)
    crops = (-pairs).clip(0)
    return padded[tuple(map(slice, crops[:, 0], padded.shape - crops[:, 1]))]


def assert_dropped(dropped, p, axes):
    """About a share `p` is dropped, by choices that vary only along `axes`."""
    others = tuple(axis for axis in range(dropped.ndim) if axis not in axes)
    np.testing.assert_array_equal(dropped.any(others), dropped.all(others))
    assert abs(dropped.mean() - p) < 0.12


def check_dropout(result, x, p=0.5, axis=None, training=True, mode="upscale_in_train"):
    upscale = mode == "upscale_in_train"
    if not training:
        np.testing.assert_allclose(result, x if upscale else x * (1 - p), rtol=0.01)
        return
    assert_dropped(result == 0, p, range(x.ndim) if axis is None else np.atleast_1d(axis))
    kept = result != 0
    np.testing.assert_allclose(result[kept] * (1 - p if upscale else 1), x[kept], rtol=0.02)


def check_channel_dropout(result, x, p=0.5, training=True, data_format="NC"):
    channels = 1 if data_format[1] == "C" else x.ndim - 1
    check_dropout(result, x, p, [0, channels] if x.ndim > 2 else 0, training)


def check_alpha_dropout(axes):
    def check(result, x, p=0.5, training=True):
        if not training:
            np.testing.assert_array_equal(result, x)
            return
        values, counts = np.unique(result, return_counts=True)
        assert_dropped(result == values[counts.argmax()], p, range(x.ndim)[axes])
        np.testing.assert_allclose([result.mean(), result.std()], [0, 1], atol=0.1)

    return check


def dropouts(op, check, x, *settings, errors=(), dtypes=FLOATS):
    samples = [Sample(x, **setting) for setting in ({}, {"p": 0.2}, {"training": False}, *settings)]
    errors = [Raises(ValueError, "1.5", Sample(x, 1.5)), *errors]
    return OpSpec(op, samples, check=check, errors=errors, dtypes=dtypes, grad_order=0)


def label_smooth(label, prior_dist=None, epsilon=0.1):
    return (1 - epsilon) * label + epsilon * (
        1 / label.shape[-1] if prior_dist is None else prior_dist
    )


SPECS = [
    OpSpec(
        F.linear,
        [
            Sample(normal(3, 17), normal(17, 70) / 4, normal(70)),
            Sample(normal(2, 3, 4), normal(4, 1)),
            Sample(normal(4), normal(4, 3), normal(3)),
            Sample(normal(2, 4), normal(4, 3), normal(1, 3)),
            Sample(normal(2, 4), normal(4)),
            Sample(normal(2, 4), normal(3, 4, 2)),
            Sample(normal(0, 4), normal(4, 3), normal(3)),
        ],
        lambda x, weight, bias=0: x @ weight + bias,
        errors=[Raises(ValueError, "23.*37|37.*23", Sample(normal(4, 23), normal(37, 2)))],
    ),
    OpSpec(
        F.bilinear,
        [
            Sample(normal(3, 2), normal(3, 4), normal(5, 2, 4), normal(1, 5)),
            Sample(normal(1, 2), normal(1, 3), normal(1, 2, 3)),
            Sample(normal(0, 2), normal(0, 3), normal(1, 2, 3)),
        ],
        lambda x1, x2, weight, bias=0: np.einsum("ni,kij,nj->nk", x1, weight, x2) + bias,
        errors=[
            Raises(ValueError, r"\[2, 4\]", Sample(normal(2, 2), normal(2, 4), normal(1, 2, 3)))
        ],
        tolerance=4,
    ),
    OpSpec(
        F.embedding,
        [
            Sample(IDS, TABLE),
            Sample(IDS.astype("int32"), TABLE, int(IDS[0, 0])),
            Sample(np.array([5, 0]), TABLE, -1),
            Sample(np.array(2), TABLE),
            Sample(IDS[:0], TABLE),
            Sample(IDS, TABLE, max_norm=12.0, norm_type=1.0).mutates(1),
            Sample(IDS, TABLE, scale_grad_by_freq=True).no_grad(),
        ],
        embedding,
        errors=[
            Raises(ValueError, "41", Sample(np.array([41]), TABLE)),
            Raises(ValueError, "-2", Sample(np.array([-2]), TABLE)),
            Raises(ValueError, "padding_idx", Sample(IDS, TABLE, 6)),
        ],
    ),
    OpSpec(
        F.embedding_renorm_,
        [Sample(np.array([1, 1, 4]), TABLE, 2.0).mutates(1)],
        renormed,
        grad_order=0,
    ),
    OpSpec(
        F.one_hot,
        [Sample(IDS, 7), Sample(IDS.astype("int32")), Sample(np.array(1), 2), Sample(IDS[:0], 3)],
        lambda x, count=None: np.eye(count or x.max() + 1, dtype="float32")[x],
        errors=[
            Raises(ValueError, "41", Sample(np.array([41]), 3)),
            Raises(ValueError, "-1", Sample(np.array([-1]), 3)),
        ],
        dtypes=("float32",),
        grad_order=0,
    ),
    OpSpec(
        F.label_smooth,
        [Sample(uniform(2, 3)), Sample(uniform(2, 2, 3), uniform(1, 3), 0.4).constant(1)],
        label_smooth,
        errors=[Raises(ValueError, "2.0", Sample(uniform(2, 3), epsilon=2.0))],
    ),
    OpSpec(
        F.pad,
        [
            *(
                Sample(x, sizes, mode, data_format=data_format)
                for mode in ("constant", *NUMPY_MODES)
                for x, sizes, data_format in [
                    (LINE, [3, 1], "NCL"),
                    (LINE, [-1, 2], "NCL"),
                    (IMAGE, [1, 2, 2, 0], "NCHW"),
                    (IMAGE, [2, 0, 1, 1], "NHWC"),
                    (normal(1, 2, 2, 3, 2), [1, 0, 0, 2, 1, 1], "NCDHW"),
                ]
            ),
            Sample(LINE, [9, 5], "circular"),
            Sample(LINE, [-5, 4], "circular"),
            Sample(LINE, [3, -5], "replicate"),
            Sample(IMAGE, np.array([1, 0, 0, 2], "int32"), value=2.0),
            Sample(normal(2, 3), [1, 0, 0, 2], value=-1.0),
            Sample(normal(2, 3), [1, 0, 0, 2], pad_from_left_axis=False),
            Sample(IMAGE, [1, 2]),
            Sample(IMAGE, [0, 0, 0, 0], "reflect"),
            Sample(normal(0, 2, 3), [1, 1], "replicate"),
        ],
        pad,
        errors=[
            Raises(ValueError, "size 4", Sample(LINE, [4, 0], "reflect")),
            Raises(ValueError, "2 sizes", Sample(IMAGE, [1, 1], "reflect")),
            Raises(ValueError, "crops", Sample(LINE, [-3, -3]).differs("not a RuntimeError")),
        ],
        dtypes=FLOATS + INTEGERS,
    ),
    OpSpec(
        F.zeropad2d,
        [Sample(IMAGE, [1, 0, 2, 1]), Sample(IMAGE, [0, 1, 1, 0], data_format="NHWC")],
        pad,
    ),
    dropouts(
        F.dropout,
        check_dropout,
        uniform(300, 2, 3),
        {"p": 0.0},
        {"p": 1.0},
        {"axis": 0},
        {"axis": [0, 2], "p": 0.7},
        {"mode": "downscale_in_infer"},
        {"mode": "downscale_in_infer", "training": False, "p": 0.2},
        errors=[
            Raises(TypeError, "half", Sample(LINE, "half")),
            Raises(ValueError, "axis", Sample(LINE, axis=3)),
            Raises(ValueError, "mode", Sample(LINE, mode="scale")),
        ],
    ),
    dropouts(F.dropout1d, check_channel_dropout, uniform(20, 20, 3)),
    dropouts(
        F.dropout2d,
        check_channel_dropout,
        uniform(20, 20, 1, 20),
        {"data_format": "NHWC"},
        errors=[Raises(ValueError, "4 axes", Sample(LINE))],
    ),
    dropouts(
        F.dropout3d, check_channel_dropout, uniform(100, 4, 1, 2, 4), {"data_format": "NDHWC"}
    ),
    dropouts(F.alpha_dropout, check_alpha_dropout(slice(None)), normal(50, 80), dtypes=FULL_FLOATS),
    dropouts(
        F.feature_alpha_dropout,
        check_alpha_dropout(slice(2)),
        normal(50, 80, 2),
        dtypes=FULL_FLOATS,
    ),
]

TestCommon = suite(SPECS)
