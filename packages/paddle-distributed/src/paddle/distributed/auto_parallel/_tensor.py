"""The class of spread tensors. Natively each is its own block; in Python it looks whole."""

from __future__ import annotations

import math
from typing import Any, TypeVar, cast

import paddle
from paddle import _C, Tensor
from paddle.distributed.auto_parallel._layout import Layout, rearranged
from paddle.framework.parameter import Parameter

AnyTensor = TypeVar("AnyTensor", bound=Tensor)


def _of_the_whole(name: str) -> Any:
    def method(self: DistTensor, *args: Any, **kwargs: Any) -> Any:
        with paddle.no_grad():
            return getattr(self._whole(), name)(*args, **kwargs)

    return method


class DistTensor(Tensor):
    """Reading its elements gathers them, so every process of the mesh must do so together."""

    _layout: Layout

    shape = property(lambda self: paddle.Size(self._layout.shape))
    size = property(lambda self: math.prod(self._layout.shape))
    placements = property(lambda self: list(self._layout.placements))
    process_mesh = property(lambda self: self._layout.mesh)

    numpy, item, tolist = map(_of_the_whole, ("numpy", "item", "tolist"))
    __array__, __bool__, __float__, __int__, __index__, __format__, __reduce_ex__ = map(
        _of_the_whole,
        (
            "__array__",
            "__bool__",
            "__float__",
            "__int__",
            "__index__",
            "__format__",
            "__reduce_ex__",
        ),
    )

    def is_dist(self) -> bool:
        return True

    def _local_value(self) -> Tensor:
        return _C.reshape(self, self._local_shape)

    def _whole(self) -> Tensor:
        return rearranged(self._local_value(), self._layout, self._layout.replicated())

    @property
    def grad(self) -> Tensor | None:
        block = super().grad
        return None if block is None else spread(block, self._layout.of_gradient())

    @grad.setter
    def grad(self, value: Tensor | None) -> None:
        block = None if value is None else block_of(value, self._layout.of_gradient())
        cast(Any, Tensor).grad.__set__(self, block)

    def set_value(self, value: Any) -> None:
        with paddle.no_grad():
            given = value if isinstance(value, Tensor) else paddle.to_tensor(value)
            self._local_value().set_value(block_of(given, self._layout))

    def __len__(self) -> int:
        return len(self._whole()) if not self._layout.shape else self._layout.shape[0]

    def __repr__(self) -> str:
        form = f"shape={list(self.shape)}, placements={self.placements}"
        return f"DistTensor({form}, block=\n{self._local_value()})"


class DistParameter(DistTensor, Parameter):
    """A parameter of which each process holds and steps a block."""


def spread(block: AnyTensor, layout: Layout) -> AnyTensor:
    """Turn a block, in place, into the spread tensor that it belongs to."""
    block.__class__ = cast(Any, DistParameter if isinstance(block, Parameter) else DistTensor)
    vars(block).update(_layout=layout, _block=(list(layout.shape), layout.block()[0]))
    return block


def block_of(x: Tensor, layout: Layout) -> Tensor:
    """This process's block of any tensor. An ordinary one must be the same on all processes."""
    if isinstance(x, DistTensor):
        return rearranged(x._local_value(), x._layout, layout)
    return rearranged(x, layout.replicated(), layout)
