import json
import os

import numpy as np
import pytest

import paddle
from paddle import nn
from paddle._graph import flow
from paddle._graph.formats import dialect, read_model, write_model
from paddle._graph.inference import Probes
from paddle._graph.interpreter import as_function
from paddle._graph.ir import Call
from paddle._graph.tracer import Tracer, tracing
from paddle._op import OPERATORS


def trace(function, shape=(-1, 4)):
    tracer = Tracer(has_symbolic_sizes=True)
    with tracing(tracer):
        x = tracer.add_parameter(Probes.of_spec(shape, paddle.float32), "x")
        tracer.graph.body.results = tracer.values(function(x))
    return tracer.graph


def load(prefix):
    return read_model(f"{prefix}.json", f"{prefix}.pdiparams")


def written_through_a_view(x):
    y = x * 2
    y.reshape([-1])[1::3] = float("-inf")
    return y


def branches_in_a_loop(x):
    def step(i, y):
        return i + 1, flow.cond(y.sum() > 9, lambda: y.erf(), lambda: y * 2 + x)

    return flow.while_loop(lambda i, y: i < 5, step, [paddle.zeros([], "int64"), x])[1]


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize(
    "function",
    [
        written_through_a_view,
        branches_in_a_loop,
        lambda x: x[..., None, np.array([2, 0])[0] :].astype(np.float64) * np.float32(0.1),
        lambda x: x[:, np.array([3, 1])] * (1 + 2j),
        lambda x: paddle.topk(x, 2)[1].cast(paddle.int32),
        lambda x: paddle.fft.rfft(paddle.einsum("ij,kj->ik", x, x)),
    ],
)
def test_calls_read_back(function, lower, tmp_path):
    write_model(trace(function), tmp_path / "m", lower=lower)
    x = paddle.rand([3, 4])
    (got,), want = as_function(load(tmp_path / "m"))(x), function(x)
    assert got.dtype == want.dtype
    np.testing.assert_array_equal(got.numpy(), want.numpy())


def test_weights_keep_their_names_even_if_two_share_one(tmp_path):
    net = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 4))
    net[1].weight.name = net[0].weight.name
    names = write_model(trace(net), tmp_path / "m")
    assert len(set(names)) == 4
    assert net[0].bias.name in names
    x = paddle.rand([2, 4])
    np.testing.assert_allclose(as_function(load(tmp_path / "m"))(x)[0], net(x), atol=1e-6)


def test_every_operator_of_the_base_has_a_name_of_its_own():
    base = ("paddle.tensor.", "paddle.nn.", "paddle.fft.", "paddle._tensor.")
    functions = [f for key, f in OPERATORS.items() if key.startswith(base)]
    assert len({dialect.NAMES.name(function) for function in functions}) == len(functions)


@pytest.mark.parametrize(
    ("attribute", "value", "message"),
    [
        ("version", 2, "version 2"),
        ("operator", "os.system", "no operator named 'os.system'"),
        ("operator", "tensor.importlib", "no operator named"),
    ],
)
def test_an_unknown_version_or_name_is_refused(attribute, value, message, tmp_path):
    write_model(trace(paddle.erf), tmp_path / "m", lower=False)
    document = json.loads((tmp_path / "m.json").read_text())
    call = document["program"]["regions"][0]["blocks"][0]["ops"][1]
    next(entry for entry in call["A"] if entry["N"] == attribute)["AT"]["D"] = value
    (tmp_path / "m.json").write_text(json.dumps(document))
    with pytest.raises(NotImplementedError, match=message):
        load(tmp_path / "m")


def test_a_function_that_is_no_operator_is_refused(tmp_path):
    graph = trace(paddle.erf)
    graph.body.calls.append(Call(print, ("hello",)))
    with pytest.raises(NotImplementedError, match="print is not an operator"):
        write_model(graph, tmp_path / "m")
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("suffix", [".json", ".pdiparams"])
def test_a_failure_leaves_both_files_as_they_were(suffix, tmp_path, monkeypatch):
    write_model(trace(nn.Linear(4, 2)), tmp_path / "m")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    replace = os.replace

    def failing(source, target):
        if str(source).endswith(".tmp") and str(target).endswith(suffix):
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(OSError, match="No space"):
        write_model(trace(nn.Linear(4, 3)), tmp_path / "m")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_model_without_weights_removes_those_of_the_last(tmp_path):
    write_model(trace(nn.Linear(4, 2)), tmp_path / "m")
    write_model(trace(paddle.erf), tmp_path / "m")
    assert os.listdir(tmp_path) == ["m.json"]
