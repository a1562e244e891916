"""What each kind of image must be able to do. Arguments arrive checked and normalised."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

import numpy as np
from PIL.Image import Image

from paddle import Tensor
from paddle._errors import invalid_argument, invalid_type
from paddle._typing import Array
from paddle.vision.transforms._pictures import matrices
from paddle.vision.transforms._pictures.matrices import Matrix, Points

AnyImage: TypeAlias = Image | Array | Tensor
Img = TypeVar("Img", bound=AnyImage)
Method = TypeVar("Method")
Fill: TypeAlias = float | Sequence[float] | None
Size: TypeAlias = tuple[int, int]
"""A height and a width."""
Margins: TypeAlias = tuple[int, int, int, int]
"""Left, top, right and bottom."""


def per_channel(fill: Fill, channels: int) -> list[float]:
    """One value for each channel."""
    numbers = np.ravel(0 if fill is None else fill)
    if numbers.dtype.kind not in "biuf":
        raise invalid_type(f"fill must be a number or a sequence of numbers, but is {fill!r}.")
    values: list[float] = numbers.tolist()
    if len(set(values)) == 1:
        return values[:1] * channels
    if len(values) != channels:
        raise invalid_argument(f"fill must hold 1 or {channels} values, but is {fill!r}.")
    return values


def choose(interpolation: str, methods: Mapping[str, Method]) -> Method:
    """What a library calls an interpolation."""
    if not isinstance(interpolation, str):
        raise invalid_type(f"interpolation must be a string, but is {interpolation!r}.")
    if interpolation not in methods:
        raise KeyError(
            f"for this kind of image, interpolation must be one of {list(methods)}, "
            f"but is {interpolation!r}."
        )
    return methods[interpolation]


def require_colour(channels: int) -> None:
    if channels != 3:
        raise invalid_argument(f"img must have 1 or 3 channels, but has {channels}.")


class Picture(ABC, Generic[Img]):
    """An image, whose methods return a new one of the same kind."""

    first_pixel: ClassVar[float] = 0.5
    """The coordinate of the middle of the first pixel, in the points that users give."""

    def __init__(self, image: Img) -> None:
        self.image = image

    @property
    @abstractmethod
    def size(self) -> Size: ...
    @abstractmethod
    def crop(self, top: int, left: int, height: int, width: int) -> Img: ...
    @abstractmethod
    def flip(self, vertically: bool) -> Img: ...
    @abstractmethod
    def pad(self, margins: Margins, fill: Fill, mode: str) -> Img: ...
    @abstractmethod
    def resize(self, size: Size, interpolation: str) -> Img: ...
    @abstractmethod
    def erase(self, rows: slice, columns: slice, value: Any, inplace: bool) -> Img: ...
    @abstractmethod
    def grayscale(self, channels: int) -> Img: ...
    @abstractmethod
    def brighten(self, factor: float) -> Img: ...
    @abstractmethod
    def contrast(self, factor: float) -> Img: ...
    @abstractmethod
    def saturate(self, factor: float) -> Img: ...
    @abstractmethod
    def turn_hue(self, turns: float) -> Img: ...

    @abstractmethod
    def warp(self, matrix: Matrix, size: Size, interpolation: str, fill: Fill) -> Img:
        """Read each new pixel from where `matrix` sends it. (0, 0) is the image's outer corner."""

    def _warp_as_given(self, matrix: Matrix, size: Size, interpolation: str, fill: Fill) -> Img:
        origin = 0.5 - self.first_pixel
        return self.warp(matrices.about(origin, origin, matrix), size, interpolation, fill)

    def rotate(
        self, angle: float, center: Sequence[float], expand: bool, interpolation: str, fill: Fill
    ) -> Img:
        size = height, width = self.size
        matrix = matrices.about(center[0], center[1], matrices.rotation(angle))
        if expand:
            size = matrices.bounding_size(matrix, height, width)
            matrix = matrix @ matrices.shift((width - size[1]) / 2, (height - size[0]) / 2)
        return self._warp_as_given(matrix, size, interpolation, fill)

    def perspective(self, start: Points, end: Points, interpolation: str, fill: Fill) -> Img:
        return self._warp_as_given(matrices.homography(end, start), self.size, interpolation, fill)
