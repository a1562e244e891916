"""Saving and loading programs: their state for further training, and models for inference."""

from __future__ import annotations

import io
import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

import paddle
from paddle import Tensor
from paddle._errors import failed_assertion, invalid_argument, invalid_type, precondition_not_met
from paddle._files import discard, replacing, together
from paddle._graph import control
from paddle._graph.formats import read_model, write_model
from paddle._graph.formats.parameters import read_parameters, write_parameters
from paddle._graph.formats.program import Var
from paddle._graph.formats.reading import build_graph, read_program
from paddle._graph.formats.writing import export
from paddle._graph.ir import Block, Graph, Value, values_in
from paddle._graph.pruning import pruned
from paddle._graph.tracer import tracing
from paddle.framework.parameter import EagerParamBase
from paddle.static.executor import CompiledProgram, Executor
from paddle.static.program import Program, default_main_program

if TYPE_CHECKING:
    from paddle._typing import Array

__all__ = [
    "deserialize_persistables",
    "deserialize_program",
    "load",
    "load_from_file",
    "load_inference_model",
    "load_program_state",
    "normalize_program",
    "save",
    "save_inference_model",
    "save_to_file",
    "serialize_persistables",
    "serialize_program",
    "set_program_state",
]

PathLike: TypeAlias = str | os.PathLike[str]
Variables: TypeAlias = Tensor | Sequence[Tensor]

# These tell Paddle which of its own annotations to keep; our programs have none.
_HINTS = ("clip_extra", "legacy_format", "skip_prune_program")


def _program(program: object) -> Program:
    if isinstance(program, CompiledProgram):
        return program._program
    if not isinstance(program, Program):
        raise invalid_type(f"program must be a Program, but is {program!r}.")
    return program


def _prefix(path: object) -> str:
    if not isinstance(path, str | os.PathLike) or not os.path.basename(path):
        raise invalid_argument(f"the path must end in a file name, but is {path!r}.")
    return os.fspath(path)


def _refuse_other_keywords(kwargs: Mapping[str, object], *known: str) -> None:
    if unknown := sorted(kwargs.keys() - known):
        raise invalid_argument(f"unexpected keyword argument {unknown[0]!r}.")


def _values(program: Program, variables: Variables, name: str) -> list[Value]:
    listed: list[Any] = list(variables) if isinstance(variables, list | tuple) else [variables]
    if not all(isinstance(x, Tensor) for x in listed):
        raise invalid_argument(f"{name} must be a variable or a list of them, not {variables!r}.")
    return [program.value(x) for x in listed]


def inference_graph(feed_vars: Variables, fetch_vars: Variables, **kwargs: Any) -> Graph:
    """What computes `fetch_vars` from `feed_vars`, outside training."""
    _refuse_other_keywords(kwargs, "program", *_HINTS)
    given = kwargs.get("program")
    program = default_main_program() if given is None else _program(given)
    with tracing(None):
        inputs = _values(program, feed_vars, "feed_vars")
        outputs = _values(program, fetch_vars, "fetch_vars")
        program.persistables()
        graph = program.clone(for_test=True).graph
    known, calls = {*inputs, *graph.captures}, []
    for call in graph.body.calls:
        is_replaced = any(value in inputs for value in call.outputs())
        is_needless = is_replaced or call.function is control.set_stop_gradient
        if not is_needless and known.issuperset(call.inputs()):
            calls.append(call)
            known.update(call.outputs())
    if not known.issuperset(outputs):
        needed = pruned(Block(inputs, graph.body.calls, outputs)).free_values()
        missing = [value.name for value in needed if value not in known]
        raise invalid_argument(f"fetch_vars depend on {missing}, which are not among feed_vars.")
    body = pruned(Block(inputs, calls, outputs))
    return Graph(body, {value: graph.captures[value] for value in body.free_values()})


def loaded_program(graph: Graph) -> Program:
    """The program of a graph that came from a file. Its stored tensors are lasting variables."""
    for value, x in graph.captures.items():
        if value.name is not None:
            if not x.stop_gradient:
                x = graph.captures[value] = EagerParamBase.from_tensor(x, name=value.name)
            x.persistable = True
    program = Program.from_graph(graph)
    program.persistables()
    return program


def loaded_model(program_source: PathLike | bytes, params: PathLike | bytes | None) -> list[Any]:
    """What `load_inference_model` returns."""
    with tracing(None):
        program = loaded_program(read_model(program_source, params))
        body = program.graph.body
        fetches = [program.variable(value) for value in values_in(body.results)]
    return [program, [value.name for value in body.parameters], fetches]


def normalize_program(
    program: Program, feed_vars: Variables, fetch_vars: Variables, **kwargs: Any
) -> Program:
    """The part of a program that inference needs. It shares the parameters.

    Args:
        program: The whole program.
        feed_vars: The inputs to keep.
        fetch_vars: The outputs to keep.
        **kwargs: `skip_prune_program`, which cannot change a result.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [2])
        ...     y, unused = x.exp(), x.sin()
        >>> paddle.static.normalize_program(main, [x], [y]).num_ops()
        2
    """
    return Program.from_graph(
        inference_graph(feed_vars, fetch_vars, program=_program(program), **kwargs)
    )


def save_inference_model(
    path_prefix: PathLike,
    feed_vars: Variables,
    fetch_vars: Variables,
    executor: Executor,
    **kwargs: Any,
) -> None:
    """Save what computes `fetch_vars`, as `path_prefix`.json and `path_prefix`.pdiparams.

    Args:
        path_prefix: The files' name without its suffix; missing directories are made.
        feed_vars: The model's inputs.
        fetch_vars: Its outputs.
        executor: Not needed: the values are those of the global scope.
        **kwargs: `program`, which is by default the default main program.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(paddle.static.Program()):
        ...     x = paddle.static.data("x", [None])
        ...     paddle.static.save_inference_model("double", [x], [x * 2], paddle.static.Executor())
    """
    write_model(inference_graph(feed_vars, fetch_vars, **kwargs), _prefix(path_prefix))


def load_inference_model(
    path_prefix: PathLike | None, executor: Executor, **kwargs: Any
) -> list[Any]:
    """Load a model that `save_inference_model` or `jit.save` wrote, also in Paddle 1 or 2.

    Args:
        path_prefix: The files' name without its suffix, or their directory.
        executor: Not needed.
        **kwargs: `model_filename` and `params_filename`, the files' names within the directory. If
            `path_prefix` is None, they are the files' contents.

    Returns:
        The program, the names to feed, and the variables to fetch.

    Examples:
        >>> paddle.enable_static()
        >>> executor = paddle.static.Executor()
        >>> with paddle.static.program_guard(paddle.static.Program()):
        ...     x = paddle.static.data("x", [None])
        ...     paddle.static.save_inference_model("double", [x], [x * 2], executor)
        >>> program, names, outputs = paddle.static.load_inference_model("double", executor)
        >>> executor.run(program, {names[0]: [1.0, 2.0]}, outputs)
        [array([2., 4.], dtype=float32)]
    """
    _refuse_other_keywords(kwargs, "model_filename", "params_filename")
    model, params = kwargs.get("model_filename"), kwargs.get("params_filename")
    if path_prefix is None:
        if not isinstance(model, bytes) or not isinstance(params, bytes | None):
            raise invalid_argument("without path_prefix, the two file names must be bytes.")
        return loaded_model(model, params)
    base = os.fspath(path_prefix)
    stems = [base] if model is None else [os.path.join(base, model), model]
    programs = [stem + suffix for stem in stems for suffix in (".json", ".pdmodel")]
    programs.append(os.path.join(base, model or "__model__"))
    if (found := next(filter(os.path.isfile, programs), None)) is None:
        raise invalid_argument(f"there is no model at {base}: looked for {', '.join(programs)}.")
    if params is not None:
        stores = [os.path.join(base, params) + suffix for suffix in (".pdiparams", "")]
    else:
        stores = [os.path.splitext(found)[0] + ".pdiparams", os.path.join(base, "__params__"), base]
    return loaded_model(found, next(filter(os.path.exists, stores), stores[0]))


def serialize_program(feed_vars: Variables, fetch_vars: Variables, **kwargs: Any) -> bytes:
    """The content of the program file that `save_inference_model` would write.

    Args:
        feed_vars: The model's inputs.
        fetch_vars: Its outputs.
        **kwargs: `program`, which is by default the default main program.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(paddle.static.Program()):
        ...     x = paddle.static.data("x", [2])
        ...     paddle.static.serialize_program([x], [x.exp()])[:12]
        b'{"base_code"'
    """
    return export(inference_graph(feed_vars, fetch_vars, **kwargs))[0]


def serialize_persistables(
    feed_vars: Variables, fetch_vars: Variables, executor: Executor, **kwargs: Any
) -> bytes:
    """The content of the parameter file that `save_inference_model` would write.

    Args:
        feed_vars: The model's inputs.
        fetch_vars: Its outputs.
        executor: Not needed.
        **kwargs: `program`, which is by default the default main program.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(paddle.static.Program()):
        ...     x = paddle.static.data("x", [2])
        ...     paddle.static.serialize_persistables([x], [x.exp()], paddle.static.Executor())
        b''
    """
    _, weights = export(inference_graph(feed_vars, fetch_vars, **kwargs))
    with tracing(None), io.BytesIO() as file:
        write_parameters(weights, file)
        return file.getvalue()


def deserialize_program(data: bytes) -> Program:
    """The program of `serialize_program`. Its weights are 0 until `deserialize_persistables`.

    Args:
        data: The content of a program file.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(paddle.static.Program()):
        ...     x = paddle.static.data("x", [2])
        ...     data = paddle.static.serialize_program([x], [x.exp()])
        >>> paddle.static.deserialize_program(data).num_ops()
        2
    """
    with tracing(None):
        stored = read_program(_bytes(data, "data"))
        zeros = {n: paddle.zeros(var.shape or (), var.dtype) for n, var in stored.stored().items()}
        return loaded_program(build_graph(stored, zeros))


def deserialize_persistables(program: Program, data: bytes, executor: Executor) -> Program:
    """Give a program the weights of `serialize_persistables`, and return it.

    Args:
        program: What `deserialize_program` returned.
        data: The content of a parameter file.
        executor: Not needed.

    Examples:
        >>> program, executor = paddle.static.Program(), paddle.static.Executor()
        >>> paddle.static.deserialize_persistables(program, b"", executor) is program
        True
    """
    with tracing(None):
        held = sorted(_program(program).persistables().items())
        declared = {name: Var(tuple(x.shape), x.dtype.label) for name, x in held}
        program.set_state_dict(read_parameters(declared, io.BytesIO(_bytes(data, "data"))))
    return program


def _bytes(content: object, name: str) -> bytes:
    if not isinstance(content, bytes):
        raise invalid_argument(f"{name} must be bytes, but is a {type(content).__name__}.")
    return content


def save_to_file(path: PathLike, content: bytes) -> None:
    """Write bytes to a file, which is never left half written.

    Args:
        path: The file.
        content: What it is to hold.

    Examples:
        >>> paddle.static.save_to_file("data.bin", b"abc")
    """
    with replacing(path) as scratch:
        Path(scratch).write_bytes(_bytes(content, "content"))


def load_from_file(path: PathLike) -> bytes:
    """The content of a file.

    Args:
        path: The file.

    Examples:
        >>> paddle.static.save_to_file("data.bin", b"abc")
        >>> paddle.static.load_from_file("data.bin")
        b'abc'
    """
    return Path(path).read_bytes()


def save(program: Program, model_path: PathLike, protocol: int = 4, **configs: Any) -> None:
    """Save the parameters as .pdparams, other state as .pdopt, and the forward pass as .json.

    Args:
        program: The program.
        model_path: The files' name without its suffix; missing directories are made.
        protocol: The pickle protocol, from 2 to 4.
        **configs: `pickle_protocol`, an older name of `protocol`.

    Examples:
        >>> paddle.static.save(paddle.static.Program(), "checkpoint")
    """
    _refuse_other_keywords(configs, "pickle_protocol")
    if not os.path.basename(model_path):
        raise failed_assertion(f"model_path must end in a file name, but is {model_path!r}.")
    program, prefix = _program(program), os.fspath(model_path)
    with tracing(None), together():
        for suffix, part in ((".pdparams", "param"), (".pdopt", "opt")):
            arrays = {name: x.numpy() for name, x in program.state_dict(part).items()}
            paddle.save(arrays, prefix + suffix, configs.get("pickle_protocol", protocol))
        graph = program.clone(for_test=True).graph
        calls = graph.body.calls
        read = {v for call in calls if call.results is not None for v in call.inputs()}
        graph.body.results = [v for call in calls for v in call.outputs() if v not in read]
        try:
            save_to_file(prefix + ".json", export(graph)[0])
        except NotImplementedError as error:  # `load` needs only the state.
            discard(prefix + ".json")
            warnings.warn(f"{prefix}.json is not written. {error}", stacklevel=2)


def load_program_state(
    model_path: PathLike, var_list: Sequence[Tensor] | None = None
) -> dict[str, Array]:
    """The arrays that `save` wrote, by name.

    Args:
        model_path: The files' name, with or without a suffix. It may also be a directory with a
            file for each variable, or one file that holds the variables of `var_list`.
        var_list: The variables to read; by default, all.

    Examples:
        >>> paddle.static.save(paddle.static.Program(), "checkpoint")
        >>> paddle.static.load_program_state("checkpoint")
        {}
    """
    path = prefix = os.fspath(model_path)
    for suffix in (".pdparams", ".pdopt", ".pdmodel", ".json"):
        prefix = prefix.removesuffix(suffix)
    state: dict[str, Any] = {}
    with tracing(None):
        if os.path.isfile(prefix + ".pdparams"):
            for file in filter(os.path.isfile, (prefix + ".pdparams", prefix + ".pdopt")):
                state |= paddle.load(file, return_numpy=True)
        elif os.path.exists(path):
            state = _read_unpickled(Path(path), var_list)
        else:
            raise precondition_not_met(f"there is no file {prefix}.pdparams.")
    if var_list is None:
        return state
    _require(state, [x.name for x in var_list], path)
    return {x.name: state[x.name] for x in var_list}


def read_records(path: Path, like: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Tensors like these, from one file of them all or a directory with a file for each."""
    declared = {name: Var(tuple(x.shape), x.dtype.label) for name, x in sorted(like.items())}
    files = (
        {path / n: {n: var} for n, var in declared.items()} if path.is_dir() else {path: declared}
    )
    found: dict[str, Tensor] = {}
    for file, group in files.items():
        with tracing(None), file.open("rb") as stream:
            found |= read_parameters(group, stream)
    return found


def _read_unpickled(path: Path, var_list: Sequence[Tensor] | None) -> dict[str, Array]:
    if var_list is not None:
        found = read_records(path, {x.name: x for x in var_list})
        return {name: x.numpy() for name, x in found.items()}
    if not path.is_dir():
        raise invalid_argument(f"{path} holds no names, so var_list must give them.")
    files = [file for file in path.iterdir() if file.is_file() and file.name != "__model__"]
    return {file.name: np.array(paddle.load(file)) for file in files}


def _require(state: Mapping[str, object], names: Sequence[str], path: PathLike) -> None:
    if missing := [name for name in names if name not in state]:
        raise failed_assertion(f"{os.fspath(path)} has no value for {', '.join(missing)}.")


def load(
    program: Program,
    model_path: PathLike,
    executor: Executor | None = None,
    var_list: Sequence[Tensor] | None = None,
) -> None:
    """Give a program the state that `save` wrote. If any of it does not fit, nothing changes.

    Args:
        program: The program. Each of its parameters must have a value in the files.
        model_path: As for `load_program_state`.
        executor: Not needed.
        var_list: The variables to read; by default, all.

    Examples:
        >>> paddle.static.save(program := paddle.static.Program(), "checkpoint")
        >>> paddle.static.load(program, "checkpoint")
    """
    program, state = _program(program), load_program_state(model_path, var_list)
    with tracing(None):
        if var_list is None:
            _require(state, list(program.state_dict("param")), model_path)
        program.set_state_dict(state)


def set_program_state(program: Program, state_dict: Mapping[str, Any]) -> None:
    """Copy values into a program's variables. Entries that it has no use for draw a warning.

    Args:
        program: The program.
        state_dict: Arrays or tensors by name.

    Examples:
        >>> paddle.static.set_program_state(paddle.static.Program(), {})
    """
    with tracing(None):
        _program(program).set_state_dict(state_dict)
        unused = state_dict.keys() - _program(program).state_dict().keys()
    if unused:
        warnings.warn(f"the program has no variables named {sorted(unused)}.", stacklevel=2)
