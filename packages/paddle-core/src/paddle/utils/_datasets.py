"""Finding and reading the files of published data sets."""

from __future__ import annotations

import contextlib
import gzip
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from typing import TypeAlias

from paddle._errors import failed_assertion, invalid_argument
from paddle.utils import download as cache

Location: TypeAlias = str | os.PathLike[str]

_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError)


def locate(
    given: Location | None, argument: str, folder: str, url: str, md5: str, download: bool
) -> str:
    """The file that the user named, or else the one in the cache."""
    if given is not None:
        return os.path.expanduser(given)
    directory = os.path.join(cache.DATA_HOME, folder)
    if not download and not cache._md5check(path := cache._map_path(url, directory), md5):
        raise failed_assertion(
            f"{argument} is not set and download is False, but {path} is not a copy of {url}."
        )
    return cache.get_path_from_url(url, directory, md5, decompress=False)


@contextlib.contextmanager
def reading(path: str, *symptoms: type[Exception]) -> Iterator[None]:
    """Names `path` in the errors of decompressing it, and in any further `symptoms` of damage."""
    damage: tuple[type[Exception], ...] = (*_DAMAGE, *symptoms)
    try:
        yield
    except damage as error:
        cause = f"{type(error).__name__}: {error}".partition("\n")[0].rstrip(":")
        raise invalid_argument(f"{path} is damaged or has another layout ({cause}).") from error


def tar_files(archive: tarfile.TarFile) -> Iterator[tuple[str, tarfile.TarInfo]]:
    """The regular files, by name, without the shadow copies that macOS adds."""
    for member in archive:
        if member.isfile() and not os.path.basename(member.name).startswith("._"):
            yield member.name.removeprefix("./"), member


def contents(archive: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    file = archive.extractfile(member)
    return file.read() if file else b""
