"""Quasi-Newton minimisers, after Nocedal and Wright, "Numerical Optimization", chapters 6 and 7."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import paddle
from paddle import Tensor
from paddle._arguments import check_rank, one_of
from paddle._errors import invalid_argument, invalid_type, unimplemented
from paddle.framework.dtype import as_dtype
from paddle.optimizer._line_search import Point, strong_wolfe

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

__all__ = ["minimize_bfgs", "minimize_lbfgs"]


class _FullMemory:
    """The inverse Hessian as a matrix."""

    def __init__(self, matrix: Tensor) -> None:
        self.matrix = matrix

    def times(self, vector: Tensor) -> Tensor:
        return self.matrix @ vector

    def learn(self, move: Tensor, change: Tensor, curvature: Tensor) -> None:
        image = self.matrix @ change
        cross = paddle.outer(move, image)
        own = paddle.outer(move, move) * (1 + change @ image / curvature)
        self.matrix = self.matrix + (own - cross - cross.t()) / curvature


class _LimitedMemory:
    """The inverse Hessian as a starting guess and the latest corrections."""

    def __init__(self, start: Tensor | None, size: int) -> None:
        self.start = start
        self.history: deque[tuple[Tensor, Tensor, Tensor]] = deque(maxlen=size)

    def times(self, vector: Tensor) -> Tensor:
        weights = []
        for move, change, curvature in reversed(self.history):
            weights.append(move @ vector / curvature)
            vector = vector - weights[-1] * change
        vector = vector if self.start is None else self.start @ vector
        for move, change, curvature in self.history:
            vector = vector + move * (weights.pop() - change @ vector / curvature)
        return vector

    def learn(self, move: Tensor, change: Tensor, curvature: Tensor) -> None:
        self.history.append((move, change, curvature))


def _check(
    position: Tensor, estimate: Tensor | None, line_search_fn: str, dtype: DTypeLike
) -> None:
    kind = one_of(as_dtype(dtype), (paddle.float32, paddle.float64), "dtype")
    if not isinstance(position, Tensor) or position.dtype != kind:
        found = getattr(position, "dtype", type(position))
        raise invalid_type(f"initial_position must be a Tensor of {kind}, but is {found}.")
    check_rank(position, "initial_position", 1)
    if line_search_fn != "strong_wolfe":
        raise unimplemented(f"line_search_fn must be 'strong_wolfe', but is {line_search_fn!r}.")
    if estimate is not None and not (
        estimate.shape == [len(position)] * 2
        and paddle.allclose(estimate, estimate.t())
        and paddle.linalg.eigvalsh(estimate).min() > 0
    ):
        raise invalid_argument(
            "initial_inverse_hessian_estimate must be a symmetric, positive definite matrix with "
            f"{len(position)} rows."
        )


def _descend(
    objective: Callable[[Tensor], Tensor],
    start: Tensor,
    inverse: _FullMemory | _LimitedMemory,
    max_iters: int,
    tolerance_grad: float,
    tolerance_change: float,
    max_trials: int,
    first_step: float,
) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
    calls = 0

    def probe(origin: Tensor, direction: Tensor, step: float) -> Point:
        nonlocal calls
        calls += 1
        with paddle.enable_grad():
            x = (origin + direction * step).detach().requires_grad_()
            value = objective(x)
            (gradient,) = paddle.grad(value, x)
        return Point(step, float(value), float(gradient @ direction), gradient)

    def size(vector: Tensor) -> float:
        return float(vector.abs().max())

    position = start.detach().clone()
    here = probe(position, position, 0.0)
    converged = size(here.gradient) <= tolerance_grad
    for _ in range(0 if converged else max_iters):
        direction = -inverse.times(here.gradient)
        here = here._replace(step=0.0, slope=float(here.gradient @ direction))
        if not here.slope < 0:  # Also for NaN.
            break
        resolution = tolerance_change / size(direction)
        there = strong_wolfe(
            partial(probe, position, direction), here, first_step, resolution, max_trials
        )
        move, change = direction * there.step, there.gradient - here.gradient
        position, here = position + move, there
        if (curvature := move @ change) > 0:
            inverse.learn(move, change, curvature)
        converged = size(here.gradient) <= tolerance_grad or size(direction) <= tolerance_change
        if converged or not there.step:
            break
    value = paddle.to_tensor(here.loss, position.dtype, place=start.place)
    return (
        paddle.to_tensor([converged], place=start.place),
        paddle.to_tensor([calls], place=start.place),
        position,
        value,
        here.gradient,
    )


def minimize_bfgs(
    objective_func: Callable[[Tensor], Tensor],
    initial_position: Tensor,
    max_iters: int = 50,
    tolerance_grad: float = 1e-07,
    tolerance_change: float = 1e-09,
    initial_inverse_hessian_estimate: Tensor | None = None,
    line_search_fn: str = "strong_wolfe",
    max_line_search_iters: int = 50,
    initial_step_length: float = 1.0,
    dtype: DTypeLike = "float32",
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor, Tensor]:
    """Minimise a smooth function of a vector by the BFGS method.

    Args:
        objective_func: Maps a vector to one value.
        initial_position: The vector to start from.
        max_iters: The most steps to take.
        tolerance_grad: It has converged when no element of the gradient is larger.
        tolerance_change: Or when no element of the proposed step is.
        initial_inverse_hessian_estimate: Symmetric and positive definite; by default the identity.
        line_search_fn: Must be "strong_wolfe".
        max_line_search_iters: The most trials in one step.
        initial_step_length: The first trial of each step.
        dtype: That of `initial_position`: float32 or float64.

    Returns:
        Whether it converged, the number of evaluations, the position, the value and the gradient
        there, and the estimate of the inverse Hessian.

    Examples:
        >>> minimize_bfgs(lambda x: ((x - 3) ** 2).sum(), paddle.zeros([2]))[2].tolist()
        [3.0, 3.0]
    """
    estimate = initial_inverse_hessian_estimate
    _check(initial_position, estimate, line_search_fn, dtype)
    inverse = _FullMemory(
        paddle.eye(len(initial_position), dtype=dtype, device=initial_position.place)
        if estimate is None
        else estimate.detach()
    )
    limits = max_iters, tolerance_grad, tolerance_change, max_line_search_iters
    result = _descend(objective_func, initial_position, inverse, *limits, initial_step_length)
    return *result, inverse.matrix


def minimize_lbfgs(
    objective_func: Callable[[Tensor], Tensor],
    initial_position: Tensor,
    history_size: int = 100,
    max_iters: int = 50,
    tolerance_grad: float = 1e-08,
    tolerance_change: float = 1e-08,
    initial_inverse_hessian_estimate: Tensor | None = None,
    line_search_fn: str = "strong_wolfe",
    max_line_search_iters: int = 50,
    initial_step_length: float = 1.0,
    dtype: DTypeLike = "float32",
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
    """Like `minimize_bfgs`, but remember only the latest steps, and return no inverse Hessian.

    Args:
        history_size: How many steps to remember.

    Examples:
        >>> minimize_lbfgs(lambda x: ((x - 3) ** 2).sum(), paddle.zeros([2]))[2].tolist()
        [3.0, 3.0]
    """
    estimate = initial_inverse_hessian_estimate
    _check(initial_position, estimate, line_search_fn, dtype)
    inverse = _LimitedMemory(None if estimate is None else estimate.detach(), history_size)
    limits = max_iters, tolerance_grad, tolerance_change, max_line_search_iters
    return _descend(objective_func, initial_position, inverse, *limits, initial_step_length)
