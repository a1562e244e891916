"""What surrounds a training step: loading JPEG files, and the loop of `Model.fit`."""

from __future__ import annotations

import importlib
import importlib.util
import statistics
import timeit
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from .frameworks import Paddle
from .networks import lenet

LOADER_MODULES = {"paddle": "paddle.io", "torch": "torch.utils.data"}


class Photographs:
    """Decodes in the same way for both frameworks, so that only the loaders differ."""

    def __init__(self, folder: Path) -> None:
        self.paths = sorted(folder.glob("*.jpg"))

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> tuple[npt.NDArray[np.float32], int]:
        from PIL import Image

        with Image.open(self.paths[index]) as image:
            pixels = np.asarray(image).transpose(2, 0, 1)
        return np.ascontiguousarray(pixels, np.float32) / np.float32(255), index


class Loading:
    """One epoch of 512 images of 224 by 224 pixels."""

    params = ([0, 2], list(LOADER_MODULES))
    param_names = ("workers", "framework")

    def setup_cache(self) -> Path:
        from PIL import Image

        folder = Path("photographs").resolve()
        folder.mkdir()
        coarse = np.random.default_rng(0).integers(0, 256, (512, 28, 28, 3), np.uint8)
        for number, pixels in enumerate(coarse):
            Image.fromarray(pixels).resize((224, 224)).save(folder / f"{number}.jpg")
        return folder

    def setup(self, folder: Path, workers: int, framework: str) -> None:
        if importlib.util.find_spec(framework) is None:
            raise NotImplementedError(f"{framework} is not installed")  # asv's way to skip.
        module = importlib.import_module(LOADER_MODULES[framework])
        self.loader = module.DataLoader(Photographs(folder), batch_size=32, num_workers=workers)

    def time_epoch(self, folder: Path, workers: int, framework: str) -> None:
        for _ in self.loader:
            pass


class Fitting:
    """Twenty steps of LeNet, by `Model.fit` and by a loop written out."""

    def setup(self) -> None:
        fw = Paddle()
        self.batches = [(fw.normal(64, 1, 28, 28), fw.integers(10, 64)) for _ in range(20)]
        self.network = lenet(fw)
        self.optimizer = fw.adamw(self.network, 1e-4)
        self.loss = fw.nn.CrossEntropyLoss()
        self.model: Any = fw.lib.Model(self.network)
        self.model.prepare(self.optimizer, self.loss)

    def time_fit(self) -> None:
        self.model.fit(self.batches, verbose=0)

    def time_loop(self) -> None:
        for images, labels in self.batches:
            self.loss(self.network(images), labels).backward()
            self.optimizer.step()
            self.optimizer.clear_grad()

    def track_fit_over_loop(self) -> float:
        """The two take turns, since they differ by less than a shared host drifts."""
        return statistics.median(
            timeit.timeit(self.time_fit, number=1) / timeit.timeit(self.time_loop, number=1)
            for _ in range(100)
        )

    track_fit_over_loop.unit = "times the loop"
