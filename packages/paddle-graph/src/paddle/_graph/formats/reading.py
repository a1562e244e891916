"""Reads a saved model, in any of Paddle's layouts, as a graph."""

from __future__ import annotations

import contextlib
import io
import os
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path

from paddle import Tensor
from paddle._errors import invalid_argument, unimplemented
from paddle._graph.devices import settle_captures
from paddle._graph.formats import legacy, pir, rules  # noqa: F401
from paddle._graph.formats.importer import RULES, Importer
from paddle._graph.formats.parameters import read_parameters
from paddle._graph.formats.program import Region
from paddle._graph.ir import Graph
from paddle.device import device_guard
from paddle.framework.place import device_name

Source = str | os.PathLike[str] | bytes
"""The path of a file, or its content."""

# Malformed files fail in as many ways as there are things to get wrong in them.
_MALFORMED = (
    ValueError, TypeError, LookupError, AttributeError, ArithmeticError, EOFError, RecursionError,
    struct.error,
)  # fmt: skip


def read_model(program_path: Source, params_path: Source | None = None) -> Graph:
    """The graph of a saved model.

    Its inputs are the named parameters of the body, its outputs a list of named values, and its
    weights the captures that have names. They are on the current device.

    Args:
        program_path: A `.json`, `.pdmodel` or `__model__` file.
        params_path: A file of all parameters, or a directory with a file for each. A model without
            parameters needs neither.
    """
    program = read_program(program_path)
    _refuse_unknown_operations(program, program_path)
    graph = build_graph(program, _read_weights(program, params_path), program_path)
    settle_captures(graph, device_name(None))
    return graph


def read_program(source: Source) -> Region:
    """The operations in a program file of either format."""
    content = source if isinstance(source, bytes) else Path(source).read_bytes()
    with _blaming(source, "is not a valid program"):
        # Protobuf starts with the byte of a newline, which the byte of a brace may follow.
        is_json = content.lstrip().startswith(b"{") and content.rstrip().endswith(b"}")
        return pir.parse(content) if is_json else legacy.parse(content)


def build_graph(program: Region, weights: Mapping[str, Tensor], source: Source = b"") -> Graph:
    """The graph of `program` over the given tensors. Errors name `source`."""
    _refuse_unknown_operations(program, source)
    with _blaming(source, "is not a valid program"), device_guard("cpu"):
        importer = Importer(weights, program)
        importer.add(program.operations)
    importer.graph.body.results = [importer.outputs[column] for column in sorted(importer.outputs)]
    return importer.graph


def _refuse_unknown_operations(program: Region, source: Source) -> None:
    names = {operation.name for operation in program.walk()} - {"2.yield"}
    if missing := sorted(name.removeprefix("1.") for name in names - RULES.keys()):
        raise unimplemented(
            f"{_label(source)} uses operators that are not supported: {', '.join(missing)}."
        )


def _read_weights(program: Region, source: Source | None) -> dict[str, Tensor]:
    declared = program.stored()
    if source is None:
        if declared:
            raise invalid_argument(f"the program has {len(declared)} parameters, but no file.")
        return {}
    if not isinstance(source, bytes) and os.path.isdir(source):
        weights: dict[str, Tensor] = {}
        for name, var in declared.items():
            if os.path.isabs(name) or ".." in Path(name).parts:
                raise invalid_argument(f"the parameter {name!r} lies outside {_label(source)}.")
            path = Path(source, name)
            with path.open("rb") as file, _blaming(path, "does not fit the program"):
                weights |= read_parameters({name: var}, file)
        return weights
    if not declared and not isinstance(source, bytes) and not os.path.exists(source):
        return {}
    with (
        io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb") as stream,
        _blaming(source, "does not fit the program"),
    ):
        return read_parameters(declared, stream)


def _label(source: Source) -> str:
    return "the buffer" if isinstance(source, bytes) else os.fspath(source)


@contextlib.contextmanager
def _blaming(source: Source, fault: str) -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        raise unimplemented(f"{_label(source)} is not supported: {error}.") from None
    except _MALFORMED as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise invalid_argument(f"{_label(source)} {fault}: {reason}.") from error
