"""The operators of detection models. Those of paddle-vision are named, since it is optional."""

from __future__ import annotations

from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor
from paddle._graph.detection import multiclass_nms
from paddle._graph.formats.dialect import NAMES
from paddle._graph.formats.exporter import Exporter, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.lowering.declare import composes, inlined, traced, widened
from paddle._graph.formats.lowering.networks import biased
from paddle._graph.formats.lowering.operands import dims
from paddle._graph.formats.program import Var
from paddle.nn.functional._geometry import per_axis


@lowers("vision.roi_align")
def _roi_align(
    out: Exporter,
    like: Var,
    x: Var,
    boxes: Var,
    boxes_num: Var,
    output_size: Any,
    spatial_scale: float,
    sampling_ratio: int,
    aligned: bool,
) -> Var:
    need(x.dtype == boxes.dtype)
    height, width = per_axis(output_size, 2, "output_size")
    return out.emit(
        "1.roi_align",
        [x, boxes, make.cast(out, boxes_num, "int32")],
        like,
        pooled_height=height,
        pooled_width=width,
        spatial_scale=float(spatial_scale),
        sampling_ratio=int(sampling_ratio),
        aligned=bool(aligned),
    )


@lowers("vision.deform_conv2d")
def _deform_conv2d(
    out: Exporter,
    like: Var,
    x: Var,
    offset: Var,
    weight: Var,
    bias: Var | None,
    stride: Any,
    padding: Any,
    dilation: Any,
    deformable_groups: int,
    groups: int,
    mask: Var | None,
) -> Var:
    need(all(z is None or z.dtype == like.dtype for z in (x, offset, weight, bias, mask)))
    result = out.emit(
        "1.deformable_conv",
        [x, offset, weight, mask],
        like,
        strides=per_axis(stride, 2, "stride"),
        paddings=per_axis(padding, 2, "padding", least=0),
        dilations=per_axis(dilation, 2, "dilation"),
        deformable_groups=int(deformable_groups),
        groups=int(groups),
        im2col_step=1,
    )
    return biased(out, result, bias, "NCHW")


@lowers("vision.nms")
def _nms(
    out: Exporter,
    like: Var,
    boxes: Var,
    iou_threshold: float,
    scores: Var | None,
    top_k: int | None,
) -> Var:
    order = None
    if scores is not None:
        order = traced(out, paddle.argsort, scores, descending=True, stable=True)
        boxes = traced(out, paddle.index_select, boxes, order)
    kept = out.emit("1.nms", [boxes], Var((-1,), "int64"), threshold=float(iou_threshold))
    kept = kept if order is None else traced(out, paddle.index_select, order, kept)
    return inlined(out, like, lambda positions: positions[:top_k], kept)


@lowers(multiclass_nms)
def _multiclass_nms(
    out: Exporter,
    like: list[Var],
    boxes: Var,
    scores: Var,
    counts: Var | None,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float,
    normalized: bool,
    nms_eta: float,
    background_label: int,
) -> list[Var]:
    return out.add(
        "1.multiclass_nms3",
        [boxes, scores, counts],
        list(like),
        score_threshold=float(score_threshold),
        nms_top_k=int(nms_top_k),
        keep_top_k=int(keep_top_k),
        nms_threshold=float(nms_threshold),
        normalized=bool(normalized),
        nms_eta=float(nms_eta),
        background_label=int(background_label),
    )


def _corners(centres: Tensor, sizes: Tensor, edge: int = 0) -> Tensor:
    return paddle.concat([centres - sizes / 2, centres + sizes / 2 - edge], -1)


@composes("vision.box_coder")
def _box_coder(
    prior_box: Tensor,
    prior_box_var: Tensor | Any,
    target_box: Tensor,
    code_type: str,
    box_normalized: bool,
    axis: int,
) -> Tensor:
    need(code_type == "decode_center_size")
    units = prior_box_var
    if not isinstance(units, Tensor):
        units = paddle.to_tensor([units or [1.0] * 4], prior_box.dtype)
    edge, (starts, ends) = int(not box_normalized), prior_box.unsqueeze(axis).split(2, -1)
    sizes = ends - starts + edge
    shifts, scales = (target_box * units.unsqueeze(axis)).split(2, -1)
    return _corners(starts + sizes / 2 + shifts * sizes, scales.exp() * sizes, edge).detach()


@composes("vision.yolo_box")
def _yolo_box(
    x: Tensor,
    img_size: Tensor,
    anchors: Any,
    class_num: int,
    conf_thresh: float,
    downsample_ratio: int,
    clip_bbox: bool,
    scale_x_y: float,
    iou_aware: bool,
    iou_aware_factor: float,
) -> list[Tensor]:
    head, count = widened(x.detach()), len(anchors) // 2
    found = head[:, count * iou_aware :].unflatten(1, [count, 5 + class_num]).moveaxis(2, -1)
    shifts, scales, objects, classes = found.split([2, 2, 1, class_num], -1)
    confidence = F.sigmoid(objects)
    if iou_aware:
        overlap = F.sigmoid(head[:, :count]).unsqueeze(-1)
        confidence = confidence ** (1 - iou_aware_factor) * overlap**iou_aware_factor
    rows, columns = paddle.meshgrid([paddle.arange(size) for size in x.shape[2:]])
    corners = paddle.stack([columns, rows], -1).astype(head.dtype)
    cells = paddle.shape(x)[2:].flip(0).astype(head.dtype)
    centres = (corners + F.sigmoid(shifts) * scale_x_y - (scale_x_y - 1) / 2) / cells
    pixels = paddle.to_tensor(anchors, head.dtype).reshape([count, 1, 1, 2])
    sizes = scales.exp() * (pixels / (cells * downsample_ratio))
    extent = img_size.flip(1).astype(head.dtype).reshape([-1, 1, 1, 1, 2])
    starts, ends = (z * extent for z in _corners(centres, sizes).split(2, -1))
    if clip_bbox:
        starts, ends = starts.clip(0), ends.minimum(extent - 1)
    parts = paddle.concat([starts, ends], -1), F.sigmoid(classes) * confidence
    return [part.masked_fill(confidence < conf_thresh, 0).flatten(1, 3) for part in parts]


@lowers("vision.prior_box")
def _prior_box(
    out: Exporter,
    like: Any,
    input: Var,
    image: Var,
    min_sizes: Any,
    max_sizes: Any,
    aspect_ratios: Any,
    variance: Any,
    flip: bool,
    clip: bool,
    steps: Any,
    offset: float,
    min_max_aspect_ratios_order: bool,
) -> list[Var]:
    """The boxes depend on nothing but the sizes, so they are stored."""
    need(-1 not in dims(input)[2:] + dims(image)[2:])
    blanks = (paddle.zeros([1, 1, *dims(x)[2:]], x.dtype) for x in (input, image))
    options = min_sizes, max_sizes, aspect_ratios, variance, flip, clip, steps, offset
    made = NAMES.function("vision.prior_box")(*blanks, *options, min_max_aspect_ratios_order)
    return [out.store(x, "constant") for x in made]
