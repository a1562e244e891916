"""The initializers, with the arguments that they had in Paddle 1."""

from __future__ import annotations

from paddle._errors import unimplemented
from paddle.nn import initializer
from paddle.nn.initializer import Initializer


def _refuse_seed(seed: int) -> None:
    if seed:
        raise unimplemented(f"an initializer has no seed of its own; call paddle.seed({seed}).")


def Constant(value: float = 0.0, force_cpu: bool = False) -> Initializer:
    """One value everywhere."""
    return initializer.Constant(value)


def Uniform(low: float = -1.0, high: float = 1.0, seed: int = 0) -> Initializer:
    """Uniform random numbers."""
    _refuse_seed(seed)
    return initializer.Uniform(low, high)


def Normal(loc: float = 0.0, scale: float = 1.0, seed: int = 0) -> Initializer:
    """Normal random numbers."""
    _refuse_seed(seed)
    return initializer.Normal(loc, scale)


def TruncatedNormal(loc: float = 0.0, scale: float = 1.0, seed: int = 0) -> Initializer:
    """Normal random numbers within two standard deviations."""
    _refuse_seed(seed)
    return initializer.TruncatedNormal(loc, scale, loc - 2 * scale, loc + 2 * scale)


def Xavier(
    uniform: bool = True, fan_in: int | None = None, fan_out: int | None = None, seed: int = 0
) -> Initializer:
    """`XavierUniform` or `XavierNormal`."""
    _refuse_seed(seed)
    return (initializer.XavierUniform if uniform else initializer.XavierNormal)(fan_in, fan_out)


def MSRA(uniform: bool = True, fan_in: int | None = None, seed: int = 0) -> Initializer:
    """`KaimingUniform` or `KaimingNormal`."""
    _refuse_seed(seed)
    return (initializer.KaimingUniform if uniform else initializer.KaimingNormal)(fan_in)


ConstantInitializer = Constant
UniformInitializer = Uniform
NormalInitializer = Normal
TruncatedNormalInitializer = TruncatedNormal
XavierInitializer = Xavier
MSRAInitializer = MSRA
Bilinear = BilinearInitializer = initializer.Bilinear
NumpyArrayInitializer = initializer.Assign
