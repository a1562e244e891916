"""Our own operation, `graph.call`, which can hold any call of a graph.

Its attribute `operator` is a name in a closed table, and `arguments` is JSON in which tensors and
blocks are positions among the operation's operands and regions. Reading evaluates nothing.
"""

from __future__ import annotations

import base64
import importlib
import inspect
import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import paddle
from paddle._graph.formats.importer import Importer, register
from paddle._graph.formats.program import Operation
from paddle._graph.ir import Block, Call, Value
from paddle._op import OPERATORS

CALL = "graph.call"
VERSION = 1

# An operator is named by its namespace and not its file, so that moving it breaks no model.
_NAMESPACES = {
    "tensor": ("paddle.tensor", "paddle.tensor._indexing", "paddle._tensor"),
    "nn": ("paddle.nn",),
    "fft": ("paddle.fft",),
    "signal": ("paddle.signal",),
    "vision": ("paddle.vision",),
    "metric": ("paddle.metric",),
    "geometric": ("paddle.geometric",),
    "incubate": ("paddle.incubate", "paddle.incubate.nn"),
    "static": ("paddle.static",),
    "graph": ("paddle._graph",),
    "custom": ("paddle.utils.cpp_extension",),
}
_GRAPH_CALLS = (
    "paddle._graph.control",
    "paddle._graph.arrays",
    "paddle._graph.detection",
    "paddle._graph.lists",
)
"""The modules whose public functions are calls that only graphs have."""


def _is_within(module: str, packages: Sequence[str]) -> bool:
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def _table(namespace: str) -> dict[str, Callable[..., Any]]:
    packages = _NAMESPACES.get(namespace, ())
    for package in packages:
        importlib.import_module(package)
    members = [f for f in OPERATORS.values() if _is_within(f.__module__, packages)]
    for module in _GRAPH_CALLS if namespace == "graph" else ():
        found = inspect.getmembers(importlib.import_module(module), inspect.isfunction)
        members += [f for name, f in found if f.__module__ == module and name[0] != "_"]
    return {f"{namespace}.{function.__name__}": function for function in members}


class Names:
    """The closed table of operators, filled as its namespaces are needed."""

    def __init__(self) -> None:
        self._functions: dict[str, Callable[..., Any]] = {}

    def _find(self, name: str) -> Callable[..., Any] | None:
        if name not in self._functions or name.startswith("custom."):  # It may be loaded again.
            self._functions |= _table(name.partition(".")[0])
        return self._functions.get(name)

    def function(self, name: str) -> Callable[..., Any]:
        if (found := self._find(name)) is None:
            advice = "; load its extension first" if name.startswith("custom.") else ""
            raise NotImplementedError(f"there is no operator named {name!r}{advice}")
        return found

    def name(self, function: Callable[..., Any]) -> str:
        module = getattr(function, "__module__", None) or ""
        for namespace, packages in _NAMESPACES.items():
            if _is_within(module, packages):
                name = f"{namespace}.{function.__name__}"
                found = self._find(name)
                if found and inspect.unwrap(found) is inspect.unwrap(function):
                    return name
        label = getattr(function, "__name__", function)
        raise NotImplementedError(f"{label} is not an operator that a file can name")


NAMES = Names()


class Encoder:
    """Turns trees into JSON, and gathers the values and blocks that it meets."""

    def __init__(self) -> None:
        self.values: list[Value] = []
        self.blocks: list[tuple[Block, list[Value]]] = []
        """Each block, with the values that it yields."""

    def dumps(self, tree: Any) -> str:
        return json.dumps(self._encode(tree), separators=(",", ":"))

    def _encode(self, tree: Any) -> Any:
        match tree:
            case np.ndarray() | np.generic() if tree.dtype.kind in "biufc":
                content = base64.b64encode(tree.tobytes()).decode()
                kind = "array" if isinstance(tree, np.ndarray) else "scalar"
                return {kind: [tree.dtype.str, list(tree.shape), content]}
            case None | bool() | int() | float() | str():
                return tree
            case Value():
                self.values.append(tree)
                return {"value": len(self.values) - 1}
            case Block():
                inner = Encoder()
                results = inner._encode(tree.results)
                self.blocks.append((tree, inner.values))
                return {"block": [len(self.blocks) - 1, results]}
            case list() | range():
                return [self._encode(item) for item in tree]
            case tuple():
                return {"tuple": self._encode(list(tree))}
            case dict():
                return {"dict": self._encode([list(item) for item in tree.items()])}
            case slice():
                return {"slice": self._encode([tree.start, tree.stop, tree.step])}
            case complex():
                return {"complex": [tree.real, tree.imag]}
            case paddle.dtype():
                return {"dtype": tree.label}
            case np.dtype():
                return {"dtype": tree.name}
            case type() if issubclass(tree, np.number | np.bool_ | int | float | complex):
                return {"dtype": np.dtype(tree).name}
            case paddle.CPUPlace():
                return "cpu"
            case _ if tree is Ellipsis:
                return {"ellipsis": []}
        raise NotImplementedError(f"a file cannot hold the argument {tree!r}")


def _decode(data: Any, value: Callable[[int], Any], blocks: Sequence[Block] = ()) -> Any:
    if isinstance(data, list):
        return [_decode(item, value, blocks) for item in data]
    if not isinstance(data, dict):
        return data
    ((kind, content),) = data.items()
    match kind:
        case "value":
            return value(content)
        case "block":
            block = blocks[content[0]]
            return Block(
                block.parameters, block.calls, _decode(content[1], block.results.__getitem__)
            )
        case "tuple":
            return tuple(_decode(content, value, blocks))
        case "dict":
            return dict(_decode(content, value, blocks))
        case "slice":
            return slice(*_decode(content, value))
        case "complex":
            return complex(*content)
        case "dtype" if isinstance(dtype := vars(paddle).get(content), paddle.dtype):
            return dtype
        case "ellipsis":
            return ...
        case "array" | "scalar":
            dtype, shape, encoded = content
            array = np.frombuffer(base64.b64decode(encoded), str(dtype)).reshape(shape).copy()
            return array if kind == "array" else array[()]
    raise ValueError(f"{data!r} is not an argument")


@register(CALL)
def _call(importer: Importer, operation: Operation) -> Sequence[Any]:
    attributes = operation.attributes
    if attributes["version"] != VERSION:
        raise NotImplementedError(
            f"it is in version {attributes['version']!r} of the dialect, and this release reads "
            f"version {VERSION}"
        )
    function = NAMES.function(attributes["operator"])
    blocks = [importer.block(region) for region in operation.regions]
    operands, results = importer.operands(operation), [Value() for _ in operation.results]
    args, kwargs = _decode(json.loads(attributes["arguments"]), operands.__getitem__, blocks)
    targets = _decode(json.loads(attributes["results"]), results.__getitem__)
    importer.append(Call(function, tuple(args), dict(kwargs), targets, attributes["records_grad"]))
    return results
