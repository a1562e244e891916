"""Control over how the history stores the tensors that gradients need."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from paddle import _C
from paddle._errors import invalid_type
from paddle._tensor import Tensor

__all__ = ["saved_tensors_hooks"]


class _Entered(threading.local):
    """This thread's open contexts, innermost last."""

    def __init__(self) -> None:
        self.stack: list[saved_tensors_hooks] = []


_entered = _Entered()


class saved_tensors_hooks:
    """A context in which tensors saved for the backward pass go through a pair of functions.

    Args:
        pack_hook: Takes a tensor, and returns whatever should be stored in its place.
        unpack_hook: Takes what was stored, and returns the tensor.

    Examples:
        >>> x = paddle.to_tensor([3.0], stop_gradient=False)
        >>> with paddle.autograd.saved_tensors_hooks(paddle.Tensor.numpy, paddle.to_tensor):
        ...     y = x * x
        >>> y.backward()
        >>> x.grad.tolist()
        [6.0]
    """

    def __init__(
        self, pack_hook: Callable[[Tensor], Any], unpack_hook: Callable[[Any], Tensor]
    ) -> None:
        if not (callable(pack_hook) and callable(unpack_hook)):
            raise invalid_type(
                f"saved_tensors_hooks: expected two functions, not {pack_hook!r}, {unpack_hook!r}."
            )
        self.pack_hook, self.unpack_hook = pack_hook, unpack_hook

    def __enter__(self) -> None:
        _entered.stack.append(self)
        _C.set_saved_tensor_hooks(self.pack_hook, self.unpack_hook)

    def __exit__(self, *exception: object) -> None:
        _entered.stack.pop()
        if _entered.stack:
            outer = _entered.stack[-1]
            _C.set_saved_tensor_hooks(outer.pack_hook, outer.unpack_hook)
        else:
            _C.set_saved_tensor_hooks(None, None)
