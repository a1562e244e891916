"""Checkpoints, loaders and the host process, under failures."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import paddle
from accidents import ORDINARY, isolated, noise, ramp, refuses, run_python, same
from paddle import nn

SAVE_FOREVER = """
import itertools, paddle
for step in itertools.count():
    paddle.save({f"w{i}": paddle.full([250_000], float(step)) for i in range(16)}, "last.pdparams")
    open("saved_once", "w").close()
"""


@isolated
def test_kill_during_save_leaves_a_whole_checkpoint():
    writer = subprocess.Popen([sys.executable, "-c", SAVE_FOREVER])
    try:
        while not os.path.exists("saved_once"):
            assert writer.poll() is None
            time.sleep(0.005)
        deadline = time.monotonic() + 0.7  # strike early if the file is ever seen half written
        while time.monotonic() < deadline and os.path.getsize("last.pdparams") > 8_000_000:
            time.sleep(0.0005)
    finally:
        writer.kill()
        writer.wait()
    state = paddle.load("last.pdparams")
    values = np.stack([state[f"w{i}"].numpy() for i in range(16)])
    assert values.shape == (16, 250_000) and values.min() == values.max()


def test_failed_save_keeps_the_previous_checkpoint(tmp_path):
    path = str(tmp_path / "best.pdparams")
    paddle.save({"w": paddle.to_tensor(ramp(5))}, path)
    with pytest.raises((*ORDINARY, pickle.PickleError)):
        paddle.save({"w": paddle.zeros([5]), "oops": threading.Lock()}, path)
    same(paddle.load(path)["w"], ramp(5))


@isolated
def test_truncated_checkpoint_error_names_the_file():
    paddle.save(nn.Linear(100, 100).state_dict(), "epoch_7.pdparams")
    os.truncate("epoch_7.pdparams", 15_000)
    with refuses("epoch_7.pdparams", kinds=(*ORDINARY, OSError, EOFError, pickle.PickleError)):
        paddle.load("epoch_7.pdparams")


def test_resume_into_a_model_rebuilt_in_the_same_process(tmp_path):
    """As in a notebook: the second model's parameters get different automatic names."""

    def build():
        net = nn.Sequential(nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 4))
        return net, paddle.optimizer.Adam(0.05, parameters=net.parameters())

    def train(net, opt, seeds):
        for seed in seeds:
            (net(paddle.to_tensor(noise(8, 4, seed=seed))) ** 2).mean().backward()
            opt.step()
            opt.clear_grad()

    net, opt = build()
    train(net, opt, [0, 1, 2])
    paddle.save(net.state_dict(), str(tmp_path / "a.pdparams"))
    paddle.save(opt.state_dict(), str(tmp_path / "a.pdopt"))
    train(net, opt, [3, 4])
    net2, opt2 = build()
    net2.set_state_dict(paddle.load(str(tmp_path / "a.pdparams")))
    opt2.set_state_dict(paddle.load(str(tmp_path / "a.pdopt")))
    train(net2, opt2, [3, 4])
    for resumed, uninterrupted in zip(net2.parameters(), net.parameters(), strict=False):
        same(resumed, uninterrupted.numpy(), atol=1e-5)


class Samples(paddle.io.Dataset):
    def __init__(self, mode):
        self.mode = mode

    def __len__(self):
        return 12

    def __getitem__(self, i):
        if self.mode == "random":
            return np.random.randint(0, 2**31 - 1, 2).astype("int64")
        if self.mode == "slow":
            time.sleep(6)
        if self.mode == "missing" and i == 7:
            time.sleep(0.1)  # let the consumer start waiting, as real I/O would
            raise FileNotFoundError("no such picture: cat_0007.jpg")
        if self.mode == "killed" and i == 7:
            os.kill(os.getpid(), signal.SIGKILL)
        return np.full(3, i, "float32")


@isolated
def test_dataset_exception_reaches_the_training_loop():
    with refuses("cat_0007.jpg", kinds=(FileNotFoundError, RuntimeError)):
        for _ in paddle.io.DataLoader(Samples("missing"), batch_size=2):
            pass


@isolated
def test_dataset_exception_in_a_worker_reaches_the_training_loop():
    with refuses("cat_0007.jpg", kinds=(FileNotFoundError, RuntimeError)):
        for _ in paddle.io.DataLoader(Samples("missing"), batch_size=2, num_workers=2):
            pass


@isolated
def test_killed_worker_is_reported_as_such():
    with refuses("worker", kinds=(RuntimeError, OSError, SystemError)):
        for _ in paddle.io.DataLoader(Samples("killed"), batch_size=2, num_workers=2):
            pass


@isolated
def test_augmentation_differs_between_workers_and_epochs():
    loader = paddle.io.DataLoader(Samples("random"), batch_size=2, num_workers=2)
    draws = [tuple(row) for _ in range(2) for batch in loader for row in batch.numpy()]
    assert len(draws) == len(set(draws)) == 24


@isolated
def test_ctrl_c_interrupts_a_wait_for_data():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    start = time.monotonic()
    try:
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        batches = iter(paddle.io.DataLoader(Samples("slow"), batch_size=1))
        next(batches)
    except KeyboardInterrupt:
        waited = time.monotonic() - start
        print(f"interrupted after {waited:.1f} s", flush=True)
        os._exit(0 if waited < 4 else 1)  # do not wait for the slow read to finish
    raise AssertionError("Ctrl-C was swallowed")


def test_import_is_silent_and_leaves_the_root_logger_alone(tmp_path):
    code = (
        "import logging, paddle\n"
        "assert (logging.root.handlers, logging.root.level) == ([], logging.WARNING), logging.root"
    )
    assert run_python(["-c", code], tmp_path) == (0, "")


def test_import_keeps_the_applications_sigterm_handler(tmp_path):
    code = (
        "import os, signal, time\n"
        "signal.signal(signal.SIGTERM, lambda *_: os._exit(42))\n"
        "import paddle\n"
        "os.kill(os.getpid(), signal.SIGTERM); time.sleep(5)"
    )
    status, output = run_python(["-c", code], tmp_path)
    assert status == 42, output


@isolated
def test_forked_child_can_compute_after_the_parent_did():
    a = paddle.ones([512, 512])
    same((a @ a + a).mean(), 513, rtol=1e-2)
    pid = os.fork()
    if pid == 0:
        ok = False
        try:
            ok = bool(((a @ a + a).numpy() == 513).all())
        finally:
            os._exit(0 if ok else 1)
    assert os.waitpid(pid, 0)[1] == 0


def test_package_is_marked_as_typed():
    assert os.path.exists(os.path.join(os.path.dirname(paddle.__file__), "py.typed"))
