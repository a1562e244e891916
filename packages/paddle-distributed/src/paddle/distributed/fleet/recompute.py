"""Trades time for memory: what a function saves for its gradient is computed again when needed."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

import paddle
from paddle import _C, Tensor
from paddle._errors import precondition_not_met, require
from paddle.amp.auto_cast import amp_state
from paddle.autograd import saved_tensors_hooks
from paddle.distributed.fleet.layers.mpu.random import get_rng_state_tracker, stream_restored
from paddle.nn import Layer, Sequential

__all__ = ["recompute", "recompute_hybrid", "recompute_sequential"]

Result = TypeVar("Result")


class _Slot:
    """Stands for a saved tensor, and lives as long as the tape needs that."""

    def __init__(self, shape: list[int]) -> None:
        self.shape = shape
        self.value: Tensor | None = None


class _Replay:
    """A call, with the random state and the precision that it started under."""

    def __init__(self, call: Callable[[], object], keeps_randomness: bool) -> None:
        self._call, self._keeps_randomness = call, keeps_randomness
        self._random = _C.get_rng_state(), get_rng_state_tracker().get_states_tracker()
        self._precision: Any = amp_state() or {"enable": False}
        self._slots: list[weakref.ref[_Slot]] = []

    def pack(self, x: Tensor) -> _Slot:
        self._slots.append(weakref.ref(slot := _Slot(x.shape)))
        return slot

    def unpack(self, slot: _Slot) -> Tensor:
        if slot.value is None:
            self._fill_slots()
        if slot.value is None or slot.value.shape != slot.shape:
            raise precondition_not_met("recompute: the function did other work the second time.")
        return slot.value

    def _fill_slots(self) -> None:
        saved: list[Tensor] = []
        hooks = saved_tensors_hooks(lambda x: saved.append(x.detach()), self.unpack)
        with (
            self._randomness(),
            paddle.amp.auto_cast(**self._precision),
            paddle.enable_grad(),
            hooks,
        ):
            self._call()
        for reference, value in zip(self._slots, saved, strict=False):
            if slot := reference():
                slot.value = value

    @contextlib.contextmanager
    def _randomness(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if self._keeps_randomness:
                tracker = get_rng_state_tracker()
                stack.enter_context(stream_restored())
                stack.callback(tracker.set_states_tracker, tracker.get_states_tracker())
                _C.set_rng_state(self._random[0])
                tracker.set_states_tracker(self._random[1])
            yield


def recompute(function: Callable[..., Result], *args: Any, **kwargs: Any) -> Result:
    """Call a function without keeping its intermediate results; the backward pass calls it again.

    Args:
        function: A layer or any function of tensors.
        *args: Its arguments, as are the keywords except `preserve_rng_state` (true by default)
            and the hints `use_reentrant` and `offload_indices`.

    Examples:
        >>> x = paddle.to_tensor([0.0], stop_gradient=False)
        >>> paddle.distributed.fleet.utils.recompute(paddle.exp, x).backward()
        >>> x.grad.tolist()
        [1.0]
    """
    keeps_randomness = kwargs.pop("preserve_rng_state", True)
    for hint in ("use_reentrant", "offload_indices"):
        kwargs.pop(hint, None)
    if not (paddle.in_dynamic_mode() and paddle.is_grad_enabled()):
        return function(*args, **kwargs)
    replay = _Replay(lambda: function(*args, **kwargs), keeps_randomness)
    with saved_tensors_hooks(replay.pack, replay.unpack):
        return function(*args, **kwargs)


def chained(functions: Iterable[Callable[..., Any]], *inputs: Any) -> Any:
    """Each function applied to the result of the one before; a tuple is several arguments."""
    value: Any = inputs[0] if len(inputs) == 1 else inputs
    for function in functions:
        value = function(*value) if isinstance(value, tuple) else function(value)
    return value


def recompute_sequential(
    ctx: Mapping[str, Any], functions: Sequential | Iterable[Layer], *args: Any, **kwargs: Any
) -> Any:
    """Apply layers in turn, recomputing each run of them but the last.

    Args:
        ctx: `segments`, the number of runs, and `preserve_rng_state`.
        functions: The layers.
        *args: The inputs of the first. Keywords go to `recompute`.

    Examples:
        >>> layers = nn.Sequential(nn.ReLU(), nn.Tanh())
        >>> paddle.distributed.fleet.recompute_sequential({"segments": 2}, layers, paddle.zeros([]))
        ... # doctest: +ELLIPSIS
        Tensor(...)
    """
    layers, segments = list(functions), ctx.get("segments", 1)
    require(0 < segments <= len(layers), f"{len(layers)} layers cannot be {segments} segments.")
    kwargs.setdefault("preserve_rng_state", ctx.get("preserve_rng_state", True))
    size, value = len(layers) // segments, chained([], *args)
    for start in range(0, size * (segments - 1), size):
        value = recompute(chained, layers[start : start + size], value, **kwargs)
    return chained(layers[size * (segments - 1) :], value)


def recompute_hybrid(
    ctx: Mapping[str, Any], function: Callable[..., Result], *args: Any, **kwargs: Any
) -> Result:
    """`recompute`, which already knows the random streams of split layers.

    Args:
        ctx: Hints on where to keep the inputs.
        function: As there.
        *args: As there.

    Examples:
        >>> paddle.distributed.fleet.recompute_hybrid({}, paddle.exp, paddle.zeros([1])).tolist()
        [1.0]
    """
    return recompute(function, *args, **kwargs)
