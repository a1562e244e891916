"""Transforms whose one side is real, so that the other is symmetric and half of it suffices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle._op import op
from paddle.fft._transforms import half_to_real, one, real_to_half, two

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = [
    "hfft",
    "hfft2",
    "hfftn",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftn",
]


@op
def rfft(
    x: Tensor,
    n: int | None = None,
    axis: int = -1,
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The first half of the spectrum of a real signal.

    Args:
        x: A real tensor.
        n: The length to cut `x` to, or pad it to with zeros.
        axis: The axis to transform. It ends up with `n // 2 + 1` elements.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.rfft(paddle.ones([4])).abs().tolist()
        [4.0, 0.0, 0.0]
    """
    return real_to_half(x, *one(n, axis), norm, inverse=False)


@op(spellings={"dim": "axes"})
def rfft2(
    x: Tensor,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = (-2, -1),
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The first half of the spectrum of a real signal, over two axes.

    Args:
        x: A real tensor.
        s: The sizes to cut `x` to along `axes`, or pad it to with zeros.
        axes: The two axes to transform. The last is halved.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.rfft2(paddle.ones([2, 2])).abs().tolist()
        [[4.0, 0.0], [0.0, 0.0]]
    """
    return real_to_half(x, *two(s, axes), norm, inverse=False)


@op(spellings={"dim": "axes"})
def rfftn(
    x: Tensor,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The first half of the spectrum of a real signal, over several axes.

    Args:
        x: A real tensor.
        s: The sizes to cut `x` to along `axes`, or pad it to with zeros.
        axes: The axes to transform: by default the last `len(s)`, or all. The last is halved.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.rfftn(paddle.ones([2, 2])).abs().tolist()
        [[4.0, 0.0], [0.0, 0.0]]
    """
    return real_to_half(x, s, axes, norm, inverse=False)


@op
def irfft(
    x: Tensor,
    n: int | None = None,
    axis: int = -1,
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The inverse of `rfft`: the real signal with this half spectrum.

    Args:
        x: A real or complex tensor.
        n: The length of the result; by default `2 * (m - 1)` for an `axis` of size m.
        axis: The axis to transform.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.irfft(paddle.ones([3])).tolist()
        [1.0, 0.0, 0.0, 0.0]
    """
    return half_to_real(x, *one(n, axis), norm, inverse=True)


@op(spellings={"dim": "axes"})
def irfft2(
    x: Tensor,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = (-2, -1),
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The inverse of `rfft2`: the real signal with this half spectrum, over two axes.

    Args:
        x: A real or complex tensor.
        s: The result's sizes along `axes`; by default the last grows from m to `2 * (m - 1)`.
        axes: The two axes to transform. The last is the half.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.irfft2(paddle.ones([2, 2])).tolist()
        [[1.0, 0.0], [0.0, 0.0]]
    """
    return half_to_real(x, *two(s, axes), norm, inverse=True)


@op(spellings={"dim": "axes"})
def irfftn(
    x: Tensor,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The inverse of `rfftn`: the real signal with this half spectrum, over several axes.

    Args:
        x: A real or complex tensor.
        s: The result's sizes along `axes`; by default the last grows from m to `2 * (m - 1)`.
        axes: The axes to transform: by default the last `len(s)`, or all. The last is the half.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.irfftn(paddle.ones([2, 2])).tolist()
        [[1.0, 0.0], [0.0, 0.0]]
    """
    return half_to_real(x, s, axes, norm, inverse=True)


@op
def hfft(
    x: Tensor,
    n: int | None = None,
    axis: int = -1,
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The real spectrum of a Hermitian signal, given its first half.

    Args:
        x: A real or complex tensor.
        n: The length of the result; by default `2 * (m - 1)` for an `axis` of size m.
        axis: The axis to transform.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.hfft(paddle.ones([3])).tolist()
        [4.0, 0.0, 0.0, 0.0]
    """
    return half_to_real(x, *one(n, axis), norm, inverse=False)


@op(spellings={"dim": "axes"})
def hfft2(
    x: Tensor,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = (-2, -1),
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The real spectrum of a Hermitian signal, given its first half, over two axes.

    Args:
        x: A real or complex tensor.
        s: The result's sizes along `axes`; by default the last grows from m to `2 * (m - 1)`.
        axes: The two axes to transform. The last is the half.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.hfft2(paddle.ones([2, 2])).tolist()
        [[4.0, 0.0], [0.0, 0.0]]
    """
    return half_to_real(x, *two(s, axes), norm, inverse=False)


@op(spellings={"dim": "axes"})
def hfftn(
    x: Tensor,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The real spectrum of a Hermitian signal, given its first half, over several axes.

    Args:
        x: A real or complex tensor.
        s: The result's sizes along `axes`; by default the last grows from m to `2 * (m - 1)`.
        axes: The axes to transform: by default the last `len(s)`, or all. The last is the half.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.hfftn(paddle.ones([2, 2])).tolist()
        [[4.0, 0.0], [0.0, 0.0]]
    """
    return half_to_real(x, s, axes, norm, inverse=False)


@op
def ihfft(
    x: Tensor,
    n: int | None = None,
    axis: int = -1,
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The inverse of `hfft`: half the signal with this real spectrum.

    Args:
        x: A real tensor.
        n: The length to cut `x` to, or pad it to with zeros.
        axis: The axis to transform. It ends up with `n // 2 + 1` elements.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.ihfft(paddle.ones([4])).abs().tolist()
        [1.0, 0.0, 0.0]
    """
    return real_to_half(x, *one(n, axis), norm, inverse=True)


@op(spellings={"dim": "axes"})
def ihfft2(
    x: Tensor,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = (-2, -1),
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The inverse of `hfft2`: half the signal with this real spectrum, over two axes.

    Args:
        x: A real tensor.
        s: The sizes to cut `x` to along `axes`, or pad it to with zeros.
        axes: The two axes to transform. The last is halved.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.ihfft2(paddle.ones([2, 2])).abs().tolist()
        [[1.0, 0.0], [0.0, 0.0]]
    """
    return real_to_half(x, *two(s, axes), norm, inverse=True)


@op(spellings={"dim": "axes"})
def ihfftn(
    x: Tensor,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str = "backward",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The inverse of `hfftn`: half the signal with this real spectrum, over several axes.

    Args:
        x: A real tensor.
        s: The sizes to cut `x` to along `axes`, or pad it to with zeros.
        axes: The axes to transform: by default the last `len(s)`, or all. The last is halved.
        norm: "backward", "ortho" or "forward": the direction that is scaled.

    Examples:
        >>> paddle.fft.ihfftn(paddle.ones([2, 2])).abs().tolist()
        [[1.0, 0.0], [0.0, 0.0]]
    """
    return real_to_half(x, s, axes, norm, inverse=True)
