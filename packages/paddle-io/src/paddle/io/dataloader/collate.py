"""From samples to a batch, and from a batch's arrays to tensors."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from numbers import Number
from typing import Any

import numpy as np

import paddle
from paddle import _C
from paddle._errors import invalid_argument, invalid_type

__all__ = ["default_collate_fn", "default_convert_fn"]

_HINT = "Make the samples alike, or pass a collate_fn that does."
_LARGE_SAMPLE = 1 << 15


def default_collate_fn(batch: Sequence[Any]) -> Any:
    """Stack each field of the samples along a new first axis. Text stays a list.

    Args:
        batch: Samples with the same nesting of sequences and mappings.

    Examples:
        >>> default_collate_fn([{"size": 1, "word": "a"}, {"size": 2, "word": "to"}])
        {'size': array([1, 2]), 'word': ['a', 'to']}
    """
    return _collate(batch, "sample")


def _collate(values: Sequence[Any], field: str) -> Any:
    first = values[0]
    if isinstance(first, str | bytes):
        return list(values)
    if isinstance(first, np.ndarray | paddle.Tensor | np.generic | Number):
        return _stack(values, field)
    if isinstance(first, Mapping):
        for value in values:
            if missing := [key for key in first if key not in value]:
                raise KeyError(f"only some samples of a batch have {field}[{missing[0]!r}].")
        return {key: _collate([v[key] for v in values], f"{field}[{key!r}]") for key in first}
    if isinstance(first, Sequence):
        if len(lengths := set(map(len, values))) > 1:
            raise RuntimeError(f"{field} has lengths {sorted(lengths)} in one batch. {_HINT}")
        columns = zip(*values, strict=True)
        return [_collate(column, f"{field}[{i}]") for i, column in enumerate(columns)]
    raise invalid_type(
        f"{field} is a {type(first).__name__}, which cannot be batched. Return arrays, tensors, "
        "numbers or text, or pass a collate_fn."
    )


class _Row(np.ndarray[Any, Any]):
    """A sample's array, already at its place in `batch`."""

    batch: np.ndarray[Any, Any]


def collate_as_read(dataset: Any, indices: Sequence[Any]) -> Any:
    """`default_collate_fn`, moving each large array into its batch while it is still in cache.

    The next sample then reuses its memory, instead of faulting in new pages.
    """
    batches: dict[int, np.ndarray[Any, Any]] = {}
    held = []
    for number, index in enumerate(indices):
        sample = dataset[index]
        fields = list(sample) if type(sample) in (tuple, list) and (batches or not number) else []
        for position, x in enumerate(fields):
            if type(x) is not np.ndarray or x.nbytes < _LARGE_SAMPLE:
                continue
            if number == 0:
                batches[position] = np.empty((len(indices), *x.shape), x.dtype)
            batch = batches.get(position)
            if batch is not None and (x.shape, x.dtype) == (batch.shape[1:], batch.dtype):
                batch[number] = x
                fields[position] = row = batch[number, ...].view(_Row)
                row.batch = batch
        held.append(fields or sample)
    return default_collate_fn(held)


def _stack(values: Sequence[Any], field: str) -> Any:
    if all(type(value) is _Row for value in values):
        return values[0].batch
    try:
        return paddle.stack(values) if isinstance(values[0], paddle.Tensor) else np.array(values)
    except ValueError:
        shapes = list(dict.fromkeys(tuple(np.shape(value)) for value in values))
        if len(shapes) == 1:
            raise
        raise invalid_argument(
            f"{field} has shapes {list(shapes[0])} and {list(shapes[1])} in one batch. {_HINT}"
        ) from None


def map_fields(convert: Callable[[Any], Any], batch: Any) -> Any:
    """Convert each leaf of a batch, turning its sequences into lists and mappings into dicts."""
    if isinstance(batch, list | tuple):
        return [map_fields(convert, field) for field in batch]
    if isinstance(batch, Mapping):
        return {key: map_fields(convert, field) for key, field in batch.items()}
    return convert(batch)


def default_convert_fn(batch: Any) -> Any:
    """What a loader with `batch_size=None` does to a sample: tuples become lists.

    Args:
        batch: A sample that is already a batch.

    Examples:
        >>> default_convert_fn((1, {"pair": (2, 3)}))
        [1, {'pair': [2, 3]}]
    """
    return map_fields(lambda field: field, batch)


def as_tensor(field: Any, *, owned: bool) -> Any:
    """A numeric array as a tensor, which takes over its memory if nobody else holds it."""
    if not isinstance(field, np.ndarray) or field.dtype.kind not in "biufc":
        return field
    return _C.from_array(field, copy=not (owned and field.flags.carray and field.dtype.isnative))
