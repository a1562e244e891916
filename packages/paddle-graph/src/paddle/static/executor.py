"""Running programs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import paddle
from paddle import _C, Tensor
from paddle._backports import add_note
from paddle._errors import invalid_argument, invalid_type, precondition_not_met
from paddle._graph import calls, control
from paddle._graph.devices import settle
from paddle._graph.interpreter import Routine
from paddle._graph.ir import DYNAMIC, Block, Call, Value, leaves
from paddle._graph.plans import with_plans
from paddle._graph.pruning import pruned
from paddle._graph.tracer import tracing
from paddle.device import device_guard
from paddle.framework.place import device_name, place_of
from paddle.static.lod import LENGTHS, LoDTensor
from paddle.static.program import Program, default_main_program
from paddle.static.scope import Scope, global_scope

if TYPE_CHECKING:
    from paddle._typing import PlaceLike

__all__ = ["BuildStrategy", "CompiledProgram", "Executor"]


class MissingFeed(KeyError, ValueError):
    """Programs catch either type."""

    __str__ = ValueError.__str__


class BuildStrategy:
    """Hints on how to optimise a program, none of which can change its results.

    Examples:
        >>> strategy = paddle.static.BuildStrategy()
        >>> strategy.enable_inplace = True
    """

    class ReduceStrategy:
        AllReduce, Reduce = 0, 1

    allow_cuda_graph_capture = async_mode = build_cinn_pass = cache_runtime_context = False
    enable_addto = enable_auto_fusion = enable_inplace = memory_optimize = False
    fuse_adamw = fuse_all_optimizer_ops = fuse_all_reduce_ops = fuse_broadcast_ops = False
    fuse_bn_act_ops = fuse_bn_add_act_ops = fuse_elewise_add_act_ops = fuse_gemm_epilogue = False
    fuse_dot_product_attention = fuse_relu_depthwise_conv = fuse_resunit = False
    fused_attention = fused_feedforward = sequential_run = sync_batch_norm = False
    debug_graphviz_path = ""
    reduce_strategy = ReduceStrategy.AllReduce


class CompiledProgram:
    """A program with a `BuildStrategy`. It runs as the program itself does.

    Args:
        program_or_graph: The program.
        build_strategy: The hints.

    Examples:
        >>> paddle.static.Executor().run(paddle.static.CompiledProgram(paddle.static.Program()))
        []
    """

    def __init__(self, program_or_graph: Program, build_strategy: BuildStrategy | None = None):
        if not isinstance(program_or_graph, Program):
            raise invalid_type(f"CompiledProgram: expected a Program, not {program_or_graph!r}.")
        self._program, self._build_strategy = program_or_graph, build_strategy


class _Prepared(NamedTuple):
    routine: Routine
    inputs: list[Value]
    differentiates: bool


def _has_gradient_call(block: Block) -> bool:
    return any(
        call.function is calls.gradients
        or any(_has_gradient_call(x) for x in leaves(call.args) if isinstance(x, Block))
        for call in block.calls
    )


def _prepare(program: Program, fetched: list[Value], steps: set[int] | None) -> _Prepared:
    body = program.graph.body
    marks = [call for call in body.calls if call.function is control.set_stop_gradient]
    left_out = {call for call in body.calls if call.function is calls.step}
    left_out = set() if steps is None else {call for call in left_out if id(call) not in steps}
    left_out.update(marks)
    kept = pruned(Block([], [call for call in body.calls if call not in left_out], fetched))
    # `stop_gradient` matters only on the values that are computed anyway.
    live = {*kept.free_values(), *(value for call in kept.calls for value in call.outputs())}
    chosen = {*kept.calls, *(call for call in marks if call.args[0] in live)}
    block = Block([], [call for call in body.calls if call in chosen], fetched)
    inputs = [value for value in block.free_values() if value not in program.graph.captures]
    for value in inputs:
        if value not in body.parameters:
            raise invalid_argument(
                f"the variable {value.name or list(value.shape or ())} is not one of this "
                "program: it was made for another, in a branch or a loop, or for training only."
            )
    differentiates = _has_gradient_call(block)
    routine = Routine(with_plans(block, differentiates=differentiates))
    return _Prepared(routine, inputs, differentiates)


def _fed(value: Value, feed: Mapping[str, Any]) -> Tensor:
    name, _, level = (value.name or "").partition(LENGTHS)
    if name not in feed:
        raise MissingFeed(f"(NotFound) the input {name!r} is not fed; feed has {list(feed)}.")
    given = feed[name]
    if level:
        lengths = given.recursive_sequence_lengths() if isinstance(given, LoDTensor) else []
        if len(lengths) <= int(level):
            raise invalid_argument(f"the input {name!r} holds sequences; feed it a LoDTensor.")
        return _C.from_array(np.array(lengths[int(level)], np.int64))
    if isinstance(given, Tensor):
        x = given._copy_to(device_name(None))
    elif isinstance(given, np.ndarray | LoDTensor):
        x = paddle.to_tensor(np.asarray(given))
    else:
        x = paddle.to_tensor(given, value.dtype)
    if value.dtype not in (None, x.dtype):
        raise invalid_argument(f"the input {name!r} is {value.dtype}, but is fed {x.dtype}.")
    return x


def _note_shapes(error: Exception, fed: Mapping[Value, Tensor]) -> None:
    """Shapes are advisory, so a feed of another shape is an error only if the run fails."""
    for value, x in fed.items():
        declared = value.shape
        if declared is not None and (
            len(declared) != x.ndim
            or any(n not in (DYNAMIC, m) for n, m in zip(declared, x.shape, strict=True))
        ):
            add_note(
                error, f"{value.name!r} has shape {list(declared)}, but is fed {list(x.shape)}."
            )


class Executor:
    """Runs programs.

    Args:
        place: The device to run on; by default, the current one at each run. The feeds and the
            program's lasting tensors are moved there.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     y = paddle.static.data("x", [None]) * 2
        >>> paddle.static.Executor().run(main, {"x": [1.0, 2.0]}, [y])
        [array([2., 4.], dtype=float32)]
    """

    def __init__(self, place: PlaceLike | None = None) -> None:
        self._device = None if place is None else device_name(place)
        self.place = place_of(device_name(None)) if place is None else place
        self._closed = False

    def run(
        self,
        program: Program | CompiledProgram | None = None,
        feed: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
        fetch_list: Any = None,
        feed_var_name: str = "feed",
        fetch_var_name: str = "fetch",
        scope: Scope | None = None,
        return_numpy: bool = True,
        use_program_cache: bool = False,
        use_prune: bool = False,
    ) -> list[Any]:
        """Make the calls that the fetched variables need, and all that have side effects.

        Args:
            program: By default, the default main program.
            feed: The inputs by name.
            fetch_list: Variables, parameters or their names.
            feed_var_name: Has no effect.
            fetch_var_name: Has no effect.
            scope: Where the parameters live; by default, in the global scope.
            return_numpy: Whether to return arrays or tensors.
            use_program_cache: Has no effect: a program is always prepared only once.
            use_prune: Whether to skip the optimizers' steps, except those whose `minimize` result
                is in `fetch_list`.

        Returns:
            The value of each fetched variable at the end of the run.

        Examples:
            >>> paddle.enable_static()
            >>> with paddle.static.program_guard(main := paddle.static.Program()):
            ...     y = paddle.arange(3)
            >>> paddle.static.Executor().run(main, fetch_list=[y])
            [array([0, 1, 2])]
        """
        if self._closed:
            raise precondition_not_met("the executor is closed.")
        if isinstance(program, CompiledProgram):
            program = program._program
        program = default_main_program() if program is None else program
        if not isinstance(program, Program):
            raise invalid_type(f"program must be a Program, but is {program!r}.")
        if isinstance(feed, Sequence) and len(feed) == 1:
            feed = feed[0]
        if not isinstance(feed, Mapping | None):
            raise invalid_type(f"feed must be a dict, but is a {type(feed).__name__}.")
        with tracing(None), device_guard(device_name(self._device)):
            wanted, steps = _fetches(program, fetch_list)
            lods = [program.variable(value).lod if not return_numpy else () for value in wanted]
            fetched = [*wanted, *(level.value for lod in lods for level in lod)]
            results = _run(program, feed or {}, fetched, steps if use_prune else None, scope)
            rest = iter(results[len(wanted) :])
            return [
                _returned(result, [next(rest).tolist() for _ in lod], return_numpy)
                for result, lod in zip(results, lods, strict=False)
            ]

    def train_from_dataset(
        self,
        program: Program | CompiledProgram | None = None,
        dataset: Any = None,
        scope: Scope | None = None,
        thread: int = 0,
        debug: bool = False,
        fetch_list: Sequence[Any] | None = None,
        fetch_info: Sequence[str] | None = None,
        print_period: int = 100,
        fetch_handler: Any = None,
    ) -> None:
        """Run a program on each batch of a `distributed.QueueDataset` or `InMemoryDataset`.

        Args:
            program, scope: As for `run`.
            dataset: Its `use_var` are the inputs.
            thread, debug: Hints.
            fetch_list, fetch_info: Values to print, and their labels.
            print_period: The batches from one such line to the next.
            fetch_handler: Its `handler` is then given the values of its `var_dict`.

        Examples:
            >>> dataset = paddle.distributed.QueueDataset()
            >>> paddle.static.Executor().train_from_dataset(paddle.static.Program(), dataset)
        """
        if dataset is None:
            raise precondition_not_met("a dataset is needed.")
        shown, watched = list(fetch_list or ()), getattr(fetch_handler, "var_dict", {})
        labels = fetch_info or [getattr(x, "name", x) for x in shown]
        for number, batch in enumerate(dataset._batches(), 1):
            feed = {variable.name: _of_slot(variable, values) for variable, values in batch}
            results = self.run(program, feed, [*shown, *watched.values()], scope=scope)
            if shown and number % print_period == 0:
                print(", ".join(f"{label}: {x}" for label, x in zip(labels, results, strict=False)))
            if watched and number % print_period == 0:
                fetch_handler.handler(dict(zip(watched, results[len(shown) :], strict=True)))

    def infer_from_dataset(
        self,
        program: Program | CompiledProgram | None = None,
        dataset: Any = None,
        scope: Scope | None = None,
        thread: int = 0,
        debug: bool = False,
        fetch_list: Sequence[Any] | None = None,
        fetch_info: Sequence[str] | None = None,
        print_period: int = 100,
        fetch_handler: Any = None,
    ) -> None:
        """`train_from_dataset`, without the program's gradients and steps.

        Examples:
            >>> dataset = paddle.distributed.QueueDataset()
            >>> paddle.static.Executor().infer_from_dataset(paddle.static.Program(), dataset)
        """
        chosen: Any = getattr(program, "_program", program) or default_main_program()
        options = thread, debug, fetch_list, fetch_info, print_period, fetch_handler
        self.train_from_dataset(chosen.clone(for_test=True), dataset, scope, *options)

    def close(self) -> None:
        """Refuse further runs.

        Examples:
            >>> paddle.static.Executor().close()
        """
        self._closed = True

    def flush(self) -> None:
        """Wait for the device to finish the work of earlier runs.

        Examples:
            >>> paddle.static.Executor().flush()
        """
        paddle.device.synchronize(self._device)


def _fetches(program: Program, fetch_list: Any) -> tuple[list[Value], set[int]]:
    """The values to fetch, and the ids of the steps that are asked for."""
    values, steps = [], set()
    for item in fetch_list if isinstance(fetch_list, list | tuple) else [fetch_list]:
        parts = leaves(item) if fetch_list is not None else []
        if asked := {id(part) for part in parts if isinstance(part, Call)}:
            steps |= asked
        else:
            values += [part if isinstance(part, Value) else program.value(part) for part in parts]
    return values, steps


def _run(
    program: Program,
    feed: Mapping[str, Any],
    fetched: list[Value],
    steps: set[int] | None,
    scope: Scope | None,
) -> list[Any]:
    key = (len(program.graph.body.calls), *fetched, None if steps is None else frozenset(steps))
    if key not in program._routines:
        program._routines[key] = _prepare(program, fetched, steps)
    prepared: _Prepared = program._routines[key]
    fed = {value: _fed(value, feed) for value in prepared.inputs}
    if program.random_seed and not program._has_run:
        paddle.seed(program.random_seed)
    program._has_run = True
    program._startup.run(scope or global_scope())
    for x in program.persistables(scope).values():
        settle(x, device_name(None))
    try:
        with paddle.set_grad_enabled(prepared.differentiates):
            return list(prepared.routine.run(program.graph.captures | fed))
    except Exception as error:
        _note_shapes(error, fed)
        raise


def _of_slot(variable: Any, samples: Sequence[Any]) -> Any:
    """What to feed to an input, from the flat values that each sample has for it."""
    rows = np.concatenate(samples).reshape(-1, *variable.shape[1:])
    if variable.lod:
        width = rows.size // max(len(rows), 1) or 1
        return LoDTensor(rows, [[len(sample) // width for sample in samples]])
    if len(rows) != len(samples):
        raise invalid_argument(f"each sample must fill one row of {variable.name!r}.")
    return rows


def _returned(result: Any, lengths: list[list[int]], as_array: bool) -> Any:
    if isinstance(result, list):
        return [_returned(item, [], as_array) for item in result]
    if lengths:
        return LoDTensor(result.numpy(), lengths)
    return result.numpy() if as_array else _C.clone(_C.detach(result))
