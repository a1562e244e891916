"""Quanters and observers, and the factories that make one for each layer."""

from __future__ import annotations

import abc
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from paddle import Tensor
from paddle.nn import Layer

__all__ = ["BaseObserver", "BaseQuanter", "ObserverFactory", "QuanterFactory", "quanter"]

Quanter = TypeVar("Quanter", bound="type[BaseQuanter]")


class BaseQuanter(Layer, metaclass=abc.ABCMeta):
    """A layer that rounds a tensor, and can say to which grid."""

    def __init__(self) -> None:
        super().__init__()

    @abc.abstractmethod
    def forward(self, input: Tensor) -> Tensor:
        """The tensor as the next layer should see it."""

    @abc.abstractmethod
    def scales(self) -> Any:
        """The magnitudes that the largest whole number stands for."""

    @abc.abstractmethod
    def zero_points(self) -> Any:
        """The whole numbers that stand for 0, or None."""

    @abc.abstractmethod
    def quant_axis(self) -> int | None:
        """The axis along which there are several scales."""

    @abc.abstractmethod
    def bit_length(self) -> int:
        """The width of the whole numbers."""


class BaseObserver(BaseQuanter):
    """A quanter that only looks at tensors, and returns them as they are."""

    @abc.abstractmethod
    def cal_thresholds(self) -> Any:
        """Settle the scales from what has been seen."""


class QuanterFactory(abc.ABC):
    """Holds the arguments of a quanter until there is a layer to make one for."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.args, self.kwargs = args, kwargs

    @abc.abstractmethod
    def _get_class(self) -> Callable[..., BaseQuanter]: ...

    def _instance(self, layer: Layer) -> BaseQuanter:
        return self._get_class()(layer, *self.args, **self.kwargs)

    def __repr__(self) -> str:
        parts = [*map(repr, self.args), *(f"{key}={value!r}" for key, value in self.kwargs.items())]
        return f"{type(self).__name__}({', '.join(parts)})"


ObserverFactory = QuanterFactory


def quanter(class_name: str) -> Callable[[Quanter], Quanter]:
    """Decorate a quanter, whose first argument is a layer, to define its factory beside it.

    Args:
        class_name: The name that the factory gets in the quanter's module.
    """

    def declare(target: Quanter) -> Quanter:
        members = {"_get_class": lambda self: target, "__module__": target.__module__}
        module = sys.modules[target.__module__]
        setattr(module, class_name, type(class_name, (QuanterFactory,), members))
        if isinstance(names := getattr(module, "__all__", None), list):
            names.append(class_name)
        return target

    return declare
