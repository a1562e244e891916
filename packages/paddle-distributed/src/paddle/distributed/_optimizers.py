"""Optimizers that stand around another, and step it together with those of other ranks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import paddle
from paddle import _C, Tensor
from paddle.distributed._reducer import average_gradients
from paddle.distributed.communication import Group
from paddle.distributed.communication.differentiable import summed
from paddle.framework import mode
from paddle.nn import ClipGradByGlobalNorm
from paddle.nn.clip import widened

Pair: TypeAlias = tuple[Tensor, Tensor]


class JointClip(ClipGradByGlobalNorm):
    """Clips by the norm of all gradients of a model that is spread over ranks.

    Args:
        clip_norm: The limit.
        splitting: The group that shares each split parameter.
        dealing: The groups in which each rank steps other parameters.
    """

    def __init__(self, clip_norm: float, splitting: Group | None, dealing: Sequence[Group]) -> None:
        super().__init__(clip_norm)
        self.splitting, self.dealing = splitting, dealing

    def _norm(self, pairs: Sequence[Pair]) -> Tensor:
        # Every rank must sum on the same kind of device, also one that has no gradient to add.
        whole = split = paddle.zeros([], "float64")
        place = whole.place
        for x, grad in pairs:
            if getattr(x, "is_firstly_shared", True):
                square = widened(grad).square().sum().astype("float64")
                is_split = self.splitting and getattr(x, "is_distributed", False)
                whole, split = (whole, split + square) if is_split else (whole + square, split)
        total = whole + (summed(split.to(place), self.splitting) if self.splitting else split)
        for group in self.dealing:
            total = summed(total.to(place), group)
        return total.sqrt()


def clip_jointly(optimizer: Any, splitting: Group | None, dealing: Sequence[Group]) -> None:
    """Make an optimizer's clipping by the global norm count what these groups hold, too."""

    def joint(clip: Any) -> Any:
        if isinstance(clip, JointClip):
            others = [group for group in dealing if group not in clip.dealing]
            return JointClip(clip.clip_norm, splitting or clip.splitting, [*clip.dealing, *others])
        is_global = isinstance(clip, ClipGradByGlobalNorm)
        return JointClip(clip.clip_norm, splitting, dealing) if is_global else clip

    optimizer._grad_clip = joint(optimizer._grad_clip)
    for group in optimizer._groups():
        if "grad_clip" in group:
            group["grad_clip"] = joint(group["grad_clip"])


class OptimizerWrapper:
    """Has the attributes of the optimizer within. Every way to step ends in `_step`."""

    def __init__(self, optimizer: Any) -> None:
        vars(self)["_inner_opt"] = optimizer

    def __getattr__(self, name: str) -> Any:
        if name == "_inner_opt":
            raise AttributeError(name)
        return getattr(self._inner_opt, name)

    def __setattr__(self, name: str, value: object) -> None:
        is_theirs = name not in vars(self) and hasattr(self._inner_opt, name)
        setattr(self._inner_opt, name, value) if is_theirs else super().__setattr__(name, value)

    def _step(self, parameters: list[Tensor]) -> None:
        """Step these by their `grad`."""
        inner = self._inner_opt
        if isinstance(inner, OptimizerWrapper):
            inner._step(parameters)
        else:
            inner.apply_gradients([(x, x.grad) for x in parameters])

    def step(self) -> None:
        """Update the parameters. Every rank must call it."""
        self._step([x for x in self._all_parameters() if not x.stop_gradient])

    def apply_gradients(self, params_grads: Iterable[tuple[Tensor, Tensor | None]]) -> list[Any]:
        """Make a step with the given gradients instead of the parameters' own."""
        pairs = [(x, grad) for x, grad in params_grads if grad is not None]
        if mode.active.recorder is not None:
            if not self._parameter_list:
                self._parameter_list.extend(x for x, _ in pairs)
            return mode.active.recorder.step(self, pairs)
        former = [x.grad for x, _ in pairs]
        for x, grad in pairs:
            x.grad = grad
        self._step([x for x, _ in pairs])
        for (x, _), before in zip(pairs, former, strict=True):
            x.grad = before
        return []

    def minimize(self, loss: Tensor, *args: Any, **kwargs: Any) -> tuple[list[Any], list[Pair]]:
        """As the optimizer within does it, with a joint step."""
        pairs = self.backward(loss, *args, **kwargs)
        if mode.active.recorder is not None:
            return self.apply_gradients(pairs), pairs
        self.step()
        return [], pairs


class MergingOptimizer(OptimizerWrapper):
    """Steps once in `count` calls, by the sum or the mean of their gradients."""

    def __init__(self, optimizer: Any, count: int, averages: bool) -> None:
        super().__init__(optimizer)
        vars(self).update(_count=count, _averages=averages, _calls=0, _sums={})

    def _step(self, parameters: list[Tensor]) -> None:
        for x in parameters:
            if x.grad is not None:
                self._sums[x] = self._sums.get(x, 0) + x.grad
        self._calls += 1
        if self._calls % self._count == 0:
            for x, total in self._sums.items():
                x.grad = total / self._count if self._averages else total
            self._sums.clear()
            super()._step(parameters)


def deal(parameters: Sequence[Tensor], count: int) -> dict[Tensor, int]:
    """An owner for each parameter, so that all have about as many elements."""
    loads, owners = [0] * count, {}
    for x in sorted(parameters, key=lambda x: -x.size):
        owners[x] = owner = loads.index(min(loads))
        loads[owner] += x.size
    return owners


class ShardedOptimizer(OptimizerWrapper):
    """Each parameter is stepped by one rank of a group, which alone has its state.

    Attributes:
        owners: The position of that rank.
        averages: Whether a step begins by averaging the gradients.
        withheld: The parameters that stay with their owners after it.
    """

    def __init__(self, optimizer: Any, group: Group, averages: bool = True) -> None:
        super().__init__(optimizer)
        owners = deal(optimizer._all_parameters(), group.nranks)
        vars(self).update(group=group, owners=owners, averages=averages, withheld=set())
        clip_jointly(optimizer, None, [group])

    def _step(self, parameters: list[Tensor]) -> None:
        if self.averages:
            average_gradients(parameters, self.group)
        super()._step([x for x in parameters if self.owners[x] == self.group.rank])
        tasks = []
        for x in parameters:
            if x not in self.withheld:
                _C.spare_saved(x)
                tasks.append(self.group.channel.broadcast(x, self.owners[x]))
        for task in tasks:
            task.wait()
