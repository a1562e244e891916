"""Functions on batches of sequences."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank, integer
from paddle._errors import invalid_argument
from paddle._op import op

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import DTypeLike, IntLike

__all__ = ["gather_tree", "sequence_mask"]


@op
def sequence_mask(
    x: Tensor, maxlen: IntLike | None = None, dtype: DTypeLike = "int64", name: str | None = None
) -> Tensor:
    """For each length, a row with ones at the positions that lie before it.

    Args:
        x: The lengths, in any shape.
        maxlen: The size of the new last axis; by default the greatest length.
        dtype: The result's dtype.

    Examples:
        >>> F.sequence_mask(paddle.to_tensor([1, 3])).tolist()
        [[1, 0, 0], [1, 1, 1]]
    """
    lengths = _C.unsqueeze(x, -1)
    size = -1 if maxlen is None else integer(maxlen, "maxlen")
    if size < 0:
        size = max(int(_C.max(x)), 0) if x._numel else 0
    return _C.cast(_C.arange(0, 1, size, "int64", x._device) < lengths, dtype)


@op
def gather_tree(ids: Tensor, parents: Tensor) -> Tensor:
    """Trace each beam of a search back from the last step, to recover its whole sequence.

    Args:
        ids: [steps, batch, beams]: the token that each beam chose at each step.
        parents: The same shape: the beam of the step before that it continued.

    Examples:
        >>> ids = paddle.to_tensor([[[1, 2]], [[3, 4]]])
        >>> F.gather_tree(ids, paddle.to_tensor([[[0, 0]], [[1, 1]]])).tolist()
        [[[2, 2]], [[3, 4]]]
    """
    check_rank(ids, "ids", 3)
    if parents.shape != ids.shape:
        raise invalid_argument(f"parents has shape {list(parents.shape)}, not {list(ids.shape)}.")
    steps, batch, width = ids.shape
    if steps < 2 or not ids._numel:
        return _C.clone(ids)
    for extreme in (int(_C.min(parents[1:])), int(_C.max(parents[1:]))):
        if not 0 <= extreme < width:
            raise invalid_argument(f"parents must be beams below {width}, but holds {extreme}.")
    beams = _C.broadcast_to(_C.arange(0, 1, width, parents.dtype, ids._device), [1, batch, width])
    path = [beams]
    for step in range(steps - 1, 0, -1):
        path.append(_C.take_along_axis(parents[step : step + 1], path[-1], 2))
    return _C.take_along_axis(ids, _C.concat(path[::-1], 0), 2)
