"""Transforms between complex signals and whole spectra."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle._op import op
from paddle.fft._transforms import complex_to_complex, one, two

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["fft", "fft2", "fftn", "ifft", "ifft2", "ifftn"]


@op
def fft(
    x: Tensor,
    n: int | None = None,
    axis: int = -1,
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The discrete Fourier transform.

    Args:
        x: A real or complex tensor.
        n: The length to cut `x` to, or pad it to with zeros.
        axis: The axis to transform.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.fft(paddle.ones([2])).abs().tolist()
        [2.0, 0.0]
    """
    return complex_to_complex(x, *one(n, axis), norm, inverse=False)


@op(spellings={"dim": "axes"})
def fft2(
    x: Tensor,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = (-2, -1),
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The discrete Fourier transform, over two axes.

    Args:
        x: A real or complex tensor.
        s: The sizes to cut `x` to along `axes`, or pad it to with zeros.
        axes: The two axes to transform.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.fft2(paddle.ones([2, 2])).abs().tolist()
        [[4.0, 0.0], [0.0, 0.0]]
    """
    return complex_to_complex(x, *two(s, axes), norm, inverse=False)


@op(spellings={"dim": "axes"})
def fftn(
    x: Tensor,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The discrete Fourier transform, over several axes.

    Args:
        x: A real or complex tensor.
        s: The sizes to cut `x` to along `axes`, or pad it to with zeros.
        axes: The axes to transform: by default the last `len(s)`, or all.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.fftn(paddle.ones([2, 2])).abs().tolist()
        [[4.0, 0.0], [0.0, 0.0]]
    """
    return complex_to_complex(x, s, axes, norm, inverse=False)


@op
def ifft(
    x: Tensor,
    n: int | None = None,
    axis: int = -1,
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The inverse of `fft`.

    Args:
        x: A real or complex tensor.
        n: The length to cut `x` to, or pad it to with zeros.
        axis: The axis to transform.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.ifft(paddle.ones([2])).abs().tolist()
        [1.0, 0.0]
    """
    return complex_to_complex(x, *one(n, axis), norm, inverse=True)


@op(spellings={"dim": "axes"})
def ifft2(
    x: Tensor,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = (-2, -1),
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The inverse of `fft2`, over two axes.

    Args:
        x: A real or complex tensor.
        s: The sizes to cut `x` to along `axes`, or pad it to with zeros.
        axes: The two axes to transform.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.ifft2(paddle.ones([2, 2])).abs().tolist()
        [[1.0, 0.0], [0.0, 0.0]]
    """
    return complex_to_complex(x, *two(s, axes), norm, inverse=True)


@op(spellings={"dim": "axes"})
def ifftn(
    x: Tensor,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The inverse of `fftn`, over several axes.

    Args:
        x: A real or complex tensor.
        s: The sizes to cut `x` to along `axes`, or pad it to with zeros.
        axes: The axes to transform: by default the last `len(s)`, or all.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.ifftn(paddle.ones([2, 2])).abs().tolist()
        [[1.0, 0.0], [0.0, 0.0]]
    """
    return complex_to_complex(x, s, axes, norm, inverse=True)
