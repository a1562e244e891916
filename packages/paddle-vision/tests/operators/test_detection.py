"""The detection operators, against upstream's recorded outputs."""

import numpy as np

from optable import FULL_FLOATS, OpSpec, Raises, Sample, integers, normal, suite, uniform
from paddle.vision import ops


def counts(*values):
    return np.array(values, "int32")


def boxes(*shape, extent=10.0, seed=0):
    starts = uniform(*shape, 2, low=0, high=extent / 2, seed=seed)
    sizes = uniform(*shape, 2, low=extent / 5, high=extent / 2, seed=seed + 1)
    return np.concatenate([starts, starts + sizes], axis=-1)


# Inside, across the border, smaller than a pixel, far outside, and inside out.
REGIONS = np.array(
    [
        [0.7, 1.1, 5.2, 3.9],
        [-2.3, -1.8, 9.1, 7.3],
        [2.2, 2.1, 2.4, 2.3],
        [20.2, 20.1, 31.3, 30.4],
        [4.1, 3.2, 1.3, 0.8],
    ]
)


def regions(*arguments, channels=2, rows=(0, 1, 2, 3, 4), **keywords):
    features, split = normal(3, channels, 5, 6), counts(2, 0, len(rows) - 2)
    return Sample(features, REGIONS[list(rows)], split, *arguments, **keywords).constant(1)


NO_REGIONS = Sample(normal(1, 8, 3, 3), np.zeros((0, 4)), counts(0), 2).constant(1)
REGION_ERRORS = [
    Raises(ValueError, "adds up to 3", Sample(normal(2, 4, 3, 3), REGIONS, counts(1, 2), 2)),
    Raises(ValueError, "holds -1", Sample(normal(2, 4, 3, 3), REGIONS, counts(-1, 6), 2)),
    Raises(ValueError, "each of 2 images", Sample(normal(2, 4, 3, 3), REGIONS, counts(5), 2)),
    Raises(ValueError, r"shape \[R, 4\]", Sample(normal(1, 4, 3, 3), normal(5, 5), counts(5), 2)),
    Raises(ValueError, "output_size", regions(0)),
    Raises(ValueError, "spatial_scale", regions(1, -1.0)),
]


def deformed(x, weight, size, deformable_groups=1, masked=False, **keywords):
    taps = deformable_groups * weight[2] * weight[3]
    # Fractions away from whole pixels, where the interpolation has kinks.
    offset = integers(x[0], 2 * taps, *size, low=-2, high=2) + uniform(x[0], 2 * taps, *size)
    if masked:
        keywords["mask"] = uniform(x[0], taps, *size)
    return Sample(
        normal(*x), offset, normal(*weight), deformable_groups=deformable_groups, **keywords
    )


def undifferentiated(*arguments, **keywords):
    return Sample(*arguments, **keywords).no_grad()


CROWD, SCORES, CATEGORIES = boxes(12), uniform(12), integers(12, high=3)
CLASS_SCORES = uniform(2, 3, 8)
FEATURES, IMAGE = normal(1, 1, 2, 3), normal(1, 3, 12, 15)
NETWORK = (
    uniform(2, 2, 2, 3),
    normal(2, 8, 2, 3),
    np.array([[9.0, 11.0], [7.0, 8.0]]),
    boxes(2, 3, 2),
    uniform(2, 3, 2, 4),
)
PYRAMID = np.concatenate([boxes(3, extent=extent) for extent in (300.0, 20.0, 900.0, 90.0)])
IMAGE_SIZES = np.array([[40, 50], [30, 20]], "int32")
ANCHORS = [4, 5, 9, 7, 14, 20]
TRUTHS = np.array(
    [
        [[0.2, 0.3, 0.2, 0.2], [0.8, 0.6, 0.4, 0.3], [0.5, 0.5, 0.6, 0.9]],
        [[0.6, 0.2, 0.45, 0.25], [0.0, 0.0, 0.0, 0.0], [0.1, 0.9, 0.5, 0.7]],
    ]
)
LABELS = np.array([[0, 1, 1], [1, 0, 0]], "int32")


def yolo_head(mask, threshold, **keywords):
    head = normal(2, 7 * len(mask), 3, 3) / 2
    sample = Sample(head, TRUTHS, LABELS, ANCHORS, mask, 2, threshold, 8, **keywords)
    return sample.constant(1, "gt_score")


SPECS = [
    OpSpec(
        ops.roi_align,
        [
            regions(2, rows=(1, 3, 0)),
            # Upstream's gradient treats a box of less than a pixel as one of a whole pixel.
            regions(2, rows=(0, 1, 2)).no_grad(),
            regions((2, 3), 0.5, 2).no_grad(),
            regions(2, aligned=False),
            regions(1, 0.75, 3, False),
            NO_REGIONS,
        ],
        errors=REGION_ERRORS,
        dtypes=FULL_FLOATS,
    ),
    OpSpec(
        ops.roi_pool,
        [regions(2), regions((2, 3), 0.5), NO_REGIONS],
        errors=REGION_ERRORS,
        dtypes=FULL_FLOATS,
    ),
    OpSpec(
        ops.psroi_pool,
        [regions(2, channels=8), regions((1, 2), 0.5, channels=4), NO_REGIONS],
        errors=[*REGION_ERRORS, Raises(ValueError, "multiple of the 4 bins", regions(2))],
        dtypes=FULL_FLOATS,
    ),
    OpSpec(
        ops.deform_conv2d,
        [
            deformed((2, 2, 3, 4), (3, 2, 2, 2), (2, 3), bias=normal(3)),
            deformed(
                (1, 4, 4, 3), (2, 2, 2, 1), (3, 3), 2, True, groups=2, stride=(2, 1), padding=(1, 0)
            ),
            deformed((1, 2, 4, 4), (2, 2, 2, 2), (2, 2), 2, True, dilation=2),
        ],
        errors=[
            Raises(
                ValueError,
                r"offset must have shape \[1, 8, 2, 2\]",
                deformed((1, 2, 3, 3), (2, 2, 2, 2), (3, 3)),
            ),
            Raises(
                ValueError, "deformable_groups", deformed((1, 2, 3, 3), (2, 2, 2, 2), (2, 2), 3)
            ),
            Raises(ValueError, "does not fit", deformed((1, 2, 1, 1), (2, 2, 2, 2), (1, 1))),
        ],
        dtypes=FULL_FLOATS,
    ),
    OpSpec(
        ops.nms,
        [
            undifferentiated(CROWD),
            undifferentiated(CROWD, 0.1, SCORES),
            undifferentiated(CROWD, 0.1, SCORES, CATEGORIES, [0, 1, 2]),
            undifferentiated(CROWD, 0.2, SCORES, CATEGORIES, [2, 0], 4),
            undifferentiated(np.zeros((0, 4))),
            undifferentiated(np.zeros((3, 4))),
        ],
        errors=[
            Raises(ValueError, r"shape \[N, 4\]", Sample(normal(3, 5))),
            Raises(ValueError, r"scores must have shape \[12\]", Sample(CROWD, 0.3, uniform(3))),
            Raises(AssertionError, "categories", Sample(CROWD, 0.3, SCORES, CATEGORIES)),
        ],
        dtypes=FULL_FLOATS,
    ),
    OpSpec(
        ops.matrix_nms,
        [
            undifferentiated(boxes(2, 8), CLASS_SCORES, 0.2, 0.3, -1, -1),
            undifferentiated(boxes(2, 8), CLASS_SCORES, 0.2, 0.1, 4, 9, True, 1.5, -1, False, True),
            undifferentiated(boxes(2, 8), CLASS_SCORES, 0.0, 0.0, 5, 3, return_rois_num=False),
            undifferentiated(boxes(2, 8), CLASS_SCORES, 1.0, 0.0, -1, -1, return_index=True),
        ],
        errors=[Raises(ValueError, "scores", Sample(boxes(2, 7), CLASS_SCORES, 0.0, 0.0, -1, -1))],
        dtypes=FULL_FLOATS,
    ),
    OpSpec(
        ops.prior_box,
        [
            undifferentiated(FEATURES, IMAGE, [4.0]),
            undifferentiated(
                FEATURES, IMAGE, [2.0, 8.0], [5.0, 11.0], [2.0, 1.0], flip=True, clip=True
            ),
            undifferentiated(
                FEATURES,
                IMAGE,
                [4.0],
                [9.0],
                [3.0],
                [0.1, 0.2, 0.3, 0.4],
                steps=[2.0, 3.0],
                offset=0.25,
                min_max_aspect_ratios_order=True,
            ),
        ],
        errors=[
            Raises(ValueError, "as many as max_sizes", Sample(FEATURES, IMAGE, [2.0], [3.0, 4.0])),
            Raises(ValueError, "steps", Sample(FEATURES, IMAGE, [2.0], steps=[1.0])),
        ],
        dtypes=["float32"],  # Upstream rounds the settings to float32.
    ),
    OpSpec(
        ops.box_coder,
        [
            undifferentiated(boxes(3), uniform(3, 4), boxes(2)),
            undifferentiated(boxes(3), [0.25, 0.25, 0.5, 0.5], boxes(2), box_normalized=False),
            undifferentiated(boxes(3), uniform(3, 4), normal(2, 3, 4), "decode_center_size"),
            undifferentiated(
                boxes(3), uniform(3, 4), normal(3, 2, 4), "decode_center_size", False, 1
            ),
        ],
        errors=[
            Raises(ValueError, "code_type", Sample(boxes(3), [1.0] * 4, boxes(2), "both")),
            Raises(
                ValueError,
                "target_box",
                Sample(boxes(3), [1.0] * 4, normal(2, 2, 4), "decode_center_size"),
            ),
        ],
        dtypes=FULL_FLOATS,
    ),
    OpSpec(
        ops.generate_proposals,
        [
            undifferentiated(*NETWORK, return_rois_num=True),
            undifferentiated(*NETWORK, 9, 3, 0.7, 2.0, 0.8, True, True),
            undifferentiated(*NETWORK, 0, 0, 0.2, pixel_offset=True, return_rois_num=True),
            undifferentiated(*NETWORK, 0, 2, 0.0, return_rois_num=True),
            undifferentiated(*NETWORK, min_size=50.0, return_rois_num=True),
        ],
        errors=[
            Raises(
                ValueError,
                "12 boxes",
                Sample(*NETWORK[:3], boxes(5), boxes(5), return_rois_num=True),
            )
        ],
        dtypes=FULL_FLOATS,
    ),
    OpSpec(
        ops.distribute_fpn_proposals,
        [
            undifferentiated(PYRAMID, 2, 5, 4, 224, rois_num=counts(5, 0, 7)),
            undifferentiated(PYRAMID, 1, 6, 3, 40, True, counts(12)),
        ],
        errors=[
            Raises(ValueError, "add up to 12", Sample(PYRAMID, 2, 5, 4, 224, False, counts(3))),
            Raises(AssertionError, "from 0 to 5", Sample(PYRAMID, 0, 5, 4, 224)),
        ],
        dtypes=FULL_FLOATS,
    ),
    OpSpec(
        ops.yolo_box,
        [
            undifferentiated(normal(2, 14, 2, 3), IMAGE_SIZES, ANCHORS[:4], 2, 0.4, 8),
            undifferentiated(
                normal(2, 16, 2, 2),
                IMAGE_SIZES,
                ANCHORS[:4],
                2,
                0.3,
                4,
                False,
                None,
                1.25,
                True,
                0.25,
            ),
        ],
        errors=[
            Raises(
                ValueError,
                r"\[N, 21, H, W\]",
                Sample(normal(2, 14, 2, 2), IMAGE_SIZES, ANCHORS, 2, 0.4, 8),
            ),
            Raises(ValueError, "pairs", Sample(normal(2, 7, 2, 2), IMAGE_SIZES, [4], 2, 0.4, 8)),
        ],
        dtypes=FULL_FLOATS,
    ),
    OpSpec(
        ops.yolo_loss,
        [
            yolo_head([0, 1, 2], 0.7),
            yolo_head([2, 1], 0.2, gt_score=uniform(2, 3), use_label_smooth=False, scale_x_y=1.25),
        ],
        errors=[Raises(ValueError, "pick from 3 anchors", yolo_head([3], 0.7))],
        dtypes=FULL_FLOATS,
    ),
]

TestDetection = suite(SPECS)
