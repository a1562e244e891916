"""Full disks, kills, interrupts and exits at the worst moment."""

import contextlib
import importlib.util
import itertools
import os
import resource
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import paddle
from accidents import isolated, run_python, same
from paddle import nn, static


def trained():
    network = nn.Linear(40, 40)
    optimizer = paddle.optimizer.Adam(parameters=network.parameters())
    network(paddle.randn([2, 40])).sum().backward()
    optimizer.step()
    return network, optimizer


def save_model():
    network, optimizer = trained()
    (model := paddle.Model(network)).prepare(optimizer, nn.MSELoss())
    model.save("m")


def save_program():
    paddle.enable_static()
    with static.program_guard(program := static.Program(), startup := static.Program()):
        paddle.optimizer.Adam().minimize(nn.Linear(40, 40)(static.data("x", [2, 40])).sum())
    static.Executor().run(startup)
    static.save(program, "m")


SPEC = [static.InputSpec([None, 40])]
SAVES = {
    "checkpoint": lambda: paddle.save(trained()[0].state_dict(), "m.pdparams"),
    "safetensors": lambda: paddle.save(trained()[0].state_dict(), "m.st", safetensors=True),
    "tensor": lambda: paddle.save(paddle.randn([40, 40]), "m", use_binary_format=True),
    "model": save_model,
    "program": save_program,
    "export": lambda: paddle.jit.save(trained()[0], "m", SPEC),
    "onnx": lambda: paddle.onnx.export(trained()[0], "m", SPEC),
}


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@contextlib.contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("kind", SAVES)
def test_a_full_disk_leaves_every_file_of_the_last_save(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SAVES[kind]()
    before = files()
    for size in (0, max(map(len, before.values())) - 500):  # The second lets smaller files pass.
        with pytest.raises(OSError, match="too large"), files_limited_to(size):
            SAVES[kind]()
        assert files() == before


def is_killed(save, files_written):
    """Saves in a child, which is killed once it has written so many files."""
    if (child := os.fork()) == 0:
        count = itertools.count(1)
        os.fsync = lambda _: next(count) == files_written and os.kill(os.getpid(), signal.SIGKILL)
        try:
            save()
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.parametrize("kind", SAVES)
def test_a_kill_leaves_every_file_of_the_last_save(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SAVES[kind]()
    before = files()
    for written in range(1, len(before) + 1):
        assert is_killed(SAVES[kind], written)
        assert before.items() <= files().items()


@isolated
def test_a_sharded_checkpoint_that_was_cut_short_is_passed_over():
    def save(value):
        paddle.distributed.save_state_dict({"x": paddle.full([2000], value)}, "saved")

    save(1.0)
    assert is_killed(lambda: save(2.0), 1) and is_killed(lambda: save(3.0), 2)
    with pytest.raises(OSError, match="too large"), files_limited_to(4000):
        save(4.0)
    paddle.distributed.load_state_dict(state := {"x": paddle.zeros([2000])}, "saved")
    assert state["x"].unique().tolist() == [1]


def interrupt(function):
    """Press Ctrl-C a moment into a call."""
    threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        function()
    same(paddle.ones([2, 2]) @ paddle.ones([2]), [2, 2])


def long_chain(x, weight):
    for _ in range(100):
        x = (x @ weight).tanh()
    return x


@isolated
def test_ctrl_c_stops_a_backward_pass():
    x, weight = paddle.randn([512, 512]), paddle.eye(512)
    x.stop_gradient = False
    interrupt(long_chain(x, weight).sum().backward)
    assert x.grad is None


@isolated
def test_ctrl_c_stops_a_plan():
    last = paddle.zeros([])

    @paddle.jit.to_static(full_graph=True)
    def run(x):
        last.add_(long_chain(x, x).isfinite().all().astype("float32"))

    run(x := paddle.eye(512)), run(x)
    interrupt(lambda: run(x))
    assert last.item() == 2


WORK_IN_FLIGHT = {
    "products": "x @ x",
    "backward": "(x @ x).tanh().sum().backward()",
    "hooks": "y = x @ x; y.register_hook(lambda g: g * 2); y.sum().backward()",
    "plan": "compiled(x)",
    "lapack": "paddle.linalg.svd(x)",
}


@pytest.mark.parametrize("kind", WORK_IN_FLIGHT)
def test_the_interpreter_exits_while_a_thread_computes(kind, tmp_path):
    script = f"""
import threading, time, paddle
x, started = paddle.randn([300, 300], requires_grad=True), threading.Event()
compiled = paddle.jit.to_static(lambda x: (x @ x).tanh() + 1)
def work():
    while True:
        {WORK_IN_FLIGHT[kind]}
        started.set()
threading.Thread(target=work, daemon=True).start()
started.wait(), time.sleep(0.05)
"""
    (tmp_path / "script.py").write_text(script)
    assert run_python(["script.py"], tmp_path) == (0, "")


@pytest.mark.parametrize("other", ["scipy.linalg", "cv2", "torch"])
@pytest.mark.parametrize("step", [1, -1])
def test_other_native_libraries_load_before_or_after(other, step, tmp_path):
    if not importlib.util.find_spec(other.partition(".")[0]):
        pytest.skip(f"needs {other}")
    ours = "import paddle; assert paddle.linalg.inv(paddle.eye(300) * 2).sum().round() == 150"
    theirs = {
        "scipy.linalg": "assert round(scipy.linalg.inv(np.eye(300) * 2).sum()) == 150",
        "cv2": "assert round(cv2.invert(np.eye(300) * 2)[1].sum()) == 150",
        "torch": "assert torch.linalg.inv(torch.eye(300) * 2).sum().round() == 150",
    }[other]
    lines = [ours, f"import {other}, numpy as np; {theirs}"][::step]
    assert run_python(["-c", "\n".join(lines * 2)], tmp_path) == (0, "")


def test_processes_share_a_cache_of_extensions_and_repair_it(tmp_path):
    source = tmp_path / "same.cc"
    source.write_text("""#include "paddle/extension.h"
        std::vector<paddle::Tensor> Same(const paddle::Tensor& x) { return {x}; }
        PD_BUILD_OP(same).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(Same));""")
    script = """import paddle.utils.cpp_extension as cpp, paddle
ops = cpp.load("same", ["same.cc"], ["-O0"], build_directory="cache")
assert ops.same(paddle.ones([2])).tolist() == [1, 1]"""
    racers = [subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) for _ in range(2)]
    assert [racer.wait(200) for racer in racers] == [0, 0]
    (library,) = tmp_path.glob("cache/*.so")
    os.truncate(library, 5000)
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=200)
