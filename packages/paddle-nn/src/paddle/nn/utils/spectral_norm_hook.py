"""Spectral normalisation (Miyato et al., 2018)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C, nn
from paddle._arguments import one_axis
from paddle._errors import invalid_argument
from paddle.framework import mode
from paddle.nn.initializer.normal import Normal
from paddle.nn.utils.weight_norm_hook import SomeLayer, weight_to_replace

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.layer.layers import Layer

__all__ = ["spectral_norm"]


class SpectralNorm:
    """The hook that divides a weight by an estimate of its largest singular value."""

    def __init__(self, name: str, n_power_iterations: int, dim: int, eps: float) -> None:
        self.name, self.n_power_iterations, self.dim, self.eps = name, n_power_iterations, dim, eps

    def as_matrix(self, weight: Tensor) -> Tensor:
        """`weight` with the axis `dim` as rows and all others as columns."""
        axes = [self.dim, *(axis for axis in range(weight.ndim) if axis != self.dim)]
        return weight.transpose(axes).reshape([weight.shape[self.dim], -1])

    def unit(self, x: Tensor) -> Tensor:
        """`x` scaled to length one."""
        return x / (x * x).sum().sqrt().clip(min=self.eps)

    def __call__(self, layer: Layer, inputs: object = None) -> None:
        weight, u, v = (getattr(layer, f"{self.name}_{part}") for part in ("orig", "u", "v"))
        matrix = self.as_matrix(weight)
        if layer.training:
            constant = matrix.detach()
            for _ in range(self.n_power_iterations):
                v = self.unit(u @ constant)
                u = self.unit(constant @ v)
            # Rebinding leaves the vectors of an earlier call intact for its backward pass.
            getattr(layer, f"{self.name}_u").data = u
            getattr(layer, f"{self.name}_v").data = v
        setattr(layer, self.name, weight / (u @ (matrix @ v)))


@mode.recording(None)
def spectral_norm(
    layer: SomeLayer,
    name: str = "weight",
    n_power_iterations: int = 1,
    eps: float = 1e-12,
    dim: int | None = None,
) -> SomeLayer:
    """Divide a weight, kept as `<name>_orig`, by its largest singular value before each call.

    Args:
        layer: The layer, which is changed in place and returned.
        name: The parameter to replace.
        n_power_iterations: The steps by which each call in training mode refines the estimate.
        eps: The least length by which a singular vector is divided.
        dim: The axis of the outputs: by default 1 for `Linear` and transposed convolutions, else 0.

    Examples:
        >>> layer = nn.utils.spectral_norm(nn.Linear(3, 1))
        >>> _ = layer(paddle.ones([3]))
        >>> round(layer.weight.norm().item(), 4)
        1.0
    """
    if n_power_iterations <= 0:
        raise invalid_argument(f"n_power_iterations must be positive, but is {n_power_iterations}.")
    weight = weight_to_replace(layer, name, SpectralNorm, "spectral_norm")
    if dim is None:
        transposed = (nn.Linear, nn.Conv1DTranspose, nn.Conv2DTranspose, nn.Conv3DTranspose)
        dim = int(isinstance(layer, transposed))
    hook = SpectralNorm(name, n_power_iterations, one_axis(dim, weight.ndim), eps)
    for part, size in zip("uv", hook.as_matrix(weight).shape, strict=True):
        # Drawing twice, for a parameter first, keeps the names and the random stream upstream's.
        noise = layer.create_parameter([size], dtype=weight.dtype)
        Normal()(noise)
        layer.register_buffer(f"{name}_{part}", hook.unit(_C.detach(noise)))
    delattr(layer, name)
    layer.add_parameter(f"{name}_orig", weight)
    setattr(layer, name, _C.clone(weight))
    layer.register_forward_pre_hook(hook)
    return layer
