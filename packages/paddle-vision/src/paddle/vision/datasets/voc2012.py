"""The segmentation task of PASCAL VOC 2012 (Everingham et al.)."""

from __future__ import annotations

from typing import Any

import numpy as np
from PIL.Image import Image

from paddle._typing import Array
from paddle.utils._datasets import locate
from paddle.vision.datasets._published import PublishedDataset, TarReader, Transform
from paddle.vision.image import Location

__all__ = ["VOC2012"]

VOC_URL = "https://dataset.bj.bcebos.com/voc/VOCtrainval_11-May-2012.tar"
VOC_MD5 = "6cd6e144f989b92b3379bac3b3de84fd"
MODE_FLAG_MAP = {"train": "trainval", "test": "train", "valid": "val"}

_SPLITS = "VOCdevkit/VOC2012/ImageSets/Segmentation/"
_IMAGES = "VOCdevkit/VOC2012/JPEGImages/"
_MASKS = "VOCdevkit/VOC2012/SegmentationClass/"


class VOC2012(PublishedDataset):
    """Photographs, each with a mask that gives the class of every pixel.

    Args:
        data_file: The tar archive. By default it comes from the cache.
        mode: "train", "test" or "valid", for the official "trainval", "train" and "val" lists.
            So "train" includes both of the others.
        transform: Applied to each photograph, but not to its mask.
        download, backend: As in `MNIST`.

    Examples:
        >>> len(paddle.vision.datasets.VOC2012(mode="valid"))  # doctest: +SKIP
        1449
    """

    def __init__(
        self,
        data_file: Location | None = None,
        mode: str = "train",
        transform: Transform | None = None,
        download: bool = True,
        backend: str | None = None,
    ) -> None:
        super().__init__(mode, MODE_FLAG_MAP, transform, backend)
        self.flag = MODE_FLAG_MAP[self.mode]
        self.data_file = locate(data_file, "data_file", "voc2012", VOC_URL, VOC_MD5, download)
        self._archive = TarReader(
            self.data_file, lambda name: name.startswith((_SPLITS, _IMAGES, _MASKS))
        )
        stems = self._archive.read(f"{_SPLITS}{self.flag}.txt").decode("utf-8-sig").split()
        self.data = [f"{_IMAGES}{stem}.jpg" for stem in stems]
        self.labels = [f"{_MASKS}{stem}.png" for stem in stems]
        self._archive.require(self.data + self.labels)

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, idx: int) -> tuple[Any, Image | Array]:
        image, mask = self._archive.image(self.data[idx]), self._archive.image(self.labels[idx])
        return self._deliver(image), mask if self.backend == "pil" else np.array(mask, self.dtype)
