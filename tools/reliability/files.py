"""Fuzzes each reader with damaged copies of files that the product or upstream has written.

A reader must return, or raise a standard exception. Usage: `python -m reliability.files SECONDS
[READER ...]`, where SECONDS is the time for each.
"""

import gzip
import io
import itertools
import os
import pickle
import random
import re
import struct
import sys
import tarfile
import tempfile
import time
import warnings
import zipfile
from pathlib import Path

import numpy as np

import paddle
from optable.rows import ROOT
from paddle.utils._archive import unpack
from reliability.arguments import STANDARD
from reliability.supervisor import report, supervise

NUMBERS = 0, 1, 2, 127, 255, 2**16, 2**31 - 1, 2**32 - 1, 2**40, 2**63 - 1, 2**64 - 1
TOKENS = (
    b"0",
    b"-1",
    b"7",
    b"1e999",
    b"99999999999999999999",
    b"null",
    b"[]",
    b"{}",
    b'""',
    b"[" * 5000,
)


def damaged(content, rng):
    data = bytearray(content)
    for _ in range(rng.choice([1, 1, 1, 2, 5])):
        # Headers matter most, and come first.
        at = rng.randrange(min(len(data), rng.choice([64, 512, len(data)])) or 1)
        span, other = rng.choice([1, 2, 8, 200]), rng.randrange(len(data) or 1)
        match rng.randrange(7):
            case 0:
                data[at : at + 1] = rng.randbytes(1)
            case 1:
                number = rng.choice(NUMBERS).to_bytes(8, "little")[: rng.choice([1, 4, 8])]
                data[at : at + len(number)] = number
            case 2:
                del data[at : rng.choice([at + span, len(data)])]
            case 3:
                data[at:at] = data[other : other + span] * rng.choice([1, 1000])
            case 4:
                data[at : at + 1] = bytes(
                    (byte + rng.choice([1, -1])) % 256 for byte in data[at : at + 1]
                )
            case _:
                if token := re.compile(rb'-?\d+|"[^"]{0,30}"').search(data, at):
                    data[token.start() : token.end()] = rng.choice(TOKENS)
    return bytes(data)


def _saved(value, **options):
    paddle.save(value, stream := io.BytesIO(), **options)
    return stream.getvalue()


def _load(content, rng):
    paddle.load(io.BytesIO(damaged(content, rng)))


def tensors():
    seeds = [
        _saved(paddle.ones([2, 3], kind), use_binary_format=True) for kind in ("float32", "int64")
    ]
    return [
        *seeds,
        _saved({"x": paddle.ones([2, 3]), "y": paddle.ones([])}, safetensors=True),
    ], _load


def checkpoints():
    state = {
        "model": paddle.nn.Linear(2, 3).state_dict(),
        "rest": [1, "a", (np.float32(2), None), {3}],
    }
    return [_saved(x, protocol=p) for x in (state, state["model"]) for p in (2, 4)], _load


def _programs(suffix):
    with tarfile.open(ROOT / "packages/paddle-graph/tests/models/upstream.tar.xz") as archive:
        files = {m.name: archive.extractfile(m).read() for m in archive if m.isfile()}
    names = [name for name in files if name.endswith(suffix)]
    seeds = [[files[name], files.get(name.replace(suffix, ".pdiparams"), b"")] for name in names]

    def read(pair, rng):
        pair, which = list(pair), rng.random() < 0.1
        pair[which] = damaged(pair[which], rng)
        (config := paddle.inference.Config()).set_model_buffer(
            pair[0], len(pair[0]), pair[1], len(pair[1])
        )
        paddle.inference.create_predictor(config)

    return seeds, read


def _tar(members):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            (entry := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return stream.getvalue()


def _zip(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def archives():
    batch = pickle.dumps({b"data": np.zeros((1, 3072), np.uint8), b"labels": [3]}, 2)
    images, labels = (
        struct.pack(">4I", 2051, 1, 28, 28) + bytes(784),
        struct.pack(">2IB", 2049, 1, 3),
    )
    datasets = paddle.vision.datasets
    seeds = [
        (
            batch,
            lambda x: gzip.compress(_tar({"cifar/data_batch_1": x})),
            lambda p: datasets.Cifar10(p)[0],
        ),
        (images, gzip.compress, lambda p: datasets.MNIST(p, "labels.gz")[0]),
        (b"1 " * 14 * 5, bytes, lambda p: paddle.text.UCIHousing(p)[0]),
        (b"text", lambda x: _tar({"top/a": x}), lambda p: unpack(Path(p))),
        (b"text", lambda x: _zip({"top/a": x}), lambda p: unpack(Path(p))),
    ]

    def read(seed, rng):
        content, wrap, open_it = seed
        outer = wrap(damaged(content, rng)) if rng.random() < 0.5 else damaged(wrap(content), rng)
        with tempfile.TemporaryDirectory() as directory:
            os.chdir(directory)
            Path("labels.gz").write_bytes(gzip.compress(labels))
            Path("file").write_bytes(outer)
            open_it("file")

    return seeds, read


READERS = {
    "tensors": tensors,
    "checkpoints": checkpoints,
    "protobuf": lambda: _programs(".pdmodel"),
    "json": lambda: _programs(".json"),
    "archives": archives,
}


def fuzz(name, count, seconds=float("inf")):
    """The faults of one reader."""
    seeds, read = READERS[name]()

    def trial(rng):
        try:
            read(rng.choice(seeds), rng)
        except (*STANDARD, OSError):
            return "refused", ""
        except Exception as error:
            return "UNUSUAL", repr(error)[:200]
        return "read", ""

    def prepare(number):
        warnings.simplefilter("ignore")
        return f"{name} {number}", lambda: trial(random.Random(number))

    end, results = time.monotonic() + seconds, supervise(prepare, range(count))
    return report(itertools.takewhile(lambda _: time.monotonic() < end, results))


if __name__ == "__main__":
    sys.exit(any([fuzz(name, 10**7, float(sys.argv[1])) for name in sys.argv[2:] or READERS]))  # noqa: C419
