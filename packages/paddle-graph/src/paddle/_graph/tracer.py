"""Builds a graph from the operator calls that a thread makes."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, cast

import numpy as np

import paddle
from paddle import _C, Size, Tensor, _cuda
from paddle._backports import Self
from paddle._graph import calls, control
from paddle._graph.devices import forecast
from paddle._graph.effects import destination
from paddle._graph.effects import writes_first_argument as writes_first_argument
from paddle._graph.inference import Probes, infer
from paddle._graph.ir import DYNAMIC, Block, Call, Graph, Value, leaves, map_leaves
from paddle._tensor.size import along
from paddle.framework import mode
from paddle.framework.place import device_name
from paddle.utils import unique_name

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

tracing = mode.recording
"""Send operator calls to a tracer for a while; with None, run them eagerly."""
set_tracer = mode.set_recorder


_QUERIES = frozenset({"is_complex", "is_floating_point", "is_integer"})
"""Their answers are known while the graph is built, so it needs no call for them."""


class NotCapturable(RuntimeError):
    """The program needs something that a graph cannot hold."""


def active_tracer() -> Tracer | None:
    """The tracer that this thread's operator calls go to."""
    return cast("Tracer | None", mode.active.recorder)


class Variable(Tensor):
    """Stands for a value of a graph that is being built. It has no elements.

    Variables come from `static.data` and from operators. The constructor declares one in a block,
    as `block.create_var` does.

    Args:
        block: The block of a program.
        type, need_check_feed, belong_to_optimizer: Hints that change nothing.
        name, shape, dtype: As for `static.data`.
        lod_level, capacity, persistable, error_clip: Refused if set.
        stop_gradient: Whether gradients stop here.
        is_data: Whether it is an input, to be fed.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 3])
        ...     print(isinstance(x + 1, paddle.static.Variable), (x + 1).shape)
        True paddle.Size([-1, 3])
    """

    value: Value  # type: ignore[assignment]  # A variable has no storage for `Tensor.value` to give.
    lod: tuple[Variable, ...] = ()
    """If the rows form sequences: their lengths, and before them those of any outer levels."""
    _home: str | None = None
    """The device on which the value is expected; None is the current one."""

    def __init__(
        self,
        block: Any,
        type: object = None,
        name: str | None = None,
        shape: Sequence[int | None] | None = None,
        dtype: DTypeLike | None = None,
        lod_level: int | None = None,
        capacity: int | None = None,
        persistable: bool | None = None,
        error_clip: object = None,
        stop_gradient: bool = False,
        is_data: bool = False,
        need_check_feed: bool = False,
        belong_to_optimizer: bool = False,
    ) -> None:
        if lod_level or capacity or persistable or error_clip:
            raise NotImplementedError(
                "Variable takes no lod_level, capacity, persistable or error_clip; "
                "use static.data or static.create_global_var."
            )
        made = block.create_var(name, shape or (), dtype or paddle.get_default_dtype())
        self._bind(made.tracer, made.probes.like(made.dtype, stop_gradient), made.value)
        self.tracer.variables[self.value] = self
        if is_data:
            self.tracer.graph.body.parameters.append(self.value)

    @classmethod
    def of(cls, tracer: Tracer, probes: Probes, value: Value) -> Self:
        """The variable for a value of the tracer's graph."""
        variable = cls.__new__(cls)
        variable._bind(tracer, probes, value)
        return variable

    def _bind(self, tracer: Tracer, probes: Probes, value: Value) -> None:
        self.tracer, self.probes, self.value = tracer, probes, value
        self.refresh()

    def refresh(self) -> None:
        """Follow the probes, which an in-place call may have reshaped or cast."""
        first = self.probes.pair[0]
        _C.TensorBase.__init__(self, _C.empty(first.shape, first.dtype, "meta"))
        self.value.shape, self.value.dtype = self.probes.shape, first.dtype

    @property
    def name(self) -> str:
        """The name by which it can be fetched."""
        if self.value.name is None:
            self.value.name = unique_name.generate("tmp")
        return self.value.name

    @name.setter
    def name(self, name: str) -> None:
        self.value.name = name

    @property
    def shape(self) -> Any:
        """A dynamic size is -1, or a 0-d variable if the tracer has symbolic sizes."""
        tracer = active_tracer()
        is_symbolic = tracer is not None and tracer.has_symbolic_sizes
        return self._sizes() if is_symbolic else Size(self.probes.shape)

    def _sizes(self) -> Any:
        sizes = self.probes.shape
        if DYNAMIC not in sizes:
            return Size(sizes)
        actual = paddle.shape(self)
        return [actual[i] if n == DYNAMIC else n for i, n in enumerate(sizes)]

    @property
    def size(self) -> Any:
        """The number of elements: a 0-d variable if it is dynamic. It is callable, as eagerly."""
        if DYNAMIC not in self.probes.shape:
            return super().size
        count = cast(Variable, paddle.numel(self))
        callable_count = _ElementCount.of(count.tracer, count.probes, count.value)
        callable_count.counted = self
        return callable_count

    @property
    def lod_level(self) -> int:
        """How many levels of sequences its rows form."""
        return len(self.lod)

    @property
    def _device(self) -> str:
        # Where it will be: `x.place` must not send results to "meta".
        return self._home or device_name(None)

    @property
    def stop_gradient(self) -> bool:
        """Whether no gradient flows through it into the calls that come later."""
        return self.probes.pair[0].stop_gradient

    @stop_gradient.setter
    def stop_gradient(self, stop: bool) -> None:
        (active_tracer() or self.tracer).record(control.set_stop_gradient, (self, stop), {})

    def register_hook(self, hook: Callable[[Tensor], Tensor | None]) -> Any:
        """Have `hook` see, and perhaps replace, the gradient in each run."""
        (active_tracer() or self.tracer).append(calls.register_hook, (self, hook), {}, None)

    def __len__(self) -> int:
        return super().__len__() if self.probes.shape[:1] != (DYNAMIC,) else self._refuse()

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise self.tracer.refusal("this needs a value that will exist only when the graph runs.")

    __bool__ = __int__ = __float__ = __complex__ = __index__ = __array__ = __contains__ = _refuse
    item = numpy = tolist = backward = data_ptr = __reduce_ex__ = __dlpack__ = _refuse

    def __copy__(self) -> Tensor:
        return self.detach().clone()

    def __deepcopy__(self, memo: dict[int, Any]) -> Tensor:
        return self.__copy__()

    def __repr__(self) -> str:
        return f"Variable({self.value.name}, shape={list(self.probes.shape)}, dtype={self.dtype})"

    __str__ = __repr__

    def __format__(self, spec: str) -> str:
        return self._refuse() if spec else repr(self)


class _ElementCount(Variable):
    counted: Variable

    def __call__(self, dim: int | None = None) -> Any:
        shape = self.counted.shape
        return shape if dim is None else along(shape, dim, "size")


def _held(leaf: Any) -> Any:
    """A constant argument, safe from later changes to the user's array."""
    return leaf.copy() if isinstance(leaf, np.ndarray) else leaf


class Tracer:
    """Appends each operator call to the open block of a graph, and runs nothing."""

    refusal: type[Exception] = NotCapturable

    def __init__(self, graph: Graph | None = None, *, has_symbolic_sizes: bool = False) -> None:
        self.graph = graph or Graph()
        self.has_symbolic_sizes = has_symbolic_sizes
        self.variables: dict[Value, Variable] = {}
        self._block = self.graph.body
        self._outer_blocks: list[Block] = []
        self._captured: dict[Tensor, Variable] = {}
        self._with_elements: list[Probes] = []

    def new_variable(self, probes: Probes, name: str | None = None) -> Variable:
        """A variable that the caller will make a parameter or a result."""
        variable = Variable.of(self, probes, Value(name=name))
        self.variables[variable.value] = variable
        if probes.has_elements:
            self._with_elements.append(probes)
        return variable

    def add_parameter(self, probes: Probes, name: str | None = None) -> Variable:
        """A further parameter of the open block."""
        variable = self.new_variable(probes, name)
        self._block.parameters.append(variable.value)
        return variable

    def variable(self, x: Tensor) -> Variable:
        """What stands for `x` in the graph. An eager tensor is held by reference."""
        if isinstance(x, Variable):
            return x
        if x not in self._captured:
            if x._device == "meta":
                raise self.refusal("a tensor was computed by something that is not an operator.")
            name = x.name if x.persistable else None
            variable = self._captured[x] = self.new_variable(Probes.of_tensor(x), name)
            variable._home = x._device
            self.graph.captures[variable.value] = x
        return self._captured[x]

    def values(self, tree: Any) -> Any:
        """`tree` with a value in the place of each tensor."""
        return map_leaves(
            lambda x: self.variable(x).value if isinstance(x, Tensor) else _held(x), tree
        )

    def append(
        self, function: Callable[..., Any], args: Sequence[Any], kwargs: Any, results: Any
    ) -> Call:
        """Add a call whose results the caller has made with `new_variable`."""
        given, named, targets = self.values((tuple(args), kwargs, results))
        call = Call(function, given, named, targets, _C.is_grad_enabled(), _C.get_autocast())
        self._block.calls.append(call)
        return call

    def record(self, function: Callable[..., Any], args: Sequence[Any], kwargs: Any) -> Any:
        """Add a call, and return variables for its results."""
        with tracing(None):
            written = destination(function, args, kwargs)
            target = self.variable(written) if isinstance(written, Tensor) else None
            if target is not None:
                self._forget_elements_shared_with(target.probes)
            probed = map_leaves(
                lambda x: self.variable(x).probes if isinstance(x, Tensor) else x, (args, kwargs)
            )
            inferred = infer(function, *probed)
            if target is not None:
                target.refresh()
                self.append(function, args, kwargs, None)
                return None if inferred is None else written
            results = map_leaves(
                lambda x: self.new_variable(x) if isinstance(x, Probes) else x, inferred
            )
            if _cuda.in_use:
                home = forecast(function, args, kwargs)
                for x in leaves(results):
                    if isinstance(x, Variable):
                        x._home = home
            if function.__name__ not in _QUERIES:
                self.append(function, args, kwargs, results)
        return results

    def _forget_elements_shared_with(self, written: Probes) -> None:
        if not written.has_elements:
            return
        storage = written.pair[0]
        for probes in self._with_elements:
            if probes.has_elements and _C.shares_storage(probes.pair[0], storage):
                probes.forget_elements()
        written.forget_elements()

    @contextlib.contextmanager
    def nested_block(self, block: Block | None = None) -> Iterator[Block]:
        """Record into a block, by default new, that the caller passes to a call of `control`."""
        self._outer_blocks.append(self._block)
        self._block = block or Block()
        try:
            yield self._block
        finally:
            self._block = self._outer_blocks.pop()

    def overwrite(self, target: Tensor, value: Tensor, *, shares: bool = False) -> None:
        self.record(control.set_data if shares else control.overwrite, (target, value), {})

    def initialize(self, x: Tensor, initializer: Callable[..., object], is_new: bool) -> Any:
        """A tensor gets its first values once, and not in each run."""
        if isinstance(x, Variable):
            raise self.refusal("an initializer can fill only a tensor that exists already.")
        with tracing(None):
            initializer(x, None)
        return x

    def py_layer(self, layer: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """One opaque call; or, if no gradient is wanted, the calls of `forward`."""
        tensors = [x for x in leaves((args, kwargs)) if isinstance(x, Tensor)]
        if _C.is_grad_enabled() and not all(x.stop_gradient for x in tensors):
            return self.record(calls.py_layer, (layer, *args), kwargs)
        context = paddle.autograd.PyLayerContext()
        context.needs_input_grad = (False,) * len(args)
        try:
            with self.nested_block() as block, paddle.no_grad():
                results = layer.forward(context, *args, **kwargs)
        except self.refusal:
            return self.record(calls.py_layer, (layer, *args), kwargs)
        self._block.calls += block.calls
        return results

    def while_loop(
        self, cond: Callable[..., Any], body: Callable[..., Any], state: Sequence[Any]
    ) -> list[Any]:
        from paddle._graph import flow  # It is built on this module.

        return flow.while_loop(cond, body, state)

    def gradients(
        self,
        targets: Sequence[Tensor],
        inputs: Sequence[Tensor],
        seeds: Sequence[Tensor | None],
        blocked: Sequence[Tensor],
    ) -> list[Tensor | None]:
        """Add the gradient call. An input that the targets cannot depend on gets None."""
        reached = self._reach_back(self.values(list(targets)), set(self.values(list(blocked))))
        wanted = [x for x in map(self.variable, inputs) if x.value in reached]
        results = {x: self.new_variable(x.probes.like(x.dtype, False)) for x in wanted}
        if results:
            self.append(
                calls.gradients,
                (list(targets), list(results), list(seeds), list(blocked)),
                # Until a later gradient call needs more. A loop may run this one many times.
                {"create_graph": self.has_symbolic_sizes, "retain_graph": self._is_reentered()},
                list(results.values()),
            )
        return [results.get(self.variable(x)) for x in inputs]

    def _is_reentered(self) -> bool:
        return self.has_symbolic_sizes or bool(self._outer_blocks)

    def _reach_back(self, targets: Iterable[Value], blocked: set[Value]) -> set[Value]:
        """The values that a gradient may flow to. Earlier gradient calls are made ready for it."""

        def open_to_gradients(values: Iterable[Value]) -> set[Value]:
            return {
                value
                for value in values
                if value not in blocked
                and not (value in self.variables and self.variables[value].stop_gradient)
            }

        reached = open_to_gradients(targets)
        blocks = (*self._outer_blocks, self._block)
        for call in reversed([call for block in blocks for call in block.calls]):
            is_reached = not reached.isdisjoint(call.outputs())
            if call.function is calls.gradients:
                call.kwargs["retain_graph"] = True
                call.kwargs["create_graph"] |= is_reached
            # A write may reach the targets through any view.
            writes = destination(call.function, call.args, call.kwargs) is not None
            if call.records_grad and (is_reached or writes):
                reached |= open_to_gradients(call.inputs())
        return reached

    def backward(
        self,
        loss: Tensor,
        parameters: Iterable[Tensor | str] | None,
        no_grad_set: Iterable[Tensor | str] | None,
    ) -> list[tuple[Tensor, Tensor]]:
        raise self.refusal("only a static program can hold an optimizer's backward pass.")

    def step(self, optimizer: Any, pairs: Sequence[tuple[Tensor, Tensor]]) -> list[Any]:
        raise self.refusal("only a static program can hold an optimizer's step.")
