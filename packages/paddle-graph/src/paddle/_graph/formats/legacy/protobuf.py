"""The protobuf message in which Paddle 1 and 2 keep a program."""

from __future__ import annotations

import struct
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from paddle._graph.formats.program import Var
from paddle._protobuf import fields, read_varint
from paddle.framework.io.tensor_stream import DTYPES

_TENSOR, _ARRAY = 7, 13
_HOLDERS = (9, 10, 15, 17)  # Marked persistable, but never stored.


class Declaration(NamedTuple):
    """A variable of a block."""

    var: Var
    is_stored: bool
    is_parameter: bool


@dataclass(slots=True)
class Step:
    """An operator, with the names of the variables in each of its slots."""

    type: str
    inputs: dict[str, list[str]]
    outputs: dict[str, list[str]]
    attributes: dict[str, Any]


class Scope(NamedTuple):
    """A block: the variables that it declares, and its steps."""

    variables: dict[str, Declaration]
    steps: list[Step]


class _Message:
    """The fields of one message, by number. An absent field has its type's zero."""

    def __init__(self, data: bytes) -> None:
        self._fields: dict[int, list[Any]] = defaultdict(list)
        for field, value in fields(data):
            self._fields[field].append(value)

    def integers(self, field: int) -> list[int]:
        numbers = []
        for item in self._fields[field]:
            if isinstance(item, int):
                numbers.append(item)
                continue
            at = 0
            while at < len(item):  # The packed form.
                number, at = read_varint(item, at)
                numbers.append(number)
        return numbers

    def booleans(self, field: int) -> list[bool]:
        return [bool(number) for number in self.integers(field)]

    def floats(self, field: int) -> list[float]:
        return [number for (number,) in struct.iter_unpack("<f", b"".join(self._fields[field]))]

    def doubles(self, field: int) -> list[float]:
        return [number for (number,) in struct.iter_unpack("<d", b"".join(self._fields[field]))]

    def strings(self, field: int) -> list[str]:
        return [item.decode(errors="replace") for item in self._fields[field]]

    def messages(self, field: int) -> list[_Message]:
        return [_Message(item) for item in self._fields[field]]

    def scalars(self, field: int) -> list[Any]:
        return [_scalar(message) for message in self.messages(field)]

    def integer(self, field: int) -> int:
        return [0, *self.integers(field)][-1]

    def string(self, field: int) -> str:
        return ["", *self.strings(field)][-1]

    def message(self, field: int) -> _Message:
        return _Message(b"".join(self._fields[field]))


def _scalar(message: _Message) -> Any:
    if message.integer(1) == 4:
        return complex(*message.message(5).doubles(1), *message.message(5).doubles(2))
    return [*message.booleans(2), *message.integers(3), *message.doubles(4)][0]


# For each type of attribute: its field, the reader of that, and whether it is a list.
_ATTRIBUTES: dict[int, tuple[int, Callable[[_Message, int], list[Any]], bool]] = {
    0: (3, _Message.integers, False), 1: (4, _Message.floats, False),
    2: (5, _Message.strings, False), 3: (6, _Message.integers, True),
    4: (7, _Message.floats, True), 5: (8, _Message.strings, True),
    6: (10, _Message.booleans, False), 7: (11, _Message.booleans, True),
    8: (12, _Message.integers, False), 9: (13, _Message.integers, False),
    10: (14, _Message.integers, True), 11: (15, _Message.integers, True),
    12: (16, _Message.doubles, True), 15: (19, _Message.doubles, False),
    16: (20, _Message.scalars, False), 17: (21, _Message.scalars, True),
}  # fmt: skip
_VARIABLE_ATTRIBUTES = {13: 17, 14: 18}


def _step(message: _Message) -> Step:
    inputs, outputs = (
        {slot.string(1): slot.strings(2) for slot in message.messages(field)} for field in (1, 2)
    )
    step = Step(message.string(3), inputs, outputs, {})
    for attribute in message.messages(4):
        name, kind = attribute.string(1), attribute.integer(2)
        if kind in _VARIABLE_ATTRIBUTES:  # An attribute that is computed is an input like any.
            step.inputs[f"@{name}"] = attribute.strings(_VARIABLE_ATTRIBUTES[kind])
            continue
        field, read, is_list = _ATTRIBUTES[kind]
        values = read(attribute, field)
        step.attributes[name] = values if is_list else values[-1]
    return step


def _declaration(message: _Message) -> Declaration:
    described = message.message(2)
    kind = described.integer(1)
    var = Var(stop_gradient=bool(message.integer(6)))
    if kind in (_TENSOR, _ARRAY):
        tensor = described.message(3 if kind == _TENSOR else 4).message(1)
        var.shape, var.dtype = tuple(tensor.integers(2)), DTYPES.get(tensor.integer(1))
        var.kind = "tensor" if kind == _TENSOR else "array"
    is_stored = bool(message.integer(3)) and kind not in _HOLDERS
    return Declaration(var, is_stored, bool(message.integer(5)))


def parse(content: bytes) -> list[Scope]:
    """The blocks of a `ProgramDesc`; the first is the outermost."""
    scopes = [
        Scope(
            {variable.string(1): _declaration(variable) for variable in block.messages(3)},
            [_step(step) for step in block.messages(4)],
        )
        for block in _Message(content).messages(1)
    ]
    if not scopes:
        raise ValueError("it holds no block")
    return scopes
