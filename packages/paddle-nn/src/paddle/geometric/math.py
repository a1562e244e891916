"""Reductions over runs of rows."""

from __future__ import annotations

from paddle import _C
from paddle._errors import invalid_argument
from paddle._op import op
from paddle._tensor import Tensor
from paddle.geometric._ids import ids, row_count
from paddle.sparse._edges import reduce_groups
from paddle.sparse._pattern import true_positions

__all__ = ["segment_max", "segment_mean", "segment_min", "segment_sum"]


def _reduce(data: Tensor, segment_ids: Tensor, reduction: str) -> Tensor:
    segments = ids(segment_ids, "segment_ids", row_count(data, "data"))
    falls = true_positions(segments[1:] < segments[:-1])
    if len(falls):
        first, second = segments[falls[0]].item(), segments[falls[0] + 1].item()
        raise invalid_argument(f"segment_ids must be sorted, but {second} follows {first}.")
    count = max(int(_C.max(segments)) + 1, 0) if len(segments) else 0
    return reduce_groups(data, segments, count, reduction)


@op
def segment_sum(data: Tensor, segment_ids: Tensor, name: str | None = None) -> Tensor:
    """The sum of each segment's rows. An id that does not occur gives zeros.

    Args:
        data: Shape [n, ...].
        segment_ids: The segment of each row, in ascending order.

    Examples:
        >>> data, ids = paddle.to_tensor([1.0, 2.0, 5.0]), paddle.to_tensor([0, 0, 2])
        >>> paddle.geometric.segment_sum(data, ids).tolist()
        [3.0, 0.0, 5.0]
    """
    return _reduce(data, segment_ids, "sum")


@op
def segment_mean(data: Tensor, segment_ids: Tensor, name: str | None = None) -> Tensor:
    """The mean of each segment's rows; integers round towards zero.

    Args:
        data, segment_ids: As in `segment_sum`.

    Examples:
        >>> data, ids = paddle.to_tensor([1.0, 2.0, 5.0]), paddle.to_tensor([0, 0, 2])
        >>> paddle.geometric.segment_mean(data, ids).tolist()
        [1.5, 0.0, 5.0]
    """
    return _reduce(data, segment_ids, "mean")


@op
def segment_max(data: Tensor, segment_ids: Tensor, name: str | None = None) -> Tensor:
    """The elementwise maximum of each segment's rows. The first of a tie gets the gradient.

    Args:
        data, segment_ids: As in `segment_sum`.

    Examples:
        >>> data, ids = paddle.to_tensor([1.0, 2.0, 5.0]), paddle.to_tensor([0, 0, 2])
        >>> paddle.geometric.segment_max(data, ids).tolist()
        [2.0, 0.0, 5.0]
    """
    return _reduce(data, segment_ids, "max")


@op
def segment_min(data: Tensor, segment_ids: Tensor, name: str | None = None) -> Tensor:
    """The elementwise minimum of each segment's rows. The first of a tie gets the gradient.

    Args:
        data, segment_ids: As in `segment_sum`.

    Examples:
        >>> data, ids = paddle.to_tensor([1.0, 2.0, 5.0]), paddle.to_tensor([0, 0, 2])
        >>> paddle.geometric.segment_min(data, ids).tolist()
        [1.0, 0.0, 5.0]
    """
    return _reduce(data, segment_ids, "min")
