"""Turns a program of Paddle's operations, as `jit.save` would write it, into an ONNX model."""

from __future__ import annotations

import copy
import functools
import importlib
import inspect
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

import onnx
from onnx import helper, numpy_helper
from paddle import Tensor
from paddle._errors import unimplemented
from paddle._graph.formats import dialect
from paddle._graph.formats.pir import Tagged
from paddle._graph.formats.program import PARAMETER, Operation, Region, Var

Function = TypeVar("Function", bound=Callable[..., Any])

END = 2**63 - 1
_LARGEST_MODEL = 2**31 - 1
_FAMILIES = (
    "activations",
    "arithmetic",
    "detection",
    "indexing",
    "networks",
    "pooling",
    "resizing",
    "shapes",
)
_RULES: dict[str, tuple[Callable[..., Any], list[str]]] = {}


class NoForm(Exception):
    """ONNX has nothing for an operation with these arguments."""


class Value(NamedTuple):
    """A tensor of the model. The dtype and the shape are known for the operands of a rule."""

    name: str
    dtype: str = ""
    shape: tuple[int, ...] = ()
    elements: np.ndarray[Any, Any] | None = None

    @property
    def rank(self) -> int:
        return len(self.shape)

    def known(self) -> list[Any]:
        if self.elements is None:
            raise NoForm
        return list(self.elements.ravel().tolist())


def rule(names: str, also: str = "") -> Callable[[Function], Function]:
    """Declare `function(builder, *operands, **attributes)` as the rule of some operations.

    It gets only the attributes that it names, and `also`. `kind` is the operation, and `like` its
    first result; `is_read` says for each result whether anything uses it. It returns a value, a
    list of them as one result, or a tuple of several results.
    """

    def declare(function: Function) -> Function:
        wanted = [*inspect.getfullargspec(inspect.unwrap(function)).kwonlyargs, also]
        for name in names.split():
            _RULES[name if "." in name else f"1.{name}"] = function, wanted
        return function

    return declare


def on_images(names: str) -> Callable[[Callable[..., Value]], None]:
    """Declare a rule that knows only channels-first images."""

    def declare(function: Callable[..., Value]) -> None:
        @functools.wraps(function)
        def apply(b: Builder, x: Value, *rest: Any, data_format: str = "NCHW", **named: Any) -> Any:
            if not data_format.endswith("C") or x.rank < 3:
                return function(b, x, *rest, **named)
            order = [0, x.rank - 1, *range(1, x.rank - 1)]
            turned = b.Transpose(x, perm=order)._replace(shape=tuple(x.shape[i] for i in order))
            result = function(b, turned._replace(dtype=x.dtype), *rest, **named)
            return b.Transpose(result, perm=[0, *range(2, x.rank), 1])

        rule(names, also="data_format")(apply)

    return declare


def element_type(dtype: str | None) -> int:
    label = {"float32": "float", "float64": "double"}.get(dtype or "", dtype or "undefined")
    return int(getattr(onnx.TensorProto, label.upper()))


def _untagged(value: Any) -> Any:
    if isinstance(value, Tagged):
        return _untagged(value.value)
    return [_untagged(item) for item in value] if isinstance(value, list | tuple) else value


def _declaration(name: str, var: Var, has_sizes: bool = True) -> onnx.ValueInfoProto:
    sizes = [n if n >= 0 and has_sizes else None for n in var.shape or ()]
    return helper.make_tensor_value_info(name, element_type(var.dtype), sizes)


class Builder:
    """Any ONNX operator is a method: `builder.Add(x, y)`. An integer or a list is an int64."""

    def __init__(self, weights: Mapping[str, Tensor], opset: int) -> None:
        self.opset, self._weights = opset, weights
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[onnx.TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.outputs: list[onnx.ValueInfoProto] = []
        self.missing: set[str] = set()
        self._values: dict[Var, Any] = {}
        self._read: set[Var] = set()
        self._numbers = itertools.count()

    def __getattr__(self, kind: str) -> Callable[..., Value]:
        return lambda *inputs, **attributes: self.node(kind, 1, *inputs, **attributes)[0]

    def fresh(self, stem: str) -> str:
        return f"{stem}/{next(self._numbers)}"

    def node(self, kind: str, count: int, /, *inputs: Any, **attributes: Any) -> list[Value]:
        names = [self._name_of(operand) for operand in inputs]
        while names and not names[-1]:  # ONNX Runtime crashes on some that end in a blank.
            names.pop()
        results = [self.fresh(kind) for _ in range(count)]
        self.nodes.append(helper.make_node(kind, names, results, **attributes))
        return [Value(name) for name in results]

    def _name_of(self, operand: Any) -> str:
        if operand is None:
            return ""
        x = operand if isinstance(operand, Value) else self.constant(operand, "int64")
        if x.name:
            return x.name
        assert x.elements is not None
        name = self.fresh("constant")  # Only now, since many constants end up as attributes.
        self.initializers.append(numpy_helper.from_array(x.elements, name))
        return name

    def constant(self, value: Any, dtype: str) -> Value:
        elements = np.asarray(value).astype(helper.tensor_dtype_to_np_dtype(element_type(dtype)))
        return Value("", dtype, elements.shape, elements)

    def cast(self, x: Value, dtype: str) -> Value:
        if x.elements is not None:
            return self.constant(x.elements, dtype)
        return x if x.dtype == dtype else self.Cast(x, to=element_type(dtype))

    def scalar(self, x: Value, dtype: str | None = None) -> Value:
        """The one element of `x`, without axes."""
        dtype = dtype or x.dtype
        if x.elements is not None:
            return self.constant(x.known()[0], dtype)
        return self.Reshape(self.cast(x, dtype), [])

    def reduce(self, kind: str, x: Value, axes: Sequence[int], keepdim: bool = True) -> Value:
        if kind == "Sum" or self.opset >= 18:
            return self.node(f"Reduce{kind}", 1, x, list(axes), keepdims=keepdim)[0]
        return self.node(f"Reduce{kind}", 1, x, axes=list(axes) or None, keepdims=keepdim)[0]

    def size(self, x: Value, axis: int) -> Value:
        return self.Gather(self.Shape(x), axis)

    def require(self, opset: int) -> None:
        if self.opset < opset:
            raise NoForm(f"below opset {opset}")

    def add_region(self, region: Region) -> None:
        self._read.update(var for operation in region.walk() for var in operation.operands)
        for operation in region.operations:
            try:
                results = self._translated(operation)
            except NoForm as reason:
                name = operation.attributes.get("operator", operation.name)
                self.missing.add(f"{name.rpartition('.')[2]} {reason}".strip())
                results = tuple(
                    [Value("?")] * len(v.items) or Value("?") for v in operation.results
                )
            if type(results) is not tuple:
                results = (results,)
            for var, value in zip(operation.results, results, strict=False):
                self._values[var] = self._described(value, var)

    def _described(self, value: Any, var: Var) -> Any:
        if var.kind == "list":
            return list(map(self._described, value, var.items))
        return value and value._replace(dtype=var.dtype or "", shape=var.shape or ())

    def _translated(self, operation: Operation) -> Any:
        operands = [var and self._values[var] for var in operation.operands]
        attributes = {key: _untagged(value) for key, value in operation.attributes.items()}
        name, results = operation.name, operation.results
        if name == PARAMETER:
            x = self._weights[attributes["name"]]
            wide = x.astype("float32") if x.dtype.label == "bfloat16" else x
            stored = self.constant(wide.numpy(), x.dtype.label)
            return stored._replace(name=self._name_of(stored))
        if name == "1.data":
            self.inputs.append(_declaration(attributes["name"], results[0]))
            return Value(attributes["name"])
        if name in ("1.fetch", "2.yield"):
            return self._add_outputs(operands, operation.operands, attributes.get("name"))
        if name in ("1.if", "1.while"):
            return tuple((self._if if name == "1.if" else self._while)(operation, *operands))
        if name == dialect.CALL or name not in _RULES:
            raise NoForm
        attributes |= {"kind": name.partition(".")[2], "like": results[0]}
        attributes["is_read"] = [var in self._read for var in results]
        function, wanted = _RULES[name]
        given = {key: attributes[key] for key in wanted if key in attributes}
        return function(self, *operands, **given)

    def _add_outputs(self, values: list[Value], declared: list[Var], name: str | None) -> Any:
        for value, var in zip(values, declared, strict=True):
            own = name or self.fresh("result")
            self.nodes.append(helper.make_node("Identity", [self._name_of(value)], [own]))
            self.outputs.append(_declaration(own, var))
            if name is None:  # That of a branch or a loop may differ from run to run.
                self.outputs[-1].type.tensor_type.ClearField("shape")
        return ()

    def _subgraph(self, region: Region, inputs: list[onnx.ValueInfoProto]) -> onnx.GraphProto:
        outer = self.nodes, self.outputs
        self.nodes, self.outputs = [], []
        self.add_region(region)
        graph = helper.make_graph(self.nodes, self.fresh("block"), inputs, self.outputs)
        self.nodes, self.outputs = outer
        return graph

    def _if(self, operation: Operation, condition: Value) -> list[Value]:
        first, second = (self._subgraph(region, []) for region in operation.regions)
        count = len(operation.results)
        return self.node("If", count, condition, then_branch=first, else_branch=second)

    def _while(self, operation: Operation, condition: Value, *state: Value) -> list[Value]:
        (region,) = operation.regions
        turn, going = Var((), "int64"), Var(condition.shape, "bool")
        inputs = []
        for var in (turn, going, *region.arguments):
            self._values[var] = self._described(Value(name := self.fresh("state")), var)
            inputs.append(_declaration(name, var, has_sizes=False))
        body = self._subgraph(region, inputs)
        return self.node("Loop", len(state), None, condition, *state, body=body)


def _check_nodes(model: onnx.ModelProto) -> None:
    """The outputs' shapes are left out: where a size is open, even the rank may be a guess."""
    outputs = model.graph.output
    declared = [copy.deepcopy(output) for output in outputs]
    for output in outputs:
        output.type.tensor_type.ClearField("shape")
    try:
        onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
    except onnx.shape_inference.InferenceError as error:
        reason = str(error).strip().partition("\n")[0]
        raise unimplemented(f"onnx.export: ONNX refuses a dtype or a shape: {reason}") from None
    del outputs[:]
    outputs.extend(declared)


def model_of(program: Region, weights: Mapping[str, Tensor], opset: int) -> onnx.ModelProto:
    for family in _FAMILIES:
        importlib.import_module(f"paddle.onnx._{family}")
    builder = Builder(weights, opset)
    builder.add_region(program)
    if builder.missing:
        names = ", ".join(sorted(builder.missing))
        raise unimplemented(f"onnx.export has no form for these calls of the model: {names}.")
    parts = builder.inputs, builder.outputs, builder.initializers
    opsets = [helper.make_opsetid("", opset)]
    model = helper.make_model(
        helper.make_graph(builder.nodes, "model", *parts),
        opset_imports=opsets,
        ir_version=helper.find_min_ir_version_for(opsets),
        producer_name="paddle",
    )
    if model.ByteSize() > _LARGEST_MODEL:
        raise unimplemented("onnx.export: the model is over 2 GB, which one file cannot hold.")
    _check_nodes(model)
    return model
