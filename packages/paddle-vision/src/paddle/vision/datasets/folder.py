"""Data sets of the files under a directory."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from PIL.Image import Image

import paddle
from paddle._backports import add_note
from paddle._typing import Array
from paddle.io import Dataset
from paddle.vision.datasets._published import Transform
from paddle.vision.image import Location, as_rgb, get_image_backend, read, read_array

__all__ = ["DatasetFolder", "ImageFolder"]

Sample = TypeVar("Sample")

IMG_EXTENSIONS = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".pgm", ".tif", ".tiff", ".webp")
# What operating systems, archivers and file servers leave behind, besides hidden files.
_LITTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin"}


def pil_loader(path: Location) -> Image:
    """An image file of any mode, as an RGB Pillow image."""
    return as_rgb(read(path))


cv2_loader = read_array


def default_loader(path: Location) -> Image | Array:
    """An image file in RGB: an array if the image backend is "cv2", and else a Pillow image."""
    return cv2_loader(path) if get_image_backend() == "cv2" else pil_loader(path)


def has_valid_extension(filename: str, extensions: Sequence[str] | str) -> bool:
    """Whether a name ends in one of `extensions`, in any case."""
    endings = [extensions] if isinstance(extensions, str) else extensions
    return filename.lower().endswith(tuple(ending.lower() for ending in endings))


def _entries(directory: str) -> list[os.DirEntry[str]]:
    with os.scandir(directory) as entries:
        kept = [e for e in entries if not e.name.startswith(".") and e.name.lower() not in _LITTER]
    return sorted(kept, key=lambda entry: entry.name)


def _walk(directory: str, ancestors: frozenset[str] = frozenset()) -> Iterator[tuple[str, str]]:
    """Each file with its directory. Links are followed, unless they lead back up."""
    if (real := os.path.realpath(directory)) in ancestors:
        return
    for entry in _entries(directory):
        if entry.is_dir():
            yield from _walk(entry.path, ancestors | {real})
        else:
            yield directory, entry.path


class _Folder(Dataset[Sample], Generic[Sample]):
    samples: Sequence[Any]

    def __init__(
        self,
        root: Location,
        loader: Callable[[str], Any] | None = None,
        extensions: Sequence[str] | None = None,
        transform: Transform | None = None,
        is_valid_file: Callable[[str], bool] | None = None,
    ) -> None:
        self.root = root
        self.loader = loader or default_loader
        self.extensions = IMG_EXTENSIONS if extensions is None else extensions
        self.transform = transform
        top = os.path.expanduser(root)

        def is_sample(path: str) -> bool:
            if is_valid_file is None:
                return has_valid_extension(path, self.extensions)
            return (not extensions or has_valid_extension(path, extensions)) and is_valid_file(path)

        def files_under(directory: str) -> list[str]:
            above = {os.path.realpath(top)} - {os.path.realpath(directory)}
            found = sorted(_walk(directory, frozenset(above)))
            return [path for _, path in found if is_sample(path)]

        place = self._gather(top, files_under)
        if not self.samples:
            rule = "passes is_valid_file" if is_valid_file else f"ends in {self.extensions}"
            raise RuntimeError(f"Found 0 files {place} whose name {rule}.")

    def _gather(self, top: str, files_under: Callable[[str], list[str]]) -> str:
        """Fill `samples`, and say where they were looked for."""
        raise NotImplementedError

    def _load(self, path: str) -> Any:
        try:
            sample = self.loader(path)
            return sample if self.transform is None else self.transform(sample)
        except Exception as error:
            if path not in str(error):
                add_note(error, f"While loading {path}")
            raise

    def __len__(self) -> int:
        return len(self.samples)


class DatasetFolder(_Folder[tuple[Any, int]]):
    """(sample, label) pairs from a directory that has one subdirectory for each class.

    Classes are numbered in the order of their names. Hidden files and directories, and litter
    such as `Thumbs.db` and `__MACOSX`, are passed over.

    Args:
        root: The directory.
        loader: Reads a sample from a path. By default it reads an image of any mode as RGB.
        extensions: The endings of the files to take, in any case; by default those of images.
        transform: Applied to each sample.
        is_valid_file: Tells from its path whether to take a file, instead of the default endings.

    Attributes:
        classes: The names of the classes.
        class_to_idx: The label of each name.
        samples: The path and the label of each sample.
        targets: The label of each sample.

    Examples:
        >>> import os
        >>> from PIL import Image
        >>> for name in ("cat", "dog"):
        ...     os.makedirs(f"pets/{name}")
        ...     Image.new("L", (4, 4)).save(f"pets/{name}/1.PNG")
        >>> pets = paddle.vision.datasets.DatasetFolder("pets")
        >>> pets.classes, pets[1][0].mode, pets[1][1]
        (['cat', 'dog'], 'RGB', 1)
    """

    def _gather(self, top: str, files_under: Callable[[str], list[str]]) -> str:
        self.dtype = paddle.get_default_dtype()
        self.classes = [entry.name for entry in _entries(top) if entry.is_dir()]
        self.class_to_idx = {name: label for label, name in enumerate(self.classes)}
        self.samples = [
            (path, label)
            for name, label in self.class_to_idx.items()
            for path in files_under(os.path.join(top, name))
        ]
        self.targets = [label for _, label in self.samples]
        return f"in the {len(self.classes)} class directories of {top}"

    def __getitem__(self, index: int) -> tuple[Any, int]:
        path, label = self.samples[index]
        return self._load(path), label


class ImageFolder(_Folder[list[Any]]):
    """The images at any depth under a directory, without labels. Each comes in a list of one.

    Args:
        root, loader, extensions, transform, is_valid_file: As in `DatasetFolder`.

    Attributes:
        samples: The path of each image.

    Examples:
        >>> from PIL import Image
        >>> Image.new("CMYK", (4, 3)).save("scan.jpg")
        >>> [image] = paddle.vision.datasets.ImageFolder(".")[0]
        >>> image.mode, image.size
        ('RGB', (4, 3))
    """

    def _gather(self, top: str, files_under: Callable[[str], list[str]]) -> str:
        if not os.path.isdir(top):
            raise RuntimeError(f"Found 0 files in {top}, which is not a directory.")
        self.samples = files_under(top)
        return f"under {top}"

    def __getitem__(self, index: int) -> list[Any]:
        return [self._load(self.samples[index])]
