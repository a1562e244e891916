"""[H, W] and [H, W, C] arrays, which hold 0 to 255.

Results follow OpenCV's conventions. Where it is not installed, our own operators stand in.
"""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

import paddle
from paddle import Tensor
from paddle._typing import Array
from paddle.vision.transforms._pictures import matrices
from paddle.vision.transforms._pictures.base import (
    Fill,
    Margins,
    Picture,
    Size,
    choose,
    per_channel,
    require_colour,
)
from paddle.vision.transforms._pictures.matrices import Matrix
from paddle.vision.transforms._pictures.tensor import TensorPicture, sample

_FLAGS = {"nearest": 0, "bilinear": 1, "bicubic": 2, "area": 3, "lanczos": 4}  # OpenCV's numbers.
_OPENCV_DTYPES = tuple(map(np.dtype, ("uint8", "uint16", "int16", "float32", "float64")))
_LUMA = (0.299, 0.587, 0.114)
_CONTRAST_PIVOT = 74  # Upstream's stand-in for the mean brightness of an 8-bit array.


@functools.cache
def opencv() -> ModuleType | None:
    try:
        return importlib.import_module("cv2")
    except ImportError:
        return None


def _only_in_opencv(interpolation: str) -> ImportError:
    return ImportError(
        f"here, {interpolation} interpolation of an array needs OpenCV (`pip install "
        "opencv-python-headless`) and a dtype that it takes. Pillow images need neither."
    )


class ArrayPicture(Picture[Array]):
    first_pixel = 0.0

    @property
    def size(self) -> Size:
        return self.image.shape[0], self.image.shape[1]

    @property
    def _pixels(self) -> Array:
        return np.atleast_3d(self.image)

    @property
    def _opencv(self) -> ModuleType | None:
        is_taken = self.image.dtype in _OPENCV_DTYPES and self._pixels.shape[2] <= 4
        return opencv() if is_taken else None

    def _restore(self, pixels: Array) -> Array:
        """Give `pixels` the image's dtype and number of axes."""
        dtype = self.image.dtype
        if pixels.dtype != dtype and dtype.kind in "iu":
            pixels = pixels.round().clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
        return pixels.reshape(pixels.shape[:2] + self.image.shape[2:]).astype(dtype, order="C")

    def _as_tensor(self, compute: Callable[[Tensor], Tensor]) -> Array:
        floats = self._pixels.astype(np.promote_types(self.image.dtype, np.float32))
        batch = paddle.to_tensor(floats.transpose(2, 0, 1)[None], place="cpu")
        return self._restore(compute(batch).numpy()[0].transpose(1, 2, 0))

    def crop(self, top: int, left: int, height: int, width: int) -> Array:
        return self.image[top : top + height, left : left + width]

    def flip(self, vertically: bool) -> Array:
        return np.flip(self.image, 0 if vertically else 1).copy()

    def pad(self, margins: Margins, fill: Fill, mode: str) -> Array:
        left, top, right, bottom = margins
        sides = ((top, bottom), (left, right), (0, 0))[: self.image.ndim]
        result: Array = np.pad(self.image, sides, mode)  # type: ignore[call-overload]
        if mode == "constant" and any(colour := per_channel(fill, self._pixels.shape[2])):
            height, width = self.size
            result[...] = colour
            result[top : top + height, left : left + width] = self.image
        return result

    def resize(self, size: Size, interpolation: str) -> Array:
        flag = choose(interpolation, _FLAGS)
        if cv2 := self._opencv:
            return self._restore(cv2.resize(self.image, size[::-1], interpolation=flag))
        if interpolation == "lanczos":
            raise _only_in_opencv(interpolation)
        return self._as_tensor(lambda batch: TensorPicture(batch).resize(size, interpolation))

    def erase(self, rows: slice, columns: slice, value: Any, inplace: bool) -> Array:
        result = self.image if inplace else self.image.copy()
        result[rows, columns] = value
        return result

    def warp(self, matrix: Matrix, size: Size, interpolation: str, fill: Fill) -> Array:
        flags, colour = choose(interpolation, _FLAGS), per_channel(fill, self._pixels.shape[2])
        if cv2 := self._opencv:
            matrix = matrices.about(-0.5, -0.5, matrix)
            is_affine = not matrix[2, :2].any()
            warped = (cv2.warpAffine if is_affine else cv2.warpPerspective)(
                self.image,
                matrix[:2] if is_affine else matrix,
                size[::-1],
                flags=flags | cv2.WARP_INVERSE_MAP,
                borderValue=colour,
            )
            return self._restore(warped)
        if interpolation not in ("nearest", "bilinear"):
            raise _only_in_opencv(interpolation)

        def compute(batch: Tensor) -> Tensor:
            outside = paddle.to_tensor(colour, batch.dtype, batch.place).reshape([-1, 1, 1])
            return sample(batch - outside, matrix, size, interpolation) + outside

        return self._as_tensor(compute)

    def _grey(self, weights: tuple[float, ...] = _LUMA) -> Array:
        if self._pixels.shape[2] == 1:
            return self._pixels
        require_colour(min(self._pixels.shape[2], 3))
        grey: Array = self._pixels[..., :3] @ np.array(weights, np.float32)[:, None]
        return grey

    def grayscale(self, channels: int) -> Array:
        grey = self._grey()
        grey = grey.round() if self.image.dtype.kind in "iu" else grey
        return grey.astype(self.image.dtype).repeat(channels, axis=2)

    def _map_levels(self, change: Callable[[Array], Array]) -> Array:
        if self.image.dtype != np.uint8:
            return change(self.image.astype(np.float64)).clip(0, 255).astype(self.image.dtype)
        return change(np.arange(256.0)).clip(0, 255).astype(np.uint8).take(self.image)

    def brighten(self, factor: float) -> Array:
        return self._map_levels(lambda level: level * factor)

    def contrast(self, factor: float) -> Array:
        pivot = _CONTRAST_PIVOT if self.image.dtype == np.uint8 else self._grey().mean()
        return self._map_levels(lambda level: (level - pivot) * factor + pivot)

    # Like upstream, the last two take the channels to be blue, green and red.

    def saturate(self, factor: float) -> Array:
        if self._pixels.shape[2] == 1:
            return self.image
        require_colour(self._pixels.shape[2])
        blend = self.image * np.float32(factor) + self._grey(_LUMA[::-1]) * np.float32(1 - factor)
        result: Array = blend.clip(0, 255).astype(self.image.dtype)
        return result

    def turn_hue(self, turns: float) -> Array:
        if self._pixels.shape[2] == 1:
            return self.image
        require_colour(self._pixels.shape[2])
        if self.image.dtype == np.uint8 and (cv2 := opencv()):
            hsv = cv2.cvtColor(self.image, cv2.COLOR_BGR2HSV_FULL)
            hsv[..., 0] += np.uint8(int(turns * 255) % 256)
            return self._restore(cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR_FULL))
        return self._as_tensor(lambda batch: TensorPicture(batch).turn_hue(-turns))
