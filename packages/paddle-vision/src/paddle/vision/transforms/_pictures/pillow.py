"""Pillow images."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from paddle._typing import Array
from paddle.vision.transforms._pictures.array import ArrayPicture
from paddle.vision.transforms._pictures.base import (
    Fill,
    Margins,
    Picture,
    Size,
    choose,
    per_channel,
)
from paddle.vision.transforms._pictures.matrices import Matrix

_FILTERS = {member.name.lower(): member for member in Image.Resampling}
_WARP_FILTERS = {name: _FILTERS[name] for name in ("nearest", "bilinear", "bicubic")}


class PillowPicture(Picture[Image.Image]):
    @property
    def size(self) -> Size:
        return self.image.height, self.image.width

    def _colour(self, fill: Fill | str, bands: int) -> Any:
        if isinstance(fill, str):
            return fill
        if (given := np.asarray(fill).size) >= 3 and self.image.mode in ("P", "RGBA"):
            bands = given
        values = [(float if self.image.mode == "F" else int)(v) for v in per_channel(fill, bands)]
        return values[0] if bands == 1 else tuple(values)

    def _background(self, fill: Fill) -> Any:
        """Unless `fill` gives an alpha, what a warp uncovers is opaque."""
        return self._colour(fill, 3 if self.image.mode == "RGBA" else len(self.image.getbands()))

    def _as_array(self) -> ArrayPicture:
        return ArrayPicture(np.asarray(self.image))

    def _from_array(self, pixels: Array) -> Image.Image:
        """An image with this one's mode and palette."""
        if self.image.mode == "1":
            return Image.fromarray(pixels)
        result = Image.frombytes(self.image.mode, pixels.shape[1::-1], pixels.tobytes())
        if palette := self.image.getpalette():
            result.putpalette(palette)
        return result

    def crop(self, top: int, left: int, height: int, width: int) -> Image.Image:
        return self.image.crop((left, top, left + width, top + height))

    def flip(self, vertically: bool) -> Image.Image:
        return ImageOps.flip(self.image) if vertically else ImageOps.mirror(self.image)

    def pad(self, margins: Margins, fill: Fill, mode: str) -> Image.Image:
        if mode != "constant":
            return self._from_array(self._as_array().pad(margins, fill, mode))
        return ImageOps.expand(self.image, margins, self._colour(fill, len(self.image.getbands())))

    def resize(self, size: Size, interpolation: str) -> Image.Image:
        return self.image.resize(size[::-1], choose(interpolation, _FILTERS))

    def erase(self, rows: slice, columns: slice, value: Any, inplace: bool) -> Image.Image:
        result = self._from_array(self._as_array().erase(rows, columns, value, inplace=False))
        if not inplace:
            return result
        self.image.paste(result)
        return self.image

    def warp(self, matrix: Matrix, size: Size, interpolation: str, fill: Fill) -> Image.Image:
        entries = matrix.ravel().tolist()
        method = Image.Transform.PERSPECTIVE if any(entries[6:8]) else Image.Transform.AFFINE
        return self.image.transform(
            size[::-1],
            method,
            entries[:8],
            choose(interpolation, _WARP_FILTERS),
            fillcolor=self._background(fill),
        )

    def rotate(
        self, angle: float, center: Sequence[float], expand: bool, interpolation: str, fill: Fill
    ) -> Image.Image:
        # Without a centre, Pillow does quarter turns by transposing.
        is_middle = (2 * center[1], 2 * center[0]) == self.size
        return self.image.rotate(
            angle,
            choose(interpolation, _WARP_FILTERS),
            expand,
            None if is_middle else (center[0], center[1]),
            fillcolor=self._background(fill),
        )

    def grayscale(self, channels: int) -> Image.Image:
        grey = self.image.convert("L")
        return grey if channels == 1 else grey.convert("RGB")

    def brighten(self, factor: float) -> Image.Image:
        return ImageEnhance.Brightness(self.image).enhance(factor)

    def contrast(self, factor: float) -> Image.Image:
        return ImageEnhance.Contrast(self.image).enhance(factor)

    def saturate(self, factor: float) -> Image.Image:
        return ImageEnhance.Color(self.image).enhance(factor)

    def turn_hue(self, turns: float) -> Image.Image:
        if Image.getmodebase(self.image.mode) == "L" and self.image.mode != "P":
            return self.image
        hue, saturation, value = self.image.convert("HSV").split()
        hue = hue.point([(level + int(turns * 255)) % 256 for level in range(256)])
        result = Image.merge("HSV", (hue, saturation, value)).convert(self.image.mode)
        if self.image.mode == "RGBA":
            result.putalpha(self.image.getchannel("A"))
        return result
