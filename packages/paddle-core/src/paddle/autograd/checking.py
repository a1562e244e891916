"""Compares gradients with finite differences."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import paddle
from paddle import _C
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle.autograd.backward_mode import grad
from paddle.autograd.grad_mode import enable_grad
from paddle.utils.structure import flatten

__all__ = ["gradcheck"]


def _projected(results: Any) -> Tensor:
    """One number that depends on each element of the results in its own fixed way."""
    random, total = np.random.default_rng(0), paddle.zeros([], "float64", device="cpu")
    for x in flatten(results):
        if isinstance(x, Tensor) and (x.is_floating_point() or x.is_complex()):
            parts = paddle.as_real(x) if x.is_complex() else x
            weights = random.uniform(0.5, 1.5, tuple(parts.shape))
            total = total + (parts * paddle.to_tensor(weights, "float64", parts.place)).sum()
    return total


def _gradients(total: Tensor, inputs: Sequence[Tensor], create_graph: bool) -> list[Tensor]:
    found = [] if total.stop_gradient else grad(total, inputs, None, None, create_graph, True, True)
    given = dict(enumerate(found))
    return [
        paddle.zeros_like(x) if (g := given.get(i)) is None else g for i, x in enumerate(inputs)
    ]


def _slopes(measure: Callable[[], Tensor], x: Tensor, step: float) -> np.ndarray[Any, Any]:
    values = x.numpy()
    slopes = np.empty_like(values)
    for index in np.ndindex(values.shape):
        sides = []
        for shift in (step, -step):
            shifted = values.copy()
            shifted[index] += shift
            x.set_value(shifted)
            sides.append(float(measure()))
        slopes[index] = (sides[0] - sides[1]) / (2 * step)
    x.set_value(values)
    return slopes


def gradcheck(
    func: Callable[..., Any],
    inputs: Any,
    *,
    order: int = 1,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
) -> bool:
    """Check the gradients of a function or a layer against central differences, in float64.

    It works on copies, and calls `func` twice for each element, so keep the inputs small and away
    from kinks. Every call draws the same random numbers.

    Args:
        func: A function of the inputs, or a layer, whose trainable parameters are checked too.
        inputs: A tensor, or a list of arguments. Each floating-point tensor is checked.
        order: 2 also checks the gradients of the gradients.
        eps: The step.
        atol: The absolute error that is allowed.
        rtol: The relative error that is allowed on top.

    Returns:
        True.

    Raises:
        AssertionError: Names the input and the element that are furthest off.

    Examples:
        >>> paddle.autograd.gradcheck(paddle.tanh, paddle.randn([3]), order=2)
        True
    """
    if order not in (1, 2):
        raise invalid_argument(f"gradcheck: order must be 1 or 2, but is {order!r}.")
    arguments = list(inputs) if isinstance(inputs, list | tuple) else [inputs]
    checked: dict[str, Tensor] = {}
    for position, x in enumerate(arguments):
        if isinstance(x, Tensor) and x.is_floating_point():
            leaf = paddle.to_tensor(x.astype("float64").numpy(), stop_gradient=False, place=x.place)
            arguments[position] = checked[f"input {position}"] = leaf
    if hasattr(func, "named_parameters"):
        func = layer = copy.deepcopy(func).to(dtype="float64")  # type: ignore[attr-defined]
        named = layer.named_parameters()
        checked |= {f"parameter {name}": x for name, x in named if not x.stop_gradient}
    if not checked:
        raise invalid_argument("gradcheck: there is no floating-point tensor to check.")
    leaves, random_state = list(checked.values()), _C.get_rng_state()

    def value() -> Tensor:
        _C.set_rng_state(random_state)
        return _projected(func(*arguments))

    def slope() -> Tensor:
        return _projected(_gradients(value(), leaves, create_graph=True))

    with enable_grad():
        for kind, measure in [("gradient", value), ("second derivative", slope)][:order]:
            found = _gradients(measure(), leaves, create_graph=False)
            for (name, x), computed in zip(checked.items(), found, strict=True):
                actual, expected = computed.numpy(), _slopes(measure, x, eps)
                excess = np.nan_to_num(abs(actual - expected) - atol - rtol * abs(expected), nan=1)
                if (excess > 0).any():
                    at = np.unravel_index(excess.argmax(), excess.shape)
                    raise AssertionError(
                        f"gradcheck: the {kind} for {name} at {list(map(int, at))} is "
                        f"{actual[at]:.6g}, but finite differences give {expected[at]:.6g}."
                    )
    return True
