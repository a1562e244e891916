"""Pooling over regions of interest."""

from __future__ import annotations

from collections.abc import Sequence

from paddle import _C, Tensor, nn
from paddle._errors import invalid_type, require
from paddle._op import op
from paddle.nn.functional._geometry import per_axis

__all__ = ["PSRoIPool", "RoIAlign", "RoIPool", "psroi_pool", "roi_align", "roi_pool"]


def _grid(output_size: int | Sequence[int], boxes_num: Tensor | None) -> tuple[int, int]:
    require(boxes_num is not None, "boxes_num must say how many boxes each image has.")
    if isinstance(output_size, str | float):
        raise invalid_type(f"output_size must be an int or two, but is {output_size!r}.")
    rows, columns = per_axis(output_size, 2, "output_size")
    return rows, columns


@op
def roi_align(
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor,
    output_size: int | Sequence[int],
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = True,
    name: str | None = None,
) -> Tensor:
    """Cut each box into a grid of bins, and average bilinear samples in each (He et al., 2017).

    Args:
        x: Feature maps, [N, C, H, W].
        boxes: [R, 4], in the order of their images. They get no gradient.
        boxes_num: How many of them belong to each image, [N].
        output_size: The (rows, columns) of the grid, or one number for both.
        spatial_scale: Takes the boxes' coordinates to those of `x`.
        sampling_ratio: The samples along each side of a bin; by default about one a pixel.
        aligned: Whether the middle of the first pixel is at 0.5, rather than at 0.

    Returns:
        [R, C, rows, columns].

    Examples:
        >>> x, box = paddle.arange(16.0).reshape([1, 1, 4, 4]), paddle.to_tensor([[0.0, 0, 4, 2]])
        >>> paddle.vision.ops.roi_align(x, box, paddle.to_tensor([1]), (1, 2)).tolist()
        [[[[2.5, 4.5]]]]
    """
    grid = _grid(output_size, boxes_num)
    return _C.roi_align(x, boxes, boxes_num, *grid, spatial_scale, sampling_ratio, aligned)


@op
def roi_pool(
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor,
    output_size: int | Sequence[int],
    spatial_scale: float = 1.0,
    name: str | None = None,
) -> Tensor:
    """Cut each box into bins of whole pixels, and take the maximum of each (Girshick, 2015).

    Args:
        x, boxes, boxes_num, output_size, spatial_scale: As in `roi_align`.

    Examples:
        >>> x, box = paddle.arange(16.0).reshape([1, 1, 4, 4]), paddle.to_tensor([[0.0, 0, 3, 1]])
        >>> paddle.vision.ops.roi_pool(x, box, paddle.to_tensor([1]), (1, 2)).tolist()
        [[[[5.0, 7.0]]]]
    """
    return _C.roi_pool(x, boxes, boxes_num, *_grid(output_size, boxes_num), spatial_scale)


@op
def psroi_pool(
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor,
    output_size: int | Sequence[int],
    spatial_scale: float = 1.0,
    name: str | None = None,
) -> Tensor:
    """Average each bin of each box over channels that are that bin's own (Dai et al., 2016).

    Args:
        x: [N, C * rows * columns, H, W].
        boxes, boxes_num, output_size, spatial_scale: As in `roi_align`.

    Examples:
        >>> x, box = paddle.arange(8.0).reshape([1, 2, 2, 2]), paddle.to_tensor([[0.0, 0, 1, 1]])
        >>> paddle.vision.ops.psroi_pool(x, box, paddle.to_tensor([1]), (1, 2)).tolist()
        [[[[1.0, 6.0]]]]
    """
    return _C.psroi_pool(x, boxes, boxes_num, *_grid(output_size, boxes_num), spatial_scale)


class _RegionPool(nn.Layer):
    def __init__(self, output_size: int | Sequence[int], spatial_scale: float = 1.0) -> None:
        super().__init__()
        self.output_size = output_size
        self.spatial_scale = spatial_scale

    def extra_repr(self) -> str:
        return f"output_size={self.output_size}, spatial_scale={self.spatial_scale}"


class RoIAlign(_RegionPool):
    """`roi_align` as a layer.

    Args:
        output_size, spatial_scale: As in `roi_align`.

    Examples:
        >>> inputs = paddle.ones([1, 3, 8, 8]), paddle.rand([5, 4]), paddle.to_tensor([5])
        >>> list(paddle.vision.ops.RoIAlign(2)(*inputs).shape)
        [5, 3, 2, 2]
    """

    def forward(self, x: Tensor, boxes: Tensor, boxes_num: Tensor, aligned: bool = True) -> Tensor:
        return roi_align(x, boxes, boxes_num, self.output_size, self.spatial_scale, aligned=aligned)


class RoIPool(_RegionPool):
    """`roi_pool` as a layer.

    Args:
        output_size, spatial_scale: As in `roi_align`.

    Examples:
        >>> inputs = paddle.ones([1, 3, 8, 8]), paddle.rand([5, 4]), paddle.to_tensor([5])
        >>> list(paddle.vision.ops.RoIPool(2)(*inputs).shape)
        [5, 3, 2, 2]
    """

    def forward(self, x: Tensor, boxes: Tensor, boxes_num: Tensor) -> Tensor:
        return roi_pool(x, boxes, boxes_num, self.output_size, self.spatial_scale)


class PSRoIPool(_RegionPool):
    """`psroi_pool` as a layer.

    Args:
        output_size, spatial_scale: As in `roi_align`.

    Examples:
        >>> inputs = paddle.ones([1, 12, 8, 8]), paddle.rand([5, 4]), paddle.to_tensor([5])
        >>> list(paddle.vision.ops.PSRoIPool(2)(*inputs).shape)
        [5, 3, 2, 2]
    """

    def forward(self, x: Tensor, boxes: Tensor, boxes_num: Tensor) -> Tensor:
        return psroi_pool(x, boxes, boxes_num, self.output_size, self.spatial_scale)
