"""Rules for what gives a program its shape: inputs, outputs, weights, lists and control flow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import paddle
from paddle._graph import control
from paddle._graph.formats.importer import Importer, register, value_of
from paddle._graph.formats.program import PARAMETER, Operation


@register(PARAMETER)
def _parameter(importer: Importer, operation: Operation) -> Sequence[Any]:
    attributes = operation.attributes
    if not attributes["persistable"]:
        return [None]
    x = importer.weights[attributes["name"]]
    x.name, x.stop_gradient = attributes["name"], attributes["stop_gradient"]
    return [importer.capture(x, attributes["name"])]


@register("1.data", "1.feed")
def _input(importer: Importer, operation: Operation) -> Sequence[Any]:
    value = value_of(operation.results[0], operation.attributes["name"])
    importer.graph.body.parameters.append(value)
    return [value]


@register("1.fetch")
def _output(importer: Importer, operation: Operation) -> Sequence[Any]:
    (value,) = importer.tensors(importer.operands(operation))
    if value.name is not None or value in importer.graph.captures:  # It needs a name of its own.
        source, value = value, importer.call(paddle.assign, value)
        value.shape, value.dtype = source.shape, source.dtype
    value.name = operation.attributes["name"]
    importer.outputs[operation.attributes["col"]] = value
    return [value]


@register("0.combine")
def _combine(importer: Importer, operation: Operation) -> Sequence[Any]:
    return [importer.operands(operation)]


@register("0.split")
def _split(importer: Importer, operation: Operation) -> Sequence[Any]:
    return list(importer.operands(operation)[0])


@register("0.slice")
def _item(importer: Importer, operation: Operation) -> Sequence[Any]:
    return [importer.operands(operation)[0][operation.attributes["index"]]]


@register("1.if")
def _if(importer: Importer, operation: Operation) -> Sequence[Any]:
    (condition,) = importer.operands(operation)
    on_true, on_false = map(importer.block, operation.regions)
    return importer.call_many(len(operation.results), control.if_, condition, on_true, on_false)


@register("1.while")
def _while(importer: Importer, operation: Operation) -> Sequence[Any]:
    condition, *state = importer.operands(operation)
    (body,) = map(importer.block, operation.regions)
    return importer.call_many(len(state), control.while_, condition, body, state)
