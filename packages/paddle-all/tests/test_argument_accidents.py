"""Mistakes get an error that names the value."""

import paddle
import paddle.nn.functional as F
from accidents import isolated, noise, refuses, same
from paddle import nn


def test_wrong_feature_count_names_both_sizes():
    with refuses(37, 23):
        nn.Linear(37, 2)(paddle.ones([4, 23])).numpy()


@isolated
def test_cross_entropy_label_out_of_range_is_named():
    with refuses(41):
        F.cross_entropy(paddle.ones([2, 10]), paddle.to_tensor([3, 41])).numpy()


@isolated
def test_nll_loss_label_out_of_range_is_named():
    with refuses(41):
        F.nll_loss(paddle.ones([2, 10]), paddle.to_tensor([3, 41])).numpy()


@isolated
def test_image_smaller_than_the_kernel_is_an_error():
    with refuses((11, 6)):
        nn.Conv2D(1, 2, 11)(paddle.ones([1, 1, 6, 6])).numpy()


@isolated
def test_ctc_input_length_beyond_the_sequence_is_an_error():
    """Passing the image width instead of the number of time steps."""
    with refuses(320):
        F.ctc_loss(
            paddle.to_tensor(noise(40, 1, 5)),
            paddle.to_tensor([[1, 2]], "int32"),
            paddle.to_tensor([320], "int64"),
            paddle.to_tensor([2], "int64"),
        ).numpy()


@isolated
def test_impossible_allocation_is_recoverable():
    with refuses(("memory", "alloc"), kinds=(MemoryError, RuntimeError)):
        (paddle.ones([10**6, 1]) + paddle.ones([1, 10**6])).numpy()
    same(paddle.ones([2]) + 1, [2, 2])
