"""Hints about how attention is computed."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Iterator, Sequence

from paddle._errors import invalid_argument, invalid_type

__all__ = ["SDPBackend", "sdpa_kernel"]


class SDPBackend(enum.IntEnum):
    """The implementations of attention that a program may ask for.

    Examples:
        >>> nn.attention.SDPBackend.MATH.value
        0
    """

    ERROR = -1
    MATH = 0
    FLASH_ATTENTION = 1
    EFFICIENT_ATTENTION = 2


@contextlib.contextmanager
def sdpa_kernel(
    backends: SDPBackend | Sequence[SDPBackend], set_priority: bool = False
) -> Iterator[None]:
    """A hint about which implementations attention may use. There is one, so nothing changes.

    Args:
        backends: The implementations to allow.
        set_priority: Whether they are listed in order of preference.

    Examples:
        >>> x = paddle.ones([1, 1, 1, 1])
        >>> with nn.attention.sdpa_kernel(nn.attention.SDPBackend.MATH):
        ...     F.scaled_dot_product_attention(x, x, x).item()
        1.0
    """
    listed = backends if isinstance(backends, Sequence) else [backends]
    if not listed:
        raise invalid_argument("backends must not be empty.")
    if not all(isinstance(backend, SDPBackend) for backend in listed):
        raise invalid_type(f"backends must be members of SDPBackend, but is {backends!r}.")
    yield
