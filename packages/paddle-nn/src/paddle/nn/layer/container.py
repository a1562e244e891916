"""Lists and dictionaries whose layers and parameters are registered as members."""

from __future__ import annotations

import operator
from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeVar, cast, overload

from paddle._backports import Self
from paddle.framework.parameter import EagerParamBase
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = [
    "LayerDict",
    "LayerList",
    "ModuleDict",
    "ModuleList",
    "ParameterDict",
    "ParameterList",
    "Sequential",
]

Value = TypeVar("Value")


def _position(index: SupportsIndex, length: int) -> int:
    position = operator.index(index)
    if not -length <= position < length:
        raise IndexError(f"index {position} is out of range for a container of {length} items.")
    return position % length


def _pairs(entries: Mapping[str, Value] | Iterable[tuple[str, Value]]) -> list[tuple[str, Value]]:
    if isinstance(entries, Mapping | LayerDict | ParameterDict):
        return list(cast("Mapping[str, Value]", entries).items())
    pairs = list(entries)
    for pair in pairs:
        if len(pair) != 2:
            raise ValueError(f"each entry must be a pair of key and value, but one is {pair!r}.")
    return pairs


def _parameter(value: Tensor) -> EagerParamBase:
    if not isinstance(value, EagerParamBase):
        raise AssertionError(f"expected a Parameter, but got a {type(value).__name__}.")
    return value


class _LayerSequence(Layer):
    """Sublayers that are addressed by position, or by the name they are registered under."""

    def __len__(self) -> int:
        return len(self._sub_layers)

    def __iter__(self) -> Iterator[Layer]:
        return iter(cast("Iterable[Layer]", self._sub_layers.values()))

    def _key(self, index: SupportsIndex | str) -> str:
        if isinstance(index, str):
            return index
        return list(self._sub_layers)[_position(index, len(self))]

    def _of(self, layers: list[Layer]) -> Self:
        raise NotImplementedError

    @overload
    def __getitem__(self, index: slice) -> Self: ...
    @overload
    def __getitem__(self, index: SupportsIndex | str) -> Layer: ...
    def __getitem__(self, index: SupportsIndex | str | slice) -> Layer | None:
        if isinstance(index, slice):
            return self._of(list(self)[index])
        return self._sub_layers[self._key(index)]

    def __setitem__(self, index: SupportsIndex | str, layer: Layer) -> None:
        setattr(self, self._key(index), layer)

    def __delitem__(self, index: SupportsIndex | str | slice) -> None:
        for key in (
            list(self._sub_layers)[index] if isinstance(index, slice) else [self._key(index)]
        ):
            del self._sub_layers[key]

    def _append(self, layer: Layer) -> Self:
        number = len(self)
        while str(number) in self._sub_layers:
            number += 1
        self.add_sublayer(str(number), layer)
        return self

    def _extend(self, layers: Iterable[Layer]) -> Self:
        for layer in list(layers):
            self._append(layer)
        return self

    def _insert(self, index: int, layer: Layer) -> None:
        if not isinstance(index, int) or not -len(self) <= index <= len(self):
            raise AssertionError(
                f"index must be an integer from {-len(self)} to {len(self)}, but is {index!r}."
            )
        layers = list(self)
        layers.insert(index, layer)
        self._append(layer)  # Refuses what is not a layer, before anything is renumbered.
        self._renumber(layers)

    def _renumber(self, layers: list[Layer]) -> None:
        self._sub_layers.clear()
        self._extend(layers)


class Sequential(_LayerSequence):
    """Layers that run one after another, each on the output of the one before.

    Args:
        layers: Layers, pairs of a name and a layer, or one ordered dictionary of them.

    Examples:
        >>> net = nn.Sequential(("fc", nn.Linear(4, 2)), ("act", nn.ReLU()))
        >>> list(net(paddle.ones([3, 4])).shape), net[0] is net.fc
        ([3, 2], True)
    """

    def __init__(self, *layers: Layer | tuple[str, Layer] | Mapping[str, Layer]) -> None:
        super().__init__()
        first = layers[0] if layers else None
        entries: Iterable[Any] = layers
        if isinstance(first, Mapping) and len(layers) == 1:
            entries = first.items()
        for number, entry in enumerate(entries):
            if not isinstance(entry, tuple | list):
                self.add_sublayer(str(number), entry)
            elif len(entry) == 2 and not isinstance(entry[0], Layer):
                self.add_sublayer(*entry)
            else:
                raise ValueError(
                    f"argument {number} must be a layer or a pair of a name and a layer, but is a "
                    f"{type(entry).__name__} of {len(entry)} items; write Sequential(*layers)."
                )

    def _of(self, layers: list[Layer]) -> Self:
        return type(self)(*layers)

    def forward(self, input: Any) -> Any:
        """Pass `input` through the layers in order."""
        layers: Iterable[Any] = self._sub_layers.values()
        for layer in layers:
            input = layer(input)
        return input

    def append(self, module: Layer) -> Self:
        """Add a layer at the end.

        Args:
            module: The layer.

        Examples:
            >>> len(nn.Sequential().append(nn.ReLU()))
            1
        """
        return self._append(module)

    def extend(self, sequential: Iterable[Layer]) -> Self:
        """Add layers at the end.

        Args:
            sequential: The layers.

        Examples:
            >>> len(nn.Sequential().extend([nn.ReLU(), nn.Tanh()]))
            2
        """
        return self._extend(sequential)

    def insert(self, index: int, module: Layer) -> Self:
        """Add a layer before a position, and name all layers by their new positions.

        Args:
            index: The position.
            module: The layer.

        Examples:
            >>> nn.Sequential(nn.ReLU()).insert(0, nn.Layer())[0]
            Layer()
        """
        self._insert(index, module)
        return self


class LayerList(_LayerSequence):
    """A list of layers, each registered under its position.

    Args:
        sublayers: The first layers.

    Examples:
        >>> blocks = nn.LayerList(nn.Linear(2, 2, bias_attr=False) for _ in range(2))
        >>> list(blocks.state_dict())
        ['0.weight', '1.weight']
    """

    def __init__(self, sublayers: Iterable[Layer] | None = None) -> None:
        super().__init__()
        self._extend(() if sublayers is None else sublayers)

    def _of(self, layers: list[Layer]) -> Self:
        return type(self)(layers)

    def __delitem__(self, index: SupportsIndex | str | slice) -> None:
        super().__delitem__(index)
        self._renumber(list(self))

    def __iadd__(self, layers: Iterable[Layer]) -> Self:
        return self._extend(layers)

    def __add__(self, other: Iterable[Layer]) -> LayerList:
        return LayerList([*self, *other])

    def append(self, sublayer: Layer) -> Self:
        """Add a layer at the end.

        Args:
            sublayer: The layer.

        Examples:
            >>> len(nn.LayerList().append(nn.ReLU()))
            1
        """
        return self._append(sublayer)

    def extend(self, sublayers: Iterable[Layer]) -> Self:
        """Add layers at the end.

        Args:
            sublayers: The layers.

        Examples:
            >>> len(nn.LayerList().extend([nn.ReLU(), nn.Tanh()]))
            2
        """
        return self._extend(sublayers)

    def insert(self, index: int, sublayer: Layer) -> None:
        """Add a layer before a position.

        Args:
            index: The position.
            sublayer: The layer.

        Examples:
            >>> layers = nn.LayerList([nn.ReLU()])
            >>> layers.insert(0, nn.Layer())
            >>> layers[0]
            Layer()
        """
        self._insert(index, sublayer)

    def pop(self, key: int | slice = -1) -> Layer:
        """Remove a layer, or a slice of them, and return it.

        Args:
            key: The position or slice.

        Examples:
            >>> nn.LayerList([nn.ReLU(), nn.Layer()]).pop(1)
            Layer()
        """
        removed = self[key]
        del self[key]
        return removed


class LayerDict(Layer):
    """A dictionary of layers, each registered under its key, in the order they were added.

    Args:
        sublayers: A mapping, or pairs of a key and a layer.

    Examples:
        >>> heads = nn.LayerDict({"box": nn.Linear(2, 4, bias_attr=False)})
        >>> list(heads.state_dict())
        ['box.weight']
    """

    def __init__(
        self, sublayers: Mapping[str, Layer] | Iterable[tuple[str, Layer]] | None = None
    ) -> None:
        super().__init__()
        if sublayers is not None:
            self.update(sublayers)

    @property
    def _layers(self) -> dict[str, Layer]:
        return cast("dict[str, Layer]", self._sub_layers)

    def __getitem__(self, key: str) -> Layer:
        return self._layers[key]

    def __setitem__(self, key: str, sublayer: Layer) -> None:
        self.add_sublayer(key, sublayer)

    def __delitem__(self, key: str) -> None:
        del self._layers[key]

    def __len__(self) -> int:
        return len(self._layers)

    def __iter__(self) -> Iterator[str]:
        return iter(self._layers)

    def __contains__(self, key: object) -> bool:
        return key in self._layers

    def clear(self) -> None:
        """Remove every layer."""
        self._layers.clear()

    def pop(self, key: str) -> Layer:
        """Remove a layer and return it.

        Args:
            key: The layer's key.
        """
        return self._layers.pop(key)

    def keys(self) -> KeysView[str]:
        """The keys, in order."""
        return self._layers.keys()

    def values(self) -> ValuesView[Layer]:
        """The layers, in order."""
        return self._layers.values()

    def items(self) -> ItemsView[str, Layer]:
        """The pairs of key and layer, in order."""
        return self._layers.items()

    def update(self, sublayers: Mapping[str, Layer] | Iterable[tuple[str, Layer]]) -> None:
        """Add or replace layers.

        Args:
            sublayers: A mapping, or pairs of a key and a layer.
        """
        for key, layer in _pairs(sublayers):
            self.add_sublayer(key, layer)


class ParameterList(Layer):
    """A list of parameters, each registered under its position.

    Args:
        parameters: The first parameters.

    Examples:
        >>> scales = nn.ParameterList([paddle.create_parameter([2], "float32")])
        >>> list(scales.state_dict())
        ['0']
    """

    def __init__(self, parameters: Iterable[Tensor] | None = None) -> None:
        super().__init__()
        for parameter in () if parameters is None else parameters:
            self.append(parameter)

    def _key(self, index: SupportsIndex | str) -> str:
        return index if isinstance(index, str) else str(_position(index, len(self)))

    def __getitem__(self, index: SupportsIndex | str) -> EagerParamBase:
        return cast(EagerParamBase, self._parameters[self._key(index)])

    def __setitem__(self, index: SupportsIndex | str, parameter: Tensor) -> None:
        self._parameters[self._key(index)] = _parameter(parameter)

    def __len__(self) -> int:
        return len(self._parameters)

    def __iter__(self) -> Iterator[EagerParamBase]:
        return iter(cast("Iterable[EagerParamBase]", self._parameters.values()))

    def append(self, parameter: Tensor) -> Self:
        """Add a parameter at the end.

        Args:
            parameter: The parameter.
        """
        self.add_parameter(str(len(self)), _parameter(parameter))
        return self


class ParameterDict(Layer):
    """A dictionary of parameters, each registered under its key, in the order they were added.

    Args:
        parameters: A mapping, or pairs of a key and a parameter.

    Examples:
        >>> scales = nn.ParameterDict({"box": paddle.create_parameter([2], "float32")})
        >>> list(scales.state_dict())
        ['box']
    """

    def __init__(
        self, parameters: Mapping[str, Tensor] | Iterable[tuple[str, Tensor]] | None = None
    ) -> None:
        super().__init__()
        if parameters is not None:
            self.update(parameters)

    def __getitem__(self, key: str) -> EagerParamBase:
        return cast(EagerParamBase, self._parameters[key])

    def __setitem__(self, key: str, parameter: Tensor) -> None:
        self._parameters[key] = _parameter(parameter)

    def __len__(self) -> int:
        return len(self._parameters)

    def __iter__(self) -> Iterator[str]:
        return iter(self._parameters)

    def items(self) -> ItemsView[str, EagerParamBase | None]:
        """The pairs of key and parameter, in order."""
        return self._parameters.items()

    def update(self, parameters: Mapping[str, Tensor] | Iterable[tuple[str, Tensor]]) -> None:
        """Add or replace parameters.

        Args:
            parameters: A mapping, or pairs of a key and a parameter.
        """
        for key, parameter in _pairs(parameters):
            self[key] = parameter


ModuleList = LayerList
ModuleDict = LayerDict
