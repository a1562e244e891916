"""The first trials of `hatch run sweep` and `hatch run fuzz`, and files past the limits."""

import io
import pickle
import shutil
import struct
import tarfile
import zipfile

import numpy as np
import pytest

import paddle
from accidents import isolated, refuses, resident_mib
from paddle import nn
from paddle.utils._archive import unpack
from reliability import arguments, files


def test_wrong_arguments_get_errors_that_name_the_call():
    assert arguments.sweep(range(3000)) == []


@pytest.mark.parametrize("reader", files.READERS)
def test_damaged_files_are_read_or_refused(reader):
    assert files.fuzz(reader, 200) == []


def test_a_layer_that_gets_no_tensor_says_so():
    with refuses("SpectralNorm", "tensor", "[1, 2]", kinds=TypeError):
        nn.SpectralNorm([2, 2])([1, 2])


def load_program(content):
    (config := paddle.inference.Config()).set_model_buffer(content, len(content), b"", 0)
    paddle.inference.create_predictor(config)


@isolated
def test_deep_nesting_is_refused():
    depth = 200_000
    with refuses("not a valid program"):
        load_program(b'{"program":' + b"[" * depth + b"]" * depth + b"}")
    with open("deep.pdparams", "wb") as file:
        file.write(
            pickle.PROTO + b"\4" + pickle.EMPTY_LIST * depth + pickle.APPEND * (depth - 1) + b"."
        )
    with refuses("deep.pdparams"):
        paddle.load("deep.pdparams")


@isolated
def test_a_declared_size_is_checked_before_it_is_allocated():
    before = resident_mib()
    paddle.save(paddle.ones([100]), record := io.BytesIO(), use_binary_format=True)
    for content in (
        record.getvalue().replace(
            b"\4\0\0\0\x08\5\x10d", b"\x08\0\0\0\x08\5\x10\xff\xff\xff\xff\7"
        ),
        pickle.PROTO + b"\4" + pickle.BINBYTES8 + struct.pack("<Q", 2**33) + b"short.",
        struct.pack("<Q", 2**33) + b"{}",
    ):
        with refuses():
            paddle.load(io.BytesIO(content))
    assert resident_mib() < before + 50


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_an_archive_larger_than_the_disk_is_refused(kind, tmp_path, monkeypatch):
    (big := tmp_path / "big").write_bytes(np.zeros(5000, np.uint8))
    path = tmp_path / "archive"
    with zipfile.ZipFile(path, "w") if kind == "zip" else tarfile.open(path, "w:gz") as archive:
        (archive.write if kind == "zip" else archive.add)(big, "inner")
    usage = shutil.disk_usage(tmp_path)._replace(free=4000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with refuses("5,000", "4,000", kinds=OSError):
        unpack(path)
    assert not (tmp_path / "inner").exists()


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda x: paddle.index_select(x, 0, 1), "index"),
        (lambda x: paddle.index_add(x, 0, 1, x), "index"),
        (lambda x: paddle.index_add_(x, 0, 1, x), "index"),
        (lambda x: nn.RNN([0]), "cell"),
        (lambda x: nn.BiRNN(1, 2), "cell_fw"),
        (lambda x: nn.TransformerEncoderLayer(8, 2, 16, activation="glue"), "glue"),
    ],
)
def test_what_longer_sweeps_found(call, name):
    with refuses(name):
        call(paddle.ones([2, 2]))


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("gather", (0, 1), "must be a Tensor"),
        ("index_add", (0, 1, 2), "must be a Tensor"),
        ("index_add_", (0, 1, 2), "must be a Tensor"),
        ("index_select", (0, 1), "must be a Tensor"),
        ("scatter", (0, 1, 2), "must be a Tensor"),
        ("scatter_", (0, 1), "exactly one of"),
        ("transpose", (0, 7), "axis 7"),
        ("transpose_", (0,), "two axes"),
    ],
)
def test_a_call_in_pytorchs_form_is_named_in_its_errors(name, arguments, cause):
    with refuses(f") {name}: ", cause):
        getattr(paddle, name)(paddle.ones([2, 2]), *arguments)
