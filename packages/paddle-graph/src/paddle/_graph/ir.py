"""A graph lists calls of public operators. Each value is defined once, but names a tensor that
later calls may write to, exactly as the eager program would."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import paddle
    from paddle import _C

DYNAMIC = -1


@dataclass(eq=False, slots=True)
class Value:
    """A tensor, or a list of them, that exists only while the graph runs.

    The shape is advisory: no call may depend on it.
    """

    shape: tuple[int, ...] | None = None
    dtype: paddle.dtype | None = None
    name: str | None = None


@dataclass(eq=False, slots=True)
class Call:
    """`results = function(*args, **kwargs)`.

    Arguments and results are trees of tuples, lists, dicts and slices. A `Value` among the
    arguments stands for its tensor, and a `Block` for a function that runs it.
    """

    function: Callable[..., Any]
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    results: Any = None
    records_grad: bool = True  # False if it was called under `no_grad`.
    autocast: _C.Autocast | None = None

    def inputs(self) -> Iterator[Value]:
        """Every value that the call reads, also from within its blocks."""
        for leaf in leaves((self.args, self.kwargs)):
            if isinstance(leaf, Value):
                yield leaf
            elif isinstance(leaf, Block):
                yield from leaf.free_values()

    def outputs(self) -> Iterator[Value]:
        return values_in(self.results)


@dataclass(eq=False, slots=True)
class Block:
    """A function of `parameters`. It may also read the values of the blocks around it."""

    parameters: list[Value] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    results: Any = None

    def free_values(self) -> list[Value]:
        """The values that it reads and does not define, in order of first use."""
        defined = {*self.parameters, *(value for call in self.calls for value in call.outputs())}
        read = [value for call in self.calls for value in call.inputs()]
        return [v for v in dict.fromkeys([*read, *values_in(self.results)]) if v not in defined]


@dataclass(eq=False, slots=True)
class Graph:
    """A block, and the tensors that it holds by reference: parameters, buffers and constants."""

    body: Block = field(default_factory=Block)
    captures: dict[Value, paddle.Tensor] = field(default_factory=dict)


def map_leaves(function: Callable[[Any], Any], tree: Any) -> Any:
    """The same tree, with `function` applied to each leaf."""
    if isinstance(tree, list):
        return [map_leaves(function, item) for item in tree]
    if isinstance(tree, tuple):
        items = (map_leaves(function, item) for item in tree)
        return tree._make(items) if hasattr(tree, "_make") else tuple(items)
    if isinstance(tree, dict):
        return {key: map_leaves(function, item) for key, item in tree.items()}
    if isinstance(tree, slice):
        return slice(*map_leaves(function, (tree.start, tree.stop, tree.step)))
    return function(tree)


def leaves(tree: Any) -> list[Any]:
    found: list[Any] = []
    map_leaves(found.append, tree)
    return found


def values_in(tree: Any) -> Iterator[Value]:
    return (leaf for leaf in leaves(tree) if isinstance(leaf, Value))
