"""Writes a layer or a function as model files."""

from __future__ import annotations

import contextlib
import inspect
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import paddle
from paddle import Tensor
from paddle._graph.formats import write_model
from paddle._graph.ir import Graph
from paddle._graph.passes.analysis import all_calls
from paddle._graph.pruning import pruned
from paddle._graph.replay import traceable
from paddle._graph.tracer import NotCapturable
from paddle.jit import _trees
from paddle.jit._arguments import as_inputs, checked_specs, parameter_names
from paddle.jit._capture import Purpose
from paddle.jit._function import StaticFunction, trace
from paddle.jit._program import ConcreteProgram, Input
from paddle.nn import Layer
from paddle.static import InputSpec

__all__ = ["save"]

_OPTIONS = ("output_spec", "input_names_after_prune", "with_hook", "skip_forward")
_HINTS = ("clip_extra", "skip_prune_program", "combine_params")
"""Options that make no difference to what a loaded model computes."""


def check_options(configs: dict[str, Any], known: Sequence[str], call: str) -> None:
    for name in configs.keys() - set(known):
        raise ValueError(f"{call} does not support the option {name!r}; it takes {list(known)}.")


@contextlib.contextmanager
def _in_evaluation_mode(layer: object) -> Iterator[None]:
    if not isinstance(layer, Layer):
        yield
        return
    modes = [(part, part.training) for part in layer.sublayers(include_self=True)]
    layer.eval()
    try:
        yield
    finally:
        for part, training in modes:
            part.training = training


def _named(tree: Any, stem: str) -> Any:
    """`tree` with a name for each input: its own, or else its key or its parameter's."""
    if isinstance(tree, Input):
        spec = tree.spec
        return Input(InputSpec(spec.shape, spec.dtype, spec.name or stem), tree.example)
    if (parts := _trees.split(tree)) is None:
        return tree
    stems = list(tree) if isinstance(tree, dict) else [f"{stem}_{i}" for i in range(len(parts[1]))]
    return _trees.rebuilt(tree, list(map(_named, parts[1], map(str, stems))))


def _owner(function: Any) -> Any:
    return getattr(getattr(function, "dygraph_function", function), "__self__", None)


def _arguments(function: Any, specs: list[Any] | None) -> tuple[list[Any], dict[str, Any]]:
    declared = function.declared_arguments() if isinstance(function, StaticFunction) else None
    if specs is not None:
        declared = as_inputs(tuple(specs)), {}
    elif not declared and (saved := getattr(_owner(function), "_input_spec", None)):
        declared = as_inputs(tuple(saved())), {}  # A loaded model knows its inputs.
    args, kwargs = declared or ((), {})
    try:
        inspect.signature(function).bind(*args, **kwargs)
    except TypeError as error:
        raise ValueError(
            f"input_spec must describe the arguments of {function.__name__} ({error}). Give it to "
            "jit.save or to_static, or call the converted function once."
        ) from None
    stems = parameter_names(function)
    stems += [f"x{number}" for number in range(len(stems), len(args))]
    return list(map(_named, args, stems)), _named(kwargs, "")


def _chosen_outputs(program: ConcreteProgram, function: Any, output_spec: Any) -> list[int]:
    """The positions of the outputs that `output_spec` names."""
    if output_spec is None:
        return list(range(len(program.outputs)))
    known = function.outputs if isinstance(function, StaticFunction) else []
    positions = {id(x): position for position, x in enumerate(known)}
    if not all(id(x) in positions for x in output_spec):
        raise ValueError("output_spec must hold items of the converted function's `outputs`.")
    return [positions[id(x)] for x in output_spec]


def graph_of(layer: Any, function: Any, specs: Any, configs: dict[str, Any]) -> Graph:
    args, kwargs = _arguments(function, specs)
    with _in_evaluation_mode(layer), paddle.enable_grad(), paddle.amp.auto_cast(enable=False):
        target = layer if configs.get("with_hook") else function
        program = trace(target, args, kwargs, Purpose.EXPORT)
    body = program.graph.body
    positions = _chosen_outputs(program, function, configs.get("output_spec"))
    body.results = [body.results[position] for position in positions]
    if not body.results:
        raise ValueError(f"{function.__name__} returns no tensor, so there is nothing to save.")
    body = pruned(body)
    if (kept := configs.get("input_names_after_prune")) is not None:
        body.parameters = [value for value in body.parameters if value.name in kept]
        for value in set(body.free_values()) - set(program.graph.captures):
            raise ValueError(f"the outputs need the input {value.name}, which is not in {kept}.")
    return Graph(body, program.graph.captures)


def input_specs_of(graph: Graph) -> list[InputSpec]:
    return [InputSpec(v.shape or (), v.dtype or "float32", v.name) for v in graph.body.parameters]


def with_types(graph: Graph) -> Graph:
    """An imported graph, in which every value has a shape and a dtype if tracing can find them.

    A file does not declare the values between the calls that one of its operations becomes, and
    writing a call as an operation needs their types.
    """
    if all(value.dtype for call in all_calls(graph.body) for value in call.outputs()):
        return graph
    routine, specs = traceable(graph.body), input_specs_of(graph)
    try:
        return graph_of(None, lambda *inputs: routine.run(graph.captures, inputs), specs, {})
    except (NotCapturable, ValueError, IndexError):
        return graph


def _other_methods(layer: Layer) -> dict[str, StaticFunction]:
    names = (name for name in {*dir(type(layer)), *vars(layer)} if not name.startswith("_static_"))
    converted = (n for n in names if isinstance(inspect.getattr_static(layer, n), StaticFunction))
    return {name: getattr(layer, name) for name in sorted(converted) if name != "forward"}


def save(
    layer: Layer | Callable[..., Any],
    path: str | os.PathLike[str],
    input_spec: Sequence[InputSpec | Tensor | object] | None = None,
    **configs: Any,
) -> None:
    """Save a layer, as it computes in evaluation mode, or a function.

    The program goes to `path.json` and its weights to `path.pdiparams`. Each other method that has
    `to_static` gets files of its own, such as `path.encode.json`. The model returns its tensors in
    one flat list, those of a dict in the order of their keys.

    Args:
        layer: What to save. It need not have been converted, and is left as it was.
        path: The files' path, without a suffix. Missing directories are made.
        input_spec: An `InputSpec`, an example tensor or a Python value for each argument of
            `forward`. By default, what `to_static` was given or last called with.
        **configs: `output_spec` keeps only some of `forward.outputs`, and `input_names_after_prune`
            only some inputs. `with_hook` includes the layer's own hooks; `skip_forward` saves only
            the other methods.

    Examples:
        >>> spec = paddle.static.InputSpec([None, 3], "float32")
        >>> paddle.jit.save(nn.Linear(3, 2), "model/linear", [spec])
        >>> paddle.jit.load("model/linear")(paddle.ones([5, 3])).shape
        paddle.Size([5, 2])
    """
    if not callable(layer):
        raise TypeError(f"jit.save takes a Layer or a function, but got {layer!r}.")
    given = {k: v for k, v in configs.items() if v or k != "separate_parameters"}
    check_options(given, _OPTIONS + _HINTS, "jit.save")
    if not os.path.basename(prefix := os.fspath(path)):
        raise ValueError(f"the path must end in a file name, but is {prefix!r}.")
    specs, graphs = checked_specs(input_spec), {}
    if not isinstance(layer, Layer):
        graphs[prefix] = graph_of(_owner(layer), layer, specs, {**configs, "with_hook": False})
    else:
        if not configs.get("skip_forward"):
            graphs[prefix] = graph_of(layer, layer.forward, specs, configs)
        for name, method in _other_methods(layer).items():
            graphs[f"{prefix}.{name}"] = graph_of(layer, method, None, {})
    for each, graph in graphs.items():  # Only now that every method has been captured.
        write_model(graph, each)
