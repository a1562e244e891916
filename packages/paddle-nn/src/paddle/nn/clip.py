"""Rules by which an optimizer limits gradients before it applies them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from paddle import _C
from paddle.autograd import no_grad
from paddle.framework.dtype import dtype

if TYPE_CHECKING:
    from paddle._tensor import Tensor

    Pair: TypeAlias = tuple[Tensor, Tensor]

__all__ = ["ClipGradBase", "ClipGradByGlobalNorm", "ClipGradByNorm", "ClipGradByValue"]


def widened(x: Tensor) -> Tensor:
    """`x` as a real tensor of at least float32, in which its norm cannot overflow so soon."""
    if x.dtype.is_complex:
        return abs(x)
    return x if x.dtype is dtype.FLOAT64 else x.astype(dtype.FLOAT32)


def joint_norm(tensors: Iterable[Tensor]) -> Tensor:
    """The Euclidean norm of all elements of one or more tensors."""
    squares = [widened(x).square().sum() for x in tensors]
    return sum(squares[1:], squares[0]).sqrt()


def scale_all(tensors: Iterable[Tensor], factor: Tensor) -> None:
    """Multiply each tensor by `factor`, in place."""
    for x in tensors:
        _C.set_value(x, x * factor)


def _needs_clip(parameter: Tensor) -> bool:
    return getattr(parameter, "need_clip", True)


def _not_negative(clip_norm: float) -> float:
    if not float(clip_norm) >= 0:
        raise ValueError(f"clip_norm must not be negative, but is {clip_norm}.")
    return float(clip_norm)


class ClipGradBase:
    """Clips pairs of parameter and gradient; pass one as an optimizer's `grad_clip`.

    Parameters made with `ParamAttr(need_clip=False)` are left alone. A subclass overrides
    `_dygraph_clip`.

    Examples:
        >>> isinstance(nn.ClipGradByValue(1.0), nn.clip.ClipGradBase)
        True
    """

    def __call__(self, params_grads: Iterable[tuple[Tensor, Tensor | None]]) -> list[Pair]:
        with no_grad():
            return self._dygraph_clip(list(params_grads))

    def _dygraph_clip(self, params_grads: list[tuple[Tensor, Tensor | None]]) -> list[Pair]:
        return [
            (parameter, self._clip(grad) if _needs_clip(parameter) else grad)
            for parameter, grad in params_grads
            if grad is not None
        ]

    def _clip(self, grad: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} does not define _dygraph_clip.")


class ClipGradByValue(ClipGradBase):
    """Clamps each element of each gradient.

    Args:
        max: The upper bound.
        min: The lower bound; by default `-max`.

    Examples:
        >>> weight = paddle.zeros([2])
        >>> [(_, grad)] = nn.ClipGradByValue(1.0)([(weight, paddle.to_tensor([0.5, -3.0]))])
        >>> grad.tolist()
        [0.5, -1.0]
    """

    def __init__(self, max: float, min: float | None = None) -> None:
        if not (max > 0 if min is None else min <= max):
            raise AssertionError(f"max must be above min, or above 0, but they are {max}, {min}.")
        self.max = float(max)
        self.min = -self.max if min is None else float(min)

    def __str__(self) -> str:
        return f"Clip Gradient By Value, min = {self.min:f}, max={self.max:f}"

    def _clip(self, grad: Tensor) -> Tensor:
        return _C.clip(grad, self.min, self.max)


class ClipGradByNorm(ClipGradBase):
    """Scales down each gradient whose own Euclidean norm is too large.

    Args:
        clip_norm: The largest norm allowed.

    Examples:
        >>> weight = paddle.zeros([2])
        >>> [(_, grad)] = nn.ClipGradByNorm(2.5)([(weight, paddle.to_tensor([3.0, 4.0]))])
        >>> grad.tolist()
        [1.5, 2.0]
    """

    def __init__(self, clip_norm: float) -> None:
        self.clip_norm = _not_negative(clip_norm)

    def __str__(self) -> str:
        return f"Gradient Clip By Norm, clip_norm={self.clip_norm:f}"

    def _clip(self, grad: Tensor) -> Tensor:
        return _C.cast(grad * _shrinkage(joint_norm([grad]), self.clip_norm), grad.dtype)


class ClipGradByGlobalNorm(ClipGradBase):
    """Scales all gradients down by one factor, in place, if their joint norm is too large.

    An optimizer applies it to each parameter group separately.

    Args:
        clip_norm: The largest Euclidean norm allowed for all gradients taken as one vector.
        group_name: A label, which cannot change the result.
        auto_skip_clip: A hint to skip the scaling when the factor is 1, which changes nothing.

    Examples:
        >>> pairs = [(paddle.zeros([1]), paddle.to_tensor([value])) for value in (3.0, 4.0)]
        >>> [grad.item() for _, grad in nn.ClipGradByGlobalNorm(2.5)(pairs)]
        [1.5, 2.0]
    """

    def __init__(
        self, clip_norm: float, group_name: str = "default_group", auto_skip_clip: bool = False
    ) -> None:
        self.clip_norm = _not_negative(clip_norm)
        self.group_name = group_name
        self.auto_skip_clip = auto_skip_clip

    def __str__(self) -> str:
        return f"Gradient Clip By GlobalNorm, global_norm={self.clip_norm:f}"

    def _dygraph_clip(self, params_grads: list[tuple[Tensor, Tensor | None]]) -> list[Pair]:
        pairs = [(parameter, grad) for parameter, grad in params_grads if grad is not None]
        counted = [pair for pair in pairs if _needs_clip(pair[0])]
        scale_all([grad for _, grad in counted], _shrinkage(self._norm(counted), self.clip_norm))
        return pairs

    def _norm(self, pairs: Sequence[Pair]) -> Tensor:
        return joint_norm(grad for _, grad in pairs) if pairs else _C.full([], 0, dtype.FLOAT32)


def _shrinkage(norm: Tensor, limit: float) -> Tensor:
    """The factor, at most 1, that brings `norm` within `limit`. NaN stays NaN."""
    return _C.where(norm <= limit, 1.0, limit / norm)


GradientClipBase = ClipGradBase
GradientClipByValue = ClipGradByValue
GradientClipByNorm = ClipGradByNorm
GradientClipByGlobalNorm = ClipGradByGlobalNorm
