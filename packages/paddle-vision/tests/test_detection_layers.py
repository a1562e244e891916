"""The detection layers, and the cases in which upstream is no reference."""

import numpy as np
import pytest

import paddle
from paddle.nn import functional as F
from paddle.vision import ops

ONE = paddle.to_tensor([1])
BOXES = paddle.to_tensor([[0.0, 0, 4, 4], [0, 0, 4, 3], [5, 5, 6, 6], [7, 7, 9, 9]])


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_a_deformable_convolution_without_offsets_is_an_ordinary_one(dtype):
    layer = ops.DeformConv2D(
        4, 6, (3, 2), 2, 1, (1, 2), 2, 2, bias_attr=paddle.nn.initializer.Normal()
    )
    x = paddle.rand([2, 4, 7, 8])
    expected = F.conv2d(x, layer.weight, layer.bias, 2, 1, (1, 2), 2)
    found = layer.to(dtype=dtype)(x.astype(dtype), paddle.zeros([2, 24, 4, 4], dtype))
    np.testing.assert_allclose(found, expected, atol=1e-5 if dtype == "float32" else 1e-2)


def test_a_deformable_convolution_of_no_images():
    found = ops.DeformConv2D(2, 3, 1)(paddle.zeros([0, 2, 4, 4]), paddle.zeros([0, 2, 4, 4]))
    assert found.shape == [0, 3, 4, 4]


@pytest.mark.parametrize(
    ("layer", "function"),
    [(ops.RoIAlign, ops.roi_align), (ops.RoIPool, ops.roi_pool), (ops.PSRoIPool, ops.psroi_pool)],
)
def test_pooling_layers(layer, function):
    inputs = paddle.rand([1, 4, 6, 6]), BOXES, 4 * ONE
    assert layer(2, 0.5)(*inputs).equal_all(function(*inputs, 2, 0.5))


@pytest.mark.parametrize("function", [ops.roi_align, ops.roi_pool, ops.psroi_pool])
@pytest.mark.parametrize("far", [1e9, 1e30, -1e30, np.inf, np.nan])
def test_absurd_boxes_give_finite_values(function, far):
    boxes = paddle.to_tensor([[0, 0, far, far], [-far, -far, far, far], [far, far, 3, 3]])
    found = function(paddle.ones([1, 4, 5, 5]), boxes, 3 * ONE, 2).numpy()
    assert ((found >= 0) & (found < 1.001)).all()


def test_the_gradient_of_a_box_smaller_than_a_pixel():
    x = paddle.zeros([1, 1, 1, 3])
    x.stop_gradient = False
    ops.roi_align(x, paddle.to_tensor([[0.625, 0.25, 0.875, 0.75]]), ONE, 1).backward()
    assert x.grad.flatten().tolist() == [0.75, 0.25, 0]


def test_nms_honours_every_argument():
    scores, groups = paddle.to_tensor([0.1, 0.2, 0.4, 0.3]), paddle.to_tensor([0, 1, 0, 2])
    assert ops.nms(BOXES, 0.5, scores, top_k=2).tolist() == [2, 3]
    assert ops.nms(BOXES, 0.5, top_k=9).tolist() == [0, 2, 3]
    assert ops.nms(BOXES, 0.5, None, groups, [0, 1]).tolist() == [0, 1, 2]


def test_yolo_loss_is_the_same_for_a_transposed_image():
    head, box = paddle.randn([1, 6, 2, 5]), paddle.to_tensor([[[0.7, 0.3, 0.2, 0.5]]])
    swap, label = [1, 0, 3, 2, 4, 5], paddle.to_tensor([[0]])
    wide = ops.yolo_loss(head, box, label, [6, 9], [0], 1, 0.3, 8)
    tall = ops.yolo_loss(
        head[:, swap].transpose([0, 1, 3, 2]), box[..., swap[:4]], label, [9, 6], [0], 1, 0.3, 8
    )
    np.testing.assert_allclose(wide, tall, rtol=1e-5)


def test_yolo_loss_without_true_boxes():
    nothing = paddle.zeros([1, 0, 4]), paddle.zeros([1, 0], "int32")
    loss = ops.yolo_loss(paddle.zeros([1, 6, 2, 2]), *nothing, [6, 9], [0], 1, 0.7, 8)
    np.testing.assert_allclose(loss, [4 * np.log(2)], rtol=1e-6)
