"""The short-time Fourier transform, and the framing beneath it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import integer, one_of
from paddle._errors import failed_assertion, invalid_argument
from paddle._op import op
from paddle.fft._transforms import complex_to_complex, half_to_real, real_to_half
from paddle.tensor.linalg._matrices import (
    as_column,
    check_matrices,
    check_tensor,
    conjugate,
    positions,
    real_part,
    zeros,
)

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["frame", "istft", "overlap_add", "stft"]

# Below this sum of squared windows, a sample cannot be recovered.
_LEAST_COVERAGE = 1e-11


def _check_hop(hop_length: int, axis: int) -> None:
    one_of(axis, (0, -1), "axis")
    if integer(hop_length, "hop_length") < 1:
        raise invalid_argument(f"hop_length must be positive, but is {hop_length}.")


def _sample_positions(frames: int, frame_length: int, hop_length: int, like: Tensor) -> Tensor:
    """Where each sample of each frame lies in the signal; shape [frames, frame_length]."""
    return as_column(positions(frames, like)) * hop_length + positions(frame_length, like)


@op
def frame(
    x: Tensor, frame_length: int, hop_length: int, axis: int = -1, name: str | None = None
) -> Tensor:
    """Cut a signal into overlapping frames, dropping what does not fill the last one.

    Args:
        x: The signal, with time along `axis`.
        frame_length: The number of samples in a frame.
        hop_length: The number of samples from the start of one frame to the next.
        axis: -1 for shape [..., frame_length, frames]; 0 for [frames, frame_length, ...].

    Examples:
        >>> paddle.signal.frame(paddle.arange(5), 3, 2, axis=0).tolist()
        [[0, 1, 2], [2, 3, 4]]
    """
    check_tensor(x, "x")
    _check_hop(hop_length, axis)
    samples = x.shape[axis] if x.ndim else 0
    if not 0 < integer(frame_length, "frame_length") <= samples:
        raise invalid_argument(f"frame_length must be from 1 to {samples}, but is {frame_length}.")
    where = _sample_positions(
        (samples - frame_length) // hop_length + 1, frame_length, hop_length, x
    )
    return _C.gather(x, axis % x.ndim, [where if axis == 0 else _C.transpose(where, 0, 1)])


@op
def overlap_add(x: Tensor, hop_length: int, axis: int = -1, name: str | None = None) -> Tensor:
    """Lay frames out along time, and add them where they overlap.

    Args:
        x: The frames, laid out as `frame` returns them for this `axis`.
        hop_length: The number of samples from the start of one frame to the next.
        axis: The result's axis of time: -1 or 0.

    Examples:
        >>> paddle.signal.overlap_add(paddle.ones([2, 3]), 2, axis=0).tolist()
        [1.0, 1.0, 2.0, 1.0, 1.0]
    """
    check_matrices(x, "x")
    _check_hop(hop_length, axis)
    frames, frame_length = x.shape[:2] if axis == 0 else x.shape[:-3:-1]
    samples = max((frames - 1) * hop_length + frame_length, 0)
    where = _sample_positions(frames, frame_length, hop_length, x)
    if axis == 0:
        return _C.scatter(zeros([samples, *x.shape[2:]], x), 0, [where], x, "add")
    return _C.scatter(
        zeros([*x.shape[:-2], samples], x), x.ndim - 2, [where], _C.transpose(x, -1, -2), "add"
    )


def _hop_and_window(
    n_fft: int, hop_length: int | None, win_length: int | None, window: Tensor | None, like: Tensor
) -> tuple[int, Tensor]:
    """The hop, and the window centred in `n_fft` samples."""
    hop_length = n_fft // 4 if hop_length is None else hop_length
    win_length = n_fft if win_length is None else win_length
    if hop_length < 1:
        raise failed_assertion(f"hop_length must be positive, but is {hop_length}.")
    if not 0 < win_length <= n_fft:
        raise failed_assertion(
            f"win_length must be from 1 to n_fft ({n_fft}), but is {win_length}."
        )
    if window is None:
        window = real_part(zeros([win_length], like)) + 1
    check_tensor(window, "window")
    if window.shape != [win_length]:
        raise failed_assertion(
            f"window must have shape [{win_length}], but has {list(window.shape)}."
        )
    before = (n_fft - win_length) // 2
    after = n_fft - win_length - before
    return hop_length, _C.concat([zeros([before], window), window, zeros([after], window)], 0)


def _padded(x: Tensor, width: int, mode: str) -> Tensor:
    if mode == "constant":
        margin = zeros([*x.shape[:-1], width], x)
        return _C.concat([margin, x, margin], -1)
    if mode != "reflect":
        raise failed_assertion(f"pad_mode must be 'reflect' or 'constant', but is {mode!r}.")
    return _C.concat([x[..., width:0:-1], x, x[..., -2 : -2 - width : -1]], -1)


@op
def stft(
    x: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    name: str | None = None,
) -> Tensor:
    """The short-time Fourier transform: the spectrum of each windowed frame of a signal.

    Args:
        x: Real or complex signals of shape [samples] or [N, samples].
        n_fft: The number of samples in a frame.
        hop_length: The samples from one frame to the next; `n_fft // 4` by default.
        win_length: The length of the window, which is centred in the frame; `n_fft` by default.
        window: Multiplies each frame; ones by default.
        center: Whether to pad both ends by `n_fft // 2`, so that frames centre on their hops.
        pad_mode: "reflect", or "constant" for zeros.
        normalized: Whether to divide by the root of `n_fft`.
        onesided: Whether to keep just `n_fft // 2 + 1` frequencies; by default, if all is real.

    Returns:
        Complex spectra of shape [..., frequencies, frames].

    Examples:
        >>> paddle.signal.stft(paddle.ones([8]), 4, hop_length=4).abs().tolist()
        [[4.0, 4.0, 4.0], [0.0, 0.0, 0.0], [0.0, 0.0, 0.0]]
    """
    check_tensor(x, "x")
    if x.ndim not in (1, 2):
        raise failed_assertion(f"x must have 1 or 2 axes, but has shape {list(x.shape)}.")
    if not 0 < integer(n_fft, "n_fft") <= x.shape[-1]:
        raise failed_assertion(f"n_fft must be from 1 to {x.shape[-1]}, but is {n_fft}.")
    hop_length, window = _hop_and_window(n_fft, hop_length, win_length, window, x)
    is_complex = x.dtype.is_complex or window.dtype.is_complex
    if onesided and is_complex:
        raise failed_assertion("onesided must be False if x or window is complex.")
    if center:
        x = _padded(x, n_fft // 2, pad_mode)
    where = _sample_positions((x.shape[-1] - n_fft) // hop_length + 1, n_fft, hop_length, x)
    frames = _C.gather(x, x.ndim - 1, [where]) * window
    is_half = not is_complex if onesided is None else onesided
    transform = real_to_half if is_half else complex_to_complex
    spectra = transform(frames, None, [-1], "ortho" if normalized else "backward", inverse=False)
    return _C.contiguous(_C.transpose(spectra, -1, -2))


@op
def istft(
    x: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool = True,
    length: int | None = None,
    return_complex: bool = False,
    name: str | None = None,
) -> Tensor:
    """The inverse of `stft`: the signal whose transform is nearest to `x`.

    Args:
        x: Spectra of shape [frequencies, frames] or [N, frequencies, frames].
        n_fft: The number of samples in a frame.
        hop_length: The samples from one frame to the next; `n_fft // 4` by default.
        win_length: The length of the window; `n_fft` by default.
        window: The window of the transform. Its shifted copies must cover every sample.
        center: Whether the signal was padded at both ends.
        normalized: Whether the transform was normalized.
        onesided: Whether `x` has just `n_fft // 2 + 1` frequencies.
        length: The most samples to return.
        return_complex: Whether the signal is complex; then `onesided` must be False.

    Examples:
        >>> spectra = paddle.signal.stft(paddle.arange(8.0), 4)
        >>> paddle.signal.istft(spectra, 4).tolist()
        [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]
    """
    check_tensor(x, "x")
    frequencies = n_fft // 2 + 1 if onesided else n_fft
    if x.ndim not in (2, 3) or x.shape[-2] != frequencies or x.shape[-1] == 0:
        raise failed_assertion(
            f"x must have shape [{frequencies}, frames] or [N, {frequencies}, frames], "
            f"but has {list(x.shape)}."
        )
    hop_length, window = _hop_and_window(n_fft, hop_length, win_length, window, x)
    if hop_length > (win_length or n_fft):
        raise failed_assertion(
            f"hop_length must be at most win_length ({win_length or n_fft}), but is {hop_length}."
        )
    if return_complex and onesided:
        raise failed_assertion("onesided must be False if return_complex is True.")
    if window.dtype.is_complex and not return_complex:
        raise failed_assertion("return_complex must be True if window is complex.")
    transform = complex_to_complex if return_complex else half_to_real
    frames = transform(x, [n_fft], [-2], "ortho" if normalized else "backward", inverse=True)
    signal = overlap_add(frames * as_column(conjugate(window)), hop_length)
    energy = as_column(real_part(window * conjugate(window)))
    coverage = overlap_add(_C.broadcast_to(energy, frames.shape[-2:]), hop_length)
    start = n_fft // 2 if center else 0
    kept = slice(start, signal.shape[-1] - start if length is None else start + length)
    _C.check_within(
        coverage[kept], _LEAST_COVERAGE, float("inf"), "the overlap-add of the squared window"
    )
    return _C.contiguous(signal[..., kept] / coverage[kept])
