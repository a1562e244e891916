"""Walking a tree of layers, and finding its members by path."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeVar, cast

from paddle._backports import Self
from paddle._tensor import Tensor
from paddle.nn.layer._base.members import Members

if TYPE_CHECKING:
    from paddle.framework.parameter import EagerParamBase
    from paddle.nn.layer.layers import Layer

Member = TypeVar("Member")


def _join(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name


class Traversal(Members):
    """Lists the members of a layer and of everything below it, in the order they were added."""

    def named_children(self) -> Iterator[tuple[str, Layer]]:
        """Yield each direct sublayer once, with its name.

        Examples:
            >>> [name for name, _ in nn.Sequential(nn.Linear(2, 2), nn.ReLU()).named_children()]
            ['0', '1']
        """
        seen: set[int] = set()
        for name, layer in self._sub_layers.items():
            if layer is not None and id(layer) not in seen:
                seen.add(id(layer))
                yield name, layer

    def children(self) -> Iterator[Layer]:
        """Yield each direct sublayer once.

        Examples:
            >>> list(nn.Sequential(nn.Layer()).children())
            [Layer()]
        """
        return (layer for _, layer in self.named_children())

    def named_sublayers(
        self,
        prefix: str = "",
        include_self: bool = False,
        layers_set: set[Layer] | None = None,
        remove_duplicate: bool = True,
    ) -> Iterator[tuple[str, Layer]]:
        """Yield the layers at every depth, parents first, with their dotted paths.

        Args:
            prefix: The path of this layer.
            include_self: Whether to begin with this layer.
            layers_set: Layers to leave out; the ones that are yielded are added to it.
            remove_duplicate: Whether a shared layer appears only under its first path.

        Examples:
            >>> [path for path, _ in nn.Sequential(nn.Sequential(nn.ReLU())).named_sublayers()]
            ['0', '0.0']
        """
        seen = set() if layers_set is None else layers_set
        this = cast("Layer", self)
        if include_self:
            if this in seen:
                return
            if remove_duplicate:
                seen.add(this)
            yield prefix, this
        for name, layer in self._sub_layers.items():
            if layer is not None:
                yield from layer.named_sublayers(
                    prefix=_join(prefix, name),
                    include_self=True,
                    layers_set=seen,
                    remove_duplicate=remove_duplicate,
                )

    def sublayers(self, include_self: bool = False) -> list[Layer]:
        """The layers at every depth, parents first.

        Args:
            include_self: Whether to begin with this layer.

        Examples:
            >>> len(nn.Sequential(nn.Sequential(nn.ReLU())).sublayers())
            2
        """
        return [layer for _, layer in self.named_sublayers(include_self=include_self)]

    def named_modules(
        self, memo: set[Layer] | None = None, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Layer]]:
        """PyTorch's spelling of `named_sublayers(include_self=True)`.

        Args:
            memo: Layers to leave out; the ones that are yielded are added to it.
            prefix: The path of this layer.
            remove_duplicate: Whether a shared layer appears only under its first path.

        Examples:
            >>> [path for path, _ in nn.Sequential(nn.ReLU()).named_modules()]
            ['', '0']
        """
        return self.named_sublayers(prefix, True, memo, remove_duplicate)

    def modules(self) -> Iterator[Layer]:
        """Yield this layer and the layers at every depth.

        Examples:
            >>> len(list(nn.Sequential(nn.ReLU()).modules()))
            2
        """
        return (layer for _, layer in self.named_modules())

    def _named_members(
        self,
        members: Callable[[Members], Mapping[str, Member | None]],
        prefix: str,
        include_sublayers: bool,
        remove_duplicate: bool,
    ) -> Iterator[tuple[str, Member]]:
        seen: set[int] = set()
        layers = self.named_sublayers(prefix, True, remove_duplicate=remove_duplicate)
        for path, layer in layers if include_sublayers else [(prefix, self)]:
            for name, member in members(layer).items():
                if member is not None and id(member) not in seen:
                    if remove_duplicate:
                        seen.add(id(member))
                    yield _join(path, name), member

    def named_parameters(
        self, prefix: str = "", include_sublayers: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, EagerParamBase]]:
        """Yield the parameters, frozen ones too, with their dotted paths.

        Args:
            prefix: The path of this layer.
            include_sublayers: Whether to descend into sublayers.
            remove_duplicate: Whether a shared parameter appears only under its first path.

        Examples:
            >>> [path for path, _ in nn.Linear(2, 2).named_parameters("fc")]
            ['fc.weight', 'fc.bias']
        """
        return self._named_members(
            lambda layer: layer._parameters, prefix, include_sublayers, remove_duplicate
        )

    def parameters(self, include_sublayers: bool = True) -> list[EagerParamBase]:
        """The parameters, frozen ones too, each listed once.

        Args:
            include_sublayers: Whether to descend into sublayers.

        Examples:
            >>> [list(p.shape) for p in nn.Linear(2, 3).parameters()]
            [[2, 3], [3]]
        """
        return [p for _, p in self.named_parameters(include_sublayers=include_sublayers)]

    def named_buffers(
        self, prefix: str = "", include_sublayers: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        """Yield the buffers, persistable or not, with their dotted paths.

        Args:
            prefix: The path of this layer.
            include_sublayers: Whether to descend into sublayers.
            remove_duplicate: Whether a shared buffer appears only under its first path.

        Examples:
            >>> layer = nn.Layer()
            >>> layer.mask = paddle.ones([2])
            >>> [path for path, _ in layer.named_buffers()]
            ['mask']
        """
        return self._named_members(
            lambda layer: layer._buffers, prefix, include_sublayers, remove_duplicate
        )

    def buffers(self, include_sublayers: bool = True) -> list[Tensor]:
        """The buffers, persistable or not, each listed once.

        Args:
            include_sublayers: Whether to descend into sublayers.

        Examples:
            >>> nn.Linear(2, 2).buffers()
            []
        """
        return [buffer for _, buffer in self.named_buffers(include_sublayers=include_sublayers)]

    def apply(self, fn: Callable[[Layer], object]) -> Self:
        """Call a function on every layer, children first and this one last.

        Args:
            fn: Takes one layer.

        Examples:
            >>> _ = nn.Sequential(nn.ReLU()).apply(lambda layer: print(type(layer).__name__))
            ReLU
            Sequential
        """
        for layer in self.children():
            layer.apply(fn)
        fn(cast("Layer", self))
        return self

    def _member(self, name: str, kind: type[Member], description: str) -> Member:
        if not hasattr(self, name):
            raise AttributeError(f"{type(self).__name__} has no attribute `{name}`")
        if not isinstance(member := getattr(self, name), kind):
            raise AttributeError(f"`{name}` is not {description}")
        return member

    def get_sublayer(self, target: str) -> Layer:
        """The layer at a dotted path.

        Args:
            target: The path; the empty one names this layer.

        Examples:
            >>> nn.Sequential(nn.Sequential(nn.Layer())).get_sublayer("0.0")
            Layer()
        """
        layer: Traversal = self
        for name in target.split(".") if target else ():
            layer = layer._member(name, Traversal, "an nn.Layer")
        return cast("Layer", layer)

    def set_sublayer(self, target: str, layer: Layer, strict: bool = False) -> None:
        """Put a layer at a dotted path, whose parent must exist.

        Args:
            target: The path.
            layer: The new layer.
            strict: Whether to insist that a layer is there already.

        Examples:
            >>> net = nn.Sequential(nn.ReLU())
            >>> net.set_sublayer("0", nn.Layer())
            >>> net[0]
            Layer()
        """
        if not target:
            raise ValueError("target must be the path of a sublayer, but is empty.")
        if not isinstance(layer, Members):
            raise ValueError(f"layer must be an nn.Layer, but is a {type(layer).__name__}.")
        path, _, name = target.rpartition(".")
        parent = self.get_sublayer(path)
        if strict or hasattr(parent, name):
            parent._member(name, Members, "an nn.Layer")
        setattr(parent, name, layer)

    get_submodule = get_sublayer
    set_submodule = set_sublayer

    def get_parameter(self, target: str) -> Tensor:
        """The parameter at a dotted path.

        Args:
            target: The path.

        Examples:
            >>> nn.Sequential(nn.Linear(2, 3)).get_parameter("0.bias").tolist()
            [0.0, 0.0, 0.0]
        """
        path, _, name = target.rpartition(".")
        return self.get_sublayer(path)._member(name, Tensor, "an nn.Parameter")

    def get_buffer(self, target: str) -> Tensor | None:
        """The buffer at a dotted path.

        Args:
            target: The path.

        Examples:
            >>> layer = nn.Layer()
            >>> layer.mask = paddle.ones([1])
            >>> layer.get_buffer("mask").tolist()
            [1.0]
        """
        path, _, name = target.rpartition(".")
        layer = self.get_sublayer(path)
        layer._member(name, object, "a buffer")
        if name not in layer._buffers:
            raise AttributeError(f"`{name}` is not a buffer")
        return layer._buffers[name]
