"""Functions that run before and after a layer's `forward`."""

from __future__ import annotations

import itertools
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import paddle
from paddle._backports import Self
from paddle._errors import invalid_type
from paddle._tensor import Tensor

Hook = Callable[..., Any]

_hook_ids = itertools.count()


class HookRemoveHelper:
    """The handle of a registered hook. As a context manager, it removes the hook on exit."""

    def __init__(self, *tables: dict[int, Any]) -> None:
        self._tables = tables
        self._hook_id = next(_hook_ids)

    def remove(self) -> None:
        """Unregister the hook; doing so twice is harmless."""
        for table in self._tables:
            table.pop(self._hook_id, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()


def add_hook(
    hooks: OrderedDict[int, Hook], hook: Hook, prepend: bool, *flags: tuple[dict[int, bool], bool]
) -> HookRemoveHelper:
    """Enter `hook` in `hooks`, and its id in each table of `flags` that is switched on."""
    if not callable(hook):
        raise TypeError(f"a hook must be callable, but is {hook!r}.")
    tables = [table for table, on in flags if on]
    handle = HookRemoveHelper(hooks, *tables)
    while handle._hook_id in hooks:  # An unpickled layer holds ids from another process.
        handle._hook_id = next(_hook_ids)
    hooks[handle._hook_id] = hook
    hooks.move_to_end(handle._hook_id, last=not prepend)
    for table in tables:
        table[handle._hook_id] = True
    return handle


class Hooks:
    """Makes a layer callable."""

    def __init__(self) -> None:
        self._forward_pre_hooks: OrderedDict[int, Hook] = OrderedDict()
        self._forward_post_hooks: OrderedDict[int, Hook] = OrderedDict()
        self._forward_pre_hooks_with_kwargs_flag: dict[int, bool] = {}
        self._forward_post_hooks_with_kwargs_flag: dict[int, bool] = {}
        self._forward_post_hooks_always_called: dict[int, bool] = {}

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        """Compute the layer's output. Subclasses override this; users call the layer itself.

        Examples:
            >>> class Double(nn.Layer):
            ...     def forward(self, x):
            ...         return 2 * x
            >>> Double()(paddle.ones([1])).tolist()
            [2.0]
        """
        raise NotImplementedError(f"{type(self).__name__} does not define forward.")

    def __call__(self, /, *inputs: Any, **kwargs: Any) -> Any:
        if self._forward_pre_hooks or self._forward_post_hooks:
            return self._dygraph_call_func(*inputs, **kwargs)
        try:
            return self.forward(*inputs, **kwargs)
        except AttributeError as error:
            is_ours = type(self).__module__.startswith("paddle.")
            given = [*inputs, *kwargs.values(), *paddle.utils.flatten(inputs)]
            if is_ours and hasattr(Tensor, error.name or "") and any(x is error.obj for x in given):
                name = type(self).__name__
                raise invalid_type(f"{name} needs a tensor, but got {error.obj!r:.80}.") from None
            raise

    def _dygraph_call_func(self, /, *inputs: Any, **kwargs: Any) -> Any:
        outputs = None
        pending = dict(self._forward_post_hooks)

        def run_post_hook(key: int) -> Any:
            extra = (kwargs,) if key in self._forward_post_hooks_with_kwargs_flag else ()
            result = pending.pop(key)(self, inputs, *extra, outputs)
            return outputs if result is None else result

        try:
            inputs, kwargs = self._run_pre_hooks(inputs, kwargs)
            outputs = self.forward(*inputs, **kwargs)
            pending = dict(self._forward_post_hooks)
            for key in list(pending):
                outputs = run_post_hook(key)
        except Exception:
            for key in list(pending):
                if key in self._forward_post_hooks_always_called:
                    outputs = run_post_hook(key)
            raise
        return outputs

    def _run_pre_hooks(
        self, inputs: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        for key, hook in list(self._forward_pre_hooks.items()):
            if key not in self._forward_pre_hooks_with_kwargs_flag:
                if (result := hook(self, inputs)) is not None:
                    inputs = result if isinstance(result, tuple) else (result,)
            elif (result := hook(self, inputs, kwargs)) is not None:
                if not isinstance(result, tuple) or len(result) != 2:
                    raise RuntimeError(
                        "a forward pre-hook with keywords must return None or (inputs, kwargs), "
                        f"but returned {result!r}."
                    )
                inputs, kwargs = result
        return inputs, kwargs

    def register_forward_pre_hook(
        self, hook: Hook, *, prepend: bool = False, with_kwargs: bool = False
    ) -> HookRemoveHelper:
        """Call `hook(layer, inputs)` before each `forward`.

        Args:
            hook: May return new inputs.
            prepend: Whether it runs before the hooks that are there already.
            with_kwargs: Call `hook(layer, inputs, kwargs)`, which may return both as a pair.

        Returns:
            A handle whose `remove()` unregisters the hook.

        Examples:
            >>> relu = nn.ReLU()
            >>> handle = relu.register_forward_pre_hook(lambda layer, inputs: -inputs[0])
            >>> relu(paddle.to_tensor([-3.0])).tolist()
            [3.0]
        """
        keywords = (self._forward_pre_hooks_with_kwargs_flag, with_kwargs)
        return add_hook(self._forward_pre_hooks, hook, prepend, keywords)

    def register_forward_post_hook(
        self,
        hook: Hook,
        *,
        prepend: bool = False,
        with_kwargs: bool = False,
        always_call: bool = False,
    ) -> HookRemoveHelper:
        """Call `hook(layer, inputs, output)` after each `forward`.

        Args:
            hook: May return a new output.
            prepend: Whether it runs before the hooks that are there already.
            with_kwargs: Call `hook(layer, inputs, kwargs, output)`.
            always_call: Call it even if `forward` raises; the output is then None.

        Returns:
            A handle whose `remove()` unregisters the hook.

        Examples:
            >>> relu = nn.ReLU()
            >>> handle = relu.register_forward_post_hook(lambda layer, inputs, output: output + 1)
            >>> relu(paddle.to_tensor([-3.0])).tolist()
            [1.0]
        """
        keywords = (self._forward_post_hooks_with_kwargs_flag, with_kwargs)
        always = (self._forward_post_hooks_always_called, always_call)
        return add_hook(self._forward_post_hooks, hook, prepend, keywords, always)

    register_forward_hook = register_forward_post_hook
