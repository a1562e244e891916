"""WAV files built byte by byte, as recorders write them, and the datasets in their layouts."""

import io
import struct
import zipfile

import numpy as np
import pytest

import paddle
from paddle import audio
from paddle.utils import download

FRAMES = np.array([[0, 0.5, -0.25], [-1, 0.75, 0.125], [0.25, -0.5, 0]])
GUID_TAIL = bytes.fromhex("000000001000800000aa00389b71")


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def recording(encoding="PCM_S", bits=16, extensible=False):
    size, tag = bits // 8, 3 if encoding == "PCM_F" else 1
    if encoding == "PCM_F":
        data = FRAMES.astype(f"<f{size}").tobytes()
    else:
        values = ((FRAMES + (bits == 8)) * 2 ** (bits - 1)).astype(int).ravel().tolist()
        data = b"".join(value.to_bytes(size, "little", signed=bits > 8) for value in values)
    form = struct.pack(
        "<HHIIHH", 0xFFFE if extensible else tag, 3, 8000, 24000 * size, 3 * size, bits
    )
    if extensible:
        form += struct.pack("<HHIH", 22, bits, 7, tag) + GUID_TAIL
    chunks = [(b"JUNK", b"odd"), (b"bext", bytes(602)), (b"fmt ", form), (b"data", data)]
    body = b"".join(chunk(*each) for each in chunks) + chunk(
        b"LIST", b"INFO" + chunk(b"INAM", b"a\0")
    )
    return chunk(b"RIFF", b"WAVE" + body)


DEPTHS = [("PCM_U", 8), ("PCM_S", 16), ("PCM_S", 24), ("PCM_S", 32), ("PCM_F", 32), ("PCM_F", 64)]


@pytest.mark.parametrize(("encoding", "bits"), DEPTHS)
@pytest.mark.parametrize("extensible", [False, True])
def test_recordings_load(tmp_path, encoding, bits, extensible):
    path = tmp_path / "录音.wav"
    path.write_bytes(recording(encoding, bits, extensible))
    assert list(vars(audio.info(path)).values()) == [8000, 3, 3, bits, encoding]
    waveform, rate = audio.load(path)
    assert (waveform.dtype, rate, waveform.tolist()) == (paddle.float32, 8000, FRAMES.T.tolist())
    raw, _ = audio.load(path, 1, 1, normalize=False, channels_first=False)
    assert raw.tolist() == (FRAMES[1:2] * (1 if encoding == "PCM_F" else 2 ** (bits - 1))).tolist()


def test_a_recording_that_was_cut_short_gives_its_whole_frames():
    whole = recording()
    cut = io.BytesIO(whole[: whole.index(b"data") + 8 + 14])
    assert audio.load(cut, channels_first=False)[0].tolist() == FRAMES[:2].tolist()


def test_reading_past_the_end():
    assert audio.load(io.BytesIO(recording()), 2, 10**12)[0].shape == [3, 1]
    assert audio.load(io.BytesIO(recording()), 9)[0].shape == [3, 0]


@pytest.mark.parametrize(("encoding", "bits"), [*DEPTHS, ("ULAW", 8), ("ALAW", 8)])
def test_saved_files_load_again(tmp_path, encoding, bits):
    audio.save(tmp_path / "clip", paddle.to_tensor(FRAMES[::2]), 16000, False, encoding, bits)
    assert list(vars(audio.info(tmp_path / "clip")).values()) == [16000, 2, 3, bits, encoding]
    found, _ = audio.load(tmp_path / "clip")
    np.testing.assert_allclose(found, FRAMES[::2].T, atol=0.02 if "LAW" in encoding else 0)


@pytest.mark.parametrize("samples", [[1.0, -3.0, 0.3], [32767, -32768, 9830]])
def test_floats_clip_and_integers_are_kept(samples):
    file = io.BytesIO()
    audio.save(file, paddle.to_tensor([samples]), 8000)
    assert file.getvalue()[-6:] == struct.pack("<3h", 32767, -32768, 9830)


@pytest.mark.parametrize(
    ("samples", "options", "kind", "pattern"),
    [
        ([0.0], {}, AssertionError, "2 axes"),
        ([[np.nan]], {}, ValueError, "NaN"),
        ([[40000]], {}, ValueError, "40000"),
        ([[0.0]], {"bits_per_sample": 7}, ValueError, "7"),
        ([[0.0]], {"sample_rate": 0}, ValueError, "sample_rate"),
        ([[0.0]] * 2000, {}, ValueError, "channels_first"),
    ],
)
def test_a_refused_save_keeps_the_old_file(tmp_path, samples, options, kind, pattern):
    path = tmp_path / "clip.wav"
    path.write_bytes(b"old")
    with pytest.raises(kind, match=pattern):
        audio.save(path, paddle.to_tensor(samples), **{"sample_rate": 8000, **options})
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_unreadable_files_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        audio.load(tmp_path / "absent.wav")
    (tmp_path / "notes.wav").write_text("not audio at all")
    with pytest.raises(NotImplementedError, match="notes"):
        audio.info(tmp_path / "notes.wav")
    with pytest.raises(NotImplementedError, match="'sox'"):
        audio.backends.set_backend("sox")


@pytest.fixture
def cached(tmp_path, monkeypatch):
    """Puts an archive where the downloader finds it, so that it fetches nothing."""
    monkeypatch.setattr(download, "DATA_HOME", str(tmp_path))
    clip = io.BytesIO()
    audio.save(clip, paddle.sin(paddle.arange(800.0))[None], 8000)

    def pack(clips, texts=()):
        with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
            for name, content in [*((name, clip.getvalue()) for name in clips), *texts]:
                archive.writestr(name, content)
        return {"url": "http://127.0.0.1/set.zip"}

    return pack


def test_esc50(cached):
    names = [f"{fold}-100-A-{fold * 9}.wav" for fold in range(1, 6)]
    table = "filename,fold,target,category,esc10,src_file,take\n" + "".join(
        f"{name},{fold},{fold * 9},dog,True,100,A\n" for fold, name in enumerate(names, 1)
    )
    archive = cached(
        [f"ESC-50-master/audio/{name}" for name in names], [("ESC-50-master/meta/esc50.csv", table)]
    )
    train = audio.datasets.ESC50(split=2, archive=archive)
    assert [label for _, label in train] == [9, 27, 36, 45]
    assert train[0][0].shape == [800] and len(train.label_list) == 50
    ((found, label),) = audio.datasets.ESC50("dev", 2, "mfcc", archive, n_mfcc=5)
    assert label == 18 and found.equal_all(audio.features.MFCC(8000, 5)(train[0][0]))
    with pytest.raises(RuntimeError, match="'chroma'"):
        audio.datasets.ESC50(feat_type="chroma", archive=archive)
    with pytest.raises(AssertionError, match="6"):
        audio.datasets.ESC50(split=6, archive=archive)


def test_tess(cached):
    root = "TESS_Toronto_emotional_speech_set"
    clips = [f"{root}/OAF_{mood}/OAF_back_{mood}.wav" for mood in ("sad", "ps", "angry", "fear")]
    archive = cached(clips, [(f"{root}/OAF_sad/._OAF_back_sad.wav", "resource fork")])
    assert audio.datasets.TESS("train", 2, 1, archive=archive).labels == [2, 6]
    held_out = audio.datasets.TESS("dev", 2, 1, "spectrogram", archive, n_fft=64, hop_length=100)
    clips, labels = next(iter(paddle.io.DataLoader(held_out, batch_size=2)))
    assert clips.shape == [2, 33, 9] and labels.tolist() == [0, 5]


def test_an_archive_of_another_layout_is_refused(cached):
    with pytest.raises(FileNotFoundError, match="holds no TESS"):
        audio.datasets.TESS(archive=cached(["other/clip.wav"]))
