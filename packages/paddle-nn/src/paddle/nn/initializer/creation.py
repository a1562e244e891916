"""Making a parameter: its name, its attributes and its first values."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from paddle._arguments import integers
from paddle._errors import invalid_type
from paddle.framework import mode
from paddle.framework.dtype import as_dtype, get_default_dtype
from paddle.framework.param_attr import ParamAttr
from paddle.framework.parameter import EagerParamBase
from paddle.nn.initializer.constant import Constant
from paddle.nn.initializer.initializer import Initializer
from paddle.nn.initializer.lazy_init import is_lazy
from paddle.nn.initializer.xavier import XavierUniform
from paddle.utils import unique_name

if TYPE_CHECKING:
    from paddle._typing import DTypeLike, PlaceLike, ShapeLike

    InitializerLike: TypeAlias = Callable[..., object]
    ParamAttrLike: TypeAlias = ParamAttr | Initializer | str | bool | None

__all__ = ["create_parameter", "set_global_initializer"]

_global_initializers: dict[str, Initializer | None] = {"weight": None, "bias": None}


def set_global_initializer(
    weight_init: Initializer | None, bias_init: Initializer | None = None
) -> None:
    """Override the layers' own defaults for all later parameters. A `ParamAttr` still wins.

    Args:
        weight_init: For weights; None restores the defaults.
        bias_init: For biases; None restores the defaults.

    Examples:
        >>> nn.initializer.set_global_initializer(nn.initializer.Constant(3.0))
        >>> nn.Linear(1, 1).weight.item()
        3.0
        >>> nn.initializer.set_global_initializer(None)
    """
    for initializer in (weight_init, bias_init):
        if initializer is not None and not callable(initializer):
            raise invalid_type(f"expected an Initializer or None, but got {initializer!r}.")
    _global_initializers.update(weight=weight_init, bias=bias_init)


def new_parameter(
    stem: str,
    shape: ShapeLike,
    attr: ParamAttrLike,
    dtype: DTypeLike | None,
    is_bias: bool,
    default_initializer: InitializerLike | None,
    device: PlaceLike | None = None,
) -> EagerParamBase | None:
    """A parameter named `<stem>.w_<n>` or `<stem>.b_<n>`, or None if `attr` is False."""
    settings = ParamAttr._to_attr(attr)
    if not isinstance(settings, ParamAttr):
        return None
    sizes = integers(shape)
    if any(size < 0 for size in sizes):
        raise AssertionError(f"a parameter's sizes must not be negative, but its shape is {sizes}.")
    kind = as_dtype(get_default_dtype() if dtype is None else dtype)
    initializer = (
        settings.initializer
        or _global_initializers["bias" if is_bias else "weight"]
        or default_initializer
    )
    if initializer is None:
        if not kind.is_floating_point:
            raise invalid_type(f"a parameter of dtype {kind} needs an initializer to be named.")
        initializer = Constant(0.0) if is_bias else XavierUniform()
    parameter = EagerParamBase(
        sizes,
        kind,
        device="meta" if is_lazy() else device,
        name=settings.name or unique_name.generate(f"{stem}.{'b' if is_bias else 'w'}"),
        trainable=settings.trainable,
        optimize_attr={"learning_rate": settings.learning_rate},
        regularizer=settings.regularizer,
        do_model_average=settings.do_model_average,
        need_clip=settings.need_clip,
    )
    if is_lazy():
        parameter.set_init_func(initializer)
    elif mode.active.recorder is None:
        initializer(parameter, None)
    else:
        parameter = mode.active.recorder.initialize(parameter, initializer, is_new=True)
    return parameter


def create_parameter(
    shape: ShapeLike,
    dtype: DTypeLike,
    name: str | None = None,
    attr: ParamAttrLike = None,
    is_bias: bool = False,
    default_initializer: InitializerLike | None = None,
) -> Any:
    """Make a trainable tensor that belongs to no layer yet.

    Args:
        shape: Its shape.
        dtype: Its dtype.
        attr: A `ParamAttr`, a name or an initializer; False asks for no parameter.
        is_bias: Whether it starts at zero rather than Xavier-uniform, if nothing else is said.
        default_initializer: Used unless `attr` or `set_global_initializer` names another.

    Returns:
        The parameter, or None if `attr` is False.

    Examples:
        >>> bias = paddle.create_parameter([2], "float32", is_bias=True)
        >>> bias.tolist(), bias.stop_gradient
        ([0.0, 0.0], False)
    """
    stem = name or unique_name.generate("create_parameter")
    chosen = name if attr is None else attr
    return new_parameter(stem, shape, chosen, dtype, is_bias, default_initializer)
