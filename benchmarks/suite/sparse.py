"""A sparse matrix of a million rows and ten million values, times 16 dense columns."""

from __future__ import annotations

import importlib
import importlib.util
from typing import Any

import numpy as np

SIZE, PER_ROW, COLUMNS = 1_000_000, 10, 16


class SparseProduct:
    params = (["paddle", "scipy"],)
    param_names = ("library",)

    def setup(self, library: str) -> None:
        if importlib.util.find_spec(library) is None:
            raise NotImplementedError(f"{library} is not installed")  # asv's way to skip.
        random = np.random.default_rng(0)
        crows = np.arange(SIZE + 1, dtype=np.int32) * PER_ROW
        cols = np.sort(random.integers(0, SIZE, (SIZE, PER_ROW), np.int32)).ravel()
        values = random.random(len(cols), np.float32)
        self.dense: Any = random.random((SIZE, COLUMNS), np.float32)
        sparse = importlib.import_module(f"{library}.sparse")
        if library == "scipy":
            self.matrix = sparse.csr_array((values, cols, crows), (SIZE, SIZE))
        else:
            self.matrix = sparse.sparse_csr_tensor(crows, cols, values, [SIZE, SIZE])
            self.dense = importlib.import_module(library).to_tensor(self.dense)

    def time_product(self, library: str) -> None:
        self.matrix @ self.dense

    def peakmem_product(self, library: str) -> None:
        self.matrix @ self.dense
