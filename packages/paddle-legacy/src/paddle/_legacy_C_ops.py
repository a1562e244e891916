"""The native operators that libraries call directly: inputs, then names and values in turn."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import paddle
from paddle import Tensor
from paddle._graph.detection import multiclass_nms


def _named(attributes: Sequence[Any], **renamed: str) -> dict[str, Any]:
    pairs = zip(attributes[::2], attributes[1::2], strict=True)
    return {renamed.get(name, name): value for name, value in pairs}


def argsort(x: Tensor, *attributes: Any) -> tuple[Tensor, Tensor]:
    options = _named(attributes)
    order = paddle.argsort(x, **options)
    return x.take_along_axis(order, options.get("axis", -1)), order


def multiclass_nms3(
    boxes: Tensor, scores: Tensor, counts: Tensor | None, *attributes: Any
) -> list[Tensor]:
    return multiclass_nms(boxes, scores, counts, **_named(attributes))


def matrix_nms(boxes: Tensor, scores: Tensor, *attributes: Any) -> Any:
    results: Any = paddle.vision.ops.matrix_nms(
        boxes, scores, **_named(attributes), return_index=True
    )
    return results[0], results[2], results[1]


def prior_box(input: Tensor, image: Tensor, *attributes: Any) -> Any:
    options = _named(attributes, variances="variance")
    steps = [options.pop("step_w", 0.0), options.pop("step_h", 0.0)]
    return paddle.vision.ops.prior_box(input, image, steps=steps, **options)


def box_coder(priors: Tensor, variances: Any, targets: Tensor, *attributes: Any) -> Tensor:
    options = _named(attributes)
    return paddle.vision.ops.box_coder(
        priors, options.pop("variance", variances), targets, **options
    )


def distribute_fpn_proposals(
    rois: Tensor, counts: Tensor, levels: int, count_levels: int, *attributes: Any
) -> Any:
    return paddle.vision.ops.distribute_fpn_proposals(rois, rois_num=counts, **_named(attributes))


def generate_proposals_v2(*arguments: Any) -> Any:
    options = _named(arguments[5:], pre_nms_topN="pre_nms_top_n", post_nms_topN="post_nms_top_n")
    options["return_rois_num"] = True
    return paddle.vision.ops.generate_proposals(*arguments[:5], **options)
