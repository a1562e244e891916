"""The operations of detection models."""

from __future__ import annotations

import math
from typing import Any

from paddle.onnx._builder import Builder, NoForm, Value, rule
from paddle.onnx._indexing import origins


@rule("roi_align")
def _roi_align(
    b: Builder,
    x: Value,
    boxes: Value,
    counts: Value,
    *,
    pooled_height: int,
    pooled_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    aligned: bool,
) -> Value:
    b.require(16 if aligned else 13)
    origin = "half_pixel" if aligned else "output_half_pixel"
    return b.RoiAlign(
        x,
        boxes,
        origins(b, counts),
        output_height=pooled_height,
        output_width=pooled_width,
        spatial_scale=spatial_scale,
        sampling_ratio=max(sampling_ratio, 0),
        coordinate_transformation_mode=origin if b.opset >= 16 else None,
    )


@rule("deformable_conv")
def _deformable_conv(
    b: Builder,
    x: Value,
    offset: Value,
    weight: Value,
    mask: Value | None,
    *,
    strides: list[int],
    paddings: list[int],
    dilations: list[int],
    deformable_groups: int,
    groups: int,
) -> Value:
    b.require(19)
    options = {"strides": strides, "pads": paddings * 2, "dilations": dilations, "group": groups}
    return b.DeformConv(x, weight, offset, None, mask, offset_group=deformable_groups, **options)


def _survivors(b: Builder, boxes: Value, scores: Value, overlap: float, least: float) -> Value:
    """Rows of (image, class, box), in that order and then best first."""
    if boxes.dtype != "float32" or not 0 <= overlap <= 1:
        raise NoForm
    starts, ends = (b.Slice(boxes, [first], [first + 2], [-1]) for first in (0, 2))
    # ONNX turns a box that is inside out; for Paddle it has no area.
    corners = b.Concat(starts, b.Max(starts, ends), axis=-1)
    corners = b.Unsqueeze(corners, [0]) if boxes.rank == 2 else corners
    limits = (b.constant([number], "float32") for number in (overlap, least))
    return b.NonMaxSuppression(corners, scores, [2**31 - 1], *limits)


@rule("nms")
def _nms(b: Builder, boxes: Value, *, threshold: float) -> Value:
    scores = b.Unsqueeze(b.cast(b.Range(b.size(boxes, 0), 0, -1), "float32"), [0, 1])
    return b.Gather(_survivors(b, boxes, scores, threshold, 0), 2, axis=1)


def _only_the_best(b: Builder, scores: Value, count: int) -> Value:
    """Minus infinity for all but the `count` best along the last axis."""
    best, places = b.node("TopK", 2, scores, b.Min(b.Gather(b.Shape(scores), [-1]), count))
    nothing = b.Expand(b.constant(-math.inf, "float32"), b.Shape(scores))
    return b.ScatterElements(nothing, places, best, axis=-1)


@rule("multiclass_nms3")
def _multiclass_nms(
    b: Builder,
    boxes: Value,
    scores: Value,
    counts: Value | None,
    *,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float,
    normalized: bool,
    nms_eta: float,
    background_label: int,
) -> Any:
    if scores.rank != 3 or not normalized or nms_eta < 1:
        raise NoForm("with boxes for each class, whole pixels or an adaptive threshold")
    nothing = b.constant(-math.inf, "float32")
    is_background = b.Unsqueeze(b.Equal(b.Range(0, b.size(scores, 1), 1), background_label), [1])
    rivals = b.Where(b.Or(is_background, b.IsNaN(scores)), nothing, scores)
    rivals = _only_the_best(b, rivals, nms_top_k) if nms_top_k >= 0 else rivals
    found = _survivors(b, boxes, rivals, nms_threshold, score_threshold)
    images = b.Unsqueeze(b.Range(0, b.size(scores, 0), 1), [1])
    if keep_top_k >= 0:
        is_own = b.Equal(images, b.Gather(found, 0, axis=1))
        best = _only_the_best(b, b.Where(is_own, b.GatherND(scores, found), nothing), keep_top_k)
        found = b.Compress(found, b.Greater(b.reduce("Max", best, [0], False), nothing), axis=0)
    image, label, box = (b.Gather(found, [column], axis=1) for column in range(3))
    score, corners = b.GatherND(scores, found), b.GatherND(boxes, b.Concat(image, box, axis=1))
    is_own = b.Equal(images, b.Transpose(image))
    return (
        b.Concat(b.cast(label, "float32"), b.Unsqueeze(score, [1]), corners, axis=1),
        b.cast(b.Add(b.Mul(image, b.size(scores, 2)), box), "int32"),
        b.reduce("Sum", b.cast(is_own, "int32"), [1], False),
    )
