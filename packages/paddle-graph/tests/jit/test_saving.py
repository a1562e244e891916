import copy
import os

import numpy as np
import pytest

import paddle
from paddle import nn
from paddle.jit import load, save, to_static
from paddle.static import InputSpec

ROWS = [InputSpec([None, 4])]


@pytest.fixture(autouse=True)
def in_a_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def close(got, want):
    np.testing.assert_allclose(got.numpy(), want.numpy(), rtol=1e-4, atol=1e-5)


class First(nn.Layer):
    def __init__(self, inner):
        super().__init__()
        self.inner = inner

    def forward(self, x):
        return self.inner(x)[0]


class Seq2Seq(nn.Layer):
    def __init__(self):
        super().__init__()
        self.model = nn.Transformer(4, 2, 1, 1, 8)

    def forward(self, x):
        mask = self.model.generate_square_subsequent_mask(x.shape[1])
        return self.model(x, x, tgt_mask=mask)


SEQUENCE_MODELS = {
    "lstm": lambda: First(nn.LSTM(4, 3, 2, direction="bidirect")),
    "cell": lambda: First(nn.RNN(nn.GRUCell(4, 3))),
    "transformer": Seq2Seq,
    "convolution": lambda: nn.Sequential(
        nn.Conv1D(4, 2, 1, data_format="NLC"), nn.Dropout(), nn.Flatten()
    ),
}


@pytest.mark.parametrize("name", SEQUENCE_MODELS)
def test_a_model_reloads_for_any_batch_and_length(name):
    net = SEQUENCE_MODELS[name]()
    save(net, "目录/model", [InputSpec([None, None, 4])])
    assert net.training
    loaded = load("目录/model")
    for shape in ([1, 2, 4], [3, 5, 4]):
        x = paddle.rand(shape)
        close(loaded(x), net.eval()(x))


def test_a_loaded_model_trains_like_the_original_and_saves_again():
    net, x = nn.Sequential(nn.Linear(4, 3), nn.BatchNorm1D(3)).eval(), paddle.rand([5, 4])
    save(net, "model", ROWS)
    loaded = load("model")
    untouched, before = copy.deepcopy(loaded), net(x)
    assert list(loaded.state_dict()) == [f"param_{i}" for i in range(6)]
    for model in (net, to_static(loaded, full_graph=True)):
        optimizer = paddle.optimizer.SGD(0.1, model.parameters())
        model(x).square().mean().backward()
        optimizer.step()
    save(loaded, "again")
    close(load("again")(x.numpy()), net(x))
    close(untouched(x), before)


class TwoMethods(nn.Layer):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(4, 2)

    @to_static
    def forward(self, x, extra, scale=1):
        return {"b": extra["z"] + 1, "a": self.linear(x) * scale}

    @to_static(input_spec=ROWS)
    def encode(self, x):
        return self.linear(x)


def test_methods_share_weights_and_the_last_call_describes_the_inputs():
    net, x = TwoMethods(), paddle.rand([3, 4])
    net(x, {"z": x}, scale=2)
    save(net, "model")
    with open("model.config.json", "w") as file:
        file.write("{}")
    loaded = load("model")
    assert [spec.name for spec in loaded._input_spec()] == ["x", "z"]
    assert len(loaded.parameters()) == 2
    a, b = loaded(x, x)
    close(a, loaded.encode(x) * 2), close(b, x + 1)


def test_outputs_and_inputs_can_be_pruned():
    net, x = TwoMethods(), paddle.rand([3, 4])
    net(x, {"z": x})
    first = net.forward.outputs[:1]
    save(net, "model", output_spec=first, input_names_after_prune=["x"])
    close(load("model")(x), net.linear(x))
    with pytest.raises(ValueError, match="need the input x"):
        save(net, "model", output_spec=first, input_names_after_prune=["z"])


def test_hooks_are_saved_on_request():
    net, x = nn.Identity(), paddle.ones([1, 4])
    net.register_forward_post_hook(lambda layer, inputs, y: y * 2)
    for with_hook in (False, True):
        save(net, "model", ROWS, with_hook=with_hook)
        close(load("model")(x), x * (1 + with_hook))


def test_a_failure_names_the_line_and_keeps_the_old_files():
    save(nn.Linear(4, 2), "model", ROWS)
    with pytest.raises(RuntimeError, match=r"test_saving.py\", line \d+"):
        save(lambda x: x * x.numpy().sum(), "model", ROWS)
    assert sorted(os.listdir()) == ["model.json", "model.pdiparams"]
    assert load("model")(paddle.ones([1, 4])).shape == [1, 2]


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (ValueError, "input_spec must describe", lambda: save(nn.Linear(4, 2), "model")),
        (ValueError, "file name", lambda: save(nn.ReLU(), "folder/", ROWS)),
        (ValueError, "'foo'", lambda: save(nn.ReLU(), "model", ROWS, foo=1)),
        (TypeError, "got 3", lambda: save(3, "model")),
        (ValueError, "no model at", lambda: load("missing")),
        (ValueError, "takes the inputs", lambda: load("relu")()),
        (ValueError, "saved with shape", lambda: load("relu")(paddle.ones([4]))),
    ],
)
def test_bad_arguments(error, message, call):
    save(nn.ReLU(), "relu", ROWS)
    with pytest.raises(error, match=message):
        call()
