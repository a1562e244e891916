"""CIFAR-10 and CIFAR-100 (Krizhevsky, 2009)."""

from __future__ import annotations

import io
import os
import tarfile
from typing import Any, ClassVar

import numpy as np

import paddle
from paddle._errors import invalid_argument
from paddle._typing import Array
from paddle.utils._datasets import contents, locate, reading, tar_files
from paddle.vision.datasets._published import PublishedDataset, Transform
from paddle.vision.image import Location

__all__ = ["Cifar10", "Cifar100"]


def _read_batch(data: bytes, name: str) -> list[tuple[Array, int]]:
    try:
        batch = paddle.load(io.BytesIO(data), return_numpy=True)  # Runs no code from the pickle.
        fields = {os.fsdecode(key): value for key, value in batch.items()}
        labels = fields["labels" if "labels" in fields else "fine_labels"]
        rows = np.asarray(fields["data"], np.uint8).reshape(len(labels), 3 * 32 * 32)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise invalid_argument(f"{name} is not a batch of CIFAR images: {error}") from error
    return list(zip(rows, labels, strict=True))


class Cifar10(PublishedDataset):
    """RGB images 32 pixels square, each with a 0-d int64 label out of ten.

    Args:
        data_file: The archive of the "Python version". By default it comes from the cache.
        mode: "train" (50,000 images) or "test" (10,000).
        transform, download, backend: As in `MNIST`.

    Examples:
        >>> len(paddle.vision.datasets.Cifar10(mode="test"))  # doctest: +SKIP
        10000
    """

    data_url = "https://dataset.bj.bcebos.com/cifar/cifar-10-python.tar.gz"
    data_md5 = "c58f30108f718f92721af3b95e74349a"
    _batch_names: ClassVar = {"train": "data_batch", "test": "test_batch"}

    def __init__(
        self,
        data_file: Location | None = None,
        mode: str = "train",
        transform: Transform | None = None,
        download: bool = True,
        backend: str | None = None,
    ) -> None:
        super().__init__(mode, self._batch_names, transform, backend)
        self.flag = self._batch_names[self.mode]
        self.data_file = path = locate(
            data_file, "data_file", "cifar", self.data_url, self.data_md5, download
        )
        with reading(path), tarfile.open(path) as archive:
            batches = {
                name: _read_batch(contents(archive, member), f"{name} in {path}")
                for name, member in tar_files(archive)
                if self.flag in os.path.basename(name)
            }
        if not batches:
            raise invalid_argument(f"{path} holds no file named like {self.flag!r}.")
        self.data = [sample for name in sorted(batches) for sample in batches[name]]

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, idx: int) -> tuple[Any, Array]:
        row, label = self.data[idx]
        pixels = np.reshape(row, (3, 32, 32)).transpose(1, 2, 0)
        return self._deliver(np.ascontiguousarray(pixels)), np.array(label, np.int64)


class Cifar100(Cifar10):
    """A hundred classes, in the form and with the arguments of `Cifar10`.

    Examples:
        >>> len(paddle.vision.datasets.Cifar100(mode="test"))  # doctest: +SKIP
        10000
    """

    data_url = "https://dataset.bj.bcebos.com/cifar/cifar-100-python.tar.gz"
    data_md5 = "eb9058c3a382ffc7106e4002c42a8d85"
    _batch_names: ClassVar = {"train": "train", "test": "test"}
