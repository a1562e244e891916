"""Functions that turn images into the input of a model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import overload

import numpy as np
from PIL.Image import Image

from paddle import _C, Tensor
from paddle._arguments import one_of
from paddle._errors import invalid_argument
from paddle._typing import Array
from paddle.framework.place import device_name
from paddle.vision.transforms._pictures import AnyImage, picture

__all__ = ["normalize", "to_tensor"]

PerChannel = float | Sequence[float] | Array


def to_tensor(pic: AnyImage, data_format: str = "CHW") -> Tensor:
    """An image as a tensor. 8-bit pixels become float32 from 0 to 1; others are unchanged.

    Args:
        pic: A Pillow image, an [H, W, C] array or a [C, H, W] tensor.
        data_format: The layout of the result, "CHW" or "HWC".

    Examples:
        >>> paddle.vision.transforms.to_tensor(np.uint8([[0, 255]])).tolist()
        [[[0.0, 1.0]]]
    """
    picture(pic)
    channels_first = one_of(data_format, ("CHW", "HWC"), "data_format") == "CHW"
    if isinstance(pic, Tensor):
        return pic if channels_first else pic.moveaxis(-3, -1)
    if isinstance(pic, Image) and pic.mode == "1":
        pic = pic.convert("L")
    pixels = np.atleast_3d(np.asarray(pic))
    if channels_first:
        pixels = pixels.transpose(2, 0, 1)
    if pixels.dtype == np.uint8:
        scaled = pixels.astype(np.float32, order="C")
        scaled /= 255
        image = _C.from_array(scaled, copy=False)
    else:  # A tensor would read 16-bit pixels as bfloat16.
        image = _C.from_array(pixels.astype(np.int32) if pixels.dtype.name == "uint16" else pixels)
    return _C.to_device(image, device_name(None))


@overload
def normalize(
    img: Tensor, mean: PerChannel, std: PerChannel, data_format: str = ..., to_rgb: bool = ...
) -> Tensor: ...
@overload
def normalize(
    img: Image | Array,
    mean: PerChannel,
    std: PerChannel,
    data_format: str = ...,
    to_rgb: bool = ...,
) -> Array: ...
def normalize(
    img: AnyImage, mean: PerChannel, std: PerChannel, data_format: str = "CHW", to_rgb: bool = False
) -> Tensor | Array:
    """Subtract a mean from each channel and divide by a standard deviation.

    Args:
        img: A tensor or an array. A Pillow image is taken as an [H, W, C] array.
        mean, std: One value for each channel.
        data_format: The layout of `img`, "CHW" or "HWC".
        to_rgb: Whether to reverse the channels first, from OpenCV's order.

    Examples:
        >>> paddle.vision.transforms.normalize(np.uint8([[[0, 4]]]), [2], [2]).tolist()
        [[[-1.0, 1.0]]]
    """
    channels_first = one_of(data_format.upper(), ("CHW", "HWC"), "data_format") == "CHW"
    axis, shape = (-3, (-1, 1, 1)) if channels_first else (-1, (1, 1, -1))
    centre, spread = (np.array(values, np.float32).reshape(shape) for values in (mean, std))
    if not spread.all():
        raise invalid_argument(f"std must not hold a zero, but is {std}.")
    pixels = img if isinstance(img, Tensor) else np.asarray(img)
    if pixels.ndim == 2:
        pixels, axis = pixels[None], -3
    if pixels.ndim < 3 or len({pixels.shape[axis], centre.size, spread.size} - {1}) > 1:
        raise invalid_argument(
            f"an image of shape {list(pixels.shape)} in {data_format} layout does not have the "
            f"channels of mean={mean} and std={std}. Is data_format right, or ToTensor missing?"
        )
    if not isinstance(pixels, Tensor):
        result: Array = ((np.flip(pixels, axis) if to_rgb else pixels) - centre) / spread
        return result
    pixels = pixels if pixels.is_floating_point() else pixels.astype("float32")
    offset, divisor = (_C.cast(_C.from_array(values), pixels.dtype) for values in (centre, spread))
    return ((pixels.flip(axis) if to_rgb else pixels) - offset) / divisor
