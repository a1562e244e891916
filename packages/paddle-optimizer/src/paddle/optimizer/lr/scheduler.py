"""The base class of the schedules, and the checks that they share."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from paddle._tensor import Tensor

__all__ = ["LRScheduler"]


def check_count(
    name: str, value: int, refusal: type[Exception], wrong_type: type[Exception] = TypeError
) -> int:
    """`value`, if it is a positive integer. Upstream's exception types vary, so they are given."""
    if not isinstance(value, Integral) or value <= 0:
        kind = refusal if isinstance(value, Integral) else wrong_type
        raise kind(f"{name} must be a positive integer, but is {value!r}.")
    return value


def check_rate(name: str, value: float) -> float:
    """`value`, if it is a number that is not negative."""
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be a float, but is {value!r}.")
    if not value >= 0:
        raise ValueError(f"{name} must not be negative, but is {value}.")
    return value


def check_shrinks(name: str, value: float) -> float:
    """`value`, if it is below 1."""
    if not value < 1:
        raise ValueError(f"{name} must be below 1, but is {value}.")
    return value


class LRScheduler:
    """A learning rate that depends on a counter. A subclass overrides `get_lr`.

    The counter is called the epoch, but counts the calls of `step`, however often those are.

    Args:
        learning_rate: The base rate, kept as `base_lr`.
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> class Halving(paddle.optimizer.lr.LRScheduler):
        ...     def get_lr(self):
        ...         return self.base_lr / 2**self.last_epoch
        >>> schedule = Halving(1.0)
        >>> schedule.step()
        >>> schedule()
        0.5
    """

    keys: list[str]

    def __init__(
        self, learning_rate: float = 0.1, last_epoch: int = -1, verbose: bool = False
    ) -> None:
        self.base_lr = self.last_lr = float(check_rate("learning_rate", learning_rate))
        self.last_epoch = last_epoch
        self.verbose = verbose
        self.step()

    def __call__(self) -> float:
        return self.last_lr

    def get_lr(self) -> float:
        """Compute the rate for the epoch `last_epoch`."""
        raise NotImplementedError(f"{type(self).__name__} does not define get_lr.")

    def step(self, epoch: int | None = None) -> None:
        """Go on to the next epoch. Call it after the optimizer's `step`.

        Args:
            epoch: An epoch to jump to instead.

        Examples:
            >>> schedule = paddle.optimizer.lr.StepDecay(1.0, step_size=10, gamma=0.5)
            >>> schedule.step(20)
            >>> schedule()
            0.25
        """
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        self._set_rate(self.get_lr() if epoch is None else self._get_closed_form_lr())

    def _get_closed_form_lr(self) -> float:
        """The rate after a jump. A schedule that builds on `last_lr` overrides this."""
        return self.get_lr()

    def _set_rate(self, rate: float) -> None:
        self.last_lr = rate
        if self.verbose:
            print(f"Epoch {self.last_epoch}: {type(self).__name__} set learning rate to {rate}.")

    def state_keys(self) -> None:
        """Set `self.keys` to the attributes that `state_dict` saves; subclasses may add theirs."""
        self.keys = ["last_epoch", "last_lr"]

    def state_dict(self) -> dict[str, Any]:
        """What is needed to resume the schedule.

        Examples:
            >>> paddle.optimizer.lr.StepDecay(1.0, 10).state_dict()
            {'last_epoch': 0, 'last_lr': 1.0}
        """
        self.state_keys()
        state = {key: vars(self)[key] for key in self.keys if key in vars(self)}
        return {key: float(x) if isinstance(x, Tensor) else x for key, x in state.items()}

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Resume from a `state_dict`.

        Args:
            state_dict: The saved state.

        Examples:
            >>> schedule = paddle.optimizer.lr.StepDecay(1.0, 10)
            >>> schedule.set_state_dict({"last_epoch": 10, "last_lr": 0.1})
            >>> schedule()
            0.1
        """
        self.state_keys()
        if missing := [key for key in self.keys if key not in state_dict]:
            raise RuntimeError(f"the state of {type(self).__name__} lacks {missing}.")
        if unused := [key for key in state_dict if key not in self.keys]:
            warnings.warn(f"{type(self).__name__} has no use for {unused}.", stacklevel=2)
        vars(self).update({key: state_dict[key] for key in self.keys})

    def set_dict(self, state_dict: Mapping[str, Any]) -> None:
        """The older name of `set_state_dict`.

        Args:
            state_dict: The saved state.
        """
        self.set_state_dict(state_dict)
