"""Operators whose gradient the user writes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from paddle import _C
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle.autograd.grad_mode import no_grad
from paddle.framework import mode

__all__ = ["Function", "PyLayer", "PyLayerContext"]

_TENSOR = object()
"""Stands where a tensor was taken out of a structure."""


def _take_tensors(value: Any, found: list[Tensor]) -> Any:
    """Move the tensors in nested lists and tuples to `found`, and return what is left."""
    if isinstance(value, Tensor):
        found.append(value)
        return _TENSOR
    if not isinstance(value, list | tuple):
        return value
    count = len(found)
    rest = [_take_tensors(item, found) for item in value]
    return value if len(found) == count else _Holes(value, rest)


class _Holes:
    """A list or a tuple that tensors were taken out of."""

    def __init__(self, original: Sequence[Any], items: list[Any]) -> None:
        self.make = getattr(type(original), "_make", list if isinstance(original, list) else tuple)
        self.items = items


def _put_tensors(rest: Any, tensors: Iterator[Any]) -> Any:
    """Undo `_take_tensors`."""
    if isinstance(rest, _Holes):
        return rest.make([_put_tensors(item, tensors) for item in rest.items])
    return next(tensors) if rest is _TENSOR else rest


def _flatten(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        yield from _flatten(value) if isinstance(value, list | tuple) else [value]


class PyLayerContext:
    """Carries values from a `PyLayer`'s `forward` to its `backward`, as any attribute or saved.

    Attributes:
        needs_input_grad: For each positional argument of `forward`, whether it needs a gradient.

    Examples:
        >>> ctx = paddle.autograd.PyLayerContext()
        >>> ctx.save_for_backward(paddle.ones([1]))
        >>> ctx.saved_tensor()[0].tolist()
        [1.0]
    """

    container: tuple[Any, ...] = ()
    non_differentiable: tuple[Tensor, ...] = ()
    needs_input_grad: tuple[bool, ...] = ()
    materialize_grads = True
    grad_in_dtype_consistent = True

    def save_for_backward(self, *tensors: Any) -> None:
        """Keep tensors for `backward`, which fails if one is changed in place meanwhile.

        Args:
            *tensors: Tensors, or lists of them. Other values pass through unchanged.
        """
        self.container = tensors

    def saved_tensor(self) -> tuple[Any, ...]:
        """What `save_for_backward` was given."""
        return self.container

    @property
    def saved_tensors(self) -> tuple[Any, ...]:
        """PyTorch's spelling of `saved_tensor()`."""
        return self.container

    def mark_not_inplace(self, *args: Tensor) -> None:
        """Ask that these inputs, if returned, come back as new tensors. All outputs do.

        Args:
            *args: Inputs of `forward`.
        """

    def mark_non_differentiable(self, *args: Tensor) -> None:
        """Make these outputs stop the gradient.

        Args:
            *args: Outputs of `forward`.
        """
        self.non_differentiable = args

    def set_materialize_grads(self, value: bool) -> None:
        """Choose what `backward` receives for an output that was not used.

        Args:
            value: True, the default, for zeros; False for None.
        """
        self.materialize_grads = value

    def set_grad_in_dtype_consistent(self, flag: bool) -> None:
        """Say whether incoming gradients must have their outputs' dtypes. They always do.

        Args:
            flag: Whether they must.
        """
        self.grad_in_dtype_consistent = flag


class PyLayer:
    """An operator with a gradient of its own: define `forward` and `backward`, and call `apply`.

    Examples:
        >>> class Cube(paddle.autograd.PyLayer):
        ...     @staticmethod
        ...     def forward(ctx, x):
        ...         ctx.save_for_backward(x)
        ...         return x**3
        ...
        ...     @staticmethod
        ...     def backward(ctx, grad):
        ...         (x,) = ctx.saved_tensor()
        ...         return 3 * x**2 * grad
        >>> x = paddle.to_tensor(2.0, stop_gradient=False)
        >>> Cube.apply(x).backward()
        >>> x.grad.item()
        12.0
    """

    @staticmethod
    def forward(ctx: Any, *args: Any, **kwargs: Any) -> Any:
        """Compute the outputs, with recording off. Subclasses define it.

        Args:
            ctx: A `PyLayerContext`.
            *args: What `apply` was given.
            **kwargs: What `apply` was given.
        """
        raise NotImplementedError("a subclass of PyLayer must define forward(ctx, ...).")

    @staticmethod
    def backward(ctx: Any, *args: Any) -> Any:
        """Compute one gradient, or None, for each tensor among the inputs. Subclasses define it.

        Args:
            ctx: The context that `forward` received.
            *args: The gradient of each tensor among the outputs.
        """
        raise NotImplementedError("a subclass of PyLayer must define backward(ctx, ...).")

    @classmethod
    def apply(cls, *args: Any, **kwargs: Any) -> Any:
        """Run `forward`, and make `backward` the gradient of its outputs.

        Args:
            *args: The arguments of `forward`, after `ctx`.
            **kwargs: Its keywords. Their tensors count as inputs after those of `args`.
        """
        if mode.active.recorder is not None:
            return mode.active.recorder.py_layer(cls, args, kwargs)
        inputs: list[Tensor] = []
        _take_tensors([*args, *kwargs.values()], inputs)
        ctx = PyLayerContext()
        ctx.needs_input_grad = tuple(_C.needs_grad([argument]) for argument in args)
        with no_grad():
            result = cls.forward(ctx, *args, **kwargs)
        outputs: list[Tensor] = []
        result_rest = _take_tensors(result, outputs)
        if not outputs:
            raise invalid_argument(
                f"{cls.__name__}.forward must return a Tensor, but returned {result!r}."
            )
        if not _C.needs_grad(list(inputs)):
            return result

        # The node takes over the context's tensors: an output kept here would form a cycle.
        saved: list[Tensor] = []
        saved_rest = _take_tensors(ctx.container, saved)
        constants = set(map(id, ctx.non_differentiable))
        ctx.container = ctx.non_differentiable = ()
        wanted = [not tensor.stop_gradient for tensor in inputs]
        # Parameters come back as themselves, with their attributes; the others as aliases.
        parameters = {position: x for position, x in enumerate(saved) if type(x) is not Tensor}

        def rule(grads: list[Tensor | None], aliases: list[Tensor]) -> list[Tensor | None]:
            restored = (parameters.get(position, x) for position, x in enumerate(aliases))
            ctx.container = _put_tensors(saved_rest, restored)
            try:
                results = cls.backward(ctx, *_gradient_arguments(result_rest, iter(grads)))
            finally:
                ctx.container = ()
            return _checked_gradients(list(_flatten([results])), wanted, f"{cls.__name__}.backward")

        attached = _C.attach_gradient(
            cls.__name__, inputs, outputs, saved, rule, bool(ctx.materialize_grads)
        )
        returned = (
            _C.detach(output) if id(output) in constants else alias
            for output, alias in zip(outputs, attached, strict=True)
        )
        return _put_tensors(result_rest, returned)


Function = PyLayer


def _gradient_arguments(result_rest: Any, grads: Iterator[Tensor | None]) -> list[Any]:
    """One argument for each value that `forward` returned and that holds tensors."""
    parts = result_rest.items if isinstance(result_rest, _Holes) else [result_rest]
    return [
        _put_tensors(part, grads) for part in parts if part is _TENSOR or isinstance(part, _Holes)
    ]


def _checked_gradients(results: list[Any], wanted: list[bool], call: str) -> list[Tensor | None]:
    """What `backward` returned, if it is what the inputs want."""
    if len(results) > len(wanted) or any(wanted[len(results) :]):
        raise invalid_argument(
            f"{call} must return one value for each of the {len(wanted)} tensors that forward "
            f"was given, but returned {len(results)}."
        )
    for position, result in enumerate(results):
        if not isinstance(result, Tensor | None):
            raise invalid_argument(f"{call} must return tensors or None, but gave {result!r}.")
        if result is not None and not wanted[position]:
            raise invalid_argument(
                f"{call} should return None at position {position}, because that input has "
                "stop_gradient=True."
            )
    return results + [None] * (len(wanted) - len(results))
