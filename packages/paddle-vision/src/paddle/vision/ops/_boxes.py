"""Checks and conversions that the detection operators share."""

from __future__ import annotations

import paddle
from paddle import Tensor
from paddle._arguments import check_rank
from paddle._errors import invalid_argument


def check_shape(x: Tensor, name: str, *sizes: int | str) -> None:
    """Refuse a tensor whose shape is not `sizes`, in which a letter stands for any size."""
    check_rank(x, name, len(sizes))
    if any(
        isinstance(size, int) and size != found for size, found in zip(sizes, x.shape, strict=True)
    ):
        wanted = ", ".join(map(str, sizes))
        raise invalid_argument(f"{name} must have shape [{wanted}], but has {list(x.shape)}.")


def widened(x: Tensor) -> Tensor:
    """`x` in a dtype that is precise enough for coordinates."""
    return x if x.dtype == paddle.float64 else x.astype("float32")


def centres_and_sizes(boxes: Tensor, inclusive: bool) -> tuple[Tensor, Tensor]:
    """The (x, y) and the (width, height). With `inclusive`, the last pixel is part of a box."""
    sizes = boxes[..., 2:] - boxes[..., :2] + int(inclusive)
    return boxes[..., :2] + sizes / 2, sizes


def corners(centres: Tensor, sizes: Tensor, inclusive: bool = False) -> Tensor:
    """The inverse of `centres_and_sizes`."""
    return paddle.concat([centres - sizes / 2, centres + sizes / 2 - int(inclusive)], axis=-1)


def ranking(scores: Tensor, limit: int | None = None) -> Tensor:
    """The positions of the best scores, with ties in order. A negative limit is none."""
    order = paddle.argsort(scores, descending=True, stable=True)
    return order if limit is None or limit < 0 else order[..., :limit]


def positions(mask: Tensor) -> Tensor:
    """Where a vector is true."""
    return paddle.nonzero(mask)[:, 0]
