"""Transforms that pick a random rectangle of an image."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

import paddle
from paddle import Tensor
from paddle._errors import failed_assertion, invalid_argument
from paddle.vision.transforms import functional as F
from paddle.vision.transforms._pictures import AnyImage, Fill, Img, picture
from paddle.vision.transforms.functional.geometry import as_size
from paddle.vision.transforms.transforms._checks import bounds, colour, fraction
from paddle.vision.transforms.transforms.base import BaseTransform

__all__ = ["RandomCrop", "RandomErasing", "RandomResizedCrop"]

_ATTEMPTS = 10


def _aspect_bounds(ratio: Sequence[float]) -> tuple[float, float]:
    if bounds(ratio, "ratio")[0] == 0:
        raise failed_assertion(f"ratio must be positive, but is {ratio!r}.")
    return ratio[0], ratio[1]


def _candidate_sides(
    area: int, scale: tuple[float, float], ratio: tuple[float, float]
) -> Iterator[tuple[int, int]]:
    """The sides of random rectangles that cover a share of `area` and stand in a ratio."""
    for _ in range(_ATTEMPTS):
        covered = area * np.random.uniform(*scale)
        aspect = math.exp(np.random.uniform(math.log(ratio[0]), math.log(ratio[1])))
        yield round(math.sqrt(covered * aspect)), round(math.sqrt(covered / aspect))


class RandomCrop(BaseTransform):
    """Cuts out a rectangle of a fixed size from a random place.

    Args:
        size: (height, width), or the side of a square.
        padding, fill, padding_mode: A border to add first, as in `pad`.
        pad_if_needed: Whether to add a border to an image that is too small.
        keys: As in `BaseTransform`.

    Examples:
        >>> paddle.vision.transforms.RandomCrop(32, padding=4)(np.zeros((32, 32, 3))).shape
        (32, 32, 3)
    """

    def __init__(
        self,
        size: int | Sequence[int],
        padding: int | Sequence[int] | None = None,
        pad_if_needed: bool = False,
        fill: Fill = 0,
        padding_mode: str = "constant",
        keys: Sequence[str] | None = None,
    ) -> None:
        super().__init__(keys)
        self.size = as_size(size)
        self.padding = padding
        self.pad_if_needed = pad_if_needed
        self.fill = fill
        self.padding_mode = padding_mode

    def _apply_image(self, img: Img) -> Img:
        if self.padding is not None:
            img = F.pad(img, self.padding, self.fill, self.padding_mode)
        (rows, columns), (height, width) = picture(img).size, self.size
        if rows < height or columns < width:
            if not self.pad_if_needed:
                raise invalid_argument(
                    f"cannot crop {height} x {width} pixels from an image of {rows} x {columns}; "
                    "resize it first, or pass pad_if_needed=True."
                )
            lacking = max(width - columns, 0), max(height - rows, 0)
            img = F.pad(img, lacking, self.fill, self.padding_mode)
            rows, columns = picture(img).size
        if (rows, columns) == self.size:
            return F.crop(img, 0, 0, height, width)
        top, left = random.randint(0, rows - height), random.randint(0, columns - width)
        return F.crop(img, top, left, height, width)


class RandomResizedCrop(BaseTransform):
    """Cuts out a rectangle of random area and proportions, and scales it to a fixed size.

    Args:
        size: That of the result: (height, width), or the side of a square.
        scale: The range of the rectangle's share of the image's area.
        ratio: The range of its width over its height.
        interpolation: As in `resize`.
        keys: As in `BaseTransform`.

    Examples:
        >>> paddle.vision.transforms.RandomResizedCrop(8)(np.zeros((30, 40, 3), "uint8")).shape
        (8, 8, 3)
    """

    def __init__(
        self,
        size: int | Sequence[int],
        scale: Sequence[float] = (0.08, 1.0),
        ratio: Sequence[float] = (3 / 4, 4 / 3),
        interpolation: str = "bilinear",
        keys: Sequence[str] | None = None,
    ) -> None:
        super().__init__(keys)
        self.size = as_size(size)
        self.scale = bounds(scale, "scale")
        self.ratio = _aspect_bounds(ratio)
        self.interpolation = interpolation

    def _region(self, rows: int, columns: int) -> tuple[int, int, int, int]:
        for width, height in _candidate_sides(rows * columns, self.scale, self.ratio):
            if 0 < height <= rows and 0 < width <= columns:
                top, left = random.randint(0, rows - height), random.randint(0, columns - width)
                return top, left, height, width
        # Nothing fitted, so take as much of the middle as the ratio allows.
        height = min(rows, max(round(columns / self.ratio[0]), 1))
        width = min(columns, max(round(rows * self.ratio[1]), 1))
        return (rows - height) // 2, (columns - width) // 2, height, width

    def _apply_image(self, img: Img) -> Img:
        part = F.crop(img, *self._region(*picture(img).size))
        return F.resize(part, self.size, self.interpolation)


class RandomErasing(BaseTransform):
    """Paints over a random rectangle (Zhong et al., 2017).

    Args:
        prob: The chance of doing so.
        scale: The range of the rectangle's share of the image's area.
        ratio: The range of its height over its width.
        value: One number, one for each channel, or "random" for normal noise.
        inplace: Whether to change the image itself.
        keys: As in `BaseTransform`.

    Examples:
        >>> quarter = paddle.vision.transforms.RandomErasing(1.0, (0.25, 0.25), (1, 1))
        >>> quarter(paddle.ones([3, 8, 8])).mean().item()
        0.75
    """

    def __init__(
        self,
        prob: float = 0.5,
        scale: Sequence[float] = (0.02, 0.33),
        ratio: Sequence[float] = (0.3, 3.3),
        value: float | Sequence[float] | str = 0,
        inplace: bool = False,
        keys: Sequence[str] | None = None,
    ) -> None:
        super().__init__(keys)
        if isinstance(value, str) and value != "random":
            raise invalid_argument(f"value must be numbers or 'random', but is {value!r}.")
        self.prob = fraction(prob, "prob")
        self.scale = bounds(scale, "scale")
        fraction(scale[1], "scale")
        self.ratio = _aspect_bounds(ratio)
        colour(value, "value")
        self.value = value
        self.inplace = inplace

    def _paint(self, img: AnyImage, height: int, width: int) -> Any:
        shape = (img if isinstance(img, Tensor) else np.asarray(img)).shape
        channels = shape[-3] if isinstance(img, Tensor) else math.prod(shape[2:])
        if isinstance(self.value, str):
            if isinstance(img, Tensor):
                return paddle.normal(shape=[channels, height, width])
            return np.random.normal(size=(height, width, *shape[2:])) * 255
        levels = np.ravel(self.value).astype(np.float32)
        if len(levels) not in (1, channels):
            raise invalid_argument(f"value must hold 1 or {channels} numbers, not {self.value!r}.")
        return levels.reshape(-1, 1, 1) if isinstance(img, Tensor) else levels

    def _apply_image(self, img: Img) -> Img:
        rows, columns = picture(img).size
        if random.random() >= self.prob:
            return img
        for height, width in _candidate_sides(rows * columns, self.scale, self.ratio):
            if height < rows and width < columns:
                paint = self._paint(img, height, width)
                top = np.random.randint(0, rows - height + 1)
                left = np.random.randint(0, columns - width + 1)
                return F.erase(img, top, left, height, width, paint, self.inplace)
        return img
