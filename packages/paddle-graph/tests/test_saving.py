import os

import numpy as np
import pytest

import paddle
from paddle import nn, static

X = np.linspace(-1, 1, 12, dtype="float32").reshape(4, 3)
FEED = {"x": X, "y": X[:, :1] ** 2}


class Trainer:
    def __init__(self):
        paddle.enable_static()
        self.main, self.startup, self.executor = (
            static.Program(),
            static.Program(),
            static.Executor(),
        )
        with static.program_guard(self.main, self.startup), paddle.utils.unique_name.guard():
            self.x, y = static.data("x", [None, 3]), static.data("y", [None, 1])
            y.stop_gradient = True
            self.hidden = nn.Sequential(nn.Linear(3, 5), nn.BatchNorm1D(5))(self.x)
            self.out = nn.Linear(5, 1)(nn.Dropout(0.2)(self.hidden))
            self.loss = (self.out - y).square().mean()
            paddle.optimizer.Adam(0.1).minimize(self.loss)
        self.executor.run(self.startup)

    def train(self):
        paddle.seed(1)
        return [self.executor.run(self.main, FEED, [self.loss])[0] for _ in range(3)]

    def predict(self):
        return self.executor.run(self.main.clone(for_test=True), FEED, [self.out])[0]


@pytest.fixture
def trainer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with static.scope_guard(static.Scope()):
        trainer = Trainer()
        trainer.train()
        yield trainer


def test_an_inference_model_leaves_out_labels_and_training(trainer):
    static.save_inference_model("a/m", trainer.x, trainer.out, None, program=trainer.main)
    expected = trainer.predict()
    trainer.train()
    assert sorted(os.listdir("a")) == ["m.json", "m.pdiparams"]
    assert b"graph.call" not in static.load_from_file("a/m.json")
    program, names, outputs = static.load_inference_model("a/m", trainer.executor)
    assert names == ["x"]
    assert len(program.all_parameters()) >= 6
    (got,) = trainer.executor.run(program, {"x": X[:3]}, outputs)
    np.testing.assert_allclose(got, expected[:3], atol=1e-5)


def test_a_loaded_model_can_be_saved_again(trainer):
    static.save_inference_model("m", trainer.x, trainer.out, None, program=trainer.main)
    program, _, outputs = static.load_inference_model("m", None)
    static.save_inference_model(
        "n", program.global_block().var("x"), outputs, None, program=program
    )
    program, _, outputs = static.load_inference_model("n", None)
    (got,) = trainer.executor.run(program, FEED, outputs)
    np.testing.assert_allclose(got, trainer.predict(), atol=1e-5)


def test_a_model_may_start_from_any_variable(trainer):
    static.save_inference_model("m", trainer.hidden, trainer.out, None, program=trainer.main)
    program, names, outputs = static.load_inference_model("m", None)
    (got,) = trainer.executor.run(program, {names[0]: np.zeros([2, 5], "float32")}, outputs)
    np.testing.assert_allclose(got[0], trainer.main.state_dict()["linear_1.b_0"].numpy())


def test_bytes_make_the_same_model(trainer):
    ends = [trainer.x], [trainer.out]
    model = static.serialize_program(*ends, program=trainer.main)
    weights = static.serialize_persistables(*ends, None, program=trainer.main)
    program = static.deserialize_program(model)
    static.deserialize_persistables(program, weights, None)
    other, _, outputs = static.load_inference_model(
        None, None, model_filename=model, params_filename=weights
    )
    pruned = static.normalize_program(trainer.main, *ends)
    for ran, fetched in [(program, "fetch_name_0"), (other, outputs), (pruned, trainer.out)]:
        (got,) = trainer.executor.run(ran, {"x": X}, fetched)
        np.testing.assert_allclose(got, trainer.predict(), atol=1e-5)


def test_training_resumes_exactly(trainer):
    static.save(trainer.main, "run/step")
    assert sorted(os.listdir("run")) == ["step.json", "step.pdopt", "step.pdparams"]
    expected = trainer.train()
    with static.scope_guard(static.Scope()):
        fresh = Trainer()
        static.load(fresh.main, "run/step")
        assert fresh.train() == expected
        state = static.load_program_state("run/step.pdparams")
        with pytest.warns(UserWarning, match="stray"):
            static.set_program_state(fresh.main, state | {"stray": X})
        assert fresh.train() == expected


def test_a_state_that_lacks_a_parameter_changes_nothing(trainer):
    paddle.save({"linear_0.b_0": np.ones(5, "float32")}, "part.pdparams")
    before = trainer.predict()
    with pytest.raises(AssertionError, match=r"no value for .*linear_0\.w_0"):
        static.load(trainer.main, "part")
    np.testing.assert_array_equal(trainer.predict(), before)
    bias = trainer.main.get_parameter_value_by_name("linear_0.b_0")
    static.load(trainer.main, "part", var_list=[bias])
    assert bias.numpy().tolist() == [1] * 5


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda t: static.serialize_program(t.x, t.loss, program=t.main), ValueError, "'y'"),
        (lambda t: static.serialize_program("x", t.out, program=t.main), ValueError, "feed_vars"),
        (lambda t: static.serialize_program(t.x, t.out, porgram=t.main), ValueError, "porgram"),
        (lambda t: static.load_inference_model("absent", None), ValueError, "no model at absent"),
        (lambda t: static.load(t.main, "absent"), RuntimeError, "absent.pdparams"),
        (lambda t: static.save(t.main, "folder/"), AssertionError, "file name"),
        (lambda t: static.save(None, "m"), TypeError, "Program"),
        (lambda t: static.save_to_file("m", "text"), ValueError, "bytes"),
        (lambda t: static.deserialize_program(b"{}"), ValueError, "not a valid program"),
    ],
)
def test_misuse_writes_nothing(trainer, call, error, message):
    with pytest.raises(error, match=message):
        call(trainer)
    assert not os.listdir()
