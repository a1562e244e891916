"""Saving an optimizer's state, and going on from it."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import paddle
import paddle.nn.functional as F
from paddle import nn, optimizer
from paddle.optimizer import lr
from paddle.utils import unique_name

DATA = Path(__file__).parent / "data"
RULES = sorted(set(optimizer.__all__) - {"Optimizer", "LBFGS"})


class ConvNet(nn.Layer):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2D(3, 4, 3, padding=1)
        self.bn = nn.BatchNorm2D(4)
        self.pool = nn.MaxPool2D(2, 2)
        self.fc = nn.Linear(64, 5)

    def forward(self, x):
        return self.fc(paddle.flatten(self.pool(F.relu(self.bn(self.conv(x)))), 1))


def build(rule="Adam", dtype="float32", **settings):
    net = nn.Sequential(nn.Linear(3, 3), nn.Tanh(), nn.Linear(3, 3)).astype(dtype)
    return net, getattr(optimizer, rule)(0.05, parameters=net.parameters(), **settings)


def train(net, stepper, seeds):
    for seed in seeds:
        x = paddle.to_tensor(np.random.default_rng(seed).normal(size=(4, 3)))
        (net(x.astype(net.parameters()[0].dtype)) ** 2).mean().backward()
        stepper.step()
        stepper.clear_grad()


def values(net):
    return [p.astype("float32").tolist() for p in net.parameters()]


@pytest.mark.parametrize("version", ["v262", "v331"])
@pytest.mark.parametrize("prefix", ["", None], ids=["same_names", "other_names"])
def test_checkpoint_of_upstream_resumes_training(version, prefix):
    folder = DATA / version
    io = np.load(folder / "io.npz")
    with unique_name.guard():
        if prefix is None:
            ConvNet()
        net = ConvNet()
    adam = optimizer.Adam(lr.StepDecay(0.01, 2, 0.5), epsilon=1e-4, parameters=net.parameters())
    net.set_state_dict(paddle.load(str(folder / "step3.pdparams")))
    adam.set_state_dict(paddle.load(str(folder / "step3.pdopt")))
    x, label = paddle.to_tensor(io["step4_x"]), paddle.to_tensor(io["step4_label"])
    loss = F.cross_entropy(net(x), label)
    loss.backward()
    adam.step()
    np.testing.assert_allclose(loss.numpy(), io["step4_loss"], atol=1e-5)
    for key, value in net.state_dict().items():
        np.testing.assert_allclose(value.numpy(), io[f"after4_{key}"], atol=1e-4, err_msg=key)


@pytest.mark.parametrize(
    ("rule", "settings"),
    [
        *((rule, {}) for rule in RULES),
        ("ASGD", {"batch_num": 2}),
        ("Adam", {"name": "main", "amsgrad": True}),
        ("SGD", {"dtype": "bfloat16", "multi_precision": True}),
        ("AdamW", {"dtype": "float16", "multi_precision": True}),
    ],
)
def test_rebuilt_model_resumes_exactly(rule, settings, tmp_path):
    net, stepper = build(rule, **settings)
    train(net, stepper, [0, 1, 2])
    paddle.save(net.state_dict(), str(tmp_path / "a.pdparams"))
    paddle.save(stepper.state_dict(), str(tmp_path / "a.pdopt"))
    train(net, stepper, [3, 4])
    rebuilt, resumed = build(rule, **settings)
    rebuilt.set_state_dict(paddle.load(str(tmp_path / "a.pdparams")))
    resumed.set_state_dict(paddle.load(str(tmp_path / "a.pdopt")))
    train(rebuilt, resumed, [3, 4])
    assert values(rebuilt) == values(net)


def test_names_that_overlap_by_accident_do_not_mislead():
    with unique_name.guard():
        net, adam = build()
    with unique_name.guard():
        nn.Linear(3, 3)
        shifted, resumed = build()
    train(net, adam, [0])
    resumed.set_state_dict(adam.state_dict())
    old, new = adam.state_dict(), resumed.state_dict()
    assert new["linear_1.w_0_moment1_0"].tolist() == old["linear_0.w_0_moment1_0"].tolist()
    assert shifted[0].weight.name == "linear_1.w_0"


def test_parameters_without_state_are_passed_over():
    def model():
        net = nn.LayerList([nn.Linear(3, 2), nn.Linear(3, 3), nn.Linear(3, 4)])
        return net, optimizer.Adam(parameters=net.parameters())

    (net, adam), (rebuilt, resumed) = model(), model()
    train(net[1], adam, [0])
    resumed.set_state_dict(adam.state_dict())
    assert {key.split(".")[0] for key in resumed.state_dict()} == {rebuilt[1].full_name()}


def test_an_ambiguous_checkpoint_is_refused():
    (net, adam), (_, resumed) = build(), build()
    train(net[0], adam, [0])
    with pytest.raises(AssertionError, match="unambiguously"):
        resumed.set_state_dict(adam.state_dict())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda state, key: state.pop(key), "lacks the entry .*moment1"),
        (lambda state, key: state.update({key: paddle.ones([7])}), r"not \[7\]"),
        (lambda state, key: state.clear() or state.update(x=paddle.ones([1])), "none of Adam"),
    ],
)
def test_a_bad_checkpoint_changes_nothing(spoil, message):
    net, adam = build()
    train(net, adam, [0])
    before = adam.state_dict()
    spoiled = dict(before)
    spoil(spoiled, next(iter(spoiled)))
    with pytest.raises(AssertionError, match=message):
        adam.set_state_dict(spoiled)
    assert all(x is before[key] for key, x in adam.state_dict().items())


def test_loaded_state_is_a_copy():
    (net, adam), (rebuilt, resumed) = build(), build()
    train(net, adam, [0])
    before = {key: x.tolist() for key, x in adam.state_dict().items()}
    resumed.set_state_dict(adam.state_dict())
    train(rebuilt, resumed, [1])
    assert {key: x.tolist() for key, x in adam.state_dict().items()} == before


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_of_model_and_optimizer_trains_alike(duplicate):
    net, adam = build()
    train(net, adam, [0])
    twin, twin_adam = duplicate((net, adam))
    train(net, adam, [1])
    train(twin, twin_adam, [1])
    assert values(twin) == values(net)


@pytest.mark.parametrize(
    "schedule",
    [
        lambda: lr.CosineAnnealingWarmRestarts(0.5, 3, 2),
        lambda: lr.LinearWarmup(lr.CosineAnnealingDecay(0.5, 20), 3, 0.0, 0.5),
        lambda: lr.LinearWarmup(lr.LinearLR(0.5, 20), 3, 0.0, 0.5),
        lambda: lr.OneCycleLR(0.5, 30),
    ],
)
def test_schedule_resumes(schedule):
    original, resumed = schedule(), schedule()
    for _ in range(7):
        original.step()
    resumed.set_state_dict(original.state_dict())
    for _ in range(10):
        assert resumed() == original()
        original.step()
        resumed.step()


def test_a_scheduler_needs_its_state():
    sgd = optimizer.SGD(lr.StepDecay(0.1, 2), [paddle.ones([1])])
    with pytest.raises(AssertionError, match="LR_Scheduler"):
        sgd.set_state_dict({})
