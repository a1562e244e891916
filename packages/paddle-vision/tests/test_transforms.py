"""What upstream's records cannot show: agreement between the kinds of image, and refusals."""

import pickle

import numpy as np
import pytest
from PIL import Image

import paddle
from paddle.vision import transforms as T

PIXELS = np.random.default_rng(0).integers(0, 256, (10, 14, 3), np.uint8)
PHOTO, TENSOR = Image.fromarray(PIXELS), paddle.to_tensor(PIXELS.transpose(2, 0, 1))


@pytest.mark.parametrize(
    "transform",
    [
        lambda x: T.affine(x, 31, (1, 2), 0.73, (10, 4), fill=(9, 8, 7), center=(2.2, 3.1)),
        lambda x: T.affine(x, 180, (0, 0), 1, 0),
        T.Pad((1, 2), 5),
        T.Pad(2, (1, 2, 3)),
        T.Pad(3, padding_mode="symmetric"),
        T.CenterCrop((13, 9)),
    ],
)
def test_the_kinds_of_image_agree(transform):
    expected = np.asarray(transform(PHOTO))
    np.testing.assert_array_equal(transform(PIXELS), expected, strict=True)
    np.testing.assert_array_equal(
        transform(TENSOR).numpy().transpose(1, 2, 0), expected, strict=True
    )


EVERY_KIND = T.Compose(
    [
        T.RandomCrop(9, 1, padding_mode="reflect"),
        T.RandomHorizontalFlip(1),
        T.RandomRotation(20, fill=3),
        T.RandomAffine(20, (0.1, 0.1)),
        T.RandomPerspective(1),
        T.RandomErasing(1, value="random"),
        T.RandomResizedCrop(6, interpolation="nearest"),
    ]
)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "CMYK", "I", "F"])
def test_pillow_modes_are_kept(mode):
    result = pickle.loads(pickle.dumps(EVERY_KIND))(PHOTO.convert(mode))
    assert (result.mode, result.size) == (mode, (6, 6))


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float32", "float16", "bool"])
@pytest.mark.parametrize("channels", [(), (1,), (7,)])
def test_array_dtypes_and_channels_are_kept(dtype, channels):
    result = EVERY_KIND(np.ones((10, 14, *channels), dtype))
    assert (result.dtype, result.shape) == (dtype, (6, 6, *channels))


def test_a_batch_of_tensors_is_like_each_of_them():
    batch = paddle.rand([2, 3, 6, 7])
    steps = T.Compose(
        [
            T.Resize(4),
            T.ColorJitter(contrast=(2, 2)),
            T.HueTransform((0.1, 0.1)),
            T.Pad(1),
            T.RandomRotation((9, 9)),
        ]
    )
    np.testing.assert_allclose(steps(batch)[1], steps(batch[1]), atol=1e-6)


def test_gradients_flow_through_tensors():
    x = paddle.full([3, 4, 4], 0.25)
    x.stop_gradient = False
    T.normalize(T.pad(T.adjust_brightness(T.hflip(x), 2), 1), [0.5], [0.25]).sum().backward()
    np.testing.assert_allclose(x.grad, np.full((3, 4, 4), 8))


@pytest.mark.parametrize("copy", [PHOTO.copy, PIXELS.copy, TENSOR.clone])
@pytest.mark.parametrize("inplace", [False, True])
def test_erasing_in_place_only_if_asked(copy, inplace):
    assert not np.any(np.array(T.erase(image := copy(), 0, 0, 10, 14, 0, inplace)))
    assert np.any(np.array(image)) != inplace


def test_to_rgb_reverses_the_channels():
    expected = np.float32(PIXELS[..., ::-1]).transpose(2, 0, 1)
    for image in (TENSOR, TENSOR.numpy()):
        np.testing.assert_array_equal(T.normalize(image, 0, 1, to_rgb=True), expected)


def test_sixteen_bit_pixels_keep_their_values():
    assert T.to_tensor(Image.new("I;16", (1, 1), 40_000)).tolist() == [[[40_000]]]


def test_items_share_the_parameters_of_a_call():
    class Shift(T.BaseTransform):
        def _get_params(self, inputs):
            return len(inputs)

        def _apply_image(self, image):
            return image + self.params

        def _apply_boxes(self, boxes):
            return boxes - self.params

    assert Shift(["image", "boxes"])((10, 20, "label")) == (13, 17, "label")


@pytest.mark.parametrize(
    ("call", "kind", "pattern"),
    [
        (lambda: T.resize([[1]], 2), TypeError, "but is a list"),
        (lambda: T.resize(PIXELS, 0), ValueError, "positive"),
        (lambda: T.resize(PIXELS[:0], 2), ValueError, "empty image"),
        (lambda: T.resize(PHOTO, 2, "area"), KeyError, "but is 'area'"),
        (lambda: T.Resize((1, 2, 3)), AssertionError, "size"),
        (lambda: T.pad(PIXELS, 1, (1, 2)), ValueError, "1 or 3 values"),
        (lambda: T.pad(PIXELS, -6), ValueError, "more than all"),
        (lambda: T.Pad(1, 0, "wrap"), AssertionError, "but is 'wrap'"),
        (lambda: T.rotate(PIXELS, float("nan")), ValueError, "finite"),
        (lambda: T.perspective(PIXELS, [(0, 0)], [(0, 0)]), ValueError, "four"),
        (lambda: T.Normalize(0.5, 0.5)(PHOTO), ValueError, "ToTensor missing"),
        (lambda: T.normalize(TENSOR, 0, 0), ValueError, "zero"),
        (lambda: T.ColorJitter(hue=0.7), ValueError, "0.7"),
        (lambda: T.RandomHorizontalFlip(2), AssertionError, "but is 2"),
        (lambda: T.RandomErasing(1, value=(1, 2))(PIXELS), ValueError, "1 or 3 numbers"),
        (lambda: T.Resize(2, keys=["depth"]), NotImplementedError, "_apply_depth"),
        (
            lambda: T.Compose([T.ToTensor(), T.RandomCrop(20)])(PHOTO),
            ValueError,
            r"transforms\[1\]",
        ),
    ],
)
def test_refusals(call, kind, pattern):
    with pytest.raises(kind, match=pattern):
        call()
