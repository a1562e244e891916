"""Data-parallel training of ResNet-18, with one thread and eight images for each rank."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .frameworks import Paddle
from .networks import resnet
from .workloads import image_training


def _seconds_a_step(ranks: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.py").write_text(f"from {__name__} import _train; _train()")
        launch = [sys.executable, "-m", "paddle.distributed.launch", f"--nproc_per_node={ranks}"]
        settings = {"PADDLE_NUM_THREADS": "1", "PYTHONPATH": str(Path(__file__).parents[1])}
        subprocess.run([*launch, "job.py"], cwd=folder, env=os.environ | settings, check=True)
        return float(Path(folder, "seconds").read_text())


def _train() -> None:
    fw, times = Paddle(), []
    fw.lib.distributed.init_parallel_env()
    step = image_training(fw, fw.lib.DataParallel(resnet(fw, 18)))
    for _ in range(12):
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    if fw.lib.distributed.get_rank() == 0:
        Path("seconds").write_text(str(statistics.median(times[2:])))


class DataParallel:
    params = ([1, 2],)
    param_names = ("ranks",)
    unit = "seconds an image"
    timeout = 300

    def track_resnet(self, ranks: int) -> float:
        return _seconds_a_step(ranks) / (8 * ranks)


class Scaling:
    """The two sizes take turns, so that a busy host slows both."""

    unit = "times one rank's rate"
    timeout = 600

    def track_two_ranks(self) -> float:
        return statistics.median(2 * _seconds_a_step(1) / _seconds_a_step(2) for _ in range(5))
