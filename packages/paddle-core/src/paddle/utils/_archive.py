"""Unpacks tar and zip archives, without letting one write outside its directory."""

from __future__ import annotations

import lzma
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from paddle._errors import invalid_argument, invalid_type
from paddle.utils._transfer import companion, lock

DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError)
"""What reading a damaged archive raises, besides `OSError`."""


def _is_zip(path: Path) -> bool:
    # `zipfile.is_zipfile` looks near the end, where a file of weights may hold any bytes.
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def is_archive(path: Path) -> bool:
    if _is_zip(path):
        return True
    try:
        with tarfile.open(path) as tar:
            return next(iter(tar), None) is not None  # Any run of zeros passes for an empty one.
    except DAMAGE:
        return False


def _check_name(name: str, archive: Path) -> None:
    path = PureWindowsPath(name)  # Knows both kinds of separator, and drives.
    if path.anchor or ".." in path.parts:
        raise invalid_argument(f"{archive} is unsafe to unpack: {name!r} points outside of it.")


def _check_size(size: int, archive: Path) -> None:
    if size > (free := shutil.disk_usage(archive).free):
        raise OSError(f"{archive} unpacks to at least {size:,} bytes, but only {free:,} are free.")


def _extract(archive: Path, directory: Path) -> None:
    if _is_zip(archive):
        with zipfile.ZipFile(archive) as zipped:
            for name in zipped.namelist():
                _check_name(name, archive)
            _check_size(sum(entry.file_size for entry in zipped.infolist()), archive)
            zipped.extractall(directory)
        return
    # Before Python 3.11.4 there is no filter to tell a harmless link from one that leads out.
    has_filter = hasattr(tarfile, "data_filter")
    with tarfile.open(archive) as tar:
        if has_filter:
            tar.extraction_filter = tarfile.data_filter
        for member in tar:
            _check_name(member.name, archive)
            _check_size(member.size, archive)
            if not (has_filter or member.isfile() or member.isdir()):
                raise invalid_argument(f"{archive} is unsafe to unpack: {member.name!r} is a link.")
            if member.isdir():
                member.mode = 0o755
            tar.extract(member, directory)


def _merge(source: Path, target: Path) -> None:
    """Move `source` to `target`, keeping whatever else a directory there holds."""
    if source.is_dir() and not source.is_symlink() and target.is_dir():
        for entry in source.iterdir():
            _merge(entry, target / entry.name)
    else:
        source.replace(target)


def _unpack_afresh(archive: Path) -> str:
    with tempfile.TemporaryDirectory(prefix=".unpacking-", dir=archive.parent) as scratch:
        staged = Path(scratch, archive.stem if archive.suffix else f"{archive.name}_files")
        staged.mkdir()
        try:
            _extract(archive, staged)
        except DAMAGE as error:
            raise invalid_argument(f"{archive} is damaged or unsafe to unpack: {error}.") from error
        entries = [name for name in os.listdir(staged) if name != "__MACOSX"]
        if len(entries) == 1 and entries != [archive.name]:
            staged /= entries[0]
        _merge(staged, archive.with_name(staged.name))
        return staged.name


def _already_unpacked(archive: Path, receipt: Path, stamp: str) -> str | None:
    recorded, _, name = receipt.read_text("utf-8").partition("\n") if receipt.exists() else [""] * 3
    return name if recorded == stamp and name and archive.with_name(name).exists() else None


def unpack(archive: Path) -> str:
    """Unpack an archive beside itself, unless that has been done, and name the result."""
    if not is_archive(archive):
        raise invalid_type(f"{archive} is neither a tar nor a zip archive.")
    status = archive.stat()
    receipt, stamp = companion(archive, "unpacked"), f"{status.st_size} {status.st_mtime_ns}"
    if name := _already_unpacked(archive, receipt, stamp):
        return name
    with lock(archive):
        name = _already_unpacked(archive, receipt, stamp) or _unpack_afresh(archive)
        receipt.write_text(f"{stamp}\n{name}", "utf-8")
    return name
