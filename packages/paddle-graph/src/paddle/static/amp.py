"""Mixed precision in programs. Calls made under `paddle.amp.auto_cast` run under it, too."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

__all__ = ["fp16_guard"]


@contextlib.contextmanager
def fp16_guard() -> Iterator[None]:
    """Mark calls as safe in half precision. Only `paddle.amp.auto_cast` changes their dtypes.

    Examples:
        >>> with paddle.static.amp.fp16_guard():
        ...     paddle.ones([1]).dtype
        paddle.float32
    """
    yield
