"""What Python 3.10 lacks."""

from __future__ import annotations

import hashlib
import sys
from pathlib import Path
from typing import TypeVar

if sys.version_info >= (3, 11):
    from typing import Self as Self
else:
    Self = TypeVar("Self")


def add_note(error: BaseException, note: str) -> None:
    vars(error).setdefault("__notes__", []).append(note)


def file_digest(path: Path, algorithm: str) -> str:
    digest = hashlib.new(algorithm, usedforsecurity=False)
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
