"""Which layers get which quanters."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from paddle import nn
from paddle._errors import require
from paddle.nn.quant.qat import QuantedConv2D, QuantedLinear
from paddle.nn.quant.stub import QuanterStub, Stub
from paddle.quantization.factory import QuanterFactory

__all__ = ["QuantConfig", "SingleLayerConfig"]

Item = TypeVar("Item")
Factory = QuanterFactory | None


class SingleLayerConfig(NamedTuple):
    """The factories for one layer."""

    activation: Factory
    weight: Factory


def _listed(items: Item | list[Item]) -> Sequence[Item]:
    return items if isinstance(items, list) else [items]


def _is_layer_type(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, nn.Layer)


class QuantConfig:
    """Chooses the quanters of each layer: by the layer, or else its type, or else its parent.

    Args:
        activation: The default factory for inputs, or None.
        weight: The default factory for weights, or None.

    Examples:
        >>> observer = paddle.quantization.observers.AbsmaxObserver()
        >>> config = paddle.quantization.QuantConfig(None, None)
        >>> config.add_type_config(nn.Linear, weight=observer)
        >>> print(config.details())
        default: activation=None, weight=None
        Linear: activation=None, weight=AbsmaxObserver(quant_bits=8)
    """

    def __init__(self, activation: Factory, weight: Factory) -> None:
        self.global_config = SingleLayerConfig(activation, weight)
        self.default_qat_layer_mapping: dict[type, type] = {
            Stub: QuanterStub,
            nn.Linear: QuantedLinear,
            nn.Conv2D: QuantedConv2D,
        }
        self.qat_layer_mappings = dict(self.default_qat_layer_mapping)
        self.customized_leaves: list[type] = []
        self._chosen: dict[str | type, SingleLayerConfig] = {}

    def add_layer_config(
        self, layer: nn.Layer | list[nn.Layer], activation: Factory = None, weight: Factory = None
    ) -> None:
        """Choose the factories for some layers, and for those within them."""
        self.add_name_config([each.full_name() for each in _listed(layer)], activation, weight)

    def add_name_config(
        self, layer_name: str | list[str], activation: Factory = None, weight: Factory = None
    ) -> None:
        """Configure layers by their `full_name`."""
        self._chosen |= dict.fromkeys(_listed(layer_name), SingleLayerConfig(activation, weight))

    def add_type_config(
        self, layer_type: type | list[type], activation: Factory = None, weight: Factory = None
    ) -> None:
        """Configure all layers of some classes."""
        require(all(map(_is_layer_type, _listed(layer_type))), f"{layer_type} is no layer class.")
        self._chosen |= dict.fromkeys(_listed(layer_type), SingleLayerConfig(activation, weight))

    def add_qat_layer_mapping(self, source: type, target: type) -> None:
        """Have each layer of the class `source` become `target(layer, factories)`."""
        require(_is_layer_type(source) and _is_layer_type(target), "both must be layer classes.")
        self.qat_layer_mappings[source] = target

    def add_customized_leaf(self, layer_type: type) -> None:
        """Have only the input of layers of this class observed, and nothing within them."""
        self.customized_leaves.append(layer_type)

    def details(self) -> str:
        """The choices, one on a line."""
        return "\n".join(
            f"{getattr(key, '__name__', key)}: activation={pair.activation}, weight={pair.weight}"
            for key, pair in {"default": self.global_config, **self._chosen}.items()
        )

    __str__ = details

    def _for(self, layer: nn.Layer, inherited: SingleLayerConfig) -> SingleLayerConfig:
        return self._chosen.get(layer.full_name(), self._chosen.get(type(layer), inherited))
