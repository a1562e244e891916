"""How a layer is asked to create one of its parameters."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

from paddle._errors import invalid_argument, invalid_type

__all__ = ["ParamAttr"]


class ParamAttr:
    """The settings of a parameter that a layer will create.

    Args:
        name: The parameter's name; by default, one derived from the layer's.
        initializer: Gives the first values; by default, the layer chooses.
        learning_rate: Multiplies the optimizer's learning rate.
        regularizer: The weight decay, which replaces the optimizer's.
        trainable: Whether the parameter receives gradients.
        do_model_average: Whether model averaging includes it.
        need_clip: Whether gradient clipping includes it.

    Examples:
        >>> paddle.ParamAttr(name="scale", learning_rate=0.1).learning_rate
        0.1
    """

    def __init__(
        self,
        name: str | None = None,
        initializer: Callable[..., object] | None = None,
        learning_rate: float = 1.0,
        regularizer: Any = None,
        trainable: bool = True,
        do_model_average: bool = True,
        need_clip: bool = True,
    ) -> None:
        if name == "":
            raise invalid_argument("ParamAttr: name must not be empty; pass None for a default.")
        self.name = name
        self.initializer = initializer
        self.learning_rate = learning_rate
        self.regularizer = regularizer
        self.trainable = trainable
        self.do_model_average = do_model_average
        self.need_clip = need_clip

    @staticmethod
    def _to_attr(value: object) -> ParamAttr | Literal[False]:
        """Expand what a layer takes as `weight_attr`. False stands for no parameter at all."""
        if value is False or isinstance(value, ParamAttr):
            return value
        if value is None or value is True:
            return ParamAttr()
        if isinstance(value, str):
            return ParamAttr(name=value)
        # Regularizers and initializers live in later distributions, so their classes are unknown.
        if any(base.__name__ == "WeightDecayRegularizer" for base in type(value).__mro__):
            return ParamAttr(regularizer=value)
        if callable(value):
            return ParamAttr(initializer=value)
        raise invalid_type(
            "a parameter is described by a ParamAttr, a name, an initializer, a regularizer or a "
            f"bool, but got {value!r}."
        )
