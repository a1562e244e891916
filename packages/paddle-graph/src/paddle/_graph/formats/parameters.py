"""Parameter files: tensor records without names, in the order of `Region.stored`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import IO

from paddle import Tensor
from paddle._graph.formats.program import Var
from paddle.framework.io import tensor_stream


def write_parameters(tensors: Mapping[str, Tensor], file: IO[bytes]) -> None:
    """Append a record for each tensor, in the order of the names."""
    for name in sorted(tensors):
        tensor_stream.write(tensors[name], file)


def read_parameters(declared: Mapping[str, Var], file: IO[bytes]) -> dict[str, Tensor]:
    """Read all of `file`, which must hold exactly the `declared` tensors."""
    tensors = {}
    for name, var in declared.items():
        try:
            x = tensors[name] = tensor_stream.read(file)
        except (EOFError, ValueError) as error:
            raise ValueError(f"the record of {name} cannot be read: {error}") from None
        if not _fits(x, var):
            raise ValueError(
                f"the program declares {name} as {var.dtype} {list(var.shape or ())}, "
                f"but its record is {x.dtype.label} {list(x.shape)}"
            )
    if file.read(1):
        raise ValueError(f"it holds more than the {len(declared)} tensors of the program")
    return tensors


def _fits(x: Tensor, var: Var) -> bool:
    sizes = var.shape or ()
    if x.dtype.label != var.dtype:
        return False
    if len(sizes) != x.ndim:  # Before Paddle 2.5, a scalar had the shape [1].
        return x._numel == 1 and all(size == 1 for size in sizes)
    return all(size in (-1, actual) for size, actual in zip(sizes, x.shape, strict=True))
