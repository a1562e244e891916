"""Tensors as text."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from paddle import _C
from paddle._errors import invalid_argument, invalid_type
from paddle._tensor.interop import values_of

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import Array

MARGIN = len("Tensor(")

_options = {"precision": 8, "threshold": 1000, "edgeitems": 3, "sci_mode": 0, "linewidth": 80}


def set_printoptions(
    precision: int | None = None,
    threshold: int | None = None,
    edgeitems: int | None = None,
    sci_mode: bool | None = None,
    linewidth: int | None = None,
) -> None:
    """Choose how tensors print. An option that is None keeps its value.

    Args:
        precision: The digits after the point; 8 at first.
        threshold: A tensor with more elements than this is abridged; 1000 at first.
        edgeitems: The entries kept at each end of an abridged axis; 3 at first.
        sci_mode: Whether to use scientific notation; False at first.
        linewidth: The characters in a line; 80 at first.

    Examples:
        >>> paddle.set_printoptions(precision=2)
        >>> paddle.to_tensor([0.125, 3.0])
        Tensor(shape=[2], dtype=float32, place=Place(cpu), stop_gradient=True,
               [0.12, 3.  ])
        >>> paddle.set_printoptions(precision=8)
    """
    values = (precision, threshold, edgeitems, sci_mode, linewidth)
    given = {name: value for name, value in zip(_options, values, strict=True) if value is not None}
    for name, value in given.items():
        if not isinstance(value, int):
            raise invalid_type(f"set_printoptions: {name} must be an integer, but is {value!r}.")
        if value < 0:
            raise invalid_argument(f"set_printoptions: {name} must not be negative: {value}.")
    _options.update(given)


def describe(x: Tensor) -> str:
    """The text of `repr(x)`."""
    if x._device == "meta":
        return f"Tensor(shape={list(x.shape)}, dtype={x.dtype.label}, not initialized)"
    return (
        f"Tensor(shape={list(x.shape)}, dtype={x.dtype.label}, place={x.place}, "
        f"stop_gradient={x.stop_gradient},\n{' ' * MARGIN}{elements(x, MARGIN)})"
    )


def elements(x: Tensor, indent: int) -> str:
    """The elements in nested brackets, for a first line that starts at column `indent`."""
    if x.ndim == 0:
        return _number(_C.item(x))
    x, edge = _C.detach(x), _options["edgeitems"]
    is_large = x._numel > _options["threshold"]
    cut = [is_large and size > 2 * edge for size in x.shape]
    for axis, size in enumerate(x.shape):
        if cut[axis]:
            ends = [_C.slice(x, axis, 0, edge), _C.slice(x, axis, size - edge, size)]
            x = _C.concat(ends, axis)
    shown = values_of(x)
    texts = [_number(value) for value in shown.ravel().tolist()]
    width = max(map(len, texts), default=0)
    is_signed = any(text.startswith("-") for text in texts)

    def cell(value: complex) -> str:
        text = _number(value)
        needs_gap = is_signed and len(text) < width and not text.startswith("-")
        return (f" {text}" if needs_gap else text).ljust(width)

    return _nested(shown, cut, cell, width, indent)


def _nested(
    values: Array, cut: list[bool], cell: Callable[[Any], str], width: int, indent: int
) -> str:
    if values.ndim == 1:
        parts = [cell(value) for value in values.tolist()]
    else:
        parts = [_nested(row, cut[1:], cell, width, indent + 1) for row in values]
    if cut[0]:
        parts.insert(len(parts) // 2, "...")
    if values.ndim == 1:
        count = max(1, (_options["linewidth"] - indent) // (width + 2))
        parts = [", ".join(parts[start : start + count]) for start in range(0, len(parts), count)]
    separator = "," + "\n" * max(1, values.ndim - 1) + " " * (indent + 1)
    return f"[{separator.join(parts)}]"


def _number(value: complex) -> str:
    spec = f".{_options['precision']}{'e' if _options['sci_mode'] else 'f'}"
    if isinstance(value, complex):
        return f"({value.real:{spec}}{value.imag:+{spec}}j)"
    if not isinstance(value, float):
        return str(value)
    if not _options["sci_mode"] and (value.is_integer() or math.isinf(value)):
        return f"{value:.0f}."
    return format(value, spec)
