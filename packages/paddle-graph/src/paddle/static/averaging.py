"""Moving averages of a program's parameters."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument
from paddle._graph import calls
from paddle._graph.tracer import tracing
from paddle.static.executor import Executor
from paddle.static.program import builder, default_main_program
from paddle.static.variables import create_global_var
from paddle.utils import unique_name

__all__ = ["ExponentialMovingAverage"]


class ExponentialMovingAverage:
    """Keeps `average = decay * average + (1 - decay) * parameter`, to evaluate with.

    Args:
        decay: The weight of the old average.
        thres_steps: A step count `t`, with which the decay is at most `(1 + t) / (10 + t)`.
        name: Goes before the names of the averages.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     w = paddle.static.create_parameter([], "float32", is_bias=True)
        ...     _ = paddle.optimizer.SGD(3.0).minimize(-w)
        ...     (ema := paddle.static.ExponentialMovingAverage(0.5)).update()
        >>> executor = paddle.static.Executor()
        >>> [executor.run(main, fetch_list=[w])[0].item() for _ in range(2)]
        [3.0, 6.0]
        >>> with ema.apply(executor):
        ...     w.item()
        5.0
    """

    def __init__(
        self, decay: float = 0.999, thres_steps: Tensor | None = None, name: str | None = None
    ) -> None:
        if not 0 <= decay < 1:
            raise invalid_argument(f"decay must be at least 0 and below 1, but is {decay}.")
        self._decay, self._thres_steps, self._name = decay, thres_steps, name or ""
        self._program = default_main_program()
        self._averages: dict[Tensor, Tensor] = {}
        self._originals: dict[Tensor, Tensor] = {}
        # The averages start from zero; this is how much of them the parameters make up so far.
        self._mass = self._state("ema_mass", [], paddle.float64)

    def _state(self, name: str, shape: list[int], dtype: paddle.dtype) -> Tensor:
        return create_global_var(
            shape, 0, dtype, True, name=unique_name.generate(self._name + name)
        )

    def update(self) -> None:
        """Add the update of the averages to the program, after its optimizer's step."""
        tracer, self._program = builder("update"), default_main_program()
        tracer.variable(self._mass)
        for x in self._program.all_parameters():
            if x not in self._averages and getattr(x, "do_model_average", None) is not False:
                self._averages[x] = self._state(f"{x.name}.ema", x.shape, x.dtype)
        tracer.append(calls.while_training, (self._blend, self._thres_steps), {}, None)

    def _blend(self, steps: Tensor | float | None) -> None:
        decay = self._decay
        if steps is not None:
            decay = min(decay, (1 + float(steps)) / (10 + float(steps)))
        self._mass.scale_(decay, 1 - decay)
        for x, average in self._averages.items():
            average.lerp_(x, 1 - decay)

    @contextlib.contextmanager
    def apply(self, executor: Executor, need_restore: bool = True) -> Iterator[None]:
        """Give the parameters their averages for a while.

        Args:
            executor: Has no effect.
            need_restore: Whether to put their own values back afterwards.
        """
        with tracing(None), paddle.no_grad():
            self._program.persistables()
            self._originals = {x: x.clone() for x in self._averages}
            if mass := float(self._mass):
                for x, average in self._averages.items():
                    x.set_value(average / mass)
        try:
            yield
        finally:
            if need_restore:
                self.restore(executor)

    def restore(self, executor: Executor) -> None:
        """Put back the values that the last `apply` replaced.

        Args:
            executor: Has no effect.
        """
        with tracing(None):
            self._program.persistables()
            for x, original in self._originals.items():
                x.set_value(original)
