"""Many parameters as one vector, and back."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank
from paddle._errors import invalid_argument

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["parameters_to_vector", "vector_to_parameters"]


def parameters_to_vector(parameters: Iterable[Tensor], name: str | None = None) -> Tensor:
    """Copy the elements of all parameters into one vector, a trainable leaf of its own.

    Args:
        parameters: Tensors of one dtype.

    Examples:
        >>> list(nn.utils.parameters_to_vector(nn.Linear(2, 3).parameters()).shape)
        [9]
    """
    vector = _C.concat([_C.view(_C.detach(x), [x._numel]) for x in parameters], 0)
    vector.stop_gradient = False
    return vector


def vector_to_parameters(
    vec: Tensor, parameters: Iterable[Tensor], name: str | None = None
) -> None:
    """Copy consecutive parts of a vector into parameters; the inverse of `parameters_to_vector`.

    Args:
        vec: A vector with one element for each element of the parameters.
        parameters: The tensors to fill.

    Examples:
        >>> layer = nn.Linear(2, 1)
        >>> nn.utils.vector_to_parameters(paddle.to_tensor([1.0, 2.0, 3.0]), layer.parameters())
        >>> layer.weight.tolist(), layer.bias.tolist()
        ([[1.0], [2.0]], [3.0])
    """
    check_rank(vec, "vec", 1)
    targets = list(parameters)
    sizes = [x._numel for x in targets]
    if sum(sizes) != len(vec):
        raise invalid_argument(
            f"vec has {len(vec)} elements, but the parameters have {sum(sizes)} in all."
        )
    for target, part in zip(targets, _C.split(_C.detach(vec), sizes, 0), strict=True):
        _C.set_value(target, _C.view(part, target.shape))
