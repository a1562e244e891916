"""The three linear maps beneath every transform. Each one's gradient is made of the others."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import index
from typing import TYPE_CHECKING, Any

import numpy as np

from paddle import _C
from paddle._arguments import many_axes, one_of
from paddle._errors import invalid_argument, invalid_type
from paddle.framework.dtype import dtype
from paddle.tensor.linalg._matrices import check_tensor, conjugate, positions, zeros

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import Array

    Sizes = Sequence[int] | None

# Under which norm the opposite direction has the same scale.
_OPPOSITE = {"backward": "forward", "ortho": "ortho", "forward": "backward"}


def one(n: int | None, axis: int) -> tuple[Sizes, Sizes]:
    """The sizes and axes of a one-dimensional transform."""
    return None if n is None else [n], [axis]


def two(s: Sizes, axes: Sizes) -> tuple[Sizes, Sizes]:
    """The sizes and axes of a two-dimensional transform."""
    for name, values in (("s", s), ("axes", axes)):
        if values is not None and len(_integers(values, name)) != 2:
            raise invalid_argument(f"{name} must hold 2 integers, but is {values!r}.")
    return s, axes


def complex_to_complex(x: Tensor, s: Sizes, axes: Sizes, norm: str, *, inverse: bool) -> Tensor:
    """`fftn`, or `ifftn` if `inverse`."""
    x, sizes, axes = _prepare(x, s, axes, norm)
    return _complex_dft(_as_complex(_resized(x, sizes or [], axes)), axes, norm, inverse)


def real_to_half(x: Tensor, s: Sizes, axes: Sizes, norm: str, *, inverse: bool) -> Tensor:
    """`rfftn`, or `ihfftn` if `inverse`."""
    x, sizes, axes = _prepare(x, s, axes, norm)
    if x.dtype.is_complex:
        raise invalid_type(f"x must be real, but is {x.dtype.label}.")
    norm = _OPPOSITE[norm] if inverse else norm
    half = _real_dft(_resized(x, sizes or [], axes), axes[-1], norm)
    result = _complex_dft(half, axes[:-1], norm, False)
    return _C.conj(result) if inverse else result


def half_to_real(x: Tensor, s: Sizes, axes: Sizes, norm: str, *, inverse: bool) -> Tensor:
    """`hfftn`, or `irfftn` if `inverse`."""
    x, sizes, axes = _prepare(x, s, axes, norm)
    if not inverse:
        x, norm = conjugate(x), _OPPOSITE[norm]
    length = sizes[-1] if sizes else max(2 * (x.shape[axes[-1]] - 1), 0)
    half = _resized(x, [*sizes[:-1], length // 2 + 1] if sizes else [], axes)
    return _inverse_real_dft(
        _complex_dft(_as_complex(half), axes[:-1], norm, True), length, axes[-1], norm
    )


def _integers(values: Sequence[int], name: str) -> list[int]:
    try:
        return [index(value) for value in values]
    except TypeError:
        raise invalid_argument(f"{name} must be integers, but got {values!r}.") from None


def _prepare(
    x: Tensor, s: Sizes, axes: Sizes, norm: str
) -> tuple[Tensor, list[int] | None, list[int]]:
    check_tensor(x, "x")
    one_of(norm, _OPPOSITE, "norm")
    sizes = None if s is None else _integers(s, "the sizes")
    count = x.ndim if sizes is None else len(sizes)
    chosen = list(range(-count, 0)) if axes is None else _integers(axes, "the axes")
    if not chosen or not all(-x.ndim <= axis < x.ndim for axis in chosen):
        raise invalid_argument(f"cannot transform the axes {chosen} of shape {list(x.shape)}.")
    if sizes is not None and (len(sizes) != len(chosen) or min(sizes) < 1):
        raise invalid_argument(f"each of the axes {chosen} needs a positive size, but got {sizes}.")
    if not x.dtype.is_complex and x.dtype is not dtype.FLOAT64:
        is_double = not x.dtype.is_floating_point and _C.default_dtype() is dtype.FLOAT64
        x = _C.cast(x, dtype.FLOAT64 if is_double else dtype.FLOAT32)
    return x, sizes, many_axes(chosen, x.ndim)


def _resized(x: Tensor, sizes: Sequence[int], axes: Sequence[int]) -> Tensor:
    """Cut `x`, or pad it with zeros, at the end of each axis."""
    for size, axis in zip(sizes, axes, strict=False):
        missing = size - x.shape[axis]
        if missing > 0:
            x = _C.concat([x, zeros(_shape_with(x, axis, missing), x)], axis)
        elif missing < 0:
            x = _C.slice(x, axis, 0, size)
    return x


def _shape_with(x: Tensor, axis: int, size: int) -> list[int]:
    return [*x.shape[:axis], size, *x.shape[axis + 1 :]]


def _is_double(x: Tensor) -> bool:
    return x.dtype in (dtype.FLOAT64, dtype.COMPLEX128)


def _complex_dtype(x: Tensor) -> dtype:
    return dtype.COMPLEX128 if _is_double(x) else dtype.COMPLEX64


def _as_complex(x: Tensor) -> Tensor:
    return x if x.dtype.is_complex else _C.complex(x, zeros([], x))


def _by_cufft(
    x: Tensor, lengths: dict[int, int], element: dtype, norm: str, inverse: bool
) -> Tensor | None:
    """The transform of so many points along each axis, unless the host must compute it."""
    power = 0.5 if norm == "ortho" else float(inverse == (norm == "backward"))
    for axis, length in lengths.items():
        rows = _C.transpose(x, axis, -1)
        if (result := _C.cuda_fft(rows, length, element, inverse, length**-power)) is None:
            return None
        x = _C.transpose(result, axis, -1)
    return _C.contiguous(x)


def _by_numpy(
    x: Tensor, lengths: dict[int, int], element: dtype, norm: Any, inverse: bool
) -> Tensor:
    transform: Callable[..., Array]
    if x.dtype is element:
        transform = np.fft.ifftn if inverse else np.fft.fftn
    else:
        transform = np.fft.irfftn if inverse else np.fft.rfftn
    with np.errstate(all="ignore"):
        values = transform(_C.to_array(x, False), list(lengths.values()), list(lengths), norm)
    return _C.to_device(_C.from_array(np.require(values, element.label, "C"), False), x._device)


def _linear_map(
    x: Tensor,
    shape: list[int],
    element: dtype,
    axes: list[int],
    norm: str,
    inverse: bool,
    adjoint: Callable[[Tensor], Tensor],
) -> Tensor:
    """Launch a transform as a kernel: like the native ones, it skips tensors without storage."""
    lengths = {axis: (shape if inverse else x.shape)[axis] for axis in axes}
    result = None
    if x._numel == 0 or 0 in shape or x._device == "meta":
        result = _C.full(shape, 0, element, x._device)
    elif x.is_cuda:
        result = _by_cufft(_C.detach(x), lengths, element, norm, inverse)
    if result is None:
        result = _by_numpy(_C.detach(x), lengths, element, norm, inverse)
    return _C.attach_gradient("fft", [x], [result], [], lambda grads, _: [adjoint(grads[0])])[0]


def _complex_dft(x: Tensor, axes: list[int], norm: str, inverse: bool) -> Tensor:
    def adjoint(grad: Tensor) -> Tensor:
        return _complex_dft(grad, axes, _OPPOSITE[norm], not inverse)

    return _linear_map(x, x.shape, x.dtype, axes, norm, inverse, adjoint) if axes else x


def _multiplicities(length: int, axis: int, like: Tensor) -> Tensor:
    """How often each frequency of half a spectrum occurs in the whole one."""
    bins = _C.view(
        positions(like.shape[axis], like), [like.shape[axis]] + [1] * (like.ndim - axis - 1)
    )
    return _C.cast(_C.where((bins == 0) | (2 * bins == length), 1, 2), like.dtype)


def _real_dft(x: Tensor, axis: int, norm: str) -> Tensor:
    length = x.shape[axis]

    def adjoint(grad: Tensor) -> Tensor:
        return _inverse_real_dft(
            grad / _multiplicities(length, axis, grad), length, axis, _OPPOSITE[norm]
        )

    shape = _shape_with(x, axis, length // 2 + 1)
    return _linear_map(x, shape, _complex_dtype(x), [axis], norm, False, adjoint)


def _inverse_real_dft(x: Tensor, length: int, axis: int, norm: str) -> Tensor:
    bins = x.shape[axis]

    def adjoint(grad: Tensor) -> Tensor:
        half = _resized(_real_dft(grad, axis, _OPPOSITE[norm]), [bins], [axis])
        return half * _multiplicities(length, axis, half)

    element = dtype.FLOAT64 if _is_double(x) else dtype.FLOAT32
    shape = _shape_with(x, axis, length)
    return _linear_map(x, shape, element, [axis], norm, True, adjoint)
