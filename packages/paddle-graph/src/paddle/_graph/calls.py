"""The calls that train or that run the user's Python. Unlike `control`, no file may name them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import paddle
from paddle import _C, Tensor


def gradients(
    targets: Sequence[Tensor],
    inputs: Sequence[Tensor],
    seeds: Sequence[Tensor | None],
    blocked: Sequence[Tensor],
    *,
    create_graph: bool,
    retain_graph: bool,
) -> list[Tensor]:
    """The one gradient call. An input gets zeros if this run took a branch that left it out."""
    ends, starts = [], []
    for target, seed in zip(targets, seeds, strict=True):
        if not target.stop_gradient:
            # A fresh view, since two values of a graph may be one tensor.
            ends.append(_C.view(target, target.shape))
            starts.append(seed)
    wanted = list(dict.fromkeys(x for x in inputs if not x.stop_gradient))
    found: dict[Tensor, Tensor | None] = {}
    if ends and wanted:
        results = paddle.grad(
            ends, wanted, starts, retain_graph, create_graph, True, True, list(blocked)
        )
        found = dict(zip(wanted, results, strict=True))
    return [paddle.zeros_like(x) if (grad := found.get(x)) is None else grad for x in inputs]


def step(optimizer: Any, parameters: Sequence[Tensor], grads: Sequence[Tensor]) -> None:
    optimizer.apply_gradients(list(zip(parameters, grads, strict=True)))


def while_training(update: Callable[..., object], *tensors: Any) -> None:
    """Any other update of lasting state, which a program cloned for testing leaves out."""
    with paddle.no_grad():
        update(*tensors)


def py_layer(layer: Any, /, *args: Any, **kwargs: Any) -> Any:
    return layer.apply(*args, **kwargs)


def register_hook(x: Tensor, hook: Any) -> None:
    if not x.stop_gradient:
        x.register_hook(hook)


Forward = Callable[..., tuple[Sequence[Tensor], Sequence[Tensor]]]


def call_back(
    forward: Forward,
    backward: Callable[[Sequence[Tensor], Sequence[Tensor]], Sequence[Tensor | None]] | None,
    inputs: Sequence[Tensor],
) -> list[Tensor]:
    """`forward(*inputs)` gives the results and what to save for `backward(grads, saved)`.

    It may have side effects, so it is never left out.
    """
    with paddle.no_grad():
        results, saved = forward(*inputs)
    if backward is None or not _C.needs_grad(list(inputs)):
        return [_C.detach(x) for x in results]

    def rule(grads: Any, aliases: list[Tensor]) -> list[Tensor | None]:
        found = dict(enumerate(backward(grads, aliases)))
        return [None if x.stop_gradient else found.get(i) for i, x in enumerate(inputs)]

    return _C.attach_gradient("call_back", list(inputs), list(results), list(saved), rule, True)


def with_gradient(
    forward: Forward, backward: Callable[..., Any] | None, inputs: Sequence[Tensor]
) -> list[Tensor]:
    """`call_back` for two blocks, the first of which finds the inputs by itself."""
    rule = None if backward is None else lambda grads, saved: backward(*grads, *saved)
    return call_back(lambda *_: forward(), rule, inputs)
