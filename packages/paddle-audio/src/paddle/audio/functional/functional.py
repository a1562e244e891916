"""The mel scale, its filter bank, decibels and the cosine transform."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, TypeVar

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument
from paddle.nn.functional import normalize
from paddle.tensor._operands import floating

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

__all__ = [
    "compute_fbank_matrix",
    "create_dct",
    "fft_frequencies",
    "hz_to_mel",
    "mel_frequencies",
    "mel_to_hz",
    "power_to_db",
]

Values = TypeVar("Values", float, Tensor)

# Slaney's scale is linear up to a knee, and logarithmic above it.
_KNEE_HZ, _KNEE_MEL = 1000.0, 15.0
_LOG_STEP = math.log(6.4) / 27


def hz_to_mel(freq: Values, htk: bool = False) -> Values:
    """Convert frequencies to mels.

    Args:
        freq: A number or a tensor, in hertz.
        htk: Whether to use HTK's formula rather than Slaney's.

    Examples:
        >>> paddle.audio.functional.hz_to_mel(1000.0)
        15.0
    """
    if not isinstance(freq, Tensor):
        return float(hz_to_mel(paddle.to_tensor(freq, "float64"), htk))
    hertz = floating(freq)
    if htk:
        return 2595 * paddle.log10(1 + hertz / 700)
    above = _KNEE_MEL + paddle.log(hertz.clip(min=_KNEE_HZ) / _KNEE_HZ) / _LOG_STEP
    return paddle.where(hertz < _KNEE_HZ, hertz * (_KNEE_MEL / _KNEE_HZ), above)


def mel_to_hz(mel: Values, htk: bool = False) -> Values:
    """Convert mels to frequencies in hertz.

    Args:
        mel: A number or a tensor.
        htk: Whether to use HTK's formula rather than Slaney's.

    Examples:
        >>> paddle.audio.functional.mel_to_hz(15.0)
        1000.0
    """
    if not isinstance(mel, Tensor):
        return float(mel_to_hz(paddle.to_tensor(mel, "float64"), htk))
    mels = floating(mel)
    if htk:
        return 700 * paddle.expm1(mels * (math.log(10) / 2595))
    above = _KNEE_HZ * paddle.exp((mels - _KNEE_MEL) * _LOG_STEP)
    return paddle.where(mels < _KNEE_MEL, mels * (_KNEE_HZ / _KNEE_MEL), above)


def mel_frequencies(
    n_mels: int = 64,
    f_min: float = 0.0,
    f_max: float = 11025.0,
    htk: bool = False,
    dtype: DTypeLike = "float32",
) -> Tensor:
    """Frequencies that are evenly spaced on the mel scale.

    Args:
        n_mels: How many.
        f_min: The first, in hertz.
        f_max: The last.
        htk: Whether to use HTK's scale rather than Slaney's.
        dtype: The result's dtype.

    Examples:
        >>> paddle.audio.functional.mel_frequencies(3, 0, 1000).tolist()
        [0.0, 500.0, 1000.0]
    """
    mels = paddle.linspace(hz_to_mel(f_min, htk), hz_to_mel(f_max, htk), n_mels, "float64")
    return mel_to_hz(mels, htk).astype(dtype)


def fft_frequencies(sr: int, n_fft: int, dtype: DTypeLike = "float32") -> Tensor:
    """`n_fft // 2 + 1` frequencies from 0 to `sr / 2`: the bins of an even-sized transform.

    Args:
        sr: The sample rate.
        n_fft: The size of the transform.
        dtype: The result's dtype.

    Examples:
        >>> paddle.audio.functional.fft_frequencies(8000, 4).tolist()
        [0.0, 2000.0, 4000.0]
    """
    return paddle.linspace(0, sr / 2, n_fft // 2 + 1, dtype)


def compute_fbank_matrix(
    sr: int,
    n_fft: int,
    n_mels: int = 64,
    f_min: float = 0.0,
    f_max: float | None = None,
    htk: bool = False,
    norm: str | float | None = "slaney",
    dtype: DTypeLike = "float32",
) -> Tensor:
    """Triangular filters on the mel scale, of shape [n_mels, n_fft // 2 + 1].

    Args:
        sr: The sample rate.
        n_fft: The size of the transform.
        n_mels: The number of filters.
        f_min: Where the first filter starts, in hertz.
        f_max: Where the last ends; by default `sr / 2`.
        htk: Whether to use HTK's scale rather than Slaney's.
        norm: "slaney" gives each filter an area of 1, a number p a p-norm of 1, None a peak of 1.
        dtype: The result's dtype.

    Examples:
        >>> paddle.audio.functional.compute_fbank_matrix(2000, 4, 1, norm=None).tolist()
        [[0.0, 1.0, 0.0]]
    """
    f_max = sr / 2 if f_max is None else f_max
    if not f_min < f_max:
        raise invalid_argument(f"f_min must be below f_max, but they are {f_min} and {f_max}.")
    bins = fft_frequencies(sr, n_fft, "float64")
    edges = mel_frequencies(n_mels + 2, f_min, f_max, htk, "float64")[:, None]
    low, peak, high = edges[:-2], edges[1:-1], edges[2:]
    filters = paddle.minimum((bins - low) / (peak - low), (high - bins) / (high - peak)).clip(min=0)
    if norm == "slaney":
        filters = filters * (2 / (high - low))
    elif isinstance(norm, str):
        raise invalid_argument(f"norm must be 'slaney', a number or None, but is {norm!r}.")
    elif norm is not None:
        filters = normalize(filters, norm, -1)
    return filters.astype(dtype)


def power_to_db(
    spect: Tensor, ref_value: float = 1.0, amin: float = 1e-10, top_db: float | None = 80.0
) -> Tensor:
    """Convert powers to decibels: `10 * log10(spect / ref_value)`.

    Args:
        spect: The powers.
        ref_value: The power at 0 dB.
        amin: Smaller powers count as this.
        top_db: How far below the largest value of the whole tensor the result is cut off.

    Examples:
        >>> paddle.audio.functional.power_to_db(paddle.to_tensor([100.0, 0.0])).tolist()
        [20.0, -60.0]
    """
    if not (amin > 0 and ref_value > 0):
        raise invalid_argument(f"amin and ref_value must be positive, not {amin} and {ref_value}.")
    if top_db is not None and top_db < 0:
        raise invalid_argument(f"top_db must be at least 0, but is {top_db}.")
    decibels = 10 * paddle.log10(floating(spect).clip(min=amin))
    decibels = decibels - 10 * math.log10(max(ref_value, amin))
    return decibels if top_db is None else paddle.maximum(decibels, decibels.max() - top_db)


def create_dct(
    n_mfcc: int, n_mels: int, norm: str | None = "ortho", dtype: DTypeLike = "float32"
) -> Tensor:
    """The matrix of the type-II cosine transform, of shape [n_mels, n_mfcc].

    Args:
        n_mfcc: The number of coefficients.
        n_mels: The number of inputs.
        norm: "ortho" makes the columns orthonormal; None leaves each `2 * cos(...)`.
        dtype: The result's dtype.

    Examples:
        >>> paddle.audio.functional.create_dct(1, 4).flatten().tolist()
        [0.5, 0.5, 0.5, 0.5]
    """
    if norm not in (None, "ortho"):
        raise AssertionError(f"norm must be 'ortho' or None, but is {norm!r}.")
    angles = (paddle.arange(n_mels, dtype="float64")[:, None] + 0.5) * (math.pi / n_mels)
    basis = 2 * paddle.cos(angles * paddle.arange(n_mfcc, dtype="float64"))
    if norm:
        basis = basis / math.sqrt(2 * n_mels)
        basis[:, :1] /= math.sqrt(2)
    return basis.astype(dtype)
