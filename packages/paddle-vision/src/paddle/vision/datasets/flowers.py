"""The Oxford 102 flowers (Nilsback and Zisserman, 2008)."""

from __future__ import annotations

from typing import Any

import numpy as np

from paddle._errors import invalid_argument
from paddle._typing import Array
from paddle.utils import try_import
from paddle.utils._datasets import locate
from paddle.vision.datasets._published import PublishedDataset, TarReader, Transform
from paddle.vision.image import Location

__all__ = ["Flowers"]

DATA_URL = "http://paddlemodels.bj.bcebos.com/flowers/102flowers.tgz"
DATA_MD5 = "52808999861908f626f3c1f4e79d11fa"
LABEL_URL = "http://paddlemodels.bj.bcebos.com/flowers/imagelabels.mat"
LABEL_MD5 = "e0620be6f572b9609742df49c70aed4d"
SETID_URL = "http://paddlemodels.bj.bcebos.com/flowers/setid.mat"
SETID_MD5 = "a5357ecc9cb78c4bef273ce3793fc85c"
# Paddle trains on the authors' test split, which is the largest.
MODE_FLAG_MAP = {"train": "tstid", "test": "trnid", "valid": "valid"}


def _read_row(path: str, variable: str) -> Array:
    with open(path, "rb") as file:
        matlab = try_import("scipy.io")
        try:
            return np.ravel(matlab.loadmat(file)[variable]).astype(np.int64)
        except Exception as error:
            raise invalid_argument(f"{path} is not a MATLAB file with {variable!r}.") from error


def _image_name(number: int) -> str:
    return f"jpg/image_{number:05}.jpg"


class Flowers(PublishedDataset):
    """Photographs of flowers, each with an int64 label of shape [1], from 1 to 102. Needs SciPy.

    Args:
        data_file, label_file, setid_file: `102flowers.tgz`, `imagelabels.mat` and `setid.mat`. By
            default they come from the cache.
        mode: "train" (6,149 images), "valid" or "test" (1,020 each).
        transform, download, backend: As in `MNIST`.

    Examples:
        >>> len(paddle.vision.datasets.Flowers(mode="valid"))  # doctest: +SKIP
        1020
    """

    def __init__(
        self,
        data_file: Location | None = None,
        label_file: Location | None = None,
        setid_file: Location | None = None,
        mode: str = "train",
        transform: Transform | None = None,
        download: bool = True,
        backend: str | None = None,
    ) -> None:
        super().__init__(mode, MODE_FLAG_MAP, transform, backend)
        label_file = locate(label_file, "label_file", "flowers", LABEL_URL, LABEL_MD5, download)
        setid_file = locate(setid_file, "setid_file", "flowers", SETID_URL, SETID_MD5, download)
        self.labels = _read_row(label_file, "labels")
        self.indexes = _read_row(setid_file, MODE_FLAG_MAP[self.mode])
        names = set(map(_image_name, self.indexes))
        data_file = locate(data_file, "data_file", "flowers", DATA_URL, DATA_MD5, download)
        self._archive = TarReader(data_file, names.__contains__)
        self._archive.require(sorted(names))

    def __len__(self) -> int:
        return len(self.indexes)

    def __getitem__(self, idx: int) -> tuple[Any, Array]:
        number = self.indexes[idx]
        image = self._archive.image(_image_name(number))
        return self._deliver(image), np.array([self.labels[number - 1]])
