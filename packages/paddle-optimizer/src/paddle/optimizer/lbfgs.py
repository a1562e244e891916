"""The limited-memory BFGS method (Nocedal and Wright, section 7.2)."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

from paddle import _C
from paddle.autograd import enable_grad, no_grad
from paddle.optimizer._line_search import Point, strong_wolfe
from paddle.optimizer.optimizer import Optimizer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.optimizer._checks import Clip, Decay, Parameters, Rate

__all__ = ["LBFGS"]


def _flatten(tensors: Iterable[Tensor]) -> Tensor:
    return _C.concat([_C.view(_C.detach(x), [x._numel]) for x in tensors], 0)


def _largest(x: Tensor) -> float:
    return float(_C.max(abs(x))) if x._numel else 0.0


class LBFGS(Optimizer):
    """A quasi-Newton method for smooth objectives that can be evaluated on the full data.

    All parameters form one vector, so groups have no settings of their own here.

    Args:
        learning_rate: The length of a step, or the first one that the line search tries.
        max_iter: The most iterations in one `step`.
        max_eval: The most evaluations in one `step`; by default 5/4 of `max_iter`.
        tolerance_grad: Stop once no element of the gradient is larger.
        tolerance_change: Stop once the loss, or every parameter, changes by less.
        history_size: How many past steps estimate the curvature.
        line_search_fn: `"strong_wolfe"`, or None for steps of fixed length.
        parameters: Tensors, or groups of them.
        weight_decay: Has no effect, as in upstream: add the penalty to the closure's loss.
        grad_clip: Has no effect, as in upstream: the method needs the true gradient.

    Examples:
        >>> x = paddle.to_tensor([0.0], stop_gradient=False)
        >>> lbfgs = paddle.optimizer.LBFGS(parameters=[x])
        >>> def closure():
        ...     lbfgs.clear_grad()
        ...     loss = ((x - 3) ** 2).sum()
        ...     loss.backward()
        ...     return loss
        >>> lbfgs.step(closure).item(), round(x.item(), 4)
        (9.0, 3.0)
    """

    def __init__(
        self,
        learning_rate: Rate = 1.0,
        max_iter: int = 20,
        max_eval: int | None = None,
        tolerance_grad: float = 1e-07,
        tolerance_change: float = 1e-09,
        history_size: int = 100,
        line_search_fn: str | None = None,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        rate = float(learning_rate) if isinstance(learning_rate, int) else learning_rate
        super().__init__(rate, parameters, weight_decay, grad_clip, name)
        if weight_decay or grad_clip:
            warnings.warn("LBFGS applies neither weight_decay nor grad_clip.", stacklevel=2)
        self.max_iter = max_iter
        self.max_eval = max_iter * 5 // 4 if max_eval is None else max_eval
        self.tolerance_grad, self.tolerance_change = tolerance_grad, tolerance_change
        self.history_size, self.line_search_fn = history_size, line_search_fn
        self.state: dict[str, Any] = {}

    @property
    def learning_rate(self) -> float:
        """The present learning rate."""
        return self.get_lr()

    @learning_rate.setter
    def learning_rate(self, value: float) -> None:
        self.set_lr(value)

    def _trainable(self) -> list[Tensor]:
        return [p for p in self._all_parameters() if not p.stop_gradient]

    def _move_to(self, position: Tensor) -> None:
        params = self._trainable()
        for p, part in zip(params, _C.split(position, [p._numel for p in params], 0), strict=True):
            _C.set_value(p, _C.view(part, p.shape))

    def _evaluate(self, closure: Callable[[], Tensor]) -> tuple[Tensor, Tensor]:
        with enable_grad():
            loss = closure()
        self.state["func_evals"] = self.state.get("func_evals", 0) + 1
        grads = [
            _C.full(p.shape, 0, p.dtype, p._device) if p.grad is None else p.grad
            for p in self._trainable()
        ]
        return loss, _flatten(grads)

    def _learn_curvature(self, gradient: Tensor) -> None:
        state = self.state
        change, move = gradient - state["prev_flat_grad"], state["d"] * state["alpha"]
        if (curvature := change @ move) > 1e-10:
            for key, value in (("old_yk", change), ("old_sk", move), ("ro", 1 / curvature)):
                state[key] = [*state[key], value][max(len(state[key]) + 1 - self.history_size, 0) :]
            state["H_diag"] = curvature / (change @ change)

    def _direction(self, gradient: Tensor) -> Tensor:
        """The estimated inverse Hessian times `-gradient`, by the two-loop recursion."""
        state = self.state
        history: list[tuple[Tensor, Tensor, Tensor]] = list(
            zip(state["old_yk"], state["old_sk"], state["ro"], strict=True)
        )
        scale: Tensor | float = state["H_diag"]
        direction, weights = -gradient, []
        for change, move, inverse_curvature in reversed(history):
            weights.append(move @ direction * inverse_curvature)
            direction = direction - change * weights[-1]
        direction = direction * scale
        for change, move, inverse_curvature in history:
            direction = direction + move * (weights.pop() - change @ direction * inverse_curvature)
        return direction

    def _iterate(self, closure: Callable[[], Tensor], here: Point, is_last: bool) -> Point | None:
        """Make one move. None says that there is no reason, or no budget, to go on."""
        state, step = self.state, self.get_lr()
        state["n_iter"] += 1
        if "d" in state:
            self._learn_curvature(here.gradient)
        else:
            state |= {"old_yk": [], "old_sk": [], "ro": [], "H_diag": 1.0}
            step *= min(1.0, 1 / float(_C.sum(abs(here.gradient))))
        direction = self._direction(here.gradient)
        state |= {"d": direction, "alpha": step}
        state |= {"prev_flat_grad": here.gradient, "prev_loss": here.loss}
        slope = float(here.gradient @ direction)
        if slope > -self.tolerance_change:
            return None
        origin = _flatten(self._trainable())

        def probe(distance: float) -> Point:
            self._move_to(origin + direction * distance)
            loss, gradient = self._evaluate(closure)
            return Point(distance, float(loss), float(gradient @ direction), gradient)

        there = None
        if self.line_search_fn is not None:
            start = Point(0.0, here.loss, slope, here.gradient)
            there = strong_wolfe(probe, start, step, 1e-9 / _largest(direction))
            step = state["alpha"] = there.step
        elif not is_last:
            return probe(step)
        self._move_to(origin + direction * step)
        return there

    def step(self, closure: Callable[[], Tensor]) -> Tensor:  # type: ignore[override]
        """Iterate until the loss converges or a limit is reached.

        Args:
            closure: Clears the gradients, computes the loss, calls its `backward`, and returns it.

        Returns:
            The loss before the first iteration.
        """
        if self.line_search_fn not in (None, "strong_wolfe"):
            raise RuntimeError(
                f"line_search_fn must be 'strong_wolfe' or None, but is {self.line_search_fn!r}."
            )
        state = self.state
        budget = state.setdefault("func_evals", 0) + self.max_eval
        state.setdefault("n_iter", 0)
        with no_grad():
            first_loss, gradient = self._evaluate(closure)
            here = Point(0.0, float(first_loss), 0.0, gradient)
            for left in reversed(range(self.max_iter)):
                if _largest(here.gradient) <= self.tolerance_grad:
                    break
                there = self._iterate(closure, here, is_last=not left)
                if (
                    there is None
                    or state["func_evals"] >= budget
                    or _largest(state["d"]) * there.step <= self.tolerance_change
                    or abs(there.loss - here.loss) < self.tolerance_change
                ):
                    break
                here = there
        return first_loss

    def state_dict(self) -> dict[str, Any]:
        """The counters and the curvature history, under the key `"state"`."""
        return {"state": dict(self.state)}

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Resume from a `state_dict`.

        Args:
            state_dict: The saved state.
        """
        if "state" not in state_dict:
            raise AssertionError(f"LBFGS needs the key 'state', but got {list(state_dict)}.")
        self.state = dict(state_dict["state"])

    load_state_dict = set_state_dict

    def minimize(
        self,
        loss: Tensor,
        startup_program: object = None,
        parameters: Iterable[Tensor] | None = None,
        no_grad_set: Iterable[Tensor | str] | None = None,
    ) -> NoReturn:
        """Refuse: the method evaluates the loss many times, so it needs `step(closure)`."""
        raise NotImplementedError("LBFGS evaluates the loss many times; call step(closure).")
