"""Derivatives of a function at a point."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import paddle
from paddle import Tensor
from paddle._errors import precondition_not_met
from paddle.incubate.autograd.primapi import Tensors, forward_grad, grad, like, listed

Function: TypeAlias = Callable[..., Tensors]


def _variables(xs: Tensors) -> list[Tensor]:
    """A variable of its own for each argument, even if one tensor is passed twice."""
    return [x.detach().requires_grad_() if x.stop_gradient else x.clone() for x in listed(xs, "xs")]


@paddle.enable_grad()
def vjp(func: Function, xs: Tensors, v: Tensors | None = None) -> tuple[Tensors, Tensors]:
    """The value of `func(*xs)`, and the product of `v` with its Jacobian.

    Args:
        func: Maps tensors to a tensor or a sequence of them.
        xs: Its arguments.
        v: Shaped like its results; by default ones.

    Examples:
        >>> vjp(paddle.square, paddle.to_tensor([1.0, 2.0]))[1].tolist()
        [2.0, 4.0]
    """
    variables = _variables(xs)
    ys = func(*variables)
    return ys, grad(ys, like(xs, variables), v)


@paddle.enable_grad()
def jvp(func: Function, xs: Tensors, v: Tensors | None = None) -> tuple[Tensors, Tensors]:
    """The value of `func(*xs)`, and the product of its Jacobian with `v`.

    Args:
        func: Maps tensors to a tensor or a sequence of them.
        xs: Its arguments.
        v: Shaped like them; by default ones.

    Examples:
        >>> jvp(paddle.prod, paddle.to_tensor([2.0, 3.0]))[1].item()
        5.0
    """
    variables = _variables(xs)
    ys = func(*variables)
    return ys, forward_grad(ys, variables, v)


def _joined(values: list[Tensor], is_batched: bool) -> Tensor:
    """All the elements in one vector, or in one for each sample."""
    kept = int(is_batched)
    return paddle.concat(
        [x.reshape([*x.shape[:kept], math.prod(x.shape[kept:])]) for x in values], -1
    )


class Jacobian:
    """The Jacobian of a function, whose rows are computed when they are indexed.

    Several inputs or outputs are flattened and joined.

    Args:
        func: Maps tensors to a tensor or a sequence of them.
        xs: Its arguments.
        is_batched: Whether the first axis of each counts independent samples.

    Examples:
        >>> Jacobian(paddle.square, paddle.to_tensor([1.0, 2.0]))[:].tolist()
        [[2.0, 0.0], [0.0, 4.0]]
    """

    def __init__(self, func: Function, xs: Tensors, is_batched: bool = False) -> None:
        with paddle.enable_grad():
            variables = _variables(xs)
            point = _joined(variables, is_batched)
            parts = point.split([math.prod(x.shape[is_batched:]) for x in variables], -1)
            ys = func(*(part.reshape(x.shape) for part, x in zip(parts, variables, strict=True)))
            values = self._differentiated(_joined(listed(ys, "the result"), is_batched), point)
        self._matrix = paddle.autograd.jacobian(values, point, 0 if is_batched else None)

    def _differentiated(self, values: Tensor, point: Tensor) -> Tensors:
        return values

    @property
    def shape(self) -> tuple[int, ...]:
        """(outputs, inputs), after the batch's size if there is one."""
        return tuple(self._matrix.shape)

    def __getitem__(self, index: Any) -> Tensor:
        part: Tensor = self._matrix[index]
        return part


class Hessian(Jacobian):
    """The second derivatives of a function with one value for each sample: see `Jacobian`.

    Examples:
        >>> Hessian(paddle.prod, paddle.to_tensor([2.0, 3.0]))[0, 1].item()
        1.0
    """

    def _differentiated(self, values: Tensor, point: Tensor) -> Tensors:
        if (count := values.shape[-1]) != 1:
            raise precondition_not_met(f"Hessian: func must give one value, but gives {count}.")
        return grad(values, point)
