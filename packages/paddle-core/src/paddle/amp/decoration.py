"""Casting a model, and preparing its optimizer, for level O2."""

from __future__ import annotations

from collections.abc import MutableMapping
from typing import TYPE_CHECKING, Any

from paddle import _C
from paddle._arguments import one_of
from paddle._errors import invalid_argument, invalid_type
from paddle._tensor import Tensor
from paddle.amp.auto_cast import checked_level, low_dtype
from paddle.framework.dtype import as_dtype
from paddle.framework.dtype import dtype as DType

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

__all__ = ["decorate"]

# By name, since layers live in a later distribution.
_FULL_PRECISION_LAYERS = {"_RunningNorm", "_InstanceNormBase", "LayerNorm"}


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _cast_parameters(layer: Any, dtype: DType, excluded: list[Any]) -> None:
    classes = type(layer).__mro__
    if any(item is layer or item in classes for item in excluded):
        return
    if _FULL_PRECISION_LAYERS.isdisjoint(base.__name__ for base in classes):
        for parameter in layer.parameters(include_sublayers=False):
            if parameter.dtype.is_floating_point:
                _C.set_data(parameter, _C.cast(_C.detach(parameter), dtype))
    for child in layer.children():
        _cast_parameters(child, dtype, excluded)


class _SaveAs:
    """A `state_dict` hook. A class, so that the model can still be pickled."""

    def __init__(self, dtype: DType) -> None:
        self.dtype = dtype

    def __call__(self, state: MutableMapping[str, Tensor]) -> None:
        for key, value in state.items():
            if value.dtype.is_floating_point and value.dtype != self.dtype:
                state[key] = _C.cast(_C.detach(value), self.dtype)
                state[key].name = value.name


def decorate(
    models: Any,
    optimizers: Any = None,
    level: str = "O1",
    dtype: DTypeLike = "float16",
    master_weight: bool | None = None,
    save_dtype: DTypeLike | None = None,
    master_grad: bool = False,
    excluded_layers: Any = None,
) -> Any:
    """At level "O2", cast the models' parameters in place, except those of the norm layers.

    Args:
        models: A layer, or a list of them.
        optimizers: An optimizer that has not stepped yet, or a list of them.
        level: Only "O2" changes anything.
        dtype: "float16" or "bfloat16".
        master_weight: Whether the optimizers update float32 copies, so that small steps are not
            rounded away. None means yes.
        save_dtype: The dtype of the floating-point tensors in the models' `state_dict`.
        master_grad: Must be false: gradients are kept in their parameter's dtype.
        excluded_layers: Layers, or classes of them, to leave in float32.

    Returns:
        `models`, or the pair of `models` and `optimizers` if those were given.

    Examples:
        >>> paddle.amp.decorate(nn.Linear(2, 2), level="O2").weight.dtype
        paddle.float16
    """
    result = models if optimizers is None else (models, optimizers)
    if checked_level(level) != "O2":
        return result
    low = low_dtype(dtype)
    if master_grad:
        raise invalid_argument(
            "master_grad is not supported: gradients keep their parameter's dtype."
        )
    one_of(master_weight, (None, True, False), "master_weight")
    saved_as = None if save_dtype is None else as_dtype(save_dtype)
    if saved_as is not None and not saved_as.is_floating_point:
        raise invalid_argument(f"save_dtype must be floating-point, but is {saved_as}.")
    for values, method, kind in ((models, "children", "Layer"), (optimizers, "step", "Optimizer")):
        for value in _as_list(values):
            if not hasattr(value, method):
                raise invalid_type(f"expected a {kind} or a list of them, but got {value!r}.")

    for model in _as_list(models):
        _cast_parameters(model, low, _as_list(excluded_layers))
        if saved_as is not None:
            model.register_state_dict_hook(_SaveAs(saved_as))
    for optimizer in _as_list(optimizers):
        optimizer._multi_precision = master_weight is not False
    return result
