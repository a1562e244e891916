"""A saved model as a layer."""

from __future__ import annotations

import functools
import glob
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import paddle
from paddle import Tensor
from paddle._graph.formats import read_model
from paddle._graph.interpreter import Routine
from paddle._graph.ir import Graph, Value, leaves
from paddle._graph.plans import with_plans
from paddle._graph.replay import traceable
from paddle._graph.tracer import active_tracer, tracing
from paddle.framework.parameter import Parameter
from paddle.jit._saving import check_options, input_specs_of
from paddle.nn import Layer
from paddle.static import InputSpec

if TYPE_CHECKING:
    from paddle.static import Program

__all__ = ["TranslatedLayer", "load"]

_PROGRAM_SUFFIXES = (".json", ".pdmodel")


def _checked_input(x: Any, value: Value) -> Tensor:
    x = paddle.to_tensor(x) if isinstance(x, np.ndarray) else x
    if not isinstance(x, Tensor):
        raise TypeError(f"the input {value.name} must be a Tensor or an array, but is {x!r}.")
    if value.shape is not None and len(value.shape) != x.ndim:
        raise ValueError(
            f"(InvalidArgument) the input {value.name} was saved with shape {list(value.shape)}, "
            f"but has shape {list(x.shape)}."
        )
    return x


class TranslatedLayer(Layer):
    """What `jit.load` returns: a layer that runs saved graphs, and can be trained further.

    Dropout and batch norm stay as they were saved, whatever `train` and `eval` say.

    Args:
        programs: The graph of each method.
        persistable_vars: The weights by name. They replace the graphs' own, which lets methods
            share them.

    Examples:
        >>> paddle.jit.save(nn.Linear(3, 2), "linear", [paddle.ones([1, 3])])
        >>> layer = paddle.jit.load("linear")
        >>> layer(paddle.ones([1, 3])).sum().backward()
        >>> [p.grad.shape for p in layer.parameters()]
        [paddle.Size([2]), paddle.Size([3, 2])]
    """

    def __init__(
        self, programs: Mapping[str, Graph], persistable_vars: Mapping[str, Tensor]
    ) -> None:
        if not isinstance(programs, Mapping) or not isinstance(persistable_vars, Mapping):
            raise TypeError("a TranslatedLayer is made by jit.load, from two dictionaries.")
        super().__init__()
        self._graphs, self._keys = dict(programs), {}
        self._routines: dict[str, Routine] = {}
        for number, (name, x) in enumerate(sorted(persistable_vars.items())):
            self._keys[name] = key = f"param_{number}"
            self.add_parameter(key, Parameter(x, name=name, trainable=not x.stop_gradient))
        for method in programs.keys() - {"forward"}:
            if hasattr(self, method):
                raise ValueError(
                    f"a saved method cannot be named {method!r}: every layer has that."
                )
            setattr(self, method, functools.partial(self._run, method))
        self.eval()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_routines": {}}

    def _graph(self, method: str) -> Graph:
        if method not in self._graphs:
            raise ValueError(f"the model has no method {method!r}, only {list(self._graphs)}.")
        graph = self._graphs[method]
        captures = {
            value: getattr(self, self._keys[value.name]) if value.name in self._keys else x
            for value, x in graph.captures.items()
        }
        return Graph(graph.body, captures)

    def _run(self, method: str, /, *inputs: Any) -> Any:
        graph, given = self._graph(method), leaves(inputs)
        parameters = graph.body.parameters
        if len(given) != len(parameters):
            names = [value.name for value in parameters]
            raise ValueError(f"{method} takes the inputs {names}, but was given {len(given)}.")
        tensors = tuple(map(_checked_input, given, parameters))
        results = self._routine(method).run(graph.captures, tensors)
        return results[0] if len(results) == 1 else results

    def _routine(self, method: str) -> Routine:
        body = self._graphs[method].body
        if active_tracer() is not None:
            return traceable(body)
        if method not in self._routines:
            self._routines[method] = Routine(with_plans(body, differentiates=True))
        return self._routines[method]

    def forward(self, *inputs: Any) -> Any:
        """Run the saved `forward`. Several results come as a list."""
        return self._run("forward", *inputs)

    def program(self, method_name: str = "forward") -> Program:
        """The `static.Program` of a saved method.

        Args:
            method_name: The method.

        Examples:
            >>> paddle.jit.save(nn.ReLU(), "relu", [paddle.ones([1])])
            >>> "relu" in str(paddle.jit.load("relu").program())
            True
        """
        return paddle.static.Program.from_graph(self._graph(method_name))

    def _input_spec(self, method_name: str = "forward") -> list[InputSpec]:
        return input_specs_of(self._graph(method_name))


def _files_of(prefix: str) -> tuple[str, str | None] | None:
    programs = [prefix + suffix for suffix in _PROGRAM_SUFFIXES if os.path.isfile(prefix + suffix)]
    weights = prefix + ".pdiparams"
    return (programs[0], weights if os.path.exists(weights) else None) if programs else None


def _is_program(path: Path) -> bool:
    """Settings and vocabularies are often kept beside a model, also as JSON."""
    with path.open("rb") as file:
        return path.suffix == ".pdmodel" or (
            path.suffix == ".json" and b'"base_code"' in file.read(256)
        )


def _find_methods(path: str, configs: dict[str, Any]) -> dict[str, tuple[str, str | None]]:
    """The program file and the weights of each method."""
    prefixes = {"forward": path}
    for file in map(Path, glob.glob(f"{glob.escape(path)}.*.*")):
        method = file.stem[len(Path(path).name) + 1 :]
        if method.isidentifier() and file.is_file() and _is_program(file):
            prefixes[method] = f"{path}.{method}"
    found = {method: files for method, each in prefixes.items() if (files := _files_of(each))}
    if found or not os.path.isdir(path):
        return found
    names = [configs.get("model_filename") or "__model__.json", "__model__"]
    weights = os.path.join(path, configs.get("params_filename") or "")
    programs = list(filter(os.path.isfile, (os.path.join(path, name) for name in names)))
    return {"forward": (programs[0], weights)} if programs else {}


def load(path: str | os.PathLike[str], **configs: Any) -> TranslatedLayer:
    """Load a model that `jit.save` or `static.save_inference_model` wrote, here or upstream.

    Args:
        path: The files' path without a suffix, or a directory in the older layout.
        **configs: `model_filename` and `params_filename` name the files in such a directory.

    Returns:
        A layer in evaluation mode, with a method for each that was saved.

    Examples:
        >>> paddle.jit.save(lambda x: x * 2, "double", [paddle.static.InputSpec([None])])
        >>> paddle.jit.load("double")(paddle.ones([2])).tolist()
        [2.0, 2.0]
    """
    check_options(configs, ("model_filename", "params_filename"), "jit.load")
    if not (methods := _find_methods(path := os.fspath(path), configs)):
        raise ValueError(f"there is no model at {path!r}: {path}.json does not exist.")
    with tracing(None):
        graphs = {method: read_model(*files) for method, files in methods.items()}
        captures = (item for graph in graphs.values() for item in graph.captures.items())
        return TranslatedLayer(graphs, {value.name: x for value, x in captures if value.name})
