"""Random mirrorings, turns and distortions."""

from __future__ import annotations

import random
from collections.abc import Sequence

from paddle._errors import invalid_argument, invalid_type
from paddle.vision.transforms import functional as F
from paddle.vision.transforms._pictures import Fill, Img, picture
from paddle.vision.transforms.functional.geometry import as_pair
from paddle.vision.transforms.transforms._checks import (
    Interval,
    angles,
    colour,
    fraction,
    warp_interpolation,
)
from paddle.vision.transforms.transforms.base import BaseTransform

__all__ = [
    "RandomAffine",
    "RandomHorizontalFlip",
    "RandomPerspective",
    "RandomRotation",
    "RandomVerticalFlip",
]


class _RandomFlip(BaseTransform):
    def __init__(self, prob: float = 0.5, keys: Sequence[str] | None = None) -> None:
        super().__init__(keys)
        self.prob = fraction(prob, "prob")


class RandomHorizontalFlip(_RandomFlip):
    """Sometimes swaps the left and the right of an image.

    Args:
        prob: The chance of doing so.
        keys: As in `BaseTransform`.

    Examples:
        >>> paddle.vision.transforms.RandomHorizontalFlip(1.0)(np.array([[1, 2]])).tolist()
        [[2, 1]]
    """

    def _apply_image(self, img: Img) -> Img:
        return F.hflip(img) if random.random() < self.prob else img


class RandomVerticalFlip(_RandomFlip):
    """Sometimes swaps the top and the bottom of an image.

    Args:
        prob, keys: As in `RandomHorizontalFlip`.

    Examples:
        >>> paddle.vision.transforms.RandomVerticalFlip(1.0)(np.array([[1], [2]])).tolist()
        [[2], [1]]
    """

    def _apply_image(self, img: Img) -> Img:
        return F.vflip(img) if random.random() < self.prob else img


class RandomRotation(BaseTransform):
    """Turns an image by a random angle.

    Args:
        degrees: The (low, high) of the angle, or how far it may stray from 0.
        interpolation, expand, center, fill: As in `rotate`.
        keys: As in `BaseTransform`.

    Examples:
        >>> paddle.vision.transforms.RandomRotation((90, 90), expand=True)(np.zeros((2, 4))).shape
        (4, 2)
    """

    def __init__(
        self,
        degrees: Interval,
        interpolation: str = "nearest",
        expand: bool = False,
        center: Sequence[float] | None = None,
        fill: Fill = 0,
        keys: Sequence[str] | None = None,
    ) -> None:
        super().__init__(keys)
        self.degrees = angles(degrees, "degrees")
        self.interpolation = interpolation
        self.expand = expand
        self.center = center
        self.fill = fill

    def _apply_image(self, img: Img) -> Img:
        angle = random.uniform(*self.degrees)
        return F.rotate(img, angle, self.interpolation, self.expand, self.center, self.fill)


class RandomAffine(BaseTransform):
    """Calls `affine` with random arguments.

    Args:
        degrees: As in `RandomRotation`.
        translate: The largest move, as shares of the (width, height).
        scale: The (low, high) of the magnification.
        shear: A range like `degrees` along x, or four numbers for ranges along x and y.
        interpolation, fill, center: As in `affine`.
        keys: As in `BaseTransform`.

    Examples:
        >>> jolt = paddle.vision.transforms.RandomAffine(10, (0.1, 0.1), (0.9, 1.1), 5)
        >>> list(jolt(paddle.rand([3, 8, 8])).shape)
        [3, 8, 8]
    """

    def __init__(
        self,
        degrees: Interval,
        translate: Sequence[float] | None = None,
        scale: Sequence[float] | None = None,
        shear: Interval | None = None,
        interpolation: str = "nearest",
        fill: Fill = 0,
        center: Sequence[float] | None = None,
        keys: Sequence[str] | None = None,
    ) -> None:
        super().__init__(keys)
        if translate is not None and not all(0 <= t <= 1 for t in as_pair(translate, "translate")):
            raise invalid_argument(f"translate must be between 0 and 1, but is {translate!r}.")
        if scale is not None and min(as_pair(scale, "scale")) <= 0:
            raise invalid_argument(f"scale must be positive, but is {scale!r}.")
        self.degrees = angles(degrees, "degrees")
        self.translate = translate
        self.scale = scale
        self.shear = None if shear is None else angles(shear, "shear", (2, 4))
        self.interpolation = warp_interpolation(interpolation)
        colour(fill, "fill", invalid_type)
        self.fill = fill
        self.center = None if center is None else as_pair(center, "center")

    def _apply_image(self, img: Img) -> Img:
        angle = random.uniform(*self.degrees)
        move, shear = [0, 0], [0.0, 0.0]
        for axis, share in enumerate(self.translate or ()):
            reach = share * picture(img).size[1 - axis]
            move[axis] = int(random.uniform(-reach, reach))
        scale = random.uniform(*self.scale) if self.scale else 1.0
        if self.shear:
            for axis in range(len(self.shear) // 2):
                shear[axis] = random.uniform(*self.shear[2 * axis : 2 * axis + 2])
        return F.affine(img, angle, move, scale, shear, self.interpolation, self.fill, self.center)


class RandomPerspective(BaseTransform):
    """Sometimes pulls each corner of an image a random way inwards.

    Args:
        prob: The chance of doing so.
        distortion_scale: How far a corner may move, as a share of the way to the middle.
        interpolation, fill: As in `perspective`.
        keys: As in `BaseTransform`.

    Examples:
        >>> list(paddle.vision.transforms.RandomPerspective(1.0)(paddle.rand([3, 8, 8])).shape)
        [3, 8, 8]
    """

    def __init__(
        self,
        prob: float = 0.5,
        distortion_scale: float = 0.5,
        interpolation: str = "nearest",
        fill: Fill = 0,
        keys: Sequence[str] | None = None,
    ) -> None:
        super().__init__(keys)
        self.prob = fraction(prob, "prob")
        self.distortion_scale = fraction(distortion_scale, "distortion_scale")
        self.interpolation = warp_interpolation(interpolation)
        colour(fill, "fill")
        self.fill = fill

    def get_params(
        self, width: int, height: int, distortion_scale: float
    ) -> tuple[list[list[int]], list[list[int]]]:
        """The corners of an image, clockwise from the top left, and random places for them.

        Args:
            width, height: The size of the image.
            distortion_scale: As in the constructor.

        Examples:
            >>> paddle.vision.transforms.RandomPerspective().get_params(4, 3, 0.0)[1]
            [[0, 0], [3, 0], [3, 2], [0, 2]]
        """

        def near(end: int, length: int) -> int:
            reach = int(distortion_scale * (length // 2)) + 1
            return int(random.uniform(length - reach, length) if end else random.uniform(0, reach))

        corners = [[0, 0], [width - 1, 0], [width - 1, height - 1], [0, height - 1]]
        return corners, [[near(x, width), near(y, height)] for x, y in corners]

    def _apply_image(self, img: Img) -> Img:
        height, width = picture(img).size
        if random.random() >= self.prob:
            return img
        start, end = self.get_params(width, height, self.distortion_scale)
        return F.perspective(img, start, end, self.interpolation, self.fill)
