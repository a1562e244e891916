"""Sparse layouts and the conversions between them."""

import numpy as np
import pytest
from scipy import sparse

import paddle
from paddle.sparse import sparse_coo_tensor, sparse_csr_tensor


def patchy(*shape):
    values = np.random.default_rng(0).normal(size=shape)
    return values * (values > 0.3)


@pytest.mark.parametrize("dense", [patchy(4, 5), np.zeros((2, 3))])
def test_parts_match_scipy(dense):
    coo, csr = paddle.to_tensor(dense).to_sparse_coo(2), paddle.to_tensor(dense).to_sparse_csr()
    expected = sparse.csr_array(dense)
    assert coo.indices().tolist() == np.array(expected.nonzero()).tolist()
    assert csr.crows().tolist() == expected.indptr.tolist()
    assert csr.cols().tolist() == expected.indices.tolist()
    assert coo.values().tolist() == csr.values().tolist() == expected.data.tolist()
    assert coo.is_sparse_coo() and csr.is_sparse_csr() and coo.nnz() == expected.nnz


@pytest.mark.parametrize("shape", [(4, 5), (3, 2, 4), (0, 3)])
@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x.to_sparse_coo(1),
        lambda x: x.to_sparse_coo(x.ndim),
        lambda x: x.to_sparse_csr(),
        lambda x: x.to_sparse_coo(1).to_sparse_csr().to_sparse_coo(2),
    ],
)
def test_round_trips(shape, convert):
    dense = patchy(*shape)
    np.testing.assert_array_equal(convert(paddle.to_tensor(dense)).numpy(), dense, strict=True)


def test_gradients_reach_the_stored_entries():
    x = paddle.to_tensor([[0.0, 2.0], [3.0, 0.0]], stop_gradient=False)
    x.to_sparse_csr().to_dense().backward()
    assert x.grad.tolist() == [[0, 1], [1, 0]]


def test_coalescing_sorts_and_sums():
    x = sparse_coo_tensor([[1, 0, 1], [0, 1, 0]], [1.0, 2.0, 3.0])
    merged = x.coalesce()
    assert not x.is_coalesced() and merged.is_coalesced()
    assert (merged.indices().tolist(), merged.values().tolist()) == ([[0, 1], [1, 0]], [2, 4])


def test_printing():
    assert repr(sparse_csr_tensor([0, 1], [1], [5.0])).split("\n")[1:] == [
        "       crows=[0, 1], ",
        "       cols=[1], ",
        "       values=[5.])",
    ]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sparse_coo_tensor([[3]], [1], [2]), "holds 3"),
        (lambda: sparse_coo_tensor([[0, 1]], [1]), "expected 2 values"),
        (lambda: sparse_coo_tensor([[0]], [1], [2, 2]), "does not fit"),
        (lambda: sparse_csr_tensor([0, 2], [0], [1]), "must rise"),
        (lambda: sparse_csr_tensor([0, 1], [0], [1], [3, 3]), "do not fit"),
        (lambda: paddle.ones([2]).to_sparse_csr(), "2 or 3 axes"),
        (lambda: paddle.ones([2]).to_sparse_coo(2), "sparse_dim"),
    ],
)
def test_bad_parts(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_saving_is_refused_before_a_file_appears(tmp_path):
    with pytest.raises(ValueError, match="sparse tensor cannot be saved"):
        paddle.save({"matrix": paddle.eye(2).to_sparse_csr()}, str(tmp_path / "matrix.pdparams"))
    assert not list(tmp_path.iterdir())
