"""One interface over the three kinds of image."""

from __future__ import annotations

from typing import cast

import numpy as np
from PIL.Image import Image

from paddle import Tensor
from paddle._errors import invalid_type
from paddle.vision.transforms._pictures.array import ArrayPicture
from paddle.vision.transforms._pictures.base import AnyImage, Fill, Img, Picture
from paddle.vision.transforms._pictures.pillow import PillowPicture
from paddle.vision.transforms._pictures.tensor import TensorPicture

__all__ = ["AnyImage", "Fill", "Img", "picture"]


def picture(img: Img) -> Picture[Img]:
    """`img`, with the operations that every kind of image has."""
    if isinstance(img, Image):
        return cast(Picture[Img], PillowPicture(img))
    if isinstance(img, np.ndarray) and img.ndim in (2, 3):
        return cast(Picture[Img], ArrayPicture(img))
    if isinstance(img, Tensor) and img.ndim in (3, 4):
        return cast(Picture[Img], TensorPicture(img))
    shape = f" of shape {list(img.shape)}" if hasattr(img, "shape") else ""
    raise invalid_type(
        "img must be a Pillow image, an [H, W] or [H, W, C] array, or a [C, H, W] or "
        f"[N, C, H, W] Tensor, but is a {type(img).__name__}{shape}."
    )
