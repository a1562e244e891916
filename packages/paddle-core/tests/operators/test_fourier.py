"""Rows for `paddle.fft` and `paddle.signal`."""

import numpy as np
import scipy.fft
import scipy.linalg

from optable import FULL_FLOATS, Sample, integers, normal, suite, uniform
from optable.shorthand import refuses, row
from paddle import fft, signal

COMPLEX_SIGNAL = normal(2, 3, 4) + 1j * normal(2, 3, 4, seed=1)
SPECTRA = normal(2, 4, 5) + 1j * normal(2, 4, 5, seed=1)


def transform_row(name):
    x = normal(2, 3, 4) if name.startswith(("rfft", "ihfft")) else COMPLEX_SIGNAL
    if name.endswith("fft"):
        samples = [Sample(x, 3, 0, "ortho"), Sample(x, 8, norm="forward"), Sample(x, 2, 1)]
        errors = [refuses("positive", x, 0), refuses("3", x, axis=3), refuses("2.5", x, 2.5)]
    else:
        samples = [
            Sample(x, [2, 5], norm="ortho"),
            Sample(x, [5, 4], [2, 0], "forward"),
            Sample(x, axes=[1, 0]),
        ]
        errors = [refuses("-1", x, [2, -1]), refuses(r"\[2, 2, 2\]", x, [2, 2, 2], [0, 1])]
    samples += [
        Sample(x),
        Sample(normal(3, 5)),
        Sample(integers(2, 3)).differs("Upstream takes integers in only some."),
    ]
    errors.append(refuses("None", x, norm=None))
    return row(
        getattr(fft, name), getattr(scipy.fft, name), *samples, errors=errors, dtypes=FULL_FLOATS
    )


def frame(x, frame_length, hop_length, axis=-1):
    starts = range(0, x.shape[axis] - frame_length + 1, hop_length)
    return np.stack([x.take(range(start, start + frame_length), axis) for start in starts], axis)


def overlap_add(x, hop_length, axis=-1):
    if axis == -1:
        return overlap_add(x.T, hop_length, 0).T
    result = np.zeros(((len(x) - 1) * hop_length + x.shape[1], *x.shape[2:]), x.dtype)
    for index, each in enumerate(x):
        result[index * hop_length :][: len(each)] += each
    return result


def centred(n_fft, win_length, window):
    window = np.ones(win_length or n_fft) if window is None else window
    spare = n_fft - len(window)
    return np.pad(window, (spare // 2, spare - spare // 2))[:, None]


def stft(
    x,
    n_fft,
    hop_length=None,
    win_length=None,
    window=None,
    center=True,
    pad_mode="reflect",
    normalized=False,
    onesided=None,
):
    if center:
        x = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(n_fft // 2, n_fft // 2)], pad_mode)
    frames = frame(x, n_fft, hop_length or n_fft // 4) * centred(n_fft, win_length, window)
    transform = np.fft.fft if onesided is False or np.iscomplexobj(x) else np.fft.rfft
    return transform(frames, axis=-2, norm="ortho" if normalized else None)


def istft(
    x,
    n_fft,
    hop_length=None,
    win_length=None,
    window=None,
    center=True,
    normalized=False,
    onesided=True,
    length=None,
    return_complex=False,
):
    window, hop = centred(n_fft, win_length, window), hop_length or n_fft // 4
    frames = (np.fft.ifft if return_complex else np.fft.irfft)(
        x, n_fft, -2, "ortho" if normalized else None
    )
    result = overlap_add(frames * window, hop) / overlap_add(
        np.broadcast_to(window**2, frames.shape), hop
    )
    start = n_fft // 2 if center else 0
    return result[..., start : start + length if length else result.shape[-1] - start]


SPECS = [
    *(
        transform_row(kind + rank)
        for kind in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
        for rank in ("", "2", "n")
    ),
    *(
        row(
            getattr(fft, name),
            lambda n, d=1.0, dtype=None, name=name: getattr(np.fft, name)(n, d),
            Sample(4),
            Sample(5, 0.5, "float64"),
            Sample(1),
            errors=[refuses("positive", 0), refuses("must not be 0", 4, 0)],
            dtypes=["float32"],
        )
        for name in ("fftfreq", "rfftfreq")
    ),
    *(
        row(
            getattr(fft, name),
            getattr(np.fft, name),
            Sample(normal(3, 4)),
            Sample(normal(3, 5, 2), [0, 1]),
            Sample(normal(3, 5), [-1]).differs("Upstream fails on a single axis."),
            Sample(integers(5)).differs("Upstream fails on a vector."),
            dtypes=FULL_FLOATS,
        )
        for name in ("fftshift", "ifftshift")
    ),
    row(
        signal.frame,
        frame,
        Sample(normal(2, 7), 3, 2),
        Sample(normal(7, 2), 4, 3, 0),
        Sample(integers(5), 2, 1, 0),
        Sample(normal(4), 4, 1),
        errors=[
            refuses("6", normal(5), 6, 1),
            refuses("hop_length", normal(5), 2, 0),
            refuses("axis", normal(5, 5), 2, 1, 1),
        ],
        dtypes=FULL_FLOATS,
    ),
    row(
        signal.overlap_add,
        overlap_add,
        Sample(normal(2, 3, 4), 2),
        Sample(normal(3, 4, 2), 1, 0),
        Sample(integers(2, 3), 4).differs("Upstream refuses gaps between frames."),
        dtypes=FULL_FLOATS,
    ),
    row(
        signal.stft,
        stft,
        Sample(normal(9), 4),
        Sample(normal(2, 9), 6, 2, 3, uniform(3), pad_mode="constant", normalized=True),
        Sample(normal(9), 5, 3, center=False, onesided=False),
        Sample(COMPLEX_SIGNAL[0], 4),
        errors=[
            refuses("8", normal(4), 8, kind=AssertionError),
            refuses("window", normal(8), 4, window=normal(3), kind=AssertionError),
            refuses("'edge'", normal(8), 4, pad_mode="edge", kind=AssertionError),
            refuses("onesided", COMPLEX_SIGNAL[0], 4, onesided=True, kind=AssertionError),
        ],
        dtypes=FULL_FLOATS,
    ),
    row(
        signal.istft,
        istft,
        Sample(SPECTRA, 6),
        Sample(SPECTRA[0], 6, 2, 4, uniform(4), normalized=True, length=7),
        Sample(SPECTRA, 4, 2, center=False, onesided=False, return_complex=True),
        Sample(SPECTRA, 4, onesided=False),
        Sample(SPECTRA, 7, 2).differs("Upstream cannot invert an odd n_fft."),
        errors=[
            refuses("overlap-add", SPECTRA, 6, window=np.zeros(6)),
            refuses("5, frames", SPECTRA, 8, kind=AssertionError),
            refuses("onesided", SPECTRA, 6, return_complex=True, kind=AssertionError),
        ],
        dtypes=("float64",),
    ),
]

TestFourier = suite(SPECS)
