"""Compiled functions, programs and saved models run where they are asked to."""

import numpy as np
import pytest

import paddle
from paddle import nn, static
from paddle.inference import Config, PrecisionType, create_predictor

pytestmark = pytest.mark.gpu

IMAGES = np.sin(np.arange(18, dtype=np.float32)).reshape(1, 2, 3, 3)
RUNS = range(3)  # The second makes a plan, and the third uses it.


@pytest.fixture(autouse=True)
def _from_the_cpu():
    with paddle.device.device_guard("cpu"):
        yield


class Network(nn.Layer):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Conv2D(2, 2, 2), nn.BatchNorm2D(2), nn.ReLU())
        self.head = nn.Linear(8, 2)

    def forward(self, x):
        features = self.body(x.to(self.head.weight.place)).reshape([x.shape[0], -1])
        return self.head(features + paddle.ones([8], device=features.place)) * x.new_ones([1])


@pytest.fixture
def saved(tmp_path):
    """The path of a model that was saved from the GPU, and its outputs."""
    paddle.seed(0)
    network = Network()
    network.eval()
    expected = network(paddle.to_tensor(IMAGES)).numpy()
    with paddle.device.device_guard("gpu"):
        paddle.jit.save(network.cuda(), tmp_path / "model", [static.InputSpec([None, 2, 3, 3])])
    return tmp_path / "model", expected


class TestCompiled:
    def test_the_current_device_decides_where_new_tensors_go(self):
        function = paddle.jit.to_static(lambda x: (paddle.arange(2.0) + 1) * x, full_graph=True)
        x = paddle.ones([2])
        for device in ("cpu", "gpu", "cpu"):
            place = paddle.set_device(device)
            for _ in RUNS:
                assert function(x).place == place and function(x).tolist() == [1, 2]

    def test_the_place_of_a_value_is_that_of_its_operands(self):
        @paddle.jit.to_static(full_graph=True)
        def like(x):
            return (x + 1).new_zeros([1])

        for x in (paddle.ones([1]), paddle.ones([1]).cuda(), paddle.ones([1])):
            assert like(x).place == x.place

    def test_transfers_and_their_gradients(self):
        @paddle.jit.to_static(full_graph=True)
        def there_and_back(x):
            y = (x * 2).cuda() * 3 + 1
            return y, y.cpu()

        for _ in RUNS:
            there, back = there_and_back(x := paddle.ones([2], requires_grad=True))
            back.sum().backward()
            assert there.is_cuda and back.is_cpu and back.tolist() == [7, 7]
            assert x.grad.is_cpu and x.grad.tolist() == [6, 6]

    def test_a_layer_may_move_after_it_was_compiled(self):
        model = paddle.jit.to_static(nn.Sequential(nn.Linear(2, 2), nn.Tanh()), full_graph=True)
        x = paddle.ones([1, 2])
        expected = [model(x) for _ in RUNS][-1].numpy()
        model.cuda()
        for found in [model(each) for each in (x, x.cuda()) for _ in RUNS]:
            assert found.is_cuda
            np.testing.assert_allclose(found.numpy(), expected, atol=1e-5)


def test_an_executor_trains_at_its_place():
    def losses(place):
        paddle.enable_static()
        main, startup = static.Program(), static.Program()
        with static.scope_guard(static.Scope()), static.program_guard(main, startup):
            layer = nn.Linear(2, 1, nn.initializer.Constant(1))
            loss = layer(static.data("x", [None, 2])).square().mean()
            paddle.optimizer.Adam(0.1).minimize(loss)
            (executor := static.Executor(place)).run(startup)
            feed = {"x": np.float32([[1, 2]])}
            found = [executor.run(main, feed, [loss], return_numpy=False)[0] for _ in RUNS]
            lasting = [layer.weight, *found]
        paddle.disable_static()
        assert all(x.place == place for x in lasting)
        return [x.item() for x in found]

    np.testing.assert_allclose(losses(static.cuda_places(0)[0]), losses(paddle.CPUPlace()), 1e-5)


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_a_file_names_no_device(saved, device):
    path, expected = saved
    assert "gpu" not in path.with_suffix(".json").read_text()
    place = paddle.set_device(device)
    layer = paddle.jit.load(path)
    assert all(x.place == place for x in layer.parameters())
    for _ in RUNS:
        found = layer(IMAGES)
        assert found.place == place
        np.testing.assert_allclose(found.numpy(), expected, atol=1e-5)


class TestPredictor:
    @pytest.fixture
    def config(self, saved):
        return Config(f"{saved[0]}.json", f"{saved[0]}.pdiparams")

    @pytest.mark.parametrize(
        ("precision", "dtype", "tolerance"),
        [
            (PrecisionType.Float32, paddle.float32, 1e-5),
            (PrecisionType.Half, paddle.float16, 1e-2),
            (PrecisionType.Bfloat16, paddle.bfloat16, 1e-1),
        ],
    )
    @pytest.mark.parametrize("how", ["enable_use_gpu", "enable_tensorrt_engine"])
    def test_the_precision(self, saved, config, how, precision, dtype, tolerance):
        getattr(config, how)(precision_mode=precision)
        assert config.use_gpu() and "gpu:0" in config.summary()
        predictor = create_predictor(config)
        for _ in RUNS:
            (found,) = predictor.run([IMAGES])
            assert found.is_cuda and found.dtype == paddle.float32
            np.testing.assert_allclose(found.numpy(), saved[1], atol=tolerance)
        seen = {}
        predictor.register_output_hook(lambda call, name, x: seen.update({call.split(":")[0]: x}))
        predictor.run([paddle.to_tensor(IMAGES)])
        assert seen["conv2d"].is_cuda and seen["conv2d"].dtype == dtype

    def test_the_config_alone_decides_the_device(self, config):
        last = paddle.device.cuda.device_count() - 1
        paddle.set_device("gpu:0")
        config.enable_use_gpu(100, last)
        assert (
            config.gpu_device_id() == create_predictor(config).run([IMAGES])[0].get_device() == last
        )
        config.disable_gpu()
        assert create_predictor(config).run([paddle.to_tensor(IMAGES)])[0].is_cpu

    def test_refusals(self, config):
        with pytest.raises(ValueError, match="GPU 99 does not exist"):
            config.enable_use_gpu(100, 99)
        with pytest.raises(NotImplementedError, match="int8"):
            config.enable_tensorrt_engine(precision_mode=PrecisionType.Int8)
        assert not config.use_gpu()


def test_numbers_stay_numbers_beside_upsampled_rows():
    def enlarge(x):
        return (nn.functional.interpolate(x, scale_factor=2) * 2.5 + 1) * 3.5

    x, compiled = paddle.rand([1, 1, 8, 128], device="gpu"), paddle.jit.to_static(enlarge)
    expected = enlarge(x.cpu()).numpy()
    for _ in RUNS:
        paddle.device.cuda.reset_max_memory_allocated()
        before = paddle.device.cuda.memory_allocated()
        np.testing.assert_allclose(compiled(x).numpy(), expected, rtol=1e-6)
    assert paddle.device.cuda.max_memory_allocated() - before < 2 * expected.nbytes
