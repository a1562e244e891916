"""The two ways to run a backward pass: into `grad` attributes, or into a list."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from paddle import _C
from paddle._errors import invalid_argument, precondition_not_met
from paddle._tensor import Tensor
from paddle.framework import mode

__all__ = ["backward", "grad"]

Tensors = Tensor | Sequence[Tensor]
Seeds = Tensor | Sequence[Tensor | None] | None


def _listed(values: object) -> list[Any]:
    return list(values) if isinstance(values, list | tuple | set) else [values]


def _is_sparse(value: object) -> bool:
    """Whether `value` is a sparse tensor, whose stored values stand in for it."""
    return hasattr(value, "_pattern")


def _tensors(values: Tensors, name: str) -> list[Tensor]:
    # Upstream asserts on these arguments, so AssertionError is what callers catch.
    listed = [value.values() if _is_sparse(value) else value for value in _listed(values)]
    if not listed or not all(isinstance(value, Tensor) for value in listed):
        raise AssertionError(f"{name} must be a Tensor or a list of some, but is {values!r}.")
    return listed


def _has_duplicates(tensors: list[Tensor]) -> bool:
    return len(set(map(id, tensors))) < len(tensors)


def _seeds(
    seeds: Seeds, outputs: list[Any], name: str, is_known: bool = True
) -> list[Tensor | None]:
    listed = list(seeds) if isinstance(seeds, list | tuple) else [seeds]
    if seeds is None or not listed:
        return [None] * len(outputs)
    if len(listed) != len(outputs):
        raise AssertionError(f"{name} has {len(listed)} entries for {len(outputs)} outputs.")
    if not is_known:  # A graph checks them when it runs.
        return listed  # type: ignore[return-value]
    checked: list[Tensor | None] = []
    for seed, output in zip(listed, outputs, strict=True):
        if _is_sparse(output):
            seed, output = output._seed_from(seed), output.values()
        if not isinstance(seed, Tensor | None):
            raise AssertionError(f"{name} must hold tensors or None, not a {type(seed).__name__}.")
        if seed is not None and seed.shape != output.shape:
            if not seed._numel == output._numel == 1:
                raise AssertionError(
                    f"{name} has shape {list(seed.shape)} for an output of {list(output.shape)}."
                )
            seed = _C.view(seed, output.shape)
        checked.append(None if seed is None else _C.cast(seed, output.dtype))
    return checked


def _dump_graph(outputs: list[Tensor], directory: str) -> None:
    pending = [node for node in map(_C.grad_node, outputs) if node is not None]
    numbers = {node: number for number, node in enumerate(pending)}
    lines = []
    while pending:
        node = pending.pop()
        label = node.name.replace("\\", "\\\\").replace('"', '\\"')
        lines.append(f'  {numbers[node]} [label="{label}"];\n')
        for successor in filter(None, node.next):
            if successor not in numbers:
                numbers[successor] = len(numbers)
                pending.append(successor)
            lines.append(f"  {numbers[node]} -> {numbers[successor]};\n")
    os.makedirs(directory, exist_ok=True)
    with open(os.path.join(directory, "backward_graph.dot"), "w", encoding="utf-8") as file:
        file.writelines(["digraph backward {\n", *lines, "}\n"])


def backward(
    tensors: Tensors,
    grad_tensors: Seeds = None,
    retain_graph: bool = False,
    *,
    dump_backward_graph_path: str | None = None,
) -> None:
    """Add the gradient of `tensors` to the `grad` of each leaf that they were computed from.

    Args:
        tensors: What to differentiate.
        grad_tensors: The gradient that each starts from; None stands for ones.
        retain_graph: Whether to keep the history for another pass.
        dump_backward_graph_path: A directory in which to write the history for Graphviz, as
            `backward_graph.dot`.

    Examples:
        >>> x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
        >>> paddle.autograd.backward([x * 2, x * x])
        >>> x.grad.tolist()
        [4.0, 6.0]
    """
    outputs = _tensors(tensors, "backward: tensors")
    if _has_duplicates(outputs):
        raise AssertionError("backward: tensors holds the same tensor twice.")
    seeds = _seeds(grad_tensors, _listed(tensors), "backward: the starting gradient")
    if dump_backward_graph_path is not None:
        _dump_graph(outputs, dump_backward_graph_path)
    _C.backward(outputs, seeds, bool(retain_graph))


def grad(
    outputs: Tensors,
    inputs: Tensors,
    grad_outputs: Seeds = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool = False,
    no_grad_vars: Tensors | set[Tensor] | None = None,
    *,
    dump_backward_graph_path: str | None = None,
) -> list[Tensor]:
    """The gradient of the sum of `outputs` with respect to each input. No `grad` changes.

    Args:
        outputs: What to differentiate.
        inputs: What to differentiate with respect to; they need not be leaves.
        grad_outputs: The gradient that each output starts from; None stands for ones.
        retain_graph: Whether to keep the history for another pass; by default `create_graph`.
        create_graph: Whether the gradients record their own history, for higher derivatives.
        only_inputs: Must be True.
        allow_unused: Whether an input that the outputs do not depend on gives None, or an error.
        no_grad_vars: Tensors that no gradient passes through.
        dump_backward_graph_path: A directory in which to write the history for Graphviz.

    Examples:
        >>> x = paddle.to_tensor(2.0, stop_gradient=False)
        >>> (slope,) = paddle.grad(x**3, x, create_graph=True)
        >>> slope.item(), paddle.grad(slope, x)[0].item()
        (12.0, 12.0)
    """
    ends, starts = _tensors(outputs, "grad: outputs"), _tensors(inputs, "grad: inputs")
    recorder = mode.active.recorder
    seeds = _seeds(grad_outputs, _listed(outputs), "grad: grad_outputs", is_known=recorder is None)
    if not only_inputs:
        raise AssertionError("grad: only_inputs must be True; use backward to fill every `grad`.")
    if _has_duplicates(ends) or _has_duplicates(starts):
        raise precondition_not_met("grad: outputs or inputs hold a duplicate tensor.")
    is_blocking = isinstance(no_grad_vars, Tensor) or bool(no_grad_vars)
    blocked = _tensors(no_grad_vars, "grad: no_grad_vars") if is_blocking else []  # type: ignore[arg-type]
    if dump_backward_graph_path is not None:
        _dump_graph(ends, dump_backward_graph_path)
    retain = create_graph if retain_graph is None else retain_graph
    if recorder is None:
        results = _C.grad(ends, starts, seeds, bool(retain), bool(create_graph), blocked)
    else:
        results = recorder.gradients(ends, starts, seeds, blocked)
        if not create_graph:
            results = [None if result is None else result.detach() for result in results]
    for position, result in enumerate(results):
        if result is None and not allow_unused:
            cause = "has stop_gradient=True" if starts[position].stop_gradient else "is not used"
            raise invalid_argument(
                f"grad: input {position} does not appear in the backward graph, since it {cause}; "
                "pass allow_unused=True to get None for it."
            )
        if result is not None and create_graph and result.stop_gradient:
            # Even a constant gradient may be differentiated again.
            results[position] = _C.detach(result).requires_grad_()
    gradients: list[Any] = [
        given._holding(result) if result is not None and _is_sparse(given) else result
        for given, result in zip(_listed(inputs), results, strict=True)
    ]
    return gradients
