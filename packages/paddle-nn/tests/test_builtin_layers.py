"""The layers over `nn.functional`: what they pass on, keep and print."""

import copy
import pickle

import numpy as np
import pytest

import paddle
import paddle.nn.functional as F
from paddle import nn


def noise(*shape):
    return paddle.to_tensor(np.random.default_rng(shape).standard_normal(shape), "float32")


def same(actual, expected, atol=1e-6):
    np.testing.assert_allclose(np.asarray(actual), np.asarray(expected), rtol=1e-5, atol=atol)


def gradient(function, x):
    x = paddle.to_tensor(x, stop_gradient=False)
    function(x).sum().backward()
    return x.grad.tolist()


LINE, IMAGE, VOLUME = (2, 4, 7), (2, 4, 6, 8), (2, 4, 4, 5, 6)
WINDOW = {"kernel_size": 3, "stride": 2, "padding": 1, "ceil_mode": True}
PATCH = {"kernel_sizes": 2, "dilations": [1, 2], "paddings": [1, 0], "strides": [2, 1]}

# A layer, the function that takes the same keywords, an input shape, and unusual settings.
WRAPPERS = [
    (nn.LeakyReLU, F.leaky_relu, LINE, {"negative_slope": 0.3}),
    (nn.ThresholdedReLU, F.thresholded_relu, LINE, {"threshold": 0.2, "value": 3.0}),
    (nn.Hardtanh, F.hardtanh, LINE, {"min": -0.2, "max": 0.4}),
    (nn.Hardshrink, F.hardshrink, LINE, {"lambd": 0.9}),
    (nn.Softshrink, F.softshrink, LINE, {"lambd": 0.9}),
    (nn.ELU, F.elu, LINE, {"alpha": 0.3}),
    (nn.CELU, F.celu, LINE, {"alpha": 0.3}),
    (nn.SELU, F.selu, LINE, {"scale": 2.0, "alpha": 0.3}),
    (nn.GELU, F.gelu, LINE, {"approximate": True}),
    (nn.Softplus, F.softplus, LINE, {"beta": 2, "threshold": 1}),
    (nn.Softmax, F.softmax, LINE, {"axis": 1}),
    (nn.LogSoftmax, F.log_softmax, LINE, {"axis": 1}),
    (nn.GLU, F.glu, LINE, {"dim": 1}),
    (nn.Maxout, F.maxout, IMAGE, {"groups": 2, "axis": 3}),
    (nn.MaxPool1D, F.max_pool1d, LINE, WINDOW | {"return_mask": True}),
    (nn.MaxPool2D, F.max_pool2d, IMAGE, WINDOW | {"data_format": "NHWC"}),
    (nn.MaxPool3D, F.max_pool3d, VOLUME, WINDOW | {"return_mask": True}),
    (nn.AvgPool1D, F.avg_pool1d, LINE, WINDOW | {"exclusive": False}),
    (nn.AvgPool2D, F.avg_pool2d, IMAGE, WINDOW | {"exclusive": False, "divisor_override": 2}),
    (nn.AvgPool3D, F.avg_pool3d, VOLUME, WINDOW | {"data_format": "NDHWC"}),
    (nn.LPPool1D, F.lp_pool1d, LINE, WINDOW | {"norm_type": 2, "data_format": "NLC"}),
    (nn.LPPool2D, F.lp_pool2d, IMAGE, WINDOW | {"norm_type": 4}),
    (nn.AdaptiveAvgPool1D, F.adaptive_avg_pool1d, LINE, {"output_size": 3}),
    (nn.AdaptiveAvgPool2D, F.adaptive_avg_pool2d, IMAGE, {"output_size": 3, "data_format": "NHWC"}),
    (
        nn.AdaptiveMaxPool3D,
        F.adaptive_max_pool3d,
        VOLUME,
        {"output_size": 3, "return_indices": True},
    ),
    (
        nn.FractionalMaxPool2D,
        F.fractional_max_pool2d,
        IMAGE,
        {"output_size": 3, "kernel_size": 2, "random_u": 0.7, "return_mask": True},
    ),
    (
        nn.LocalResponseNorm,
        F.local_response_norm,
        IMAGE,
        {"size": 3, "alpha": 0.5, "beta": 0.6, "k": 2.0, "data_format": "NHWC"},
    ),
    (nn.Unfold, F.unfold, IMAGE, PATCH),
    (nn.Fold, F.fold, (2, 4, 6), PATCH | {"output_sizes": [4, 4]}),
    (
        nn.Upsample,
        F.interpolate,
        IMAGE,
        {
            "scale_factor": 1.4,
            "mode": "bilinear",
            "align_mode": 1,
            "data_format": "NHWC",
            "recompute_scale_factor": True,
        },
    ),
    (nn.UpsamplingNearest2D, F.interpolate, IMAGE, {"size": [3, 9], "data_format": "NHWC"}),
    (nn.PixelShuffle, F.pixel_shuffle, IMAGE, {"upscale_factor": 2, "data_format": "NHWC"}),
    (nn.PixelUnshuffle, F.pixel_unshuffle, IMAGE, {"downscale_factor": 2, "data_format": "NHWC"}),
    (nn.ChannelShuffle, F.channel_shuffle, IMAGE, {"groups": 2, "data_format": "NHWC"}),
    (nn.ZeroPad2D, F.zeropad2d, IMAGE, {"padding": [1, 0, 2, 3], "data_format": "NHWC"}),
    (nn.Dropout, F.dropout, IMAGE, {"p": 0.3, "axis": [1, 2], "mode": "downscale_in_infer"}),
    (nn.Dropout2D, F.dropout2d, IMAGE, {"p": 0.3, "data_format": "NHWC"}),
    (nn.AlphaDropout, F.alpha_dropout, IMAGE, {"p": 0.3}),
    (nn.RReLU, F.rrelu, IMAGE, {"lower": 0.5, "upper": 0.9}),
]


@pytest.mark.parametrize(
    "kind, function, shape, settings", WRAPPERS, ids=[row[0].__name__ for row in WRAPPERS]
)
def test_a_layer_passes_every_setting_to_its_function(kind, function, shape, settings):
    x, layer = noise(*shape), pickle.loads(pickle.dumps(kind(**settings)))
    paddle.seed(1)
    actual = layer(x)
    paddle.seed(1)
    expected = function(x, **settings)
    if not isinstance(expected, tuple):
        actual, expected = [actual], [expected]
    for ours, theirs in zip(actual, expected, strict=True):
        same(ours, theirs)


@pytest.mark.parametrize(
    "function, expected",
    [
        (F.relu, [0, 0, 1]),
        (F.hardtanh, [0, 1, 0]),
        (lambda x: F.leaky_relu(x, 0.5), [0.5, 1, 1]),
        (lambda x: F.prelu(x, paddle.to_tensor([0.5])), [0.5, 0.5, 1]),
        (lambda x: F.hardsigmoid(x, 0.5), [0, 0.5, 0]),
        (lambda x: F.hardshrink(x, 1.0), [1, 0, 1]),
        (lambda x: F.softshrink(x, 1.0), [0, 0, 0]),
    ],
)
def test_gradients_at_kinks(function, expected):
    assert gradient(function, [-1.0, 0.0, 1.0]) == expected


@pytest.mark.parametrize(
    "make, text",
    [
        (
            lambda: nn.Linear(3, 4, name="head"),
            "in_features=3, out_features=4, dtype=float32, name=head",
        ),
        (lambda: nn.Conv2D(2, 4, 3), "2, 4, kernel_size=[3, 3], data_format=NCHW"),
        (
            lambda: nn.Conv1DTranspose(2, 4, 3, 2, "same", 1, 2),
            "2, 4, kernel_size=[3], stride=[2], padding=same, output_padding=1, "
            "groups=2, data_format=NCL",
        ),
        (lambda: nn.BatchNorm2D(4), "num_features=4, momentum=0.9, epsilon=1e-05"),
        (lambda: nn.MaxPool2D(3), "kernel_size=3, stride=None, padding=0"),
        (lambda: nn.Dropout(), "p=0.5, axis=None, mode=upscale_in_train, inplace=False"),
        (lambda: nn.ReLU(), ""),
    ],
)
def test_extra_repr(make, text):
    assert make().extra_repr() == text


@pytest.mark.parametrize(
    "make, state",
    [
        (lambda: nn.Linear(3, 4), {"weight": [3, 4], "bias": [4]}),
        (lambda: nn.Bilinear(2, 3, 4), {"weight": [4, 2, 3], "bias": [1, 4]}),
        (lambda: nn.Conv2D(4, 6, [3, 1], groups=2, bias=False), {"weight": [6, 2, 3, 1]}),
        (lambda: nn.Conv2DTranspose(4, 6, 2, groups=2), {"weight": [4, 3, 2, 2], "bias": [6]}),
        (lambda: nn.BatchNorm(2), {"weight": [2], "bias": [2], "_mean": [2], "_variance": [2]}),
        (
            lambda: nn.BatchNorm1D(2, weight_attr=False),
            {"bias": [2], "_mean": [2], "_variance": [2]},
        ),
        (lambda: nn.InstanceNorm2D(2), {"scale": [2], "bias": [2]}),
        (lambda: nn.LayerNorm([2, 3], bias=False), {"weight": [6]}),
        (lambda: nn.GroupNorm(1, 2, affine=False), {}),
        (lambda: nn.PReLU(3), {"_weight": [3]}),
        (lambda: nn.SpectralNorm([2, 3, 4], 1), {"weight_u": [3], "weight_v": [8]}),
    ],
)
def test_state_keys_and_shapes(make, state):
    layer = copy.deepcopy(make())
    assert [(key, value.shape) for key, value in layer.state_dict().items()] == list(state.items())


def test_convolutions_start_from_normal_weights_scaled_by_all_input_channels():
    paddle.seed(1)
    weight = nn.Conv2D(4, 2, 3, groups=2).weight
    paddle.seed(1)
    same(weight, paddle.randn(weight.shape) * (2 / 36) ** 0.5)


@pytest.mark.parametrize("mode", ["reflect", "replicate", "circular"])
def test_padding_mode(mode):
    layer, x = nn.Conv2D(8, 3, 3, padding=2, padding_mode=mode, data_format="NHWC"), noise(*IMAGE)
    padded = F.pad(x, [2] * 4, mode, data_format="NHWC")
    same(layer(x), F.conv2d(padded, layer.weight, layer.bias, data_format="NHWC"))


def test_output_size_overrides_the_layers_output_padding():
    layer = nn.Conv1DTranspose(4, 1, 3, 2, output_padding=1)
    assert layer(noise(*LINE)).shape == [2, 1, 16]
    assert layer(noise(*LINE), output_size=[15]).shape == [2, 1, 15]


def test_an_image_smaller_than_the_kernel_is_an_error():
    with pytest.raises(ValueError, match=r"11.*6|6.*11"):
        nn.Conv2D(1, 2, 11)(paddle.ones([1, 1, 6, 6]))


def test_an_empty_batch_gives_zero_gradients_and_leaves_the_statistics():
    model = nn.Sequential(
        nn.Conv2D(3, 4, 3),
        nn.BatchNorm2D(4),
        nn.ReLU(),
        nn.MaxPool2D(2),
        nn.GroupNorm(2, 4),
        nn.Upsample(scale_factor=2, mode="bilinear"),
        nn.AdaptiveAvgPool2D(1),
        nn.Flatten(),
        nn.Dropout(),
        nn.LayerNorm(4),
        nn.Linear(4, 2),
    )
    result = model(paddle.zeros([0, 3, 6, 6]))
    result.sum().backward()
    assert result.shape == [0, 2]
    for parameter in model.parameters():
        if parameter.trainable:
            same(parameter.grad, np.zeros(parameter.shape))
    same(model[1]._variance, np.ones(4))


@pytest.mark.parametrize(
    "make, training, learns",
    [
        (lambda: nn.BatchNorm1D(4), True, True),
        (lambda: nn.BatchNorm1D(4), False, False),
        (lambda: nn.BatchNorm1D(4, use_global_stats=True), True, False),
        (lambda: nn.BatchNorm1D(4, use_global_stats=False), False, True),
        (lambda: nn.SyncBatchNorm(4), True, True),
        (lambda: nn.BatchNorm(4), True, True),
        (lambda: nn.BatchNorm(4), False, False),
        (lambda: nn.BatchNorm(4, is_test=True), True, False),
        (lambda: nn.BatchNorm(4, trainable_statistics=True), False, True),
    ],
)
def test_when_batch_norm_tracks_the_batch(make, training, learns):
    layer, x = make(), noise(*LINE)
    layer.training = training
    layer(x)
    same(layer._mean, 0.1 * x.numpy().mean((0, 2)) * learns)
    same(layer._variance, 1 + 0.1 * (x.numpy().var((0, 2)) - 1) * learns)


def test_batch_norm_passes_a_lone_value_through():
    layer, x = nn.BatchNorm1D(3), noise(1, 3)
    same(layer(x), x)
    same(layer._variance, np.ones(3))


def test_conversion_to_sync_batch_norm_shares_the_state():
    model = nn.Sequential(nn.Sequential(nn.BatchNorm2D(4, bias_attr=False)), nn.BatchNorm(4))
    model.eval()
    before = list(map(id, model.parameters()))
    converted = nn.SyncBatchNorm.convert_sync_batchnorm(model)
    assert [type(converted[0][0]), type(converted[1])] == [nn.SyncBatchNorm, nn.BatchNorm]
    assert list(map(id, converted.parameters())) == before
    assert not converted[0][0].training


def test_a_pooling_window_past_the_input_averages_to_zero():
    x = paddle.to_tensor([[[1.0, 2.0, 4.0]]])
    assert F.avg_pool1d(x, 2, 2, 1, ceil_mode=True).tolist() == [[[1.0, 3.0, 0.0]]]


@pytest.mark.parametrize("mode", ["nearest", "bilinear", "bicubic"])
def test_resizing_keeps_a_flat_integer_image_flat(mode):
    resized = F.interpolate(paddle.full([1, 1, 7, 5], 255, "uint8"), [23, 11], mode=mode)
    assert resized.dtype == paddle.uint8
    assert np.unique(resized.numpy()).tolist() == [255]


def test_resizing_spreads_an_infinity_only_to_its_neighbours():
    x = paddle.to_tensor([[[0.0, 2.0, np.inf]]])
    assert F.interpolate(x, [5], mode="linear", align_corners=True).tolist() == [
        [[0, 1, 2, np.inf, np.inf]]
    ]


def test_images_stay_channels_last_in_memory():
    x = noise(2, 8, 6, 4).transpose([0, 3, 1, 2])
    for layer in (
        nn.Conv2D(4, 4, 1),
        nn.BatchNorm2D(4),
        nn.PReLU(4),
        nn.Pad2D(1),
        nn.MaxPool2D(2),
        nn.Upsample(scale_factor=2),
    ):
        assert layer(x).strides[1] == 1, layer


def test_group_norm_of_data_far_from_zero():
    x = noise(1, 2, 8, 8) + 3000
    exact = x.numpy().astype("float64")
    same(nn.GroupNorm(1, 2)(x), (exact - exact.mean()) / exact.std(), atol=0.02)


def test_spectral_norm_converges_to_the_greatest_singular_value():
    paddle.seed(1)
    weight = noise(3, 4, 2)
    matrix = weight.numpy().swapaxes(0, 1).reshape(4, 6)
    same(nn.SpectralNorm([3, 4, 2], 1, 200)(weight), weight / np.linalg.norm(matrix, 2), atol=1e-4)


def test_embedding_gradients_skip_padding_and_can_be_averaged():
    ids = paddle.to_tensor([0, 2, 2, 1])
    for averaged, expected in ((False, [1, 0, 2]), (True, [1, 0, 1])):
        layer = nn.Embedding(3, 1, padding_idx=-2, scale_grad_by_freq=averaged)
        layer(ids).sum().backward()
        assert layer.weight[1].item() == 0
        assert layer.weight.grad.flatten().tolist() == expected


def test_dropout_sends_the_gradient_through_the_kept_elements():
    x = paddle.ones([200])
    x.stop_gradient = False
    result = nn.Dropout(0.25)(x)
    result.sum().backward()
    same(x.grad, result)


@pytest.mark.parametrize("layer", [nn.Dropout(inplace=True), nn.Silu(inplace=True)])
def test_inplace_layers_return_their_input_and_keep_its_gradient(layer):
    leaf = paddle.full([50], 30.0)
    leaf.stop_gradient = False
    x = leaf * 1
    assert layer(x) is x
    x.sum().backward()
    same(leaf.grad, x / 30)


@pytest.mark.parametrize(
    "make, kind, pattern",
    [
        (lambda: nn.Conv2D(3, 4, 3, groups=2), ValueError, "groups"),
        (lambda: nn.Conv2D(3, 4, [3, 3, 3]), ValueError, "kernel_size"),
        (lambda: nn.Conv2D(3, 4, 3, padding_mode="edge"), ValueError, "edge"),
        (lambda: nn.Conv2D(3, 4, 3, padding=[1, 2], padding_mode="reflect"), TypeError, "one int"),
        (lambda: nn.Conv2D(3, 4, 3, weight_attr=False), AssertionError, "weight_attr"),
        (lambda: nn.Embedding(0, 2), ValueError, "positive"),
        (lambda: nn.Embedding(3, 2, 3), ValueError, "padding_idx"),
        (lambda: nn.BatchNorm2D(4)(noise(*LINE)), ValueError, "4 axes"),
        (lambda: nn.BatchNorm(4, act="rely"), ValueError, "rely"),
        (lambda: nn.LayerNorm(4, eps=0.1, epsilon=0.1), TypeError, "only one"),
    ],
)
def test_misuse(make, kind, pattern):
    with pytest.raises(kind, match=pattern):
        make()
