"""Adding gradients to a program."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from paddle import Tensor
from paddle._errors import invalid_argument, invalid_type, unimplemented
from paddle._graph.tracer import Tracer, Variable, active_tracer
from paddle.static._builder import Builder
from paddle.static.callbacks import listed
from paddle.static.program import builder

__all__ = ["append_backward", "gradients"]


def _tracer_of(target: Tensor) -> Tracer:
    """The active tracer if it knows `target`: gradients may be asked for after a guard's end."""
    tracer = active_tracer()
    if isinstance(target, Variable) and (tracer is None or target.value not in tracer.variables):
        return target.tracer
    return tracer or builder("gradients")


def gradients(
    targets: Tensor | Sequence[Tensor],
    inputs: Tensor | Sequence[Tensor],
    target_gradients: Tensor | Sequence[Tensor | None] | None = None,
    no_grad_set: Iterable[Tensor | str] | None = None,
) -> list[Tensor | None]:
    """Add the gradient of the sum of `targets` to the program. It can be differentiated in turn.

    Args:
        targets: What to differentiate.
        inputs: What to differentiate with respect to.
        target_gradients: The gradient that each target starts from; None stands for ones.
        no_grad_set: Variables, or their names, that no gradient passes through.

    Returns:
        A variable for each input; None if it has `stop_gradient` or the targets do not use it.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [1])
        ...     x.stop_gradient = False
        ...     slopes = paddle.static.gradients(x * x, x)
        >>> paddle.static.Executor().run(main, {"x": [3.0]}, slopes)
        [array([6.], dtype=float32)]
    """
    ends, starts = listed(targets), listed(inputs)
    if not ends or not all(isinstance(x, Tensor) for x in (*ends, *starts)):
        raise invalid_type(f"gradients: expected variables, but got {targets!r} and {inputs!r}.")
    seeds = [None] * len(ends) if target_gradients is None else listed(target_gradients)
    if len(seeds) != len(ends):
        raise invalid_argument(f"gradients: {len(seeds)} target_gradients for {len(ends)} targets.")
    tracer, blocked = _tracer_of(ends[0]), listed(no_grad_set)
    if isinstance(tracer, Builder):
        blocked = list(map(tracer.find, blocked))
    return tracer.gradients(ends, starts, seeds, blocked)


def append_backward(
    loss: Tensor,
    parameter_list: Iterable[Tensor | str] | None = None,
    no_grad_set: Iterable[Tensor | str] | None = None,
    callbacks: Sequence[object] | None = None,
    checkpoints: Sequence[Tensor] | None = None,
    distop_context: object = None,
) -> list[tuple[Tensor, Tensor]]:
    """Add the gradients of the trainable parameters to the program.

    Args:
        loss: What to differentiate.
        parameter_list: Parameters or their names; by default, all that the loss depends on.
        no_grad_set: Variables, or their names, that no gradient passes through.
        callbacks: Must be empty: the backward pass is one call.
        checkpoints: A hint on what to keep in memory, which has no effect.
        distop_context: Must be None.

    Returns:
        Pairs of parameter and gradient. A gradient is named after its parameter, with `@GRAD`.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(paddle.static.Program()):
        ...     w = paddle.static.create_parameter([2], "float32", name="w")
        ...     [grad.name for _, grad in paddle.static.append_backward(w.sum())]
        ['w@GRAD']
    """
    if not isinstance(loss, Variable):
        raise invalid_type(f"append_backward: loss must be a variable, but is {loss!r}.")
    if callbacks or distop_context is not None:
        raise unimplemented("append_backward takes neither callbacks nor a distop_context.")
    return _tracer_of(loss).backward(loss, parameter_list, no_grad_set)
