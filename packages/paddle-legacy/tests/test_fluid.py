import importlib
import os
from types import SimpleNamespace

import numpy as np
import pytest

import paddle
from paddle import _lazy, fluid
from paddle.fluid import dygraph, layers
from paddle.incubate import hapi

X = np.arange(24, dtype="float32").reshape(2, 3, 4) / 10
P = np.array([[0.25, 0.75], [0.5, 0.5]], "float32")
LABELS = np.array([[1], [0]])
T = paddle.to_tensor


@pytest.fixture(autouse=True)
def _in_a_fresh_place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with fluid.scope_guard(fluid.core.Scope()), fluid.unique_name.guard():
        yield


@pytest.mark.parametrize("module", _lazy.EARLY)
def test_every_early_name_resolves(module):
    found = importlib.import_module(module)
    values = [getattr(found, name) for name in _lazy.EARLY[module].split()]
    assert all(callable(value) or value is paddle.base.core for value in values)
    assert not hasattr(found, "no_such_name")


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: paddle.elementwise_sub(T(X), T(X[0, :, 0]), axis=1), X - X[0, :, :1]),
        (lambda: paddle.elementwise_mul(T(X[:, 0, 0]), T(-X), 0, "relu"), np.zeros_like(X)),
        (lambda: paddle.elementwise_div(T([7, -7]), T([2, 2])), [3, -3]),
        (lambda: paddle.reduce_sum(T(X)), [X.sum()]),
        (lambda: paddle.reduce_max(T(X), dim=[1], keep_dim=True), X.max(1, keepdims=True)),
        (lambda: paddle.metric.cos_sim(T([[3.0, 4.0], [0.0, 2.0]]), T([[1.0, 0.0]])), [[0.6], [0]]),
        (lambda: layers.cross_entropy(T(P), T(LABELS)), -np.log([[0.75], [0.5]])),
        (lambda: layers.accuracy(T(P[:1]), T(LABELS[:1])), [1]),
        (
            lambda: layers.sigmoid_cross_entropy_with_logits(T([0.0, 3.0]), T([1.0, -100.0])),
            [np.log(2), 0],
        ),
        (lambda: layers.mul(T(X), T(X[0].T), 2), X @ X[0].T),
        (lambda: layers.mul(T(X), T(X.reshape(12, 2))), X.reshape(2, 12) @ X.reshape(12, 2)),
        (lambda: layers.matmul(T(P), T(P), alpha=2), 2 * P @ P),
        (lambda: layers.flatten(T(X), 2), X.reshape(6, 4)),
        (lambda: layers.split(T(X), 2)[1], X[..., 2:]),
        (lambda: layers.expand(T(P), [1, 2]), np.tile(P, [1, 2])),
        (lambda: layers.one_hot(T(LABELS), 2), [[0, 1], [1, 0]]),
        (lambda: layers.fill_constant([2], "int64", 3), [3, 3]),
        (lambda: layers.gaussian_random([2], 5.0, 0.0), [5, 5]),
        (lambda: layers.dropout(T(X), 0.25, is_test=True), X * 0.75),
        (lambda: layers.leaky_relu(T(-X)), X * -0.02),
        (lambda: layers.pool2d(T(X[None]), 3), X[None, :, 2:, 2:]),
        (
            lambda: layers.pool2d(T(X[None]), pool_type="avg", global_pooling=True),
            X[None].mean((2, 3), keepdims=True),
        ),
    ],
)
def test_operators_keep_their_early_meaning(call, expected):
    result = call()
    assert tuple(result.shape) == np.shape(expected)
    np.testing.assert_allclose(result.numpy(), expected, rtol=1e-5, atol=1e-6)


def stripes():
    for number in range(16):
        yield np.tile([number % 2, 0.5], 18), number % 2


@pytest.mark.parametrize("filename", [None, "weights"])
def test_a_static_classifier_trains_saves_and_predicts(filename):
    paddle.seed(0)
    main, startup, executor = fluid.Program(), fluid.Program(), fluid.Executor(fluid.CPUPlace())
    with fluid.program_guard(main, startup):
        image, label = layers.data("image", [1, 6, 6]), layers.data("label", [1], dtype="int64")
        features = fluid.nets.simple_img_conv_pool(image, 4, 3, 2, 2, act="relu")
        start = fluid.ParamAttr(initializer=fluid.initializer.Normal(loc=0, scale=0.1))
        scores = layers.fc(layers.batch_norm(features), 2, param_attr=start, act="softmax")
        loss = layers.mean(layers.cross_entropy(scores, label))
        decay = fluid.regularizer.L2Decay(regularization_coeff=1e-4)
        fluid.optimizer.Adam(0.05, regularization=decay).minimize(loss)
    assert fluid.in_dygraph_mode()
    executor.run(startup)
    feeder = fluid.DataFeeder([image, label], fluid.CPUPlace())
    batches = paddle.batch(stripes, 8)
    losses = [executor.run(main, feeder.feed(b), [loss])[0][0] for _ in range(9) for b in batches()]
    assert losses[-1] < 0.1 * losses[0]

    feed, test = feeder.feed(stripes()), main.clone(for_test=True)
    (expected,) = executor.run(test, feed, [scores])
    fluid.io.save_persistables(executor, "state", main, filename)
    fluid.io.save_inference_model("model", ["image"], [scores], executor, main, None, filename)
    executor.run(startup)
    fluid.io.load_persistables(executor, "state", main, filename)
    np.testing.assert_array_equal(executor.run(test, feed, [scores])[0], expected)
    program, _, outputs = fluid.io.load_inference_model("model", executor, None, filename)
    np.testing.assert_allclose(executor.run(program, feed, outputs)[0], expected, atol=1e-5)

    config = fluid.core.AnalysisConfig("")
    config.set_model("model/__model__", f"model/{filename or '__params__'}")
    predictor = fluid.core.create_paddle_predictor(config)
    predictor.get_input_tensor("image").copy_from_cpu(feed["image"])
    predictor.zero_copy_run()
    output = predictor.get_output_tensor(predictor.get_output_names()[0])
    np.testing.assert_allclose(output.copy_to_cpu(), expected, atol=1e-5)


def test_an_eager_network_trains_within_static_mode():
    paddle.seed(0)
    paddle.disable_dygraph()
    with dygraph.guard(fluid.CPUPlace()):
        net = dygraph.Sequential(
            dygraph.Embedding([24, 4]),
            dygraph.Conv2D(2, 2, 1, act="tanh"),
            dygraph.Pool2D(2, "avg"),
            dygraph.LayerNorm(3, shift=False),
            dygraph.Dropout(0.0),
            dygraph.Linear(3, 1, act="sigmoid"),
        )
        sgd = fluid.optimizer.MomentumOptimizer(0.1, 0.9, parameter_list=net.parameters())
        ids, losses = dygraph.to_variable(np.arange(6).reshape(1, 2, 3)), []
        for _ in range(10):
            loss = layers.reduce_mean(net(ids))
            loss.backward()
            sgd.minimize(loss, parameter_list=net.parameters())
            net.clear_gradients()
            losses.append(loss.numpy()[0])
        assert losses[-1] < losses[0]
        dygraph.save_dygraph(net.state_dict(), "net")
        assert dygraph.load_dygraph("net")[1] is None
        dygraph.save_dygraph(sgd.state_dict(), "net")
        weights, state = dygraph.load_dygraph("net")
        assert (weights.keys(), state.keys()) == (net.state_dict().keys(), sgd.state_dict().keys())
    assert not paddle.in_dygraph_mode()


def test_a_model_subclass_fits_with_several_outputs():
    class Twice(hapi.Model):
        def __init__(self):
            super().__init__()
            self.fc = paddle.nn.Linear(2, 2)

        def forward(self, x):
            return self.fc(x), self.fc(-x)

    net = Twice()
    adam = paddle.optimizer.AdamOptimizer(0.5, parameter_list=net.parameters())
    net.prepare(adam, hapi.SoftmaxWithCrossEntropy(), inputs=hapi.Input([None, 2], "float32"))
    batches = [(np.eye(2, dtype="float32"), LABELS, 1 - LABELS)]
    net.fit(batches, epochs=20, verbose=0)
    assert max(net.evaluate(batches, verbose=0)["loss"]) < 0.05
    net.save("net")
    assert sorted(os.listdir()) == ["net.pdopt", "net.pdparams"]


def test_readers_combine():
    reader, numbers = paddle.reader, iter(range(5))
    five = reader.cache(lambda: numbers)
    assert list(reader.chain(five, reader.firstn(five, 2))()) == [0, 1, 2, 3, 4, 0, 1]
    pairs = reader.compose(five, reader.map_readers(lambda n: (n, -n), five))
    assert list(pairs())[2] == (2, 2, -2)
    assert sorted(list(reader.shuffle(five, 3)())[:3]) == [0, 1, 2]


def test_dataset_readers_scale_and_number_as_they_did(monkeypatch):
    pixels = np.array([0, 255], "uint8")
    found = SimpleNamespace(
        images=[pixels],
        labels=[np.array([7])],
        data=[(pixels, 3)],
        word_idx={b"good": 0, b"odd": 1, "<unk>": 2},
        docs=[[1, 0]],
    )
    for name in ("vision.datasets.MNIST", "vision.datasets.Cifar10", "text.Imdb"):
        monkeypatch.setattr(f"paddle.{name}", lambda **options: found)
    monkeypatch.setattr("paddle.text.UCIHousing", lambda mode: [mode])
    datasets = paddle.dataset
    assert [(x.tolist(), y) for x, y in datasets.mnist.train()()] == [([-1, 1], 7)]
    assert [(x.tolist(), y) for x, y in datasets.cifar.test10()()] == [([0, 1], 3)]
    assert next(datasets.imdb.test({b"good": 5, "<unk>": 6})())[0] == [6, 5]
    assert list(datasets.uci_housing.test()()) == ["test"]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: paddle.elementwise_add(T(X), T(P), axis=2), ValueError, "from -1 to 1"),
        (lambda: paddle.elementwise_add(T(X), T(X), act="nope"), ValueError, "'nope'"),
        (lambda: layers.pool2d(T(X[None]), 2, "min"), ValueError, "pool_type"),
        (lambda: fluid.initializer.Xavier(seed=3), NotImplementedError, r"paddle.seed\(3\)"),
        (lambda: dygraph.load_dygraph("absent"), ValueError, "absent.pdparams"),
    ],
)
def test_misuse(call, error, message):
    with pytest.raises(error, match=message):
        call()
