"""Reading image files, and the choice of what to read them into."""

from __future__ import annotations

import io
import os
from typing import TypeAlias

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

import paddle
from paddle import Tensor
from paddle._arguments import one_of
from paddle._typing import Array

__all__ = ["get_image_backend", "image_load", "set_image_backend"]

Location: TypeAlias = str | os.PathLike[str]

_BACKENDS = ("pil", "cv2", "tensor")
_backend = "pil"


def set_image_backend(backend: str) -> None:
    """Choose what `image_load` and the data sets give by default.

    Args:
        backend: "pil" for Pillow images, "cv2" for arrays (OpenCV is not needed), or "tensor",
            which only `image_load` takes.

    Examples:
        >>> paddle.vision.set_image_backend("pil")
    """
    global _backend
    _backend = one_of(backend, _BACKENDS, "backend")


def get_image_backend() -> str:
    """What `set_image_backend` last chose.

    Examples:
        >>> paddle.vision.get_image_backend()
        'pil'
    """
    return _backend


def decode(data: bytes, name: Location) -> Image.Image:
    """Decode all of an image at once, so that damage shows here, where `name` is known."""
    try:
        image = Image.open(io.BytesIO(data))
        image.load()
    except UnidentifiedImageError:
        cause = "is in no format that Pillow reads" if data else "is empty"
        raise UnidentifiedImageError(f"cannot read the image {name}: the file {cause}.") from None
    except MemoryError:
        raise
    except Exception as error:  # Pillow's decoders raise many kinds.
        raise OSError(f"cannot read the image {name}: {error}") from error
    return image


def read(path: Location) -> Image.Image:
    """The image in a file, which is closed again."""
    with open(path, "rb") as file:
        return decode(file.read(), path)


def as_rgb(image: Image.Image) -> Image.Image:
    """An image of any mode, in 8-bit RGB without its transparency."""
    if image.mode.startswith("I"):  # Converting 16 bits would clip them to white.
        image = Image.fromarray((np.asarray(image) >> 8).clip(0, 255).astype(np.uint8))
    elif image.mode == "P":  # Pillow warns if a palette's transparency is dropped directly.
        image = image.convert("RGBA")
    return image if image.mode == "RGB" else image.convert("RGB")


def read_array(path: Location) -> Array:
    """An [H, W, 3] RGB array, turned upright by its EXIF data, as OpenCV would."""
    return np.array(as_rgb(ImageOps.exif_transpose(read(path))))


def image_load(path: Location, backend: str | None = None) -> Image.Image | Array | Tensor:
    """Read an image file.

    Args:
        path: The file.
        backend: "pil" gives a Pillow image in the file's own mode, "cv2" an [H, W, 3] array of
            blue, green and red, and "tensor" a [3, H, W] uint8 tensor of red, green and blue. The
            default is `get_image_backend()`.

    Examples:
        >>> from PIL import Image
        >>> Image.new("RGB", (1, 1), "red").save("red.png")
        >>> paddle.vision.image_load("red.png", "cv2").tolist()
        [[[0, 0, 255]]]
    """
    backend = one_of(_backend if backend is None else backend, _BACKENDS, "backend")
    if backend == "pil":
        return read(path)
    pixels = read_array(path)
    if backend == "cv2":
        return pixels[..., ::-1].copy()
    return paddle.to_tensor(pixels.transpose(2, 0, 1))
