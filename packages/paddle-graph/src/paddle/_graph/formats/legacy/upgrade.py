"""Rewrites a program of mutable, named variables as one whose values are assigned once."""

from __future__ import annotations

import dataclasses
from collections import ChainMap
from collections.abc import Iterable, Sequence
from typing import Any

from paddle._graph.formats.legacy.protobuf import Declaration, Scope, Step
from paddle._graph.formats.legacy.spellings import respell
from paddle._graph.formats.program import PARAMETER, Operation, Region, Var

# Before Paddle 2.5 these gave a tensor of shape [1] where they now give a 0-d one.
_ONCE_WITHOUT_SCALARS = {
    "1.all", "1.amax", "1.amin", "1.any", "1.argmax", "1.argmin", "1.dot", "1.frobenius_norm",
    "1.logsumexp", "1.matmul", "1.max", "1.mean", "1.mean_all", "1.min", "1.numel", "1.p_norm",
    "1.prod", "1.slice", "1.squeeze", "1.strided_slice", "1.sum", "1.trace",
}  # fmt: skip


def upgrade(scopes: Sequence[Scope]) -> Region:
    """The program that `scopes` describe, in the operations of Paddle 3."""
    top = _Upgrader(dict(enumerate(scopes)), 0)
    for name, declared in top.declared.items():
        if declared.is_stored:
            flags = {
                "stop_gradient": declared.var.stop_gradient,
                "trainable": declared.is_parameter,
            }
            top.emit(PARAMETER, [], {"name": name, "persistable": True, **flags}, [name])
    feeds = [step for step in scopes[0].steps if step.type == "feed"]
    for step in sorted(feeds, key=lambda step: step.attributes["col"]):
        top.emit("1.data", [], {"name": step.outputs["Out"][0]}, step.outputs["Out"])
    top.add_steps()
    return top.region


class _Upgrader:
    """Builds the region of one block, and follows which value each variable holds."""

    def __init__(
        self, unread: dict[int, Scope], index: int, outer: _Upgrader | None = None
    ) -> None:
        if index not in unread:
            raise ValueError(f"block {index} is missing, or is used twice")
        self.unread, self.scope, self.region = unread, unread.pop(index), Region()
        self.declared: ChainMap[str, Declaration] = ChainMap(
            self.scope.variables, *(outer.declared.maps if outer else ())
        )
        self.current: dict[str, Var] = dict(outer.current) if outer else {}

    def new_var(self, name: str) -> Var:
        return dataclasses.replace(self.declared[name].var) if name in self.declared else Var()

    def emit(
        self,
        name: str,
        operands: list[Any],
        attributes: dict[str, Any],
        assigned: Sequence[str],
        regions: Sequence[Region] = (),
    ) -> None:
        results = [self.new_var(variable) for variable in assigned]
        self.region.operations.append(Operation(name, operands, attributes, results, [*regions]))
        self.current.update(zip(assigned, results, strict=True))

    def read(self, name: str) -> Var:
        if name not in self.current:
            if name not in self.declared or self.declared[name].var.kind != "array":
                raise ValueError(f"the variable {name} is read before it is assigned")
            self.start_empty([name])
        return self.current[name]

    def start_empty(self, names: Iterable[str]) -> None:
        """Give a value to those that have none, for the case that a nested block does not run."""
        for name in names:
            if name not in self.current:
                var = self.declared[name].var
                # It has no elements, but the rank of the value that it stands for.
                sizes = (0,) if var.shape is None else var.shape
                shape = [max(size, 0) if axis else 0 for axis, size in enumerate(sizes)]
                attributes = {"dtype": var.dtype or "float32", "shape": shape, "value": 0}
                self.emit(
                    "1.create_array" if var.kind == "array" else "1.full", [], attributes, [name]
                )

    def add_steps(self) -> None:
        for step in self.scope.steps:
            match step.type:
                case "feed":
                    pass
                case "fetch":
                    (name,) = step.inputs["X"]
                    attributes = {"name": name, "col": step.attributes["col"]}
                    self.emit("1.fetch", [self.read(name)], attributes, [])
                case "conditional_block":
                    self.add_branch(step)
                case "while":
                    self.add_loop(step)
                case "select_input":
                    self.add_choice(step)
                case _:
                    self.add_plain(step)

    def add_plain(self, step: Step) -> None:
        name, operands, attributes, outputs = respell(step, self.read)
        # A list of results gets a name of its own, and is then taken apart.
        names = [
            f"@{i}" if isinstance(output, list) else output for i, output in enumerate(outputs)
        ]
        self.emit(name, operands, attributes, names)
        if name in _ONCE_WITHOUT_SCALARS and self.current[names[0]].shape == (1,):
            scalar = self.current[names[0]]
            scalar.shape = None
            self.emit("1.reshape", [scalar, [1]], {}, names[:1])
        for whole, output in zip(names, outputs, strict=True):
            if isinstance(output, list):
                packed = self.current[whole]
                packed.kind, packed.items = "list", tuple(map(self.new_var, output))
                self.emit("0.split", [packed], {}, output)

    def assigned_by(self, index: int) -> list[str]:
        """The variables of this block and those around it that a nested block assigns."""
        names: dict[str, None] = {}
        pending, seen = [index], set()
        while pending:
            if (inner := pending.pop()) in seen:
                raise ValueError(f"block {inner} is used twice")
            seen.add(inner)
            for step in self.unread[inner].steps:
                if "sub_block" in step.attributes:
                    pending.append(step.attributes["sub_block"])
                else:
                    names |= {name: None for slot in step.outputs.values() for name in slot}
        return [name for name in names if name in self.declared]

    def add_branch(self, step: Step) -> None:
        index = step.attributes["sub_block"]
        if not step.attributes.get("is_scalar_condition", False):
            raise NotImplementedError("conditional_block: the condition is not a scalar")
        assigned = self.assigned_by(index)
        self.start_empty(assigned)
        taken = _Upgrader(self.unread, index, self)
        taken.add_steps()
        taken.region.operations.append(taken.yielding(assigned))
        skipped = Region([], [self.yielding(assigned)])
        self.emit("1.if", [self.read(*step.inputs["Cond"])], {}, assigned, [taken.region, skipped])

    def add_choice(self, step: Step) -> None:
        if len(step.inputs["X"]) != 2:
            raise NotImplementedError("select_input: it chooses among more than two")
        regions = [Region([], [self.yielding([name])]) for name in reversed(step.inputs["X"])]
        self.emit("1.if", [self.read(*step.inputs["Mask"])], {}, step.outputs["Out"], regions)

    def add_loop(self, step: Step) -> None:
        index = step.attributes["sub_block"]
        state = self.assigned_by(index)
        carried = [*step.inputs["Condition"], *state]
        self.start_empty(state)
        body = _Upgrader(self.unread, index, self)
        body.region.arguments = [self.new_var(name) for name in state]
        body.current.update(zip(state, body.region.arguments, strict=True))
        body.add_steps()
        body.region.operations.append(body.yielding(carried))
        self.emit("1.while", [self.read(name) for name in carried], {}, state, [body.region])

    def yielding(self, names: Sequence[str]) -> Operation:
        return Operation("2.yield", [self.read(name) for name in names])
