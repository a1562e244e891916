"""Python threads that use the core at once. `hatch run sanitize thread` also runs this file."""

import hashlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import paddle
from accidents import export, open_predictor, predict
from paddle import nn


def network():
    return nn.Sequential(
        nn.Conv2D(3, 16, 3, padding=1),
        nn.BatchNorm2D(16),
        nn.ReLU(),
        nn.Conv2D(16, 16, 3, groups=16),
        nn.Conv2D(16, 32, 3),
        nn.MaxPool2D(2),
        nn.Dropout(0.1),
        nn.Flatten(2),
        nn.TransformerEncoderLayer(36, 4, 64),
    )


def assert_threads_agree(work):
    expected = [work(n) for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        for n, found in enumerate(pool.map(work, [0, 1, 2, 3] * 6)):
            np.testing.assert_allclose(found, expected[n % 4], rtol=1e-4, atol=1e-4)


def images(n):
    return np.random.default_rng(n).standard_normal((2 + n, 3, 16, 16), np.float32)


def test_the_pool_and_the_allocator(tmp_path):
    export(nn.Linear(1, 1), prefix := str(tmp_path / "m"), [1])
    predictor = open_predictor(prefix)

    def work(n):
        x = paddle.arange(100_000 + n * 5000, dtype="float32").sin().reshape([-1, 100])
        if n == 0:
            predictor.try_shrink_memory()
        return (x.T @ x.sort(0)).softmax(-1).numpy()

    assert_threads_agree(work)


@pytest.mark.parametrize("wrap", [lambda model: model, paddle.jit.to_static])
def test_gradients_through_shared_weights(wrap):
    model = wrap(network().eval())
    weight = model.parameters()[0]
    assert_threads_agree(
        lambda n: paddle.grad(model(paddle.to_tensor(images(n)))[0, 0, 0], weight)[0]
    )


def test_backward_passes_lose_none_of_a_shared_gradient():
    weight = paddle.zeros([300, 300], requires_grad=True)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: (weight * 2).sum().backward(), range(100)))
    assert weight.grad.unique().tolist() == [200]


@pytest.mark.parametrize("clones", [False, True])
def test_predictors(clones, tmp_path):
    export(network(), prefix := str(tmp_path / "m"), [None, 3, 16, 16])
    predictor = open_predictor(prefix)
    assert_threads_agree(lambda n: predict(predictor.clone() if clones else predictor, images(n)))


@pytest.mark.parametrize("wrap", [lambda model: model, paddle.jit.to_static])
def test_a_seed_fixes_every_bit(wrap):
    def train():
        paddle.seed(3)
        model, table, lstm = wrap(network()), nn.Embedding(7, 36), nn.LSTM(36, 32)
        parameters = [*model.parameters(), *table.parameters(), *lstm.parameters()]
        optimizer = paddle.optimizer.AdamW(
            parameters=parameters, grad_clip=nn.ClipGradByGlobalNorm(1)
        )
        for _ in range(3):
            features = model(paddle.randn([32, 3, 16, 16])) + table(
                paddle.randint(7, shape=[32, 32])
            )
            nn.functional.cross_entropy(
                lstm(features)[0], paddle.randint(32, shape=[32, 32])
            ).backward()
            optimizer.step()
            optimizer.clear_grad()
        return hashlib.sha256(b"".join(x.numpy().tobytes() for x in parameters)).digest()

    assert len({train() for _ in range(4)}) == 1
