"""What probing cannot tell about a few operators, by their names."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from paddle import _C, Tensor
from paddle._graph.ir import leaves

CLAMPING = frozenset({"getitem", "slice", "strided_slice"})
"""A size that is the same for both probes may still be cut short by a smaller operand."""

SELECTING = frozenset(
    {"generate_proposals", "matrix_nms", "nms", "sample_neighbors", "weighted_sample_neighbors"}
)
"""The number of rows in each result is dynamic, whatever made-up elements give."""


def _reindexed(size: int, x: Tensor, *rest: Any, **options: Any) -> Any:
    return tuple(_C.empty([size], x.dtype, "meta") for _ in range(3))


def _by_level(
    size: int,
    fpn_rois: Tensor,
    min_level: int,
    max_level: int,
    refer_level: int,
    refer_scale: int,
    pixel_offset: bool = False,
    rois_num: Tensor | None = None,
    name: str | None = None,
) -> Any:
    levels = range(min_level, max_level + 1)
    return (
        [_C.empty([size, 4], fpn_rois.dtype, "meta") for _ in levels],
        _C.empty([len(fpn_rois), 1], "int32", "meta"),
        None if rois_num is None else [_C.empty(rois_num.shape, "int32", "meta") for _ in levels],
    )


def _written(size: int, x: Tensor, index: Any, value: Any) -> Tensor:
    """No made-up mask need select as many elements as the value has; one fits any mask."""
    has_mask = any(
        isinstance(item, Tensor) and item.dtype.label == "bool" for item in leaves(index)
    )
    if has_mask and isinstance(value, Tensor):
        index, value = ..., value.sum()
    x[index] = value
    return x


RULES: dict[str, Callable[..., Any]] = {
    "distribute_fpn_proposals": _by_level,
    "flash_attn_unpadded": lambda size, query, *_, **__: (_C.clone(query), None),
    "flash_attn_varlen_qkvpacked": lambda size, qkv, *_, **__: (qkv[:, :-2].flatten(1, 2), None),
    "masked_scatter": lambda size, x, *_, **__: _C.clone(x),
    "reindex_graph": _reindexed,
    "reindex_heter_graph": _reindexed,
    "setitem": _written,
}
"""For the calls that no made-up elements satisfy. `size` stands for each dynamic size."""
