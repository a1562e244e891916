"""The tracer of `to_static`, which also knows about the Python objects around the graph."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import paddle
from paddle import _C, Tensor
from paddle._graph import lists
from paddle._graph.inference import Probes
from paddle._graph.ir import DYNAMIC, Block, Value, leaves, map_leaves
from paddle._graph.tracer import NotCapturable, Tracer, Variable, active_tracer
from paddle.jit._guards import Guards

UNDEFINED: Any = object()
"""The value of a variable or an attribute that has none."""

_ARITHMETIC = frozenset(
    [
        "add",
        "subtract",
        "multiply",
        "divide",
        "floor_divide",
        "remainder",
        "pow",
        "neg",
        "abs",
        "maximum",
        "minimum",
        "equal",
        "not_equal",
        "less_than",
        "less_equal",
        "greater_than",
        "greater_equal",
    ]
)
_SELECTIONS = ("nonzero", "argwhere", "masked_select", "unique", "unique_consecutive", "nms")
_EXACT = ("cast", "floor", "ceil")  # Other operators take a Python float in their own dtype.


class Purpose(enum.Enum):
    OPTIONAL = enum.auto()
    """The function may run eagerly instead, so tracing it must leave no mark."""
    REQUIRED = enum.auto()
    """Python's side effects happen once, while it is traced."""
    EXPORT = enum.auto()
    """As before, and the graph may hold only what a file can."""


class OptedOut(NotCapturable):
    """The user asked for this not to be captured, so it needs no warning."""


class Run:
    """Stands in a Python list for any number of tensors.

    Attributes:
        variable: Names the whole run in the graph, but is probed like one of its tensors.
    """

    def __init__(self, variable: Variable) -> None:
        self.variable = variable


def has_run(value: object) -> bool:
    return isinstance(value, list | tuple) and any(isinstance(item, Run) for item in value)


def _is_float(value: object) -> bool:
    return value.dtype.is_floating_point if isinstance(value, Tensor) else isinstance(value, float)


def _has_sizes_from_elements(name: str, args: Sequence[Any]) -> bool:
    if name != "getitem":
        return name in _SELECTIONS or (name == "where" and len(args) == 1)
    parts = args[1] if isinstance(args[1], tuple) else (args[1],)
    bounds = leaves([part for part in parts if isinstance(part, slice)])
    has_mask = any(isinstance(x, Tensor) and x.dtype == paddle.bool for x in parts)
    return has_mask or any(isinstance(x, Tensor) for x in bounds)


def _items(numbers: list[Any]) -> list[Any]:
    return [x.item() if isinstance(x, Tensor) else x for x in numbers]


class Capture(Tracer):
    """One tracing of a converted function.

    Attributes:
        numbers: The 0-d values that stand for Python numbers, such as sizes and loop counters.
        writes: For each attribute of an external object that was assigned, its owner and old value.
        conflicts: The cells that a branch or a loop has emptied, and why, by their ids.
        conflict_reasons: The same by the names of the variables, for error messages.
        is_retracing: Whether this code has been traced before, and so has had its side effects.
    """

    def __init__(self, purpose: Purpose) -> None:
        super().__init__(has_symbolic_sizes=True)
        self.purpose = purpose
        self.guards = Guards()
        self.numbers: set[Value] = set()
        self.writes: dict[tuple[int, str], tuple[Any, Any]] = {}
        self.conflicts: dict[int, Any] = {}
        self.conflict_reasons: dict[str, str] = {}
        self.is_retracing = False
        # Tensors whose sizes depend on elements, although both probes happened to agree.
        self._doubted: set[Value] = set()
        self.last_raised: BaseException | None = None

    def effect(self, reason: str) -> None:
        """Announce what a graph would not repeat, before it happens."""
        if self.purpose is Purpose.OPTIONAL:
            raise NotCapturable(f"{reason}.")

    def defer(self, function: Callable[..., Any], args: Any, kwargs: Any, like: Any = None) -> Any:
        """Make a Python call each time that the graph runs. Its results resemble `like`."""
        if self.purpose is Purpose.EXPORT:
            raise NotCapturable(f"a saved model cannot hold a call of {function.__name__}.")
        results = map_leaves(lambda x: self.another(x) if isinstance(x, Tensor) else x, like)
        self.append(function, args, kwargs, results)
        return results

    def variable(self, x: Tensor) -> Variable:
        variable = super().variable(x)
        if (
            variable is not x
            and self.purpose is not Purpose.EXPORT
            and variable.probes.has_elements
        ):
            variable.probes.forget_elements()  # The tensor may hold others by the next call.
        return variable

    @contextlib.contextmanager
    def retracing(self, is_retracing: bool = True) -> Iterator[None]:
        outer, self.is_retracing = self.is_retracing, self.is_retracing or is_retracing
        try:
            yield
        finally:
            self.is_retracing = outer

    def inline(self, block: Block) -> None:
        self._block.calls += block.calls

    def another(self, x: Tensor) -> Variable:
        """A new variable with the sizes and the dtype of `x`."""
        return self.new_variable(self.variable(x).probes.like(x.dtype, x.stop_gradient))

    def is_number(self, value: object) -> bool:
        if isinstance(value, Variable):
            return value.value in self.numbers
        return isinstance(value, int | float)

    def number(self, x: Tensor, dtype: paddle.dtype) -> Tensor:
        """The one element of `x`, as what stands for a Python number."""
        if self.is_number(x) and x.dtype == dtype:
            return x
        scalar = x if self.is_number(x) else x.detach()
        scalar = scalar.reshape([]) if scalar.ndim else scalar
        return self.as_number(scalar if scalar.dtype == dtype else paddle.cast(scalar, dtype))

    def as_number(self, x: Tensor) -> Tensor:
        self.numbers.add(self.variable(x).value)
        return x

    def for_python(self, x: Any) -> Any:
        """`x` in the form that Python expects: a number for what stands for one."""
        if has_run(x):
            like = next(item for item in x if isinstance(item, Run)).variable
            items = self.joined(x, like.probes)
            return self.defer(_items, (items,), {}, like) if self.is_number(like) else items
        is_number = isinstance(x, Variable) and self.is_number(x)
        return self.defer(Tensor.item, (x,), {}, like=x) if is_number else x

    def joined(self, items: Sequence[Any], like: Probes) -> Variable:
        """The variable for a list of tensors and runs."""
        if len(items) == 1 and isinstance(items[0], Run):
            return items[0].variable
        parts = [item.variable if isinstance(item, Run) else item for item in items]
        result = self.new_variable(like)
        self.append(lists.list_join, (parts,), {}, result)
        return result

    def record(self, function: Callable[..., Any], args: Sequence[Any], kwargs: Any) -> Any:
        operands = leaves((args, kwargs))
        if any(isinstance(leaf, Run) for leaf in operands):
            return self._record_on_lists(function, args, kwargs)
        results = self._record_on_numbers(function, args, kwargs)
        if _has_sizes_from_elements(function.__name__, args) or any(
            isinstance(x, Variable) and x.value in self._doubted for x in operands
        ):
            made = (x for x in leaves(results) if isinstance(x, Variable) and x.ndim)
            fixed = (x for x in made if DYNAMIC not in x.probes.shape)
            self._doubted.update(x.value for x in fixed if function is not paddle.shape)
        if function is paddle.shape and self.variable(operands[0]).value in self._doubted:
            results.probes.forget_elements()
        return results

    def shape(self, x: Variable) -> list[Any] | None:
        """The sizes of `x`, or None if all of them are sure to be static."""
        if x.value in self._doubted:
            actual = paddle.shape(x)
            return [self.as_number(actual[axis]) for axis in range(x.ndim)]
        if DYNAMIC not in x.probes.shape:
            return None
        return [self.as_number(size) if isinstance(size, Tensor) else size for size in x.shape]

    def has_dynamic_length(self, x: Variable) -> bool:
        return x.value in self._doubted or x.probes.shape[:1] == (DYNAMIC,)

    def _record_on_numbers(self, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        name = function.__name__
        if not any(isinstance(x, Variable) and self.is_number(x) for x in leaves(args)):
            return super().record(function, args, kwargs)
        tensors = [x for x in leaves(args) if isinstance(x, Tensor) and not self.is_number(x)]
        if name not in _ARITHMETIC or kwargs:
            if name not in _EXACT and kwargs.get("dtype") is None:
                floats = (x.dtype for x in tensors if _is_float(x))
                kind = next(floats, _C.default_dtype())
                args = map_leaves(lambda x: self._cast_number(x, kind) if _is_float(x) else x, args)
            return super().record(function, args, kwargs)
        dtype = self._common_dtype(args, tensors, divides=name == "divide")
        result = super().record(function, [self._cast_number(x, dtype) for x in args], kwargs)
        return result if tensors else self.as_number(result)

    def _common_dtype(self, args: Sequence[Any], tensors: list[Tensor], divides: bool) -> Any:
        """Python numbers compute in 64 bits, and give way to the dtype of a tensor."""
        has_floats = any(map(_is_float, args))
        if not tensors:
            return paddle.float64 if has_floats or divides else paddle.int64
        dtype = tensors[0].dtype
        if has_floats and not (dtype.is_floating_point or dtype.is_complex):
            return paddle.get_default_dtype()
        return paddle.int64 if dtype == paddle.bool else dtype

    def _cast_number(self, x: Any, dtype: paddle.dtype) -> Any:
        if isinstance(x, Variable) and self.is_number(x) and x.dtype != dtype:
            return super().record(paddle.cast, (x, dtype), {})
        return x

    def _record_on_lists(self, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        """Probe with runs of two lengths, to see which sizes of the result depend on that."""

        def probe(count: int) -> Any:
            def spread(argument: Any) -> Any:
                if not has_run(argument):
                    return argument
                runs = ([x.variable] * count if isinstance(x, Run) else [x] for x in argument)
                return [x for run in runs for x in run]

            with self.nested_block():
                named = {name: spread(argument) for name, argument in kwargs.items()}
                return self.record(function, [spread(argument) for argument in args], named)

        def gathered(argument: Any) -> Any:
            if not has_run(argument):
                return argument
            run = next(item for item in argument if isinstance(item, Run))
            return self.joined(argument, run.variable.probes)

        nested = (x for x in (*args, *kwargs.values()) if not has_run(x))
        if any(isinstance(leaf, Run) for leaf in leaves(list(nested))):
            raise NotCapturable("a list that grew in a loop must be passed as it is.")
        short, long = probe(2), probe(4)
        if not isinstance(short, Variable):
            raise NotCapturable(f"{function.__name__} cannot take a list that grew in a loop.")
        result = self.new_variable(Probes(short.probes.pair[0], long.probes.pair[1]))
        result.probes.forget_elements()
        named = {name: gathered(argument) for name, argument in kwargs.items()}
        self.append(function, [gathered(argument) for argument in args], named, result)
        return result


def active_capture() -> Capture | None:
    """None once tracing has ended; converted closures and generators may outlive it."""
    tracer = active_tracer()
    return tracer if isinstance(tracer, Capture) else None
