"""Transforms that draw nothing at random."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from paddle import Tensor
from paddle._errors import failed_assertion
from paddle._typing import Array
from paddle.vision.transforms import functional as F
from paddle.vision.transforms._pictures import AnyImage, Fill, Img
from paddle.vision.transforms.functional.conversion import PerChannel
from paddle.vision.transforms.functional.geometry import as_margins, as_size
from paddle.vision.transforms.transforms.base import BaseTransform

__all__ = ["CenterCrop", "Grayscale", "Normalize", "Pad", "Resize", "ToTensor", "Transpose"]


class ToTensor(BaseTransform):
    """Turns an image into a tensor. 8-bit pixels become float32 from 0 to 1.

    Args:
        data_format: The layout of the result, "CHW" or "HWC".
        keys: As in `BaseTransform`.

    Examples:
        >>> paddle.vision.transforms.ToTensor()(np.uint8([[0, 255]])).tolist()
        [[[0.0, 1.0]]]
    """

    def __init__(self, data_format: str = "CHW", keys: Sequence[str] | None = None) -> None:
        super().__init__(keys)
        self.data_format = data_format

    def _apply_image(self, img: AnyImage) -> Tensor:
        return F.to_tensor(img, self.data_format)


class Transpose(BaseTransform):
    """Reorders the axes of an image. A Pillow image becomes an array.

    Args:
        order: The new order; by default from [H, W, C] to [C, H, W].
        keys: As in `BaseTransform`.

    Examples:
        >>> paddle.vision.transforms.Transpose()(np.zeros((4, 5))).shape
        (1, 4, 5)
    """

    def __init__(self, order: Sequence[int] = (2, 0, 1), keys: Sequence[str] | None = None) -> None:
        super().__init__(keys)
        self.order = order

    def _apply_image(self, img: AnyImage) -> Tensor | Array:
        if isinstance(img, Tensor):
            return img.transpose(self.order)
        return np.atleast_3d(np.asarray(img)).transpose(self.order)


class Normalize(BaseTransform):
    """Subtracts a mean from each channel and divides by a standard deviation.

    Args:
        mean, std: One value for each channel; a plain number stands for three channels.
        data_format, to_rgb: As in `normalize`.
        keys: As in `BaseTransform`.

    Examples:
        >>> paddle.vision.transforms.Normalize([2], [2])(np.uint8([[0, 4]])).tolist()
        [[[-1.0, 1.0]]]
    """

    def __init__(
        self,
        mean: PerChannel = 0.0,
        std: PerChannel = 1.0,
        data_format: str = "CHW",
        to_rgb: bool = False,
        keys: Sequence[str] | None = None,
    ) -> None:
        super().__init__(keys)
        self.mean = [mean] * 3 if isinstance(mean, int | float) else mean
        self.std = [std] * 3 if isinstance(std, int | float) else std
        self.data_format = data_format
        self.to_rgb = to_rgb

    def _apply_image(self, img: AnyImage) -> Tensor | Array:
        return F.normalize(img, self.mean, self.std, self.data_format, self.to_rgb)


class Resize(BaseTransform):
    """Scales an image to a new size.

    Args:
        size, interpolation: As in `resize`.
        keys: As in `BaseTransform`.

    Examples:
        >>> paddle.vision.transforms.Resize((2, 5))(np.zeros((4, 6, 3), "uint8")).shape
        (2, 5, 3)
    """

    def __init__(
        self,
        size: int | Sequence[int],
        interpolation: str = "bilinear",
        keys: Sequence[str] | None = None,
    ) -> None:
        super().__init__(keys)
        if not isinstance(size, int | np.integer) and np.shape(size) != (2,):
            raise failed_assertion(f"size must be an int or (height, width), but is {size!r}.")
        self.size = size
        self.interpolation = interpolation

    def _apply_image(self, img: Img) -> Img:
        return F.resize(img, self.size, self.interpolation)


class CenterCrop(BaseTransform):
    """Cuts out the middle of an image.

    Args:
        size: (height, width), or the side of a square.
        keys: As in `BaseTransform`.

    Examples:
        >>> paddle.vision.transforms.CenterCrop(1)(np.arange(9).reshape(3, 3)).tolist()
        [[4]]
    """

    def __init__(self, size: int | Sequence[int], keys: Sequence[str] | None = None) -> None:
        super().__init__(keys)
        self.size = as_size(size)

    def _apply_image(self, img: Img) -> Img:
        return F.center_crop(img, self.size)


class Pad(BaseTransform):
    """Adds a border to an image.

    Args:
        padding, fill, padding_mode: As in `pad`.
        keys: As in `BaseTransform`.

    Examples:
        >>> paddle.vision.transforms.Pad((1, 0), padding_mode="edge")(np.array([[1, 2]])).tolist()
        [[1, 1, 2, 2]]
    """

    def __init__(
        self,
        padding: int | Sequence[int],
        fill: Fill = 0,
        padding_mode: str = "constant",
        keys: Sequence[str] | None = None,
    ) -> None:
        super().__init__(keys)
        if isinstance(padding, str):
            raise failed_assertion(f"padding must be made of ints, but is {padding!r}.")
        as_margins(padding, padding_mode)
        self.padding = padding
        self.fill = fill
        self.padding_mode = padding_mode

    def _apply_image(self, img: Img) -> Img:
        return F.pad(img, self.padding, self.fill, self.padding_mode)


class Grayscale(BaseTransform):
    """Keeps only the brightness of an RGB image.

    Args:
        num_output_channels: 1, or 3 equal ones.
        keys: As in `BaseTransform`.

    Examples:
        >>> paddle.vision.transforms.Grayscale(3)(np.uint8([[[255, 0, 0]]])).tolist()
        [[[76, 76, 76]]]
    """

    def __init__(self, num_output_channels: int = 1, keys: Sequence[str] | None = None) -> None:
        super().__init__(keys)
        self.num_output_channels = num_output_channels

    def _apply_image(self, img: Img) -> Img:
        return F.to_grayscale(img, self.num_output_channels)
