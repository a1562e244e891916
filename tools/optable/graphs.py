"""Runs a row's operator as a graph, or as a plan. Both are made from tensors without elements."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import paddle
from optable.calls import leaves, map_leaves
from paddle import _C
from paddle._graph.inference import Probes
from paddle._graph.interpreter import as_function
from paddle._graph.ir import DYNAMIC, Graph
from paddle._graph.tracer import Tracer, tracing


def _assert_inferred(declared: Any, actual: Any) -> None:
    for value, x in zip(leaves(declared), leaves(actual), strict=True):
        if isinstance(x, paddle.Tensor):
            assert value.dtype == x.dtype, f"inferred {value.dtype} for {x.dtype}"
            fits = len(value.shape) == x.ndim and all(
                n in (DYNAMIC, size) for n, size in zip(value.shape, x.shape, strict=True)
            )
            assert fits, f"inferred the shape {value.shape} for {tuple(x.shape)}"


def trace(op: Callable[..., Any], args: Any, kwargs: Any) -> tuple[Graph, list[paddle.Tensor]]:
    """The graph of one call, and the tensors among the arguments, which are its inputs."""
    tracer, inputs = Tracer(), []

    def declare(leaf: Any) -> Any:
        if not isinstance(leaf, paddle.Tensor):
            return leaf
        inputs.append(leaf)
        probes = Probes.of_spec(leaf.shape, leaf.dtype).like(leaf.dtype, leaf.stop_gradient)
        return tracer.add_parameter(probes)

    given, named = map_leaves(declare, [args, kwargs])
    with tracing(tracer):
        tracer.graph.body.results = tracer.values(op(*given, **named))
    return tracer.graph, inputs


def as_graph(op: Callable[..., Any]) -> Callable[..., Any]:
    """`op` by way of a graph, whose inferred shapes and dtypes must turn out to be right."""

    @functools.wraps(op)
    def run(*args: Any, **kwargs: Any) -> Any:
        graph, inputs = trace(op, args, kwargs)
        result = as_function(graph)(*inputs)
        _assert_inferred(graph.body.results, result)
        return result

    return run


def as_plan(op: Callable[..., Any]) -> Callable[..., Any]:
    """`op` by way of a plan, unless the recorder says why there can be none."""

    @functools.wraps(op)
    def run(*args: Any, **kwargs: Any) -> Any:
        form: Any = None

        def tensors_in(tree: Any) -> list[paddle.Tensor]:
            return [x for x in leaves(tree) if isinstance(x, paddle.Tensor)]

        def replaced(tree: Any, tensors: list[Any], kind: Any) -> Any:
            rest = iter(tensors)
            return map_leaves(lambda x: next(rest) if isinstance(x, kind) else x, tree)

        def rehearse(placeholders: list[paddle.Tensor], check: object) -> list[paddle.Tensor]:
            nonlocal form
            given, named = replaced([args, kwargs], placeholders, paddle.Tensor)
            result = op(*given, **named)
            form = map_leaves(lambda x: ... if isinstance(x, paddle.Tensor) else x, result)
            return tensors_in(result)

        inputs = tensors_in([args, kwargs])
        try:
            results = _C.Plan(rehearse, inputs).run(inputs)
        except (RuntimeError, ValueError) as error:  # A placeholder with a gradient is a leaf.
            assert "a compiled call cannot do this" in str(error) or "leaf tensor" in str(error)
            results = None
        return op(*args, **kwargs) if results is None else replaced(form, results, type(...))

    return run
