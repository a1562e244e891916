"""Image files as tensors."""

from __future__ import annotations

from pathlib import Path

import numpy as np

import paddle
from paddle import Tensor
from paddle._arguments import one_of
from paddle._errors import invalid_type
from paddle.vision.image import Location, as_rgb, decode

__all__ = ["decode_jpeg", "read_file"]


def read_file(filename: Location, name: str | None = None) -> Tensor:
    """The bytes of a file, as a uint8 vector.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("note").write_bytes(b"AB")
        >>> paddle.vision.ops.read_file("note").tolist()
        [65, 66]
    """
    return paddle.to_tensor(np.frombuffer(Path(filename).read_bytes(), np.uint8))


def decode_jpeg(x: Tensor, mode: str = "unchanged", name: str | None = None) -> Tensor:
    """The [C, H, W] uint8 pixels of a JPEG file.

    Args:
        x: The file's bytes, as `read_file` gives them.
        mode: "gray" for one channel, "rgb" for three, or "unchanged" for whichever is the file's.

    Examples:
        >>> from PIL import Image
        >>> Image.new("RGB", (4, 2)).save("photo.jpg")
        >>> list(paddle.vision.ops.decode_jpeg(paddle.vision.ops.read_file("photo.jpg")).shape)
        [3, 2, 4]
    """
    one_of(mode, ("unchanged", "gray", "rgb"), "mode")
    if x.dtype != paddle.uint8:
        raise invalid_type(f"decode_jpeg: x must be uint8, but is {x.dtype}.")
    image = decode(x.numpy().tobytes(), "in x")
    is_grey = mode == "gray" or (mode == "unchanged" and image.mode == "L")
    pixels = np.atleast_3d(np.asarray(image.convert("L") if is_grey else as_rgb(image)))
    return paddle.to_tensor(pixels.transpose(2, 0, 1))
