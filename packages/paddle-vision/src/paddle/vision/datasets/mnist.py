"""MNIST (LeCun et al., 1998) and Fashion-MNIST (Xiao et al., 2017)."""

from __future__ import annotations

import gzip
import math
import struct
from pathlib import Path
from typing import Any

import numpy as np

from paddle._errors import invalid_argument
from paddle._typing import Array
from paddle.utils._datasets import locate, reading
from paddle.vision.datasets._published import PublishedDataset, Transform
from paddle.vision.image import Location

__all__ = ["MNIST", "FashionMNIST"]


def _read_idx(path: str, ndim: int, noun: str) -> Array:
    """The bytes in an IDX file, which a browser may have decompressed already."""
    data = Path(path).read_bytes()
    if data.startswith(b"\x1f\x8b"):
        with reading(path):
            data = gzip.decompress(data)
    header = struct.Struct(f">4x{ndim}I")
    if len(data) < header.size or not data.startswith(bytes([0, 0, 8, ndim])):
        raise invalid_argument(f"{path} is not an IDX file of {noun}: it starts with {data[:4]!r}.")
    shape = header.unpack_from(data)
    if len(data) < header.size + math.prod(shape):
        raise invalid_argument(f"{path} is too short for its {shape[0]} {noun}.")
    return np.frombuffer(data, np.uint8, math.prod(shape), header.size).reshape(shape)


class MNIST(PublishedDataset):
    """Handwritten digits: grey images 28 pixels square, each with an int64 label of shape [1].

    Args:
        image_path, label_path: IDX files, gzipped or not. By default they come from the cache.
        mode: "train" (60,000 images) or "test" (10,000).
        transform: Applied to each image.
        download: Whether to fetch what the cache lacks.
        backend: "pil" for Pillow images, or "cv2" for float arrays from 0 to 255. The default is
            `get_image_backend()`.

    Examples:
        >>> len(paddle.vision.datasets.MNIST(mode="test"))  # doctest: +SKIP
        10000
    """

    NAME = "mnist"
    URL_PREFIX = "https://dataset.bj.bcebos.com/mnist/"
    TEST_IMAGE_URL = URL_PREFIX + "t10k-images-idx3-ubyte.gz"
    TEST_IMAGE_MD5 = "9fb629c4189551a2d022fa330f9573f3"
    TEST_LABEL_URL = URL_PREFIX + "t10k-labels-idx1-ubyte.gz"
    TEST_LABEL_MD5 = "ec29112dd5afa0611ce80d1b7f02629c"
    TRAIN_IMAGE_URL = URL_PREFIX + "train-images-idx3-ubyte.gz"
    TRAIN_IMAGE_MD5 = "f68b3c2dcbeaaa9fbdd348bbdeb94873"
    TRAIN_LABEL_URL = URL_PREFIX + "train-labels-idx1-ubyte.gz"
    TRAIN_LABEL_MD5 = "d53e105ee54ea40749a09fcbcd1e9432"

    def __init__(
        self,
        image_path: Location | None = None,
        label_path: Location | None = None,
        mode: str = "train",
        transform: Transform | None = None,
        download: bool = True,
        backend: str | None = None,
    ) -> None:
        super().__init__(mode, ("train", "test"), transform, backend)
        self.image_path = self._locate(image_path, "image", download)
        self.label_path = self._locate(label_path, "label", download)
        images = _read_idx(self.image_path, 3, "images")
        labels = _read_idx(self.label_path, 1, "labels")
        if len(images) != len(labels):
            raise invalid_argument(
                f"{self.image_path} holds {len(images)} images, but {self.label_path} holds "
                f"{len(labels)} labels."
            )
        self._shape = images.shape[1:]
        self.images = images.reshape(-1, math.prod(self._shape)).astype(np.float32)
        self.labels = labels.reshape(-1, 1).astype(np.int64)

    def _locate(self, given: Location | None, kind: str, download: bool) -> str:
        url, md5 = (getattr(self, f"{self.mode}_{kind}_{fact}".upper()) for fact in ("url", "md5"))
        return locate(given, f"{kind}_path", self.NAME, url, md5, download)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, idx: int) -> tuple[Any, Array]:
        return self._deliver(np.reshape(self.images[idx], self._shape)), np.array(self.labels[idx])


class FashionMNIST(MNIST):
    """Ten kinds of clothing, in the form and with the arguments of `MNIST`.

    Examples:
        >>> len(paddle.vision.datasets.FashionMNIST(mode="test"))  # doctest: +SKIP
        10000
    """

    NAME = "fashion-mnist"
    URL_PREFIX = "https://dataset.bj.bcebos.com/fashion_mnist/"
    TEST_IMAGE_URL = URL_PREFIX + "t10k-images-idx3-ubyte.gz"
    TEST_IMAGE_MD5 = "bef4ecab320f06d8554ea6380940ec79"
    TEST_LABEL_URL = URL_PREFIX + "t10k-labels-idx1-ubyte.gz"
    TEST_LABEL_MD5 = "bb300cfdad3c16e7a12a480ee83cd310"
    TRAIN_IMAGE_URL = URL_PREFIX + "train-images-idx3-ubyte.gz"
    TRAIN_IMAGE_MD5 = "8d4fb7e6c68d591d4c3dfef9ec88bf0d"
    TRAIN_LABEL_URL = URL_PREFIX + "train-labels-idx1-ubyte.gz"
    TRAIN_LABEL_MD5 = "25c81989df183df01b3e8a0aad5dffbe"
