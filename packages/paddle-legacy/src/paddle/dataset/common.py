"""What the datasets share."""

from __future__ import annotations

import os
from pathlib import Path

from paddle.utils._transfer import checksum


def md5file(fname: str | os.PathLike[str]) -> str:
    """The MD5 digest of a file, in hexadecimal."""
    return checksum(Path(fname))
