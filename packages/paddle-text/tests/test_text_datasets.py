"""The text data sets, on small files in the layouts in which they are published."""

import gzip
import hashlib
import io
import os
import pickle
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

import paddle
from paddle.text import WMT14, WMT16, Conll05st, Imdb, Imikolov, Movielens, UCIHousing
from paddle.text.datasets import uci_housing
from paddle.utils import download


@pytest.fixture(autouse=True)
def _private_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "DATA_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PADDLE_OFFLINE", "1")


def write_tar(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, text in files.items():
            content = text if isinstance(text, bytes) else text.encode()
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return str(path)


def write_text(path, text):
    path.write_text(text, encoding="utf-8")
    return str(path)


def housing(folder):
    rows = [[(row + 1) * (column + 2) % 17 + 0.5 for column in range(14)] for row in range(6)]
    lines = ("".join(f"{value:8.2f}" for value in row) + "\n" for row in rows)
    return {"data_file": write_text(folder / "housing.data", "".join(lines))}


def imdb(folder):
    files = {
        "aclImdb/README": "good good good",
        "aclImdb/test/neg/0_2.txt": "Bad, bad film.",
        "aclImdb/test/pos/0_9.txt": "A good film!\n",
        "aclImdb/train/neg/1_1.txt": "It's a BAD film.<br /><br />Café zzz",
        "aclImdb/train/pos/1_8.txt": "Good; it's good\nfun, a café",
        "aclImdb/train/pos/0_7.txt": "fun",
        "aclImdb/train/unsup/0_0.txt": "zzz zzz zzz",
        "aclImdb/train/urls_pos.txt": "zzz zzz",
    }
    return {"data_file": write_tar(folder / "aclImdb_v1.tar.gz", files)}


def imikolov(folder):
    files = {
        "./simple-examples/data/ptb.train.txt": " the cat sat \n the <unk> dog sat down \n N \n",
        "./simple-examples/data/ptb.valid.txt": " the dog ran <unk> \n a cat \n",
        "./simple-examples/data/ptb.test.txt": " a dog sat \n the bird \n",
    }
    return {"data_file": write_tar(folder / "simple-examples.tgz", files)}


def movielens(folder):
    movies = "1::Red Sky (1995)::Drama|Comedy\n2::Café (Le) Sky (1999)::Drama\n7::Up (2000)::War\n"
    users = "1::F::1::10::48067\n2::M::56::16::70072\n"
    ratings = "".join(f"{n % 2 + 1}::{[1, 2, 7][n % 3]}::{n % 5 + 1}::97830{n}\n" for n in range(8))
    with zipfile.ZipFile(folder / "ml-1m.zip", "w") as archive:
        for name, text in [("movies", movies), ("users", users), ("ratings", ratings)]:
            archive.writestr(f"ml-1m/{name}.dat", text.encode("latin-1"))
    return {"data_file": str(folder / "ml-1m.zip")}


def wmt14(folder):
    pairs = f"le chat\tthe cat\nno tab\n{'le ' * 79}\tthe\n{'le ' * 78}\tthe\nle été x\tsummer\n"
    files = {
        "wmt14/src.dict": "<s>\n<e>\n<unk>\nle\nchat\nété\n",
        "wmt14/trg.dict": "<s>\n<e>\n<unk>\nthe\ncat\nsummer\n",
        "wmt14/train/train": pairs + f"le\t{'the ' * 81}\nle\t{'the ' * 80}\n",
        "wmt14/test/test": "chat\tcat\n",
        "wmt14/gen/gen": "été\tthe summer\n",
    }
    return {"data_file": write_tar(folder / "wmt14.tgz", files)}


def wmt16(folder):
    files = {
        "wmt16/train": "two dogs run\tzwei Hunde laufen\nno tab\nbig dogs\tgroße Hunde\n",
        "wmt16/val": "dogs sleep\tHunde schlafen\n",
        "wmt16/test": "two cats\tzwei Katzen\n",
    }
    return {"data_file": write_tar(folder / "wmt16.tar.gz", files)}


def conll05(folder):
    words = "The\ncat\nwants\nto\neat\nfish\n\nGo\nhome\n\nHello\n\n"
    roles = (
        "-\t(A0*\t(A0*\n-\t*)\t*)\nwant\t(V*)\t*\n-\t(A1*\t*\neat\t*\t(V*)\n-\t*)\t(A1*)\n\n"
        "go\t(V*)\n-\t(A1*)\n\n-\n\n"
    )
    root = "conll05st-release/test.wsj"
    files = {
        f"{root}/words/test.wsj.words.gz": gzip.compress(words.encode()),
        f"{root}/props/test.wsj.props.gz": gzip.compress(roles.encode()),
    }
    return {
        "data_file": write_tar(folder / "conll05st-tests.tar.gz", files),
        "word_dict_file": write_text(
            folder / "words", "<unk>\nThe\ncat\nwants\nto\neat\nbos\neos\n"
        ),
        "verb_dict_file": write_text(folder / "verbs", "eat\ngo\nwant\n"),
        "target_dict_file": write_text(folder / "roles", "B-A0\nI-A0\nB-A1\nI-A1\nB-V\nI-V\nO\n"),
        "emb_file": write_text(folder / "emb", "0.5,0.25\n"),
    }


def samples(dataset):
    return [[field.tolist() for field in sample] for sample in dataset]


def test_housing_is_normalised_over_both_parts(tmp_path):
    train, test = (UCIHousing(**housing(tmp_path), mode=mode) for mode in ("train", "TEST"))
    features, prices = map(np.stack, zip(*train, *test, strict=True))
    assert (len(train), len(test), features.dtype) == (4, 2, np.float32)
    assert prices.tolist() == [[15.5], [13.5], [11.5], [9.5], [7.5], [5.5]]
    np.testing.assert_allclose(features[:, 0], [-0.5, -0.3, -0.1, 0.1, 0.3, 0.5], rtol=1e-6)
    np.testing.assert_allclose(np.ptp(features, axis=0), 1, rtol=1e-6)


def test_a_loader_batches_housing(tmp_path):
    ((features, prices),) = paddle.io.DataLoader(UCIHousing(**housing(tmp_path)), batch_size=4)
    assert (features.shape, prices.shape) == ([4, 13], [4, 1])


def test_imdb(tmp_path):
    train = Imdb(**imdb(tmp_path), cutoff=1)
    words = [b"a", b"bad", b"good", "café".encode(), b"film", b"fun", b"its", "<unk>"]
    assert train.word_idx == dict(zip(words, range(8), strict=True))
    assert samples(train) == [[[2, 6, 2, 5, 0, 3], [0]], [[5], [0]], [[6, 0, 1, 7, 7, 3, 7], [1]]]
    test = Imdb(**imdb(tmp_path), mode="test", cutoff=2)
    assert samples(test) == [[[0, 2, 3], [0]], [[1, 1, 3], [1]]]


def test_imikolov(tmp_path):
    files = imikolov(tmp_path) | {"min_word_freq": 1}
    grams = Imikolov(**files, window_size=4)
    assert list(grams.word_idx) == ["<e>", "<s>", b"the", b"<unk>", b"cat", b"dog", b"sat", "<unk>"]
    assert len(grams) == 6
    assert samples(grams)[:3] == [[1, 2, 4, 6], [2, 4, 6, 0], [1, 2, 3, 5]]
    test = Imikolov(**files, data_type="seq", mode="test")
    assert samples(test) == [[[1, 7, 5, 6], [7, 5, 6, 0]], [[1, 2, 7], [2, 7, 0]]]
    short = Imikolov(**files, data_type="SEQ", window_size=4)
    assert samples(short) == [[[1, 2, 4, 6], [2, 4, 6, 0]], [[1, 7], [7, 0]]]


def test_movielens(tmp_path):
    np.random.seed(5)
    files = movielens(tmp_path) | {"test_ratio": 0.55}
    train, test = Movielens(**files), Movielens(**files, mode="test")
    assert np.random.random() == np.random.RandomState(5).random()
    assert list(train.movie_title_dict) == ["(le)", "café", "red", "sky", "up"]
    assert samples(train)[0] == [[2], [0], [6], [16], [2], [1], [1, 0, 3], [-1.0]]
    assert samples(test)[0] == [[1], [1], [0], [10], [1], [1, 0], [2, 3], [-3.0]]
    assert [sample[-1].item() for sample in (*train, *test)] == [-1, 1, -3, 1, -3, 3, 5, -1]
    assert samples(Movielens(**files, rand_seed=1)) != samples(train)


def test_wmt14(tmp_path):
    train = WMT14(**wmt14(tmp_path), dict_size=5)
    assert [(len(s), len(t)) for s, t, _ in train] == [(4, 3), (80, 2), (5, 2), (3, 81)]
    assert samples(train)[::2] == [
        [[0, 3, 4, 1], [0, 3, 4], [3, 4, 1]],
        [[0, 3, 2, 2, 1], [0, 2], [2, 1]],
    ]
    assert (train.get_dict()[0]["chat"], train.get_dict(reverse=True)[1][4]) == (4, "cat")
    generation = WMT14(**wmt14(tmp_path), mode="gen", dict_size=50)
    assert samples(generation) == [[[0, 5, 1], [0, 3, 5], [3, 5, 1]]]


def test_wmt16(tmp_path):
    train = WMT16(**wmt16(tmp_path), src_dict_size=6, trg_dict_size=50)
    assert list(train.get_dict("en")) == ["<s>", "<e>", "<unk>", "dogs", "two", "run"]
    assert train.get_dict("de", reverse=True)[6] == "große"
    assert samples(train)[1] == [[0, 2, 3, 1], [0, 6, 3], [6, 3, 1]]
    german = WMT16(**wmt16(tmp_path), mode="val", src_dict_size=5, trg_dict_size=7, lang="de")
    assert samples(german) == [[[0, 3, 2, 1], [0, 3, 2], [3, 2, 1]]]


def test_conll05(tmp_path):
    dataset = Conll05st(**conll05(tmp_path))
    assert dataset.predicates == ["want", "eat", "go"]
    assert dataset.labels[0] == ["B-A0", "I-A0", "B-V", "B-A1", "I-A1", "I-A1"]
    assert list(dataset.get_dict()[2]) == ["B-A0", "I-A0", "B-A1", "I-A1", "B-V", "I-V", "O"]
    _, (words, *repeated, mask, roles), last = samples(dataset)
    assert (words, mask, roles) == ([1, 2, 3, 4, 5, 0], [0, 0, 1, 1, 1, 1], [0, 1, 6, 6, 4, 2])
    assert repeated == [[number] * 6 for number in (3, 4, 5, 0, 7, 0)]
    assert last == [[0, 0], [6, 6], [6, 6], [0, 0], [0, 0], [7, 7], [1, 1], [1, 1], [4, 2]]
    assert dataset.get_embedding() == str(tmp_path / "emb")


@pytest.mark.parametrize(
    ("kind", "write", "options"),
    [
        (UCIHousing, housing, {}),
        (Imdb, imdb, {}),
        (Imikolov, imikolov, {"window_size": 2}),
        (Movielens, movielens, {}),
        (WMT14, wmt14, {"dict_size": 5}),
        (WMT16, wmt16, {"src_dict_size": 5, "trg_dict_size": 5}),
        (Conll05st, conll05, {}),
    ],
)
class TestEveryDataset:
    def test_it_can_be_sent_to_a_worker(self, kind, write, options, tmp_path):
        dataset = kind(**write(tmp_path), **options)
        assert samples(pickle.loads(pickle.dumps(dataset))) == samples(dataset)

    @pytest.mark.parametrize("kept", [0, 0.6])
    def test_a_truncated_file_is_named(self, kind, write, options, kept, tmp_path):
        files = write(tmp_path)
        path = Path(files["data_file"])
        os.truncate(path, int(path.stat().st_size * kept))
        with pytest.raises(ValueError, match=f"{path.name} (is damaged|holds no file)"):
            kind(**files, **options)

    def test_another_archive_is_refused(self, kind, write, options, tmp_path):
        other = write_tar(tmp_path / "other.tgz", {"notes.txt": "hello"})
        with pytest.raises(ValueError, match=r"other\.tgz"):
            kind(**write(tmp_path) | {"data_file": other}, **options)

    def test_it_needs_a_file_or_a_download(self, kind, write, options):
        with pytest.raises(AssertionError, match="data_file is not set"):
            kind(download=False, **options)


def test_a_cached_file_is_used_without_a_download(tmp_path, monkeypatch):
    folder = tmp_path / "cache" / "uci_housing"
    folder.mkdir(parents=True)
    checksum = hashlib.md5(Path(housing(folder)["data_file"]).read_bytes()).hexdigest()
    monkeypatch.setattr(uci_housing, "_SOURCE", uci_housing._SOURCE._replace(md5=checksum))
    assert len(UCIHousing()) == len(UCIHousing(download=False)) == 4


@pytest.mark.parametrize(
    ("kind", "options", "error", "message"),
    [
        (Imdb, {"mode": "val"}, AssertionError, "mode.*'val'"),
        (Imikolov, {}, AssertionError, "window_size.*-1"),
        (Imikolov, {"data_type": "words"}, AssertionError, "data_type.*WORDS"),
        (Movielens, {"test_ratio": 10}, ValueError, "test_ratio.*10"),
        (WMT14, {}, AssertionError, "dict_size.*-1"),
        (WMT16, {"src_dict_size": 5}, AssertionError, "trg_dict_size.*-1"),
        (WMT16, {"lang": "fr"}, ValueError, "lang.*'fr'"),
    ],
)
def test_bad_arguments_are_refused_before_any_download(kind, options, error, message):
    with pytest.raises(error, match=message):
        kind(**options)
