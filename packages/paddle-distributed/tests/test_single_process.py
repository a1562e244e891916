import io
import sys

import numpy as np
import pytest

import paddle
import paddle.distributed as dist
from paddle import nn
from paddle.distributed import fleet


def test_recompute_keeps_gradients_and_randomness_and_saves_memory():
    block = nn.Sequential(nn.Linear(64, 2048), nn.Dropout(0.5), nn.Tanh(), nn.Linear(2048, 1))
    x = paddle.randn([256, 64])

    def run(call):
        paddle.seed(1)
        block.clear_gradients()
        start = paddle._C.memory_stats()["allocated"]
        loss = call(x).sum()
        held = paddle._C.memory_stats()["allocated"] - start
        loss.backward()
        return held, block[0].weight.grad.numpy(), paddle.rand([1]).item()

    run(block), run(block)  # The weights are packed once they have been used twice.
    plain, recomputed = run(block), run(lambda x: fleet.utils.recompute(block, x))
    assert recomputed[0] < plain[0] / 10
    np.testing.assert_array_equal(plain[1], recomputed[1])
    assert plain[2] == recomputed[2]


def test_gradient_merge():
    strategy = fleet.DistributedStrategy()
    strategy.gradient_merge, strategy.gradient_merge_configs = True, {"k_steps": 2}
    x = paddle.zeros([], requires_grad=True)
    sgd = fleet.init(strategy=strategy).distributed_optimizer(paddle.optimizer.SGD(1.0, [x]))
    for slope, expected in ((1, 0), (3, -2)):
        (x * slope).backward()
        sgd.step()
        sgd.clear_grad()
        assert x.item() == expected


def test_a_strategy_refuses_what_it_would_not_do():
    strategy = fleet.DistributedStrategy()
    with pytest.raises(NotImplementedError, match=r"use paddle\.amp"):
        strategy.amp = True
    with pytest.raises(ValueError, match="no key 'tp_degree'"):
        strategy.hybrid_configs = {"tp_degree": 2}
    strategy.hybrid_configs = {"mp_degree": 2}
    with pytest.raises(ValueError, match="the job has 1 processes"):
        fleet.init(strategy=strategy)


def test_a_checkpoint_without_metadata_is_not_whole(tmp_path):
    for value in (1.0, 2.0):
        dist.save_state_dict({"x": paddle.full([2], value), "step": value}, tmp_path)
    (tmp_path / "1.metadata").unlink()
    dist.load_state_dict(state := {"x": paddle.zeros([2]), "step": None}, tmp_path)
    assert (state["x"].tolist(), state["step"]) == ([1, 1], 1)
    with pytest.raises(ValueError, match="has no y"):
        dist.load_state_dict(state := {"x": paddle.zeros([2]), "y": paddle.zeros([])}, tmp_path)
    assert not state["x"].any()


HADOOP = """#!{python}
import os, shutil, sys
command, *rest = [a for a in sys.argv[2:] if not a.startswith("-D")]
paths = [a for a in rest if not a.startswith("-")]
if command == "-test":
    sys.exit(not (os.path.isdir if "-d" in rest else os.path.exists)(paths[0]))
if command == "-ls":
    for item in sorted(os.scandir(paths[0]), key=lambda item: item.name):
        print("d" if item.is_dir() else "-", 1, "u", "g", item.stat().st_size, 0, 0, item.path)
    sys.exit()
tool = dict(put="cp -r", get="cp -r", touchz="touch").get(command[1:], command[1:]).split()
os.execvp(tool[0], tool + rest)
"""


@pytest.fixture(params=["local", "hadoop"])
def files(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bin").mkdir()
    (command := tmp_path / "bin/hadoop").write_text(HADOOP.format(python=sys.executable))
    command.chmod(0o755)
    hadoop = fleet.utils.HDFSClient(str(tmp_path), {"a": "b"}, sleep_inter=0)
    return hadoop if request.param == "hadoop" else fleet.utils.LocalFS()


def test_file_systems(files):
    files.mkdirs("top/inner")
    files.touch("top/a b; c")
    files.touch("-x")
    with pytest.raises(FileExistsError):
        files.mv("-x", "top/a b; c")
    files.mv("-x", "top/a b; c", overwrite=True)
    assert files.ls_dir("top") == (["inner"], ["a b; c"])
    if files.need_upload_download():
        files.upload_dir("top", "remote")
        files.download("remote/top", "back")
        assert files.list_files_info(["back"]) == [{"path": "back/a b; c", "size": 0}]
    files.delete("top")
    assert not files.is_exist("top")


def test_slot_files(tmp_path, monkeypatch, capsys):
    class Pairs(fleet.MultiSlotDataGenerator):
        def generate_sample(self, line):
            return lambda: [[("ids", [int(line), 2**64 - 1])]]

    monkeypatch.setattr(sys, "stdin", io.StringIO("4\n5\n"))
    Pairs().run_from_stdin()
    (path := tmp_path / "part").write_text(capsys.readouterr().out + "2 7\n")
    dataset = dist.QueueDataset()
    dataset.init(batch_size=2, use_var=[paddle.zeros([1, 2], "int64")])
    dataset.set_filelist([path])
    [(_, samples)] = next(batches := dataset._batches())
    assert np.array(samples).tolist() == [[4, -1], [5, -1]]
    with pytest.raises(ValueError, match=r"sample 3: the slot .* is cut short"):
        next(batches)
