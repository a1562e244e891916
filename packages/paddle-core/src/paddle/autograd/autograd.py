"""Jacobians and Hessians whose rows are computed when they are first read."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from paddle import _C
from paddle._errors import invalid_argument, invalid_type
from paddle._tensor import Tensor
from paddle.autograd.backward_mode import grad
from paddle.autograd.grad_mode import enable_grad

__all__ = ["Hessian", "Jacobian", "hessian", "jacobian"]


def _slope(y: Tensor, x: Tensor) -> Tensor:
    """The differentiable gradient of `y.sum()`, which is zero if `y` does not depend on `x`."""
    result: Tensor | None = grad(y, x, create_graph=True, allow_unused=True)[0]
    return _C.full(x.shape, 0, x.dtype, x._device).requires_grad_() if result is None else result


def _delegate(operation: Callable[..., Any], is_reflected: bool = False) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        values = [each._evaluate() if isinstance(each, Jacobian) else each for each in operands]
        return operation(*reversed(values) if is_reflected else values)

    return method


class Jacobian:
    """What `jacobian` returns. Index it, or use it as the tensor that it stands for.

    Args:
        ys: The outputs.
        xs: The inputs.
        is_batched: Whether the first axis of both counts independent samples.

    Attributes:
        shape: The batch axis if any, then the other axis of `ys` and that of `xs`, if they exist.

    Examples:
        >>> x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
        >>> paddle.autograd.Jacobian(x * x, x)[1].tolist()
        [0.0, 4.0]
    """

    def __init__(self, ys: Tensor, xs: Tensor, is_batched: bool = False) -> None:
        self._axis = axis = int(is_batched)
        for name, value in (("ys", ys), ("xs", xs)):
            if value.ndim not in (axis, axis + 1):
                raise invalid_argument(
                    f"jacobian: {name} must have {axis} or {axis + 1} axes when batch_axis is "
                    f"{0 if is_batched else None}, but has shape {list(value.shape)}."
                )
        if ys.shape[:axis] != xs.shape[:axis]:
            raise invalid_argument(
                f"jacobian: the batch sizes of ys and xs differ: {len(ys)} and {len(xs)}."
            )
        self._ys, self._xs = ys, xs
        self._rows: dict[int, Tensor] = {}
        self.shape = [*ys.shape, *xs.shape[axis:]]

    def _row(self, number: int) -> Tensor:
        if number not in self._rows:
            has_rows = self._ys.ndim > self._axis
            with enable_grad():
                y = _C.select(self._ys, self._axis, number) if has_rows else self._ys
                self._rows[number] = _slope(y, self._xs)
        return self._rows[number]

    def _evaluate(self, selection: int | slice = slice(None)) -> Tensor:
        if self._ys.ndim == self._axis:
            return self._row(0)
        numbers = range(self.shape[self._axis])[selection]
        if isinstance(numbers, int):
            numbers = range(numbers, numbers + 1)
        if not numbers:
            shape = list(self.shape)
            shape[self._axis] = 0
            return _C.empty(shape, self._xs.dtype, self._xs._device)
        rows = [_C.unsqueeze(self._row(number), self._axis) for number in numbers]
        return _C.concat(rows, self._axis)

    def __getitem__(self, index: Any) -> Tensor:
        parts = list(index) if isinstance(index, tuple) else [index]
        is_basic = all(type(part) in (int, slice) for part in parts)
        if not is_basic or len(parts) <= self._axis or self._ys.ndim == self._axis:
            return self._evaluate()[index]
        rows = self._evaluate(parts[self._axis])
        parts[self._axis] = 0 if isinstance(parts[self._axis], int) else slice(None)
        return rows[tuple(parts)]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._evaluate(), name)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(shape={self.shape})"

    __array_ufunc__ = None
    __array__ = _delegate(Tensor.__array__)
    __add__, __radd__ = _delegate(operator.add), _delegate(operator.add, True)
    __sub__, __rsub__ = _delegate(operator.sub), _delegate(operator.sub, True)
    __mul__, __rmul__ = _delegate(operator.mul), _delegate(operator.mul, True)
    __truediv__, __rtruediv__ = _delegate(operator.truediv), _delegate(operator.truediv, True)
    __matmul__, __rmatmul__ = _delegate(operator.matmul), _delegate(operator.matmul, True)
    __floordiv__, __mod__ = _delegate(operator.floordiv), _delegate(operator.mod)
    __pow__, __neg__ = _delegate(operator.pow), _delegate(operator.neg)
    __eq__, __ne__ = _delegate(operator.eq), _delegate(operator.ne)
    __lt__, __le__ = _delegate(operator.lt), _delegate(operator.le)
    __gt__, __ge__ = _delegate(operator.gt), _delegate(operator.ge)


class Hessian(Jacobian):
    """What `hessian` returns: the `Jacobian` of a gradient.

    Examples:
        >>> x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
        >>> paddle.autograd.hessian((x * x).sum(), x)
        Hessian(shape=[2, 2])
    """


def _over(values: Tensor | Sequence[Tensor], function: Callable[[Tensor], Any]) -> Any:
    """`function` of a tensor, or a tuple of its results for a sequence of tensors."""
    if isinstance(values, Tensor):
        return function(values)
    if not isinstance(values, Sequence) or not all(isinstance(each, Tensor) for each in values):
        raise invalid_type(
            f"ys and xs must be tensors or sequences of some, but one is {values!r}."
        )
    return tuple(map(function, values))


def _is_batched(batch_axis: int | None) -> bool:
    if batch_axis not in (None, 0):
        raise invalid_argument(f"batch_axis must be None or 0, but is {batch_axis!r}.")
    return batch_axis == 0


def jacobian(
    ys: Tensor | Sequence[Tensor], xs: Tensor | Sequence[Tensor], batch_axis: int | None = None
) -> Any:
    """The derivative of every element of `ys` with respect to every element of `xs`.

    Args:
        ys: Outputs with at most one axis besides the batch axis.
        xs: Inputs with at most one axis besides the batch axis.
        batch_axis: 0 if the first axis counts independent samples.

    Returns:
        A `Jacobian`, nested in one tuple for each of `ys` and `xs` that is a sequence.

    Examples:
        >>> x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
        >>> paddle.autograd.jacobian(x * x, x)[:].tolist()
        [[2.0, 0.0], [0.0, 4.0]]
    """
    is_batched = _is_batched(batch_axis)
    return _over(ys, lambda y: _over(xs, lambda x: Jacobian(y, x, is_batched)))


def hessian(ys: Tensor, xs: Tensor | Sequence[Tensor], batch_axis: int | None = None) -> Any:
    """The second derivatives of `ys` with respect to every pair of elements of `xs`.

    Args:
        ys: One value, or one for each sample.
        xs: Inputs with at most one axis besides the batch axis.
        batch_axis: 0 if the first axis counts independent samples.

    Returns:
        A `Hessian`; for a sequence of inputs, a tuple of tuples of the blocks.

    Examples:
        >>> x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
        >>> paddle.autograd.hessian((x**3).sum(), x)[:].tolist()
        [[6.0, 0.0], [0.0, 12.0]]
    """
    is_batched = _is_batched(batch_axis)
    if not isinstance(ys, Tensor):
        raise invalid_type(f"hessian: ys must be a Tensor, but is a {type(ys).__name__}.")
    if math.prod(ys.shape[int(is_batched) :]) != 1:
        raise invalid_argument(
            f"hessian: ys must hold one value for each sample, but has shape {list(ys.shape)}."
        )

    def blocks(x: Tensor) -> Any:
        slope = _slope(ys, x)
        return _over(xs, lambda other: Hessian(slope, other, is_batched))

    return _over(xs, blocks)
