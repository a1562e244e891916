"""The inputs and the lasting variables of a program."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import paddle
from paddle import _C, ParamAttr, Tensor
from paddle._errors import invalid_argument, invalid_type
from paddle._graph.inference import Probes
from paddle._graph.ir import DYNAMIC
from paddle._graph.tracer import Variable, active_tracer
from paddle.framework.dtype import as_dtype
from paddle.framework.parameter import Parameter
from paddle.framework.place import device_name
from paddle.nn.initializer import Constant
from paddle.nn.initializer.creation import create_parameter
from paddle.static.input_spec import declared_shape
from paddle.static.lod import LENGTHS
from paddle.static.program import builder
from paddle.utils import unique_name

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

__all__ = [
    "Parameter",
    "Variable",
    "WeightNormParamAttr",
    "create_global_var",
    "create_parameter",
    "data",
]


def data(
    name: str, shape: Sequence[int | None], dtype: DTypeLike | None = None, lod_level: int = 0
) -> Variable:
    """Declare an input of the program, which each run is fed by name.

    Args:
        name: Its key in `feed`.
        shape: None or -1 stands for a size that may differ from run to run.
        dtype: By default, the default dtype.
        lod_level: How many levels of sequences its rows form; it is then fed a `LoDTensor`.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(paddle.static.Program()):
        ...     paddle.static.data("ids", [None, 8], "int64")
        Variable(ids, shape=[-1, 8], dtype=paddle.int64)
    """
    tracer, sizes = builder("data"), declared_shape(shape)
    if not isinstance(name, str):
        raise invalid_type(f"data: name must be a str, but is {name!r}.")
    if any(size is not None and size < DYNAMIC for size in shape):
        raise invalid_argument(
            f"data: only -1 or None marks an unknown size, but shape is {shape}."
        )

    def add(name: str, sizes: Sequence[int], dtype: paddle.dtype) -> Variable:
        with tracer.nested_block(tracer.graph.body):
            return tracer.add_parameter(Probes.of_spec(sizes, dtype), name)

    variable = add(name, sizes, _C.default_dtype() if dtype is None else as_dtype(dtype))
    levels = range(lod_level or 0)
    variable.lod = tuple(add(f"{name}{LENGTHS}{i}", [DYNAMIC], paddle.int64) for i in levels)
    return variable


def create_global_var(
    shape: Sequence[int],
    value: float,
    dtype: DTypeLike,
    persistable: bool = False,
    force_cpu: bool = False,
    name: str | None = None,
) -> Tensor:
    """A variable that the startup program fills, and that keeps its value from run to run.

    Args:
        shape: Its shape.
        value: What it is filled with.
        dtype: Its dtype.
        persistable: Whether it is saved with the program.
        force_cpu: Whether it stays on the CPU.
        name: Its name in the scope.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     runs = paddle.static.create_global_var([1], 0, "int64", persistable=True)
        ...     _ = paddle.increment(runs)
        >>> [paddle.static.Executor().run(main, fetch_list=[runs])[0].item() for _ in range(2)]
        [1, 2]
    """
    sizes = declared_shape(shape)
    x = _C.full(sizes, value, as_dtype(dtype), "cpu" if force_cpu else device_name(None))
    x.name, x.persistable = name or unique_name.generate("global_var"), bool(persistable)
    if (tracer := active_tracer()) is None:
        return x
    created: Tensor = tracer.initialize(x, Constant(value), is_new=True)
    held = tracer.variable(created)
    held.name = created.name
    held.probes.forget_elements()
    return created


class WeightNormParamAttr(ParamAttr):
    """Has a layer of `static.nn` learn a weight as a length `g` and a direction `v`.

    The weight is `g * v / norm(v)`, and starts out as the initializer's values.

    Args:
        dim: The axis along which each slice has its own length; by default there is one length.
        name: The weight's name, to which `_g` and `_v` are added.
        initializer: Gives the first values.
        learning_rate: A factor on the optimizer's rate.
        regularizer: The weight decay.
        trainable: Whether it is trained.
        do_model_average: Whether moving averages include it.
        need_clip: Whether gradient clipping includes it.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     attr = paddle.static.WeightNormParamAttr(dim=1, name="w")
        ...     _ = paddle.static.nn.fc(paddle.ones([1, 3]), 2, weight_attr=attr, bias_attr=False)
        >>> {p.name: list(p.shape) for p in main.all_parameters()}
        {'w_v': [3, 2], 'w_g': [1, 2]}
    """

    def __init__(
        self,
        dim: int | None = None,
        name: str | None = None,
        initializer: Callable[..., object] | None = None,
        learning_rate: float = 1.0,
        regularizer: Any = None,
        trainable: bool = True,
        do_model_average: bool = False,
        need_clip: bool = True,
    ) -> None:
        super().__init__(
            name, initializer, learning_rate, regularizer, trainable, do_model_average, need_clip
        )
        self.dim = dim
