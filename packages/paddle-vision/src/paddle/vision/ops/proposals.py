"""The steps between the two stages of a detector."""

from __future__ import annotations

import math

import paddle
from paddle import _C, Tensor
from paddle._errors import invalid_argument, require
from paddle._op import op
from paddle.vision.ops._boxes import (
    centres_and_sizes,
    check_shape,
    corners,
    positions,
    ranking,
    widened,
)

__all__ = ["distribute_fpn_proposals", "generate_proposals"]

_LARGEST_LOG_SCALE = math.log(1000 / 16)


def _decode(anchors: Tensor, codes: Tensor, extent: Tensor, inclusive: bool) -> Tensor:
    """Boxes from their codes, clipped to an image whose (width, height) is `extent`."""
    centres, sizes = centres_and_sizes(anchors, inclusive)
    scales = codes[:, 2:].clip(max=_LARGEST_LOG_SCALE).exp()
    boxes = corners(centres + codes[:, :2] * sizes, scales * sizes, inclusive)
    return boxes.minimum(extent.tile([2]) - int(inclusive)).clip(min=0)


@op
def generate_proposals(
    scores: Tensor,
    bbox_deltas: Tensor,
    img_size: Tensor,
    anchors: Tensor,
    variances: Tensor,
    pre_nms_top_n: int = 6000,
    post_nms_top_n: int = 1000,
    nms_thresh: float = 0.5,
    min_size: float = 0.1,
    eta: float = 1.0,
    pixel_offset: bool = False,
    return_rois_num: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor | None]:
    """Turn the output of a region proposal network into boxes (Ren et al., 2015).

    Args:
        scores: For each of A anchors at each position, [N, A, H, W].
        bbox_deltas: Their codes, as in `box_coder`, [N, 4 * A, H, W].
        img_size: The (height, width) to clip each image's boxes to, [N, 2].
        anchors, variances: The prior boxes and the units of their codes, [H, W, A, 4].
        pre_nms_top_n, post_nms_top_n: The most boxes of an image before and after suppression;
            0 or less for all.
        nms_thresh: As the `iou_threshold` of `nms`; 0 or less suppresses and limits nothing.
        min_size: The least width and height of a box, but at least 1.
        eta: Multiplies `nms_thresh` after each kept box, for as long as it is above 0.5.
        pixel_offset: Whether coordinates are whole pixels, the last of which is in the box.
        return_rois_num: Whether to give the third result, or None.

    Returns:
        [R, 4] boxes, their [R, 1] scores, and how many belong to each image. An image in which
        nothing is large enough gets one box of zeros.

    Examples:
        >>> scores, codes = paddle.ones([1, 1, 1, 1]), paddle.zeros([1, 4, 1, 1])
        >>> anchor, size = paddle.to_tensor([[2.0, 2, 9, 9]]), paddle.to_tensor([[6.0, 8]])
        >>> paddle.vision.ops.generate_proposals(scores, codes, size, anchor, anchor)[0].tolist()
        [[2.0, 2.0, 8.0, 6.0]]
    """
    check_shape(scores, "scores", "N", "A", "H", "W")
    batch, depth, rows, columns = scores.shape
    check_shape(bbox_deltas, "bbox_deltas", batch, 4 * depth, rows, columns)
    check_shape(img_size, "img_size", batch, 2)
    count, dtype = depth * rows * columns, scores.dtype
    for label, table in (("anchors", anchors), ("variances", variances)):
        if math.prod(table.shape) != 4 * count:
            raise invalid_argument(
                f"{label} must hold {count} boxes, but has shape {list(table.shape)}."
            )
    scores = widened(_C.view(scores.detach().transpose([0, 2, 3, 1]), [batch, count]))
    deltas = _C.view(bbox_deltas.detach().transpose([0, 2, 3, 1]), [batch, count, 4])
    anchors, variances = (
        _C.view(table.detach(), [count, 4]).astype(scores.dtype) for table in (anchors, variances)
    )

    found = [paddle.zeros([0, 5], scores.dtype, device=scores.place)]
    for image, extent in enumerate(img_size.detach().flip(1).astype(scores.dtype)):
        best = ranking(scores[image], pre_nms_top_n or None)
        boxes = _decode(anchors[best], deltas[image, best] * variances[best], extent, pixel_offset)
        is_large = (centres_and_sizes(boxes, pixel_offset)[1] >= max(min_size, 1)).all(1)
        proposals = paddle.concat([boxes, scores[image, best].unsqueeze(1)], axis=1)[is_large]
        if not proposals.shape[0]:
            proposals = paddle.zeros([1, 5], scores.dtype, device=scores.place)
        elif nms_thresh > 0:
            proposals = proposals[
                _C.suppress(proposals[:, :4], None, nms_thresh, eta, pixel_offset)
            ]
            proposals = proposals[:post_nms_top_n] if post_nms_top_n > 0 else proposals
        found.append(proposals)
    boxes, scores = paddle.concat(found).astype(dtype).split([4, 1], axis=1)
    counts = paddle.to_tensor([part.shape[0] for part in found[1:]], "int32", place=scores.place)
    return boxes, scores, counts if return_rois_num else None


@op
def distribute_fpn_proposals(
    fpn_rois: Tensor,
    min_level: int,
    max_level: int,
    refer_level: int,
    refer_scale: int,
    pixel_offset: bool = False,
    rois_num: Tensor | None = None,
    name: str | None = None,
) -> tuple[list[Tensor], Tensor, list[Tensor] | None]:
    """Assign boxes to the levels of a feature pyramid by their size (Lin et al., 2017).

    Args:
        fpn_rois: [R, 4], in the order of their images.
        min_level, max_level: The first and the last level.
        refer_level, refer_scale: A level, and the side of the smallest square that goes to it.
            Each doubling of the side goes one level up.
        pixel_offset: Whether coordinates are whole pixels, the last of which is in the box.
        rois_num: How many boxes belong to each image.

    Returns:
        The boxes of each level; the [R, 1] place of each box among those, once concatenated; and
        with `rois_num`, how many boxes each image has on each level.

    Examples:
        >>> boxes = paddle.to_tensor([[0.0, 0, 64, 64], [0, 0, 32, 32]])
        >>> levels, places, _ = paddle.vision.ops.distribute_fpn_proposals(boxes, 2, 3, 3, 64)
        >>> levels[0].tolist(), places.tolist()
        ([[0.0, 0.0, 32.0, 32.0]], [[1], [0]])
    """
    check_shape(fpn_rois, "fpn_rois", "R", 4)
    require(
        0 < min_level <= max_level < min_level + 99,
        f"the levels must be positive and fewer than 100, but run from {min_level} to {max_level}.",
    )
    if refer_scale <= 0:
        raise invalid_argument(f"refer_scale must be positive, but is {refer_scale}.")
    boxes = fpn_rois.detach()
    sides = centres_and_sizes(widened(boxes), inclusive=False)[1]
    areas = paddle.where((sides >= 0).all(1), (sides + int(pixel_offset)).prod(1), 0.0)
    ideal = ((areas.sqrt() / refer_scale + 1e-6).log2() + refer_level).floor()
    levels = ideal.nan_to_num().clip(min_level, max_level)
    members = [positions(levels == level) for level in range(min_level, max_level + 1)]
    places = paddle.argsort(paddle.concat(members)).astype("int32").unsqueeze(1)
    if rois_num is None:
        return [boxes[ids] for ids in members], places, None
    check_shape(rois_num, "rois_num", "N")
    if (rois_num < 0).any() or rois_num.sum() != boxes.shape[0]:
        raise invalid_argument(f"rois_num {rois_num.tolist()} must add up to {boxes.shape[0]}.")
    bounds = paddle.concat(
        [paddle.zeros([1], "int64", device=fpn_rois.place), rois_num.astype("int64").cumsum(0)]
    )
    counts = [paddle.searchsorted(ids, bounds).diff().astype("int32") for ids in members]
    return [boxes[ids] for ids in members], places, counts
