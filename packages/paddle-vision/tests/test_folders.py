"""Image folders as people keep them."""

import os
import warnings

import numpy as np
import pytest
from PIL import Image

import paddle
from paddle.vision import image_load, transforms
from paddle.vision.datasets import DatasetFolder, ImageFolder


@pytest.fixture(autouse=True)
def _restore_backend():
    yield
    paddle.vision.set_image_backend("pil")


def put(path, image=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(image, bytes):
        path.write_bytes(image)
    else:
        (image or Image.new("RGB", (6, 4), "red")).save(path, **options)
    return path


@pytest.fixture
def pets(tmp_path):
    for name in ("dog/b.JPG", "dog/a 1.jpeg", "dog/2024/c.Png", "猫/小猫.png", "cover.png"):
        put(tmp_path / name)
    for name in (".DS_Store", "dog/Thumbs.db", "dog/._b.JPG", "dog/notes.txt", "__MACOSX/x.png"):
        put(tmp_path / name, b"litter")
    put(tmp_path / ".ipynb_checkpoints" / "x.png")
    return tmp_path


def names(paths):
    return [os.path.basename(path) for path in paths]


def test_classes_and_order(pets):
    data = DatasetFolder(pets)
    assert data.class_to_idx == {"dog": 0, "猫": 1}
    assert names(path for path, _ in data.samples) == ["a 1.jpeg", "b.JPG", "c.Png", "小猫.png"]
    assert data.targets == [label for _, label in data] == [0, 0, 0, 1]
    assert names(ImageFolder(pets).samples) == [
        "cover.png",
        "a 1.jpeg",
        "b.JPG",
        "c.Png",
        "小猫.png",
    ]


def test_choosing_files(pets):
    assert names(ImageFolder(pets, extensions=[".JPEG"]).samples) == ["a 1.jpeg"]
    notes = DatasetFolder(pets, os.path.getsize, is_valid_file=lambda path: "notes" in path[-9:])
    assert list(notes) == [(6, 0)]


def test_links_are_followed_but_not_in_circles(pets):
    (pets / "dog" / "up").symlink_to(pets)
    (pets / "hound").symlink_to(pets / "dog" / "2024")
    assert DatasetFolder(pets).targets == [0, 0, 0, 1, 2]


def test_batches_from_workers(pets):
    data = DatasetFolder(
        pets, transform=transforms.Compose([transforms.Resize(2), transforms.ToTensor()])
    )
    [(images, labels)] = paddle.io.DataLoader(data, batch_size=4, num_workers=1)
    assert (list(images.shape), labels.tolist()) == ([4, 3, 2, 3], [0, 0, 0, 1])


@pytest.mark.parametrize("backend", ["pil", "cv2"])
@pytest.mark.parametrize(
    ("name", "image", "options", "colour"),
    [
        ("grey.jpg", Image.new("L", (6, 4), 90), {}, [90, 90, 90]),
        ("alpha.png", Image.new("RGBA", (6, 4), (1, 2, 3, 128)), {}, [1, 2, 3]),
        ("print.tif", Image.new("CMYK", (6, 4), (0, 255, 255, 0)), {}, [255, 0, 0]),
        ("palette.png", Image.new("P", (6, 4), (9, 8, 7)), {"transparency": b"\x80"}, [9, 8, 7]),
        ("fax.png", Image.new("1", (6, 4), 1), {}, [255, 255, 255]),
        ("deep.png", Image.new("I;16", (6, 4), 0x4000), {}, [64, 64, 64]),
        ("misnamed.jpg", Image.new("RGB", (6, 4), (1, 2, 3)), {"format": "PNG"}, [1, 2, 3]),
    ],
)
def test_every_mode_becomes_rgb(tmp_path, backend, name, image, options, colour):
    put(tmp_path / name, image, **options)
    paddle.vision.set_image_backend(backend)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        [loaded] = ImageFolder(tmp_path)[0]
    assert isinstance(loaded, np.ndarray) == (backend == "cv2")
    np.testing.assert_array_equal(loaded, np.full((4, 6, 3), colour, np.uint8), strict=True)


@pytest.mark.parametrize("kept", [0, 5, 700])
def test_a_corrupt_image_is_named(tmp_path, kept):
    path = put(tmp_path / "坏.jpg", Image.effect_noise((64, 64), 50))
    put(path, path.read_bytes()[:kept])
    with pytest.raises(OSError, match=r"坏.jpg"):
        ImageFolder(tmp_path)[0]


def test_a_failing_transform_names_the_file(pets):
    with pytest.raises(ValueError, match=r"(?s)cannot crop.*While loading .*a 1.jpeg"):
        DatasetFolder(pets, transform=transforms.RandomCrop(50))[0]


def test_folders_without_images(tmp_path):
    put(tmp_path / "flat.png")
    with pytest.raises(RuntimeError, match="in the 0 class directories"):
        DatasetFolder(tmp_path)
    with pytest.raises(RuntimeError, match="not a directory"):
        ImageFolder(tmp_path / "missing")


def test_image_load(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # Taken with the camera on its side.
    path = put(tmp_path / "照片.png", exif=exif)
    assert image_load(path).size == (6, 4)
    assert image_load(path, "cv2").tolist() == [[[0, 0, 255]] * 4] * 6
    assert image_load(path, "tensor")[:, 5, 3].tolist() == [255, 0, 0]
    with pytest.raises(ValueError, match="but is 'opencv'"):
        paddle.vision.set_image_backend("opencv")


def test_decode_jpeg(tmp_path):
    data = paddle.vision.ops.read_file(put(tmp_path / "a.jpg", Image.new("L", (6, 4), 90)))
    assert paddle.vision.ops.decode_jpeg(data).tolist() == [[[90] * 6] * 4]
    assert paddle.vision.ops.decode_jpeg(data, "rgb").tolist() == [[[90] * 6] * 4] * 3
    with pytest.raises(OSError, match="cannot read the image"):
        paddle.vision.ops.decode_jpeg(data[:9])
