"""Checks derivatives of any order against central differences along random directions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import paddle
from optable.calls import dtype_name, pull_back, random_like, seeds_for
from optable.spec import Array

Function = Callable[[Sequence[Any]], list[Any]]

STEP = 1e-6
TOLERANCE = 1e-5


def _variables(arrays: Sequence[Array]) -> list[Any]:
    return [paddle.to_tensor(np.asarray(array), stop_gradient=False) for array in arrays]


def _inner(left: Array, right: Array) -> float:
    """The real inner product, under which a complex gradient is the direction of steepest rise."""
    return float(np.vdot(left, right).real)


def _slope(
    function: Function, point: list[Array], position: int, direction: Array, seeds: list[Array]
) -> float:
    def height(step: float) -> float:
        moved = [*point[:position], point[position] + step * direction, *point[position + 1 :]]
        return sum(
            _inner(seed, np.where(seed == 0, 0, output.numpy()))
            for seed, output in zip(seeds, function(_variables(moved)), strict=True)
        )

    return (height(STEP) - height(-STEP)) / (2 * STEP)


def _backward_of(function: Function, input_count: int) -> Function:
    """The backward pass as a function of the inputs followed by the output gradients."""

    def backward(arguments: Sequence[Any]) -> list[Any]:
        inputs, seeds = arguments[:input_count], arguments[input_count:]
        return pull_back(function(inputs), inputs, seeds, create_graph=True)

    return backward


def check_derivatives(function: Function, point: list[Array], order: int, scale: float) -> None:
    """Check `function` at `point`, then its backward pass in the same way, up to `order`."""
    for level in range(1, order + 1):
        inputs = _variables(point)
        outputs = function(inputs)
        seeds = seeds_for(outputs)
        weights = [seed.numpy() for seed in seeds]
        gradients = pull_back(outputs, inputs, seeds)
        for position, (x, gradient) in enumerate(zip(inputs, gradients, strict=True)):
            label = f"derivative of order {level} by tensor {position}"
            assert (gradient.shape, gradient.dtype) == (x.shape, x.dtype), label
            direction = random_like(x.shape, dtype_name(x), seed=100 + position)
            np.testing.assert_allclose(
                _inner(gradient.numpy(), direction),
                _slope(function, point, position, direction, weights),
                rtol=TOLERANCE * scale,
                atol=TOLERANCE * scale,
                equal_nan=False,
                err_msg=f"{label}, against finite differences",
            )
        function, point = _backward_of(function, len(point)), point + weights
