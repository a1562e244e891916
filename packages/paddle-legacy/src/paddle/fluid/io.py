"""Models and parameters, kept in a directory."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import paddle
from paddle import Tensor, static
from paddle._files import replacing, together
from paddle._graph.formats.parameters import write_parameters
from paddle._graph.formats.writing import write_files
from paddle._graph.tracer import tracing
from paddle.batch import batch
from paddle.io import DataLoader
from paddle.reader import buffered, cache, chain, compose, firstn, map_readers, shuffle
from paddle.static import load, load_program_state, save, set_program_state
from paddle.static.lod import LoDTensor
from paddle.static.saving import inference_graph, read_records

__all__ = [
    "DataLoader", "batch", "buffered", "cache", "chain", "compose", "firstn", "load",
    "load_inference_model", "load_params", "load_persistables", "load_program_state", "map_readers",
    "save", "save_inference_model", "save_params", "save_persistables", "set_program_state",
    "shuffle",
]  # fmt: skip


def save_inference_model(
    dirname: str,
    feeded_var_names: str | Sequence[str],
    target_vars: Tensor | Sequence[Tensor],
    executor: static.Executor,
    main_program: static.Program | None = None,
    model_filename: str | None = None,
    params_filename: str | None = None,
) -> None:
    """Save a model in the 3.x format, by default as `__model__` and `__params__`."""
    program = main_program or static.default_main_program()
    names = [feeded_var_names] if isinstance(feeded_var_names, str) else feeded_var_names
    inputs = [program.global_block().var(name) for name in names]
    write_files(
        inference_graph(inputs, target_vars, program=program),
        os.path.join(dirname, model_filename or "__model__"),
        os.path.join(dirname, params_filename or "__params__"),
    )


def load_inference_model(
    dirname: str,
    executor: static.Executor,
    model_filename: str | None = None,
    params_filename: str | None = None,
) -> list[Any]:
    """The program, the names to feed and the variables to fetch."""
    return static.load_inference_model(
        dirname, executor, model_filename=model_filename, params_filename=params_filename
    )


class _Part:
    """Saves and loads one part of a program's state: a file for each tensor, or all in one."""

    def __init__(self, mode: str) -> None:
        self._mode = mode

    def _tensors(self, program: static.Program | None) -> dict[str, Tensor]:
        with tracing(None):
            return (program or static.default_main_program()).state_dict(self._mode)

    def save(
        self,
        executor: static.Executor,
        dirname: str,
        main_program: static.Program | None = None,
        filename: str | None = None,
    ) -> None:
        """Write the tensors into `dirname`; with `filename`, all into that one file."""
        tensors = self._tensors(main_program)
        files = {filename: tensors} if filename else {n: {n: x} for n, x in tensors.items()}
        with together():
            for name, group in files.items():
                with replacing(os.path.join(dirname, name)) as scratch, open(scratch, "wb") as file:
                    write_parameters(group, file)

    def load(
        self,
        executor: static.Executor,
        dirname: str,
        main_program: static.Program | None = None,
        filename: str | None = None,
    ) -> None:
        """Read the tensors from `dirname`; with `filename`, all from that one file."""
        path = os.path.join(dirname, filename) if filename else dirname
        state = read_records(Path(path), self._tensors(main_program))
        set_program_state(main_program or static.default_main_program(), state)


_parameters, _persistables = _Part("param"), _Part("all")
save_params, load_params = _parameters.save, _parameters.load
save_persistables, load_persistables = _persistables.save, _persistables.load


def _transformed_from_lodtensor(value: object) -> bool:
    return isinstance(value, np.ndarray)


def _to_LodTensor(array: object) -> LoDTensor:
    return LoDTensor(array)


def _parse_every_object(
    tree: Any, condition: Callable[[Any], bool], convert: Callable[[Any], Any]
) -> Any:
    return paddle.utils.map_structure(lambda x: convert(x) if condition(x) else x, tree)
