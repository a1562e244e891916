"""Loss scaling, which keeps small float16 gradients from rounding to zero."""

from __future__ import annotations

import enum
import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from paddle import _C
from paddle._errors import invalid_argument, precondition_not_met, require
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype

__all__ = ["GradScaler"]

# The settings that a `state_dict` holds, each in the attribute of that name with an underscore.
_SAVED = (
    "incr_ratio",
    "decr_ratio",
    "incr_every_n_steps",
    "decr_every_n_nan_or_inf",
    "incr_count",
    "decr_count",
    "use_dynamic_loss_scaling",
)
_COUNTS = ("incr_count", "decr_count")


def _settled(value: Tensor) -> Any:
    """A number, unless reading it would mean waiting for a GPU."""
    return value.item() if value._device == "cpu" else value


class _Stage(enum.Enum):
    UNSCALED = enum.auto()
    STEPPED = enum.auto()


class GradScaler:
    """Multiplies the loss before `backward`, and divides the gradients before the step.

    A step whose gradients overflowed is skipped. The scale shrinks after such steps, and grows
    after a run of good ones. On a GPU the host never waits for the verdict if the optimizer is
    `SGD`, `Momentum`, `Adam` or `AdamW`.

    Args:
        enable: If false, nothing is scaled and every step is taken.
        init_loss_scaling: The first scale.
        incr_ratio: The factor by which the scale grows; above 1.
        decr_ratio: The factor by which it shrinks; below 1.
        incr_every_n_steps: The good steps in a row after which it grows.
        decr_every_n_nan_or_inf: The skipped steps in a row after which it shrinks.
        use_dynamic_loss_scaling: Whether the scale changes at all.

    Examples:
        >>> x = paddle.to_tensor([3.0], stop_gradient=False)
        >>> scaler, sgd = paddle.amp.GradScaler(), paddle.optimizer.SGD(0.25, [x])
        >>> scaler.scale(x * x).backward()
        >>> scaler.step(sgd)
        >>> scaler.update()
        >>> x.item()
        1.5
    """

    def __init__(
        self,
        enable: bool = True,
        init_loss_scaling: float = 65536.0,
        incr_ratio: float = 2.0,
        decr_ratio: float = 0.5,
        incr_every_n_steps: int = 2000,
        decr_every_n_nan_or_inf: int = 1,
        use_dynamic_loss_scaling: bool = True,
    ) -> None:
        self._enable = enable
        self._scale: float | Tensor
        self.set_init_loss_scaling(init_loss_scaling)
        self.set_incr_ratio(incr_ratio)
        self.set_decr_ratio(decr_ratio)
        self._incr_every_n_steps = incr_every_n_steps
        self._decr_every_n_nan_or_inf = decr_every_n_nan_or_inf
        self._use_dynamic_loss_scaling = use_dynamic_loss_scaling
        self._incr_count: int | Tensor = 0
        self._decr_count: int | Tensor = 0
        self._stages: dict[int, _Stage] = {}
        self._overflowed: dict[int, Tensor] = {}

    def scale(self, var: Tensor) -> Tensor:
        """The loss times the present scale.

        Args:
            var: The loss.

        Examples:
            >>> paddle.amp.GradScaler(init_loss_scaling=8.0).scale(paddle.ones([])).item()
            8.0
        """
        if not self._enable:
            return var
        # The usual first scale is itself too large for float16.
        loss = var.astype("float32") if var.dtype == dtype.FLOAT16 else var
        scaled = loss * self._scale
        return scaled if scaled.dtype == loss.dtype else scaled.astype(loss.dtype)

    def unscale_(self, optimizer: Any) -> None:
        """Divide the gradients by the scale now, so that they can be inspected or clipped.

        Args:
            optimizer: The optimizer whose parameters' gradients to divide.

        Examples:
            >>> x = paddle.to_tensor([3.0], stop_gradient=False)
            >>> (scaler := paddle.amp.GradScaler()).scale(x * x).backward()
            >>> scaler.unscale_(paddle.optimizer.SGD(0.25, [x]))
            >>> x.grad.item()
            6.0
        """
        if not self._enable:
            return
        if id(optimizer) in self._stages:
            raise precondition_not_met("the gradients are already unscaled; call update() first.")
        self._stages[id(optimizer)] = _Stage.UNSCALED
        grads = [_C.detach(p.grad) for p in optimizer._all_parameters() if p.grad is not None]
        for grad in grads:
            _C.set_value(grad, _C.divide(grad, self._scale))
        verdicts = (_C.all(_C.isfinite(grad)) for grad in grads)
        are_finite = functools.reduce(_C.logical_and, verdicts, _C.full([], True, dtype.BOOL))
        self._overflowed[id(optimizer)] = _C.logical_not(are_finite)

    def step(self, optimizer: Any) -> None:
        """Unscale the gradients if that is still to do, and step unless they overflowed.

        Args:
            optimizer: The optimizer to step.

        Examples:
            >>> x = paddle.to_tensor([3.0], stop_gradient=False)
            >>> (x * float("inf")).backward()
            >>> paddle.amp.GradScaler().step(paddle.optimizer.SGD(0.25, [x]))
            >>> x.item()
            3.0
        """
        self._take_step(optimizer, optimizer.step)
        if not self._use_dynamic_loss_scaling:
            self.update()

    def minimize(self, optimizer: Any, *args: Any, **kwargs: Any) -> Any:
        """`step` through the optimizer's `minimize`, then `update`.

        Args:
            optimizer: The optimizer to step.
            *args: For its `minimize`, as are the keywords.

        Examples:
            >>> x = paddle.to_tensor([3.0], stop_gradient=False)
            >>> (loss := (scaler := paddle.amp.GradScaler()).scale(x * x)).backward()
            >>> _ = scaler.minimize(paddle.optimizer.SGD(0.25, [x]), loss)
            >>> x.item()
            1.5
        """
        result = self._take_step(optimizer, lambda: optimizer.minimize(*args, **kwargs))
        self.update()
        return result

    def _take_step(self, optimizer: Any, step: Callable[[], Any]) -> Any:
        if not self._enable:
            return step()
        stage = self._stages.get(id(optimizer))
        if stage is _Stage.STEPPED:
            raise precondition_not_met("this optimizer has already stepped; call update() first.")
        if stage is None:
            self.unscale_(optimizer)
        self._stages[id(optimizer)] = _Stage.STEPPED
        overflowed = self._overflowed[id(optimizer)]
        # Asked of the class, since a wrapper would pass the question on to what it wraps.
        heeds_veto = getattr(type(optimizer), "_heeds_veto", None)
        if overflowed._device != "cpu" and heeds_veto and heeds_veto(optimizer):
            return optimizer._step_unless(overflowed, step)
        return (None, None) if overflowed else step()

    def update(self) -> None:
        """End the iteration, and adjust the scale.

        Examples:
            >>> scaler = paddle.amp.GradScaler(init_loss_scaling=8.0, incr_every_n_steps=1)
            >>> scaler.update()
            >>> scaler.scale(paddle.ones([])).item()
            16.0
        """
        if not self._enable:
            return
        never = _C.full([], False, dtype.BOOL)
        overflowed = functools.reduce(_C.logical_or, self._overflowed.values(), never)
        self._stages.clear()
        self._overflowed.clear()
        if not self._use_dynamic_loss_scaling:
            return
        good = _C.where(overflowed, 0, _C.add(self._incr_count, 1))
        bad = _C.where(overflowed, _C.add(self._decr_count, 1), 0)
        grows = _C.greater_equal(good, max(self._incr_every_n_steps, 1))
        shrinks = _C.greater_equal(bad, max(self._decr_every_n_nan_or_inf, 1))
        scale = _C.full([], self._scale, dtype.FLOAT64, good._device)
        scale = _C.where(grows, _C.multiply(scale, self._incr_ratio), scale)
        self._scale = _settled(_C.where(shrinks, _C.multiply(scale, self._decr_ratio), scale))
        self._incr_count = _settled(_C.where(grows, 0, good))
        self._decr_count = _settled(_C.where(shrinks, 0, bad))

    def state_dict(self) -> dict[str, Any]:
        """The scale, the counts and the settings; empty if disabled.

        Examples:
            >>> paddle.amp.GradScaler().state_dict()["scale"]
            array([65536.], dtype=float32)
        """
        if not self._enable:
            return {}
        settings = {name: getattr(self, f"_{name}") for name in _SAVED}
        counts = {name: int(settings[name]) for name in _COUNTS}
        return {"scale": np.array([float(self._scale)], np.float32), **settings, **counts}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Resume from a `state_dict`. A disabled scaler has no state, and takes none.

        Args:
            state_dict: The saved state.

        Examples:
            >>> scaler = paddle.amp.GradScaler()
            >>> scaler.load_state_dict(paddle.amp.GradScaler(incr_ratio=4.0).state_dict())
            >>> scaler.get_incr_ratio()
            4.0
        """
        if not self._enable:
            return
        if missing := [name for name in ("scale", *_SAVED) if name not in state_dict]:
            raise precondition_not_met(f"the state lacks {missing}; was its scaler disabled?")
        self._scale = float(np.asarray(state_dict["scale"]).item())
        for name in _SAVED:
            setattr(self, f"_{name}", state_dict[name])

    def is_enable(self) -> bool:
        """Whether anything is scaled.

        Examples:
            >>> paddle.amp.GradScaler(enable=False).is_enable()
            False
        """
        return self._enable

    def is_use_dynamic_loss_scaling(self) -> bool:
        """Whether the scale changes.

        Examples:
            >>> paddle.amp.GradScaler().is_use_dynamic_loss_scaling()
            True
        """
        return self._use_dynamic_loss_scaling

    def get_init_loss_scaling(self) -> float:
        """The first scale.

        Examples:
            >>> paddle.amp.GradScaler().get_init_loss_scaling()
            65536.0
        """
        return self._init_loss_scaling

    def set_init_loss_scaling(self, new_init_loss_scaling: float) -> None:
        """Change the first scale, and start again from it.

        Examples:
            >>> paddle.amp.GradScaler().set_init_loss_scaling(8.0)
        """
        if not new_init_loss_scaling > 0:
            raise invalid_argument(f"the scale must be positive, but is {new_init_loss_scaling}.")
        self._init_loss_scaling = self._scale = float(new_init_loss_scaling)

    def get_incr_ratio(self) -> float:
        """The factor by which the scale grows.

        Examples:
            >>> paddle.amp.GradScaler().get_incr_ratio()
            2.0
        """
        return self._incr_ratio

    def set_incr_ratio(self, new_incr_ratio: float) -> None:
        """Change the factor by which the scale grows.

        Examples:
            >>> paddle.amp.GradScaler().set_incr_ratio(4.0)
        """
        require(new_incr_ratio > 1, f"incr_ratio must be above 1, but is {new_incr_ratio}.")
        self._incr_ratio = new_incr_ratio

    def get_decr_ratio(self) -> float:
        """The factor by which the scale shrinks.

        Examples:
            >>> paddle.amp.GradScaler().get_decr_ratio()
            0.5
        """
        return self._decr_ratio

    def set_decr_ratio(self, new_decr_ratio: float) -> None:
        """Change the factor by which the scale shrinks.

        Examples:
            >>> paddle.amp.GradScaler().set_decr_ratio(0.25)
        """
        require(0 < new_decr_ratio < 1, f"decr_ratio must be in (0, 1), but is {new_decr_ratio}.")
        self._decr_ratio = new_decr_ratio

    def get_incr_every_n_steps(self) -> int:
        """The number of good steps after which the scale grows.

        Examples:
            >>> paddle.amp.GradScaler().get_incr_every_n_steps()
            2000
        """
        return self._incr_every_n_steps

    def set_incr_every_n_steps(self, new_incr_every_n_steps: int) -> None:
        """Change the number of good steps after which the scale grows.

        Examples:
            >>> paddle.amp.GradScaler().set_incr_every_n_steps(100)
        """
        self._incr_every_n_steps = new_incr_every_n_steps

    def get_decr_every_n_nan_or_inf(self) -> int:
        """The number of skipped steps after which the scale shrinks.

        Examples:
            >>> paddle.amp.GradScaler().get_decr_every_n_nan_or_inf()
            1
        """
        return self._decr_every_n_nan_or_inf

    def set_decr_every_n_nan_or_inf(self, new_decr_every_n_nan_or_inf: int) -> None:
        """Change the number of skipped steps after which the scale shrinks.

        Examples:
            >>> paddle.amp.GradScaler().set_decr_every_n_nan_or_inf(2)
        """
        self._decr_every_n_nan_or_inf = new_decr_every_n_nan_or_inf
