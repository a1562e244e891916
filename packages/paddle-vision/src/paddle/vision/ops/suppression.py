"""Non-maximum suppression: thinning out boxes that show the same object."""

from __future__ import annotations

from collections.abc import Sequence

import paddle
from paddle import _C, Tensor
from paddle._errors import failed_assertion, invalid_argument
from paddle._op import op
from paddle.vision.ops._boxes import check_shape, positions, ranking

__all__ = ["matrix_nms", "nms"]


@op
def nms(
    boxes: Tensor,
    iou_threshold: float = 0.3,
    scores: Tensor | None = None,
    category_idxs: Tensor | None = None,
    categories: Sequence[int] | Tensor | None = None,
    top_k: int | None = None,
) -> Tensor:
    """Drop each box that overlaps a better one which is kept.

    Args:
        boxes: [N, 4].
        iou_threshold: The largest intersection over union that two kept boxes may have.
        scores: [N]. Without them, an earlier box is the better.
        category_idxs: [N]. Only boxes of the same category compete.
        categories: The categories to keep; needed with `category_idxs`.
        top_k: The most boxes to return.

    Returns:
        The int64 positions of the kept boxes, best first.

    Examples:
        >>> boxes = paddle.to_tensor([[0.0, 0, 4, 4], [0, 0, 4, 3], [5, 5, 6, 6]])
        >>> paddle.vision.ops.nms(boxes, 0.5, paddle.to_tensor([0.5, 0.9, 0.7])).tolist()
        [1, 2]
    """
    check_shape(boxes, "boxes", "N", 4)
    count = boxes.shape[0]
    if top_k is not None and top_k < 0:
        raise invalid_argument(f"top_k must not be negative, but is {top_k}.")
    if scores is not None:
        check_shape(scores, "scores", count)
    order = paddle.arange(count, device=boxes.place) if scores is None else ranking(scores)
    if category_idxs is None:
        return order[_C.suppress(boxes[order], None, iou_threshold)][:top_k]
    check_shape(category_idxs, "category_idxs", count)
    if categories is None:
        raise failed_assertion("with category_idxs, categories must list those to keep.")
    ranks = paddle.argsort(category_idxs[order], stable=True)
    groups = category_idxs[order[ranks]]
    is_listed = paddle.isin(
        groups, paddle.to_tensor(categories, place=boxes.place).astype(groups.dtype)
    )
    is_kept = _C.suppress(boxes[order[ranks]], groups, iou_threshold) & is_listed
    return order[paddle.sort(ranks[is_kept])][:top_k]


@op
def matrix_nms(
    bboxes: Tensor,
    scores: Tensor,
    score_threshold: float,
    post_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    use_gaussian: bool = False,
    gaussian_sigma: float = 2.0,
    background_label: int = 0,
    normalized: bool = True,
    return_index: bool = False,
    return_rois_num: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor | None, Tensor | None]:
    """Lower the score of each box by its overlap with better ones (Wang et al., 2020).

    Args:
        bboxes: [N, M, 4].
        scores: Those of each class for each box, [N, classes, M].
        score_threshold, post_threshold: What a score must exceed before and after it is lowered.
        nms_top_k: The most boxes of each class to consider, or -1 for all.
        keep_top_k: The most boxes of each image to return, or -1 for all.
        use_gaussian: Whether scores fall with a Gaussian of the overlap, rather than linearly.
        gaussian_sigma: How steeply they then fall.
        background_label: A class to leave out, or -1 for none.
        normalized: False if coordinates are whole pixels, the last of which is in the box.
        return_index, return_rois_num: Whether to give the third and the second result, or None.

    Returns:
        A row `(class, score, *box)` for each kept box, by image and then best first; how many rows
        each image has; and each row's position among all N * M boxes, [rows, 1].

    Examples:
        >>> boxes = paddle.to_tensor([[[0.0, 0, 4, 4], [0, 0, 4, 3]]])
        >>> scores = paddle.to_tensor([[[1.0, 0.5]]])
        >>> from paddle.vision.ops import matrix_nms
        >>> matrix_nms(boxes, scores, 0, 0, -1, -1, background_label=-1)[0].tolist()
        [[0.0, 1.0, 0.0, 0.0, 4.0, 4.0], [0.0, 0.125, 0.0, 0.0, 4.0, 3.0]]
    """
    check_shape(bboxes, "bboxes", "N", "M", 4)
    batch, count, _ = bboxes.shape
    check_shape(scores, "scores", batch, "classes", count)
    bboxes, scores, classes = bboxes.detach(), scores.detach(), scores.shape[1]

    is_foreground = paddle.arange(classes, device=bboxes.place).unsqueeze(1) != background_label
    image, label, box = paddle.nonzero((scores > score_threshold) & is_foreground).unbind(1)
    score, group = scores[image, label, box], image * classes + label
    chosen = _best_of_each(group, score, nms_top_k)
    sigma = gaussian_sigma if use_gaussian else None
    decay = _C.overlap_decay(
        bboxes[image[chosen], box[chosen]], group[chosen], sigma, not normalized
    )
    score = score[chosen] * decay.astype(score.dtype)

    kept = positions(score > post_threshold)
    kept = kept[_best_of_each(image[chosen[kept]], score[kept], keep_top_k)]
    image, label, box = (ids[chosen[kept]] for ids in (image, label, box))
    verdicts = paddle.stack([label.astype(score.dtype), score[kept]], axis=1)
    counts = (image == paddle.arange(batch, device=bboxes.place).unsqueeze(1)).sum(1)
    return (
        paddle.concat([verdicts.astype(bboxes.dtype), bboxes[image, box]], axis=1),
        counts.astype("int32") if return_rois_num else None,
        (image * count + box).astype("int32").unsqueeze(1) if return_index else None,
    )


def _best_of_each(groups: Tensor, scores: Tensor, limit: int) -> Tensor:
    """The positions of each group's `limit` best scores, by group and then best first."""
    order = ranking(scores)
    order = order[paddle.argsort(groups[order], stable=True)]
    if limit < 0:
        return order
    ranks = paddle.arange(order.shape[0], device=groups.place) - paddle.searchsorted(
        groups[order], groups[order]
    )
    return order[ranks < limit]
