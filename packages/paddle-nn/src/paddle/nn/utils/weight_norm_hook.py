"""Weight normalisation (Salimans and Kingma, 2016)."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from paddle import _C
from paddle.framework import mode
from paddle.nn.initializer.lazy_init import store

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.framework.parameter import EagerParamBase
    from paddle.nn.layer.layers import Layer

__all__ = ["remove_weight_norm", "weight_norm"]

SomeLayer = TypeVar("SomeLayer", bound="Layer")


def weight_to_replace(layer: Layer, name: str, hook_type: type, call: str) -> EagerParamBase:
    """The parameter `name`, if no hook of `hook_type` computes it already."""
    for hook in layer._forward_pre_hooks.values():
        if isinstance(hook, hook_type) and vars(hook)["name"] == name:
            raise RuntimeError(f"{call} is already applied to the parameter {name!r}.")
    if (weight := layer._parameters.get(name)) is None:
        raise KeyError(f"{call}: {type(layer).__name__} has no parameter {name!r}.")
    return weight


def _norm_except(x: Tensor, axis: int | None) -> Tensor:
    squares = x.square()
    others = [other for other in range(x.ndim) if other != axis]
    return ((squares.sum(others, keepdim=True) if others else squares) + 1e-12).sqrt()


def _add_copy(layer: Layer, name: str, value: Tensor) -> None:
    # The default initializer's draws are discarded, but keep the random stream upstream's.
    parameter = layer.create_parameter(value.shape, dtype=value.dtype)
    store(parameter, value)
    layer.add_parameter(name, parameter)


class WeightNorm:
    """The hook that computes a weight from its magnitude and its direction."""

    def __init__(self, name: str, dim: int | None) -> None:
        self.name, self.dim = name, dim

    def compute_weight(self, layer: Layer) -> Tensor:
        """The weight that the layer's present magnitude and direction stand for."""
        direction: Tensor = getattr(layer, f"{self.name}_v")
        norm = _norm_except(direction, self.dim)
        magnitude: Tensor = getattr(layer, f"{self.name}_g")
        return direction * (magnitude.reshape(norm.shape) / norm)

    def __call__(self, layer: Layer, inputs: object = None) -> None:
        setattr(layer, self.name, self.compute_weight(layer))


@mode.recording(None)
def weight_norm(layer: SomeLayer, name: str = "weight", dim: int | None = 0) -> SomeLayer:
    """Train a weight as a magnitude `<name>_g` times a direction `<name>_v`.

    Args:
        layer: The layer, which is changed in place and returned.
        name: The parameter to replace.
        dim: The axis whose slices each get a magnitude. None, and also -1, give one in all.

    Examples:
        >>> list(nn.utils.weight_norm(nn.Linear(2, 3)).state_dict())
        ['bias', 'weight_v', 'weight_g']
    """
    weight = weight_to_replace(layer, name, WeightNorm, "weight_norm")
    if dim is not None and not -weight.ndim <= dim < weight.ndim:
        raise AssertionError(f"dim is {dim}, but {name} has shape {list(weight.shape)}.")
    hook = WeightNorm(name, None if dim is None or dim == -1 else dim % weight.ndim)
    norm = _norm_except(_C.detach(weight), hook.dim)
    _add_copy(layer, f"{name}_v", weight)
    _add_copy(layer, f"{name}_g", _C.view(norm, [] if hook.dim is None else [-1]))
    delattr(layer, name)
    hook(layer)
    layer.register_forward_pre_hook(hook)
    return layer


@mode.recording(None)
def remove_weight_norm(layer: SomeLayer, name: str = "weight") -> SomeLayer:
    """Undo `weight_norm`, leaving one parameter with the weight's present value.

    Args:
        layer: The layer, which is changed in place and returned.
        name: The parameter to restore.

    Examples:
        >>> layer = nn.utils.weight_norm(nn.Linear(2, 3))
        >>> list(nn.utils.remove_weight_norm(layer).state_dict())
        ['bias', 'weight']
    """
    for key, hook in layer._forward_pre_hooks.items():
        if isinstance(hook, WeightNorm) and hook.name == name:
            weight = hook.compute_weight(layer)
            for attribute in (name, f"{name}_g", f"{name}_v"):
                delattr(layer, attribute)
            _add_copy(layer, name, weight)
            del layer._forward_pre_hooks[key]
            return layer
    raise ValueError(f"weight_norm is not applied to {name!r} in this {type(layer).__name__}.")
