"""Rules for the operations of detection models. Most need paddle-vision, once they are met."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from paddle._graph.detection import multiclass_nms
from paddle._graph.formats.dialect import NAMES
from paddle._graph.formats.importer import Importer, register
from paddle._graph.formats.program import Operation
from paddle._graph.formats.rules.declare import Operand, direct, rule
from paddle._graph.ir import Value

direct(
    "multiclass_nms3",
    multiclass_nms,
    *("boxes", "scores", "counts", "score_threshold=", "nms_top_k=", "keep_top_k="),
    *("nms_threshold=", "normalized=", "nms_eta=", "background_label="),
    results=3,
)


def _vision(name: str) -> Callable[..., Any]:
    return NAMES.function(f"vision.{name}")


def _chosen(operation: Operation, *names: str) -> dict[str, Any]:
    return {name: operation.attributes[name] for name in names if name in operation.attributes}


@rule("nms")
def _nms(importer: Importer, boxes: Operand, *, threshold: float) -> Value:
    return importer.call(_vision("nms"), boxes, threshold)


@register("1.matrix_nms")
def _matrix_nms(importer: Importer, operation: Operation) -> Sequence[Any]:
    options = _chosen(
        operation,
        *("score_threshold", "post_threshold", "nms_top_k", "keep_top_k", "use_gaussian"),
        *("gaussian_sigma", "background_label", "normalized"),
    )
    rows, counts, positions = importer.call_many(
        3, _vision("matrix_nms"), *importer.operands(operation), **options, return_index=True
    )
    return rows, positions, counts


@register("1.yolo_box")
def _yolo_box(importer: Importer, operation: Operation) -> Sequence[Any]:
    options = _chosen(
        operation,
        *("anchors", "class_num", "conf_thresh", "downsample_ratio", "clip_bbox", "scale_x_y"),
        *("iou_aware", "iou_aware_factor"),
    )
    return importer.call_many(2, _vision("yolo_box"), *importer.operands(operation), **options)


@register("1.prior_box")
def _prior_box(importer: Importer, operation: Operation) -> Sequence[Any]:
    given = operation.attributes
    return importer.call_many(
        2,
        _vision("prior_box"),
        *importer.operands(operation),
        max_sizes=given.get("max_sizes") or None,
        variance=given["variances"],
        steps=[given["step_w"], given["step_h"]],
        **_chosen(operation, "min_sizes", "aspect_ratios", "flip", "clip", "offset"),
        **_chosen(operation, "min_max_aspect_ratios_order"),
    )


@register("1.box_coder")
def _box_coder(importer: Importer, operation: Operation) -> Sequence[Any]:
    priors, variance, targets = importer.operands(operation)
    variance = variance or operation.attributes.get("variance") or None
    options = _chosen(operation, "code_type", "box_normalized", "axis")
    return [importer.call(_vision("box_coder"), priors, variance, targets, **options)]


@register("1.roi_align", "1.roi_pool", "1.psroi_pool")
def _pool_regions(importer: Importer, operation: Operation) -> Sequence[Any]:
    x, boxes, counts = importer.operands(operation)
    if counts is None:
        raise NotImplementedError("it finds each image's boxes by sequence offsets")
    size = [operation.attributes["pooled_height"], operation.attributes["pooled_width"]]
    options = {"aligned": False} if operation.name == "1.roi_align" else {}
    options |= _chosen(operation, "spatial_scale", "sampling_ratio", "aligned")
    return [importer.call(_vision(operation.name[2:]), x, boxes, counts, size, **options)]


@register("1.deformable_conv")
def _deformable_convolution(importer: Importer, operation: Operation) -> Sequence[Any]:
    x, offset, weight, mask = importer.operands(operation)
    keys = ("strides", "paddings", "dilations", "deformable_groups", "groups")
    options = (operation.attributes[key] for key in keys)
    return [importer.call(_vision("deform_conv2d"), x, offset, weight, None, *options, mask)]
