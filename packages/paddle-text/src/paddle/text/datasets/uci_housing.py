"""The Boston housing data (Harrison and Rubinfeld, 1978)."""

from __future__ import annotations

import numpy as np

import paddle
from paddle._typing import Array
from paddle.io import Dataset
from paddle.text.datasets._files import Source, choose, parsing
from paddle.utils._datasets import Location

__all__ = ["UCIHousing"]


_SOURCE = Source(
    "uci_housing",
    "http://paddlemodels.bj.bcebos.com/uci_housing/housing.data",
    "d4accdce7a25600298819f8e28e8d593",
)

feature_names = [
    "CRIM",
    "ZN",
    "INDUS",
    "CHAS",
    "NOX",
    "RM",
    "AGE",
    "DIS",
    "RAD",
    "TAX",
    "PTRATIO",
    "B",
    "LSTAT",
]


class UCIHousing(Dataset[tuple[Array, Array]]):
    """Pairs of a district's 13 features and its median house price.

    Each feature is centred and divided by its range, both taken over the whole file.

    Args:
        data_file: A copy of `housing.data`. By default, the one in the cache.
        mode: "train" for the first 80% of the rows, or "test" for the rest.
        download: Whether to fetch a file that is not in the cache.

    Examples:
        >>> np.savetxt("housing.data", np.arange(140).reshape(10, 14))
        >>> features, price = paddle.text.UCIHousing("housing.data", mode="test")[0]
        >>> features.shape, price.tolist()
        ((13,), [125.0])
    """

    def __init__(
        self, data_file: Location | None = None, mode: str = "train", download: bool = True
    ) -> None:
        self.mode = choose(mode.lower(), ("train", "test"), "mode")
        self.data_file = _SOURCE.locate(data_file, download)
        self.dtype = paddle.get_default_dtype()
        with open(self.data_file, "rb") as file, parsing(self.data_file):
            table = np.array(file.read().split(), np.float64).reshape(-1, len(feature_names) + 1)
            ranges = np.ptp(table[:, :-1], axis=0)
        table[:, :-1] -= table[:, :-1].mean(axis=0)
        table[:, :-1] /= np.where(ranges == 0, 1, ranges)
        split = int(len(table) * 0.8)
        self.data = table[:split] if self.mode == "train" else table[split:]

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: int) -> tuple[Array, Array]:
        row = self.data[index].astype(self.dtype)
        return row[:-1], row[-1:]
