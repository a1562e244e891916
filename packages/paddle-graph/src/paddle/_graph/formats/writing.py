"""Writes a graph as a model in Paddle's 3.x layout: `prefix.json` and `prefix.pdiparams`."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from paddle import Tensor
from paddle._errors import invalid_argument, unimplemented
from paddle._files import discard, replacing, together
from paddle._graph.devices import without_devices
from paddle._graph.formats import pir
from paddle._graph.formats.exporter import Exporter, NoExactForm
from paddle._graph.formats.parameters import write_parameters
from paddle._graph.formats.sharing import writes_are_private
from paddle._graph.ir import Graph
from paddle._graph.pruning import pruned
from paddle._graph.tracer import tracing


def _exporter(graph: Graph, lower: bool) -> Exporter:
    from paddle._graph.formats import lowering  # noqa: F401  # Running a model needs no such rule.

    if lower and writes_are_private(graph.body):
        with contextlib.suppress(NoExactForm):
            return Exporter(graph, lower=True)
    return Exporter(graph, lower=False)


def lowered(graph: Graph, lower: bool = True) -> Exporter:
    """The operations and the weights of a file for `graph`."""
    try:
        with tracing(None):
            return _exporter(Graph(without_devices(pruned(graph.body)), graph.captures), lower)
    except NotImplementedError as error:
        raise unimplemented(f"the program cannot be saved: {error}.") from None
    except ValueError as error:
        raise invalid_argument(f"the program cannot be saved: {error}.") from error


def export(graph: Graph, *, lower: bool = True) -> tuple[bytes, dict[str, Tensor]]:
    """The content of the program file, and the tensors of the parameter file by name."""
    exporter = lowered(graph, lower)
    return pir.serialize(exporter.program), exporter.weights


def write_model(graph: Graph, prefix: str | os.PathLike[str], *, lower: bool = True) -> list[str]:
    """Save `graph` so that `read_model` gives it back. On failure, both files stay as they were.

    Args:
        graph: Its inputs are the parameters of its body, and its outputs the values among the
            results. A capture is stored under the name of its value, or else of its tensor.
        prefix: The path of the files, without a suffix. Missing directories are made.
        lower: Whether to use Paddle's own operations where they fit, so that other programs can
            run the model. Without it, each call reads back exactly as it is.

    Returns:
        The names of the stored tensors.
    """
    prefix = os.fspath(prefix)
    if not os.path.basename(prefix):
        raise invalid_argument(f"the path must end in a file name, but is {prefix!r}.")
    return write_files(graph, prefix + ".json", prefix + ".pdiparams", lower=lower)


def write_files(
    graph: Graph, program_path: str, params_path: str, *, lower: bool = True
) -> list[str]:
    """`write_model`, to files of any names."""
    program, weights = export(graph, lower=lower)
    with tracing(None), together():
        if weights:
            with replacing(params_path) as scratch, open(scratch, "wb") as file:
                write_parameters(weights, file)
        else:  # Such a model has no parameter file, so an earlier model's must go.
            discard(params_path)
        with replacing(program_path) as scratch:
            Path(scratch).write_bytes(program)
    return list(weights)
