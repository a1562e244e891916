"""Transforms against upstream's records. Running this file with upstream writes them again."""

import random
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import paddle
from paddle.vision import transforms as T
from paddle.vision.transforms import functional as F

RECORDS = Path(__file__).parent / "data" / "transforms.npz"

PIXELS = np.random.RandomState(0).randint(0, 256, (10, 14, 3)).astype("uint8")
IMAGES = {
    "p": lambda: Image.fromarray(PIXELS),
    "l": lambda: Image.fromarray(PIXELS[..., 0]),
    "a": PIXELS.copy,
    "g": PIXELS[..., 0].copy,
    "t": lambda: paddle.to_tensor(PIXELS.transpose(2, 0, 1) / np.float32(255)),
}
# No pixel centre maps exactly onto an edge, where the rounding in LAPACK would decide.
START, END = [[0, 0], [13, 0], [13, 9], [0, 9]], [[0, 2], [12, 1], [10, 8], [2, 9]]
MEAN, STD = [0.1, 0.2, 0.3], [0.5, 0.6, 0.7]

# Each call, and the keys of the images for which upstream's result is the right one.
CASES = {
    "resize": (lambda x: F.resize(x, 7), "plagt"),
    "resize_nearest": (T.Resize((5, 6), "nearest"), "pat"),
    "resize_bicubic": (T.Resize((13, 6), "bicubic"), "pat"),
    "resize_area": (T.Resize((5, 7), "area"), "at"),
    "resize_lanczos": (T.Resize(6, "lanczos"), "p"),
    "pad_colour": (T.Pad((1, 2, 3, 4), (9, 8, 7)), "pa"),
    "pad_level": (T.Pad((1, 2), 1), "lgt"),
    "pad_edge": (T.Pad(2, padding_mode="edge"), "plagt"),
    "pad_reflect": (T.Pad([1, 2, 3, 4], padding_mode="reflect"), "pat"),
    "pad_symmetric": (T.Pad(3, padding_mode="symmetric"), "pa"),
    "pad_negative": (T.Pad((-1, 2, 0, -3)), "pt"),
    "crop": (lambda x: F.crop(x, 8, 1, 5, 5), "pat"),
    "center_crop": (T.CenterCrop((5, 7)), "pat"),
    "center_crop_larger": (T.CenterCrop((13, 15)), "p"),
    "flips": (lambda x: F.vflip(F.crop(F.hflip(x), 1, 1, 4, 4)), "pat"),
    "rotate": (lambda x: F.rotate(x, 33), "pagt"),
    "rotate_expand": (lambda x: F.rotate(x, -50, "bilinear", True), "pat"),
    "rotate_center": (lambda x: F.rotate(x, 25, "bilinear", False, (2, 3), (1, 2, 3)), "pat"),
    "rotate_center_expand": (lambda x: F.rotate(x, 71, "bilinear", True, (2, 3)), "pat"),
    "affine": (lambda x: F.affine(x, 31, (1, 2), 1.5, (10, 5), "bilinear"), "pt"),
    "affine_fill": (lambda x: F.affine(x, 31, (1, 2), 0.5, 0, "bilinear", 1), "t"),
    "affine_center": (lambda x: F.affine(x, 31, (1, 2), 0.7, 10, center=(2, 3)), "p"),
    "affine_move": (lambda x: F.affine(x, 0, (1, -2), 1, 0), "pat"),
    "perspective": (lambda x: F.perspective(x, START, END), "pat"),
    "perspective_fill": (lambda x: F.perspective(x, START, END, "bilinear", (1, 2, 3)), "at"),
    "grey": (T.Grayscale(), "plat"),
    "grey_3": (T.Grayscale(3), "pat"),
    "brightness": (lambda x: F.adjust_brightness(x, 1.3), "plagt"),
    "contrast": (lambda x: F.adjust_contrast(x, 1.3), "plagt"),
    "saturation": (lambda x: F.adjust_saturation(x, 1.3), "plt"),
    "hue": (lambda x: F.adjust_hue(x, 0.2), "plat"),
    "hue_back": (lambda x: F.adjust_hue(x, -0.3), "pat"),
    "erase": (lambda x: F.erase(x, 1, 2, 3, 4, 1), "pat"),
    "to_tensor": (T.ToTensor(), "plagt"),
    "to_tensor_hwc": (T.ToTensor("HWC"), "pagt"),
    "transpose": (T.Transpose(), "plagt"),
    "normalize": (T.Normalize(MEAN, STD), "t"),
    "normalize_hwc": (T.Normalize(MEAN, STD, "HWC"), "pa"),
    "normalize_to_rgb": (T.Normalize(MEAN, STD, "HWC", True), "pa"),
    "normalize_grey": (T.Normalize([127.5], [127.5]), "lg"),
    "normalize_grey_hwc": (T.Normalize([127.5], [127.5], "HWC"), "lg"),
    "normalize_number": (T.Normalize(0.5, 2.0), "gt"),
    "random_crop": (T.RandomCrop(4, 1), "pat"),
    "random_crop_padded": (T.RandomCrop((13, 17), pad_if_needed=True), "pat"),
    "random_resized_crop": (T.RandomResizedCrop(4), "pat"),
    "random_resized_crop_middle": (T.RandomResizedCrop(4, (3, 4)), "pat"),
    "random_flips": (T.Compose([T.RandomHorizontalFlip(0.9), T.RandomVerticalFlip(0.7)]), "pat"),
    "random_rotation": (T.RandomRotation(30), "pat"),
    "random_affine": (T.RandomAffine(30, (0.3, 0.4), (0.5, 2), (1, 2, 3, 4)), "pt"),
    "random_perspective": (T.RandomPerspective(1.0, interpolation="bilinear"), "pat"),
    "random_erasing": (T.RandomErasing(1.0, value=(1, 2, 3)), "pat"),
    "random_erasing_noise": (T.RandomErasing(1.0, value="random"), "t"),
    "color_jitter": (T.ColorJitter(0.1, 0.2, 0.3, 0.4), "pt"),
    "color_jitter_ranges": (T.ColorJitter((0.5, 0.6), 0.5), "pat"),
}
PAIRS = [(case, kind) for case, (_, kinds) in CASES.items() for kind in kinds]


def apply(case, kind):
    random.seed(0)
    np.random.seed(0)
    paddle.seed(1)
    result = CASES[case][0](IMAGES[kind]())
    family = next(k for k in (Image.Image, np.ndarray, paddle.Tensor) if isinstance(result, k))
    return f"{case} {kind} {family.__name__}", np.array(result)


def assert_recorded(case, kind, levels):
    key, found = apply(case, kind)
    with np.load(RECORDS) as records:
        expected = records[key]
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    tolerance = levels if found.dtype == np.uint8 else 1e-4
    np.testing.assert_allclose(found.astype(float), expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize(("case", "kind"), PAIRS)
def test_like_upstream(case, kind):
    if kind in "ag":
        pytest.importorskip("cv2")
    assert_recorded(case, kind, levels=0 if kind in "pl" else 1)


@pytest.mark.parametrize(("case", "kind"), [pair for pair in PAIRS if pair[1] in "ag"])
def test_arrays_without_opencv(case, kind, monkeypatch):
    monkeypatch.setattr("paddle.vision.transforms._pictures.array.opencv", lambda: None)
    # OpenCV keeps a hue in one byte. A step of it is 6 levels, and it rounds twice.
    assert_recorded(case, kind, levels=12 if "hue" in case else 1)


if __name__ == "__main__":
    np.savez_compressed(RECORDS, **dict(apply(*pair) for pair in PAIRS))
