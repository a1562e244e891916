"""Each call is saved with Paddle's own operations, and as ONNX, and gives the same at any size."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import paddle
import paddle.nn.functional as F
from paddle import inference
from paddle.static import InputSpec

SHAPES = [(3, 4, 8, 6), (2, 4, 10, 14)]
SPECS = {"open": (None, 4, None, None), "fixed": SHAPES[0]}

TABLE = runpy.run_path(str(Path(__file__).with_name("lowering_cases.py")))
CASES, first, whole, detections = map(TABLE.get, ("CASES", "first", "whole", "detections"))
T = paddle.to_tensor


def examples(spec):
    random = np.random.default_rng(0)
    shapes = SHAPES if None in spec else [spec]
    return [random.uniform(-1, 1, shape).astype("float32") for shape in shapes]


def compare(run, function, spec):
    for x in examples(spec):
        expected = paddle.utils.flatten(function(T(x)))
        for number, (found, wanted) in enumerate(zip(run(x), expected, strict=True)):
            wanted = wanted.numpy()
            np.testing.assert_allclose(found, wanted, 1e-4, 1e-5, err_msg=number, strict=True)


def saved(function, spec, tmp_path):
    paddle.jit.save(paddle.jit.to_static(function), tmp_path / "m", [InputSpec(spec, name="x")])
    assert "graph.call" not in (tmp_path / "m.json").read_text()
    predictor = inference.create_predictor(inference.Config(str(tmp_path / "m.json")))
    return lambda x: [y.numpy() for y in predictor.run([T(x)])]


def as_onnx(function, spec, tmp_path, opset=13):
    onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    paddle.onnx.export(function, tmp_path / "m", [InputSpec(spec, name="x")], opset)
    onnx.checker.check_model(tmp_path / "m.onnx", full_check=True)
    session = runtime.InferenceSession(tmp_path / "m.onnx")
    return lambda x: session.run(None, {"x": x})


@pytest.mark.parametrize("sizes", SPECS)
@pytest.mark.parametrize("name", CASES)
def test_saved(name, sizes, tmp_path):
    function, _ = CASES[name]
    compare(saved(function, SPECS[sizes], tmp_path), function, SPECS[sizes])


@pytest.mark.parametrize(("sizes", "least"), [("open", 13), ("fixed", 13), ("open", 21)])
@pytest.mark.parametrize("name", CASES)
def test_onnx(name, sizes, least, tmp_path):
    function, opset = CASES[name]
    compare(as_onnx(function, SPECS[sizes], tmp_path, max(opset, least)), function, SPECS[sizes])


@pytest.mark.parametrize("export", [saved, as_onnx])
def test_formulas_within_a_loop(export, tmp_path):
    def function(x):
        steps = paddle.zeros([], "int64")
        while steps < 3:
            x, steps = F.normalize(x[:, [1, 0, 3, 2], ::-1]) + x.std(), steps + 1
        return x

    compare(export(function, SPECS["open"], tmp_path), function, SPECS["open"])


@pytest.mark.parametrize("export", [saved, as_onnx])
def test_noise_has_its_distribution(export, tmp_path):
    def noise(x):
        return paddle.randn_like(x), paddle.randn(x.shape), paddle.uniform(x.shape, min=2, max=4)

    *normals, uniform = export(noise, [None], tmp_path)(np.zeros(20000, "float32"))
    for normal in normals:
        np.testing.assert_allclose([normal.mean(), normal.std()], [0, 1], atol=0.05)
    np.testing.assert_allclose([uniform.min(), uniform.mean(), uniform.max()], [2, 3, 4], atol=0.05)


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x: F.grid_sample(x, first(x, 2)), "grid_sample below opset 16"),
        (lambda x: x.index_add(T([1, 0, 1, 3]), 1, x), "put_along_axis below opset 16"),
        (lambda x: F.avg_pool2d(x, 2, 1, "SAME", exclusive=False), "uneven padding"),
        (lambda x: F.interpolate(x, [1, 3], mode="bicubic"), "single row or column"),
        (lambda x: F.interpolate(x, [3, 3], mode="bilinear", antialias=True), "interpolate"),
        (lambda x: F.adaptive_avg_pool2d(x, [None, 2]), "adaptive_avg_pool2d"),
        (lambda x: F.dropout2d(x, training=True), "dropout2d"),
        (lambda x: x.put_along_axis(whole(x), x, 1, "mean"), "put_along_axis"),
        (lambda x: x.norm("nuc", [2, 3]), "norm"),
        (lambda x: x.unique(), "unique"),
        (lambda x: detections(x, normalized=False), "whole pixels"),
    ],
)
def test_what_onnx_would_not_match_is_refused(function, reason, tmp_path):
    with pytest.raises(NotImplementedError, match=reason):
        as_onnx(function, SPECS["open"], tmp_path)


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x: F.max_pool2d(x, 2, 2, 1, ceil_mode=True), "last window may lie outside"),
        (lambda x: F.max_pool2d(x, 2, 4, "SAME"), "stride beyond its window"),
        (lambda x: F.avg_pool2d(x, 2, 2, "SAME", exclusive=False), 'counts "SAME" padding'),
    ],
)
def test_what_onnx_matches_only_at_some_sizes_warns(function, reason, tmp_path):
    with pytest.warns(UserWarning, match=reason):
        as_onnx(function, SPECS["open"], tmp_path)
