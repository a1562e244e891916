"""Sparse layers against their dense counterparts, in values and gradients."""

import numpy as np
import pytest

import paddle
from paddle.nn import functional as F
from paddle.sparse import nn, sparse_coo_tensor


def normal(*shape):
    values = np.random.default_rng(shape).normal(size=shape)
    return paddle.to_tensor(values, stop_gradient=False)


def occupancy(*shape):
    return paddle.to_tensor(np.random.default_rng(1).random(shape) < 0.3).astype("float64")


def assert_same(actual, expected, *inputs):
    weights = normal(*expected.shape).detach()
    results = [
        [y, *paddle.grad(y, inputs, weights, retain_graph=True)]
        for y in (actual.to_dense(), expected)
    ]
    for ours, theirs in zip(*results, strict=True):
        np.testing.assert_allclose(ours.numpy(), theirs.numpy(), atol=1e-10, strict=True)


def dense_conv(x, weight, bias, **settings):
    rank = x.ndim - 2
    conv, layout = (F.conv2d, "NHWC") if rank == 2 else (F.conv3d, "NDHWC")
    return conv(x, weight.transpose([-1, -2, *range(rank)]), bias, **settings, data_format=layout)


@pytest.mark.parametrize(
    ("sizes", "kernel", "settings"),
    [
        ((5, 6), (3, 2), {}),
        ((5, 6), (3, 3), {"stride": 2, "padding": "SAME"}),
        ((5, 6), (2, 3), {"stride": [1, 3], "padding": [1, 0, 2, 1], "dilation": [2, 1]}),
        ((3, 4, 5), (2, 3, 1), {"stride": 2, "padding": 1}),
    ],
)
def test_convolution(sizes, kernel, settings):
    sites, raw, bias = occupancy(2, *sizes, 1), normal(2, *sizes, 3), normal(2)
    x, weight = raw * sites, normal(*kernel, 3, 2)
    conv = getattr(nn.functional, f"conv{len(sizes)}d")
    result = conv(x.to_sparse_coo(x.ndim - 1), weight, bias, **settings)
    reached = dense_conv(sites, paddle.ones([*kernel, 1, 1], "float64"), None, **settings) > 0.5
    assert result.nnz() == reached.sum()
    assert_same(result, dense_conv(x, weight, bias, **settings) * reached, raw, weight, bias)


@pytest.mark.parametrize("dilation", [1, 2])
@pytest.mark.parametrize(
    ("name", "sizes"), [("subm_conv2d", (5, 6)), ("subm_conv3d_igemm", (3, 4, 5))]
)
def test_submanifold_convolution(name, sizes, dilation):
    sites, raw = occupancy(2, *sizes, 1), normal(2, *sizes, 2)
    weight, bias = normal(*[3] * len(sizes), 2, 2), normal(2)
    expected = raw * sites
    result = expected.to_sparse_coo(raw.ndim - 1)
    for gap in (1, dilation):  # The second layer may reuse the neighbours of the first.
        result = getattr(nn.functional, name)(result, weight, bias, dilation=gap, key="shared")
        expected = dense_conv(expected, weight, bias, padding=gap, dilation=gap) * sites
    assert_same(result, expected, raw, weight, bias)


@pytest.mark.parametrize("settings", [{}, {"stride": 1, "padding": 1}, {"ceil_mode": True}])
def test_pooling(settings):
    sites, raw = occupancy(2, 3, 4, 5, 1), normal(2, 3, 4, 5, 2)
    result = nn.MaxPool3D(2, **settings)((raw * sites).to_sparse_coo(4))
    peaks = F.max_pool3d(paddle.where(sites > 0, raw, -99.0), 2, **settings, data_format="NDHWC")
    assert_same(result, peaks * (peaks > -99), raw)


@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("sparse_dim", [2, 3, None])
def test_softmax(axis, sparse_dim):
    raw, stored = normal(3, 4, 5), occupancy(3, 4, 1 if sparse_dim == 2 else 5)
    x = (raw + 1000) * stored
    x = x.to_sparse_coo(sparse_dim) if sparse_dim else x.to_sparse_csr()
    assert_same(nn.Softmax(axis)(x), F.softmax(raw - 1000 * (1 - stored), axis) * stored, raw)


@pytest.mark.parametrize("name", ["ReLU", "ReLU6", "LeakyReLU"])
def test_activations(name):
    raw = normal(4, 5)
    x = 9 * raw * occupancy(4, 5)
    assert_same(getattr(nn, name)()(x.to_sparse_csr()), getattr(paddle.nn, name)()(x), raw)


@pytest.mark.parametrize("hides", [False, True])
def test_attention(hides):
    query, key, value = normal(2, 3, 4, 2), normal(2, 3, 6, 2), normal(2, 3, 6, 5)
    pattern, masks = 1 - occupancy(6, 4, 6), [1 - occupancy(2, 6), occupancy(4, 6)]
    shown = pattern.reshape([2, 3, 4, 6]) * (masks[0][:, None, None] * masks[1] if hides else 1)
    result = nn.functional.attention(query, key, value, pattern.to_sparse_csr(), *masks * hides)
    expected = F.softmax(query @ key.mT / 2**0.5 - 1000 * (1 - shown)) * shown @ value
    assert_same(result, expected, query, key, value)


@pytest.mark.parametrize("norm", [nn.BatchNorm, nn.SyncBatchNorm])
def test_batch_norm_counts_the_occupied_sites_only(norm):
    x = (normal(2, 3, 3, 3, 4) * occupancy(2, 3, 3, 3, 1)).astype("float32").to_sparse_coo(4)
    ours, theirs = norm(4), paddle.nn.BatchNorm1D(4)
    for _ in ("training", "evaluation"):
        np.testing.assert_allclose(ours(x).values().numpy(), theirs(x.values()).numpy(), atol=1e-6)
        ours.eval(), theirs.eval()


def test_conversion_keeps_sparse_norms_sparse():
    old = [nn.BatchNorm(2, momentum=0.5), paddle.nn.BatchNorm1D(2)]
    new = nn.SyncBatchNorm.convert_sync_batchnorm(paddle.nn.Sequential(*old))
    assert [type(layer) for layer in new] == [nn.SyncBatchNorm, paddle.nn.SyncBatchNorm]
    assert new[0].weight is old[0].weight and new[0]._momentum == 0.5


def test_layers_start_as_upstream_does():
    paddle.seed(1)
    weight = nn.Conv2D(2, 1, 2).weight
    assert weight.shape == [2, 2, 2, 1]
    np.testing.assert_allclose(weight.flatten()[:4], [-0.153, 0.059, 0.206, -0.05], atol=1e-3)
    assert nn.SubmConv2D(2, 3, 3).bias.name.startswith("subm_conv2d_")
    assert repr(nn.Conv3D(2, 3, 3, 2, 1)) == (
        "Conv3D(2, 3, kernel_size=[3, 3, 3], stride=[2, 2, 2], padding=1, data_format=NDHWC)"
    )


@pytest.mark.parametrize("points", [0, 40])
def test_a_network_on_a_vast_grid(points):
    paddle.seed(0)
    corner = paddle.to_tensor([[0], [90_000], [90_000], [90_000]])
    indices = corner + paddle.randint(0, 4, [4, points])
    x = sparse_coo_tensor(indices, paddle.randn([points, 2]), [4, *[100_000] * 3, 2])
    first = nn.SubmConv3D(2, 4, 3)
    network = paddle.nn.Sequential(
        first, nn.BatchNorm(4), nn.ReLU(), nn.Conv3D(4, 3, 3, 2, 1), nn.MaxPool3D(2)
    )
    y = network(x)
    y.backward()
    assert y.shape == [4, *[25_000] * 3, 3]
    assert bool(y.nnz()) == bool(first.weight.grad.abs().sum() > 0) == bool(points)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda x: nn.Conv3D(2, 2, 1, groups=2), AssertionError, "groups=1"),
        (lambda x: nn.Conv3D(2, 2, 1, padding_mode="reflect"), AssertionError, "reflect"),
        (lambda x: nn.Conv3D(2, 2, 1, data_format="NCDHW"), ValueError, "NCDHW"),
        (lambda x: nn.Conv3D(2, 2, 3)(x), ValueError, "does not fit in"),
        (lambda x: nn.Conv3D(3, 2, 1)(x), ValueError, "does not fit x"),
        (lambda x: nn.Conv2D(2, 2, 1)(x), ValueError, "4 axes"),
        (lambda x: nn.SubmConv3D(2, 2, 1)(x.to_dense()), NotImplementedError, "SparseCooTensor"),
        (lambda x: nn.MaxPool3D(2, return_mask=True), NotImplementedError, "return_mask"),
        (lambda x: nn.BatchNorm(2, data_format="NCDHW"), ValueError, "NCDHW"),
        (lambda x: nn.Softmax()(x.astype("int32")), TypeError, "int32"),
    ],
)
def test_bad_arguments(call, kind, message):
    with pytest.raises(kind, match=message):
        call(paddle.ones([1, 2, 2, 2, 2]).to_sparse_coo(4))
