"""Zhang et al., "Lookahead Optimizer: k steps forward, 1 step back" (2019)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import paddle
from paddle import _C
from paddle._errors import require
from paddle.optimizer import Optimizer
from paddle.optimizer._state import Slot

if TYPE_CHECKING:
    from paddle import Tensor
    from paddle.optimizer.lr import LRScheduler


class LookAhead(Optimizer):
    """Every `k` steps, move slow weights towards the fast ones, and restart from there.

    Args:
        inner_optimizer: What steps the fast weights. The learning rate is its own.
        alpha: How much of the way the slow weights move.
        k: The number of steps between moves.

    Examples:
        >>> x = paddle.to_tensor([10.0], stop_gradient=False)
        >>> optimizer = LookAhead(paddle.optimizer.SGD(1.0, [x]), alpha=0.5, k=3)
        >>> for _ in range(3):
        ...     x.sum().backward()
        ...     optimizer.step()
        ...     optimizer.clear_grad()
        >>> x.item()
        8.0
    """

    def __init__(
        self, inner_optimizer: Optimizer, alpha: float = 0.5, k: int = 5, name: str | None = None
    ) -> None:
        require(
            isinstance(inner_optimizer, Optimizer),
            f"inner_optimizer must be an Optimizer, but is {inner_optimizer!r}.",
        )
        require(0 <= alpha <= 1, f"alpha must lie in [0, 1], but is {alpha}.")
        require(isinstance(k, int) and k > 0, f"k must be a positive integer, but is {k!r}.")
        super().__init__(float(alpha), inner_optimizer._all_parameters(), name=name)
        self.inner_optimizer, self.alpha, self.k = inner_optimizer, alpha, k
        self._steps = 0

    def _slots(self) -> list[Slot]:
        return [Slot("slow")]

    def step(self) -> None:
        """Step the inner optimizer, and every `k`-th time the slow weights too."""
        self.inner_optimizer.step()
        self._follow()

    def apply_gradients(self, params_grads: Iterable[tuple[Tensor, Tensor | None]]) -> list[Any]:
        """Like `step`, with the given gradients."""
        self.inner_optimizer.apply_gradients(params_grads)
        self._follow()
        return []

    @paddle.no_grad()
    def _follow(self) -> None:
        self._steps += 1
        for param in self._parameter_list:
            if param.stop_gradient or param.grad is None:
                continue
            fast = self.inner_optimizer._stepped(param)
            if param not in self._rows:
                is_restored = (
                    f"{param.name}_{self._slot_name('slow')}_0" in self._accumulators_holder
                )
                _, slow = self._create_row(param)
                if not is_restored:
                    _C.assign(slow, fast)
            if self._steps % self.k == 0:
                _, slow = self._rows[param]
                _C.assign(slow, slow + self.alpha * (fast - slow))
                for weights in {fast, param}:
                    _C.assign(weights, slow)

    def get_lr(self) -> float:
        """The inner optimizer's learning rate."""
        return self.inner_optimizer.get_lr()

    def set_lr(self, value: float) -> None:
        """Set the inner optimizer's learning rate."""
        self.inner_optimizer.set_lr(value)

    def set_lr_scheduler(self, scheduler: LRScheduler) -> None:
        """Set the inner optimizer's scheduler."""
        self.inner_optimizer.set_lr_scheduler(scheduler)

    def state_dict(self) -> dict[str, Any]:
        """The slow weights, the number of steps, and the inner optimizer's state."""
        inner = self.inner_optimizer.state_dict()
        return {**super().state_dict(), "lookahead_step": self._steps, "inner_optimizer": inner}

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Restore what `state_dict` gave."""
        super().set_state_dict(state_dict)
        self._steps = int(state_dict.get("lookahead_step", 0))
        if "inner_optimizer" in state_dict:
            self.inner_optimizer.set_state_dict(state_dict["inner_optimizer"])

    load_state_dict = set_state_dict
