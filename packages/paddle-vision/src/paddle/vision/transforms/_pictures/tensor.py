"""[..., C, H, W] tensors, which hold 0 to 1 if they are floating-point and else 0 to 255."""

from __future__ import annotations

from typing import Any

import numpy as np

import paddle
from paddle import Tensor
from paddle._arguments import one_of
from paddle.nn import functional as F
from paddle.vision.transforms._pictures.base import (
    Fill,
    Margins,
    Picture,
    Size,
    per_channel,
    require_colour,
)
from paddle.vision.transforms._pictures.matrices import Matrix

_LUMA = (0.2989, 0.587, 0.114)


def sample(images: Tensor, matrix: Matrix, size: Size, interpolation: str) -> Tensor:
    """Warp a batch, with zeros outside."""
    ys, xs = np.indices(size) + 0.5
    points = np.stack([xs, ys, np.ones(size)], axis=-1) @ matrix.T
    grid = points[..., :2] / points[..., 2:] * 2 / [images.shape[3], images.shape[2]] - 1
    grids = paddle.to_tensor(grid, images.dtype, place=images.place).expand(
        [images.shape[0], *grid.shape]
    )
    mode = one_of(interpolation, ("nearest", "bilinear"), "interpolation")
    return F.grid_sample(images, grids, mode, align_corners=False)


class TensorPicture(Picture[Tensor]):
    @property
    def size(self) -> Size:
        return self.image.shape[-2], self.image.shape[-1]

    @property
    def _channels(self) -> int:
        return self.image.shape[-3]

    def _floats(self) -> Tensor:
        """The image as a floating-point batch."""
        batch = self.image if self.image.ndim == 4 else self.image.unsqueeze(0)
        return batch if batch.is_floating_point() else batch.astype("float32")

    def _restore(self, batch: Tensor) -> Tensor:
        """The inverse of `_floats`."""
        if not self.image.is_floating_point():
            batch = (
                batch.round().clip(0, 255) if self.image.dtype == paddle.uint8 else batch.round()
            )
        return (batch if self.image.ndim == 4 else batch.squeeze(0)).astype(self.image.dtype)

    def _colour(self, fill: Fill, like: Tensor) -> Tensor:
        return paddle.to_tensor(
            per_channel(fill, self._channels), like.dtype, place=like.place
        ).reshape([-1, 1, 1])

    def crop(self, top: int, left: int, height: int, width: int) -> Tensor:
        return self.image[..., top : top + height, left : left + width]

    def flip(self, vertically: bool) -> Tensor:
        return self.image.flip(-2 if vertically else -1)

    def pad(self, margins: Margins, fill: Fill, mode: str) -> Tensor:
        left, top, right, bottom = margins
        height, width = self.size
        if mode == "constant":
            shape = [*self.image.shape[:-2], top + height + bottom, left + width + right]
            result = self._colour(fill, self.image).expand(shape)
            result[..., top : top + height, left : left + width] = self.image
            return result
        result = self.image
        for axis, sides in ((-2, (top, bottom)), (-1, (left, right))):
            sources = np.pad(np.arange(result.shape[axis]), sides, mode)  # type: ignore[call-overload]
            result = result.index_select(paddle.to_tensor(sources, place=result.place), axis)
        return result

    def resize(self, size: Size, interpolation: str) -> Tensor:
        return self._restore(F.interpolate(self._floats(), size, mode=interpolation))

    def erase(self, rows: slice, columns: slice, value: Any, inplace: bool) -> Tensor:
        result = self.image if inplace else self.image.clone()
        result[..., rows, columns] = paddle.to_tensor(value, place=result.place).astype(
            result.dtype
        )
        return result

    def warp(self, matrix: Matrix, size: Size, interpolation: str, fill: Fill) -> Tensor:
        batch = self._floats()
        with_ones = paddle.concat([batch, paddle.ones_like(batch[:, :1])], axis=1)
        warped = sample(with_ones, matrix, size, interpolation)
        covered = warped[:, -1:]
        return self._restore(warped[:, :-1] * covered + self._colour(fill, batch) * (1 - covered))

    def _grey(self) -> Tensor:
        batch = self._floats()
        if self._channels == 1:
            return batch
        require_colour(self._channels)
        return (batch * self._colour(_LUMA, batch)).sum(1, keepdim=True)

    def grayscale(self, channels: int) -> Tensor:
        return self._restore(self._grey().expand([-1, channels, -1, -1]))

    def _blend(self, plain: Tensor | float, factor: float) -> Tensor:
        """Move the image away from `plain`, a version of it that lacks some quality."""
        blend = self._floats() * factor + plain * (1 - factor)
        if self.image.is_floating_point():
            return self._restore(blend.clip(0, 1))
        return self._restore(blend.clip(0, 255).floor())

    def brighten(self, factor: float) -> Tensor:
        return self._blend(0.0, factor)

    def contrast(self, factor: float) -> Tensor:
        return self._blend(self._grey().mean([1, 2, 3], keepdim=True), factor)

    def saturate(self, factor: float) -> Tensor:
        return self._blend(self._grey(), factor)

    def turn_hue(self, turns: float) -> Tensor:
        if self._channels == 1:
            return self.image
        require_colour(self._channels)
        batch = self._floats()
        red, green, blue = batch.split(3, axis=1)
        value = batch.max(1, keepdim=True)
        chroma = value - batch.min(1, keepdim=True)
        unit = paddle.where(chroma > 0, chroma, paddle.ones_like(chroma))
        # The hue, in sixths of a turn from red.
        hue = paddle.where(
            value == red,
            (green - blue) / unit,
            paddle.where(value == green, (blue - red) / unit + 2, (red - green) / unit + 4),
        )
        phase = (hue + 6 * turns + self._colour((5, 3, 1), batch)) % 6
        return self._restore(value - chroma * paddle.minimum(phase, 4 - phase).clip(0, 1))
