"""Sequences whose length or index is known only when the graph runs."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import paddle
from paddle import Tensor
from paddle._graph import lists
from paddle._graph.inference import Probes
from paddle._graph.ir import leaves
from paddle._graph.tracer import NotCapturable, Variable
from paddle.jit._capture import Capture, Run, active_capture, has_run
from paddle.jit.dy2static.merging import Conflict, Merger


class Indexed:
    """What `for` needs of a sequence: how many items it has, and how to get one."""

    def __init__(self, count: Any, at: Callable[[Any], Any]) -> None:
        self.count, self.at = count, at

    def __iter__(self) -> NoReturn:
        raise NotCapturable("only a `for` statement can loop over a number of items that varies.")


def _capture() -> Capture:
    capture = active_capture()
    assert capture is not None
    return capture


def is_dynamic(items: Any) -> bool:
    if isinstance(items, Variable):
        return _capture().has_dynamic_length(items)
    return isinstance(items, Indexed) or has_run(items)


class _GraphList:
    """A Python list of tensors and runs, as one value of the graph."""

    def __init__(self, items: Sequence[Any]) -> None:
        self._capture = _capture()
        self._merger = Merger(self._capture)
        template = self._merger.unify(list(items), [])
        if isinstance(template, Conflict) or not template:
            raise NotCapturable("a tensor can index only a list of tensors or numbers of one kind.")
        (self._hole,) = template
        (self._variable,) = self._merger.extract(template, list(items))

    def __getitem__(self, index: Any) -> Any:
        result, is_slice = self._merger.variable_for(self._hole), isinstance(index, slice)
        function = lists.list_slice if is_slice else lists.list_item
        self._capture.append(function, (self._variable, index), {}, result)
        return [Run(result)] if is_slice else result

    def length(self) -> Tensor:
        result = self._capture.new_variable(Probes.of_spec([], paddle.int64))
        self._capture.append(lists.list_length, (self._variable,), {}, result)
        return self._capture.as_number(result)


class _Subscript:
    def __init__(self, items: Sequence[Any]) -> None:
        self._items = items

    def __getitem__(self, index: Any) -> Any:
        is_known = not any(isinstance(leaf, Tensor) for leaf in leaves(index))
        if is_known and not has_run(self._items):
            return self._items[index]
        return _GraphList(self._items)[index]


def indexable(owner: Any) -> Any:
    """What to subscript in the place of `owner`."""
    is_plain = isinstance(owner, list | tuple) and not hasattr(owner, "_fields")
    return _Subscript(owner) if is_plain and active_capture() else owner


def length(items: Any) -> Any:
    if not is_dynamic(items):
        return len(items)
    if isinstance(items, Indexed):
        return items.count
    if isinstance(items, Tensor):
        return _capture().as_number(paddle.shape(items)[0])
    return _GraphList(items).length()


def pop(items: list[Any], index: Any = -1) -> Any:
    if isinstance(index, Tensor) or index not in (0, -1):
        raise NotCapturable("a list that grew in a loop can be popped only at either end.")
    if not isinstance(items[index], Run):
        return items.pop(index)
    whole = _GraphList(items)
    items[:] = whole[:-1] if index else whole[1:]
    return whole[index]


def as_indexed(items: Any) -> Indexed:
    if isinstance(items, Indexed):
        return items
    if isinstance(items, range):
        return Indexed(len(items), lambda position: items.start + position * items.step)
    return Indexed(length(items), indexable(items).__getitem__)


def _smaller(first: Any, second: Any) -> Any:
    return -_larger(-first, -second)


def _larger(first: Any, second: Any) -> Any:
    if not isinstance(first, Tensor):
        first, second = second, first
    return paddle.maximum(first, second) if isinstance(first, Tensor) else max(first, second)


def range_(*bounds: Any) -> range | Indexed:
    if not any(isinstance(bound, Tensor) for bound in bounds):
        return range(*bounds)
    numbers = [_capture().number(x, paddle.int64) if isinstance(x, Tensor) else x for x in bounds]
    if len(numbers) == 1:
        return Indexed(numbers[0], lambda position: position)
    start, stop, step = (*numbers, 1)[:3]
    return Indexed(_larger(-((start - stop) // step), 0), lambda position: start + position * step)


def enumerate_(iterable: Any, start: Any = 0) -> Any:
    if not is_dynamic(iterable):
        return enumerate(iterable, start)
    items = as_indexed(iterable)
    return Indexed(items.count, lambda position: (start + position, items.at(position)))


def zip_(*iterables: Any, strict: bool = False) -> Any:
    if not any(map(is_dynamic, iterables)):
        return zip(*iterables, strict=strict)
    if strict:
        _capture().effect("a graph does not compare the lengths that `zip` is given")
    columns = [as_indexed(each) for each in iterables]
    count = functools.reduce(_smaller, (column.count for column in columns))
    return Indexed(count, lambda position: tuple(column.at(position) for column in columns))


def reversed_(sequence: Any) -> Any:
    if not is_dynamic(sequence):
        return reversed(sequence)
    items = as_indexed(sequence)
    return Indexed(items.count, lambda position: items.at(items.count - 1 - position))
