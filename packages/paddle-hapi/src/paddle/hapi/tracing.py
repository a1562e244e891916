"""Running a network once to see what each of its layers does, and printing what was seen."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import paddle
from paddle._errors import invalid_argument
from paddle.nn import Layer


def concrete_shape(shape: Iterable[int | None]) -> list[int]:
    """`shape` with 1 for each unknown size."""
    sizes = [1 if size is None or size == -1 else int(size) for size in shape]
    if any(size <= 0 for size in sizes):
        raise invalid_argument(f"sizes must be positive, -1 or None, but the shape is {shape}.")
    return sizes


def trace(
    net: Layer, layers: Iterable[Layer], inputs: Any, observe: Callable[[Layer, Any, Any], None]
) -> None:
    """Run `net` in evaluation mode, showing `observe` each call of `layers`; leave it as it was."""
    modes = [(layer, layer.training) for layer in net.sublayers(include_self=True)]
    hooks = [layer.register_forward_post_hook(observe) for layer in layers]
    try:
        net.eval()
        with paddle.no_grad():
            if isinstance(inputs, list | tuple):
                net(*inputs)
            else:
                net(inputs)
    finally:
        for hook in hooks:
            hook.remove()
        for layer, training in modes:
            layer.training = training


def shapes(value: Any) -> list[Any]:
    """The shapes of the tensors in `value`, nested in the same way."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [shapes(item) for item in value]
    return list(getattr(value, "shape", []))


def count_elements(tensors: Iterable[Any]) -> int:
    """The number of elements in those of `tensors` that are tensors."""
    return sum(tensor._numel for tensor in tensors if isinstance(tensor, paddle.Tensor))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *notes: str) -> None:
    """Print rows in columns, the last of them flush right, and then each note under a rule."""
    cells = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [
        "   ".join([*map(str.ljust, row[:-1], widths), row[-1].rjust(widths[-1])]) for row in cells
    ]
    rule = "-" * len(lines[0])
    for block in (lines[0], "\n".join(lines[1:]), *notes):
        print(rule, block, sep="\n")
    print(rule)
