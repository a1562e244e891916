"""Images go to the current device, and operators follow their operands."""

import numpy as np
import pytest

import paddle
from paddle.vision import ops, transforms

pytestmark = pytest.mark.gpu


def test_transforms():
    with paddle.device.device_guard("gpu"):
        image = transforms.to_tensor(np.uint8([[0, 255]]))
    with paddle.device.device_guard("cpu"):
        result = transforms.pad(transforms.normalize(image, [0.5], [0.5]), [1, 0], 0, "edge")
    assert result.is_cuda and result.tolist() == [[[-1, -1, 1, 1]]]


@pytest.mark.parametrize(("current", "home"), [("cpu", "gpu"), ("gpu", "cpu")])
def test_suppression(current, home):
    boxes = paddle.to_tensor([[0, 0, 2, 2], [0, 0, 2, 2.1], [5, 5, 6, 6]], place=home)
    with paddle.device.device_guard(current):
        kept = ops.nms(boxes, 0.5)
    assert kept.place == boxes.place and kept.tolist() == [0, 2]
