"""The post-processing that detection models are saved with, and that has no public operator."""

from __future__ import annotations

import paddle
from paddle import _C, Tensor


def multiclass_nms(
    boxes: Tensor,
    scores: Tensor,
    counts: Tensor | None,
    *,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float = 0.3,
    normalized: bool = True,
    nms_eta: float = 1.0,
    background_label: int = 0,
) -> list[Tensor]:
    """Suppress overlapping boxes within each class of each image.

    Either `boxes` is [N, M, 4] and `scores` [N, classes, M], or each class has boxes of its own:
    `boxes` is [M, classes, 4], `scores` [M, classes], and `counts` says how many each image has.

    Returns:
        A row (class, score, *box) for each kept box, by image and class; each row's position among
        all boxes; and how many rows each image has.
    """
    classes = scores.shape[1]
    found = paddle.nonzero(scores > score_threshold)
    found = found[found[:, 1] != background_label]
    label, score = found[:, 1], paddle.gather_nd(scores, found)
    if scores.ndim == 3:
        images, image = scores.shape[0], found[:, 0]
        position = image * scores.shape[2] + found[:, 2]
    else:
        ends = (
            paddle.to_tensor([scores.shape[0]], place=boxes.place)
            if counts is None
            else counts.cumsum()
        )
        images, image = ends.shape[0], paddle.searchsorted(ends, found[:, 0], right=True)
        position = found[:, 0] * classes + label
    box, group = boxes.reshape([-1, 4])[position], image * classes + label

    kept = _best_of_each(group, score, nms_top_k)
    kept = kept[_C.suppress(box[kept], group[kept], nms_threshold, nms_eta, not normalized)]
    kept = kept[paddle.sort(_best_of_each(image[kept], score[kept], keep_top_k))]
    if scores.ndim == 2:
        kept = kept[paddle.argsort(group[kept] * position.shape[0] + kept)]
    verdicts = paddle.stack([label[kept].astype(score.dtype), score[kept]], axis=1)
    return [
        paddle.concat([verdicts, box[kept]], axis=1),
        position[kept].astype("int32").unsqueeze(1),
        (image[kept] == paddle.arange(images, device=boxes.place).unsqueeze(1))
        .sum(1)
        .astype("int32"),
    ]


def _best_of_each(groups: Tensor, scores: Tensor, limit: int) -> Tensor:
    """The positions of each group's `limit` best scores, by group and then best first."""
    by_score = paddle.argsort(scores, descending=True, stable=True)
    order = by_score[paddle.argsort(groups[by_score], stable=True)]
    firsts = paddle.searchsorted(groups[order], groups[order])
    return (
        order
        if limit < 0
        else order[paddle.arange(len(order), device=groups.place) - firsts < limit]
    )
