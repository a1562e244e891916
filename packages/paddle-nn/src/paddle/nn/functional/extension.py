"""Functions for video and for sequences that belong to no larger family."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.nn.functional._geometry import from_format, to_format
from paddle.nn.functional.common.padding import pad_constant
from paddle.nn.functional.sequence import gather_tree, sequence_mask
from paddle.nn.functional.vision import quotient
from paddle.tensor.creation import diag_embed

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["diag_embed", "gather_tree", "sequence_mask", "temporal_shift"]


@op
def temporal_shift(
    x: Tensor,
    seg_num: int,
    shift_ratio: float = 0.25,
    name: str | None = None,
    data_format: str = "NCHW",
) -> Tensor:
    """Move some channels of each video frame to the next frame, and as many to the previous.

    Args:
        x: The frames of all clips, clip after clip, as a batch of images.
        seg_num: The number of frames in a clip.
        shift_ratio: The share of the channels that moves each way, below one half.
        data_format: "NCHW" or "NHWC".

    Examples:
        >>> frames = paddle.arange(1.0, 9.0).reshape([2, 4, 1, 1])
        >>> F.temporal_shift(frames, 2).flatten(1).tolist()
        [[0.0, 6.0, 3.0, 4.0], [1.0, 0.0, 7.0, 8.0]]
    """
    x = from_format(x, data_format, 2)
    if not 0 < shift_ratio < 0.5:
        raise invalid_argument(f"shift_ratio must be between 0 and 0.5, but is {shift_ratio}.")
    frames, channels, *size = x.shape
    clips = _C.view(
        x, [quotient(frames, "batch size", seg_num, "seg_num"), seg_num, channels, *size]
    )
    first, second = int(channels * shift_ratio), int(channels * 2 * shift_ratio)
    parts = [
        pad_constant(_C.slice(clips, 2, 0, first), {1: (1, -1)}),
        pad_constant(_C.slice(clips, 2, first, second), {1: (-1, 1)}),
        _C.slice(clips, 2, second, None),
    ]
    return to_format(_C.view(_C.concat(parts, 2), x.shape), data_format)
