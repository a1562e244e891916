"""Loss layers, and what the operator table cannot say about losses."""

import numpy as np
import pytest

import paddle
import paddle.nn.functional as F
from optable import integers, normal, uniform
from paddle import nn


def tensors(*arrays):
    return [paddle.to_tensor(each) for each in arrays]


def gradient(function, values):
    x = paddle.to_tensor(values, stop_gradient=False)
    function(x).sum().backward()
    return x.grad.numpy()


X, P, Q = normal(3, 4), uniform(3, 4), uniform(3, 4, seed=1)
CLASSES, SIGNS, WEIGHT = np.array([0, 3, 1]), np.array([1.0, -1.0, -1.0]), uniform(4)
LENGTHS = np.array([3]), np.array([2])
LAYERS = [
    (
        "CrossEntropyLoss",
        F.cross_entropy,
        (X.T, CLASSES),
        {"weight": WEIGHT, "ignore_index": 3, "axis": 0, "label_smoothing": 0.1},
    ),
    ("CrossEntropyLoss", F.cross_entropy, (P, Q), {"soft_label": True, "use_softmax": False}),
    ("NLLLoss", F.nll_loss, (X, CLASSES), {"weight": WEIGHT, "ignore_index": 3}),
    ("BCELoss", F.binary_cross_entropy, (P, Q), {"weight": WEIGHT}),
    (
        "BCEWithLogitsLoss",
        F.binary_cross_entropy_with_logits,
        (X, P),
        {"weight": WEIGHT, "pos_weight": Q},
    ),
    ("SoftMarginLoss", F.soft_margin_loss, (X, P), {}),
    ("MultiLabelSoftMarginLoss", F.multi_label_soft_margin_loss, (X, P), {"weight": WEIGHT}),
    ("MSELoss", F.mse_loss, (X, P), {}),
    ("L1Loss", F.l1_loss, (X, P), {}),
    ("SmoothL1Loss", F.smooth_l1_loss, (X, P), {"delta": 0.5, "is_huber": False}),
    ("KLDivLoss", F.kl_div, (X, P), {"log_target": True}),
    (
        "PoissonNLLLoss",
        F.poisson_nll_loss,
        (P, 4 * Q),
        {"log_input": False, "full": True, "epsilon": 0.1},
    ),
    ("GaussianNLLLoss", F.gaussian_nll_loss, (X, P, Q), {"full": True, "epsilon": 0.5}),
    ("MarginRankingLoss", F.margin_ranking_loss, (X, P, Q), {"margin": 0.5}),
    ("HingeEmbeddingLoss", F.hinge_embedding_loss, (P[:, 0], SIGNS), {"margin": 2.0}),
    ("CosineEmbeddingLoss", F.cosine_embedding_loss, (P, Q, SIGNS), {"margin": 0.2}),
    (
        "TripletMarginLoss",
        F.triplet_margin_loss,
        (X, P, Q),
        {"margin": 2.0, "p": 1, "epsilon": 0.1, "swap": True},
    ),
    (
        "TripletMarginWithDistanceLoss",
        F.triplet_margin_with_distance_loss,
        (X, P, Q),
        {"distance_function": paddle.dist, "margin": 2.0, "swap": True},
    ),
    (
        "MultiMarginLoss",
        F.multi_margin_loss,
        (X, CLASSES),
        {"p": 2, "margin": 0.5, "weight": WEIGHT},
    ),
    ("MultiLabelMarginLoss", F.multi_label_margin_loss, (X, integers(3, 4, low=-1, high=4)), {}),
    (
        "CTCLoss",
        F.ctc_loss,
        (X[:, None], np.array([[1, 2]]), *LENGTHS),
        {"blank": 3, "zero_infinity": True},
    ),
    (
        "RNNTLoss",
        F.rnnt_loss,
        (normal(1, 3, 3, 4), np.array([[1, 2]]), *LENGTHS),
        {"blank": 3, "fastemit_lambda": 0.5},
    ),
]
each_layer = pytest.mark.parametrize(
    ("name", "function", "inputs", "settings"), LAYERS, ids=[each[0] for each in LAYERS]
)


@each_layer
def test_layer_passes_every_setting_to_its_function(name, function, inputs, settings):
    settings = {
        key: paddle.to_tensor(value) if isinstance(value, np.ndarray) else value
        for key, value in settings.items()
    }
    layer = getattr(nn, name)(**settings, reduction="none")
    expected = function(*tensors(*inputs), **settings, reduction="none")
    assert layer(*tensors(*inputs)).tolist() == expected.tolist()
    assert not layer.state_dict()


@each_layer
def test_empty_batch_costs_nothing(name, function, inputs, settings):
    inputs = [each[:0] for each in inputs]
    if name == "CTCLoss":
        inputs[0] = normal(3, 0, 4)
    if "axis" in settings:
        inputs[0] = X[:0]
    first, *rest = tensors(*inputs)
    first.stop_gradient = False
    loss = (
        function(first, *rest, reduction="sum", soft_label=True)
        if "soft_label" in settings
        else function(first, *rest, reduction="sum")
    )
    loss.backward()
    assert loss.item() == 0
    assert first.grad.shape == first.shape


def test_unknown_reduction_is_refused_when_the_layer_is_made():
    with pytest.raises(ValueError, match="'batchmean'"):
        nn.MSELoss("batchmean")


def test_cross_entropy_takes_pytorchs_keywords():
    x, label = tensors(X, CLASSES)
    assert (
        nn.CrossEntropyLoss()(input=x, target=label).item()
        == F.cross_entropy(x, target=label).item()
    )


def test_confidently_wrong_prediction_is_not_clipped():
    assert F.cross_entropy(*tensors([[150.0, 0.0, -30.0]], [2])).item() == 180


def test_masked_class_with_a_zero_soft_label_costs_nothing():
    logits, label = [[-np.inf, 1.0]], paddle.to_tensor([[0.0, 1.0]])
    assert F.cross_entropy(paddle.to_tensor(logits), label, soft_label=True).item() == 0
    assert gradient(lambda x: F.cross_entropy(x, label, soft_label=True), logits).tolist() == [
        [0, 0]
    ]


def test_half_precision_mean_counts_many_labels():
    logits, label = paddle.zeros([100_000, 2], "float16"), paddle.zeros([100_000], "int64")
    assert F.cross_entropy(logits, label, ignore_index=1).item() == pytest.approx(
        np.log(2), abs=1e-3
    )


def test_certain_probabilities_have_finite_gradients():
    label = paddle.to_tensor([1.0, 0.0, 0.0, 1.0])
    slopes = gradient(
        lambda x: F.binary_cross_entropy(x, label, reduction="sum"), [0.0, 1.0, 0.0, 1.0]
    )
    np.testing.assert_allclose(slopes, [-1e12, 1e12, 0, 0], rtol=1e-6)


def test_logit_of_zero_has_the_gradient_of_the_sigmoid():
    label = paddle.to_tensor([0.0, 1.0])
    slopes = gradient(
        lambda x: F.binary_cross_entropy_with_logits(x, label, reduction="sum"), [0.0, 0.0]
    )
    assert slopes.tolist() == [0.5, -0.5]


def test_focal_loss_of_a_certain_prediction_has_a_finite_gradient():
    assert gradient(
        lambda x: F.sigmoid_focal_loss(x, paddle.ones([1]), gamma=0.5), [200.0]
    ).tolist() == [0]


def test_negative_distances_are_refused():
    with pytest.raises(ValueError, match=r"distance_function.*-1"):
        F.triplet_margin_with_distance_loss(*tensors([0.0], [1.0], [2.0]), paddle.subtract)


@pytest.mark.parametrize("function", [F.ctc_loss, F.rnnt_loss])
@pytest.mark.parametrize(
    ("labels", "steps", "length", "blank", "named"),
    [
        ([1, 2], 320, 2, 0, "320"),
        ([1, 2], -7, 2, 0, "-7"),
        ([1, 2], 3, 9, 0, "9"),
        ([1, 2], 3, -8, 0, "-8"),
        ([1, 41], 3, 2, 0, "41"),
        ([1, -5], 3, 2, 0, "-5"),
        ([1, 2], 3, 2, 17, "17"),
    ],
)
def test_alignment_losses_name_the_value_out_of_range(
    function, labels, steps, length, blank, named
):
    scores = paddle.zeros([3, 1, 4] if function is F.ctc_loss else [1, 3, 3, 4])
    with pytest.raises(ValueError, match=f"{function.__name__}.*{named}"):
        function(scores, *tensors([labels], [steps], [length]), blank)


def test_ctc_reads_no_label_past_the_length():
    losses = [
        F.ctc_loss(*tensors(X[:, None], [[1, padding]], [3], [1])).item() for padding in (0, -1, 99)
    ]
    assert losses[0] == losses[1] == losses[2]


def test_ctc_norm_by_times_scales_only_the_gradient():
    rest = tensors([[1]], [3], [1])
    plain, scaled = (
        gradient(lambda x, on=on: F.ctc_loss(x, *rest, norm_by_times=on), X[:, None])
        for on in (False, True)
    )
    np.testing.assert_allclose(scaled, plain / 3)


@pytest.mark.parametrize(("zero_infinity", "expected"), [(False, np.inf), (True, 0)])
def test_ctc_of_a_transcript_with_probability_zero(zero_infinity, expected):
    logits, rest = [[[0.0, -np.inf]]], tensors([[1]], [1], [1])
    assert (
        F.ctc_loss(paddle.to_tensor(logits), *rest, zero_infinity=zero_infinity).item() == expected
    )
    assert not gradient(lambda x: F.ctc_loss(x, *rest, zero_infinity=zero_infinity), logits).any()


def test_ctc_refuses_a_second_derivative():
    x = paddle.to_tensor(X[:, None], stop_gradient=False)
    (slopes,) = paddle.grad(F.ctc_loss(x, *tensors([[1]], [3], [1])), x, create_graph=True)
    with pytest.raises(RuntimeError, match="second derivative"):
        slopes.square().sum().backward()


def test_fastemit_scales_the_gradient_of_labels():
    rest = tensors([[1]], [2], [1])
    plain, eager = (
        gradient(lambda x, boost=boost: F.rnnt_loss(x, *rest, 0, boost), normal(1, 2, 2, 2))
        for boost in (0, 0.5)
    )
    np.testing.assert_allclose(eager, plain * [1, 1.5])


def test_hsigmoid_layer_is_a_distribution_over_a_full_tree():
    layer = nn.HSigmoidLoss(3, 4)
    losses = layer(paddle.ones([4, 3]), paddle.arange(4))
    assert paddle.exp(-losses).sum().item() == pytest.approx(1, abs=1e-5)
    assert {key: value.shape for key, value in layer.state_dict().items()} == {
        "weight": [3, 3],
        "bias": [3, 1],
    }
    with pytest.raises(ValueError, match="41"):
        layer(paddle.ones([1, 3]), paddle.to_tensor([41]))


def test_adaptive_softmax_agrees_with_its_full_distribution_and_trains_its_tails():
    layer = nn.AdaptiveLogSoftmaxWithLoss(8, 7, [2, 4], div_value=2, head_bias=True)
    x, label = paddle.to_tensor(normal(7, 8), "float32"), paddle.arange(7)
    logs, loss = layer(x, label)
    full = layer.log_prob(x).numpy()
    np.testing.assert_allclose(logs.numpy(), full.diagonal(), atol=1e-5)
    assert layer.predict(x).tolist() == full.argmax(1).tolist()
    loss.backward()
    assert [each.grad is not None for each in layer.parameters()] == [True] * 6


@pytest.mark.parametrize("cutoffs", [[], [0, 3], [3, 3], [4, 2], [3, 7], [2.5]])
def test_adaptive_softmax_needs_increasing_cutoffs(cutoffs):
    with pytest.raises(ValueError, match="cutoffs"):
        nn.AdaptiveLogSoftmaxWithLoss(8, 7, cutoffs)
