"""The functions that PyTorch programs import from `torch.functional`."""

from paddle.compat import split
from paddle.linalg import norm
from paddle.tensor.attribute import broadcast_shapes
from paddle.tensor.creation import meshgrid
from paddle.tensor.einsum import einsum
from paddle.tensor.manipulation import atleast_1d, atleast_2d, atleast_3d, unique_consecutive

__all__ = [
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "broadcast_shapes",
    "einsum",
    "meshgrid",
    "norm",
    "split",
    "unique_consecutive",
]
