"""How parameters, buffers and sublayers become attributes of a layer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

from paddle._tensor import Tensor
from paddle.framework.parameter import EagerParamBase
from paddle.nn.layer._base.registry import Registry

if TYPE_CHECKING:
    from paddle.nn.layer.layers import Layer

Sublayer = TypeVar("Sublayer", bound="Layer | None")
OptionalParameter = TypeVar("OptionalParameter", bound="EagerParamBase | None")

_REGISTRIES = ("_parameters", "_sub_layers", "_buffers")


class Members:
    """Sorts what is assigned to a layer into parameters, sublayers, buffers and the rest."""

    _parameters: Registry[EagerParamBase | None]
    _sub_layers: Registry[Layer | None]
    _buffers: Registry[Tensor | None]
    _non_persistable_buffer_names_set: set[str]

    def __init__(self) -> None:
        for registry in _REGISTRIES:
            setattr(self, registry, {})
        self._non_persistable_buffer_names_set = set()

    def __getattr__(self, name: str) -> Any:
        # Members are instance attributes, so only misses and overriding subclasses come here.
        for registry in _REGISTRIES:
            if name in (members := vars(self).get(registry, ())):
                return members[name]
        return object.__getattribute__(self, name)

    def __setattr__(self, name: str, value: object) -> None:
        attributes = vars(self)
        if name in _REGISTRIES:
            entries = list(dict(value).items())  # type: ignore[call-overload]
            if name in attributes:
                attributes[name].withdraw_all()
            attributes[name] = Registry(self, entries)
        elif (
            isinstance(getattr(type(self), name, None), property)
            or (home := self._home_for(name, value)) is None
        ):
            object.__setattr__(self, name, value)
        else:
            if name not in home:
                self._forget(name)
                if home is self._buffers:
                    self._non_persistable_buffer_names_set.add(name)
            attributes.pop(name, None)
            home[name] = value

    def __delattr__(self, name: str) -> None:
        if any(name in vars(self).get(registry, ()) for registry in _REGISTRIES):
            self._forget(name)
        else:
            object.__delattr__(self, name)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for registry in _REGISTRIES:
            if registry in state:
                vars(self)[registry] = Registry(self, state[registry].items())

    def _home_for(self, name: str, value: object) -> Registry[Any] | None:
        """The registry that `self.name = value` writes to, or None for a plain attribute."""
        if "_buffers" not in vars(self):
            if isinstance(value, Tensor | Members):
                raise ValueError(f"call super().__init__() before assigning {name!r} to a layer.")
            return None
        if isinstance(value, EagerParamBase):
            return self._parameters
        if name in self._parameters:
            _check_member(value, EagerParamBase, f"parameter {name!r}", "Parameter")
            return self._parameters
        if isinstance(value, Members):
            return self._sub_layers
        if name in self._sub_layers:
            _check_member(value, Members, f"sublayer {name!r}", "Layer")
            return self._sub_layers
        if isinstance(value, Tensor) or name in self._buffers:
            _check_member(value, Tensor, f"buffer {name!r}", "Tensor")
            return self._buffers
        return None

    def _forget(self, name: str) -> None:
        for registry in _REGISTRIES:
            vars(self)[registry].pop(name, None)
        vars(self).pop(name, None)
        self._non_persistable_buffer_names_set.discard(name)

    def _check_name(self, name: str, registry: str, kind: str) -> None:
        if registry not in vars(self):
            raise ValueError(f"call super().__init__() before adding the {kind} {name!r}.")
        if not isinstance(name, str):
            raise TypeError(f"the name of a {kind} must be a string, but is {name!r}.")
        if not name or "." in name:
            raise KeyError(f"the name of a {kind} must not be empty or hold '.', but is {name!r}.")
        if name not in vars(self)[registry] and hasattr(self, name):
            raise KeyError(f"cannot add the {kind} {name!r}: that attribute already exists.")

    def add_parameter(self, name: str, parameter: OptionalParameter) -> OptionalParameter:
        """Register a parameter under a name, and return it.

        Args:
            name: The attribute, and the key in `state_dict`.
            parameter: The parameter, or None to reserve the name.

        Examples:
            >>> layer = nn.Layer()
            >>> _ = layer.add_parameter("scale", layer.create_parameter([3]))
            >>> list(layer.state_dict())
            ['scale']
        """
        self._check_name(name, "_parameters", "parameter")
        _check_member(parameter, EagerParamBase, f"parameter {name!r}", "Parameter")
        self._parameters[name] = parameter
        return parameter

    def register_parameter(self, name: str, param: EagerParamBase | None) -> None:
        """PyTorch's spelling of `add_parameter`.

        Args:
            name: The attribute, and the key in `state_dict`.
            param: The parameter, or None to reserve the name.

        Examples:
            >>> layer = nn.Layer()
            >>> layer.register_parameter("bias", None)
            >>> layer.bias is None
            True
        """
        self.add_parameter(name, param)

    def add_sublayer(self, name: str, sublayer: Sublayer) -> Sublayer:
        """Register a layer under a name, and return it.

        Args:
            name: The attribute, and the prefix of the sublayer's keys in `state_dict`.
            sublayer: The layer, or None to reserve the name.

        Examples:
            >>> layer = nn.Layer()
            >>> _ = layer.add_sublayer("head", nn.Linear(2, 1))
            >>> list(layer.state_dict())
            ['head.weight', 'head.bias']
        """
        if sublayer is not None and not isinstance(sublayer, Members):
            raise AssertionError(
                f"sublayer {name!r} must be a Layer or None, but is a {type(sublayer).__name__}."
            )
        self._sub_layers[name] = sublayer
        return sublayer

    def add_module(self, name: str, module: Layer | None) -> None:
        """PyTorch's spelling of `add_sublayer`.

        Args:
            name: The attribute, and the prefix of the sublayer's keys in `state_dict`.
            module: The layer, or None to reserve the name.

        Examples:
            >>> layer = nn.Layer()
            >>> layer.add_module("head", nn.Linear(2, 1))
            >>> len(layer.sublayers())
            1
        """
        self.add_sublayer(name, module)

    register_module = add_module

    def register_buffer(
        self,
        name: str,
        tensor: Tensor | None,
        persistable: bool = True,
        *,
        persistent: bool | None = None,
    ) -> None:
        """Register a tensor that belongs to the layer but is not trained.

        A tensor that is simply assigned to an attribute is a buffer too, left out of `state_dict`.

        Args:
            name: The attribute, and the key in `state_dict`.
            tensor: The tensor, or None to reserve the name.
            persistable: Whether `state_dict` lists it.
            persistent: PyTorch's spelling of `persistable`.

        Examples:
            >>> layer = nn.Layer()
            >>> layer.register_buffer("count", paddle.zeros([]))
            >>> list(layer.state_dict())
            ['count']
        """
        self._check_name(name, "_buffers", "buffer")
        _check_member(tensor, Tensor, f"buffer {name!r}", "Tensor")
        if isinstance(tensor, EagerParamBase):
            raise TypeError(f"buffer {name!r} must not be a Parameter; use add_parameter.")
        self._buffers[name] = tensor
        if persistable if persistent is None else persistent:
            self._non_persistable_buffer_names_set.discard(name)
        else:
            self._non_persistable_buffer_names_set.add(name)

    @property
    def _modules(self) -> Registry[Layer | None]:
        return self._sub_layers

    @_modules.setter
    def _modules(self, layers: Registry[Layer | None]) -> None:
        self._sub_layers = layers

    @property
    def _non_persistent_buffers_set(self) -> set[str]:
        return self._non_persistable_buffer_names_set


def _check_member(value: object, kind: type, role: str, wanted: str) -> None:
    if value is not None and not isinstance(value, kind):
        raise TypeError(f"{role} must be a {wanted} or None, but is a {type(value).__name__}.")
