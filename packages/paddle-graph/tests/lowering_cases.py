"""Calls to export, each a function of a float32 tensor of [batch, 4, height, width]."""

from math import inf, nan

import pytest

import paddle
import paddle.nn.functional as F
from paddle import linalg
from paddle._graph.detection import multiclass_nms
from paddle._graph.tracer import active_tracer

T = paddle.to_tensor
EDGES = T([nan, inf, -inf, 0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 100.0, -100.0])
ROWS, TWICE = T([1, -1, 0]), T([1, -1, 1, 3])
KERNEL = paddle.arange(96, dtype="float32").sin().reshape([4, 2, 2, 3, 2])
BOXES = T([[0.5, 1, 4, 5], [-1, 0, 9.5, 3], [2, 2, 2.25, 2.5]])


def edges(x):
    return EDGES * paddle.ones_like(x[:, 0, 0, :1])


def whole(x, dtype="int64"):
    """Integers from -3 to 3."""
    return (x * 3.99).astype(dtype)


def volume(x):
    return paddle.stack([x, x * x, -x, x.sin()], 2)


def line(x):
    return x[:, :, 0]


def first(x, count):
    """Unlike a slice of an open axis, it has a fixed size."""
    return x.index_select(paddle.arange(count), -1)


def heads(x):
    return first(x, 3).transpose([0, 2, 1, 3])


def n(x):
    return x.shape[0]


def written(x, index, value):
    y = x.clone()
    y[index] = value
    return y


def on_both(function):
    return lambda x: [function(x * 3), function(edges(x))]


def on_pairs(function):
    return lambda x: [function(x, x[:1, :, :1]), function(edges(x)[..., None], EDGES)]


def ops():
    return pytest.importorskip("paddle.vision.ops")


def regions(x, **options):
    return ops().roi_align(x[:2], BOXES, T([1, 2], "int32"), (2, 3), **options)


def boxes(x):
    """A few are inside out."""
    left, top, width, height = x.flatten(2).unbind(1)
    return paddle.stack([left, top, left + width + 0.9, top + height + 0.9], -1)


def decoded(x, *options):
    head = first(x.tile([1, 4, 1, 1]).moveaxis(1, -1), 14 + 2 * options[-2]).moveaxis(-1, 1)
    sizes = whole(first(x[:, 0, 0], 2), "int32") + 40
    return ops().yolo_box(head, sizes, [3, 5, 9, 7], 2, 0.4, 8, *options)


def detections(x, **options):
    """No public operator makes this call: it comes from the files of detection models."""
    given = boxes(x), x.flatten(2) ** 2, None
    options = {"score_threshold": 0.2, "nms_top_k": -1, "keep_top_k": -1} | options
    tracer = active_tracer()
    return (
        tracer.record(multiclass_nms, given, options)
        if tracer
        else multiclass_nms(*given, **options)
    )


def deformed(x, mask, **options):
    offsets = x.tile([1, 6, 1, 1]) * 2
    masks = x.tile([1, 3, 1, 1]) if mask else None
    weight = KERNEL.reshape([4, 4, 3, 2])
    return ops().deform_conv2d(F.pad(x, [0, 1, 1, 1]), offsets, weight, mask=masks, **options)


ELEMENTWISE = [
    *map(on_both, (F.selu, F.celu, F.log_sigmoid, F.hardshrink, F.softshrink, F.tanhshrink)),
    *map(on_both, (F.thresholded_relu, paddle.stanh, paddle.logit, paddle.trunc, paddle.frac)),
    *map(on_both, (paddle.acosh, paddle.asinh, paddle.atanh, paddle.nan_to_num, paddle.negative)),
    *map(on_pairs, (paddle.atan2, paddle.fmax, paddle.fmin, paddle.heaviside, paddle.logaddexp)),
    lambda x: [F.selu(x, 2, 0.5), F.celu(x, -2), F.thresholded_relu(x, 0.2, 3), x.logit(0.1)],
    lambda x: [F.maxout(x, 2), F.maxout(x.moveaxis(1, -1), 2, -1)],
    lambda x: [x.lerp(x[:1] * 2, 0.8), x.lerp(-x, x[0, 0]), paddle.add_n([x, x * x, x])],
    lambda x: [x.isclose(x * x, 0.5, 0.1), *(edges(x).isclose(-edges(x), 0, 0, b) for b in (0, 1))],
    lambda x: [whole(x).scale(2, 3), whole(x, "int32").scale(-2.5, 1.5, False), whole(x).trunc()],
    lambda x: [whole(x).scale(whole(x)[0, 0, 0, :1], 2**40 + 1), whole(x).fmax(-whole(x))],
    lambda x: [F.glu(x, 1), F.swiglu(x), F.swiglu(x, x), paddle.softmax(x), x.true_divide(x + 2)],
    lambda x: [F.rrelu(x, training=False), F.dropout2d(x, training=False)],
    lambda x: [F.dropout(x, 0.2, 1, False), F.alpha_dropout(x, training=False)],
]

STATISTICS = [
    lambda x: [whole(x, "int32").sum(1, "int32"), whole(x, "int32").sum(), x.sum(-1, "float64")],
    lambda x: [linalg.vector_norm(x, p, -2, p > 1) for p in (1, 2, 3, 0.5, -1, inf, -inf)],
    lambda x: [linalg.vector_norm(x.trunc() + (x > 0), 0, 1), linalg.vector_norm(x, 2, None, True)],
    lambda x: [x.norm(), x.norm(1, 1), x.norm("fro", [-1, 1], True), x[0, 0].norm("fro")],
    lambda x: [x.norm(p, [3, 1], p > 0) for p in (1, -1, inf, -inf)],
    lambda x: [F.normalize(x), F.normalize(x, 1, -1), F.normalize(x * 0)],
    lambda x: [F.cosine_similarity(x, x[:1] + 1), F.pairwise_distance(x[0, 0], x[0, 1], 3)],
    lambda x: [paddle.cdist(x, x[:, :, :3] + 1), paddle.count_nonzero(whole(x), [1, -1], True)],
    lambda x: [x.logsumexp(), x.logsumexp([-1, 1], True), edges(x)[..., None].logsumexp(-1)],
    lambda x: [x.std(), x.std(-1, False), x.var([0, 2], keepdim=True), x.var(1, correction=2)],
    lambda x: [x[:, :1].var(1), x.var(0, correction=9), x.numel(), x[0, :, 0, 0].numel()],
    lambda x: [F.instance_norm(x), F.instance_norm(line(x), weight=EDGES[5:9], bias=EDGES[4:8])],
    lambda x: [F.instance_norm(volume(x)), F.instance_norm(x.moveaxis(1, 3), data_format="NHWC")],
    lambda x: [F.local_response_norm(x, 3, 1), F.local_response_norm(x, 2, 1, data_format="NHWC")],
    lambda x: F.rms_norm(x.moveaxis(1, -1), [4], EDGES[5:9]),
]

PRODUCTS = [
    lambda x: [paddle.einsum("abcd,abed->ace", x, x), paddle.einsum("...ij,...kj", x, x[0, :1])],
    lambda x: [paddle.einsum("ii->i", x[0, :, :4, 0]), paddle.einsum("abcd->", x)],
    lambda x: paddle.einsum("bij,bkj,bk->ib", x[:, 0], x[:, 1], x[:, 2, :, 0]),
    lambda x: [x[0, 0].dot(x[0, 1]), x[0, 0].mv(x[0, 1, 0]), x[0, 0].mm(x[0, 1].t())],
    lambda x: [paddle.addmm(x[0, 0, :, 0], x[0, 1], x[0, 2].t(), b, 2) for b in (0, 0.5)],
    lambda x: [x[0, 0, 0].outer(x[:, 0, 0]), x[0, 0].kron(x[:, :2, 0])],
    lambda x: F.bilinear(x[:, :2, 0, 0], x[:, 2:, 0, 0], KERNEL[..., 0, 0], EDGES[None, 5:9]),
    lambda x: [x.cumprod(-1), whole(x).cumprod(1), x[0, 0].cumprod(), line(x)[0, 0].cumprod(0)],
    lambda x: [x.diagonal(), x.diagonal(2, -1, 1), x.diagonal(-1, 2, 3), whole(x).trace(1, 2, 3)],
    lambda x: [x[0, 0].diag(-1), x[0, 0, 0].diag(), x[0, 0, 0].diag(2, 7), x[0, 0, 0].diag(-1)],
    lambda x: F.scaled_dot_product_attention(*[heads(x)] * 3, is_causal=True),
    lambda x: F.scaled_dot_product_attention(heads(x), *[heads(x)[:, :5, :2]] * 2, is_causal=True),
    lambda x: F.scaled_dot_product_attention(*[heads(x)] * 3, x[:, :, None, :, 0], is_causal=True),
    lambda x: F.flash_attention.flash_attention(*[heads(x)] * 3, causal=True)[0],
]

MAKING = [
    lambda x: [paddle.eye(n(x)), paddle.eye(2, n(x), "int64"), paddle.arange(0, 1, 0.3)],
    lambda x: [paddle.linspace(-1, 1, n(x) - 1), paddle.linspace(x.min(), 2, 5)],
    lambda x: [paddle.linspace(0, 9, 4, "int32"), paddle.empty_like(x).numel()],
    lambda x: paddle.meshgrid(x[:, 0, 0, 0], x[0, 0, 0], x[0, :, 0, 0]),
    lambda x: paddle.meshgrid([paddle.arange(n(x)), ROWS], indexing="xy"),
    lambda x: [F.one_hot(whole(x) + 3, 7), F.one_hot(whole(x, "int32")[0, 0] + 3)],
    lambda x: [F.one_hot(paddle.arange(n(x)), n(x)), F.one_hot(x.argmax(1)[0, 0, 0], 4)],
    lambda x: [F.sequence_mask(whole(x)), F.sequence_mask(whole(x, "int32"), n(x), "bool")],
    lambda x: [x.repeat(1, 2, 1, n(x)), x.ravel().view_as(x), paddle.matrix_transpose(x)],
    lambda x: [paddle.hstack([x, x]), paddle.vstack([x[0, 0, 0], x[0, 1]])],
    lambda x: paddle.broadcast_tensors([x[:, :1, :1], x[0, :, :, :1]]),
]

READING = [
    lambda x: [x.gather_nd(T([[1, -1], [0, 2]])), x.gather_nd(T([-1, 0, -2, 1], "int32"))],
    lambda x: [x.gather(ROWS, -1), x.gather(T(1), 2), x.gather(ROWS[:, None]), x.take(whole(x))],
    lambda x: [x.index_select(ROWS, -2), x.take(whole(x) * 999, "wrap"), x.take(whole(x), "clip")],
    lambda x: [x.take_along_axis(whole(x), -1), x.take_along_axis(whole(x)[:1, :2, :1], 1)],
    lambda x: [x[:1].take_along_axis(whole(x), 2), x.take_along_axis(whole(x)[:1], 1, False)],
    lambda x: [x[0, 0].index_sample(whole(x, "int32")[0, 1, :, :3]), x.sort(1)],
    lambda x: [x.masked_select(x > 0), x.masked_select(x[0, :, :1] > 0), x.masked_select(x > 2)],
    lambda x: [whole(x).nonzero(), edges(x).nonzero(), (x > 2).nonzero(), *paddle.where(x[0] > 0)],
    lambda x: [x[x > 0], x[x[:, :, 0, 0] > 0], x[..., x[0, 0, 0] > 0], x[0, x[0, :, :, 0] > 0, 1:]],
    lambda x: [x[x > 2], x[x[:, 0, 0, 0] > 2], x[:, x[0, :, :, 0] > 2], (x > 0)[x < 0.5]],
    lambda x: [x[ROWS], x[:, [0, -1]], x[0, :, ROWS], x[:, ROWS, 0, ROWS], x[ROWS, :, ROWS]],
    lambda x: [x[:, ROWS, None, ROWS], x[..., ROWS[:, None], TWICE], x[:, whole(x)[0, 0]]],
    lambda x: [x[paddle.arange(n(x)), x[:, :, 0, 0].argmax(1)], x[:, [True, False, True, True]]],
    lambda x: [x[::-1], x[..., 4:0:-2], x[0, None, -2::-1, :-9:-3], x[:, n(x) :: -1, ROWS]],
    lambda x: [paddle.strided_slice(x, [1, -1], [3, 1], [-9, 2**31], [-1, 2]), x[:, 1:3:-1]],
    lambda x: [paddle.strided_slice(x, [2], [n(x)], T([0]), [-1]), x.narrow(2, -n(x), 2)],
    lambda x: [paddle.crop(x, [1, 2, -1, n(x) - 1], [1, 0, 2, 1]), paddle.crop(x, T([1, 1, 2, 2]))],
    lambda x: [x.diff(), x.diff(2, 1, x, x), (x > 0).diff(axis=2)],
    lambda x: [x.repeat_interleave(2, -1), whole(x)[0, 0].repeat_interleave(3)],
    lambda x: [x.repeat_interleave(whole(x)[0, 0, 0].abs(), 3), x.repeat_interleave(n(x), 1)],
    lambda x: [
        paddle.bucketize(x, EDGES[5:9].sort()),
        paddle.searchsorted(x.sort(), x, True, True),
    ],
    lambda x: [paddle.bucketize(edges(x), EDGES[4:9].sort(), right=b) for b in (False, True)],
    lambda x: [whole(x).unique(), *whole(x, "int32").unique(True, True, True, dtype="int32")],
    lambda x: (x[0, 0, :, :2] > 0).astype("int64").unique(False, True, True, axis=-2),
    lambda x: [x.unfold(-2, 3, 2), paddle.signal.frame(x, 4, 2), paddle.signal.frame(x.T, 3, 1, 0)],
]

WRITING = [
    lambda x: [x.moveaxis(0, 1).scatter(i, -x.moveaxis(0, 1)) for i in (ROWS, TWICE)],
    lambda x: [x.scatter(T(1), x[0]), x.index_fill(ROWS, -1, 2), x.index_fill(ROWS, 1, x.max())],
    lambda x: [x.put_along_axis(whole(x)[:1, :1], 5, 1), x.put_along_axis(x.argsort(), x, -1)],
    lambda x: x.put_along_axis(whole(x)[:1, :1, :2], -x, 1, broadcast=False),
    lambda x: x.index_put((T([0, 1]), T([-1, 2])), x[0, 0]),
    lambda x: [written(x, x > 0, 2), written(x, x[:, :, 0, 0] > 0, x.max())],
    lambda x: [written(x, x > 0, x[x > 0] * 2), written(x, (..., x[0, 0, 0] > 0), 1)],
    lambda x: [written(x, (0, ROWS), x[1, :3]), written(x > 0, (slice(None), ROWS, 1), True)],
    lambda x: [written(x, (..., slice(None, None, -1)), x), written(x, (None, 0), x[1])],
    lambda x: [
        written(x, x > 2, x[x > 2]),
        written(x, x[:, :, 0, 0] > 0, x[x[:, :, 0, 0] > 0] + 1),
    ],
]

PADDING = [
    *(
        lambda x, mode=mode: [
            F.pad(line(x), [2, 1], mode, 0.5),
            F.pad(line(x), [1, 2], mode, data_format="NLC"),
            F.pad(whole(x), [1, 0, 2, 3], mode, data_format="NHWC"),
            F.pad(x, [n(x) - 1, 0, 1, n(x) - 2], mode),
            F.pad(volume(x), [1, 2, 0, 3, 2, 1], mode),
            F.pad(volume(x), T([1, 2, 0, 3, 2, 1]), mode, data_format="NDHWC"),
        ]
        for mode in ("constant", "reflect", "replicate", "circular")
    ),
    lambda x: [
        F.pad(x, [1, 2], value=3),
        F.pad(x, [1, 0, 0, 2, 0, 0, 3, 0], "constant", 0, None, False),
    ],
    lambda x: [F.pad(x, [0, 0, 0, n(x), 1, 0, 0, 0]), F.pad(x[0, 0], [n(x), 0, 0, 1])],
    lambda x: [F.pad(x, [2, -1, -2, 0]), F.pad(x, [-n(x), 1]), F.zeropad2d(x, [1, 0, 2, 0])],
    lambda x: F.pad(x, [17, 0, 0, 23], "circular"),
]

RESIZING = [
    lambda x: [F.interpolate(x, size) for size in ([41, 82], [3, 5], [n(x) * 7, 1], T([9, 4]))],
    lambda x: [F.interpolate(x, None, factor) for factor in (0.7, 3, [2, 0.5], 1.05, [1.1, 4.1])],
    lambda x: [F.interpolate(line(x), [9]), F.interpolate(line(x), None, 2, data_format="NLC")],
    lambda x: [F.interpolate(volume(x), [3, 9, 4]), F.upsample(volume(x), None, 2)],
    *(
        lambda x, options=options: [
            F.interpolate(line(x), [9], None, "linear", *options),
            F.interpolate(line(x), [1], None, "linear", *options),
            F.interpolate(line(x), None, 1.7, "linear", *options, "NLC"),
            F.interpolate(x, [1, n(x) * 5], None, "bilinear", *options),
            F.interpolate(x, None, [0.7, 1.3], "bilinear", *options, "NHWC"),
            F.interpolate(x, paddle.shape(x)[2:] + 3, None, "bicubic", *options),
            F.interpolate(volume(x), [3, 1, 9], None, "trilinear", *options),
            F.interpolate(volume(x), None, 1.5, "trilinear", *options, "NDHWC"),
        ]
        for options in ((False, 0), (False, 1), (True, 0))
    ),
    lambda x: [F.interpolate(x, [3, 4], mode="area"), F.interpolate(line(x), [3], mode="area")],
    lambda x: [F.interpolate(x, None, 2.3, "bilinear", aligns) for aligns in (False, True)],
    lambda x: [F.pixel_unshuffle(x, 2), F.pixel_unshuffle(x, 2, "NHWC")],
    lambda x: F.temporal_shift(paddle.concat([x, -x]), 2),
    lambda x: F.temporal_shift(paddle.concat([x, -x]).moveaxis(1, -1), 2, 0.2, data_format="NHWC"),
    lambda x: [F.affine_grid(first(x[:, :2, 0], 3), x.shape, aligns) for aligns in (False, True)],
    lambda x: F.affine_grid(first(x[:, :3, 0], 4), [n(x), 1, 1, n(x) - 1, 3]),
]

WINDOWS = [
    lambda x: [F.unfold(x, 2), F.unfold(x, [3, 2], [2, 1], [1, 0, 2, 3], [1, 2])],
    lambda x: [F.max_pool1d(line(x), 3, 2, 1), *F.max_pool1d(line(x), 2, return_mask=True)],
    lambda x: [F.avg_pool1d(line(x), 3, 2, 1, b, True) for b in (False, True)],
    lambda x: [F.avg_pool1d(line(x), 3, 2, "SAME"), F.avg_pool1d(line(x), 3, 1, [0, 2])],
    lambda x: [*F.max_pool2d(x, 3, 2, 1, True, True), *F.max_pool2d(x.round(), 2, None, 0, True)],
    lambda x: [F.max_pool3d(volume(x), [2, 3, 2], 2), *F.max_pool3d(volume(x), 3, 2, 1, True)],
    lambda x: [F.avg_pool3d(volume(x), 3, 2, 1, True, b) for b in (False, True)],
    lambda x: [F.max_pool2d(x, 1, 2, "SAME"), F.avg_pool2d(x, 3, 1, "SAME", exclusive=False)],
    lambda x: F.avg_pool3d(volume(x), 2, 1, "SAME", data_format="NDHWC"),
    lambda x: [F.adaptive_avg_pool1d(line(x), 4), F.adaptive_avg_pool2d(x, [None, 2], "NHWC")],
    lambda x: [F.adaptive_avg_pool3d(volume(x), size) for size in (1, 2, [3, 5, 4])],
    lambda x: [F.adaptive_max_pool1d(line(x), 4), *F.adaptive_max_pool2d(x.round(), [3, 4], True)],
    lambda x: [F.adaptive_max_pool3d(volume(x), 3), *F.adaptive_max_pool3d(volume(x), 2, True)],
    lambda x: F.max_unpool2d(*F.max_pool2d(x, 2, return_mask=True), 2),
    lambda x: F.max_unpool2d(*F.max_pool2d(x, 3, 2, 1, True), 3, 2, 1, output_size=x.shape),
    lambda x: F.conv1d_transpose(line(x), KERNEL[:, :, 0, :, 0], EDGES[5:9], 2, [1, 0], 1, 2),
    lambda x: F.conv1d_transpose(line(x).mT, KERNEL[..., 0, 0], data_format="NLC"),
    lambda x: F.conv3d_transpose(volume(x), KERNEL, EDGES[5:7], 2, [0, 1, 0], [1, 0, 1]),
    lambda x: F.conv3d_transpose(volume(x)[..., :4], KERNEL, dilation=2, data_format="NDHWC"),
]

DETECTION = [
    lambda x: regions(x, aligned=False),
    lambda x: [ops().nms(boxes(x)[0]), ops().nms(boxes(x)[1], 0.1, x[0, 0].flatten(), top_k=5)],
    lambda x: detections(x),
    lambda x: detections(x, nms_top_k=9, keep_top_k=7, nms_threshold=0.1, background_label=-1),
    lambda x: detections(x, nms_top_k=999, keep_top_k=999, background_label=2),
    lambda x: detections(x, score_threshold=2.0, nms_top_k=9, keep_top_k=7),
    lambda x: [*decoded(x, True, None, 1.0, False, 0.5), *decoded(x, False, None, 1.2, True, 0.3)],
    lambda x: [
        ops().box_coder(boxes(x)[0], units, boxes(-x), "decode_center_size", units is None)
        for units in (None, [0.1, 0.2, 0.3, 0.4], boxes(x)[1])
    ],
    lambda x: ops().box_coder(boxes(x)[:, 0], None, boxes(x), "decode_center_size", axis=1),
    lambda x: ops().prior_box(
        first(x.moveaxis(1, 2), 2), KERNEL[0], [2.0], [4.0], [2.0], flip=True
    ),
]

FROM_OPSET_16 = [
    lambda x: x.moveaxis(0, 1).scatter(TWICE, -x.moveaxis(0, 1), overwrite=False),
    lambda x: [x.put_along_axis(whole(x), x, 1, reduce) for reduce in ("add", "mul")],
    lambda x: [x.index_add(TWICE, 1, x), x.index_put((ROWS * 0, ROWS * 0), x[0, :3], True)],
    lambda x: x.scatter_nd_add(T([[1, -1], [0, 2], [1, 3]]), x[0, :3]),
    lambda x: paddle.scatter_nd(first(whole(x), 2).abs(), x[..., 0], [4, n(x) + 3]),
    lambda x: F.fold(F.unfold(x, 3, 2, 1), x.shape[2:], 3, 2, 1),
    lambda x: [regions(x), regions(x, spatial_scale=0.5, sampling_ratio=2)],
    *(
        lambda x, mode=mode: [
            F.grid_sample(x, first(x, 2) * 1.7, mode, padding, aligns)
            for padding in ("zeros", "border", "reflection")
            for aligns in (False, True)
        ]
        for mode in ("bilinear", "nearest")
    ),
]

FROM_OPSET_20 = [
    lambda x: [deformed(x, mask, bias=EDGES[5:9], deformable_groups=2) for mask in (False, True)],
    lambda x: F.grid_sample(volume(x), first(volume(x), 3) * 1.2, padding_mode="border"),
]

GROUPS = {
    "elementwise": (ELEMENTWISE, 13),
    "statistics": (STATISTICS, 13),
    "products": (PRODUCTS, 13),
    "making": (MAKING, 13),
    "reading": (READING, 13),
    "writing": (WRITING, 13),
    "padding": (PADDING, 13),
    "resizing": (RESIZING, 13),
    "windows": (WINDOWS, 13),
    "detection": (DETECTION, 13),
    "opset16": (FROM_OPSET_16, 16),
    "opset20": (FROM_OPSET_20, 20),
}
CASES = {
    f"{group}{number}": (function, opset)
    for group, (functions, opset) in GROUPS.items()
    for number, function in enumerate(functions)
}
