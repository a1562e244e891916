"""Functions that move pixels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from paddle._errors import failed_assertion, invalid_argument, invalid_type
from paddle.vision.transforms._pictures import Fill, Img, matrices, picture
from paddle.vision.transforms._pictures.base import Margins

__all__ = [
    "affine",
    "center_crop",
    "crop",
    "erase",
    "hflip",
    "pad",
    "perspective",
    "resize",
    "rotate",
    "vflip",
]

PADDING_MODES = ("constant", "edge", "reflect", "symmetric")


def as_size(size: int | Sequence[int], name: str = "size") -> tuple[int, int]:
    """A height and a width, from both or from the side of a square."""
    sides = np.ravel(size)
    if sides.dtype.kind not in "iuf" or len(sides) != (2 if np.ndim(size) else 1):
        raise invalid_type(f"{name} must be an int or (height, width), but is {size!r}.")
    if not (sides >= 1).all():
        raise invalid_argument(f"{name} must be positive, but is {size!r}.")
    return int(sides[0]), int(sides[-1])


def as_margins(padding: int | Sequence[int], padding_mode: str) -> Margins:
    """The left, top, right and bottom of a padding."""
    sides = np.ravel(padding)
    if sides.dtype.kind not in "iu":
        raise invalid_type(f"padding must be an int or a sequence of ints, but is {padding!r}.")
    if np.ndim(padding) and len(sides) not in (2, 4):
        raise invalid_argument(f"padding must be an int, or 2 or 4 ints, but is {padding!r}.")
    if padding_mode not in PADDING_MODES:
        raise failed_assertion(f"padding_mode must be in {PADDING_MODES}, but is {padding_mode!r}.")
    left, top, right, bottom = np.resize(sides, 4).tolist()
    return left, top, right, bottom


def as_pair(value: Sequence[float], name: str) -> tuple[float, float]:
    if not isinstance(value, Sequence | np.ndarray):
        raise invalid_type(f"{name} must be a sequence (x, y), but is {value!r}.")
    if len(value) != 2:
        raise invalid_argument(f"{name} must hold 2 numbers, but is {value!r}.")
    return value[0], value[1]


def _centre(center: Sequence[float] | None, size: tuple[int, int]) -> tuple[float, float]:
    return (size[1] / 2, size[0] / 2) if center is None else as_pair(center, "center")


def _angle(value: float, name: str) -> float:
    if not isinstance(value, Real) and not hasattr(value, "shape"):
        raise invalid_type(f"{name} must be a number of degrees, but is {value!r}.")
    if not math.isfinite(value):
        raise invalid_argument(f"{name} must be finite, but is {value}.")
    return float(value)


def resize(img: Img, size: int | Sequence[int], interpolation: str = "bilinear") -> Img:
    """Scale an image to a new size.

    Args:
        img: A Pillow image, an [H, W, C] array or a [C, H, W] tensor.
        size: (height, width), or the length of the shorter side, which keeps the proportions.
        interpolation: "nearest", "bilinear" or "bicubic"; also "box", "hamming" and "lanczos" for
            Pillow images, "area" and "lanczos" for arrays, and "area" for tensors.

    Examples:
        >>> paddle.vision.transforms.resize(np.zeros((4, 6, 3), "uint8"), 2).shape
        (2, 3, 3)
    """
    source = picture(img)
    (height, width), target = source.size, as_size(size)
    if not height * width:
        raise invalid_argument(f"cannot resize an empty image of {height} x {width} pixels.")
    if not np.ndim(size):
        shorter = min(height, width)
        target = target[0] * height // shorter, target[1] * width // shorter
    return source.resize(target, interpolation)


def pad(
    img: Img, padding: int | Sequence[int], fill: Fill = 0, padding_mode: str = "constant"
) -> Img:
    """Add a border to an image.

    Args:
        img: As in `resize`.
        padding: Its width all round, or (left and right, top and bottom), or (left, top, right,
            bottom). A negative width cuts pixels off.
        fill: The colour of a constant border: one value, or one for each channel.
        padding_mode: "constant"; "edge" repeats the outermost pixel; "reflect" mirrors the image
            without that pixel, and "symmetric" with it.

    Examples:
        >>> paddle.vision.transforms.pad(np.array([[1, 2]]), (1, 0), fill=9).tolist()
        [[9, 1, 2, 9]]
    """
    margins = as_margins(padding, padding_mode)
    if min(margins) >= 0:
        return picture(img).pad(margins, fill, padding_mode)
    rows, columns = picture(img).size
    left, top, right, bottom = (max(-margin, 0) for margin in margins)
    if top + bottom > rows or left + right > columns:
        raise invalid_argument(
            f"padding {padding} cuts more than all of {rows} x {columns} pixels."
        )
    rest = crop(img, top, left, rows - top - bottom, columns - left - right)
    return pad(rest, [max(margin, 0) for margin in margins], fill, padding_mode)


def crop(img: Img, top: int, left: int, height: int, width: int) -> Img:
    """Cut a rectangle out of an image. Of an array or a tensor, the result is a view.

    Args:
        img: As in `resize`.
        top, left: The rectangle's first row and column.
        height, width: Its size.

    Examples:
        >>> paddle.vision.transforms.crop(np.arange(9).reshape(3, 3), 1, 1, 1, 2).tolist()
        [[4, 5]]
    """
    return picture(img).crop(top, left, height, width)


def center_crop(img: Img, output_size: int | Sequence[int]) -> Img:
    """Cut out the middle of an image. One that is too small gets a border of zeros.

    Args:
        img: As in `resize`.
        output_size: (height, width), or the side of a square.

    Examples:
        >>> paddle.vision.transforms.center_crop(np.arange(9).reshape(3, 3), 1).tolist()
        [[4]]
    """
    (rows, columns), (height, width) = picture(img).size, as_size(output_size, "output_size")
    top, left = round((rows - height) / 2), round((columns - width) / 2)
    margin = max(height - rows, width - columns, 0)
    return crop(pad(img, margin) if margin else img, top + margin, left + margin, height, width)


def hflip(img: Img) -> Img:
    """Swap the left and the right of an image.

    Examples:
        >>> paddle.vision.transforms.hflip(np.array([[1, 2]])).tolist()
        [[2, 1]]
    """
    return picture(img).flip(vertically=False)


def vflip(img: Img) -> Img:
    """Swap the top and the bottom of an image.

    Examples:
        >>> paddle.vision.transforms.vflip(np.array([[1], [2]])).tolist()
        [[2], [1]]
    """
    return picture(img).flip(vertically=True)


def erase(img: Img, i: int, j: int, h: int, w: int, v: Any, inplace: bool = False) -> Img:
    """Paint over a rectangle.

    Args:
        img: As in `resize`.
        i, j: The rectangle's first row and column.
        h, w: Its height and width.
        v: A number, or an array or tensor that broadcasts to the rectangle in the image's layout.
        inplace: Whether to change `img` itself.

    Examples:
        >>> paddle.vision.transforms.erase(np.ones((1, 3), int), 0, 1, 1, 2, 0).tolist()
        [[1, 0, 0]]
    """
    return picture(img).erase(slice(i, i + h), slice(j, j + w), v, inplace)


def rotate(
    img: Img,
    angle: float,
    interpolation: str = "nearest",
    expand: bool = False,
    center: Sequence[float] | None = None,
    fill: Fill = 0,
) -> Img:
    """Turn an image anticlockwise.

    Args:
        img: As in `resize`.
        angle: In degrees.
        interpolation: "nearest", "bilinear", or (except for tensors) "bicubic".
        expand: Whether to enlarge the result so that it holds an image turned about its middle.
        center: The (x, y) to turn about, from the top left corner; by default the middle.
        fill: The colour of what the image leaves uncovered: one value, or one for each channel.

    Examples:
        >>> x = paddle.to_tensor([[[1.0, 2.0], [3.0, 4.0]]])
        >>> paddle.vision.transforms.rotate(x, 90).tolist()
        [[[2.0, 4.0], [1.0, 3.0]]]
    """
    source = picture(img)
    centre = _centre(center, source.size)
    return source.rotate(_angle(angle, "angle"), centre, expand, interpolation, fill)


def affine(
    img: Img,
    angle: float,
    translate: Sequence[float],
    scale: float,
    shear: float | Sequence[float],
    interpolation: str = "nearest",
    fill: Fill = 0,
    center: Sequence[float] | None = None,
) -> Img:
    """Shear, turn, scale and move an image, in that order, within its frame.

    Args:
        img, interpolation, fill, center: As in `rotate`.
        angle: In degrees, clockwise.
        translate: The pixels to move right and down.
        scale: The magnification.
        shear: In degrees: along x, or along (x, y).

    Examples:
        >>> x = paddle.to_tensor([[[1.0, 2.0, 3.0]]])
        >>> paddle.vision.transforms.affine(x, 0, (1, 0), 1, 0).tolist()
        [[[0.0, 1.0, 2.0]]]
    """
    source = picture(img)
    right, down = as_pair(translate, "translate")
    if not scale > 0:
        raise invalid_argument(f"scale must be positive, but is {scale}.")
    if not isinstance(shear, Sequence):
        shear = shear, 0.0
    shears = as_pair([*shear, *shear] if len(shear) == 1 else shear, "shear")
    slope_x, slope_y = (math.tan(math.radians(_angle(part, "shear"))) for part in shears)
    undo = (
        matrices.linear(1, slope_x, 0, 1)
        @ matrices.linear(1, 0, slope_y, 1)
        @ matrices.rotation(-_angle(angle, "angle"))
        @ matrices.linear(1 / scale, 0, 0, 1 / scale)
    )
    matrix = matrices.about(*_centre(center, source.size), undo) @ matrices.shift(-right, -down)
    return source.warp(matrix, source.size, interpolation, fill)


def perspective(
    img: Img,
    startpoints: Sequence[Sequence[float]],
    endpoints: Sequence[Sequence[float]],
    interpolation: str = "nearest",
    fill: Fill = 0,
) -> Img:
    """Distort an image as if it were seen from another direction.

    Args:
        img, interpolation, fill: As in `rotate`.
        startpoints: Four points (x, y) of the image, such as its corners.
        endpoints: Where they lie in the result.

    Examples:
        >>> x = paddle.to_tensor([[[1.0, 2.0]]])
        >>> corners, mirrored = [(0, 0), (2, 0), (2, 1), (0, 1)], [(2, 0), (0, 0), (0, 1), (2, 1)]
        >>> paddle.vision.transforms.perspective(x, corners, mirrored).tolist()
        [[[2.0, 1.0]]]
    """
    return picture(img).perspective(startpoints, endpoints, interpolation, fill)
