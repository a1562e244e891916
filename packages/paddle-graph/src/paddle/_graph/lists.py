"""Lists of tensors whose length is known only when the graph runs. No call changes a list."""

from __future__ import annotations

from collections.abc import Sequence

from paddle import _C, Tensor


def list_join(parts: Sequence[Tensor | list[Tensor]]) -> list[Tensor]:
    """One list of the given tensors and of the items of the given lists."""
    return [item for part in parts for item in (part if isinstance(part, list) else [part])]


def list_length(items: list[Tensor]) -> Tensor:
    return _C.full([], len(items), "int64")


def list_item(items: list[Tensor], index: Tensor | int) -> Tensor:
    return items[index]


def list_slice(items: list[Tensor], index: slice) -> list[Tensor]:
    return items[index]
