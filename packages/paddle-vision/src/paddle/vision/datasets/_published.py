"""What the published data sets share: finding their files, and the forms of their images."""

from __future__ import annotations

import tarfile
from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeAlias

import numpy as np
from PIL import Image

import paddle
from paddle._arguments import one_of
from paddle._errors import failed_assertion, invalid_argument
from paddle._typing import Array
from paddle.io import Dataset
from paddle.utils._datasets import contents, reading, tar_files
from paddle.vision.image import decode, get_image_backend

Transform: TypeAlias = Callable[[Any], Any]


class PublishedDataset(Dataset[tuple[Any, Any]]):
    """A data set of (image, label) pairs, split into the parts that `modes` names."""

    def __init__(
        self, mode: str, modes: Collection[str], transform: Transform | None, backend: str | None
    ) -> None:
        self.mode = mode.lower()
        if self.mode not in modes:
            raise failed_assertion(f"mode must be one of {list(modes)}, but is {mode!r}.")
        self.backend = one_of(backend or get_image_backend(), ("pil", "cv2"), "backend")
        self.transform = transform
        self.dtype = paddle.get_default_dtype()

    def _deliver(self, image: Image.Image | Array) -> Any:
        """An image in the backend's form, after the transform."""
        if self.backend == "cv2":
            image = np.array(image)
        elif isinstance(image, np.ndarray):
            image = Image.fromarray(image.astype(np.uint8))
        result: Any = image if self.transform is None else self.transform(image)
        if self.backend == "cv2" and isinstance(result, np.ndarray | paddle.Tensor):
            return result.astype(self.dtype)
        return result


class TarReader:
    """Some files of a tar archive. It keeps nothing open, so workers can share or pickle it.

    A compressed archive cannot be read from the middle, so its files are kept in memory.
    """

    def __init__(self, path: str, is_wanted: Callable[[str], bool]) -> None:
        self.path = path
        self._files: dict[str, bytes | tuple[int, int]] = {}
        with reading(path), open(path, "rb") as file, tarfile.open(fileobj=file) as archive:
            is_plain = archive.fileobj is file
            for name, member in tar_files(archive):
                if is_wanted(name):
                    place = member.offset_data, member.size
                    self._files[name] = place if is_plain else contents(archive, member)

    def require(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._files:
                raise invalid_argument(f"{self.path} does not hold {name}.")

    def read(self, name: str) -> bytes:
        self.require([name])
        entry = self._files[name]
        if isinstance(entry, bytes):
            return entry
        with open(self.path, "rb") as file:
            file.seek(entry[0])
            return file.read(entry[1])

    def image(self, name: str) -> Image.Image:
        return decode(self.read(name), f"{name} in {self.path}")
