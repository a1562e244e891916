"""Audio files, through `soundfile`."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO, TypeAlias

import numpy as np
import soundfile  # type: ignore[import-untyped]

import paddle
from paddle._arguments import integer
from paddle._errors import invalid_argument, invalid_type, require, unimplemented
from paddle._files import replacing
from paddle.tensor._operands import tensor, widened

if TYPE_CHECKING:
    from paddle import Tensor
    from paddle._typing import Array

File: TypeAlias = str | os.PathLike[str] | BinaryIO

# An encoding and its bits per sample, with libsndfile's name for the pair.
_SUBTYPES = {
    ("PCM_U", 8): "PCM_U8",
    ("PCM_S", 16): "PCM_16",
    ("PCM_S", 24): "PCM_24",
    ("PCM_S", 32): "PCM_32",
    ("PCM_F", 32): "FLOAT",
    ("PCM_F", 64): "DOUBLE",
    ("ULAW", 8): "ULAW",
    ("ALAW", 8): "ALAW",
}
_ENCODINGS = {subtype: pair for pair, subtype in _SUBTYPES.items()} | {"PCM_S8": ("PCM_S", 8)}


@dataclass
class AudioInfo:
    """What a file's header says. Compressed formats have 0 bits per sample."""

    sample_rate: int
    num_samples: int
    num_channels: int
    bits_per_sample: int
    encoding: str


def _encoding(sound: soundfile.SoundFile) -> tuple[str, int]:
    return _ENCODINGS.get(sound.subtype, (sound.subtype, 0))


def _full_scale(encoding: str, bits: int) -> int:
    """The stored value that stands for an amplitude of 1."""
    if encoding in ("ULAW", "ALAW"):  # Their 8 bits expand to 16.
        return 1 << 15
    return 1 << (bits - 1) if encoding in ("PCM_S", "PCM_U") else 1


@contextlib.contextmanager
def _reading(file: File) -> Iterator[soundfile.SoundFile]:
    with contextlib.ExitStack() as stack:
        # Python opens the path, since libsndfile calls every failure a "system error".
        is_path = isinstance(file, str | os.PathLike)
        source = stack.enter_context(open(str(file), "rb")).fileno() if is_path else file
        try:
            yield stack.enter_context(soundfile.SoundFile(source, closefd=False))
        except soundfile.LibsndfileError as error:
            raise unimplemented(f"{file} cannot be read as audio: {error.error_string}") from None


def info(filepath: File) -> AudioInfo:
    """The sample rate, length, channels and encoding of an audio file.

    Args:
        filepath: A path, or a file opened in binary mode.

    Examples:
        >>> paddle.audio.save("silence.wav", paddle.zeros([2, 100]), 8000)
        >>> paddle.audio.info("silence.wav").num_samples
        100
    """
    with _reading(filepath) as sound:
        encoding, bits = _encoding(sound)
        return AudioInfo(sound.samplerate, sound.frames, sound.channels, bits, encoding)


def load(
    filepath: File,
    frame_offset: int = 0,
    num_frames: int = -1,
    normalize: bool = True,
    channels_first: bool = True,
) -> tuple[Tensor, int]:
    """Read a WAV file of any depth, or another format that libsndfile knows, such as FLAC.

    Args:
        filepath: A path, or a file opened in binary mode.
        frame_offset: How many frames to skip.
        num_frames: The most frames to read; -1 reads to the end.
        normalize: Whether integer samples are scaled to [-1, 1), or keep their signed values.
        channels_first: Whether the result is [channels, time] or [time, channels].

    Returns:
        The float32 waveform, and its sample rate.

    Examples:
        >>> paddle.audio.save("clip.wav", paddle.to_tensor([[0.0, 0.5, -1.0]]), 8000)
        >>> waveform, rate = paddle.audio.load("clip.wav", frame_offset=1)
        >>> waveform.tolist(), rate
        ([[0.5, -1.0]], 8000)
    """
    start, count = integer(frame_offset, "frame_offset"), integer(num_frames, "num_frames")
    if start < 0 or count < -1:
        raise invalid_argument(
            f"frame_offset must be at least 0 and num_frames at least -1, not {start} and {count}."
        )
    with _reading(filepath) as sound:
        if start := min(start, sound.frames):
            sound.seek(start)
        left = sound.frames - start
        samples = sound.read(left if count == -1 else min(count, left), "float32", always_2d=True)
        if not normalize:
            samples *= _full_scale(*_encoding(sound))
        waveform = np.ascontiguousarray(samples.T) if channels_first else samples
        return paddle.to_tensor(waveform), sound.samplerate


def _stored(samples: Array, scale: int) -> Array:
    """Samples as libsndfile takes them without rescaling: floats, or left-aligned int32."""
    if scale == 1:
        return samples.astype("float64")
    if samples.dtype.kind == "f":
        if np.isnan(samples).any():
            raise invalid_argument("src holds NaN, which integer samples cannot store.")
        samples = np.clip(samples.astype("float64") * scale, -scale, scale - 1)
    elif samples.size and not -scale <= int(samples.min()) <= int(samples.max()) < scale:
        raise invalid_argument(
            f"integer samples must lie in [{-scale}, {scale}), but span "
            f"[{samples.min()}, {samples.max()}]; choose a larger bits_per_sample."
        )
    return np.multiply(samples.astype(np.int32), (1 << 31) // scale, dtype=np.int32)


def save(
    filepath: File,
    src: Tensor,
    sample_rate: int,
    channels_first: bool = True,
    encoding: str | None = None,
    bits_per_sample: int | None = 16,
) -> None:
    """Write a WAV file. If this fails, an earlier file at that path stays whole.

    Args:
        filepath: A path, or a file opened in binary mode.
        src: The waveform. Floats are amplitudes, which integer encodings clip to [-1, 1);
            integers are the signed values to store.
        sample_rate: Frames per second.
        channels_first: Whether `src` is [channels, time] or [time, channels].
        encoding: "PCM_S" (16, 24 or 32 bits), "PCM_U", "ULAW", "ALAW" (8) or "PCM_F" (32 or 64).
            By default, the first of these that has so many bits.
        bits_per_sample: The size of a sample; None takes the encoding's smallest, or else 16.

    Examples:
        >>> paddle.audio.save("clip.wav", paddle.zeros([1, 8]), 8000, bits_per_sample=24)
        >>> paddle.audio.info("clip.wav").bits_per_sample
        24
    """
    require(tensor(src, "src").ndim == 2, f"src must have 2 axes, but has shape {list(src.shape)}.")
    if src.is_complex():
        raise invalid_type(f"src must be real, but is {src.dtype}.")
    if not 0 < sample_rate < 1 << 31 or sample_rate != int(sample_rate):
        raise invalid_argument(f"sample_rate must be a positive integer, but is {sample_rate}.")
    bits = 16 if encoding is None and bits_per_sample is None else bits_per_sample
    fitting = [
        pair for pair in _SUBTYPES if encoding in (None, pair[0]) and bits in (None, pair[1])
    ]
    if not fitting:
        raise invalid_argument(
            f"encoding and bits_per_sample must be in {list(_SUBTYPES)}, not {encoding, bits}."
        )
    samples = widened(src.t() if channels_first else src).numpy()
    if not 0 < samples.shape[1] <= 1024:
        raise invalid_argument(
            f"src must have 1 to 1024 channels, but has {samples.shape[1]} "
            f"with channels_first={channels_first}."
        )
    stored = _stored(samples, _full_scale(*fitting[0]))
    with contextlib.ExitStack() as stack:
        if isinstance(filepath, str | os.PathLike):
            filepath = stack.enter_context(replacing(filepath))
        soundfile.write(filepath, stored, int(sample_rate), _SUBTYPES[fitting[0]], format="WAV")
