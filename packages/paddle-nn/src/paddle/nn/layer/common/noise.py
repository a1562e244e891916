"""Dropout layers, which act only in training."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle.nn import functional as F
from paddle.nn.layer._settings import describe
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["AlphaDropout", "Dropout", "Dropout2D", "Dropout3D", "FeatureAlphaDropout"]


class Dropout(Layer):
    """Sets elements to zero at random.

    Args:
        p, inplace, axis, mode: As in `functional.dropout`.

    Examples:
        >>> nn.Dropout(p=1.0)(paddle.ones([3])).sum().item()
        0.0
    """

    def __init__(
        self,
        p: float = 0.5,
        inplace: bool = False,
        axis: int | Sequence[int] | None = None,
        mode: str = "upscale_in_train",
        name: str | None = None,
    ) -> None:
        super().__init__()
        self.p = p
        self.inplace = inplace
        self.axis = axis
        self.mode = mode
        self.name = name

    def forward(self, input: Tensor) -> Tensor:
        return F.dropout(input, self.p, self.axis, self.training, self.inplace, self.mode)

    def extra_repr(self) -> str:
        settings = describe(p=self.p, axis=self.axis, mode=self.mode, name=self.name)
        return f"{settings}, inplace={self.inplace}"


class Dropout2D(Layer):
    """Sets whole channels of images to zero at random.

    Args:
        p, data_format: As in `functional.dropout2d`.

    Examples:
        >>> nn.Dropout2D(p=1.0)(paddle.ones([1, 1, 2, 2])).sum().item()
        0.0
    """

    def __init__(self, p: float = 0.5, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__()
        self.p = p
        self.data_format = data_format
        self.name = name

    def forward(self, input: Tensor) -> Tensor:
        return F.dropout2d(input, self.p, self.training, self.data_format)

    def extra_repr(self) -> str:
        return describe(p=self.p, data_format=self.data_format, name=self.name)


class Dropout3D(Layer):
    """Sets whole channels of volumes to zero at random.

    Args:
        p, data_format: As in `functional.dropout3d`.

    Examples:
        >>> nn.Dropout3D(p=1.0)(paddle.ones([1, 1, 2, 2, 2])).sum().item()
        0.0
    """

    def __init__(self, p: float = 0.5, data_format: str = "NCDHW", name: str | None = None) -> None:
        super().__init__()
        self.p = p
        self.data_format = data_format
        self.name = name

    def forward(self, input: Tensor) -> Tensor:
        return F.dropout3d(input, self.p, self.training, self.data_format)

    def extra_repr(self) -> str:
        return describe(p=self.p, data_format=self.data_format, name=self.name)


class AlphaDropout(Layer):
    """Dropout for `SELU` networks, which keeps zero mean and unit variance.

    Args:
        p: As in `functional.alpha_dropout`.

    Examples:
        >>> round(nn.AlphaDropout()(paddle.randn([10000])).std().item(), 1)
        1.0
    """

    def __init__(self, p: float = 0.5, name: str | None = None) -> None:
        super().__init__()
        self.p = p
        self.name = name

    def forward(self, input: Tensor) -> Tensor:
        return F.alpha_dropout(input, self.p, self.training)

    def extra_repr(self) -> str:
        return describe(p=self.p, name=self.name)


class FeatureAlphaDropout(Layer):
    """Like `AlphaDropout`, but for whole channels.

    Args:
        p: As in `functional.feature_alpha_dropout`.

    Examples:
        >>> len(set(nn.FeatureAlphaDropout()(paddle.ones([1, 1, 9])).flatten().tolist()))
        1
    """

    def __init__(self, p: float = 0.5, name: str | None = None) -> None:
        super().__init__()
        self.p = p
        self.name = name

    def forward(self, input: Tensor) -> Tensor:
        return F.feature_alpha_dropout(input, self.p, self.training)

    def extra_repr(self) -> str:
        return describe(p=self.p, name=self.name)
