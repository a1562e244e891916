"""A program as files describe it: named operations on values that are assigned once."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

PARAMETER = "p"
"""The operation that stands for a stored tensor. Its attributes are `name`, `persistable`,
`stop_gradient` and `trainable`; only a persistable one has a record in the parameter file."""


@dataclass(eq=False, slots=True)
class Var:
    """A tensor, a list of a fixed number of `items`, or an array that grows as the program runs."""

    shape: tuple[int, ...] | None = None
    dtype: str | None = None
    kind: Literal["tensor", "list", "array"] = "tensor"
    items: tuple[Var, ...] = ()
    stop_gradient: bool = True


@dataclass(eq=False, slots=True)
class Operation:
    """One step. An operand is a `Var`, or None where it is left out.

    In a program that came from protobuf it may also be a list of these, or a plain value.
    """

    name: str
    operands: list[Any] = field(default_factory=list)
    attributes: dict[str, Any] = field(default_factory=dict)
    results: list[Var] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Region:
    """A whole program, a branch or the body of a loop."""

    arguments: list[Var] = field(default_factory=list)
    operations: list[Operation] = field(default_factory=list)

    def walk(self) -> Iterator[Operation]:
        """Its operations, and those nested in them."""
        for operation in self.operations:
            yield operation
            for region in operation.regions:
                yield from region.walk()

    def stored(self) -> dict[str, Var]:
        """The tensors of the parameter file, in the order of their records."""
        found = {
            operation.attributes["name"]: operation.results[0]
            for operation in self.walk()
            if operation.name == PARAMETER and operation.attributes["persistable"]
        }
        return {name: found[name] for name in sorted(found)}
