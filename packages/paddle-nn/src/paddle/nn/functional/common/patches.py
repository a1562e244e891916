"""Cutting images into sliding patches, and adding them back together."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.nn.functional._geometry import per_axis
from paddle.nn.functional.common.padding import pad_constant

if TYPE_CHECKING:
    from collections.abc import Sequence

    from paddle._tensor import Tensor
    from paddle.nn.functional._geometry import Sizes

__all__ = ["fold", "unfold"]


class _Patches:
    """Where the patches of an image lie.

    Attributes:
        margins: The padding around each of the two spatial axes.
        padded_size: The height and the width with that padding.
        kernel: The height and the width of a patch.
        counts: How many patches fit down and across.
        indices: Their rows and columns, which broadcast to [*kernel, *counts].
    """

    def __init__(
        self,
        size: Sequence[int],
        kernel_sizes: Sizes,
        strides: Sizes,
        paddings: Sizes,
        dilations: Sizes,
        device: str,
    ) -> None:
        self.kernel = per_axis(kernel_sizes, 2, "kernel_sizes")
        steps, gaps = per_axis(strides, 2, "strides"), per_axis(dilations, 2, "dilations")
        each_side = isinstance(paddings, list | tuple) and len(paddings) == 4
        sides = per_axis(paddings, 4 if each_side else 2, "paddings", least=0)
        self.margins = {2: (sides[0], sides[-2]), 3: (sides[1], sides[-1])}
        self.padded_size = [size[axis] + sum(self.margins[axis + 2]) for axis in (0, 1)]
        self.counts: list[int] = []
        self.indices: list[Tensor] = []
        for axis, width in enumerate(self.kernel):
            count = (self.padded_size[axis] - (width - 1) * gaps[axis] - 1) // steps[axis] + 1
            if count < 1:
                raise invalid_argument(
                    f"a kernel of size {list(self.kernel)} with dilation {list(gaps)} does not "
                    f"fit an image of padded size {self.padded_size}."
                )
            offsets = _C.view(_C.arange(0, gaps[axis], width, "int64", device), [width, 1, 1])
            index = offsets + _C.arange(0, steps[axis], count, "int64", device)
            self.counts.append(count)
            self.indices.append(index if axis else _C.unsqueeze(index, -1))


@op
def unfold(
    x: Tensor,
    kernel_sizes: Sizes,
    strides: Sizes = 1,
    paddings: Sizes = 0,
    dilations: Sizes = 1,
    name: str | None = None,
) -> Tensor:
    """Copy each sliding patch of a batch of images into a column.

    Args:
        x: The images, of shape [N, C, H, W].
        kernel_sizes: The size of a patch.
        strides: The step between patches.
        paddings: Zeros around the images: one size, [vertical, horizontal], or
            [top, left, bottom, right].
        dilations: The step between the elements of a patch.

    Returns:
        A tensor of shape [N, C * patch height * patch width, number of patches].

    Examples:
        >>> F.unfold(paddle.to_tensor([[[[1.0, 2.0, 3.0]]]]), [1, 2]).tolist()
        [[[1.0, 2.0], [2.0, 3.0]]]
    """
    check_rank(x, "x", 4)
    batch, channels, *size = x.shape
    patches = _Patches(size, kernel_sizes, strides, paddings, dilations, x._device)
    columns = _C.gather(pad_constant(x, patches.margins), 2, patches.indices)
    return _C.view(columns, [batch, channels * prod(patches.kernel), prod(patches.counts)])


@op(
    spellings={
        "output_size": "output_sizes",
        "kernel_size": "kernel_sizes",
        "stride": "strides",
        "padding": "paddings",
        "dilation": "dilations",
    }
)
def fold(
    x: Tensor,
    output_sizes: Sizes,
    kernel_sizes: Sizes,
    strides: Sizes = 1,
    paddings: Sizes = 0,
    dilations: Sizes = 1,
    name: str | None = None,
) -> Tensor:
    """The transpose of `unfold`: put patches back in place, adding where they overlap.

    Args:
        x: Columns, as `unfold` gives them.
        output_sizes: The height and the width of the images.
        kernel_sizes, strides, paddings, dilations: As in `unfold`.

    Examples:
        >>> F.fold(paddle.ones([1, 2, 2]), [1, 3], [1, 2]).tolist()
        [[[[1.0, 2.0, 1.0]]]]
    """
    check_rank(x, "x", 3)
    size = per_axis(output_sizes, 2, "output_sizes")
    patches = _Patches(size, kernel_sizes, strides, paddings, dilations, x._device)
    batch, length, count = x.shape
    channels, leftover = divmod(length, prod(patches.kernel))
    if leftover or count != prod(patches.counts):
        raise invalid_argument(
            f"x must have shape [N, C * {prod(patches.kernel)}, {prod(patches.counts)}] for this "
            f"kernel and output size, but has {list(x.shape)}."
        )
    columns = _C.view(x, [batch, channels, *patches.kernel, *patches.counts])
    images = _C.full([batch, channels, *patches.padded_size], 0, x.dtype, x._device)
    images = _C.scatter(images, 2, patches.indices, columns, "add")
    for axis, (before, _) in patches.margins.items():
        images = _C.slice(images, axis, before, before + size[axis - 2])
    return _C.contiguous(images)
