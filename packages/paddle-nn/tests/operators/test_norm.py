import numpy as np

import paddle.nn.functional as F
from optable import OpSpec, Raises, Sample, normal, suite, uniform

IMAGES = normal(2, 6, 3, 2)


def standardise(x, axes, epsilon):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + epsilon)


def affine(x, weight, bias):
    return x * (1 if weight is None else weight) + (0 if bias is None else bias)


def on_last_axis(function, x, data_format):
    axis = 1 if data_format[1] == "C" else -1
    return np.moveaxis(function(np.moveaxis(x, axis, -1)), -1, axis) if x.size else x


def batch_norm(
    x,
    mean,
    var,
    weight=None,
    bias=None,
    training=False,
    epsilon=1e-5,
    data_format="NCHW",
    use_global_stats=None,
):
    def normalise(x):
        if training if use_global_stats is None else not use_global_stats:
            return affine(standardise(x, tuple(range(x.ndim - 1)), epsilon), weight, bias)
        return affine((x - mean) / np.sqrt(var + epsilon), weight, bias)

    return on_last_axis(normalise, x, data_format)


def group_norm(x, num_groups, epsilon=1e-5, weight=None, bias=None, data_format="NCHW"):
    def normalise(x):
        groups = x.reshape(len(x), -1, num_groups, x.shape[-1] // num_groups)
        return affine(standardise(groups, (1, 3), epsilon).reshape(x.shape), weight, bias)

    return on_last_axis(normalise, x, data_format)


def instance_norm(
    x,
    mean=None,
    var=None,
    weight=None,
    bias=None,
    use_input_stats=True,
    eps=1e-5,
    data_format="NCHW",
):
    if not use_input_stats:
        return batch_norm(x, mean, var, weight, bias)
    return group_norm(
        x, x.shape[1 if data_format[1] == "C" else -1], eps, weight, bias, data_format
    )


def layer_norm(x, shape, weight=None, bias=None, epsilon=1e-5):
    return affine(standardise(x.reshape(-1, np.prod(shape)), 1, epsilon), weight, bias).reshape(
        x.shape
    )


def rms_norm(x, shape, weight=None, eps=1e-5):
    axes = tuple(range(-len(shape), 0))
    factor = 1 / np.sqrt((x**2).mean(axes, keepdims=True) + eps)
    return affine(x * factor, weight, None), factor.squeeze(axes)


def local_response_norm(x, size, alpha=1e-4, beta=0.75, k=1.0, data_format="NCHW"):
    def normalise(x):
        squares = np.pad(x**2, [(0, 0)] * (x.ndim - 1) + [(size // 2, (size - 1) // 2)])
        means = np.lib.stride_tricks.sliding_window_view(squares, size, -1).mean(-1)
        return x / (k + alpha * means) ** beta

    return on_last_axis(normalise, x, data_format)


def normalize(x, p=2, axis=1, epsilon=1e-12):
    return x / np.maximum(np.linalg.norm(x, p, axis, True), epsilon)


def cosine_similarity(x1, x2, axis=1, eps=1e-8):
    x1, x2 = np.broadcast_arrays(x1, x2)
    norms = np.linalg.norm(x1, axis=axis) * np.linalg.norm(x2, axis=axis)
    return (x1 * x2).sum(axis) / np.maximum(norms, eps)


def learned(channels):
    return {"weight": normal(channels, seed=1), "bias": normal(channels, seed=2)}


def batch(*shape, is_affine=True, **settings):
    channels = shape[1 if settings.get("data_format", "NC")[1] == "C" else -1]
    settings |= learned(channels) if is_affine else {}
    return Sample(normal(*shape) + 2, normal(channels), uniform(channels), **settings).mutates(1, 2)


NO_KERNEL = "upstream has no kernel for the CPU"
WRONG_GRADIENT = "upstream's gradient disagrees with finite differences"

SPECS = [
    OpSpec(
        F.batch_norm,
        [
            *(batch(3, c, 2, 3, training=mode) for c in (1, 3, 17, 70) for mode in (True, False)),
            batch(5, 3, training=True, epsilon=0.1),
            batch(2, 3, 4, is_affine=False, training=True),
            batch(2, 3, 4, is_affine=False),
            batch(2, 2, 2, 2, 3, training=True, data_format="NDHWC"),
            batch(2, 4, 3, training=True, use_global_stats=True, data_format="NLC"),
            batch(4, 3, use_global_stats=False).differs(WRONG_GRADIENT),
            batch(0, 3, 2, 2, training=True),
        ],
        batch_norm,
        errors=[
            Raises(ValueError, "6", Sample(IMAGES, normal(5), uniform(5))),
            Raises(ValueError, "CHW", batch(2, 3, data_format="CHW")),
        ],
        tolerance=4,
    ),
    OpSpec(
        F.layer_norm,
        [
            *(Sample(normal(3, c) + 2, c, **learned(c)) for c in (1, 3, 17, 70)),
            Sample(IMAGES, [3, 2], **learned(6), epsilon=0.1).differs("any epsilon"),
            Sample(IMAGES, [6, 3, 2]),
            Sample(normal(5), 5, normal(5, seed=1)).differs("no batch axis is needed"),
            Sample(normal(2, 5), 5, bias=normal(5)),
            Sample(normal(0, 4), 4, **learned(4)),
        ],
        layer_norm,
        errors=[
            Raises(ValueError, r"\[7\]", Sample(IMAGES, 7)),
            Raises(ValueError, "5", Sample(IMAGES, 2, normal(5))),
        ],
        tolerance=4,
    ),
    OpSpec(
        F.rms_norm,
        [
            Sample(normal(3, 17), [17], normal(17)).differs(NO_KERNEL),
            Sample(IMAGES, [3, 2], normal(3, 2), 0.1).differs(NO_KERNEL),
            Sample(normal(0, 4), [4]).differs(NO_KERNEL),
        ],
        rms_norm,
        dtypes=("float32", "float64"),
    ),
    OpSpec(
        F.group_norm,
        [
            Sample(IMAGES, 1).differs(WRONG_GRADIENT),
            Sample(IMAGES, 3, 0.1, **learned(6)),
            Sample(normal(2, 3, 2, 6), 2, **learned(6), data_format="NHWC"),
            Sample(normal(3, 6), 2, weight=normal(6)),
            Sample(normal(1, 4, 2, 2, 2), 4, bias=normal(4)).differs(WRONG_GRADIENT),
            Sample(normal(0, 4, 3), 2, **learned(4)),
        ],
        group_norm,
        errors=[
            Raises(ValueError, "6 channels", Sample(IMAGES, 4)),
            Raises(ValueError, "5", Sample(IMAGES, 2, weight=normal(5))),
        ],
        tolerance=4,
    ),
    OpSpec(
        F.instance_norm,
        [
            Sample(IMAGES),
            Sample(normal(2, 3, 5), **learned(3), eps=0.1, data_format="NCL"),
            Sample(normal(2, 3, 2, 4), **learned(4), data_format="NHWC").differs(
                "data_format is honoured"
            ),
            Sample(IMAGES, normal(6), uniform(6), use_input_stats=False)
            .constant(1, 2)
            .differs("use_input_stats is honoured"),
            Sample(normal(0, 2, 3)),
        ],
        instance_norm,
        tolerance=4,
    ),
    OpSpec(
        F.local_response_norm,
        [
            Sample(IMAGES, 3),
            Sample(IMAGES, 4, 0.5, 0.6, 2.0),
            Sample(normal(2, 3, 5), 2, 1.0, data_format="NLC"),
            Sample(normal(1, 2, 2, 1, 2), 5, 1.0, data_format="NCDHW"),
        ],
        local_response_norm,
        errors=[Raises(ValueError, "axes", Sample(normal(2, 3), 2))],
    ),
    OpSpec(
        F.normalize,
        [
            Sample(IMAGES),
            Sample(normal(3, 4), 1, 0),
            Sample(normal(5), 3, -1),
            Sample(normal(2, 3), np.inf),
            Sample(normal(2, 3), epsilon=9.0),
            Sample(np.zeros((1, 3))).no_grad(),
            Sample(normal(0, 3)),
        ],
        normalize,
    ),
    OpSpec(
        F.cosine_similarity,
        [
            Sample(IMAGES, normal(2, 6, 3, 2, seed=1)),
            Sample(normal(3, 1), normal(3, 4), -1),
            Sample(normal(4), normal(4, seed=1), 0, 9.0),
            Sample(np.zeros((1, 3)), normal(1, 3)).no_grad(),
        ],
        cosine_similarity,
    ),
    OpSpec(
        F.pairwise_distance,
        [
            Sample(normal(3, 4), normal(3, 4, seed=1)),
            Sample(normal(3, 4), normal(4), 1.0, 0.5, True),
            Sample(normal(4), normal(4, seed=1), np.inf),
            Sample(normal(0, 4), normal(0, 4)),
        ],
        lambda x, y, p=2, epsilon=1e-6, keepdim=False: np.linalg.norm(
            x - y + epsilon, p, -1, keepdim
        ),
    ),
]

TestNorm = suite(SPECS)
