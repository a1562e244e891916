"""Derivatives of values that are already computed. Each can be differentiated again."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import paddle
from paddle import Tensor
from paddle._errors import invalid_type, precondition_not_met

Tensors: TypeAlias = Tensor | Sequence[Tensor]

_prim_enabled = False


def enable_prim() -> None:
    """Set the flag that `prim_enabled` reads. Every operator has derivatives of any order anyway.

    Examples:
        >>> enable_prim()
        >>> prim_enabled()
        True
        >>> disable_prim()
    """
    global _prim_enabled
    _prim_enabled = True


def disable_prim() -> None:
    """Undo `enable_prim`."""
    global _prim_enabled
    _prim_enabled = False


def prim_enabled() -> bool:
    """Whether `enable_prim` is in force."""
    return _prim_enabled


def listed(values: Tensors, name: str) -> list[Tensor]:
    found = list(values) if isinstance(values, Sequence) else [values]
    if not all(isinstance(each, Tensor) for each in found):
        raise invalid_type(f"{name} must be a Tensor or a sequence of some, but is {values!r}.")
    return found


def like(model: Tensors, values: Sequence[Tensor]) -> Tensor | tuple[Tensor, ...]:
    """`values` as one tensor or as several, as `model` is."""
    return tuple(values) if isinstance(model, Sequence) else values[0]


def _seeds(given: Tensors | None, partners: list[Tensor]) -> list[Tensor]:
    if given is None:
        return [paddle.ones_like(each) for each in partners]
    seeds = listed(given, "the vector")
    found, wanted = ([list(each.shape) for each in group] for group in (seeds, partners))
    if found != wanted:
        raise precondition_not_met(f"the vector must have the shapes {wanted}, but has {found}.")
    return seeds


def _pull_back(ys: list[Tensor], xs: list[Tensor], seeds: list[Tensor]) -> list[Tensor]:
    """The vector-Jacobian product, with zeros for the inputs that the outputs do not depend on."""
    live = [i for i, y in enumerate(ys) if not y.stop_gradient]
    found: Sequence[Tensor | None] = [None] * len(xs)
    if live:
        # `paddle.grad` refuses an output that appears twice.
        outputs, weights = [ys[i].clone() for i in live], [seeds[i] for i in live]
        found = paddle.grad(outputs, xs, weights, create_graph=True, allow_unused=True)
    return [
        paddle.zeros_like(x).requires_grad_() if slope is None else slope
        for x, slope in zip(xs, found, strict=True)
    ]


def grad(
    outputs: Tensors, inputs: Tensors, grad_outputs: Tensors | None = None
) -> Tensor | tuple[Tensor, ...]:
    """Reverse mode: the gradient of `sum(outputs * grad_outputs)` for each input.

    Args:
        outputs: What was computed.
        inputs: What it was computed from, with `stop_gradient=False`.
        grad_outputs: A weight for each output; by default ones.

    Examples:
        >>> x = paddle.to_tensor([3.0], stop_gradient=False)
        >>> grad(x * x, x).tolist()
        [6.0]
    """
    ys = listed(outputs, "outputs")
    return like(inputs, _pull_back(ys, listed(inputs, "inputs"), _seeds(grad_outputs, ys)))


def forward_grad(
    outputs: Tensors, inputs: Tensors, grad_inputs: Tensors | None = None
) -> Tensor | tuple[Tensor, ...]:
    """Forward mode: how fast each output changes as the inputs move along `grad_inputs`.

    Args:
        outputs: What was computed.
        inputs: What it was computed from, with `stop_gradient=False`.
        grad_inputs: A direction for each input; by default ones.

    Examples:
        >>> x = paddle.to_tensor(3.0, stop_gradient=False)
        >>> forward_grad(paddle.stack([x, x * x]), x).tolist()
        [1.0, 6.0]
    """
    ys, xs = listed(outputs, "outputs"), listed(inputs, "inputs")
    # The pull-back is linear in its seeds, so its own pull-back is the transposed product.
    probes = [paddle.zeros_like(y).requires_grad_() for y in ys]
    return like(outputs, _pull_back(_pull_back(ys, xs, probes), probes, _seeds(grad_inputs, xs)))
