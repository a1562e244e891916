"""Writing files so that a failure at any moment leaves the previous ones whole."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator
from contextvars import ContextVar

# For each file of the open `together` block, the scratch file that replaces it; None removes it.
_changes: ContextVar[dict[str, str | None]] = ContextVar("changes")


def _beside(target: str, suffix: str) -> str:
    directory, name = os.path.split(target)
    return os.path.join(directory, f".{name[:40]}.{os.urandom(6).hex()}.{suffix}")


def _remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.remove(path)


@contextlib.contextmanager
def _restored_on_failure(target: str) -> Iterator[None]:
    existed, backup = os.path.exists(target), _beside(target, "old")
    with contextlib.suppress(OSError):  # There is no file yet, or the file system has no links.
        os.link(target, backup)
    try:
        yield
    except BaseException:
        if os.path.exists(backup):
            os.replace(backup, target)
        elif not existed:
            _remove(target)
        raise
    finally:
        _remove(backup)


def _apply(changes: dict[str, str | None]) -> None:
    with contextlib.ExitStack() as undo:
        for target in list(changes)[:-1]:
            undo.enter_context(_restored_on_failure(target))
        for target, scratch in changes.items():
            if scratch is None:
                _remove(target)
            else:
                os.replace(scratch, target)


@contextlib.contextmanager
def together() -> Iterator[None]:
    """Hold back the changes of `replacing` and `discard` until the block ends without an error."""
    if _changes.get(None) is not None:
        yield
        return
    changes: dict[str, str | None] = {}
    token = _changes.set(changes)
    try:
        yield
        _apply(changes)
    finally:
        _changes.reset(token)
        for scratch in filter(None, changes.values()):
            _remove(scratch)


def discard(path: str) -> None:
    """Remove a file that would not belong with the others that are being written."""
    with together():
        _changes.get()[path] = None


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[str]:
    """Give a scratch path to write, which replaces `path` if the block ends without an error."""
    if os.path.exists(path) and not os.path.isfile(path):
        yield os.fspath(path)  # A pipe or a device has no contents to protect, and must stay.
        return
    target = os.path.realpath(path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    scratch = _beside(target, "tmp")
    try:
        with together():
            yield scratch
            with open(scratch, "rb+") as written:
                os.fsync(written.fileno())
            if os.path.exists(target):
                shutil.copymode(target, scratch)
            _changes.get()[target] = scratch
    except BaseException as error:
        _remove(scratch)
        if isinstance(error, OSError) and error.errno and error.filename in (None, scratch):
            error.filename = os.fspath(path)
        raise
