"""Each model against upstream's records. Running this file with upstream writes them again."""

import hashlib
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import paddle
from paddle.vision import models

RECORDS = Path(__file__).parent / "data" / "models.json"

# The builder, its arguments and the side of the input. The largest classifiers are left out.
PASSES = {
    "lenet": ("LeNet", {}, 28),
    "alexnet": ("alexnet", {"num_classes": 0}, 64),
    "densenet": ("densenet121", {"num_classes": 7, "bn_size": 1, "dropout": 0.2}, 32),
    "googlenet": ("googlenet", {"num_classes": 7}, 193),
    "inception": ("inception_v3", {"num_classes": 7}, 107),
    "mobilenet_v1": ("mobilenet_v1", {"num_classes": 7, "scale": 0.35}, 40),
    "mobilenet_v2": ("mobilenet_v2", {"num_classes": 7, "scale": 0.35}, 40),
    "mobilenet_v3_small": ("mobilenet_v3_small", {"num_classes": 7, "scale": 0.35}, 40),
    "mobilenet_v3_large": ("mobilenet_v3_large", {"num_classes": 7, "scale": 0.75}, 40),
    "resnet": ("resnet18", {"num_classes": 7}, 40),
    "resnext": ("resnext50_32x4d", {"num_classes": 0, "with_pool": False}, 32),
    "shufflenet": ("shufflenet_v2_x0_25", {"num_classes": 7, "act": "swish"}, 40),
    "squeezenet1_0": ("squeezenet1_0", {"num_classes": 7}, 64),
    "squeezenet1_1": ("squeezenet1_1", {"num_classes": 0}, 64),
    "vgg": ("vgg11", {"num_classes": 0, "batch_norm": True, "with_pool": False}, 32),
}
BUILDERS = sorted(name for name in models.__all__ if name.islower() and name != "load_safetensors")


def layout(name):
    """A digest of a variant's keys and shapes, in order."""
    with paddle.LazyGuard():
        state = getattr(models, name)().state_dict()
    listing = [[key, list(value.shape)] for key, value in state.items()]
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()[:16]


def arbitrary_weights(model):
    """Values under which every layer matters, and the signal neither dies nor explodes."""
    pool = np.random.RandomState(0).standard_normal(100_003).astype("float32")
    state = {}
    for number, (key, tensor) in enumerate(model.state_dict().items()):
        shape = list(tensor.shape)
        noise = np.resize(np.roll(pool, 997 * number), shape)
        if len(shape) > 1:
            fan_in = np.prod(shape[1:]) if len(shape) > 2 else shape[0]
            state[key] = noise * float(1.5 / fan_in) ** 0.5
        else:
            state[key] = noise / 10 + key.endswith(("weight", "_variance"))
    return state


def outputs(model, side):
    model.eval()
    shape = (1, 1 if side == 28 else 3, side, side)
    with paddle.no_grad():
        result = model(paddle.to_tensor(np.random.RandomState(1).randn(*shape).astype("float32")))
    return [part.numpy() for part in (result if isinstance(result, tuple) else [result])]


def forward(case):
    name, arguments, side = PASSES[case]
    model = getattr(models, name)(**arguments)
    model.set_state_dict(arbitrary_weights(model))
    return [[list(part.shape), part.ravel()[:16].tolist()] for part in outputs(model, side)]


@pytest.fixture(scope="module")
def records():
    return json.loads(RECORDS.read_text())


def test_every_variant_is_recorded(records):
    assert list(records["layouts"]) == BUILDERS


@pytest.mark.parametrize("name", BUILDERS)
def test_keys_and_shapes(name, records):
    assert layout(name) == records["layouts"][name]


@pytest.mark.parametrize("case", PASSES)
def test_outputs(case, records):
    for found, (shape, values) in zip(forward(case), records["outputs"][case], strict=True):
        assert found[0] == shape
        np.testing.assert_allclose(found[1], values, rtol=0, atol=1e-4 * np.abs(values).max())


def test_every_parameter_gets_a_gradient():
    model = models.mobilenet_v3_small(scale=0.25, num_classes=3)
    model(paddle.rand([2, 3, 32, 32])).sum().backward()
    assert all(p.stop_gradient or p.grad is not None for p in model.parameters())


def test_builders_can_be_pickled():
    assert pickle.loads(pickle.dumps(models.resnet18)) is models.resnet18


@pytest.mark.parametrize(
    ("build", "kind", "pattern"),
    [
        (lambda: models.ResNet(models.resnet.BasicBlock, 7), KeyError, "but is 7"),
        (lambda: models.DenseNet(5), AssertionError, "but is 5"),
        (lambda: models.SqueezeNet("2"), AssertionError, "but is '2'"),
        (lambda: models.ShuffleNetV2(0.7), NotImplementedError, "but is 0.7"),
        (lambda: models.ShuffleNetV2(act="elu"), RuntimeError, "but is 'elu'"),
        (lambda: models.vgg11(True), AssertionError, "published for vgg11"),
        (lambda: models.vgg16(True, True), AssertionError, "vgg16 with batch_norm"),
        (lambda: models.mobilenet_v2(True, 0.5), AssertionError, "mobilenet_v2_x0.5"),
    ],
)
def test_unknown_variants(build, kind, pattern, monkeypatch):
    monkeypatch.setenv("PADDLE_OFFLINE", "1")
    with pytest.raises(kind, match=pattern):
        build()


if __name__ == "__main__":
    layouts = {name: layout(name) for name in BUILDERS}
    results = {case: forward(case) for case in PASSES}
    RECORDS.write_text(json.dumps({"layouts": layouts, "outputs": results}) + "\n")
