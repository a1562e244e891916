"""What `Model.prepare` makes of `amp_configs`."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import paddle
from paddle import amp
from paddle._arguments import one_of
from paddle._errors import invalid_argument

if TYPE_CHECKING:
    from paddle.nn import Layer
    from paddle.optimizer import Optimizer


def _take_arguments(options: dict[str, Any], function: Callable[..., object]) -> dict[str, Any]:
    names = inspect.signature(function).parameters.keys() - {"enable"}
    return {name: options.pop(name) for name in names & options.keys()}


class MixedPrecision:
    """An `auto_cast` and a `GradScaler`. At level O0, both do nothing."""

    def __init__(self, configs: str | dict[str, Any] | None) -> None:
        options = dict(configs) if isinstance(configs, dict) else {"level": configs or "O0"}
        self._level = one_of(options.setdefault("level", "O1"), ("O0", "O1", "O2"), "level")
        self._dtype = options.get("dtype", "float16")
        self.auto_cast = amp.auto_cast(**_take_arguments(options, amp.auto_cast))
        self.scaler = amp.GradScaler(
            self._level != "O0", **_take_arguments(options, amp.GradScaler)
        )
        if options:
            raise invalid_argument(f"amp_configs has the unknown keys {sorted(options)}.")

    def decorate(self, network: Layer, optimizer: Optimizer | None) -> None:
        if self._level == "O2":
            amp.decorate(network, optimizer, "O2", self._dtype)

    def restore(self, output: Any) -> Any:
        """An output of the network in float32, which is what losses and metrics expect."""
        if self._level == "O0" or not isinstance(output, paddle.Tensor):
            return output
        is_half = output.dtype in (paddle.float16, paddle.bfloat16)
        return output.astype("float32") if is_half else output
