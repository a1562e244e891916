"""From a list of examples to the `feed` of a run."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from paddle import Tensor, static
from paddle._errors import invalid_argument
from paddle.framework.dtype import as_dtype
from paddle.static import Variable
from paddle.static.lod import LoDTensor

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

__all__ = ["DataFeeder"]


class DataFeeder:
    """Gives each field of a batch the name, dtype and shape of one of the inputs in `feed_list`."""

    def __init__(
        self,
        feed_list: Sequence[Tensor | str],
        place: object = None,
        program: static.Program | None = None,
    ) -> None:
        block = (program or static.default_main_program()).global_block()
        self._inputs = [block.var(x) if isinstance(x, str) else x for x in feed_list]

    def feed(self, iterable: Iterable[Sequence[Any]]) -> dict[str, Any]:
        """The `feed` for these examples, each of which has a field for each input."""
        examples = list(iterable)
        if wrong := [len(fields) for fields in examples if len(fields) != len(self._inputs)]:
            raise invalid_argument(f"an example has {wrong[0]} fields, not {len(self._inputs)}.")
        return {
            x.name: _column([fields[number] for fields in examples], x)
            for number, x in enumerate(self._inputs)
        }


def _column(rows: list[Any], x: Tensor) -> Any:
    lengths = []
    for _ in getattr(x, "lod", ()):
        lengths.append([len(sequence) for sequence in rows])
        rows = [item for sequence in rows for item in sequence]
    array = np.array(rows, x.dtype.label)
    if list(x.shape[1:]).count(-1) <= 1:
        array = array.reshape(len(rows), *x.shape[1:])
    return LoDTensor(array, lengths) if lengths else array


def convert_dtype(dtype: DTypeLike) -> str:
    """The name of a dtype in NumPy, where bfloat16 travels as uint16."""
    return as_dtype(dtype).label.replace("bfloat16", "uint16")


def check_type(
    input: object, input_name: str, expected_type: Any, op_name: str, extra_message: str = ""
) -> None:
    """Raise unless an argument is of a type. Any tensor counts as a `Variable`."""
    kinds = expected_type if isinstance(expected_type, tuple) else (expected_type,)
    if not isinstance(input, tuple(Tensor if kind is Variable else kind for kind in kinds)):
        raise TypeError(f"{op_name}: {input_name} must be {expected_type}. {extra_message}".strip())


def check_dtype(
    input_dtype: DTypeLike,
    input_name: str,
    expected_dtype: Sequence[str],
    op_name: str,
    extra_message: str = "",
) -> None:
    """Raise unless a dtype is among those named."""
    if convert_dtype(input_dtype) not in expected_dtype:
        problem = f"{input_name} must be one of {expected_dtype}, but is {input_dtype}"
        raise TypeError(f"{op_name}: {problem}. {extra_message}".strip())


def check_variable_and_dtype(
    input: Any,
    input_name: str,
    expected_dtype: Sequence[str],
    op_name: str,
    extra_message: str = "",
) -> None:
    """Raise unless an argument is a tensor of one of some dtypes."""
    check_type(input, input_name, Variable, op_name, extra_message)
    check_dtype(input.dtype, input_name, expected_dtype, op_name, extra_message)
