import gc
import logging
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import paddle
from paddle import _C
from paddle._graph.plans import LARGE_FEED
from paddle.inference import (
    Config,
    DataType,
    PlaceType,
    PrecisionType,
    PredictorPool,
    convert_to_mixed_precision,
    create_predictor,
)
from paddle.inference.__main__ import main


@pytest.fixture
def folder(models):
    return models / "v331/convnet"


@pytest.fixture
def config(folder):
    return Config(folder, "model")


@pytest.fixture
def case(folder):
    io = np.load(folder / "io.npz")
    return io["b3_in_x"], io["b3_out_0"]


def handles(predictor):
    return predictor.get_input_handle("x"), predictor.get_output_handle("fetch_name_0")


def predict(predictor, array):
    fed, read = handles(predictor)
    fed.copy_from_cpu(array)
    predictor.run()
    return read.copy_to_cpu()


def operators(config, array):
    predictor, seen = create_predictor(config), []
    predictor.register_output_hook(lambda operator, name, x: seen.append(operator.split(":")[0]))
    predict(predictor, array)
    return seen


def test_handles_are_valid_before_the_first_run(config, case):
    predictor = create_predictor(config)
    fed, read = handles(predictor)
    assert (fed.shape(), read.shape(), read.type()) == ([-1, 3, 8, 8], [-1, 5], DataType.FLOAT32)
    with pytest.raises(RuntimeError, match="no value until a run"):
        read.copy_to_cpu()
    fed.reshape([3.0, 3, 8, 8])
    assert fed.shape() == [3, 3, 8, 8]
    fed.copy_from_cpu(np.asfortranarray(case[0], "float64"))
    predictor.run()
    assert read.shape() == [3, 5]
    np.testing.assert_allclose(read.copy_to_cpu(), case[1], atol=1e-5, strict=True)


def test_arrays_are_copied_both_ways(config, case):
    predictor, array = create_predictor(config), case[0].copy()
    fed, read = handles(predictor)
    fed.copy_from_cpu(array)
    array[:] = 0
    predictor.run()
    read.copy_to_cpu()[:] = 0
    np.testing.assert_allclose(read.copy_to_cpu(), case[1], atol=1e-5)


@pytest.mark.parametrize("order", [(0, 2, 3, 1), (3, 2, 1, 0), (2, 0, 3, 1)])
def test_an_array_may_have_any_order_in_memory(config, case, order):
    array = case[0].transpose(order).copy().transpose(np.argsort(order))
    predictor = create_predictor(config)
    np.testing.assert_allclose(predict(predictor, array), case[1], atol=1e-5)
    array[:] = 0
    np.testing.assert_array_equal(handles(predictor)[0].copy_to_cpu(), case[0])


def test_run_takes_a_list_in_any_mode(config, case):
    x = paddle.to_tensor(case[0], stop_gradient=False)
    with paddle.amp.auto_cast(dtype="bfloat16"):
        (found,) = create_predictor(config).run([x])
    assert found.stop_gradient
    np.testing.assert_allclose(found.numpy(), case[1], atol=1e-5, strict=True)


def test_a_failed_run_leaves_no_output(config, case):
    predictor = create_predictor(config)
    predict(predictor, case[0])
    with pytest.raises(ValueError, match=r"input x must have 4 axes.*\[3, 8, 8\]"):
        predict(predictor, case[0][0])
    with pytest.raises(RuntimeError, match="no value"):
        handles(predictor)[1].copy_to_cpu()


def test_an_input_is_converted_only_if_its_values_fit(models):
    predictor = create_predictor(Config(models / "v331/lstm"))
    exact = predictor.run([np.array([[1, 2]])])[0]
    assert paddle.equal_all(predictor.run([np.array([[1.0, 2.0]])])[0], exact)
    with pytest.raises(ValueError, match="must be int64, but is float64"):
        predictor.run([np.array([[1.5, 2.0]])])


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda p: p.run(), RuntimeError, r"\['x'\] have not been fed"),
        (lambda p: p.run([]), ValueError, r"takes the inputs \['x'\], but got 0"),
        (lambda p: p.run(np.ones(1)), TypeError, "must be a list"),
        (lambda p: p.get_input_handle("y"), RuntimeError, r"no input 'y', only \['x'\]"),
        (lambda p: handles(p)[0].copy_from_cpu([1]), TypeError, "NumPy array"),
        (lambda p: handles(p)[0].reshape([-1]), ValueError, "whole numbers"),
        (lambda p: handles(p)[0].set_lod([[0, 1]]), NotImplementedError, "LoD"),
        (lambda p: handles(p)[1].copy_from_cpu(np.ones(1)), RuntimeError, "is an output"),
        (lambda p: p.profile_report(), RuntimeError, "enable_profile"),
    ],
)
def test_misuse_is_explained(config, misuse, error, message):
    with pytest.raises(error, match=message):
        misuse(create_predictor(config))


def test_a_missing_file_is_named(folder, tmp_path):
    with pytest.raises(RuntimeError, match=r"NotFound.*absent\.json"):
        Config(tmp_path / "absent.json", tmp_path / "absent.pdiparams")
    with pytest.raises(RuntimeError, match=r"NotFound.*absent\.pdiparams"):
        create_predictor(Config(folder / "model.json", tmp_path / "absent.pdiparams"))
    with pytest.raises(RuntimeError, match="neither a __model__"):
        create_predictor(Config(tmp_path))
    with pytest.raises(ValueError, match="names no model"):
        create_predictor(Config())


def test_a_model_loads_from_memory(folder, case):
    program, params = ((folder / f"model.{end}").read_bytes() for end in ("json", "pdiparams"))
    config = Config()
    config.set_model_buffer(program + b"rest", len(program), params, len(params))
    np.testing.assert_allclose(predict(create_predictor(config), case[0]), case[1], atol=1e-5)


@pytest.mark.parametrize("shares", [False, True])
def test_each_thread_gets_its_own_results(config, case, shares):
    pool, in_step = PredictorPool(config, 3), threading.Barrier(3, timeout=30)

    def serve(row):
        predictor = pool.retrieve(0 if shares else row)
        fed, read = handles(predictor)
        for step in (lambda: fed.copy_from_cpu(case[0][row : row + 1]), predictor.run) * 5:
            step()
            in_step.wait()
        return read.copy_to_cpu()

    with ThreadPoolExecutor(3) as threads:
        found = np.concatenate(list(threads.map(serve, range(3))))
    np.testing.assert_allclose(found, case[1], atol=1e-5)


def test_a_run_can_be_handed_to_another_thread(config, case):
    predictor = create_predictor(config)
    fed, read = handles(predictor)
    with ThreadPoolExecutor(1) as worker:
        for rows in (1, 3):
            fed.copy_from_cpu(case[0][:rows])
            worker.submit(predictor.run).result()
            np.testing.assert_allclose(read.copy_to_cpu(), case[1][:rows], atol=1e-5)
        worker.submit(fed.copy_from_cpu, case[0]).result()
    with pytest.raises(RuntimeError, match="another thread has fed"):
        predictor.run()


def test_clones_and_changing_shapes_take_no_memory(config, case):
    predictor = create_predictor(config)
    for batch in (8, 8, 3):  # The weights are packed when they come for the second time.
        predict(predictor, np.ones((batch, 3, 8, 8), "float32"))
    gc.collect()
    before = _C.memory_stats()["allocated"]
    clone = predictor.clone()
    for batch in (*range(1, 30), 3):
        predict(predictor, np.ones((batch, 3, 8, 8), "float32"))
    assert _C.memory_stats()["allocated"] <= before
    assert predictor.try_shrink_memory() >= 0
    np.testing.assert_allclose(predict(clone, case[0]), case[1], atol=1e-5)


def test_shrinking_leaves_at_most_128_mb_mapped(config, case):
    predictor, megabyte = create_predictor(config), 1 << 20
    gc.collect()
    _C.empty_cache()
    kept, *dropped = (paddle.ones([64 * megabyte], "uint8") for _ in range(4))
    del dropped
    before = _C.memory_stats()["reserved"]
    offered = predictor.try_shrink_memory() - (before - _C.memory_stats()["reserved"])
    assert 64 * megabyte <= offered <= 128 * megabyte and _C.memory_stats()["reserved"] < before
    assert predictor.try_shrink_memory() == 0
    np.testing.assert_allclose(predict(predictor, case[0]), case[1], atol=1e-5)
    assert kept.all() and paddle.ones_like(kept).all()


def test_shrinking_keeps_the_smallest_segments():
    program = """
import paddle
tensors = [paddle.empty([size], "uint8") for size in [200 << 20, *[500_000] * 100]]
del tensors
paddle._C.trim_host_cache(128 << 20)
assert paddle._C.memory_stats()["reserved"] == 64 << 20
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_large_output_is_an_ordinary_array_of_its_own(tmp_path):
    spec = [paddle.static.InputSpec([None], name="x")]
    paddle.jit.save(paddle.nn.ReLU(), str(tmp_path / "model"), spec)
    predictor, x = (
        create_predictor(Config(tmp_path / "model.json")),
        np.arange(1e6, dtype="float32"),
    )
    predictor.run([x])
    read = predictor.get_output_handle(predictor.get_output_names()[0])
    before = _C.memory_stats()["allocated"]
    first, second = read.copy_to_cpu(), read.copy_to_cpu()
    first[0] = 7
    first.resize(x.size + 1, refcheck=False)
    np.testing.assert_array_equal(first, [7, *x[1:], 0])
    np.testing.assert_array_equal(second, x)
    del first, second
    later = np.ones(x.size)
    assert _C.memory_stats()["allocated"] <= before and later.all()


@pytest.mark.parametrize(("batch", "plans"), [(2, 0), (LARGE_FEED // 192 + 1, 1)])
def test_a_large_input_gets_a_plan_on_its_first_run(config, case, batch, plans):
    predictor = create_predictor(config)
    found = predict(predictor, case[0][:1].repeat(batch, 0))
    np.testing.assert_allclose(found, case[1][:1].repeat(batch, 0), atol=1e-5)
    assert len(predictor._engine.body.calls[0].function.plans()) == plans


@pytest.mark.parametrize(
    ("choose", "expected"),
    [
        (lambda c: None, "conv2d relu max_pool2d flatten linear"),
        (lambda c: c.delete_pass("unrelated_pass"), "conv2d relu max_pool2d flatten linear"),
        (
            lambda c: c.delete_pass("conv_eltwiseadd_bn_fuse_pass"),
            "conv2d add batch_norm relu max_pool2d flatten linear",
        ),
        (
            lambda c: c.set_optimization_level(1),
            "conv2d add batch_norm relu max_pool2d flatten matmul add",
        ),
        (
            lambda c: c.switch_ir_optim(False),
            "conv2d reshape add batch_norm relu max_pool2d flatten matmul add",
        ),
    ],
)
def test_passes_can_be_chosen(config, case, choose, expected):
    choose(config)
    assert operators(config, case[0]) == expected.split()


def test_the_number_of_threads_holds_only_during_a_run(config, case):
    before, seen = _C.get_num_threads(), set()
    config.set_cpu_math_library_num_threads(before + 1.0)
    predictor = create_predictor(config)
    predictor.register_input_hook(lambda *_: seen.add(_C.get_num_threads()))
    predict(predictor, case[0])
    assert (seen, _C.get_num_threads()) == ({before + 1}, before)


def test_a_profile_counts_the_calls_in_a_loop(models, capsys):
    config = Config(models / "v262/flow")
    config.enable_profile()
    predictor = create_predictor(config)
    predictor.run([np.ones((1, 4), "float32"), np.array([7])])
    report = predictor.profile_report()
    assert ["tanh", "7"] in [line.split()[:2] for line in report.splitlines()]
    del predictor
    assert report in capsys.readouterr().err


def test_logging_can_be_disabled(config, caplog):
    with caplog.at_level(logging.INFO):
        create_predictor(config)
        config.disable_glog_info()
        create_predictor(config)
    assert caplog.messages == ["Loaded a model of 9 calls; 5 remain."]


def test_a_gpu_request_says_what_happens(config, monkeypatch):
    monkeypatch.setattr("paddle._cuda._outcome", (0, "there is no driver"))
    for request in (config.enable_use_gpu, config.enable_tensorrt_engine):
        with pytest.warns(UserWarning, match=r"no driver\. The model runs on the CPU"):
            request()
    assert not config.use_gpu() and not config.tensorrt_engine_enabled()


def test_bfloat16_is_used_on_request(config, case):
    config.enable_mkldnn_bfloat16()
    found = predict(create_predictor(config), case[0])
    assert found.dtype == "float32" and 1e-4 < abs(found - case[1]).max() < 0.1


@pytest.mark.parametrize("keeps_types", [True, False])
def test_a_model_converts_to_half_precision(config, case, tmp_path, keeps_types):
    sources = config.prog_file(), config.params_file()
    targets = tmp_path / "half.json", tmp_path / "half.pdiparams"
    convert_to_mixed_precision(*sources, *targets, PrecisionType.Half, PlaceType.CPU, keeps_types)
    found = predict(create_predictor(Config(*targets)), case[0])
    assert found.dtype == ("float32" if keeps_types else "float16")
    assert 1e-5 < abs(found - case[1]).max() < 0.02
    assert targets[1].stat().st_size < 1100


def test_a_black_list_keeps_full_precision(config, case, tmp_path):
    files = config.prog_file(), config.params_file(), tmp_path / "a.json", tmp_path / "a.pdiparams"
    black_list = {"conv2d", "matmul_v2"}
    convert_to_mixed_precision(*files, PrecisionType.Half, PlaceType.GPU, black_list=black_list)
    found = predict(create_predictor(Config(*files[2:])), case[0])
    np.testing.assert_allclose(found, case[1], atol=1e-5)


def test_the_command_line_inspects(folder, capsys):
    assert main(["inspect", str(folder / "model"), "--no-optimize"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert {"  x: float32 [-1, 3, 8, 8]", "  batch_norm: 1"} <= set(lines)


def test_the_command_line_benchmarks(folder, capsys):
    assert main(["benchmark", str(folder), "--shape", "x=4,3,8,8", "--runs", "3", "--profile"]) == 0
    printed = capsys.readouterr().out
    assert "x: float32 [4, 3, 8, 8]" in printed
    assert ["conv2d", "3"] in [line.split()[:2] for line in printed.splitlines()]


@pytest.mark.parametrize("form", ["json", "float16", "onnx"])
def test_the_command_line_converts(form, folder, tmp_path):
    assert main(["convert", str(folder / "model"), str(tmp_path / "new/m"), "--to", form]) == 0
    x = paddle.randn([2, 3, 8, 8])
    if form == "onnx":
        session = pytest.importorskip("onnxruntime").InferenceSession(tmp_path / "new/m.onnx")
        found = session.run(None, {"x": x.numpy()})[0]
    else:
        found = create_predictor(Config(str(tmp_path / "new"))).run([x])[0]
    expected = create_predictor(Config(str(folder), "model")).run([x])[0]
    np.testing.assert_allclose(found, expected, atol=2e-2 if form == "float16" else 1e-5)


def test_the_command_line_reports_errors(folder, capsys):
    assert main(["inspect", str(folder / "absent")]) == 1
    assert main(["benchmark", str(folder), "--shape", "y=1"]) == 1
    printed = capsys.readouterr().err
    assert "no model at" in printed and "no input 'y'" in printed
