"""Gradients as calls in the graph that is being built."""

from __future__ import annotations

from collections.abc import Iterable

from paddle._errors import require
from paddle._tensor import Tensor
from paddle.autograd import backward_mode
from paddle.autograd.backward_mode import Seeds, Tensors

__all__ = ["calc_gradient", "calc_gradient_helper", "grad"]


def calc_gradient(
    outputs: Tensors,
    inputs: Tensors,
    grad_outputs: Seeds = None,
    no_grad_set: Iterable[Tensor] | None = None,
) -> list[Tensor]:
    """The gradient for each input, which can be differentiated in turn; None if it has none.

    Args:
        outputs: What to differentiate.
        inputs: What to differentiate with respect to.
        grad_outputs: The gradient that each output starts from; None stands for ones.
        no_grad_set: Variables that no gradient passes through.

    Examples:
        >>> x = paddle.to_tensor(3.0, stop_gradient=False)
        >>> paddle.autograd.ir_backward.calc_gradient(x * x, x)[0].item()
        6.0
    """
    blocked = [no_grad_set] if isinstance(no_grad_set, Tensor) else list(no_grad_set or ())
    return backward_mode.grad(outputs, inputs, grad_outputs, True, True, True, True, blocked)


def calc_gradient_helper(
    outputs: Tensors,
    inputs: Tensors,
    grad_outputs: Seeds = None,
    no_grad_set: Iterable[Tensor] | None = None,
) -> dict[Tensor, list[list[Tensor]]]:
    """`calc_gradient` as a table, in which each input has `[[gradient]]` or an empty list.

    Args:
        outputs, inputs, grad_outputs, no_grad_set: As in `calc_gradient`.

    Examples:
        >>> x = paddle.to_tensor(3.0, stop_gradient=False)
        >>> paddle.autograd.ir_backward.calc_gradient_helper(x * x, x)[x][0][0].item()
        6.0
    """
    starts = [inputs] if isinstance(inputs, Tensor) else inputs
    pairs = zip(starts, calc_gradient(outputs, inputs, grad_outputs, no_grad_set), strict=True)
    return {x: [] if found is None else [[found]] for x, found in pairs}


def grad(
    outputs: Tensors,
    inputs: Tensors,
    grad_outputs: Seeds = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool = False,
    no_grad_vars: Iterable[Tensor] | None = None,
) -> list[Tensor]:
    """`calc_gradient` with the signature of `paddle.grad`.

    Args:
        outputs, inputs, grad_outputs: As in `calc_gradient`.
        retain_graph: Has no effect: a graph can always be differentiated again.
        create_graph: Has no effect either, for the same reason.
        only_inputs: Must be True.
        allow_unused: Has no effect: an unused input always gives None.
        no_grad_vars: Variables that no gradient passes through.

    Examples:
        >>> x = paddle.to_tensor(3.0, stop_gradient=False)
        >>> paddle.autograd.ir_backward.grad(x * x, x)[0].item()
        6.0
    """
    require(only_inputs, "grad: only_inputs must be True.")
    return calc_gradient(outputs, inputs, grad_outputs, no_grad_vars)
