"""The native operators that libraries call directly, with every argument by position."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor
from paddle._graph.detection import multiclass_nms
from paddle.nn import functional as F

_AS_PUBLIC = frozenset(
    """
    abs add add_ add_n assign bmm cast ceil clip concat cos divide equal erf exp expand flatten
    floor gather gather_nd greater_than less_than log log_softmax matmul max maximum mean min
    minimum multiply multiply_ pow reciprocal relu reshape rsqrt scale scale_ sigmoid sign silu
    sin softmax sqrt square squeeze stack subtract subtract_ sum tanh tile transpose unsqueeze
    where
    """.split()  # noqa: SIM905
)
"""The public function of each name takes the same arguments in the same order."""


def argsort(x: Tensor, axis: int, descending: bool, stable: bool = False) -> tuple[Tensor, Tensor]:
    order = paddle.argsort(x, axis, descending, stable)
    return x.take_along_axis(order, axis), order


def multiclass_nms3(boxes: Tensor, scores: Tensor, counts: Tensor | None, *values: Any) -> Any:
    names = "score_threshold nms_top_k keep_top_k nms_threshold normalized nms_eta background_label"
    return multiclass_nms(boxes, scores, counts, **dict(zip(names.split(), values, strict=False)))


def __getattr__(name: str) -> Any:
    if name not in _AS_PUBLIC:
        raise AttributeError(f"paddle._C_ops has no {name!r}; call the public function instead.")
    return getattr(paddle, name, None) or getattr(F, name)
