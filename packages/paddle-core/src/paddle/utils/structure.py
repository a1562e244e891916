"""Nested lists, tuples and dicts, treated as trees. A dict's leaves come in order of its keys."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from paddle._errors import invalid_argument, invalid_type

__all__ = [
    "assert_same_structure",
    "convert_to_list",
    "flatten",
    "is_sequence",
    "map_structure",
    "pack_sequence_as",
    "to_sequence",
]


def is_sequence(seq: object) -> bool:
    """Whether `seq` is a branch, rather than a leaf. Text and tensors are leaves.

    Args:
        seq: Any value.

    Examples:
        >>> paddle.utils.is_sequence({"a": 1}), paddle.utils.is_sequence("text")
        (True, False)
    """
    return isinstance(seq, list | tuple | dict | Sequence) and not isinstance(seq, str | bytes)


def to_sequence(nest: Any) -> Any:
    """`nest` if it is a branch, and otherwise a list that holds it.

    Args:
        nest: Any value.

    Examples:
        >>> paddle.utils.to_sequence(1)
        [1]
    """
    return nest if is_sequence(nest) else [nest]


def convert_to_list(value: Any, n: int, name: str, dtype: type = int) -> list[Any]:
    """A list of `n` numbers, from that many or from one that stands for all.

    Args:
        value: A number, or an iterable of `n`.
        n: The length of the result.
        name: What errors call `value`.
        dtype: The type that each number must convert to.

    Examples:
        >>> paddle.utils.convert_to_list(3, 2, "stride")
        [3, 3]
    """
    if isinstance(value, dtype):
        return [value] * n
    try:
        values = list(value)
        for item in values:
            dtype(item)
    except (TypeError, ValueError):
        values = None
    if values is None or len(values) != n:
        raise invalid_argument(f"{name} must be one {dtype.__name__} or {n}, but is {value!r}.")
    return values


def _keys(branch: dict[Any, Any]) -> list[Any]:
    try:
        return sorted(branch)
    except TypeError:
        raise invalid_type(f"the keys of a nested dict must be sortable: {list(branch)}.") from None


def _children(branch: Any) -> Any:
    return [branch[key] for key in _keys(branch)] if isinstance(branch, dict) else branch


def flatten(nest: Any) -> list[Any]:
    """The leaves of a structure.

    Args:
        nest: A structure, or a single leaf.

    Examples:
        >>> paddle.utils.flatten({"b": 3, "a": (1, [2])})
        [1, 2, 3]
    """
    if not is_sequence(nest):
        return [nest]
    return [leaf for child in _children(nest) for leaf in flatten(child)]


def _rebuild(nest: Any, leaves: Iterator[Any]) -> Any:
    if not is_sequence(nest):
        return next(leaves)
    children = [_rebuild(child, leaves) for child in _children(nest)]
    if isinstance(nest, dict):
        result = copy.copy(nest)
        for key, child in zip(_keys(nest), children, strict=True):
            result[key] = child
        return result
    if hasattr(nest, "_fields"):
        return type(nest)(*children)
    return children if isinstance(nest, range) else type(nest)(children)


def pack_sequence_as(structure: Any, flat_sequence: Sequence[Any]) -> Any:
    """Undo `flatten`: a copy of `structure` with other leaves.

    Args:
        structure: Gives the branches.
        flat_sequence: Gives the leaves.

    Examples:
        >>> paddle.utils.pack_sequence_as({"b": 0, "a": (0, 0)}, [1, 2, 3])
        {'b': 3, 'a': (1, 2)}
    """
    if not is_sequence(flat_sequence):
        raise invalid_type(f"pack_sequence_as: expected a list of leaves, not {flat_sequence!r}.")
    count = len(flatten(structure))
    if count != len(flat_sequence):
        raise invalid_argument(
            f"pack_sequence_as: the structure has {count} leaves, but got {len(flat_sequence)}."
        )
    return _rebuild(structure, iter(flat_sequence))


def map_structure(func: Callable[..., Any], *structure: Any) -> Any:
    """Apply a function to the corresponding leaves of structures.

    Args:
        func: Takes one leaf of each structure.
        *structure: The structures. The result has the branches of the first.

    Examples:
        >>> paddle.utils.map_structure(max, [1, (5,)], [2, (3,)])
        [2, (5,)]
    """
    results = [func(*leaves) for leaves in zip(*map(flatten, structure), strict=False)]
    return pack_sequence_as(structure[0], results)


def assert_same_structure(nest1: Any, nest2: Any, check_types: bool = True) -> None:
    """Raise an error unless two structures have the same branches.

    Args:
        nest1: A structure.
        nest2: Another.
        check_types: Whether a list differs from a tuple.

    Examples:
        >>> paddle.utils.assert_same_structure([1, (2,)], [3, (4,)])
    """
    if not is_sequence(nest1) and not is_sequence(nest2):
        return
    if is_sequence(nest1) != is_sequence(nest2) or len(nest1) != len(nest2):
        raise invalid_argument(f"the structures differ: {nest1!r} against {nest2!r}.")
    if check_types and type(nest1) is not type(nest2):
        raise invalid_type(
            f"the structures differ: a {type(nest1).__name__} against a {type(nest2).__name__}."
        )
    if check_types and isinstance(nest1, dict) and nest1.keys() != nest2.keys():
        raise invalid_argument(f"the keys differ: {list(nest1)} against {list(nest2)}.")
    for first, second in zip(_children(nest1), _children(nest2), strict=True):
        assert_same_structure(first, second, check_types)
