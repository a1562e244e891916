"""Padding layers."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from paddle.nn import functional as F
from paddle.nn.layer._settings import alias, describe
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.functional._geometry import Sizes

__all__ = [
    "CircularPad1D",
    "CircularPad1d",
    "CircularPad2D",
    "CircularPad2d",
    "CircularPad3D",
    "CircularPad3d",
    "ConstantPad1D",
    "ConstantPad1d",
    "ConstantPad2D",
    "ConstantPad2d",
    "ConstantPad3D",
    "ConstantPad3d",
    "Pad1D",
    "Pad2D",
    "Pad3D",
    "ReflectionPad1D",
    "ReflectionPad1d",
    "ReflectionPad2D",
    "ReflectionPad2d",
    "ReflectionPad3D",
    "ReflectionPad3d",
    "ReplicationPad1D",
    "ReplicationPad1d",
    "ReplicationPad2D",
    "ReplicationPad2d",
    "ReplicationPad3D",
    "ReplicationPad3d",
    "ZeroPad1D",
    "ZeroPad1d",
    "ZeroPad2D",
    "ZeroPad2d",
    "ZeroPad3D",
    "ZeroPad3d",
]


class _PadnD(Layer):
    """Padding of any number of spatial axes."""

    _rank: ClassVar[int]

    _pad = alias("padding")
    _value = alias("value")

    def __init__(
        self, padding: Sizes, mode: str, value: float, data_format: str, name: str | None
    ) -> None:
        super().__init__()
        self.padding = [padding] * 2 * self._rank if isinstance(padding, int) else padding
        self._mode = mode
        self.value = value
        self._data_format = data_format
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.pad(x, self.padding, self._mode, self.value, self._data_format)

    def extra_repr(self) -> str:
        return describe(
            padding=self.padding,
            mode=self._mode,
            value=self.value,
            data_format=self._data_format,
            name=self._name,
        )


class Pad1D(_PadnD):
    """Pads sequences.

    Args:
        padding: One size for every side, or [left, right].
        mode, value, data_format: As in `functional.pad`.

    Examples:
        >>> list(nn.Pad1D(1)(paddle.ones([1, 1, 2])).shape)
        [1, 1, 4]
    """

    _rank = 1

    def __init__(
        self,
        padding: Sizes,
        mode: str = "constant",
        value: float = 0.0,
        data_format: str = "NCL",
        name: str | None = None,
    ) -> None:
        super().__init__(padding, mode, value, data_format, name)


class Pad2D(_PadnD):
    """Pads images.

    Args:
        padding: One size for every side, or [left, right, top, bottom].
        mode, value, data_format: As in `functional.pad`.

    Examples:
        >>> list(nn.Pad2D(1)(paddle.ones([1, 1, 2, 2])).shape)
        [1, 1, 4, 4]
    """

    _rank = 2

    def __init__(
        self,
        padding: Sizes,
        mode: str = "constant",
        value: float = 0.0,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(padding, mode, value, data_format, name)


class Pad3D(_PadnD):
    """Pads volumes.

    Args:
        padding: One size for every side, or [left, right, top, bottom, front, back].
        mode, value, data_format: As in `functional.pad`.

    Examples:
        >>> list(nn.Pad3D(1)(paddle.ones([1, 1, 2, 2, 2])).shape)
        [1, 1, 4, 4, 4]
    """

    _rank = 3

    def __init__(
        self,
        padding: Sizes,
        mode: str = "constant",
        value: float = 0.0,
        data_format: str = "NCDHW",
        name: str | None = None,
    ) -> None:
        super().__init__(padding, mode, value, data_format, name)


class ZeroPad1D(Pad1D):
    """Pads sequences with zeros.

    Args:
        padding, data_format: As in `Pad1D`.

    Examples:
        >>> list(nn.ZeroPad1D(1)(paddle.ones([1, 1, 2])).shape)
        [1, 1, 4]
    """

    def __init__(self, padding: Sizes, data_format: str = "NCL", name: str | None = None) -> None:
        super().__init__(padding, "constant", 0.0, data_format, name)


class ZeroPad2D(Pad2D):
    """Pads images with zeros.

    Args:
        padding, data_format: As in `Pad2D`.

    Examples:
        >>> list(nn.ZeroPad2D(1)(paddle.ones([1, 1, 2, 2])).shape)
        [1, 1, 4, 4]
    """

    def __init__(self, padding: Sizes, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__(padding, "constant", 0.0, data_format, name)


class ZeroPad3D(Pad3D):
    """Pads volumes with zeros.

    Args:
        padding, data_format: As in `Pad3D`.

    Examples:
        >>> list(nn.ZeroPad3D(1)(paddle.ones([1, 1, 2, 2, 2])).shape)
        [1, 1, 4, 4, 4]
    """

    def __init__(self, padding: Sizes, data_format: str = "NCDHW", name: str | None = None) -> None:
        super().__init__(padding, "constant", 0.0, data_format, name)


class ConstantPad1D(Pad1D):
    """Pads sequences with a constant.

    Args:
        padding, value, data_format: As in `Pad1D`.

    Examples:
        >>> list(nn.ConstantPad1D(1, 0.5)(paddle.ones([1, 1, 2])).shape)
        [1, 1, 4]
    """

    def __init__(
        self, padding: Sizes, value: float, data_format: str = "NCL", name: str | None = None
    ) -> None:
        super().__init__(padding, "constant", value, data_format, name)


class ConstantPad2D(Pad2D):
    """Pads images with a constant.

    Args:
        padding, value, data_format: As in `Pad2D`.

    Examples:
        >>> list(nn.ConstantPad2D(1, 0.5)(paddle.ones([1, 1, 2, 2])).shape)
        [1, 1, 4, 4]
    """

    def __init__(
        self, padding: Sizes, value: float, data_format: str = "NCHW", name: str | None = None
    ) -> None:
        super().__init__(padding, "constant", value, data_format, name)


class ConstantPad3D(Pad3D):
    """Pads volumes with a constant.

    Args:
        padding, value, data_format: As in `Pad3D`.

    Examples:
        >>> list(nn.ConstantPad3D(1, 0.5)(paddle.ones([1, 1, 2, 2, 2])).shape)
        [1, 1, 4, 4, 4]
    """

    def __init__(
        self, padding: Sizes, value: float, data_format: str = "NCDHW", name: str | None = None
    ) -> None:
        super().__init__(padding, "constant", value, data_format, name)


class ReflectionPad1D(Pad1D):
    """Pads sequences with their mirror image.

    Args:
        padding, data_format: As in `Pad1D`.

    Examples:
        >>> list(nn.ReflectionPad1D(1)(paddle.ones([1, 1, 2])).shape)
        [1, 1, 4]
    """

    def __init__(self, padding: Sizes, data_format: str = "NCL", name: str | None = None) -> None:
        super().__init__(padding, "reflect", 0.0, data_format, name)


class ReflectionPad2D(Pad2D):
    """Pads images with their mirror image.

    Args:
        padding, data_format: As in `Pad2D`.

    Examples:
        >>> list(nn.ReflectionPad2D(1)(paddle.ones([1, 1, 2, 2])).shape)
        [1, 1, 4, 4]
    """

    def __init__(self, padding: Sizes, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__(padding, "reflect", 0.0, data_format, name)


class ReflectionPad3D(Pad3D):
    """Pads volumes with their mirror image.

    Args:
        padding, data_format: As in `Pad3D`.

    Examples:
        >>> list(nn.ReflectionPad3D(1)(paddle.ones([1, 1, 2, 2, 2])).shape)
        [1, 1, 4, 4, 4]
    """

    def __init__(self, padding: Sizes, data_format: str = "NCDHW", name: str | None = None) -> None:
        super().__init__(padding, "reflect", 0.0, data_format, name)


class ReplicationPad1D(Pad1D):
    """Pads sequences by repeating their edges.

    Args:
        padding, data_format: As in `Pad1D`.

    Examples:
        >>> list(nn.ReplicationPad1D(1)(paddle.ones([1, 1, 2])).shape)
        [1, 1, 4]
    """

    def __init__(self, padding: Sizes, data_format: str = "NCL", name: str | None = None) -> None:
        super().__init__(padding, "replicate", 0.0, data_format, name)


class ReplicationPad2D(Pad2D):
    """Pads images by repeating their edges.

    Args:
        padding, data_format: As in `Pad2D`.

    Examples:
        >>> list(nn.ReplicationPad2D(1)(paddle.ones([1, 1, 2, 2])).shape)
        [1, 1, 4, 4]
    """

    def __init__(self, padding: Sizes, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__(padding, "replicate", 0.0, data_format, name)


class ReplicationPad3D(Pad3D):
    """Pads volumes by repeating their edges.

    Args:
        padding, data_format: As in `Pad3D`.

    Examples:
        >>> list(nn.ReplicationPad3D(1)(paddle.ones([1, 1, 2, 2, 2])).shape)
        [1, 1, 4, 4, 4]
    """

    def __init__(self, padding: Sizes, data_format: str = "NCDHW", name: str | None = None) -> None:
        super().__init__(padding, "replicate", 0.0, data_format, name)


class CircularPad1D(Pad1D):
    """Pads sequences by wrapping around.

    Args:
        padding, data_format: As in `Pad1D`.

    Examples:
        >>> list(nn.CircularPad1D(1)(paddle.ones([1, 1, 2])).shape)
        [1, 1, 4]
    """

    def __init__(self, padding: Sizes, data_format: str = "NCL", name: str | None = None) -> None:
        super().__init__(padding, "circular", 0.0, data_format, name)


class CircularPad2D(Pad2D):
    """Pads images by wrapping around.

    Args:
        padding, data_format: As in `Pad2D`.

    Examples:
        >>> list(nn.CircularPad2D(1)(paddle.ones([1, 1, 2, 2])).shape)
        [1, 1, 4, 4]
    """

    def __init__(self, padding: Sizes, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__(padding, "circular", 0.0, data_format, name)


class CircularPad3D(Pad3D):
    """Pads volumes by wrapping around.

    Args:
        padding, data_format: As in `Pad3D`.

    Examples:
        >>> list(nn.CircularPad3D(1)(paddle.ones([1, 1, 2, 2, 2])).shape)
        [1, 1, 4, 4, 4]
    """

    def __init__(self, padding: Sizes, data_format: str = "NCDHW", name: str | None = None) -> None:
        super().__init__(padding, "circular", 0.0, data_format, name)


ZeroPad1d = ZeroPad1D
ZeroPad2d = ZeroPad2D
ZeroPad3d = ZeroPad3D
ConstantPad1d = ConstantPad1D
ConstantPad2d = ConstantPad2D
ConstantPad3d = ConstantPad3D
ReflectionPad1d = ReflectionPad1D
ReflectionPad2d = ReflectionPad2D
ReflectionPad3d = ReflectionPad3D
ReplicationPad1d = ReplicationPad1D
ReplicationPad2d = ReplicationPad2D
ReplicationPad3d = ReplicationPad3D
CircularPad1d = CircularPad1D
CircularPad2d = CircularPad2D
CircularPad3d = CircularPad3D
