"""The output and the loss of a YOLOv3 head (Redmon and Farhadi, 2018)."""

from __future__ import annotations

from collections.abc import Sequence

import paddle
from paddle import _C, Tensor
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.nn import functional as F
from paddle.vision.ops._boxes import check_shape, corners, widened

__all__ = ["yolo_box", "yolo_loss"]

_OBJECT, _CLASSES = 4, slice(5, None)


def _anchor_sizes(anchors: Sequence[int], x: Tensor, downsample_ratio: int) -> Tensor:
    """The (width, height) of each anchor, as shares of the network's input."""
    if not len(anchors) or len(anchors) % 2:
        raise invalid_argument(f"anchors must hold pairs (width, height), but is {anchors!r}.")
    if downsample_ratio <= 0:
        raise invalid_argument(f"downsample_ratio must be positive, but is {downsample_ratio}.")
    return paddle.to_tensor(anchors, x.dtype, place=x.place).reshape([-1, 2]) / (
        _cells(x) * downsample_ratio
    )


def _cells(x: Tensor) -> Tensor:
    """The (columns, rows) of a head."""
    return paddle.to_tensor([x.shape[3], x.shape[2]], x.dtype, place=x.place)


def _predictions(x: Tensor, anchors: int, classes: int) -> Tensor:
    """View a head as [N, anchors, H, W, 5 + classes]."""
    if classes < 1:
        raise invalid_argument(f"class_num must be positive, but is {classes}.")
    check_shape(x, "x", "N", anchors * (5 + classes), "H", "W")
    return _C.view(x, [x.shape[0], anchors, 5 + classes, *x.shape[2:]]).moveaxis(2, -1)


def _decode(predictions: Tensor, anchor_sizes: Tensor, scale_x_y: float) -> Tensor:
    """The predicted boxes, as shares of the image: [N, anchors * H * W, 4]."""
    rows, columns = predictions.shape[2:4]
    ys, xs = paddle.meshgrid(
        *(
            paddle.arange(n, dtype=predictions.dtype, device=predictions.place)
            for n in (rows, columns)
        )
    )
    within = F.sigmoid(predictions[..., :2]) * scale_x_y - (scale_x_y - 1) / 2
    centres = (paddle.stack([xs, ys], axis=-1) + within) / paddle.to_tensor(
        [columns, rows], xs.dtype, place=predictions.place
    )
    return corners(centres, predictions[..., 2:4].exp() * anchor_sizes[:, None, None]).flatten(1, 3)


@op
def yolo_box(
    x: Tensor,
    img_size: Tensor,
    anchors: Sequence[int],
    class_num: int,
    conf_thresh: float,
    downsample_ratio: int,
    clip_bbox: bool = True,
    name: str | None = None,
    scale_x_y: float = 1.0,
    iou_aware: bool = False,
    iou_aware_factor: float = 0.5,
) -> tuple[Tensor, Tensor]:
    """The boxes and the scores that a head predicts.

    Args:
        x: [N, A * (5 + class_num), H, W]: for each of A anchors, the logits of the centre, the
            logarithms of the size, and the logits of the confidence and of each class.
        img_size: The (height, width) of each original image, [N, 2].
        anchors: The width and the height of each anchor in turn, in the input's pixels.
        class_num: The number of classes.
        conf_thresh: A box of less confidence is given as zeros, and so are its scores.
        downsample_ratio: The input's pixels for each position of the head.
        clip_bbox: Whether to clip the boxes to the image.
        scale_x_y: Stretches the range of the centres about the middle of their cell.
        iou_aware: Whether `x` starts with A more channels, which predict each box's overlap.
        iou_aware_factor: That prediction's weight in the confidence.

    Returns:
        [N, A * H * W, 4] boxes in the images' pixels, and [N, A * H * W, class_num] scores.

    Examples:
        >>> head, size = paddle.zeros([1, 6, 1, 1]), paddle.to_tensor([[32, 32]])
        >>> [part.tolist() for part in paddle.vision.ops.yolo_box(head, size, [8, 16], 1, 0.1, 32)]
        [[[[12.0, 8.0, 20.0, 24.0]]], [[[0.25]]]]
    """
    check_shape(x, "x", "N", "C", "H", "W")
    check_shape(img_size, "img_size", x.shape[0], 2)
    head = widened(x.detach())
    sizes = _anchor_sizes(anchors, head, downsample_ratio)
    count = sizes.shape[0]
    predictions = _predictions(head[:, count:] if iou_aware else head, count, class_num)
    confidence = F.sigmoid(predictions[..., _OBJECT])
    if iou_aware:
        if not 0 <= iou_aware_factor <= 1:
            raise invalid_argument(f"iou_aware_factor must be in [0, 1], not {iou_aware_factor}.")
        overlap = F.sigmoid(head[:, :count])
        confidence = confidence ** (1 - iou_aware_factor) * overlap**iou_aware_factor
    extent = img_size.flip(1).astype(head.dtype).unsqueeze(1)
    starts, ends = (part * extent for part in _decode(predictions, sizes, scale_x_y).split(2, -1))
    if clip_bbox:
        starts, ends = starts.clip(min=0), ends.minimum(extent - 1)
    confidence = confidence.flatten(1).unsqueeze(-1)
    scores = F.sigmoid(predictions[..., _CLASSES]).flatten(1, 3) * confidence
    boxes, scores = (
        paddle.where(confidence < conf_thresh, 0.0, part).astype(x.dtype)
        for part in (paddle.concat([starts, ends], axis=-1), scores)
    )
    return boxes, scores


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return F.softplus(logits) - logits * targets


def _closest_anchors(sizes: Tensor, anchor_sizes: Tensor) -> Tensor:
    """For each box, the anchor that overlaps it most when their centres coincide."""
    sizes = sizes.unsqueeze(-2)
    shared = sizes.minimum(anchor_sizes).prod(-1)
    return (shared / (sizes.prod(-1) + anchor_sizes.prod(-1) - shared)).argmax(-1)


@op
def yolo_loss(
    x: Tensor,
    gt_box: Tensor,
    gt_label: Tensor,
    anchors: Sequence[int],
    anchor_mask: Sequence[int],
    class_num: int,
    ignore_thresh: float,
    downsample_ratio: int,
    gt_score: Tensor | None = None,
    use_label_smooth: bool = True,
    name: str | None = None,
    scale_x_y: float = 1.0,
) -> Tensor:
    """The loss of a head for each image: the sum of those of position, size, confidence and class.

    Each true box is the task of the anchor that is closest in shape, in the cell of its centre.

    Args:
        x, class_num, downsample_ratio, scale_x_y: As in `yolo_box`.
        gt_box: [N, B, 4] true (x, y, width, height), as shares of the image, with (x, y) the
            centre. Boxes without a size are padding.
        gt_label: Their classes, [N, B].
        anchors: Those of all heads, as in `yolo_box`.
        anchor_mask: The numbers of this head's anchors.
        ignore_thresh: A prediction that overlaps a true box by more is not taught to be empty.
        gt_score: The weight of each true box, as mixup gives it, [N, B].
        use_label_smooth: Whether to move the classes' targets inwards, by at most 1/40.

    Examples:
        >>> head, box = paddle.zeros([1, 6, 1, 1]), paddle.to_tensor([[[0.5, 0.5, 1.0, 1.0]]])
        >>> label = paddle.to_tensor([[0]])
        >>> loss = paddle.vision.ops.yolo_loss(head, box, label, [32, 32], [0], 1, 0.7, 32)
        >>> round(loss.item() / np.log(2).item(), 4)
        4.0
    """
    predictions = widened(_predictions(x, len(anchor_mask), class_num))
    batch, depth, rows, columns, _ = predictions.shape
    check_shape(gt_box, "gt_box", batch, "B", 4)
    gt_score = paddle.ones(gt_box.shape[:2], device=x.place) if gt_score is None else gt_score
    check_shape(gt_label, "gt_label", *gt_box.shape[:2])
    check_shape(gt_score, "gt_score", *gt_box.shape[:2])
    head = widened(x.detach())
    anchor_sizes = _anchor_sizes(anchors, head, downsample_ratio)
    if not depth or not all(0 <= number < anchor_sizes.shape[0] for number in anchor_mask):
        raise invalid_argument(
            f"anchor_mask {anchor_mask} must pick from {len(anchors) // 2} anchors."
        )
    own = paddle.to_tensor(anchor_mask, "int64", place=x.place)

    centres, sizes = gt_box.detach().astype(head.dtype).split(2, axis=-1)
    is_real = (sizes >= 1e-6).all(-1, keepdim=True)
    guesses = _decode(predictions.detach(), anchor_sizes[own], scale_x_y)
    overlaps = _C.best_overlap(guesses, corners(centres, paddle.where(is_real, sizes, 0.0)))
    sizes = paddle.where(is_real, sizes, 1.0)  # Keeps the logarithms of padding finite.

    closest = _closest_anchors(sizes, anchor_sizes)
    matches = (closest.unsqueeze(-1) == own) & is_real
    is_task, slot = matches.any(-1), matches.astype("int32").argmax(-1)
    weights = paddle.where(is_task, gt_score.detach().astype(head.dtype), 0.0)
    places = paddle.where(is_real, centres, 0.0) * _cells(head)
    cells = places.floor().minimum(_cells(head) - 1).clip(min=0)
    column, row = cells.astype("int64").unbind(-1)
    answers = predictions[paddle.arange(batch, device=x.place).unsqueeze(1), slot, row, column]

    position = _cross_entropy(answers[..., :2], places - cells)
    size = (answers[..., 2:4] - (sizes / anchor_sizes[closest]).log()).abs()
    smoothing = min(1 / class_num, 1 / 40) if use_label_smooth else 0.0
    is_class = gt_label.astype("int64").unsqueeze(-1) == paddle.arange(class_num, device=x.place)
    targets = is_class.astype(head.dtype) * (1 - 2 * smoothing) + smoothing
    # Small boxes count for more.
    per_box = (position + size).sum(-1) * (2 - sizes.prod(-1))
    per_box = per_box + _cross_entropy(answers[..., _CLASSES], targets).sum(-1)

    # A prediction's duty is its box's weight, 0 to be empty, or -1 to be left alone. Boxes that
    # are no task here go to a spare last column.
    duties = -(overlaps > ignore_thresh).astype(head.dtype)
    duties = paddle.concat([duties, paddle.zeros([batch, 1], head.dtype, device=x.place)], axis=1)
    spots = paddle.where(is_task, (slot * rows + row) * columns + column, depth * rows * columns)
    duties = _C.put_along_axis(duties, spots, weights, 1, "assign")[:, :-1]
    logits = predictions[..., _OBJECT].flatten(1)
    is_object = (duties > 1e-5).astype(head.dtype)
    strength = paddle.where(duties > 1e-5, duties, (duties > -0.5).astype(head.dtype))
    confidence = _cross_entropy(logits, is_object) * strength
    return ((per_box * weights).sum(1) + confidence.sum(1)).astype(x.dtype)
