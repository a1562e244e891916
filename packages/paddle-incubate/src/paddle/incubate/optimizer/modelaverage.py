"""A running average of the weights, to evaluate with."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import paddle
from paddle import _C
from paddle._errors import invalid_argument
from paddle.optimizer import Optimizer
from paddle.optimizer._state import Slot

if TYPE_CHECKING:
    from paddle import Tensor
    from paddle.optimizer._checks import Parameters

# Moving a long sum aside keeps it from swallowing the digits of each new term.
_TERMS_PER_SUM = 16384


class ModelAverage(Optimizer):
    """Average the weights over the last full window of steps and the window that is filling.

    Call `step` after each step of the real optimizer, and evaluate within `apply`.

    Args:
        average_window_rate: The window's length, as a share of the steps so far.
        parameters: What to average.
        min_average_window: The least length.
        max_average_window: The greatest.

    Examples:
        >>> x = paddle.to_tensor([1.0], stop_gradient=False)
        >>> average = ModelAverage(0.15, [x])
        >>> for value in (1.0, 3.0):
        ...     x.set_value(paddle.to_tensor([value]))
        ...     average.step()
        >>> with average.apply():
        ...     x.item()
        2.0
    """

    def __init__(
        self,
        average_window_rate: float,
        parameters: Parameters = None,
        min_average_window: int = 10000,
        max_average_window: int = 10000,
        name: str | None = None,
    ) -> None:
        if min_average_window > max_average_window:
            raise invalid_argument(
                f"min_average_window must be at most max_average_window, {max_average_window}, "
                f"but is {min_average_window}."
            )
        super().__init__(0.0, parameters, name=name)
        self.average_window = average_window_rate
        self.min_average_window, self.max_average_window = min_average_window, max_average_window
        self._replaced: set[Tensor] = set()
        self._open_blocks = 0

    def _slots(self) -> list[Slot]:
        counts = ("num_accumulates", "old_num_accumulates", "num_updates")
        return [
            *map(Slot, ("sum_1", "sum_2", "sum_3", "restore")),
            *(Slot(name, shape=[1], dtype=paddle.int64) for name in counts),
        ]

    def _averaged(self) -> list[tuple[Tensor, ...]]:
        wanted = [
            param
            for param in self._all_parameters()
            if not param.stop_gradient and getattr(param, "do_model_average", None) is not False
        ]
        return [self._rows.get(param) or self._create_row(param) for param in wanted]

    @paddle.no_grad()
    def step(self) -> None:
        """Add the present weights to the average."""
        if not self._open_blocks:
            self._replaced.clear()  # Training went on from the averages: the backups are stale.
        for param, recent, earlier, last_window, _, count, last_count, updates in self._averaged():
            recent.add_(param.astype(recent.dtype))
            _C.assign(count, count + 1)
            _C.assign(updates, updates + 1)
            window = min(self.max_average_window, int(int(updates) * self.average_window))
            if int(count) >= max(self.min_average_window, window):
                _C.assign(last_window, recent + earlier)
                _C.assign(last_count, count)
                for total in (recent, earlier, count):
                    total.zero_()
            elif int(updates) % _TERMS_PER_SUM == 0:
                earlier.add_(recent)
                recent.zero_()

    def apply_gradients(self, params_grads: Iterable[tuple[Tensor, Tensor | None]]) -> list[Any]:
        """The same as `step`: the gradients play no part."""
        self.step()
        return []

    @contextlib.contextmanager
    def apply(self, executor: object = None, need_restore: bool = True) -> Iterator[None]:
        """Replace the weights by their averages within a `with` block.

        Args:
            executor: Not needed.
            need_restore: Whether the weights come back when the block ends, or at `restore`.
        """
        with paddle.no_grad():
            for (
                param,
                recent,
                earlier,
                last_window,
                backup,
                count,
                last_count,
                _,
            ) in self._averaged():
                if terms := int(count + last_count):
                    if param not in self._replaced:
                        _C.assign(backup, param)
                        self._replaced.add(param)
                    _C.assign(param, (recent + earlier + last_window) / terms)
        self._open_blocks += 1
        try:
            yield
        finally:
            self._open_blocks -= 1
            if need_restore:
                self.restore()

    @paddle.no_grad()
    def restore(self, executor: object = None) -> None:
        """Bring back the weights that `apply` replaced."""
        while self._replaced:
            param = self._replaced.pop()
            _C.assign(param, self._get_accumulator("restore", param))
