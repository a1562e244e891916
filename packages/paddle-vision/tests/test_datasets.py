"""The published data sets and weights, on small files in their real layouts."""

import functools
import gzip
import hashlib
import io
import os
import pickle
import struct
import tarfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from PIL import Image

import paddle
from paddle.utils import download
from paddle.vision import datasets, models, transforms
from paddle.vision.models._pretrained import PUBLISHED

DIGITS = np.random.default_rng(0).integers(0, 256, (3, 28, 28), np.uint8)
ROWS = np.random.default_rng(0).integers(0, 256, (2, 3072), np.uint8)
VOC = "VOCdevkit/VOC2012"


@pytest.fixture(autouse=True)
def _isolate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PADDLE_OFFLINE", "1")
    monkeypatch.setattr(download, "DATA_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(download, "WEIGHTS_HOME", str(tmp_path / "cache"))


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Gives the address and the checksum of a file in the working directory."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("PADDLE_OFFLINE")
    monkeypatch.delenv("PADDLE_DOWNLOAD_MIRRORS", raising=False)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield lambda name: (
            f"http://127.0.0.1:{server.server_port}/{name}",
            hashlib.md5((tmp_path / name).read_bytes()).hexdigest(),
        )
        server.shutdown()


def write_idx(name, values, cut=0):
    values = np.asarray(values, np.uint8)
    data = (
        struct.pack(f">{values.ndim + 1}I", 0x800 + values.ndim, *values.shape) + values.tobytes()
    )
    data = gzip.compress(data) if name.endswith(".gz") else data
    with open(name, "wb") as file:
        file.write(data[: len(data) - cut])
    return name


def write_tar(name, files):
    with tarfile.open(name, "w:gz" if name.endswith("gz") else "w") as archive:
        for path, data in files.items():
            member = tarfile.TarInfo(path)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return name


def encoded(mode, colour, format):
    image, buffer = Image.new(mode, (5, 4), colour), io.BytesIO()
    if mode == "P":
        image.putpalette(bytes(range(256)) * 3)
    image.save(buffer, format)
    return buffer.getvalue()


def python2_batch(labels):
    """A pickle as the real CIFAR files are: NumPy's bytes and all keys are Python 2 strings."""
    return (
        b"\x80\x02}(U\x04datacnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b"
        b"\x87R(K\x01K\x02M\x00\x0c\x86cnumpy\ndtype\nU\x02u1K\x00K\x01\x87R(K\x03U\x01|NNNJ\xff\xff"
        b"\xff\xffJ\xff\xff\xff\xffK\x00tb\x89T\x00\x18\x00\x00%btbU\x06labels](K%cK%ceu."
    ) % (ROWS.tobytes(), *labels)


@pytest.mark.parametrize("kind", [datasets.MNIST, datasets.FashionMNIST])
@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_mnist(kind, suffix):
    files = write_idx(f"images{suffix}", DIGITS), write_idx(f"labels{suffix}", [7, 0, 9])
    image, label = (data := kind(*files))[2]
    assert (len(data), image.mode, label.dtype, label.tolist()) == (3, "L", np.int64, [9])
    np.testing.assert_array_equal(image, DIGITS[2])
    np.testing.assert_array_equal(
        kind(*files, backend="cv2")[0][0], np.float32(DIGITS[0]), strict=True
    )


@pytest.mark.parametrize("backend", ["pil", "cv2"])
def test_mnist_in_batches(backend):
    files = write_idx("images", DIGITS), write_idx("labels", [7, 0, 9])
    data = datasets.MNIST(*files, transform=transforms.Normalize([127.5], [127.5]), backend=backend)
    [(images, labels)] = paddle.io.DataLoader(data, batch_size=3)
    np.testing.assert_allclose(images.numpy(), DIGITS[:, None] / 127.5 - 1, atol=1e-6)
    assert labels.tolist() == [[7], [0], [9]]


def test_bad_mnist_files():
    images, labels = write_idx("images", DIGITS), write_idx("labels", [7, 0, 9])
    for files, pattern in [
        ((labels, images), "labels is not an IDX file of images"),
        ((write_idx("short", DIGITS, cut=1), labels), "short is too short for its 3 images"),
        ((write_idx("cut.gz", DIGITS, cut=50), labels), "cut.gz is damaged"),
        ((images, write_idx("two", [1, 2])), "3 images, but two holds 2 labels"),
    ]:
        with pytest.raises(ValueError, match=pattern):
            datasets.MNIST(*files)


def test_mnist_from_a_server_and_then_from_the_cache(serve, monkeypatch):
    for kind, values in (("IMAGE", DIGITS), ("LABEL", [7, 0, 9])):
        url, md5 = serve(write_idx(f"{kind}.gz", values))
        monkeypatch.setattr(datasets.MNIST, f"TEST_{kind}_URL", url)
        monkeypatch.setattr(datasets.MNIST, f"TEST_{kind}_MD5", md5)
    assert len(datasets.MNIST(mode="test")) == 3
    assert datasets.MNIST(mode="TEST", download=False)[0][1] == 7


@pytest.mark.parametrize(
    ("kind", "file"),
    [
        (datasets.MNIST, "mnist/train-images-idx3-ubyte.gz"),
        (datasets.FashionMNIST, "fashion-mnist/train-images-idx3-ubyte.gz"),
        (datasets.Cifar10, "cifar/cifar-10-python.tar.gz"),
        (datasets.Cifar100, "cifar/cifar-100-python.tar.gz"),
        (datasets.Flowers, "flowers/imagelabels.mat"),
        (datasets.VOC2012, "voc2012/VOCtrainval_11-May-2012.tar"),
    ],
)
def test_refusals(kind, file):
    with pytest.raises(RuntimeError, match=f"save it as .*cache/{file}"):
        kind()
    with pytest.raises(AssertionError, match=f"download is False.*{file}"):
        kind(download=False)
    with pytest.raises(AssertionError, match="but is 'dev'"):
        kind(mode="dev")
    with pytest.raises(ValueError, match="but is 'tensor'"):
        kind(backend="tensor")


def test_cifar10():
    batches = {"data_batch_2": (3, 4), "test_batch": (5, 6), "data_batch_1": (1, 2)}
    files = {f"cifar-10-batches-py/{name}": python2_batch(ids) for name, ids in batches.items()}
    path = write_tar("c.tar.gz", files | {"cifar-10-batches-py/._test_batch": b"litter"})
    assert [label.tolist() for _, label in datasets.Cifar10(path)] == [1, 2, 3, 4]
    image, label = datasets.Cifar10(path, "test")[1]
    np.testing.assert_array_equal(image, ROWS[1].reshape(3, 32, 32).transpose(1, 2, 0))
    assert (image.mode, label.dtype, label.tolist()) == ("RGB", np.int64, 6)


def test_cifar100():
    batch = pickle.dumps({b"data": ROWS, b"coarse_labels": [1, 1], b"fine_labels": [98, 99]})
    path = write_tar("c.tar.gz", {"cifar-100-python/train": batch})
    image, label = datasets.Cifar100(path, backend="cv2")[1]
    assert (image.dtype, image.shape, label) == (np.float32, (32, 32, 3), 99)
    with pytest.raises(ValueError, match="no file named like 'test'"):
        datasets.Cifar100(path, "test")


def test_a_cifar_batch_runs_no_code():
    path = write_tar("c.tar", {"data_batch_1": b"cos\nmkdir\n(Vmade\ntR."})
    with pytest.raises(ValueError, match=r"data_batch_1 in c.tar is not a batch"):
        datasets.Cifar10(path)
    assert not os.path.exists("made")


def test_flowers():
    matlab = pytest.importorskip("scipy.io")
    photos = {f"jpg/image_0000{n}.jpg": encoded("RGB", (50 * n,) * 3, "JPEG") for n in (1, 2, 3)}
    matlab.savemat("labels.mat", {"labels": np.uint8([[7, 8, 102]])})
    matlab.savemat("ids.mat", {"tstid": [[3, 2]], "trnid": [[1]], "valid": [[4]]})
    files = write_tar("102flowers.tgz", photos), "labels.mat", "ids.mat"
    found = [
        (image.getpixel((0, 0))[0], label.tolist()) for image, label in datasets.Flowers(*files)
    ]
    assert found == [(150, [102]), (100, [8])]
    assert len(datasets.Flowers(*files, mode="test")) == 1
    with pytest.raises(ValueError, match=r"does not hold jpg/image_00004.jpg"):
        datasets.Flowers(*files, mode="valid")
    with pytest.raises(ValueError, match=r"ids.mat is not a MATLAB file with 'labels'"):
        datasets.Flowers(files[0], "ids.mat", "labels.mat")


@pytest.mark.parametrize("name", ["voc.tar", "voc.tar.gz"])
def test_voc(name):
    files = {
        f"{VOC}/ImageSets/Segmentation/trainval.txt": b"a\r\nb\r\n\r\n",
        f"{VOC}/JPEGImages/a.jpg": encoded("RGB", "white", "JPEG"),
        f"{VOC}/JPEGImages/b.jpg": b"broken",
        f"{VOC}/SegmentationClass/a.png": encoded("P", 15, "PNG"),
        f"{VOC}/SegmentationClass/b.png": encoded("P", 0, "PNG"),
    }
    data = pickle.loads(pickle.dumps(datasets.VOC2012(write_tar(name, files))))
    image, mask = data[0]
    assert (len(data), image.size, mask.mode, mask.getpixel((0, 0))) == (2, (5, 4), "P", 15)
    mask = datasets.VOC2012(name, backend="cv2")[0][1]
    np.testing.assert_array_equal(mask, np.full((4, 5), 15, np.float32), strict=True)
    with pytest.raises(OSError, match=rf"b.jpg in {name}"):
        data[1]


def test_pretrained_weights(serve, monkeypatch):
    trained = models.shufflenet_v2_x0_25()
    paddle.save(trained.state_dict(), "weights.pdparams")
    monkeypatch.setitem(PUBLISHED, "shufflenet_v2_x0_25", serve("weights.pdparams"))
    assert models.shufflenet_v2_x0_25(pretrained=True)._fc.weight.equal_all(trained._fc.weight)
    with pytest.warns(UserWarning, match="_fc"):
        tuned = models.shufflenet_v2_x0_25(pretrained=True, num_classes=3)
    assert tuned._conv1[0].weight.equal_all(trained._conv1[0].weight)


def test_every_published_file_belongs_to_a_builder():
    wanted = set()
    for name in filter(str.islower, set(models.__all__) - {"load_safetensors", "vgg11", "vgg13"}):
        with paddle.LazyGuard(), pytest.raises(download.DownloadError) as caught:
            getattr(models, name)(pretrained=True)
        wanted |= {url for url, _ in PUBLISHED.values() if url in str(caught.value)}
    assert len(wanted) == len(PUBLISHED)


def small_model(classes):
    return paddle.nn.Sequential(paddle.nn.BatchNorm1D(2), paddle.nn.Linear(2, classes))


def save_from_pytorch(path):
    vectors = {"weight": [1, 2], "bias": [0, 1], "running_mean": [1, 1], "running_var": [4, 4]}
    state = {f"0.{key}": paddle.to_tensor(value, "float16") for key, value in vectors.items()}
    state["0.num_batches_tracked"] = paddle.to_tensor(7)
    state |= {"1.weight": paddle.to_tensor([[1.0, 10], [0, 1]]), "1.bias": paddle.zeros([2])}
    paddle.save(state, path, safetensors=True)


def test_weights_from_pytorch():
    save_from_pytorch("folder/model.safetensors")
    models.load_safetensors(model := small_model(2), "folder")
    model.eval()
    np.testing.assert_allclose(model(paddle.to_tensor([[3.0, 3.0]])), [[31, 3]], rtol=1e-4)


def test_weights_that_do_not_fit_change_nothing():
    save_from_pytorch("model.safetensors")
    with pytest.raises(ValueError, match=r"1.weight is \[2, 2\], not \[2, 5\]"):
        models.load_safetensors(model := small_model(5), "model.safetensors")
    assert model[0].weight.tolist() == [1, 1]
    models.load_safetensors(model, "model.safetensors", skip=["1"])
    assert model[0].weight.tolist() == [1, 2]
    outer = paddle.nn.Sequential(("inner", small_model(2)))
    models.load_safetensors(outer, "model.safetensors", rename="inner.{}".format)
    assert outer.inner[1].weight.tolist() == [[1, 0], [10, 1]]
    with pytest.raises(FileNotFoundError, match="neither"):
        models.load_safetensors(model, "missing/model.safetensors")
