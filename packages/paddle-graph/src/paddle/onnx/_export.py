from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from paddle._errors import invalid_argument
from paddle._files import replacing
from paddle._graph.formats.writing import lowered
from paddle._graph.ir import Graph
from paddle.jit._arguments import checked_specs
from paddle.jit._saving import check_options, graph_of
from paddle.nn import Layer
from paddle.utils import try_import

_DEFAULT_OPSET, _OLDEST_OPSET, _NEWEST_OPSET = 9, 13, 21


def export(
    layer: Layer | Callable[..., Any],
    path: str | os.PathLike[str],
    input_spec: Sequence[Any] | None = None,
    opset_version: int = 9,
    **configs: Any,
) -> None:
    """Write a layer, as it computes in evaluation mode, to `path.onnx`. It needs `onnx`.

    Args:
        layer: A layer, a function, or a model from `jit.load`.
        path: The file, without the suffix. Missing directories are made.
        input_spec: As for `jit.save`. A size of None stays open.
        opset_version: From 13 to 21. Anything older becomes 13.
        **configs: `output_spec` keeps only some outputs, as in `jit.save`.

    Raises:
        NotImplementedError: Lists every operator that has no ONNX form here.

    Examples:
        >>> paddle.onnx.export(nn.Linear(3, 2), "linear", [paddle.static.InputSpec([None, 3])])
    """
    check_options(configs, ["output_spec"], "onnx.export")
    if not os.path.basename(prefix := os.fspath(path)):
        raise ValueError(f"the path must end in a file name, but is {prefix!r}.")
    if opset_version > _NEWEST_OPSET:
        raise invalid_argument(f"opset_version is at most {_NEWEST_OPSET}, not {opset_version}.")
    if _DEFAULT_OPSET != opset_version < _OLDEST_OPSET:
        warnings.warn(f"the model gets opset {_OLDEST_OPSET}, not {opset_version}.", stacklevel=2)
    function = layer.forward if isinstance(layer, Layer) else layer
    graph = graph_of(layer, function, checked_specs(input_spec), configs)
    write_onnx(graph, prefix, max(opset_version, _OLDEST_OPSET))


def write_onnx(graph: Graph, prefix: str, opset: int = _OLDEST_OPSET) -> None:
    try_import("onnx", "onnx.export needs the package onnx; install paddle-graph[onnx].")
    from paddle.onnx import _builder

    exporter = lowered(graph)
    model = _builder.model_of(exporter.program, exporter.weights, opset)
    with replacing(f"{prefix}.onnx") as scratch:
        Path(scratch).write_bytes(model.SerializeToString())
