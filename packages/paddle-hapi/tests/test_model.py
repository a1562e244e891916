import os
import re
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import paddle
from paddle import callbacks, nn

X = np.random.RandomState(0).randn(5, 4).astype("float32")
Y = np.arange(5).reshape(5, 1) % 3
DATA = paddle.io.TensorDataset([X, Y])


def classifier(metrics=None, rate=0.1):
    paddle.seed(0)
    model = paddle.Model(nn.Linear(4, 3))
    model.prepare(paddle.optimizer.SGD(rate, model.parameters()), nn.CrossEntropyLoss(), metrics)
    return model


def weights(model):
    return {key: value.tolist() for key, value in model.network.state_dict().items()}


class Recorder(callbacks.Callback):
    def __init__(self):
        self.events, self.logs = [], []

    def on_epoch_begin(self, epoch, logs=None):
        self.events.append(f"epoch {epoch}")

    def on_train_batch_end(self, step, logs=None):
        self.events.append(step)
        self.logs.append(dict(logs))

    def on_eval_end(self, logs=None):
        self.events.append("eval")


def test_fit_and_evaluate_give_paddles_numbers():
    model, recorder = classifier(paddle.metric.Accuracy((1, 2))), Recorder()
    model.fit(DATA, batch_size=3, shuffle=False, verbose=0, callbacks=recorder)
    assert recorder.logs[1] == {
        "loss": [pytest.approx(1.286564)],
        "acc_top1": 0,
        "acc_top2": 0.8,
        "step": 1,
        "batch_size": 2,
    }
    scores = model.evaluate(DATA, 3, verbose=0)
    assert scores == {"loss": [pytest.approx(1.174031)], "acc_top1": 0, "acc_top2": 1}
    assert model.train_batch([X], [Y]) == ([pytest.approx(1.1410048)], [[0, 1]])


@pytest.mark.parametrize(
    ("options", "events"),
    [
        (
            {"epochs": 3, "eval_freq": 2},
            ["epoch 0", 0, 1, "eval", "epoch 1", 0, 1, "epoch 2", 0, 1, "eval"],
        ),
        ({"num_iters": 3}, ["epoch 0", 0, 1, "eval", "epoch 1", 0, "eval"]),
        ({"drop_last": True}, ["epoch 0", 0, "eval"]),
    ],
)
def test_order_of_events(options, events):
    recorder = Recorder()
    classifier().fit(DATA, DATA, [3, 5], verbose=0, callbacks=[recorder], **options)
    assert recorder.events == events


@pytest.mark.parametrize("data", [lambda: DATA, lambda: ((x[None], y[None]) for x, y in DATA)])
def test_accumulation_also_applies_the_last_short_group(data):
    model = classifier()
    model.fit(data(), shuffle=False, verbose=0, accumulate_grad_batches=2)
    np.testing.assert_allclose(model.network.bias, [0.03625996, 0.09454275, -0.1308027], 1e-5)


def test_several_inputs_outputs_and_losses():
    class Pair(nn.Layer):
        def __init__(self):
            super().__init__()
            self.linear = nn.Linear(4, 4)

        def forward(self, a, b, unused=None):
            return self.linear(a), a + b

    spec = SimpleNamespace(shape=[None, 4], dtype="float32")
    model = paddle.Model(Pair(), {"b": spec, "a": spec}, spec)
    sgd = paddle.optimizer.SGD(0.3, model.parameters())
    model.prepare(sgd, lambda p, q, y: [((p - y) ** 2).mean(), (q - 2 * y).abs().sum()])
    data = paddle.io.TensorDataset([X, X, X])
    before = model.evaluate(data, 5, verbose=0)["loss"]
    model.fit(data, batch_size=5, epochs=20, verbose=0)
    after = model.evaluate(data, 5, verbose=0)["loss"]
    assert after[0] < before[0] / 10 and after[1] == 0
    assert [len(batches) for batches in model.predict(data, 2, verbose=0)] == [3, 3]
    np.testing.assert_array_equal(model.predict(data, 2, stack_outputs=True, verbose=0)[1], 2 * X)
    assert model.summary()["total_params"] == 20


class Noisy(paddle.io.Dataset):
    def __getitem__(self, index):
        return X[index] + np.random.rand(4).astype("float32"), Y[index]

    def __len__(self):
        return len(X)


class Crash(callbacks.Callback):
    def on_epoch_begin(self, epoch, logs=None):
        self.epoch = epoch

    def on_train_batch_end(self, step, logs=None):
        if (self.epoch, step) == (3, 1):
            raise KeyboardInterrupt


@pytest.mark.parametrize(("num_workers", "scheduled"), [(0, False), (1, True)])
def test_a_resumed_fit_ends_with_the_weights_of_an_unbroken_one(tmp_path, num_workers, scheduled):
    def run(seed, directory, *extra):
        paddle.seed(seed)
        np.random.seed(seed)
        net = nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1D(8), nn.Dropout(), nn.Linear(8, 3))
        model = paddle.Model(net)
        rate = paddle.optimizer.lr.ExponentialDecay(0.1, 0.9) if scheduled else 0.1
        model.prepare(
            paddle.optimizer.Adam(rate, parameters=net.parameters()), nn.CrossEntropyLoss()
        )
        plateau = (
            [] if scheduled else [callbacks.ReduceLROnPlateau(patience=1, min_delta=9, verbose=0)]
        )
        options = {"verbose": 0, "num_workers": num_workers, "callbacks": [*plateau, *extra]}
        model.fit(Noisy(), Noisy(), 3, 5, save_dir=directory, resume=True, **options)
        return weights(model)

    with pytest.raises(KeyboardInterrupt):
        run(0, tmp_path / "broken", Crash())
    assert run(1, tmp_path / "broken") == run(0, tmp_path / "whole")


def test_early_stopping_keeps_the_best_model(tmp_path):
    stop = callbacks.EarlyStopping("acc", patience=2, verbose=0)
    model = classifier(paddle.metric.Accuracy(), rate=0.0)
    model.fit(DATA, DATA, 5, 9, save_dir=tmp_path, save_freq=2, verbose=0, callbacks=stop)
    saved = sorted(path.stem for path in tmp_path.glob("*.pdparams"))
    assert saved == ["0", "2", "best_model", "final"]


def test_plateau_honours_cooldown_and_the_lowest_rate():
    model, rates = classifier(rate=1.0), []
    plateau = callbacks.ReduceLROnPlateau(factor=0.5, patience=1, cooldown=2, min_lr=0.3, verbose=0)
    plateau.set_model(model)
    for _ in range(6):
        plateau.on_eval_end({"loss": [1.0]})
        rates.append(model._optimizer.get_lr())
    assert rates == [1, 0.5, 0.5, 0.3, 0.3, 0.3]


@pytest.mark.parametrize(("given", "steps"), [(None, 10), (callbacks.LRScheduler(False, True), 2)])
def test_the_schedule_advances(given, steps):
    schedule = paddle.optimizer.lr.StepDecay(0.1, 3)
    classifier(rate=schedule).fit(DATA, epochs=2, verbose=0, callbacks=given)
    assert schedule.last_epoch == steps


def test_load_refuses_or_skips_what_does_not_fit(tmp_path):
    source = classifier()
    source.save(tmp_path / "a")
    other = paddle.Model(nn.Linear(2, 3, bias_attr=nn.initializer.Constant(1.0)))
    before = weights(other)
    with pytest.raises(ValueError, match=r"weight has shape \[4, 3\]"):
        other.load(tmp_path / "a")
    assert weights(other) == before
    with pytest.warns(UserWarning, match="weight"):
        other.load(tmp_path / "a.pdparams", skip_mismatch=True)
    assert weights(other) == {"weight": before["weight"], "bias": [0, 0, 0]}


def test_progress_in_a_log_file_is_plain_lines(capsys):
    classifier().fit(DATA, log_freq=2)
    lines = capsys.readouterr().out.splitlines()
    assert [line.split(" - ")[0] for line in lines] == [
        "Epoch 1/1",
        "step 2/5",
        "step 4/5",
        "step 5/5",
    ]
    assert re.fullmatch(
        r"step 2/5 - loss: \S+ - \S+/step - \S+ samples/s - ETA: 0:00:\d\d", lines[1]
    )
    classifier().fit(DATA, verbose=1)
    assert not {"\r", "\b"} & set(capsys.readouterr().out)


def test_progress_on_a_terminal_is_redrawn(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    classifier().fit(DATA, verbose=1)
    assert re.search(r"\rstep 5/5 \[=+\].*\n$", capsys.readouterr().out)


def test_visualdl_gets_each_step_and_evaluation(tmp_path):
    visualdl = pytest.importorskip("visualdl")
    classifier().fit(DATA, DATA, 3, 2, verbose=0, callbacks=callbacks.VisualDL(tmp_path))
    reader = visualdl.LogReader(file_path=str(next(tmp_path.iterdir())))
    assert [point.id for point in reader.get_data("scalar", "train/loss")] == [1, 2, 3, 4]
    assert [point.id for point in reader.get_data("scalar", "eval/loss")] == [0, 1]


def test_wandb_logs_to_an_offline_run(tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    wandb = pytest.importorskip("wandb")
    with wandb.init(dir=tmp_path, mode="offline") as run:
        classifier().fit(DATA, DATA, 3, verbose=0, callbacks=callbacks.WandbCallback())
        assert (run.summary["train/step"], run.summary["eval/step"]) == (2, 0)
        assert run.summary["eval/loss"] > 0


def test_a_missing_tracker_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "wandb", None)
    with pytest.raises(ImportError, match="pip install wandb"):
        callbacks.WandbCallback()


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda m: m.fit(), AssertionError, "train_data"),
        (lambda m: m.fit(DATA, resume=True), ValueError, "save_dir"),
        (lambda m: m.fit(DATA, batch_size=9, drop_last=True), ValueError, "no batches"),
        (lambda m: m.prepare() or m.train_batch(X, Y), AssertionError, "prepare"),
        (lambda m: m.prepare(loss=1), TypeError, "loss"),
        (lambda m: m.prepare(amp_configs={"levl": "O1"}), ValueError, "levl"),
        (lambda m: m.save("a", training=False), RuntimeError, "inputs' shapes"),
        (lambda m: m.load(os.devnull), AssertionError, "pdparams"),
    ],
)
def test_misuse_is_named(call, kind, message):
    with pytest.raises(kind, match=message):
        call(classifier())
