"""Functions that change colours. Floating-point tensors hold 0 to 1; other images, 0 to 255."""

from __future__ import annotations

import math

from paddle import Tensor
from paddle._arguments import one_of
from paddle._errors import failed_assertion, invalid_argument
from paddle.vision.transforms._pictures import Img, picture

__all__ = [
    "adjust_brightness",
    "adjust_contrast",
    "adjust_hue",
    "adjust_saturation",
    "to_grayscale",
]


def _factor(img: object, value: float, name: str, low: float = 0, high: float = math.inf) -> float:
    if not low <= value <= high:
        error = failed_assertion if isinstance(img, Tensor) else invalid_argument
        raise error(f"{name} must be in [{low}, {high}], but is {value}.")
    return float(value)


def adjust_brightness(img: Img, brightness_factor: float) -> Img:
    """Make an image brighter or darker.

    Args:
        img: A Pillow image, an [H, W, C] array or a [C, H, W] tensor.
        brightness_factor: 0 gives black, 1 the same image, and 2 one twice as bright.

    Examples:
        >>> paddle.vision.transforms.adjust_brightness(np.uint8([[50, 200]]), 2).tolist()
        [[100, 255]]
    """
    return picture(img).brighten(_factor(img, brightness_factor, "brightness_factor"))


def adjust_contrast(img: Img, contrast_factor: float) -> Img:
    """Spread the levels of an image from its mean grey; for an 8-bit array, from the level 74.

    Args:
        img: As in `adjust_brightness`.
        contrast_factor: 0 gives plain grey, and 1 the same image.

    Examples:
        >>> paddle.vision.transforms.adjust_contrast(paddle.to_tensor([[[0.0, 1.0]]]), 0.5).tolist()
        [[[0.25, 0.75]]]
    """
    return picture(img).contrast(_factor(img, contrast_factor, "contrast_factor"))


def adjust_saturation(img: Img, saturation_factor: float) -> Img:
    """Make the colours of an image stronger or weaker.

    Args:
        img: As in `adjust_brightness`. An array's channels are taken as blue, green and red.
        saturation_factor: 0 gives shades of grey, and 1 the same image.

    Examples:
        >>> paddle.vision.transforms.adjust_saturation(np.uint8([[[0, 0, 255]]]), 0).tolist()
        [[[76, 76, 76]]]
    """
    return picture(img).saturate(_factor(img, saturation_factor, "saturation_factor"))


def adjust_hue(img: Img, hue_factor: float) -> Img:
    """Move the colours of an image round the colour wheel.

    Args:
        img: As in `adjust_saturation`.
        hue_factor: The share of a full turn, from -0.5 to 0.5.

    Examples:
        >>> red = paddle.to_tensor([1.0, 0.0, 0.0]).reshape([3, 1, 1])
        >>> paddle.vision.transforms.adjust_hue(red, 0.5).flatten().tolist()
        [0.0, 1.0, 1.0]
    """
    return picture(img).turn_hue(_factor(img, hue_factor, "hue_factor", -0.5, 0.5))


def to_grayscale(img: Img, num_output_channels: int = 1) -> Img:
    """The brightness of an RGB image.

    Args:
        img: As in `adjust_brightness`.
        num_output_channels: 1, or 3 equal ones.

    Examples:
        >>> paddle.vision.transforms.to_grayscale(np.uint8([[[255, 0, 0]]])).tolist()
        [[[76]]]
    """
    return picture(img).grayscale(one_of(num_output_channels, (1, 3), "num_output_channels"))
