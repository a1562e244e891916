"""Models that upstream saved give upstream's results, and faulty ones are refused by name."""

import json
import random
import struct
import tarfile
from pathlib import Path

import numpy as np
import pytest

import paddle
from paddle._graph.formats import pir, read_model, write_model
from paddle._graph.interpreter import as_function
from paddle.inference import Config, create_predictor
from paddle.inference.__main__ import main

with tarfile.open(Path(__file__).parent / "models" / "upstream.tar.xz") as archive:
    PROGRAMS = [name for name in archive.getnames() if name.endswith((".json", ".pdmodel"))]
OPERATORS = [name for name in PROGRAMS if name.startswith("operators/")]
NETWORKS = [name for name in PROGRAMS if name not in OPERATORS]


def check_network(config, folder):
    io, predictor = np.load(folder / "io.npz"), create_predictor(config)
    for case in sorted({key[:2] for key in io if "_in_" in key}):
        for name in predictor.get_input_names():
            predictor.get_input_handle(name).copy_from_cpu(io[f"{case}_in_{name}"])
        predictor.run()
        names = predictor.get_output_names()
        assert len(names) == sum(key.startswith(f"{case}_out_") for key in io)
        for index, name in enumerate(names):
            found = predictor.get_output_handle(name).copy_to_cpu()
            np.testing.assert_allclose(found, io[f"{case}_out_{index}"], atol=1e-5, strict=True)


@pytest.mark.parametrize("optimizes", [False, True])
@pytest.mark.parametrize("program", NETWORKS)
def test_a_network_runs(models, program, optimizes):
    config = Config(models / program)
    config.switch_ir_optim(optimizes)
    check_network(config, (models / program).parent)


@pytest.mark.parametrize(
    ("folder", "arguments"),
    [
        ("v262/convnet_combined", lambda folder: (folder / "__model__", folder / "__params__")),
        ("v262/convnet_combined", lambda folder: (folder,)),
        ("v262/convnet_separate", lambda folder: (folder,)),
        ("v262/convnet", lambda folder: (folder, "model")),
        ("v331/convnet", lambda folder: (folder, "model")),
        ("v331/convnet", lambda folder: (folder,)),
        ("v331/convnet", lambda folder: (folder / "model.pdmodel", folder / "model.pdiparams")),
    ],
)
def test_each_layout_is_found(models, folder, arguments):
    check_network(Config(*arguments(models / folder)), models / folder)


def check_operator(config, models, program):
    predictor = create_predictor(config)
    inputs = [np.load(models / "operators/x.npy")] * len(predictor.get_input_names())
    expected = np.load((models / program).with_suffix(".npz")).values()
    predictor.run(inputs)  # The first run must leave no trace.
    for found, wanted in zip(predictor.run(inputs), expected, strict=True):
        np.testing.assert_allclose(found.numpy(), wanted, rtol=1e-4, atol=1e-5, strict=True)


@pytest.mark.parametrize("program", OPERATORS)
def test_an_operator_runs(models, program, tmp_path):
    config = Config(models / program)
    check_operator(config, models, program)
    config.switch_ir_optim(False)
    check_operator(config, models, program)
    write_model(read_model(config.prog_file(), config.params_file()), tmp_path / "again")
    check_operator(Config(tmp_path / "again.json"), models, program)


@pytest.mark.parametrize("program", NETWORKS)
def test_an_imported_network_can_be_saved_again(models, program, tmp_path):
    path = models / program
    write_model(read_model(path, path.with_suffix(".pdiparams")), tmp_path / "again")
    check_network(Config(tmp_path / "again.json"), path.parent)


def onnx_outputs(path, inputs):
    session = pytest.importorskip("onnxruntime").InferenceSession(path)
    return session.run(None, {each.name: inputs[each.name] for each in session.get_inputs()})


@pytest.mark.parametrize("way", ["command", "export"])
@pytest.mark.parametrize("program", NETWORKS)
def test_an_imported_network_runs_in_onnx_runtime(models, program, way, tmp_path):
    path = models / program
    if way == "command":
        assert main(["convert", str(path), str(tmp_path / "m"), "--to", "onnx"]) == 0
    else:
        paddle.onnx.export(paddle.jit.load(path.with_suffix("")), tmp_path / "m")
    io = np.load(path.parent / "io.npz")
    for case in {key[:2] for key in io if "_in_" in key}:
        inputs = {key.removeprefix(f"{case}_in_"): io[key] for key in io}
        for index, found in enumerate(onnx_outputs(tmp_path / "m.onnx", inputs)):
            np.testing.assert_allclose(found, io[f"{case}_out_{index}"], atol=1e-5, strict=True)


@pytest.mark.parametrize("program", NETWORKS)
def test_a_converted_network_has_only_upstreams_operations(models, program, tmp_path):
    assert main(["convert", str(models / program), str(tmp_path / "again")]) == 0
    assert b"graph.call" not in (tmp_path / "again.json").read_bytes()
    check_network(Config(tmp_path / "again.json"), (models / program).parent)


def test_a_loaded_model_whose_rank_varies_is_not_traced(tmp_path):
    def either(x):
        return paddle.static.nn.cond(x.sum() > 0, lambda: x * 2, x.sum)

    paddle.jit.save(either, tmp_path / "m", [paddle.static.InputSpec([None])])
    loaded = paddle.jit.load(tmp_path / "m")
    with pytest.warns(UserWarning, match="rank or the dtype"):
        assert paddle.jit.to_static(lambda x: loaded(x).ndim)(-paddle.ones([2])) == 0


def test_a_network_with_arrays_converts_but_cannot_be_traced(models, tmp_path):
    program = "operators/v331/loop.json"
    assert main(["convert", str(models / program), str(tmp_path / "again")]) == 0
    check_operator(Config(tmp_path / "again.json"), models, program)
    with pytest.raises(RuntimeError, match="cannot be captured"):
        paddle.jit.save(paddle.jit.load(tmp_path / "again"), tmp_path / "traced")


@pytest.mark.parametrize("program", ["operators/v262/matmul.pdmodel", "operators/v331/matmul.json"])
def test_a_model_that_picks_from_an_open_size_can_be_traced(models, program, tmp_path):
    paddle.jit.save(paddle.jit.load((models / program).with_suffix("")), tmp_path / "again")
    check_operator(Config(tmp_path / "again.json"), models, program)


def test_an_imported_network_has_gradients(models):
    graph = read_model(
        models / "v262/convnet/model.pdmodel", models / "v262/convnet/model.pdiparams"
    )
    as_function(graph)(paddle.ones([2, 3, 8, 8]))[0].sum().backward()
    weights = {value.name: x for value, x in graph.captures.items()}
    assert weights["linear_0.b_0"].grad.tolist() == [2.0] * 5


def test_writing_a_parsed_program_keeps_its_structure(models):
    def outline(program):
        return [(o.name, o.attributes, [v.shape for v in o.results]) for o in program.walk()]

    program = pir.parse((models / "v331/flow/model.json").read_bytes())
    assert outline(pir.parse(pir.serialize(program))) == outline(program)


@pytest.mark.parametrize("program", ["v262/convnet/model.pdmodel", "v331/convnet/model.json"])
def test_all_missing_operators_are_listed(models, program):
    content = (models / program).read_bytes()
    content = content.replace(b"relu", b"melt").replace(b"pool2d", b"swim2d")
    with pytest.raises(NotImplementedError, match="not supported: melt, swim2d"):
        read_model(content, (models / program).with_suffix(".pdiparams"))


@pytest.mark.parametrize("program", ["v262/flow/model.pdmodel", "v331/flow/model.json"])
def test_a_damaged_program_is_named(models, program, tmp_path):
    content, path = (models / program).read_bytes(), tmp_path / "damaged"
    params, generator = (models / program).with_suffix(".pdiparams"), random.Random(0)
    for cut in (0, 1, len(content) // 2, len(content) - 1):
        path.write_bytes(content[:cut])
        with pytest.raises(ValueError, match="damaged is not a valid program"):
            read_model(path, params)
    for _ in range(150):  # A changed byte may be harmless, but must cause no other kind of error.
        at = generator.randrange(len(content))
        path.write_bytes(content[:at] + bytes([generator.randrange(128)]) + content[at + 1 :])
        try:
            read_model(path, params)
        except (ValueError, NotImplementedError) as error:
            assert "damaged" in str(error) or "model.pdiparams does not fit" in str(error)


def test_json_that_is_no_program_is_named(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"layers": 3}))
    with pytest.raises(ValueError, match=r"config\.json is not a valid program"):
        read_model(tmp_path / "config.json")


HUGE = b"\x08\x05" + b"\x10\x80\x80\x80\x80\x04" * 2  # float32 [2**30, 2**30]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda content: content[:-1], "linear_0.w_0 cannot be read.*cut short"),
        (lambda content: b"", "batch_norm2d_0.b_0 cannot be read"),
        (lambda content: content + content, "more than the 8 tensors"),
        (lambda content: content[160:], r"conv2d_0|declares .* as float32 \[4\], but"),
        (lambda content: struct.pack("<IQIi", 0, 0, 0, len(HUGE)) + HUGE, "0 are left"),
        (lambda content: struct.pack("<IQQ", 0, 1, 2**60), "0 are left"),
    ],
)
def test_faulty_parameters_are_named(models, tmp_path, change, reason):
    path = tmp_path / "other.pdiparams"
    path.write_bytes(change((models / "v331/convnet/model.pdiparams").read_bytes()))
    with pytest.raises(ValueError, match=rf"other\.pdiparams does not fit.*({reason})"):
        read_model(models / "v331/convnet/model.json", path)


def test_a_parameter_is_never_read_from_outside_its_directory(models):
    folder = models / "v262/convnet_separate"
    content = (
        (folder / "__model__").read_bytes().replace(b"batch_norm2d_0.b_0", b"../ch_norm2d_0.b_0")
    )
    with pytest.raises(ValueError, match="lies outside"):
        read_model(content, folder)
