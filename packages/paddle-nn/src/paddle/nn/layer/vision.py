"""Layers that rearrange pixels and channels."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle._arguments import one_of
from paddle.nn import functional as F
from paddle.nn.functional._geometry import FORMATS
from paddle.nn.functional.vision import positive_factor
from paddle.nn.layer._settings import describe, unusual
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["ChannelShuffle", "PixelShuffle", "PixelUnshuffle"]


class PixelShuffle(Layer):
    """Spreads channels over blocks of pixels.

    Args:
        upscale_factor, data_format: As in `functional.pixel_shuffle`.

    Examples:
        >>> list(nn.PixelShuffle(2)(paddle.ones([1, 8, 3, 3])).shape)
        [1, 2, 6, 6]
    """

    def __init__(
        self, upscale_factor: int, data_format: str = "NCHW", name: str | None = None
    ) -> None:
        super().__init__()
        self._upscale_factor = positive_factor(upscale_factor, "upscale_factor")
        self._data_format = one_of(data_format, FORMATS[2], "data_format")
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.pixel_shuffle(x, self._upscale_factor, self._data_format)

    def extra_repr(self) -> str:
        return describe(
            upscale_factor=self._upscale_factor,
            **unusual(data_format=(self._data_format, "NCHW")),
            name=self._name,
        )


class PixelUnshuffle(Layer):
    """Turns blocks of pixels into channels.

    Args:
        downscale_factor, data_format: As in `functional.pixel_unshuffle`.

    Examples:
        >>> list(nn.PixelUnshuffle(2)(paddle.ones([1, 2, 6, 6])).shape)
        [1, 8, 3, 3]
    """

    def __init__(
        self, downscale_factor: int, data_format: str = "NCHW", name: str | None = None
    ) -> None:
        super().__init__()
        self._downscale_factor = positive_factor(downscale_factor, "downscale_factor")
        self._data_format = one_of(data_format, FORMATS[2], "data_format")
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.pixel_unshuffle(x, self._downscale_factor, self._data_format)

    def extra_repr(self) -> str:
        return describe(
            downscale_factor=self._downscale_factor,
            **unusual(data_format=(self._data_format, "NCHW")),
            name=self._name,
        )


class ChannelShuffle(Layer):
    """Interleaves groups of channels.

    Args:
        groups, data_format: As in `functional.channel_shuffle`.

    Examples:
        >>> list(nn.ChannelShuffle(2)(paddle.ones([1, 6, 2, 2])).shape)
        [1, 6, 2, 2]
    """

    def __init__(self, groups: int, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__()
        self._groups = positive_factor(groups, "groups")
        self._data_format = one_of(data_format, FORMATS[2], "data_format")
        self._name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.channel_shuffle(x, self._groups, self._data_format)

    def extra_repr(self) -> str:
        return describe(
            groups=self._groups, **unusual(data_format=(self._data_format, "NCHW")), name=self._name
        )
