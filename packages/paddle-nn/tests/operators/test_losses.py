"""Rows for the losses. Those without a reference are compared with upstream's recorded outputs."""

import itertools

import numpy as np
from scipy.special import log_softmax

import paddle.nn.functional as F
from optable import FLOATS, FULL_FLOATS, OpSpec, Sample, integers, normal, suite, uniform
from optable.shorthand import refuses, row

REAL = ("float32", "float64", "float16")
CLASSES = np.array([0, 3, 1])
SIGNS = np.array([1.0, -1.0, -1.0])
X, P = normal(3, 4), uniform(3, 4)
Q = uniform(3, 4, seed=1)
WEIGHT = uniform(4)
SOFT = P / P.sum(1, keepdims=True)


def reduced(losses, reduction):
    if reduction == "mean" and losses.size == 0:
        return np.float64("nan")
    return {"mean": np.mean, "sum": np.sum, "none": np.asarray}[reduction](losses)


def cross_entropy(
    x,
    label,
    weight=None,
    ignore_index=-100,
    reduction="mean",
    soft_label=False,
    axis=-1,
    use_softmax=True,
    label_smoothing=0.0,
):
    logs = np.moveaxis(log_softmax(x, axis) if use_softmax else np.log(x), axis, -1)
    classes, kept, shape = (
        logs.shape[-1],
        np.ones(logs.shape[:-1]),
        x.sum(axis, keepdims=True).shape,
    )
    if label.shape == x.shape:
        target = np.moveaxis(label, axis, -1)
    else:
        target = label.reshape(*kept.shape, 1) == np.arange(classes)
        kept = label.reshape(kept.shape) != ignore_index
        shape = shape if label_smoothing else label.shape
    target = (1 - label_smoothing) * target + label_smoothing / classes
    weights = kept if weight is None else kept * (target @ weight)
    losses = -(target * logs).sum(-1) * weights
    if reduction == "mean" and (weight is not None or ignore_index >= 0):
        return losses.sum() / (weights.sum() or 1)
    return reduced(losses.reshape(shape), reduction)


def margin_cross_entropy(
    x, label, margin1=1, margin2=0.5, margin3=0, scale=64, return_softmax=False, reduction="mean"
):
    is_true = label.reshape(-1, 1) == np.arange(x.shape[1])
    logs = log_softmax(
        scale * np.where(is_true, np.cos(margin1 * np.arccos(x) + margin2) - margin3, x), 1
    )
    loss = reduced(-logs[is_true][:, None], reduction or "none")
    return (loss, np.exp(logs)) if return_softmax else loss


def ctc_loss(x, labels, input_lengths, label_lengths, blank=0, reduction="mean", **_):
    """Adds up the paths one by one."""
    losses = []
    for sample, (steps, length) in enumerate(zip(input_lengths, label_lengths, strict=True)):
        logs, total = log_softmax(x[:steps, sample], 1), 0
        for path in itertools.product(range(x.shape[2]), repeat=steps):
            if [each for each, _ in itertools.groupby(path) if each != blank] == list(
                labels[sample, :length]
            ):
                total += np.exp(logs[range(steps), list(path)].sum())
        losses.append(-np.log(total or 1) / (max(length, 1) if reduction == "mean" else 1))
    return reduced(np.array(losses), reduction)


def rnnt_loss(x, label, input_lengths, label_lengths, blank=0, fastemit_lambda=0, reduction="mean"):
    def rest(sample, step, emitted):
        is_last_step, is_complete = (
            step == input_lengths[sample] - 1,
            emitted == label_lengths[sample],
        )
        chances = np.exp(x[sample, step, emitted])
        total = chances[blank] * (is_complete if is_last_step else rest(sample, step + 1, emitted))
        return (
            total
            if is_complete
            else total + chances[label[sample, emitted]] * rest(sample, step, emitted + 1)
        )

    return reduced(-np.log([rest(sample, 0, 0) for sample in range(len(x))]), reduction)


def check_class_sample(result, label, num_classes, num_samples):
    remapped, sampled = result
    present = np.unique(label)
    assert sampled[remapped].tolist() == label.tolist()
    assert sampled[: len(present)].tolist() == present.tolist()
    assert (
        len(sampled)
        == len(set(sampled) & set(range(num_classes)))
        == max(num_samples, len(present))
    )


def recorded(op, *samples, dtypes=REAL, **options):
    return OpSpec(op, samples, dtypes=dtypes, **options)


def int32(values):
    return np.array(values, "int32")


TRANSCRIPTS = int32([[1, 1], [2, 0]])
CTC = normal(4, 2, 3), TRANSCRIPTS, np.array([4, 3]), np.array([2, 1])
RNNT = log_softmax(normal(2, 3, 3, 4), -1), TRANSCRIPTS, int32([3, 2]), int32([2, 1])
TAILS = [[normal(4, 2), normal(2, 2)], [normal(4, 1), normal(1, 3)]]
GPU_ONLY = "Upstream has it only on the GPU."
SPECS = [
    row(
        F.cross_entropy,
        cross_entropy,
        Sample(X, CLASSES),
        Sample(X, CLASSES[:, None], reduction="none"),
        Sample(X, int32(CLASSES), reduction="sum"),
        Sample(X, np.array([0, -100, 1])),
        Sample(X, CLASSES, ignore_index=3),
        Sample(X, np.array([2, 2, 2]), ignore_index=2),
        Sample(X, np.array([0, -100, 1]), WEIGHT),
        Sample(X[0], np.array(2), reduction="none"),
        Sample(normal(2, 4, 3), integers(2, 3, high=4), WEIGHT, 1, "none", axis=1),
        Sample(normal(2, 3, 4), integers(2, 3, 1, high=4)),
        Sample(P, CLASSES, use_softmax=False, ignore_index=0),
        Sample(P, Q, soft_label=True, use_softmax=False).constant(1),
        Sample(X, SOFT, soft_label=True, reduction="none").constant(1),
        Sample(X, SOFT, WEIGHT, soft_label=True).constant(1),
        Sample(X, SOFT, label_smoothing=0.25).constant(1),
        Sample(
            normal(2, 4, 3),
            np.stack([SOFT.T, SOFT.T[::-1]]),
            soft_label=True,
            axis=1,
            reduction="none",
        ).constant(1),
        Sample(X, CLASSES, label_smoothing=0.5, reduction="none"),
        Sample(X, CLASSES, WEIGHT, label_smoothing=0.25),
        Sample(normal(0, 4), integers(0), reduction="sum"),
        Sample(X, CLASSES[:, None], ignore_index=3, label_smoothing=0.2).differs(
            "Upstream cannot ignore a smoothed label."
        ),
        Sample(X, P, soft_label=True).differs("Labels get a gradient, and need not sum to 1."),
        errors=[
            refuses("41", X, np.array([0, 41, 1]), kind=IndexError),
            refuses("41", P, np.array([0, 41, 1]), use_softmax=False, kind=IndexError),
            refuses(r"\[3, 4\]", X, P),
            refuses(r"\[2\]", X, CLASSES[:2]),
            refuses("'avg'", X, CLASSES, reduction="avg"),
            refuses("ignore_index", X, P, soft_label=True, ignore_index=1),
            refuses(r"\[3\]", X, CLASSES, uniform(3)),
        ],
        dtypes=FLOATS,
    ),
    recorded(
        F.softmax_with_cross_entropy,
        Sample(X, CLASSES[:, None], ignore_index=3),
        Sample(X, P / P.sum(0), True, axis=0).constant(1),
        Sample(X, CLASSES[:, None], return_softmax=True).no_grad(),
    ),
    recorded(
        F.nll_loss,
        Sample(X, CLASSES),
        Sample(X, CLASSES, WEIGHT, 3).constant(2),
        Sample(normal(2, 4, 3), integers(2, 3, high=4), reduction="none"),
        Sample(X, CLASSES[:, None], reduction="sum"),
        Sample(X, np.full(3, -100)),
        Sample(normal(0, 4), integers(0)),
        errors=[refuses("41", X, np.array([0, 41, 1])), refuses("2 axes", X[0], np.array(1))],
    ),
    recorded(
        F.dice_loss,
        Sample(uniform(2, 3, 4), integers(2, 3, 1, high=4)),
        Sample(P, CLASSES[:, None], 0.5),
        errors=[refuses(r"\[3, 1\]", P, CLASSES, kind=AssertionError)],
    ),
    recorded(
        F.npair_loss,
        Sample(X, P, np.array([0, 1, 0])),
        Sample(X, P, SIGNS, 0.3).constant(2),
        dtypes=("float32",),
    ),
    recorded(
        F.binary_cross_entropy,
        Sample(P, Q).constant(1),
        Sample(P, Q, WEIGHT, "none").constant(1),
        Sample(np.array([0.0, 1, 0]), np.array([1.0, 0, 0]), reduction="sum").no_grad(),
        Sample(P, Q).differs("Labels get a gradient."),
        errors=[
            refuses("1.5", np.array([1.5]), np.ones(1)),
            refuses("nan", np.array([np.nan]), np.ones(1)),
            refuses("one shape", P[:, :1], Q[:, 0]),
        ],
    ),
    recorded(
        F.binary_cross_entropy_with_logits,
        Sample(X, P).constant(1),
        Sample(X, P, WEIGHT, "none", 3 * WEIGHT).constant(1, 4),
        Sample(np.array([90.0, -90, 1]), np.array([0.0, 1, -100]), reduction="sum").constant(1),
        errors=[refuses("one shape", X[:, :1], P[:, 0])],
    ),
    recorded(
        F.log_loss,
        Sample(P[:, :1], Q[:, :1]).constant(1),
        Sample(P[:, :1], Q[:, :1], 0.1).constant(1),
        dtypes=("float32",),
    ),
    recorded(
        F.sigmoid_focal_loss,
        Sample(X, P.round()).constant(1),
        Sample(X, P, np.array([2.0]), 0.5, 0.5, "none").constant(1),
        Sample(X, P, gamma=0.0, reduction="mean").constant(1),
    ),
    recorded(
        F.soft_margin_loss,
        Sample(X[:, 0], SIGNS),
        Sample(X[:, 0], SIGNS.astype("int64"), "none"),
        errors=[refuses("one shape", X, SIGNS)],
    ),
    recorded(F.multi_label_soft_margin_loss, Sample(X, P.round()), Sample(X, P, WEIGHT, "none")),
    row(
        F.square_error_cost, lambda x, y: (x - y) ** 2, Sample(X, P), Sample(X, WEIGHT), dtypes=REAL
    ),
    row(
        F.mse_loss,
        lambda x, y, reduction="mean": reduced((x - y) ** 2, reduction),
        Sample(X, P),
        Sample(X, WEIGHT, "none"),
        Sample(normal(), uniform()),
        Sample(X[:0], P[:0], "sum"),
        errors=[refuses("'avg'", X, P, "avg")],
        dtypes=FLOATS,
    ),
    row(
        F.l1_loss,
        lambda x, y, reduction="mean": reduced(abs(x - y), reduction),
        Sample(X, P),
        Sample(X, WEIGHT, "none"),
        Sample(X, X, "sum").no_grad(),
        dtypes=REAL,
    ),
    recorded(
        F.smooth_l1_loss,
        Sample(X, P),
        Sample(X, P, "none", 0.5),
        Sample(X, P, "sum", 0.5, False),
        Sample(X[:0], P[:0], "none"),
        errors=[refuses("one shape", X, WEIGHT)],
    ),
    recorded(
        F.kl_div,
        Sample(X, P).constant(1),
        Sample(X, P.round(), "batchmean").constant(1),
        Sample(X, -P, "none", True).constant(1),
        Sample(normal(), uniform(), "batchmean").constant(1),
        errors=[refuses("one shape", X, WEIGHT)],
    ),
    recorded(
        F.poisson_nll_loss,
        Sample(X, P),
        Sample(P, 4 * Q, False, True, 0.1, "none"),
        errors=[refuses("epsilon", X, P, epsilon=0)],
    ),
    recorded(
        F.gaussian_nll_loss,
        Sample(X, P, Q).constant(2),
        Sample(X, P, Q[:, 0], True, 0.5, "none").constant(2),
        Sample(X, P, Q[:, :1]).differs("The variance gets a gradient."),
        errors=[refuses("-1", X, P, -np.ones(3)), refuses(r"\[4\]", X, P, WEIGHT)],
    ),
    recorded(
        F.margin_ranking_loss,
        Sample(X[:, 0], P[:, 0], SIGNS),
        Sample(X, P, SIGNS[:, None], 0.5, "none"),
    ),
    recorded(
        F.hinge_embedding_loss,
        Sample(P[:, 0], SIGNS).constant(1),
        Sample(P[:, 0], np.array([1.0, -1, 0]), 2.0, "none").constant(1),
    ),
    recorded(
        F.cosine_embedding_loss,
        Sample(X, P, SIGNS).constant(2),
        Sample(X[0], P[0], np.array([-1]), -0.9, "none"),
        Sample(0 * X, P, np.array([1, -1, 0])).no_grad(),
        errors=[refuses("one shape", X, P[:2], SIGNS)],
    ),
    recorded(
        F.triplet_margin_loss,
        Sample(X, P, Q),
        Sample(X, P, Q, 0.3, 1, 0.1, True, "none"),
        errors=[refuses("-1", X, P, Q, -1), refuses("one shape", X, P, Q[:1])],
    ),
    recorded(
        F.triplet_margin_with_distance_loss,
        Sample(X, P, Q),
        Sample(X, P, Q, None, 0.3, True, "none"),
    ),
    recorded(
        F.multi_margin_loss,
        Sample(X, CLASSES),
        Sample(X, CLASSES, 2, 0.5, WEIGHT, "none"),
        errors=[refuses("41", X, np.array([0, 41, 1]))],
    ),
    recorded(
        F.multi_label_margin_loss,
        Sample(X, np.array([[1, 2, -1, 3], [0, 0, -1, 0], [-1, 0, 0, 0]]), "none"),
        Sample(X[:1], np.array([[3, 2, 1, 0]])),
        errors=[refuses("41", X, np.full((3, 4), 41))],
    ),
    row(
        F.ctc_loss,
        ctc_loss,
        Sample(*CTC),
        Sample(*CTC, reduction="none", zero_infinity=True),
        Sample(CTC[0], int32([[0, 1], [1, 0]]), *CTC[2:], 2, "sum"),
        Sample(*CTC[:2], np.array([2, 3]), np.array([2, 0]), reduction="none"),
        Sample(*CTC, norm_by_times=True).no_grad(),
        Sample(*CTC[:2], np.array([0, 3]), np.array([0, 0])).differs(
            "Upstream crashes on no steps, and divides by a length of 0."
        ),
        dtypes=REAL,
        grad_order=1,
    ),
    row(
        F.rnnt_loss,
        rnnt_loss,
        Sample(*RNNT, fastemit_lambda=0.0),
        Sample(*RNNT, 3, 0.0, "none"),
        Sample(*RNNT[:3], int32([2, 0]), 0, 0.0, "sum"),
        Sample(*RNNT).no_grad(),
        dtypes=REAL,
        grad_order=1,
    ),
    recorded(
        F.hsigmoid_loss,
        Sample(X, np.array([0, 4, 2]), 5, normal(4, 4), normal(4, 1)),
        Sample(X, CLASSES[:, None], 4, normal(3, 4, seed=1)),
        Sample(
            X,
            CLASSES,
            5,
            normal(4, 4),
            normal(4, 1),
            np.array([[0, 2, -1], [1, -1, 3], [0, 1, 3]]),
            integers(3, 3, high=2),
        ),
        errors=[refuses("at least 2", X, CLASSES, 1, normal(4, 4))],
    ),
    recorded(
        F.adaptive_log_softmax_with_loss,
        Sample(X, np.array([0, 6, 3]), normal(4, 4), TAILS, [2, 4, 7], WEIGHT),
        Sample(X[0], np.array(1), normal(4, 4), TAILS, [2, 4, 7]),
        errors=[refuses("41", X, np.array([0, 41, 1]), normal(4, 4), TAILS, [2, 4, 7])],
        dtypes=("float32", "float64"),
    ),
    row(
        F.margin_cross_entropy,
        margin_cross_entropy,
        Sample(P, CLASSES).differs(GPU_ONLY),
        Sample(P, CLASSES[:, None], 1.2, 0.1, 0.3, 4, return_softmax=True, reduction=None).differs(
            GPU_ONLY
        ),
        Sample(np.eye(3), np.arange(3), scale=2).no_grad().differs(GPU_ONLY),
        dtypes=FULL_FLOATS,
    ),
    OpSpec(
        F.class_center_sample,
        [Sample(np.array([7, 2, 2, 9]), 12, 6), Sample(int32([7, 2, 9]), 12, 2)],
        check=check_class_sample,
        errors=[refuses("20", CLASSES, 12, 20)],
        dtypes=("float32",),
        grad_order=0,
    ),
]

TestLosses = suite(SPECS)
