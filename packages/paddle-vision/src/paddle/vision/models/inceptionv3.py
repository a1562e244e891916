"""Inception v3 (Szegedy et al., 2015)."""

from __future__ import annotations

from typing import cast

import paddle
from paddle import Tensor, nn
from paddle.vision.models._common import scaled_dropout, uniform
from paddle.vision.models._pretrained import variant
from paddle.vision.ops.blocks import ConvNormActivation as Conv

__all__ = ["InceptionV3", "inception_v3"]

_ROW, _COLUMN = (1, 7), (7, 1)


class _Branches(nn.Layer):
    """Runs branches side by side, and joins their results along the channels.

    A branch maps names to its layers, in order. Layers whose names differ only in a last "a" or
    "b" fork at the end of their branch.
    """

    def __init__(self, *branches: dict[str, nn.Layer]) -> None:
        super().__init__()
        self._branches = [list(branch) for branch in branches]
        for branch in branches:
            for name, layer in branch.items():
                self.add_sublayer(name, layer)

    def forward(self, x: Tensor) -> Tensor:
        results = []
        for names in self._branches:
            forks = [name for name in names if name.endswith(("a", "b"))]
            trunk = x
            for name in names[: len(names) - len(forks)]:
                trunk = getattr(self, name)(trunk)
            results += [getattr(self, name)(trunk) for name in forks] or [trunk]
        return paddle.concat(results, axis=1)


def _chain(name: str, *layers: nn.Layer) -> dict[str, nn.Layer]:
    return {f"{name}_{number}": layer for number, layer in enumerate(layers, 1)}


def _forked(name: str, *trunk: nn.Layer) -> dict[str, nn.Layer]:
    fork = f"{name}_{len(trunk) + 1}"
    ends = {f"{fork}a": Conv(384, 384, (1, 3)), f"{fork}b": Conv(384, 384, (3, 1))}
    return {**_chain(name, *trunk), **ends}


def _halving(incoming: int, outgoing: int) -> nn.Layer:
    return Conv(incoming, outgoing, 3, stride=2, padding=0)


def _averaged(incoming: int, outgoing: int) -> dict[str, nn.Layer]:
    pool = nn.AvgPool2D(3, stride=1, padding=1, exclusive=False)
    return {"branch_pool": pool, "branch_pool_conv": Conv(incoming, outgoing, 1)}


def _fine_block(incoming: int, pooled: int) -> _Branches:
    return _Branches(
        {"branch1x1": Conv(incoming, 64, 1)},
        _chain("branch5x5", Conv(incoming, 48, 1), Conv(48, 64, 5)),
        _chain("branch3x3dbl", Conv(incoming, 64, 1), Conv(64, 96, 3), Conv(96, 96, 3)),
        _averaged(incoming, pooled),
    )


def _first_reduction() -> _Branches:
    return _Branches(
        {"branch3x3": _halving(288, 384)},
        _chain("branch3x3dbl", Conv(288, 64, 1), Conv(64, 96, 3), _halving(96, 96)),
        {"branch_pool": nn.MaxPool2D(3, 2)},
    )


def _factorised_block(width: int) -> _Branches:
    return _Branches(
        {"branch1x1": Conv(768, 192, 1)},
        _chain(
            "branch7x7", Conv(768, width, 1), Conv(width, width, _ROW), Conv(width, 192, _COLUMN)
        ),
        _chain(
            "branch7x7dbl",
            Conv(768, width, 1),
            *(Conv(width, width, kernel) for kernel in (_COLUMN, _ROW, _COLUMN)),
            Conv(width, 192, _ROW),
        ),
        _averaged(768, 192),
    )


def _second_reduction() -> _Branches:
    return _Branches(
        _chain("branch3x3", Conv(768, 192, 1), _halving(192, 320)),
        _chain(
            "branch7x7x3",
            Conv(768, 192, 1),
            Conv(192, 192, _ROW),
            Conv(192, 192, _COLUMN),
            _halving(192, 192),
        ),
        {"branch_pool": nn.MaxPool2D(3, 2)},
    )


def _coarse_block(incoming: int) -> _Branches:
    return _Branches(
        {"branch1x1": Conv(incoming, 320, 1)},
        _forked("branch3x3", Conv(incoming, 384, 1)),
        _forked("branch3x3dbl", Conv(incoming, 448, 1), Conv(448, 384, 3)),
        _averaged(incoming, 192),
    )


class _Stem(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.conv_1a_3x3 = _halving(3, 32)
        self.conv_2a_3x3 = Conv(32, 32, 3, padding=0)
        self.conv_2b_3x3 = Conv(32, 64, 3)
        self.max_pool = nn.MaxPool2D(3, 2)
        self.conv_3b_1x1 = Conv(64, 80, 1)
        self.conv_4a_3x3 = Conv(80, 192, 3, padding=0)

    def forward(self, x: Tensor) -> Tensor:
        x = self.max_pool(self.conv_2b_3x3(self.conv_2a_3x3(self.conv_1a_3x3(x))))
        return cast(Tensor, self.max_pool(self.conv_4a_3x3(self.conv_3b_1x1(x))))


class InceptionV3(nn.Layer):
    """An Inception network with factorised convolutions, for images 75 pixels square or more.

    Args:
        num_classes: The number of scores; 0 or less leaves the classifier out.
        with_pool: Whether to average the last feature map over its positions.

    Examples:
        >>> with paddle.LazyGuard():  # Leaves the weights unallocated.
        ...     list(paddle.vision.models.InceptionV3(num_classes=5).fc.weight.shape)
        [2048, 5]
    """

    def __init__(self, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.num_classes = num_classes
        self.with_pool = with_pool
        self.inception_stem = _Stem()
        self.inception_block_list = nn.LayerList(
            [
                _fine_block(192, 32),
                _fine_block(256, 64),
                _fine_block(288, 64),
                _first_reduction(),
                *map(_factorised_block, (128, 160, 160, 192)),
                _second_reduction(),
                *map(_coarse_block, (1280, 2048)),
            ]
        )
        if with_pool:
            self.avg_pool = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self.dropout = scaled_dropout(0.2)
            self.fc = nn.Linear(2048, num_classes, uniform(2048**-0.5))

    def forward(self, x: Tensor) -> Tensor:
        x = self.inception_stem(x)
        for block in self.inception_block_list:
            x = block(x)
        if self.with_pool:
            x = self.avg_pool(x)
        if self.num_classes > 0:
            x = self.fc(self.dropout(x.flatten(1)))
        return cast(Tensor, x)


inception_v3 = variant("inception_v3", "Inception v3.", InceptionV3)
