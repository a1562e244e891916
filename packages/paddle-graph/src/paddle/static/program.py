"""Programs, and which of them operators are added to."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from paddle import _C, Tensor
from paddle._backports import Self
from paddle._errors import failed_assertion, invalid_argument, invalid_type
from paddle._graph import calls
from paddle._graph.inference import Probes
from paddle._graph.ir import Call, Graph, Value
from paddle._graph.printing import describe
from paddle._graph.tracer import Variable, active_tracer, set_tracer
from paddle.framework.dtype import as_dtype
from paddle.framework.parameter import EagerParamBase
from paddle.static._builder import Builder, Startup, scoped
from paddle.static._rewriting import copied
from paddle.static.input_spec import declared_shape
from paddle.static.scope import Scope, global_scope

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

__all__ = [
    "Operator",
    "Program",
    "default_main_program",
    "default_startup_program",
    "program_guard",
]


class Operator:
    """One call in a program.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     _ = paddle.static.data("x", [2]).exp()
        >>> [operator.name() for operator in main.global_block().ops]
        ['pd_op.data', 'pd_op.exp']
    """

    def __init__(self, program: Program, kind: str, call: Call | Value) -> None:
        self._program, self._call, self.type = program, call, kind

    def name(self) -> str:
        """Its kind, after the name of the dialect."""
        return f"{'builtin' if self.type in ('parameter', 'constant') else 'pd_op'}.{self.type}"

    def id(self) -> int:
        """A number that no other call has."""
        return id(self._call)

    def results(self) -> list[Tensor]:
        """The variables that it defines."""
        values = self._call.outputs() if isinstance(self._call, Call) else [self._call]
        return [self._program._tensor_of(value) for value in values]

    def result(self, index: int) -> Tensor:
        """One of `results`."""
        return self.results()[index]

    def operands_source(self) -> list[Tensor]:
        """The variables that it reads."""
        values = self._call.inputs() if isinstance(self._call, Call) else ()
        return [self._program._tensor_of(value) for value in values]

    def __repr__(self) -> str:
        return f"Operator({self.name()})"


class GlobalBlock:
    """A view of the outermost calls and variables of a program."""

    idx = 0

    def __init__(self, program: Program) -> None:
        self.program = program

    @property
    def ops(self) -> list[Operator]:
        program, graph = self.program, self.program.graph
        return [
            *(Operator(program, "data", value) for value in graph.body.parameters),
            *(
                Operator(program, "parameter" if x.persistable else "constant", value)
                for value, x in graph.captures.items()
            ),
            *(Operator(program, c.function.__name__, c) for c in graph.body.calls),
        ]

    @property
    def vars(self) -> dict[str, Tensor]:
        return {x.name: x for x in self.program.list_vars()}

    def num_ops(self) -> int:
        return len(self.ops)

    def var(self, name: str) -> Tensor:
        return self.program._builder.find(name)

    def create_var(
        self, name: str | None = None, shape: Sequence[int] = (), dtype: DTypeLike = "float32"
    ) -> Variable:
        """A variable that no call defines yet, for `py_func` to fill."""
        probes = Probes.of_spec(declared_shape(shape), as_dtype(dtype))
        return self.program._builder.new_variable(probes, name)

    def has_var(self, name: str) -> bool:
        return name in self.vars

    def all_parameters(self) -> list[Tensor]:
        return self.program.all_parameters()


class Program:
    """A list of operator calls, which an `Executor` runs.

    Attributes:
        graph: The calls, and the parameters that they hold by reference.
        random_seed: If it is not 0, the seed that the program's first run starts from.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     y = paddle.static.data("x", [None, 3]).sum(1)
        >>> print(main)
        {
          %x: float32[-1, 3] = data()
          %0: float32[-1] = sum(%x, 1)
        }
    """

    num_blocks = 1

    def __init__(self) -> None:
        self.random_seed = 0
        self._startup = Startup()
        self._has_run = False
        self._hold(Graph())

    def _hold(self, graph: Graph) -> None:
        self.graph = graph
        self._builder = Builder(graph, lambda: default_startup_program()._startup)
        self._routines: dict[object, Any] = {}

    @classmethod
    def from_graph(cls, graph: Graph) -> Self:
        """A program that is fed by the names of the graph's parameters.

        `variable(value)` then gives what to fetch for each of the graph's results.
        """
        program = cls()
        program._hold(graph)
        return program

    def variable(self, value: Value) -> Variable:
        """The variable that stands for a value of `graph`."""
        return self._builder.variable_of(value)

    def value(self, x: Tensor | str) -> Value:
        """The value of `graph` that a variable, a parameter or a name stands for."""
        return self._builder.variable(self._builder.find(x)).value

    def _tensor_of(self, value: Value) -> Tensor:
        return self._builder.find(self.variable(value))

    def persistables(self, scope: Scope | None = None) -> dict[str, Tensor]:
        """The parameters and other lasting tensors by name, holding the values of a scope.

        Args:
            scope: By default, the global one.
        """
        scope = scope or global_scope()
        found = {
            value.name or x.name: x for value, x in self.graph.captures.items() if x.persistable
        }
        for name, x in (self._startup.tensors | found).items():
            if id(x) in scoped:
                scope.bind(x)
            elif scope.find_var(name) is None:
                scope.var(name).tensor = x
        return self._startup.tensors | found

    def clone(self, for_test: bool = False) -> Program:
        """A copy that shares the parameters. The same variables can be fetched from it.

        Args:
            for_test: Whether to leave out training: the copy has no optimizer step and no dropout,
                and normalises with the running statistics.

        Examples:
            >>> paddle.enable_static()
            >>> with paddle.static.program_guard(main := paddle.static.Program()):
            ...     y = F.dropout(paddle.ones([3]), 0.5)
            >>> paddle.static.Executor().run(main.clone(for_test=True), fetch_list=[y])
            [array([1., 1., 1.], dtype=float32)]
        """
        twin = Program.from_graph(
            Graph(copied(self.graph.body, for_test), dict(self.graph.captures))
        )
        twin._builder.variables |= self._builder.variables
        twin.random_seed = self.random_seed
        twin._startup = copy.copy(self._startup)
        vars(twin._startup).update({key: copy.copy(x) for key, x in vars(self._startup).items()})
        self._startup.drawn_up_to = twin._startup.drawn_up_to = None
        return twin

    def set_is_test_attr(self) -> None:
        """Turn this program into what `clone(for_test=True)` gives."""
        self.graph.body.calls[:] = copied(self.graph.body, for_test=True).calls
        self._routines.clear()

    def copy_to_block(self, mapping: object, block: GlobalBlock) -> None:
        """Add copies of this program's inputs and calls to the block of another.

        Args:
            mapping: Not needed, since the copies are known by the same variables.
            block: The other program's `global_block()`.
        """
        twin, other = self.clone(), block.program
        body = other.graph.body
        body.parameters += [v for v in twin.graph.body.parameters if v not in body.parameters]
        body.calls += twin.graph.body.calls
        other.graph.captures |= twin.graph.captures
        other._builder.variables |= twin._builder.variables

    def global_block(self) -> GlobalBlock:
        """The outermost block: `ops`, `vars`, `var(name)` and `all_parameters()`."""
        return GlobalBlock(self)

    current_block = global_block

    @property
    def blocks(self) -> list[GlobalBlock]:
        """The outermost block, in a list."""
        return [self.global_block()]

    def block(self, index: int) -> GlobalBlock:
        """One of `blocks`."""
        return self.blocks[index]

    def global_seed(self, seed: int = 0) -> None:
        """Set `random_seed`."""
        self.random_seed, self._has_run = seed, False

    def num_ops(self) -> int:
        """The number of inputs, held tensors and outermost calls."""
        return self.global_block().num_ops()

    def list_vars(self) -> list[Tensor]:
        """The inputs, the held tensors, and the results of the outermost calls."""
        return [x for operator in self.global_block().ops for x in operator.results()]

    def all_parameters(self) -> list[Tensor]:
        """The parameters, in the order in which they were made or first used."""
        held = (*self._startup.tensors.values(), *self.graph.captures.values())
        return [x for x in dict.fromkeys(held) if isinstance(x, EagerParamBase)]

    def parameters_num(self) -> int:
        """The number of parameters."""
        return len(self.all_parameters())

    def get_all_parameter_values(self) -> dict[str, Tensor]:
        """The parameters by name."""
        return {x.name: x for x in self.all_parameters()}

    def get_parameter_value_by_name(self, name: str) -> Tensor:
        """The parameter of this name."""
        if (found := self.get_all_parameter_values().get(name)) is None:
            raise invalid_argument(f"the program has no parameter named {name!r}.")
        return found

    def get_output_value_by_name(self, name: str) -> Tensor:
        """The variable of this name."""
        return self._builder.find(name)

    def get_value_by_op_id(self, op_ids: int | list[int]) -> list[Tensor]:
        """The results of the calls with these ids."""
        wanted = op_ids if isinstance(op_ids, list | tuple) else [op_ids]
        return [x for op in self.global_block().ops if op.id() in wanted for x in op.results()]

    def set_parameters_from(self, other: Program) -> None:
        """Give each parameter the value of its namesake in another program."""
        self.set_state_dict(other.state_dict("param"))

    def state_dict(self, mode: str = "all", scope: Scope | None = None) -> dict[str, Tensor]:
        """The lasting tensors by name. They are not copied.

        Args:
            mode: `"param"` for the parameters, `"opt"` for the rest, or `"all"`.
            scope: Whose values to take; by default, the global scope's.
        """
        if mode not in ("param", "opt", "all"):
            raise invalid_argument(f"mode must be 'param', 'opt' or 'all', but is {mode!r}.")
        state = self.persistables(scope)
        for optimizer in self._optimizers():
            optimizer._create_accumulators(None, optimizer._all_parameters())
            state |= {k: x for k, x in optimizer.state_dict().items() if isinstance(x, Tensor)}
        return {
            name: x
            for name, x in state.items()
            if mode == "all" or isinstance(x, EagerParamBase) == (mode == "param")
        }

    def _optimizers(self) -> list[Any]:
        return [call.args[0] for call in self.graph.body.calls if call.function is calls.step]

    def set_state_dict(self, state_dict: Mapping[str, Any], scope: Scope | None = None) -> None:
        """Copy values into the lasting tensors of the same names; other entries are passed over.

        Args:
            state_dict: Tensors or arrays by name.
            scope: Whose values to change; by default, the global scope's.
        """
        if not isinstance(state_dict, Mapping):
            raise invalid_type(f"state_dict must be a dict, but is a {type(state_dict).__name__}.")
        pairs = [
            (name, x, _C.from_array(np.array(state_dict[name])))
            for name, x in self.state_dict("all", scope).items()
            if name in state_dict
        ]
        for name, x, value in pairs:
            if (x.shape, x.dtype) != (value.shape, value.dtype):
                raise invalid_argument(
                    f"{name} is {x.dtype.label}{list(x.shape)}, but the state has "
                    f"{value.dtype.label}{list(value.shape)} for it."
                )
        for _, x, value in pairs:
            _C.set_value(x, value)
        self._startup.drawn_up_to = None

    def to_string(self, throw_on_error: bool = True, with_details: bool = False) -> str:
        """The same as `str(program)`."""
        return str(self)

    def __str__(self) -> str:
        return describe(self.graph)

    __repr__ = __str__


_defaults = [(Program(), Program())]


def default_main_program() -> Program:
    """The program that operators are added to in static mode.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     paddle.static.default_main_program() is main
        True
    """
    return _defaults[-1][0]


def default_startup_program() -> Program:
    """The program that gives new parameters their first values.

    Examples:
        >>> paddle.static.Executor().run(paddle.static.default_startup_program())
        []
    """
    return _defaults[-1][1]


def enable_static() -> None:
    """Add this thread's operator calls to the default main program instead of running them.

    Examples:
        >>> paddle.enable_static()
        >>> paddle.in_dynamic_mode()
        False
        >>> paddle.disable_static()
    """
    set_tracer(default_main_program()._builder)


@contextlib.contextmanager
def program_guard(main_program: Program, startup_program: Program | None = None) -> Iterator[None]:
    """Build other programs than the default ones for a while.

    Args:
        main_program: Gets the operator calls.
        startup_program: Gets the initialisation of parameters; by default, the present one.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     _ = paddle.static.data("x", [2]) * 2
        >>> main.num_ops()
        2
    """
    startup = default_startup_program() if startup_program is None else startup_program
    for program in (main_program, startup):
        if not isinstance(program, Program):
            raise invalid_type(f"program_guard: expected a Program, but got {program!r}.")
    _defaults.append((main_program, startup))
    _follow_defaults()
    try:
        yield
    finally:
        _defaults.pop()
        _follow_defaults()


def _follow_defaults() -> None:
    if isinstance(active_tracer(), Builder):
        enable_static()


def builder(call: str) -> Builder:
    """The tracer of the program that is being built."""
    tracer = active_tracer()
    if not isinstance(tracer, Builder):
        raise failed_assertion(f"{call} needs static mode; call paddle.enable_static() first.")
    return tracer
