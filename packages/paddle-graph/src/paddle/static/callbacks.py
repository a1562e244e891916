"""Calls back into Python from a running program."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument, invalid_type
from paddle._graph import calls
from paddle._graph.ir import Block, Value
from paddle._graph.tracer import Tracer, Variable, active_tracer
from paddle.static.program import builder

__all__ = ["Print", "py_func"]


def listed(items: Any) -> list[Any]:
    """A list of no, one or several items."""
    return (
        [] if items is None else list(items) if isinstance(items, list | tuple | set) else [items]
    )


def _like(tracer: Tracer, x: Tensor, stop_gradient: bool) -> Variable:
    variable = tracer.variable(x)
    twin = tracer.new_variable(variable.probes.like(x.dtype, stop_gradient))
    twin.lod = variable.lod
    return twin


def py_func(
    func: Callable[..., Any],
    x: Tensor | Sequence[Tensor] | None,
    out: Tensor | Sequence[Tensor] | None,
    backward_func: Callable[..., Any] | None = None,
    skip_vars_in_backward_input: Tensor | Sequence[Tensor] | None = None,
) -> Any:
    """Call a Python function on NumPy arrays in each run.

    Args:
        func: Takes an array for each input, and returns one for each output.
        x: The inputs.
        out: The outputs: variables of the right shapes and dtypes, from `data` or a block's
            `create_var`. They are not fed.
        backward_func: Takes the inputs, the outputs and the outputs' gradients, and returns a
            gradient or None for each input.
        skip_vars_in_backward_input: The inputs and outputs that `backward_func` does not take.

    Returns:
        `out`.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [3])
        ...     y = paddle.static.py_func(np.sort, x, paddle.static.data("y", [3]))
        >>> paddle.static.Executor().run(main, {"x": [3, 1, 2]}, [y])
        [array([1., 2., 3.], dtype=float32)]
    """
    tracer, inputs, outputs = builder("py_func"), listed(x), listed(out)
    skipped = set(listed(skip_vars_in_backward_input))
    if not callable(func) or not (backward_func is None or callable(backward_func)):
        raise invalid_type(f"py_func: expected functions, but got {func!r} and {backward_func!r}.")
    if not all(isinstance(each, Tensor) for each in inputs) or not all(
        isinstance(each, Variable) for each in outputs
    ):
        raise invalid_type(f"py_func: x and out must be variables, but are {x!r} and {out!r}.")
    if not skipped <= {*inputs, *outputs}:
        raise invalid_argument("py_func: a variable to skip is neither an input nor an output.")
    passed = [each not in skipped for each in (*inputs, *outputs)]
    dtypes = [each.dtype for each in outputs]

    def forward(*tensors: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        arrays = listed(func(*(each.numpy() for each in tensors)))
        if outputs and len(arrays) != len(outputs):
            raise invalid_argument(f"py_func: {len(arrays)} results for {len(outputs)} outputs.")
        results = [paddle.to_tensor(np.asarray(a), t) for a, t in zip(arrays, dtypes, strict=False)]
        return results, [*tensors, *results]

    def backward(grads: Sequence[Tensor], saved: Sequence[Tensor]) -> list[Tensor | None]:
        assert backward_func is not None
        given = (each.numpy() for each in (*itertools.compress(saved, passed), *grads))
        found = zip(listed(backward_func(*given)), saved, strict=False)
        return [
            g if g is None else paddle.to_tensor(np.asarray(g), at.dtype, place=at.place)
            for g, at in found
        ]

    parameters = tracer.graph.body.parameters
    for each in outputs:
        if each.value in parameters:
            parameters.remove(each.value)
        each.probes = each.probes.like(each.dtype, backward_func is None)
    functions = forward, None if backward_func is None else backward
    tracer.append(calls.call_back, (*functions, inputs), {}, outputs)
    return out


def Print(
    input: Tensor,
    first_n: int = -1,
    message: str | None = None,
    summarize: int = 20,
    print_tensor_name: bool = True,
    print_tensor_type: bool = True,
    print_tensor_shape: bool = True,
    print_tensor_layout: bool = True,
    print_tensor_lod: bool = True,
    print_phase: str = "both",
) -> Tensor:
    """Print a variable in each run, and its gradient if that passes through the result.

    Args:
        input: The variable.
        first_n: How many times to print; a negative number means always.
        message: A line to add.
        summarize: How many elements to show; -1 means all.
        print_tensor_name: Whether to show the name.
        print_tensor_type: Whether to show the dtype.
        print_tensor_shape: Whether to show the shape.
        print_tensor_layout: Whether to show the layout.
        print_tensor_lod: Whether to show the offsets of sequences, if there are any.
        print_phase: `"forward"`, `"backward"` or `"both"`.

    Returns:
        A copy of the variable.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     _ = paddle.static.Print(paddle.static.data("x", [2], "int64"), message="seen")
        >>> _ = paddle.static.Executor().run(main, {"x": [1, 2]})
        Variable: x
          - message: seen
          - shape: [2]
          - layout: NCHW
          - dtype: int64
          - data: [1 2]
    """
    if not isinstance(input, Tensor):
        raise invalid_type(f"Print: input must be a Tensor, but is {input!r}.")
    if (phase := print_phase.lower()) not in ("forward", "backward", "both"):
        raise invalid_argument(f"print_phase must be forward, backward or both: {print_phase!r}.")
    name, lod = input.name, input.lod if isinstance(input, Variable) else ()
    counts = {"": itertools.count(), "@GRAD": itertools.count()}

    def show(x: Tensor, suffix: str, levels: Sequence[Tensor]) -> None:
        if 0 <= first_n <= next(counts[suffix]):
            return
        shown = x.flatten().tolist()[: None if summarize < 0 else summarize]
        fields = {
            "message": message,
            "lod": print_tensor_lod and [[0, *level.cumsum().tolist()] for level in levels],
            "shape": print_tensor_shape and str(list(x.shape)),
            "layout": print_tensor_layout and "NCHW",
            "dtype": print_tensor_type and x.dtype.label,
            "data": f"[{' '.join(f'{n:f}' if isinstance(n, float) else str(n) for n in shown)}]",
        }
        lines = [f"  - {key}: {text}" for key, text in fields.items() if text]
        print("\n".join([f"Variable: {name}{suffix}"] * print_tensor_name + lines))

    def forward(x: Tensor, *levels: Tensor) -> tuple[list[Tensor], Sequence[Tensor]]:
        if phase != "backward":
            show(x, "", levels)
        return [x.clone()], levels

    def backward(grads: Sequence[Tensor], levels: Sequence[Tensor]) -> Sequence[Tensor]:
        if phase != "forward":
            show(grads[0], "@GRAD", levels)
        return grads

    if (tracer := active_tracer()) is None:
        return calls.call_back(forward, backward, [input])[0]
    result = _like(tracer, input, input.stop_gradient)
    tracer.append(calls.call_back, (forward, backward, [input, *lod]), {}, [result])
    return result


def static_pylayer(
    forward_fn: Callable[..., Any],
    inputs: Sequence[Tensor],
    backward_fn: Callable[..., Any] | None = None,
    name: str | None = None,
) -> Any:
    """Add some calls to the program, with other calls as their gradient.

    Args:
        forward_fn: Maps the inputs to a variable or a list of them.
        inputs: Its arguments.
        backward_fn: Maps the gradients of those results to the gradients of the inputs. Without
            it, no gradient flows.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.create_parameter([1], "float32")
        ...     y = paddle.static.nn.static_pylayer(paddle.sign, [x], lambda grad: grad * 5)
        ...     slopes = paddle.static.gradients(y, x)
        >>> paddle.static.Executor().run(main, fetch_list=slopes)
        [array([5.], dtype=float32)]
    """
    tracer = active_tracer() or builder("static_pylayer")
    if not callable(forward_fn) or not isinstance(inputs, list | tuple):
        raise invalid_type(
            f"static_pylayer takes a function and a list: {forward_fn!r}, {inputs!r}."
        )
    with tracer.nested_block() as forward:
        returned = forward_fn(*inputs)
    outputs = listed(returned)
    tensors = [x for x in inputs if isinstance(x, Tensor)]
    backward: Block | None = None
    saved: list[Value] = []
    if backward_fn is not None:
        with tracer.nested_block() as backward:
            grads = [_like(tracer, x, True) for x in outputs]
            backward.parameters += tracer.values(grads)
            backward.results = tracer.values(listed(backward_fn(*grads)))
        if len(backward.results) != len(tensors):
            raise invalid_argument(
                f"static_pylayer: {len(backward.results)} gradients for {len(tensors)} inputs."
            )
        saved = backward.free_values()
        backward.parameters += saved
    forward.results = tracer.values(outputs), saved
    results = [_like(tracer, x, backward is None) for x in outputs]
    tracer.append(calls.with_gradient, (forward, backward, tensors), {}, results)
    return results if isinstance(returned, list | tuple) else next(iter(results), None)
