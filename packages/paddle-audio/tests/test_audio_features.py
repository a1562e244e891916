"""Windows, scales and feature layers against SciPy and their formulas."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal

import paddle
from paddle.audio import features, functional

WINDOWS = [
    *["hann", "hamming", "blackman", "nuttall", "bartlett", "triang", "bohman", "cosine"],
    *["tukey", ("tukey", 0), ("tukey", 0.3), ("tukey", 2), "taylor", ("taylor", 6, 45, False)],
    *[("gaussian", 2.5), ("general_gaussian", 1.5, 3), ("kaiser", 8.6), ("exponential", None, 2)],
    *[("general_hamming", 0.7), ("general_cosine", [1, 1.9, 1.3])],
]
SIGNAL = np.random.default_rng(0).standard_normal((2, 400))


@pytest.mark.parametrize("window", WINDOWS, ids=str)
@pytest.mark.parametrize("periodic", [True, False])
def test_windows_equal_scipys(window, periodic):
    for length in (1, 2, 7, 16):
        np.testing.assert_allclose(
            functional.get_window(window, length, periodic),
            scipy.signal.get_window(window, length, periodic),
            atol=1e-12,
        )


@pytest.mark.parametrize(
    ("call", "kind", "pattern"),
    [
        (lambda: functional.get_window("square", 4), ValueError, "'square'"),
        (lambda: functional.get_window(3.0, 4), ValueError, "3.0"),
        (lambda: functional.get_window("kaiser", 4), ValueError, "needs parameters"),
        (lambda: functional.get_window("hann", -1), ValueError, "-1"),
        (lambda: functional.get_window(("exponential", 1), 4, False), ValueError, "center"),
        (lambda: functional.power_to_db(paddle.ones([1]), amin=0), ValueError, "amin"),
        (lambda: functional.power_to_db(paddle.ones([1]), top_db=-1), ValueError, "top_db"),
        (lambda: functional.compute_fbank_matrix(80, 8, f_min=50), ValueError, "f_min"),
        (lambda: functional.compute_fbank_matrix(80, 8, norm="area"), ValueError, "'area'"),
        (lambda: features.Spectrogram(power=0), AssertionError, "power"),
        (lambda: features.MFCC(n_mfcc=100), AssertionError, "100"),
    ],
)
def test_bad_arguments(call, kind, pattern):
    with pytest.raises(kind, match=pattern):
        call()


@pytest.mark.parametrize(("htk", "mels"), [(False, 30.979402), (True, 1876.454060)])
def test_the_mel_scales_and_their_inverses(htk, mels):
    assert functional.hz_to_mel(3000, htk) == pytest.approx(mels)
    hertz = paddle.to_tensor([0.0, 440.0, 1000.0, 8000.0], stop_gradient=False)
    back = functional.mel_to_hz(functional.hz_to_mel(hertz, htk), htk)
    np.testing.assert_allclose(back.numpy(), hertz.numpy(), rtol=1e-5)
    np.testing.assert_allclose(paddle.grad(back, hertz)[0], 1, rtol=1e-5)


def test_filters_are_triangles_between_mel_frequencies():
    edges = functional.mel_frequencies(8, 50, 3000, dtype="float64").numpy()
    bins = np.fft.rfftfreq(64, 1 / 8000)
    peaks = np.stack([np.interp(bins, edges[i : i + 3], [0, 1, 0]) for i in range(6)])
    for norm, sizes in [(None, 1), ("slaney", (edges[2:] - edges[:-2]) / 2), (1, peaks.sum(1))]:
        found = functional.compute_fbank_matrix(8000, 64, 6, 50, 3000, norm=norm)
        np.testing.assert_allclose(found, (peaks.T / sizes).T, atol=1e-7)


@pytest.mark.parametrize("norm", ["ortho", None])
def test_the_cosine_transform_equals_scipys(norm):
    expected = scipy.fft.dct(np.eye(6), norm=norm)[:, :4]
    np.testing.assert_allclose(functional.create_dct(4, 6, norm), expected, atol=1e-6)


def test_each_feature_follows_from_the_one_before():
    x, frames = paddle.to_tensor(SIGNAL), {"n_fft": 64, "hop_length": 20, "dtype": "float64"}
    padded = np.pad(SIGNAL, [(0, 0), (32, 32)], "reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, 64, 1)[:, ::20]
    power = abs(np.fft.rfft(windows * scipy.signal.get_window("hann", 64))).swapaxes(1, 2) ** 2
    np.testing.assert_allclose(features.Spectrogram(**frames)(x), power**0.5)

    bands = {"sr": 8000, "n_mels": 8, **frames}
    mel = functional.compute_fbank_matrix(8000, 64, 8, 50, dtype="float64").numpy() @ power
    np.testing.assert_allclose(features.MelSpectrogram(**bands)(x), mel)

    levels = {"ref_value": 2.0, "top_db": 9.0, **bands}
    decibels = 10 * np.log10(np.maximum(mel, mel.max() / 10**0.9) / 2)
    np.testing.assert_allclose(features.LogMelSpectrogram(**levels)(x), decibels)
    cepstrum = scipy.fft.dct(decibels, axis=1, norm="ortho")[:, :5]
    np.testing.assert_allclose(features.MFCC(n_mfcc=5, **levels)(x), cepstrum, atol=1e-9)


def test_silence_has_finite_gradients():
    x = paddle.zeros([1, 600], requires_grad=True)
    (features.MFCC()(x).sum() + features.Spectrogram()(x).sum()).backward()
    assert x.grad.isfinite().all()


def test_the_state_has_upstreams_keys():
    assert list(features.MFCC().state_dict()) == [
        "dct_matrix",
        "_log_melspectrogram._melspectrogram.fbank_matrix",
        "_log_melspectrogram._melspectrogram._spectrogram.fft_window",
    ]
