"""Each feature wraps the one before it: spectrogram, mel, decibels, cepstrum."""

from __future__ import annotations

from typing import TYPE_CHECKING

import paddle
from paddle import nn
from paddle._errors import require
from paddle.audio.functional import compute_fbank_matrix, create_dct, get_window, power_to_db

if TYPE_CHECKING:
    from paddle import Tensor
    from paddle._typing import DTypeLike
    from paddle.audio.functional.window import Window


class Spectrogram(nn.Layer):
    """The magnitudes of the short-time Fourier transform, raised to a power.

    Args:
        n_fft: The size of the transform.
        hop_length: The distance between frames; None means `n_fft // 4`.
        win_length: The size of the window; by default `n_fft`.
        window: Anything that `get_window` takes.
        power: 1 for amplitudes, 2 for energies.
        center: Whether to pad the signal, so that frame t is centred on sample `t * hop_length`.
        pad_mode: "reflect" or "constant".
        dtype: The dtype of the waveforms.

    Examples:
        >>> paddle.audio.features.Spectrogram(64, 16)(paddle.ones([1, 160])).shape
        paddle.Size([1, 33, 11])
    """

    def __init__(
        self,
        n_fft: int = 512,
        hop_length: int | None = 512,
        win_length: int | None = None,
        window: Window = "hann",
        power: float = 1.0,
        center: bool = True,
        pad_mode: str = "reflect",
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__()
        require(power > 0, f"power must be positive, but is {power}.")
        self.power, self.center, self.pad_mode = power, center, pad_mode
        self.n_fft, self.hop_length = n_fft, hop_length
        self.win_length = n_fft if win_length is None else win_length
        self.register_buffer("fft_window", get_window(window, self.win_length, dtype=dtype))

    def forward(self, x: Tensor) -> Tensor:
        """Map [batch, time] to [batch, n_fft // 2 + 1, frames]. The batch axis may be absent."""
        spectrum = paddle.signal.stft(
            x,
            self.n_fft,
            self.hop_length,
            self.win_length,
            self.fft_window,
            self.center,
            self.pad_mode,
        )
        return spectrum.abs() ** self.power


class MelSpectrogram(nn.Layer):
    """A `Spectrogram` in the bands of `compute_fbank_matrix`; see both for the arguments.

    Examples:
        >>> paddle.audio.features.MelSpectrogram(n_mels=8)(paddle.ones([1, 5120])).shape
        paddle.Size([1, 8, 11])
    """

    def __init__(
        self,
        sr: int = 22050,
        n_fft: int = 2048,
        hop_length: int | None = 512,
        win_length: int | None = None,
        window: Window = "hann",
        power: float = 2.0,
        center: bool = True,
        pad_mode: str = "reflect",
        n_mels: int = 64,
        f_min: float = 50.0,
        f_max: float | None = None,
        htk: bool = False,
        norm: str | float | None = "slaney",
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__()
        self._spectrogram = Spectrogram(
            n_fft, hop_length, win_length, window, power, center, pad_mode, dtype
        )
        self.n_mels, self.f_min, self.f_max = n_mels, f_min, f_max
        self.htk, self.norm = htk, norm
        top = sr // 2 if f_max is None else f_max
        self.register_buffer(
            "fbank_matrix", compute_fbank_matrix(sr, n_fft, n_mels, f_min, top, htk, norm, dtype)
        )

    def forward(self, x: Tensor) -> Tensor:
        """Map [batch, time] to [batch, n_mels, frames]."""
        return paddle.matmul(self.fbank_matrix, self._spectrogram(x))


class LogMelSpectrogram(nn.Layer):
    """A `MelSpectrogram` in decibels; see it and `power_to_db` for the arguments.

    Examples:
        >>> paddle.audio.features.LogMelSpectrogram()(paddle.zeros([1, 1024])).max().item()
        -100.0
    """

    def __init__(
        self,
        sr: int = 22050,
        n_fft: int = 512,
        hop_length: int | None = None,
        win_length: int | None = None,
        window: Window = "hann",
        power: float = 2.0,
        center: bool = True,
        pad_mode: str = "reflect",
        n_mels: int = 64,
        f_min: float = 50.0,
        f_max: float | None = None,
        htk: bool = False,
        norm: str | float | None = "slaney",
        ref_value: float = 1.0,
        amin: float = 1e-10,
        top_db: float | None = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__()
        self._melspectrogram = MelSpectrogram(
            sr,
            n_fft,
            hop_length,
            win_length,
            window,
            power,
            center,
            pad_mode,
            n_mels,
            f_min,
            f_max,
            htk,
            norm,
            dtype,
        )
        self.ref_value, self.amin, self.top_db = ref_value, amin, top_db

    def forward(self, x: Tensor) -> Tensor:
        """Map [batch, time] to [batch, n_mels, frames]."""
        return power_to_db(self._melspectrogram(x), self.ref_value, self.amin, self.top_db)


class MFCC(nn.Layer):
    """Mel-frequency cepstral coefficients: the cosine transform of a `LogMelSpectrogram`.

    Args:
        n_mfcc: How many coefficients to keep. The other arguments are `LogMelSpectrogram`'s.

    Examples:
        >>> paddle.audio.features.MFCC(n_mfcc=13)(paddle.ones([1, 1024])).shape
        paddle.Size([1, 13, 9])
    """

    def __init__(
        self,
        sr: int = 22050,
        n_mfcc: int = 40,
        n_fft: int = 512,
        hop_length: int | None = None,
        win_length: int | None = None,
        window: Window = "hann",
        power: float = 2.0,
        center: bool = True,
        pad_mode: str = "reflect",
        n_mels: int = 64,
        f_min: float = 50.0,
        f_max: float | None = None,
        htk: bool = False,
        norm: str | float | None = "slaney",
        ref_value: float = 1.0,
        amin: float = 1e-10,
        top_db: float | None = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__()
        require(n_mfcc <= n_mels, f"n_mfcc must be at most n_mels, {n_mels}, but is {n_mfcc}.")
        self._log_melspectrogram = LogMelSpectrogram(
            sr,
            n_fft,
            hop_length,
            win_length,
            window,
            power,
            center,
            pad_mode,
            n_mels,
            f_min,
            f_max,
            htk,
            norm,
            ref_value,
            amin,
            top_db,
            dtype,
        )
        self.register_buffer("dct_matrix", create_dct(n_mfcc, n_mels, dtype=dtype))

    def forward(self, x: Tensor) -> Tensor:
        """Map [batch, time] to [batch, n_mfcc, frames]."""
        return paddle.matmul(self.dct_matrix, self._log_melspectrogram(x), transpose_x=True)
